//! One browser context: how it is made and ended, and how commands and waits in it are bounded.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::{sync::watch, time::Instant};

use super::{
    Contexts, Settings,
    connection::{self, Connection},
    protocol::{Protocol, Sent},
    script, session,
    state::{Prelude, State, TO_ANSWER, Tab},
};
use crate::page::{DriverError, driver::Opening};

/// Why a command gave no answer.
#[derive(Debug)]
pub(super) enum Stop {
    /// A native dialog blocks the page.
    Dialog,
    /// Its document or tab has gone.
    Gone(String),
    DriverError(DriverError),
}

impl From<DriverError> for Stop {
    fn from(fault: DriverError) -> Self {
        Self::DriverError(fault)
    }
}

/// As it reads before an input is sent. After that, see [`delivered`].
impl From<Stop> for DriverError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Dialog => Self::NotReady("is behind a dialog that waits for an answer".into()),
            Stop::Gone(_) => Self::NotReady("is no longer on the page".into()),
            Stop::DriverError(fault) => fault,
        }
    }
}

/// An input that opened a dialog, or ended its document, has arrived.
pub(super) fn delivered<T>(outcome: Result<T, Stop>) -> Result<(), DriverError> {
    match outcome {
        Err(Stop::DriverError(fault)) => Err(fault),
        _ => Ok(()),
    }
}

/// For the later part of an input whose start has reached the page, and so must not be repeated.
pub(super) fn no_retry(fault: DriverError) -> DriverError {
    match fault {
        DriverError::NotReady(reason) => DriverError::Failed(format!("partway through the action, it {reason}")),
        other => other,
    }
}

