//! Stands in for `network.rs` in a build without the `embedded` feature. Nothing loads.

use std::path::Path;

use super::{Cause, Embedding};
use crate::decide::Error;

pub(super) enum Embedder {}

impl Embedder {
    pub fn load(_: &Path) -> Result<Self, Cause> {
        Err(Error::Unavailable.into())
    }

    pub fn run(&self, _: &[String]) -> Result<(Vec<Embedding>, usize), Cause> {
        match *self {}
    }
}
