//! The figures that a page states, each with the words that say what it counts: "3 open", "Reviews: 2".

use super::{
    ClaimContext, Draft,
    tally::Tally,
    words::{has_digit, has_kin},
};
use crate::{
    agent::view::{collection, landmarks, neighbours},
    decide::phrase::{kinship, terms, tokenize},
    page::{Expect, text},
};

#[derive(Debug)]
pub(super) struct Figure {
    pub value: String,
    /// The terms of the words that go with it.
    pub beside: Vec<String>,
    /// It and those words, as the line has them.
    pub phrase: String,
}

fn core(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && !text::is_currency(c) && c != '%')
}

fn is_figure(word: &str) -> bool {
    text::amount(core(word)).is_some()
}

fn is_content(word: &str) -> bool {
    !is_figure(word) && tokenize(core(word)).first().is_some_and(|token| !token.is_grammar())
}

/// In "open: 2 closed: 3" each label comes first, and in "2 open 3 closed" each figure does.
pub(super) fn figures(line: &str) -> Vec<Figure> {
    let words: Vec<&str> = line.split(' ').collect();
    let ends_part = |word: &&str| word.ends_with([',', ';', ')', '.']) || *word == "and" || core(word).is_empty();
    let mut found = Vec::new();
    for part in words.split_inclusive(|word| *word != ":" && ends_part(word)) {
        let Some(last) = part.iter().rposition(|word| *word != "and" && !core(word).is_empty()) else { continue };
        let labels_lead = is_figure(part[last]) && !is_figure(part[0]);
        for at in (0..part.len()).filter(|&at| is_figure(part[at])) {
            let labelled = at > 0 && (labels_lead || part[at - 1].ends_with(':'));
            let span = if labelled {
                part[..at].iter().rposition(|word| is_figure(word)).map_or(0, |before| before + 1)..at + 1
            } else {
                // A capital after the first word starts something else on the same line.
                let continues = |&(n, word): &(usize, &&str)| {
                    is_content(word)
                        && (n == 0
                            || !word.starts_with(char::is_uppercase)
                            || part[at + 1].starts_with(char::is_uppercase))
                };
                at..at + 1 + part[at + 1..].iter().enumerate().take_while(continues).count()
            };
            let content: Vec<&str> = part[span.clone()].iter().copied().filter(|word| is_content(word)).collect();
            // In "3 of 5 selected", it is the 3 that are.
            let is_whole = at > 1 && part[at - 1] == "of" && content.iter().any(|word| core(word).ends_with("ed"));
            let phrase = part[span].join(" ");
            found.push(Figure {
                value: core(part[at]).into(),
                beside: if is_whole || content.is_empty() { Vec::new() } else { terms(&content.join(" ")) },
                phrase: match phrase.trim_end_matches(['.', ',', ';']) {
                    phrase if phrase.contains('(') && phrase.contains(')') => phrase.into(),
                    phrase => phrase.trim_matches(['(', ')']).into(),
                },
            });
        }
    }
    found
}

/// Whether a line gives one of `said` to another figure than `value`, as "2 open, 3 closed" does with "3 open".
pub(super) fn belongs_to_another(line: &str, values: &[&str], said: &[String], plurals: &[String]) -> bool {
    let (own, others): (Vec<Figure>, Vec<Figure>) =
        figures(line).into_iter().partition(|figure| values.iter().any(|value| text::same_value(value, &figure.value)));
    let has = |figures: &[Figure], term: &String| figures.iter().any(|figure| has_kin(term, &figure.beside));
    // The noun for all of them may stand with the total alone.
    let named = said.iter().any(|term| has(&own, term));
    !own.is_empty()
        && said.iter().any(|term| has(&others, term) && !has(&own, term) && !(named && plurals.contains(term)))
}

