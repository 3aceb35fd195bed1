//! Stands in for `network.rs` in a build without the `embedded` feature. Nothing loads.

use std::{path::Path, sync::Arc};

use super::Cause;
use crate::decide::Error;

pub(super) enum Embedder {}

impl Embedder {
    pub fn load(_: &Path) -> Result<Self, Cause> {
        Err(Error::Unavailable.into())
    }

    pub fn run(&self, _: &[String]) -> Result<(Vec<Arc<[f32]>>, usize), Cause> {
        match *self {}
    }
}
