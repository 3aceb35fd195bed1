//! Reuses what was recorded for the same step elsewhere, with this step's values.

use std::collections::HashMap;

use serde_json::Value;

use super::{Agent, view::neighbours};
use crate::{
    decide::phrase::{mentions, tokenize},
    event::Failure,
    page::{Action, Check, Finder, SnapshotOptions, Template, text},
    project::suite::Step,
    recording::{RecordedStep, Recording},
    replay::{ScenarioRun, expect},
};

/// Recorded steps, by their wording with the values left out.
#[derive(Default)]
pub(crate) struct StepCache(HashMap<String, Vec<(Vec<String>, RecordedStep)>>);

/// A step's wording without its values, and those values.
fn shape(text: &str, table: Option<&Vec<Vec<String>>>, doc_string: Option<&String>) -> (String, Vec<String>) {
    let tokens = tokenize(text);
    let found = mentions(&tokens, 1);
    let words = tokens
        .iter()
        .enumerate()
        .map(|(at, token)| if found.iter().any(|mention| mention.span.contains(&at)) { "_" } else { &token.low });
    let mut words: Vec<&str> = words.collect();
    words.dedup_by(|a, b| *a == "_" && *b == "_");
    let values = found
        .into_iter()
        .map(|mention| mention.text)
        .chain(table.into_iter().flatten().flatten().cloned())
        .chain(doc_string.cloned());
    (words.join(" "), values.collect())
}

impl StepCache {
    pub fn add(&mut self, recording: &Recording) {
        for step in
            recording.steps.iter().flat_map(RecordedStep::with_parts).filter(|step| step.by.is_none() && step.is_own())
        {
            let text = step.step.split_once(' ').map_or(step.step.as_str(), |pair| pair.1);
            let (shape, values) = shape(text, step.table.as_ref(), step.doc_string.as_ref());
            let known = self.0.entry(shape).or_default();
            if known.len() < 8
                && !known.iter().any(|other| other.1.actions == step.actions && other.1.checks == step.checks)
            {
                known.push((values, step.clone()));
            }
        }
    }

    /// What earlier recordings of this wording would do with this step's values.
    pub fn of(&self, step: &Step) -> Vec<(Vec<Action>, Vec<Check>)> {
        let (shape, values) = shape(&step.text, step.table.as_ref(), step.doc_string.as_ref());
        let known = self.0.get(&shape).into_iter().flatten().filter(|known| known.0.len() == values.len());
        known.filter_map(|(old, recorded)| adapt(recorded, old, &values)).collect()
    }
}

/// Every value that differs must be found in the recording, or it would be ignored.
fn adapt(recorded: &RecordedStep, old: &[String], new: &[String]) -> Option<(Vec<Action>, Vec<Check>)> {
    let actions: Vec<Action> = recorded.actions.iter().map(Action::bare).collect();
    let checks: Vec<Check> =
        recorded.checks.iter().map(|check| Check { judged: check.judged, ..check.bare() }).collect();
    let mut lines = serde_json::to_value((actions, checks)).ok()?;
    let changed: Vec<(&String, &String)> = old.iter().zip(new).filter(|pair| pair.0 != pair.1).collect();
    let awkward = |value: &String| value.is_empty() || value.contains(['"', '\\', '{', '$']);
    if changed.iter().any(|(from, to)| {
        awkward(from) || awkward(to) || old.iter().filter(|other| text::mentions(other, from)).count() > 1
    }) {
        return None;
    }
    // In two passes, so that one new value is never taken for another old one.
    let mark = |n: usize| format!("\u{1}{}\u{1}", "\u{2}".repeat(n + 1));
    let unsigned = |value: &str| value.trim_start_matches(text::is_currency).to_owned();
    for (n, (from, _)) in changed.iter().enumerate() {
        (replace(&mut lines, &unsigned(from), &mark(n)) > 0).then_some(())?;
    }
    for (n, (_, to)) in changed.iter().enumerate() {
        replace(&mut lines, &mark(n), Template::literal(&unsigned(to)).source());
    }
    serde_json::from_value(lines).ok()
}

