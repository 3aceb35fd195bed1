//! One pass through a scenario, from a reset.

use std::{
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    CodeRun, Tell, Worker, act,
    actors::{self, Actor},
    clock,
    controls::Filled,
    doubts::Doubt,
    early::{self, Early},
    expect, handle,
    look::Observation,
    mail,
};
use crate::{
    event::{Decision, Evidence, Failure, FailureKind, Progress, Purpose, StepOutcome, Times},
    page::{
        Action, Check, Driver, DriverError, Handle, Input, Memory, Snapshot, SnapshotOptions, WaitUntil, relative_url,
    },
    project::{
        app::{Call, MailStep, ScriptCall, Seen, When},
        suite::{Scenario, Step},
    },
    recording::Picture,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub purpose: Purpose,
    /// Keep the bodies of responses.
    pub keep_responses: bool,
    /// Stay on the app's origins even where the configuration lists none.
    pub confine: bool,
}

impl From<Purpose> for Setup {
    fn from(purpose: Purpose) -> Self {
        Self { purpose, keep_responses: false, confine: false }
    }
}

/// One thing that a pass has done.
#[derive(Clone)]
pub(crate) enum Entry {
    /// `inputs` numbers what was sent for it in that actor's browser.
    Acted {
        action: Action,
        actor: usize,
        inputs: std::ops::Range<usize>,
        /// How the app turned its write down.
        refusal: Option<String>,
    },
    Checked(Check),
    /// The turn of this actor, who is new if there is none with that number yet.
    Turn(usize),
    Code(Step),
    Call(Call, Step),
    Script(ScriptCall, Step),
    Mail(MailStep),
}

impl Entry {
    pub fn action(&self) -> Option<&Action> {
        if let Self::Acted { action, .. } = self { Some(action) } else { None }
    }

    pub fn check(&self) -> Option<&Check> {
        if let Self::Checked(check) = self { Some(check) } else { None }
    }
}

pub(crate) struct ScenarioRun<'a> {
    pub worker: &'a Worker,
    pub scenario: &'a Scenario,
    pub setup: Setup,
    pub memory: Memory,
    /// All that was done since the reset, by which the pass can be wound back.
    pub journal: Vec<Entry>,
    /// The index of the step being carried out.
    pub step: usize,
    pub report: StepOutcome,
    pub notes: Vec<String>,
    pub times: Times,
    /// What has been typed into fields.
    pub typed: Vec<String>,
    /// How long one action or check may keep trying.
    pub patience: Duration,
    /// The nodes to outline if the pass fails now.
    pub blamed: Vec<Handle>,
    /// The app's state just after the reset.
    pub state_before: Option<Value>,
    /// The page before each action, by its place in the journal, if they are kept.
    pub(super) pages: Option<std::collections::HashMap<usize, Rc<Snapshot>>>,
    /// The pages so far, if they are kept, by which an absence shows that the thing was there earlier.
    pub(super) history: Option<Vec<Rc<Snapshot>>>,
    pub(super) doubts: Vec<Doubt>,
    /// That of the recording being followed.
    pub format: u32,
    /// How many milliseconds the page's clock is ahead of the real one.
    pub(super) clock: i64,
    /// The actions that were tried, and then taken back.
    pub abandoned: Vec<Action>,
    pub(super) tell: Tell,
    pub(super) actors: Vec<Actor>,
    pub(super) turn: usize,
    /// The actor that "I" is.
    pub(super) narrator: usize,
    /// The fields filled since the last click or key.
    pub(super) filled: Vec<Filled>,
    pub(super) sight: Option<Observation>,
    /// See [`super::early`].
    pub(super) may_go_early: bool,
    pub(super) early: Option<Early>,
    pub(super) emails: Seen,
    pub(super) pictures: Vec<Picture>,
    code: Option<Box<dyn CodeRun>>,
}

/// Adds the time that `work` takes to `total`, and logs it.
pub(super) async fn timed<T>(total: &mut f64, what: &str, work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let result = work.await;
    let ms = start.elapsed().as_secs_f64() * 1000.0;
    tracing::debug!("  {what}: {ms:.1} ms");
    *total += ms;
    result
}

