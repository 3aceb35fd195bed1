//! Records, replays or heals scenarios, and keeps the board up to date from the run's events.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    sync::{Arc, Mutex},
};

use axum::body::Bytes;
use serde_json::{Value, json};

use super::{
    Desk,
    jobs::{Ended, Setup},
    locked,
    project::key,
};
use crate::{
    event::{ActionOutcome, Event, Mode, Outcome, Progress, Purpose, Status, StepOutcome},
    report::{
        Entry, Reporter, Reports, Results,
        html::{Pictures, view},
        seconds,
    },
    runner::{Options, Run},
    suite,
};

pub(super) async fn run(Setup { desk, config, engine, asker, cancel }: Setup, mode: Mode, keys: &[String]) -> Ended {
    let wanted: HashSet<_> = keys.iter().collect();
    let (mut scenarios, _) = suite::read(&config, &[])?;
    scenarios.retain(|scenario| wanted.contains(&key(scenario)));
    if scenarios.is_empty() {
        return Err("no scenario was selected".into());
    }
    let ended = Arc::new(Mutex::new(Ok(String::new())));
    let follower = Follower { desk, keys: scenarios.iter().map(key).collect(), live: None, ended: ended.clone() };
    // There is one live view, so one scenario runs at a time.
    let jobs = Some(NonZeroUsize::MIN);
    let options = Options { mode, jobs, include_skipped: scenarios.len() == 1, engine, ..Options::default() };
    let run = Run { asker: asker.filter(|_| mode != Mode::Replay), ..Run::new(config, scenarios, options) };
    run.execute(Reports::default().with(Some(follower)).sink(), &cancel).await;
    Ok(locked(&ended).clone()?)
}

struct Follower {
    desk: Arc<Desk>,
    /// Indexed by the events' `id`.
    keys: Vec<String>,
    live: Option<Live>,
    ended: Arc<Mutex<Result<String, String>>>,
}

impl Reporter for Follower {
    fn event(&mut self, event: &Event, results: &Results) {
        let board = &self.desk.board;
        match event {
            Event::RunStarted { .. } => {}
            &Event::ScenarioStarted { id } => {
                let done = results.scenarios.iter().filter(|entry| entry.reached).count();
                let live = self.live.insert(Live::new(results.scenarios[id].clone()));
                board.clear("waiting");
                board.frame.send_replace(Bytes::new());
                board.forget_result(&self.keys[id]);
                board.set_result(&self.keys[id], live.view());
                board.set("progress", json!({ "key": self.keys[id], "done": done, "total": self.keys.len() }));
            }
            Event::Progress { progress: Progress::Frame { jpeg }, .. } => {
                board.frame.send_replace(Bytes::from_owner(jpeg.clone()));
            }
            Event::Progress { id, progress } => {
                if let Some(live) = &mut self.live {
                    live.note(progress);
                    board.set_result(&self.keys[*id], live.view());
                }
            }
            Event::ScenarioFinished { id, outcome } => {
                let key = &self.keys[*id];
                let pictures = Pictures::of(outcome, |name, png| board.keep_picture(key, name, png.clone()));
                let mut view = view(&results.scenarios[*id], Some(&pictures));
                view["mode"] = json!(results.mode);
                let frame = board.frame.borrow().clone();
                if !frame.is_empty() {
                    view["pictures"]["last"] = json!(board.keep_picture(key, "last", Arc::from(&*frame)));
                }
                board.set_result(key, view);
            }
            Event::Note { .. } => board.set("notes", &results.notes),
            Event::Waiting { message } => board.set("waiting", message),
            Event::RunFinished { error, .. } => *locked(&self.ended) = error.clone().map_or(Ok(summary(results)), Err),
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

/// A scenario under way.
pub(super) struct Live {
    entry: Entry,
    purpose: Option<Purpose>,
    step: Option<usize>,
}

impl Live {
    pub fn new(mut entry: Entry) -> Self {
        let steps = vec![StepOutcome::default(); entry.info.steps.len()];
        entry.outcome = Outcome { steps, ..Outcome::default() };
        Self { entry, purpose: None, step: None }
    }

    pub fn note(&mut self, progress: &Progress) {
        let steps = &mut self.entry.outcome.steps;
        match progress {
            &Progress::Pass { purpose } => {
                for step in steps {
                    // The choices stay in view while they are verified.
                    let decisions = if purpose == Purpose::Verifying { step.decisions.clone() } else { Vec::new() };
                    *step = StepOutcome { decisions, ..StepOutcome::default() };
                }
                (self.purpose, self.step) = (Some(purpose), None);
            }
            &Progress::StepStarted { step } => self.step = Some(step),
            Progress::Decided { step, decision } if let Some(step) = steps.get_mut(*step) => {
                step.decisions.push(decision.clone());
            }
            Progress::Acting { step, action } if let Some(step) = steps.get_mut(*step) => {
                step.actions.push(ActionOutcome { action: action.clone(), screenshot: None });
            }
            Progress::StepFinished { step, outcome } if let Some(step) = steps.get_mut(*step) => {
                *step = StepOutcome { decisions: std::mem::take(&mut step.decisions), ..outcome.clone() };
                self.step = None;
            }
            _ => {}
        }
    }

    pub fn view(&self) -> Value {
        let mut view = view(&self.entry, None);
        view["status"] = json!("running");
        view["purpose"] = json!(self.purpose);
        for (at, step) in self.entry.outcome.steps.iter().enumerate() {
            if step.status == Status::Skipped {
                view["steps"][at]["status"] = json!(if self.step == Some(at) { "running" } else { "idle" });
            }
        }
        view
    }
}
