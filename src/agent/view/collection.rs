//! The lists and tables on a page, and which of them a noun means.

use indexmap::IndexMap;

use crate::{
    agent::View,
    decide::phrase::{best_kin, terms},
    page::{Finder, Node, Part, Target},
};

/// Records of one kind, side by side.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Collection {
    pub container: usize,
    pub items: Vec<usize>,
}

/// The collections in `scope`, in document order.
pub(crate) fn collections(view: &View, scope: usize) -> Vec<Collection> {
    let page = view.page;
    let mut groups: IndexMap<(usize, &str), Vec<usize>> = IndexMap::new();
    let holds_something =
        |&at: &usize| page.all(at, |node| node.is_text() || node.is_control() || node.role == "img").next().is_some();
    for at in
        page.all(scope, Node::is_record).filter(|&at| at != scope && !page.is_header_row(at)).filter(holds_something)
    {
        let role = view.node(at).role.as_str();
        let table = page
            .enclosing(at, |node| matches!(node.role.as_str(), "table" | "grid" | "treegrid"))
            .filter(|_| role == "row");
        groups.entry((table.or(view.node(at).parent).unwrap_or(0), role)).or_default().push(at);
    }
    groups.into_iter().map(|((container, _), items)| Collection { container, items }).collect()
}

/// How surely a collection is the page's content, and holds the things that `noun` names.
pub(crate) fn prominence(view: &View, collection: &Collection, noun: &[String]) -> f32 {
    let (page, first) = (view.page, collection.items[0]);
    let node = view.node(first);
    let kin = |among: &[String]| noun.iter().map(|term| best_kin(term, among)).fold(0.0, f32::max);
    let outer = page.ancestors(first).zip([0.9, 0.75, 0.6]).map(|(outer, nearness)| nearness * kin(view.about(outer)));
    let named = outer.fold(kin(&terms(&node.marks)).max(kin(&caption(view, collection.container)) * 0.9), f32::max);
    let is_listed = ["list", "results", "grid", "cards", "items", "feed"]
        .iter()
        .any(|mark| view.node(collection.container).is_marked(mark));
    let lines: usize = collection
        .items
        .iter()
        .take(4)
        .map(|&item| page.lines(item).len() + page.all(item, Node::is_control).count())
        .sum();
    let richness = (lines as f32 / collection.items.len().min(4) as f32).min(5.0) / 5.0;
    let only_links = collection.items.iter().all(|&item| {
        page.all(item, Node::is_text).all(|run| page.enclosing(run, Node::is_pressable).is_some())
            && page.all(item, Node::is_control).count() == 1
    });
    // "Boats (3)" filters a list, and is no record of it.
    let is_counted = |&item: &usize| {
        page.text(item).rsplit_once('(').is_some_and(|(_, count)| count.trim_end_matches(')').parse::<u32>().is_ok())
    };
    let are_facets = only_links && collection.items.iter().all(is_counted);
    let is_form = collection
        .items
        .iter()
        .any(|&item| page.all(item, |node| node.is_field() && node.role != "row").next().is_some())
        && node.role == "item";
    let wraps = node.role == "item"
        && collection.items.iter().any(|&item| {
            page.all(item, |node| {
                matches!(node.role.as_str(), "table" | "list" | "form" | "main" | "navigation") || node.kind == "h1"
            })
            .next()
            .is_some()
        });
    let nested = page.enclosing(first, |node| matches!(node.role.as_str(), "row" | "listitem" | "article")).is_some();
    let base = match node.role.as_str() {
        "row" if !page.columns(first).is_empty() => 0.55,
        "row" | "listitem" | "article" => 0.4,
        _ if is_listed => 0.35,
        _ if collection.items.len() == 1 => 0.15,
        _ => 0.25,
    };
    let against = [
        (view.is_chrome(first), 0.7),
        (is_message(view, first), 0.7),
        (only_links, 0.12),
        (are_facets, 0.55),
        (is_form, 0.2),
        (wraps, 0.25),
        (nested, 0.2),
        (!node.is_reachable(), 0.2),
    ];
    base + 0.5 * named + 0.2 * richness - against.iter().filter(|pair| pair.0).map(|pair| pair.1).sum::<f32>()
}

