//! `retake run`: one goal, carried out once, with a receipt for what was asked and a picture of the result.

mod acceptance;
mod api;
mod confirmation;
mod echo;
mod extract;
mod facts;
mod keep;
mod receipt;
mod sent;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use serde::Serialize;
use url::Url;

pub use api::{Errand, ErrandError};
pub use receipt::ReceiptLine;

use crate::{
    agent::{Agent, AgentContext, remarks, turns, usability::Finding},
    event::{Failure, FailureKind, Outcome, Purpose, Status},
    page::{Act, Snapshot, SnapshotOptions, Template, WaitUntil, text},
    project::{
        config::{Config, Overrides},
        suite::{Scenario, Step, StepKind},
    },
    recording::RecordedStep,
    replay::{self, AsRecorded, Move, Played, ScenarioRun, Setup, StepExecutor, Tell, Worker, trail},
    runner,
};

/// What is to be done.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaskRequest {
    pub goal: String,
    /// Where to start, if not at `base_url`.
    pub start: Option<Url>,
    /// Values by the names of their fields.
    pub fields: Vec<(String, String)>,
    /// A question about the last page.
    pub extract: Option<String>,
    /// The feature file to write, from the project's folder. An empty path names it after the goal.
    pub save: Option<PathBuf>,
    /// Only the way there matters, and not whether the app kept the values.
    pub unaudited: bool,
}

/// What came of a goal.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    /// Whether the goal was carried out, every value arrived, and the confirmation could be seen.
    #[serde(rename = "status", serialize_with = "as_status")]
    pub passed: bool,
    /// Whether retake stopped because it could not go on safely, as for a missing field or a dangerous button.
    pub blocked: bool,
    /// Why it did not pass.
    pub reason: Option<String>,
    /// One line for each requested value.
    #[serde(rename = "receipt")]
    pub lines: Vec<ReceiptLine>,
    /// The answer to the question, as the page words it.
    pub extracted: Option<String>,
    /// What the page said once the goal was done.
    pub confirmation: Option<String>,
    /// What was done, in order.
    pub actions: Vec<String>,
    /// A PNG of the last page.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

fn as_status<S: serde::Serializer>(passed: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    if *passed { Status::Passed } else { Status::Failed }.serialize(serializer)
}

/// A receipt, with all that retake's own reports show beside it.
pub(crate) struct Done {
    pub receipt: Receipt,
    pub scenario: Scenario,
    pub outcome: Outcome,
    /// The goal's own actions.
    pub moves: Vec<Move>,
    pub last_page: Snapshot,
    /// The buttons that were tried in vain, though they go by the goal's words.
    pub decoys: Vec<Finding>,
}

/// The project's settings and the start, for an address that may be a path, another app's, or all that there is.
pub(crate) fn locate(
    folder: &std::path::Path,
    overrides: &Overrides,
    address: Option<&str>,
) -> Result<(Config, Option<Url>), crate::project::config::Error> {
    let whole = address.and_then(|address| Url::parse(address.trim()).ok());
    match (Config::load(folder, overrides), whole) {
        (Ok(config), Some(url)) if config.base_url.origin() == url.origin() => Ok((config, Some(url))),
        (_, Some(url)) => {
            Ok((Config::load(folder, &Overrides { base_url: Some(url.into()), ..overrides.clone() })?, None))
        }
        (config, None) => {
            let config = config?;
            let start = address.map(|path| config.url(path)).transpose()?;
            Ok((config, start))
        }
    }
}

impl TaskRequest {
    /// The scenario that it amounts to, and what is known of its steps.
    pub(crate) fn scenario(&self, config: &Config) -> (Scenario, Option<RecordedStep>) {
        let step = |keyword: &str, kind, text| Step { keyword: keyword.into(), kind, text, ..Step::default() };
        let goal = text::squeeze(&self.goal);
        let rows: Vec<_> = self.fields.iter().map(|(name, value)| vec![name.clone(), value.clone()]).collect();
        let intent = Step { table: (!rows.is_empty()).then_some(rows), ..step("When", StepKind::Action, goal.clone()) };
        let path = self.start.as_ref().filter(|&url| *url != config.base_url).map(|url| config.path_of(url));
        let opening = path.map(|path| {
            let step = step("Given", StepKind::Context, format!("I open \"{path}\""));
            let actions = vec![Act::Open { head: Template::literal(&path) }.into()];
            (RecordedStep { actions, ..RecordedStep::of(&step) }, step)
        });
        let (known, first) = opening.unzip();
        let name = config.secrets.redact(&text::shorten(&goal, 100));
        let steps = first.into_iter().chain([intent]).collect();
        (Scenario { feature_name: name.clone(), name, steps, ..Scenario::default() }, known)
    }
}

struct Runner<'a> {
    agent: Agent<'a>,
    order: &'a TaskRequest,
    /// Where the goal's own entries start in the journal.
    from: Option<usize>,
    receipt: Receipt,
    /// Why a goal that the agent took to be done is not.
    objection: Option<Failure>,
    moves: Vec<Move>,
    last_page: Snapshot,
    decoys: Vec<Finding>,
}

#[async_trait(?Send)]
impl StepExecutor for Runner<'_> {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        if recorded.is_some() {
            return AsRecorded.direct(run, step, recorded).await;
        }
        self.from.get_or_insert(run.journal.len());
        turns::step(&mut self.agent, run, step).await
    }

    async fn last_look(&mut self, run: &mut ScenarioRun<'_>, passed: bool) {
        self.objection = self.inspect(run, passed).await.err();
        self.receipt.screenshot = run.screenshot().await.map(|png| png.to_vec());
    }
}

