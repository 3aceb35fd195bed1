//! Claims about the app's notices that quote nothing: that one is shown, that it is good news, that it has gone.

use super::{
    ClaimContext, Draft,
    scope::Scope,
    words::{denials, has_kin, is_filler, kinds_of},
};
use crate::{
    agent::{
        View,
        view::{collection, landmarks},
    },
    decide::phrase::{Kind, Phrase, Token, list, terms, tokenize, trim},
    page::{Expect, Finder, Flag, Node, Part, Snapshot, Target, text},
};

/// The lines of the notices that the last action brought up, each with its first run.
pub(super) fn notices(context: &ClaimContext) -> impl Iterator<Item = (usize, String)> {
    let view = context.view;
    let lines = context.page.lines(0).into_iter();
    lines.filter(move |line| collection::is_message(view, line.0) && (view.is_fresh(line.0) || !view.stayed()))
}

pub(super) fn shows_line(view: &View, line: &str) -> Draft {
    Expect::Text { head: view.wording().loose(line), scope: None }.into()
}

/// "a toast appears", "a success message is shown".
pub(super) fn notice(context: &ClaimContext) -> Option<Draft> {
    let (claim, page, body) = (context.claim, context.page, context.claim.body());
    let cheers = |token: &Token| token.is("success confirmation");
    let is_notice = |token: &Token| list("kind.message").has(token) && !token.is("status");
    let is_plain = body.iter().all(|token| is_filler(token) || cheers(token) || is_notice(token));
    let (wants_good, wants_any) = (body.iter().any(cheers), body.iter().any(is_notice));
    let in_dialog = page.all(0, Node::is_dialog).next().is_some();
    if !is_plain || !(wants_good || wants_any) || claim.negated || in_dialog || context.step.doc_string.is_some() {
        return None;
    }
    let is_error = |at: usize| page.enclosing(at, |node| node.is_error() && node.role != "alert").is_some();
    let shown = notices(context).filter(|line| !wants_good || !is_error(line.0)).map(|line| line.1);
    let mut lines = shown.chain(context.passing.iter().cloned());
    if !wants_good {
        return lines.find(|line| line.contains(char::is_alphabetic)).map(|line| shows_line(context.view, &line));
    }
    let is_good = |line: &String| {
        let is_bad = list("trouble").is_in(line) || list("complaint").is_in(line) || denials(line) > 0;
        list("confirmation").is_in(line) && !is_bad
    };
    let untrue = || Draft::Untrue("no message on the page says that it worked".into());
    Some(lines.find(is_good).map_or_else(untrue, |line| shows_line(context.view, &line)))
}

/// What is marked as a warning, if the claim speaks of one. Icons have that mark too, and no text.
fn warning(context: &ClaimContext, scope: &Scope) -> Option<(Target, bool)> {
    let head = Target::from(Part { marked: Some("warning".into()), ..Part::of("any") }).inside(scope.target.as_ref());
    let found = Finder::visible(context.page, context.view.memory).all(&head).ok()?;
    let is_shown = found.iter().any(|&at| !context.page.nodes[at].is_control() && !context.page.text(at).is_empty());
    (context.claim.says("warning warnings") && (is_shown || found.is_empty())).then_some((head, is_shown))
}

pub(super) fn an_error(context: &ClaimContext, scope: &Scope) -> Draft {
    let error = || Target::from(Part::of("error")).inside(scope.target.as_ref());
    Expect::Shows { head: warning(context, scope).filter(|found| found.1).map_or_else(error, |found| found.0) }.into()
}

pub(super) fn no_error(context: &ClaimContext, scope: &Scope) -> Draft {
    let (view, page) = (context.view, context.page);
    // An app that does not mark its errors still words them as errors.
    let is_unmarked_error = |(at, line): &(usize, String)| {
        let is_new = view.stayed() && view.is_fresh(*at) && landmarks::record_around(view, *at).is_none();
        let is_marked = page.enclosing(*at, |node| node.is_error() || node.is_pressable()).is_some();
        is_new && !is_marked && line.len() < 120 && list("failure").is_in(line) && denials(line) == 0
    };
    if let Some((_, line)) = page.lines(scope.root()).iter().find(|line| is_unmarked_error(line)) {
        return Draft::Unclear(format!("\"{line}\" may be an error; quote the text that must not be shown"));
    }
    let error = Target::from(Part::of("error")).inside(scope.target.as_ref());
    let heads = std::iter::once(error).chain(warning(context, scope).map(|found| found.0));
    Draft::Checks(heads.map(|head| Expect::Absent { head }).collect())
}

