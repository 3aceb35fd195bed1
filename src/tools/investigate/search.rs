//! The procedure: reproduce, reduce by delta debugging, run the controls, compare.
//!
//! After an instruction it starts again from the top. That costs nothing, since trials are kept.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Ending, Trial,
    compare::{self, Control, Difference, Other, Requests},
    lab::{Halt, Lab, Steps, words},
    money,
    symptom::Symptom,
};
use crate::{
    page::{Act, text},
    recording::RecordedStep,
};

/// Smaller groups are not worth a trial: every single step has to be tried anyway.
const SMALLEST_GROUP: usize = 4;

const NEEDED: &str = "if it still fails, the failure does not need what was left out; if it passes, it does";

/// What is known so far.
#[derive(Default)]
pub(super) struct Study {
    /// The fewest steps that were seen to fail.
    pub needed: Steps,
    /// No single step can be taken from them.
    pub minimal: bool,
    /// Those without which the claim holds.
    pub causal: Steps,
    /// For a claim of a fixed value: a step without which it holds. It must go on holding as others are left out.
    pub anchor: Option<usize>,
    /// Those without which such a claim could not hold, whatever the app did.
    pub premises: Steps,
    /// The trial of the needed steps.
    pub failing: Option<Arc<Trial>>,
    pub differences: Vec<Difference>,
    pub cut_short: Option<String>,
}

fn less(steps: &Steps, out: &[usize]) -> Steps {
    steps.iter().copied().filter(|at| !out.contains(at)).collect()
}

fn sent(trial: &Trial) -> Option<&Value> {
    trial.submission().map(|sent| &sent.data)
}

