//! What a person sees while a run goes on.

use std::time::Duration;

use console::Color;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Entry, Error, Reporter, Results, Stream, count, printable, seconds};
use crate::event::{Event, FailureKind, Mode, Progress, Purpose, Status};

/// In the order of the summary.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Recorded,
    Passed,
    Flaky,
    Expected,
    Proposed,
    Failed,
    Skipped,
    NotRun,
}

impl Label {
    const ALL: [Self; 8] = {
        use Label::*;
        [Recorded, Passed, Flaky, Expected, Proposed, Failed, Skipped, NotRun]
    };

    fn of(entry: &Entry) -> Self {
        let outcome = &entry.outcome;
        match outcome.status {
            Status::Failed => Self::Failed,
            Status::Proposed => Self::Proposed,
            Status::Skipped if entry.reached => Self::Skipped,
            Status::Skipped => Self::NotRun,
            Status::Passed if outcome.flaky => Self::Flaky,
            Status::Passed if outcome.expected_failure => Self::Expected,
            Status::Passed if outcome.wrote.is_some() => Self::Recorded,
            Status::Passed => Self::Passed,
        }
    }

    fn look(self) -> (&'static str, Color) {
        match self {
            Self::Recorded => ("recorded", Color::Green),
            Self::Passed => ("passed", Color::Green),
            Self::Flaky => ("flaky", Color::Yellow),
            Self::Expected => ("expected", Color::Yellow),
            Self::Proposed => ("proposed", Color::Cyan),
            Self::Failed => ("failed", Color::Red),
            Self::Skipped => ("skipped", Color::Yellow),
            Self::NotRun => ("not run", Color::Yellow),
        }
    }
}

/// Lines up with a scenario's name.
const INDENT: &str = "          ";

pub(crate) struct Terminal {
    stream: Stream,
    /// Also show each step, with its actions and checks.
    verbose: bool,
    /// Drawn on standard error, and only when that is a terminal.
    spinner: ProgressBar,
    /// The scenario that the spinner is about, and what is being done with it.
    pass: Option<(usize, Purpose)>,
    /// Whether the last scenario ended with an empty line.
    spaced: bool,
}

impl Terminal {
    pub fn new(stream: Stream, verbose: bool, spin: bool) -> Self {
        let spinner = if spin { ProgressBar::no_length() } else { ProgressBar::hidden() };
        Self { stream, verbose, spinner, pass: None, spaced: false }
    }

    fn start(&self, mode: Mode, scenarios: usize) {
        let doing = match mode {
            Mode::Record => "Recording",
            Mode::Replay => "Replaying",
            Mode::Heal => "Healing",
        };
        self.stream.line(self.stream.style().bold().apply_to(format!("{doing} {}", count(scenarios, "scenario"))));
        if let (false, Ok(style)) = (
            self.spinner.is_hidden(),
            ProgressStyle::with_template("{spinner:>8} {pos}/{len} {elapsed} {wide_msg:.dim}"),
        ) {
            self.spinner.set_style(style);
            self.spinner.set_length(scenarios as u64);
            self.spinner.enable_steady_tick(Duration::from_millis(120));
        }
    }

    fn progress(&mut self, id: usize, entry: &Entry, progress: &Progress) {
        match *progress {
            Progress::Pass { purpose } => self.pass = Some((id, purpose)),
            Progress::StepStarted { step } if !self.spinner.is_hidden() => {
                let Some(step) = entry.info.steps.get(step) else { return };
                let verifying = if self.pass == Some((id, Purpose::Verifying)) { " (verifying)" } else { "" };
                let doing = format!("{}{verifying}: {} {}", entry.info.name, step.keyword, step.text);
                self.spinner.set_message(printable(&doing.replace('\n', " ")));
            }
            _ => {}
        }
    }

    fn headline(&self, entry: &Entry) {
        let (word, colour) = Label::of(entry).look();
        let time = match entry.outcome.status {
            Status::Skipped => String::new(),
            _ => format!("  {}", seconds(entry.outcome.duration_ms)),
        };
        self.stream.line(format_args!(
            "{:>8}  {}  {}",
            self.stream.style().fg(colour).bold().apply_to(word),
            printable(&entry.info.name),
            self.stream.style().dim().apply_to(printable(&format!("{}{time}", entry.location()))),
        ));
    }

