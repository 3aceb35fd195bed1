//! Which part of the page a claim is about.

use super::{
    ClaimContext, Draft, site,
    words::{has_kin, is_filler, is_plural, names_a_kind},
};
use crate::{
    agent::{
        View,
        pick::selector,
        view::{
            collection, landmarks, place,
            rank::{SURE, fit},
        },
    },
    decide::phrase::{Claim, Description, Kind, Phrase, Token, list, spell, terms, tokenize},
    page::{Finder, Flag, Node, Part, Snapshot, Target, Template},
};

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub nodes: Vec<usize>,
    /// `None` for the whole page.
    pub target: Option<Target>,
    /// The heading of the column that the claim names.
    pub column: Option<String>,
}

impl Scope {
    pub fn new(nodes: Vec<usize>, target: Target) -> Self {
        Self { nodes, target: Some(target), column: None }
    }

    pub fn page() -> Self {
        Self { nodes: vec![0], ..Self::default() }
    }

    /// The node to search from: its only one, or else the document.
    pub fn root(&self) -> usize {
        if let [only] = self.nodes[..] { only } else { 0 }
    }

    pub fn holds(&self, page: &Snapshot, at: usize) -> bool {
        self.nodes.iter().any(|&outer| page.contains(outer, at))
    }
}

/// A claim's scope, and its words that name no scope.
pub(super) struct Framed {
    pub scope: Scope,
    pub tokens: Vec<Token>,
    /// Words for a place that could not be found, which are also among the tokens.
    pub lost: Vec<Token>,
}

/// Whether "in the …" or the like starts here.
fn starts_place(tokens: &[Token]) -> bool {
    let [word, next, ..] = tokens else { return false };
    let names_it = list("article").has(next) || next.is("row line") || next.is_quoted() && !word.is("on from");
    word.is("in inside within under among on from") && names_it
}

/// The terms of the nouns that say what a claim's records are, or else those of the claim before.
pub(super) fn nouns(context: &ClaimContext) -> Vec<String> {
    let refers = context.claim.says("them one ones it those these");
    let earlier = context.view.context.last_claim.as_deref().filter(|_| refers).map(tokenize);
    let tokens = context.claim.body().into_iter().chain(earlier.unwrap_or_default());
    tokens
        .filter(|token| token.is_word() && !is_filler(token) && token.count().is_none())
        .map(|noun| noun.stem)
        .collect()
}

pub(super) fn scope_of(view: &View, nodes: Vec<usize>) -> Option<Scope> {
    let alone = if let [one] = nodes[..] { collection::plain_targets(view, one).into_iter().next() } else { None };
    alone.or_else(|| collection::target_of_all(view, &nodes)).map(|target| Scope::new(nodes, target))
}

/// The list or table that the claim's nouns mean.
pub(super) fn listing(context: &ClaimContext) -> Option<Scope> {
    let collection = collection::collection(context.view, context.panel.map_or(0, Scope::root), &nouns(context))?;
    let holders = std::iter::once(collection.container).chain(context.page.ancestors(collection.container).take(1));
    holders
        .filter(|&at| at > 0)
        .find_map(|at| scope_of(context.view, vec![at]))
        .or_else(|| scope_of(context.view, collection.items))
}

