//! The turns of the deciders that choose among a page's moves: the fitted scorer, and services that answer with probabilities.

use serde_json::{Value, json};

use super::{
    Agent, carry,
    guard::{Guard, Risk},
    turns::Job,
};
use crate::{
    decide::{
        ActionInContext, Form, Inquiry, Question, Reply, Topic,
        moves::{Choice, Situation},
        phrase::{self, Clause, Intent, best_kin, terms},
    },
    event::Failure,
    page::{Check, Expect, Flag, Snapshot, SnapshotOptions},
    replay::{ScenarioRun, expect},
};

/// From this chance on, the scorer overrules the grammar's pick of a control. docs/evaluation.md has figures for all three.
pub(crate) const SURE: f32 = 0.9;
/// From this one on, it takes a step that the grammar could not read.
pub(crate) const LIKELY: f32 = 0.7;
/// A wrong check is worse than a wrong action, which a later check is likely to catch.
pub(crate) const CLAIM: f32 = 0.85;
/// How many moves a service is offered, besides "none of these".
const SHORTLIST: usize = 25;

async fn situation<T>(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    job: &Job<'_>,
    page: &Snapshot,
    ask: impl FnOnce(&Situation) -> T,
) -> T {
    let (performed, activity) = (carry::performed(run, job).await, run.driver().activity().await);
    let facts = expect::facts(run, page, &activity);
    carry::audit(agent, run, &job.said, |audit| ask(&Situation { audit, facts, performed: &performed }))
}

/// What the scorer makes of a step, before anything is done for it.
pub(super) struct Opinion {
    pub choice: Choice,
    page: Snapshot,
}

impl Opinion {
    pub async fn form(
        agent: &mut Agent<'_>,
        run: &mut ScenarioRun<'_>,
        job: &Job<'_>,
    ) -> Result<Option<Self>, Failure> {
        let page = agent.look(run, SnapshotOptions::default()).await?;
        let choice = situation(agent, run, job, &page, |situation| situation.choose()).await;
        Ok(choice.map(|choice| Self { choice, page }))
    }

    /// The control that the scorer is sure of, if the step's one action was on another.
    pub fn rival(&self, performed: &[ActionInContext]) -> Option<String> {
        let (Choice { reply, chance, at, .. }, page) = (&self.choice, &self.page);
        let [done] = performed else { return None };
        let (own, other) = (at.filter(|_| *chance >= SURE && reply["done"] == true)?, done.at?);
        let other = page.index_of(done.page.nodes[other].handle())?;
        let is_the_same = page.same_link(own, other) || page.contains(own, other) || page.contains(other, own);
        (!is_the_same && own != other).then(|| page.label(own))
    }
}

/// The scorer's reply, if it is sure enough. It never fails a step: a claim that it finds false is left to others.
pub(super) async fn by_scorer(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    job: &Job<'_>,
    page: &Snapshot,
) -> Option<Value> {
    // It would only say the same again.
    if job.refused.is_some() {
        return None;
    }
    let Choice { reply, chance, holds, at } = situation(agent, run, job, page, |situation| situation.choose()).await?;
    // On goals it is wrong about as often as right, so it takes one only where a single harmless move is all.
    let is_harmless = |at: usize| {
        !page.nodes[at].is(Flag::Submit)
            && !page.nodes[at].is_field()
            && Guard(&run.worker.config.guard).label(page, at) == Risk::Safe
    };
    // To follow a link changes nothing, whatever the step's words have in common with its name.
    let falls_short = |at: usize| page.destination(at).is_some() && asks_for_a_change(job, &page.nodes[at].name);
    let is_all = reply["done"] == true && at.is_none_or(|at| is_harmless(at) && !falls_short(at));
    let may_go_on = holds.is_some() || job.said.names_a_gesture() || is_a_passive_gesture(job) || is_all;
    let least = if holds.is_some() { CLAIM } else { LIKELY };
    (chance >= least && holds != Some(false) && may_go_on).then_some(reply)
}