impl Runner<'_> {
    async fn inspect(&mut self, run: &mut ScenarioRun<'_>, passed: bool) -> Result<(), Failure> {
        run.settle(WaitUntil::Full).await?;
        self.last_page = run.observe(&SnapshotOptions::default()).await?;
        self.moves = trail::moves(run, self.from.unwrap_or(run.journal.len())).await;
        self.receipt.actions = self.moves.iter().map(|done| run.redact(&done.action.act.to_string())).collect();
        let facts = facts::Findings::gather(run, self.order, &self.moves, &self.last_page).await?;
        self.receipt.lines = facts.lines(run);
        if !passed {
            return Ok(());
        }
        run.blamed.clear();
        self.decoys = remarks::decoys(&self.agent, run, 0);
        facts.accepted()?;
        if !self.order.unaudited {
            if let Some(fault) = self.receipt.lines.iter().find_map(|line| line.fault.as_ref()) {
                return Err(Failure::new(FailureKind::Effect, fault));
            }
            facts.kept()?;
            facts.same_sum()?;
        }
        self.receipt.confirmation = confirmation::confirm(run, &facts).await?.map(|line| run.redact(&line));
        if let Some(question) = &self.order.extract {
            let answer = extract::answer(&self.agent, &self.last_page, question).await?;
            self.receipt.extracted = Some(run.redact(&answer));
        }
        Ok(())
    }
}

/// Resets the app and carries the order out. An error means that retake could not run.
pub(crate) async fn perform(
    worker: &Worker,
    shared: &AgentContext,
    order: &TaskRequest,
    tell: Tell,
) -> Result<Done, runner::Error> {
    if order.goal.trim().is_empty() {
        return Err(runner::Error::Setup("the goal is empty; say what to do, as in \"Book a room for 2\"".into()));
    }
    let (mut scenario, opening) = order.scenario(&worker.config);
    if let Some(file) = &order.save {
        scenario.feature = keep::place(&worker.config, &scenario, file)?;
    }
    let _turn = worker.app.lock().await;
    let setup = Setup { confine: true, keep_responses: true, ..Purpose::Recording.into() };
    let mut run = ScenarioRun::new(worker, &scenario, tell.clone(), setup);
    trail::keep_pages(&mut run);
    let (receipt, moves, last_page, decoys) = Default::default();
    let mut runner =
        Runner { agent: Agent::new(shared), order, from: None, receipt, objection: None, moves, last_page, decoys };
    // A service has a timeout for each turn.
    let limit =
        if worker.config.deciders.has_writers() { std::time::Duration::MAX } else { worker.config.timeouts.scenario };
    let mut played: Played = tokio::time::timeout(limit, Box::pin(replay::play(run, &[opening.as_ref()], &mut runner)))
        .await
        .map_err(|_| runner::Error::Setup(format!("the goal did not end within {} s", limit.as_secs_f64())))?;
    runner.agent.account(&mut played.outcome);
    let Runner { mut receipt, objection, moves, last_page, decoys, .. } = runner;

    receipt.blocked = played.outcome.failure.as_ref().is_some_and(is_blocking);
    if let Some(mut objection) = objection.filter(|_| played.outcome.failure.is_none()) {
        objection.redact(&worker.config.secrets);
        (played.outcome.status, played.outcome.failure) = (Status::Failed, Some(objection));
    }
    let mut outcome = match order.save {
        Some(_) if played.outcome.failure.is_none() => {
            keep::save(worker, &mut scenario, played, receipt.confirmation.as_deref(), tell).await?
        }
        _ => played.outcome,
    };
    if let Some(failure) = &mut outcome.failure {
        if failure.kind == FailureKind::Setup {
            return Err(runner::Error::Setup(failure.message.clone()));
        }
        failure.next = failure.next.as_deref().and_then(advice_for_a_goal);
        receipt.reason = Some(format!("{}{}", if receipt.blocked { "blocked: " } else { "" }, failure.message));
    }
    receipt.passed = outcome.failure.is_none();
    Ok(Done { receipt, scenario, outcome, moves, last_page, decoys })
}

/// Whether retake chose to stop, as opposed to the app's failing.
fn is_blocking(failure: &Failure) -> bool {
    use FailureKind::{Ambiguous, Blocked, Missing, Refused};
    matches!(failure.kind, Refused | Ambiguous | Blocked | Missing)
}

/// A step's advice, less what needs a feature file or would turn the goal into a single click.
fn advice_for_a_goal(next: &str) -> Option<String> {
    let advice = next.split("\nor pick").next()?.replace("the step", "the goal");
    if advice.starts_with("reword") || advice.starts_with("say which") {
        return Some("use the page's own words in the goal, and give values with --field NAME=VALUE".into());
    }
    (!advice.contains("retake record")).then_some(advice)
}

/// Opens the app and a browser, carries the order out, and closes them.
pub(crate) async fn run(
    config: &Config,
    order: &TaskRequest,
    options: &replay::Options,
    tell: Tell,
    cancel: &tokio_util::sync::CancellationToken,
) -> Result<Done, runner::Error> {
    let shared = AgentContext::new(config, &crate::recording::Store::new(config), None, false)?;
    let fixtures = runner::Fixtures::open(config, options, cancel).await?;
    let done = cancel.run_until_cancelled(Box::pin(perform(fixtures.worker(), &shared, order, tell))).await;
    fixtures.close().await;
    done.unwrap_or(Err(runner::Error::Interrupted))
}

/// For a caller that shows no progress.
pub(crate) fn silence() -> Tell {
    Arc::new(|_| {})
}
