//! The words that say which thing on a page is meant.

use super::{Class, Token, list, respell, spell, terms, trim};
use crate::page::Position;

/// What a noun says a thing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Button,
    Link,
    Field,
    Toggle,
    Select,
    Slider,
    Tab,
    Option,
    Heading,
    Image,
    Cell,
    Record,
    Collection,
    Dialog,
    Message,
    Error,
    Top,
    Navigation,
    Side,
    Footer,
    Area,
}

impl Kind {
    const ALL: [(Self, &str); 21] = [
        (Self::Button, "kind.button"),
        (Self::Link, "kind.link"),
        (Self::Field, "kind.field"),
        (Self::Toggle, "kind.toggle"),
        (Self::Select, "kind.select"),
        (Self::Slider, "kind.slider"),
        (Self::Tab, "kind.tab"),
        (Self::Option, "kind.option"),
        (Self::Heading, "kind.heading"),
        (Self::Image, "kind.image"),
        (Self::Cell, "kind.cell"),
        (Self::Record, "kind.record"),
        (Self::Collection, "kind.collection"),
        (Self::Dialog, "kind.dialog"),
        (Self::Message, "kind.message"),
        (Self::Error, "kind.error"),
        (Self::Top, "kind.top"),
        (Self::Navigation, "kind.navigation"),
        (Self::Side, "kind.side"),
        (Self::Footer, "kind.footer"),
        (Self::Area, "kind.area"),
    ];

    /// The kinds that the longest noun at the end of these tokens can name, and its length.
    pub fn ending(tokens: &[Token]) -> (Vec<Self>, usize) {
        let found: Vec<_> =
            Self::ALL.iter().filter_map(|&(kind, name)| Some((kind, list(name).ends(tokens)?))).collect();
        let longest = found.iter().map(|pair| pair.1).max().unwrap_or(0);
        (found.into_iter().filter(|pair| pair.1 == longest).map(|pair| pair.0).collect(), longest)
    }

    pub fn is_control(self) -> bool {
        matches!(
            self,
            Self::Button
                | Self::Link
                | Self::Field
                | Self::Toggle
                | Self::Select
                | Self::Slider
                | Self::Tab
                | Self::Option
        )
    }
}

/// A noun phrase with no preposition: `the second "Delete" button`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Phrase {
    pub quoted: Vec<String>,
    /// Its other words, without articles, the position and the noun for its kind.
    pub words: Vec<Token>,
    pub kinds: Vec<Kind>,
    /// The noun for its kind, which may yet turn out to be part of a name.
    pub noun: Vec<Token>,
    pub position: Option<Position>,
    /// All of it as written, but for a leading article.
    pub whole: String,
    /// It points back: "it", "that row".
    pub refers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    In,
    Near,
}

/// One way to read a description: the thing, and where it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    pub head: Phrase,
    pub places: Vec<(Relation, Phrase)>,
}

/// Prepositions may belong to a label ("Add to cart") or start a place ("Add in the first row").
/// Only the page can tell, so a description keeps its tokens and offers every reading.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description(pub Vec<Token>);

impl Phrase {
    pub fn new(tokens: &[Token]) -> Self {
        let tokens = trim(tokens, |token| token.class == Class::Punctuation && !token.is("( )"));
        let refers = tokens.first().is_some_and(|first| first.is("it its that this them those these same"));
        let has_more = tokens.len() > 1;
        let tokens = &tokens[tokens.iter().take_while(|token| has_more && list("article").has(token)).count()..];
        let mut phrase = Self { whole: spell(tokens), refers, ..Self::default() };
        let mut runs: Vec<Vec<Token>> = vec![Vec::new()];
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let naming = list("naming").starts(&tokens[at..]).filter(|length| at + length < tokens.len());
            let skipped = naming.or_else(|| list("relative").starts(&tokens[at..]));
            let of_record = list("kind.record").starts(&tokens[at + 1..]).is_some();
            let position = token
                .ordinal()
                .map(Position::Nth)
                .or((token.is("last final bottommost") || token.is("bottom") && of_record).then_some(Position::Last))
                .or((token.is("topmost") || token.is("top") && of_record).then_some(Position::Nth(1)));
            let is_pronoun = list("pronoun").has(token) && !token.is_capitalised();
            let is_article = at > 0 && token.is("the a an");
            if token.is_quoted() {
                phrase.quoted.push(token.text.clone());
                runs.push(Vec::new());
            } else if skipped.is_some() {
                runs.push(Vec::new());
            } else if position.is_some() && at == 0 && has_more && !token.is_capitalised() {
                phrase.position = position;
            } else if token.is_word() && !is_pronoun && !is_article {
                runs.last_mut().into_iter().for_each(|run| run.push(token.clone()));
            }
            at += skipped.unwrap_or(1);
        }
        // The noun ends the phrase, or comes just before its name.
        for run in runs.iter_mut().rev() {
            let (kinds, length) = Kind::ending(run);
            if phrase.kinds.is_empty() && length > 0 {
                phrase.kinds = kinds;
                phrase.noun = run.split_off(run.len() - length);
            }
        }
        phrase.words = runs.concat();
        // "row 2"
        if let [noun, number] = tokens
            && noun.is("row line")
            && let Some(n @ 1..) = number.count()
        {
            return Self {
                kinds: vec![Kind::Record],
                noun: vec![noun.clone()],
                position: Some(Position::Nth(n)),
                words: Vec::new(),
                ..phrase
            };
        }
        // "tab 2", "button ONE"

