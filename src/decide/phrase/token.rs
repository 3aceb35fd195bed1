//! Cuts a sentence into words, quotations and punctuation.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::list;
use crate::page::text;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Token {
    /// As written, without quotation marks.
    pub text: String,
    pub low: String,
    pub stem: String,
    pub class: Class,
    /// It was written as a possessive: "Ana's".
    pub owns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Word,
    Quoted,
    Punctuation,
}

const IRREGULAR: &[(&str, &str)] = &[
    ("chose", "choose"),
    ("chosen", "choose"),
    ("wrote", "write"),
    ("written", "write"),
    ("went", "go"),
    ("goes", "go"),
    ("gave", "give"),
    ("given", "give"),
    ("made", "make"),
    ("took", "take"),
    ("taken", "take"),
    ("saw", "see"),
    ("seen", "see"),
    ("shown", "show"),
    ("said", "say"),
    ("told", "tell"),
    ("held", "hold"),
    ("sent", "send"),
    ("paid", "pay"),
    ("bought", "buy"),
    ("sold", "sell"),
    ("got", "get"),
    ("found", "find"),
    ("kept", "keep"),
    ("has", "have"),
    ("had", "have"),
    ("withdrew", "withdraw"),
    ("withdrawn", "withdraw"),
    ("threw", "throw"),
    ("thrown", "throw"),
    ("began", "begin"),
    ("begun", "begin"),
    ("slid", "slide"),
    ("added", "add"),
    ("adding", "add"),
    ("people", "person"),
    ("children", "child"),
    ("does", "do"),
    ("did", "do"),
    ("withdrawal", "withdraw"),
];

impl Token {
    pub fn new(text: &str, class: Class) -> Self {
        static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
        let low = text::fold(text);
        let base = IRREGULAR.iter().find(|pair| pair.0 == low).map_or(low.as_str(), |pair| pair.1);
        // The stemmer would make one word of "settings" and "set", and of "news" and "new".
        let kept = class != Class::Word || matches!(base, "settings" | "news" | "times");
        let stem = if kept { base.to_owned() } else { STEMMER.stem(base).into_owned() };
        Self { text: text.into(), low, stem, class, owns: false }
    }

    pub fn is_quoted(&self) -> bool {
        self.class == Class::Quoted
    }

    pub fn is_word(&self) -> bool {
        self.class == Class::Word
    }

    /// Whether it is one of these unquoted words or marks, which are separated by spaces.
    pub fn is(&self, words: &str) -> bool {
        !self.is_quoted() && words.split(' ').any(|word| word == self.low)
    }

    pub fn is_capitalised(&self) -> bool {
        self.is_word() && self.text.starts_with(char::is_uppercase) && self.text != "I"
    }

    /// An unquoted number, amount, address, path or code: something meant letter for letter.
    pub fn is_literal(&self) -> bool {
        let inner = self.text.trim_matches(|c: char| !c.is_alphanumeric());
        self.is_word()
            && (self.text.contains(|c: char| c.is_ascii_digit())
                || inner.contains(['@', '/', '.', '_'])
                || self.text.starts_with(['$', '/', '@']))
    }

    /// A count, in digits or in words.
    pub fn count(&self) -> Option<usize> {
        self.is_word()
            .then(|| self.low.replace(',', "").parse().ok().or_else(|| list("cardinal").position(self)))
            .flatten()
    }

    /// From 1: "third", "3rd".
    pub fn ordinal(&self) -> Option<usize> {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| self.low.strip_suffix(end)?.parse().ok());
        digits.filter(|&n| n > 0 && self.is_word()).or_else(|| list("ordinal").position(self).map(|at| at + 1))
    }

    /// An article, preposition, auxiliary or the like.
    pub fn is_grammar(&self) -> bool {
        self.class == Class::Punctuation
            || ["article", "function", "auxiliary", "modal", "personal", "adverb"]
                .iter()
                .any(|name| list(name).has(self))
    }
}

fn closers(opener: char) -> Option<&'static [char]> {
    Some(match opener {
        '"' | '“' | '”' | '„' => &['"', '”', '“'],
        '\'' | '‘' => &['\'', '’'],
        '`' => &['`'],
        '«' => &['»'],
        '「' => &['」'],
        _ => return None,
    })
}

/// The quotation that `rest` starts with, and what follows it.
fn quotation(rest: &str) -> Option<(String, &str)> {
    let opener = rest.chars().next()?;
    let (closers, body) = (closers(opener)?, &rest[opener.len_utf8()..]);
    let mut nested = 0;
    let mut fallback = None;
    for (at, mark) in body.char_indices().filter(|(at, c)| closers.contains(c) && !body[..*at].ends_with('\\')) {
        let after = &body[at + mark.len_utf8()..];
        let found = Some((body[..at].replace("\\\"", "\""), after));
        let ends_word = !after.starts_with(text::is_word_char);
        if ends_word && nested == 0 {
            return found;
        } else if ends_word {
            nested -= 1;
            fallback = fallback.or(found);
        } else if body[..at].ends_with([' ', '=']) {
            nested += 1;
        }
    }
    fallback
}

