//! From the file, a profile, the environment and the command line, to each worker's settings.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::{
    Config, Error, Secrets,
    environment::{Environment, Lookup, with_variables},
};
use crate::plumbing::{files, log, yaml};

pub(crate) const FILE: &str = "retake.yaml";
const LARGEST_FILE: u64 = 1 << 20;
const MOST_WORKERS: usize = 256;
/// Stands in for `base_url` when no app is needed.
const NOWHERE: &str = "http://app.invalid";

/// From the command line. They win over `RETAKE_PROFILE` and `RETAKE_BASE_URL`, which win over the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub profile: Option<String>,
    pub base_url: Option<String>,
}

type Keys = Map<String, Value>;

impl Config {
    /// The settings for a run that needs the app.
    pub fn load(folder: impl AsRef<Path>, overrides: &Overrides) -> Result<Self, Error> {
        read(folder.as_ref(), overrides, &|name| std::env::var(name).ok(), false)
    }

    /// As [`Config::load`], but secrets and environment variables may be unset, and the file may be missing.
    pub fn load_offline(folder: impl AsRef<Path>, overrides: &Overrides) -> Result<Self, Error> {
        read(folder.as_ref(), overrides, &|name| std::env::var(name).ok(), true)
    }

    /// The defaults, for an app at this address.
    #[cfg(test)]
    pub fn for_url(root: impl Into<PathBuf>, base_url: url::Url) -> Self {
        let defaults: Self =
            yaml::from_tree(serde_json::json!({ "base_url": NOWHERE })).expect("every other key has a default");
        Self { base_url, ..defaults }.placed(root.into())
    }

    fn placed(mut self, root: PathBuf) -> Self {
        self.root = std::path::absolute(&root).unwrap_or(root);
        self.deciders.embedded.folder = self.deciders.embedded.folder.take().map(|folder| self.root.join(folder));
        self.browser.app_origin = Some(self.base_url.clone());
        self.origins = self.origins.into_iter().map(|entry| super::validate::origin(&entry).unwrap_or(entry)).collect();
        let variables = self.fresh_variables();
        let login = self.browser.basic_auth.iter_mut().flat_map(|login| [&mut login.username, &mut login.password]);
        for value in login.chain(self.browser.headers.values_mut()) {
            *value = with_variables(value, &variables);
        }
        self
    }

    fn is_same_site(&self, other: &Self) -> bool {
        self.base_url == other.base_url && self.variables == other.variables
    }

    /// Equal for two workers, or two runs, that would use the same data.
    pub fn identity(&self) -> String {
        let Some((post, headers)) = self.reset.as_ref().and_then(|reset| Some((reset.post.as_ref()?, &reset.headers)))
        else {
            return format!("{} {:?}", self.base_url, self.variables);
        };
        let reset = format!("{} {headers:?}", self.url(post).map_or_else(|_| post.clone(), String::from));
        let named: Vec<_> = self.variables.iter().filter(|(name, _)| reset.contains(&format!("${name}"))).collect();
        format!("{reset} {named:?}")
    }
}

pub(super) fn read(root: &Path, overrides: &Overrides, lookup: Lookup, offline: bool) -> Result<Config, Error> {
    let given = |flag: &Option<String>, name| flag.clone().or_else(|| lookup(name).filter(|value| !value.is_empty()));
    let (profile, base_url) =
        (given(&overrides.profile, "RETAKE_PROFILE"), given(&overrides.base_url, "RETAKE_BASE_URL"));
    let source = match files::read_text(&root.join(FILE), LARGEST_FILE) {
        Ok(source) => source,
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::Unreadable(error)),
        Err(_) if root.join("retake.yml").exists() => {
            return Err(Error::Unreadable(std::io::Error::other("the file here is called retake.yml; rename it")));
        }
        Err(_) if offline || base_url.is_some() => String::new(),
        Err(_) => return Err(Error::Missing(root.into())),
    };
    let loader = Loader { root, source: &source, lookup, base_url, profile, offline };
    let config = loader.load()?;
    match config.secrets.unset() {
        unset if unset.is_empty() || offline => Ok(config),
        unset => Err(Error::UnsetSecrets(unset)),
    }
}

