//! Drives Chromium over the DevTools protocol.
//!
//! One browser serves a run, and each scenario gets a [`context::Context`] in it. Events keep each
//! context's [`state::State`] current, and every wait is a condition on that state or a promise in
//! the page. What must happen inside the page is in `scripts/`.

mod cdp;
mod clipboard;
mod context;
mod dialog;
mod driver;
mod emulation;
mod events;
mod find;
mod gesture;
mod guest;
mod keyboard;
mod keys;
mod launch;
mod navigation;
mod network;
mod observe;
mod picture;
mod pointer;
mod remote;
mod reuse;
mod script;
mod session;

mod state;
#[cfg(test)]
mod tests;
mod upload;

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use crate::project::config::browser as settings;
use async_trait::async_trait;
use serde_json::json;
pub(crate) use settings::{Settings, Viewport};
use tokio::{sync::oneshot, task::JoinHandle};

use self::{
    cdp::{BROWSER, Connection, Fields, Listener, Message, lock},
    context::Context,
    guest::Guest,
    launch::{Process, Scratch},
    state::State,
};
use crate::page::{Browser, Driver, DriverError, driver::Opening};

const STARTUP: Duration = Duration::from_secs(60);

/// A browser that starts when it is first needed, and again after a crash.
pub(crate) struct Chromium {
    settings: Arc<Settings>,
    running: tokio::sync::Mutex<Option<Running>>,
}

impl Chromium {
    pub fn new(settings: Settings) -> Self {
        Self { settings: Arc::new(settings), running: tokio::sync::Mutex::default() }
    }

    /// Starts the browser and its first context now, while the caller waits for something else.
    pub async fn start(&self) -> Result<(), DriverError> {
        let mut slot = self.running.lock().await;
        if slot.is_none() {
            let running = slot.insert(Running::start(&self.settings).await?);
            running.spare = Some(running.prepare(&self.settings, None));
        }
        Ok(())
    }

    async fn context(&self, reuse: bool) -> Result<Arc<Context>, DriverError> {
        let mut slot = self.running.lock().await;
        if let Some(dead) = slot.take_if(|running| running.connection.is_closed()) {
            dead.stop().await;
        }
        let running = match &mut *slot {
            Some(running) => running,
            None => slot.insert(Running::start(&self.settings).await?),
        };
        if reuse && let Some(wiped) = running.contexts.wiped().await {
            return Ok(wiped);
        }
        let context = running.spare.take().unwrap_or_else(|| running.prepare(&self.settings, None)).take().await;
        match &context {
            // A spare would show as a second window.
            Ok(context) if !self.settings.headed => {
                running.spare = Some(running.prepare(&self.settings, Some((context, reuse))))
            }
            Ok(_) => {}
            Err(_) => slot.take().expect("it was just filled").stop().await,
        }
        context
    }
}

#[async_trait]
impl Browser for Chromium {
    async fn open(&self, options: &Opening) -> Result<Arc<dyn Driver>, DriverError> {
        let context = match self.context(options.reuse).await {
            Err(DriverError::Lost(_)) => self.context(options.reuse).await?,
            other => other?,
        };
        context.begin(options).await?;
        Ok(context)
    }

    async fn close(&self) {
        if let Some(running) = self.running.lock().await.take() {
            running.stop().await;
        }
    }
}

/// The next scenario's context, made while this one runs.
struct Spare {
    task: JoinHandle<Result<Arc<Context>, DriverError>>,
    /// Dropped to say that it is needed now.
    idle: oneshot::Sender<()>,
}

impl Spare {
    async fn take(self) -> Result<Arc<Context>, DriverError> {
        drop(self.idle);
        self.task.await.unwrap_or_else(|error| Err(DriverError::Lost(error.to_string())))
    }
}

struct Running {
    connection: Connection,
    contexts: Arc<Contexts>,
    spare: Option<Spare>,
    process: Option<Process>,
    loan: Option<remote::Loan>,
    // Last, so that the browser has gone before its folder does.
    scratch: Scratch,
}

impl Running {
    /// Tries each installed browser, since one may be unable to start, as for want of a sandbox.
    async fn start(settings: &Settings) -> Result<Self, DriverError> {
        if settings.cdp_url.is_some() || settings.webdriver_url.is_some() {
            return Self::start_one(settings, "".as_ref()).await;
        }
        let mut causes = Vec::new();
        for program in settings.programs()? {
            match Self::start_one(settings, &program).await {
                Ok(running) => return Ok(running),
                Err(cause) => causes.push(format!("{cause}\n  (that was {})", program.display())),
            }
        }
        Err(DriverError::Launch(causes.join("\n")))
    }