/// The place that a phrase names.
pub(super) fn locate(context: &ClaimContext, phrase: &Phrase) -> Option<Scope> {
    if let Some(position) = phrase.position {
        let words = if phrase.is_bare() { nouns(context) } else { terms(&spell(&phrase.words)) };
        let (record, target) = place::nth_record(context.view, &words, position)?;
        return Some(Scope::new(vec![record], target));
    }
    if let Some((_, css)) = selector(&[Description::label(phrase.quoted.first().map_or("", String::as_str))]) {
        let nodes: Vec<usize> = context.page.all(0, |node| node.is(Flag::Picked)).collect();
        return (!nodes.is_empty()).then(|| Scope::new(nodes, Part::named("css", Template::literal(&css)).into()));
    }
    let generic = phrase.words.iter().all(is_filler) && phrase.quoted.is_empty();
    let could_be_any = phrase.kinds.is_empty()
        || [Kind::Area, Kind::Message, Kind::Error, Kind::Record].into_iter().any(|kind| phrase.is(kind));
    if phrase.is(Kind::Record) && phrase.is_particular() {
        record_called(context.view, phrase)
    } else if generic && phrase.is(Kind::Collection) {
        listing(context)
    } else if generic && could_be_any && !phrase.is(Kind::Dialog) {
        None
    } else if generic {
        region_called(context, &Phrase { words: Vec::new(), ..phrase.clone() })
    } else {
        let may_be_a_record = phrase.is_particular() && !phrase.kinds.is_empty();
        region_called(context, phrase)
            .or_else(|| may_be_a_record.then(|| record_called(context.view, phrase)).flatten())
    }
}

pub(super) fn record_called(view: &View, phrase: &Phrase) -> Option<Scope> {
    let spots = landmarks::spots(view, 0, phrase);
    let target = landmarks::record_scope(view, *spots.first()?, phrase)?;
    Some(Scope::new(spots.iter().filter_map(|&spot| landmarks::record_around(view, spot)).collect(), target))
}

fn region_called(context: &ClaimContext, phrase: &Phrase) -> Option<Scope> {
    let (view, page) = (context.view, context.page);
    let mut found = landmarks::containers(view, phrase);
    found.retain(|&at| !page.nodes[at].is_control() && !page.text(at).is_empty() || page.nodes[at].is_dialog());
    // The widest, since "the comments" are all of them.
    let is_inner = |at: usize| found.iter().any(|&outer| outer != at && page.contains(outer, at));
    let outermost: Vec<usize> = found.iter().copied().filter(|&at| !is_inner(at)).collect();
    let content: Vec<usize> = outermost.iter().copied().filter(|&at| !view.is_chrome(at)).collect();
    let may_be_chrome = phrase.kinds.iter().any(|kind| *kind != Kind::Area);
    scope_of(context.view, if content.is_empty() && may_be_chrome { outermost } else { content })
}

/// The heading of the column that words name, if some table has one.
pub(super) fn column(context: &ClaimContext, words: &[String]) -> Option<String> {
    let rows = collection::collections(context.view, 0).into_iter().map(|collection| collection.items[0]);
    let headings = rows.flat_map(|row| context.page.columns(row)).map(|column| column.0);
    let fitting = headings.map(|heading| (fit(words, &terms(&heading), &[]), heading));
    fitting.filter(|pair| pair.0 >= SURE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1)
}

/// "its town is Ely" as `the town of "Heron" is Ely`, where the step before named a thing that has a row of its own.
pub(super) fn with_owner(tokens: &[Token], view: &View) -> Vec<Token> {
    let is_in_a_row = |name: &str| {
        let spots = landmarks::places_of(view, 0, name);
        matches!(spots[..], [spot] if view.page.enclosing(spot, |node| node.role == "row").is_some())
    };
    let subject = Claim::parse(tokens).subject.len();
    match (tokens, &view.context.subjects[..]) {
        ([its, ..], [owner]) if its.is("its") && subject > 1 && is_in_a_row(owner) => {
            [&tokenize("the"), &tokens[1..subject], &tokenize("of"), &Description::label(owner).0, &tokens[subject..]]
                .concat()
        }
        _ => tokens.to_vec(),
    }
}

/// Whether it quotes something like "7 boats".
pub(super) fn quotes_a_tally(claim: &Claim) -> bool {
    let is_a_tally =
        |words: Vec<Token>| words.len() > 1 && words[0].count().is_some() && words.last().is_some_and(is_plural);
    claim.rest.iter().any(|token| token.is_quoted() && is_a_tally(tokenize(&token.text))) && !claim.says("listed among")
}

