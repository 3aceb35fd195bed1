//! Drives Chromium and Firefox.
//!
//! Each scenario gets a [`context::Context`] in a running browser. Events keep each context's
//! [`state::State`] current, and every wait is a condition on that state or a promise in the page.
//! A context only keeps that state and runs scripts; each kind of input is a module of functions that take one.
//! What must happen inside the page is in `scripts/`. What differs between the two browsers is
//! behind [`protocol::Protocol`], in `cdp/` and `bidi/`.

mod bidi;
mod cdp;
mod clipboard;
mod connection;
mod context;
mod dialog;
mod driver;
mod events;
mod find;
mod gesture;
mod keyboard;
mod keys;
mod launch;
mod navigation;
mod network;
mod observe;
mod picture;
mod pointer;
mod protocol;
mod remote;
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

use async_trait::async_trait;
pub(crate) use settings::{Name, Settings, Viewport};
use tokio::{sync::oneshot, task::JoinHandle};

use self::{
    cdp::guest::Guest,
    connection::{Connection, Listener, Message, lock},
    context::Context,
    launch::{Process, STARTUP, Scratch},
    protocol::Protocol,
    state::State,
};
use crate::{
    page::{Browser, Driver, DriverError, driver::Opening},
    project::config::browser as settings,
};

impl Settings {
    fn protocol(&self) -> &'static dyn Protocol {
        match self.name {
            Name::Chromium => &cdp::Cdp,
            Name::Firefox => &bidi::Bidi,
        }
    }
}

/// How long the end of a run waits for a browser that it had asked for, in order to give it back.
const TO_BE_GRANTED: Duration = Duration::from_secs(15);

pub(crate) type Chromium = Launcher;

/// Starts a browser when one is first needed, and again after a crash.
pub(crate) struct Launcher {
    settings: Arc<Settings>,
    pool: tokio::sync::Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// One, unless each open context needs its own, or a WebDriver server has more to lend.
    running: Vec<Running>,
    /// One more that has been asked of a WebDriver server. A full Grid answers only when a browser is free.
    asked: Option<JoinHandle<Result<Running, DriverError>>>,
    /// The server has refused one more.
    is_full: bool,
}

impl Pool {
    /// Drops the browsers that have gone, and takes in one that has been granted.
    async fn refresh(&mut self) {
        while let Some(dead) = self.running.iter().position(|running| running.connection.is_closed()) {
            tracing::debug!("a browser has gone");
            self.running.remove(dead).stop().await;
            self.is_full = false;
        }
        if let Some(asked) = self.asked.take_if(|asked| asked.is_finished() || self.running.is_empty()) {
            match asked.await {
                Ok(Ok(running)) => self.running.push(running),
                _ => self.is_full = true,
            }
            tracing::debug!(browsers = self.running.len(), "the WebDriver server has answered");
        }
    }

    /// The browser for one more context, if that needs no new one.
    fn choose(&mut self, settings: &Arc<Settings>) -> Option<usize> {
        if !settings.protocol().shares_a_browser() {
            return self.running.iter().position(|running| running.spare.is_some() || running.contexts.are_over());
        }
        let (busy, index) = self.running.iter().map(|running| running.contexts.at_work()).zip(0..).min()?;
        if busy > 0 && settings.webdriver_url.is_some() && !self.is_full && self.asked.is_none() {
            let settings = settings.clone();
            self.asked = Some(tokio::spawn(async move { Running::start(&settings).await }));
        }
        Some(index)
    }

    async fn close(self) {
        futures::future::join_all(self.running.into_iter().map(Running::stop)).await;
        // A request that was queued is granted now that ours are free, and would hold a place for minutes.
        if let Some(asked) = self.asked
            && let Ok(Ok(Ok(running))) = tokio::time::timeout(TO_BE_GRANTED, asked).await
        {
            running.stop().await;
        }
    }
}

impl Launcher {
    pub fn new(settings: Settings) -> Self {
        Self { settings: Arc::new(settings), pool: tokio::sync::Mutex::default() }
    }

