//! Finds who acts in a clause: "I", "the manager", "Sam".

use super::{Token, list, sentence::is_verb};
use crate::project::suite::StepKind;

/// How many tokens the person who acts takes up.
pub(super) fn actor(tokens: &[Token], kind: StepKind) -> Option<usize> {
    let first = tokens.first()?;
    if list("personal").has(first) {
        Some(1)
    } else if list("article").has(first) {
        by_role(tokens, 1).or_else(|| by_verb(tokens, kind)).or_else(|| by_sight(tokens))
    } else if first.is_quoted() {
        (kind != StepKind::Outcome && has_known_verb(&tokens[1..]) && !tokens[1].is("is are was has have had"))
            .then_some(1)
    } else {
        by_role(tokens, 0).or_else(|| by_name(tokens))
    }
}

/// Whether a verb, or a word that helps one, may start here.
fn starts_predicate(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| {
        let helps = ["auxiliary", "modal", "adverb"].iter().any(|name| list(name).has(first));
        helps || first.is_word() && (first.low.ends_with('s') || first.low.ends_with("ed") || is_verb(tokens))
    })
}

/// "the store manager", "user Sam". `from` is past the article.
fn by_role(tokens: &[Token], from: usize) -> Option<usize> {
    let is_imperative = from == 0 && is_verb(tokens);
    let reach = if is_imperative { 1 } else { from + 3 };
    (from..tokens.len().min(reach)).find_map(|at| {
        let end = at + list("actor").starts(&tokens[at..])?;
        // "User Clicks" has no name in it.
        let is_name = |next: &Token| next.is_quoted() || next.is_capitalised() && !is_conjugated(&tokens[end..]);
        let end = end + usize::from(tokens.get(end).is_some_and(is_name));
        starts_predicate(&tokens[end..]).then_some(end)
    })
}

fn is_conjugated(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|verb| verb.low.ends_with('s')) && is_verb(tokens)
}

fn by_name(tokens: &[Token]) -> Option<usize> {
    let length = tokens.iter().take_while(|token| token.is_capitalised()).count();
    let rest = &tokens[length..];
    // "Mark clicks" has a person in it, and "Mark all as read" has none.
    let has_own_verb = rest.first().is_some_and(|next| next.is("has is had was"))
        || length == 1 && rest.len() > 1 && is_conjugated(rest);
    let is_name = length > 0 && !tokens[0].is("there no all every each none only nothing it");
    (is_name && starts_predicate(rest) && (has_own_verb || !is_verb(tokens))).then_some(length)
}

/// Under Given and When, whoever comes before a verb is taken to act.
fn by_verb(tokens: &[Token], kind: StepKind) -> Option<usize> {
    let is_noun = |token: &Token| token.is_word() && !token.is_grammar();
    let mut places = (2..tokens.len().min(5)).take_while(|&at| is_noun(&tokens[at - 1]));
    let acts = |rest: &[Token]| has_known_verb(rest) || kind == StepKind::Action && has_verb_and_object(rest);
    places.find(|&at| kind != StepKind::Outcome && acts(&tokens[at..]))
}

/// "books", but not "shows" or "equals".
fn may_be_an_intent(word: &Token) -> bool {
    let states = list("display").has(word) || list("copula").has(word) || word.is_grammar();
    word.is_word() && word.low.ends_with('s') && !states
}

fn has_known_verb(tokens: &[Token]) -> bool {
    match tokens {
        [is, verb, ..] if is.is("is are was") => verb.low.ends_with("ing") && is_verb(&tokens[1..]),
        [has, verb, object @ ..] if has.is("has had have") => {
            let is_participle = !verb.is_capitalised() && (verb.low.ends_with("ed") || verb.is("gone chosen"));
            is_participle && !object.is_empty() && is_verb(&tokens[1..])
        }
        [verb, ..] => may_be_an_intent(verb) && is_verb(tokens),
        [] => false,
    }
}

/// A verb that no list knows is the word before the object.
fn has_verb_and_object(tokens: &[Token]) -> bool {
    let [verb, object, ..] = tokens else { return false };
    may_be_an_intent(verb) && (object.is_quoted() || list("article").has(object) || object.is("it them"))
}

/// Only a person sees, or is told.
fn by_sight(tokens: &[Token]) -> Option<usize> {
    let end = (2..tokens.len().min(5)).find(|&at| tokens[at].is("sees see is was should can does cannot"))?;
    let verb = tokens[end..].iter().find(|word| !word.is("is was be should can does cannot not no longer still"))?;
    verb.is("sees see told warned").then_some(end)
}
