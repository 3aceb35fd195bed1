//! Waiting proposals as a person sees them, and that person's decisions.

mod group;
mod markdown;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(crate) use group::groups;
pub(crate) use markdown::{NONE_WAITING, markdown};
pub(crate) use terminal::{Read, ask};

use crate::recording::{Error, Store};

/// For each proposal, the recording that it has become, or why it was refused.
pub(crate) fn approve(store: &Store, paths: &[impl AsRef<Path>]) -> Vec<Result<PathBuf, Error>> {
    paths.iter().map(|path| store.approve(path.as_ref())).collect()
}

/// For each proposal, its path once it is removed.
pub(crate) fn reject(store: &Store, paths: &[impl AsRef<Path>]) -> Vec<Result<PathBuf, Error>> {
    paths.iter().map(AsRef::as_ref).map(|path| store.reject(path).map(|()| path.to_owned())).collect()
}
