//! The page, as users' Rust steps see it.

use crate::{
    page::{Act, DriverError, Snapshot, SnapshotOptions, Target, Template, WaitUntil},
    replay::PageHandle,
};

tokio::task_local! {
    pub(super) static HANDS: PageHandle;
}

/// The scenario's page, shared with the steps that retake carries out.
///
/// A control is named by a target, as in recordings: `button "Delete" in row "Invoice 7"`. Exactly one
/// control must match, and it is waited for as in any other step.
#[derive(Clone, Copy, Debug)]
pub struct Page(());

/// Why a [`Page`] could not do something.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PageError(String);

impl Page {
    /// The page of whichever step is running. Its methods fail outside a step or `World::new`, and
    /// in a task that a step has spawned.
    pub fn current() -> Self {
        Self(())
    }

    /// Opens a path from `base_url`, or a whole URL.
    pub async fn goto(&self, path_or_url: &str) -> Result<(), PageError> {
        self.act(Act::Open { head: Template::literal(path_or_url) }).await
    }

    /// Clicks a control.
    pub async fn click(&self, target: &str) -> Result<(), PageError> {
        self.act(Act::Click { head: parse(target)? }).await
    }

    /// Replaces what a field holds.
    pub async fn fill(&self, target: &str, text: &str) -> Result<(), PageError> {
        self.act(Act::Fill { head: parse(target)?, with: Template::literal(text) }).await
    }

    /// The page's address, once it has settled.
    pub async fn url(&self) -> Result<String, PageError> {
        Ok(self.settled().await?.url)
    }

    /// The visible text, a line for each block, once the page has settled. What fields hold is left out.
    pub async fn text(&self) -> Result<String, PageError> {
        Ok(self.settled().await?.text(0))
    }

    /// The value of a JavaScript expression. A promise is awaited.
    pub async fn evaluate(&self, expression: &str) -> Result<serde_json::Value, PageError> {
        hands()?.driver.evaluate(expression).await.map_err(fault)
    }

    async fn act(&self, act: Act) -> Result<(), PageError> {
        hands()?.act(act).await.map_err(|failure| {
            let found = failure.found.join(", ");
            PageError(if found.is_empty() { failure.message } else { format!("{}; found {found}", failure.message) })
        })
    }

    async fn settled(&self) -> Result<Snapshot, PageError> {
        let driver = hands()?.driver;
        driver.settle(WaitUntil::Full).await.map_err(fault)?;
        driver.observe(&SnapshotOptions::default()).await.map_err(fault)
    }
}

fn hands() -> Result<PageHandle, PageError> {
    HANDS
        .try_with(PageHandle::clone)
        .map_err(|_| PageError("a Page works only in a step that retake is running".into()))
}

fn parse(target: &str) -> Result<Target, PageError> {
    target.parse::<Target>().map_err(|error| PageError(error.to_string()))
}

fn fault(fault: DriverError) -> PageError {
    PageError(fault.to_string())
}
