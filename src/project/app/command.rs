//! Commands that run to their end: resets, state, steps and hooks.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{Fault, process::Process, read_json};
use crate::project::config::{CommandLine, Config, Secrets};

/// Its standard output, if it succeeds in time.
pub(super) async fn run(
    config: &Config,
    line: &CommandLine,
    input: Option<&Value>,
    limit: Duration,
) -> Result<String, Fault> {
    let input = input.map(|input| format!("{input}\n").into_bytes()).unwrap_or_default();
    let mut process = Process::spawn(config, line, &IndexMap::new(), Some(input))?;
    let ended = tokio::time::timeout(limit, process.wait()).await;
    if matches!(ended, Ok(Ok(status)) if status.success()) {
        return process.into_answer().map_err(|cause| cause.at(format!("`{line}`")));
    }
    let (line, log) = (line.clone(), process.log(&config.secrets));
    Err(match ended {
        Ok(Ok(status)) => Fault::Ended { line, status, log },
        Ok(Err(cause)) => Fault::Lost { line, cause, log },
        Err(_) => Fault::Overdue { line, limit, log },
    })
}

/// The JSON object that ends the output. Tools print banners first, and some commands print no object.
pub(super) fn to_remember(output: &str, secrets: &Secrets) -> Result<Map<String, Value>, Fault> {
    let output = format!("\n{}", output.trim_start_matches('\u{feff}').trim());
    let Some(start) = output.rfind("\n{") else { return Ok(Map::new()) };
    read_json(&output[start..], secrets)
}
