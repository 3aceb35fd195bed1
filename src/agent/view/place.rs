//! Finds where on a page "in the sidebar" or "next to Tea" is.

use super::{
    collection, landmarks, neighbours,
    rank::{SURE, label_fit},
};
use crate::{
    agent::View,
    decide::phrase::{Kind, Phrase, Relation, spell, terms},
    page::{Node, Position, Snapshot, Target, text},
};

/// In nodes.
const ADJOINING: usize = 8;
/// In nodes: a record that is a small page of its own.
const LARGE: usize = 60;

/// A candidate that is where the step says.
pub(crate) struct Placed {
    pub at: usize,
    /// That place, if the step names it by something that a recording should keep.
    pub scope: Option<Target>,
}

/// Those of `candidates` that are at the place.
pub(crate) fn place(view: &View, relation: Relation, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    if let Some(position) = phrase.position {
        let record = nth_record(view, &phrase.terms_with_noun(), position);
        return record.map(|(record, scope)| inside(view.page, record, Some(scope), candidates)).unwrap_or_default();
    }
    let recalled = || in_recalled_record(view, phrase, candidates);
    let popped_up = || self::popped_up(view, phrase, candidates);
    let in_containers = || self::in_containers(view, phrase, candidates);
    let by_spots = || self::by_spots(view, relation, phrase, candidates);
    let by_kind = || self::by_kind(view, relation, phrase, candidates);
    let by_label = || self::by_label(view, phrase, candidates);
    let in_column = || self::in_column(view, phrase, candidates);
    let ways: &[&dyn Fn() -> Vec<Placed>] = if relation == Relation::Near || phrase.is(Kind::Record) {
        &[&recalled, &popped_up, &by_spots, &by_kind, &in_containers, &by_label]
    } else if is_a_section(view, phrase) {
        // What is not in it is not there, however near its heading.
        &[&in_containers]
    } else {
        &[&recalled, &popped_up, &in_column, &in_containers, &by_spots]
    };
    ways.iter().map(|way| way()).find(|placed| !placed.is_empty()).unwrap_or_default()
}

/// Whether a candidate has to be at this place. People's words for a page's parts are loose, so one that the page
/// does not mark out is only a hint.
pub(crate) fn is_binding(view: &View, relation: Relation, phrase: &Phrase, candidates: &[usize]) -> bool {
    let names_a_record = phrase.is(Kind::Record) && !phrase.is_bare();
    let is_a_landmark =
        || (phrase.is(Kind::Side) || phrase.noun.iter().any(|noun| noun.is("footer"))) && holds_controls(view, phrase);
    // "for bob", or "for the kettle" where a row says so.
    let tells_records_apart = || {
        let is_a_name =
            relation == Relation::Near && !phrase.has_article && phrase.kinds.is_empty() && !phrase.words.is_empty();
        let is_listed = || {
            landmarks::spots(view, 0, phrase)
                .iter()
                .any(|&spot| candidates.iter().any(|&at| view.page.separated(spot, at)))
        };
        candidates.iter().any(|&at| neighbours::datum(view, at).is_some()) && (is_a_name || is_listed())
    };
    phrase.is_particular()
        || names_a_record
        || phrase.pops_up()
        || is_a_section(view, phrase)
        || is_a_landmark()
        || tells_records_apart()
}

/// Whether a phrase names a section, form or dialog that the page has.
fn is_a_section(view: &View, phrase: &Phrase) -> bool {
    let is_a_part = phrase.is(Kind::Area) && !phrase.noun.iter().any(|noun| noun.is("page screen view column box"));
    (is_a_part || phrase.is(Kind::Dialog)) && !phrase.is_bare() && holds_controls(view, phrase)
}

fn holds_controls(view: &View, phrase: &Phrase) -> bool {
    let has_some = |&container: &usize| {
        !view.node(container).is_control() && view.page.all(container, Node::is_control).next().is_some()
    };
    landmarks::containers(view, phrase).iter().any(has_some)
}

fn inside(page: &Snapshot, container: usize, scope: Option<Target>, candidates: &[usize]) -> Vec<Placed> {
    let inside = candidates.iter().filter(|&&at| page.contains(container, at));
    inside.map(|&at| Placed { at, scope: scope.clone() }).collect()
}

/// "on it", "in that row"
fn in_recalled_record(view: &View, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let points_back = phrase.is_bare() && (phrase.refers || phrase.kinds.is_empty());
    let record = view.recall(view.context.record).filter(|_| points_back);
    record.map(|record| inside(view.page, record, None, candidates)).unwrap_or_default()
}

/// "in that menu", where nothing is marked as one: among what has just appeared.
fn popped_up(view: &View, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let is_marked = phrase.is(Kind::Dialog) && view.page.all(0, Node::is_dialog).next().is_some();
    let may = phrase.pops_up() && !is_marked && view.stayed();
    candidates.iter().filter(|&&at| may && view.is_fresh(at)).map(|&at| Placed { at, scope: None }).collect()
}