impl<'a> ScenarioRun<'a> {
    /// Nothing happens until [`ScenarioRun::start`].
    pub fn new(worker: &'a Worker, scenario: &'a Scenario, tell: Tell, setup: impl Into<Setup>) -> Self {
        let setup: Setup = setup.into();
        Self {
            worker,
            scenario,
            setup,
            memory: Memory::default(),
            journal: Vec::new(),
            step: 0,
            report: StepOutcome::default(),
            notes: Vec::new(),
            times: Times::default(),
            typed: Vec::new(),
            patience: worker.config.timeouts.step,
            blamed: Vec::new(),
            state_before: None,
            pages: None,
            history: matches!(setup.purpose, Purpose::Recording | Purpose::Healing).then(Vec::new),
            doubts: Vec::new(),
            format: crate::recording::FORMAT,
            clock: 0,
            abandoned: Vec::new(),
            tell,
            actors: Vec::new(),
            turn: 0,
            narrator: 0,
            filled: Vec::new(),
            sight: None,
            may_go_early: false,
            early: None,
            emails: Seen::default(),
            pictures: Vec::new(),
            code: None,
        }
    }

    /// Resets the app, runs the hooks, and opens `base_url` with no cookies.
    pub async fn start(&mut self) -> Result<(), Failure> {
        tracing::debug!("start {:?}", self.setup.purpose);
        (self.tell)(Progress::Pass { purpose: self.setup.purpose });
        let variables = self.worker.config.fresh_variables();
        self.memory = Memory { variables, ..Memory::default() };
        self.begin(true).await
    }

    async fn begin(&mut self, reset: bool) -> Result<(), Failure> {
        let (app, tags) = (&self.worker.app, &self.scenario.tags);
        clock::reset_clock(self)?;
        let opening = actors::opening(self, None);
        let prepare = timed(&mut self.times.app, "reset", async {
            self.emails = app.open_inbox().await?;
            app.refresh_codes(&[], &mut self.memory).await;
            if reset {
                app.reset().await?;
                app.hooks(When::Before, tags, &mut self.memory).await?;
            }
            app.state().await
        });
        // It overlaps the reset, so its time is not added.
        let overlapped = &mut 0.0;
        let open = timed(overlapped, "get a context", self.worker.browser.open(&opening));
        let (state, driver) = futures::join!(prepare, open);
        self.state_before = state?;
        self.admit(driver?).await
    }

    /// Makes a new browser context the current one, at `base_url`.
    pub(super) async fn admit(&mut self, driver: Arc<dyn Driver>) -> Result<(), Failure> {
        self.turn = self.actors.len();
        self.actors.push(Actor::new(driver.clone()));
        if self.worker.options.watch {
            let tell = self.tell.clone();
            let frames = Box::new(move |jpeg: Vec<u8>| tell(Progress::Frame { jpeg: jpeg.into() }));
            driver.screencast(&self.worker.config.secrets.values(), frames).await?;
        }
        let home = Input::Goto(self.worker.config.base_url.to_string());
        match timed(&mut self.times.browser, "open base_url", driver.perform(&home)).await {
            Err(fault @ DriverError::Unreachable { .. }) => Err(Failure::new(FailureKind::Setup, fault.to_string())),
            other => Ok(other?),
        }
    }

    /// The actions in the journal from `from` on.
    pub fn actions_since(&self, from: usize) -> impl DoubleEndedIterator<Item = &Action> {
        self.journal.iter().skip(from).filter_map(Entry::action)
    }

    /// The checks in the journal from `from` on.
    pub fn checks_since(&self, from: usize) -> impl Iterator<Item = &Check> {
        self.journal.iter().skip(from).filter_map(Entry::check)
    }

    /// The checks with which the journal ends, last first.
    pub fn trailing_checks(&self) -> impl Iterator<Item = &Check> {
        self.journal.iter().rev().map_while(Entry::check)
    }

    /// Drops the journal's entries from `length` on, for actions that turned out to change nothing.
    pub fn forget(&mut self, length: usize) {
        let acted = |entry| if let Entry::Acted { action, .. } = entry { Some(action) } else { None };
        let earlier = self.abandoned.len();
        self.abandoned.extend(self.journal.drain(length..).filter_map(acted));
        let undone = self.abandoned.len() - earlier;
        self.report.actions.truncate(self.report.actions.len().saturating_sub(undone));
    }

