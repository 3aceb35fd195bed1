//! What the page says around one place where a claim's first name stands.

use super::{
    ClaimContext,
    labelled::LONGEST_VALUE,
    needs::Word,
    objection::Objection,
    words::{has_kin, is_amount, is_participle},
};
use crate::{
    agent::view::{collection, landmarks},
    decide::phrase::{Claim, Mention, Token, kinship, list, terms, tokenize},
    page::{Flag, Node, Pattern, Snapshot, State, text},
};

/// In lines. A longer record is a page of its own, and a longer block does not tie its texts together.
const LONGEST_RECORD: usize = 40;
const LONGEST_BLOCK: usize = 6;

pub(super) struct Region {
    /// The run of text that shows the name.
    pub spot: usize,
    /// The first run of its line.
    pub start: usize,
    pub line: String,
    /// The label of that line, if it is a value.
    pub label: Option<String>,
    pub record: Option<usize>,
    /// The record, or else the smallest node that holds all the keys.
    pub area: usize,
    /// The area's text.
    pub shown: String,
    pub columns: Vec<(String, usize)>,
    /// The class words and pictures' names close by, each with its node.
    pub classes: Vec<(usize, String)>,
    /// The terms that say where it is.
    pub around: Vec<String>,
}

/// `Err` says which key does not stand with the one at `spot`.
pub(super) fn site(context: &ClaimContext, spot: usize, keys: &[&Mention]) -> Result<Region, Objection> {
    let (view, page) = (context.view, context.page);
    let starts_line = |&at: &usize| page.nodes[at].is_text() && page.nodes[at].is(Flag::Break);
    let start = (0..=spot).rev().find(starts_line).unwrap_or(spot);
    let (line, topic) = (page.line_from(start), view.topic());
    let mut unit = spot;
    for key in keys.iter().filter(|key| !text::mentions(&line, &key.text)) {
        unit = unit.min(holder(context, spot, key, &topic)?);
    }
    let record = landmarks::record_around(view, unit)
        .filter(|&record| !collection::is_message(view, record) && page.lines(record).len() <= LONGEST_RECORD);
    let area = record.unwrap_or(unit);
    let classes_of = |at: usize| {
        let node = &page.nodes[at];
        let picture = if node.role == "img" { node.name.to_lowercase() } else { String::new() };
        let words = node.marks.split_whitespace().chain(picture.split_whitespace());
        words.map(|word| (at, word.to_owned())).collect::<Vec<_>>()
    };
    let near = page.ancestors(spot).take(3).chain(page.all(area, |node| !node.is_text()).take(30));
    Ok(Region {
        spot,
        start,
        label: label_of(context, start, &line),
        line,
        record,
        area,
        shown: page.shown(area),
        columns: record.map(|record| page.columns(record)).unwrap_or_default(),
        classes: near.flat_map(classes_of).collect(),
        around: [
            view.surroundings(spot),
            terms(&topic),
            collection::caption(view, area),
            collection::caption(view, spot),
        ]
        .concat(),
    })
}

/// The smallest node that holds both `spot` and a key, within one record or one small block.
fn holder(context: &ClaimContext, spot: usize, key: &Mention, topic: &str) -> Result<usize, Objection> {
    let (view, page) = (context.view, context.page);
    if let Some(row) = row_holding(context.page, spot, key) {
        return Ok(row);
    }
    let in_another_record = |other: usize| {
        let apart = |record: usize| !page.contains(record, spot) && page.nodes[record].role != "item";
        page.separated(spot, other) || landmarks::record_around(view, other).is_some_and(apart)
    };
    let has_its_own = |&outer: &usize| {
        let mut runs = page.all(outer, |node| node.is_text() && text::mentions(&node.name, &key.text));
        let has_a_select =
            page.all(outer, Node::is_select).next().is_some() && landmarks::record_around(view, outer).is_some();
        has_a_select || runs.any(|other| !in_another_record(other))
    };
    let together =
        page.ancestors(spot).find(|&outer| text::mentions(&page.shown(outer), &key.text)).filter(has_its_own);
    let is_small = |&outer: &usize| {
        landmarks::record_around(view, outer).is_some_and(|record| page.lines(record).len() <= LONGEST_RECORD)
            || page.lines(outer).len() <= LONGEST_BLOCK
    };
    // What the whole page is about goes with anything on it that is in no record of its own.
    let of_page = |text: &str| text::mentions(&topic.replace('/', " / "), text) || text::mentions(topic, text);
    let name = &page.nodes[spot].name;
    match together.filter(is_small) {
        Some(outer) => Ok(outer),
        None if !is_amount(&key.text) && (of_page(&key.text) || together.is_some() && of_page(name)) => Ok(spot),
        None => Err(Objection::NotShownWith { key: key.text.clone(), name: text::shorten(name, 60) }),
    }
}

