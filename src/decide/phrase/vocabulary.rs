//! The word lists in `grammar.txt` and `meanings.txt`.

use std::{collections::HashMap, sync::LazyLock};

use super::token::{Token, tokenize};

/// A named set of words and short phrases.
#[derive(Default)]
pub(crate) struct List {
    exact: bool,
    entries: Vec<Vec<String>>,
    /// The entries that each word begins.
    by_first: HashMap<String, Vec<usize>>,
}

struct Vocabulary {
    lists: HashMap<&'static str, List>,
    /// Every phrase that has synonyms or opposites, by which texts are cut into terms.
    phrases: List,
    /// The lines of `synonyms` that each term is on.
    senses: HashMap<String, Vec<usize>>,
    opposites: Vec<[Vec<String>; 2]>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut all =
        Vocabulary { lists: HashMap::new(), phrases: List::default(), senses: HashMap::new(), opposites: Vec::new() };
    let (mut name, mut exact) = ("", false);
    let source = [include_str!("grammar.txt"), include_str!("meanings.txt")];
    for (number, line) in source
        .iter()
        .flat_map(|file| file.lines())
        .enumerate()
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            (name, exact) = heading.strip_suffix(" exact").map_or((heading, false), |name| (name, true));
            debug_assert!(!all.lists.contains_key(name), "two lists are called {name}");
            continue;
        }
        let entries = |text: &str| -> Vec<Vec<String>> {
            text.split(", ")
                .map(|entry| tokenize(entry).into_iter().map(|word| if exact { word.low } else { word.stem }).collect())
                .collect()
        };
        let terms = |text: &str| entries(text).iter().map(|entry| entry.join(" ")).collect::<Vec<_>>();
        match (name, line.split_once(" | ")) {
            ("synonyms", _) => {
                terms(line).into_iter().for_each(|term| all.senses.entry(term).or_default().push(number))
            }
            (_, Some((one, other))) => all.opposites.push([terms(one), terms(other)]),
            _ => {
                all.lists.entry(name).or_insert(List { exact, ..List::default() }).extend(entries(line));
                continue;
            }
        }
        all.phrases.extend(entries(&line.replace(" | ", ", ")).into_iter().filter(|entry| entry.len() > 1));
    }
    all
});

/// The list of this name.
pub(crate) fn list(name: &str) -> &'static List {
    static EMPTY: LazyLock<List> = LazyLock::new(List::default);
    debug_assert!(VOCABULARY.lists.contains_key(name), "no list {name}");
    VOCABULARY.lists.get(name).unwrap_or(&EMPTY)
}

impl List {
    fn extend(&mut self, entries: impl IntoIterator<Item = Vec<String>>) {
        for entry in entries.into_iter().filter(|entry| !entry.is_empty()) {
            self.by_first.entry(entry[0].clone()).or_default().push(self.entries.len());
            self.entries.push(entry);
        }
    }

    fn matches(&self, entry: &[String], tokens: &[Token]) -> bool {
        entry.len() <= tokens.len()
            && entry
                .iter()
                .zip(tokens)
                .all(|(word, token)| !token.is_quoted() && word == if self.exact { &token.low } else { &token.stem })
    }

    /// The length of the longest entry that these tokens start with.
    pub fn starts(&self, tokens: &[Token]) -> Option<usize> {
        let first = tokens.first()?;
        let entries = self.by_first.get(if self.exact { &first.low } else { &first.stem })?.iter();
        entries.map(|&n| &self.entries[n]).filter(|entry| self.matches(entry, tokens)).map(Vec::len).max()
    }

    /// The length of the longest entry that these tokens end with.
    pub fn ends(&self, tokens: &[Token]) -> Option<usize> {
        let ending = |entry: &&Vec<String>| {
            tokens.len().checked_sub(entry.len()).is_some_and(|from| self.matches(entry, &tokens[from..]))
        };
        self.entries.iter().filter(ending).map(Vec::len).max()
    }

    /// Where the first entry among these tokens starts and ends.
    pub fn find(&self, tokens: &[Token]) -> Option<std::ops::Range<usize>> {
        (0..tokens.len()).find_map(|at| self.starts(&tokens[at..]).map(|length| at..at + length))
    }

    pub fn has(&self, token: &Token) -> bool {
        self.starts(std::slice::from_ref(token)).is_some()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(&tokenize(&text.replace(['"', '“', '”'], " "))).is_some()
    }

