//! The pages that a search has reached, and how to get back to one.

use std::{collections::HashSet, time::Duration};

use super::{
    carry::fingerprint,
    moves::{Move, Way},
    scene::Trail,
};
use crate::{
    agent::{Agent, Context, view::rank::TIE},
    decide::phrase::list,
    event::Failure,
    page::{Act, Action, Flag, Snapshot, SnapshotOptions, Template},
    replay::{ScenarioRun, act, effects},
};

pub(super) struct State {
    pub parent: Option<usize>,
    pub depth: usize,
    /// What leads here from the parent.
    pub actions: Vec<Action>,
    /// The length of the journal here.
    pub length: usize,
    pub tabs: usize,
    pub page: Snapshot,
    pub context: Context,
    pub trail: Trail,
    pub progress: f32,
    /// The goal asks for no more than being here.
    pub arrived: bool,
    /// Those that the guard allows, best first.
    pub moves: Vec<Move>,
    /// Those that it does not.
    pub barred: Vec<Move>,
    /// Who ranked the moves, and how long that took.
    pub tier: String,
    pub thought: Duration,
}

impl State {
    /// The controls that have as good a claim as this move's, itself included, where choosing matters.
    pub fn rivals(&self, chosen: &Move) -> Vec<usize> {
        let (page, own) = (&self.page, &self.page.nodes[chosen.at]);
        let is_rival = |other: &&Move| {
            let node = &page.nodes[other.at];
            let same = page.same_link(chosen.at, other.at)
                || page.contains(chosen.at, other.at)
                || page.contains(other.at, chosen.at);
            let twin_record = !chosen.uses.is_empty()
                && other.uses == chosen.uses
                && node.name == own.name
                && page.separated(chosen.at, other.at)
                && chosen.score > 0.3;
            let tied = (other.score - chosen.score).abs() < TIE
                && other.ends == chosen.ends
                && std::mem::discriminant(&other.way) == std::mem::discriminant(&chosen.way);
            !same && tied && (chosen.ends || twin_record && !matches!(chosen.way, Way::Form(_)))
        };
        std::iter::once(chosen.at).chain(self.moves.iter().filter(is_rival).map(|other| other.at)).collect()
    }

    /// The same for a control that is on every page, for links to the records of one list, and for links that
    /// go by the same name from the step.
    pub fn sort_of(&self, lead: &Move) -> Option<String> {
        let (page, node) = (&self.page, &self.page.nodes[lead.at]);
        let pages_on = node.name.chars().count() < 3 || list("commit").is(&node.name);
        if lead.ends || pages_on {
            return None;
        } else if !lead.uses.is_empty() {
            return Some(format!("{:?}", lead.uses)).filter(|_| node.role == "link");
        }
        let folder =
            page.destination(lead.at).and_then(|href| href.trim_end_matches('/').rsplit_once('/')).map(|parts| parts.0);
        let is_one_of_many = |record: usize| page.lines(record).len() > 1;
        let listed = page.enclosing(lead.at, crate::page::Node::is_record).is_some_and(is_one_of_many);
        // The same control is another on the page of another record.
        let name = || format!("{} {} {:?}", node.role, node.name, self.trail.opened);
        Some(folder.filter(|_| listed && lead.score < 0.6 && !node.name.ends_with('s')).map_or_else(name, String::from))
    }

    /// Whether a page at the same address has nearly all the same controls, as when only a menu has unfolded.
    fn is_much_like(&self, page: &Snapshot) -> bool {
        let controls = |page: &Snapshot| -> HashSet<_> {
            let usable = page.all(0, |node| node.is_control() && node.is_reachable());
            usable.map(|at| (page.label(at), page.nodes[at].value.clone(), page.nodes[at].is(Flag::Checked))).collect()
        };
        let (then, now) = (controls(&self.page), controls(page));
        let is_untouched = self.trail.bound.is_empty() && !self.trail.from_a_draft;
        is_untouched && page.url == self.page.url && 10 * then.difference(&now).count() < then.len()
    }

    pub fn links_to(&self, href: &str) -> bool {
        (0..self.page.nodes.len()).any(|at| self.page.destination(at) == Some(href))
    }

    pub fn has_captcha(&self) -> bool {
        let page = &self.page;
        let mut asking =
            page.all(0, |node| node.is_field() || node.is_toggle() || matches!(node.role.as_str(), "frame" | "img"));
        asking.any(|at| list("captcha").is_in(&format!("{} {}", page.nodes[at].name, page.nodes[at].marks)))
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub states: Vec<State>,
    /// The last state on the journal's path.
    pub here: usize,
}

impl Tree {
    pub fn push(&mut self, state: State) {
        self.here = self.states.len();
        self.states.push(state);
    }

    /// A state and those before it, back to the first.
    fn lineage(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&at| self.states[at].parent).collect()
    }
}

/// Puts the browser and the journal as they were in a state. False if that cannot be done safely.
pub(super) async fn go_to(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    tree: &mut Tree,
    state: usize,
) -> Result<bool, Failure> {
    let (path, behind) = (tree.lineage(state), tree.lineage(tree.here));
    let mut fork = path.iter().position(|at| behind.contains(at)).unwrap_or(path.len() - 1);
    if path[fork] != tree.here || run.journal.len() > tree.states[tree.here].length {
        // Only a state with an address of its own can be opened again.
        let url = |n: usize| &tree.states[path[n]].page.url;
        fork = (fork..path.len() - 1).find(|&n| url(n) != url(n + 1)).unwrap_or(path.len() - 1);
        if !go_back(agent, run, &tree.states[path[fork]]).await? {
            return Ok(false);
        }
        tree.here = path[fork];
    }
    for &at in path[..fork].iter().rev() {
        for action in &tree.states[at].actions {
            act::perform(run, action).await?;
        }
        tree.here = at;
    }
    agent.context = tree.states[state].context.clone();
    tree.here = state;
    Ok(true)
}

async fn go_back(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, state: &State) -> Result<bool, Failure> {
    let wrote = |writes: Vec<(_, bool)>| writes.iter().any(|write| write.1);
    let (can_reset, dirty) = (run.worker.app.can_reset(), wrote(effects::writes_since(run, state.length).await));
    if !dirty && run.driver().activity().await.tabs == state.tabs {
        let mut page = agent.look(run, SnapshotOptions::default()).await?;
        if fingerprint(&page) != fingerprint(&state.page) && !state.trail.from_a_draft {
            act::perform(run, &Act::Open { head: Template::literal(&state.page.url) }.into()).await?;
            page = agent.look(run, SnapshotOptions::default()).await?;
        }
        if fingerprint(&page) == fingerprint(&state.page) || state.is_much_like(&page) {
            run.forget(state.length);
            return Ok(true);
        }
    }
    // With no reset, doing the scenario again would make its writes twice.
    if !can_reset && wrote(effects::writes_since(run, 0).await) {
        return Ok(false);
    }
    run.rewind(state.length).await.map(|()| true)
}
