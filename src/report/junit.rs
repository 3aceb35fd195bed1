//! `--junit`: a suite for each feature file, and a case for each scenario.

use std::{collections::HashSet, io, path::PathBuf, time::Duration};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::{Entry, Error, Reporter, Results, printable, save};
use crate::event::Status;

pub(crate) struct Junit(pub PathBuf);

impl Reporter for Junit {
    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        let mut report = Report::new("retake");
        report.set_time(Duration::from_millis(results.duration_ms));
        for entries in results.features() {
            let mut suite = TestSuite::new(printable(&entries[0].info.feature));
            suite.set_time(Duration::from_millis(entries.iter().map(|entry| entry.outcome.duration_ms).sum()));
            let mut taken = HashSet::new();
            suite.add_test_cases(entries.iter().map(|entry| {
                // CI tools merge cases of one name, as an outline's rows may be.
                let name = &entry.info.name;
                let mut numbered = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name} ({n})")));
                case(entry, numbered.find(|name| taken.insert(name.clone())).unwrap_or_default())
            }));
            report.add_test_suite(suite);
        }
        // Without a case of its own, a run that never started would look green.
        if let Some(error) = &results.error {
            let mut suite = TestSuite::new("retake");
            let status = explained(TestCaseStatus::non_success(NonSuccessKind::Error), error);
            suite.add_test_case(TestCase::new("the run finishes", status));
            report.add_test_suite(suite);
        }
        let xml = report.to_string().map_err(|cause| Error { path: self.0.clone(), cause: io::Error::other(cause) })?;
        save(&self.0, xml.as_bytes())
    }
}

fn case(entry: &Entry, name: String) -> TestCase {
    let (info, outcome) = (&entry.info, &entry.outcome);
    let mut status = match outcome.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => explained(TestCaseStatus::non_success(NonSuccessKind::Failure), &entry.message()),
        // A proposal is neither green nor a failure of the command.
        Status::Skipped | Status::Proposed => explained(TestCaseStatus::skipped(), &entry.message()),
    };
    if outcome.flaky && outcome.status == Status::Passed {
        let mut earlier = TestRerun::new(NonSuccessKind::Failure);
        earlier.set_type("flaky").set_message(printable(&outcome.notes.join("; ")));
        status.add_rerun(earlier);
    }
    let steps = entry.steps().map(|(step, done)| format!("{} {} ... {}", step.keyword, step.text, done.status.word()));
    let notes = outcome.notes.iter().map(|note| format!("note: {note}"));

    let mut case = TestCase::new(printable(&name), status);
    case.set_classname(printable(&info.feature))
        .set_time(Duration::from_millis(outcome.duration_ms))
        .set_system_out(printable(&steps.chain(notes).collect::<Vec<_>>().join("\n")));
    case.extra.insert("file".into(), printable(&info.feature).into());
    case.extra.insert("line".into(), info.line.to_string().into());
    case
}

fn explained(mut status: TestCaseStatus, text: &str) -> TestCaseStatus {
    let text = printable(text);
    status.set_message(text.lines().next().unwrap_or_default()).set_description(&text);
    status
}
