//! Goes through a scenario's steps. Replay, recording and healing differ only in their [`StepExecutor`].

use std::time::Instant;

use async_trait::async_trait;

use super::{
    Effect, ScenarioRun, Tell, Worker, act, actors, ahead, doubts, effects, expect, mail, run::timed, state, tags,
};
use crate::{
    event::{Failure, FailureKind, Outcome, Progress, Purpose, Status, StepOutcome},
    page::{Act, WaitUntil, text},
    project::{
        app::{self, MailStep, UserStep},
        config::TODO,
        suite::{Scenario, Step, StepKind},
    },
    recording::{RecordedStep, Recording},
};

/// How deep configured steps may stand for other steps.
const MOST_NESTING: usize = 8;

/// Carries out the steps that neither the user's code nor the configuration takes.
#[async_trait(?Send)]
pub(crate) trait StepExecutor {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure>;

    /// Whether to try the steps after one that was not understood.
    fn reads_ahead(&self) -> bool {
        false
    }

    /// Called after the last step, or the one that failed, while the page is still open.
    async fn last_look(&mut self, _take: &mut ScenarioRun<'_>, _passed: bool) {}
}

/// Does what the recording says.
pub(crate) struct AsRecorded;

#[async_trait(?Send)]
impl StepExecutor for AsRecorded {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        let Some(recorded) = recorded.filter(|recorded| recorded.is_own()) else {
            let next = Some(format!("retake record {}", run.scenario.location()));
            let message =
                format!("nothing is recorded for \"{}\": the configuration or the step code has changed", step.text);
            return Err(Failure { next, ..Failure::new(FailureKind::Recording, message) });
        };
        // A claim may be brought about under Given, and nowhere else.
        if step.kind == StepKind::Outcome && recorded.fulfils_itself() {
            let next = Some(format!("retake record --force {}", run.scenario.location()));
            return Err(Failure {
                next,
                ..Failure::new(FailureKind::Check, "the recording brings about what the step claims")
            });
        }
        for action in &recorded.actions {
            act::perform(run, action).await?;
        }
        for check in &recorded.checks {
            expect::expect(run, check).await?;
        }
        Ok(())
    }
}

impl RecordedStep {
    /// Whether retake itself carried it out. A wait, or a page that was already open, needs no action.
    pub(crate) fn is_own(&self) -> bool {
        !self.actions.is_empty() || !self.checks.is_empty() || self.by.as_deref() == Some(NOTHING)
    }

    /// Whether it sets a control, or opens an address, and then checks just that.
    fn fulfils_itself(&self) -> bool {
        let is_checked = |act: &Act| {
            self.checks.iter().any(|check| match act {
                Act::Open { head } => check.expect.expected().contains(&head),
                Act::Hover { .. } | Act::Scroll { .. } => false,
                _ => act
                    .target()
                    .zip(check.expect.target())
                    .is_some_and(|(a, b)| a.part.names == b.part.names && a.part.is_named()),
            })
        };
        self.actions.iter().any(|action| is_checked(&action.act))
    }
}

const NOTHING: &str = "waiting";

/// What came of one pass.
pub(crate) struct Played {
    pub outcome: Outcome,
    /// What was done for each step that passed.
    pub steps: Vec<RecordedStep>,
    /// For each action, the writes that it caused.
    pub effects: Vec<Effect>,
    /// Whether any write was tried, or any of the user's own steps run.
    pub wrote: bool,
    pub state: Option<state::Changes>,
}

/// Carries out step number `index` of the scenario, and reports on it.
pub(crate) async fn play_step(
    run: &mut ScenarioRun<'_>,
    index: usize,
    step: &Step,
    recorded: Option<&RecordedStep>,
    executor: &mut dyn StepExecutor,
) -> (StepOutcome, Result<RecordedStep, Failure>) {
    let (start, before) = (Instant::now(), run.times);
    run.step = index;
    (run.tell)(Progress::StepStarted { step: index });
    tracing::debug!("step {}: {}", index + 1, run.redact(&step.text));
    let result = carry_out(run, step, recorded, executor, 0).await;
    let status = if result.is_ok() { Status::Passed } else { Status::Failed };
    tracing::debug!("step {}: {status:?} in {:.1?}", index + 1, start.elapsed());
    let outcome = StepOutcome {
        status,
        duration_ms: start.elapsed().as_millis() as u64,
        times: run.times.since(before),
        ..std::mem::take(&mut run.report)
    };
    (run.tell)(Progress::StepFinished { step: index, outcome: outcome.clone() });
    (outcome, result.map_err(|failure| Failure { step: Some(index), ..failure }))
}