/// The terms of the heading just above a node.
pub(crate) fn caption(view: &View, at: usize) -> Vec<String> {
    let heading = (at.saturating_sub(6)..at).rev().find(|&before| view.node(before).role == "heading");
    heading.map(|heading| terms(&view.node(heading).name)).unwrap_or_default()
}

/// Whether a node is, or is in, a notice from the app.
pub(crate) fn is_message(view: &View, at: usize) -> bool {
    let notice = |node: &Node| {
        let marked = node.marks.split(' ').any(|mark| {
            matches!(
                mark,
                "alert"
                    | "flash"
                    | "toast"
                    | "notice"
                    | "notification"
                    | "snackbar"
                    | "success"
                    | "error"
                    | "warning"
                    | "errornote"
                    | "errorlist"
                    | "danger"
            )
        });
        matches!(node.role.as_str(), "alert" | "status") || marked && !node.is_control()
    };
    std::iter::once(at)
        .chain(view.page.ancestors(at).take(4))
        .any(|outer| notice(view.node(outer)) && view.page.within(outer).len() < 40)
}

/// The collections in `scope` that could be what `noun` names, the likeliest first.
pub(crate) fn likely_collections(view: &View, scope: usize, noun: &[String]) -> Vec<(Collection, f32)> {
    let scored = collections(view, scope).into_iter().map(|collection| {
        let score = prominence(view, &collection, noun);
        (collection, score)
    });
    let mut likely: Vec<_> = scored.filter(|pair| pair.1 > 0.25).collect();
    likely.sort_by(|a, b| b.1.total_cmp(&a.1));
    likely
}

/// The one collection that `noun` names, if one stands out.
pub(crate) fn collection(view: &View, scope: usize, noun: &[String]) -> Option<Collection> {
    let mut likely = likely_collections(view, scope, noun).into_iter();
    let (best, score) = likely.next()?;
    likely.next().is_none_or(|next| score - next.1 > 0.05).then_some(best)
}

/// A target that matches these records and no others.
pub(crate) fn target_of_all(view: &View, items: &[usize]) -> Option<Target> {
    let (page, first) = (view.page, *items.first()?);
    let finder = Finder::visible(page, view.memory);
    let shared = view
        .node(first)
        .marks
        .split_whitespace()
        .filter(|mark| items.iter().all(|&item| view.node(item).is_marked(mark)));
    let shared: Vec<&str> = shared.collect();
    let marks = [None]
        .into_iter()
        .chain(shared.iter().map(|mark| Some(mark.to_string())))
        .chain([Some(shared.join(" "))].into_iter().filter(|_| shared.len() > 1));
    let parts: Vec<Target> = marks.map(|marked| Part { marked, ..Part::of(&view.node(first).role) }.into()).collect();
    let holders =
        page.ancestors(first).filter(|&outer| outer > 0 && items.iter().all(|&item| page.contains(outer, item)));
    // Named by what it is, never by what it holds: that is what is being checked.
    let scopes = holders.take(5).flat_map(|outer| plain_targets(view, outer)).map(Some).chain([None]);
    let mut candidates = scopes.flat_map(|scope| parts.iter().map(move |part| part.clone().inside(scope.as_ref())));
    candidates.find(|target| finder.all(target).is_ok_and(|found| found == items))
}

/// Targets that match this container alone, by its role, name, heading or marks.
pub(crate) fn plain_targets(view: &View, at: usize) -> Vec<Target> {
    let (node, finder) = (view.node(at), Finder::visible(view.page, view.memory));
    let named = |name: &str| Part::named(&node.role, view.wording().loose(name));
    let heading = view.heading(at).map(|heading| named(&view.node(heading).name));
    // A table's first column outlasts its classes.
    let mut columns = view.page.all(at, |inner| inner.role == "columnheader").map(|cell| view.page.text(cell));
    let column = columns.find(|name| name.contains(char::is_alphabetic)).filter(|_| node.role == "table");
    let own = [
        (!node.name.is_empty()).then(|| named(&node.name)),
        (node.role != "generic").then(|| Part::of(&node.role)),
        heading,
        column.map(|name| named(&name)),
    ];
    let marked = node.durable_marks().map(|mark| Part { marked: Some(mark), ..Part::of(&node.role) });
    let targets = own.into_iter().flatten().chain(marked).map(Target::from);
    targets.filter(|target| finder.all(target).is_ok_and(|found| found == [at])).take(2).collect()
}