    fn scenario(&self, entry: &Entry) {
        self.headline(entry);
        // A new recording's checks are shown unasked, since a person should read what each claim has become.
        let is_new = entry.outcome.wrote.is_some() && entry.outcome.status == Status::Passed;
        if self.verbose || is_new {
            let is_shown = |outcome: &crate::event::StepOutcome| {
                outcome.status != Status::Skipped && (self.verbose || !outcome.checks.is_empty())
            };
            for (step, outcome) in entry.steps().filter(|(_, outcome)| is_shown(outcome)) {
                self.stream.line(printable(&format!("{INDENT}{} {}", step.keyword, step.text)));
                for line in
                    outcome.actions.iter().map(|done| &done.action).filter(|_| self.verbose).chain(&outcome.checks)
                {
                    self.stream.line(self.stream.style().dim().apply_to(printable(&format!("{INDENT}  {line}"))));
                }
            }
        }
        entry.outcome.notes.iter().for_each(|note| self.note(INDENT, note));
        match entry.outcome.status {
            Status::Failed => {
                self.stream.line("");
                self.stream.error(entry.message() + "\n");
            }
            Status::Proposed => self.stream.line(printable(&format!("\nproposal: {}\n", entry.message()))),
            Status::Passed | Status::Skipped => {}
        }
    }

    fn note(&self, indent: &str, note: &str) {
        let note = printable(&note.replace('\n', &format!("\n{indent}      ")));
        self.stream.line(format_args!("{indent}{} {note}", self.stream.style().yellow().apply_to("note:")));
    }

    fn summary(&self, results: &Results) {
        let with = |label| results.scenarios.iter().filter(move |entry| Label::of(entry) == label);
        let tally = Label::ALL.into_iter().filter_map(|label| {
            let (word, colour) = label.look();
            let word = if label == Label::Expected { "failed as expected" } else { word };
            let number = Some(with(label).count()).filter(|&number| number > 0)?;
            Some(self.stream.style().fg(colour).bold().apply_to(format!("{number} {word}")).to_string())
        });
        let tokens: u64 = results.scenarios.iter().map(|entry| entry.outcome.model_tokens).sum();
        let calls: u64 = results.scenarios.iter().map(|entry| entry.outcome.model_calls).sum();
        self.stream.line(format_args!(
            "{}{} in {}, with {}{}",
            if self.spaced { "" } else { "\n" },
            tally.collect::<Vec<_>>().join(", "),
            seconds(results.duration_ms),
            count(calls as usize, "model call"),
            if tokens > 0 { format!(" and {}", count(tokens as usize, "token")) } else { String::new() },
        ));
        if results.scenarios.iter().filter(|entry| entry.reached).count() > 1 {
            with(Label::Failed).for_each(|entry| self.headline(entry));
        }
    }
}

impl Reporter for Terminal {
    fn event(&mut self, event: &Event, results: &Results) {
        match event {
            Event::RunStarted { mode, scenarios } if !scenarios.is_empty() => self.start(*mode, scenarios.len()),
            Event::Progress { id, progress } => self.progress(*id, &results.scenarios[*id], progress),
            Event::ScenarioFinished { id, .. } => {
                self.spinner.inc(1);
                let entry = &results.scenarios[*id];
                self.spinner.suspend(|| self.scenario(entry));
                self.spaced = matches!(entry.outcome.status, Status::Failed | Status::Proposed);
            }
            Event::Note { message } => self.spinner.suspend(|| self.note("", message)),
            Event::Waiting { message } if self.spinner.is_hidden() => Stream::Err.line(printable(message)),
            Event::Waiting { message } => self.spinner.set_message(printable(message)),
            Event::RunFinished { .. } => self.spinner.finish_and_clear(),
            Event::RunStarted { .. } | Event::ScenarioStarted { .. } => {}
        }
    }

    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        if results.scenarios.iter().any(|entry| entry.reached) {
            self.summary(results);
        }
        if let Some(summary) = super::stubs::summary(results) {
            self.stream.line(printable(&format!("\n{}", summary.trim_end())));
        }
        let failures = || results.scenarios.iter().filter_map(|entry| entry.outcome.failure.as_ref());
        match &results.error {
            Some(error) if failures().any(|it| it.kind == FailureKind::Setup && it.message == *error) => {
                Stream::Err.error("the run ended early, because no other scenario could run either");
            }
            Some(error) => Stream::Err.error(error),
            None => {}
        }
        Ok(())
    }
}
