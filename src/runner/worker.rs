//! Workers that take scenarios from one queue.

use std::{
    cell::RefCell,
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Instant,
};

use futures::{FutureExt, future::join_all};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    EXPECT_FAILURE, Run, SKIP, Sink,
    agent::{self, AgentContext},
    attempts, milliseconds, tagged,
};
use crate::{
    event::{Event, Failure, FailureKind, Mode, Outcome, Progress, Status, StepOutcome},
    project::suite::Scenario,
    replay::{self, Tell, Worker},
};

/// What the workers of one run share. They all run on one thread.
pub(super) struct WorkerPool<'a> {
    run: &'a Run,
    sink: &'a Sink,
    /// Also cancelled by a failure that ends the run.
    stop: CancellationToken,
    results: RefCell<Vec<(&'a Scenario, Status)>>,
    setup_failure: RefCell<Option<String>>,
}

impl<'a> WorkerPool<'a> {
    pub fn new(run: &'a Run, sink: &'a Sink, stop: CancellationToken) -> Self {
        Self { run, sink, stop, results: RefCell::default(), setup_failure: RefCell::default() }
    }

    pub fn into_results(self) -> Vec<(&'a Scenario, Status)> {
        self.results.into_inner()
    }

    pub fn setup_failure(&self) -> Option<String> {
        self.setup_failure.borrow().clone()
    }

    pub fn skip(&self, id: usize) {
        (self.sink)(Event::ScenarioStarted { id });
        self.finish(id, skipped(format!("tagged {SKIP}")));
    }

    pub async fn work(&self, workers: &[Worker], shared: Option<&AgentContext>, ids: Vec<usize>) {
        let queue = RefCell::new(ids.into_iter());
        let next = || queue.borrow_mut().next().filter(|_| !self.should_stop());
        join_all(workers.iter().map(async |worker| {
            while let Some(id) = next() {
                (self.sink)(Event::ScenarioStarted { id });
                let span = tracing::debug_span!("scenario", at = %self.run.scenarios[id].location());
                let scenario = Box::pin(self.scenario(worker, shared, id)).instrument(span);
                let outcome = self.stop.run_until_cancelled(scenario).await;
                self.finish(id, outcome.unwrap_or_else(|| skipped("the run ended first".into())));
            }
        }))
        .await;
    }

    /// `--fail-fast` lets the scenarios that are under way finish, so that their hooks run.
    fn should_stop(&self) -> bool {
        let failed = || self.results.borrow().iter().any(|&(_, status)| status == Status::Failed);
        self.stop.is_cancelled() || (self.run.options.fail_fast && failed())
    }

    fn finish(&self, id: usize, mut outcome: Outcome) {
        let scenario = &self.run.scenarios[id];
        outcome.steps.resize_with(scenario.steps.len(), StepOutcome::default);
        outcome.redact(&self.run.config.secrets);
        if let Some(failure) = outcome.failure.as_ref().filter(|failure| failure.kind == FailureKind::Setup) {
            self.setup_failure.borrow_mut().get_or_insert_with(|| failure.message.clone());
            self.stop.cancel();
        }
        self.results.borrow_mut().push((scenario, outcome.status));
        (self.sink)(Event::ScenarioFinished { id, outcome: Arc::new(outcome) });
    }

    async fn scenario(&self, worker: &Worker, shared: Option<&AgentContext>, id: usize) -> Outcome {
        let (scenario, options) = (&self.run.scenarios[id], &self.run.options);
        if scenario.steps.is_empty() {
            let next = Some(format!("write its steps, or tag it {SKIP}"));
            return Outcome::failed(Failure {
                next,
                ..Failure::new(FailureKind::Refused, "this scenario has no steps")
            });
        }
        let _lock = worker.app.lock().await;
        let start = Instant::now();
        let mut outcome = if tagged(scenario, EXPECT_FAILURE) {
            // A known failure is the app's to fix, so it is never healed.
            let shared = shared.filter(|_| options.mode == Mode::Record);
            let recorded = || matches!(worker.store.load(scenario), Ok(Some(it)) if it.staleness(scenario).is_none());
            let attempt = async || attempts::expecting_failure(self.attempt(worker, shared, id).await, recorded());
            attempts::judge(options, attempt).await
        } else {
            attempts::judge(options, async || self.attempt(worker, shared, id).await).await
        };
        let proposal = outcome.wrote.as_ref().filter(|_| outcome.status == Status::Proposed && options.engine.pictures);
        if let Some(Err(error)) = proposal.map(|path| worker.store.illustrate(path)) {
            outcome.notes.push(format!("could not put pictures beside the proposal: {error}"));
        }
        outcome.duration_ms = milliseconds(start);
        tracing::debug!("{:?} in {} ms", outcome.status, outcome.duration_ms);
        outcome
    }

    /// A scenario that hangs or panics costs only itself.
    async fn attempt(&self, worker: &Worker, shared: Option<&AgentContext>, id: usize) -> Outcome {
        let scenario = &self.run.scenarios[id];
        let current_step = Arc::new(AtomicUsize::new(usize::MAX));
        let (sink, seen) = (self.sink.clone(), current_step.clone());
        let tell: Tell = Arc::new(move |progress| {
            if let Progress::StepStarted { step } = progress {
                seen.store(step, Ordering::Relaxed);
            }
            sink(Event::Progress { id, progress });
        });
        let engine = match shared {
            Some(shared) => agent::attempt(shared, self.run.options.mode, worker, scenario, tell),
            None => replay::scenario(worker, scenario, tell).boxed_local(),
        };

        let limit = worker.config.timeouts.scenario;
        // A person may take as long as they like to answer, and a service has a timeout for each turn.
        let waits = self.run.asker.is_some() || shared.is_some() && worker.config.deciders.has_writers();
        let patience = if waits { std::time::Duration::MAX } else { limit };
        let (message, next) = match tokio::time::timeout(patience, AssertUnwindSafe(engine).catch_unwind()).await {
            Ok(Ok(outcome)) => return outcome,
            Ok(Err(_)) => ("retake itself crashed".into(), "this is a bug in retake; report it with the panic above"),
            Err(_) => (
                format!("the scenario did not finish within {} s", limit.as_secs_f64()),
                "if it needs longer, raise `timeouts.scenario` in retake.yaml",
            ),
        };
        let step = Some(current_step.load(Ordering::Relaxed)).filter(|&step| step < scenario.steps.len());
        let failure = Failure { step, next: Some(next.into()), ..Failure::new(FailureKind::Browser, message) };
        Outcome::failed(failure)
    }
}

fn skipped(why: String) -> Outcome {
    Outcome { status: Status::Skipped, notes: vec![why], ..Outcome::default() }
}
