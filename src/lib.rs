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

mod agent;
mod app;
mod browser;
mod cli;
mod config;
mod decide;
mod errand;
mod eval;
mod event;
mod explore;
mod files;
mod guard;
mod harness;
mod heal;
mod http;
mod investigate;
mod labels;
mod page;
mod phrase;
mod probe;
mod record;
mod recording;
mod replay;
mod report;
mod review;
mod runner;
mod suite;
mod ui;
mod usability;
mod yaml;

pub use errand::{Errand, ErrandError, Receipt, ReceiptLine};
pub use harness::{Page, PageError, Tests};
pub use investigate::{Investigation, InvestigationError};

/// Runs each scenario of the project in the current folder as a test, and ends the process.
///
/// It replays, unless the variable `RETAKE` is `record` or `heal`.
pub fn test() -> ! {
    Tests::new().run()
}

/// The `retake` binary. Not part of the library's interface.
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
