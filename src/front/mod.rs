//! How people and programs reach retake: the command line, `cargo test`, the dashboard and the review.

pub(crate) mod cli;
mod export;
pub(crate) mod harness;
pub(crate) mod review;
pub(crate) mod ui;