impl Lab<'_> {
    pub async fn study(&mut self, study: &mut Study) -> Result<(), Halt> {
        let first = self.reproduce().await?;
        let Some(symptom) = self.question.symptom.clone() else { return Ok(()) };
        (study.needed, study.failing) = ((0..=symptom.claim).collect(), Some(first.clone()));
        self.confirm(study).await?;
        let mut fixed = self.fixed(&symptom);
        for wish in self.wishes.clone() {
            let out: Vec<_> = wish.into_iter().filter(|at| *at != symptom.claim).collect();
            self.trial(&less(&study.needed, &out), 0, &format!("you asked for it; {NEEDED}")).await?;
        }
        if symptom.is_about_a_fixed_value(&first) {
            self.drop_other_claims(study, &fixed).await?;
            study.anchor = self.find_anchor(study, &fixed).await?;
            if study.anchor.is_none() {
                study.premises = &self.sources(&symptom) - &fixed;
                fixed.extend(&study.premises);
            }
        }
        self.reduce(study, &fixed).await?;
        study.minimal = true;
        let free: Vec<_> = study.needed.difference(&fixed).copied().collect();
        let passes = |at: &usize| {
            self.known(&less(&study.needed, &[*at]), 0).is_some_and(|trial| trial.outcome == Ending::Passed)
        };
        study.causal = free.iter().copied().filter(passes).collect();
        if symptom.submission.is_some() && !study.causal.is_empty() {
            self.compare(study, &free, &symptom).await?;
        }
        Ok(())
    }

    fn known(&self, steps: &Steps, run: usize) -> Option<&Trial> {
        Some(self.question.runs.get(steps)?.get(run)?)
    }

    /// Makes sure that the failure recurs when the steps are replayed as the controls will be.
    async fn confirm(&mut self, study: &mut Study) -> Result<(), Halt> {
        loop {
            let again =
                self.trial(&study.needed, 0, "shows whether the failure recurs, as controls need it to").await?;
            if again.outcome == Ending::Failed {
                study.failing = Some(again);
                return Ok(());
            }
            if self.question.patient {
                return Err(unsteady(&again));
            }
            self.question.patient = true;
            self.question.runs.clear();
        }
    }

    /// The steps that are never left out: the claim, what it compares with, the submission, and the owner's.
    fn fixed(&self, symptom: &Symptom) -> Steps {
        let claim = words(&self.question.scenario.steps[symptom.claim]);
        let mut notes = Vec::new();
        for (at, recorded) in self.question.recorded[..symptom.claim].iter().enumerate() {
            for action in recorded.iter().flat_map(|recorded| &recorded.actions) {
                if let Act::Remember { head, .. } = &action.act {
                    notes.push((at, text::mentions(&claim, head)));
                }
            }
        }
        // A claim that names no note may still mean the last, as "it".
        let named: Steps = notes.iter().filter(|note| note.1).map(|note| note.0).collect();
        let unnamed = notes.last().filter(|_| named.is_empty()).map(|note| note.0);
        let submits = symptom.submission.as_ref().map(|sent| sent.step);
        named.into_iter().chain(unnamed).chain(submits).chain([symptom.claim]).chain(self.kept.clone()).collect()
    }

    /// A claim on the way fails without the step that it is about, and so would hide what that step does.
    async fn drop_other_claims(&mut self, study: &mut Study, fixed: &Steps) -> Result<(), Halt> {
        let only_checks =
            |step: &RecordedStep| step.parts.is_empty() && step.actions.is_empty() && !step.checks.is_empty();
        let claims: Vec<usize> = study
            .needed
            .difference(fixed)
            .copied()
            .filter(|&at| self.question.recorded[at].as_ref().is_some_and(only_checks))
            .collect();
        if !claims.is_empty() {
            self.try_without(study, &claims).await?;
        }
        Ok(())
    }

    /// The steps that gave a value which the claim states.
    fn sources(&self, symptom: &Symptom) -> Steps {
        let claim = words(&self.question.scenario.steps[symptom.claim]);
        let is_stated = |value: &str| text::mentions(&claim, value.trim_matches('"'));
        (0..symptom.claim).filter(|&at| self.question.given_by(at).lines().any(is_stated)).collect()
    }

    /// The last step without which the claim holds.
    async fn find_anchor(&mut self, study: &Study, fixed: &Steps) -> Result<Option<usize>, Halt> {
        for &at in study.needed.iter().rev().filter(|at| !fixed.contains(at)) {
            if self.trial(&less(&study.needed, &[at]), 0, NEEDED).await?.outcome == Ending::Passed {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Whether the claim can still hold with these steps. It fails for want of the step that gives its value, too.
    async fn can_hold(&mut self, steps: &Steps, anchor: Option<usize>) -> Result<bool, Halt> {
        let Some(anchor) = anchor else { return Ok(true) };
        let purpose = "shows whether the claim can hold at all with so few steps";
        Ok(steps.contains(&anchor) && self.trial(&less(steps, &[anchor]), 0, purpose).await?.outcome == Ending::Passed)
    }

    /// Delta debugging: leaves out ever smaller groups, until no single step can go.
    async fn reduce(&mut self, study: &mut Study, fixed: &Steps) -> Result<(), Halt> {
        let free = |study: &Study| study.needed.difference(fixed).copied().collect::<Vec<_>>();
        let mut size = free(study).len() / 2;
        while size >= SMALLEST_GROUP {
            for group in free(study).rchunks(size) {
                self.try_without(study, group).await?;
            }
            size /= 2;
        }
        loop {
            let (before, mut stuck) = (study.needed.len(), Vec::new());
            // From the end, since a step tends to depend on those before it.
            for at in free(study).into_iter().rev() {
                if self.try_without(study, &[at]).await? == Ending::Unresolved {
                    stuck.push(at);
                }
            }
            if study.needed.len() < before {
                continue;
            }
            // Some steps only go together, such as opening a dialog and closing it.
            for pair in free(study).windows(2).filter(|pair| pair.iter().all(|at| stuck.contains(at))) {
                if self.try_without(study, pair).await? == Ending::Failed {
                    break;
                }
            }
            if study.needed.len() == before {
                return Ok(());
            }
        }
    }

    async fn try_without(&mut self, study: &mut Study, out: &[usize]) -> Result<Ending, Halt> {
        let steps = less(&study.needed, out);
        let trial = self.trial(&steps, 0, NEEDED).await?;
        let outcome = trial.outcome;
        if outcome == Ending::Failed {
            if !self.can_hold(&steps, study.anchor).await? {
                study.premises.extend(out.first().filter(|_| out.len() == 1));
                return Ok(Ending::Unresolved);
            }
            (study.needed, study.failing) = (steps, Some(trial));
        }
        Ok(outcome)
    }

    async fn compare(&mut self, study: &mut Study, free: &[usize], symptom: &Symptom) -> Result<(), Halt> {
        for &step in &study.causal {
            for &other in free.iter().filter(|&&other| other != step) {
                if self.known(&less(&study.needed, &[other]), 0).and_then(sent).is_some() {
                    let purpose = "shows what each of two steps does to the request without the other";
                    self.trial(&less(&study.needed, &[step, other]), 0, purpose).await?;
                }
            }
        }
        // A control that a conclusion rests on must pass twice. Its second run may hand that part to another.
        let purpose = "shows whether the outcome recurs, and which fields vary between identical runs";
        let unconfirmed = |lab: &Self, study: &Study| {
            let rows = lab.differences(study, symptom);
            study.causal.iter().map(|&at| less(&study.needed, &[at])).find(|steps| {
                let number = lab.known(steps, 0).map(|trial| trial.number);
                lab.known(steps, 1).is_none() && rows.iter().any(|row| row.qualifies && Some(row.control) == number)
            })
        };
        while let Some(steps) = unconfirmed(self, study) {
            self.trial(&steps, 1, purpose).await?;
        }
        for &at in &study.causal {
            let again = self.known(&less(&study.needed, &[at]), 1);
            again.filter(|again| again.outcome != Ending::Passed).map_or(Ok(()), |again| Err(unsteady(again)))?;
        }
        // Last of all, so that a clock that ticked between any two trials shows as varying.
        let again = self.trial(&study.needed, 1, purpose).await?;
        if again.outcome != Ending::Failed {
            return Err(unsteady(&again));
        }
        study.differences = self.differences(study, symptom);
        Ok(())
    }

    fn differences(&self, study: &Study, symptom: &Symptom) -> Vec<Difference> {
        let steps = &self.question.scenario.steps;
        let request = |out: &[usize], run| self.known(&less(&study.needed, out), run).and_then(sent);
        let said = |at: usize| self.redact(&words(&steps[at]));
        let expected = |trial: &Trial| {
            let noted = trial.noted.values().filter_map(|value| money::amount(value));
            noted.chain(money::amounts(&steps[symptom.claim].text)).collect::<Vec<_>>()
        };
        let control = |&step: &usize| {
            let trial = self.known(&less(&study.needed, &[step]), 0)?;
            let other = |&at: &usize| Other {
                step: said(at),
                gave: self.question.given_by(at),
                without: request(&[at], 0).zip(request(&[at, step], 0)),
            };
            Some(Control {
                trial: trial.number,
                step: said(step),
                data: sent(trial)?,
                again: request(&[step], 1),
                right_amounts: expected(trial),
                others: less(&study.needed, &[step, symptom.claim]).iter().rev().map(other).collect(),
            })
        };
        let Some((trial, failing)) = study.failing.as_deref().and_then(|trial| Some((trial, sent(trial)?))) else {
            return Vec::new();
        };
        let mut wrong_amounts = money::amounts(&trial.reason);
        wrong_amounts.retain(|amount| !expected(trial).contains(amount));
        let controls = study.causal.iter().filter_map(control).collect();
        compare::differences(&Requests { failing, failing_again: request(&[], 1), wrong_amounts, controls })
    }
}

fn unsteady(trial: &Trial) -> Halt {
    Halt::Short(format!("the same steps ended differently in trial {}, so no control can be trusted", trial.number))
}
