//! Ranks the moves that a page offers: by rules, then by meaning, then by asking.

use std::time::Instant;

use super::{
    forms::Shortfall,
    moves::{Move, Way},
    reading::Goal,
    scene::{Scene, SearchState, Trail},
    search::Search,
    states::State,
};
use crate::{
    agent::{
        Agent, Asked,
        guard::{Guard, Risk},
        pick::{explain, service},
    },
    decide::phrase::{Intent, terms},
    event::Failure,
    page::{Act, Node, Snapshot, SnapshotOptions, text},
    replay::{ScenarioRun, actors},
};

/// The least score at which rules alone settle on a move.
const PLAIN: f32 = 0.62;
/// The most texts that are compared by meaning with one phrase.
const MOST_COMPARED: usize = 60;
const SHORTLIST: usize = 12;

/// What the rules make of a page.
struct Appraisal {
    moves: Vec<Move>,
    shortfall: Option<Shortfall>,
    progress: f32,
    arrived: bool,
    /// No need is open.
    settled: bool,
}

/// The state that the browser is in, which `came` led to.
pub(super) async fn survey(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    search: &mut Search<'_>,
    page: Snapshot,
    came: Option<(usize, &Move)>,
) -> Result<State, Failure> {
    let whole = run.observe(&SnapshotOptions { hidden: true, ..SnapshotOptions::default() }).await?;
    agent.shared.map.borrow_mut().add_page(&agent.context.route, &page);
    let (goal, since) = (search.goal, Instant::now());
    let parent = came.map(|came| &search.tree.states[came.0]);
    let trail = match parent.zip(came) {
        Some((parent, (_, chosen))) => extended(&parent.trail, &parent.page, chosen, &page),
        None => Trail { from_a_draft: is_drafting(run), ..Trail::default() },
    };
    let mut tier = String::from("rules");
    let mut found = appraise(agent, run, goal, &search.learnt, &trail, [&page, &whole]);
    let is_plain = |found: &Appraisal| {
        let nearly_a_form = found.shortfall.is_some() && !found.moves.iter().any(|one| one.ends && one.score >= PLAIN);
        found.arrived || !nearly_a_form && found.moves.first().is_some_and(|best| best.score >= PLAIN)
    };
    let wanted = search.learnt.wanted.take();
    if !is_plain(&found) && !wanted.is_empty() {
        for (phrase, texts) in wanted {
            let texts: Vec<String> = texts.into_iter().take(MOST_COMPARED).collect();
            let Some(likeness) = agent.similarities(&phrase, &texts).await? else { break };
            search.learnt.likeness.extend(texts.into_iter().map(|text| (phrase.clone(), text)).zip(likeness));
            tier = "embedded".into();
        }
        found = appraise(agent, run, goal, &search.learnt, &trail, [&page, &whole]);
        search.learnt.wanted.take();
    }
    let plain = is_plain(&found);
    let (mut moves, barred): (Vec<Move>, Vec<Move>) = found.moves.into_iter().partition(|one| {
        one.score <= 0.0 && !agent.deciders.has_services() || agent.objection(run, &page, one.at).is_none()
    });
    let origin = |address: &str| url::Url::parse(address).ok().map(|url| url.origin());
    let is_here = |href: &str| origin(href) == origin(&page.url);
    // Another site is no place to look around, unless the user has listed it.
    moves.retain(|one| one.ends || page.destination(one.at).is_none_or(|href| is_the_app(run, href) || is_here(href)));
    if !plain {
        // A model's liking is never a reason for a loss.
        let guard = Guard(&run.worker.config.guard);
        let offered = |&n: &usize| {
            agent.deciders.has_services()
                && (guard.label(&page, moves[n].at) < Risk::Destructive || moves[n].is_worthwhile())
        };
        let offered: Vec<usize> = (0..moves.len()).filter(offered).take(SHORTLIST).collect();
        let options: Vec<usize> = offered.iter().map(|&n| moves[n].at).collect();
        if let Some((n, by)) = service::by_service(agent, run, &page, &goal.said, &options).await? {
            let picked = favoured(&page, goal, moves.remove(offered[n]), found.settled);
            moves.insert(0, picked);
            tier = by;
        }
    }
    let best = moves
        .iter()
        .take(4)
        .map(|one| format!("{} {:.2}{}", page.label(one.at), one.score, if one.ends { " (ends)" } else { "" }));
    tracing::debug!("goal moves: {}", run.redact(&best.collect::<Vec<_>>().join(", ")));
    let id = search.tree.states.len();
    if let Some(shortfall) =
        found.shortfall.filter(|new| search.shortfall.as_ref().is_none_or(|old| old.1.score < new.score))
    {
        search.shortfall = Some((id, shortfall));
    }
    Ok(State {
        parent: came.map(|came| came.0),
        depth: parent.map_or(0, |parent| parent.depth + 1),
        actions: parent.map(|parent| run.actions_since(parent.length).cloned().collect()).unwrap_or_default(),
        length: run.journal.len(),
        tabs: run.driver().activity().await.tabs,
        page,
        context: agent.context.clone(),
        trail,
        progress: found.progress,
        arrived: found.arrived,
        moves,
        barred,
        tier,
        thought: since.elapsed(),
    })
}

