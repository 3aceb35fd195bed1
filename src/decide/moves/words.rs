//! A step's words, and the links from them to the texts of a page.

use std::{cell::RefCell, collections::HashMap, ops::Range, rc::Rc};

use crate::{
    decide::{
        Said,
        phrase::{Class, Token, kinship, list, spell, terms},
        said::Form,
    },
    page::text,
};

/// Some of a step's tokens, as bits.
pub(super) type Mask = u128;

/// The longest stretch of unquoted words that can be a value.
const LONGEST_VALUE: usize = 9;
/// A longer text is prose, and is linked only by the quotations and names in it.
const LONGEST_NAME: usize = 14;

/// How many texts a cache holds before it starts afresh.
pub(super) const MOST_KEPT: usize = 50_000;

/// The word lists whose members the scorer treats alike.
const CLASSES: &str = "article personal actor auxiliary modal copula adverb negator vanish function perceive display \
    filler assert moving counting ordering exception qualifier naming describing intend attempt changing ordinal \
    preposition.near end.high end.low superlative \
    verb.click verb.double verb.right verb.hover verb.focus verb.check verb.uncheck verb.enable verb.disable \
    verb.toggle verb.type verb.append verb.prepend verb.fill verb.clear verb.choose verb.upload verb.drag verb.scroll \
    verb.open verb.expand verb.collapse verb.remember verb.wait verb.accept verb.dismiss verb.reload \
    intent.sign-in intent.sign-out intent.search intent.create intent.delete intent.edit intent.done intent.save intent.open \
    kind.button kind.link kind.field kind.toggle kind.select kind.tab kind.option kind.heading kind.image kind.cell \
    kind.record kind.collection kind.dialog kind.message kind.error kind.top kind.navigation kind.side kind.footer \
    kind.area state.checked state.unchecked state.enabled state.disabled state.selected state.empty state.required \
    bound.above bound.below bound.least bound.most confirmation trouble complaint";

/// A unit of meaning in the step, and the tokens that it is made of.
struct Term {
    text: String,
    mask: Mask,
    is_grammar: bool,
}

/// How a text of the page answers to some words of the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub mask: Mask,
    pub how: &'static str,
    /// How much of the page's text the step has, from 0 to 1.
    pub share: f32,
}

impl Link {
    /// By which the best of several is kept.
    pub fn strength(&self) -> f32 {
        let quoted = if self.how.starts_with('"') { 1.0 } else { 0.0 };
        self.share * (1.0 + quoted) + 0.2 * self.mask.count_ones() as f32
    }
}

/// Words that may be a value, as they are written.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub mask: Mask,
    pub text: String,
}

pub(super) struct Words<'a> {
    pub said: &'a Said,
    /// The sentence, and then its table and doc string as quotations.
    pub tokens: Vec<Token>,
    pub classes: Vec<Vec<&'static str>>,
    /// The tokens that are being decided on.
    pub all: Mask,
    /// What a move has to account for: quotations, numbers and the like, and then capitalised names.
    pub given: Mask,
    pub names: Mask,
    terms: Vec<Term>,
    links: RefCell<HashMap<String, Rc<[Link]>>>,
}

pub(super) fn bit(at: usize) -> Mask {
    1 << at
}

pub(super) fn stretch(span: Range<usize>) -> Mask {
    span.map(bit).sum()
}

pub(super) fn members(mask: Mask) -> impl DoubleEndedIterator<Item = usize> {
    (mask.trailing_zeros()..Mask::BITS - mask.leading_zeros())
        .map(|at| at as usize)
        .filter(move |&at| mask & bit(at) != 0)
}

pub(super) fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize
}

/// One past the last.
pub(super) fn end(mask: Mask) -> usize {
    (Mask::BITS - mask.leading_zeros()) as usize
}

/// A text's terms, each with whether it is only grammar. Pages repeat their texts, so these are kept.
pub(crate) fn terms_of(text: &str) -> Rc<[(String, bool)]> {
    type Known = HashMap<String, Rc<[(String, bool)]>>;
    thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if known.len() > MOST_KEPT {
            known.clear();
        }
        let read = || {
            let spaced = text.replace(['"', '.', ':', '(', ')', '\''], " ");
            let is_grammar = |term: &str| list("function").is(term) || list("auxiliary").is(term);
            terms(&spaced).into_iter().map(|term| (term.clone(), is_grammar(&term))).collect()
        };
        known.get(text).cloned().unwrap_or_else(|| known.entry(text.into()).or_insert_with(read).clone())
    })
}