        if let (true, [first, rest @ ..]) = (phrase.kinds.is_empty(), phrase.words.as_slice())
            && rest.first().is_some_and(|next| next.is_literal() || next.is_capitalised())
            && let (kinds, 1) = Kind::ending(std::slice::from_ref(first))
        {
            phrase.kinds = kinds;
            phrase.noun = vec![phrase.words.remove(0)];
        }
        phrase
    }

    /// The terms of its unquoted words.
    pub fn terms(&self) -> Vec<String> {
        if self.words.is_empty() { Vec::new() } else { terms(&spell(&self.words)) }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    /// Says no more than what kind of thing it is.
    pub fn is_bare(&self) -> bool {
        self.quoted.is_empty() && self.words.is_empty()
    }

    /// Names what an action brings up, and not a lasting part of the page: "that menu", "the dialog".
    pub fn pops_up(&self) -> bool {
        self.is_bare() && (self.is(Kind::Dialog) || self.refers && self.is(Kind::Select))
    }

    /// Names particular data, which must then be on the page.
    pub fn is_particular(&self) -> bool {
        !self.quoted.is_empty()
            || self.position.is_some()
            || self.words.iter().any(|word| word.is_capitalised() || word.is_literal())
    }

    /// Both phrases as one: "the row" and "the paperback".
    pub fn joined(mut self, other: Self) -> Self {
        self.quoted.extend(other.quoted);
        self.words.extend(other.words);
        self.whole = format!("{} {}", self.whole, other.whole);
        self.position = self.position.or(other.position);
        self
    }
}

impl Description {
    pub fn new(tokens: &[Token]) -> Self {
        let trailing = |token: &Token| {
            token.class == Class::Punctuation && !token.is("( )") || token.is("again too also now still")
        };
        let tokens = trim(tokens, trailing);
        let repeats = list("again").ends(tokens).filter(|&length| length < tokens.len()).unwrap_or(0);
        Self(tokens[..tokens.len() - repeats].to_vec())
    }

    pub fn of(text: &str) -> Self {
        Self::new(&super::tokenize(text))
    }

    /// Exactly this label.
    pub fn label(text: &str) -> Self {
        Self(vec![Token {
            text: text.into(),
            low: text.to_lowercase(),
            stem: text.to_lowercase(),
            class: Class::Quoted,
        }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self) -> String {
        respell(&self.0)
    }

    /// From the one that takes most as the thing's name, to the one that takes least.
    pub fn readings(&self) -> Vec<Reading> {
        let tokens = self.0.as_slice();
        let cuts = cuts(tokens);
        let mut readings = Vec::new();
        let first_quote = tokens.iter().position(Token::is_quoted);
        for first in (0..=cuts.len()).rev() {
            let end = cuts.get(first).map_or(tokens.len(), |cut| cut.0);
            // A label is quoted whole or not at all, so a preposition beside a quotation starts a place.
            if first > 0 && first_quote.is_some_and(|quote| quote < end) {
                continue;
            }
            let mut places: Vec<(Relation, Phrase)> = Vec::new();
            for (n, &(_, from, relation)) in cuts.iter().enumerate().skip(first) {
                let to = cuts.get(n + 1).map_or(tokens.len(), |cut| cut.0);
                let phrase = Phrase::new(&tokens[from..to]);
                let completes = |place: &mut (Relation, Phrase)| {
                    place.1.is_bare() && place.1.is(Kind::Record) && !phrase.is(Kind::Collection)
                };
                match places.pop_if(completes) {
                    Some((relation, row)) => places.push((relation, row.joined(phrase))),
                    None => places.push((relation, phrase)),
                }
            }
            readings.push(Reading { head: Phrase::new(&tokens[..end]), places });
        }
        readings
    }
}

/// Where each preposition starts and ends, and what it says.
fn cuts(tokens: &[Token]) -> Vec<(usize, usize, Relation)> {
    let mut cuts = Vec::new();
    let mut at = 1;
    while at + 1 < tokens.len() {
        let rest = &tokens[at..];
        let near = list("preposition.near").starts(rest).map(|length| (length, Relation::Near));
        let found = near.or_else(|| list("preposition.in").starts(rest).map(|length| (length, Relation::In)));
        if let Some(length) = list("naming").starts(rest) {
            at += length;
        } else if let Some((length, relation)) = found.filter(|found| at + found.0 < tokens.len()) {
            cuts.push((at, at + length, relation));
            at += length;
        } else {
            at += 1;
        }
    }
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unquoted_preposition_is_read_both_ways() {
        let readings = Description::of("Pay with card button").readings();
        assert_eq!(spell(&readings[0].head.words), "Pay with card");
        assert_eq!((spell(&readings[1].head.words), readings[1].places.len()), ("Pay".into(), 1));
    }

    #[test]
    fn a_row_and_what_identifies_it_are_one_place() {
        let readings = Description::of(r#"the second "Edit" link in the row for the blue "Kettle""#).readings();
        let [Reading { head, places }] = readings.as_slice() else { panic!("{readings:?}") };
        assert_eq!((head.position, &head.kinds), (Some(Position::Nth(2)), &vec![Kind::Link]));
        assert_eq!((&places[0].1.quoted, spell(&places[0].1.words)), (&vec!["Kettle".into()], "blue".into()));
    }
}
