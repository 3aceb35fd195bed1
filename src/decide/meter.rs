//! What deciding cost, and what was asked.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;

use super::{Answer, Topic};

/// Totals. An answer that came from memory costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Meter {
    pub(crate) calls: u64,
    pub(crate) input_tokens: u64,
    pub(crate) output_tokens: u64,
    /// Spent deciding, without `load_time`.
    pub(crate) time: Duration,
    /// Spent waiting for a model to download and load.
    pub(crate) load_time: Duration,
}

/// One question put to one tier, with secrets redacted.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Exchange {
    pub(crate) topic: Topic,
    pub(crate) question: String,
    pub(crate) subject: String,
    pub(crate) options: Vec<String>,
    /// `None` when the tier abstained or failed.
    pub(crate) answer: Option<Answer>,
    pub(crate) error: Option<String>,
    pub(crate) tier: String,
    /// For all the questions that were asked together.
    pub(crate) ms: u64,
}

/// A meter and a log, shared by the clones of one handle.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    meter: Arc<Mutex<Meter>>,
    log: Arc<Mutex<Vec<Exchange>>>,
}

impl Ledger {
    pub(super) fn meter(&self) -> MutexGuard<'_, Meter> {
        lock(&self.meter)
    }

    pub(super) fn log(&self) -> MutexGuard<'_, Vec<Exchange>> {
        lock(&self.log)
    }

    pub(super) fn call(&self, input_tokens: u64, output_tokens: u64, time: Duration) {
        let mut meter = self.meter();
        meter.calls += 1;
        meter.input_tokens = meter.input_tokens.saturating_add(input_tokens);
        meter.output_tokens = meter.output_tokens.saturating_add(output_tokens);
        meter.time += time;
    }
}

/// Locks data that a panic cannot leave half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