    /// Goes back to where the journal was `length` long, by doing that much again in a fresh browser.
    /// The app is reset, if it can be.
    pub async fn rewind(&mut self, length: usize) -> Result<(), Failure> {
        self.forget(length);
        let (journal, report) = (std::mem::take(&mut self.journal), std::mem::take(&mut self.report));
        let people: Vec<_> = self.actors.iter().map(|actor| actor.person.clone()).collect();
        self.close_browsers().await;
        (self.code, self.sight, self.typed, self.filled) = (None, None, Vec::new(), Vec::new());
        self.doubts.clear();
        self.history.iter_mut().for_each(Vec::clear);
        self.begin(self.worker.app.can_reset()).await?;
        for entry in journal {
            match entry {
                Entry::Acted { action, .. } => act::perform(self, &action).await?,
                Entry::Turn(actor) => {
                    let person = people.get(actor).and_then(|name| self.worker.config.people.get(name.as_ref()?));
                    let session = person.map(|person| self.worker.app.stored_session(person)).transpose()?;
                    actors::give_turn(self, actor, session.flatten()).await?;
                }
                Entry::Script(call, step) => self.run_script(&call, &step).await?,
                Entry::Mail(step) => mail::read_email(self, &step).await?,
                Entry::Code(step) => self.run_code(&step).await?,
                Entry::Call(call, step) => self.call(&call, &step).await?,
                Entry::Checked(check) => expect::expect(self, &check).await?,
            }
        }
        self.actors.iter_mut().zip(people).for_each(|(actor, person)| actor.person = person);
        self.report = report;
        Ok(())
    }

    pub(super) async fn run_code(&mut self, step: &Step) -> Result<(), Failure> {
        self.settle(WaitUntil::Full).await?;
        let (worker, scenario) = (self.worker, self.scenario);
        let Some(definitions) = &worker.code else { return Ok(()) };
        let mut code = match self.code.take() {
            Some(code) => code,
            None => handle::lend(self, async |hands| definitions.begin(hands, scenario).await).await?,
        };
        let ran = handle::lend(self, async |hands| code.run(step, hands).await).await;
        self.code = Some(code);
        ran?;
        self.actors[self.turn].rested = false;
        self.journal.push(Entry::Code(step.clone()));
        Ok(())
    }

    pub(super) async fn call(&mut self, call: &Call, step: &Step) -> Result<(), Failure> {
        self.settle(WaitUntil::Full).await?;
        self.worker.app.refresh_codes(&[], &mut self.memory).await;
        timed(&mut self.times.app, "configured step", self.worker.app.call(call, step, &mut self.memory)).await?;
        self.journal.push(Entry::Call(call.clone(), step.clone()));
        Ok(())
    }

    pub(super) async fn run_script(&mut self, call: &ScriptCall, step: &Step) -> Result<(), Failure> {
        self.settle(WaitUntil::Full).await?;
        let (app, driver) = (&self.worker.app, self.driver());
        app.refresh_codes(&[], &mut self.memory).await;
        // An empty input, so that the script's requests are not put down to the action before it. A dialog may refuse it.
        let _ = driver.perform(&Input::Type(String::new())).await;
        let page = driver.devtools().await.map_err(|fault| Failure::new(FailureKind::UserStep, fault.to_string()))?;
        let ran =
            timed(&mut self.times.browser, "step in JavaScript", app.run_script(call, step, &page, &mut self.memory))
                .await;
        // It may have gone anywhere, so what was known of the page no longer holds.
        self.filled.clear();
        let actor = &mut self.actors[self.turn];
        (actor.rested, actor.placed) = (false, false);
        ran?;
        self.journal.push(Entry::Script(call.clone(), step.clone()));
        Ok(())
    }

    pub(super) fn keep(&mut self, page: Rc<Snapshot>) {
        self.history.iter_mut().for_each(|pages| pages.push(page.clone()));
    }

    /// The page just before the last action.
    pub fn before(&self) -> Option<Rc<Snapshot>> {
        self.actors[self.turn].before.clone()
    }

    pub fn driver(&self) -> Arc<dyn Driver> {
        self.actors[self.turn].driver.clone()
    }

    pub async fn observe(&mut self, look: &SnapshotOptions) -> Result<Snapshot, Failure> {
        let driver = self.driver();
        self.sight = None;
        Ok(timed(&mut self.times.observe, "read the page", driver.observe(look)).await?)
    }

    pub async fn settle(&mut self, patience: WaitUntil) -> Result<(), Failure> {
        let actor = &mut self.actors[self.turn];
        if !actor.rested {
            timed(&mut self.times.browser, patience.purpose(), actor.driver.settle(patience)).await?;
            actor.rested = match patience {
                WaitUntil::Brief => false,
                WaitUntil::Ready => !actor.driver.activity().await.has_slow_timers,
                WaitUntil::Full | WaitUntil::Hurried | WaitUntil::Final => true,
            };
        }
        match self.early.take_if(|_| actor.rested) {
            Some(early) => Box::pin(early::look_again(self, early)).await,
            None => Ok(()),
        }
    }

