//! Repairs the broken steps of a recording, and writes a proposal. It never writes a recording.

mod account;
mod claim;
mod clear;
mod confirm;
mod control;
mod explain;
mod healer;
mod likeness;
mod lost;
mod reason;
mod redo;
mod reveal;
mod reword;
mod strictness;
#[cfg(test)]
mod tests;

use std::time::Instant;

use self::{account::StateCheck, healer::Healer, reason::Reason};
use super::{AgentContext, record};
use crate::{
    event::{Failure, FailureKind, Outcome, Purpose, Status},
    project::suite::Scenario,
    recording::Recording,
    replay::{self, Played, ScenarioRun, Tell, Worker, trail},
};

pub(crate) async fn scenario(worker: &Worker, shared: &AgentContext, scenario: &Scenario, tell: Tell) -> Outcome {
    let start = Instant::now();
    let old = match replay::current(worker, scenario) {
        Ok(recording) => recording,
        Err(failure) => return Outcome::failed(failure),
    };
    let unchanged = replay::verify(worker, scenario, &old, tell.clone(), Purpose::Replaying).await;
    let mut outcome = match unchanged.outcome.failure.clone() {
        None => unchanged.outcome,
        Some(failure) => match obstacle(worker, scenario, &old, &unchanged, &failure) {
            Some(failure) => Outcome { failure: Some(failure), ..unchanged.outcome },
            None => heal(worker, shared, scenario, &old, &unchanged, tell).await,
        },
    };
    if outcome.status == Status::Passed {
        worker.store.withdraw(scenario);
    }
    if let Some(failure) = &mut outcome.failure {
        reason::advise(failure, scenario);
    }
    outcome.duration_ms = start.elapsed().as_millis() as u64;
    outcome
}

/// Why the failure of the unchanged replay is not one to start healing for.
fn obstacle(worker: &Worker, scenario: &Scenario, old: &Recording, run: &Played, failure: &Failure) -> Option<Failure> {
    use FailureKind::{Ambiguous, Check, Effect, Missing};
    if !matches!(failure.kind, Missing | Ambiguous | Check | Effect) {
        return Some(failure.clone());
    }
    let Some(step) = failure.step else { return Some(Reason::Bug.given(failure.clone())) };
    let mut checks = old.steps[step].with_parts().into_iter().flat_map(|part| &part.checks);
    let failed = checks.nth(run.outcome.steps[step].checks.len()).filter(|_| failure.kind == Check);
    if failed.is_some_and(|check| check.expect.is_absence() && !failure.message.starts_with(crate::page::ELSEWHERE)) {
        return Some(Reason::Absence.given(failure.clone()));
    }
    (run.wrote && !worker.may_repeat()).then(|| Failure {
        next: Some(format!("add a `reset` to retake.yaml, or run\nretake heal --allow-repeat {}", scenario.argument())),
        ..Reason::Repeat.given(failure.clone())
    })
}

async fn heal(
    worker: &Worker,
    shared: &AgentContext,
    scenario: &Scenario,
    old: &Recording,
    unchanged: &Played,
    tell: Tell,
) -> Outcome {
    let broken = unchanged.outcome.failure.as_ref().and_then(|failure| failure.step);
    let mut healer = Healer::new(shared, old, StateCheck::of(old, &worker.config), broken);
    let recorded: Vec<_> = old.steps.iter().map(Some).collect();
    let mut run = ScenarioRun::new(worker, scenario, tell.clone(), Purpose::Healing);
    trail::keep_pages(&mut run);
    run.format = old.format;
    let mut pass = replay::play(run, &recorded, &mut healer).await;
    let mut outcome = std::mem::take(&mut pass.outcome);
    healer.agent.account(&mut outcome);
    if let Some(failure) = &mut outcome.failure {
        // The unchanged replay did the waiting.
        let first = unchanged.outcome.failure.as_ref();
        if let Some(first) =
            first.filter(|first| first.step == failure.step && failure.message.contains(&first.message))
        {
            failure.looked_for.clone_from(&first.looked_for);
        }
        return outcome;
    }
    if healer.repairs.is_empty() {
        // It may have passed only by the extra waiting, so the plain replay decides.
        if pass.wrote && !worker.may_repeat() {
            return unchanged.outcome.clone();
        }
        let mut again = replay::verify(worker, scenario, old, tell, Purpose::Replaying).await.outcome;
        again.flaky = again.status == Status::Passed;
        again.notes.extend(again.flaky.then(|| "it failed once and then passed unchanged: it is flaky".into()));
        return again;
    }
    let proposed = async {
        let (mut new, effects) = prove(worker, scenario, old, pass, &healer, tell).await?;
        let changes = account::changes(old, &mut new, &effects, &healer.repairs, healer.state_check)?;
        let changes = changes.into_iter().map(|change| account::redacted(change, &worker.config.secrets)).collect();
        let path = worker.store.propose(scenario, old, &new, changes)?;
        Ok((worker.store.examine(&path)?.0.changes, path))
    };
    match proposed.await {
        Ok((changes, path)) => {
            Outcome { status: Status::Proposed, changes, wrote: Some(path), changed_page: healer.picture, ..outcome }
        }
        Err(failure) => Outcome { status: Status::Failed, failure: Some(failure), ..outcome },
    }
}

/// The healed recording once it has replayed with no model, and the writes that each action caused in every run.
async fn prove(
    worker: &Worker,
    scenario: &Scenario,
    old: &Recording,
    mut pass: Played,
    healer: &Healer<'_>,
    tell: Tell,
) -> Result<(Recording, Vec<replay::Effect>), Failure> {
    let message = "the steps could be repaired, but the app's state then ends differently";
    if let Some(failure) = record::other_state(worker, old, &pass, message) {
        return Err(Reason::Bug.given(failure));
    }
    let mut new = Recording { steps: pass.steps, ..old.clone() };
    account::hand_back(&mut new, &healer.repairs);
    if pass.wrote && !worker.may_repeat() {
        new.unverified = true;
        return Ok((new, pass.effects));
    }
    let second = replay::verify(worker, scenario, &new, tell, Purpose::Verifying).await;
    record::keep_recurring(&mut pass.effects, &second);
    if let Some(failure) = second.outcome.failure {
        return Err(Reason::Unsteady.given(failure));
    }

    Ok((new, pass.effects))
}
