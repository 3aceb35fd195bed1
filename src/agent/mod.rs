//! Turns one step into actions, or into checks. `turns` is the loop, and `record` and `heal` stand on it.

mod app_map;
mod ask;
mod carry;
mod grammar;
pub(crate) mod guard;
pub(crate) mod heal;
mod pick;
pub(crate) mod record;
pub(crate) mod remarks;
pub(crate) mod scored;
mod step_cache;
#[cfg(test)]
mod tests;
pub(crate) mod turns;
pub(crate) mod usability;
pub(crate) mod view;

use std::{
    cell::RefCell,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

pub(crate) use ask::{Answer, Asker, Query};
pub(crate) use grammar::gesture::fields::{option_fit, truth};
pub(crate) use grammar::gesture::values::Given;
pub(crate) use pick::explain::{Asked, preferences};
pub(crate) use pick::meaning::Closeness;
pub(crate) use pick::{Effort, Pick};
pub(crate) use view::{Context, View};

use self::{
    guard::{Guard, Permission},
    pick::explain,
    view::neighbours,
};
use crate::{
    decide::{
        self, Deciders,
        phrase::{self, Clause},
    },
    event::{Failure, FailureKind, Outcome},
    page::{Act, Action, Finder, Snapshot, SnapshotOptions, WaitUntil, text},
    project::{config::Config, suite::Step},
    recording::{Recording, Store},
    replay::{ScenarioRun, act, actors, interruptions},
};

/// What the agents of one run share.
pub(crate) struct AgentContext {
    pub deciders: Deciders,
    step_cache: RefCell<step_cache::StepCache>,
    map: RefCell<app_map::AppMap>,
    asker: Option<Rc<dyn Asker>>,
    /// The embedded decider goes first, because how sure it is of each control is what is being measured.
    measures: bool,
}

impl AgentContext {
    /// Loads no model until one is needed. With `afresh`, stored recordings do not come before a service.
    pub fn new(
        config: &Config,
        store: &Store,
        asker: Option<Rc<dyn Asker>>,
        afresh: bool,
    ) -> Result<Self, decide::Error> {
        let shared = Self { asker, ..Self::blank(config)? };
        store
            .all()
            .iter()
            .filter(|_| !afresh || !config.deciders.has_writers())
            .for_each(|(_, recording)| shared.learn(recording));
        Ok(shared)
    }

    /// One that knows no recordings, and asks nobody.
    pub fn blank(config: &Config) -> Result<Self, decide::Error> {
        let secrets = config.secrets.clone();
        let deciders = Deciders::new(
            &config.deciders,
            decide::Surroundings { folder: &config.root, secrets: config.secrets.names() },
            Arc::new(move |text: &str| secrets.redact(text)),
        )?;
        Ok(Self { deciders, step_cache: RefCell::default(), map: RefCell::default(), asker: None, measures: false })
    }

    pub fn measuring(self) -> Self {
        Self { measures: true, ..self }
    }

    pub fn learn(&self, recording: &Recording) {
        self.step_cache.borrow_mut().add(recording);
        self.map.borrow_mut().add_recording(recording);
    }
}

impl From<decide::Error> for Failure {
    fn from(error: decide::Error) -> Self {
        let ends_the_run =
            matches!(error, decide::Error::Command { .. } | decide::Error::Budget(_) | decide::Error::Key { .. });
        Self::new(if ends_the_run { FailureKind::Setup } else { FailureKind::Decider }, error.to_string())
    }
}

/// The agent for one pass through one scenario.
pub(crate) struct Agent<'a> {
    shared: &'a AgentContext,
    pub deciders: Deciders,
    pub context: Context,
    pub permission: Permission,
    /// How long the last look at the page took.
    observed: Duration,
    /// How much time spent loading models has been accounted for.
    loading: Duration,
    /// When healing: what the step did before the app changed.
    pub recorded: Vec<String>,
    /// The person is doing this step in the browser.
    showing: bool,
    /// A person is deciding this step.
    by_a_person: bool,
}

