//! The app under test: serve, reset, state, and the user's own steps and hooks.

mod client;
mod command;
mod fault;
mod inbox;
mod lock;
mod process;
mod request;
mod scripts;
mod serve;
mod steps;
mod storage_state;
#[cfg(test)]
mod tests;
mod totp;
mod values;

use std::{fmt, sync::Arc};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) use inbox::{MailStep, Seen, Wanted};
pub(crate) use steps::{Call, ScriptCall, UserStep, parts};

use self::{
    client::Client,
    fault::Fault,
    lock::{Held, Turnstile},
    serve::Server,
    values::Values,
};
use crate::{
    page::{Memory, Template, driver::Session, text},
    project::{
        config::{Config, Person, Request, Secrets},
        suite::{Step, Tags},
    },
};

/// For a command's output, and for the body of a reply.
const LARGEST_ANSWER: usize = 32 << 20;

/// No message holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("the app does not answer: {0}\nStart it, or have retake start it with `serve` in retake.yaml.")]
    Down(String),
    #[error("`serve` cannot keep the app running: {0}")]
    Serve(String),
    #[error("`reset` failed: {0}")]
    Reset(String),
    #[error("`state` cannot be read: {0}")]
    State(String),
    #[error("cannot lock a file under .retake/, which keeps two runs apart: {0}")]
    Lock(String),
    #[error("`hooks.{when}.{index}` failed: {cause}")]
    Hook { when: When, index: usize, cause: String },
    #[error("{0}")]
    Step(String),
    #[error(transparent)]
    Totp(#[from] totp::BadKey),
    #[error(transparent)]
    StorageState(#[from] storage_state::Error),
    #[error(transparent)]
    Inbox(#[from] inbox::Error),
    #[error(transparent)]
    Script(#[from] scripts::Error),
}

impl Error {
    /// Whether no other scenario could run either.
    pub fn is_setup(&self) -> bool {
        match self {
            Self::Hook { .. } | Self::Step(_) | Self::Script(scripts::Error::Failed(_)) => false,
            Self::Inbox(error) => matches!(error, inbox::Error::Down(_)),
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Before,
    After,
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Before { "before" } else { "after" })
    }
}

/// Dropping it kills a server that it started.
pub(crate) struct App {
    config: Arc<Config>,
    client: Client,
    server: Option<Server>,
    /// Present when scenarios on this app must take turns.
    turns: Option<Turnstile>,
    codes: totp::Codes,
    scripts: scripts::Scripts,
}

/// Held for the length of a scenario.
#[must_use]
pub(crate) struct Guard {
    _held: [Option<Held>; 2],
}

impl App {
    /// Starts the app if `serve` says how, and makes sure that it answers.
    pub async fn start(config: Arc<Config>) -> Result<Self, Error> {
        let client = Client::new(config.clone());
        let turns =
            config.takes_turns().then(|| Turnstile::open(&config.root, "turn", &config.identity())).transpose()?;
        let server = config.serve.clone().map(|serve| Server::new(config.clone(), serve)).transpose()?;
        let (codes, scripts) = (totp::Codes::new(&config)?, scripts::Scripts::load(config.clone()).await?);
        let app = Self { config, client, server, turns, codes, scripts };
        match &app.server {
            Some(server) => server.start(&app.client).await.map_err(app.fault(Error::Serve))?,
            None => app.client.answers(None).await.map_err(app.fault(Error::Down))?,
        }
        Ok(app)
    }

    /// Stops a server that this started, once no other run is in the middle of a scenario on it.
    pub async fn stop(&self) {
        if let Some(server) = &self.server {
            server.stop().await;
        }
    }

    /// Waits for this scenario's turn, among all processes in the project. Not re-entrant.
    pub async fn lock(&self) -> Guard {
        let mut held = [None, None];
        if let Some(turns) = &self.turns {
            held[0] = Some(turns.alone().await);
        }
        if let Some(server) = &self.server {
            held[1] = Some(server.hold().await);
        }
        Guard { _held: held }
    }

    pub fn can_reset(&self) -> bool {
        self.config.reset.is_some()
    }

    pub async fn reset(&self) -> Result<(), Error> {
        self.keep_serving().await?;
        let Some(reset) = &self.config.reset else { return Ok(()) };
        let done = match &reset.command {
            Some(line) => command::run(&self.config, line, None, reset.timeout).await,
            None => self.fetch("POST", reset.post.as_deref(), &reset.headers, reset.timeout).await,
        };
        done.map(drop).map_err(self.fault(Error::Reset))
    }

    /// `None` if no `state` is configured.
    pub async fn state(&self) -> Result<Option<Value>, Error> {
        let Some(state) = &self.config.state else { return Ok(None) };
        let text = match &state.command {
            Some(line) => command::run(&self.config, line, None, state.timeout).await,
            None => self.fetch("GET", state.get.as_deref(), &state.headers, state.timeout).await,
        };
        text.and_then(|text| read_json(&text, &self.config.secrets)).map(Some).map_err(self.fault(Error::State))
    }

    /// Before hooks stop at the first that fails. After hooks all run, since they clean up.
    pub async fn hooks(&self, when: When, tags: &[String], memory: &mut Memory) -> Result<(), Error> {
        let hooks = match when {
            When::Before => {
                self.keep_serving().await?;
                self.client.listens().await.map_err(self.fault(Error::Down))?;
                &self.config.hooks.before
            }
            When::After => &self.config.hooks.after,
        };
        let mut result = Ok(());
        for (index, hook) in hooks.iter().enumerate() {
            if Tags::parse(&hook.tags).is_ok_and(|wanted| wanted.matches(tags))
                && (when == When::After || result.is_ok())
            {
                let about = json!({ "hook": when.to_string(), "tags": tags });
                let done = self.carry_out(&Call::of_hook(hook), &Step::default(), about, memory).await;
                result = result.and(done.map_err(self.fault(|cause| Error::Hook { when, index, cause })));
            }
        }
        result
    }

    /// Brings one-time codes up to date, first waiting for a usable one if it is about to be `typed`.
    pub async fn refresh_codes(&self, typed: &[Template], memory: &mut Memory) {
        let is_typed = |name: &str| typed.iter().any(|text| text.source().contains(&format!("{{${name}}}")));
        let delay = self.codes.delay(is_typed, self.can_reset(), totp::now());
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        self.codes.refresh(&self.config, memory);
    }

    /// The session that this person comes with. It is read each time, since a hook or a reset may write it.
    pub fn stored_session(&self, person: &Person) -> Result<Option<Session>, Error> {
        Ok(person.storage_state.as_ref().map(|path| storage_state::read(&self.config, path)).transpose()?)
    }

    /// What `steps` and `step_files` make of this text, which has no keyword.
    pub fn user_step(&self, text: &str) -> Result<Option<UserStep>, Error> {
        self.find(text, 0).map_err(self.fault(Error::Step))
    }

    pub async fn call(&self, call: &Call, step: &Step, memory: &mut Memory) -> Result<(), Error> {
        self.carry_out(call, step, json!({ "step": step.text }), memory).await.map_err(self.fault(Error::Step))
    }

    /// Takes over when the run that served the app has ended, and reports a server that died.
    async fn keep_serving(&self) -> Result<(), Error> {
        let Some(server) = &self.server else { return Ok(()) };
        server.keep_up(&self.client).await.map_err(self.fault(Error::Serve))
    }

    async fn fetch(
        &self,
        method: &str,
        address: Option<&str>,
        headers: &IndexMap<String, String>,
        limit: std::time::Duration,
    ) -> Result<String, Fault> {
        let (method, url, headers) = (Some(method.into()), address.unwrap_or_default().into(), headers.clone());
        let memory = Memory { variables: self.config.fresh_variables(), ..Memory::default() };
        let prepared =
            self.prepare(&Request { method, url, headers, ..Request::default() }, &mut Values::new(&memory))?;
        self.exchange(prepared.request, None, limit).await
    }

    fn fault(&self, kind: impl FnOnce(String) -> Error) -> impl FnOnce(Fault) -> Error {
        |cause| kind(self.config.secrets.redact(&cause.to_string()))
    }
}

fn read_json<T: DeserializeOwned>(text: &str, secrets: &Secrets) -> Result<T, Fault> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| Fault::NotJson { cause, excerpt: excerpt(text, secrets) })
}

/// Redacted before it is cut, so that no half of a secret is left.
fn excerpt(text: &str, secrets: &Secrets) -> String {
    if text.trim().is_empty() { "(nothing)".into() } else { text::shorten(&text::squeeze(&secrets.redact(text)), 300) }
}
