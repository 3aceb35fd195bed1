//! Claims about how many there are.

use super::{
    ClaimContext, Draft, figures, labelled, notices,
    scope::{self, Framed},
    table,
    tally::Tally,
    words::{has_digit, has_kin, is_filler, is_list_word, is_plural, names_a_kind},
};
use crate::{
    agent::view::collection::{self, Collection},
    decide::phrase::{Kind, Token, terms, tokenize},
    page::{Expect, Finder, Flag, Node, Part, Snapshot, State, Target, text},
    project::suite::StepKind,
};

const ROLES: [(Kind, &str); 5] =
    [(Kind::Button, "button"), (Kind::Link, "link"), (Kind::Image, "img"), (Kind::Tab, "tab"), (Kind::Error, "error")];

pub(super) fn count(context: &ClaimContext) -> Option<Draft> {
    let (claim, tally) = (context.claim, Tally::of(context.claim)?);
    if claim.says("empty") && labelled::is_one_value(context) {
        return None;
    }
    let by_rows = claim.says("listed lists shown displayed visible table rows row see sees list")
        && !claim.reported
        && !claim.says("total altogether");
    let is_plain = tally.names.is_empty() && tally.others.is_empty() && !claim.reported;
    let stated = |number| {
        figures::stated_count(context, &tally, number)
            .or_else(|| labelled::captioned_count(context, &tally.words, number).filter(|_| is_plain))
    };
    let draft = match tally.exactly().and_then(stated) {
        Some(stated) if !by_rows => Some(stated),
        stated => counted(context, &tally).or(stated),
    };
    let unclear = || Draft::Unclear("there is no list to count; quote what the page says instead".into());
    draft.or_else(|| tally.is_none().then(unclear))
}

/// The records of a collection that are what a noun names: those marked as such, if only some are.
pub(super) fn members(context: &ClaimContext, collection: &Collection, noun: &[String]) -> Vec<usize> {
    let marked = |&item: &usize| terms(&context.page.nodes[item].marks).iter().any(|mark| noun.contains(mark));
    let some: Vec<usize> = collection.items.iter().copied().filter(marked).collect();
    if some.is_empty() { collection.items.clone() } else { some }
}

fn counted(context: &ClaimContext, tally: &Tally) -> Option<Draft> {
    let (view, page) = (context.view, context.page);
    let framed = match scope::frame(context) {
        Ok(framed) => framed,
        Err(draft) => return Some(draft),
    };
    let names: Vec<&String> =
        tally.names.iter().filter(|name| framed.tokens.iter().any(|token| name.contains(&token.text))).collect();
    if let Some(role) = role_counted(context, tally).filter(|_| names.len() <= 1) {
        let part = Part { names: names.iter().map(|name| context.exact(name)).collect(), ..Part::of(role) };
        let is_understood = !tally.others.iter().any(|word| framed.tokens.contains(word));
        return is_understood.then(|| tally.check(Target::from(part).inside(framed.scope.target.as_ref())).into());
    }
    let nouns: Vec<String> = tally.words.iter().chain(&tally.others).map(|word| word.stem.clone()).collect();
    let noun = tally.words.last().map(|word| vec![word.stem.clone()]).unwrap_or_default();
    let within = framed.scope.root();
    if let Some(none) = says_none(context, tally, within) {
        return Some(none);
    }
    let Some(collection) =
        collection::collection(view, within, if tally.words.iter().all(names_a_kind) { &nouns } else { &noun })
    else {
        let none = collection::likely_collections(view, within, &nouns).is_empty();
        return none.then(|| none_left(context, tally, framed.scope.target.as_ref())).flatten();
    };
    let items = members(context, &collection, &noun);
    let around =
        [view.surroundings(items[0]), terms(&view.topic()), collection::caption(view, collection.container)].concat();
    let filters = self::filters(context, tally, &framed, &items, &around);
    let shown = terms(&page.text(collection.container));
    if filters.iter().any(|word| !shown.contains(&word.stem))
        || scope::place_elsewhere(context, &framed).is_some_and(|place| !has_kin(&place.stem, &around))
        || !tally.is_none() && noun.iter().any(|noun| counts_something_else(context, noun, &around, &items))
    {
        return None;
    }
    let mut head = collection::target_of_all(view, &items)?;
    head.part.with.extend(filters.iter().map(|word| context.exact(&word.text)));
    if context.claim.says("including") || Some(names.len()) == tally.exactly() && names.len() > 1 {
        let named = names.iter().map(|name| vec![context.exact(name)]).collect();
        let rows = Expect::Rows { head: named, columns: Vec::new(), of: head.clone(), only: false, ordered: false };
        return Some(Draft::Checks(vec![tally.check(head), rows]));
    }
    // What the whole page is about is true of each record.
    let narrows =
        |name: &&&String| !text::mentions(&view.topic(), name) || table::lists(context.page, &collection, name);
    head.part.with.extend(names.iter().filter(narrows).map(|name| context.exact(name)));
    Some(tally.check(head).into())
}

/// The role that is counted, where the noun names controls and not records.
fn role_counted(context: &ClaimContext, tally: &Tally) -> Option<&'static str> {
    let [noun] = tally.words.as_slice() else { return None };
    let kinds = Kind::ending(&tally.words).0;
    let offers = context.page.all(0, |node| node.role == "option").next().is_some();
    match noun.stem.as_str() {
        "suggest" | "option" | "choic" if offers => Some("option"),
        "checkbox" => Some("checkbox"),
        _ => ROLES.into_iter().find(|pair| kinds.contains(&pair.0)).map(|pair| pair.1),
    }
}

