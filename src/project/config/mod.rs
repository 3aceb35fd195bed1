//! `retake.yaml`, and secrets. The doc comments on keys become the schema's help.

pub(crate) mod browser;
pub(crate) mod deciders;
mod environment;
mod load;
mod secrets;
mod sections;
mod steps;
#[cfg(test)]
mod tests;
mod validate;
mod values;

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    sync::Arc,
    time::SystemTime,
};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};
use url::Url;

pub(crate) use environment::with_variables;
pub(crate) use load::{FILE, Overrides};
pub(crate) use secrets::Secrets;
pub(crate) use sections::{
    AgentSettings, ExploreSettings, Folders, GuardSettings, Inbox, Interruption, Person, Reset, Serve, State, Timeouts,
};
pub(crate) use steps::{Hook, Hooks, Request, StepDefinition, StepPattern};
pub(crate) use values::CommandLine;

/// Marks what a person has yet to write in a stub.
pub(crate) const TODO: &str = "TODO";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("there is no {FILE} in {}; run `retake init` to write one, or pass --base-url", .0.display())]
    Missing(PathBuf),
    #[error("cannot read {FILE}: {0}")]
    Unreadable(std::io::Error),
    #[error("{FILE}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Invalid { line: Option<usize>, message: String },
    #[error("{FILE} lists secrets that are not set in the environment: {}", .0.join(", "))]
    UnsetSecrets(Vec<String>),
    #[error("`{address}` is not a path or a URL: {cause}")]
    Address { address: String, cause: url::ParseError },
}

/// The settings of a retake project.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "retake.yaml")]
pub(crate) struct Config {
    /// The folder that holds the file.
    #[serde(skip)]
    pub root: PathBuf,
    /// Where every scenario starts, with no cookies.
    #[serde(deserialize_with = "values::web_address")]
    #[schemars(with = "String")]
    pub base_url: Url,
    /// Puts the app back to a known state, before each scenario.
    pub reset: Option<Reset>,
    /// The app's own account of itself, as JSON.
    pub state: Option<State>,
    /// Starts the app, unless it answers already.
    pub serve: Option<Serve>,
    /// Environment variables whose values are typed but never written. A step says `$NAME`.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub secrets: Secrets,
    /// Values that a step uses as `$NAME`. `{unique}` in one is new for each run of a scenario.
    #[serde(default)]
    pub variables: IndexMap<String, String>,
    /// One-time codes that a step uses as `$NAME`, each with the secret that holds its key, as in `CODE: $KEY`.
    #[serde(default)]
    pub totp: IndexMap<String, String>,
    /// Where the app's emails arrive.
    pub inbox: Option<Inbox>,
    #[serde(default)]
    pub folders: Folders,
    /// Who "the manager" is, and how they sign in.
    #[serde(default)]
    pub people: IndexMap<String, Person>,
    /// The path or URL of each page that steps name.
    #[serde(default)]
    pub pages: IndexMap<String, String>,
    /// Your own steps, by pattern: text with `{name}` placeholders, or a regular expression that starts with `^`.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, StepDefinition>")]
    pub steps: IndexMap<StepPattern, StepDefinition>,
    /// JavaScript or TypeScript files whose default export maps patterns to functions.
    #[serde(default)]
    pub step_files: Vec<String>,
    #[serde(default)]
    pub hooks: Hooks,
    /// Origins besides that of `base_url` that the browser may go to.
    #[serde(default)]
    pub origins: Vec<String>,
    #[serde(default)]
    pub guard: GuardSettings,
    /// Things that come up at any time and are clicked away, such as a cookie banner.
    #[serde(default)]
    pub interruptions: Vec<Interruption>,
    #[serde(default)]
    pub timeouts: Timeouts,
    #[serde(default)]
    pub agent: AgentSettings,
    #[serde(default)]
    pub browser: browser::Settings,
    #[serde(default)]
    pub deciders: deciders::Settings,
    #[serde(default)]
    pub explore: ExploreSettings,
    /// With no `reset` or `state`: `true` says that scenarios may run at once, and `false` forbids it even under `--jobs`.
    pub parallel: Option<bool>,
    /// Gives each worker its own app: a number, with `{worker}` in other values, or a list of keys to override.
    #[serde(default, rename = "workers")]
    #[schemars(schema_with = "load::workers_schema")]
    _workers: IgnoredAny,
    /// Keys to override, by the name that `--profile` or `RETAKE_PROFILE` gives.
    #[serde(default, rename = "profiles")]
    #[schemars(with = "IndexMap<String, Config>")]
    _profiles: IgnoredAny,
    /// The one in use.
    #[serde(skip)]
    pub profile: Option<String>,
    /// Which worker these settings are for, from 0.
    #[serde(skip)]
    pub worker: usize,
    /// Each worker's settings, when they have an app each.
    #[serde(skip)]
    team: Arc<[Config]>,
}

