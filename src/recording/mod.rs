//! Recordings and proposals: their formats, where they are kept, and how they differ.

mod carry;
mod diff;
mod document;
mod emit;
mod error;
mod format;
mod names;
mod pictures;
mod proposals;
mod steps;
mod store;
mod survey;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use diff::{Difference, Line};
pub(crate) use error::{Error, Problem};
pub(crate) use format::{Change, FORMAT, Proposal, RecordedStep, Recording, StateChange};
pub(crate) use names::slug;
pub(crate) use pictures::Picture;
pub(crate) use store::Store;
pub(crate) use survey::Standing;
