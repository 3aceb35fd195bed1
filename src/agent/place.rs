//! Finds where on a page "in the sidebar" or "next to Tea" is.

use super::{
    View,
    rank::{SURE, fit, label_fit},
};
use crate::{
    page::{Node, Part, Position, Target, text},
    phrase::{Kind, Phrase, Relation, best_kin, list, spell, terms},
};

/// In nodes.
const ADJOINING: usize = 8;

/// A candidate that is where the step says.
pub(super) struct Placed {
    pub at: usize,
    /// That place, if the step names it by something that a recording should keep.
    pub scope: Option<Target>,
}

impl View<'_> {
    /// Those of `candidates` that are at the place.
    pub(super) fn place(&self, relation: Relation, phrase: &Phrase, candidates: &[usize]) -> Vec<Placed> {
        let page = self.page;
        let inside = |container: usize, scope: Option<Target>| {
            candidates
                .iter()
                .filter(move |&&at| page.contains(container, at))
                .map(move |&at| Placed { at, scope: scope.clone() })
        };
        if let Some(position) = phrase.position {
            return self
                .nth_record(&terms(&spell(&[phrase.words.clone(), phrase.noun.clone()].concat())), position)
                .into_iter()
                .flat_map(|(record, scope)| inside(record, Some(scope)))
                .collect();
        }
        if phrase.is_bare()
            && (phrase.refers || phrase.kinds.is_empty())
            && let Some(record) = self.recall(self.context.record)
        {
            let placed: Vec<Placed> = inside(record, None).collect();
            if !placed.is_empty() {
                return placed;
            }
        }
        if phrase.pops_up() {
            let fresh = candidates.iter().filter(|&&at| self.stayed() && self.is_fresh(at));
            let placed: Vec<Placed> = fresh.map(|&at| Placed { at, scope: None }).collect();
            if !placed.is_empty() && !page.all(0, Node::is_dialog).any(|_| phrase.is(Kind::Dialog)) {
                return placed;
            }
        }
        let in_containers = || -> Vec<Placed> {
            let scope =
                |container: usize| self.plain_targets(container).into_iter().next().filter(|_| phrase.is_particular());
            let containers =
                self.containers(phrase).into_iter().filter(|&container| inside(container, None).next().is_some());
            let containers: Vec<usize> = containers.collect();
            let containers = if phrase.is_bare() { containers } else { page.innermost(&containers) };
            containers.into_iter().flat_map(|container| inside(container, scope(container))).collect()
        };
        let by_spots = || -> Vec<Placed> {
            let beside = |spot: usize| {
                let own = page
                    .enclosing(spot, Node::is_record)
                    .into_iter()
                    .chain([spot])
                    .rev()
                    .find(|&record| self.node(record).is_record());
                let within: Vec<usize> = candidates
                    .iter()
                    .copied()
                    .filter(|&at| own.is_some_and(|record| page.contains(record, at)))
                    .collect();
                if within.is_empty() {
                    // Beyond a record, only what adjoins it can be said to be beside it.
                    let adjoins = |&at: &usize| {
                        own.is_none_or(|record| at + ADJOINING >= record && at <= self.node(record).end + ADJOINING)
                    };
                    page.closest(candidates, spot).filter(adjoins).into_iter().collect()
                } else if within.len() > 1
                    && relation == Relation::Near
                    && !phrase.is(Kind::Record)
                    && page.within(own.unwrap_or(0)).len() > 60
                {
                    page.closest(&within, spot).into_iter().collect()
                } else {
                    within
                }
            };
            let spots = self.spots(0, phrase).into_iter();
            spots
                .flat_map(|spot| {
                    beside(spot)
                        .into_iter()
                        .map(move |at| Placed { at, scope: self.record_scope(page.common(spot, at), phrase) })
                })
                .collect()
        };
        let by_kind = || -> Vec<Placed> {
            let anchors = page.all(0, |node| {
                node.is_reachable() && phrase.kinds.iter().any(|&kind| kind != Kind::Area && node.is_a(kind))
            });
            let anchors: Vec<usize> = anchors.filter(|_| phrase.is_bare() && relation == Relation::Near).collect();
            let main = anchors
                .iter()
                .copied()
                .find(|&at| self.node(at).kind == "h1")
                .or(anchors.first().copied().filter(|_| anchors.len() == 1));
            main.and_then(|anchor| page.closest(candidates, anchor))
                .map(|at| Placed { at, scope: None })
                .into_iter()
                .collect()
        };
        let ways: [&dyn Fn() -> Vec<Placed>; 3] = if relation == Relation::Near || phrase.is(Kind::Record) {
            [&by_spots, &by_kind, &in_containers]
        } else {
            [&in_containers, &by_spots, &by_kind]
        };
        ways.into_iter().map(|way| way()).find(|placed| !placed.is_empty()).unwrap_or_default()
    }

    /// "the second row": that record, and a target for it.
    pub fn nth_record(&self, noun: &[String], position: Position) -> Option<(usize, Target)> {
        let collection = self.collection(0, noun)?;
        let mut target = self.target_of_all(&collection.items)?;
        target.part.position = Some(position);
        let record = match position {
            Position::Nth(n) => collection.items.get(n - 1),
            Position::Last => collection.items.last(),
        };
        Some((*record?, target))
    }

    /// The regions that a phrase names, by their kind, name, heading or classes, in document order.
    pub fn containers(&self, phrase: &Phrase) -> Vec<usize> {
        let page = self.page;
        let words = phrase.terms();
        let kinds: Vec<Kind> = phrase.kinds.iter().copied().filter(|kind| *kind != Kind::Area).collect();
        let noun = if phrase.noun.is_empty() { Vec::new() } else { terms(&spell(&phrase.noun)) };
        let score = |at: usize| {
            let node = self.node(at);
            let of_kind = kinds.iter().any(|&kind| node.is_a(kind))
                || noun.iter().any(|term| *term == node.role || node.role == "frame" && term == "ifram");
            let heading = self.heading(at).map(|heading| self.node(heading).name.as_str());
            // A block of links may start with a plain word for a heading.
            let starts = page.children(at).next().map(|first| self.node(first));
            let lead = starts.filter(|first| {
                first.is_text()
                    && first.name.len() < 30
                    && !node.is_record()
                    && page.all(at, Node::is_control).nth(1).is_some()
            });
            let titles = [Some(node.name.as_str()), heading, lead.map(|first| first.name.trim())]
                .into_iter()
                .flatten()
                .chain(node.aliases.iter().map(String::as_str))
                .filter(|title| !title.is_empty());
            let by_title = titles.map(|title| match phrase.quoted.first() {
                Some(label) => label_fit(label, title, &terms(title)),
                None => fit(&words, &terms(title), &[]),
            });
            let marks = terms(&node.marks);
            let said = phrase.quoted.first().map_or_else(|| words.clone(), |label| terms(label));
            let by_marks = if !said.is_empty() && said.iter().all(|term| best_kin(term, &marks) > 0.7) {
                SURE + 0.05
            } else {
                0.0
            };
            let named = by_title.fold(by_marks, f32::max);
            match () {
                () if phrase.is_bare() => f32::from(of_kind),
                () if named < SURE => 0.0,
                () => named + if of_kind { 0.1 } else { 0.0 },
            }
        };
        let holds_more =
            |&at: &usize| at > 0 && page.within(at).len() > 1 && (phrase.is_bare() || !self.node(at).is_cell());
        let possible = page
            .all(0, |node| {
                !node.is_text() && !matches!(node.role.as_str(), "link" | "button" | "heading" | "label" | "option")
            })
            .filter(holds_more);
        let scored: Vec<(usize, f32)> = possible.map(|at| (at, score(at))).filter(|pair| pair.1 > 0.0).collect();
        let best = scored.iter().map(|pair| pair.1).fold(0.0, f32::max);
        scored.into_iter().filter(|pair| pair.1 >= best - 0.16).map(|pair| pair.0).collect()
    }

    /// The smallest places in `scope` that show what a phrase names. Whole pieces of text beat parts.
    pub fn spots(&self, scope: usize, phrase: &Phrase) -> Vec<usize> {
        let page = self.page;
        let plain = spell(&phrase.words);
        let keys: Vec<String> = match phrase.quoted.as_slice() {
            [] if plain.is_empty() => return Vec::new(),
            [] if self.places_of(scope, &plain).is_empty() => {
                let named: Vec<String> =
                    crate::phrase::mentions(&phrase.words, 0).into_iter().map(|mention| mention.text).collect();
                if named.is_empty() { return self.places_like(scope, &phrase.terms()) } else { named }
            }
            [] => vec![plain],
            quoted => quoted.to_vec(),
        };
        let mut spots = self.places_of(scope, &keys[0]);
        let holder = |spot: usize, key: &str| {
            let others = self.places_of(scope, key).into_iter().filter(|&other| !page.separated(spot, other));
            others.map(|other| page.common(spot, other)).max().filter(|&common| self.record_around(common).is_some())
        };
        for key in &keys[1..] {
            spots = spots.into_iter().filter_map(|spot| holder(spot, key)).collect();
        }
        // Other words narrow it down where some record has them, and are taken for a class noun otherwise.
        for word in phrase.words.iter().filter(|word| !word.is_grammar() && !list("filler").has(word)) {
            let narrowed: Vec<usize> = spots.iter().filter_map(|&spot| holder(spot, &word.text)).collect();
            let among_siblings = || {
                self.places_of(scope, &word.text).into_iter().any(|other| {
                    spots
                        .iter()
                        .any(|&spot| page.separated(spot, other) && self.node(page.common(spot, other)).role == "table")
                })
            };
            if !narrowed.is_empty() || among_siblings() {
                spots = narrowed;
            }
        }
        let in_records: Vec<usize> = spots
            .iter()
            .copied()
            .filter(|&spot| self.record_around(spot).is_some() && !self.is_message(spot))
            .collect();
        let content: Vec<usize> = in_records.iter().copied().filter(|&spot| !self.is_chrome(spot)).collect();
        [content, in_records, spots].into_iter().find(|spots| !spots.is_empty()).unwrap_or_default()
    }

    /// The nodes that show this text: as a whole piece if any do, or else as whole words.
    pub fn places_of(&self, scope: usize, wanted: &str) -> Vec<usize> {
        let page = self.page;
        let folded = text::fold(wanted);
        let shows = |node: &Node| node.is_text() || node.role == "img" || node.is_select();
        let texts = |at: usize| {
            let node = self.node(at);
            let line = (node.is_text() && node.is(crate::page::Flag::Break)).then(|| page.line_from(at));
            [Some(if node.is_select() { node.value.clone().unwrap_or_default() } else { node.name.clone() }), line]
                .into_iter()
                .flatten()
        };
        let found: Vec<usize> = page
            .all(scope, shows)
            .filter(|&at| texts(at).any(|shown| text::mentions(&shown, wanted)) && !self.repeats_step(at))
            .collect();
        let whole: Vec<usize> = found
            .iter()
            .copied()
            .filter(|&at| texts(at).any(|shown| text::bare(&text::fold(&shown)) == folded))
            .collect();
        if whole.is_empty() { found } else { whole }
    }

    /// The runs of text that say these terms in another form.
    fn places_like(&self, scope: usize, wanted: &[String]) -> Vec<usize> {
        let runs = self.page.all(scope, |node| node.is_text() && node.name.len() < 80);
        let scored: Vec<(usize, f32)> = runs
            .map(|at| (at, self.names(at).iter().map(|name| fit(wanted, &name.terms, &[])).fold(0.0, f32::max)))
            .collect();
        let best = scored.iter().map(|pair| pair.1).fold(SURE, f32::max);
        scored.into_iter().filter(|pair| pair.1 >= best).map(|pair| pair.0).collect()
    }

    /// Where to drop something on a column that is named by its heading: the column's list.
    pub fn drop_zone(&self, named: usize) -> Option<usize> {
        let page = self.page;
        let heading = page.enclosing(named, |node| node.role == "heading").or(self.heading(named))?;
        let is_bar = |outer: usize| self.node(outer).role == "generic" && page.within(outer).len() < 6;
        let column = page
            .ancestors(heading)
            .find(|&outer| !is_bar(outer))
            .filter(|&column| self.heading(column) == Some(heading))?;
        let list = page.all(column, |node| node.role == "list").next();
        list.or(Some(column).filter(|&column| self.node(column).role != "section"))
    }

    /// This node if it is a record, or else the record around it.
    pub fn record_around(&self, at: usize) -> Option<usize> {
        Some(at).filter(|&at| self.node(at).is_record()).or_else(|| self.page.enclosing(at, Node::is_record))
    }

    /// The record around `at`, named by those of its pieces that the phrase mentions.
    pub fn record_scope(&self, at: usize, phrase: &Phrase) -> Option<Target> {
        let record = self.record_around(at)?;
        let keys: Vec<String> = phrase
            .quoted
            .iter()
            .cloned()
            .chain([spell(&phrase.words)])
            .chain(phrase.words.iter().map(|word| word.text.clone()))
            .collect();
        self.record_named(record, &keys)
    }

    /// A target for a record by those of `keys` that it shows.
    pub fn record_named(&self, record: usize, keys: &[String]) -> Option<Target> {
        let (pieces, shown) = (self.page.pieces(record), self.page.shown(record));
        let mut part = Part::of(&self.node(record).role);
        let mut used = String::new();
        for key in keys.iter().filter(|key| !key.is_empty()) {
            if text::mentions(&used, key) {
                continue;
            }
            match pieces.iter().find(|piece| text::fold(text::bare(piece)) == text::fold(key)) {
                Some(piece) => part.names.push(self.wording().exact(piece)),
                None if text::mentions(&shown, key)
                    && (used.is_empty() || key.starts_with(|c: char| !c.is_lowercase())) =>
                {
                    part.with.push(self.wording().exact(key))
                }
                None => continue,
            }
            used += &format!("{key}\n");
        }
        let target = Target::from(part);
        let matches = crate::page::Finder::visible(self.page, self.memory).all(&target).ok()?;
        (!used.is_empty() && matches.contains(&record)).then_some(target)
    }
}
