//! Claims about what a tab shows.

use super::{
    ClaimContext, Draft, control,
    scope::{self, Scope},
    words::is_filler,
};
use crate::{
    agent::view::rank::Want,
    decide::phrase::{Phrase, Token, mentions},
    page::{Expect, Node, State, text},
};

fn is_a_tab(words: &[Token]) -> bool {
    let phrase = Phrase::new(words);
    !phrase.is_bare() && phrase.noun.iter().any(|noun| noun.is("tab"))
}

/// `the "Drafts" tab lists "A"`, `I see "A" on the "Drafts" tab`: that tab is open, and its panel bears the rest out.
pub(super) fn on_a_tab(context: &ClaimContext) -> Option<Draft> {
    let (claim, page) = (context.claim, context.page);
    let place = claim.rest.iter().rposition(|token| token.is("in on under inside"));
    let (tab, subject, rest) = match place.map(|at| (&claim.rest[..at], &claim.rest[at + 1..])) {
        _ if is_a_tab(&claim.subject) && (!claim.equates() || claim.says("empty")) => {
            (&claim.subject[..], &[][..], &claim.rest[..])
        }
        Some((rest, tab)) if is_a_tab(tab) => (tab, &claim.subject[..], rest),
        _ => return None,
    };
    let body = [subject, rest].concat();
    if context.panel.is_some() || claim.personal || body.iter().all(is_filler) && context.step.table.is_none() {
        return None;
    }
    let (at, head) = control::named(context.view, tab, Want::Press)?.ok()?;
    // `the "Inbox" tab shows 3` is about the tab's own label.
    let named = mentions(&body, 0);
    let is_its_label = !named.is_empty() && named.iter().all(|name| text::mentions(&page.text(at), &name.text));
    let is_open = |tab: usize| page.nodes[tab].role == page.nodes[at].role && page.is_in_state(tab, State::Selected);
    if is_its_label || !page.all(0, Node::is_pressable).any(is_open) {
        return None;
    }
    let panels: Vec<usize> = page.all(0, |node| node.role == "tabpanel").collect();
    let panel = scope::scope_of(context.view, panels).unwrap_or_else(Scope::page);
    let draft = ClaimContext { panel: Some(&panel), ..*context }
        .reworded(subject.to_vec(), rest.to_vec(), |case| case.compile());
    Some(draft.given(Expect::State { head, is: State::Selected, all: false }))
}
