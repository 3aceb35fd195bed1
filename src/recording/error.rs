//! Why a recording or a proposal cannot be used.

use std::{io, path::PathBuf};

use super::{FORMAT, document::LARGEST};

#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", path.display())]
pub(crate) struct Error {
    /// From the project's folder.
    pub path: PathBuf,
    pub problem: Problem,
}

/// Each reads on from the name of the file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("is empty")]
    Empty,
    #[error("is cut short: its last line, `end: true`, is missing")]
    CutShort,
    #[error("has a merge conflict marker on line {0}")]
    Conflicted(usize),
    #[error("is of a newer format, {0}; this retake reads format {FORMAT}")]
    Newer(u64),
    #[error("is too large: the limit is {} MiB", LARGEST >> 20)]
    TooLarge,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is damaged: the step `{0}` has nothing to do or expect")]
    Hollow(String),
    #[error("is the recording of another scenario, \"{0}\"")]
    Foreign(String),
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("cannot be changed: {0}")]
    Unwritable(io::Error),
    #[error("was not written, because it {0}")]
    Unfit(Box<Problem>),
    #[error("is not a waiting proposal")]
    NotWaiting,
    #[error("names `{0}`, which is outside the recordings folder")]
    Outside(String),
    #[error("was moved or copied here: it is for the recording `{0}`")]
    Misplaced(String),
    #[error("is stale: {} has changed or gone since it was made", .0.display())]
    Stale(PathBuf),
    #[error("cannot be compared with its recording: {0}")]
    Baseless(Box<Error>),
    #[error("has other steps than the recording that it was made from")]
    OtherSteps,
    #[error("drops a check from `{0}`")]
    DropsCheck(String),
    #[error("was edited: its `changes` do not account for what it does to `{0}`")]
    Unaccounted(String),
    #[error("changes nothing")]
    Idle,
}

impl Error {
    /// What to do about it.
    pub fn next(&self) -> &'static str {
        use Problem::*;
        match self.problem {
            Newer(_) => "upgrade retake",
            Conflicted(_) => "resolve the conflict, or take one side whole with `git checkout --ours` or `--theirs`",
            Unreadable(_) | Unwritable(_) => "check the permissions of the file and its folder, and the free space",
            Unfit(_) | TooLarge => "split or reword the scenario",
            NotWaiting => "run `retake review` to see the proposals that wait",
            Empty | CutShort | Damaged(_) | Hollow(_) | Foreign(_) | Baseless(_) => {
                "restore the file from version control, or delete it and make it again"
            }
            Outside(_) | Misplaced(_) | Stale(_) | OtherSteps | DropsCheck(_) | Unaccounted(_) | Idle => {
                "remove it with `retake reject`, then run `retake heal` again"
            }
        }
    }
}