/// Whether the subject is a place that holds what the rest names.
fn subject_holds(context: &ClaimContext) -> bool {
    let (claim, subject) = (context.claim, Phrase::new(&context.claim.subject));
    let says_more =
        !claim.rest.iter().all(is_filler) || context.step.doc_string.is_some() || context.step.table.is_some();
    // What a list "says" stands above or below it.
    let list_speaks = subject.is(Kind::Collection) && (claim.reported || claim.verb_is("say") || quotes_a_tally(claim));
    let is_a_thing = claim.equates() && !subject.quoted.is_empty() && !subject.is(Kind::Record);
    says_more && !list_speaks && !is_a_thing
}

/// Takes the places out of a claim: its subject, where that holds the rest, and each "in …".
pub(super) fn frame(context: &ClaimContext) -> Result<Framed, Draft> {
    let scope = context.panel.cloned().unwrap_or_else(Scope::page);
    let mut framed = Framed { scope, tokens: Vec::new(), lost: Vec::new() };
    for (tokens, holds) in [(&context.claim.subject, subject_holds(context)), (&context.claim.rest, false)] {
        let cuts = (0..tokens.len()).filter(|&at| starts_place(&tokens[at..])).chain([tokens.len()]);
        let mut from = 0;
        for (n, to) in cuts.enumerate() {
            let words = &tokens[from..to];
            let place = if n == 0 { holds.then_some(words) } else { Some(&words[1..]) };
            let used = place.map_or(Ok(0), |place| narrow(context, &mut framed, place))?;
            framed.tokens.extend_from_slice(if used == 0 { words } else { &words[used + usize::from(n > 0)..] });
            from = to;
        }
    }
    Ok(framed)
}

/// The claim's places, with its subject left as words.
pub(super) fn predicated(context: &ClaimContext) -> Result<Framed, Draft> {
    context.reworded(Vec::new(), context.claim.body(), frame)
}

/// Narrows the scope to the place that these words start with, and says how many it used.
fn narrow(context: &ClaimContext, framed: &mut Framed, words: &[Token]) -> Result<usize, Draft> {
    let (phrase, used) = leading_place(words);
    if phrase.noun.iter().any(|noun| noun.is("column"))
        && let Some(column) = self::column(context, &terms(&[phrase.quoted.join(" "), spell(&phrase.words)].join(" ")))
    {
        framed.scope.column = Some(column);
        return Ok(used);
    }
    let Some(scope) = locate(context, &phrase).filter(|scope| !is_only_about(context, scope, &phrase)) else {
        if must_be_there(context, &phrase) {
            return Err(Draft::Untrue(format!("the page does not show {}", phrase.whole)));
        }
        framed.lost.extend(phrase.words.iter().chain(&phrase.noun).filter(|word| !word.is_capitalised()).cloned());
        return Ok(0);
    };
    let is_inside = |inner: &Scope, outer: &Scope| inner.nodes.iter().any(|&at| outer.holds(context.page, at));
    let (inner, outer) = match framed.scope.clone() {
        own if is_inside(&scope, &own) => (scope, own),
        own if is_inside(&own, &scope) => (own, scope),
        _ => return Err(Draft::Untrue(format!("that is not in {}", phrase.whole))),
    };
    let finder = Finder::visible(context.page, context.view.memory);
    let around = outer.target.filter(|_| inner.nodes != outer.nodes);
    let is_found = |target: &Target| finder.all(target).is_ok_and(|found| !found.is_empty());
    // A target may have its table for a scope already. "The first row" needs that, and a cell does not.
    let target = inner.target.map(|own| {
        let bare = Some(Target::from(own.part.clone())).filter(|bare| bare.part.position.is_none());
        let mut nested = [Some(own.clone()), bare].into_iter().flatten().map(|target| target.inside(around.as_ref()));
        nested.find(is_found).unwrap_or(own)
    });
    framed.scope = Scope { nodes: inner.nodes, target, column: framed.scope.column.take() };
    Ok(used)
}

