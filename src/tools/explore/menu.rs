//! Derives probes from the forms and writes of recorded scenarios.

use std::collections::HashSet;

use super::{
    Base, Options,
    pass::{Pass, Seen},
    values,
};
use crate::{
    decide::phrase::list,
    page::{Act, Node, driver::RequestKind, text},
    project::{
        config::Config,
        suite::{Scenario, Step},
    },
};

/// Actions are numbered from 0 across the whole recording.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    /// Which scenario it varies. All that comes before the change is played as recorded.
    pub base: usize,
    pub kind: &'static str,
    /// What is done, as the subject of a sentence.
    pub title: String,
    pub change: Change,
    /// The action that hands the change in.
    pub submit: usize,
    /// The browser's validation is turned off, so that the value reaches the app.
    pub bypass: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    None,
    Value {
        field: usize,
        text: String,
        /// The field's own rule that rejects it.
        rule: Option<String>,
    },
    /// The actions from `from` to the submission are done again.
    Twice {
        from: usize,
        /// The user lists the step under `explore.once`.
        declared: bool,
    },
}

impl Probe {
    /// The first action that differs from the recording, or is done again.
    pub fn first(&self) -> usize {
        match self.change {
            Change::None => self.submit,
            Change::Value { field, .. } => field,
            Change::Twice { from, .. } => from,
        }
    }
}

pub(super) fn as_recorded(scenario: &Scenario, pass: &Pass) -> Probe {
    let submit = pass.seen.keys().next_back().copied().unwrap_or(0);
    let title = format!("The scenario \"{}\"", scenario.name);
    Probe { base: 0, kind: "recorded", title, change: Change::None, submit, bypass: false }
}

/// Each probe once, in the first scenario where the app takes the form. Those with an exact answer come first.
pub(super) fn of(bases: &[Base], config: &Config, options: &Options) -> Vec<Probe> {
    let mut all: Vec<(bool, String, Probe)> = Vec::new();
    for (index, base) in bases.iter().enumerate() {
        let probes = fields(&base.pass, options).into_iter().chain(declared(base, &config.explore.once));
        all.extend(probes.map(|probe| {
            let first = &base.pass.seen[&probe.first()].done;
            let form = first.page.path().replace(|c: char| c.is_ascii_digit(), "");
            let button = base.pass.seen[&probe.submit].done.node().map(|node| node.name.as_str());
            let key = format!("{form} {} {button:?}", probe.title);
            (base.pass.is_refusal(probe.submit), key, Probe { base: index, ..probe })
        }));
    }
    all.sort_by_key(|(refusal, ..)| *refusal);
    let mut known = HashSet::new();
    all.retain(|(refusal, key, probe)| !(*refusal && probe.kind == "twice") && known.insert(key.clone()));
    let mut probes: Vec<Probe> = all.into_iter().map(|entry| entry.2).collect();
    probes.sort_by_key(|probe| match &probe.change {
        Change::Value { rule: None, .. } => 3,
        Change::Value { text, .. } if text.is_empty() => 2,
        Change::Value { .. } => 1,
        _ => 0,
    });
    probes
}

fn name(field: &Node) -> String {
    if field.name.is_empty() { "a field".into() } else { format!("\"{}\"", text::shorten(text::bare(&field.name), 40)) }
}

fn fields(pass: &Pass, options: &Options) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (&field, seen) in pass.seen.iter().filter(|(_, seen)| seen.own) {
        let (Act::Fill { .. }, Some(node), Some(typed)) = (&seen.done.action.act, seen.done.node(), &seen.done.value)
        else {
            continue;
        };
        let submit = submission(pass, field);
        let sending = &pass.seen[&submit].done;
        let checked_by_browser = sending.wrote() && !node.constraints.contains_key("novalidate");
        for (kind, text) in values::awkward(node, typed) {
            let rule = values::broken_rule(node, &text);
            let title = match text.chars().count() {
                0 => format!("Leaving {} empty", name(node)),
                long @ 41.. => format!("Typing {long} letters in {}", name(node)),
                _ => format!("Typing the {kind} value \"{text}\" in {}", name(node)),
            };
            let bypass = rule.is_some() && checked_by_browser && !options.trust_browser;
            probes.push(Probe { base: 0, kind, title, change: Change::Value { field, text, rule }, submit, bypass });
        }
        if submit > field && !typed.is_empty() && redeems(pass, field, submit) {
            let from = (0..field).rev().take_while(|n| pass.seen[n].done.value.is_some()).last().unwrap_or(field);
            let title = format!("Redeeming the code \"{typed}\" in {} twice", name(node));
            let change = Change::Twice { from, declared: false };
            probes.push(Probe { base: 0, kind: "twice", title, change, submit, bypass: false });
        }
    }
    probes
}