impl<'a> Agent<'a> {
    pub fn new(shared: &'a AgentContext) -> Self {
        let (context, permission) = Default::default();
        Self {
            shared,
            deciders: shared.deciders.metered(),
            context,
            permission,
            observed: Duration::ZERO,
            loading: Duration::ZERO,
            recorded: Vec::new(),
            showing: false,
            by_a_person: false,
        }
    }

    /// Adds what the deciders have cost to an outcome.
    pub fn account(&self, outcome: &mut Outcome) {
        let meter = self.deciders.meter();
        outcome.model_calls += meter.calls;
        outcome.model_tokens += meter.input_tokens + meter.output_tokens;
    }

    /// Takes in what a step says, before it is carried out by the agent or from a recording.
    pub fn begin(&mut self, step: &Step) {
        let cells = step.table.iter().flatten().flatten();
        self.context.said =
            std::iter::once(&step.text).chain(cells).chain(&step.doc_string).cloned().collect::<Vec<_>>().join("\n");
        self.permission = Permission { said: step.text.clone(), confirms: None };
        (self.showing, self.by_a_person) = (false, false);
    }

    /// Keeps what later steps may refer to, once a step has been carried out.
    pub fn end(&mut self, step: &Step) {
        let tokens = phrase::tokenize(&step.text);
        let named = phrase::mentions(&tokens, 1)
            .into_iter()
            .filter(|mention| text::amount(&mention.text).is_none())
            .map(|mention| mention.text);
        let listed = step.table.iter().flatten().filter(|row| row.len() == 1).map(|row| row[0].clone());
        let subjects: Vec<String> = listed.chain(named).collect();
        let acts = matches!(phrase::parse_whole(&step.text, step.kind), Clause::Act { .. });
        if !subjects.is_empty() && !tokens.iter().any(|token| token.is("it its") && acts) {
            self.context.subjects = subjects;
        }
        if acts {
            self.context.last_action = Some(step.text.clone());
        } else if !tokens.last().is_some_and(|last| last.is("not too")) {
            self.context.last_claim = Some(step.text.clone());
        }
    }