fn appraise(
    agent: &Agent,
    run: &ScenarioRun<'_>,
    goal: &Goal,
    learnt: &SearchState,
    trail: &Trail,
    [page, whole]: [&Snapshot; 2],
) -> Appraisal {
    let map = agent.shared.map.borrow();
    let scene = Scene::new([page, whole].map(|page| agent.view(page, run)), goal, trail, learnt, &map);
    let guard = Guard(&run.worker.config.guard);
    let fills = !matches!(goal.intent, Intent::Open | Intent::Delete | Intent::Mark(_) | Intent::SignOut);
    let (mut moves, shortfall) = if fills { scene.forms(guard) } else { Default::default() };
    let mut presses = scene.presses(guard, run.worker.app.can_reset());
    // A button is not pressed without the values that go with it.
    presses.retain(|press| !moves.iter().any(|form| form.at == press.at && form.is_worthwhile()));
    moves.extend(presses);
    moves.sort_by(|a, b| b.is_worthwhile().cmp(&a.is_worthwhile()).then(b.score.total_cmp(&a.score)));
    // Under a crumb "Orders" one is not yet on the page that the link "Orders" leads to.
    let is_the_place = |one: &Move| {
        page.destination(one.at).is_some_and(|href| href != page.url)
            && !goal.words.is_empty()
            && terms(&page.nodes[one.at].name) == goal.words
    };
    let exact = moves.iter_mut().find(|one| {
        let names_a_place = goal.needs.is_empty() && !scene.is_about_referent();
        goal.intent == Intent::Open && names_a_place && trail.said != goal.words && is_the_place(one)
    });
    let short_of_it = exact.map(|one| one.score = one.score.max(0.8)).is_some();
    let arrived = !short_of_it && scene.has_arrived(!trail.said.is_empty());
    let settled = scene.open().next().is_none();
    Appraisal { moves, shortfall, progress: scene.progress(), arrived, settled }
}

/// Reports a decision, with the preference over all controls, allowed or not.
pub(super) fn announce(
    agent: &mut Agent,
    run: &mut ScenarioRun<'_>,
    goal: &Goal,
    state: &State,
    chosen: Option<&Move>,
) {
    let mut scored: Vec<(usize, f32)> =
        state.moves.iter().chain(&state.barred).map(|one| (one.at, one.score)).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let since = Instant::now().checked_sub(state.thought).unwrap_or_else(Instant::now);
    let asked = Asked { question: &goal.said, tier: &state.tier, since };
    explain::report(agent, run, &state.page, asked, &scored, chosen.map(|one| one.at));
}

/// A move that a service or a person has picked. A button ends the goal if nothing is left to use.
fn favoured(page: &Snapshot, goal: &Goal, picked: Move, settled: bool) -> Move {
    let node = &page.nodes[picked.at];
    let does_it =
        settled && goal.intent != Intent::Open && node.role == "button" && !crate::agent::view::menus::unfolds(node);
    Move { ends: picked.ends || does_it, score: picked.score.max(PLAIN) + 0.05, ..picked }
}

fn extended(trail: &Trail, page: &Snapshot, chosen: &Move, after: &Snapshot) -> Trail {
    let mut trail = trail.clone();
    let used = if matches!(chosen.way, Way::Form(_)) { &mut trail.bound } else { &mut trail.opened };
    // Hovering only shows a record's controls, each of which must still be in that record.
    let node = &page.nodes[chosen.at];
    let only_hovers = matches!(chosen.way, Way::Hover) || node.is_text() && !has_opened(page, after, node);
    used.extend(chosen.uses.iter().filter(|_| !only_hovers));
    if let Way::Form(plan) = &chosen.way {
        trail.sought.extend(plan.bindings.iter().filter_map(|binding| binding.need));
    }
    trail.said.extend(terms(&page.nodes[chosen.at].name));
    trail
}

/// Whether a click on a record's text has put something else in its place, or shown that text anew.
fn has_opened(before: &Snapshot, after: &Snapshot, clicked: &Node) -> bool {
    let repeats = |node: &Node| text::mentions(node.value.as_ref().unwrap_or(&node.name), clicked.name.trim());
    let is_new = |at: usize| before.index_of(after.nodes[at].handle()).is_none();
    before.url != after.url || after.index_of(clicked.handle()).is_none() || after.all(0, repeats).any(is_new)
}

/// Whether an address is on `base_url`'s origin, or on one under `origins`.
pub(super) fn is_the_app(run: &ScenarioRun<'_>, address: &str) -> bool {
    let config = &run.worker.config;
    url::Url::parse(address).is_ok_and(|url| {
        let is_listed = !config.origins.is_empty() && actors::allows_origin(run, &url.origin().ascii_serialization());
        url.origin() == config.base_url.origin() || is_listed
    })
}

/// Whether the last thing done was to put a value into a form.
fn is_drafting(run: &ScenarioRun<'_>) -> bool {
    run.actions_since(0).next_back().is_some_and(|last| matches!(last.act, Act::Fill { .. } | Act::Select { .. }))
}
