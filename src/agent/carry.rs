//! Carries out one reply, as far as the guard and the audit allow.

use std::{rc::Rc, time::Instant};

use serde_json::Value;

use super::{Agent, turns::Job, view::neighbours};
use crate::{
    decide::{ActionInContext, Audit, Pointer, Refusal, Reply, Rule, Said, audit::Ruling, phrase::without_held_keys},
    event::{Failure, FailureKind, Purpose},
    page::{Act, Action, Check, Expect, Finder, Flag, LocateError, Modifier, Snapshot, SnapshotOptions, text},
    project::suite::StepKind,
    replay::{Cause, ScenarioRun, act, doubts, expect, interruptions, trail},
};

pub(super) enum Carried {
    Over,
    /// Another turn follows.
    More,
    Refused(Refusal),
}

pub(super) fn read(run: &ScenarioRun<'_>, job: &Job<'_>, page: &Snapshot, reply: Value) -> Ruling<Reply> {
    let pointer = Pointer { page, said: &job.said, memory: &run.memory };
    let secrets: Vec<String> = run.memory.variables.keys().cloned().collect();
    Reply::read(reply, &secrets, &|at, pointing| pointer.target(at, pointing).map(String::from))
}

pub(super) fn audit<T>(agent: &Agent, run: &ScenarioRun<'_>, said: &Said, ask: impl FnOnce(Audit) -> T) -> T {
    let config = &run.worker.config;
    let earlier: Vec<Said> = run.scenario.steps.iter().take(run.step).map(Said::of).collect();
    let people: Vec<String> =
        config.people.iter().flat_map(|(name, person)| person.aliases.iter().chain([name])).cloned().collect();
    let addresses: Vec<String> =
        config.pages.values().cloned().chain([config.base_url.to_string(), config.path_of(&config.base_url)]).collect();
    let may_rename = run.setup.purpose == Purpose::Healing || agent.by_a_person;
    let next = run.scenario.steps.get(run.step + 1).map(Said::of);
    ask(Audit {
        said,
        earlier: &earlier,
        next: next.as_ref(),
        addresses: &addresses,
        people: &people,
        memory: &run.memory,
        history: trail::history(run),
        may_rename,
    })
}

/// What has been done for the step so far.
pub(super) async fn performed(run: &ScenarioRun<'_>, job: &Job<'_>) -> Vec<ActionInContext> {
    let moves = trail::moves(run, job.from).await.into_iter();
    moves.map(|done| ActionInContext { act: done.action.act, page: done.page, at: done.at }).collect()
}

pub(super) async fn carry_reply(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &mut Job<'_>,
    actions: &[Action],
    done: bool,
    checks: Option<Vec<Check>>,
) -> Result<Carried, Failure> {
    let ends = done && checks.is_none();
    if let Err(refusal) = foresee(agent, run, job, actions, ends, checks.is_some()).await? {
        return Ok(Carried::Refused(refusal));
    }
    let before = run.journal.len();
    for (number, action) in actions.iter().enumerate() {
        if let Err(Refusal { rule, why, .. }) = attempt(agent, run, job, action).await? {
            job.turn += usize::from(run.journal.len() > before);
            let why = if number == 0 { why } else { format!("{why}. The {number} before it were carried out") };
            return Ok(Carried::Refused(rule.refusal(why)));
        }
    }
    job.turn += usize::from(!actions.is_empty());
    let ruling = match checks {
        Some(checks) => prove(agent, run, job, checks).await?,
        None if done => audit_whole(agent, run, job).await?,
        None => return Ok(Carried::More),
    };
    Ok(ruling.map_or_else(Carried::Refused, |()| Carried::Over))
}

/// Refuses what can be seen to be wrong before any of it is done.
async fn foresee(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
    actions: &[Action],
    ends: bool,
    checks: bool,
) -> Result<Ruling, Failure> {
    let mut performed = self::performed(run, job).await;
    let most = run.worker.config.agent.max_actions;
    if performed.len() + actions.len() > most {
        return Ok(Rule::Aim.refuse(format!("a step may take {most} actions at most")));
    } else if actions.is_empty() {
        let is_idle = !checks && (!ends || performed.is_empty() && !job.said.needs_nothing());
        return Ok(if is_idle {
            Rule::SomethingDone.refuse("nothing was done. If it is already so, answer with a check")
        } else {
            Ok(())
        });
    }
    let page = Rc::new(run.observe(&SnapshotOptions::default()).await?);
    let planned = actions.iter().map(|action| {
        let at = action.act.target().and_then(|target| Finder::usable(&page, &run.memory).one(target).ok());
        ActionInContext { act: action.act.clone(), page: page.clone(), at }
    });
    let planned: Vec<ActionInContext> = planned.collect();
    let remembers = actions.iter().any(|action| matches!(action.act, Act::Remember { .. }));
    // A goal may end on the page that it names, so only a gesture's aim is known beforehand.
    let is_known = ends
        && job.said.names_a_gesture()
        && !remembers
        && planned.iter().all(|done| done.at.is_some() || done.act.target().is_none());
    performed.extend(planned.clone());
    Ok(audit(agent, run, &job.said, |audit| {
        let foreseeable = planned.iter().filter(|_| !remembers);
        foreseeable
            .filter(|done| done.at.is_some() || done.act.values().is_empty())
            .try_for_each(|done| audit.action(done))?;
        if is_known { audit.aim(&performed, &[], &page) } else { Ok(()) }
    }))
}

