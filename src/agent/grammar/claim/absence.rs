//! Claims that something is not shown. A misread one would pass for ever, so every word must be understood.

use super::{
    ClaimContext, Draft,
    needs::{self, Needs, Word},
    notices, order,
    scope::{self, Framed},
    words::{has_kin, is_filler, kinds_of, names_a_kind},
};
use crate::{
    agent::{
        View,
        view::{collection, landmarks},
    },
    decide::phrase::{Claim, Kind, Mention, Token, list, spell, terms, trim},
    page::{Expect, Node, Part, Pattern, Snapshot, Target, Template, text},
};

fn no_dialog(with: &[Template]) -> Draft {
    let absent = |role| Expect::Absent { head: Part { with: with.to_vec(), ..Part::of(role) }.into() };
    Draft::Checks(["dialog", "alertdialog"].map(absent).into())
}

fn is_title(node: &Node) -> bool {
    node.kind == "h1"
}

fn unquoted() -> Draft {
    Draft::Unclear("quote the text that must not be shown".into())
}

pub(super) fn absence(context: &ClaimContext) -> Draft {
    let framed = match scope::frame(context) {
        Ok(framed) => framed,
        Err(draft) => return draft,
    };
    let needs = needs::needs(context, &framed);
    if needs.keys.is_empty() {
        return no_such_thing(context, &framed, &needs);
    } else if let Some(unclear) = order::unaccounted(context.claim, &framed.tokens) {
        return unclear;
    }
    if let ([key], [word], None) = (needs.keys.as_slice(), needs.words.as_slice(), &framed.scope.target)
        && kinds_of(&word.token) == [Kind::Dialog]
    {
        return no_dialog(&[context.exact(&key.text)]);
    }
    if framed.scope.column.is_some() || context.claim.reported && !needs.words.iter().all(|word| word.classifies) {
        return unquoted();
    }
    let vanished = needs.keys.iter().all(|key| was_shown(context.view, &key.text));
    if let Some(place) = scope::place_elsewhere(context, &framed).filter(|_| !vanished) {
        return Draft::Unclear(format!("the page only links to the {}, so an absence proves nothing", place.text));
    }
    let about = terms(&format!("{}\nitem", context.view.topic()));
    let says_more =
        |word: &&Word| !word.classifies && !word.lost && !names_a_kind(&word.token) && !has_kin(&word.term, &about);
    let predicates: Vec<&Word> = needs.words.iter().filter(says_more).collect();
    Draft::all(needs.groups().iter().map(|keys| not_together(context, &framed, keys, &predicates)))
}

/// Whether the page showed this before the last action.
pub(super) fn was_shown(view: &View, name: &str) -> bool {
    view.context.before.as_ref().is_some_and(|before| text::mentions(&before.text(0), name))
}

/// Whether a record on this same page showed it before the last action.
fn was_listed(context: &ClaimContext, name: &str) -> bool {
    let before = context.view.context.before.as_ref().filter(|before| before.url == context.page.url);
    before.is_some_and(|page| {
        let mut runs = page.all(0, |node| node.is_text() && text::mentions(&node.name, name));
        runs.any(|run| page.enclosing(run, Node::is_record).is_some() && page.enclosing(run, is_title).is_none())
    })
}

/// With nothing quoted, only a kind of thing can be absent, or a thing that was seen to go.
fn no_such_thing(context: &ClaimContext, framed: &Framed, needs: &Needs) -> Draft {
    let is_plain = needs.words.iter().all(|word| names_a_kind(&word.token) || word.token.is("validation open"));
    let is_error = needs.words.iter().any(|word| kinds_of(&word.token).contains(&Kind::Error));
    if is_plain && is_error {
        notices::no_error(context, &framed.scope)
    } else if is_plain && context.claim.body().iter().any(|token| list("kind.dialog").has(token)) {
        Draft::all([Some(no_dialog(&[])), notices::vanished(context)].into_iter().flatten())
    } else {
        notices::vanished(context)
            .or_else(|| no_longer(context, framed))
            .or_else(|| said_not_to_be(context))
            .unwrap_or_else(unquoted)
    }
}

/// "the page is no longer a draft", where that word stood alone before the last action.
fn no_longer(context: &ClaimContext, framed: &Framed) -> Option<Draft> {
    let [word] = trim(&context.claim.rest, is_filler) else { return None };
    let before = context.view.context.before.as_ref().filter(|_| context.claim.gone)?;
    let stood_alone = before.lines(0).iter().any(|line| text::fold(&line.1) == word.low);
    let check = Expect::NoText { head: context.exact(&word.text), scope: framed.scope.target.clone(), gone: true };
    (stood_alone && is_said_of_something(context, &word.text)).then(|| check.into())
}

