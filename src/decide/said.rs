//! What can be read off a step without knowing what it means: its values, its clauses and a few telling words.

use std::ops::Range;

pub(crate) use crate::page::Bound;
use crate::{
    decide::phrase::{Token, is_a_label, list, spell, tokenize},
    page::{date, text},
    project::suite::{Step, StepKind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Quote,
    Number,
    /// An unquoted date, address or code.
    Literal,
    /// Capitalised words.
    Name,
    /// In this row and column of the step's table.
    Cell(usize, usize),
    DocString,
}

/// Something that a step gives letter for letter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub text: String,
    pub form: Form,
    /// Its tokens. Empty, at the end, for a cell or a doc string.
    pub span: Range<usize>,
}

/// A stretch of a step between commas and conjunctions.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub span: Range<usize>,
    /// `None` where that cannot be told, as in what a message is reported to say.
    pub negated: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Said {
    pub kind: StepKind,
    /// The text, the cells and the doc string, on lines of their own.
    pub whole: String,
    pub tokens: Vec<Token>,
    pub items: Vec<Item>,
    pub clauses: Vec<Clause>,
    pub table: Vec<Vec<String>>,
    pub is_english: bool,
}

/// The verbs for one move of the hand, as opposed to a goal.
const GESTURES: &str = "click double right hover focus check uncheck type append prepend fill clear choose upload drag \
                        scroll expand collapse toggle reload";
/// The other verbs that can only be something to do.
const INTENTS: &str = "open remember wait accept dismiss answer enable disable";

impl Said {
    pub fn of(step: &Step) -> Self {
        Self::new(step.kind, &step.text, step.table.as_ref(), step.doc_string.as_deref())
    }

    pub fn new(kind: StepKind, sentence: &str, table: Option<&Vec<Vec<String>>>, doc_string: Option<&str>) -> Self {
        let (tokens, table) = (tokenize(sentence), table.cloned().unwrap_or_default());
        let extras = table.iter().flatten().map(String::as_str).chain(doc_string);
        let whole = std::iter::once(sentence).chain(extras).collect::<Vec<_>>().join("\n");
        let mut said = Self { kind, whole, tokens, table, ..Self::default() };
        let common = "the is are should see be and with of my has have not from it that into for she he they there";
        said.is_english = said.tokens.iter().any(|token| token.is(common) || token.is_word() && token.text == "I")
            || (0..said.tokens.len().min(3))
                .any(|at| said.verb_at(at, GESTURES).or(said.verb_at(at, INTENTS)).is_some())
            || said.tokens.iter().any(|token| list("display").has(token));
        said.items = said.read_items();
        let end = said.tokens.len()..said.tokens.len();
        for (r, row) in said.table.iter().enumerate() {
            let cells = row.iter().enumerate().filter(|cell| !cell.1.trim().is_empty());
            said.items.extend(cells.map(|(c, cell)| Item {
                text: cell.clone(),
                form: Form::Cell(r, c),
                span: end.clone(),
            }));
        }
        said.items.extend(doc_string.map(|text| Item { text: text.into(), form: Form::DocString, span: end }));
        said.clauses = said.read_clauses();
        said
    }

    fn read_items(&self) -> Vec<Item> {
        let (tokens, mut items, mut at) = (&self.tokens, Vec::new(), 0);
        while at < tokens.len() {
            let token = &tokens[at];
            let is_date = |length: &usize| {
                tokens.get(at..at + length).is_some_and(|words| {
                    let edges = [&words[0], &words[length - 1]];
                    edges.iter().all(|word| word.is_word() && !word.is_grammar())
                        && words.iter().all(|word| !word.is_quoted())
                        && !date::readings(&spell(words)).is_empty()
                })
            };
            let capitals = tokens[at..]
                .iter()
                .enumerate()
                .take_while(|(n, word)| word.is_capitalised() && (*n == 0 || !tokens[at + n - 1].owns));
            let is_a_time = tokens.get(at + 1).is_some_and(|half| half.is("am pm"))
                && date::time(&spell(&tokens[at..at + 2])).is_some();
            let (form, length) = match (1..=5).rev().find(is_date).or(is_a_time.then_some(2)) {
                _ if token.is_quoted() => (Some(Form::Quote).filter(|_| !token.low.is_empty()), 1),
                Some(length) => (Some(Form::Literal), length),
                None if number(&token.text).is_some() && token.is_word() => (Some(Form::Number), 1),
                None if token.ordinal().is_some() || token.is("i.e e.g and/or") => (None, 1),
                None if token.is_literal() => (Some(Form::Literal), 1),
                None if token.is_capitalised() && at > 0 => (Some(Form::Name), capitals.count()),
                None => (None, 1),
            };
            let span = at..at + length;
            at = span.end;
            items.extend(form.map(|form| Item { text: spell(&tokens[span.clone()]), form, span }));
        }
        items
    }

