//! Whether a text of a reply stands for an item of a step.

use super::Audit;
use crate::{
    decide::{
        phrase::{best_kin, opposed, terms, tokenize},
        said::{Form, Item, number, numbers},
    },
    page::{Notation, Snapshot, Template, date, quote, text},
};

/// Whether `shown` gives all of an item, in this spelling or in another of the same number, day or address.
pub(super) fn gives(shown: &str, item: &Item, notation: Notation) -> bool {
    let stated = item.text.as_str();
    if item.form == Form::Number {
        let value = number(stated);
        return numbers(shown).into_iter().any(|own| Some(own) == value) || notation.shows(shown, stated);
    }
    let address = |text: &str| {
        let path =
            url::Url::parse(text).map_or_else(|_| text.to_owned(), |url| url[url::Position::BeforePath..].to_owned());
        text::fold(&percent_encoding::percent_decode_str(&path).decode_utf8_lossy()).trim_matches('/').to_owned()
    };
    let is_amount = text::amount(stated).is_some();
    text::mentions(shown, text::bare(stated).trim_end_matches(['.', '!']))
        || text::mentions(shown, stated)
        || is_amount && (notation.shows(shown, stated) || shown.split(' ').any(|word| notation.shows(word, stated)))
        || date::same(shown, stated)
        || stated.contains('/') && shown.contains('/') && address(shown) == address(stated)
        || item.form != Form::Quote && !is_amount && is_run_of(&terms(stated), &terms(shown))
}

/// Whether these texts give an item between them: each line of a doc string, each part of a name or a path.
pub(super) fn give(all: &[String], item: &Item, notation: Notation) -> bool {
    let given =
        |text: &str| all.iter().any(|shown| gives(shown, &Item { text: text.into(), ..item.clone() }, notation));
    let parts: Vec<&str> = match item.form {
        Form::DocString => {
            item.text.lines().map(|line| line.trim_matches(|c: char| "-*#>".contains(c) || c.is_whitespace())).collect()
        }
        Form::Name => item.text.split(' ').collect(),
        Form::Cell(..) => item.text.split([',', ';']).map(str::trim).collect(),
        Form::Literal if !item.text.starts_with('/') => item.text.split('/').collect(),
        _ => Vec::new(),
    };
    given(&item.text) || !parts.is_empty() && parts.into_iter().filter(|part| !part.is_empty()).all(given)
}

pub(super) fn is_run_of(run: &[String], all: &[String]) -> bool {
    !run.is_empty() && all.windows(run.len()).any(|window| window == run)
}

/// Whether a label on a page can be what a step calls `said`: the same words, a synonym, or an abbreviation.
pub(crate) fn resembles(label: &str, said: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let (own, other) = (content(label), content(said));
    let shortens = |short: &str, long: &str| {
        let mut letters = long.chars();
        (2..=4).contains(&short.len())
            && short.len() * 5 <= long.len() * 3
            && short.chars().next() == long.chars().next()
            && short.chars().all(|letter| letters.any(|own| own == letter))
    };
    let abbreviates = |a: &str, b: &str| {
        let (a, b) = (text::fold(a), text::fold(b));
        let initials: String = b.split(' ').filter_map(|word| word.chars().next()).collect();
        let a = a.trim_matches(|c: char| !c.is_alphanumeric());
        a.len() > 1 && a == initials || a.split([' ', '.']).any(|short| b.split(' ').any(|long| shortens(short, long)))
    };
    let within = |a: &[String], b: &[String]| !a.is_empty() && a.iter().all(|term| best_kin(term, b) > 0.7);
    (digits(said).is_empty() || digits(label) == digits(said))
        && !opposed(&own, &other)
        && (within(&own, &other) || within(&other, &own) || abbreviates(label, said))
}

/// The terms of a text, less articles, prepositions and the like.
pub(super) fn content(text: &str) -> Vec<String> {
    let all = terms(text);
    let grammar: Vec<String> =
        tokenize(&text.replace('"', " ")).into_iter().filter(|it| it.is_grammar()).map(|it| it.stem).collect();
    let telling: Vec<String> = all.iter().filter(|term| !grammar.contains(term)).cloned().collect();
    if telling.is_empty() { all } else { telling }
}

/// Whether a page shows these words, as text or as a name.
pub(super) fn is_on(page: &Snapshot, words: &str) -> bool {
    text::mentions(&page.text(0), words)
        || page.all(0, |node| !node.is_text() && text::mentions(&node.name, words)).next().is_some()
}

impl Audit<'_> {
    /// A template as it reads now, and as it is written, where a step may name a secret or a remembered value.
    pub(super) fn spellings<'t>(&self, templates: impl IntoIterator<Item = &'t Template>) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        for template in templates {
            all.extend(template.expand(self.memory));
            if all.last().is_none_or(|last| last != template.source()) {
                all.extend([template.source().replace(['{', '}'], ""), template.source().into()]);
            }
        }
        all
    }

    /// Whether the step has a word that is akin to one of these.
    pub(super) fn alludes_to(&self, words: &str) -> bool {
        let said = terms(&self.said.whole);
        content(words).iter().any(|term| best_kin(term, &said) > 0.7)
    }

    /// Whether the step has all of these words, in any form.
    pub(super) fn spells_out(&self, words: &str) -> bool {
        let (said, stated) = (terms(&self.said.whole), numbers(&self.said.whole));
        let is_said = |term: &String| said.contains(term) || number(term).is_some_and(|value| stated.contains(&value));
        text::mentions(&self.said.whole, words)
            || content(&words.replace("{*}", " ").replace("{#}", " ")).iter().all(is_said)
    }

    /// Whether an item is only who acts, or the heading of a table's column or row. `used` has the reply's values.
    pub(super) fn may_go_unused(&self, item: &Item, used: &[String], page: &Snapshot) -> bool {
        let table = &self.said.table;
        let is_used = |r: usize, c: usize| {
            let cell = table.get(r).and_then(|row| row.get(c));
            cell.is_some_and(|cell| used.iter().any(|value| text::mentions(value, cell)))
        };
        let is_actor = || {
            let opens = |said: &crate::decide::Said| {
                said.tokens.first().is_some_and(|first| first.text == item.text && !first.is_quoted())
            };
            self.earlier.iter().any(opens) || self.people.iter().any(|name| text::mentions(name, &item.text))
        };
        self.said.is_incidental(item)
            || match item.form {
                Form::Name => is_actor(),
                Form::Cell(r, c) => {
                    let is_word =
                        item.text.split(' ').count() <= 3 && !item.text.contains(|c: char| c.is_ascii_digit());
                    let is_foreign = |value: &String| !value.is_empty() && !self.spells_out(value);
                    let heads = match table[0].len() {
                        1 => {
                            let is_column = page
                                .all(0, |node| node.role == "columnheader" || node.is_field())
                                .any(|at| resembles(&page.nodes[at].name, &item.text));
                            r == 0
                                && table.len() > 1
                                && (is_column
                                    || !item.text.contains(' ')
                                        && !is_on(page, &item.text)
                                        && !used.iter().any(is_foreign))
                        }
                        2 if !is_used(1, 0) && (c == 0 || !is_used(0, 1)) => {
                            c == 0 || r == 0 && matches!(&*text::fold(&item.text), "value" | "values")
                        }
                        _ => r == 0 && table.len() > 1 && !(0..table[0].len()).any(|c| is_used(0, c)),
                    };
                    heads && is_word
                }
                _ => false,
            }
    }
}

impl Item {
    pub(super) fn quoted(&self) -> String {
        quote(&text::shorten(&self.text, 60))
    }
}
