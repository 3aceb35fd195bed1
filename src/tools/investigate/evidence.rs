//! What one trial did and saw. No text here holds a secret.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::ledger::Record;
use crate::event::Failure;

/// One pass from a reset, with some steps left out.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Trial {
    /// From 1, in the order in which they ran.
    pub number: usize,
    /// From 1. An instruction that changes the question starts the next.
    pub comparison: usize,
    pub title: String,
    /// What it can show, said before it ran.
    pub purpose: String,
    pub left_out: Vec<String>,
    pub outcome: Ending,
    pub reason: String,
    pub failure: Option<Failure>,
    /// Those that it got to.
    pub steps: Vec<Seen>,
    pub requests: Vec<Exchange>,
    /// The index in `requests` of the one that is compared.
    pub submitted: Option<usize>,
    /// The values that its steps noted from the page.
    pub noted: IndexMap<String, String>,
    /// What its JSON responses were taken to mean. The verdict never reads this.
    pub records: Vec<Record>,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Passed,
    /// In the way that is being investigated.
    Failed,
    /// It could not be carried out, or it failed in another way.
    #[default]
    Unresolved,
}

/// A step, and the page after it.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Seen {
    /// Its index in the whole scenario.
    pub step: usize,
    pub text: String,
    pub actions: Vec<String>,
    pub url: String,
    pub page: String,
    pub duration_ms: u64,
}

/// A request and its response.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Exchange {
    /// The index of the step whose action caused it.
    pub step: usize,
    pub action: String,
    /// Its method and path, without ids: the same for the same request in another trial.
    pub signature: String,
    pub url: String,
    pub writes: bool,
    /// A click, a key or a choice caused it, and not typing or the opening of an address.
    pub deliberate: bool,
    pub body: Option<String>,
    /// The fields of its body and its query.
    pub data: Value,
    pub status: Option<u16>,
    pub error: Option<String>,
    /// Kept if it is JSON.
    pub response: Option<Value>,
    /// Counts up as responses end.
    pub finished: Option<usize>,
}

impl Ending {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unresolved => "unresolved",
        }
    }
}

impl Exchange {
    pub fn accepted(&self) -> bool {
        self.status.is_some_and(|status| status < 400)
    }
}

impl Trial {
    pub fn submission(&self) -> Option<&Exchange> {
        self.requests.get(self.submitted?)
    }

    /// The text of the page just before step number `step`.
    pub fn page_before(&self, step: usize) -> &str {
        self.steps.iter().rfind(|seen| seen.step < step).map_or("", |seen| &seen.page)
    }
}
