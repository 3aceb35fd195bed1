//! Reads the count in a claim: how many, of what.

use super::{bound::Bound, words::is_filler};
use crate::{
    decide::phrase::{Claim, Token, list, mentions},
    page::{Expect, Target},
};

pub(super) struct Tally {
    pub least: Option<usize>,
    most: Option<usize>,
    /// The words for what is counted, with the noun last.
    pub words: Vec<Token>,
    /// The claim's other content words.
    pub others: Vec<Token>,
    pub names: Vec<String>,
}

fn content(tokens: &[Token]) -> Vec<Token> {
    let is_value = |token: &Token| token.is_capitalised() || token.is_literal() || token.count().is_some();
    let counts =
        |token: &&Token| token.is_word() && !is_filler(token) && !list("counting").has(token) && !is_value(token);
    tokens.iter().filter(counts).cloned().collect()
}

/// The words for a thing that these tokens start with.
fn noun(tokens: &[Token]) -> &[Token] {
    let words = &tokens[..tokens.iter().take(4).take_while(|token| !token.is_grammar() || token.is("ones")).count()];
    let end = words.iter().position(|word| word.is("remain remains left")).filter(|_| words.len() > 1);
    &words[..end.unwrap_or(words.len())]
}

/// Where the number in "3 rows" is.
fn counting_number(claim: &Claim, body: &[Token]) -> Option<usize> {
    (0..body.len()).find(|&at| {
        let points_back = at > 0 && body[at - 1].is("the last first those these");
        // `ticket 12 is "Open"`
        let is_a_name = at > 0 && at + 1 == claim.subject.len();
        body[at].count().is_some() && !is_a_name && !points_back && !noun(&body[at + 1..]).is_empty()
    })
}

impl Tally {
    pub fn of(claim: &Claim) -> Option<Self> {
        let mut body = claim.body();
        let bound = Bound::of(claim);
        let number_of = body.windows(2).position(|pair| pair[0].is("number count") && pair[1].is("of"));
        let last_number = body.iter().rposition(|token| token.count().is_some()).filter(|_| number_of.is_some());
        let number = last_number.or_else(|| counting_number(claim, &body));
        let span = bound.as_ref().map(|bound| bound.span.clone()).or(number.map(|at| at..at + 1));
        let is_empty = claim.rest.iter().any(|token| token.is("empty")) && claim.equates() && !claim.reported;
        let names_notice =
            |token: &Token| ["kind.error", "kind.message", "kind.dialog"].iter().any(|name| list(name).has(token));
        // "there are no results"
        let is_none = claim.negated
            && claim.says("no nothing")
            && (!claim.gone || claim.subject.is_empty())
            && claim.mentions().is_empty()
            && !body.iter().any(names_notice);
        let ((least, most), words) = match &span {
            Some(span) => {
                let exact = || body[span.start].count().filter(|_| !claim.negated).map(|n| (Some(n), Some(n)));
                let words = content(noun(&body[number_of.map_or(span.end, |at| at + 2)..]));
                let has_noun = number_of.is_some() || !noun(&body[span.end..]).is_empty();
                (bound.as_ref().map_or_else(exact, Bound::counts).filter(|_| has_noun)?, words)
            }
            None if is_empty && claim.negated => ((Some(1), None), content(&claim.subject)),
            None if is_empty => ((Some(0), Some(0)), content(&claim.subject)),
            None if is_none => ((Some(0), Some(0)), content(&body)),
            None => return None,
        };
        let span = span.unwrap_or_default();
        let names = mentions(&body, 1).into_iter().filter(|name| !span.clone().any(|at| name.span.contains(&at)));
        let names = names.map(|name| name.text).collect();
        body.drain(span);
        let others = content(&body).into_iter().filter(|token| !words.contains(token) && !token.is("empty")).collect();
        Some(Self { least, most, words, others, names })
    }

    pub fn exactly(&self) -> Option<usize> {
        self.least.filter(|_| self.least == self.most)
    }

    /// Whether it says that there are none.
    pub fn is_none(&self) -> bool {
        self.most == Some(0)
    }

    pub fn check(&self, head: Target) -> Expect {
        match self.exactly() {
            Some(number) => Expect::Count { head, is: Some(number), at_least: None, at_most: None },
            None => Expect::Count { head, is: None, at_least: self.least, at_most: self.most },
        }
    }
}
