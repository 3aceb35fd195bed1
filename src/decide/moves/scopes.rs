//! Where a claim may be looking: anywhere, in one record, or in one part of the page.

use indexmap::IndexMap;

use super::{
    features::Reading,
    places::{REGIONS, Scene, is_layout, is_region},
    words::{Link, Mask, Span, bit, members},
};
use crate::page::{Node, Template, quote, text};

/// How many blocks are followed up for the same words.
const MOST_BLOCKS: usize = 2;

#[derive(Clone, Default)]
pub(super) struct Scope {
    /// As a reply writes it.
    pub target: Option<String>,
    /// Where it is on the page, if it is there once.
    pub node: Option<usize>,
    /// The words by which a record is picked.
    pub record: Option<String>,
    pub reading: Reading,
}

impl Scope {
    pub fn kind(&self) -> &'static str {
        match (&self.target, &self.record) {
            (None, _) => "anywhere",
            (_, Some(_)) => "record",
            _ => "block",
        }
    }
}

pub(super) fn written(text: &str) -> String {
    quote(Template::literal(text).source())
}

pub(super) fn scopes(scene: &Scene, spans: &[Span]) -> Vec<Scope> {
    let mut all = vec![Scope::default()];
    all.extend(records(scene, spans));
    all.extend(blocks(scene));
    all
}

fn records(scene: &Scene, spans: &[Span]) -> Vec<Scope> {
    let (page, words) = (scene.page, scene.words);
    let rows: Vec<usize> = page
        .all(0, Node::is_record)
        .filter(|&at| page.has_role(at, "record") && !page.is_chrome(at) && !is_layout(page, at))
        .collect();
    let mut linked: IndexMap<Mask, Vec<(usize, Link)>> = IndexMap::new();
    for &row in &rows {
        // A record is never picked by a word that is merely akin to one of its own.
        let is_its_own = |found: &&(&str, Link)| {
            found.0 == "row"
                && matches!(
                    found.1.how.trim_start_matches('"'),
                    "exact" | "stems" | "inside" | "counted" | "name" | "part"
                )
        };
        for (_, link) in scene.block(row).iter().filter(is_its_own) {
            let found = linked.entry(link.mask).or_default();
            found.extend(found.last().is_none_or(|last| last.0 != row).then_some((row, *link)));
        }
    }
    let mut all = Vec::new();
    for (mask, found) in &linked {
        let best = found.iter().map(|one| one.1.share).fold(0.0, f32::max);
        let fitting: Vec<usize> = found.iter().filter(|one| one.1.share == best).map(|one| one.0).collect();
        let (fitting, link) =
            (page.innermost(&fitting), found.iter().find(|one| one.1.share == best).map_or(found[0].1, |one| one.1));
        let (node, record) = (fitting.first().copied().filter(|_| fitting.len() == 1), words.spell(*mask));
        let mut reading = Reading::default();
        reading.link(words, "row", link);
        reading.features.set(format_args!("row is one {}", node.is_some()));
        reading.features.when(text::amount(&record).is_some(), "row by a number");
        let target = node.map_or_else(|| format!("record with {}", written(&record)), |at| format!("e{at}"));
        all.push(Scope { target: Some(target), node, record: Some(record), reading });
    }
    let is_item = |span: &&Span| span.mask & !(words.given | words.names) == 0 && !linked.contains_key(&span.mask);
    for span in spans.iter().filter(is_item).filter(|_| !rows.is_empty()) {
        let mut reading = Reading::default();
        reading.features.set("row unlinked");
        reading.words(words, "row", span.mask);
        let target = Some(format!("record with {}", written(&span.text)));
        all.push(Scope { target, node: None, record: Some(span.text.clone()), reading });
    }
    for word in members(words.all) {
        let token = &words.tokens[word];
        let Some(list) = main_list(scene).filter(|_| token.ordinal().is_some() || token.is("last top topmost bottom"))
        else {
            continue;
        };
        let own: Vec<usize> = page.children(list).filter(|at| rows.contains(at)).collect();
        let nth = token.ordinal().or(token.is("top topmost").then_some(1));
        if let Some(&at) = nth.map_or(own.last(), |n| own.get(n - 1)) {
            let mut reading = Reading::default();
            reading.words(words, "position", bit(word));
            all.push(Scope { target: Some(format!("e{at}")), node: Some(at), record: Some(String::new()), reading });
        }
    }
    all
}

