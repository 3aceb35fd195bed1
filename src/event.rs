//! The one stream of events from which all output is made.

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    project::{
        config::Secrets,
        suite::{Scenario, Step},
    },
    recording::Change,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    Record,
    #[default]
    Replay,
    Heal,
}

/// `id` is a scenario's index in `RunStarted`. Its events come in order, between its start and its
/// finish, but those of different scenarios may interleave.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    RunStarted {
        mode: Mode,
        scenarios: Vec<ScenarioInfo>,
    },
    ScenarioStarted {
        id: usize,
    },
    Progress {
        id: usize,
        progress: Progress,
    },
    ScenarioFinished {
        id: usize,
        outcome: Arc<Outcome>,
    },
    /// About the run as a whole.
    Note {
        message: String,
    },
    /// What a slow start is waiting for. Reports do not keep it.
    Waiting {
        message: String,
    },
    /// `error` says why retake could not go on.
    RunFinished {
        duration_ms: u64,
        error: Option<String>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ScenarioInfo {
    /// The feature file's path from the project's folder, with forward slashes.
    pub feature: String,
    pub feature_name: String,
    pub name: String,
    pub line: usize,
    pub tags: Vec<String>,
    pub steps: Vec<StepInfo>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepInfo {
    pub keyword: String,
    pub text: String,
    pub line: usize,
    pub doc_string: Option<String>,
    pub table: Option<Vec<Vec<String>>>,
}

/// What a running scenario is doing. `step` is an index into its steps.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Progress {
    /// A pass through the scenario starts from a reset.
    Pass {
        purpose: Purpose,
    },
    StepStarted {
        step: usize,
    },
    Decided {
        step: usize,
        decision: Decision,
    },
    /// Sent before the action is.
    Acting {
        step: usize,
        action: String,
    },
    StepFinished {
        step: usize,
        outcome: StepOutcome,
    },
    /// A JPEG of the live page, only when someone is watching.
    Frame {
        #[serde(skip)]
        jpeg: Arc<[u8]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Purpose {
    Replaying,
    Recording,
    Healing,
    Verifying,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    #[default]
    Skipped,
    Proposed,
}

/// How a scenario ended. No text in it holds a secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outcome {
    pub status: Status,
    /// One for each step of the scenario.
    pub steps: Vec<StepOutcome>,
    pub failure: Option<Failure>,
    #[serde(skip_serializing_if = "Unread::is_empty")]
    pub unread: Unread,
    /// Warnings and suggestions.
    pub notes: Vec<String>,
    /// The recording or proposal that this run wrote.
    pub wrote: Option<PathBuf>,
    pub changes: Vec<Change>,
    /// The page on which the last change was made, as a PNG.
    #[serde(skip)]
    pub changed_page: Option<Arc<[u8]>>,
    /// It failed, and then passed unchanged.
    pub flaky: bool,
    /// It failed, as its `@expect-failure` tag says it should, and so counts as passed.
    pub expected_failure: bool,
    pub model_calls: u64,
    pub model_tokens: u64,
    pub duration_ms: u64,
    pub times: Times,
}

/// The steps of a failed recording that may need other words or configuration, by index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Unread {
    /// Those that no decider understood, or that could mean several things.
    pub refused: Vec<usize>,
    /// Those that come after a failed action.
    pub untried: Vec<usize>,
    /// The people who can sign in already, and so need no stub.
    pub people: Vec<String>,
}

impl Unread {
    fn is_empty(&self) -> bool {
        self.refused.is_empty() && self.untried.is_empty()
    }
}

/// Where a scenario's time went, in milliseconds. The rest is retake's own.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Times {
    /// Resetting the app and reading its state.
    pub app: f64,
    /// Waiting for the browser to open, load, take input and settle.
    pub browser: f64,
    /// Reading the page.
    pub observe: f64,
    /// Choosing actions and checks, without loading models.
    pub decide: f64,
}

