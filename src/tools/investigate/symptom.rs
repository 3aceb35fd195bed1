//! The failure under investigation, and whether another trial failed in the same way.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Ending, Trial, data, evidence::Exchange, money};
use crate::{event::FailureKind, project::suite::Scenario};

static VALUES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[0-9]+"#).expect("a valid pattern"));

#[derive(Clone, Debug)]
pub(super) struct Symptom {
    /// The index of the claim that fails.
    pub claim: usize,
    pub submission: Option<Submission>,
    /// The failure's message, without its values.
    shape: String,
    /// The amounts that the claim spells out, and that the page showed before the submission.
    promised: Vec<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Submission {
    pub step: usize,
    pub signature: String,
    accepted: bool,
}

impl Symptom {
    /// None unless a claim was checked and did not hold.
    pub fn of(trial: &Trial, scenario: &Scenario) -> Option<Self> {
        let failure = trial.failure.as_ref().filter(|failure| failure.kind == FailureKind::Check)?;
        let claim = failure.step?;
        let submission = submission(&trial.requests).map(|sent| Submission {
            step: sent.step,
            signature: sent.signature.clone(),
            accepted: sent.accepted(),
        });
        let shown = money::amounts(submission.as_ref().map_or("", |sent| trial.page_before(sent.step)));
        let mut promised = money::amounts(&scenario.steps[claim].text);
        promised.retain(|amount| shown.contains(amount));
        Some(Self { claim, submission, shape: shape(&failure.message), promised })
    }

    /// Whether the claim expects the same whatever the steps do, and no page showed that beforehand.
    pub fn is_about_a_fixed_value(&self, first: &Trial) -> bool {
        first.noted.is_empty() && self.promised.is_empty() && self.submission.is_some()
    }

    /// Finds the trial's submitted request, and says how it ended.
    pub fn judge(&self, trial: &mut Trial) {
        trial.submitted = self.submission.as_ref().and_then(|wanted| {
            trial.requests.iter().rposition(|sent| sent.step == wanted.step && sent.signature == wanted.signature)
        });
        (trial.outcome, trial.reason) = match (self.departure(trial), &trial.failure) {
            (Some(how), _) => (Ending::Unresolved, how),
            (None, Some(failure)) => (Ending::Failed, failure.message.clone()),
            (None, None) => (Ending::Passed, "the claim held".into()),
        };
    }

