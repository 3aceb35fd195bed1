//! Turns one step into actions, or into checks. `turns` is the loop; `clauses` leads to the decider that needs no key.

mod answer;
mod ask;
mod carry;
mod choose;
mod claim;
mod clauses;
pub(crate) mod collection;
mod entering;
mod explain;
mod fields;
mod gesture;
mod goal;
pub(crate) mod guard;
pub(crate) mod heal;
mod interruptions;
mod kinds;
mod landmarks;
mod meaning;
mod neighbours;
mod options;
mod place;
mod precedent;
pub(crate) mod rank;
pub(crate) mod record;
mod remarks;
mod reveal;
pub(crate) mod scored;
mod selector;
mod service;
mod source;
#[cfg(test)]
mod tests;
mod turns;
mod typing;
pub(crate) mod usability;
mod values;
mod view;

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

pub(crate) use ask::{Answer, Asker, Query};
pub(crate) use choose::{Effort, Pick};
pub(crate) use explain::{Asked, preferences};
pub(crate) use fields::{option_fit, truth};
pub(crate) use meaning::Closeness;
pub(crate) use values::Given;
pub(crate) use view::{Context, View};

use crate::{
    agent::guard::Permission,
    decide::{
        self, Deciders,
        phrase::{self, Clause},
    },
    event::{Failure, FailureKind, Outcome},
    page::{Act, Action, Snapshot, SnapshotOptions, text},
    project::{config::Config, suite::Step},
    recording::{Recording, Store},
    replay::ScenarioRun,
};

/// What the agents of one run share.
pub(crate) struct AgentContext {
    pub deciders: Deciders,
    precedents: RefCell<precedent::StepCache>,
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
        Ok(Self { deciders, precedents: RefCell::default(), asker: None, measures: false })
    }

    pub fn measuring(self) -> Self {
        Self { measures: true, ..self }
    }

    pub fn learn(&self, recording: &Recording) {
        self.precedents.borrow_mut().add(recording);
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
            self.context.last_deed = Some(step.text.clone());
        } else if !tokens.last().is_some_and(|last| last.is("not too")) {
            self.context.last_claim = Some(step.text.clone());
        }
    }

    /// Reads a step by the grammar and, where that is unsure, as it was recorded elsewhere.
    async fn by_grammar(&mut self, run: &mut ScenarioRun<'_>, job: &turns::Job<'_>) -> Result<(), Failure> {
        let (step, from) = (job.step, job.from);
        let result = self.clauses(run, step).await;
        let unsure = |failure: &Failure| matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous);
        if result.as_ref().is_err_and(unsure) && run.journal.len() == from && self.follow_precedent(run, step).await? {
            return Ok(());
        }
        result?;
        let (deeds, page) = (self.deeds(run, job).await, self.look(run, SnapshotOptions::default()).await?);
        match self.audit(run, &job.said, |audit| audit.unsaved(&deeds, &page)) {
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
            return Err(self.blocked(run, page, *at));
        }
        let seen = self.view(page, run).whereabouts(*at, run);
        self.noted(page, *at, &act);
        run.perform(&Action { seen, ..act.into() }).await
    }

    pub async fn click(&mut self, run: &mut ScenarioRun<'_>, pick: &Pick) -> Result<(), Failure> {
        self.act(run, pick, Act::Click { head: pick.target.clone() }).await
    }

    pub async fn click_node(&mut self, run: &mut ScenarioRun<'_>, page: Snapshot, at: usize) -> Result<(), Failure> {
        let pick = self.pick_node(run, page, at)?;
        self.click(run, &pick).await
    }

    /// Sends an act that has no picked node.
    pub async fn act_blindly(&mut self, run: &mut ScenarioRun<'_>, act: Act) -> Result<(), Failure> {
        if !matches!(act, Act::Remember { .. }) {
            self.context.before = Some(self.look(run, SnapshotOptions::default()).await?);
        }
        run.perform(&act.into()).await
    }

    /// Keeps the page before an act, and what the act is on, for the steps that follow.
    pub fn noted(&mut self, page: &Snapshot, at: usize, act: &Act) {
        let record = std::iter::once(at).chain(page.ancestors(at)).find(|&outer| page.nodes[outer].is_record());
        let stays_on_record = !matches!(act, Act::Fill { .. } | Act::Select { .. });
        self.context.record = record.filter(|_| stays_on_record).map(|record| page.nodes[record].handle());
        self.context.last = Some(page.nodes[at].handle());
        self.context.before = Some(page.clone());
    }
}
