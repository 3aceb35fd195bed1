//! Groups of arguments that several commands take.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::{ValueEnum, ValueHint};

use super::Result;
use crate::{
    project::{
        config::{self, Config, Overrides, browser},
        suite::{self, Scenario, Selection},
    },
    report::{self, CucumberJson, Github, HtmlReport, Json, Junit, Reports, Stream, Terminal, json::Shard},
    runner::last_failed,
};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Project")]
pub(super) struct Project {
    /// Use this profile of retake.yaml
    #[arg(long, global = true, value_name = "NAME", display_order = 900)]
    profile: Option<String>,
    /// Run against this address instead of `base_url`
    #[arg(long, global = true, value_name = "URL", value_hint = ValueHint::Url, display_order = 901)]
    pub base_url: Option<String>,
    /// Use this browser instead of `browser.name`
    #[arg(long, global = true, value_name = "NAME", env = browser::VARIABLE, ignore_case = true, display_order = 902)]
    pub browser: Option<browser::Name>,
}

impl Project {
    /// The flags that give another retake the same project.
    pub fn arguments(&self) -> Vec<String> {
        let browser = self.browser.and_then(|name| Some(name.to_possible_value()?.get_name().to_owned()));
        let flags = [("profile", &self.profile), ("base-url", &self.base_url), ("browser", &browser)];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?))).collect()
    }

    /// Reads `retake.yaml` in the current folder.
    pub fn load(&self) -> Result<Config> {
        self.finish(Config::load(std::env::current_dir()?, &self.overrides()))
    }

    /// The settings, and where to start, for a command with `--url`.
    pub fn load_at(&self, address: Option<&str>) -> Result<(Config, Option<url::Url>)> {
        let (config, start) =
            crate::tools::task::locate(&std::env::current_dir()?, &self.overrides(), address).map_err(explain)?;
        Ok((self.finish(Ok(config))?, start))
    }

    /// The settings with `--url`, if given, in place of `base_url`.
    pub fn load_against(&self, url: Option<&str>) -> Result<Config> {
        let base_url = url.map(String::from).or(self.base_url.clone());
        self.finish(Config::load(std::env::current_dir()?, &Overrides { base_url, ..self.overrides() }))
    }

    /// For a command that works on recordings. Other environment variables must be set, as they may name its folders.
    pub fn load_without_secrets(&self) -> Result<Config> {
        match Config::load(std::env::current_dir()?, &self.overrides()) {
            Err(config::Error::UnsetSecrets(_)) => self.load_offline(),
            other => self.finish(other),
        }
    }

    /// For a command that needs no app, and so no secrets.
    pub fn load_offline(&self) -> Result<Config> {
        Ok(Config::load_offline(std::env::current_dir()?, &self.overrides())?)
    }

    fn finish(&self, loaded: std::result::Result<Config, config::Error>) -> Result<Config> {
        let mut config = loaded.map_err(explain)?;
        config.browser.choose(self.browser);
        Ok(config)
    }

    pub fn overrides(&self) -> Overrides {
        Overrides { profile: self.profile.clone(), base_url: self.base_url.clone() }
    }
}

/// Inside a project, the usual advice to run `init` would start a second one.
fn explain(error: config::Error) -> Box<dyn std::error::Error> {
    match &error {
        config::Error::Missing(folder) => project_above(folder).map_or(error.into(), Into::into),
        _ => error.into(),
    }
}

