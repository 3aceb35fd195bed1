//! How people and programs reach retake: the command line, `cargo test`, the dashboard and the review.

#[cfg(feature = "agent")]
pub(crate) mod cli;
#[cfg(feature = "agent")]
mod export;
pub(crate) mod harness;
#[cfg(feature = "agent")]
pub(crate) mod review;
#[cfg(feature = "agent")]
pub(crate) mod ui;