/// As [`kinship`], but a word also stands for a longer one that it begins: "config", "configuration".
fn kin(a: &str, b: &str) -> f32 {
    let begins = |short: &str, long: &str| short.len() >= 5 && long.starts_with(short) && !long.contains(' ');
    let is_word = a.starts_with(char::is_alphabetic);
    if a == b {
        return 1.0;
    }
    match kinship(a, b) {
        0.0 if is_word && (begins(a, b) || begins(b, a)) => 0.7,
        kinship if kinship > 0.6 => kinship,
        _ => 0.0,
    }
}

impl<'a> Words<'a> {
    /// `None` for a step that is too long to be weighed.
    pub fn new(said: &'a Said) -> Option<Self> {
        let mut tokens = said.tokens.clone();
        let mark = |text: &str| Token::new(text, Class::Punctuation);
        for (label, value) in pairs(&said.table) {
            tokens.extend(label.into_iter().flat_map(|label| [Token::new(label, Class::Quoted), mark("=")]));
            tokens.extend([Token::new(value, Class::Quoted), mark(",")]);
        }
        let doc = said.items.iter().find(|item| item.form == Form::DocString);
        tokens.extend(doc.map(|item| Token::new(&item.text, Class::Quoted)));
        if tokens.len() >= Mask::BITS as usize {
            return None;
        }
        let of = |test: &dyn Fn(Form) -> bool| -> Mask {
            let items = said.items.iter().filter(|item| test(item.form) && !said.is_incidental(item));
            items.map(|item| stretch(item.span.clone())).fold(0, |all, own| all | own)
        };
        let quoted: Mask = (0..tokens.len()).filter(|&at| tokens[at].is_quoted()).map(bit).sum();
        let owners: Mask =
            (0..tokens.len()).filter(|&at| tokens[at].owns && tokens[at].is_capitalised()).map(bit).sum();
        let (given, names) =
            (quoted | of(&|form| form != Form::Name), (of(&|form| form == Form::Name) | owners) & !quoted);
        Some(Self {
            said,
            classes: classes(&tokens, given, names),
            all: stretch(0..tokens.len()),
            given,
            names,
            terms: step_terms(&tokens),
            links: RefCell::default(),
            tokens,
        })
    }

    /// Whether one of these tokens is of a class.
    pub fn has(&self, mask: Mask, class: &str) -> bool {
        members(mask & self.all).any(|at| self.classes[at].contains(&class))
    }

    pub fn of_class(&self, class: &str) -> Mask {
        members(self.all).filter(|&at| self.classes[at].contains(&class)).map(bit).sum()
    }

    pub fn spell(&self, mask: Mask) -> String {
        let owned = |at: usize| {
            let token = &self.tokens[at];
            let is_inner = token.owns && at + 1 < end(mask);
            Token { text: if is_inner { format!("{}'s", token.text) } else { token.text.clone() }, ..token.clone() }
        };
        spell(&members(mask).map(owned).collect::<Vec<_>>())
    }

    /// Every way in which the step can be speaking of this text, best first.
    pub fn links(&self, text: &str) -> impl Iterator<Item = Link> + use<> {
        let known = self.links.borrow().get(text).cloned();
        let links = known.unwrap_or_else(|| {
            let mut links: Vec<Link> = self.quoted_links(text).into_iter().chain(self.plain_links(text)).collect();
            links.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
            self.links.borrow_mut().entry(text.into()).or_insert(links.into()).clone()
        });
        let all = self.all;
        (0..links.len()).map(move |n| links[n]).filter(move |link| link.mask & !all == 0)
    }

    fn quoted_links(&self, text: &str) -> Vec<Link> {
        let link = |at: usize| {
            let token = &self.tokens[at];
            let found = |how, share| Some(Link { mask: bit(at), how, share });
            if text::bare(&text::fold(text)) == text::bare(&token.low) {
                return found("\"exact", 1.0);
            }
            let (own, said) = (terms_of(text), terms_of(&token.text));
            let least = |these: &[(String, bool)], among: &[(String, bool)]| {
                let best = |term: &(String, bool)| among.iter().map(|other| kin(&term.0, &other.0)).fold(0.0, f32::max);
                these.iter().map(best).reduce(f32::min).unwrap_or(0.0)
            };
            let (inside, around) = (least(&said, &own), least(&own, &said));
            let share = said.len() as f32 / own.len().max(1) as f32;
            let has_it = || text::mentions(text, &token.text);
            let only_counts = || own.iter().all(|term| said.contains(term) || !term.0.contains(char::is_alphabetic));
            match () {
                () if inside == 1.0 && around == 1.0 => found("\"stems", 0.95),
                () if inside == 1.0 && has_it() && only_counts() => found("\"counted", 0.9),
                () if inside == 1.0 && has_it() => found("\"inside", share.min(0.8)),
                () if inside > 0.0 && around > 0.0 => found("\"synonym", 0.6),
                () if around == 1.0 => found("\"short", 0.5 / share),
                () => None,
            }
        };
        (0..self.tokens.len()).filter(|&at| self.tokens[at].is_quoted() && !text.is_empty()).filter_map(link).collect()
    }