async fn carry_out(
    run: &mut ScenarioRun<'_>,
    step: &Step,
    recorded: Option<&RecordedStep>,
    executor: &mut dyn StepExecutor,
    depth: usize,
) -> Result<RecordedStep, Failure> {
    if depth > MOST_NESTING {
        return Err(Failure::new(
            FailureKind::Setup,
            format!("configured steps stand for each other more than {MOST_NESTING} deep, at \"{}\"", step.text),
        ));
    }
    let worker = run.worker;
    let mut done = RecordedStep::of(step);
    let by = |done: RecordedStep, who: &str| Ok(RecordedStep { by: done.parts.is_empty().then(|| who.into()), ..done });
    if worker.code.as_ref().is_some_and(|code| code.defines(step)) {
        run.run_code(step).await?;
        return by(done, "code");
    }
    let mut parts = Parts { whole: step, recorded, depth };
    let script = match worker.app.user_step(&step.text)? {
        Some(UserStep::Call(call)) => {
            run.call(&call, step).await?;
            return by(done, "configuration");
        }
        Some(UserStep::Steps(texts)) => {
            parts.play(run, &texts, step.kind, &mut done, executor).await?;
            return by(done, "configuration");
        }
        Some(UserStep::Script(call)) => Some(call),
        None => None,
    };
    let may_sign_in = step.kind != StepKind::Outcome && script.is_none();
    let is_seen_to = recorded.is_some_and(RecordedStep::is_own) || run.actors[run.turn].signed_in;
    let applies = |cue: &actors::ActorRef| (!cue.only_signs_in || may_sign_in) && !(cue.is_assumed && is_seen_to);
    match actors::cue(&worker.config, &step.text).filter(applies) {
        Some(cue) => {
            let narrator = std::mem::replace(&mut run.narrator, usize::MAX);
            let signs_in = actors::enter(run, &cue).await?;
            let narrator = if cue.narrates { run.turn } else { narrator };
            // In a sign-in, "I" is the person who signs in.
            run.narrator = run.turn;
            if signs_in {
                parts.play(run, &cue.person.sign_in, StepKind::Context, &mut done, executor).await?;
                actors::signed_in(run, &cue).await?;
            }
            run.narrator = narrator;
            if cue.only_signs_in && cue.person.can_sign_in() {
                return by(done, "configuration");
            }
        }
        None if step.text.starts_with("I ") && depth == 0 => actors::give_turn(run, run.narrator, None).await?,
        None => {}
    }
    if let Some(call) = script {
        run.run_script(&call, step).await?;
        return by(done, "code");
    }
    let answers = |word| text::mentions(&step.text, word);
    let is_about_leaving =
        ["stay", "stays", "leave", "leaves", "leaving", "cancel", "dialog", "asked", "warned"].into_iter().any(answers);
    if recorded.is_none() && !is_about_leaving {
        act::leave(run).await?;
    }
    let mail = MailStep::parse(&step.text).filter(|_| worker.config.inbox.is_some());
    if let Some(mail) = &mail {
        mail::read_email(run, mail).await?;
    }
    let from = run.journal.len();
    match mail.filter(|_| recorded.is_none_or(|recorded| !recorded.is_own())) {
        Some(mail) => mail::use_email(run, &mail.wanted).await?,
        None => executor.direct(run, step, recorded).await?,
    }
    done.actions.extend(run.actions_since(from).cloned());
    done.checks.extend(run.checks_since(from).cloned());
    if !done.is_own() {
        run.settle(WaitUntil::Full).await?;
        done.by = Some(NOTHING.into());
    }
    Ok(done)
}

