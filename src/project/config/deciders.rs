//! The `deciders:` key of `retake.yaml`. The doc comments here become the schema's help.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

pub(crate) const SIMILARITY: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// The models that record and heal. Replay uses none.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(rename = "Deciders")]
pub(crate) struct Settings {
    /// With `false`, there are no exact rules and no reuse of recordings, so services get every step.
    pub(crate) rules: bool,
    pub(crate) thresholds: Thresholds,
    pub(crate) embedded: EmbeddedModels,
    /// Asked in order. They are sent steps and page text.
    pub(crate) services: Vec<Service>,
    pub(crate) budget: Budget,
}

impl Default for Settings {
    fn default() -> Self {
        let (thresholds, embedded, services, budget) = Default::default();
        Self { rules: true, thresholds, embedded, services, budget }
    }
}

impl Settings {
    /// Whether some service writes whole replies.
    pub(crate) fn has_writers(&self) -> bool {
        self.services.iter().any(|service| service.kind.writes())
    }

    /// How to use a key that is in the environment, if no service is configured.
    pub(crate) fn unused_key(&self) -> Option<String> {
        let keys = [("ANTHROPIC_API_KEY", "anthropic"), ("OPENAI_API_KEY", "openai")];
        let is_set = |key: &&(&str, &str)| std::env::var(key.0).is_ok_and(|value| !value.trim().is_empty());
        let (variable, kind) = keys.iter().find(is_set).filter(|_| self.services.is_empty())?;
        Some(format!(
            "{variable} is set: to use it, add `deciders: {{ services: [{{ kind: {kind}, model: NAME }}] }}` to retake.yaml"
        ))
    }
}

/// The most that one run may ask of services. A run that reaches it ends.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Budget {
    pub(crate) calls: u64,
    /// Sent and received.
    pub(crate) tokens: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { calls: 2000, tokens: 5_000_000 }
    }
}

/// How sure a decider must be, from 0 to 1. Below that, the next one is asked.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Thresholds {
    /// To pick a control.
    #[schemars(range(min = 0, max = 1))]
    pub(crate) act: f32,
    /// To say that a step is done, or that a claim holds.
    #[schemars(range(min = 0, max = 1))]
    pub(crate) complete: f32,
    /// To say whether a control is destructive.
    #[schemars(range(min = 0, max = 1))]
    pub(crate) destructive: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { act: 0.55, complete: 0.82, destructive: 0.75 }
    }
}

/// The small model that runs inside retake.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct EmbeddedModels {
    /// With `false`, no model is downloaded or loaded.
    pub(crate) enabled: bool,
    /// A sentence embedding model on Hugging Face, as `owner/name` or `owner/name@revision`.
    pub(crate) similarity: String,
    /// Read the model from `FOLDER/owner/name`, and download nothing.
    pub(crate) folder: Option<PathBuf>,
}

impl Default for EmbeddedModels {
    fn default() -> Self {
        Self { enabled: true, similarity: SIMILARITY.to_owned(), folder: None }
    }
}

/// A model behind an HTTP API, or a program.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Service {
    pub(crate) kind: ServiceKind,
    /// The model's name at the service.
    #[serde(default)]
    pub(crate) model: String,
    /// For `command`: the program and its arguments.
    #[serde(default)]
    pub(crate) run: Vec<String>,
    /// The API's base address. The default is that of the API's maker.
    pub(crate) url: Option<Url>,
    /// The environment variable that holds the key. With no `url`, the default is the maker's usual one.
    pub(crate) key_env: Option<String>,
    #[serde(default)]
    pub(crate) limits: Limits,
    /// Seconds to wait for each try. The default is 60.
    pub(crate) timeout: Option<NonZeroU64>,
    /// Further tries when the service is busy or out of reach. The default is 2.
    pub(crate) retries: Option<u8>,
    /// With `false`, a chat model gets no screenshot of a page whose controls have no names.
    pub(crate) screenshots: Option<bool>,
}

/// The API that a service speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ServiceKind {
    SystemOne,
    Openai,
    OpenaiDecisions,
    Anthropic,
    Command,
}

impl ServiceKind {
    /// Whether it writes whole replies. The others pick among options.
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::SystemOne | Self::OpenaiDecisions)
    }
}

/// The most that one request may hold.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Limits {
    /// Options in a question. The service is not asked one that has more.
    pub(crate) options: Option<NonZeroUsize>,
    /// Questions in a request. More are sent in several requests.
    pub(crate) questions: Option<NonZeroUsize>,
    /// Characters of page text. The rest is left out.
    pub(crate) page: Option<NonZeroUsize>,
}
