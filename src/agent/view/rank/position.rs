//! Picks "the second" or "the last" among candidates.

use super::{Features, SURE, Scored, Want, name::Wanted};
use crate::{
    agent::{View, view::place},
    decide::phrase::{Kind, Phrase, Reading, tokenize},
    page::{Finder, Node, Part, Position, Target, text},
};

/// "the last name field" and "the first aid link" count nothing, where something is called so.
pub(super) fn named_by_ordinal(view: &View, reading: &Reading, want: Want) -> Option<Vec<Scored>> {
    let head = Some(&reading.head).filter(|head| head.position.is_some() && head.quoted.is_empty())?;
    let ordinal = tokenize(&head.whole).into_iter().next().filter(|first| !head.noun.contains(first))?;
    let head =
        Phrase { position: None, words: [std::slice::from_ref(&ordinal), &head.words[..]].concat(), ..head.clone() };
    let is_one_term = !head.terms().contains(&ordinal.stem) && want != Want::Press;
    let scored = super::rank_reading(view, &Reading { head, places: reading.places.clone() }, want);
    let is_called_so = |one: &Scored| {
        let node = view.node(one.at);
        one.is_sure()
            && one.features.name >= 0.8
            && node.is_control()
            && view.names(one.at).iter().any(|name| text::mentions(&name.text, &ordinal.text))
    };
    (is_one_term || scored.iter().any(is_called_so)).then_some(scored)
}

/// The one that the position picks among the best and those like it.
pub(super) fn at_position(view: &View, scored: &[Scored], wanted: &Wanted, position: Position) -> Option<Scored> {
    let head = wanted.phrase;
    let counts_records = head.is_bare() && head.is(Kind::Record);
    let controls = scored.iter().filter(|one| one.is_sure() && !view.node(one.at).is_text() && !counts_records);
    let best = controls.max_by(|a, b| a.score().total_cmp(&b.score()));
    best.and_then(|best| among_alike(view, scored, best, wanted, position))
        .or_else(|| way_into_record(view, head, position))
}

fn among_alike(view: &View, scored: &[Scored], best: &Scored, wanted: &Wanted, position: Position) -> Option<Scored> {
    let (head, node) = (wanted.phrase, view.node(best.at));
    let is_named = !(head.is_bare() || node.is_field() && wanted.is_unnamed());
    let mut part = Part { position: Some(position), ..Part::of(&node.role) };
    part.names.extend(is_named.then(|| view.wording().loose(text::bare(&node.name))));
    let target = Target::from(part).inside(best.scope.as_ref());
    let counted = Finder::usable(view.page, view.memory).one(&target).ok();
    // "Edit Tea" and "Edit Jam" are both an Edit link, though no one name counts them.
    let is_alike = |one: &&Scored| {
        let other = view.node(one.at);
        let is_its_like = view.page.separated(best.at, one.at) && (one.features.name - best.features.name).abs() < 0.2;
        one.is_sure() && other.role == node.role && (!is_named || other.name == node.name || is_its_like)
    };
    let alike: Vec<usize> = scored.iter().filter(is_alike).map(|one| one.at).collect();
    let share_a_name = !is_named
        || alike.iter().all(|&at| view.wording().loose(&view.node(at).name) == view.wording().loose(&node.name));
    let has_unnamed_place = best.features.place > 0.0 && best.scope.is_none();
    let at = if share_a_name && !has_unnamed_place { counted? } else { position.among(&alike)? };
    Some(Scored { at, target: (counted == Some(at)).then_some(target), ..best.clone() })
}

/// "the second result" is a record, and its first link is the way into it.
fn way_into_record(view: &View, head: &Phrase, position: Position) -> Option<Scored> {
    // "the second Edit button" is no record, even where there is no such button.
    let names_a_control =
        head.kinds.iter().any(|kind| matches!(kind, Kind::Button | Kind::Field | Kind::Toggle | Kind::Tab));
    if !head.quoted.is_empty() || names_a_control {
        return None;
    }
    let (record, scope) = place::nth_record(view, &head.terms_with_noun(), position)?;
    let at = view.page.all(record, |node| node.role == "link").chain(view.page.all(record, Node::is_text)).next()?;
    let first = Part { position: Some(Position::Nth(1)), ..Part::of(&view.node(at).role) };
    let features = Features { name: SURE + 0.1, ..Features::default() };
    Some(Scored { at, features, target: Some(Target::from(first).inside(Some(&scope))), ..Scored::default() })
}
