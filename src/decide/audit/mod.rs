//! Holds a reply to the step that it answers. It is pure, the same for every decider, and assumes that they lie.

mod absences;
mod actions;
mod aim;
mod claims;
mod coverage;
mod evidence;
mod owners;
mod paraphrase;
mod places;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::Said;
use crate::page::{Check, Memory, Snapshot, Target, text};
pub(crate) use actions::ActionInContext;

/// What the audit knows besides the page.
#[derive(Clone, Copy)]
pub(crate) struct Audit<'a> {
    pub said: &'a Said,
    /// The steps before this one.
    pub earlier: &'a [Said],
    pub next: Option<&'a Said>,
    /// The addresses that the configuration gives.
    pub addresses: &'a [String],
    /// The names of the configured people.
    pub people: &'a [String],
    pub memory: &'a Memory,
    /// The pages that the scenario has seen.
    pub history: &'a [Rc<Snapshot>],
    /// A label that the step quotes may go by another name: the app has changed, or a person says so.
    pub may_rename: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    Origin,
    Guard,
    Aim,
    SelfFulfilment,
    Coverage,
    Polarity,
    Sensitivity,
    Novelty,
    SomethingDone,
    /// The reply cannot be read, or points at nothing.
    Form,
}

/// Why a reply was not carried out, in words that let a decider do better.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{why}")]
pub(crate) struct Refusal {
    pub rule: Rule,
    pub why: String,
    /// A check that was refused, and a tighter one that says the same.
    pub instead: Option<Box<[Check; 2]>>,
}

pub(crate) type Ruling<T = ()> = Result<T, Refusal>;

impl Rule {
    pub fn refuse<T>(self, why: impl Into<String>) -> Ruling<T> {
        Err(self.refusal(why))
    }

    pub fn refusal(self, why: impl Into<String>) -> Refusal {
        Refusal { rule: self, why: why.into(), instead: None }
    }

    fn require(self, holds: bool, why: impl FnOnce() -> String) -> Ruling {
        if holds { Ok(()) } else { self.refuse(why()) }
    }
}

impl Audit<'_> {
    /// Whether this step or an earlier one has these words.
    fn scenario_has(&self, words: &str) -> bool {
        self.earlier.iter().chain([self.said]).any(|said| text::mentions(&said.whole, words))
    }

    fn selector(&self, target: Option<&Target>) -> Ruling {
        let selector = target.and_then(Target::selector).filter(|selector| !self.said.whole.contains(selector));
        selector
            .map_or(Ok(()), |selector| Rule::Origin.refuse(format!("the step does not hold the selector {selector}")))
    }
}
