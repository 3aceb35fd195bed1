//! Records, replays or heals scenarios, and keeps the view model up to date from the run's events.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    sync::{Arc, Mutex},
};

use serde_json::json;

use super::{
    ServerState,
    jobs::{Afresh, Ended, Setup},
    live::Live,
    locked,
    project::key,
    status::fingerprint,
};
use crate::{
    event::{Event, Mode, Progress, Status},
    project::{config::Config, suite},
    recording::Store,
    report::{Reporter, Reports, Results, html::view, seconds},
    runner::{Options, Run},
};

pub(super) async fn run(
    Setup { server, config, mut engine, asker, cancel }: Setup,
    mode: Mode,
    keys: &[String],
    afresh: Option<Afresh>,
) -> Ended {
    let wanted: HashSet<_> = keys.iter().collect();
    let (mut scenarios, _) = suite::read(&config, &[])?;
    scenarios.retain(|scenario| wanted.contains(&key(scenario)));
    if scenarios.is_empty() {
        return Err("no scenario was selected".into());
    }
    let ended = Arc::new(Mutex::new(Ok(String::new())));
    let keys = scenarios.iter().map(key).collect();
    let follower = Follower {
        server,
        config: config.clone(),
        scenarios: scenarios.clone(),
        keys,
        live: None,
        earlier: None,
        frames: Vec::new(),
        ended: ended.clone(),
    };
    match afresh {
        Some(Afresh::Scenario) => engine.force = true,
        Some(Afresh::Step(step)) => engine.redo = Some(step),
        Some(Afresh::State) => engine.accept_state = true,
        None => {}
    }
    // There is one live view, so one scenario runs at a time.
    let jobs = Some(NonZeroUsize::MIN);
    let options = Options { mode, jobs, include_skipped: scenarios.len() == 1, engine, ..Options::default() };
    let run = Run { asker: asker.filter(|_| mode != Mode::Replay), ..Run::new(config, scenarios, options) };
    run.execute(Reports::default().with(Some(follower)).sink(), &cancel).await;
    Ok(locked(&ended).clone()?)
}

struct Follower {
    server: Arc<ServerState>,
    /// Indexed by the events' `id`.
    keys: Vec<String>,
    scenarios: Vec<suite::Scenario>,
    config: Arc<Config>,
    live: Option<Live>,
    /// The running scenario, and its last result, which stands if it is stopped.
    earlier: Option<(usize, serde_json::Value)>,
    /// The page before each step of the running scenario.
    frames: Vec<(usize, Arc<[u8]>)>,
    ended: Arc<Mutex<Result<String, String>>>,
}

impl Reporter for Follower {
    fn event(&mut self, event: &Event, results: &Results) {
        let board = &self.server.board;
        match event {
            Event::RunStarted { .. } => {}
            &Event::ScenarioStarted { id } => {
                let done = results.scenarios.iter().filter(|entry| entry.reached).count();
                (self.earlier, self.frames) = (Some((id, board.result(&self.keys[id]))), Vec::new());
                self.live = Some(Live::begin(self.server.clone(), &self.keys[id], results.scenarios[id].info.clone()));
                board.clear("waiting");
                board.set("progress", json!({ "key": self.keys[id], "done": done, "total": self.keys.len() }));
            }
            Event::Progress { progress, .. } => {
                if let &Progress::StepStarted { step } = progress {
                    self.frames.push((step, Arc::from(&**board.frame.borrow())));
                }
                self.live.iter_mut().for_each(|live| live.note(progress));
            }
            Event::ScenarioFinished { outcome, .. } if outcome.status == Status::Skipped => {}
            Event::ScenarioFinished { id, outcome } => {
                let key = &self.keys[*id];
                let pictures = board.keep_pictures(key, outcome);
                let mut view = view(&results.scenarios[*id], Some(&pictures));
                view["mode"] = json!(results.mode);
                let frame = board.frame.borrow().clone();
                if !frame.is_empty() {
                    view["pictures"]["last"] = json!(board.keep_picture(key, "last", Arc::from(&*frame)));
                }
                view["screen"] = board.get("screen");
                view["fingerprint"] =
                    json!(fingerprint(&self.server.root, &Store::new(&self.config), &self.scenarios[*id]));
                if outcome.status == Status::Passed {
                    let shown = self.frames.drain(..).filter(|frame| !frame.1.is_empty());
                    let before = shown.map(|(step, jpeg)| {
                        (step.to_string(), json!(board.keep_picture(&format!("passed-{key}"), &step.to_string(), jpeg)))
                    });
                    board.set(&format!("passed:{key}"), before.collect::<serde_json::Map<_, _>>());
                }
                self.earlier = None;
                board.set_result(key, view);
                self.server.show_statuses(&locked(&self.server.suite));
            }
            Event::Note { .. } => board.set("notes", &results.notes),
            Event::Waiting { message } => board.set("waiting", message),
            Event::RunFinished { error, .. } => {
                self.earlier.take().into_iter().for_each(|(id, result)| board.set_result(&self.keys[id], result));
                *locked(&self.ended) = error.clone().map_or(Ok(summary(results)), Err);
            }
        }
    }
}

fn summary(results: &Results) -> String {
    let tally = |status: Status| {
        let number = results.scenarios.iter().filter(|entry| entry.outcome.status == status).count();
        (number > 0).then(|| format!("{number} {}", status.word()))
    };
    let tallies = [Status::Failed, Status::Proposed, Status::Passed, Status::Skipped].into_iter().filter_map(tally);
    format!("{} in {}", tallies.collect::<Vec<_>>().join(", "), seconds(results.duration_ms))
}
