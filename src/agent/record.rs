//! Makes recordings. One is saved only after it has replayed from a reset with no model.

use async_trait::async_trait;

use super::{Agent, AgentContext, turns};
use crate::{
    event::{Failure, FailureKind, Outcome, Purpose, Status},
    page::{Action, SnapshotOptions},
    project::suite::{Scenario, Step},
    recording::{FORMAT, RecordedStep, Recording},
    replay::{self, AsRecorded, Effect, Played, ScenarioRun, StepExecutor, Tell, Worker, state},
};

/// The agent, with a note of which kind of step failed.
struct Recorder<'a> {
    agent: Agent<'a>,
    /// A kept step has failed, which is a job for healing.
    broken: bool,
    /// Somebody answers for the steps, and has given up on one.
    asks: bool,
}

#[async_trait(?Send)]
impl StepExecutor for Recorder<'_> {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        let result = self.agent.direct(run, step, recorded).await;
        self.broken = result.is_err() && recorded.is_some_and(RecordedStep::is_own);
        result
    }

    fn reads_ahead(&self) -> bool {
        !self.broken && !self.asks
    }
}

/// Follows what is recorded, and does the rest itself.
#[async_trait(?Send)]
impl StepExecutor for Agent<'_> {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        let Some(recorded) = recorded.filter(|recorded| recorded.is_own()) else {
            return turns::step(self, run, step).await;
        };
        self.begin(step);
        for action in &recorded.actions {
            let page = self.look(run, SnapshotOptions::default()).await?;
            self.follow(run, &page, action).await?;
        }
        let checks = RecordedStep { actions: Vec::new(), ..recorded.clone() };
        if checks.is_own() {
            AsRecorded.direct(run, step, Some(&checks)).await?;
        }
        self.end(step);
        Ok(())
    }
}

pub(crate) async fn scenario(worker: &Worker, shared: &AgentContext, scenario: &Scenario, tell: Tell) -> Outcome {
    let start = std::time::Instant::now();
    let old = match worker.store.load(scenario) {
        _ if worker.options.force => None,
        Ok(old) => old,
        Err(error) => return Outcome::failed(error.into()),
    };
    let can_repeat = worker.may_repeat();
    let is_unproved = |old: &Recording| {
        if old.unverified { can_repeat } else { old.state.is_none() && worker.config.state.is_some() }
    };
    if old.as_ref().is_some_and(|old| old.staleness(scenario).is_none() && !is_unproved(old))
        && !worker.options.accept_state
        && worker.options.redo.is_none()
    {
        let outcome = replay::scenario(worker, scenario, tell.clone()).await;
        // The steps are the same, but the configuration may now make something else of them.
        if outcome.failure.as_ref().is_none_or(|failure| failure.kind != FailureKind::Recording) {
            return outcome;
        }
    }
    let mut known = old.as_ref().map(|old| old.align(&scenario.steps)).unwrap_or_default();
    worker.options.redo.and_then(|step| known.get_mut(step)).map(Option::take);
    let mut recorder = Recorder { agent: Agent::new(shared), broken: false, asks: shared.asker.is_some() };
    let mut run = ScenarioRun::new(worker, scenario, tell.clone(), Purpose::Recording);
    run.format = old.as_ref().map_or(FORMAT, |old| old.format);
    let mut first = replay::play(run, &known, &mut recorder).await;
    if let Some(failure) = old.as_ref().and_then(|old| unaccepted_state(worker, scenario, old, &first)) {
        (first.outcome.status, first.outcome.failure) = (Status::Failed, Some(failure));
    }
    let (mut outcome, recording) = prove(worker, scenario, first, tell).await;
    recorder.agent.account(&mut outcome);
    if let Some(recording) = recording {
        match worker.store.save(scenario, &recording) {
            Ok(path) => {
                outcome.wrote = Some(path);
                worker.store.withdraw(scenario);
                shared.learn(&recording);
            }
            Err(error) => (outcome.status, outcome.failure) = (Status::Failed, Some(error.into())),
        }
    } else if recorder.broken {
        let edit = "an unedited step no longer replays. Undo the edit and run `retake heal`, or start afresh with";
        let next = format!("{edit}\nretake record --force {}", scenario.argument());
        outcome.failure.iter_mut().for_each(|failure| failure.next = Some(next.clone()));
    }
    outcome.duration_ms = start.elapsed().as_millis() as u64;
    outcome
}

