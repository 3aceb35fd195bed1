//! Gherkin's keywords in each of its languages.

use std::{collections::HashSet, sync::LazyLock};

use super::StepKind;

const TABLE: &str = include_str!("keywords.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Heading {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

pub(super) struct Keywords {
    headings: Vec<(&'static str, Heading)>,
    /// Longest first. No kind means that of the step before.
    steps: Vec<(&'static str, Option<StepKind>)>,
}

/// Whether a step can start with this, in any language.
pub(crate) fn is_step_keyword(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let steps = Keywords::languages().filter_map(Keywords::of).flat_map(|keywords| keywords.steps);
        steps.map(|(entry, _)| entry.trim_end_matches('_')).collect()
    });
    ALL.contains(word)
}

impl Keywords {
    pub fn languages() -> impl Iterator<Item = &'static str> {
        TABLE.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split('\t').next())
    }

    pub fn of(language: &str) -> Option<Self> {
        let is_wanted = |row: &&str| row.split_once('\t').is_some_and(|(code, _)| code.eq_ignore_ascii_case(language));
        let mut columns = TABLE.lines().find(is_wanted)?.split('\t').skip(1).map(|column| column.split('|'));
        let headings = [Heading::Feature, Heading::Rule, Heading::Background, Heading::Scenario, Heading::Examples];
        let headings = headings
            .into_iter()
            .zip(&mut columns)
            .flat_map(|(kind, words)| words.map(move |word| (word, kind)))
            .collect();

        let mut steps = vec![("*_", Some(StepKind::Unknown))];
        let kinds = [Some(StepKind::Context), Some(StepKind::Action), Some(StepKind::Outcome), None];
        for (word, kind) in kinds.into_iter().zip(columns).flat_map(|(kind, words)| words.map(move |word| (word, kind)))
        {
            match steps.iter_mut().find(|(known, _)| *known == word) {
                Some(ambiguous) => ambiguous.1 = Some(StepKind::Unknown),
                None => steps.push((word, kind)),
            }
        }
        steps.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        Some(Self { headings, steps })
    }

    /// The kind of heading that a trimmed line is, and its name.
    pub fn heading<'a>(&self, line: &'a str) -> Option<(Heading, &'a str)> {
        let (word, name) = line.split_once(':')?;
        self.headings.iter().find(|(known, _)| *known == word).map(|&(_, kind)| (kind, name.trim()))
    }

    /// The keyword, kind and text of the step that a trimmed line is.
    pub fn step<'a>(&self, line: &'a str) -> Option<(&'static str, Option<StepKind>, &'a str)> {
        self.steps.iter().find_map(|&(entry, kind)| {
            let word = entry.trim_end_matches('_');
            let text = line.strip_prefix(word)?;
            (word == entry || text.starts_with(char::is_whitespace)).then(|| (word, kind, text.trim()))
        })
    }

    /// The step keyword that the line starts with, but for its letter case, a colon or one slip of the hand.
    pub fn mistyped_step(&self, line: &str) -> Option<&'static str> {
        let first = line.split_whitespace().next()?.trim_end_matches(':').to_lowercase();
        let kinded = self.steps.iter().filter(|(_, kind)| kind.is_some_and(|kind| kind != StepKind::Unknown));
        kinded.map(|(entry, _)| entry.trim_end_matches('_')).find(|word| {
            let word = word.to_lowercase();
            // "The" and "They" open descriptions, but a step goes on with who acts, or soon quotes something.
            let is_like_a_step = line.split_whitespace().nth(1) == Some("I")
                || line.contains('"') && !matches!(&*first, "the" | "they" | "them" | "than" | "ten");
            word == first
                || word.chars().count() > 3 && strsim::damerau_levenshtein(&word, &first) == 1 && is_like_a_step
        })
    }

    /// The keyword of a Background or a scenario that the line starts with, in any letter case and with or without a colon.
    pub fn mistyped_opening(&self, line: &str) -> Option<&'static str> {
        let openings = self.headings.iter().filter(|(_, kind)| matches!(kind, Heading::Background | Heading::Scenario));
        let line = line.to_lowercase();
        let starts = |word: &&str| {
            line.strip_prefix(&word.to_lowercase()).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        openings.map(|&(word, _)| word).filter(starts).max_by_key(|word| word.len())
    }

    /// The heading that the line starts with, but for its letter case or a space before the colon.
    pub fn mistyped_heading(&self, line: &str) -> Option<(&'static str, Heading)> {
        let word = line.split_once(':')?.0.trim().to_lowercase();
        self.headings.iter().copied().find(|(known, _)| known.to_lowercase() == word)
    }
}
