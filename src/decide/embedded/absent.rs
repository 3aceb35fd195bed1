//! Stands in for `network.rs` in a build without the `embedded` feature. Nothing loads.

use std::convert::Infallible;
use std::hash::Hash;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use super::{DriverError, Network};
use crate::decide::{Entailment, Error};

pub(super) type Embedder = Absent<String, Arc<[f32]>>;
pub(super) type Judge = Absent<(String, String), Entailment>;

pub(super) struct Absent<I, O>(Infallible, PhantomData<fn(I) -> O>);

impl<I: Clone + Eq + Hash + Send + 'static, O: Clone + Send + 'static> Network for Absent<I, O> {
    type Input = I;
    type Output = O;

    fn load(_: &Path) -> Result<Self, DriverError> {
        Err(Error::Unavailable.into())
    }

    fn run(&self, _: &[I]) -> Result<(Vec<O>, usize), DriverError> {
        match self.0 {}
    }
}