/// Whether the field takes a code, and the submission uses that code up.
fn redeems(pass: &Pass, field: usize, submit: usize) -> bool {
    let (typing, sending) = (&pass.seen[&field].done, &pass.seen[&submit].done);
    let Some((at, node)) = typing.at.zip(typing.node()) else { return false };
    let (button, page) = (sending.node().map_or("", |button| &button.name), &typing.page);
    let heading = page.all(0, |node| node.role == "heading").take_while(|&heading| heading < at).last();
    let is_about_codes = heading.is_some_and(|heading| list("redeemable").is_in(&page.text(heading)));
    let names_code = [&node.name].into_iter().chain(&node.aliases).any(|name| list("redeemable").is_in(name));
    let takes_code = text::mentions(&node.name, "code") && (is_about_codes || list("redeeming").is_in(button));
    // A code that goes in with a whole order is not what its button redeems.
    let is_its_own =
        ["redeeming", "redeemable"].iter().any(|name| list(name).is_in(button)) || is_alone(pass, field, submit);
    (names_code || takes_code) && is_its_own || text::mentions(button, "redeem")
}

/// Whether nothing else is typed for this submission.
fn is_alone(pass: &Pass, field: usize, submit: usize) -> bool {
    submit == field + 1 && pass.seen.range(..field).next_back().is_none_or(|(_, seen)| seen.done.value.is_none())
}

/// The action that hands a field in, or for a field that acts as it is typed in, the typing.
fn submission(pass: &Pass, field: usize) -> usize {
    let applies =
        |seen: &Seen| seen.done.commits() && seen.done.node().is_some_and(|it| list("redeeming").is_in(&it.name));
    if pass.seen.get(&(field + 1)).is_some_and(applies) {
        return field + 1;
    }
    let later = || pass.seen.range(field + 1..).filter(|(_, seen)| seen.done.commits());
    let hands_in = |seen: &Seen| {
        let loads = seen.done.requests.iter().any(|request| request.kind == RequestKind::Document);
        loads || !seen.done.writes.is_empty() || pass.held(field, &seen.after).is_none_or(str::is_empty)
    };
    // A click that only fetches may just as well be opening another field's list.
    let fetches = || later().find(|(_, seen)| !seen.done.requests.is_empty());
    later().find(|(_, seen)| hands_in(seen)).or_else(fetches).or(later().next_back()).map_or(field, |(&n, _)| n)
}

fn is_declared(entry: &str, step: &str) -> bool {
    let keywords = ["Given ", "When ", "And "];
    text::mentions(step, keywords.iter().find_map(|keyword| entry.strip_prefix(keyword)).unwrap_or(entry))
}

/// The steps that the user says may take effect only once.
fn declared(base: &Base, once: &[String]) -> Vec<Probe> {
    let seen = &base.pass.seen;
    let steps = base.scenario.steps.iter().enumerate();
    let listed = steps.filter(|(_, step)| once.iter().any(|entry| is_declared(entry, &step.text)));
    let probe = |(index, step): (usize, &Step)| {
        let mut own = seen.iter().filter(|(_, seen)| seen.step == index).map(|(&n, _)| n);
        let (first, submit) = (own.clone().next()?, own.next_back()?);
        // The form may have been filled in by the steps before.
        let from = (0..first).rev().take_while(|n| !seen[n].done.commits() && seen[n].done.at.is_some()).last();
        let change = Change::Twice { from: from.unwrap_or(first), declared: true };
        let title = format!("Doing the one-time step `{}` twice", step.text);
        Some(Probe { base: 0, kind: "twice", title, change, submit, bypass: false })
    };
    listed.filter_map(probe).collect()
}

/// A note for each entry of `explore.once` that names no step.
pub(super) fn unused(once: &[String], bases: &[Base]) -> Vec<String> {
    let steps = || bases.iter().flat_map(|base| &base.scenario.steps);
    let unused = once.iter().filter(|entry| !steps().any(|step| is_declared(entry, &step.text)));
    unused.map(|entry| format!("no explored scenario has the step `{entry}`, which is under explore.once")).collect()
}