/// "the contact was not saved", where a message says just that.
fn said_not_to_be(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let [intent] = &claim.rest[..] else { return None };
    let subject: Vec<&Token> = claim.subject.iter().filter(|word| !word.is_grammar()).collect();
    let says_so = |line: &String| {
        let is_denied = text::mentions(line, &intent.text) && !Pattern::Exact(intent.low.clone()).is_said_in(line);
        is_denied && !subject.is_empty() && subject.iter().all(|word| terms(line).contains(&word.stem))
    };
    notices::notices(context).map(|line| line.1).find(says_so).map(|line| notices::shows_line(context.view, &line))
}

fn not_together(context: &ClaimContext, framed: &Framed, keys: &[&Mention], predicates: &[&Word]) -> Draft {
    let names: Vec<String> = keys.iter().map(|key| key.text.clone()).collect();
    if let Some(key) = keys.iter().find(|key| !key.quoted && is_spelt_otherwise(context.page, &key.text)) {
        return Draft::Unclear(format!("the page writes {} in another way; quote it", key.text));
    }
    // "does not have 3 rows" is not about the text "3".
    let counts = |key: &Mention| framed.tokens.get(key.span.end).is_some_and(|noun| !is_filler(noun) && noun.is_word());
    if matches!(keys, [key] if !key.quoted && key.text.parse::<usize>().is_ok() && counts(key)) {
        return Draft::Unclear("say what the number is, and not what it is not".into());
    }
    // A widget shows only what is chosen in it.
    let was_chosen =
        predicates.iter().all(|word| word.token.is("selected chosen")) && was_shown(context.view, &names[0]);
    // In `the page is not tagged "Tea"`, they only bring the name in.
    let lead = &framed.tokens[..keys[0].span.start.min(framed.tokens.len())];
    let introduce =
        predicates.iter().all(|word| lead.contains(&word.token) && !context.claim.subject.contains(&word.token));
    if names.len() == 1 && (introduce || was_chosen) {
        not_shown(context, &names[0], framed).into()
    } else {
        not_of_record(context, framed, &names, predicates)
    }
}

/// Whether a line has all the parts of a name, but not the name, whose absence would then prove nothing.
fn is_spelt_otherwise(page: &Snapshot, name: &str) -> bool {
    let has_parts = |line: &str| name.split(' ').filter(|part| part.len() > 2).all(|part| text::mentions(line, part));
    name.contains(' ') && !text::mentions(&page.text(0), name) && page.lines(0).iter().any(|line| has_parts(&line.1))
}

/// The first name is a record that must be there, and the rest is what it must not show.
fn not_of_record(context: &ClaimContext, framed: &Framed, names: &[String], predicates: &[&Word]) -> Draft {
    let (view, page) = (context.view, context.page);
    let spots = landmarks::places_of(view, framed.scope.root(), &names[0])
        .into_iter()
        .filter(|&spot| !scope::is_echo(context, spot));
    let at = spots.filter_map(|spot| landmarks::record_around(view, spot)).next();
    let named = at.and_then(|at| Some((at, landmarks::record_named(view, at, &names[..1])?)));
    let is_the_page = || page.all(0, is_title).any(|at| text::mentions(&page.text(at), &names[0]));
    let (at, scope, premise) = match named {
        Some((at, record)) if framed.scope.nodes.contains(&at) => (at, Some(record), None),
        Some((at, record)) => (at, Some(record.inside(framed.scope.target.as_ref())), None),
        None if is_the_page() => (0, None, Some(Part { with: vec![context.exact(&names[0])], ..Part::of("heading") })),
        None => {
            return Draft::Unclear(format!("no row or item shows \"{}\", so nothing can be denied of it", names[0]));
        }
    };
    let words = predicates.iter().map(|word| word.token.text.clone());
    // "out of stock" is one thing to say.
    let whole = spell(trim(&context.claim.rest, |token| is_filler(token) && !token.is("in on")));
    let denied: Vec<String> = if is_said_of_something(context, &whole) { vec![whole] } else { words.collect() };
    let lacks = |shown: &String| Expect::NoText { head: context.exact(shown), scope: scope.clone(), gone: true }.into();
    let is_not = |words: &String| {
        let denial = format!("not {words}");
        if text::mentions(&page.text(at), &denial) {
            Expect::Text { head: context.exact(&denial), scope: scope.clone() }.into()
        } else if is_said_of_something(context, words) {
            lacks(words)
        } else {
            Draft::Unclear(format!("the page never says \"{words}\" of anything, so its absence proves nothing"))
        }
    };
    let draft = match &names[1..] {
        [] => Draft::all(denied.iter().map(is_not)),
        values => Draft::all(values.iter().map(lacks)),
    };
    premise.into_iter().fold(draft, |draft, heading| draft.given(Expect::Shows { head: heading.into() }))
}

