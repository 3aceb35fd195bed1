//! Judges a probe by comparing its pass with the recorded one. No model has a say here.

use serde::Serialize;
use serde_json::Value;

use super::{
    menu::{Change, Probe},
    pass::{Pass, Seen},
    twice, values,
};
use crate::{
    decide::phrase::terms,
    event::FailureKind,
    page::{Flag, Node, Snapshot, diff::Line, driver::RequestKind, text},
    replay::{
        Crash,
        state::{Changes, changes},
    },
};

/// What the app did with a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Response {
    Accepted,
    Refused,
    /// It took the form, but not that value.
    Corrected,
    /// Neither the scenario's claims nor the app's state tell.
    Unclear,
    /// The change could not be made.
    NotTried,
}

impl Response {
    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Refused => "refused",
            Self::Corrected => "corrected",
            Self::Unclear => "unclear",
            Self::NotTried => "not tried",
        }
    }
}

pub(super) struct Bug {
    pub kind: &'static str,
    pub key: String,
    /// What happened, as the rest of a sentence that starts with the probe's title.
    pub effect: String,
    /// The last action that it takes to show it.
    pub until: usize,
    /// A claim that fails while the bug is there. None for a crash.
    pub claim: Option<String>,
    /// Where a repeat must go back to.
    pub back: Option<String>,
}

pub(super) struct Judged {
    pub response: Response,
    pub bugs: Vec<Bug>,
    pub doubt: Option<String>,
}

pub(super) fn judge(base: &Pass, probe: &Probe, pass: &Pass) -> Judged {
    let last = pass.seen.keys().next_back().copied().unwrap_or(0).max(probe.submit);
    let bug = |kind, key, effect, until, claim| Bug { kind, key, effect, until, claim, back: pass.back.clone() };
    let (mut bugs, mut doubt) = (Vec::new(), None);
    let is_base = matches!(probe.change, Change::None);
    if let Some(crash) = pass.crashes.iter().find(|crash| is_base || !base.crashes.contains(crash)) {
        let kind = if matches!(crash, Crash::Server(..)) { "server-error" } else { "page-exception" };
        bugs.push(bug(kind, crash.to_string(), format!("causes {crash}"), last, None));
    }
    for breach in pass.breaches.iter().filter(|own| is_base || !base.breaches.iter().any(|old| old.claim == own.claim))
    {
        let effect = format!("breaks the claim `{}`: {}", breach.claim, breach.why);
        if breach.judged {
            doubt = Some(format!("{effect}; a model tied that claim to the page"));
        } else {
            let key = format!("{} {}", breach.claim, if is_base { "" } else { &probe.title });
            bugs.push(bug("always", key, effect, breach.after, Some(breach.step.clone())));
        }
    }
    // A page that hung or crashed has refused nothing.
    if let Some(failure) = pass.failure.as_ref().filter(|failure| failure.kind == FailureKind::Browser) {
        return Judged { response: Response::Unclear, bugs, doubt: Some(failure.message.clone()) };
    }
    let response = match &probe.change {
        Change::None if base.is_refusal(probe.submit) => Response::Refused,
        Change::None => Response::Accepted,
        Change::Value { field, text, rule } => {
            let response = value(base, probe, pass, *field, text);
            match (base.seen[field].done.node().filter(|_| response == Response::Accepted), rule) {
                (Some(node), Some(rule)) => bugs.push(wrongly_accepted(base, probe, pass, node, rule)),
                (Some(node), None) if values::looks_wrong(node, probe.kind) => {
                    doubt = Some("the field has no rule against this value, but its name suggests one".into());
                }
                _ => {}
            }
            response
        }
        Change::Twice { declared, .. } => match twice::effect(base, probe, pass, *declared) {
            Ok(twice::Effect { how, line, until }) => {
                let key = format!("twice {:?}", base.seen[&probe.submit].done.node().map(|node| &node.name));
                let claim = Some(line.map_or("I should see an error".into(), absence));
                bugs.push(bug("applied-twice", key, format!("takes effect twice: {how}"), until, claim));
                Response::Accepted
            }
            Err(response) => response,
        },
    };
    Judged { response, bugs, doubt }
}

