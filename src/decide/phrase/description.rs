//! The words that say which thing on a page is meant.

use super::{Class, Token, items, list, respell, spell, terms, trim};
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
    /// It starts with an article, as a name does not.
    pub has_article: bool,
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
        let articles = tokens.iter().take_while(|token| has_more && list("article").has(token)).count();
        let tokens = &tokens[articles..];
        let mut phrase = Self { whole: spell(tokens), refers, has_article: articles > 0, ..Self::default() };
        if let Some((noun, number)) = numbered_record(tokens) {
            let position = Some(Position::Nth(number));
            return Self { kinds: vec![Kind::Record], noun: vec![noun.clone()], position, ..phrase };
        }
        phrase.position = position(tokens).filter(|_| has_more);
        let tokens = &tokens[usize::from(phrase.position.is_some())..];
        phrase.quoted = tokens.iter().filter(|token| token.is_quoted()).map(|token| token.text.clone()).collect();
        phrase.take_noun(runs(tokens));
        phrase
    }

    /// Parts the noun from the other words. It ends the phrase, or comes just before the name.
    fn take_noun(&mut self, mut runs: Vec<Vec<Token>>) {
        for run in runs.iter_mut().rev() {
            let (kinds, length) = Kind::ending(run);
            if length > 0 {
                (self.kinds, self.noun) = (kinds, run.split_off(run.len() - length));
                break;
            }
        }
        self.words = runs.concat();
        // "tab 2", "button ONE"
        if self.kinds.is_empty()
            && self.words.get(1).is_some_and(|name| name.is_literal() || name.is_capitalised())
            && let (kinds, 1) = Kind::ending(&self.words[..1])
        {
            (self.kinds, self.noun) = (kinds, vec![self.words.remove(0)]);
        }
    }

    /// The terms of its unquoted words and its noun.
    pub fn terms_with_noun(&self) -> Vec<String> {
        terms(&spell(&[self.words.as_slice(), &self.noun].concat()))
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

/// "row 2", "row number 2"
fn numbered_record(tokens: &[Token]) -> Option<(&Token, usize)> {
    let (noun, rest) = tokens.split_first().filter(|(noun, _)| noun.is("row line"))?;
    let [number] = trim(rest, |token| token.is("number")) else { return None };
    Some((noun, number.count().filter(|&number| number > 0)?))
}

/// The position that the first token gives. In "First name" it gives none.
fn position(tokens: &[Token]) -> Option<Position> {
    let (first, rest) = tokens.split_first().filter(|(first, _)| !first.is_capitalised())?;
    let of_record = list("kind.record").starts(rest).is_some();
    if first.is("last final bottommost") || first.is("bottom") && of_record {
        Some(Position::Last)
    } else if first.is("topmost") || first.is("top") && of_record {
        Some(Position::Nth(1))
    } else {
        first.ordinal().map(Position::Nth)
    }
}

/// The runs of plain words between quotations and links such as "labelled".
fn runs(tokens: &[Token]) -> Vec<Vec<Token>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let naming = list("naming").starts(&tokens[at..]).filter(|length| at + length < tokens.len());
        let link = naming.or_else(|| list("relative").starts(&tokens[at..]));
        let is_pronoun = list("pronoun").has(token) && !token.is_capitalised();
        let is_article = at > 0 && token.is("the a an");
        if token.is_quoted() || link.is_some() {
            runs.push(std::mem::take(&mut run));
        } else if token.is_word() && !is_pronoun && !is_article {
            run.push(token.clone());
        }
        at += link.unwrap_or(1);
    }
    runs.push(run);
    runs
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
        Self(vec![Token::new(text, Class::Quoted)])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self) -> String {
        respell(&self.0)
    }

    pub fn has_quotation(&self) -> bool {
        self.0.iter().any(Token::is_quoted)
    }

    /// "A, B and C" as three descriptions. A closing noun, as in "the A and B boxes", stays with the last.
    pub fn items(&self) -> Vec<Self> {
        items(&self.0).into_iter().map(Self::new).collect()
    }

    /// The same, with what they share said for each: the place in `"A" and "B" in the list`, and the thing in
    /// `the boxes next to "A" and "B"`.
    pub fn each(&self) -> Vec<Self> {
        let items = items(&self.0);
        let (Some(first), Some(last)) = (items.first(), items.last()) else { return Vec::new() };
        // `in the row with "A" and "B"` is one row.
        if first[1..].iter().any(|token| token.is("row card line")) && !cuts(first).is_empty() && cuts(last).is_empty()
        {
            return vec![self.clone()];
        }
        let place = cuts(last).first().map_or(&[][..], |cut| &last[cut.0..]);
        let thing = cuts(first).last().map_or(&[][..], |cut| &first[..cut.1]);
        let whole = |item: &&[Token]| match cuts(item)[..] {
            [] if place.is_empty() => Self::new(&[thing, item].concat()),
            [] => Self::new(&[item, place].concat()),
            _ => Self::new(item),
        };
        items.iter().map(whole).collect()
    }

    /// From the one that takes most as the thing's name, to the one that takes least.
    pub fn readings(&self) -> Vec<Reading> {
        let mut readings = self.readings_by_preposition();
        readings.extend(self.reading_by_owner());
        // `the row for "Tea"` is known by "Tea".
        if let [Reading { head, places }] = &readings[readings.len() - 1..]
            && let [(_, name), places @ ..] = &places[..]
            && head.is_bare()
            && head.is(Kind::Record)
            && head.position.is_none()
        {
            readings.insert(0, Reading { head: head.clone().joined(name.clone()), places: places.to_vec() });
        }
        readings
    }

    /// "Ana's Edit link" as "the Edit link next to Ana".
    fn reading_by_owner(&self) -> Option<Reading> {
        let name = cuts(&self.0).first().map_or(self.0.len(), |cut| cut.0);
        let has_own_intent =
            |pair: &[Token]| pair[0].is_quoted() && (pair[1].is("edit") || list("destroying").has(&pair[1]));
        let owner = self.0[..name]
            .windows(2)
            .position(|pair| pair[0].owns || has_own_intent(pair) && pair[0].text.chars().count() > 1)?;
        let (owner, thing) = self.0.split_at(owner + 1);
        let mut reading = Self::new(thing).readings_by_preposition().pop()?;
        let owner = Phrase::new(owner);
        reading.places.insert(0, (if owner.kinds.is_empty() { Relation::Near } else { Relation::In }, owner));
        Some(reading)
    }

    fn readings_by_preposition(&self) -> Vec<Reading> {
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