    /// Waits for the page to change. False once `deadline` has passed.
    pub async fn wait(&mut self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        let driver = self.driver();
        self.sight = None;
        if !left.is_zero() {
            timed(&mut self.times.browser, "wait for a change", driver.changed(left.min(Duration::from_millis(200))))
                .await;
        }
        !left.is_zero()
    }

    pub fn redact(&self, text: &str) -> String {
        self.worker.config.secrets.redact(text)
    }

    pub fn note(&mut self, note: impl AsRef<str>) {
        let note = self.redact(note.as_ref());
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn decided(&mut self, mut decision: Decision) {
        decision.question = self.redact(&decision.question);
        decision.candidates.iter_mut().for_each(|candidate| candidate.label = self.redact(&candidate.label));
        self.times.decide += decision.decide_ms;
        (self.tell)(Progress::Decided { step: self.step, decision: decision.clone() });
        self.report.decisions.push(decision);
    }

    /// A page's address as messages give it.
    pub fn address(&self, page: &Snapshot) -> String {
        relative_url(&page.url, &self.worker.config.base_url)
    }

    pub async fn screenshot(&self) -> Option<Arc<[u8]>> {
        let mask = self.worker.config.secrets.values();
        self.actors.get(self.turn)?.driver.screenshot(&self.blamed, &mask).await.ok().map(Arc::from)
    }

    /// Notes how the page looks at this action or check, with its node in view and outlined.
    pub(super) async fn keep_picture(&mut self, line: &impl ToString, node: Option<Handle>) {
        if !self.worker.options.pictures || !matches!(self.setup.purpose, Purpose::Replaying | Purpose::Verifying) {
            return;
        }
        let (driver, mask) = (self.driver(), self.worker.config.secrets.values());
        if let Some(node) = node {
            let _ = driver.painted(node).await;
        }
        let png = driver.screenshot(node.as_slice(), &mask).await.ok();
        self.pictures.extend(png.map(|png| Picture { step: self.step, line: line.to_string(), png: png.into() }));
    }

    /// Adds the page as it is now to a failure, and takes the secrets out.
    pub async fn witness(&mut self, mut failure: Failure) -> Failure {
        let alive = !self.actors.is_empty() && !matches!(failure.kind, FailureKind::Browser | FailureKind::Setup);
        let page = if alive { Some(self.observe(&SnapshotOptions::default()).await) } else { None };
        if let Some(Err(lost)) = &page
            && lost.kind == FailureKind::Browser
        {
            // What a browser did not do as it went says nothing about the app.
            (failure.kind, failure.message) = (lost.kind, format!("{}, and {}", failure.message, lost.message));
        }
        if let Some(Ok(page)) = page {
            let activity = self.driver().activity().await;
            let failed =
                activity.requests.iter().filter(|request| request.error.is_some() || request.status >= Some(400));
            let describe = |request: &crate::page::Request| {
                let result =
                    request.error.clone().or(request.status.map(|status| status.to_string())).unwrap_or_default();
                self.redact(&format!("{} {} {result}", request.method, request.url))
            };
            failure.evidence = Some(Evidence {
                url: self.redact(&page.url),
                outline: self.redact(&page.outline().lines().take(2000).collect::<Vec<_>>().join("\n")),
                console_errors: activity
                    .exceptions
                    .iter()
                    .chain(&activity.console_errors)
                    .map(|line| self.redact(line))
                    .collect(),
                failed_requests: failed.map(describe).collect(),
                screenshot: if self.worker.options.screenshots { self.screenshot().await } else { None },
            });
        }
        let texts = std::iter::once(&mut failure.message)
            .chain(&mut failure.looked_for)
            .chain(&mut failure.found)
            .chain(&mut failure.next);
        texts.for_each(|text| *text = self.redact(text));
        failure
    }

    async fn close_browsers(&mut self) {
        for actor in self.actors.drain(..) {
            timed(&mut self.times.browser, "close the context", actor.driver.close()).await;
        }
    }

    /// Closes the browser contexts and runs the hooks.
    pub async fn finish(&mut self) -> Result<(), Failure> {
        self.close_browsers().await;
        let hooks = self.worker.app.hooks(When::After, &self.scenario.tags, &mut self.memory);
        Ok(timed(&mut self.times.app, "hooks", hooks).await?)
    }
}