pub(crate) fn tokenize(sentence: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = sentence.trim_start();
    while !rest.is_empty() {
        if let Some((quoted, after)) = quotation(rest) {
            let owned = after.strip_prefix("'s").or(after.strip_prefix("’s"));
            tokens.push(Token { owns: owned.is_some(), ..Token::new(&quoted, Class::Quoted) });
            rest = owned.unwrap_or(after).trim_start();
            continue;
        }
        let length = match rest.find(|c: char| c.is_whitespace() || matches!(c, '"' | '“' | '「')) {
            _ if rest.starts_with(['(', '"', '“', '「']) => rest.ceil_char_boundary(1),
            found => found.unwrap_or(rest.len()),
        };
        let (chunk, after) = rest.split_at(length);
        let word = if chunk.chars().all(|c| c == '.') && chunk.len() > 1 {
            chunk
        } else {
            chunk.trim_end_matches([',', '.', ';', ':', '!', '?', ')', '(', '…'])
        };
        push_word(word, &mut tokens);
        tokens.extend(chunk[word.len()..].chars().map(|mark| Token::new(&mark.to_string(), Class::Punctuation)));
        rest = after.trim_start();
    }
    tokens
}

/// Spells out contractions, and drops the ending of a possessive.
fn push_word(word: &str, tokens: &mut Vec<Token>) {
    let plain = word.replace('’', "'");
    let low = plain.to_lowercase();
    let parts: [&str; 2] = match (low.as_str(), plain.rsplit_once('\'')) {
        ("cannot" | "can't" | "cant", _) => ["can", "not"],
        ("dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "shouldnt" | "hasnt" | "havent", _) => {
            [&plain[..plain.len() - 2], "not"]
        }
        ("won't", _) => ["will", "not"],
        (_, Some((head, "t"))) if head.ends_with('n') => [&head[..head.len() - 1], "not"],
        ("it's" | "there's" | "she's" | "he's" | "that's" | "what's", Some((head, _))) => [head, "is"],
        (_, Some((head, "m"))) => [head, "am"],
        (_, Some((head, "re"))) => [head, "are"],
        (_, Some((head, "ve"))) => [head, "have"],
        (_, Some((head, "ll"))) => [head, "will"],
        (_, Some((head, "s" | ""))) if !head.is_empty() => {
            return tokens.push(Token { owns: true, ..Token::new(head, Class::Word) });
        }
        (_, Some(("", "s" | ""))) => return,
        _ => [word, ""],
    };
    tokens.extend(parts.into_iter().filter(|part| !part.is_empty()).map(|part| Token::new(part, Class::Word)));
}

/// Tokens as text again, without quotation marks.
pub(crate) fn spell(tokens: &[Token]) -> String {
    let mut out = String::new();
    for token in tokens {
        let attached = (token.class == Class::Punctuation && token.text != "(") || out.ends_with('(');
        if !out.is_empty() && !attached {
            out.push(' ');
        }
        out.push_str(&token.text);
    }
    out
}

/// Tokens as text again, as they could be written in a step.
pub(crate) fn respell(tokens: &[Token]) -> String {
    let quoted = |token: &Token| Token {
        text: if token.is_quoted() { format!("\"{}\"", token.text) } else { token.text.clone() },
        ..token.clone()
    };
    spell(&tokens.iter().map(quoted).collect::<Vec<_>>())
}

/// The items of "A, B and C".
pub(crate) fn items(tokens: &[Token]) -> Vec<&[Token]> {
    tokens.split(|token| token.is(", and &")).filter(|item| !item.is_empty()).collect()
}

/// Without the tokens at either end that pass the test.
pub(crate) fn trim(mut tokens: &[Token], test: impl Fn(&Token) -> bool) -> &[Token] {
    while let [first, rest @ ..] = tokens
        && test(first)
    {
        tokens = rest;
    }
    while let [rest @ .., last] = tokens
        && test(last)
    {
        tokens = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn texts(sentence: &str) -> Vec<String> {
        tokenize(sentence).into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn every_kind_of_quotation_mark_quotes() {
        for sentence in ["type \"it's ok\".", "type “it's ok”.", "type 'it's ok'.", "type ‘it's ok’."] {
            assert_eq!(texts(sentence), ["type", "it's ok", "."], "{sentence}");
        }
        assert_eq!(texts(r#"see "Tag "a" saved" and "b""#), ["see", "Tag \"a\" saved", "and", "b"]);
        assert_eq!(texts(r#"fill "A" with """#), ["fill", "A", "with", ""]);
    }

    #[test]
    fn contractions_are_spelt_out() {
        assert_eq!(
            texts("I don't see Sam's £1,200.50, can't I"),
            ["I", "do", "not", "see", "Sam", "£1,200.50", ",", "can", "not", "I"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn any_sentence_parses_into_one_clause_or_more(sentence in "(I |click |with |and |to |in |is |not |[\"'“(),.é語1] ?){1,12}") {
            prop_assert!(!crate::decide::phrase::parse(&sentence, crate::project::suite::StepKind::Action).is_empty());
        }
    }
}
