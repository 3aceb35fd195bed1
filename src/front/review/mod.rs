//! Waiting proposals as a person sees them, and that person's decisions.

mod group;
mod markdown;
mod rewording;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(crate) use group::groups;
pub(crate) use markdown::{NONE_WAITING, markdown};
pub(crate) use terminal::{Read, ask};

use self::rewording::Rewording;
use crate::{
    project::config::Config,
    recording::{Error, Store},
};

#[derive(Debug, thiserror::Error)]
#[error("could not edit {file}: {cause}")]
pub(crate) struct Unedited {
    file: String,
    cause: rewording::Error,
}

/// For each proposal, the recording that it has become, or why it was refused.
pub(crate) fn approve(store: &Store, paths: &[impl AsRef<Path>]) -> Vec<Result<PathBuf, Error>> {
    paths.iter().map(|path| store.approve(path.as_ref())).collect()
}

/// The edits to steps that these proposals suggest. They are read before approval removes the proposals.
pub(crate) fn rewordings(store: &Store, paths: &[impl AsRef<Path>]) -> Vec<Rewording> {
    let sound = paths.iter().filter_map(|path| store.examine(path.as_ref()).ok());
    let mut all: Vec<Rewording> = Vec::new();
    for (proposal, _) in sound {
        for one in proposal.changes.iter().flat_map(|change| Rewording::of(&proposal, change)) {
            all.extend((!all.contains(&one)).then_some(one));
        }
    }
    all
}

/// Makes those edits, after approval. Gives each file that was edited, or why it could not be.
pub(crate) fn reword(config: &Config, store: &Store, rewordings: &[Rewording]) -> Vec<Result<PathBuf, Unedited>> {
    let apply = |one: &Rewording| {
        one.apply(config, store).map_err(|cause| Unedited { file: one.file.clone(), cause }).transpose()
    };
    rewordings.iter().filter_map(apply).collect()
}

/// For each proposal, its path once it is removed.
pub(crate) fn reject(store: &Store, paths: &[impl AsRef<Path>]) -> Vec<Result<PathBuf, Error>> {
    paths.iter().map(AsRef::as_ref).map(|path| store.reject(path).map(|()| path.to_owned())).collect()
}