/// Waits for an action's control as a replay would, and sends it if nothing objects.
async fn attempt(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
    action: &Action,
) -> Result<Ruling, Failure> {
    let (act, deadline) = (&action.act, Instant::now() + run.patience);
    let look = SnapshotOptions {
        selector: act.target().and_then(crate::page::Target::selector),
        ..SnapshotOptions::default()
    };
    let (page, at) = loop {
        let page = agent.look(run, look.clone()).await?;
        match act.target().map(|target| (target, Finder::usable(&page, &run.memory).one(target))) {
            None => break (page, None),
            Some((_, Ok(at))) => break (page, Some(at)),
            Some(_) if interruptions::is_optional(run, act) => break (page, None),
            Some((_, Err(LocateError::None))) if act::leave(run).await? || run.wait(deadline).await => {}
            Some((target, Err(miss))) => return Ok(sent_back(act::missing(run, target, &page, miss))),
        }
    };
    let done = ActionInContext { act: act.clone(), page: Rc::new(page), at };
    let allowed =
        audit(agent, run, &job.said, |audit| audit.action(&done)).and_then(|()| guard(agent, run, job, &done));
    if allowed.is_err() {
        return Ok(allowed);
    }
    let seen = at.and_then(|at| neighbours::whereabouts(&agent.view(&done.page, run), at, run));
    let length = run.journal.len();
    match agent.follow(run, &done.page, &Action { seen, ..action.clone() }).await {
        Err(failure)
            if run.journal.len() == length
                && matches!(failure.kind, FailureKind::Missing | FailureKind::Ambiguous | FailureKind::Recording) =>
        {
            Ok(sent_back(failure))
        }
        other => other.map(Ok),
    }
}

fn guard(agent: &mut Agent, run: &ScenarioRun<'_>, job: &Job<'_>, action: &ActionInContext) -> Ruling {
    let page = &*action.page;
    let worked = match &action.act {
        Act::Press { head, .. } if matches!(&**head, "Enter" | "Space") => {
            action.at.or(page.all(0, |node| node.is(Flag::Focused)).last())
        }
        Act::Click { .. }
        | Act::DoubleClick { .. }
        | Act::Check { .. }
        | Act::Uncheck { .. }
        | Act::Expand { .. }
        | Act::Collapse { .. } => action.at,
        _ => None,
    };
    // "Yes" is asked for by the step that brought the question up.
    let answers = job.said.does("accept answer")
        || job.said.says("confirm confirms confirmed yes agree agrees ok proceed proceeds");
    let is_asked = |at: usize| {
        page.enclosing(at, |node| node.is_dialog()).is_some()
            && job.said.items.iter().any(|item| text::fold(&item.text) == text::fold(&page.nodes[at].name))
    };
    agent.permission.confirms = agent.context.last_action.clone().filter(|_| answers || worked.is_some_and(is_asked));
    let is_quoted = |at: usize| {
        !job.said.is_english
            && matches!(&job.said.items[..], [item, ..] if text::fold(&item.text) == text::fold(&page.nodes[at].name))
    };
    let objection =
        worked.filter(|&at| !is_quoted(at)).and_then(|at| Some((page.label(at), agent.objection(run, page, at)?)));
    let options = if matches!(action.act, Act::Select { .. }) { action.act.values() } else { Vec::new() };
    let loses = options.iter().map(|option| option.plain()).find(|option| !agent.permission.allows_option(option));
    match objection
        .or(loses
            .map(|option| (format!("\"{option}\""), "it is destructive, and the step does not ask for that".into())))
    {
        Some((what, why)) => Rule::Guard.refuse(format!("{what} may not be used: {why}")),
        None => Ok(()),
    }
}

