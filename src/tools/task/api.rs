//! `retake run`, from Rust.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::{Receipt, TaskRequest};
use crate::{project::config::Overrides, runner};

/// One goal, carried out once in a real browser.
///
/// ```no_run
/// let receipt = retake::Errand::new("Book a room for 2 nights")
///     .url("http://127.0.0.1:8000/rooms")
///     .field("Name", "Ana Silva")
///     .extract("What is the reference?")
///     .run()?;
/// assert!(receipt.passed, "{:?}", receipt.reason);
/// # Ok::<(), retake::ErrandError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `run` is called"]
pub struct Errand {
    order: TaskRequest,
    folder: PathBuf,
    url: Option<String>,
}

/// retake could not run: the configuration is bad, there is no browser, or the app does not answer.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ErrandError(String);

fn could_not(error: impl std::fmt::Display) -> ErrandError {
    ErrandError(error.to_string())
}

impl Errand {
    /// A goal for the project in the current folder, starting at its `base_url`.
    pub fn new(goal: impl Into<String>) -> Self {
        Self { order: TaskRequest { goal: goal.into(), ..TaskRequest::default() }, folder: ".".into(), url: None }
    }

    /// Starts at this address or path. With a whole address, no `retake.yaml` is needed.
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }

    /// Looks for `retake.yaml` in this folder instead.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Gives a field its value.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.order.fields.push((name.into(), value.into()));
        self
    }

    /// Asks a question of the last page. The answer is in [`Receipt::extracted`].
    pub fn extract(mut self, question: impl Into<String>) -> Self {
        self.order.extract = Some(question.into());
        self
    }

    /// Carries the goal out, and blocks until it has ended. A goal that fails is a receipt, not an error.
    pub fn run(self) -> Result<Receipt, ErrandError> {
        // On a thread of its own, since the caller's may already drive a runtime.
        let work = move || {
            let (config, start) =
                super::locate(&self.folder, &Overrides::default(), self.url.as_deref()).map_err(could_not)?;
            let runtime = runner::runtime().map_err(could_not)?;
            let (order, options, cancel) =
                (TaskRequest { start, ..self.order }, Default::default(), CancellationToken::new());
            let done = runtime.block_on(super::run(&config, &order, &options, super::silence(), &cancel));
            done.map(|done| done.receipt).map_err(could_not)
        };
        let thread = runner::spawn(work).map_err(could_not)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