/// How the app's state has changed since the reset, once the page is at rest.
pub(crate) async fn state_changes(run: &mut ScenarioRun<'_>) -> Result<Option<state::Changes>, Failure> {
    let Some(before) = run.state_before.clone() else { return Ok(None) };
    run.settle(WaitUntil::Full).await?;
    let after = timed(&mut run.times.app, "read the state", run.worker.app.state()).await?;
    Ok(after.map(|after| state::changes(&before, &after)))
}

/// The configured steps that stand for, or come before, one step.
struct Parts<'a> {
    whole: &'a Step,
    recorded: Option<&'a RecordedStep>,
    depth: usize,
}

impl Parts<'_> {
    async fn play(
        &mut self,
        run: &mut ScenarioRun<'_>,
        texts: &[String],
        kind: StepKind,
        done: &mut RecordedStep,
        executor: &mut dyn StepExecutor,
    ) -> Result<(), Failure> {
        if texts.iter().any(|text| text == TODO) {
            let message = format!("retake.yaml still says {TODO} for \"{}\"", self.whole.text);
            return Err(Failure::new(FailureKind::UserStep, message));
        }
        for (at, (kind, text)) in app::parts(texts, kind).enumerate() {
            let part = Step { keyword: "*".into(), kind, text: text.into(), line: self.whole.line, ..Step::default() };
            let known = self.recorded.map_or(&[][..], |recorded| &recorded.parts);
            let recorded = known.get(at).into_iter().chain(known).find(|recorded| recorded.is(&part));
            done.parts.push(Box::pin(carry_out(run, &part, recorded, executor, self.depth + 1)).await?);
        }
        Ok(())
    }
}

/// A claim for which nothing is done or checked, with no check after it either, would pass whatever the app did.
fn forbid_idle_claims(scenario: &Scenario, done: &[RecordedStep]) -> Result<(), Failure> {
    let mut last =
        scenario.steps.iter().zip(done).enumerate().rev().take_while(|(_, (_, done))| done.checks.is_empty());
    let is_idle = |step: &Step, done: &RecordedStep| {
        // A pause claims nothing. Waiting for something does.
        let waits = ["second", "seconds", "ms", "moment", "while", "bit"]
            .into_iter()
            .any(|word| text::mentions(&step.text, word));
        step.kind == StepKind::Outcome && done.by.as_deref() == Some(NOTHING) && !waits
    };
    last.find(|(_, (step, done))| is_idle(step, done)).map_or(Ok(()), |(index, _)| {
        let next = Some(format!("retake record --force {}", scenario.location()));
        Err(Failure {
            step: Some(index),
            next,
            ..Failure::new(FailureKind::Check, "nothing is checked for this claim")
        })
    })
}

