//! Commands that run to their end: resets, state, steps and hooks.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{process::Process, read_json};
use crate::project::config::{CommandLine, Config, Secrets};

/// Its standard output, if it succeeds in time.
pub(super) async fn run(
    config: &Config,
    line: &CommandLine,
    input: Option<&Value>,
    limit: Duration,
) -> Result<String, String> {
    let input = input.map(|input| format!("{input}\n").into_bytes()).unwrap_or_default();
    let mut process = Process::spawn(config, line, &IndexMap::new(), Some(input))?;
    let fault = match tokio::time::timeout(limit, process.wait()).await {
        Ok(Ok(status)) if status.success() => {
            return process.into_answer().map_err(|cause| format!("`{line}`: {cause}"));
        }
        Ok(Ok(status)) => format!("ended with {status}"),
        Ok(Err(error)) => format!("was lost: {error}"),
        Err(_) => format!("was stopped after {limit:?}; raise its `timeout` if it needs longer"),
    };
    Err(format!("`{line}` {fault}{}", process.log(&config.secrets)))
}

/// The JSON object that ends the output. Tools print banners first, and some commands print no object.
pub(super) fn to_remember(output: &str, secrets: &Secrets) -> Result<Map<String, Value>, String> {
    let output = format!("\n{}", output.trim_start_matches('\u{feff}').trim());
    let Some(start) = output.rfind("\n{") else { return Ok(Map::new()) };
    serde_json::from_value(read_json(&output[start..], secrets)?).map_err(|error| error.to_string())
}
