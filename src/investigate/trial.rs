//! Carries out some of a scenario's steps from a reset, and keeps all that was seen and sent.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Desk, Trial, Update,
    evidence::{Exchange, Seen},
};
use crate::{
    agent::{Agent, Mind},
    event::{Failure, FailureKind, Purpose},
    page::{Look, Patience, Request, driver::RequestKind, relative_url, text},
    recording::RecordedStep,
    replay::{self, Crash, Entry, Setup, Studio, Take, state},
    suite::Scenario,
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

pub(super) async fn play(studio: &Studio, mind: &Mind, scenario: &Scenario, cues: &[Cue<'_>], desk: &Desk) -> Pass {
    let _turn = studio.app.lock().await;
    let (start, desk) = (Instant::now(), desk.clone());
    let tell = Arc::new(move |progress| desk.tell(Update::Progress { progress }));
    let setup = Setup { keep_responses: true, ..Purpose::Verifying.into() };
    let mut take = Take::new(studio, scenario, tell, setup);
    let mut agent = Agent::new(mind);
    let mut pass = Pass { trial: Trial::default(), done: Vec::new(), state: None, crashes: Vec::new() };
    // For each entry of the journal, the step that made it.
    let mut owners = Vec::new();
    let played = async {
        take.start().await?;
        for &Cue { index, recorded, took } in cues {
            let (step, longest) = (&scenario.steps[index], studio.config.timeouts.step);
            take.patience = took.map_or(longest, |took| (took * 2).max(SHORTEST_WAIT).min(longest));
            let (outcome, result) = take.play_step(index, step, recorded, &mut agent).await;
            owners.resize(take.journal.len(), index);
            let actions = outcome.actions.into_iter().map(|done| done.action).collect();
            let seen = Seen { step: index, text: take.redact(&step.text), actions, ..Seen::default() };
            let seen = look(&mut take, Seen { duration_ms: outcome.duration_ms, ..seen }, took.is_some()).await;
            pass.trial.steps.extend(seen.as_ref().ok().cloned());
            pass.done.push(result?);
            seen?;
        }
        take.settle(Patience::Full).await?;
        (pass.state, pass.crashes) = (take.state_changes().await?, take.crashes().await);
        Ok(())
    };
    let late = |_| Err(Failure::new(FailureKind::Browser, "the trial took longer than timeouts.scenario"));
    let played = tokio::time::timeout(studio.config.timeouts.scenario, played).await.unwrap_or_else(late);
    pass.trial.requests = exchanges(&take, &owners).await;
    pass.trial.noted =
        take.memory.remembered.iter().map(|(name, value)| (take.redact(name), take.redact(value))).collect();
    if let Err(failure) = played {
        pass.trial.failure = Some(take.witness(failure).await);
    }
    // After a hook has failed, the next trial cannot be trusted to start as this one did.
    if let Err(failure) = take.finish().await {
        pass.trial.failure = Some(Failure::new(FailureKind::Setup, take.redact(&failure.message)));
    }
    pass.trial.duration_ms = start.elapsed().as_millis() as u64;
    pass
}

async fn look(take: &mut Take<'_>, seen: Seen, settled: bool) -> Result<Seen, Failure> {
    if settled {
        take.settle(Patience::Full).await?;
    }
    let page = take.observe(&Look::default()).await?;
    let text = take.redact(&page.text(0)).chars().take(LONGEST_TEXT).collect();
    Ok(Seen { url: take.redact(&take.address(&page)), page: text, ..seen })
}

/// The requests that the actions caused, in order.
async fn exchanges(take: &Take<'_>, owners: &[usize]) -> Vec<Exchange> {
    let activities = take.activities().await;
    let mut found = Vec::new();
    for (entry, &step) in take.journal.iter().zip(owners) {
        let Entry::Acted { action, actor, inputs, .. } = entry else { continue };
        let requests = activities.get(*actor).into_iter().flat_map(|activity| &activity.requests);
        let caused = requests.filter(|request| inputs.contains(&request.input) && request.kind != RequestKind::Other);
        found.extend(caused.map(|request| Exchange {
            step,
            action: take.redact(&action.act.to_string()),
            deliberate: replay::can_write(&action.act),
            ..exchange(take, request)
        }));
    }
    found
}

fn exchange(take: &Take<'_>, request: &Request) -> Exchange {
    let config = &take.studio.config;
    let url = take.redact(&relative_url(&request.url, &config.base_url));
    let body = request.body.as_deref().map(|body| take.redact(body));
    let response = request.response.as_deref().and_then(|text| serde_json::from_str(text).ok());
    Exchange {
        signature: replay::signature(request, config),
        writes: replay::is_write(request, config),
        data: config.secrets.redact_json(request.data()),
        url,
        body: body.map(|body| if body.len() > LONGEST_TEXT { text::shorten(&body, LONGEST_TEXT) } else { body }),
        status: request.status,
        error: request.error.as_deref().map(|error| take.redact(error)),
        response: response.map(|json| config.secrets.redact_json(json)),
        finished: request.finished,
        ..Exchange::default()
    }
}
