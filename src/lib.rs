//! Gherkin scenarios with no step code: recorded once in a real browser, then replayed with no model.
//!
//! Most of retake is its command line. This library runs a project's scenarios under `cargo test`,
//! from a test target with `harness = false`:
//!
//! ```no_run
//! retake::test()
//! ```
//!
//! [`Tests`] has more settings, and mixes in steps written in Rust. [`Investigation`] looks into a
//! scenario that fails, and [`Errand`] carries out one goal with no scenario.
//!
//! With `default-features = false`, retake only replays, and builds sooner.

// What only the agent and the command line use is still there.
#![cfg_attr(not(feature = "agent"), allow(dead_code, unused_imports))]

#[cfg(feature = "agent")]
mod agent;
mod browser;
#[cfg(feature = "agent")]
mod decide;
mod event;
mod front;
mod page;
mod plumbing;
mod project;
mod recording;
mod replay;
mod report;
mod runner;
#[cfg(feature = "agent")]
mod tools;

pub use front::harness::{Page, PageError, Tests};
#[cfg(feature = "agent")]
pub use tools::{
    investigate::{Investigation, InvestigationError},
    task::{Errand, ErrandError, Receipt, ReceiptLine},
};

/// Runs each scenario of the project in the current folder as a test, and ends the process.
///
/// It replays, unless the variable `RETAKE` is `record` or `heal`.
pub fn test() -> ! {
    Tests::new().run()
}

/// The `retake` binary. Not part of the library's interface.
#[cfg(feature = "agent")]
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    front::cli::main()
}
