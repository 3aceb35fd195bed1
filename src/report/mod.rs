//! Turns the events of a run into output.

mod cucumber_json;
pub(crate) mod failure;
mod github;
pub(crate) mod html;
pub(crate) mod json;
mod junit;
mod output;
mod results;
mod stubs;
mod terminal;
pub(crate) mod words;

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub(crate) use cucumber_json::CucumberJson;
pub(crate) use github::Github;
pub(crate) use html::HtmlReport;
pub(crate) use json::Json;
pub(crate) use junit::Junit;
pub(crate) use output::{Stream, complain, count, is_stdout, printable, save, save_json, say, seconds};
pub(crate) use results::{Entry, Results};
pub(crate) use terminal::Terminal;

use crate::event::Event;

#[derive(Debug, thiserror::Error)]
#[error("could not write {}: {cause}", path.display())]
pub(crate) struct Error {
    pub path: PathBuf,
    pub cause: io::Error,
}

pub(crate) trait Reporter: Send {
    /// Called once `results` includes the event. Pictures are only in the event: save them now.
    fn event(&mut self, _event: &Event, _results: &Results) {}

    /// Called after the last event.
    fn finish(&mut self, _results: &Results) -> Result<(), Error> {
        Ok(())
    }

    /// Whether failures and proposals should be photographed, which takes time.
    fn wants_screenshots(&self) -> bool {
        false
    }
}

/// Hands each event to every reporter, so that all reports agree.
#[derive(Clone, Default)]
pub(crate) struct Reports(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    reporters: Vec<Box<dyn Reporter>>,
    results: Results,
}

impl Reports {
    pub fn with(self, reporter: Option<impl Reporter + 'static>) -> Self {
        if let Some(reporter) = reporter {
            self.state().reporters.push(Box::new(reporter));
        }
        self
    }

    pub fn wants_screenshots(&self) -> bool {
        self.state().reporters.iter().any(|reporter| reporter.wants_screenshots())
    }

    pub fn send(&self, event: Event) {
        let State { reporters, results } = &mut *self.state();
        results.note(&event);
        reporters.iter_mut().for_each(|reporter| reporter.event(&event, results));
    }

    pub fn sink(&self) -> Arc<dyn Fn(Event) + Send + Sync> {
        let reports = self.clone();
        Arc::new(move |event| reports.send(event))
    }

    /// Writes every report that can be written, and gives the first error.
    pub fn finish(&self) -> Result<(), Error> {
        let State { reporters, results } = &mut *self.state();
        let written: Vec<_> = reporters.iter_mut().map(|reporter| reporter.finish(results)).collect();
        written.into_iter().collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
