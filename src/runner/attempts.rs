//! One verdict from several attempts at a scenario: retries, repeats and expected failures.

use std::{num::NonZeroUsize, path::PathBuf};

use super::{EXPECT_FAILURE, Options, SKIP};
use crate::event::{Failure, FailureKind, Outcome, Status};

/// A scenario passes when each of its repeats does, at once or on a retry.
pub(super) async fn judge(options: &Options, attempt: impl AsyncFn() -> Outcome) -> Outcome {
    let mut tally = Tally::default();
    let mut verdict = tally.settle(options.retries, &attempt).await;
    let (mut goes_on, mut repeats) = (!is_final(&verdict), 1..options.repeat.map_or(1, NonZeroUsize::get));
    while goes_on && repeats.next().is_some() {
        let outcome = tally.settle(options.retries, &attempt).await;
        goes_on = !is_final(&outcome);
        // A failure gives way only to one that says why the repeats ended.
        if verdict.status != Status::Failed || !could_differ(&outcome) {
            verdict = outcome;
        }
    }
    tally.conclude(verdict, options.fail_on_flaky)
}

/// What all the attempts at a scenario add up to.
#[derive(Default)]
struct Tally {
    tries: usize,
    failures: usize,
    first_failure: Option<Outcome>,
    /// An attempt was flaky in itself, as heal finds when its second replay passes.
    flaky: bool,
    model_calls: u64,
    model_tokens: u64,
    wrote: Option<PathBuf>,
}

impl Tally {
    /// The outcome of one repeat, after its retries.
    async fn settle(&mut self, mut retries: usize, attempt: &impl AsyncFn() -> Outcome) -> Outcome {
        loop {
            let outcome = attempt().await;
            self.count(&outcome);
            if outcome.status != Status::Failed || is_final(&outcome) || retries == 0 {
                return outcome;
            }
            retries -= 1;
        }
    }

    fn count(&mut self, outcome: &Outcome) {
        self.tries += 1;
        self.flaky |= outcome.flaky;
        self.model_calls += outcome.model_calls;
        self.model_tokens += outcome.model_tokens;
        self.wrote = outcome.wrote.clone().or(self.wrote.take());
        if outcome.status == Status::Failed {
            self.failures += 1;
            self.first_failure.get_or_insert_with(|| outcome.clone());
        }
    }

    fn conclude(self, mut verdict: Outcome, fail_on_flaky: bool) -> Outcome {
        let Self { tries, failures, model_calls, model_tokens, wrote, .. } = self;
        let is_strict = fail_on_flaky && verdict.status == Status::Passed;
        verdict.flaky = self.flaky;
        if let Some(first) = self.first_failure.filter(|first| failures < tries && could_differ(first)) {
            let cause = first.failure.as_ref().map_or("", |failure| &failure.message);
            let note = format!("failed {failures} of {tries} tries, first with: {cause}");
            if is_strict {
                verdict = first;
            }
            verdict.flaky = true;
            verdict.notes.push(note);
        } else if verdict.flaky && is_strict {
            verdict.status = Status::Failed;
            verdict.failure = Some(Failure::new(FailureKind::Check, "it is flaky, and --fail-on-flaky is set"));
        }
        Outcome { model_calls, model_tokens, wrote, ..verdict }
    }
}

/// Whether it leaves nothing to try again.
fn is_final(outcome: &Outcome) -> bool {
    outcome.status == Status::Proposed || !could_differ(outcome)
}

/// Whether another try might end differently.
fn could_differ(outcome: &Outcome) -> bool {
    use FailureKind::{Blocked, Recording, Refused, Setup};
    !matches!(kind(outcome), Some(Recording | Refused | Blocked | Setup))
}

fn kind(outcome: &Outcome) -> Option<FailureKind> {
    outcome.failure.as_ref().map(|failure| failure.kind)
}

