//! Tells the user how a control was picked, or why none was.

use std::time::{Duration, Instant};

use crate::{
    agent::{Agent, view::rank::Scored},
    event::{Candidate, Decision, Failure, FailureKind},
    page::{Node, Snapshot, Target, Template, text},
    replay::ScenarioRun,
};

/// How many candidates a decision or a refusal lists.
const LISTED: usize = 6;
/// A wording is suggested only for a name that fits this well. Any other would do something else than the step meant.
const NEAR_MISS: f32 = 0.5;

/// What a decision was about, who made it, and when it began.
pub(crate) struct Asked<'a> {
    pub question: &'a str,
    pub tier: &'a str,
    pub since: Instant,
}

/// Why no candidate was picked.
pub(crate) enum Unpicked {
    Unknown,
    Tied(Vec<usize>),
    /// The guard rules the best one out.
    Blocked(usize),
}

/// Shares that add up to 1, and favour the best sharply.
pub(crate) fn preferences(scores: &[f32]) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = scores.iter().map(|score| ((score - best) * 8.0).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

pub(crate) fn refused(message: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Refused, message)
}

/// Reports a choice among these nodes, which come with their scores, best first.
pub(crate) fn report(
    agent: &mut Agent,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    asked: Asked<'_>,
    scored: &[(usize, f32)],
    chosen: Option<usize>,
) {
    let shares = preferences(&scored.iter().map(|pair| pair.1).collect::<Vec<_>>());
    let listed: Vec<usize> = (0..scored.len()).filter(|&n| n < LISTED || Some(scored[n].0) == chosen).collect();
    let loading = agent.deciders.meter().load_time;
    let decide = asked.since.elapsed().saturating_sub(loading - std::mem::replace(&mut agent.loading, loading));
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    let view = agent.view(page, run);
    let told_apart = |at: usize| {
        let has_twin = scored.iter().take(LISTED).any(|other| other.0 != at && page.label(other.0) == page.label(at));
        has_twin.then(|| view.target(at, None)).flatten().map_or_else(|| page.label(at), String::from)
    };
    let decision = Decision {
        question: asked.question.into(),
        chosen: listed.iter().position(|&n| Some(scored[n].0) == chosen),
        candidates: listed
            .iter()
            .map(|n| {
                let at = scored[*n].0;
                Candidate {
                    label: told_apart(at),
                    preference: shares[*n],
                    blocked: agent.objection(run, page, at),
                    rect: page.nodes[at].rect,
                }
            })
            .collect(),
        tier: asked.tier.into(),
        exchanges: agent
            .deciders
            .take_log()
            .iter()
            .filter_map(|exchange| serde_json::to_value(exchange).ok())
            .collect(),
        observe_ms: milliseconds(agent.observed),
        decide_ms: milliseconds(decide),
        total_ms: milliseconds(agent.observed + asked.since.elapsed()),
    };
    run.decided(decision);
}

pub(crate) fn refusal(
    agent: &Agent,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    words: &str,
    ranked: &[Scored],
    why: Unpicked,
) -> Failure {
    match why {
        Unpicked::Blocked(at) => blocked(agent, run, page, at),
        Unpicked::Tied(tied) => {
            let message = format!("{} things could be {words}, so none was used", tied.len());
            let target = agent.view(page, run).target(tied[0], None).filter(|target| row_of(target).is_some());
            let next = target
                .map(|target| format!("say which, as for the first: {}", example(&page.nodes[tied[0]], Some(&target))));
            Failure { next, ..refuse(agent, run, page, FailureKind::Ambiguous, message, &tied) }
        }
        Unpicked::Unknown => {
            let shown = ranked.iter().filter(|one| !page.nodes[one.at].is_text() || one.is_sure());
            let best: Vec<usize> = shown.take(5).map(|one| one.at).collect();
            let words = if words.is_empty() { "the field meant" } else { words };
            let message = format!("nothing on {} is clearly {words}", run.address(page));
            let is_near = |one: &&Scored| one.features.name >= NEAR_MISS && one.features.place >= 0.0;
            let next = ranked.first().filter(is_near).map(|one| {
                let target = agent.view(page, run).target(one.at, one.scope.as_ref());
                format!("reword the step, as in: {}", example(&page.nodes[one.at], target.as_ref()))
            });
            Failure { next, ..refuse(agent, run, page, FailureKind::Refused, message, &best) }
        }
    }
}

/// The failure for a node that the guard rules out.
pub(crate) fn blocked(agent: &Agent, run: &mut ScenarioRun<'_>, page: &Snapshot, at: usize) -> Failure {
    let message = format!("{} was not used: {}", page.label(at), agent.objection(run, page, at).unwrap_or_default());
    refuse(agent, run, page, FailureKind::Blocked, message, &[at])
}

/// A failure that shows the best candidates.
pub(crate) fn refuse(
    agent: &Agent,
    run: &mut ScenarioRun<'_>,
    page: &Snapshot,
    kind: FailureKind,
    message: String,
    candidates: &[usize],
) -> Failure {
    let view = agent.view(page, run);
    let listed: Vec<(usize, Option<Target>)> =
        candidates.iter().take(LISTED).map(|&at| (at, view.target(at, None))).collect();
    let found = listed.iter().map(|(at, target)| target.as_ref().map_or_else(|| page.label(*at), Target::to_string));
    run.blamed = listed.iter().map(|&(at, _)| page.nodes[at].handle()).collect();
    Failure { found: found.collect(), ..Failure::new(kind, message) }
}

fn row_of(target: &Target) -> Option<&Template> {
    target.scopes.iter().flat_map(|scope| &scope.names).next()
}

/// A step that would use this node.
fn example(node: &Node, target: Option<&Target>) -> String {
    let row = target.and_then(row_of).map(|name| format!(" next to \"{}\"", name.plain().trim())).unwrap_or_default();
    let name = text::shorten(text::bare(&node.name), 60);
    if node.is_field() { format!("I fill in \"{name}\"{row} with \"…\"") } else { format!("I click \"{name}\"{row}") }
}
