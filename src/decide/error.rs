//! What can go wrong while deciding.

use std::path::PathBuf;

/// No message holds a key.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "the embedded models are off: this needs a build with the `embedded` feature, \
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
    Command { command: String, problem: String },
    #[error("the run has used its budget of {0}; `deciders.budget` in retake.yaml allows more")]
    Budget(String),
    #[error("{decider} gave an answer that cannot be used: {problem}")]
    Invalid { decider: String, problem: String },
}

/// An error with its causes, which is where HTTP errors say what happened.
pub(super) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
