//! The steps that the user wrote in JavaScript or TypeScript. One Node process runs all those of a worker.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{ChildStdin, ChildStdout},
    sync::Mutex,
};

use super::process::Process;
use crate::{
    page::driver::DevTools,
    plumbing::files,
    project::config::{CommandLine, Config, StepPattern},
};

/// As in `host.mjs`.
const MARK: &str = "\u{1e}retake ";
const LOADING: Duration = Duration::from_secs(60);
/// For Playwright to connect, and for the host to say where a step hangs.
const GRACE: Duration = Duration::from_secs(20);

/// No message holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("`step_files` cannot be loaded: {0}")]
    Load(String),
    /// What the step threw, then its stack and what it printed.
    #[error("{0}")]
    Failed(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Patterns(Vec<String>),
    Remembered(Map<String, Value>),
    Error(String),
}

pub(super) struct Scripts {
    config: Arc<Config>,
    pub patterns: Vec<StepPattern>,
    /// `None` after a step has failed, since that step may still be running.
    host: Mutex<Option<Host>>,
}

struct Host {
    process: Process,
    orders: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Scripts {
    /// Needs Node only if there are step files.
    pub async fn load(config: Arc<Config>) -> Result<Self, Error> {
        if config.step_files.is_empty() {
            return Ok(Self { config, patterns: Vec::new(), host: Mutex::default() });
        }
        let (host, sources) = Host::start(&config).await?;
        let read = |source: String| {
            StepPattern::try_from(source.clone()).map_err(|why| Error::Load(format!("in `{source}`, {why}")))
        };
        let patterns = sources.into_iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self { config, patterns, host: Mutex::new(Some(host)) })
    }

    /// Runs the step of that pattern, and gives all that is remembered after it.
    pub async fn run(&self, index: usize, mut order: Value, page: &DevTools) -> Result<Map<String, Value>, Error> {
        let (config, mut idle) = (&self.config, self.host.lock().await);
        let mut host = match idle.take() {
            Some(host) => host,
            None => match Host::start(config).await? {
                (host, sources) if sources.iter().eq(self.patterns.iter().map(|it| &it.source)) => host,
                _ => return Err(Error::Load("their patterns changed during the run".into())),
            },
        };
        order["index"] = index.into();
        order["devtools"] = json!({ "url": page.url, "target": page.target });
        order["timeout"] = json!(config.timeouts.script.as_millis());
        order["wait"] = json!(config.timeouts.step.as_millis());
        host.process.clear_log();
        // If Node has ended, the missing reply says so.
        let _ = host.orders.write_all(format!("{order}\n").as_bytes()).await;
        match host.reply(config.timeouts.script + GRACE).await {
            Reply::Remembered(values) => {
                *idle = Some(host);
                Ok(values)
            }
            other => Err(Error::Failed(host.trouble(other, config).await.replace(&page.url, "the browser"))),
        }
    }
}

impl Host {
    /// With the patterns of its steps.
    async fn start(config: &Config) -> Result<(Self, Vec<String>), Error> {
        if let Some(missing) = config.step_files.iter().find(|file| !config.root.join(file).is_file()) {
            return Err(Error::Load(format!("there is no file {missing}")));
        }
        let script = files::scratch(&config.root).map(|folder| folder.join("step-host.mjs"));
        let script = script
            .and_then(|path| files::write_atomically(&path, include_bytes!("host.mjs")).map(|()| path))
            .map_err(|cause| Error::Load(format!("cannot write under .retake/: {cause}")))?;
        let arguments = [script.to_string_lossy().into_owned()].into_iter().chain(config.step_files.clone()).collect();
        let line = CommandLine { program: "node".into(), arguments };
        let (process, orders, replies) =
            Process::converse(config, &line).map_err(|fault| Error::Load(fault.to_string()))?;
        let mut host = Self { process, orders, replies: BufReader::new(replies).lines() };
        match host.reply(LOADING).await {
            Reply::Patterns(sources) => Ok((host, sources)),
            other => Err(Error::Load(host.trouble(other, config).await)),
        }
    }

    async fn reply(&mut self, limit: Duration) -> Reply {
        let next = async {
            while let Ok(Some(line)) = self.replies.next_line().await {
                if let Some(reply) = line.strip_prefix(MARK) {
                    return serde_json::from_str(reply).unwrap_or_else(|cause| Reply::Error(cause.to_string()));
                }
            }
            Reply::Error("Node ended before it was done".into())
        };
        tokio::time::timeout(limit, next).await.unwrap_or(Reply::Error(format!("Node was silent for {limit:?}")))
    }

    /// Ends Node, and gives the error with what was printed, with paths from the project's folder.
    async fn trouble(mut self, reply: Reply, config: &Config) -> String {
        let message = if let Reply::Error(message) = reply { message } else { "Node answered out of turn".into() };
        self.process.kill().await;
        let folder = url::Url::from_directory_path(&config.root).map(String::from).into_iter();
        let folders = folder.chain([format!("{}{}", config.root.display(), std::path::MAIN_SEPARATOR)]);
        let text = config.secrets.redact(&message) + &self.process.log(&config.secrets);
        folders.fold(text, |text, folder| text.replace(&folder, ""))
    }
}
