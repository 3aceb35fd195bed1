//! Failures and proposals as plain text, the same in every report.

use crate::event::{Failure, FailureKind, Outcome, ScenarioInfo};

/// The width of `  looked for:  `.
const MARGIN: usize = 15;
/// How many console errors, and how many failed requests, are worth a place beside the failure.
const CLUES: usize = 3;

/// The line of the step that failed, or else of the scenario.
pub(crate) fn line(info: &ScenarioInfo, failure: &Failure) -> usize {
    failure.step.and_then(|step| info.steps.get(step)).map_or(info.line, |step| step.line)
}

/// What went wrong, where, what was looked for, what was there, and what to run next.
pub(crate) fn describe(info: &ScenarioInfo, failure: &Failure) -> String {
    let lead = if failure.kind == FailureKind::Refused { "retake did not understand this step: " } else { "" };
    let mut text = format!("{lead}{}\n  --> {}:{}", failure.message, info.feature, line(info, failure));
    let step = failure.step.and_then(|step| info.steps.get(step));
    field(&mut text, "step", step.map(|step| format!("{} {}", step.keyword, step.text)));
    field(&mut text, "looked for", &failure.looked_for);
    field(&mut text, "found", &failure.found);
    if let Some(evidence) = &failure.evidence {
        field(
            &mut text,
            "console",
            evidence.console_errors.iter().filter_map(|error| error.lines().next()).take(CLUES),
        );
        field(&mut text, "requests", evidence.failed_requests.iter().take(CLUES));
    }
    field(&mut text, "next", &failure.next);
    text
}

/// What a heal would change, and where it waits.
pub(crate) fn proposal(outcome: &Outcome) -> String {
    let mut text = String::from("a fix is waiting for approval");
    if let Some(path) = &outcome.wrote {
        text += &format!("\n  --> {}", path.display());
    }
    for change in &outcome.changes {
        field(&mut text, "step", [&change.step]);
        field(&mut text, "was", &change.before);
        field(&mut text, "becomes", &change.after);
        field(&mut text, "caution", &change.cautions);
    }
    field(&mut text, "next", ["retake review"]);
    text
}

fn field(text: &mut String, label: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
    let mut margin = format!("  {label}:");
    for value in values {
        for line in value.as_ref().lines() {
            *text += &format!("\n{margin:MARGIN$}{line}");
            margin.clear();
        }
    }
}
