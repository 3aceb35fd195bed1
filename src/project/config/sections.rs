//! The smaller sections of `retake.yaml`.

use std::{path::PathBuf, time::Duration};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::values::{CommandLine, as_duration, duration, seconds, web_address};

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reset {
    /// A path or URL to send an empty POST to.
    pub post: Option<String>,
    pub command: Option<CommandLine>,
    /// Sent with the request. `$NAME` is a secret or variable.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// The default is 60s.
    #[serde(default = "seconds::<60>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    /// A path or URL that answers with JSON.
    pub get: Option<String>,
    /// A command that prints JSON.
    pub command: Option<CommandLine>,
    /// Sent with the request. `$NAME` is a secret or variable.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// JSON Pointers to the parts that may differ between runs.
    #[serde(default)]
    pub ignore: Vec<String>,
    /// The default is 30s.
    #[serde(default = "seconds::<30>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Serve {
    /// Starts the app, and runs until it is stopped.
    pub command: Option<CommandLine>,
    /// A folder of files, which retake serves at `base_url`.
    pub folder: Option<PathBuf>,
    /// Environment variables for the command.
    #[serde(default)]
    pub env: IndexMap<String, String>,
    /// A path or URL that answers with success once the app is ready. By default, any answer from `base_url` will do.
    pub ready: Option<String>,
    /// How long the app may take to start. The default is 2m.
    #[serde(default = "seconds::<120>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

/// Where the project's files are, from the folder that holds retake.yaml.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Folders {
    pub features: PathBuf,
    pub recordings: PathBuf,
    pub proposals: PathBuf,
}

impl Default for Folders {
    fn default() -> Self {
        Self { features: "features".into(), recordings: "recordings".into(), proposals: "heal-proposals".into() }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Person {
    /// The steps that sign this person in.
    pub sign_in: Vec<String>,
    /// Or a file in which Playwright has saved their session.
    pub storage_state: Option<PathBuf>,
    /// Sign in once, and use that session in later scenarios. Leave it off if `reset` ends sessions.
    pub reuse: bool,
    /// Other names that steps use for this person.
    pub aliases: Vec<String>,
}

impl Person {
    pub fn can_sign_in(&self) -> bool {
        !self.sign_in.is_empty() || self.storage_state.is_some()
    }
}

/// Where the app's emails arrive.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inbox {
    /// The address of Mailpit's web interface.
    #[serde(deserialize_with = "web_address")]
    #[schemars(with = "String")]
    pub mailpit: Url,
    /// How long a step waits for its email. The default is 15s.
    #[serde(default = "seconds::<15>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

/// Your own word on controls. Each entry is a control's name, or a target such as `button "Close"`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct GuardSettings {
    /// Never used, whatever a step or a recording says.
    pub never: Vec<String>,
    /// Harmless, whatever they are called.
    pub safe: Vec<String>,
    /// Used only when a step asks for that.
    pub destructive: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Interruption {
    /// The target that shows it has come up. The default is that of `click`.
    pub when: Option<String>,
    /// The target to click, such as `button "Accept cookies"`.
    pub click: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Timeouts {
    /// How long a step waits for its control, or for its claim to hold. The default is 5s.
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub step: Duration,
    /// For a whole scenario. The default is 5m.
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub scenario: Duration,
    /// How long the agent may search for a way to a goal. The default is 60s.
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub goal: Duration,
    /// For a step in one of the `step_files`. The default is 30s.
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub script: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { step: seconds::<5>(), scenario: seconds::<300>(), goal: seconds::<60>(), script: seconds::<30>() }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct AgentSettings {
    /// The most actions that the agent may take for one goal.
    pub max_actions: usize,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { max_actions: 40 }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct ExploreSettings {
    /// Claims that must hold on every page that `retake explore` reaches.
    pub always: Vec<String>,
    /// Steps that may take effect only once, such as placing an order. It tries each a second time.
    pub once: Vec<String>,
}