fn wrongly_accepted(base: &Pass, probe: &Probe, pass: &Pass, field: &Node, rule: &str) -> Bug {
    let how = if probe.bypass { " (with the browser's validation off)" } else { "" };
    let shown = confirmation(&base.seen[&probe.submit], &pass.seen[&probe.submit]);
    Bug {
        kind: "invalid-accepted",
        key: format!("{} {} {rule}", base.seen[&probe.first()].done.page.path(), field.name),
        effect: format!("is accepted, though the field says {rule}{how}"),
        until: probe.submit,
        claim: Some(shown.map_or(format!("the \"{}\" field is invalid", text::bare(&field.name)), absence)),
        back: None,
    }
}

fn absence(line: String) -> String {
    let longest = line.split(['"', '\\']).max_by_key(|part| part.len()).unwrap_or_default();
    format!("I should not see \"{}\"", longest.trim())
}

/// A line's words, without its figures and without what was typed.
pub(super) fn shape(line: &str, typed: &[&str]) -> Vec<String> {
    let bare =
        typed.iter().filter(|value| value.len() > 2).fold(line.to_owned(), |line, value| line.replace(value, " "));
    let is_word = |term: &String| term.contains(char::is_alphabetic) && !term.contains(|c: char| c.is_ascii_digit());
    terms(&text::shorten(&bare, 400)).into_iter().filter(is_word).collect()
}

/// The line that best shows that the app took the form.
fn confirmation(then: &Seen, now: &Seen) -> Option<String> {
    let (before, usual) = (now.done.page.text(0), then.news());
    let weight = |news: &Line| {
        let heading = now.after.enclosing(news.at, |node| node.role == "heading").is_some();
        (news.banner || news.confirms, usual.iter().any(|own| own.text == news.text), heading)
    };
    let fresh = now.news().into_iter().filter(|news| !text::mentions(&before, &news.text));
    fresh.rev().max_by_key(weight).map(|news| news.text)
}

/// Whether the app turned the probe's submission down, or ignored it, where it had taken the recorded one.
pub(super) fn is_refused(base: &Pass, probe: &Probe, pass: &Pass) -> bool {
    let (Change::Value { field, text, .. }, Some(now)) = (&probe.change, pass.seen.get(&probe.submit)) else {
        return true;
    };
    let (then, news) = (&base.seen[&probe.submit], now.news());
    let typed = [base.seen[field].done.value.as_deref().unwrap_or_default(), text];
    let usual = then.news().into_iter().filter(|news| !news.complains);
    let usual: Vec<Vec<String>> = usual.map(|news| shape(&news.text, &typed)).collect();
    let objects = |news: &Line| {
        let alert = now.after.enclosing(news.at, |node| node.role == "alert").is_some() && !news.confirms;
        (news.complains || alert) && !usual.contains(&shape(&news.text, &typed))
    };
    let moved_on = then.done.page.path() != then.after.path();
    let left_behind = base.held(*field, &then.after).is_none() && pass.held(*field, &now.after).is_some();
    let stored = |pass: &Pass, seen: &Seen| pass.state_before(probe.submit) != seen.state.as_ref();
    let write_failed = then.done.wrote() && !now.done.wrote() || now.done.writes.iter().any(|write| !write.1);
    let ignored = news.is_empty() && !usual.is_empty() && !stored(pass, now);
    let form_stays = left_behind && (moved_on || !now.done.wrote());
    let marked_invalid = !now.done.wrote() && now.after.all(0, |node| node.is(Flag::Invalid)).next().is_some();
    let not_stored = stored(base, then) && !stored(pass, now);
    write_failed || news.iter().any(objects) || ignored || form_stays || marked_invalid || not_stored
}

fn is_value(stored: &Value, typed: &str) -> bool {
    let cents = stored.as_f64().zip(text::amount(typed)).is_some_and(|(stored, typed)| stored == typed.1 * 100.0);
    cents || text::same_value(&stored.as_str().map_or_else(|| stored.to_string(), String::from), typed)
}

pub(super) fn between(before: Option<&Value>, after: Option<&Value>) -> Changes {
    before.zip(after).map(|(before, after)| changes(before, after)).unwrap_or_default()
}

