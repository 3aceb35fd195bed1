//! Carries out some of a scenario's steps from a reset, and keeps all that was seen and sent.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Console, Trial, Update,
    evidence::{Exchange, Seen},
};
use crate::{
    agent::{Agent, AgentContext},
    event::{Failure, FailureKind, Purpose},
    page::{Request, SnapshotOptions, WaitUntil, driver::RequestKind, relative_url, text},
    project::suite::Scenario,
    recording::RecordedStep,
    replay::{self, Crash, Entry, ScenarioRun, Setup, Worker, effects, state, tags},
};

/// The most characters that are kept of a page's text, or of a body as it was sent.
const LONGEST_TEXT: usize = 20_000;

/// The least time that a step of a hurried trial may wait on a page that has settled.
const SHORTEST_WAIT: Duration = Duration::from_millis(400);

/// How to carry out one step.
pub(super) struct Cue<'a> {
    pub index: usize,
    pub recorded: Option<&'a RecordedStep>,
    /// In a hurried trial, how long the step took when it worked.
    pub took: Option<Duration>,
}

pub(super) struct Pass {
    /// With its evidence, and as yet no judgement.
    pub trial: Trial,
    /// What was done for each step that passed.
    pub done: Vec<RecordedStep>,
    pub state: Option<state::Changes>,
    pub crashes: Vec<Crash>,
}

pub(super) async fn play(
    worker: &Worker,
    shared: &AgentContext,
    scenario: &Scenario,
    cues: &[Cue<'_>],
    console: &Console,
) -> Pass {
    let _turn = worker.app.lock().await;
    let (start, console) = (Instant::now(), console.clone());
    let tell = Arc::new(move |progress| console.tell(Update::Progress { progress }));
    let setup = Setup { keep_responses: true, ..Purpose::Verifying.into() };
    let mut run = ScenarioRun::new(worker, scenario, tell, setup);
    let mut agent = Agent::new(shared);
    let mut pass = Pass { trial: Trial::default(), done: Vec::new(), state: None, crashes: Vec::new() };
    // For each entry of the journal, the step that made it.
    let mut owners = Vec::new();
    let played = async {
        run.start().await?;
        for &Cue { index, recorded, took } in cues {
            let (step, longest) = (&scenario.steps[index], worker.config.timeouts.step);
            run.patience = took.map_or(longest, |took| (took * 2).max(SHORTEST_WAIT).min(longest));
            let (outcome, result) = replay::play::play_step(&mut run, index, step, recorded, &mut agent).await;
            owners.resize(run.journal.len(), index);
            let actions = outcome.actions.into_iter().map(|done| done.action).collect();
            let seen = Seen { step: index, text: run.redact(&step.text), actions, ..Seen::default() };
            let seen = look(&mut run, Seen { duration_ms: outcome.duration_ms, ..seen }, took.is_some()).await;
            pass.trial.steps.extend(seen.as_ref().ok().cloned());
            pass.done.push(result?);
            seen?;
        }
        run.settle(WaitUntil::Full).await?;
        (pass.state, pass.crashes) = (replay::play::state_changes(&mut run).await?, tags::crashes(&run).await);
        Ok(())
    };
    let late = |_| Err(Failure::new(FailureKind::Browser, "the trial took longer than timeouts.scenario"));
    let played = tokio::time::timeout(worker.config.timeouts.scenario, played).await.unwrap_or_else(late);
    pass.trial.requests = exchanges(&run, &owners).await;
    pass.trial.noted =
        run.memory.remembered.iter().map(|(name, value)| (run.redact(name), run.redact(value))).collect();
    if let Err(failure) = played {
        pass.trial.failure = Some(run.witness(failure).await);
    }
    // After a hook has failed, the next trial cannot be trusted to start as this one did.
    if let Err(failure) = run.finish().await {
        pass.trial.failure = Some(Failure::new(FailureKind::Setup, run.redact(&failure.message)));
    }
    pass.trial.duration_ms = start.elapsed().as_millis() as u64;
    pass
}

async fn look(run: &mut ScenarioRun<'_>, seen: Seen, settled: bool) -> Result<Seen, Failure> {
    if settled {
        run.settle(WaitUntil::Full).await?;
    }
    let page = run.observe(&SnapshotOptions::default()).await?;
    let text = run.redact(&page.text(0)).chars().take(LONGEST_TEXT).collect();
    Ok(Seen { url: run.redact(&run.address(&page)), page: text, ..seen })
}

/// The requests that the actions caused, in order.
async fn exchanges(run: &ScenarioRun<'_>, owners: &[usize]) -> Vec<Exchange> {
    let activities = effects::activities(run).await;
    let mut found = Vec::new();
    for (entry, &step) in run.journal.iter().zip(owners) {
        let Entry::Acted { action, actor, inputs, .. } = entry else { continue };
        let requests = activities.get(*actor).into_iter().flat_map(|activity| &activity.requests);
        let caused = requests.filter(|request| inputs.contains(&request.input) && request.kind != RequestKind::Other);
        found.extend(caused.map(|request| Exchange {
            step,
            action: run.redact(&action.act.to_string()),
            deliberate: replay::can_write(&action.act),
            ..exchange(run, request)
        }));
    }
    found
}

fn exchange(run: &ScenarioRun<'_>, request: &Request) -> Exchange {
    let config = &run.worker.config;
    let url = run.redact(&relative_url(&request.url, &config.base_url));
    let body = request.body.as_deref().map(|body| run.redact(body));
    let response = request.response.as_deref().and_then(|text| serde_json::from_str(text).ok());
    Exchange {
        signature: replay::signature(request, config),
        writes: replay::is_write(request, config),
        data: config.secrets.redact_json(request.data()),
        url,
        body: body.map(|body| if body.len() > LONGEST_TEXT { text::shorten(&body, LONGEST_TEXT) } else { body }),
        status: request.status,
        error: request.error.as_deref().map(|error| run.redact(error)),
        response: response.map(|json| config.secrets.redact_json(json)),
        finished: request.finished,
        ..Exchange::default()
    }
}