    /// Starts the browser and its first context now, while the caller waits for something else.
    pub async fn start(&self) -> Result<(), DriverError> {
        let all = &mut self.pool.lock().await.running;
        if all.is_empty() {
            let mut running = Running::start(&self.settings).await?;
            running.spare = Some(running.prepare(None));
            all.push(running);
        }
        Ok(())
    }

    async fn context(&self, reuse: bool) -> Result<Arc<Context>, DriverError> {
        let mut pool = self.pool.lock().await;
        pool.refresh().await;
        let shared = self.settings.protocol().shares_a_browser();
        let (free, all) = (pool.choose(&self.settings), &mut pool.running);
        let index = free.unwrap_or(all.len());
        if free.is_none() {
            all.push(Running::start(&self.settings).await?);
        }
        let running = &mut all[index];
        if reuse && let Some(wiped) = running.contexts.wiped().await {
            return Ok(wiped);
        }
        let context = running.spare.take().unwrap_or_else(|| running.prepare(None)).take().await;
        match &context {
            // A spare would show as a second window.
            Ok(context) if shared && !self.settings.headed => {
                running.spare = Some(running.prepare(Some((context, reuse))))
            }
            Ok(_) => {}
            Err(_) => all.remove(index).stop().await,
        }
        context
    }
}

#[async_trait]
impl Browser for Launcher {
    async fn open(&self, options: &Opening) -> Result<Arc<dyn Driver>, DriverError> {
        let context = match self.context(options.reuse).await {
            Err(DriverError::Lost(_)) => self.context(options.reuse).await?,
            other => other?,
        };
        context.begin(options).await?;
        Ok(context)
    }

    async fn close(&self) {
        let pool = std::mem::take(&mut *self.pool.lock().await);
        pool.close().await;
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
    async fn start(settings: &Arc<Settings>) -> Result<Self, DriverError> {
        settings.protocol().check(settings)?;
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

    async fn start_one(settings: &Arc<Settings>, program: &std::path::Path) -> Result<Self, DriverError> {
        let scratch = Scratch::new(program)
            .map_err(|error| DriverError::Launch(format!("could not make a folder for the browser: {error}")))?;
        let contexts = Arc::new(Contexts { settings: settings.clone(), ..Contexts::default() });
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
                let launched = settings.protocol().launch(program, &scratch, contexts.clone()).await;
                let (connection, process) =
                    launched.map_err(|error| DriverError::Launch(format!("the browser did not start: {error}")))?;
                (connection, Some(process), None)
            }
        };
        let running = Self { connection, contexts, spare: None, process, loan, scratch };
        let reason = match tokio::time::timeout(STARTUP, settings.protocol().greet(&running.connection, settings)).await
        {
            Ok(Ok(())) => return Ok(running),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer in {} s", STARTUP.as_secs()),
        };
        let said = launch::last_words(&running.scratch);
        running.stop().await;
        Err(DriverError::Launch(format!("the browser did not start: {reason}{said}")))
    }

    /// Starts once `after` has loaded its first page: that keeps every core busy, and inputs do not.
    /// If that context is meant to be reused, it starts only once it is known that it cannot be.
    fn prepare(&self, after: Option<(&Arc<Context>, bool)>) -> Spare {
        let (connection, contexts) = (self.connection.clone(), self.contexts.clone());
        let create = Context::create(connection, contexts, self.scratch.path().to_owned());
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
            let flushed = self.contexts.settings.protocol().flush(&self.connection);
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
    settings: Arc<Settings>,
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

    fn are_over(&self) -> bool {
        self.all().iter().all(|context| context.read(|state| state.released))
    }

    /// How many belong to a scenario that is under way.
    fn at_work(&self) -> usize {
        let is_at_work =
            |context: &&Arc<Context>| context.opening.get().is_some() && !context.read(|state| state.released);
        self.all().iter().filter(is_at_work).count()
    }

    fn guests(&self) -> Vec<Arc<Guest>> {
        lock(&self.guests).iter().filter_map(Weak::upgrade).collect()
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
        self.settings.protocol().route(self, connection, event);
    }

    fn closed(&self) {
        self.all().iter().for_each(|context| context.lose("the browser closed"));
    }
}
