//! A bounded best-first search over an app's pages, which keeps only the path that worked.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::{
    carry::{self, Effect, fingerprint},
    forms::Shortfall,
    moves::{Move, Way, weigh},
    reading::Goal,
    scene::SearchState,
    states::{self, State, Tree},
    stop::Stop,
    survey::{self, is_the_app},
};
use crate::{
    agent::Agent,
    decide::phrase::Intent,
    event::{Failure, FailureKind},
    page::SnapshotOptions,
    project::suite::StepKind,
    replay::ScenarioRun,
};

/// How many moves in a row may bring the goal no further.
const MOST_IDLE_MOVES: usize = 22;
/// For how long they may, once there have been a few: a refusal should not keep a person waiting.
const LONGEST_IDLE: Duration = Duration::from_secs(7);
const FEW_IDLE_MOVES: usize = 6;
/// What a move loses each time that one like it has been tried.
const REPEAT: f32 = 0.2;
/// What one more action on the path costs.
const STRIDE: f32 = 0.07;

/// A move that has not been tried yet.
struct Lead {
    state: usize,
    index: usize,
    priority: f32,
    /// What it has in common with the moves that are likely to lead to the same kind of page.
    sort: Option<String>,
}

pub(super) struct Search<'e> {
    pub goal: &'e Goal,
    pub tree: Tree,
    pub learnt: SearchState,
    /// The state in which a form came nearest to taking the values.
    pub shortfall: Option<(usize, Shortfall)>,
    /// Why the best move that was tried came to nothing.
    pub setback: Option<Failure>,
    frontier: Vec<Lead>,
    /// The addresses that have been opened.
    visited: Vec<String>,
    seen: HashMap<u64, usize>,
    tried: usize,
    /// The sorts of the moves that were tried.
    sorts: Vec<String>,
    /// How many moves that were meant to end the goal have been tried.
    attempts: usize,
    /// The most progress so far, the number of the move that made it, and when.
    best: (f32, usize, Instant),
    began: Instant,
}

impl<'e> Search<'e> {
    pub fn new(goal: &'e Goal) -> Self {
        Self {
            goal,
            tree: Tree::default(),
            learnt: SearchState::default(),
            shortfall: None,
            setback: None,
            frontier: Vec::new(),
            visited: Vec::new(),
            seen: HashMap::new(),
            tried: 0,
            sorts: Vec::new(),
            attempts: 0,
            best: (0.0, 0, Instant::now()),
            began: Instant::now(),
        }
    }

    /// Takes in a state, and queues its moves.
    fn admit(&mut self, state: State) {
        let id = self.tree.states.len();
        let stays = matches!(self.goal.intent, Intent::Fill | Intent::Save);
        let value = state.progress - STRIDE * state.depth as f32;
        if state.progress > self.best.0 {
            self.best = (state.progress, self.tried, Instant::now());
        }
        self.visited.push(state.page.url.clone());
        for (index, one) in state.moves.iter().enumerate().filter(|pair| pair.1.is_worthwhile()) {
            let href = state.page.destination(one.at).filter(|_| !one.ends);
            let wanders =
                !one.ends && (stays && (one.score < 0.45 || href.is_some() && self.goal.intent == Intent::Fill));
            if wanders || href.is_some_and(|href| self.visited.iter().any(|known| known == href)) {
                continue;
            }
            // A link that every page has leads away from what this one has gained.
            let first = self.tree.states.first().filter(|first| href.is_some_and(|href| first.links_to(href)));
            let value = first.map_or(value, |first| value.min(first.progress));
            let path = |address: &str| address.split(['?', '#']).next().map(String::from);
            let only_filters = one.score < 0.3 && href.is_some_and(|href| path(href) == path(&state.page.url));
            let priority = value + one.score + weigh(&[(one.ends, 0.1), (only_filters, -0.2)]);
            // A page that can be reached from an earlier one is reached from there.
            let earlier = self.frontier.iter_mut().find(|lead| {
                let from = &self.tree.states.get(lead.state).unwrap_or(&state);
                let known = &from.moves[lead.index];
                href.is_some()
                    && from.page.destination(known.at) == href
                    && from.depth <= state.depth
                    && !known.ends
                    && from.trail.bound == state.trail.bound
                    && (lead.state == id || from.trail.opened == state.trail.opened)
            });
            match earlier {
                Some(lead) => lead.priority = lead.priority.max(priority),
                None => self.frontier.push(Lead { state: id, index, priority, sort: state.sort_of(one) }),
            }
        }
        self.tree.push(state);
    }

    fn next(&mut self, run: &ScenarioRun<'_>) -> Result<(usize, Move), Stop> {
        let config = &run.worker.config;
        if self.tried >= config.agent.max_actions {
            return Err(Stop::Actions(config.agent.max_actions));
        } else if self.began.elapsed() > config.timeouts.goal {
            return Err(Stop::Time(config.timeouts.goal));
        }
        let here = self.tree.here;
        let repeats = |lead: &Lead| self.sorts.iter().filter(|sort| lead.sort.as_ref() == Some(sort)).count() as f32;
        let rank = |lead: &Lead| lead.priority - REPEAT * repeats(lead) + if lead.state == here { 0.03 } else { 0.0 };
        let best =
            (0..self.frontier.len()).rev().max_by(|&a, &b| rank(&self.frontier[a]).total_cmp(&rank(&self.frontier[b])));
        let is_promising = |lead: &Lead| self.tree.states[lead.state].moves[lead.index].score >= 0.7;
        let has_hope =
            self.best.2.elapsed() < LONGEST_IDLE || best.is_some_and(|best| is_promising(&self.frontier[best]));
        let most_idle = if has_hope { MOST_IDLE_MOVES } else { FEW_IDLE_MOVES };
        let lead = self.frontier.remove(best.filter(|_| self.tried - self.best.1 < most_idle).ok_or(Stop::NoWay)?);
        self.sorts.extend(lead.sort);
        let state = &self.tree.states[lead.state];
        let chosen = state.moves[lead.index].clone();
        match state.rivals(&chosen) {
            rivals if rivals.len() > 1 => Err(Stop::Twins(lead.state, rivals)),
            _ => Ok((lead.state, chosen)),
        }
    }
}