/// Whether the app's state has the probe's value where it had the scenario's. `None` if it does not tell.
fn sticks(base: &Pass, pass: &Pass, submit: usize, typed: &str, text: &str) -> Option<bool> {
    [submit + 1, usize::MAX].into_iter().find_map(|moment| {
        let [then, now] = [base, pass].map(|pass| between(pass.opening.as_ref(), pass.state_before(moment)));
        // Keys that the app makes up differ between passes, so only the last segment is compared.
        let last = |pointer: &str| pointer.rsplit('/').next().unwrap_or_default().to_owned();
        let places: Vec<String> = then.iter().filter(|pair| is_value(pair.1, typed)).map(|pair| last(pair.0)).collect();
        let there: Vec<&Value> = now.iter().filter(|pair| places.contains(&last(pair.0))).map(|pair| pair.1).collect();
        let silent = places.is_empty() || text.is_empty() && there.iter().all(|value| value.is_null());
        (!silent).then(|| there.iter().any(|value| is_value(value, text)))
    })
}

fn value(base: &Pass, probe: &Probe, pass: &Pass, field: usize, text: &str) -> Response {
    if !pass.seen.contains_key(&field) {
        return Response::NotTried;
    }
    if is_refused(base, probe, pass) {
        return Response::Refused;
    }
    if base.is_refusal(probe.submit) {
        return Response::Unclear;
    }
    let (then, now) = (&base.seen[&probe.submit], &pass.seen[&probe.submit]);
    let typed = base.seen[&field].done.value.as_deref().unwrap_or_default();
    let holds = |pass: &Pass, page: &Snapshot, value: &str| {
        pass.held(field, page).is_some_and(|held| text::same_value(held, value))
    };
    let handed_in = if probe.submit == field { &now.after } else { &now.done.page };
    let altered = pass.held(field, handed_in).is_some() && !holds(pass, handed_in, text);
    let reverted = holds(base, &then.after, typed) && !holds(pass, &now.after, text);
    let finished = pass.failure.is_none();
    // Claims that depend on the value cannot pass, but the app may confirm it in the same words and show it.
    let banners = |seen: &Seen| -> Vec<Vec<String>> {
        let banners = seen.news().into_iter().filter(|news| news.banner || news.confirms);
        banners.map(|news| shape(&news.text, &[typed, text])).collect()
    };
    let usual = banners(then);
    let confirmed = banners(now).iter().any(|banner| usual.contains(banner));
    let shows = |seen: &Seen, value| seen.news().iter().any(|news| text::mentions(&news.text, value));
    // A field that was not drawn anew only holds what was typed.
    let redrawn = now.done.requests.iter().any(|request| request.kind == RequestKind::Document);
    let shown = shows(now, text) || redrawn && holds(pass, &now.after, text);
    let hidden = !text.is_empty() && shows(then, typed) && !shown;
    let claims_pass = finished && base.needed.contains(&probe.submit);
    match sticks(base, pass, probe.submit, typed, text) {
        _ if altered => Response::Corrected,
        Some(true) if finished || confirmed || shown || usual.is_empty() => Response::Accepted,
        Some(false) if finished || confirmed => Response::Corrected,
        None if reverted || hidden => Response::Corrected,
        None if claims_pass && (confirmed || usual.is_empty() || probe.submit + 1 == base.seen.len()) => {
            Response::Accepted
        }
        None if shown && !text.is_empty() && (confirmed || usual.is_empty() && shows(then, typed)) => {
            Response::Accepted
        }
        _ => Response::Unclear,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Failure;

    #[test]
    fn a_page_that_hangs_is_a_doubt_and_no_refusal() {
        let change = Change::Twice { from: 0, declared: false };
        let probe = Probe { base: 0, kind: "twice", title: String::new(), change, submit: 0, bypass: false };
        let hung = Pass { failure: Some(Failure::new(FailureKind::Browser, "it hung")), ..Pass::default() };
        let judged = judge(&Pass::default(), &probe, &hung);
        assert_eq!((judged.response, judged.doubt.as_deref()), (Response::Unclear, Some("it hung")));
    }
}
