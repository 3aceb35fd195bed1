//! The agent's uses besides recording and healing.

pub(crate) mod eval;
pub(crate) mod explore;
pub(crate) mod investigate;
pub(crate) mod labels;
pub(crate) mod probe;
pub(crate) mod task;
