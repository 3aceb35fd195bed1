//! Takes the last approval or rejection back.

use std::{fs, io, path::PathBuf};

use crate::plumbing::files;

/// Each file that a decision changed, as it was before and after. `None` is no file.
#[derive(Default)]
pub(super) struct Undo(Vec<(PathBuf, [Option<Vec<u8>>; 2])>);

impl Undo {
    /// Runs a decision that may change any of these files.
    pub fn around<T>(paths: Vec<PathBuf>, decide: impl FnOnce() -> T) -> (Self, T) {
        let before: Vec<_> = paths.iter().map(|path| fs::read(path).ok()).collect();
        let decided = decide();
        let pairs = paths.into_iter().zip(before).map(|(path, before)| (path.clone(), [before, fs::read(path).ok()]));
        (Self(pairs.filter(|(_, [before, after])| before != after).collect()), decided)
    }

    /// False, with nothing done, once one of the files has changed again.
    pub fn apply(self) -> io::Result<bool> {
        if self.0.is_empty() || self.0.iter().any(|(path, [_, after])| fs::read(path).ok() != *after) {
            return Ok(false);
        }
        for (path, [before, _]) in &self.0 {
            before.as_ref().map_or_else(|| fs::remove_file(path), |bytes| files::write_atomically(path, bytes))?;
        }
        Ok(true)
    }
}