/// Where to go, if this folder is not a project but lies in one.
pub(super) fn project_above(folder: &Path) -> Option<String> {
    let project = folder.ancestors().find(|it| it.join(config::FILE).is_file()).filter(|&it| it != folder)?;
    Some(format!("there is no {} here; run retake in {}, which has one", config::FILE, project.display()))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub(super) struct Select {
    /// Feature files or folders; with a line, the scenario at that line
    #[arg(value_name = "PATH[:LINE]", value_hint = ValueHint::AnyPath)]
    paths: Vec<String>,
    /// Only scenarios whose name matches
    #[arg(long, short, value_name = "REGEX")]
    name: Option<String>,
    /// Only scenarios whose tags match, as in "@smoke and not @slow"
    #[arg(long, short, value_name = "EXPR")]
    tags: Option<String>,
    /// Only the Kth of N parts of the selection
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Only scenarios that failed when they last ran
    #[arg(long)]
    last_failed: bool,
}

impl Select {
    pub fn load(&self, config: &Config) -> Result<Vec<Scenario>> {
        let (paths, name, tags) = (self.paths.clone(), self.name.clone(), self.tags.clone());
        let mut scenarios = suite::load(config, &Selection { paths, name, tags, shard: self.shard })?;
        if self.last_failed {
            last_failed::keep_only(config, &mut scenarios);
        }
        Ok(scenarios)
    }

    /// Like [`Select::load`], but an empty selection is an error.
    pub fn load_some(&self, config: &Config) -> Result<Vec<Scenario>> {
        let scenarios = self.load(config)?;
        let filtered = !self.paths.is_empty() || self.name.is_some() || self.tags.is_some();
        let why = match self.shard {
            _ if !scenarios.is_empty() => return Ok(scenarios),
            _ if self.last_failed => "none failed when it last ran".into(),
            Some((k, n)) => format!("shard {k} of {n} is empty"),
            None if self.tags.as_ref().is_some_and(|tags| !tags.contains('@')) => {
                "none matches; write each tag with its @, as in --tags @smoke".into()
            }
            None if filtered => "none matches; `retake list` shows them all".into(),
            None => "the features folder has none; `retake init` writes an example".into(),
        };
        Err(format!("no scenario was selected: {why}").into())
    }
}

fn shard(text: &str) -> std::result::Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
    numbers.filter(|&(k, n)| (1..=n).contains(&k)).ok_or("expected K/N with K from 1 to N, such as 2/4".into())
}

pub(super) fn from_one(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number from 1")
}

/// A path or a web address. `localhost:3000` is neither: it reads as a URL whose scheme is `localhost`.
pub(super) fn address(text: &str) -> std::result::Result<String, &'static str> {
    match url::Url::parse(text.trim()) {
        Ok(url) if !matches!(url.scheme(), "http" | "https") => {
            Err("a whole address starts with http:// or https://, as in http://localhost:3000")
        }
        _ => Ok(text.into()),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Browser")]
pub(super) struct Window {
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    /// Pause this long before each input
    #[arg(long, value_name = "MILLISECONDS")]
    slow_motion: Option<u64>,
}

impl Window {
    pub fn apply(&self, config: &mut Config) {
        config.browser.headed |= self.headed;
        if let Some(pause) = self.slow_motion {
            config.browser.slow_motion = pause;
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct Output {
    /// Write the results as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the results as Cucumber JSON
    #[arg(long, value_name = "FILE")]
    cucumber_json: Option<PathBuf>,
    /// Write an HTML report in this folder
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    /// Show each step, with its actions and checks
    #[arg(long, short)]
    verbose: bool,
}

impl Output {
    /// `spin` allows a spinner, which would draw over a prompt.
    pub fn reports(&self, shard: Option<Shard>, spin: bool) -> Reports {
        let stream = stream_beside([&self.json, &self.junit, &self.cucumber_json].into_iter().flatten());
        Reports::default()
            .with(Some(Terminal::new(stream, self.verbose, spin)))
            .with(Github::detect(stream))
            .with(self.json.clone().map(|path| Json { path, shard }))
            .with(self.junit.clone().map(Junit))
            .with(self.cucumber_json.clone().map(CucumberJson))
            .with(self.report.clone().map(HtmlReport::new))
    }
}

/// Where to talk, given that one of these reports may go to standard output.
pub(super) fn stream_beside(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Stream {
    if files.into_iter().any(|file| report::is_stdout(file.as_ref())) { Stream::Err } else { Stream::Out }
}
