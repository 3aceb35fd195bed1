//! Feature files to scenarios; filters and shards.

mod compile;
mod keywords;
mod reader;
mod scenario;
mod select;
mod syntax;
mod tags;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;

pub(crate) use keywords::is_step_keyword;
pub(crate) use scenario::{Scenario, Step, StepKind};
pub(crate) use select::{Selection, load, read};
pub(crate) use tags::Tags;
pub(crate) use write::write;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Broken(Vec<Problem>),
    #[error("there is no file or folder `{0}`; paths start from the folder that holds retake.yaml")]
    Missing(String),
    #[error("no scenario is at {file}:{line}; `retake list {file}` shows their lines")]
    NothingAt { file: String, line: usize },
    #[error("cannot read the tag expression `{expression}`: {cause}")]
    Tags { expression: String, cause: tags::Malformed },
    #[error("--name takes a regular expression: {0}")]
    Name(#[from] regex::Error),
    #[error("there is no shard {0}/{1}; write K/N, with K from 1 to N")]
    Shard(usize, usize),
}

/// A fault in a feature file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

/// The scenarios in the text of one feature file.
#[cfg(test)]
pub(crate) fn parse(file: &str, source: &str) -> Result<Vec<Scenario>, Error> {
    let placed = compile::compile(file, source).map_err(Error::Broken)?;
    Ok(placed.into_iter().map(|placed| placed.scenario).collect())
}
