//! How well a step's words fit what a node is called.

use std::cell::OnceCell;

use super::SURE;
use crate::{
    agent::{
        View,
        view::{Name, landmarks, neighbours},
    },
    decide::phrase::{Phrase, Reading, Token, best_kin, list, opposed, terms},
    page::{Flag, text},
};

/// How well two texts' terms agree, up to 0.95. `around` may account for words that `have` lacks.
pub(crate) fn fit(wanted: &[String], have: &[String], around: &[String]) -> f32 {
    let is_number = |term: &String| term.contains(|c: char| c.is_ascii_digit());
    let counts = |term: &&String| best_kin(term, wanted) > 0.0 || !(is_number(term) || list("politeness").is(term));
    let kept: Vec<String> = have.iter().filter(counts).cloned().collect();
    if wanted.is_empty()
        || kept.is_empty()
        || opposed(wanted, have)
        || wanted.iter().any(|term| is_number(term) && best_kin(term, have) < 1.0)
    {
        return 0.0;
    }
    if wanted.concat() == kept.concat() {
        return if kept.len() == have.len() { 0.95 } else { 0.92 };
    }
    let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len() as f32;
    let theirs = mean(kept.iter().map(|term| best_kin(term, wanted)).collect());
    let ours = mean(wanted.iter().map(|term| best_kin(term, &kept).max(0.5 * best_kin(term, around))).collect());
    let share = 0.58 * ours + 0.33 * theirs;
    // A name that starts with the very words beats one that only means the same.
    match () {
        () if theirs == 0.0 => 0.0,
        () if kept.starts_with(wanted) => share.max(SURE + 0.08),
        () if wanted.iter().all(|term| best_kin(term, &kept) < 1.0) && share > SURE => SURE + (share - SURE) / 2.0,
        () => share,
    }
}

/// How well a quoted label fits a name. It must be there letter for letter.
pub(crate) fn label_fit(label: &str, name: &str, name_terms: &[String]) -> f32 {
    let (wanted, have) = (text::fold(text::bare(label)), text::fold(name));
    if wanted == have {
        return if text::bare(label) == name { 1.0 } else { 0.98 };
    }
    let own = terms(label);
    let loose = fit(&own, name_terms, &[]);
    if !wanted.contains(char::is_alphanumeric) || wanted == "x" {
        // A symbol is a word of the name, or a picture of one. It is not the dots that end "Save as…".
        let stands_alone = have.split(' ').any(|word| word == wanted);
        return if stands_alone || loose > 0.0 { loose.clamp(SURE + 0.15, 0.9) } else { 0.0 };
    }
    if loose >= 0.92 {
        // The stem of "Books" is that of "Book", which may well be another control.
        return loose.clamp(SURE + 0.05, 0.9);
    }
    // Neither "Don't save" nor "Undo save" is a longer name for "Save".
    let is_reversed = |start: usize| text::is_negated(&have, start) || list("reversing").is(have[..start].trim());
    match text::occurrences(&have, &wanted).first().filter(|span| !is_reversed(span.start)) {
        Some(span) => {
            SURE + 0.02 + 0.2 * wanted.len() as f32 / have.len() as f32 + if span.start == 0 { 0.03 } else { 0.0 }
        }
        None => loose.min(SURE - 0.05),
    }
}

/// Whether each has a word that the other lacks, as "Add new user" and "Add new group" do.
fn clash(wanted: &[String], have: &[String], around: &[String]) -> bool {
    let tells = |term: &&String| !["function", "filler", "politeness"].iter().any(|name| list(name).is(term));
    let is_lacking = |term: &String| best_kin(term, have) == 0.0 && best_kin(term, around) == 0.0;
    let is_extra = |term: &String| best_kin(term, wanted) == 0.0 && !term.contains(|c: char| c.is_ascii_digit());
    wanted.iter().filter(tells).any(is_lacking) && have.iter().filter(tells).any(is_extra)
}

/// A phrase's terms, worked out once for all candidates.
pub(crate) struct Wanted<'a> {
    pub phrase: &'a Phrase,
    pub words: Vec<String>,
    with_noun: Vec<String>,
    /// The terms of the row or region that the step names, which a control's name may repeat: "Remove Tea".
    placed: Vec<String>,
    /// Where on the page each of its words stands.
    spots: Vec<OnceCell<Vec<usize>>>,
}

impl<'a> Wanted<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let phrase = &reading.head;
        Self {
            phrase,
            words: phrase.terms(),
            with_noun: if phrase.noun.is_empty() { Vec::new() } else { phrase.terms_with_noun() },
            placed: reading.places.iter().flat_map(|place| terms(&place.1.whole)).collect(),
            spots: vec![OnceCell::new(); phrase.words.len()],
        }
    }

    /// Whether the phrase gives no name: "the field", "its text".
    pub fn is_unnamed(&self) -> bool {
        self.phrase.quoted.is_empty()
            && self.words.iter().all(|term| list("filler").is(term) || list("kind.field").is(term))
            && !self.phrase.words.iter().any(Token::is_capitalised)
    }

    fn fit_of(&self, name: &Name, around: &[String]) -> f32 {
        let is_own = |term: &&String| !self.placed.contains(term) || self.words.contains(term);
        let own: Vec<String> = name.terms.iter().filter(is_own).cloned().collect();
        let best = fit(&self.words, &own, around).max(fit(&self.with_noun, &name.terms, &[]) - 0.05);
        if (SURE..0.85).contains(&best) && clash(&self.words, &own, around) { SURE - 0.05 } else { best }
    }
}

