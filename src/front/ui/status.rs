//! A scenario's status: from its files and its latest result, whoever wrote them.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use serde::Serialize;
use serde_json::Value;

use crate::{project::suite::Scenario, recording::Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Running,
    /// It needs recording.
    Missing,
    Failed,
    Proposed,
    Passed,
    Idle,
}

/// What the project's files say of a scenario.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OnDisk {
    pub needs_recording: bool,
    pub has_proposal: bool,
    /// In this dashboard or anywhere else.
    pub failed_last: bool,
    pub fingerprint: u64,
}

/// Changes with a scenario's steps, its recording and its proposal.
pub(super) fn fingerprint(root: &Path, store: &Store, scenario: &Scenario) -> u64 {
    let mut hasher = DefaultHasher::new();
    scenario.steps.iter().for_each(|step| (&step.text, &step.table, &step.doc_string).hash(&mut hasher));
    let files = [Some(store.path(scenario)), store.waiting(scenario)];
    files.map(|path| path.and_then(|path| std::fs::read(root.join(path)).ok())).hash(&mut hasher);
    hasher.finish()
}

impl OnDisk {
    /// Whether a result of this dashboard's has not been overtaken. The list of failures is written as a run ends.
    pub fn agrees_with(&self, result: &Value, is_idle: bool) -> bool {
        let is_red = result["status"] == "failed" || result["status"] == "proposed";
        result["status"] == "running"
            || result["fingerprint"] == self.fingerprint && (!is_idle || is_red == self.failed_last)
    }

    pub fn status(&self, result: &Value) -> Status {
        // A proposal answers a control or a text that has changed, and not a failure of another kind since.
        let is_answered =
            result["failure"]["kind"].as_str().is_none_or(|kind| matches!(kind, "missing" | "ambiguous" | "check"));
        match result["status"].as_str() {
            Some("running") => Status::Running,
            Some("passed") => Status::Passed,
            Some("failed") if !self.has_proposal || !is_answered => Status::Failed,
            _ if self.needs_recording => Status::Missing,
            _ if self.has_proposal => Status::Proposed,
            _ if self.failed_last => Status::Failed,
            _ => Status::Idle,
        }
    }
}
