//! A finding as a small scenario, which fails until the bug is fixed.

use super::{
    Base,
    judge::Bug,
    menu::{Change, Probe},
};
use crate::{
    page::{Act, text},
    project::{
        config::Config,
        suite::{Scenario, Step, StepKind},
    },
    replay::{Move, NO_ERRORS, UNVALIDATED},
};

fn quoted(text: &str) -> String {
    if text.contains('"') { format!("'{text}'") } else { format!("\"{text}\"") }
}

/// One action as a step that names its control.
fn spell(done: &Move, value: Option<&str>) -> Option<Step> {
    let row =
        done.action.act.target().into_iter().flat_map(|target| &target.scopes).flat_map(|scope| &scope.names).next();
    let row = row.map(|name| format!(" next to {}", quoted(name.plain().trim()))).unwrap_or_default();
    let control = done.node().map(|node| quoted(text::bare(&node.name)) + &row);
    let value = value.or(done.value.as_deref()).unwrap_or_default();
    let mut doc_string = None;
    let text = match &done.action.act {
        Act::Fill { .. } if value.contains('\n') => {
            doc_string = Some(value.into());
            format!("I fill in {} with:", control?)
        }
        Act::Fill { .. } => format!("I fill in {} with {}", control?, quoted(value)),
        Act::Type { .. } => format!("I type {}", quoted(value)),
        Act::Select { .. } => format!("I select {} from {}", quoted(value), control?),
        Act::Check { .. } => format!("I tick {}", control?),
        Act::Uncheck { .. } => format!("I untick {}", control?),
        Act::Click { .. } => format!("I click {}", control?),
        Act::DoubleClick { .. } => format!("I double-click {}", control?),
        Act::RightClick { .. } => format!("I right-click {}", control?),
        Act::Hover { .. } => format!("I hover over {}", control?),
        Act::Press { head, .. } => format!("I press {head}"),
        Act::Upload { files, .. } => format!("I upload {} to {}", quoted(files.first()?), control?),
        Act::Open { head } => format!("I open {}", quoted(head.source())),
        _ => return None,
    };
    Some(Step { doc_string, ..step(StepKind::Action, text) })
}

fn step(kind: StepKind, text: String) -> Step {
    Step { keyword: "And".into(), kind, text, ..Step::default() }
}

/// The steps before the change stay as they are written. From there on each action is spelled out.
pub(super) fn scenario(base: &Base, probe: &Probe, bug: &Bug, config: &Config) -> Scenario {
    let (seen, written) = (&base.pass.seen, &base.scenario.steps);
    let acting = |end: usize| written[..end].iter().filter(|step| step.kind != StepKind::Outcome).cloned();
    let through = |action: usize| seen.get(&action).map_or(written.len(), |seen| seen.step + 1);
    let mut steps: Vec<Step> = match &probe.change {
        Change::None => acting(through(bug.until)).collect(),
        Change::Value { field, text, .. } => {
            let from = seen[field].step;
            let own = seen.range(..=bug.until).filter(|(_, seen)| seen.step >= from && seen.own);
            acting(from).chain(own.filter_map(|(n, seen)| spell(&seen.done, (n == field).then_some(text)))).collect()
        }
        Change::Twice { from, .. } => {
            let address = bug.back.as_deref().and_then(|address| url::Url::parse(address).ok());
            let back = address.map(|url| step(StepKind::Action, format!("I open \"{}\"", config.path_of(&url))));
            let again = seen.range(*from..=probe.submit).filter_map(|(_, seen)| spell(&seen.done, None));
            let later = seen.range(probe.submit + 1..).take_while(|(n, _)| **n <= bug.until);
            let later = later.filter_map(|(_, seen)| spell(&seen.done, None));
            acting(through(probe.submit)).chain(back).chain(again).chain(later).collect()
        }
    };
    steps.extend(bug.claim.clone().map(|claim| step(StepKind::Outcome, claim)));
    for step in &mut steps {
        std::iter::once(&mut step.text)
            .chain(&mut step.doc_string)
            .for_each(|text| *text = config.secrets.redact(text));
    }
    let added = [(probe.bypass, UNVALIDATED), (bug.claim.is_none(), NO_ERRORS)].into_iter().filter(|tag| tag.0);
    let aim = match bug.kind {
        "invalid-accepted" => "is refused",
        "applied-twice" => "takes effect once",
        "always" => "breaks no rule",
        _ => "causes no error",
    };
    Scenario {
        feature_name: config.secrets.redact(&format!("Found around \"{}\"", base.scenario.name)),
        name: config.secrets.redact(&format!("{} {aim}", probe.title)),
        tags: base.scenario.tags.iter().cloned().chain(added.map(|tag| tag.1.into())).collect(),
        steps,
        ..Scenario::default()
    }
}