/// `"Save" is clicked`, `the text is replaced with "x"`.
fn is_a_passive_gesture(job: &Job<'_>) -> bool {
    use phrase::Command::{Choose, Fill, Point, Toggle};
    let clause = phrase::parse_whole(&job.step.text, job.step.kind);
    job.said.has("copula")
        && matches!(clause, Clause::Act { command: Some(Point(..) | Fill(_) | Choose(_) | Toggle(..)), .. })
}

/// Whether the step's verb changes something, and is not that of a control of this name.
fn asks_for_a_change(job: &Job<'_>, name: &str) -> bool {
    let Clause::Act { goal, .. } = phrase::parse_whole(&job.step.text, job.step.kind) else { return false };
    let only_moves = matches!(goal.intent, Intent::Open | Intent::SignOut | Intent::Search);
    let is_its_verb = terms(&goal.verb).iter().any(|verb| best_kin(verb, &terms(name)) > 0.7);
    let names_more = goal.terms().iter().any(|word| best_kin(word, &terms(name)) == 0.0);
    !only_moves && !is_its_verb && names_more
}

/// The move that a service picks, if it is sure.
pub(super) async fn by_choosers(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    job: &Job<'_>,
    page: &Snapshot,
) -> Result<Option<Value>, Failure> {
    let (mut labels, mut replies): (Vec<String>, Vec<Value>) = Default::default();
    let moves = situation(agent, run, job, page, |situation| situation.ranked()).await;
    for one in moves.into_iter().take(4 * SHORTLIST).filter(|_| job.refused.is_none()) {
        let Ok(Reply::Do { actions, checks, done }) = carry::read(run, job, page, one.reply.clone()) else {
            continue;
        };
        let label = match (checks, actions.first()) {
            (Some(checks), _) => {
                format!("check {}", checks.iter().map(Check::to_string).collect::<Vec<_>>().join(" and "))
            }
            (_, Some(action)) => format!("{action}{}", if done { "" } else { ", and go on" }),
            _ => "nothing more: the step is done".into(),
        };
        if !labels.contains(&label) && labels.len() < SHORTLIST {
            labels.push(label);
            replies.push(one.reply);
        }
    }
    if replies.is_empty() {
        return Ok(None);
    }
    labels.push("none of these".into());
    let done: String = run.actions_since(job.from).map(|action| format!("; done so far: {}", action.act)).collect();
    let question = Question {
        topic: if job.said.only_claims() { Topic::Verdict } else { Topic::Next },
        instructions: "Which of these does what the step says, or checks all that it claims, true or not?".into(),
        subject: format!("{}{done}", job.step),
        form: Form::Choice(labels),
    };
    let inquiry = Inquiry { step: job.said.whole.clone(), page: page.outline(), questions: vec![question] };
    let answer = agent.deciders.ask_services(&inquiry).await?.remove(0);
    Ok(answer.sure.then(|| replies.get(answer.best()).cloned().unwrap_or(json!({ "pass": "none of the moves fits" }))))
}

/// The scorer's reading of a claim, where it is false and says more than checks that only find something.
pub(super) fn tighter_reading(run: &ScenarioRun<'_>, job: &Job<'_>) -> Option<Check> {
    let only_finds = |check: &Check| matches!(check.expect, Expect::Text { .. } | Expect::Shows { .. });
    let Opinion { choice, page } =
        job.opinion.as_ref().filter(|it| it.choice.holds == Some(false) && it.choice.chance >= CLAIM)?;
    let Ok(Reply::Do { checks: Some(checks), .. }) = carry::read(run, job, page, choice.reply.clone()) else {
        return None;
    };
    let is_tighter =
        |check: &Check| matches!(check.expect, Expect::State { .. } | Expect::Offers { .. } | Expect::Value { .. });
    checks.into_iter().find(is_tighter).filter(|_| run.checks_since(job.from).all(only_finds))
}
