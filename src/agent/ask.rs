//! The last decider: a person, who picks from a list or shows the step by doing it, or their coding agent.

use async_trait::async_trait;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Agent, carry, preferences,
    turns::{self, Job},
};
use crate::{
    decide::{self, ActionInContext, Reply, Turn},
    event::{Candidate, Failure},
    page::{Check, Finder, Flag, Input, Snapshot, SnapshotOptions, Wording},
    project::suite::Step,
    replay::{ScenarioRun, expect},
};

/// How many moves a person is offered.
const MOST_OPTIONS: usize = 300;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Query {
    pub step: String,
    pub question: String,
    /// Best first.
    pub options: Vec<Candidate>,
    /// The person can see the browser, and so can do the step there.
    pub can_show: bool,
    #[serde(skip)]
    pub turn: Turn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// An index into the options.
    Option(usize),
    /// A whole reply.
    Written(Value),
    /// The person will do it in the browser.
    Show,
    Pass,
}

#[async_trait(?Send)]
pub(crate) trait Asker {
    async fn ask(&self, query: &Query) -> Answer;

    /// A coding agent is asked as a service is: first, and with no list to pick from.
    fn is_a_person(&self) -> bool {
        true
    }

    /// Returns when the person says that they have finished showing the step.
    async fn finished(&self) {}
}

/// The asker's reply to this turn.
pub(super) async fn ask(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
    page: &Snapshot,
) -> Result<Value, Failure> {
    let pass = json!({ "pass": "none of the choices was right" });
    let Some(asker) = agent.shared.asker.clone() else { return Ok(pass) };
    if std::mem::take(&mut agent.showing)
        && let Some(shown) = self::shown(agent, run, job).await?
    {
        return Ok(shown);
    }
    let turn = turns::turn(agent, run, job, page).await;
    let (options, replies): (Vec<Candidate>, Vec<Value>) =
        if asker.is_a_person() { offer(agent, run, job, page).await.into_iter().unzip() } else { Default::default() };
    let question = match (&turn.refused, job.said.only_claims(), turn.done.last()) {
        (Some(why), ..) => format!("That was refused: {why}. What instead?"),
        (_, true, _) => "Which check says what this step says?".into(),
        (.., Some(last)) => format!("What comes after `{last}`?"),
        _ => "What should be done?".into(),
    };
    let can_show = run.worker.config.browser.headed;
    Ok(match asker.ask(&Query { step: turn.step.clone(), question, options, can_show, turn }).await {
        Answer::Option(n) => replies.get(n).cloned().unwrap_or(pass),
        Answer::Written(reply) => reply,
        Answer::Show => self::shown(agent, run, job).await?.unwrap_or(pass),
        Answer::Pass => pass,
    })
}

/// The one of these nodes, given with their scores, that a person picks.
pub(crate) async fn pick_by_person(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    page: &Snapshot,
    step: &Step,
    question: String,
    nodes: &[(usize, f32)],
) -> Option<usize> {
    let asker = agent.shared.asker.as_ref().filter(|asker| asker.is_a_person() && !nodes.is_empty())?;
    let (finder, wording) = (Finder::usable(page, &run.memory), Wording { said: &step.text, memory: &run.memory });
    let candidate = |(&(at, _), preference): (&(usize, f32), f32)| {
        let label = finder.describe(at, None, wording).map_or_else(|| page.label(at), String::from);
        Candidate { label: run.redact(&label), preference, blocked: None, rect: page.nodes[at].rect }
    };
    let shares = preferences(&nodes.iter().map(|node| node.1).collect::<Vec<_>>());
    let options = nodes.iter().zip(shares).map(candidate).collect();
    let (step, question) = (run.redact(&step.to_string()), run.redact(&question));
    match asker.ask(&Query { step, question, options, can_show: false, turn: Turn::default() }).await {
        Answer::Option(n) => nodes.get(n).map(|node| node.0),
        _ => None,
    }
}