/// Turns a failure of the app into a pass, and a pass into a failure. Trouble with the recording,
/// the wording, a hook or the browser says nothing about the app, and stays a failure.
pub(super) fn expecting_failure(mut outcome: Outcome, recorded: bool) -> Outcome {
    use FailureKind::{Ambiguous, Check, Effect, Missing, UserStep};
    let of_the_app = outcome.failure.as_ref().is_some_and(|failure| match failure.kind {
        Missing | Ambiguous | Check | Effect => true,
        UserStep => failure.step.is_some(),
        _ => false,
    });
    if outcome.status == Status::Passed {
        outcome.status = Status::Failed;
        outcome.failure = Some(Failure {
            next: Some(format!("if the app is fixed, remove the {EXPECT_FAILURE} tag")),
            ..Failure::new(Check, format!("the scenario passed, but is tagged {EXPECT_FAILURE}"))
        });
    } else if of_the_app && !recorded {
        let note = format!("{EXPECT_FAILURE} needs a recording from when the scenario passed; until then, use {SKIP}");
        outcome.notes.push(note);
    } else if let Some(failure) = outcome.failure.take_if(|_| of_the_app) {
        outcome.status = Status::Passed;
        outcome.expected_failure = true;
        outcome.notes.push(format!("failed as expected: {}", failure.message));
    }
    outcome
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Each letter of the script is an attempt's [`outcome`]. All must be used.
    fn judged(options: &Options, script: &str) -> Outcome {
        let script = RefCell::new(script.chars());
        let attempt = async || Outcome { model_calls: 1, ..outcome(script.borrow_mut().next().unwrap()) };
        let verdict = futures::executor::block_on(judge(options, attempt));
        assert_eq!(script.borrow().as_str(), "");
        verdict
    }

    fn outcome(letter: char) -> Outcome {
        match letter {
            'p' => Outcome { status: Status::Passed, ..Outcome::default() },
            'k' => Outcome { flaky: true, ..outcome('p') },
            'o' => Outcome { status: Status::Proposed, ..Outcome::default() },
            'h' => Outcome::failed(Failure::new(FailureKind::UserStep, "a hook failed")),
            'u' => Outcome::failed(Failure { step: Some(0), ..Failure::new(FailureKind::UserStep, "a step failed") }),
            'f' => Outcome::failed(Failure::new(FailureKind::Check, "wrong text")),
            'r' => Outcome::failed(Failure::new(FailureKind::Recording, "no recording")),
            _ => Outcome::failed(Failure::new(FailureKind::Setup, "app down")),
        }
    }

    #[test]
    fn a_pass_on_a_retry_is_flaky() {
        let options = Options { retries: 2, ..Options::default() };
        let verdict = judged(&options, "fp");
        assert_eq!((verdict.status, verdict.flaky, verdict.model_calls), (Status::Passed, true, 2));
        assert_eq!(verdict.notes, ["failed 1 of 2 tries, first with: wrong text"]);
        assert!(!judged(&options, "p").flaky);
        let verdict = judged(&options, "fff");
        assert_eq!((verdict.status, verdict.flaky), (Status::Failed, false));
    }

    #[test]
    fn fail_on_flaky_reports_the_first_failure() {
        let verdict = judged(&Options { retries: 1, fail_on_flaky: true, ..Options::default() }, "fp");
        assert_eq!((verdict.status, verdict.flaky, kind(&verdict)), (Status::Failed, true, Some(FailureKind::Check)));
    }

    #[test]
    fn one_failed_repeat_fails_the_scenario() {
        let options = Options { repeat: NonZeroUsize::new(3), ..Options::default() };
        let verdict = judged(&options, "pfp");
        assert_eq!((verdict.status, verdict.flaky), (Status::Failed, true));
        assert_eq!(judged(&options, "ppp").status, Status::Passed);
        assert_eq!(judged(&options, "fo").status, Status::Failed);
        assert_eq!(judged(&Options { fail_on_flaky: true, ..options }, "kpp").status, Status::Failed);
    }

    #[test]
    fn a_failure_that_cannot_change_is_not_tried_again() {
        let options = Options { retries: 2, repeat: NonZeroUsize::new(2), ..Options::default() };
        assert_eq!(kind(&judged(&options, "r")), Some(FailureKind::Recording));
        assert_eq!(kind(&judged(&options, "fs")), Some(FailureKind::Setup));
        assert!(!judged(&options, "ps").flaky);
    }

    #[test]
    fn only_a_recorded_failure_of_the_app_is_expected() {
        let status = |letter, recorded| expecting_failure(outcome(letter), recorded).status;
        assert_eq!([status('f', true), status('u', true)], [Status::Passed; 2]);
        for (letter, recorded) in [('p', true), ('f', false), ('r', false), ('s', true), ('h', true)] {
            assert_eq!(status(letter, recorded), Status::Failed, "{letter}");
        }
    }
}
