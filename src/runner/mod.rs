//! The one executor behind the command line, `cargo test` and the dashboard. It emits events and
//! never prints.

#[cfg_attr(not(feature = "agent"), path = "no_agent.rs")]
mod agent;
mod attempts;
pub(crate) mod last_failed;
mod process;
mod stage;
mod worker;

use std::{
    num::NonZeroUsize,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

pub(crate) use process::{Exit, block_on, runtime, spawn};
pub(crate) use stage::Fixtures;
use tokio_util::sync::CancellationToken;

use crate::{
    event::{Event, Mode, ScenarioInfo},
    project::{
        config::Config,
        suite::{self, Scenario, Selection},
    },
    recording::Store,
    replay::{self, StepCode},
};
use agent::Asker;
use worker::WorkerPool;

/// Receives every event of a run.
pub(crate) type Sink = Arc<dyn Fn(Event) + Send + Sync>;

pub(crate) const SKIP: &str = "@skip";
const SERIAL: &str = "@serial";
pub(crate) const EXPECT_FAILURE: &str = "@expect-failure";

/// The most scenarios that run at once unless `--jobs` says more.
const DEFAULT_JOBS: usize = 8;

/// How long the app may take to answer before the user is told what retake is waiting for.
const SLOW_START: Duration = Duration::from_secs(3);

/// Why a run could not go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    App(#[from] crate::project::app::Error),
    #[error(transparent)]
    Browser(#[from] crate::page::DriverError),
    #[error(transparent)]
    Agent(#[from] agent::Error),
    #[error(transparent)]
    Recordings(#[from] crate::recording::Error),
    #[error("{0}")]
    Setup(String),
    #[error("the run was interrupted")]
    Interrupted,
}

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub mode: Mode,
    /// The default is what is known to be safe.
    pub jobs: Option<NonZeroUsize>,
    pub fail_fast: bool,
    pub retries: usize,
    pub repeat: Option<NonZeroUsize>,
    pub fail_on_flaky: bool,
    /// Also run the scenarios tagged `@skip`.
    pub include_skipped: bool,
    pub engine: replay::Options,
}

pub(crate) struct Run {
    pub config: Arc<Config>,
    pub scenarios: Vec<Scenario>,
    pub options: Options,
    /// The user's own Rust steps.
    pub code: Option<Rc<dyn StepCode>>,
    pub asker: Option<Rc<dyn Asker>>,
}

impl Run {
    pub fn new(config: Arc<Config>, scenarios: Vec<Scenario>, options: Options) -> Self {
        Self { config, scenarios, options, code: None, asker: None }
    }

    /// Always sends `RunStarted` first and `RunFinished` last, and by then has closed the browser
    /// and the app. A scenario that the run never reached has no events. The future is not `Send`.
    pub async fn execute(self, sink: Sink, cancel: &CancellationToken) -> Exit {
        let start = Instant::now();
        let scenarios = self.scenarios.iter().map(|scenario| info(scenario, &self.config)).collect();
        sink(Event::RunStarted { mode: self.options.mode, scenarios });

        let crew = WorkerPool::new(&self, &sink, cancel.child_token());
        let ended = self.perform(&crew, &sink, cancel).await;
        let results = crew.into_results();
        if let Err(error) = last_failed::update(&self.config, &results) {
            sink(Event::Note { message: format!("could not keep the list for --last-failed: {error}") });
        }

        let exit = match ended {
            Err(Error::Interrupted) => Exit::Interrupted,
            Err(_) => Exit::CouldNotRun,
            Ok(()) => Exit::of(results.iter().map(|&(_, status)| status)),
        };
        let error = ended.err().map(|error| self.config.secrets.redact(&error.to_string()));
        sink(Event::RunFinished { duration_ms: milliseconds(start), error });
        exit
    }

    async fn perform(&self, crew: &WorkerPool<'_>, sink: &Sink, cancel: &CancellationToken) -> Result<(), Error> {
        let (mut together, mut alone) = (Vec::new(), Vec::new());
        for (id, scenario) in self.scenarios.iter().enumerate() {
            if tagged(scenario, SKIP) && !self.options.include_skipped {
                crew.skip(id);
            } else if tagged(scenario, SERIAL) {
                alone.push(id);
            } else {
                together.push(id);
            }
        }
        if together.is_empty() && alone.is_empty() {
            return Ok(());
        }
        let jobs = self.jobs(sink).min(together.len()).max(1);
        if jobs == 1 {
            together.append(&mut alone);
            together.sort_unstable();
        }

        let store = Store::new(&self.config);
        self.follow_renames(&store, together.iter().chain(&alone).copied())?;
        let shared = match self.options.mode {
            Mode::Replay => None,
            Mode::Record | Mode::Heal => Some(agent::start(self, &store)?),
        };
        let opening = Fixtures::open_for(&self.config, store, jobs, &self.options.engine, self.code.clone(), cancel);
        let stage = tokio::select! {
            stage = opening => stage?,
            never = self.mention_slow_start(sink) => match never {},
        };

        tracing::debug!(jobs, "the browser and the app are ready");
        crew.work(stage.workers(), shared.as_ref(), together).await;
        crew.work(&stage.workers()[..1], shared.as_ref(), alone).await;
        stage.close().await;
        tracing::debug!("closed the browser and the app");
        match crew.setup_failure() {
            _ if cancel.is_cancelled() => Err(Error::Interrupted),
            Some(message) => Err(Error::Setup(message)),
            None => Ok(()),
        }
    }

    fn jobs(&self, sink: &Sink) -> usize {
        let (most, why) = match self.config.max_workers() {
            _ if self.asker.is_some() => (1, "--ask puts one question at a time"),
            1 if self.config.parallel == Some(false) => (1, "retake.yaml has `parallel: false`"),
            1 => (1, "they share one app's data; `workers` in retake.yaml gives each its own"),
            most => (most, "retake.yaml has no more `workers`"),
        };
        match self.options.jobs.map(NonZeroUsize::get) {
            Some(jobs) if jobs > most => {
                sink(Event::Note { message: format!("scenarios run {most} at a time, because {why}") });
                most
            }
            Some(jobs) => jobs,
            None if !self.config.prefers_parallel() => 1,
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(most).min(DEFAULT_JOBS),
        }
    }

    /// Matching renamed scenarios reads the whole suite, so it is done only when it could help.
    fn follow_renames(&self, store: &Store, mut running: impl Iterator<Item = usize>) -> Result<(), Error> {
        if running.all(|id| store.has(&self.scenarios[id])) {
            return Ok(());
        }
        // With part of the suite unreadable, a recording could be taken from a scenario that still exists.
        let Ok(all) = suite::load(&self.config, &Selection::default()) else { return Ok(()) };
        Ok(store.carry_over(&all, self.options.mode == Mode::Record)?)
    }

    async fn mention_slow_start(&self, sink: &Sink) -> std::convert::Infallible {
        tokio::time::sleep(SLOW_START).await;
        let message = format!("waiting for the browser and for the app at {}", self.config.base_url);
        sink(Event::Waiting { message: self.config.secrets.redact(&message) });
        std::future::pending().await
    }
}

pub(crate) fn tagged(scenario: &Scenario, tag: &str) -> bool {
    scenario.tags.iter().any(|own| own.eq_ignore_ascii_case(tag))
}

/// A scenario as reports may quote it: a feature file might spell out a secret's value.
pub(crate) fn info(scenario: &Scenario, config: &Config) -> ScenarioInfo {
    let mut info = scenario.info();
    let steps = info.steps.iter_mut().flat_map(|step| {
        let cells = step.table.iter_mut().flatten().flatten();
        std::iter::once(&mut step.text).chain(&mut step.doc_string).chain(cells)
    });
    for text in steps.chain([&mut info.name, &mut info.feature_name]) {
        *text = config.secrets.redact(text);
    }
    info
}

fn milliseconds(since: Instant) -> u64 {
    u64::try_from(since.elapsed().as_millis()).unwrap_or(u64::MAX)
}