/// One pass from a reset. `recorded` has what is known for each step.
pub(crate) async fn play(
    mut run: ScenarioRun<'_>,
    recorded: &[Option<&RecordedStep>],
    executor: &mut dyn StepExecutor,
) -> Played {
    let (start, scenario) = (Instant::now(), run.scenario);
    let mut played =
        Played { outcome: Outcome::default(), steps: Vec::new(), effects: Vec::new(), wrote: false, state: None };
    let result = async {
        let steps = recorded.iter().flatten().flat_map(|step| step.with_parts());
        if steps.flat_map(|step| &step.checks).any(|check| check.earlier) {
            run.history.get_or_insert_default();
        }
        run.start().await?;
        for (index, step) in scenario.steps.iter().enumerate() {
            let (outcome, result) =
                play_step(&mut run, index, step, recorded.get(index).copied().flatten(), executor).await;
            played.outcome.steps.push(outcome);
            played.steps.push(result?);
        }
        forbid_idle_claims(scenario, &played.steps)?;
        if run.early.is_some() {
            run.settle(WaitUntil::Hurried).await.map_err(|failure| Failure { step: Some(run.step), ..failure })?;
        }
        act::leave(&mut run).await?;
        if run.setup.purpose != Purpose::Replaying {
            run.settle(WaitUntil::Full).await?;
        }
        tags::forbid_crashes(&mut run).await?;
        doubts::open_doubt(&run).map_or(Ok(()), Err)?;
        played.state = state_changes(&mut run).await?;
        expect::hold_claims(&mut run).await
    };
    let result: Result<(), Failure> = result.await;
    played.effects = effects::effects(&run).await;
    played.wrote = effects::may_have_written(&run).await;
    let failure = match result {
        Ok(()) => None,
        Err(failure) => {
            if let Some(step) = failure.step.and_then(|step| played.outcome.steps.get_mut(step)) {
                step.status = Status::Failed;
            }
            let earlier = doubts::open_doubt(&run).filter(|doubt| doubt.message != failure.message);
            earlier.iter().for_each(|doubt| {
                run.note(format!("earlier, {}: {}", doubt.message, doubt.found.join("; ")).trim_end_matches([':', ' ']))
            });
            Some(run.witness(failure).await)
        }
    };
    let refused = failure.as_ref().filter(|failure| failure.is_of_wording());
    if let Some(step) = refused.and_then(|failure| failure.step).filter(|_| executor.reads_ahead()) {
        // Running out of time would lose the failure itself.
        let until = start + run.worker.config.timeouts.scenario / 2;
        played.outcome.unread = Box::pin(ahead::read_ahead(&mut run, step, until, executor)).await;
    }
    if !run.actors.is_empty() {
        executor.last_look(&mut run, failure.is_none()).await;
    }
    let failure = match (failure, run.finish().await) {
        (None, Err(failure)) => Some(run.witness(failure).await),
        (failure, _) => failure,
    };
    if failure.is_none()
        && !run.pictures.is_empty()
        && let Err(error) = run.worker.store.keep_pictures(scenario, &run.pictures)
    {
        run.note(format!("could not keep the pictures: {error}"));
    }
    played.outcome.steps.resize_with(scenario.steps.len(), StepOutcome::default);
    played.outcome = Outcome {
        status: if failure.is_some() { Status::Failed } else { Status::Passed },
        failure,
        notes: run.notes,
        duration_ms: start.elapsed().as_millis() as u64,
        times: run.times,
        ..played.outcome
    };
    played
}

/// Replays a recording from a reset, and holds the app's state to what was recorded.
pub(crate) async fn verify(
    worker: &Worker,
    scenario: &Scenario,
    recording: &Recording,
    tell: Tell,
    purpose: Purpose,
) -> Played {
    let recorded: Vec<_> = recording.steps.iter().map(Some).collect();
    let mut run = ScenarioRun::new(worker, scenario, tell, purpose);
    (run.format, run.may_go_early) = (recording.format, true);
    let mut played = play(run, &recorded, &mut AsRecorded).await;
    // A profile may turn `state` off, for a server that has no way to report it.
    if recording.state.is_some()
        && worker.config.state.is_none()
        && worker.config.profile.is_none()
        && played.outcome.failure.is_none()
    {
        let next = Some(format!("put `state` back, or run\nretake record --force {}", scenario.location()));
        let message = "the recording says how the app's state must change, but retake.yaml has no `state`";
        played.outcome.status = Status::Failed;
        played.outcome.failure = Some(Failure { next, ..Failure::new(FailureKind::Setup, message) });
    }
    let compared = recording.state.as_ref().zip(played.state.as_ref());
    let differences =
        compared.map(|(recorded, actual)| state::differences(recorded, actual, &worker.config)).unwrap_or_default();
    if !differences.is_empty() {
        played.outcome.status = Status::Failed;
        played.outcome.failure = Some(Failure {
            found: differences.iter().take(12).map(|line| worker.config.secrets.redact(line)).collect(),
            next: Some(format!(
                "this may be a bug in the app. If the change is intended, run\nretake record --accept-state {}\nor list the field under state.ignore in retake.yaml",
                scenario.location()
            )),
            ..Failure::new(FailureKind::Effect, "every step passed, but the app's state did not change as recorded")
        });
    }
    played
}