    fn read_clauses(&self) -> Vec<Clause> {
        let tokens = &self.tokens;
        let cuts = (0..tokens.len()).filter(|&at| tokens[at].is(", ; and but while &") && self.item_at(at).is_none());
        let ends: Vec<usize> = cuts.chain([tokens.len()]).collect();
        let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
        let spans: Vec<Range<usize>> =
            starts.zip(&ends).map(|(start, &end)| start..end).filter(|it| !it.is_empty()).collect();
        // What a message is said to say has a polarity of its own.
        let reports = |at: usize| {
            let tells = "told says say saying said warned warns informed tells telling states stating notified reads";
            let is_message = list("kind.message").has(&tokens[at]) || list("kind.error").has(&tokens[at]);
            let next = tokens.get(at + 1);
            tokens[at].is(tells) && next.is_some_and(|next| !next.is_quoted())
                || is_message && next.is_some_and(|next| next.is("that"))
        };
        let reported = (0..tokens.len()).find(|&at| reports(at)).unwrap_or(tokens.len());
        let denies = |at: usize| {
            let rest = &tokens[at..];
            let is_bound = ["bound.least", "bound.most"].iter().any(|bound| list(bound).starts(rest).is_some());
            let excludes = rest.get(1).is_some_and(|next| next.is("else other others only"));
            let negates = list("negator").has(&rest[0]) && !rest[0].is("without")
                || !self.is_english && rest[0].is_word() && text::is_negator(&rest[0].low);
            (negates && !is_bound && !excludes || list("vanish").starts(rest).is_some()) && self.item_at(at).is_none()
        };
        let has_verb = |span: &Range<usize>| {
            let kinds = ["auxiliary", "modal", "copula", "perceive", "display", "vanish"];
            span.clone().any(|at| self.item_at(at).is_none() && kinds.iter().any(|kind| list(kind).has(&tokens[at])))
        };
        let own = |span: &Range<usize>| {
            let denials = span.clone().filter(|&at| at < reported && denies(at) && !tokens[at].is("nor")).count();
            let is_reported = span.end > reported + 1 && denials == 0 && (reported..span.end).any(denies);
            if is_reported || !self.is_english && denials == 0 { None } else { Some(denials % 2 == 1) }
        };
        let polarity = |n: usize| {
            let is_contrast = spans[n].start > 0 && tokens[spans[n].start - 1].is("but");
            let speaks = |span: &&Range<usize>| has_verb(span) || own(span) == Some(true);
            let lender = spans[..=n].iter().rfind(speaks).or_else(|| spans[n..].iter().find(speaks));
            // `"A" is gone but "B" is not`
            let denies_a_denial = n > 0 && tokens[spans[n].end - 1].is("not") && own(&spans[n - 1]) == Some(true);
            own(lender.filter(|_| !is_contrast).unwrap_or(&spans[n])).filter(|_| !denies_a_denial)
        };
        (0..spans.len()).map(|n| Clause { span: spans[n].clone(), negated: polarity(n) }).collect()
    }