pub(super) struct Context {
    pub this: Weak<Self>,
    pub id: String,
    pub protocol: &'static dyn Protocol,
    pub connection: Connection,
    pub contexts: Weak<Contexts>,
    pub settings: Arc<Settings>,
    pub opening: OnceLock<Opening>,
    pub downloads: PathBuf,
    pub state: watch::Sender<State>,
    /// The replies to the commands that set up the first tab.
    pub first_setup: std::sync::Mutex<Vec<(&'static str, Sent<Value>)>>,
}

impl Context {
    /// Stands for a context in the browser, and knows nothing of it yet.
    pub fn new(downloads: PathBuf, id: String, connection: Connection, contexts: &Arc<Contexts>) -> Arc<Self> {
        let context = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            id,
            protocol: contexts.settings.protocol(),
            connection,
            contexts: Arc::downgrade(contexts),
            settings: contexts.settings.clone(),
            opening: OnceLock::new(),
            downloads,
            state: watch::Sender::default(),
            first_setup: Default::default(),
        });
        contexts.add(&context);
        context
    }

    /// Makes a context with one blank tab, ready for [`Context::begin`].
    pub async fn create(
        connection: Connection,
        contexts: Arc<Contexts>,
        scratch: PathBuf,
    ) -> Result<Arc<Self>, DriverError> {
        let lost = |reason: String| DriverError::Lost(format!("the browser could not open a page: {reason}"));
        let create = async {
            let protocol = contexts.settings.protocol();
            let id = protocol.create_context(&connection, &contexts.settings).await;
            let id = id.map_err(|error| lost(error.to_string()))?;
            let context = Self::new(scratch.join(&id), id, connection, &contexts);
            for (setting, reply) in protocol.open_tab(&context).await.map_err(|error| lost(error.to_string()))? {
                match reply.await {
                    Err(connection::Error::Refused(reason)) if !setting.is_empty() => {
                        return Err(DriverError::Launch(format!("the browser refused browser.{setting}: {reason}")));
                    }
                    Err(connection::Error::Closed) => return Err(lost("it closed".into())),
                    _ => {}
                }
            }
            Ok(context)
        };
        tokio::time::timeout(TO_ANSWER, create).await.unwrap_or_else(|_| Err(lost("it did not answer".into())))
    }

    /// Applies what was not known when the context was made.
    pub async fn begin(&self, options: &Opening) -> Result<(), DriverError> {
        let _ = self.opening.set(options.clone());
        self.alive()?;
        self.protocol.intercept(self).await?;
        if options.clock != 0 {
            self.set_clock(options.clock).await?;
        }
        match &options.session {
            Some(saved) => session::restore(self, saved).await,
            None => Ok(()),
        }
    }

    /// Puts the clock of every document, now and later, so many milliseconds ahead.
    pub async fn set_clock(&self, offset: i64) -> Result<(), Stop> {
        self.update(|state| self.remove_prelude(state, "clock"));
        self.add_prelude("clock", script::invocation("setClock", &json!([offset]))).await
    }

    /// Runs a script in every document, now and later, until [`Context::remove_prelude`].
    pub async fn add_prelude(&self, purpose: &str, source: String) -> Result<(), Stop> {
        let prelude = Prelude { source: source.clone(), installed: Vec::new() };
        self.update(|state| state.preludes.insert(purpose.to_owned(), prelude));
        let installs = join_all(self.protocol.install(self, &source));
        let installs = self.bounded(async { Ok(installs.await) }).await?;
        installs.into_iter().for_each(|install| self.installed(purpose, install));
        Ok(())
    }

    pub fn remove_prelude(&self, state: &mut State, purpose: &str) {
        for (place, identifier) in state.preludes.shift_remove(purpose).into_iter().flat_map(|one| one.installed) {
            self.protocol.uninstall(self, &place, &identifier);
        }
    }

    pub fn installed(&self, purpose: &str, (place, identifier): (String, String)) {
        self.update(|state| match state.preludes.get_mut(purpose) {
            Some(prelude) => prelude.installed.push((place, identifier)),
            None => self.protocol.uninstall(self, &place, &identifier),
        });
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.state.borrow())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| result = Some(change(state)));
        result.expect("`send_modify` runs its closure")
    }

    /// Waits for a condition, and says whether it came in time. A lost context ends the wait.
    pub async fn until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> bool {
        let mut states = self.state.subscribe();
        let wait = async { states.wait_for(|state| state.lost.is_some() || holds(state)).await.is_ok() };
        tokio::time::timeout_at(deadline, wait).await.is_ok() && self.read(holds)
    }

    pub async fn within(&self, longest: Duration, holds: impl Fn(&State) -> bool) -> bool {
        self.until(Instant::now() + longest, holds).await
    }

    pub fn alive(&self) -> Result<(), DriverError> {
        self.read(|state| state.lost.clone()).map_or(Ok(()), |reason| Err(DriverError::Lost(reason)))
    }

    pub fn tab(&self) -> Result<Tab, DriverError> {
        self.alive()?;
        self.read(|state| state.tab().cloned()).ok_or_else(|| DriverError::Lost("the last tab has closed".into()))
    }

    /// Sends a command now, and awaits its reply for as long as the page can give one.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Stop>> + use<'_> {
        self.bounded(self.connection.call(session, method, params))
    }

    /// Awaits a reply for as long as the page can give one.
    pub async fn bounded<T>(&self, reply: impl Future<Output = Result<T, connection::Error>>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            reply = reply => reply.map_err(|error| match error {
                connection::Error::Closed => DriverError::Lost(error.to_string()).into(),
                connection::Error::Refused(reason) => Stop::Gone(reason),
                connection::Error::Unreadable { .. } => DriverError::Failed(error.to_string()).into(),
            }),
            dialog = self.within(TO_ANSWER, |state| state.dialog.is_some()) => {
                if !dialog {
                    self.lose(&format!("the page did not respond for {} s", TO_ANSWER.as_secs()));
                }
                self.alive()?;
                Err(Stop::Dialog)
            }
        }
    }

    pub fn lose(&self, reason: &str) {
        self.update(|state| {
            state.lost.get_or_insert_with(|| reason.to_owned());
        });
    }

    /// Ends the context without waiting for the browser.
    pub fn dispose(&self) {
        self.lose("the page was closed");
        self.update(|state| state.screencast = None);
        if !self.update(|state| std::mem::replace(&mut state.released, true)) {
            self.protocol.remove(self);
            let _ = std::fs::remove_dir_all(&self.downloads);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.dispose();
    }
}
