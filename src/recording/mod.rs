//! Recordings and proposals: their formats, where they are kept, and how they differ.

mod format;

pub(crate) use format::{Change, RecordedStep, Recording, StateChange};
