//! What can go wrong while deciding.

use std::{io, path::PathBuf, process::ExitStatus, sync::Arc, time::Duration};

use serde_json::Value;

/// No message holds a key.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "the embedded model is off: this needs a build with the `embedded` feature, \
         and `deciders.embedded.enabled` left on in retake.yaml"
    )]
    Unavailable,

    #[error("`deciders.{key}` in retake.yaml {problem}")]
    Setting { key: String, problem: String },

    #[error(
        "could not download {url}: {cause}\n\
         Try again, or put the model in a folder and set `deciders.embedded.folder` in retake.yaml"
    )]
    Download { url: String, cause: String },

    #[error("could not use the model at {}: {cause}", path.display())]
    Model { path: PathBuf, cause: String },

    #[error("{service} needs a key: set the environment variable {variable} to it")]
    Key { service: String, variable: String },

    #[error("{service} failed: {cause}\nRun `retake doctor` to test the deciders")]
    Service { service: String, cause: String },

    #[error("the decider {command} {problem}")]
    Command { command: String, problem: CommandProblem },
    #[error("the run has used its budget of {0}; `deciders.budget` in retake.yaml allows more")]
    Budget(String),
    #[error("{decider} gave an answer that cannot be used: {problem}")]
    Invalid { decider: String, problem: String },
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum CommandProblem {
    #[error("could not be started: {0}")]
    Start(Arc<io::Error>),
    #[error("ended without answering ({0})")]
    Ended(ExitStatus),
    #[error("printed a line that is not a JSON object: {0}")]
    NotAnObject(String),
    #[error("did not answer within {} s; `timeout` allows more", .0.as_secs())]
    Late(Duration),
}

impl From<io::Error> for CommandProblem {
    fn from(error: io::Error) -> Self {
        Self::Start(Arc::new(error))
    }
}

/// What is wrong with a service's answer. It may quote a key, so it is redacted on its way into an [`Error`].
#[derive(Debug, thiserror::Error)]
pub(super) enum Unusable {
    #[error("it is not JSON: {0}")]
    NotJson(String),
    #[error("it ended with the {key} {reason}")]
    Ended { key: &'static str, reason: Value },
    #[error("{question} has the {field} {given}, which was not offered")]
    NotOffered { question: String, field: &'static str, given: Value },
    #[error("{question} has no probabilities")]
    NoProbabilities { question: String },
    #[error("{question} has {given} where a probability should be")]
    NotAProbability { question: String, given: Value },
    #[error("{question} has probabilities that add up to {total}")]
    Total { question: String, total: f32 },
    #[error("{given} answers to {asked} questions")]
    Answers { given: usize, asked: usize },
    #[error("{given} weights for {options} options")]
    Weights { given: usize, options: usize },
    #[error("{0:?} are not probabilities")]
    NotShares(Vec<f32>),
    #[error("it only picks among options")]
    OnlyPicks,
}

/// An error with its causes, which is where HTTP errors say what happened.
pub(super) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
