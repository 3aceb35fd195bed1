//! Carries out a recording. Nothing here may use the agent or a decider.

pub(crate) mod act;
pub(crate) mod actors;
pub(crate) mod ahead;
pub(crate) mod clock;
pub(crate) mod controls;
pub(crate) mod doubts;
pub(crate) mod early;
pub(crate) mod effects;
pub(crate) mod expect;
pub(crate) mod handle;
pub(crate) mod interruptions;
pub(crate) mod look;
pub(crate) mod mail;
mod never;
pub(crate) mod play;
mod run;
pub(crate) mod state;
pub(crate) mod tags;
#[cfg(test)]
mod tests;
pub(crate) mod trail;
mod writes;

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use async_trait::async_trait;

pub(crate) use actors::cue;
pub(crate) use doubts::Cause;
pub(crate) use effects::{Effect, can_write, listed};
pub(crate) use handle::PageHandle;
pub(crate) use interruptions::named;
pub(crate) use never::{is_forbidden, is_listed};
pub(crate) use play::{AsRecorded, Played, StepExecutor, play, verify};
pub(crate) use run::{Entry, ScenarioRun, Setup};
pub(crate) use tags::{Crash, NO_ERRORS, UNVALIDATED};
pub(crate) use trail::Move;
pub(crate) use writes::{is_write, signature};

use crate::{
    event::{Failure, FailureKind, Outcome, Progress, Purpose},
    page::{Browser, DriverError, Unresolved, driver::Session},
    project::{
        app::App,
        config::Config,
        suite::{Scenario, Step},
    },
    recording::{Recording, Store},
};

/// All that one worker needs to run scenarios.
pub(crate) struct Worker {
    pub config: Arc<Config>,
    pub app: Arc<App>,
    pub browser: Arc<dyn Browser>,
    pub store: Arc<Store>,
    pub code: Option<Rc<dyn StepCode>>,
    pub options: Options,
    /// The signed-in sessions of the people who may reuse them.
    pub sessions: RefCell<HashMap<String, Session>>,
}

impl Worker {
    /// Whether a scenario that writes to the app may be run again.
    pub fn may_repeat(&self) -> bool {
        self.app.can_reset() || self.options.allow_repeat
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Record afresh, even where there is a current recording.
    pub force: bool,
    /// Record the step with this index afresh, and keep the others.
    pub redo: Option<usize>,
    /// A screenshot after every action.
    pub trace: bool,
    /// A screenshot of each failure.
    pub screenshots: bool,
    /// Keep a picture of each action and check, for the before and after of a proposal.
    pub pictures: bool,
    /// Send frames of the live page.
    pub watch: bool,
    /// Run a scenario that wrote a second time, though the app cannot be reset.
    pub allow_repeat: bool,
    /// Take a different change to the app's state as intended.
    pub accept_state: bool,
}

pub(crate) type Tell = Arc<dyn Fn(Progress) + Send + Sync>;

/// Steps that the user wrote in Rust.
#[async_trait(?Send)]
pub(crate) trait StepCode {
    fn defines(&self, step: &Step) -> bool;

    /// Called once for each pass through a scenario, before the first such step.
    async fn begin(&self, hands: PageHandle, scenario: &Scenario) -> Result<Box<dyn CodeRun>, CodeError>;
}

#[async_trait(?Send)]
pub(crate) trait CodeRun {
    async fn run(&mut self, step: &Step, hands: PageHandle) -> Result<(), CodeError>;
}

/// Why a step in Rust did not pass.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CodeError {
    #[error("no definition matches the step")]
    Undefined,
    #[error("several definitions match the step. {definitions}")]
    Ambiguous { definitions: String },
    #[error("could not make the World: {cause}")]
    NoWorld { cause: String },
    #[error("{message}{}", place.as_ref().map(|place| format!(" (in the step defined at {place})")).unwrap_or_default())]
    Panicked { message: String, place: Option<String> },
}

impl From<CodeError> for Failure {
    fn from(error: CodeError) -> Self {
        Self::new(FailureKind::UserStep, error.to_string())
    }
}

impl From<Unresolved> for Failure {
    fn from(error: Unresolved) -> Self {
        Self::new(FailureKind::Recording, error.to_string())
    }
}

impl From<DriverError> for Failure {
    fn from(fault: DriverError) -> Self {
        let kind = match fault {
            DriverError::Launch(_) => FailureKind::Setup,
            DriverError::Lost(_) | DriverError::Unreachable { .. } => FailureKind::Browser,
            DriverError::NotReady(_) | DriverError::Failed(_) => FailureKind::Missing,
        };
        Self::new(kind, fault.to_string())
    }
}

impl From<crate::project::app::Error> for Failure {
    fn from(error: crate::project::app::Error) -> Self {
        Self::new(if error.is_setup() { FailureKind::Setup } else { FailureKind::UserStep }, error.to_string())
    }
}

impl From<crate::recording::Error> for Failure {
    fn from(error: crate::recording::Error) -> Self {
        Self { next: Some(error.next().into()), ..Self::new(FailureKind::Recording, error.to_string()) }
    }
}

/// The scenario's recording, if it has one that fits its steps.
pub(crate) fn current(worker: &Worker, scenario: &Scenario) -> Result<Recording, Failure> {
    let refuse = |step, message: String| Failure {
        step,
        next: Some(format!("retake record {}", scenario.location())),
        ..Failure::new(FailureKind::Recording, message)
    };
    let recording =
        worker.store.load(scenario)?.ok_or_else(|| refuse(None, "this scenario has no recording".into()))?;
    recording.staleness(scenario).map_or(Ok(recording), |(step, why)| Err(refuse(step, why)))
}

pub(crate) async fn scenario(worker: &Worker, scenario: &Scenario, tell: Tell) -> Outcome {
    let recording = match current(worker, scenario) {
        Ok(recording) => recording,
        Err(failure) => return Outcome::failed(failure),
    };
    let mut outcome = verify(worker, scenario, &recording, tell, Purpose::Replaying).await.outcome;
    if recording.unverified {
        outcome.notes.push("this recording is unverified: it was never replayed from a reset".into());
    }
    advise(worker, scenario, &mut outcome);
    outcome
}

/// Says what to run after a replay that failed.
pub(crate) fn advise(worker: &Worker, scenario: &Scenario, outcome: &mut Outcome) {
    let Some(failure) = outcome.failure.as_mut().filter(|failure| failure.next.is_none()) else { return };
    let heal = format!("retake heal {}", scenario.location());
    failure.next = match (worker.store.waiting(scenario), failure.kind) {
        (_, FailureKind::Setup | FailureKind::UserStep | FailureKind::Browser | FailureKind::Blocked) => None,
        (Some(proposal), _) => Some(format!("a proposal is waiting in {}; run\nretake review", proposal.display())),
        (_, FailureKind::Ambiguous) => {
            Some(format!("say in the step which one is meant, then run\nretake record {}", scenario.location()))
        }
        (_, FailureKind::Check | FailureKind::Effect) => {
            Some(format!("this may be a bug in the app. If the page was only reworded, run\n{heal}"))
        }
        _ => Some(heal),
    };
}
