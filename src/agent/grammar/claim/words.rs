//! Tests of single words, which all the compilers share.

use crate::{
    decide::phrase::{Kind, Token, best_kin, list},
    page::text,
};

pub(super) fn is_filler(token: &Token) -> bool {
    token.is_grammar() || list("filler").has(token) && !token.is_capitalised() && !list("unfiller").has(token)
}

/// The kinds of thing that a noun can name. None for any other word.
pub(super) fn kinds_of(token: &Token) -> Vec<Kind> {
    Kind::ending(std::slice::from_ref(token)).0
}

pub(super) fn names_a_kind(token: &Token) -> bool {
    !kinds_of(token).is_empty()
}

pub(super) fn is_list_word(token: &Token) -> bool {
    list("kind.collection").has(token) || list("kind.record").has(token) || token.is("place position")
}

pub(super) fn is_plural(token: &Token) -> bool {
    token.is_word() && token.low.ends_with('s') && !is_filler(token)
}

/// "closed" and "paid" say that something was done, where "close" and "pay" do not.
pub(super) fn is_participle(token: &Token) -> bool {
    token.is_word() && token.low.ends_with("ed") || list("participle").has(token)
}

/// Whether one of these terms is this one, or means the same.
pub(super) fn has_kin(term: &str, among: &[String]) -> bool {
    best_kin(term, among) > 0.7
}

pub(super) fn is_amount(text: &str) -> bool {
    text::amount(text).is_some()
}

pub(super) fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// How many negators a text has.
pub(super) fn denials(text: &str) -> usize {
    text::fold(text)
        .split([' ', '\n'])
        .filter(|word| text::is_negator(word.trim_matches(|c: char| !c.is_alphanumeric())))
        .count()
}

/// What a value says, if it is a way to say yes or no.
pub(super) fn yes_or_no(value: &str) -> Option<bool> {
    [("answer.yes", true), ("answer.no", false)].into_iter().find(|pair| list(pair.0).is(value)).map(|pair| pair.1)
}