/// How well a phrase fits the best of a node's names.
pub(super) fn name_fit(view: &View, wanted: &Wanted, at: usize) -> f32 {
    let (phrase, node) = (wanted.phrase, view.node(at));
    let best =
        |fit: &dyn Fn(&Name) -> f32| view.names(at).iter().map(|name| name.trust * fit(name)).fold(0.0, f32::max);
    let as_label = |label: &str| best(&|name| label_fit(label, &name.text, &name.terms));
    let as_words = || {
        let around = if wanted.words.len() > 1 { view.surroundings(at) } else { Vec::new() };
        let whole = Some(as_label(&phrase.whole)).filter(|&whole| whole >= 0.9);
        best(&|name| wanted.fit_of(name, &around)).max(whole.unwrap_or(0.0))
    };
    match phrase.quoted.first() {
        Some(label) if label.contains(char::is_alphanumeric) || wanted.words.is_empty() => as_label(label),
        // A symbol is often only a picture of what the words say.
        Some(symbol) => as_label(symbol).max(as_words()),
        None => {
            let holds_a_value = node.is_field() || node.is_file() || node.is_toggle();
            let of_kind = phrase.kinds.iter().any(|&kind| node.is_a(kind)) || phrase.kinds.is_empty() && holds_a_value;
            // "the submit button" is whichever one submits the form.
            let submits = node.is(Flag::Submit) && !view.is_chrome(at) && wanted.words == ["submit"];
            // "the page text" is in the editor, and not in a line beside it.
            let says_text = phrase.words.iter().any(|word| word.is("text content contents"));
            let is_the_text = says_text && matches!(node.kind.as_str(), "textarea" | "editor");
            let unnamed = SURE + if is_the_text { 0.2 } else { 0.1 };
            // "the pencil" is one of the many words in an icon's classes.
            let is_pictured = node.is_pressable()
                && !wanted.words.is_empty()
                && view.page.text(at).is_empty()
                && wanted.words.iter().all(|word| terms(&node.marks).contains(word));
            as_words().max(if is_pictured || wanted.is_unnamed() && of_kind || submits { unnamed } else { 0.0 })
        }
    }
}

/// Whether the phrase says something that this node does not answer to, and that points to another:
/// a second quotation, the name of another record or section, or another action.
pub(in crate::agent) fn is_ruled_out(view: &View, wanted: &Wanted, at: usize) -> bool {
    let (page, phrase) = (view.page, wanted.phrase);
    if phrase.quoted.len() + phrase.words.len() < 2 {
        return false;
    }
    let record = neighbours::datum(view, at);
    let names: Vec<String> = view.names(at).iter().flat_map(|name| name.terms.clone()).collect();
    let is_named = |words: &str| terms(words).iter().all(|term| best_kin(term, &names) > 0.0);
    let is_around = |words: &str| {
        record.is_some_and(|record| text::mentions(&page.shown(record), words))
            || terms(words).iter().all(|term| best_kin(term, &view.surroundings(at)) > 0.0)
    };
    let points_away = |(word, spots): (&Token, &OnceCell<Vec<usize>>)| {
        if word.is_grammar() || is_named(&word.text) {
            return false;
        }
        let spots = spots.get_or_init(|| landmarks::places_of(view, 0, &word.text)).iter().copied();
        if record.is_none() {
            // "the billing phone", where only the section on delivery has one.
            let headings: Vec<usize> = spots.filter_map(|spot| landmarks::heading_around(view.page, spot)).collect();
            let is_elsewhere = headings.iter().all(|&heading| landmarks::is_in_another_section(view, heading, at));
            return view.node(at).is_field() && !headings.is_empty() && is_elsewhere;
        }
        let is_a_name = (word.is_capitalised() || word.is_literal())
            && !["field", "filler", "belonging"].iter().any(|name| list(name).has(word));
        let is_whole =
            |spot: usize| text::fold(&view.node(spot).name) == word.low && !landmarks::heads_a_column(view.page, spot);
        let names_another = spots.clone().any(|spot| is_whole(spot) && page.separated(at, spot));
        let is_an_intent = (list("intent.delete").has(word) || word.is("edit")) && !view.node(at).is_field();
        is_an_intent || (is_a_name || names_another) && !is_around(&word.text)
    };
    phrase.quoted.iter().skip(1).any(|quoted| !is_named(quoted) && !is_around(quoted))
        || phrase.words.iter().zip(&wanted.spots).any(points_away)
}