#[derive(Clone)]
struct Loader<'a> {
    root: &'a Path,
    source: &'a str,
    lookup: Lookup<'a>,
    base_url: Option<String>,
    profile: Option<String>,
    offline: bool,
}

impl Loader<'_> {
    fn load(&self) -> Result<Config, Error> {
        let plain = |error| self.locate(error, None, &Secrets::default());
        let mut file = yaml::tree(self.source).and_then(|tree| keys(tree, &[])).map_err(plain)?;
        let profiles = keys(file.remove("profiles").unwrap_or_default(), &["profiles"]).map_err(plain)?;
        let with_profile = |name: &str| match profiles.get(name) {
            Some(profile) => keys(profile.clone(), &["profiles", name]).map(|profile| overlay(file.clone(), profile)),
            None if profiles.is_empty() => {
                Err(yaml::Error::at(&[], format!("there are no `profiles`, so none is `{name}`")))
            }
            None => {
                let names = profiles.keys().cloned().collect::<Vec<_>>().join(", ");
                Err(yaml::Error::at(&["profiles"], format!("there is no profile `{name}`; there are {names}")))
            }
        };
        let config = self.team(self.profile.as_deref().map_or(Ok(file.clone()), with_profile).map_err(plain)?)?;
        // A slip in a profile that only CI uses should show on a laptop too.
        for name in profiles.keys().filter(|name| self.profile.as_ref() != Some(name)) {
            let other = Self { profile: Some(name.clone()), offline: true, lookup: &|_| None, ..self.clone() };
            other.team(with_profile(name).map_err(plain)?)?;
        }
        Ok(config)
    }

    fn team(&self, mut file: Keys) -> Result<Config, Error> {
        let plain = |error| self.locate(error, None, &Secrets::default());
        let secrets = self.secrets(&file).map_err(plain)?;
        let build =
            |keys, worker| self.build(keys, worker, &secrets).map_err(|error| self.locate(error, worker, &secrets));
        let Some(workers) = file.remove("workers").filter(|workers| !workers.is_null()) else {
            return build(file, None);
        };
        let mut team: Vec<Config> = Vec::new();
        for (n, own) in self.workers(workers).map_err(plain)?.into_iter().enumerate() {
            let config = build(overlay(file.clone(), own), Some(n))?;
            // As under --base-url. Workers that share an app count as one.
            if !team.iter().any(|other| config.identity() == other.identity() || config.is_same_site(other)) {
                team.push(config);
            }
        }
        Ok(Config { team: team.as_slice().into(), ..team.swap_remove(0) })
    }

    /// The keys that each worker overrides. Never empty.
    fn workers(&self, mut workers: Value) -> Result<Vec<Keys>, yaml::Error> {
        if workers.is_string()
            && !(Environment { lookup: self.lookup, worker: None }).fill(&mut workers).is_empty()
            && self.offline
        {
            workers = 1.into();
        }
        let each = match workers {
            Value::Array(each) => each,
            count => vec![Value::Null; yaml::from_tree(count).unwrap_or(0).min(MOST_WORKERS + 1)],
        };
        if !(1..=MOST_WORKERS).contains(&each.len()) {
            return Err(yaml::Error::at(
                &["workers"],
                format!("expected a number from 1 to {MOST_WORKERS}, or a list"),
            ));
        }
        each.into_iter().map(|own| keys(own, &["workers"])).collect()
    }

    fn secrets(&self, file: &Keys) -> Result<Secrets, yaml::Error> {
        let fault = |message| yaml::Error::at(&["secrets"], message);
        let listed: Option<Secrets> = yaml::from_tree(file.get("secrets").cloned().unwrap_or_default())
            .map_err(|_| fault("expected a list of environment variables' names, as in `[ADMIN_PASSWORD]`".into()))?;
        let listed = listed.unwrap_or_default();
        if !listed.names().iter().all(|name| super::validate::is_name(name)) {
            return Err(fault("list the names of environment variables here, and never their values".into()));
        }
        let values = listed.names().iter().map(|name| (name.clone(), (self.lookup)(name).unwrap_or_default()));
        let secrets = Secrets::new(values).map_err(|cause| fault(cause.to_string()))?;
        let hidden = secrets.clone();
        log::hide(move |line| hidden.redact(line));
        Ok(secrets)
    }

    fn build(&self, mut file: Keys, worker: Option<usize>, secrets: &Secrets) -> Result<Config, yaml::Error> {
        file.extend(self.base_url.clone().map(|url| ("base_url".into(), url.into())));
        // A key with nothing under it is the same as no key.
        file.retain(|_, value| !value.is_null());
        let mut tree = Value::Object(file);
        let unfilled = Environment { lookup: self.lookup, worker }.fill(&mut tree);
        if let Some(error) = unfilled.iter().find(|error| !self.offline || error.message.contains("{worker}")) {
            return Err(error.clone());
        }
        loop {
            if self.offline && tree.get("base_url").is_none() {
                tree["base_url"] = NOWHERE.into();
            }
            let read = yaml::from_tree::<Config>(tree.clone()).and_then(|config| config.validate().map(|()| config));
            let error = match read {
                Ok(config) => {
                    let config = Config { secrets: secrets.clone(), worker: worker.unwrap_or(0), ..config };
                    return Ok(Config { profile: self.profile.clone(), ..config.placed(self.root.into()) });
                }
                Err(error) => error,
            };
            // Offline, a section that makes no sense without its environment variables is left out.
            let section =
                error.path.first().filter(|_| unfilled.iter().any(|unset| unset.path.starts_with(&error.path)));
            if section.and_then(|section| tree.as_object_mut()?.remove(section)).is_none() {
                return Err(error);
            }
        }
    }

    /// Finds the line, in the most specific place that sets the key.
    fn locate(&self, error: yaml::Error, worker: Option<usize>, secrets: &Secrets) -> Error {
        let profile = self.profile.iter().flat_map(|name| ["profiles".into(), name.clone()]).collect::<Vec<String>>();
        let worker = worker.iter().flat_map(|n| ["workers".into(), n.to_string()]).collect::<Vec<String>>();
        let places = [[&profile[..], &worker[..]].concat(), worker, profile, Vec::new()];
        let in_place = |place: Vec<String>| yaml::line_of(self.source, &[place, error.path.clone()].concat());
        let is_overridden = self.base_url.is_some() && error.path == ["base_url"];
        let found = || places.into_iter().filter(|_| !error.path.is_empty() && !is_overridden).find_map(in_place);
        let origin = if is_overridden { " (from --base-url or RETAKE_BASE_URL)" } else { "" };
        Error::Invalid { line: error.line.or_else(found), message: secrets.redact(&(error.detail() + origin)) }
    }
}

fn keys(value: Value, path: &[&str]) -> Result<Keys, yaml::Error> {
    match value {
        Value::Object(keys) => Ok(keys),
        Value::Null => Ok(Keys::new()),
        _ => Err(yaml::Error::at(path, "expected keys with values, as in `base_url: http://127.0.0.1:8000`")),
    }
}

/// Maps are merged, `null` removes a key, and anything else replaces it.
fn overlay(mut under: Keys, over: Keys) -> Keys {
    /// Giving one of these drops the others.
    const WAYS: [&str; 6] = ["post", "get", "command", "folder", "request", "steps"];
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (_, Value::Null) => drop(under.shift_remove(&key)),
            (Some(Value::Object(old)), Value::Object(new)) => {
                if WAYS.iter().any(|way| new.contains_key(*way)) {
                    old.retain(|key, _| !WAYS.contains(&key.as_str()) || new.contains_key(key));
                }
                *old = overlay(std::mem::take(old), new);
            }
            (_, value) => drop(under.insert(key, value)),
        }
    }
    under
}

pub(super) fn workers_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["integer", "string", "array"], "minimum": 1, "maximum": MOST_WORKERS, "items": { "$ref": "#" } })
}