/// The nodes whose children are records, outside the page's menus. The largest is first.
pub(super) fn lists(scene: &Scene) -> Vec<usize> {
    let page = scene.page;
    let records = page.all(0, Node::is_record).filter(|&at| page.has_role(at, "record") && !page.is_chrome(at));
    let mut lists: Vec<usize> = records.filter_map(|at| page.nodes[at].parent).collect();
    lists
        .extend(page.all(0, Node::is_table).filter(|&table| !page.within(table).any(|at| page.has_role(at, "record"))));
    lists.sort_unstable();
    lists.dedup();
    lists.retain(|&list| !page.children(list).any(|at| is_layout(page, at)));
    let has_columns =
        |list: usize| page.children(list).any(|row| page.columns(row).iter().any(|column| !column.0.is_empty()));
    let is_empty_table = |list: usize| {
        page.nodes[list].is_table() && page.all(list, |node| node.role == "columnheader").next().is_some()
    };
    lists.sort_by_cached_key(|&list| {
        std::cmp::Reverse((has_columns(list) || is_empty_table(list), page.text(list).len()))
    });
    lists
}

fn main_list(scene: &Scene) -> Option<usize> {
    lists(scene).first().copied()
}

fn blocks(scene: &Scene) -> Vec<Scope> {
    let (page, words) = (scene.page, scene.words);
    let is_block = |node: &Node| {
        !node.is_text()
            && !node.is_control()
            && !node.is_record()
            && !node.is_cell()
            && !matches!(&*node.role, "heading" | "label" | "img" | "paragraph" | "rowgroup")
    };
    let mut found: IndexMap<(Mask, &str), Vec<Scope>> = IndexMap::new();
    let mut add = |at: usize, source: &'static str, mut reading: Reading| {
        let node = &page.nodes[at];
        reading.features.set(format_args!("block by {source} is {}", node.role));
        reading.features.put("block size", (node.end - at) as f32 / page.nodes.len() as f32);
        reading.features.when(page.lines(at).len() < 2, "block of one line");
        let alike = found.entry((reading.mask, source)).or_default();
        reading.features.put("block rank", alike.len() as f32);
        if alike.len() < MOST_BLOCKS {
            alike.push(Scope { target: Some(format!("e{at}")), node: Some(at), record: None, reading });
        }
    };
    let main = main_list(scene);
    for at in page.all(0, is_block).skip(1).filter(|&at| page.nodes[at].end > at + 1 && page.nodes[at].is_reachable()) {
        let node = &page.nodes[at];
        let is_its_name = |found: &&(&str, Link)| found.1.share > 0.6 && !found.1.how.ends_with("synonym");
        for (source, link) in scene.block(at).iter().filter(is_its_name).take(2) {
            let mut reading = Reading::default();
            reading.link(words, "block", *link);
            add(at, source, reading);
        }
        let kinds = REGIONS
            .iter()
            .filter(|region| is_region(node, region) && (region.0 != "kind.collection" || !page.is_chrome(at)))
            .map(|region| region.0);
        let others = [
            (node.is_message(), "kind.message"),
            (node.is_error(), "kind.error"),
            (Some(at) == main, "kind.collection"),
        ];
        for kind in kinds.chain(others.iter().filter(|other| other.0).map(|other| other.1)) {
            if let mask @ 1.. = words.of_class(kind) & !words.given {
                let mut reading = Reading::default();
                reading.words(words, "region", mask);
                add(at, kind, reading);
            }
        }
    }
    found.into_values().flatten().collect()
}
