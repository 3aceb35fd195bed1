//! Signs that an action went wrong. Each fails the scenario, unless a later check shows that it was meant.

use super::{Entry, ScenarioRun, expect};
use crate::{
    event::{Failure, FailureKind},
    page::{Activity, Check, Expect, Snapshot, State, Target, text, tone},
};

pub(super) struct Doubt {
    failure: Failure,
    cause: Cause,
}

pub(crate) enum Cause {
    /// The app turned a write down, perhaps in these words.
    Refusal(Option<String>),
    /// A control does not hold what it was given.
    Control(Target),
}

pub(crate) fn doubt(run: &mut ScenarioRun, cause: Cause, message: String, found: Vec<String>) {
    let next = Some("this may be a bug in the app. If it is meant, add a step that claims it".into());
    let failure = Failure { step: Some(run.step), found, next, ..Failure::new(FailureKind::Effect, message) };
    run.doubts.push(Doubt { failure, cause });
}

/// Takes back the last action, which left a control as it was, so that the control can be worked in another way.
pub(crate) fn try_otherwise(run: &mut ScenarioRun, control: &Target) {
    run.doubts.retain(|doubt| !matches!(&doubt.cause, Cause::Control(own) if own == control));
    run.filled.retain(|filled| filled.target != *control);
    run.forget(run.journal.len().saturating_sub(1));
}

/// Drops the doubts that this check, which has held, is about.
pub(super) fn acknowledge(run: &mut ScenarioRun, check: &Check, page: &Snapshot) {
    let expected = check.expect.expected().into_iter().flat_map(|text| text.expand(&run.memory));
    let expected: Vec<String> = expected.collect();
    let is_error = |target: &Target| target.parts().any(|part| matches!(&*part.role, "error" | "alert"));
    let claims_trouble = !check.denies()
        && match &check.expect {
            Expect::Status { head } => *head >= 400,
            Expect::State { is, .. } => matches!(is, State::Invalid | State::Disabled),
            Expect::Description { .. } => true,
            other => other.target().is_some_and(is_error) || expected.iter().any(|it| tone::complains(it)),
        };
    // Format 1 has `sends` for a form that came back with errors too, so "it is not there" may be the point.
    let claims_no_result = run.format < 2
        && check.denies()
        && expected.iter().any(|it| tone::confirms(it) || run.typed.iter().any(|typed| text::mentions(it, typed)));
    let is_about = |cause: &Cause| match cause {
        Cause::Refusal(said) => {
            let quotes = |it: &String| {
                said.as_ref().is_some_and(|said| text::mentions(said, it))
                    && !run.typed.iter().any(|typed| text::mentions(typed, it))
            };
            claims_no_result || !check.denies() && (page.asks_to_sign_in() || expected.iter().any(quotes))
        }
        Cause::Control(control) => check.expect.target().is_some_and(|target| target.part.names == control.part.names),
    };
    run.doubts.retain(|doubt| !claims_trouble && !is_about(&doubt.cause));
    let is_typed = |it: &String| run.typed.iter().any(|typed| text::fold(typed) == text::fold(it));
    let claims_result = match check.expect {
        Expect::Text { .. } | Expect::Shows { .. } | Expect::Rows { .. } | Expect::Labelled { .. } => {
            !check.not && expected.iter().any(|it| is_typed(it) || tone::confirms(it) || reports_the_click(run, it))
        }
        _ => check.expect.is_absence(),
    };
    let is_echoed = |said: &str| !check.denies() && expected.iter().any(|it| text::mentions(said, it));
    if let Some(said) = last_refusal(run).filter(|said| claims_result && !claims_trouble && !is_echoed(said))
        && is_news(run, check)
    {
        let message = format!("`{}` holds, but the app turned the write down", check.bare());
        self::doubt(run, Cause::Refusal(None), message, vec![said]);
    }
}

/// How the app turned down the last action's write, if it did.
pub(crate) fn last_refusal(run: &ScenarioRun) -> Option<String> {
    run.journal.iter().rev().find_map(|entry| match entry {
        Entry::Acted { refusal, .. } => Some(refusal.clone()),
        Entry::Checked(_) => None,
        _ => Some(None),
    })?
}

/// Whether words say that what the last control offered has been done, as "X archived" does of "Archive X".
fn reports_the_click(run: &ScenarioRun, words: &str) -> bool {
    let control = run.actions_since(0).rev().find_map(|action| action.act.target());
    let name = text::fold(&control.map(|target| target.part.name()).unwrap_or_default());
    let (verb, words) = (name.split(' ').next().unwrap_or_default().trim_end_matches(['e', 'y']), text::fold(words));
    let is_done = |word: &str| {
        word.starts_with(verb)
            && word.ends_with("ed")
            && text::occurrences(&words, word).iter().any(|span| !text::is_negated(&words, span.start))
    };
    verb.len() > 2 && words.split(|c: char| !c.is_alphabetic()).any(is_done)
}

/// Whether a check was false just before the last action.
fn is_news(run: &ScenarioRun, check: &Check) -> bool {
    let activity = Activity::default();
    run.before().is_some_and(|before| {
        expect::facts(run, &before, &activity).holds(&check.expect).is_err_and(|unmet| unmet.differs || !check.denies())
    })
}

/// The first sign of trouble that no check has been about.
pub(super) fn open_doubt(run: &ScenarioRun) -> Option<Failure> {
    run.doubts.first().map(|doubt| doubt.failure.clone())
}
