//! Why heal proposes nothing.

use crate::{
    event::{Failure, FailureKind},
    project::suite::Scenario,
};

const LEAD: &str = "no proposal";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Gone,
    Ambiguous,
    Bug,
    /// A string or a number that the claim states would have to change.
    Stated,
    Absence,
    Widens,
    Selector,
    Repeat,
    Unsteady,
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::Gone => "the feature seems gone",
            Self::Ambiguous => "it is ambiguous",
            Self::Bug => "probably a bug in the app",
            Self::Stated => "probably a bug in the app, or else the feature needs an edit",
            Self::Absence => "probably a bug in the app; a check that something is absent never sets off healing",
            Self::Widens => "the claim holds only by a looser check",
            Self::Selector => "a selector never heals",
            Self::Repeat => "healing would repeat a write, and there is no `reset`",
            Self::Unsteady => "the repair worked once, but not when replayed",
        }
    }

    /// Puts this reason before a failure, unless that is not about the app or has one already.
    pub fn given(self, failure: Failure) -> Failure {
        if is_fatal(&failure) || failure.message.starts_with(LEAD) {
            return failure;
        }
        Failure { message: format!("{LEAD} ({}): {}", self.words(), failure.message), ..failure }
    }

    /// The same, with more to say.
    pub fn because(self, failure: Failure, detail: impl std::fmt::Display) -> Failure {
        self.given(Failure { message: format!("{}; {detail}", failure.message), ..failure })
    }
}

/// Whether it is trouble with retake's own means, which no other repair would get round.
pub(super) fn is_fatal(failure: &Failure) -> bool {
    matches!(failure.kind, FailureKind::Setup | FailureKind::Browser | FailureKind::UserStep | FailureKind::Recording)
}

/// Says what to do about a refusal.
pub(super) fn advise(failure: &mut Failure, scenario: &Scenario) {
    if failure.next.is_none() && failure.message.starts_with(LEAD) {
        let remedy = match failure.kind {
            FailureKind::Ambiguous => "say in the step which one is meant, then run\nretake record",
            _ => "fix the app. If the change is intended, edit the scenario to match, then run\nretake record --force",
        };
        failure.next = Some(format!("{remedy} {}", scenario.argument()));
    }
}