/// Brings one goal about. On a stop, the browser may be anywhere.
pub(super) async fn search(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    search: &mut Search<'_>,
) -> Result<Result<(), Stop>, Failure> {
    let page = agent.look(run, SnapshotOptions::default()).await?;
    let root = survey::survey(agent, run, search, page, None).await?;
    if root.arrived {
        return Ok(Ok(()));
    }
    search.admit(root);
    loop {
        let (from, chosen) = match search.next(run) {
            Ok(next) => next,
            Err(stop) => return Ok(Err(stop)),
        };
        match states::go_to(agent, run, &mut search.tree, from).await {
            Ok(true) => {}
            Ok(false) => return Ok(Err(Stop::NoWayBack)),
            // The app remembers something of a detour, such as a sort order, so that state cannot be had again.
            Err(failure) if matches!(failure.kind, FailureKind::Missing | FailureKind::Ambiguous) => {
                search.frontier.retain(|lead| lead.state != from);
                continue;
            }
            Err(failure) => return Err(failure),
        }
        if let Some(end) = try_move(agent, run, search, from, chosen).await? {
            return Ok(end);
        }
    }
}

/// `None` if the search is to go on.
async fn try_move(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    search: &mut Search<'_>,
    from: usize,
    chosen: Move,
) -> Result<Option<Result<(), Stop>>, Failure> {
    let (goal, state) = (search.goal, &search.tree.states[from]);
    if chosen.ends && matches!(chosen.way, Way::Form(_)) && state.has_captcha() {
        return Ok(Some(Err(Stop::Captcha)));
    }
    survey::announce(agent, run, goal, state, Some(&chosen));
    search.tried += 1;
    search.attempts += usize::from(chosen.ends);
    let label = state.page.label(chosen.at);
    let effect = match carry::carry(agent, run, goal, &state.page, &chosen).await {
        Err(failure)
            if matches!(failure.kind, FailureKind::Missing | FailureKind::Refused | FailureKind::Ambiguous) =>
        {
            if chosen.ends {
                search.setback.get_or_insert(failure);
                // Another form is no better a place for the values because the right one failed.
                return Ok((chosen.score >= 0.7).then_some(Err(Stop::NoWay)));
            }
            return Ok(None);
        }
        other => other?,
    };
    let tests_refusal = goal.tentative
        || goal.sequel.claims
            && run.scenario.steps.get(run.step).is_some_and(|step| step.kind != StepKind::Context)
            && (!goal.needs.is_empty() || goal.intent == Intent::Save);
    Ok(match effect {
        Effect::Done => Some(Ok(())),
        Effect::Rejected(why) if tests_refusal && search.attempts == 1 && chosen.ends => {
            run.note(format!("the app did not accept \"{}\": {why}", goal.said));
            Some(Ok(()))
        }
        Effect::Rejected(why) => Some(Err(Stop::Rejected(label, why))),
        Effect::Stray if !run.worker.app.can_reset() => Some(Err(Stop::Wrote(label))),
        Effect::Nothing if chosen.ends && chosen.score >= 0.7 && goal.sequel.claims => {
            run.note(format!("{label} changed nothing on the page"));
            Some(Ok(()))
        }
        Effect::Nothing if chosen.ends => {
            search.setback.get_or_insert(Failure::new(FailureKind::Refused, format!("{label} did nothing")));
            (chosen.score >= 0.7).then_some(Err(Stop::NoWay))
        }
        Effect::Stray | Effect::Nothing | Effect::Filtered => None,
        Effect::Moved | Effect::Followed => {
            let page = agent.look(run, SnapshotOptions::default()).await?;
            let was_in_the_app = is_the_app(run, &search.tree.states[from].page.url);
            // A sign-in may be handed over to another site.
            if was_in_the_app && !is_the_app(run, &page.url) && !chosen.ends && goal.intent != Intent::SignIn {
                return Ok(None);
            }
            let times = search.seen.entry(fingerprint(&page)).or_default();
            *times += 1;
            match *times {
                3.. if search.frontier.iter().all(|lead| lead.priority < 0.15) => {
                    return Ok(Some(Err(Stop::Circles)));
                }
                2.. if effect == Effect::Moved && chosen.uses.is_empty() => return Ok(None),
                _ => {}
            }
            let next = survey::survey(agent, run, search, page, Some((from, &chosen))).await?;
            let offers_it_again =
                next.moves.iter().any(|one| one.ends && one.score >= 0.7 && next.page.nodes[one.at].role == "button");
            if next.arrived || effect == Effect::Followed && !offers_it_again {
                return Ok(Some(Ok(())));
            }
            search.admit(next);
            None
        }
    })
}