    /// Whether an entry is the whole of this text.
    pub fn is(&self, text: &str) -> bool {
        let tokens = tokenize(text);
        self.starts(&tokens) == Some(tokens.len())
    }

    /// A word's place in the list.
    pub fn position(&self, token: &Token) -> Option<usize> {
        self.entries.iter().position(|entry| self.matches(entry, std::slice::from_ref(token)))
    }
}

/// The units of meaning in a text: stems, with idioms such as "log in" kept whole, and without
/// articles or punctuation. A text of symbols alone keeps them.
pub(crate) fn terms(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    let mut last = ' ';
    while let Some(c) = chars.next() {
        let in_number = last.is_ascii_digit() && chars.peek().is_some_and(char::is_ascii_digit);
        let parts = matches!(c, '_' | '/' | '"' | '“' | '”' | '[' | ']' | '|')
            || (c == '-' && last.is_alphabetic() && spaced.rsplit(' ').next().is_some_and(|word| word.len() > 2));
        spaced.push(if parts && !in_number { ' ' } else { c });
        last = c;
    }
    let tokens = tokenize(&spaced);
    let mut terms = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let length = VOCABULARY.phrases.starts(&tokens[at..]).unwrap_or(1);
        let token = &tokens[at];
        let empty = length == 1
            && (!token.low.contains(char::is_alphanumeric) || (tokens.len() > 1 && list("article").has(token)));
        if !empty {
            terms.push(tokens[at..at + length].iter().map(|token| token.stem.as_str()).collect::<Vec<_>>().join(" "));
        }
        at += length;
    }
    let symbols = crate::page::text::fold(text);
    if terms.is_empty() && !symbols.is_empty() { vec![symbols] } else { terms }
}

/// 1 for the same term, less for synonyms, and 0 for terms with nothing in common.
pub(crate) fn kinship(a: &str, b: &str) -> f32 {
    let senses = |term: &str| VOCABULARY.senses.get(term).map_or(&[][..], Vec::as_slice);
    let joined = |spaced: &str, solid: &str| spaced.contains(' ') && spaced.replace(' ', "") == solid;
    if a == b
        || joined(a, b)
        || joined(b, a)
        || [a, b].iter().all(|term| term.contains(|c: char| c.is_ascii_digit()))
            && crate::page::text::amount(a).is_some()
            && crate::page::text::same_value(a, b)
    {
        1.0
    } else if senses(a).iter().any(|sense| senses(b).contains(sense)) {
        0.8
    } else if a.split(' ').any(|word| word == b) || b.split(' ').any(|word| word == a) {
        0.5
    } else {
        0.0
    }
}

/// How well the best of `among` stands for `term`.
pub(crate) fn best_kin(term: &str, among: &[String]) -> f32 {
    among.iter().map(|other| kinship(term, other)).fold(0.0, f32::max)
}

/// Whether one text says the opposite of the other, and not also the same.
pub(crate) fn opposed(a: &[String], b: &[String]) -> bool {
    let only = |terms: &[String], side: &[String], other: &[String]| {
        terms.iter().any(|term| side.contains(term)) && !terms.iter().any(|term| other.contains(term))
    };
    let undoes = |x: &[String], y: &[String]| {
        x.iter().any(|term| {
            ["un", "de", "dis", "in"].iter().any(|prefix| {
                term.strip_prefix(prefix)
                    .is_some_and(|rest| rest.len() > 2 && y.iter().any(|own| own == rest) && !y.contains(term))
            })
        })
    };
    undoes(a, b)
        || undoes(b, a)
        || VOCABULARY
            .opposites
            .iter()
            .any(|[x, y]| (only(a, x, y) && only(b, y, x)) || (only(a, y, x) && only(b, x, y)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idioms_are_one_term_with_synonyms() {
        assert_eq!(terms("Signed in").len(), 1);
        assert_eq!(kinship(&terms("Sign in")[0], &terms("logs in")[0]), 0.8);
        assert_eq!(terms("the first_name:"), terms("First name"));
        assert!(best_kin(&terms("✖")[0], &terms("Remove")) > 0.0);
    }

    #[test]
    fn opposites_are_known_by_list_and_by_prefix() {
        assert!(opposed(&terms("withdraws cash"), &terms("Deposit")));
        assert!(opposed(&terms("Publish"), &terms("Unpublish")));
        assert!(!opposed(&terms("Save"), &terms("Save or cancel")));
    }
}
