//! Whether the app took what it was handed, and did something with it.

use serde_json::Value;

use super::{facts::Findings, sent::is_same};
use crate::{
    decide::phrase::Intent,
    event::{Failure, FailureKind},
    page::{Finder, Flag, Request, driver::RequestKind, text},
    replay::{Move, can_write},
};

impl Findings<'_> {
    /// Fails if the app turned the goal down.
    pub fn accepted(&self) -> Result<(), Failure> {
        // A box or a list may send its own write, with no button.
        let writing = || self.moves.iter().filter(|done| can_write(&done.action.act) && !done.writes.is_empty());
        let submission = writing().rfind(|done| done.commits()).or_else(|| writing().next_back());
        let why = self.complaint(submission.is_some()).or_else(|| match submission {
            Some(done) => done.writes.iter().find_map(refusal).or_else(|| self.came_back(done)),
            None => self.held_back(),
        });
        why.map_or(Ok(()), |why| Err(Failure::new(FailureKind::Effect, why)))
    }

    fn is_confirmed(&self) -> bool {
        self.news.iter().any(|news| news.confirms && news.banner)
    }

    fn complaint(&self, submitted: bool) -> Option<String> {
        let acted = submitted || self.moves.iter().any(|done| done.value.is_some());
        let news = self.news.iter().find(|news| news.complains).filter(|_| acted && self.intent != Intent::Search)?;
        (news.banner || !self.is_confirmed()).then(|| format!("the app answered \"{}\"", news.text))
    }

    /// A server that draws the form again as it was filled in, and confirms nothing, has objected in its own words.
    fn came_back(&self, submission: &Move) -> Option<String> {
        let is_answered_with_a_page = |(request, _): &(Request, bool)| {
            request.kind == RequestKind::Document && request.status.is_some_and(|status| status < 300)
        };
        let is_there = |done: &Move| Finder::visible(self.page, &self.memory).one(done.action.act.target()?).ok();
        let still_holds = |done: &Move| {
            let held = is_there(done).and_then(|at| self.page.nodes[at].value.as_deref());
            done.value.as_deref().zip(held).is_some_and(|(typed, held)| is_same(typed, held))
        };
        let redrawn = submission.writes.iter().any(is_answered_with_a_page) && is_there(submission).is_some();
        let took_effect =
            self.news.iter().any(|news| news.confirms) || self.stored.as_ref().is_some_and(|all| !all.is_empty());
        let stays_filled = matches!(self.intent, Intent::Search | Intent::Edit | Intent::Save);
        let said = self.news.first().filter(|_| redrawn && !took_effect && !stays_filled)?;
        self.moves.iter().any(still_holds).then(|| format!("the form came back unconfirmed, with \"{}\"", said.text))
    }

    /// The page itself would not hand the form in.
    fn held_back(&self) -> Option<String> {
        let invalid = self.page.all(0, |node| node.is(Flag::Invalid)).next()?;
        let tried = self.moves.last().is_some_and(Move::commits) && !self.is_confirmed();
        tried.then(|| format!("{} is invalid, so nothing was sent", self.page.label(invalid)))
    }

    /// Fails on a confirmation behind which nothing happened.
    pub fn kept(&self) -> Result<(), Failure> {
        let changes_nothing = matches!(self.intent, Intent::SignIn | Intent::SignOut | Intent::Search | Intent::Open);
        let banner = self.news.iter().find(|news| news.banner || news.confirms).filter(|_| !changes_nothing);
        let Some(banner) = banner else { return Ok(()) };
        let why = if self.went_nowhere() {
            "nothing was sent to the app"
        } else if self.moves.iter().any(Move::wrote) && self.stored.as_ref().is_some_and(Vec::is_empty) {
            "the app's state did not change"
        } else {
            return Ok(());
        };
        Err(Failure::new(FailureKind::Effect, format!("the page says \"{}\", but {why}", banner.text)))
    }

    /// Fails where the goal gives a sum of money, and the app confirms another.
    pub fn same_sum(&self) -> Result<(), Failure> {
        let sum = |word: &str| {
            let word = word.trim_matches(|c: char| "\"'(),.;:!".contains(c));
            self.page.notation().amount(word).filter(|_| word.contains(text::is_currency)).map(|amount| amount.1.abs())
        };
        let asked: Vec<f64> = self.order.goal.split(' ').filter_map(sum).collect();
        let is_echoed =
            self.news.iter().flat_map(|news| news.text.split(' ')).filter_map(sum).any(|shown| asked.contains(&shown));
        let is_another_figure = |line: &str| {
            ["balance", "total", "fee", "left", "remaining", "available", "now"]
                .iter()
                .any(|word| text::mentions(line, word))
        };
        let other = self.news.iter().filter(|news| news.banner || news.confirms).find(|news| {
            news.text
                .split(". ")
                .any(|sentence| !is_another_figure(sentence) && sentence.split(' ').any(|word| sum(word).is_some()))
        });
        other.filter(|_| !asked.is_empty() && !is_echoed).map_or(Ok(()), |news| {
            Err(Failure::new(
                FailureKind::Effect,
                format!("the page says \"{}\", which is not the sum that was asked for", news.text),
            ))
        })
    }

    /// Whether a form was submitted, and its values reached neither a server nor the page nor the browser's storage.
    fn went_nowhere(&self) -> bool {
        let typed: Vec<&String> = self.moves.iter().filter_map(|done| done.value.as_ref()).collect();
        let handed_in = !typed.is_empty() && self.moves.last().is_some_and(Move::commits);
        let sent = self.moves.iter().any(|done| done.commits() && !done.requests.is_empty() || done.wrote());
        let content = || self.news.iter().filter(|news| !news.banner && !news.confirms);
        let is_kept = |value: &&String| {
            content().any(|news| text::mentions(&news.text, value)) || self.storage.contains(value.as_str())
        };
        handed_in && !sent && !typed.iter().any(is_kept)
    }
}

