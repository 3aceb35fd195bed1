//! An investigation, from Rust.

use std::{path::Path, thread::JoinHandle};

use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Console, Findings};
use crate::{
    project::config::{Config, Overrides},
    runner,
};

/// `retake investigate`, running on a thread of its own. Dropping it stops it.
///
/// ```no_run
/// # fn main() -> Result<(), retake::InvestigationError> {
/// let mut investigation = retake::Investigation::start(".", "features/trips.feature:12")?;
/// investigation.instruct("keep the same seat; test without the voucher first")?;
/// let findings = investigation.wait()?;
/// println!("{}", findings["verdict"]);
/// println!("{:#}", investigation.trial(1).unwrap_or_default());
/// # Ok(())
/// # }
/// ```
pub struct Investigation {
    console: Console,
    stop: Option<DropGuard>,
    thread: Option<JoinHandle<Result<Findings, InvestigationError>>>,
    ended: Result<Value, InvestigationError>,
}

/// Why an investigation could not run, or could not take an instruction.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvestigationError(String);

fn error(cause: impl ToString) -> InvestigationError {
    InvestigationError(cause.to_string())
}

impl Investigation {
    /// Starts on the one scenario at `location`, a `PATH[:LINE]`, of the project whose `retake.yaml` is in `folder`.
    pub fn start(folder: impl AsRef<Path>, location: &str) -> Result<Self, InvestigationError> {
        let config = Config::load(std::path::absolute(folder).map_err(error)?, &Overrides::default()).map_err(error)?;
        let scenario = super::select(&config, location).map_err(error)?;
        let (console, cancel) = (Console::new(drop), CancellationToken::new());
        let (own_desk, stop) = (console.clone(), Some(cancel.clone().drop_guard()));
        let work = move || {
            let (runtime, options) = (runner::runtime().map_err(error)?, Default::default());
            let ended = runtime.block_on(Box::pin(super::run(&config, &options, &scenario, &own_desk, &cancel)));
            ended.map_err(|cause| error(config.secrets.redact(&cause.to_string())))
        };
        let thread = runner::spawn(work).map_err(error)?;
        Ok(Self { console, stop, thread: Some(thread), ended: Err(error("the investigation's thread panicked")) })
    }

    /// Adds an instruction, which is read before the next trial. The reply is in the findings' `instructions`.
    pub fn instruct(&self, instruction: &str) -> Result<(), InvestigationError> {
        self.console.instruct(instruction).then_some(()).ok_or_else(|| error("the investigation has ended"))
    }

    /// The evidence of a trial that has finished, as in the findings' `trials`. They are numbered from 1.
    pub fn trial(&self, number: usize) -> Option<Value> {
        serde_json::to_value(self.console.trial(number)?).ok()
    }

    /// Blocks until the end, and gives the findings as `retake investigate --json` writes them.
    pub fn wait(&mut self) -> Result<Value, InvestigationError> {
        if let Some(Ok(ended)) = self.thread.take().map(JoinHandle::join) {
            self.ended = ended.and_then(|findings| serde_json::to_value(findings).map_err(error));
        }
        self.ended.clone()
    }
}

impl Drop for Investigation {
    /// Waits for the browser and the app to close.
    fn drop(&mut self) {
        drop(self.stop.take());
        drop(self.thread.take().map(JoinHandle::join));
    }
}
