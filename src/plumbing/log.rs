//! The log that `RETAKE_LOG` turns on: what a run did, and how long each part took.

use std::{
    io::{self, Write},
    sync::{PoisonError, RwLock},
};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt::time::uptime, prelude::*};

type Redactor = Box<dyn Fn(&str) -> String + Send + Sync>;

/// `None` while nothing is logged.
static REDACTORS: RwLock<Option<Vec<Redactor>>> = RwLock::new(None);

#[derive(Debug, thiserror::Error)]
#[error("RETAKE_LOG is `{value}`, and must be `off`, `debug` or `trace`")]
pub(crate) struct UnknownLevel {
    value: String,
}

/// Logs to stderr if `RETAKE_LOG` asks for it, unless the program has a subscriber of its own.
pub(crate) fn start() -> Result<(), UnknownLevel> {
    let Some(value) = std::env::var("RETAKE_LOG").ok().filter(|value| !value.is_empty()) else { return Ok(()) };
    let level: LevelFilter = value.parse().map_err(|_| UnknownLevel { value })?;
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_timer(uptime()).with_writer(|| Redacted);
    // Libraries would log addresses and headers, which may hold tokens.
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    if tracing::subscriber::set_global_default(tracing_subscriber::registry().with(own).with(lines)).is_ok() {
        *REDACTORS.write().unwrap_or_else(PoisonError::into_inner) = Some(Vec::new());
    }
    Ok(())
}

/// Passes every later line through `redact`.
pub(crate) fn hide(redact: impl Fn(&str) -> String + Send + Sync + 'static) {
    if let Some(all) = &mut *REDACTORS.write().unwrap_or_else(PoisonError::into_inner) {
        all.push(Box::new(redact));
    }
}

struct Redacted;

impl Write for Redacted {
    /// Each event comes whole, so no secret is cut in two.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let redactors = REDACTORS.read().unwrap_or_else(PoisonError::into_inner);
        let line = String::from_utf8_lossy(event).into_owned();
        let line = redactors.iter().flatten().fold(line, |line, redact| redact(&line));
        io::stderr().write_all(line.as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