/// How a write was turned down, by its status or by its JSON answer.
fn refusal((request, succeeded): &(Request, bool)) -> Option<String> {
    let body: Value = request.response.as_deref().and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default();
    let has_errors = [&body["error"], &body["errors"]].into_iter().any(says_something);
    let says_no = body["ok"] == false || body["success"] == false || body["status"] == "error" || has_errors;
    let answer = match (body["error"].as_str().filter(|error| !error.is_empty()), request.status) {
        (Some(error), _) => format!("answered \"{}\"", text::shorten(error, 120)),
        _ if says_no => "answered that it did not succeed".into(),
        _ if *succeeded => return None,
        (_, Some(status)) => format!("answered {status}"),
        (_, None) => "had no answer".into(),
    };
    Some(format!("{} {} {answer}", request.method, request.url))
}

/// Whether a value holds `true` or any text, as an empty list of errors for each field does not.
fn says_something(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(says_something),
        Value::Array(items) => items.iter().any(says_something),
        other => *other == true || other.as_str().is_some_and(|text| !text.is_empty()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_json_answer_may_refuse_under_a_status_of_200() {
        let refuses = |body: &str| {
            refusal(&(Request { status: Some(200), response: Some(body.into()), ..Request::default() }, true)).is_some()
        };
        assert!(refuses(r#"{"ok": false}"#) && refuses(r#"{"error": "Full"}"#));
        assert!(refuses(r#"{"errors": {"day": ["Full"]}}"#) && refuses(r#"{"error": {"message": "Full"}}"#));
        assert!(refuses(r#"{"status": "error"}"#) && !refuses(r#"{"error": 0, "errors": {"day": []}}"#));
        assert!(!refuses(r#"{"ok": true, "error": ""}"#) && !refuses("<p>Booked</p>"));
    }
}
