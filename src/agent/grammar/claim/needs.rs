//! What a claim needs the page to show: its names and values, and the other words that must be accounted for.

use super::{
    ClaimContext,
    scope::Framed,
    words::{is_filler, is_participle},
};
use crate::{
    decide::phrase::{Kind, Mention, Phrase, Token, list, mentions, terms, tokenize},
    page::{Snapshot, text},
};

/// A word of a claim that is neither a value nor filler.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub token: Token,
    pub term: String,
    /// It says what kind of thing a name belongs to, and nothing about that thing.
    pub classifies: bool,
    /// It names a place that was not found.
    pub lost: bool,
}

pub(super) struct Needs {
    pub keys: Vec<Mention>,
    pub words: Vec<Word>,
}

impl Needs {
    /// The keys that must stand together: each item of a list goes with all that is in no list.
    pub fn groups(&self) -> Vec<Vec<&Mention>> {
        let in_list = |n: usize| self.keys[n].listed || self.keys.get(n + 1).is_some_and(|next| next.listed);
        let (items, shared): (Vec<usize>, Vec<usize>) = (0..self.keys.len()).partition(|&n| in_list(n));
        let group =
            |item: Option<usize>| item.into_iter().chain(shared.iter().copied()).map(|n| &self.keys[n]).collect();
        if items.is_empty() { vec![group(None)] } else { items.into_iter().map(|item| group(Some(item))).collect() }
    }
}

pub(super) fn needs(context: &ClaimContext, framed: &Framed) -> Needs {
    let (claim, tokens) = (context.claim, &with_plain_headings(context.page, &framed.tokens));
    let opens_sentence = claim
        .tokens
        .first()
        .is_some_and(|first| Some(first) == tokens.first() && (first.is_grammar() || list("filler").has(first)));
    let mut keys = mentions(tokens, usize::from(opens_sentence));
    let named: Vec<bool> = (0..tokens.len()).map(|at| keys.iter().any(|key| key.span.contains(&at))).collect();
    if keys.len() > 1 && is_the_app(context.page, &keys[0], tokens) {
        keys.remove(0);
    }
    // In "told that my application was received", those words are the message.
    let all_filler = keys.is_empty() && tokens.iter().all(is_filler);
    let is_the_message = |token: &Token| {
        let reports = is_participle(token) && !token.is("shown displayed seen named called titled labelled labeled");
        claim.reported && (all_filler || reports) && !token.is_grammar() && claim.rest.contains(token)
    };
    let of_a_name = claim.subject.last().is_some_and(|last| keys.iter().any(|key| key.text.ends_with(&last.text)))
        && !Phrase::new(&claim.subject).is(Kind::Message);
    let is_verdict =
        |token: &Token| of_a_name && claim.equates() && claim.rest.last() == Some(token) && list("verdict").has(token);
    // `reported by "Ada"`
    let names_doer =
        |at: usize| list("verdict").has(&tokens[at]) && tokens.get(at + 1).is_some_and(|next| next.is("by"));
    let counts = |&(at, token): &(usize, &Token)| {
        let says_nothing = list("negator").has(token) || token.is("all two those these either only else");
        !named[at]
            && !says_nothing
            && (!is_filler(token) || is_the_message(token) || is_verdict(token) || names_doer(at))
    };
    let only_exists = !keys.is_empty() && claim.rest.iter().all(is_filler);
    let subject_classifies = claim.reported || !claim.equates() || only_exists;
    let word = |(at, token): (usize, &Token)| {
        let describes = token.low.ends_with("ed");
        let in_subject = subject_classifies && claim.subject.contains(token);
        Word {
            token: token.clone(),
            term: terms(&token.text).concat(),
            classifies: !describes && (in_subject || goes_with_a_name(tokens, at, &named)),
            lost: framed.lost.contains(token),
        }
    };
    let words = tokens.iter().enumerate().filter(counts).map(word).collect();
    if keys.is_empty() {
        keys = recalled(context);
    }
    keys.extend(context.step.doc_string.iter().map(|text| quoted(text)));
    Needs { keys, words }
}

/// In `has a "Status" of "Open"`, the name of a column is a word about the value, and no value itself.
fn with_plain_headings(page: &Snapshot, tokens: &[Token]) -> Vec<Token> {
    let named = mentions(tokens, 0);
    let is_heading = |mention: &Mention| {
        let mut headings = page.all(0, |node| node.role == "columnheader");
        !mention.listed && headings.any(|at| text::fold(&page.text(at)) == text::fold(&mention.text))
    };
    let leads_value = |pair: &&[Mention]| {
        let between = &tokens[pair[0].span.end..pair[1].span.start];
        is_heading(&pair[0]) && !is_heading(&pair[1]) && between.iter().all(|token| token.is("of is = : as to"))
    };
    let mut plain = tokens.to_vec();
    for pair in named.windows(2).filter(leads_value).rev() {
        plain.splice(pair[0].span.clone(), tokenize(&pair[0].text.to_lowercase()));
    }
    plain
}

/// "The API lists …" speaks of the app itself, which is no name to look for beside the others.
fn is_the_app(page: &Snapshot, key: &Mention, tokens: &[Token]) -> bool {
    let is_acronym = !key.quoted && key.text.chars().all(|c| c.is_ascii_uppercase());
    let opens = list("article").has(&tokens[0]) && key.span == (1..2);
    is_acronym && opens && text::mentions(&page.title, &key.text)
}

/// The names that "it" or "them" stands for.
fn recalled(context: &ClaimContext) -> Vec<Mention> {
    let refers = context.claim.body().iter().any(|token| token.is("it they those these them all both"));
    let subjects = context.view.context.subjects.iter().filter(|_| refers && !context.claim.reported);
    subjects.enumerate().map(|(n, name)| Mention { listed: n > 0, ..quoted(name) }).collect()
}

fn quoted(text: &str) -> Mention {
    Mention { text: text.into(), quoted: true, ..Mention::default() }
}

/// Whether the word at `at` is the noun in `the "Tea" order`, or in `an order called "Tea"`.
fn goes_with_a_name(tokens: &[Token], at: usize, named: &[bool]) -> bool {
    let is_article = |token: &Token| list("article").has(token);
    let follows = at > 1
        && named[at - 1]
        && tokens[..at - 1].iter().rfind(|before| !before.is_capitalised()).is_some_and(is_article);
    let links = |token: &Token| token.is("called named titled labelled labeled for by of saying containing reading");
    let precedes = tokens[at + 1..].iter().position(|next| !links(next)).is_some_and(|gap| named[at + 1 + gap]);
    let start = tokens[..at].iter().rposition(|before| before.is_grammar() || before.is_quoted()).map_or(0, |n| n + 1);
    follows || precedes && (start == at || start > 0 && is_article(&tokens[start - 1]))
}