/// The page's own figure for what a claim counts. Only its words pick it, never its value.
pub(super) fn stated_count(context: &ClaimContext, tally: &Tally, number: usize) -> Option<Draft> {
    let (view, page) = (context.view, context.page);
    let lines = page.lines(0).into_iter().filter(|(at, line)| {
        let tells = context.claim.reported || !collection::is_message(view, *at) || line.len() < 24;
        line.len() < 200 && tells && has_digit(line)
    });
    let mut found: Vec<((usize, usize), usize, Figure)> = Vec::new();
    for (at, line) in lines {
        for figure in figures(&line) {
            let rank = counts(context, tally, &figure, at, &line).zip(closeness(context, tally, at));
            found.extend(rank.map(|(words, closeness)| ((closeness, words), at, figure)));
        }
    }
    let best = found.iter().map(|one| one.0).max()?;
    found.retain(|one| one.0 == best);
    let (_, at, figure) = found.first().filter(|first| found.iter().all(|other| other.2.value == first.2.value))?;
    if !text::same_value(&figure.value, &number.to_string()) {
        return Some(Draft::Untrue(format!("the page says \"{}\", expected {number}", figure.phrase)));
    }
    let mut records = page.ancestors(*at).filter(|&outer| page.nodes[outer].is_record());
    let scope = records.find_map(|record| landmarks::record_named(view, record, &tally.names));
    let names = tally.names.iter().map(|name| Expect::Text { head: context.exact(name), scope: scope.clone() });
    let stated = Expect::Text { head: context.exact(&figure.phrase), scope: scope.clone() };
    Some(Draft::Checks(std::iter::once(stated).chain(names).collect()))
}

/// How well a figure's words fit the claim's, if they leave none of either unexplained.
fn counts(context: &ClaimContext, tally: &Tally, figure: &Figure, at: usize, line: &str) -> Option<usize> {
    let view = context.view;
    let own: Vec<&String> = tally.words.iter().chain(&tally.others).map(|word| &word.stem).collect();
    let beside = |term: &String| has_kin(term, &figure.beside);
    let matched = own.iter().filter(|term| beside(term)).count();
    let neutral =
        |term: &String| has_kin(term, &terms("item result total found available number match count record entry icon"));
    let adds_nothing =
        figure.beside.iter().all(|term| own.iter().any(|word| kinship(word, term) > 0.7) || neutral(term));
    let in_table = landmarks::record_around(view, at).is_some_and(|row| !context.page.columns(row).is_empty());
    // "Record count: 40" is the total of whatever the page lists.
    let totals = context.claim.says("total altogether") && tally.words.len() == 1 && !figure.beside.is_empty();
    if matched == 0 && totals && adds_nothing && !in_table {
        return Some(0);
    }
    if matched == 0 || !adds_nothing || in_table || !has_digit(&figure.value) {
        return None;
    }
    let around = [view.surroundings(at), terms(&view.topic()), terms(line)].concat();
    let modifiers = &tally.words[..tally.words.len().saturating_sub(1)];
    let explained = |term: &&String| {
        let implied = has_kin(term, &around) || neutral(term);
        let speaker = context.claim.reported && context.claim.subject.iter().any(|word| word.stem == **term);
        beside(term) || implied && !modifiers.iter().any(|word| word.stem == **term) || speaker || *term == "go"
    };
    own.iter().all(explained).then(|| matched * 2 + usize::from(!view.is_chrome(at)))
}

/// How small a box a figure shares with the things that the claim names. `None` if they are in another record.
fn closeness(context: &ClaimContext, tally: &Tally, at: usize) -> Option<usize> {
    let page = context.page;
    // The things that a count includes have figures of their own, which are about something else.
    if context.claim.says("including") {
        return neighbours::datum(context.view, at).is_none().then_some(0);
    }
    let shared = |name: &String| {
        let spots = landmarks::places_of(context.view, 0, name).into_iter().filter(|&spot| !page.separated(spot, at));
        spots.map(|spot| usize::from(page.nodes[page.common(spot, at)].depth)).max()
    };
    tally.names.iter().map(shared).min().unwrap_or(Some(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_keeps_its_own_words() {
        let phrases = |line: &str| figures(line).into_iter().map(|figure| figure.phrase).collect::<Vec<_>>();
        assert_eq!(phrases("Seats: 5 - taken: 2 - free: 3"), ["Seats: 5", "taken: 2", "free: 3"]);
        assert_eq!(phrases("2 taken 3 free"), ["2 taken", "3 free"]);
        assert_eq!(phrases("Taken 2 Free 3"), ["Taken 2", "Free 3"]);
        assert_eq!(phrases("Inbox (4)"), ["Inbox (4)"]);
        assert_eq!(phrases("Query (4 matches) in 2 ms."), ["(4 matches)", "2 ms"]);
    }

    #[test]
    fn a_word_is_not_borrowed_from_the_next_figure() {
        let strays =
            |value, words| belongs_to_another("Seats: 5, taken: 2, free: 3", &[value], &terms(words), &terms("seats"));
        assert!(strays("3", "taken seats") && strays("5", "free seats") && strays("2", "seats"));
        assert!(!strays("3", "free seats") && !strays("5", "seats"));
    }
}
