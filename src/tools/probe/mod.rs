//! `retake probe`: the agent as a newcomer, who has one sentence and the page to go by.

mod preference;

use serde::Serialize;
use url::Url;

use crate::{
    agent::{
        AgentContext,
        guard::Guard,
        usability::{self, Finding, Kind},
    },
    decide::phrase::{self, Clause, GoalClause, best_kin, terms},
    event::{Candidate, FailureKind},
    page::{Node, Snapshot, diff},
    project::{config::Config, suite::StepKind},
    replay::Worker,
    runner::Error,
    tools::task::{self, Done, TaskRequest},
};

/// One control that the agent chose.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Choice {
    pub action: String,
    /// Its share of the agent's preference among the page's controls. Not a probability of being right.
    pub preference: f32,
    /// The control that came closest, or was liked better.
    pub rival: Option<Candidate>,
}

/// How one page fared.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Probed {
    pub url: String,
    pub reached: bool,
    /// Why the goal was not reached.
    pub reason: Option<String>,
    pub lowest_preference: f32,
    pub path: Vec<Choice>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

/// The settings without what would tell the agent the way.
pub(crate) fn unaided(mut config: Config) -> Config {
    config.steps.clear();
    config.people.clear();
    config.pages.clear();
    config
}

/// `studio` has [`unaided`] settings.
pub(crate) async fn probe(worker: &Worker, sentence: &str, start: Option<Url>) -> Result<Probed, Error> {
    let Some(Clause::Act { goal, .. }) =
        phrase::parse(sentence, StepKind::Action).into_iter().rfind(|it| matches!(it, Clause::Act { .. }))
    else {
        return Err(Error::Setup(format!(
            "\"{sentence}\" does not ask for anything to be done; try one like \"I book a room\""
        )));
    };
    let redact = |text: &str| worker.config.secrets.redact(text);
    let url = redact(start.as_ref().unwrap_or(&worker.config.base_url).as_str());
    let order = TaskRequest { goal: sentence.into(), start, unaudited: true, ..TaskRequest::default() };
    let done =
        task::perform(worker, &AgentContext::blank(&worker.config)?.measuring(), &order, task::silence()).await?;

    let (failure, misled) = (done.outcome.failure.as_ref(), misled(&done, &goal));
    let reason = misled.as_ref().map(|decoy| &decoy.message).or(failure.map(|failure| &failure.message));
    let reason = reason.map(|reason| redact(reason));
    let mut path = preference::path(&done, &goal);
    let stuck = reason.is_some().then(|| preference::way_on(Guard(&worker.config.guard), &done, &goal));
    let (giving_up, twins) = stuck.unzip();
    path.extend(giving_up);
    let mut findings = findings(&done, misled.or(twins.flatten()));
    let rivals =
        path.iter_mut().flat_map(|choice| choice.rival.iter_mut().map(|it| &mut it.label).chain([&mut choice.action]));
    rivals.chain(findings.iter_mut().map(|finding| &mut finding.message)).for_each(|text| *text = redact(text));
    Ok(Probed {
        url,
        reached: reason.is_none(),
        reason,
        lowest_preference: path.iter().map(|choice| choice.preference).fold(1.0, f32::min),
        path,
        findings,
        screenshot: done.receipt.screenshot,
    })
}

/// Those about the controls that were used come first, then those about the rest of each page on the way.
/// `cause` is what stopped the agent, where that is known.
fn findings(done: &Done, cause: Option<Finding>) -> Vec<Finding> {
    let used = done.moves.iter().filter_map(|one| usability::of_control(&one.page, one.at?));
    let pages = done.moves.iter().map(|one| &*one.page).chain([&done.last_page]);
    let failure = done.outcome.failure.as_ref().filter(|_| cause.is_none());
    let mut findings: Vec<Finding> = Vec::new();
    for finding in used.chain(done.decoys.iter().cloned()).chain(cause).chain(pages.flat_map(usability::of_page)) {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    // Twins that stop the agent are reported as what they are.
    let has_twins = findings.iter().any(|finding| finding.kind == Kind::Duplicate);
    let unexplained = failure.filter(|failure| !(has_twins && failure.kind == FailureKind::Ambiguous));
    findings.extend(unexplained.map(|failure| usability::dead_end(&failure.message)));
    findings
}

/// A button that goes by the goal's verb, and did something that ignores the goal's values.
fn misled(done: &Done, goal: &GoalClause) -> Option<Finding> {
    let last = done.moves.last().filter(|last| last.commits())?;
    let verb = terms(&goal.verb);
    let fits = |node: &Node| terms(&node.name).iter().any(|term| best_kin(term, &verb) > 0.7);
    let lines = &done.receipt.lines;
    let ignored = !lines.is_empty() && lines.iter().all(|line| line.found.is_none());
    let says = |page: &Snapshot| diff::added(&last.page, page).into_iter().max_by_key(|news| news.banner);
    let answer = says(&done.last_page).filter(|news| ignored && !news.complains && last.node().is_some_and(fits))?;
    Some(usability::decoy(
        &last.page.label(last.at?),
        &format!("it ignores what was asked for, and shows \"{}\"", answer.text),
    ))
}
