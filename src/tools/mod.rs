//! The agent's uses besides recording and healing.

pub(crate) mod bench;
pub(crate) mod explore;
pub(crate) mod investigate;
pub(crate) mod labels;
pub(crate) mod probe;
pub(crate) mod task;
pub(crate) mod tour;