/// The JSON Schema of `retake.yaml`.
pub(crate) fn schema() -> serde_json::Value {
    let mut schema = schemars::schema_for!(Config);
    // Profiles and workers use the same schema, and `base_url` may come from any of them.
    schema.remove("required");
    schema.to_value()
}

impl Config {
    /// The settings of worker `n`, counting from 0.
    pub fn for_worker(&self, n: usize) -> Self {
        match n.checked_rem(self.team.len()) {
            Some(n) => Self { team: self.team.clone(), ..self.team[n].clone() },
            None => Self { worker: n, ..self.clone() },
        }
    }

    /// Whether scenarios may run at the same time.
    pub fn isolated(&self) -> bool {
        self.max_workers() > 1
    }

    /// Whether they should without being asked to. A shared server may hold data that retake cannot see.
    pub fn prefers_parallel(&self) -> bool {
        let is_folder = self.serve.as_ref().is_some_and(|serve| serve.folder.is_some());
        self.isolated() && (self.parallel == Some(true) || !self.team.is_empty() || is_folder)
    }

    /// The most scenarios that may run at once; `usize::MAX` if nothing limits it.
    pub fn max_workers(&self) -> usize {
        match self.team.len() {
            0 if self.takes_turns() => 1,
            0 => usize::MAX,
            workers => workers,
        }
    }

    /// Whether two scenarios on this one app would disturb each other.
    pub fn takes_turns(&self) -> bool {
        self.reset.is_some() || self.state.is_some() || self.parallel == Some(false) || !self.team.is_empty()
    }

    /// A path is taken to be under `base_url`'s own path, unless it starts with that already.
    pub fn url(&self, path_or_url: &str) -> Result<Url, Error> {
        let (address, prefix) = (path_or_url.trim(), self.prefix());
        let mut folder = self.base_url.clone();
        folder.set_path(&format!("{prefix}/"));
        let joined = match address.strip_prefix('/') {
            _ if address.is_empty() || address.starts_with(['?', '#']) => self.base_url.join(address),
            Some(rest) if !rest.starts_with('/') && below(address, prefix).is_none() => {
                folder.join(&format!("./{rest}"))
            }
            _ => folder.join(address),
        };
        joined.map_err(|cause| Error::Address { address: address.into(), cause })
    }

    /// The inverse of [`Config::url`]: a path that also holds under another `base_url`, where there is one.
    pub fn path_of(&self, url: &Url) -> String {
        let whole = &url[url::Position::BeforePath..];
        let climb = "/..".repeat(self.prefix().matches('/').count());
        let paths = [below(whole, self.prefix()).unwrap_or_default().to_owned(), whole.into(), climb + whole];
        let leads_back = |path: &String| path.starts_with('/') && self.url(path).is_ok_and(|back| back == *url);
        paths.into_iter().find(leads_back).unwrap_or_else(|| url.to_string())
    }

    /// `base_url`'s path, without a file name or a last slash.
    pub fn prefix(&self) -> &str {
        let is_file = |name: &str| name.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        match self.base_url.path().rsplit_once('/') {
            Some((folder, last)) if last.is_empty() || is_file(last) => folder,
            _ => self.base_url.path(),
        }
    }

    /// Secrets and variables by name, with `{unique}` new for each call.
    pub fn fresh_variables(&self) -> IndexMap<String, String> {
        let random = RandomState::new().hash_one((SystemTime::now(), std::process::id()));
        // Letters only, so that it suits a name, a slug and an email address alike.
        let unique: String = (0..10).map(|place| char::from(b'a' + (random / 26_u64.pow(place) % 26) as u8)).collect();
        let variables = self.variables.iter().map(|(name, value)| (name.clone(), value.replace("{unique}", &unique)));
        variables.chain(self.secrets.pairs()).collect()
    }
}

/// What follows `prefix` in `path`, if it starts with those whole segments.
fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    path.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
}

/// Shows little, because `${NAME}` can put a secret into any value.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("root", &self.root).field("secrets", &self.secrets).finish_non_exhaustive()
    }
}
