//! How a recording's steps correspond to a scenario's.

use std::hash::Hash;

use similar::{Algorithm, DiffOp};

use super::{RecordedStep, Recording, names};
use crate::project::suite::{self, Scenario, Step};

/// In words, in any language.
const LONGEST_KEYWORD: usize = 8;

/// A no-break space, which editors slip in unseen, is a space.
fn spaced(text: &str) -> std::borrow::Cow<'_, str> {
    const NO_BREAK: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];
    if text.contains(NO_BREAK) { text.replace(NO_BREAK, " ").into() } else { text.into() }
}

impl RecordedStep {
    /// With nothing to do or expect yet.
    pub fn of(step: &Step) -> Self {
        Self {
            step: step.to_string(),
            doc_string: step.doc_string.clone(),
            table: step.table.clone(),
            ..Self::default()
        }
    }

    /// Whether this was recorded from `step`, under any keyword.
    pub fn is(&self, step: &Step) -> bool {
        let (own, text) = (spaced(&self.step), spaced(&step.text));
        let keyword = own.strip_suffix(&*text);
        let cells = |table: &Option<Vec<Vec<String>>>| {
            table
                .iter()
                .flatten()
                .map(|row| row.iter().map(|cell| spaced(cell).into_owned()).collect::<Vec<_>>())
                .collect::<Vec<_>>()
        };
        let is_keyword = |lead: &str| lead.strip_suffix(' ').is_some_and(suite::is_step_keyword);
        keyword.is_some_and(|lead| lead.trim_end() == step.keyword || is_keyword(lead))
            && self.doc_string == step.doc_string
            && (self.table == step.table || cells(&self.table) == cells(&step.table))
    }

    /// What it says, without its keyword.
    pub(super) fn wording(&self) -> impl Hash + Eq {
        let cuts = self.step.match_indices(' ').map(|(at, _)| at).take(LONGEST_KEYWORD);
        let keyword = cuts.filter(|&at| suite::is_step_keyword(&self.step[..at])).last().unwrap_or(0);
        (self.step[keyword..].trim(), &self.doc_string, &self.table)
    }

    /// Its parts at any depth, in the order in which they run, and then itself.
    pub fn with_parts(&self) -> Vec<&Self> {
        self.parts.iter().flat_map(Self::with_parts).chain([self]).collect()
    }
}

impl Recording {
    /// For each of `steps`, what was recorded for it, if it has not been edited since.
    pub fn align(&self, steps: &[Step]) -> Vec<Option<&RecordedStep>> {
        // Equal steps share a number, so that the diff can compare them.
        let number = |recorded: &RecordedStep| steps.iter().position(|step| recorded.is(step));
        let old: Vec<_> = self.steps.iter().map(number).collect();
        let new: Vec<_> = steps.iter().map(|step| number(&RecordedStep::of(step))).collect();
        let mut sources = vec![None; steps.len()];
        for op in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                (0..len).for_each(|at| sources[new_index + at] = Some(old_index + at));
            }
        }
        // A step that only moved keeps its recording too, or moving it would get round approval.
        for at in 0..steps.len() {
            let moved = || (0..old.len()).find(|&from| old[from] == new[at] && !sources.contains(&Some(from)));
            sources[at] = sources[at].or_else(moved);
        }
        let kept = sources.into_iter().zip(steps);
        kept.map(|(from, step)| from.map(|from| &self.steps[from]).filter(|recorded| recorded.is(step))).collect()
    }

    /// Why it no longer fits `scenario`, with the index of the first step that differs, if there is one.
    pub fn staleness(&self, scenario: &Scenario) -> Option<(Option<usize>, String)> {
        let same = self.steps.iter().zip(&scenario.steps).take_while(|(recorded, step)| recorded.is(step)).count();
        let (at, why) = match (self.steps.get(same), scenario.steps.get(same)) {
            (None, None) => return None,
            (Some(recorded), None) => (None, format!("the scenario no longer ends with `{}`", recorded.step)),
            (None, Some(step)) => (Some(same), format!("`{step}` is new")),
            (Some(recorded), Some(step)) if recorded.step == step.to_string() => {
                (Some(same), format!("the table or doc string of `{step}` was edited"))
            }
            (Some(recorded), Some(step)) => (Some(same), format!("`{step}` was `{}`", recorded.step)),
        };
        Some((at, format!("the recording is stale: {why}")))
    }

    /// Identifies what it does. Its layout on disk and its scenario's name do not count.
    pub fn digest(&self) -> String {
        let content = serde_json::to_vec(&(self.unverified, &self.state, &self.steps)).unwrap_or_default();
        format!("sha256-{}", names::hash(&content, 16))
    }
}