/// The moves that the audit would allow, each with its reply.
async fn offer(agent: &Agent<'_>, run: &ScenarioRun<'_>, job: &Job<'_>, page: &Snapshot) -> Vec<(Candidate, Value)> {
    let (performed, activity) = (carry::performed(run, job).await, run.driver().activity().await);
    let (facts, shared) = (expect::facts(run, page, &activity), std::rc::Rc::new(page.clone()));
    let is_one_gesture = job.said.names_a_gesture() && job.said.clauses.len() == 1;
    let mut offered: Vec<(String, f32, Option<usize>, Value)> = carry::audit(agent, run, &job.said, |audit| {
        let allowed = |mut one: decide::Move| {
            let Ok(Reply::Do { actions, checks, .. }) = carry::read(run, job, page, one.reply.clone()) else {
                return None;
            };
            if let Some(checks) = checks {
                audit.checks(&checks, &performed, &facts).ok()?;
                let lines: Vec<String> = checks.iter().map(Check::to_string).collect();
                return Some((format!("expect {}", lines.join(" and ")), one.score, one.at, one.reply));
            }
            let action = ActionInContext { act: actions.first()?.act.clone(), page: shared.clone(), at: one.at };
            audit.action(&action).ok().filter(|()| one.at.is_none_or(|at| agent.objection(run, page, at).is_none()))?;
            let all: Vec<ActionInContext> = performed.iter().cloned().chain([action]).collect();
            let ends = is_one_gesture && audit.aim(&all, &[], page).is_ok();
            one.reply["done"] = ends.into();
            Some((actions[0].to_string(), one.score + if ends { 0.25 } else { 0.0 }, one.at, one.reply))
        };
        decide::moves(&job.said, page, facts.past.before)
            .into_iter()
            .take(3 * MOST_OPTIONS)
            .filter_map(allowed)
            .take(MOST_OPTIONS)
            .collect()
    });
    offered.sort_by(|a, b| b.1.total_cmp(&a.1));
    if !performed.is_empty() {
        let best = offered.first().map_or(0.0, |best| best.1);
        let ends = [
            ("that is all: the step is done", json!({ "do": [], "done": true })),
            ("undo, and start the step again", json!({ "undo": true })),
        ];
        offered.splice(0..0, ends.map(|(label, reply)| (label.into(), best, None, reply)));
    }
    let shares = preferences(&offered.iter().map(|one| one.1).collect::<Vec<_>>());
    let candidate = |((label, _, at, reply), preference): ((String, f32, Option<usize>, Value), f32)| {
        let rect = at.and_then(|at| page.nodes[at].rect);
        (Candidate { label: run.redact(&label), preference, blocked: None, rect }, reply)
    };
    offered.into_iter().zip(shares).map(candidate).collect()
}

/// The next thing that the person does in the browser, as a reply. For a claim, they click its evidence.
async fn shown(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, job: &Job<'_>) -> Result<Option<Value>, Failure> {
    let Some(asker) = agent.shared.asker.clone() else { return Ok(None) };
    let driver = run.driver();
    let input = tokio::select! {
        input = driver.gesture() => input?,
        () = asker.finished() => return Ok((job.turn > 0 && !job.said.clauses.iter().any(|it| job.said.states(it))).then(|| json!({ "do": [], "done": true }))),
    };
    agent.showing = !job.said.only_claims();
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let node = match &input {
        Input::Click { node, .. } | Input::Fill { node, .. } | Input::Select { node, .. } => page.index_of(*node),
        _ => None,
    };
    let wording = Wording { said: &job.said.whole, memory: &run.memory };
    let target = node.and_then(|at| Finder::usable(&page, &run.memory).describe(at, None, wording));
    if let Some(at) = node.filter(|_| job.said.only_claims()) {
        let node = &page.nodes[at];
        let state = if node.is(Flag::Checked) { "checked" } else { "unchecked" };
        let check = match &node.value {
            _ if node.is_toggle() => json!({ "state": target, "is": state }),
            Some(value) => json!({ "value": target, "is": wording.exact(value) }),
            None if node.is_text() => json!({ "text": wording.loose(&page.line_from(at)) }),
            None => json!({ "shows": target }),
        };
        return Ok(Some(json!({ "expect": [check] })));
    }
    let action = match (input, node) {
        (Input::Press { key, .. }, _) => json!({ "press": key }),
        (Input::Fill { text, .. }, _) => json!({ "fill": target, "with": wording.exact(&text) }),
        (Input::Select { options, .. }, Some(at)) => {
            let labels = options.iter().filter_map(|&option| page.nodes[at].options.get(option));
            json!({ "select": target, "options": labels.map(|option| wording.exact(&option.label)).collect::<Vec<_>>() })
        }
        _ if target.is_none() => {
            run.note("a click on something with no role or text was left out");
            return Box::pin(shown(agent, run, job)).await;
        }
        (Input::Click { right: true, .. }, _) => json!({ "right_click": target }),
        (Input::Click { count: 2.., .. }, _) => json!({ "double_click": target }),
        _ => json!({ "click": target }),
    };
    Ok(Some(json!({ "do": [action], "done": false })))
}
