//! Has the agent do a step again from its words, and holds the result to what was recorded.

use super::{
    healer::Healer,
    likeness::contrary,
    lost::{name_of, sides},
    reason::{Reason, is_fatal},
};
use crate::{
    agent::turns,
    event::{Failure, FailureKind},
    page::{Act, Action, Check, SnapshotOptions, Template, text},
    project::suite::Step,
    recording::{Change, RecordedStep},
    replay::ScenarioRun,
};

impl Healer<'_> {
    /// `failure` is that of the `broken` action.
    pub async fn redo(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: &RecordedStep,
        broken: &Action,
        failure: Failure,
    ) -> Result<(), Failure> {
        let reason = if failure.kind == FailureKind::Ambiguous { Reason::Ambiguous } else { Reason::Gone };
        if is_fatal(&failure) || broken.act.target().is_some_and(|target| target.selector().is_some()) {
            return Err(Reason::Selector.given(failure));
        }
        let page = self.agent.look(run, SnapshotOptions::default()).await?;
        self.photograph(run, &page, &[]).await;
        let turn = self.turn;
        let finishes_last = self.repairs.iter().any(|repair| repair.turn == turn && repair.belated);
        let from = self.from + usize::from(finishes_last);
        if !self.undo(run, from).await? {
            return Err(Reason::Repeat.given(failure));
        }
        self.repairs.retain(|repair| repair.turn != turn || repair.belated);
        run.patience = run.worker.config.timeouts.step / 5;
        self.agent.recorded = recorded.actions.iter().map(|action| action.act.to_string()).collect();
        let redone = turns::step(&mut self.agent, run, step).await;
        self.agent.recorded.clear();
        run.patience = run.worker.config.timeouts.step;
        match redone {
            Err(own) if is_fatal(&own) => return Err(own),
            Err(own) if own.kind == FailureKind::Ambiguous => {
                return Err(Reason::Ambiguous.because(failure, own.message));
            }
            Err(own) => return Err(reason.because(failure, format!("done afresh, {}", own.message))),
            Ok(()) => {}
        }
        let actions: Vec<Action> = run.actions_since(from).cloned().collect();
        let checks: Vec<Check> = run.checks_since(from).cloned().collect();
        let known: Vec<&Action> = self.actions().collect();
        if let Some(why) = departure(recorded, broken, &actions, &known, &self.agent.context.said) {
            return Err(reason.because(failure, format!("done afresh, the step {why}")));
        }
        let why = vec![format!("{}, so the step was done afresh from its own words", failure.message)];
        let cautions = vec!["the step now takes another way through the app".into()];
        let change =
            renaming(step, &recorded.actions, &actions).unwrap_or(Change { why, cautions, ..Change::default() });
        self.repaired(change, true);
        // What the agent checked on its way is no substitute for the recorded checks.
        run.journal.truncate(run.journal.len() - run.trailing_checks().count().min(checks.len()));
        run.report.checks.clear();
        self.checks(run, step, recorded).await
    }
}

/// The account of a step that is done as it was, but for one control's name.
fn renaming(step: &Step, old: &[Action], new: &[Action]) -> Option<Change> {
    let differing: Vec<_> = old.iter().zip(new).filter(|(was, now)| was.act != now.act).collect();
    let [(was, now)] = differing[..] else { return None };
    let (from, to) = (was.act.target()?, now.act.target()?);
    let (old_name, new_name) = (name_of(&from.part), name_of(&to.part));
    let is_only_that = old.len() == new.len() && was.act.on(to.clone()) == now.act;
    (is_only_that && old_name != new_name && !old_name.is_empty() && !new_name.is_empty()).then(|| {
        let reworded = step.text.replace(&format!("\"{old_name}\""), &format!("\"{new_name}\""));
        Change {
            why: vec![format!("{from} has gone, and the step, done afresh, uses {to}")],
            suggested_step: (reworded != step.text).then(|| format!("{} {reworded}", step.keyword)),
            renamed: Some((old_name, new_name)),
            ..Change::default()
        }
    })
}

/// The name of the control that an action is done to.
pub(super) fn control(action: &Action) -> String {
    action.act.target().map(|target| text::fold(&name_of(&target.part))).unwrap_or_default()
}

/// What an action gives the app.
fn values(action: &Action) -> Vec<String> {
    let source = |template: &Template| template.source().to_owned();
    match &action.act {
        Act::Fill { with: value, .. } | Act::Type { head: value } => vec![source(value)],
        Act::Select { options, .. } => options.iter().map(source).collect(),
        Act::Upload { files, .. } => files.clone(),
        Act::Remember { head, .. } => vec![head.clone()],
        _ => Vec::new(),
    }
}

/// How `new` falls short of doing what the recorded step did, if it does.
pub(super) fn departure(
    old: &RecordedStep,
    broken: &Action,
    new: &[Action],
    known: &[&Action],
    said: &str,
) -> Option<String> {
    if new.is_empty() {
        return Some("does nothing".into());
    }
    let (used, lost): (Vec<String>, _) = (old.actions.iter().map(control).collect(), control(broken));
    for action in new.iter().filter(|action| !control(action).is_empty() && !used.contains(&control(action))) {
        let name = control(action);
        let neighbours = old.actions.iter().flat_map(sides).flatten().map(|part| text::fold(&name_of(&part)));
        let beside = neighbours.chain(known.iter().map(|action| control(action))).any(|other| other == name);
        let sibling = text::mentions(said, &lost) && text::mentions(&name, &lost);
        // A known control may well lie on the way, but the action is not done with it.
        let does_intent = !values(action).is_empty() || new.last() == Some(action);
        if beside && does_intent || sibling || contrary(&lost, &name) && new.len() == 1 {
            return Some(format!("would {}, which is another control", action.act));
        }
    }
    for (action, value) in old.actions.iter().flat_map(|action| values(action).into_iter().map(move |it| (action, it)))
    {
        let gives = |other: &&Action| {
            let sentence = format!("{} {}", values(other).join(" "), control(other));
            let same =
                values(other).iter().any(|own| text::same_value(own, &value)) || text::mentions(&sentence, &value);
            same && (control(other) == control(action) || !used.contains(&control(other)))
        };
        if !value.trim().is_empty() && !new.iter().any(|other| gives(&other)) {
            return Some(format!("leaves out: {}", action.act));
        }
    }
    None
}