fn in_containers(view: &View, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let named = landmarks::containers(view, phrase);
    // A page may seem to have the heading of its first section, and does not make the others part of that.
    let is_within = |container: usize, at: usize| {
        let inner = named.iter().filter(|&&inner| inner != container && view.page.contains(container, inner));
        let mut headings = inner.filter_map(|&inner| view.heading(inner)).filter(|_| !phrase.is_bare());
        view.page.contains(container, at)
            && !headings.any(|heading| {
                view.heading(container) == Some(heading) && landmarks::is_in_another_section(view, heading, at)
            })
    };
    let holds_one = |&container: &usize| candidates.iter().any(|&at| is_within(container, at));
    let containers: Vec<usize> = named.iter().copied().filter(holds_one).collect();
    let containers = if phrase.is_bare() { containers } else { view.page.innermost(&containers) };
    let scope = |container| {
        phrase.is_particular().then(|| collection::plain_targets(view, container).into_iter().next()).flatten()
    };
    containers.into_iter().flat_map(|container| inside(view.page, container, scope(container), candidates)).collect()
}

fn in_column(view: &View, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let label = phrase.quoted.first().cloned().unwrap_or_else(|| spell(&phrase.words));
    let is_its_column = |&&at: &&usize| {
        landmarks::column(view.page, at).is_some_and(|name| label_fit(&label, &name, &terms(&name)) >= SURE)
    };
    let candidates = candidates.iter().filter(|_| phrase.noun.iter().any(|noun| noun.is("column")));
    candidates.filter(is_its_column).map(|&at| Placed { at, scope: None }).collect()
}

/// `the box for "X"`, where that is its label.
fn by_label(view: &View, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let [label] = phrase.quoted.as_slice() else { return Vec::new() };
    let is_labelled = |&&at: &&usize| {
        !view.node(at).is_pressable() && text::fold(text::bare(&view.node(at).name)) == text::fold(label)
    };
    candidates.iter().filter(is_labelled).map(|&at| Placed { at, scope: None }).collect()
}

/// By the text that the phrase names.
fn by_spots(view: &View, relation: Relation, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    let only_nearest = relation == Relation::Near && !phrase.is(Kind::Record);
    let placed = |spot: usize| {
        let beside = self::beside(view, spot, candidates, only_nearest).into_iter();
        beside.map(move |at| Placed { at, scope: landmarks::record_scope(view, view.page.common(spot, at), phrase) })
    };
    landmarks::spots(view, 0, phrase).into_iter().flat_map(placed).collect()
}

/// The candidates in a spot's record, or else the closest.
fn beside(view: &View, spot: usize, candidates: &[usize], only_nearest: bool) -> Vec<usize> {
    let page = view.page;
    let Some(record) = landmarks::record_around(view, spot) else {
        let strays = |&at: &usize| {
            landmarks::heading_around(view.page, spot)
                .is_some_and(|heading| landmarks::is_in_another_section(view, heading, at))
        };
        return page.closest(candidates, spot).filter(|at| !strays(at)).into_iter().collect();
    };
    let within: Vec<usize> = candidates.iter().copied().filter(|&at| page.contains(record, at)).collect();
    if within.is_empty() {
        // Beyond a record, only what adjoins it can be said to be beside it.
        let adjoins = |&at: &usize| at + ADJOINING >= record && at <= view.node(record).end + ADJOINING;
        page.closest(candidates, spot).filter(adjoins).into_iter().collect()
    } else if only_nearest && page.within(record).len() > LARGE {
        page.closest(&within, spot).into_iter().collect()
    } else {
        within
    }
}

/// "next to the title": by the page's main heading, or the only thing of that kind.
fn by_kind(view: &View, relation: Relation, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
    if !phrase.is_bare() || relation != Relation::Near {
        return Vec::new();
    }
    let of_kind = |node: &Node| phrase.kinds.iter().any(|&kind| kind != Kind::Area && node.is_a(kind));
    let anchors: Vec<usize> = view.page.all(0, |node| node.is_reachable() && of_kind(node)).collect();
    let only = anchors.first().filter(|_| anchors.len() == 1);
    let main = anchors.iter().find(|&&at| view.node(at).kind == "h1").or(only);
    let closest = main.and_then(|&anchor| view.page.closest(candidates, anchor));
    closest.map(|at| Placed { at, scope: None }).into_iter().collect()
}

/// "the second row": that record, and a target for it.
pub(crate) fn nth_record(view: &View, noun: &[String], position: Position) -> Option<(usize, Target)> {
    let collection = collection::collection(view, 0, noun)?;
    let mut target = collection::target_of_all(view, &collection.items)?;
    target.part.position = Some(position);
    Some((position.among(&collection.items)?, target))
}