/// The table row around `spot`, if it has this figure in a field, as an editable list does.
pub(super) fn row_holding(page: &Snapshot, spot: usize, key: &Mention) -> Option<usize> {
    let holds =
        |node: &Node| node.is_editable() && node.value.as_ref().is_some_and(|value| text::same_value(value, &key.text));
    page.enclosing(spot, |node| node.role == "row")
        .filter(|&row| is_amount(&key.text) && page.all(row, holds).next().is_some())
}

fn label_of(context: &ClaimContext, start: usize, line: &str) -> Option<String> {
    let page = context.page;
    if landmarks::record_around(context.view, start).is_some_and(|row| !page.columns(row).is_empty()) {
        return None;
    }
    let is_line =
        |&at: &usize| page.nodes[at].is_text() && page.nodes[at].is(Flag::Break) && !page.nodes[at].is(Flag::Hidden);
    let neighbours = [(0..start).rev().find(is_line), (start + 1..page.nodes.len()).find(is_line)];
    let scope = page.ancestors(start).nth(3).unwrap_or(0);
    let labels_it =
        |label: &str| page.labelled(scope, &Pattern::Exact(text::fold(label))).iter().any(|found| found.1 == line);
    let record = landmarks::record_around(context.view, start);
    let mut beside: Vec<usize> =
        neighbours.into_iter().flatten().filter(|&at| landmarks::record_around(context.view, at) == record).collect();
    beside.retain(|&at| line.len() <= LONGEST_VALUE || landmarks::heading_around(page, at).is_none());
    // A caption is closer to its figure than a heading above them both.
    beside.sort_by_key(|&at| std::cmp::Reverse(page.common(at, start)));
    beside.into_iter().map(|at| page.line_from(at)).find(|label| label.len() < 40 && labels_it(label))
}

/// Whether a control leads to the place of this name, which is then not the one in sight.
pub(super) fn leads_to(context: &ClaimContext, term: &str) -> bool {
    let page = context.page;
    let mut controls = page.all(0, |node| node.is_pressable() && node.name.len() < 24);
    controls
        .any(|at| !page.is_in_state(at, State::Selected) && terms(&page.nodes[at].name).iter().any(|own| own == term))
}

/// Whether the site has this word only as an action that is yet to be done: an "Approve" button, for "approved".
pub(super) fn is_only_offered(context: &ClaimContext, site: &Region, word: &Word) -> bool {
    let page = context.page;
    let on_line = (site.start..page.nodes.len())
        .filter(|&at| page.nodes[at].is_text() && !page.nodes[at].is(Flag::Hidden))
        .take_while(|&at| at == site.start || !page.nodes[at].is(Flag::Break));
    let runs = page.all(site.area, Node::is_text).chain(on_line);
    let mut runs = runs.filter(|&at| has_kin(&word.term, &terms(&page.nodes[at].name))).peekable();
    let is_offer = |at: usize| {
        let offers = |node: &Node| if is_participle(&word.token) { node.is_pressable() } else { node.role == "button" };
        let tokens = tokenize(&page.nodes[at].name.replace(['"', '“', '”'], " "));
        let reports = |token: &Token| is_participle(token) || token.low.ends_with("ing");
        let is_bare = !tokens.iter().any(|token| kinship(&token.stem, &word.term) > 0.7 && reports(token));
        is_bare && page.enclosing(at, offers).is_some() || is_undone_in(context.claim, &page.nodes[at].name, word)
    };
    let is_predicate = is_participle(&word.token) || context.claim.equates() && !word.classifies && !word.lost;
    is_predicate && runs.peek().is_some() && runs.all(is_offer)
}

/// Whether a text only asks, promises or fails to do what the claim says was done.
pub(super) fn is_undone_in(claim: &Claim, shown: &str, word: &Word) -> bool {
    let tokens = tokenize(&shown.replace(['"', '“', '”'], " "));
    let is_to_come = |at: usize| {
        let before = &tokens[at.saturating_sub(3)..at];
        if is_participle(&tokens[at]) {
            before.iter().any(|token| list("modal").has(token) || token.is("being"))
        } else {
            before.last().is_some_and(|token| token.is("to")) || shown.trim_end().ends_with('?')
        }
    };
    let mut forms = (0..tokens.len()).filter(|&at| kinship(&tokens[at].stem, &word.term) > 0.7).peekable();
    let claims_less = claim.denies_within()
        || claim.rest.iter().any(|token| list("modal").has(token) || token.is("being about failed"));
    is_participle(&word.token) && !claims_less && forms.peek().is_some() && forms.all(is_to_come)
}
