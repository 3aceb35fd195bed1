//! Finds the regions, records and texts that a phrase names.

use super::{
    collection,
    rank::{SURE, fit, label_fit},
};
use crate::{
    agent::{View, grammar::gesture::reveal},
    decide::phrase::{Kind, Phrase, best_kin, list, spell, terms},
    page::{Node, Part, Snapshot, Target, text},
};

/// The regions that a phrase names, by their kind, name, heading or classes, in document order.
pub(crate) fn containers(view: &View, phrase: &Phrase) -> Vec<usize> {
    let page = view.page;
    let said = phrase.quoted.first().map_or_else(|| phrase.terms(), |label| terms(label));
    let noun = if phrase.noun.is_empty() { Vec::new() } else { terms(&spell(&phrase.noun)) };
    let is_of_kind = |node: &Node| {
        let is_its_role = |term: &String| *term == node.role || node.role == "frame" && term == "ifram";
        phrase.kinds.iter().any(|&kind| kind != Kind::Area && node.is_a(kind)) || noun.iter().any(is_its_role)
    };
    let score = |at: usize| {
        let of_kind = f32::from(is_of_kind(view.node(at)));
        if phrase.is_bare() {
            return of_kind;
        }
        let named = title_fit(view, at, phrase.quoted.first(), &said);
        if named < SURE { 0.0 } else { named + 0.1 * of_kind }
    };
    let is_a_leaf =
        |node: &Node| matches!(node.role.as_str(), "text" | "link" | "button" | "heading" | "label" | "option");
    let holds_more =
        |&at: &usize| at > 0 && page.within(at).len() > 1 && (phrase.is_bare() || !view.node(at).is_cell());
    let possible = page.all(0, |node| !is_a_leaf(node)).filter(holds_more);
    let scored: Vec<(usize, f32)> = possible.map(|at| (at, score(at))).filter(|pair| pair.1 > 0.0).collect();
    let best = scored.iter().map(|pair| pair.1).fold(0.0, f32::max);
    scored.into_iter().filter(|pair| pair.1 >= best - 0.16).map(|pair| pair.0).collect()
}

/// How well a quoted label, or else these terms, fit a container's name, heading or classes.
fn title_fit(view: &View, at: usize, label: Option<&String>, said: &[String]) -> f32 {
    let (page, node) = (view.page, view.node(at));
    let heading = view.heading(at).map(|heading| view.node(heading).name.as_str());
    // A block of links may start with a plain word for a heading.
    let is_a_block = || !node.is_record() && page.all(at, Node::is_control).nth(1).is_some();
    let first = page.children(at).next().map(|first| view.node(first));
    let lead = first.filter(|first| first.is_text() && first.name.len() < 30 && is_a_block());
    let titles = [Some(node.name.as_str()), heading, lead.map(|first| first.name.trim())].into_iter().flatten();
    let titles = titles.chain(node.aliases.iter().map(String::as_str)).filter(|title| !title.is_empty());
    let fits = titles.map(|title| match label {
        Some(label) => label_fit(label, title, &terms(title)),
        None => fit(said, &terms(title), &[]),
    });
    let marks = terms(&node.marks);
    let is_marked = !said.is_empty() && said.iter().all(|term| best_kin(term, &marks) > 0.7);
    fits.fold(if is_marked { SURE + 0.05 } else { 0.0 }, f32::max)
}

/// The heading that a run of text is part of.
pub(crate) fn heading_around(page: &Snapshot, at: usize) -> Option<usize> {
    page.enclosing(at, |node| node.role == "heading")
}

/// Whether a node stands under another heading of this one's rank.
pub(crate) fn is_in_another_section(view: &View, heading: usize, at: usize) -> bool {
    let rank = &view.node(heading).kind;
    let own =
        view.page.all(0, |node| node.role == "heading" && node.kind <= *rank).take_while(|&other| other < at).last();
    own.is_some_and(|own| own != heading && view.node(own).kind == *rank)
}

/// The heading of the column that a node is in.
pub(crate) fn column(page: &Snapshot, at: usize) -> Option<String> {
    page.column_of(page.enclosing(at, Node::is_cell)?)
}

pub(crate) fn heads_a_column(page: &Snapshot, at: usize) -> bool {
    page.enclosing(at, |node| node.role == "columnheader").is_some()
}

