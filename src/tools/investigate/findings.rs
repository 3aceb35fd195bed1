//! The conclusion, which claims no more than the trials showed.

use std::sync::Arc;

use serde::Serialize;

use super::{
    Ending, Trial,
    compare::{Difference, Kind},
    console::Answered,
    lab::{Lab, Steps},
    search::Study,
};
use crate::project::suite::{self, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    RequestBoundary,
    Unresolved,
    NotReproduced,
}

/// What `--json` writes. No text in it holds a secret.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Findings {
    pub verdict: Verdict,
    pub summary: String,
    pub scenario: String,
    pub location: String,
    /// The steps of the minimal scenario, with those that it needs only in order to run.
    pub needed_steps: Vec<String>,
    /// Those of them without which the claim holds.
    pub causal_steps: Vec<String>,
    /// The method and path of the request that was compared.
    pub request: Option<String>,
    /// The number of the trial that it is from.
    pub failing_trial: Option<usize>,
    pub differences: Vec<Difference>,
    pub unknown: Vec<String>,
    /// As a feature file.
    pub minimal_scenario: Option<String>,
    pub instructions: Vec<Answered>,
    /// The one that these findings are about. The trials of earlier ones are history.
    pub comparison: usize,
    pub trials: Vec<Arc<Trial>>,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::RequestBoundary => "request-boundary",
            Self::Unresolved => "unresolved",
            Self::NotReproduced => "not-reproduced",
        }
    }
}

impl Findings {
    pub(super) fn new(lab: &Lab, study: Study) -> Self {
        let scenario = &lab.question.scenario;
        let texts = |steps: &Steps| steps.iter().map(|&at| lab.redact(&scenario.steps[at].text)).collect();
        let request = lab.question.symptom.as_ref().and_then(|symptom| symptom.submission.as_ref());
        let request = request.map(|sent| sent.signature.clone());
        let (verdict, summary, open) = conclude(lab, &study, request.as_deref());
        let minimal = Scenario {
            name: format!("{} (minimal)", scenario.name),
            steps: study.needed.iter().map(|&at| scenario.steps[at].clone()).collect(),
            ..scenario.clone()
        };
        Self {
            verdict,
            summary,
            scenario: lab.redact(&scenario.name),
            location: scenario.location(),
            needed_steps: texts(&study.needed),
            causal_steps: texts(&study.causal),
            request,
            failing_trial: study.failing.as_ref().map(|trial| trial.number),
            unknown: std::iter::once(open).chain(untested(lab, &study)).collect(),
            minimal_scenario: study.minimal.then(|| lab.redact(&suite::write(&minimal))),
            differences: study.differences,
            instructions: lab.answered.clone(),
            comparison: lab.comparison,
            trials: lab.console.trials(),
        }
    }

    pub fn trial(&self, number: usize) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.number == number).map(Arc::as_ref)
    }
}

/// The verdict, what was shown, and the main thing that was not.
fn conclude(lab: &Lab, study: &Study, request: Option<&str>) -> (Verdict, String, String) {
    let unresolved = |shown: String, open: &str| (Verdict::Unresolved, shown, open.into());
    if let Some(reason) = &study.cut_short {
        return unresolved(format!("No conclusion: {reason}."), "Whether any request differs.");
    }
    if let Some(first) = lab.question.first.as_ref().filter(|_| lab.question.symptom.is_none()) {
        if first.outcome == Ending::Passed {
            let open = "Whether it fails at other times, or from another state of the app. It was run once.";
            return (Verdict::NotReproduced, "The scenario passed.".into(), open.into());
        }
        let step = first.failure.as_ref().and_then(|failure| failure.step);
        let place = step.map(|at| format!(" at {}", lab.name(&[at]))).unwrap_or_default();
        let shown = format!("The scenario fails{place}, but not by a claim that is untrue: {}.", first.reason);
        return unresolved(
            shown,
            "Whether its claims hold. `retake record` or `retake heal` says more about this failure.",
        );
    }
    let Some(request) = request else {
        let shown =
            "The failure was reproduced, but no step sent data before the claim, so there is no request to compare.";
        return unresolved(shown.into(), "Whether the page or the server is at fault.");
    };
    if study.causal.is_empty() {
        let shown = format!(
            "The claim held in no trial with one step left out, so {request} has no passing request to compare with."
        );
        return unresolved(shown, "Whether the request, the server or the claim itself is wrong.");
    }
    let spell = |row: &Difference| {
        let [failing, passing] = row.values();
        let how = if matches!(row.kind, Kind::Absent | Kind::Null) { row.kind.word() } else { &failing };
        format!("{} is {how}, where a passing control sends {passing}", row.field)
    };
    let blamed: Vec<_> = study.differences.iter().filter(|row| row.qualifies).map(spell).collect();
    if blamed.is_empty() {
        let shown =
            format!("The failure was reproduced, but the controls support no difference in {request} as its cause.");
        let open = "Where the fault is. It may be on the server, in an earlier request, or in a header or cookie, which are not compared.";
        return unresolved(shown, open);
    }
    let open = "Why the page sends this, and whether the server would do right with the missing value: no request was altered and sent again.";
    (Verdict::RequestBoundary, format!("In {request}, {}.", blamed.join("; ")), open.into())
}

/// The needed steps that no trial showed to be a cause, or not to be one.
fn untested(lab: &Lab, study: &Study) -> Vec<String> {
    let stuck = |at: &&usize| {
        let others = study.needed.iter().copied().filter(|other| other != *at).collect();
        lab.question.runs.get(&others).is_some_and(|runs| runs.iter().any(|trial| trial.outcome == Ending::Unresolved))
    };
    let stuck: Vec<_> = study.needed.iter().filter(stuck).collect();
    let kept: Vec<_> = study.needed.intersection(&lab.kept).collect();
    let premises: Vec<_> = study.needed.intersection(&study.premises).collect();
    let cases = [
        (stuck, "the trial without it was unresolved"),
        (premises, "the claim was not seen to hold without it"),
        (kept, "it was kept at your word"),
    ];
    let cases = cases.into_iter().flat_map(|(steps, why)| steps.into_iter().map(move |at| (at, why)));
    cases.map(|(at, why)| format!("Whether {} plays a part: {why}.", lab.name([at]))).collect()
}