    async fn start_one(settings: &Settings, program: &std::path::Path) -> Result<Self, DriverError> {
        let scratch = Scratch::new()
            .map_err(|error| DriverError::Launch(format!("could not make a folder for the browser: {error}")))?;
        let contexts = Arc::new(Contexts::default());
        let (connection, process, loan) = match (&settings.cdp_url, &settings.webdriver_url) {
            (Some(_), Some(_)) => {
                return Err(DriverError::Launch("set browser.cdp_url or browser.webdriver_url, not both".into()));
            }
            (Some(url), None) => (remote::attach(url, contexts.clone()).await?, None, None),
            (None, Some(url)) => {
                let (connection, loan) = remote::borrow(url, settings, contexts.clone()).await?;
                (connection, None, Some(loan))
            }
            (None, None) => {
                let (connection, process) = launch::launch(program, settings, &scratch, contexts.clone()).await?;
                (connection, Some(process), None)
            }
        };
        let attach = connection.call(BROWSER, "Target.setAutoAttach", context::attach_to(json!({ "type": "page" })));
        let running = Self { connection, contexts, spare: None, process, loan, scratch };
        let reason = match tokio::time::timeout(STARTUP, attach).await {
            Ok(Ok(_)) => return Ok(running),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer in {} s", STARTUP.as_secs()),
        };
        let said = launch::last_words(&running.scratch);
        running.stop().await;
        Err(DriverError::Launch(format!("the browser did not start: {reason}{said}")))
    }

    /// Starts once `after` has loaded its first page: that keeps every core busy, and inputs do not.
    /// If that context is meant to be reused, it starts only once it is known that it cannot be.
    fn prepare(&self, settings: &Arc<Settings>, after: Option<(&Arc<Context>, bool)>) -> Spare {
        let (connection, contexts) = (self.connection.clone(), self.contexts.clone());
        let create = Context::create(connection, contexts, settings.clone(), self.scratch.path().to_owned());
        let (states, (idle, needed)) =
            (after.map(|(context, reuse)| (context.state.subscribe(), reuse)), oneshot::channel());
        let task = tokio::spawn(async move {
            if let Some((mut states, reuse)) = states {
                let loaded = |state: &State| state.activity.inputs > 0 && !state.observed.is_empty();
                let due = async {
                    states.wait_for(|state| loaded(state) && (!reuse || state.traces.are_lasting())).await.is_ok()
                };
                tokio::select! { true = due => {}, _ = needed => {} }
            }
            create.await
        });
        Spare { task, idle }
    }

    async fn stop(mut self) {
        if let Some(process) = self.process.take() {
            process.stop().await;
        } else {
            // Someone else's browser lives on, so it is left as it was found.
            if let Some(spare) = self.spare.take() {
                let _ = spare.take().await;
            }
            self.contexts.all().iter().for_each(|context| context.dispose());
            let flushed = self.connection.call(BROWSER, "Browser.getVersion", json!({}));
            let _ = tokio::time::timeout(Duration::from_secs(5), flushed).await;
        }
        if let Some(loan) = self.loan.take() {
            loan.end().await;
        }
    }
}

/// Hands each event to the context that it concerns.
#[derive(Default)]
struct Contexts {
    live: Mutex<Vec<Weak<Context>>>,
    /// Those that are being wiped, or have been, oldest first.
    used: Mutex<VecDeque<JoinHandle<Option<Arc<Context>>>>>,
    guests: Mutex<Vec<Weak<Guest>>>,
}

impl Contexts {
    fn add(&self, context: &Arc<Context>) {
        let mut contexts = lock(&self.live);
        contexts.retain(|context| context.strong_count() > 0);
        contexts.push(Arc::downgrade(context));
    }

    fn admit(&self, guest: &Arc<Guest>) {
        let mut guests = lock(&self.guests);
        guests.retain(|guest| guest.strong_count() > 0);
        guests.push(Arc::downgrade(guest));
    }

    fn all(&self) -> Vec<Arc<Context>> {
        lock(&self.live).iter().filter_map(Weak::upgrade).collect()
    }

    fn keep(&self, wiping: JoinHandle<Option<Arc<Context>>>) {
        lock(&self.used).push_back(wiping);
    }

    async fn wiped(&self) -> Option<Arc<Context>> {
        let wiping = lock(&self.used).pop_front()?;
        wiping.await.ok().flatten().filter(|context| context.alive().is_ok())
    }
}

impl Listener for Contexts {
    fn hear(&self, connection: &Connection, event: &Message) {
        let guest = lock(&self.guests).iter().filter_map(Weak::upgrade).find(|guest| guest.owns(event));
        if let Some(guest) = guest {
            guest.hear(event);
        } else if let Some(context) = self.all().iter().find(|context| context.owns(event)) {
            context.hear(event);
        } else if event.method == "Target.attachedToTarget" && event.params["targetInfo"].text("type") != "browser" {
            let (stranger, target) = (event.params.text("sessionId"), &event.params["targetInfo"]);
            for context in self.all().iter().filter(|context| context.id == target.text("browserContextId")) {
                context.update(|state| {
                    state.traces.service_worker |= target.text("type") == "service_worker";
                    state.traces.worker = true;
                });
            }
            let resumed = connection.call(stranger, "Runtime.runIfWaitingForDebugger", json!({}));
            let (connection, parent, detach) =
                (connection.clone(), event.session.clone(), json!({ "sessionId": stranger }));
            tokio::spawn(async move {
                // A service worker that is let go any sooner stays paused.
                let _ = resumed.await;
                connection.send(&parent, "Target.detachFromTarget", detach);
            });
        }
    }

    fn closed(&self) {
        self.all().iter().for_each(|context| context.lose("the browser closed"));
    }
}
