//! Puts the values that a claim names in other ways into it: secrets, remembered values and days.

use std::collections::HashSet;

use super::{Context, noted};
use crate::{
    agent::grammar::gesture::values::{remembered, template},
    decide::phrase::{Day, Description, Token, list, spell},
    page::{Flag, Memory, Node, Snapshot, Template, text},
};

/// A claim with its values written out, and what it takes to record them by name again.
pub(super) struct Known {
    pub tokens: Vec<Token>,
    pub memory: Memory,
    pub context: Context,
}

const DATE_FORMATS: [&str; 12] = [
    "%Y-%m-%d",
    "%-d %B %Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%-d %b %Y",
    "%b. %-d, %Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%-m/%-d/%Y",
    "%b %d, %Y",
    "%d %b %Y",
];

pub(super) fn resolve(tokens: &[Token], page: &Snapshot, memory: &Memory, context: &Context) -> Known {
    let mut known = Known { tokens: Vec::new(), memory: memory.clone(), context: context.clone() };
    let quoted = |text: &str| Description::label(text).0;
    let has_literal = tokens.iter().any(Token::is_literal);
    let compared = noted::compared(tokens, memory);
    let (tokens, end) = tokens.split_at(compared.as_ref().map_or(tokens.len(), |found| found.0));
    // A value is recorded by its name only where the step says that name.
    known.context.said.extend(compared.iter().map(|found| format!("\n{}", found.1)));
    let compared = compared.map(|found| Template::slot(&found.1));
    let mut at = 0;
    while at < tokens.len() {
        let runs = (1..=(tokens.len() - at).min(6))
            .rev()
            .map(|length| &tokens[at..at + length])
            .filter(|run| run.len() == 1 || !run.iter().any(Token::is_quoted));
        // In "the total is 5", the total is the page's, even if one was noted under that name.
        let may_recall = at > 1 || !has_literal && !tokens.last().is_some_and(Token::is_quoted);
        let found = runs.clone().find_map(|run| {
            let slot = remembered(&spell(run), memory).filter(|_| may_recall && !run[0].is_quoted());
            // In "the saved total equals the total", a value is not compared with itself.
            let slot = slot.filter(|slot| Some(slot) != compared.as_ref());
            let value = slot.and_then(|slot| slot.expand(memory).ok()).or_else(|| known.day(run, page))?;
            Some((run.len(), value))
        });
        let written = template(&tokens[at].text, memory).expand(memory).unwrap_or_default();
        let (length, value) = found
            .map_or((1, Some(written).filter(|written| *written != tokens[at].text)), |(length, value)| {
                (length, Some(value))
            });
        known.tokens.extend(value.map_or_else(|| vec![tokens[at].clone()], |value| quoted(&value)));
        at += length;
    }
    let value = compared.and_then(|slot| slot.expand(memory).ok());
    known.tokens.extend(value.map_or_else(|| end.to_vec(), |value| quoted(&value)));
    known
}

/// The most words of a name that is not in quotes.
const LONGEST_NAME: usize = 8;

/// Puts quotes around `Salt and pepper`, where one of these pages has just that as a whole text. Only its first word
/// has a capital, so the sentence alone cannot tell where it ends.
pub(super) fn with_quotes(tokens: &[Token], pages: &[&Snapshot]) -> Vec<Token> {
    let nodes = pages.iter().flat_map(|page| &page.nodes).filter(|node| !node.is(Flag::Hidden));
    let is_a_label = |node: &Node| node.is_field() || matches!(&*node.role, "label" | "columnheader");
    let (labels, others): (Vec<&Node>, Vec<&Node>) = nodes.clone().partition(|node| is_a_label(node));
    let mut known: HashSet<&str> =
        others.iter().map(|node| node.name.trim()).chain(nodes.filter_map(|node| node.value.as_deref())).collect();
    known.retain(|text| labels.iter().all(|label| text::bare(&label.name) != *text));
    let is_a_name = |run: &&[Token]| {
        let is_plain =
            |word: &Token| word.is_word() && !["auxiliary", "modal", "negator"].iter().any(|name| list(name).has(word));
        run[0].is_capitalised()
            && !run.iter().all(Token::is_capitalised)
            && run.iter().all(is_plain)
            && known.contains(&*spell(run))
    };
    let (mut quoted, mut rest) = (Vec::new(), tokens);
    while let Some(first) = rest.first() {
        let name = (2..=rest.len().min(LONGEST_NAME))
            .rev()
            .map(|length| &rest[..length])
            .filter(|run| run.len() < tokens.len())
            .find(is_a_name);
        quoted.extend(name.map_or_else(|| vec![first.clone()], |name| Description::label(&spell(name)).0));
        rest = &rest[name.map_or(1, <[Token]>::len)..];
    }
    quoted
}

impl Known {
    /// A day as the page writes it. One that moves with the calendar is kept under its formula.
    fn day(&mut self, words: &[Token], page: &Snapshot) -> Option<String> {
        let said = spell(words);
        let day = Day::parse(&said)
            .filter(|_| !words[0].is_grammar() && !words[words.len() - 1].is_grammar() || words[0].is("in"))?;
        let values = page.nodes.iter().filter_map(|node| node.value.as_deref());
        let shown = values.fold(page.text(0), |all, value| format!("{all}\n{value}"));
        if text::mentions(&shown, &said) {
            return None;
        }
        let date = day.date(self.memory.today)?;
        let format =
            DATE_FORMATS.into_iter().find(|format| text::mentions(&shown, &date.strftime(format).to_string()))?;
        let written = date.strftime(format).to_string();
        let name = if let Day::Relative(days) = day { format!("today{days:+}:{format}") } else { written.clone() };
        self.context.said += &format!("\n{name}");
        if name != written {
            self.memory.remembered.insert(name, written.clone());
        }
        Some(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        decide::phrase::{respell, tokenize},
        page::sketch::sketch,
    };

    #[test]
    fn a_name_that_the_page_has_is_quoted_and_a_label_or_a_sentence_is_not() {
        let page =
            sketch("paragraph: Salt and pepper\nparagraph: Tea is ready\ntextbox \"First name\" = \"Ann of Ely\"");
        let quoted = |text| respell(&with_quotes(&tokenize(text), &[&page]));
        assert_eq!(quoted("Salt and pepper is not listed"), r#""Salt and pepper" is not listed"#);
        assert_eq!(quoted("First name holds Ann of Ely"), r#"First name holds "Ann of Ely""#);
        assert_eq!(quoted("now Tea is ready"), "now Tea is ready");
    }
}
