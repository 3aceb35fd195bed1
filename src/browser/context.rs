//! One browser context: how it is made and ended, and how commands and waits in it are bounded.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use futures::future::{BoxFuture, join_all};
use serde_json::{Value, json};
use tokio::{sync::watch, time::Instant};

use super::{
    Contexts, Settings,
    cdp::{self, BROWSER, Connection, Fields, Reply},
    script,
    state::{Prelude, State, TO_ANSWER, Tab},
};
use crate::page::{DriverError, driver::Opening};

/// The longest body of a request that is kept.
const LARGEST_POST: usize = 1 << 20;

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

pub(super) fn attach_to(filter: Value) -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [filter] })
}

pub(super) struct Context {
    pub this: Weak<Self>,
    pub id: String,
    pub connection: Connection,
    pub contexts: Weak<Contexts>,
    pub settings: Arc<Settings>,
    pub opening: OnceLock<Opening>,
    pub downloads: PathBuf,
    pub state: watch::Sender<State>,
    /// The replies to the commands that set up the first tab.
    first_setup: std::sync::Mutex<Vec<(&'static str, BoxFuture<'static, Reply>)>>,
}

impl Context {
    fn new(
        downloads: PathBuf,
        id: String,
        connection: Connection,
        contexts: Weak<Contexts>,
        settings: Arc<Settings>,
    ) -> Arc<Self> {
        let (opening, state, first_setup) = Default::default();
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            id,
            connection,
            contexts,
            settings,
            opening,
            downloads,
            state,
            first_setup,
        })
    }

    /// Stands for the same context in the browser, and knows nothing of it yet.
    pub fn heir(&self) -> Arc<Self> {
        let Self { downloads, id, connection, contexts, settings, .. } = self;
        Self::new(downloads.clone(), id.clone(), connection.clone(), contexts.clone(), settings.clone())
    }

    /// Makes a context with one blank tab, ready for [`Context::begin`].
    pub async fn create(
        connection: Connection,
        contexts: Arc<Contexts>,
        settings: Arc<Settings>,
        scratch: PathBuf,
    ) -> Result<Arc<Self>, DriverError> {
        let lost = |reason: String| DriverError::Lost(format!("the browser could not open a page: {reason}"));
        let create = async {
            let made = connection.call(BROWSER, "Target.createBrowserContext", json!({ "disposeOnDetach": true }));
            let id = made.await.map_err(|error| lost(error.to_string()))?.text("browserContextId").to_owned();
            let context = Self::new(scratch.join(&id), id, connection, Arc::downgrade(&contexts), settings);
            contexts.add(&context);
            let saving = json!({
                "browserContextId": context.id, "behavior": "allowAndName",
                "downloadPath": context.downloads, "eventsEnabled": true,
            });
            context.connection.send(BROWSER, "Browser.setDownloadBehavior", saving);
            context
                .connection
                .call(BROWSER, "Target.createTarget", context.blank_tab())
                .await
                .map_err(|error| lost(error.to_string()))?;
            context.until(Instant::now() + TO_ANSWER, |state| !state.tabs.is_empty()).await;
            let replies = std::mem::take(&mut *cdp::lock(&context.first_setup));
            for (setting, reply) in replies {
                match reply.await {
                    Err(cdp::Error::Refused(reason)) if !setting.is_empty() => {
                        return Err(DriverError::Launch(format!("the browser refused browser.{setting}: {reason}")));
                    }
                    Err(cdp::Error::Closed) => return Err(lost("it closed".into())),
                    _ => {}
                }
            }
            Ok(context)
        };
        tokio::time::timeout(TO_ANSWER, create).await.unwrap_or_else(|_| Err(lost("it did not answer".into())))
    }

    pub fn blank_tab(&self) -> Value {
        let (width, height, _) = self.settings.screen();
        json!({ "url": "about:blank", "browserContextId": self.id, "width": width, "height": height, "newWindow": true })
    }

    /// Applies what was not known when the context was made.
    pub async fn begin(&self, options: &Opening) -> Result<(), DriverError> {
        let _ = self.opening.set(options.clone());
        let session = self.tab()?.session;
        if let Some(patterns) = self.read(|state| self.interception(state)) {
            self.call(&session, "Fetch.enable", patterns).await?;
        }
        if options.clock != 0 {
            self.set_clock(options.clock).await?;
        }
        match &options.session {
            Some(saved) => self.restore(saved).await,
            None => Ok(()),
        }
    }

    /// Puts the clock of every document, now and later, so many milliseconds ahead.
    pub async fn set_clock(&self, offset: i64) -> Result<(), Stop> {
        self.update(|state| self.remove_prelude(state, "clock"));
        self.add_prelude("clock", script::invocation("setClock", &json!([offset]))).await
    }

    /// Sets up a tab or a frame that waits, paused, to run its first script.
    pub fn set_up(self: &Arc<Self>, state: &State, session: &str, tab: bool) {
        let mut commands = vec![
            ("Page.enable", json!({}), ""),
            ("Runtime.enable", json!({}), ""),
            ("Runtime.setMaxCallStackSizeToCapture", json!({ "size": 0 }), ""),
            ("Network.enable", json!({ "maxPostDataSize": LARGEST_POST }), ""),
            ("Runtime.addBinding", json!({ "name": "__retakeTell" }), ""),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script::SOURCE, "runImmediately": true }), ""),
            // Workers too, as one that is filtered out is paused all the same, and never resumed.
            ("Target.setAutoAttach", attach_to(json!({})), ""),
        ];
        commands.extend(self.settings.emulation(tab));
        commands.extend(self.interception(state).map(|patterns| ("Fetch.enable", patterns, "")));
        for (method, params, setting) in commands {
            let reply = self.connection.call(session, method, params);
            if self.opening.get().is_none() {
                cdp::lock(&self.first_setup).push((setting, Box::pin(reply)));
            }
        }
        for (purpose, prelude) in &state.preludes {
            let (context, install) = (self.clone(), self.install(session, purpose, &prelude.source));
            tokio::spawn(async move { context.installed(install.await) });
        }
        if tab && state.screencast.is_some() {
            self.start_screencast(session);
        }
        self.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    /// Runs a script in every document, now and later, until [`Context::remove_prelude`].
    pub async fn add_prelude(&self, purpose: &str, source: String) -> Result<(), Stop> {
        let sessions: Vec<String> = self.update(|state| {
            state.preludes.insert(purpose.to_owned(), Prelude { source: source.clone(), installed: Vec::new() });
            state.sessions.keys().cloned().collect()
        });
        let installs = join_all(sessions.iter().map(|session| self.install(session, purpose, &source)));
        let installs = self.bounded(async { Ok(installs.await) }).await?;
        installs.into_iter().for_each(|install| self.installed(install));
        Ok(())
    }

    pub fn remove_prelude(&self, state: &mut State, purpose: &str) {
        for (session, identifier) in state.preludes.shift_remove(purpose).into_iter().flat_map(|one| one.installed) {
            self.uninstall(&session, &identifier);
        }
    }

    fn install(&self, session: &str, purpose: &str, source: &str) -> impl Future<Output = [String; 3]> + use<> {
        let params = json!({ "source": source, "runImmediately": true });
        let reply = self.connection.call(session, "Page.addScriptToEvaluateOnNewDocument", params);
        let (session, purpose) = (session.to_owned(), purpose.to_owned());
        async move { [purpose, session, reply.await.unwrap_or_default().text("identifier").to_owned()] }
    }

    fn installed(&self, [purpose, session, identifier]: [String; 3]) {
        self.update(|state| match state.preludes.get_mut(&purpose) {
            Some(prelude) => prelude.installed.push((session, identifier)),
            None => self.uninstall(&session, &identifier),
        });
    }

    fn uninstall(&self, session: &str, identifier: &str) {
        self.connection.send(session, "Page.removeScriptToEvaluateOnNewDocument", json!({ "identifier": identifier }));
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

    /// Sends commands without waiting between them.
    pub async fn call_all(&self, session: &str, method: &str, each: Vec<Value>) -> Result<(), Stop> {
        let replies: Vec<_> = each.into_iter().map(|params| self.connection.call(session, method, params)).collect();
        self.bounded(futures::future::try_join_all(replies)).await.map(drop)
    }

    async fn bounded<T>(&self, reply: impl Future<Output = Result<T, cdp::Error>>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            reply = reply => reply.map_err(|error| match error {
                cdp::Error::Closed => DriverError::Lost(error.to_string()).into(),
                cdp::Error::Refused(reason) => Stop::Gone(reason),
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
        if !self.read(|state| state.bequeathed) {
            self.connection.send(BROWSER, "Target.disposeBrowserContext", json!({ "browserContextId": self.id }));
            let _ = std::fs::remove_dir_all(&self.downloads);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.dispose();
    }
}
