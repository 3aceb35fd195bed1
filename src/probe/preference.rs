//! How clearly the agent preferred each control that it used.

use super::Choice;
use crate::{
    agent::{Context, View, preferences, rank::fit},
    errand::Done,
    event::Candidate,
    guard::{Guard, Risk},
    page::{Flag, Memory, NamedBy, Node, Snapshot, text},
    phrase::{Goal, list, terms},
    replay::{Move, Studio},
};

/// A choice for each action on a control. The agent's own decision is used where it reported one.
pub(super) fn path(done: &Done, goal: &Goal) -> Vec<Choice> {
    let decisions = || done.outcome.steps.iter().flat_map(|step| &step.decisions);
    let choice = |one: &Move| {
        let (at, action) = (one.at?, one.action.act.to_string());
        let decided = decisions().rev().find_map(|decision| {
            let chosen = decision.chosen.filter(|&n| decision.candidates[n].label == one.page.label(at))?;
            let rival = decision.candidates.iter().enumerate().find(|pair| pair.0 != chosen);
            Some((decision.candidates[chosen].preference, rival.map(|pair| pair.1.clone())))
        });
        let (preference, rival) = decided.unwrap_or_else(|| {
            let like = |node: &Node| node.is_pressable() == one.page.nodes[at].is_pressable();
            share(&one.page, &appeals(&one.page, &words(goal, one), like), at)
        });
        Some(Choice { action, preference, rival })
    };
    done.moves.iter().filter_map(choice).collect()
}

/// Where the agent got no further: its preference for the best control that it could still try.
pub(super) fn way_on(studio: &Studio, done: &Done, goal: &Goal) -> Choice {
    let page = done.moves.last().map_or(&done.last_page, |last| &last.page);
    let spent = done.moves.last().and_then(|last| last.at);
    let mut scored =
        appeals(page, &[terms(&goal.verb), [terms(&goal.verb), goal.terms()].concat()], Node::is_pressable);
    scored.retain(|pair| Some(pair.0) != spent);
    let guard = Guard(&studio.config.guard);
    let best = scored.iter().find(|pair| guard.label(page, pair.0) < Risk::Destructive);
    // Giving up competes too, as strongly as a control that goes by the very words.
    let (preference, rival) = best.map_or((0.0, None), |best| {
        let all: Vec<f32> =
            [best.1, 1.0].into_iter().chain(scored.iter().filter(|pair| pair.0 != best.0).map(|pair| pair.1)).collect();
        let preference = preferences(&all)[0].min(0.25);
        (preference, Some(Candidate { label: page.label(best.0), preference, ..Candidate::default() }))
    });
    Choice { action: "give up".into(), preference, rival }
}

/// The ways in which the sentence calls the control of a move.
fn words(goal: &Goal, one: &Move) -> Vec<Vec<String>> {
    let is_its = |said: &str| one.value.as_ref().is_some_and(|value| text::same_value(said, value));
    let own = goal.mentions.iter().filter(|mention| is_its(&mention.text));
    let hints = own.flat_map(|mention| {
        let implied = match text::amount(&mention.text) {
            Some((unit, _)) => {
                if unit.is_empty() {
                    "quantity"
                } else {
                    "amount"
                }
            }
            None => {
                if mention.text.contains('@') {
                    "email"
                } else {
                    "name"
                }
            }
        };
        [terms(&mention.hint), terms(implied)]
    });
    let named = goal.mentions.iter().map(|mention| terms(&mention.text));
    hints.chain(named).chain([terms(&goal.verb), goal.terms()]).collect()
}

/// How much each control of a kind speaks to these words, best first.
fn appeals(page: &Snapshot, words: &[Vec<String>], kind: impl Fn(&Node) -> bool) -> Vec<(usize, f32)> {
    let (context, memory) = (Context::default(), Memory::default());
    let view = View::new(page, &context, &memory);
    let appeal = |at: usize| {
        let node = &page.nodes[at];
        let fits = view
            .names(at)
            .iter()
            .take(1)
            .flat_map(|name| words.iter().map(|said| name.trust * fit(said, &name.terms, &[])));
        let named = !node.name.is_empty() && node.named_by == NamedBy::Author;
        let hints = [named, named && node.is(Flag::Submit), list("commit").is(&node.name), node.is(Flag::Required)];
        fits.fold(0.0, f32::max) + 0.1 * hints.into_iter().filter(|hint| *hint).count() as f32
            - if named { 0.0 } else { 0.2 }
    };
    let controls = page.all(0, |node| node.is_control() && node.is_reachable() && kind(node));
    let mut scored: Vec<(usize, f32)> = controls.map(|at| (at, appeal(at))).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored
}

fn share(page: &Snapshot, scored: &[(usize, f32)], at: usize) -> (f32, Option<Candidate>) {
    let shares = preferences(&scored.iter().map(|pair| pair.1).collect::<Vec<_>>());
    let mut all = scored.iter().map(|pair| pair.0).zip(shares);
    let own = all.clone().find(|pair| pair.0 == at).map_or(1.0, |pair| pair.1);
    let rival = all.find(|pair| pair.0 != at);
    (own, rival.map(|(other, preference)| Candidate { label: page.label(other), preference, ..Candidate::default() }))
}