/// Audits checks, and then waits for them. One that comes out false fails the step, with no second try.
async fn prove(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
    checks: Vec<Check>,
) -> Result<Ruling, Failure> {
    let page = agent.look(run, SnapshotOptions::for_checks(&checks)).await?;
    for check in &checks {
        let is_single = matches!(
            check.expect,
            Expect::Value { .. }
                | Expect::State { all: false, .. }
                | Expect::Description { .. }
                | Expect::Attribute { .. }
                | Expect::Offers { .. }
        );
        let found = check.expect.target().map(|target| (target, Finder::visible(&page, &run.memory).one(target)));
        match found {
            Some((target, Err(miss @ LocateError::Unknown(_)))) => {
                return Ok(sent_back(act::missing(run, target, &page, miss)));
            }
            Some((target, Err(miss @ LocateError::Several(_)))) if is_single => {
                return Ok(sent_back(act::missing(run, target, &page, miss)));
            }
            _ => {}
        }
    }
    if let Err(refusal) = audit_checks(agent, run, job, &checks, &page).await {
        return Ok(Err(refusal));
    }
    let mut last = page;
    for check in &checks {
        last = expect::try_check(run, check).await?;
        expect::found(run, check);
    }
    let judged = match audit_checks(agent, run, job, &checks, &last).await {
        Ok(judged) => judged,
        Err(refusal) => return Ok(Err(refusal)),
    };
    expect::unplace(run);
    checks.into_iter().for_each(|check| expect::checked(run, Check { judged, ..check }, &last));
    Ok(Ok(()))
}

async fn audit_checks(
    agent: &Agent<'_>,
    run: &ScenarioRun<'_>,
    job: &Job<'_>,
    checks: &[Check],
    page: &Snapshot,
) -> Ruling<bool> {
    let (performed, activity) = (self::performed(run, job).await, run.driver().activity().await);
    audit(agent, run, &job.said, |audit| audit.checks(checks, &performed, &expect::facts(run, page, &activity)))
}

/// Audits all that the journal has for a step that is said to be over.
pub(super) async fn audit_whole(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
) -> Result<Ruling, Failure> {
    let checks: Vec<Check> = run.checks_since(job.from).cloned().collect();
    let (performed, page) =
        (self::performed(run, job).await, agent.look(run, SnapshotOptions::for_checks(&checks)).await?);
    let said = &job.said;
    if let Some(keys) = unheld(run, job).filter(|_| !performed.is_empty()) {
        return Ok(Rule::Aim.refuse(format!("the step has a click with `holding: {keys:?}`, and none was made so")));
    }
    if let Err(refusal) = audit(agent, run, said, |audit| performed.iter().try_for_each(|action| audit.action(action)))
    {
        return Ok(Err(refusal));
    }
    if !checks.is_empty() {
        let judged = audit_checks(agent, run, job, &checks, &page).await;
        if judged == Ok(true) && said.items.is_empty() {
            expect::amend(run, job.from, |check| Check { judged: true, ..check.clone() });
        }
        return Ok(judged.map(drop));
    }
    let claims = said.clauses.iter().skip(1).any(|clause| said.states(clause)) && said.kind != StepKind::Context;
    Ok(match performed.is_empty() {
        _ if claims => Rule::SomethingDone.refuse("the step makes a claim too, and that needs a check"),
        true if said.needs_nothing()
            || said.does("open")
            || said.kind == StepKind::Context && (said.says("on at") || said.has("intent.open")) =>
        {
            Ok(())
        }
        true => Rule::SomethingDone.refuse("nothing was done, and nothing checked"),
        false => self::audit(agent, run, said, |audit| audit.aim(&performed, &[], &page)),
    })
}

/// The keys of the first of the step's clicks that was not made, in its turn, with just those held down.
fn unheld(run: &ScenarioRun<'_>, job: &Job<'_>) -> Option<Vec<Modifier>> {
    let mut made = run.actions_since(job.from).map(|action| &action.holding);
    let is_made = |keys: &Vec<Modifier>, held: &Vec<Modifier>| {
        held.len() == keys.len() && keys.iter().all(|key| held.contains(key))
    };
    without_held_keys(&job.step.text).1.into_iter().find(|keys| !made.any(|held| is_made(keys, held)))
}

/// A goal is not reached by a write that the app turns down, unless the scenario goes on to claim that.
pub(super) fn doubt_a_refused_goal(run: &mut ScenarioRun<'_>, job: &Job<'_>) {
    let last = doubts::last_refusal(run).filter(|_| run.actions_since(job.from).next().is_some());
    let only_tries = job.said.has("attempt")
        || job.said.names_a_gesture()
        || job.said.says("submit submits wrong invalid incorrect without");
    if let Some(said) = last.filter(|_| !only_tries && job.said.is_english) {
        doubts::doubt(run, Cause::Refusal(Some(said.clone())), "the app turned this down".into(), vec![said]);
    }
}

/// A failure from which nothing came, as a reason to reply otherwise.
fn sent_back(failure: Failure) -> Ruling {
    let found =
        if failure.found.is_empty() { String::new() } else { format!("; there is {}", failure.found.join(", ")) };
    Rule::Form.refuse(format!("{}{found}", failure.message))
}