    fn plain_links(&self, text: &str) -> Vec<Link> {
        let own = terms_of(text);
        let weight = |n: usize| match &own[n] {
            (_, true) => 0.3,
            (term, _) if !term.contains(char::is_alphabetic) && own.len() > 1 => 0.3,
            _ => 1.0,
        };
        let total: f32 = (0..own.len()).map(weight).sum();
        let mut links: Vec<Link> = Vec::new();
        for start in 0..self.terms.len() {
            let (mut mask, mut used, mut sum, mut least, mut is_telling) = (0, Vec::new(), 0.0, 1.0, false);
            let mut last = 0;
            for term in &self.terms[start..] {
                let fits = (0..own.len()).filter(|n| !used.contains(n)).map(|n| (kin(&term.text, &own[n].0), n));
                // One token may have several terms, as "first_name" has.
                let is_free = term.mask & mask == 0 || term.mask == last && last.count_ones() == 1;
                let best = fits.filter(|fit| fit.0 > 0.0 && is_free).reduce(|a, b| if b.0 > a.0 { b } else { a });
                match best {
                    _ if mask != 0 && first(term.mask) > end(mask) + 2 => break,
                    Some((fit, n)) => {
                        (mask, sum, least) = (mask | term.mask, sum + fit * weight(n), fit.min(least));
                        is_telling |= !term.is_grammar;
                        used.push(n);
                        last = term.mask;
                    }
                    None if mask == 0 => break,
                    None => {}
                }
            }
            let is_whole = used.len() == own.len();
            let is_known = links.iter().any(|link| link.mask & mask == mask && link.share >= sum / total);
            let is_prose = own.len() > LONGEST_NAME && mask & (self.given | self.names) == 0;
            // INV-301 is not INV-306.
            let is_compound = |&at: &usize| {
                self.given & bit(at) != 0 || self.tokens[at].text.contains('-') && self.tokens[at].text.len() > 8
            };
            let is_cut = members(mask).filter(is_compound).any(|at| {
                terms_of(&self.tokens[at].text).iter().any(|term| own.iter().all(|other| kin(&term.0, &other.0) < 1.0))
            });
            if mask == 0 || is_cut || !is_telling && !is_whole || is_known || is_prose {
                continue;
            }
            let is_verbatim =
                || text::bare(&text::fold(text)) == text::fold(&self.spell(stretch(first(mask)..end(mask))));
            let how = match (is_whole, least == 1.0) {
                (true, true) if is_verbatim() => "exact",
                (true, true) => "stems",
                (true, false) => "synonym",
                (false, true) if mask & (self.given | self.names) != 0 => "name",
                (false, true) => "part",
                (false, false) => "vague",
            };
            let mask = if how == "exact" { stretch(first(mask)..end(mask)) } else { mask };
            links.push(Link { mask, how, share: sum / total });
        }
        links
    }

    /// The tokens that have a word of this text, wherever they stand.
    pub fn shared_with(&self, text: &str) -> Mask {
        let own = terms_of(text);
        let is_own = |term: &Term| own.iter().any(|other| kin(&term.text, &other.0) > 0.0);
        // All the parts of "order-form" are needed.
        let parts = |term: &Term| terms_of(&self.tokens[first(term.mask)].text);
        let is_whole = |term: &Term| {
            term.mask.count_ones() > 1
                || parts(term).iter().all(|part| own.iter().any(|other| kin(&part.0, &other.0) > 0.0))
        };
        let is_shared = |term: &&Term| !term.is_grammar && is_own(term) && is_whole(term);
        let quoted = self.links(text).filter(|link| matches!(link.how, "\"exact" | "\"inside" | "\"counted"));
        let masks = self.terms.iter().filter(is_shared).map(|term| term.mask).chain(quoted.map(|link| link.mask));
        masks.fold(0, |all, own| all | own) & self.all
    }