/// The smallest places in `scope` that show what a phrase names. Whole pieces of text beat parts.
pub(crate) fn spots(view: &View, scope: usize, phrase: &Phrase) -> Vec<usize> {
    let page = view.page;
    let plain = spell(&phrase.words);
    let keys: Vec<String> = match phrase.quoted.as_slice() {
        [] if plain.is_empty() => return Vec::new(),
        [] if places_of(view, scope, &plain).is_empty() => {
            let named: Vec<String> =
                crate::decide::phrase::mentions(&phrase.words, 0).into_iter().map(|mention| mention.text).collect();
            if named.is_empty() { return places_like(view, scope, &phrase.terms()) } else { named }
        }
        [] => vec![plain],
        quoted => quoted.to_vec(),
    };
    let mut spots = places_of(view, scope, &keys[0]);
    let holder = |spot: usize, key: &str| {
        let others = places_of(view, scope, key).into_iter().filter(|&other| !page.separated(spot, other));
        others.map(|other| page.common(spot, other)).max().filter(|&common| record_around(view, common).is_some())
    };
    for key in &keys[1..] {
        spots = spots.into_iter().filter_map(|spot| holder(spot, key)).collect();
    }
    // Other words narrow it down where some record has them, and are taken for a class noun otherwise.
    for word in phrase.words.iter().filter(|word| !word.is_grammar() && !list("filler").has(word)) {
        let narrowed: Vec<usize> = spots.iter().filter_map(|&spot| holder(spot, &word.text)).collect();
        let among_siblings = || {
            places_of(view, scope, &word.text).into_iter().filter(|&other| !heads_a_column(view.page, other)).any(
                |other| {
                    spots
                        .iter()
                        .any(|&spot| page.separated(spot, other) && view.node(page.common(spot, other)).role == "table")
                },
            )
        };
        if !narrowed.is_empty() || among_siblings() {
            spots = narrowed;
        }
    }
    let in_records: Vec<usize> = spots
        .iter()
        .copied()
        .filter(|&spot| record_around(view, spot).is_some() && !collection::is_message(view, spot))
        .collect();
    let content: Vec<usize> = in_records.iter().copied().filter(|&spot| !view.is_chrome(spot)).collect();
    [content, in_records, spots].into_iter().find(|spots| !spots.is_empty()).unwrap_or_default()
}

/// The nodes that show this text: as a whole piece if any do, or else as whole words.
pub(crate) fn places_of(view: &View, scope: usize, wanted: &str) -> Vec<usize> {
    let page = view.page;
    let folded = text::fold(wanted);
    let shows = |node: &Node| node.is_text() || node.role == "img" || node.is_select();
    let texts = |at: usize| {
        let node = view.node(at);
        let line = (node.is_text() && node.is(crate::page::Flag::Break)).then(|| page.line_from(at));
        [Some(if node.is_select() { node.value.clone().unwrap_or_default() } else { node.name.clone() }), line]
            .into_iter()
            .flatten()
    };
    let found: Vec<usize> = page
        .all(scope, shows)
        .filter(|&at| texts(at).any(|shown| text::mentions(&shown, wanted)) && !reveal::repeats_step(view, at))
        .collect();
    let whole: Vec<usize> =
        found.iter().copied().filter(|&at| texts(at).any(|shown| text::bare(&text::fold(&shown)) == folded)).collect();
    if whole.is_empty() { found } else { whole }
}

/// The runs of text that say these terms in another form.
fn places_like(view: &View, scope: usize, wanted: &[String]) -> Vec<usize> {
    let runs = view.page.all(scope, |node| node.is_text() && node.name.len() < 80);
    let scored: Vec<(usize, f32)> = runs
        .map(|at| (at, view.names(at).iter().map(|name| fit(wanted, &name.terms, &[])).fold(0.0, f32::max)))
        .collect();
    let best = scored.iter().map(|pair| pair.1).fold(SURE, f32::max);
    scored.into_iter().filter(|pair| pair.1 >= best).map(|pair| pair.0).collect()
}

/// Where to drop something on a column that is named by its heading: the column's list.
pub(crate) fn drop_zone(view: &View, named: usize) -> Option<usize> {
    let page = view.page;
    let heading = page.enclosing(named, |node| node.role == "heading").or(view.heading(named))?;
    let is_bar = |outer: usize| view.node(outer).role == "generic" && page.within(outer).len() < 6;
    let column = page
        .ancestors(heading)
        .find(|&outer| !is_bar(outer))
        .filter(|&column| view.heading(column) == Some(heading))?;
    let list = page.all(column, |node| node.role == "list").next();
    list.or(Some(column).filter(|&column| view.node(column).role != "section"))
}

/// This node if it is a record, or else the record around it.
pub(crate) fn record_around(view: &View, at: usize) -> Option<usize> {
    Some(at).filter(|&at| view.node(at).is_record()).or_else(|| view.page.enclosing(at, Node::is_record))
}

/// The record around `at`, named by those of its pieces that the phrase mentions.
pub(crate) fn record_scope(view: &View, at: usize, phrase: &Phrase) -> Option<Target> {
    let record = record_around(view, at)?;
    let keys: Vec<String> = phrase
        .quoted
        .iter()
        .cloned()
        .chain([spell(&phrase.words)])
        .chain(phrase.words.iter().map(|word| word.text.clone()))
        .collect();
    record_named(view, record, &keys)
}

/// A target for a record by those of `keys` that it shows.
pub(crate) fn record_named(view: &View, record: usize, keys: &[String]) -> Option<Target> {
    let (pieces, shown) = (view.page.pieces(record), view.page.shown(record));
    let mut part = Part::of(&view.node(record).role);
    let mut used = String::new();
    for key in keys.iter().filter(|key| !key.is_empty()) {
        if text::mentions(&used, key) {
            continue;
        }
        match pieces.iter().find(|piece| text::fold(text::bare(piece)) == text::fold(key)) {
            Some(piece) => part.names.push(view.wording().exact(piece)),
            None if text::mentions(&shown, key)
                && (used.is_empty() || key.starts_with(|c: char| !c.is_lowercase())) =>
            {
                part.with.push(view.wording().exact(key))
            }
            None => continue,
        }
        used += &format!("{key}\n");
    }
    let target = Target::from(part);
    let matches = crate::page::Finder::visible(view.page, view.memory).all(&target).ok()?;
    (!used.is_empty() && matches.contains(&record)).then_some(target)
}