    /// Reads a step by the grammar and, where that is unsure, as it was recorded elsewhere.
    async fn by_grammar(&mut self, run: &mut ScenarioRun<'_>, job: &turns::Job<'_>) -> Result<(), Failure> {
        let (step, from) = (job.step, job.from);
        let result = grammar::clauses(self, run, step).await;
        let unsure = |failure: &Failure| matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous);
        if result.as_ref().is_err_and(unsure)
            && run.journal.len() == from
            && step_cache::follow_precedent(self, run, step).await?
        {
            return Ok(());
        }
        result?;
        let (performed, page) = (carry::performed(run, job).await, self.look(run, SnapshotOptions::default()).await?);
        match carry::audit(self, run, &job.said, |audit| audit.unsaved(&performed, &page)) {
            Some(button) => self.click_node(run, page, button).await,
            None => Ok(()),
        }
    }

    /// Sends an act to the node that was picked. The guard has the last word.
    pub async fn act(&mut self, run: &mut ScenarioRun<'_>, pick: &Pick, act: Act) -> Result<(), Failure> {
        let Pick { page, at, .. } = pick;
        let works_it = matches!(
            act,
            Act::Click { .. } | Act::DoubleClick { .. } | Act::Press { .. } | Act::Check { .. } | Act::Uncheck { .. }
        );
        if works_it && self.objection(run, page, *at).is_some() {
            return Err(explain::blocked(self, run, page, *at));
        }
        let seen = neighbours::whereabouts(&self.view(page, run), *at, run);
        self.noted(page, *at, &act);
        act::perform(run, &Action { seen, ..self.context.manner.apply(act, &page.nodes[*at]) }).await
    }

    pub async fn click(&mut self, run: &mut ScenarioRun<'_>, pick: &Pick) -> Result<(), Failure> {
        self.act(run, pick, Act::Click { head: pick.target.clone() }).await
    }

    pub async fn click_node(&mut self, run: &mut ScenarioRun<'_>, page: Snapshot, at: usize) -> Result<(), Failure> {
        let pick = pick::pick_node(self, run, page, at)?;
        self.click(run, &pick).await
    }

    /// Sends an act that has no picked node.
    pub async fn act_blindly(&mut self, run: &mut ScenarioRun<'_>, act: Act) -> Result<(), Failure> {
        if !matches!(act, Act::Remember { .. }) {
            self.context.before = Some(self.look(run, SnapshotOptions::default()).await?);
        }
        app_map::extend(&mut self.context.route, &act);
        act::perform(run, &act.into()).await
    }

    /// Keeps the page before an act, and what the act is on, for the steps that follow.
    pub fn noted(&mut self, page: &Snapshot, at: usize, act: &Act) {
        let record = std::iter::once(at).chain(page.ancestors(at)).find(|&outer| page.nodes[outer].is_record());
        let stays_on_record = !matches!(act, Act::Fill { .. } | Act::Select { .. });
        self.context.record = record.filter(|_| stays_on_record).map(|record| page.nodes[record].handle());
        self.context.last = Some(page.nodes[at].handle());
        self.context.before = Some(page.clone());
        self.shared.map.borrow_mut().add_page(&self.context.route, page);
        app_map::extend(&mut self.context.route, act);
    }

    /// The page at rest, with any configured interruption clicked away.
    pub async fn look(&mut self, run: &mut ScenarioRun<'_>, look: SnapshotOptions) -> Result<Snapshot, Failure> {
        let look = SnapshotOptions { rects: run.worker.options.watch, ..look };
        for _ in 0..3 {
            run.settle(WaitUntil::Full).await?;
            let start = Instant::now();
            let page = run.observe(&look).await?;
            self.observed = start.elapsed();
            if !interruptions::dismiss_interruption(run, &page, &self.context.said).await? {
                return Ok(page);
            }
        }
        run.observe(&look).await
    }

    pub fn view<'v>(&'v self, page: &'v Snapshot, run: &'v ScenarioRun<'_>) -> View<'v> {
        View::new(page, &self.context, &run.memory)
    }

    /// Why the guard rules this node out for the clause at hand, if it does.
    pub fn objection(&self, run: &ScenarioRun<'_>, page: &Snapshot, at: usize) -> Option<String> {
        let guard = Guard(&run.worker.config.guard);
        let config = &run.worker.config;
        let is_known = |origin: &String| {
            let here = url::Url::parse(&page.url).map(|url| url.origin().ascii_serialization());
            config.origins.contains(origin)
                || *origin == config.base_url.origin().ascii_serialization()
                || here.as_ref() == Ok(origin)
        };
        // A link to another site is followed only where the step gives its whole name.
        let link =
            page.enclosing(at, |node| node.href.is_some()).filter(|_| page.nodes[at].href.is_none()).unwrap_or(at);
        let is_named =
            || [at, link].iter().any(|&it| crate::page::text::mentions(&self.context.said, &page.nodes[it].name));
        let foreign = page
            .destination(at)
            .and_then(|href| url::Url::parse(href).ok())
            .map(|url| url.origin().ascii_serialization())
            .filter(|origin| {
                !actors::allows_origin(run, origin) || origin.starts_with("http") && !is_known(origin) && !is_named()
            });
        let leaves = foreign.map(|origin| format!("it leads to {origin}, which is not under `origins`"));
        leaves.or_else(|| guard.objection(page, at, guard.label(page, at), &self.permission))
    }

    /// The similarity in meaning of `words` to each text, or nothing if no model is at hand.
    pub async fn similarities(&self, words: &str, texts: &[String]) -> Result<Option<Vec<f32>>, Failure> {
        match self.deciders.similarities(words, texts).await {
            Err(decide::Error::Unavailable) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    /// Carries a recorded action out on this page, and keeps up with it, so that later steps can refer to it.
    pub(crate) async fn follow(
        &mut self,
        run: &mut ScenarioRun<'_>,
        page: &Snapshot,
        action: &Action,
    ) -> Result<(), Failure> {
        match action.act.target().and_then(|target| Finder::usable(page, &run.memory).one(target).ok()) {
            Some(at) => self.noted(page, at, &action.act),
            None => self.context.before = Some(page.clone()),
        }
        act::perform(run, action).await
    }

    pub fn has_strong_decider(&self) -> bool {
        !self.deciders.writers().is_empty() || self.shared.asker.as_ref().is_some_and(|asker| !asker.is_a_person())
    }
}