    /// What may be a value, by the step's words alone.
    pub fn spans(&self) -> Vec<Span> {
        let cuts_an_item = |at: usize| self.said.items.iter().any(|item| item.span.start < at && at < item.span.end);
        let is_edge = |at: usize| {
            let token = &self.tokens[at];
            token.is_word()
                && (token.text.contains(char::is_alphanumeric) || token.text == "/")
                && (!token.is_grammar() || token.is_capitalised() && at > 0)
        };
        let mut masks: Vec<Mask> = members(self.all).filter(|&at| self.tokens[at].is_quoted()).map(bit).collect();
        for from in members(self.all).filter(|&at| is_edge(at) && !cuts_an_item(at)) {
            let plain = (from..self.tokens.len()).take_while(|&at| {
                !self.tokens[at].is_quoted() && self.all & bit(at) != 0 && !self.tokens[at].is("= -> ;")
            });
            let ends = plain.take(LONGEST_VALUE).filter(|&at| is_edge(at) && !cuts_an_item(at + 1));
            let closes = |last: usize| {
                let is_open = (from..=last).any(|at| self.tokens[at].text.contains('('));
                self.tokens.get(last + 1).is_some_and(|mark| mark.is("! ?") || is_open && mark.is(")"))
            };
            masks.extend(ends.map(|last| stretch(from..last + 1 + usize::from(closes(last)))));
        }
        let describes = |mask: Mask| {
            let is_a_day = members(mask).any(|at| self.tokens[at].is("today tomorrow yesterday"));
            let is_of_the_sentence = members(mask).all(|at| {
                ["filler", "perceive", "display", "negator", "vanish", "actor", "assert"]
                    .iter()
                    .any(|class| self.has(bit(at), class))
            });
            is_a_day || mask & (self.given | self.names) == 0 && (self.has(mask, "describing") || is_of_the_sentence)
        };
        masks.into_iter().filter(|&mask| !describes(mask)).map(|mask| Span { mask, text: self.spell(mask) }).collect()
    }
}

/// A table as labels and values: down two columns, or else along one row under its headings.
fn pairs(table: &[Vec<String>]) -> Vec<(Option<&String>, &String)> {
    let is_heading = |row: &&Vec<String>| matches!(&*text::fold(&row[1]), "value" | "values");
    match table {
        [headings, values] if headings.len() > 2 => headings.iter().map(Some).zip(values).collect(),
        _ if table.iter().all(|row| row.len() == 2) => {
            table.iter().filter(|row| !is_heading(row)).map(|row| (Some(&row[0]), &row[1])).collect()
        }
        _ => table.iter().flatten().map(|cell| (None, cell)).collect(),
    }
}

fn classes(tokens: &[Token], given: Mask, names: Mask) -> Vec<Vec<&'static str>> {
    let mut all: Vec<Vec<&'static str>> = vec![Vec::new(); tokens.len()];
    for at in 0..tokens.len() {
        let token = &tokens[at];
        all[at].extend(match () {
            () if token.is_quoted() => Some("QUOTE"),
            () if !token.text.contains(char::is_alphanumeric) && token.text != "/" => Some("MARK"),
            () if given & bit(at) != 0 && crate::decide::said::number(&token.text).is_some() => Some("NUMBER"),
            () if given & bit(at) != 0 => Some("LITERAL"),
            () if names & bit(at) != 0 => Some("NAME"),
            () if token.is_capitalised() => Some("CAPITAL"),
            () => None,
        });
        for class in CLASSES.split_whitespace() {
            for own in &mut all[at..at + list(class).starts(&tokens[at..]).unwrap_or(0)] {
                own.extend((!own.contains(&class)).then_some(class));
            }
        }
        if all[at].is_empty() {
            all[at].push(if token.low.ends_with("ed") { "UNKNOWN-ed" } else { "UNKNOWN" });
        }
    }
    all
}

/// Each unquoted word's terms, and those that two or three words make together, as "log in" and "user name" do.
fn step_terms(tokens: &[Token]) -> Vec<Term> {
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !token.is_quoted()) {
        for length in [3, 2] {
            let words = tokens.get(at..at + length).filter(|words| words.iter().all(Token::is_word));
            let whole =
                words.map(|words| terms(&spell(words))).filter(|found| found.len() == 1 && found[0].contains(' '));
            let pair = words.filter(|words| length == 2 && !words[0].is_grammar() && !words[1].is_grammar());
            let solid = pair.map(|words| Token::new(&format!("{}{}", words[0].low, words[1].low), Class::Word).stem);
            let texts = whole.into_iter().flatten().chain(solid);
            all.extend(texts.map(|text| Term { text, mask: stretch(at..at + length), is_grammar: false }));
        }
        let is_grammar = token.is_grammar() && !(token.is_capitalised() && at > 0);
        if token.is_word() && !list("article").has(token) {
            all.extend(terms_of(&token.text).iter().map(|term| Term {
                text: term.0.clone(),
                mask: bit(at),
                is_grammar,
            }));
        }
    }
    all
}
