//! Whether a one-time action took effect a second time.

use serde_json::Value;

use super::{
    judge::{Response, between, shape},
    menu::Probe,
    pass::{Pass, Seen},
};
use crate::{
    decide::phrase::terms,
    page::{
        Snapshot,
        diff::{self, Line},
        text,
    },
};

/// Words in a state's pointers for what counts tries, and not their effects.
const BOOKKEEPING: &str = "attempt request tries log hit visit event audit session post submission";

pub(super) struct Effect {
    pub how: String,
    /// A line of the page that shows it.
    pub line: Option<String>,
    /// The action after which it shows.
    pub until: usize,
}

/// How the repeat took effect, or else what the app did instead. `declared` means that the user listed the step.
pub(super) fn effect(base: &Pass, probe: &Probe, pass: &Pass, declared: bool) -> Result<Effect, Response> {
    let first = pass.seen.get(&probe.submit).ok_or(Response::NotTried)?;
    let again = pass.again.as_ref().ok_or(Response::Refused)?;
    let (news, earlier) = (diff::added(&first.after, &again.after), first.news());
    if again.done.writes.iter().any(|write| !write.1) || news.iter().any(|news| news.complains) {
        return Err(Response::Refused);
    }
    let now = |how, line| Effect { how, line, until: probe.submit };
    let banner = again.news().into_iter().chain(first.news()).find(|news| news.banner || news.confirms);
    let banner = banner.map(|news| news.text);
    let is_earlier = |line: &str| earlier.iter().any(|own| own.text == line);
    if let Some((was, line)) = moved_figure(&first.after, &again.after, is_earlier) {
        return Ok(now(format!("\"{was}\" became \"{line}\""), Some(line)));
    }
    if let Some((pointer, value)) = changed_again(base, probe, [first, again], declared) {
        return Ok(now(format!("{pointer} changed again, to {value}"), banner));
    }
    let doubled = news.iter().find(|news| !news.banner && is_earlier(&news.text));
    if let Some(line) = doubled.filter(|_| declared && first.state.is_none()) {
        return Ok(now(format!("\"{}\" is shown twice", line.text), banner));
    }
    // Other figures, such as an order's number, may differ between any two passes.
    let later = pass.seen.range(probe.submit + 1..).find_map(|(&until, seen)| {
        let (was, line) =
            moved_figure(&base.seen.get(&until)?.after, &seen.after, |line| line.contains(text::is_currency))?;
        Some(Effect { how: format!("\"{was}\" became \"{line}\""), line: Some(line), until })
    });
    later.ok_or(Response::Refused)
}

/// A line that passes the test, and what it reads after only its figures have changed.
fn moved_figure(before: &Snapshot, after: &Snapshot, test: impl Fn(&str) -> bool) -> Option<(String, String)> {
    let is_time = |word: &str| word.split_once(':').is_some_and(|parts| parts.0.parse::<u8>().is_ok());
    let has_figure = |line: &String| line.contains(|c: char| c.is_ascii_digit()) && !line.split(' ').any(is_time);
    let figures = |news: Vec<Line>| news.into_iter().rev().map(|news| news.text).filter(has_figure).collect::<Vec<_>>();
    let lost = figures(diff::added(after, before));
    figures(diff::added(before, after)).into_iter().find_map(|now| {
        let was = lost.iter().find(|was| test(was) && shape(was, &[]) == shape(&now, &[]))?;
        Some((was.clone(), now))
    })
}

/// A part of the app's state that the submission changed both times.
fn changed_again(base: &Pass, probe: &Probe, [first, again]: [&Seen; 2], declared: bool) -> Option<(String, Value)> {
    let pattern = |pointer: &str| pointer.replace(|c: char| c.is_ascii_digit(), "");
    let effects = between(base.state_before(probe.submit), base.seen[&probe.submit].state.as_ref());
    let counts_tries = |pointer: &str| terms(pointer).iter().any(|term| terms(BOOKKEEPING).contains(term));
    between(first.state.as_ref(), again.state.as_ref()).into_iter().find(|(pointer, value)| {
        let recurs = effects.keys().any(|own| pattern(own) == pattern(pointer));
        recurs && (declared || value.is_number() && !counts_tries(pointer))
    })
}