/// Whether the page has these words, or just had. A heading or a button has them whatever is so of a record.
fn is_said_of_something(context: &ClaimContext, words: &str) -> bool {
    let only_names = |node: &Node| node.role == "columnheader" || node.role == "button";
    context.view.context.before.iter().chain([context.page]).any(|page| {
        let mut runs = page.all(0, |node| node.is_text() && text::mentions(&node.name, words));
        runs.any(|run| page.enclosing(run, only_names).is_none())
    })
}

/// As wide a scope as can be: a list is singled out only where the rest of the page merely repeats the name.
fn not_shown(context: &ClaimContext, name: &str, framed: &Framed) -> Expect {
    let page = context.page;
    let gone = context.claim.gone || was_shown(context.view, name) || list("progress").is_in(name);
    let spots: Vec<usize> = page.all(0, |node| node.is_text() && text::mentions(&node.name, name)).collect();
    // The record's own page has no list for it to be missing from.
    let is_its_page = page.all(0, is_title).any(|at| {
        let heading = text::fold(&page.text(at));
        heading.strip_prefix(&text::fold(name)).is_some_and(|rest| !rest.contains(char::is_alphabetic))
    });
    let only_echoes = !is_its_page && !spots.is_empty() && spots.iter().all(|&spot| scope::is_echo(context, spot));
    let means_records = scope::is_about_a_list(context.claim) || !framed.lost.is_empty() || context.claim.gone;
    let scope = match &framed.scope.target {
        Some(_) if may_mean_another_list(context, framed, &spots) => None,
        Some(_) if is_its_page && scope::is_about_a_list(context.claim) && !was_listed(context, name) => None,
        None if only_echoes && means_records => match scope::listing(context) {
            Some(listing) => listing.target,
            None if let Some(head) = record_that_was(context, name, &spots) => return Expect::Absent { head },
            None => None,
        },
        scope => scope.clone(),
    };
    Expect::NoText { head: context.exact(name), scope, gone }
}

/// Whether the scope is only the likeliest of several lists, and another has one of these spots.
fn may_mean_another_list(context: &ClaimContext, framed: &Framed, spots: &[usize]) -> bool {
    let (view, scope) = (context.view, &framed.scope);
    let is_unnamed = |target: &Target| target.part.names.is_empty() && target.part.marked.is_none();
    let names_it = context.claim.tokens.iter().filter(|token| token.is_quoted()).count() > 1;
    let is_listed =
        |record: usize| collection::likely_collections(view, 0, &[]).iter().any(|list| list.0.items.contains(&record));
    let mut others = spots.iter().filter(|&&spot| !scope.holds(context.page, spot) && !scope::is_echo(context, spot));
    scope::is_about_a_list(context.claim)
        && !names_it
        && scope.target.as_ref().is_some_and(is_unnamed)
        && others.any(|&spot| landmarks::record_around(view, spot).is_some_and(is_listed))
}

/// A record with this name, where the list has gone with its last one. `echoes` must not match it.
fn record_that_was(context: &ClaimContext, name: &str, echoes: &[usize]) -> Option<Target> {
    let is_echoed =
        |role: &str| echoes.iter().any(|&at| context.page.enclosing(at, |node| node.role == role).is_some());
    let roles: Vec<&str> = ["row", "listitem", "item", "article"].into_iter().filter(|role| !is_echoed(role)).collect();
    let had_it = |role: &&&str| {
        let mut before = context.view.context.before.iter();
        before.any(|page| page.all(0, |node| node.role == **role).any(|at| text::mentions(&page.text(at), name)))
    };
    let role = roles.iter().find(had_it).or(roles.first())?;
    Some(Part { with: vec![context.exact(name)], ..Part::of(role) }.into())
}

/// `"Tea" has been deleted`, where the page does not say so: it was there before the last action, and is gone.
pub(super) fn deleted(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let [intent] = &claim.rest[..] else { return None };
    let names = claim.mentions();
    let is_said = |line: &String| {
        has_kin(&intent.stem, &terms(line)) && names.iter().all(|name| text::mentions(line, &name.text))
    };
    let mut lines = context
        .page
        .lines(0)
        .into_iter()
        .filter(|line| collection::is_message(context.view, line.0))
        .map(|line| line.1);
    let is_plain = intent.is("deleted removed") && !claim.negated && !claim.reported && !names.is_empty();
    if !is_plain || lines.any(|line| is_said(&line)) || !names.iter().all(|name| was_shown(context.view, &name.text)) {
        return None;
    }
    let gone = Claim { rest: Vec::new(), negated: true, gone: true, ..claim.clone() };
    Some(absence(&ClaimContext { claim: &gone, ..*context }))
}
