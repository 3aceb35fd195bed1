//! Work that drives the browser, one job at a time.

use std::{
    collections::VecDeque,
    error::Error,
    rc::Rc,
    sync::{Arc, Mutex},
};

use serde::Serialize;
use serde_json::json;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{
    ServerState,
    ask::Person,
    commands::Refusal,
    goal::{self, Goal},
    investigation, locked, scenarios,
};
use crate::{agent::Asker, event::Mode, project::config::Config, replay};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Job {
    Scenarios {
        mode: Mode,
        keys: Vec<String>,
        afresh: Option<Afresh>,
    },
    // What was typed may hold a secret, so it stays off the view model.
    Goal {
        #[serde(skip)]
        goal: Goal,
    },
    Investigation {
        key: String,
        #[serde(skip)]
        instructions: Vec<String>,
    },
}

/// What to record again, though it has a recording.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Afresh {
    Scenario,
    Step(usize),
    /// Only how the app's state changes.
    State,
}

pub(super) struct Queue {
    state: Mutex<State>,
    added: Notify,
    /// Tells the watcher of the app to look again.
    pub ended: Notify,
    closing: CancellationToken,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    running: Option<CancellationToken>,
}

/// What any job starts from.
pub(super) struct Setup {
    pub server: Arc<ServerState>,
    pub config: Arc<Config>,
    pub engine: replay::Options,
    pub asker: Option<Rc<dyn Asker>>,
    pub cancel: CancellationToken,
}

/// How a job ended, in a few words.
pub(super) type Ended = Result<String, Box<dyn Error>>;

impl Queue {
    pub fn new(closing: CancellationToken) -> Self {
        Self { state: Mutex::default(), added: Notify::new(), ended: Notify::new(), closing }
    }

    /// For a job that a person asked for, which starts now or not at all.
    pub fn start(&self, job: Job) -> Result<(), Refusal> {
        let mut state = locked(&self.state);
        if state.running.is_some() || !state.waiting.is_empty() {
            return Err(Refusal::Busy);
        }
        state.waiting.push_back(job);
        self.added.notify_one();
        Ok(())
    }

    /// For a job that follows from something else, and waits its turn.
    pub fn add(&self, job: Job) {
        let mut state = locked(&self.state);
        if !state.waiting.contains(&job) {
            state.waiting.push_back(job);
            self.added.notify_one();
        }
    }

    pub fn is_idle(&self) -> bool {
        locked(&self.state).running.is_none()
    }

    pub fn stop(&self) {
        let mut state = locked(&self.state);
        state.waiting.clear();
        state.running.iter().for_each(CancellationToken::cancel);
    }

    async fn next(&self) -> (Job, CancellationToken) {
        loop {
            {
                let mut state = locked(&self.state);
                if let Some(job) = state.waiting.pop_front() {
                    return (job, state.running.insert(self.closing.child_token()).clone());
                }
            }
            self.added.notified().await;
        }
    }
}

/// Returns when the dashboard closes, once the job under way has closed its browser.
pub(super) async fn work(server: &Arc<ServerState>) {
    let (board, queue) = (&server.board, &server.jobs);
    while let Some((job, cancel)) = queue.closing.run_until_cancelled(queue.next()).await {
        board.show(Arc::default());
        board.clear("ended");
        board.clear("notes");
        board.set("job", &job);
        let ended = match perform(server, job, cancel.clone()).await {
            _ if cancel.is_cancelled() => json!({ "summary": "Stopped" }),
            Ok(summary) => json!({ "summary": summary }),
            Err(error) => json!({ "summary": "Could not run", "error": error.to_string() }),
        };
        locked(&queue.state).running = None;
        server.refresh();
        for field in ["question", "waiting", "progress", "job"] {
            board.clear(field);
        }
        board.set("ended", ended);
        queue.ended.notify_one();
    }
}

async fn perform(server: &Arc<ServerState>, job: Job, cancel: CancellationToken) -> Ended {
    let settings = *locked(&server.settings);
    let mut config = server.config()?;
    settings.apply(&mut config);
    let config = Arc::new(config);
    server.board.set("screen", config.browser.screen());
    let engine = replay::Options { watch: true, screenshots: true, trace: settings.trace, ..Default::default() };
    let asker = settings.ask.then(|| Rc::new(Person(server.clone())) as Rc<dyn Asker>);
    let setup = Setup { server: server.clone(), config: config.clone(), engine, asker, cancel };
    let ended = match job {
        Job::Scenarios { mode, keys, afresh } => scenarios::run(setup, mode, &keys, afresh).await,
        Job::Goal { goal } => goal::run(setup, goal).await,
        Job::Investigation { key, instructions } => investigation::run(setup, &key, &instructions).await,
    };
    ended.map_err(|error| config.secrets.redact(&error.to_string()).into())
}