/// A scenario that does just what it did must change the app's state as it did, or rewording a claim would accept a bug.
fn unaccepted_state(worker: &Worker, scenario: &Scenario, old: &Recording, pass: &Played) -> Option<Failure> {
    if worker.options.accept_state || pass.outcome.failure.is_some() || performed(&old.steps) != performed(&pass.steps)
    {
        return None;
    }
    let message = "the actions are those that were recorded, but the app's state did not change as it did then";
    let advice = "this may be a bug in the app. If the change is intended, run\nretake record --accept-state";
    Some(Failure {
        next: Some(format!("{advice} {}", scenario.argument())),
        ..other_state(worker, old, pass, message)?
    })
}

/// All that steps do, in order, as opposed to what they check.
fn performed(steps: &[RecordedStep]) -> Vec<String> {
    let of = |step: &RecordedStep| {
        let by_user =
            (step.by.is_some() && !step.is_own()).then(|| format!("{:?}", (&step.step, &step.table, &step.doc_string)));
        step.actions.iter().map(|action| format!("{:?}", action.act)).chain(by_user).collect::<Vec<_>>()
    };
    steps.iter().flat_map(RecordedStep::with_parts).flat_map(of).collect()
}

/// A failure with this message, if the pass changed the app's state otherwise than the recording says.
pub(crate) fn other_state(worker: &Worker, old: &Recording, pass: &Played, message: &str) -> Option<Failure> {
    let differences = state::differences(old.state.as_ref()?, pass.state.as_ref()?, &worker.config);
    let found: Vec<String> = differences.iter().take(12).map(|line| worker.config.secrets.redact(line)).collect();
    (!found.is_empty()).then(|| Failure { found, ..Failure::new(FailureKind::Effect, message) })
}

/// Leaves each action only the writes that it caused in a second pass too.
pub(crate) fn keep_recurring(effects: &mut [Effect], second: &Played) {
    effects.iter_mut().zip(&second.effects).for_each(|(effect, again)| effect.keep(again));
}

/// Replays what a pass did, and makes a recording of what the two runs agree on.
pub(crate) async fn prove(
    worker: &Worker,
    scenario: &Scenario,
    first: Played,
    tell: Tell,
) -> (Outcome, Option<Recording>) {
    let mut outcome = first.outcome;
    if outcome.failure.is_some() {
        return (outcome, None);
    }
    let mut recording = Recording {
        format: FORMAT,
        scenario: scenario.name.clone(),
        unverified: false,
        state: None,
        former_names: Vec::new(),
        steps: first.steps,
    };
    let mut effects = first.effects;
    // What the first pass saw is the truth of today: a kept action's old writes have been checked by now.
    actions(&mut recording.steps).into_iter().for_each(|action| Effect::default().bind(action));
    if first.wrote && !worker.may_repeat() {
        recording.unverified = true;
        outcome.notes.push(
            "saved unverified: it wrote to the app, and there is no `reset`; --allow-repeat runs it a second time"
                .into(),
        );
    } else {
        let second = replay::verify(worker, scenario, &recording, tell, Purpose::Verifying).await;
        keep_recurring(&mut effects, &second);
        if let Some(failure) = second.outcome.failure {
            let message = format!("it worked once, but not when replayed: {}", failure.message);
            return (
                Outcome { status: Status::Failed, failure: Some(Failure { message, ..failure }), ..outcome },
                None,
            );
        }
        recording.state =
            first.state.zip(second.state).map(|(first, second)| state::agreed(&first, &second, &worker.config));
    }
    actions(&mut recording.steps).into_iter().zip(effects).for_each(|(action, effect)| effect.bind(action));
    (outcome, Some(recording))
}

/// In the order in which they are carried out.
fn actions(steps: &mut [RecordedStep]) -> Vec<&mut Action> {
    steps.iter_mut().flat_map(|step| actions(&mut step.parts).into_iter().chain(&mut step.actions)).collect()
}
