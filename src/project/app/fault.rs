//! Why a command, a request or a server of the project went wrong.

use std::{io, path::PathBuf, process::ExitStatus, time::Duration};

use reqwest::StatusCode;
use serde_json::Value;

use super::LARGEST_ANSWER;
use crate::project::config::{self, CommandLine};

/// It may hold a secret, so it is redacted as it becomes an [`Error`](super::Error). A `log` is the end of what a
/// process printed, and a `label` is a request's method and address.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{place}: {cause}")]
    At { place: String, cause: Box<Fault> },

    #[error("there is no executable `{program}`, on the PATH or from the project's folder")]
    NoProgram { program: String },
    #[error("cannot start `{line}`: {cause}")]
    Unstarted { line: CommandLine, cause: io::Error },
    #[error("`{line}` ended with {status}{}{log}", if status.success() { "; it must stay in the foreground" } else { "" })]
    Ended { line: CommandLine, status: ExitStatus, log: String },
    #[error("`{line}` was lost: {cause}{log}")]
    Lost { line: CommandLine, cause: io::Error, log: String },
    #[error("`{line}` was stopped after {limit:?}; raise its `timeout` if it needs longer{log}")]
    Overdue { line: CommandLine, limit: Duration, log: String },
    #[error("its output is over the limit of {} MiB", LARGEST_ANSWER >> 20)]
    LongOutput,
    #[error("the answer is not JSON ({cause}): {excerpt}")]
    NotJson { cause: serde_json::Error, excerpt: String },

    #[error("it was not ready after {limit:?} ({last}); check `base_url`, or raise `serve.timeout`{log}")]
    NotReady { limit: Duration, last: Box<Fault>, log: String },
    #[error("no answer")]
    Silent,
    #[error("there is no folder `{}`", .0.display())]
    NoFolder(PathBuf),
    #[error("a folder is served over plain HTTP, so `base_url` must start with http://")]
    FolderOverTls,
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },

    #[error(transparent)]
    Address(#[from] config::Error),
    #[error("{}", innermost(.0))]
    Http(#[from] reqwest::Error),
    #[error("`{0}` is not an HTTP method")]
    Method(String),
    #[error("`{0}` cannot be a header's name")]
    HeaderName(String),
    #[error("the value of the header `{0}` holds a line break or a control character")]
    HeaderValue(String),
    #[error("the reply is over the limit of {} MiB", LARGEST_ANSWER >> 20)]
    LongReply,
    #[error("{label} answered {status}")]
    Unwell { label: String, status: StatusCode },
    #[error("{label} answered {status}{}: {detail}", wanted.map_or(String::new(), |it| format!(", expected {it}")))]
    Status { label: String, status: StatusCode, wanted: Option<u16>, detail: String },
    #[error("the reply to {label} has nothing at `{at}`: {excerpt}")]
    NoField { label: String, at: String, excerpt: String },
    #[error("`{at}` is {found}, expected {expected}, in the reply to {label}")]
    WrongField { label: String, at: String, found: String, expected: Box<Value> },

    #[error("`{{{name}}}` has no value (those that do: {}); write `{{{{` for a plain brace", slots(known))]
    NoValue { name: String, known: Vec<String> },
    #[error("\"{value}\" cannot be part of the path in `{template}`")]
    NoSegment { value: String, template: String },
    #[error("`{slot}` needs a number or other JSON, and is \"{value}\"")]
    ValueNotJson { slot: String, value: String },
    #[error("the step gives `{name}`, but its request in retake.yaml has no `{{{name}}}`")]
    Unused { name: String },
    #[error("the step has a table, which its request in retake.yaml ignores; add `each_row: true`")]
    UnusedTable,
    #[error("`each_row` needs a table under the step, with a row of names and then the values")]
    NoRows,
    #[error("`{{{name}}}` holds every kind of quote, so no step can quote it")]
    Unquotable { name: String },
    #[error("two {among} match `{step}`: `{first}` and `{second}`; reword one of them")]
    Ambiguous { among: &'static str, step: String, first: String, second: String },
    #[error("`{pattern}` in retake.yaml leads back to itself, or is nested over {deepest} deep")]
    Circular { pattern: String, deepest: usize },
}

impl Fault {
    pub fn at(self, place: impl Into<String>) -> Self {
        Self::At { place: place.into(), cause: self.into() }
    }
}

fn slots(names: &[String]) -> String {
    if names.is_empty() { "none".into() } else { format!("{{{}}}", names.join("}, {")) }
}

/// The cause that tells a person something.
fn innermost(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return "no answer in time".into();
    }
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
