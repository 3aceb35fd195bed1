//! Tags that change how a scenario is played.

use super::ScenarioRun;
use crate::event::{Failure, FailureKind};

/// The browser hands forms in without checking them, so that the app's own checks are tested.
pub(crate) const UNVALIDATED: &str = "@no-browser-validation";
/// A server error or an uncaught exception fails the scenario.
pub(crate) const NO_ERRORS: &str = "@no-errors";

/// Something that no input should cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Crash {
    /// The request, and its status.
    Server(String, u16),
    Exception(String),
}

impl std::fmt::Display for Crash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Server(request, status) => write!(f, "a server error: {request} answered {status}"),
            Self::Exception(text) => write!(f, "an uncaught exception in the page: {text}"),
        }
    }
}

fn is_tagged(run: &ScenarioRun, tag: &str) -> bool {
    run.scenario.tags.iter().any(|own| own.eq_ignore_ascii_case(tag))
}

pub(super) async fn lift_validation(run: &ScenarioRun<'_>) {
    if is_tagged(run, UNVALIDATED) {
        // An open dialog blocks scripts, and then no form can be handed in either.
        let _ = run.driver().evaluate(include_str!("unvalidated.js")).await;
    }
}

/// The app's server errors and the page's uncaught exceptions so far.
pub(crate) async fn crashes(run: &ScenarioRun<'_>) -> Vec<Crash> {
    let config = &run.worker.config;
    let mut found = Vec::new();
    for actor in &run.actors {
        let activity = actor.driver.activity().await;
        found.extend(activity.requests.iter().filter_map(|request| {
            let status = request.status.filter(|&status| status >= 500)?;
            let ours = url::Url::parse(&request.url).is_ok_and(|url| url.host() == config.base_url.host());
            (ours || super::is_write(request, config)).then(|| Crash::Server(super::signature(request, config), status))
        }));
        let first_lines = activity.exceptions.iter().filter_map(|exception| exception.lines().next());
        found.extend(first_lines.map(|line| Crash::Exception(run.redact(line))));
    }
    found
}

pub(super) async fn forbid_crashes(run: &mut ScenarioRun<'_>) -> Result<(), Failure> {
    if !is_tagged(run, NO_ERRORS) {
        return Ok(());
    }
    run.settle(crate::page::WaitUntil::Full).await?;
    crashes(run).await.first().map_or(Ok(()), |crash| {
        Err(Failure::new(FailureKind::Check, format!("the scenario is tagged {NO_ERRORS}, and caused {crash}")))
    })
}
