//! `completions` and `schema`, which describe retake to shells and editors.

use clap::CommandFactory;

use super::{Cli, Result};
use crate::{project::config, report::Stream, runner::Exit};

pub(super) fn completions(shell: clap_complete::Shell) -> Result {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "retake", &mut script);
    Stream::Out.line(String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::Passed)
}

pub(super) fn schema() -> Result {
    Stream::Out.line(serde_json::to_string_pretty(&config::schema())?);
    Ok(Exit::Passed)
}