/// "the cookie banner is gone": the text that it had before the last action, or has now, is not shown.
pub(super) fn vanished(context: &ClaimContext) -> Option<Draft> {
    let (claim, view) = (context.claim, context.view);
    let body = claim.body();
    let words = trim(&body, is_filler);
    if words.is_empty() || words.iter().any(Token::is_grammar) || claim.reported {
        return None;
    }
    let phrase = Phrase::new(words);
    let pages = view.context.before.iter().filter(|_| claim.gone).chain([context.page]);
    let mut lines: Vec<String> = pages.flat_map(|page| lines_called(context, page, &phrase)).collect();
    if claim.gone && lines.is_empty() && phrase.is(Kind::Message) && phrase.is_bare() {
        lines.extend(context.passing.iter().cloned());
    }
    lines.dedup();
    let gone = |line: &String| Expect::NoText { head: view.wording().loose(line), scope: None, gone: true };
    (!lines.is_empty()).then(|| Draft::Checks(lines.iter().map(gone).collect()))
}

/// The longest line of each notice or part of a page that a phrase could name.
fn lines_called(context: &ClaimContext, page: &Snapshot, phrase: &Phrase) -> Vec<String> {
    let view = View::new(page, context.view.context, context.view.memory);
    let wanted = phrase.terms();
    let is_notice = phrase.noun.iter().any(|noun| matches!(kinds_of(noun)[..], [.., Kind::Message | Kind::Error]));
    let greets = phrase.words.iter().any(|word| word.is("greeting welcome"));
    let is_meant = |(at, line): &(usize, String)| {
        let about = [terms(line), view.surroundings(*at)].concat();
        let is_about = wanted.iter().all(|term| has_kin(term, &about));
        let is_said = !wanted.is_empty() && wanted.iter().all(|term| terms(line).contains(term));
        greets && list("greeting").starts(&tokenize(line)).is_some()
            || is_notice && (collection::is_message(&view, *at) && is_about || is_said && !view.is_chrome(*at))
    };
    let is_prose = |line: &(usize, String)| {
        line.1.contains(char::is_alphabetic) && page.enclosing(line.0, Node::is_pressable).is_none()
    };
    let longest = |at: usize| page.lines(at).into_iter().filter(is_prose).max_by_key(|line| line.1.len());
    let is_a_part = !phrase.is_bare() || phrase.is(Kind::Message);
    let parts: Vec<_> =
        landmarks::containers(&view, phrase).into_iter().filter(|_| is_a_part).filter_map(longest).collect();
    let lines =
        if parts.is_empty() { page.lines(0).into_iter().filter(is_prose).filter(is_meant).collect() } else { parts };
    lines.into_iter().map(|line| line.1).collect()
}

/// Where a claim calls a text an error and the page shows it as a success, or the like.
pub(super) fn in_another_mood(context: &ClaimContext, shown: &str) -> Option<Draft> {
    let (page, spots) = (context.page, landmarks::places_of(context.view, 0, shown));
    let is_error = |node: &Node| node.is_error() && node.role != "alert" || node.is_marked("danger");
    let in_error = |&at: &usize| page.ancestors(at).take(4).any(|outer| is_error(&page.nodes[outer]));
    let in_success = |&at: &usize| page.enclosing(at, |node| node.is_marked("success")).is_some();
    let notices: Vec<usize> = spots.iter().copied().filter(|&at| collection::is_message(context.view, at)).collect();
    let is_afloat = |&at: &usize| page.enclosing(at, |node| node.is(Flag::Floating)).is_some();
    let is_fixed = !spots.is_empty() && notices.is_empty() && !spots.iter().any(is_afloat);
    let has_passed = context.passing.iter().any(|line| text::mentions(line, shown));
    let mood =
        if context.claim.says("toast snackbar") && is_fixed && !has_passed && self::notices(context).next().is_some() {
            "part of its content"
        } else if context.claim.says("error") && !notices.is_empty() && notices.iter().all(in_success) {
            "a success"
        } else if context.claim.says("success") && !spots.is_empty() && spots.iter().all(in_error) {
            "an error"
        } else {
            return None;
        };
    Some(Draft::Untrue(format!("the page shows that as {mood}")))
}
