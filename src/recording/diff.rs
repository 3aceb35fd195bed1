//! What really differs between a recording and the one proposed in its place.

use std::fmt;

use similar::{Algorithm, DiffTag};

use super::{Problem, RecordedStep, Recording};
use crate::page::{Action, Check};

/// Stands where a step would, for what belongs to none.
const WHOLE: &str = "The scenario as a whole";

/// One thing that replay depends on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Line {
    Action(Box<Action>),
    Check(Box<Check>),
    Other(String),
}

/// What goes from one step, and what comes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub step: String,
    /// The texts of its parts.
    pub parts: Vec<String>,
    pub before: Vec<Line>,
    pub after: Vec<Line>,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Action(action) => action.fmt(f),
            Self::Check(check) => check.fmt(f),
            Self::Other(text) => f.write_str(text),
        }
    }
}

impl Line {
    /// Exact, where its sentence folds line feeds.
    fn identity(&self) -> String {
        match self {
            Self::Action(action) => format!("{action:?}"),
            Self::Check(check) => format!("{check:?}"),
            Self::Other(text) => text.clone(),
        }
    }
}

impl Difference {
    /// The lines that go and those that come, as a proposal lists them.
    pub fn sentences(&self) -> (Vec<String>, Vec<String>) {
        let show = |lines: &[Line]| lines.iter().map(Line::to_string).collect();
        (show(&self.before), show(&self.after))
    }

    fn between(step: &str, parts: Vec<String>, old: &[Line], new: &[Line]) -> Option<Self> {
        let identities = |lines: &[Line]| lines.iter().map(Line::identity).collect::<Vec<_>>();
        let mut difference = Self { step: step.into(), parts, before: Vec::new(), after: Vec::new() };
        let ops = similar::capture_diff_slices(Algorithm::Myers, &identities(old), &identities(new));
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            difference.before.extend_from_slice(&old[op.old_range()]);
            difference.after.extend_from_slice(&new[op.new_range()]);
        }
        (!difference.before.is_empty() || !difference.after.is_empty()).then_some(difference)
    }
}

/// Refuses what no heal may do: change the steps, drop a check, or change nothing.
pub(super) fn differences(old: &Recording, new: &Recording) -> Result<Vec<Difference>, Problem> {
    if old.steps.len() != new.steps.len() {
        return Err(Problem::OtherSteps);
    }
    let mut differences = Vec::new();
    for (old, new) in old.steps.iter().zip(&new.steps) {
        if old.wording() != new.wording() {
            return Err(Problem::OtherSteps);
        }
        let checks = |step: &RecordedStep| step.with_parts().iter().map(|part| part.checks.len()).sum::<usize>();
        if checks(new) < checks(old) {
            return Err(Problem::DropsCheck(old.step.clone()));
        }
        let parts = new.parts.iter().flat_map(RecordedStep::with_parts).map(|part| part.step.clone()).collect();
        differences.extend(Difference::between(&new.step, parts, &lines(old), &lines(new)));
    }
    differences.extend(Difference::between(WHOLE, Vec::new(), &overall(old), &overall(new)));
    if differences.is_empty() { Err(Problem::Idle) } else { Ok(differences) }
}

fn lines(step: &RecordedStep) -> Vec<Line> {
    let mut all = Vec::new();
    for part in &step.parts {
        let data = part.doc_string.iter().map(|text| format!(" {text:?}"));
        let data: String = data.chain(part.table.iter().map(|rows| format!(" {rows:?}"))).collect();
        all.push(Line::Other(format!("part {}{data}", part.step)));
        all.extend(lines(part));
        all.push(Line::Other(format!("end of part {}", part.step)));
    }
    all.extend(step.by.iter().map(|by| Line::Other(format!("by {by}"))));
    all.extend(step.actions.iter().map(|action| Line::Action(Action { seen: None, ..action.clone() }.into())));
    all.extend(step.checks.iter().map(|check| Line::Check(check.clone().into())));
    all
}

fn overall(recording: &Recording) -> Vec<Line> {
    let mut all: Vec<String> = recording.unverified.then(|| "unverified".into()).into_iter().collect();
    if let Some(state) = &recording.state {
        all.push("the app's state is compared".into());
        all.extend(state.changes.iter().map(|(pointer, value)| format!("state {pointer} becomes {value}")));
        all.extend(state.ignored.iter().map(|pointer| format!("state {pointer} is ignored")));
    }
    all.sort();
    all.into_iter().map(Line::Other).collect()
}