    /// Why the trial says nothing about this failure.
    fn departure(&self, trial: &Trial) -> Option<String> {
        let failure = trial.failure.as_ref();
        if let Some(failure) = failure.filter(|failure| failure.step != Some(self.claim)) {
            return Some(format!("it did not get to the claim: {}", failure.message));
        }
        if let Some(wanted) = self.submission.as_ref().filter(|_| trial.submitted.is_none()) {
            return Some(format!("it never sent {}", wanted.signature));
        }
        let failure = failure?;
        if failure.kind != FailureKind::Check || shape(&failure.message) != self.shape {
            return Some(format!("it failed in another way: {}", failure.message));
        }
        let (wanted, sent) = self.submission.as_ref().zip(trial.submission())?;
        if sent.accepted() != wanted.accepted {
            return Some(format!("it failed in another way: {} had a different kind of answer", sent.signature));
        }
        let shown = money::amounts(trial.page_before(wanted.step));
        let unshown = self.promised.iter().find(|amount| !shown.contains(amount))?;
        Some(format!("the claim expects {}, which the page no longer showed beforehand", money::spell(*unshown)))
    }
}

/// A value that is empty, or that has lost its digits, was not really read, so those stay apart.
fn shape(message: &str) -> String {
    let blank = |value: &Captures| match &value[0] {
        "\"\"" => "<empty>",
        value if value.contains(|c: char| c.is_ascii_digit()) => "<number>",
        _ => "<text>",
    };
    VALUES.replace_all(message, blank).into_owned()
}

/// The request that submitted the scenario's choices: the last write, or a later form sent as a query.
fn submission(requests: &[Exchange]) -> Option<&Exchange> {
    let size = |sent: &Exchange| data::leaves(&sent.data).len();
    let last_write = requests.iter().rfind(|sent| sent.writes && sent.deliberate);
    let after_write = |sent: &&Exchange| last_write.is_none_or(|write| sent.step > write.step);
    let fewest = if last_write.is_some() { 3 } else { 1 };
    let queries = requests.iter().filter(after_write).filter(|sent| sent.deliberate && size(sent) >= fewest);
    // The first of its step, since a redirect's query is the server's and not the browser's.
    if let Some(query) = queries.min_by_key(|sent| std::cmp::Reverse(sent.step)) {
        return Some(query);
    }
    let step = last_write.or_else(|| requests.iter().rfind(|sent| sent.writes))?.step;
    let writes = || requests.iter().filter(|sent| sent.writes && sent.step == step);
    // A small write that follows a large one only tidies up after it.
    let largest = writes().map(size).max()?;
    writes().rfind(|sent| size(sent) * 2 >= largest)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{event::Failure, project::suite::Step, tools::investigate::evidence::Seen};

    fn sent(step: usize, signature: &str, data: Value) -> Exchange {
        let writes = !signature.starts_with("GET");
        Exchange {
            step,
            signature: signature.into(),
            writes,
            deliberate: true,
            data,
            status: Some(200),
            ..Exchange::default()
        }
    }

    fn trial(page: &str, message: &str) -> Trial {
        Trial {
            steps: vec![Seen { page: page.into(), ..Seen::default() }],
            requests: vec![sent(1, "POST /trips", json!({"to": "Oslo"}))],
            failure: Some(Failure { step: Some(2), ..Failure::new(FailureKind::Check, message) }),
            ..Trial::default()
        }
    }

    #[test]
    fn only_the_same_failure_counts() {
        let claim = Step { text: r#"the "Fare" is "€45""#.into(), ..Step::default() };
        let scenario = Scenario { steps: vec![Step::default(), Step::default(), claim], ..Scenario::default() };
        let failed = |value: &str| trial("Price €45.00", &format!(r#""Fare" is "{value}", expected "€45""#));
        let symptom = Symptom::of(&failed("€50"), &scenario).unwrap();
        let ending = |mut trial: Trial| {
            symptom.judge(&mut trial);
            trial.outcome
        };
        assert_eq!(ending(failed("€60")), Ending::Failed);
        assert_eq!(ending(Trial { failure: None, ..failed("") }), Ending::Passed);
        let refused = vec![Exchange { status: Some(422), ..sent(1, "POST /trips", json!({})) }];
        for other in [
            failed(""),
            failed("pending"),
            trial("Price €45.00", r#"no value is labelled "Fare" on the page"#),
            trial("Price €50.00", r#""Fare" is "€50", expected "€45""#),
            Trial { requests: refused, ..failed("€50") },
            Trial { requests: Vec::new(), failure: None, ..failed("") },
        ] {
            assert_eq!(ending(other), Ending::Unresolved);
        }
    }

    #[test]
    fn the_submission_is_the_last_request_that_hands_in_choices() {
        let choices = json!({"to": "Oslo", "seat": 4, "meal": true});
        let mut requests = vec![
            sent(1, "POST /price", choices.clone()),
            sent(2, "POST /trips", choices.clone()),
            sent(2, "POST /drafts/clear", json!({"id": 1})),
            sent(2, "GET /thanks", choices.clone()),
            sent(3, "GET /trip", json!({"id": 1})),
        ];
        assert_eq!(submission(&requests).unwrap().signature, "POST /trips");
        requests.extend([sent(4, "GET /book", choices.clone()), sent(4, "GET /done", choices)]);
        assert_eq!(submission(&requests).unwrap().signature, "GET /book");
    }
}