/// "the cart total" is not the page headed "Cart", though their words are much alike.
fn is_only_about(context: &ClaimContext, scope: &Scope, phrase: &Phrase) -> bool {
    let (at, page) = (scope.root(), context.page);
    let is_the_page = at > 0 && !page.nodes[at].is_record() && page.all(at, |node| node.kind == "h1").next().is_some();
    let Some(noun) = phrase.noun.last().or(phrase.words.last()).filter(|_| phrase.quoted.is_empty()) else {
        return false;
    };
    let is_a_part = [Kind::Area, Kind::Collection, Kind::Dialog].into_iter().any(|kind| phrase.is(kind));
    is_the_page
        && phrase.words.len() + phrase.noun.len() > 1
        && !is_a_part
        && !has_kin(&noun.stem, context.view.about(at))
}

/// Whether a phrase names its place so plainly that a page without it is the wrong page.
fn must_be_there(context: &ClaimContext, phrase: &Phrase) -> bool {
    let is_dialog = phrase.is(Kind::Dialog) && !phrase.is(Kind::Message);
    let is_a_part = [Kind::Record, Kind::Area, Kind::Collection].into_iter().any(|kind| phrase.is(kind))
        && !phrase.noun.iter().any(|noun| noun.is("page screen"));
    phrase.position.is_some()
        || is_dialog && context.passing.is_empty() && !context.claim.negated
        || is_a_part && phrase.is_particular()
}

/// The word for a place that the claim names, and that the page only links to.
pub(super) fn place_elsewhere<'f>(context: &ClaimContext, framed: &'f Framed) -> Option<&'f Token> {
    let (view, page) = (context.view, context.page);
    let headings = page.all(0, |node| node.role == "heading").filter(|&at| !view.is_chrome(at));
    let titles: Vec<String> = headings.map(|at| page.text(at)).chain([view.topic()]).collect();
    let here = terms(&titles.join("\n"));
    let is_a_link = |word: &Token| {
        let mut links = page.all(0, |node| node.role == "link" && terms(&node.name).first() == Some(&word.stem));
        links.any(|at| page.destination(at).is_some_and(|href| href != page.url))
    };
    let names = framed.lost.iter().filter(|word| !is_filler(word) && !names_a_kind(word));
    names.filter(|word| !has_kin(&word.stem, &here)).find(|word| site::leads_to(context, &word.stem) && is_a_link(word))
}

/// Whether the claim is about what a list holds.
pub(super) fn is_about_a_list(claim: &Claim) -> bool {
    claim.says("listed lists list among them results table")
}

/// Whether text stands where an app only repeats what it was given: in a notice, a heading or its menus.
pub(super) fn is_echo(context: &ClaimContext, at: usize) -> bool {
    let titles = |node: &Node| node.role == "heading" || node.role == "label";
    collection::is_message(context.view, at)
        || context.view.is_chrome(at)
        || landmarks::record_around(context.view, at).is_none() && context.page.enclosing(at, titles).is_some()
}

/// The place that these words start with, and how many of them it takes.
fn leading_place(words: &[Token]) -> (Phrase, usize) {
    let reading = Description::new(words).readings().pop().unwrap_or_default();
    // `the row for "Tea"`
    if let Some((_, name)) = reading.places.first().filter(|_| reading.head.is_bare() && reading.head.is(Kind::Record))
    {
        return (reading.head.clone().joined(name.clone()), words.len());
    }
    let ends = |token: &Token| {
        token.is(", and with as by for at that which containing saying to")
            || token.is("of") && reading.head.is_particular()
    };
    let length = words.iter().skip(1).position(ends).map_or(words.len(), |at| at + 1);
    (Phrase::new(&words[..length]), length)
}