fn replace(value: &mut Value, from: &str, to: &str) -> usize {
    match value {
        Value::String(written) => {
            let spans = text::occurrences(written, from);
            spans.iter().rev().for_each(|span| written.replace_range(span.clone(), to));
            spans.len()
        }
        Value::Array(items) => items.iter_mut().map(|item| replace(item, from, to)).sum(),
        Value::Object(fields) => fields.values_mut().map(|field| replace(field, from, to)).sum(),
        _ => 0,
    }
}

/// Carries the step out as it was recorded elsewhere. False, with nothing done, if no precedent fits this page.
pub(super) async fn follow_precedent(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    step: &Step,
) -> Result<bool, Failure> {
    let step_cache = agent.shared.step_cache.borrow().of(step).into_iter().filter(|_| run.worker.config.deciders.rules);
    let step_cache: Vec<_> = step_cache.collect();
    let from = run.journal.len();
    for (actions, checks) in step_cache {
        // What cannot be undone is not begun on a guess.
        if actions.len() > 1 && !run.worker.app.can_reset() && is_guess(agent, run, &actions).await? {
            continue;
        }
        if repeat(agent, run, &actions, &checks).await? {
            let lines = actions.iter().map(Action::to_string).chain(checks.iter().map(Check::to_string));
            run.decided(crate::event::Decision {
                question: step.text.clone(),
                tier: "recording".into(),
                chosen: Some(0),
                candidates: vec![crate::event::Candidate {
                    label: lines.collect::<Vec<_>>().join("; "),
                    preference: 1.0,
                    ..Default::default()
                }],
                ..Default::default()
            });
            return Ok(true);
        }
        if run.journal.len() > from {
            run.rewind(from).await?;
        }
    }
    Ok(false)
}

/// Whether something but its last action might write.
async fn is_guess(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, actions: &[Action]) -> Result<bool, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let finder = Finder::usable(&page, &run.memory);
    Ok(actions.iter().filter_map(|action| action.act.target()).any(|target| finder.one(target).is_err()))
}

async fn repeat(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    actions: &[Action],
    checks: &[Check],
) -> Result<bool, Failure> {
    for action in actions {
        let Some(target) = action.act.target() else {
            agent.act_blindly(run, action.act.clone()).await?;
            continue;
        };
        let page =
            agent.look(run, SnapshotOptions { selector: target.selector(), ..SnapshotOptions::default() }).await?;
        let Some(at) =
            Finder::usable(&page, &run.memory).one(target).ok().filter(|&at| agent.objection(run, &page, at).is_none())
        else {
            return Ok(false);
        };
        let seen = neighbours::whereabouts(&agent.view(&page, run), at, run);
        match agent.follow(run, &page, &Action { seen, ..action.clone() }).await {
            Err(failure) if failure.kind == crate::event::FailureKind::Missing => return Ok(false),
            other => other?,
        }
    }
    let page = agent.look(run, SnapshotOptions::for_checks(checks)).await?;
    for check in checks {
        if expect::verify(run, check, &page).await?.is_err() {
            return Ok(false);
        }
    }
    checks.iter().for_each(|check| expect::checked(run, check.clone(), &page));
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapted(text: &str) -> Vec<String> {
        let recording = "format: 1\nscenario: s\nsteps:\n- step: When I send £5 to Ana\n  do:\n  - fill: textbox \"Sum\"\n    with: '5'\n  - click: button \"Pay\" in row \"Ana\"\n- step: When I greet Ana\n  do:\n  - click: button \"Wave\"";
        let mut step_cache = StepCache::default();
        step_cache.add(&crate::plumbing::yaml::from_str(recording).unwrap());
        step_cache
            .of(&Step { text: text.into(), ..Step::default() })
            .into_iter()
            .flat_map(|found| found.0)
            .map(|action| action.to_string())
            .collect()
    }

    #[test]
    fn a_recorded_step_serves_with_other_values() {
        assert_eq!(
            adapted("I send £12 to Bo Lee"),
            [r#"fill textbox "Sum" with "12""#, r#"click button "Pay" in row "Bo Lee""#]
        );
    }

    #[test]
    fn a_value_that_the_recording_never_used_cannot_be_changed() {
        assert_eq!(adapted("I greet Ana").len(), 1);
        assert!(adapted("I greet Bo").is_empty());
    }
}