/// The words that neither the page nor the list is about, and that each counted record must therefore show.
fn filters<'t>(
    context: &ClaimContext,
    tally: &'t Tally,
    framed: &Framed,
    items: &[usize],
    around: &[String],
) -> Vec<&'t Token> {
    let page = context.page;
    let selected = page.all(0, Node::is_pressable).filter(|&at| page.is_in_state(at, State::Selected));
    let selected: Vec<String> = selected.flat_map(|at| terms(&page.nodes[at].name)).collect();
    // What is left is what is listed, unless things are ticked off and stay in the list.
    let is_ticked = |node: &Node| node.is_toggle() && node.is(Flag::Checked);
    let ticks_off = items.iter().any(|&item| page.all(item, is_ticked).next().is_some());
    let is_implied = |word: &Token| {
        names_a_kind(word)
            || has_kin(&word.stem, around)
            || selected.contains(&word.stem)
            || word.is("left") && !ticks_off
    };
    let adjectives = tally.words.iter().rev().skip(1);
    let others =
        tally.others.iter().filter(|word| !context.claim.subject.contains(word) && !framed.lost.contains(word));
    adjectives.chain(others).filter(|word| framed.tokens.contains(word) && !is_implied(word)).collect()
}

/// "120 points" is no count of rows where the page has its own figure for points.
fn counts_something_else(context: &ClaimContext, noun: &str, around: &[String], items: &[usize]) -> bool {
    let is_known = has_kin(noun, around)
        || has_kin(noun, &terms("item row result record line card product"))
        || terms(&context.page.nodes[items[0]].marks).iter().any(|mark| mark == noun);
    let has_figure = || {
        context.page.lines(0).iter().any(|line| has_digit(&line.1) && terms(&line.1).iter().any(|term| term == noun))
    };
    !is_known && (context.claim.personal || !context.claim.says("listed shown displayed list table") || has_figure())
}

/// The short lines that say that something is empty.
fn lines_of_none(page: &Snapshot) -> impl Iterator<Item = String> {
    let lines = page.lines(0).into_iter().filter(|line| page.enclosing(line.0, Node::is_control).is_none());
    lines
        .map(|line| line.1)
        .filter(|line| line.len() < 80 && tokenize(line).iter().any(|word| word.is("empty no nothing")))
}

/// "No attachments yet" is about attachments, whatever else the page lists.
fn says_none(context: &ClaimContext, tally: &Tally, within: usize) -> Option<Draft> {
    let is_plain = tally.is_none() && !tally.words.is_empty() && tally.others.is_empty() && tally.names.is_empty();
    let own = context.page.text(within);
    let says_just_so = |line: &String| {
        let words = tokenize(line).into_iter().filter(|word| !is_filler(word) && !word.is("empty no found"));
        words.map(|word| word.stem).eq(tally.words.iter().map(|word| word.stem.clone())) && own.contains(line)
    };
    lines_of_none(context.page)
        .filter(|_| is_plain)
        .find(says_just_so)
        .map(|line| notices::shows_line(context.view, &line))
}

/// With no list in sight, the count is that of the records that the page does not have.
fn none_left(context: &ClaimContext, tally: &Tally, scope: Option<&Target>) -> Option<Draft> {
    let (view, page) = (context.view, context.page);
    if !tally.is_none() {
        return (scope::is_about_a_list(context.claim) && tally.least.is_some())
            .then(|| Draft::Untrue("nothing is listed".into()));
    }
    if let Some(line) =
        lines_of_none(context.page).find(|line| tally.words.iter().any(|word| has_kin(&word.stem, &terms(line))))
    {
        return Some(notices::shows_line(context.view, &line));
    }
    let main = page.all(0, |node| node.role == "main").next().map(|_| Target::from(Part::of("main")));
    let within = scope.cloned().or(main);
    let finder = Finder::visible(page, view.memory);
    let checks: Vec<Expect> = ["row", "listitem", "article"]
        .into_iter()
        .map(|role| Target::from(Part::of(role)).inside(within.as_ref()))
        .filter(|head| finder.all(head).is_ok_and(|found| found.is_empty()))
        .map(|head| Expect::Absent { head })
        .collect();
    // A page that only links to the thing says nothing of what it holds.
    let topic = terms(&view.topic());
    let is_elsewhere = |word: &Token| {
        let leads_there = |node: &Node| node.role == "link" && terms(&node.name).first() == Some(&word.stem);
        !has_kin(&word.stem, &topic) && page.all(0, leads_there).next().is_some()
    };
    let is_plain = scope::is_about_a_list(context.claim)
        || context.claim.says("empty")
        || matches!(&tally.words[..], [noun] if is_plural(noun) || is_list_word(noun));
    let is_here = scope.is_some() || tally.names.iter().all(|name| text::mentions(&page.text(0), name));
    let is_enough =
        checks.len() == 3 || context.step.kind == StepKind::Context || scope::is_about_a_list(context.claim);
    (is_plain && is_here && is_enough && !checks.is_empty() && !tally.words.iter().any(is_elsewhere))
        .then_some(Draft::Checks(checks))
}
