//! What a node is called, and what tells it from others like it: its row, its column, what it is in, its neighbours.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use super::{
    features::Reading,
    words::{Link, Mask, Words, bit, members},
};
use crate::page::{Flag, NamedBy, Node, Snapshot};

/// Of a large record or block, only the first texts name it.
const MOST_PIECES: usize = 40;

/// The words for parts of a page, and the roles and classes by which those are known.
pub(super) const REGIONS: [(&str, &str, &str); 6] = [
    ("kind.side", "complementary", "sidebar aside drawer side"),
    ("kind.dialog", "dialog alertdialog", "modal dialog popup"),
    ("kind.footer", "contentinfo", "footer tfoot"),
    ("kind.top", "banner toolbar menubar", "header navbar topbar masthead toolbar"),
    ("kind.navigation", "navigation menu menubar", "nav menu navbar breadcrumb breadcrumbs"),
    ("kind.collection", "table grid", "results"),
];

/// Links to what a node is called, each with where the name is from.
type Names = Rc<[(&'static str, Link)]>;

/// A step beside a page.
pub(super) struct Scene<'a> {
    pub words: &'a Words<'a>,
    pub page: &'a Snapshot,
    /// The page before the last action.
    pub before: Option<&'a Snapshot>,
    around: RefCell<HashMap<usize, Names>>,
    /// The links to the page's own title, heading and address.
    whereabouts: Vec<Link>,
    /// The links to controls that the step names in full.
    whole_names: Vec<Link>,
    /// The forms and groups whose headings the step names, each with those tokens.
    sections: Vec<(usize, Mask)>,
}

pub(super) fn is_region(node: &Node, region: &(&str, &str, &str)) -> bool {
    !node.is_control()
        && !node.is_text()
        && (region.1.split(' ').any(|role| role == node.role) || node.has_any_mark(region.2))
}

/// Whether a record is only one of the boxes that a page is laid out in.
pub(super) fn is_layout(page: &Snapshot, record: usize) -> bool {
    let is_structure =
        |node: &Node| node.is_table() || node.kind == "h1" || matches!(&*node.role, "main" | "navigation" | "tablist");
    page.nodes[record].role == "item"
        && (page.all(record, is_structure).next().is_some() || page.all(record, Node::is_record).nth(4).is_some())
}

/// The words of an address, after its host.
pub(super) fn address_words(address: &str) -> String {
    let path = address.splitn(4, '/').nth(3).unwrap_or_default();
    let parts =
        path.split(|c: char| !c.is_alphanumeric()).filter(|part| part.len() > 1 && !matches!(*part, "php" | "html"));
    let parts: Vec<&str> = parts.collect();
    parts[parts.len().saturating_sub(3)..].join(" ")
}

impl<'a> Scene<'a> {
    pub fn new(words: &'a Words<'a>, page: &'a Snapshot, before: Option<&'a Snapshot>) -> Self {
        let heading = page.main_heading().map(|at| page.nodes[at].name.clone());
        let names = heading.into_iter().chain([page.title.clone(), address_words(&page.url)]);
        let whereabouts = names.flat_map(|name| words.links(&name)).filter(|link| link.how != "vague").collect();
        let controls = page.all(0, |node| node.is_control() && node.is_reachable());
        let whole_names =
            controls.filter_map(|at| words.links(&page.nodes[at].name).find(|link| link.share > 0.9)).collect();
        let section = |heading: usize| {
            let block = page.enclosing(heading, |node| matches!(&*node.role, "form" | "group" | "region"))?;
            let is_one_of_several = page.all(0, |node| node.role == page.nodes[block].role).nth(1).is_some();
            let link = words.links(&page.nodes[heading].name).find(|link| link.share > 0.9);
            link.filter(|_| is_one_of_several).map(|link| (block, link.mask))
        };
        let sections = page.all(0, |node| node.role == "heading").filter_map(section).collect();
        Self { words, page, before, around: RefCell::default(), whereabouts, whole_names, sections }
    }

    /// The links to what a node is called, best first, each with where the name is from.
    pub fn names(&self, at: usize) -> Vec<(&'static str, Link)> {
        let (page, node) = (self.page, &self.page.nodes[at]);
        let own = match node.named_by {
            NamedBy::Author => "name",
            NamedBy::Caption => "caption",
            NamedBy::Hint | NamedBy::Glyph => "hint",
        };
        let mut texts = vec![(own, node.name.clone())];
        texts.extend(node.aliases.iter().map(|alias| ("alias", alias.clone())));
        if node.is_pressable() {
            let inner = page.all(at, |inner| inner.is_text() || inner.role == "img").take(6);
            texts.extend(inner.map(|inner| ("text", page.nodes[inner].name.trim().to_owned())));
            texts.extend(page.destination(at).map(|address| ("address", address_words(address))));
        } else if node.kind != "password" {
            texts.extend(node.value.iter().map(|value| ("value", value.clone())));
        }
        if !node.is_pressable() && !node.has_own_label() {
            let row =
                page.enclosing(at, |outer| outer.role == "row").and_then(|row| page.lines(row).into_iter().next());
            texts.extend(
                row.map(|line| line.1)
                    .into_iter()
                    .chain(page.neighbours(at).into_iter().take(1))
                    .map(|text| ("beside", text)),
            );
        }
        texts.extend(node.marks.split_whitespace().take(12).map(|mark| ("mark", mark.to_owned())));
        let worth = |(source, link): &(&str, Link)| {
            link.strength()
                * if *source == own {
                    1.0
                } else if matches!(*source, "alias" | "text" | "beside") {
                    0.85
                } else {
                    0.5
                }
        };
        let mut links: Vec<_> =
            texts.iter().flat_map(|(source, text)| self.words.links(text).map(|link| (*source, link))).collect();
        links.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let mut seen: Vec<Mask> = Vec::new();
        links.retain(|(_, link)| {
            !seen.contains(&link.mask) && {
                seen.push(link.mask);
                true
            }
        });
        links
    }

    /// The links by which a block is known: a record's texts, or else its name, its classes and its heading.
    pub fn block(&self, at: usize) -> Names {
        let read = || {
            let (page, node) = (self.page, &self.page.nodes[at]);
            let mut texts: Vec<(&'static str, String)> = Vec::new();
            if node.is_record() {
                // What the next record has too does not tell this one from it.
                let siblings = node.parent.into_iter().flat_map(|list| page.children(list));
                let others: Vec<usize> =
                    siblings.filter(|&other| other != at && page.has_role(other, "record")).take(2).collect();
                let is_common = |piece: &String| {
                    let has_it = |&record: &usize| {
                        page.all(record, |it| it.is_pressable() && it.name == *piece).next().is_some()
                    };
                    has_it(&at)
                        && (!others.is_empty() && others.iter().all(has_it)
                            || page.all(at, |it| it.role == "button" && it.name == *piece).next().is_some())
                };
                let source = if is_layout(page, at) { "layout" } else { "row" };
                texts.extend(
                    page.pieces(at)
                        .into_iter()
                        .take(MOST_PIECES)
                        .map(|piece| (if is_common(&piece) { "row action" } else { source }, piece)),
                );
            } else {
                texts.push(("block", node.name.clone()));
                let opening = page.all(at, |inner| inner.is_text() && inner.name.contains(char::is_alphabetic)).next();
                texts.extend(opening.map(|run| ("title", page.line_from(run))));
            }
            texts.extend(node.marks.split_whitespace().take(8).map(|mark| ("class", mark.to_owned())));
            let is_telling = |link: &Link| link.share >= 0.4 || matches!(link.how, "name" | "\"inside");
            let links = texts.iter().flat_map(|(source, text)| self.words.links(text).map(|link| (*source, link)));
            let mut links: Vec<_> = links.filter(|found| is_telling(&found.1) && found.1.how != "\"short").collect();
            links.sort_by(|a, b| b.1.strength().total_cmp(&a.1.strength()));
            links.into()
        };
        let known = self.around.borrow().get(&at).cloned();
        known.unwrap_or_else(|| {
            let links: Rc<[_]> = read();
            self.around.borrow_mut().insert(at, links.clone());
            links
        })
    }

    /// Takes in the words that say where a node is, nearest place first. False if the step puts it somewhere else.
    pub fn place(&self, reading: &mut Reading, at: usize) -> bool {
        let (page, words) = (self.page, self.words);
        let mut named = self.sections.iter().filter(|section| reading.is_free(section.1)).peekable();
        let mut is_elsewhere = named.peek().is_some() && !named.any(|section| page.contains(section.0, at));
        let take = |reading: &mut Reading, source: &str, link: Link| {
            if reading.is_free(link.mask) {
                reading.features.set(format_args!("place {source} {}", link.how));
                reading.features.when(source == "row" && !reading.features.has("in a named row"), "in a named row");
                reading.link(words, "place", link);
            }
        };
        let holders = || [at].into_iter().chain(page.ancestors(at)).filter(|&outer| outer > 0);
        let record = holders().find(|&outer| page.nodes[outer].is_record());
        if let Some(record) = record {
            self.block(record).iter().for_each(|(source, link)| take(reading, source, *link));
            let column = holders().take_while(|&outer| outer != record).find_map(|outer| page.column_of(outer));
            column.iter().flat_map(|name| words.links(name)).for_each(|link| take(reading, "column", link));
        }
        for (source, link) in self.names(at).into_iter().filter(|found| found.1.how != "\"short") {
            take(reading, &format!("own {source}"), link);
        }
        for outer in holders().skip(1).filter(|&outer| Some(outer) != record) {
            let is_outer_record = page.nodes[outer].is_record();
            self.block(outer)
                .iter()
                .for_each(|(source, link)| take(reading, if is_outer_record { "outer" } else { source }, *link));
        }
        let heading =
            (0..at).rev().find(|&before| page.nodes[before].role == "heading" && page.nodes[before].is_reachable());
        heading
            .iter()
            .flat_map(|&at| words.links(&page.nodes[at].name))
            .for_each(|link| take(reading, "heading", link));
        if record.is_none() {
            let near = page.neighbours(at).into_iter().flat_map(|text| words.links(&text));
            near.filter(|link| link.share > 0.5).for_each(|link| take(reading, "neighbour", link));
        }
        self.position(reading, at, record);
        for region in REGIONS.iter().filter(|region| words.has(!reading.mask, region.0)) {
            let is_inside = holders().any(|outer| is_region(&page.nodes[outer], region));
            reading.features.set(format_args!("region {} {is_inside}", region.0));
            is_elsewhere |= !is_inside && matches!(region.0, "kind.side" | "kind.dialog" | "kind.footer");
        }
        self.setting(reading, 0.0);
        !is_elsewhere
    }

    /// Takes in the words that only say which page this is.
    /// `least` is how much of the page's name they must have.
    pub fn setting(&self, reading: &mut Reading, least: f32) {
        for link in &self.whereabouts {
            if reading.is_free(link.mask) && link.share >= least {
                reading.link(self.words, "page", *link);
            }
        }
    }

    /// "the second", "the last", "row 3".
    fn position(&self, reading: &mut Reading, at: usize, record: Option<usize>) {
        let (page, words, node) = (self.page, self.words, &self.page.nodes[at]);
        let twins = || {
            page.all(0, |other| other.role == node.role && other.name == node.name && other.is_reachable()).collect()
        };
        let rows = |record: usize| {
            let siblings = page.nodes[record].parent.into_iter().flat_map(|list| page.children(list));
            siblings.filter(|&other| page.has_role(other, "record")).collect()
        };
        let like = || {
            page.all(0, |other| other.role == node.role && other.is_reachable())
                .filter(|&it| !page.is_chrome(it))
                .collect()
        };
        for word in members(words.all & !reading.mask) {
            let token = &words.tokens[word];
            let numbered = token.count().filter(|_| word > 0 && words.has(bit(word - 1), "kind.record"));
            let nth = token.ordinal().or(numbered).or(token.is("top topmost").then_some(1));
            if nth.is_none() && !token.is("last bottom final") {
                continue;
            }
            let is_it = |all: Vec<usize>, one: usize| {
                all.len() > 1 && nth.map_or(all.last(), |n| all.get(n.wrapping_sub(1))) == Some(&one)
            };
            let ways = [
                ("row", record.is_some_and(|it| is_it(rows(it), it))),
                ("twin", is_it(twins(), at)),
                ("role", is_it(like(), at)),
            ];
            if let Some((among, _)) = ways.iter().find(|way| way.1) {
                reading.features.set(format_args!("position among {among}"));
                reading.features.set("position share");
                reading.words(words, "position", bit(word));
            }
        }
    }

    /// Whether no other control's whole name has all of this one's words of the step, and more.
    pub fn is_best_named(&self, at: usize) -> bool {
        let own = self.words.links(&self.page.nodes[at].name).next();
        let outdoes = |other: &Link, own: Link| {
            other.mask & own.mask == own.mask && (other.mask != own.mask || own.share < other.share)
        };
        own.is_none_or(|own| !self.whole_names.iter().any(|other| outdoes(other, own)))
    }

    /// Whether these words are only part of a name that the step gives in full.
    pub fn is_cut_short(&self, named: Mask) -> bool {
        self.whole_names.iter().any(|other| other.how == "exact" && other.mask & named == named && other.mask != named)
    }

    /// Whether the last action brought a node up, on a page that otherwise stayed.
    pub fn is_fresh(&self, at: usize) -> bool {
        let node = &self.page.nodes[at];
        self.before.filter(|before| before.path() == self.page.path()).is_some_and(|before| {
            !before.nodes.iter().any(|old| old.role == node.role && old.name == node.name && !old.is(Flag::Hidden))
        })
    }

    /// The tokens that are the whole of some such node's name.
    pub fn named(&self, test: impl Fn(&Node) -> bool) -> Mask {
        let links =
            self.page.all(0, test).flat_map(|at| self.words.links(self.page.nodes[at].name.trim()).collect::<Vec<_>>());
        links.filter(|link| link.share > 0.9).fold(0, |all, link| all | link.mask)
    }
}
