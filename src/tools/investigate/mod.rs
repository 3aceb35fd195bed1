//! Narrows a failing scenario down to the steps that it needs, and to the field of the request that differs.

mod compare;
mod console;
mod data;
mod evidence;
mod findings;
mod handle;
mod html;
mod instruction;
mod interpret;
mod lab;
mod ledger;
mod money;
mod search;
mod symptom;
mod trial;

use std::path::{Path, PathBuf};

pub(crate) use console::{Console, Update};
pub(crate) use evidence::{Ending, Trial};
pub(crate) use findings::{Findings, Verdict};
pub use handle::{Investigation, InvestigationError};
pub(crate) use instruction::is_stop;
use tokio_util::sync::CancellationToken;

use crate::{
    agent::AgentContext,
    project::{
        config::Config,
        suite::{self, Scenario, Selection},
    },
    replay, report,
    runner::{Error, Fixtures},
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SelectError {
    #[error(transparent)]
    Suite(#[from] suite::Error),
    #[error("{location} has {count} scenarios; name one by its line:{lines}")]
    Several { location: String, count: usize, lines: String },
    #[error("{0} has no scenario with steps")]
    None(String),
}

/// The one scenario at `PATH[:LINE]`.
pub(crate) fn select(config: &Config, location: &str) -> Result<Scenario, SelectError> {
    let selection = Selection { paths: vec![location.into()], ..Selection::default() };
    let mut found = suite::load(config, &selection)?;
    if found.len() > 1 {
        let lines = found.iter().take(12).map(|scenario| format!("\n  {}  {}", scenario.location(), scenario.name));
        return Err(SelectError::Several { location: location.into(), count: found.len(), lines: lines.collect() });
    }
    found.pop().filter(|scenario| !scenario.steps.is_empty()).ok_or_else(|| SelectError::None(location.into()))
}

/// Opens a browser and the app, investigates, and closes them. `console` hears of progress and brings
/// instructions. The future is not `Send`.
pub(crate) async fn run(
    config: &Config,
    options: &replay::Options,
    scenario: &Scenario,
    console: &Console,
    cancel: &CancellationToken,
) -> Result<Findings, Error> {
    let fixtures = Fixtures::open(config, options, cancel).await.inspect_err(|_| console.close())?;
    let work = async {
        let worker = fixtures.worker();
        let shared = AgentContext::new(config, &worker.store, None, false)?;
        lab::Lab::new(worker, &shared, scenario, console)?.investigate().await
    };
    let ended = cancel.run_until_cancelled(Box::pin(work)).await;
    console.close();
    fixtures.close().await;
    ended.unwrap_or(Err(Error::Interrupted))
}

/// Writes the HTML report and the minimal scenario into `folder`, and gives their paths.
pub(crate) fn save(findings: &Findings, folder: &Path) -> Result<Vec<PathBuf>, report::Error> {
    let (report, feature) = (folder.join("index.html"), folder.join("minimal.feature"));
    report::html::page::save(folder, "Investigation", html::content(findings))?;
    let Some(minimal) = &findings.minimal_scenario else {
        // That of an earlier investigation would pass for this one's.
        let _ = std::fs::remove_file(feature);
        return Ok(vec![report]);
    };
    report::save(&feature, minimal.as_bytes())?;
    Ok(vec![report, feature])
}