    /// The capitalised words outside quotes, the first word too.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter(|token| token.is_capitalised()).map(|token| token.text.as_str())
    }

    pub fn item_at(&self, at: usize) -> Option<&Item> {
        self.items.iter().find(|item| item.span.contains(&at))
    }

    /// The items of a clause. A table's cells and a doc string go with the last.
    pub fn items_of<'a>(&'a self, clause: &'a Clause) -> impl Iterator<Item = &'a Item> {
        let is_last = self.clauses.last().is_some_and(|last| last.span == clause.span);
        self.items.iter().filter(move |item| clause.span.contains(&item.span.start) || is_last && item.span.is_empty())
    }

    /// Which of these lists of verbs starts at a token, and where it ends.
    fn verb_at(&self, at: usize, kinds: &'static str) -> Option<(&'static str, usize)> {
        let found = kinds
            .split_whitespace()
            .filter_map(|kind| Some((kind, list(&format!("verb.{kind}")).starts(&self.tokens[at..])?)));
        found.max_by_key(|found| found.1).map(|(kind, length)| (kind, at + length))
    }

    /// Where a clause's verb stands, after whoever does it.
    fn after_subject(&self, clause: &Clause) -> usize {
        let is_subject = |&at: &usize| {
            let token = &self.tokens[at];
            let is_actor = ["personal", "actor", "adverb", "article"].iter().any(|kind| list(kind).has(token));
            is_actor
                || token.is("have has had")
                || at == 0 && token.is_capitalised() && self.verb_at(0, GESTURES).or(self.verb_at(0, INTENTS)).is_none()
        };
        clause.span.clone().find(|at| !is_subject(at)).unwrap_or(clause.span.start)
    }

    /// The verb of one of these kinds that a clause opens with, and where its object starts.
    fn opens_with(&self, clause: &Clause, kinds: &'static str) -> Option<(&'static str, usize)> {
        let at = self.after_subject(clause);
        let is_noun = at > 0 && list("article").has(&self.tokens[at - 1])
            || at == 0 && self.kind == StepKind::Outcome && is_a_label(&self.tokens);
        self.verb_at(at, kinds).filter(|_| !is_noun && list("assert").starts(&self.tokens[at..]).is_none())
    }

    pub fn gesture(&self, clause: &Clause) -> Option<(&'static str, usize)> {
        self.opens_with(clause, GESTURES)
    }

    /// Whether some clause opens with a verb of one of these kinds.
    pub fn does(&self, kinds: &'static str) -> bool {
        self.clauses.iter().any(|clause| self.opens_with(clause, kinds).is_some())
    }

    pub fn names_a_gesture(&self) -> bool {
        self.does(GESTURES)
    }

    /// Whether it plainly says to do something.
    pub fn commands(&self) -> bool {
        self.does(GESTURES) || self.does(INTENTS)
    }

    /// The address that is all that a Given gives, whatever its verb.
    pub fn address(&self) -> Option<&str> {
        let mut given = self.items.iter().filter(|item| item.form != Form::Name);
        let only = given
            .next()
            .filter(|item| item.text.starts_with('/') && !item.text.contains(['$', '{']) && given.next().is_none())?;
        let is_plain = matches!(&self.clauses[..], [clause] if clause.negated != Some(true)) && !self.names_a_gesture();
        (self.kind == StepKind::Context && is_plain && only.span.end + 1 >= self.tokens.len()).then_some(&*only.text)
    }

    /// Whether it says only to wait, or to leave something undone.
    pub fn needs_nothing(&self) -> bool {
        let refrains =
            |pair: &[Token]| pair[0].is("do does did") && pair[1].is("not") || pair[0].is("leave leaves left");
        self.does("wait")
            || self.kind != StepKind::Outcome && !self.only_claims() && self.tokens.windows(2).take(3).any(refrains)
    }

    /// Whether a clause plainly says how things are.
    pub fn states(&self, clause: &Clause) -> bool {
        let words = &self.tokens[clause.span.clone()];
        let shows = "should see sees shows contains displays says reads appears lists includes equals verify verifies";
        let is_so = |pair: &[Token]| {
            pair[0].is("is are")
                && (pair[1].is("shown displayed visible listed not no there gone empty still")
                    || pair[1].is_quoted()
                    || pair[1].is_literal())
        };
        let first = words.iter().position(|word| word.is(shows)).or(words.windows(2).position(is_so));
        // "the row that says X" and "until it appears" only tell where or when.
        first.is_some_and(|first| !words[..first].iter().any(|word| word.is("that which where whose until when if to")))
            && self.gesture(clause).or(self.opens_with(clause, INTENTS)).is_none()
    }

    /// Whether it only makes claims, so that nothing may be done for it.
    pub fn only_claims(&self) -> bool {
        match self.kind {
            StepKind::Context => false,
            StepKind::Action | StepKind::Unknown => {
                self.clauses.first().is_some_and(|clause| self.states(clause)) && !self.commands()
            }
            StepKind::Outcome => !self.commands(),
        }
    }

    /// Whether an entry of this word list stands in these tokens, outside any item.
    pub fn has_in(&self, span: Range<usize>, kind: &str) -> bool {
        span.into_iter().any(|at| self.item_at(at).is_none() && list(kind).starts(&self.tokens[at..]).is_some())
    }

    pub fn has(&self, kind: &str) -> bool {
        self.has_in(0..self.tokens.len(), kind)
    }

    /// Whether it has one of these unquoted words.
    pub fn says(&self, words: &str) -> bool {
        self.tokens.iter().any(|token| token.is(words))
    }

    /// How the words around a number limit it.
    pub fn bound(&self, item: &Item) -> Bound {
        let (before, after) = (&self.tokens[..item.span.start], &self.tokens[item.span.end..]);
        let leads =
            [("least", Bound::AtLeast), ("most", Bound::AtMost), ("above", Bound::Above), ("below", Bound::Below)];
        let lead = leads.iter().find(|lead| list(&format!("bound.{}", lead.0)).ends(before).is_some());
        let trails = [("or-more", Bound::AtLeast), ("or-less", Bound::AtMost)];
        let follows = |kind: &str| list(&format!("bound.{kind}")).find(&after[..after.len().min(4)]).is_some();
        lead.or(trails.iter().find(|trail| follows(trail.0))).map_or(Bound::Exactly, |found| found.1)
    }

    /// Whether an item may go unused: "one of them", "those two", and the nouns of a language that capitalises them.
    pub fn is_incidental(&self, item: &Item) -> bool {
        let before = item.span.start.checked_sub(1).map(|at| &self.tokens[at]);
        match item.form {
            Form::Number if self.tokens[item.span.start].is("one") => {
                !before.is_some_and(|word| word.is("exactly only just is has have than least most"))
            }
            Form::Number => before.is_some_and(|word| word.is("those these all both")),
            Form::Name => !self.is_english || item.text.chars().count() == 1 || self.tokens[item.span.end - 1].owns,
            Form::Cell(..) => {
                matches!(&*text::fold(&item.text), "yes" | "no" | "true" | "false" | "x" | "on" | "off" | "-" | "✓")
            }
            _ => false,
        }
    }
}

/// The number that a word is or starts with: "£20", "two", "four-star".
pub(crate) fn number(word: &str) -> Option<f64> {
    let whole = |word: &str| {
        let spelled = || {
            tokenize(word).first().filter(|token| token.is_word()).and_then(|token| list("cardinal").position(token))
        };
        let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|end| word.ends_with(end));
        let digits = text::amount(word).filter(|_| !is_ordinal && !word.starts_with(char::is_alphabetic));
        digits.map(|amount| amount.1).or_else(|| spelled().map(|n| n as f64))
    };
    whole(word).or_else(|| {
        word.split_once('-').filter(|parts| parts.1.chars().all(char::is_alphabetic)).and_then(|parts| whole(parts.0))
    })
}

/// The numbers in a text.
pub(crate) fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|c: char| c.is_whitespace() || "\"“”()[]/=#×".contains(c));
    words.filter_map(|word| number(word.trim_end_matches([',', '.', ':', ';', '!', '?']))).collect()
}