impl Times {
    pub fn since(self, earlier: Self) -> Self {
        Self {
            app: self.app - earlier.app,
            browser: self.browser - earlier.browser,
            observe: self.observe - earlier.observe,
            decide: self.decide - earlier.decide,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StepOutcome {
    pub status: Status,
    pub actions: Vec<ActionOutcome>,
    pub checks: Vec<String>,
    pub decisions: Vec<Decision>,
    pub duration_ms: u64,
    pub times: Times,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ActionOutcome {
    pub action: String,
    /// A PNG of the page after it, when tracing.
    #[serde(skip)]
    pub screenshot: Option<Arc<[u8]>>,
}

/// One choice that the agent made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Decision {
    /// What was being chosen.
    pub question: String,
    /// Best first, eligible or not.
    pub candidates: Vec<Candidate>,
    /// An index into the candidates; none for a refusal.
    pub chosen: Option<usize>,
    /// `rules`, `recording`, `embedded`, a service's name, or `person`.
    pub tier: String,
    /// The questions put to deciders, with their answers and distributions.
    pub exchanges: Vec<serde_json::Value>,
    pub observe_ms: f64,
    pub decide_ms: f64,
    pub total_ms: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Candidate {
    pub label: String,
    /// Its share of the agent's preference, from 0 to 1. Not a probability of being right.
    pub preference: f32,
    /// Why the guard ruled it out.
    pub blocked: Option<String>,
    pub rect: Option<crate::page::Rect>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailureKind {
    /// No recording, or one that is stale or damaged.
    Recording,
    /// A control is not there, or cannot be used.
    Missing,
    Ambiguous,
    #[default]
    Check,
    /// An action did not cause its write, or the app's state ended differently.
    Effect,
    /// The guard stopped it.
    Blocked,
    /// No decider could tell what a step means. That says nothing of the app.
    Refused,
    /// A service or a model could not be used.
    Decider,
    /// The user's own step or hook failed.
    UserStep,
    /// The page crashed or hung, or time ran out.
    Browser,
    /// retake cannot run at all: no browser, the app is down, a reset failed. Ends the run with exit 2.
    Setup,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    /// One line.
    pub message: String,
    /// An index into the scenario's steps.
    pub step: Option<usize>,
    pub looked_for: Option<String>,
    pub found: Vec<String>,
    /// What to do or run next.
    pub next: Option<String>,
    pub evidence: Option<Evidence>,
}

/// The page at the moment of a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Evidence {
    pub url: String,
    /// Its roles and names.
    pub outline: String,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
    /// A PNG with the nearest candidates outlined.
    #[serde(skip)]
    pub screenshot: Option<Arc<[u8]>>,
}

impl Scenario {
    pub fn info(&self) -> ScenarioInfo {
        let step = |step: &Step| {
            let Step { keyword, text, line, doc_string, table, .. } = step.clone();
            StepInfo { keyword, text, line, doc_string, table }
        };
        ScenarioInfo {
            feature: self.feature.clone(),
            feature_name: self.feature_name.clone(),
            name: self.name.clone(),
            line: self.line,
            tags: self.tags.clone(),
            steps: self.steps.iter().map(step).collect(),
        }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Proposed => "proposed",
        }
    }
}

impl Failure {
    /// Whether other words for the step could mend it.
    pub fn is_of_wording(&self) -> bool {
        matches!(self.kind, FailureKind::Refused | FailureKind::Ambiguous)
    }

    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), ..Self::default() }
    }

    /// Its evidence is redacted as it is gathered.
    pub fn redact(&mut self, secrets: &Secrets) {
        let texts =
            [&mut self.message].into_iter().chain(&mut self.looked_for).chain(&mut self.found).chain(&mut self.next);
        texts.for_each(|text| *text = secrets.redact(text));
    }
}

impl Outcome {
    pub fn failed(failure: Failure) -> Self {
        Self { status: Status::Failed, failure: Some(failure), ..Self::default() }
    }

    /// For what was said outside a pass, or added to it afterwards.
    pub fn redact(&mut self, secrets: &Secrets) {
        self.failure.iter_mut().for_each(|failure| failure.redact(secrets));
        let candidates = self.steps.iter_mut().flat_map(|step| &mut step.decisions).flat_map(|it| &mut it.candidates);
        let objections = candidates.filter_map(|candidate| candidate.blocked.as_mut());
        self.notes.iter_mut().chain(objections).for_each(|text| *text = secrets.redact(text));
    }
}
