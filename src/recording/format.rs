//! What a recording holds.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer, ser::Error};

use crate::page::{Action, Check};

/// The version that this build writes.
pub(crate) const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recording {
    pub format: u32,
    pub scenario: String,
    /// It wrote to an app that cannot be reset, so it was not run a second time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unverified: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<StateChange>,
    /// The names that controls had before a heal, by which `check` finds absences that can no longer fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    pub steps: Vec<RecordedStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordedStep {
    /// With its keyword.
    #[serde(alias = "part")]
    pub step: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doc_string: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Vec<Vec<String>>>,
    /// Why there is nothing to do or expect: `code` or `configuration` carries it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The steps that the configuration puts first or in its place, such as a person's sign-in.
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "as_parts")]
    pub parts: Vec<RecordedStep>,
    #[serde(default, rename = "do", skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    #[serde(default, rename = "expect", skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
}

/// Writes `- part:`, so that a file has one `- step:` for each step of its scenario.
fn as_parts<S: Serializer>(parts: &[RecordedStep], serializer: S) -> Result<S::Ok, S::Error> {
    let mut parts = serde_json::to_value(parts).map_err(S::Error::custom)?;
    for part in parts.as_array_mut().into_iter().flatten().filter_map(serde_json::Value::as_object_mut) {
        let text = part.shift_remove("step").unwrap_or_default();
        part.shift_insert(0, "part".into(), text);
    }
    parts.serialize(serializer)
}

/// What a scenario does to the app's own account of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StateChange {
    /// The new value at each JSON Pointer that changed. Null means that it was removed.
    pub changes: IndexMap<String, serde_json::Value>,
    /// Pointers whose values vary between runs. `*` stands for any one segment.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
}

/// A healed recording that waits for a person's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Proposal {
    pub format: u32,
    pub scenario: String,
    pub feature: String,
    pub changes: Vec<Change>,
    /// The recording that it would replace, as a path from the recordings folder.
    pub recording: String,
    /// That recording's [`Recording::digest`] when this was made.
    pub made_from: String,
    pub proposed: Recording,
}

/// A proposal's account of one changed step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Change {
    pub step: String,
    /// The actions and checks that go, one to a line.
    pub before: Vec<String>,
    /// Those that come in their place.
    pub after: Vec<String>,
    /// Why the agent believes that they do the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runners_up: Vec<String>,
    /// Whether the same writes were sent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub effects: String,
    /// Whether the app's state ended the same.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub state: String,
    /// Why this one deserves a closer reading.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
    /// The old and new name of a renamed control.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed: Option<(String, String)>,
    /// The step as it should now read, where it quotes the old name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggested_step: Option<String>,
    /// Checks across the suite that the old name is absent, which would now pass for ever.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub absence_checks: Vec<String>,
}
