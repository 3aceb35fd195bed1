//! Answers a question with an excerpt of the page. Nothing is ever reworded.

use crate::{
    agent::Agent,
    decide::phrase::{Token, best_kin, spell, terms, tokenize},
    event::{Failure, FailureKind},
    page::{Node, Pattern, Snapshot, text},
};

/// The least share of a question's words that a line and its surroundings must have.
const ENOUGH: f32 = 0.5;
/// The least similarity of meaning, and the least lead over the next line.
const LIKE: (f32, f32) = (0.45, 0.05);
const MOST_LINES: usize = 200;

pub(super) async fn answer(agent: &Agent<'_>, page: &Snapshot, question: &str) -> Result<String, Failure> {
    if let Some(excerpt) = by_words(page, question) {
        return Ok(narrowed(&excerpt, question).into());
    }
    let lines: Vec<String> = lines(page, question).into_iter().map(|line| line.1).take(MOST_LINES).collect();
    let similarities = agent.similarities(question, &lines).await?.unwrap_or_default();
    let mut scored: Vec<(f32, String)> = similarities.into_iter().zip(lines).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    match scored.as_slice() {
        [best, rest @ ..] if best.0 >= LIKE.0 && rest.first().is_none_or(|next| best.0 - next.0 >= LIKE.1) => {
            Ok(narrowed(&best.1, question).into())
        }
        _ => Err(Failure {
            found: scored.into_iter().take(3).map(|pair| pair.1).collect(),
            next: Some("ask in the page's own words".into()),
            ..Failure::new(FailureKind::Check, format!("nothing on the page clearly answers \"{question}\""))
        }),
    }
}

/// The one code or sum in a line, if that is what the question asks for. Otherwise the whole line.
fn narrowed<'a>(line: &'a str, question: &str) -> &'a str {
    let asks_for = |words| tokenize(question).iter().any(|token| token.is(words));
    let (wants_code, wants_sum) = (asks_for("id reference code"), asks_for("much price cost total balance amount"));
    let words = line.split(' ').map(|word| word.trim_matches(|c| "().,;:!\"“”".contains(c)));
    let figures: Vec<&str> = words.filter(|word| word.contains(|c: char| c.is_ascii_digit())).collect();
    let is_wanted = |word: &&str| {
        let is_code = word.contains(|c: char| c.is_ascii_uppercase() || c == '#');
        if word.contains(text::is_currency) { wants_sum } else { is_code && (wants_code || asks_for("number")) }
    };
    match figures.as_slice() {
        [only] if is_wanted(only) => only,
        _ => line,
    }
}

/// The words that say what is asked about.
fn subject(question: &str) -> Vec<Token> {
    let asks = |token: &Token| {
        token.is("what which who when where how much many 's s now new current get got give given tell")
    };
    let says = |token: &Token| token.is_quoted() || token.low.contains(char::is_alphanumeric) && !token.is_grammar();
    tokenize(question).into_iter().filter(|token| says(token) && !asks(token)).collect()
}

/// The lines that could be an answer: they say more than the question does, and of the kind that it asks for.
fn lines(page: &Snapshot, question: &str) -> Vec<(usize, String)> {
    let asked = terms(question);
    let numeric = "much many number price cost total balance amount id reference code";
    let wants_figure = tokenize(question).iter().any(|token| token.is(numeric));
    let answers = |(at, line): &(usize, String)| {
        page.enclosing(*at, |node| node.role == "button" || node.role == "label").is_none()
            && terms(line).iter().any(|term| best_kin(term, &asked) < 0.8)
            && (!wants_figure || line.contains(|c: char| c.is_ascii_digit()))
    };
    page.lines(0).into_iter().filter(answers).collect()
}

fn by_words(page: &Snapshot, question: &str) -> Option<String> {
    let words = subject(question);
    if let [(at, value)] = page.labelled(0, &Pattern::Exact(text::fold(&spell(&words)))).as_slice()
        && !value.is_empty()
        && !page.nodes[*at].is_field()
        && page.text(0).contains(value)
    {
        return Some(value.clone());
    }
    let (wanted, all) = (terms(&spell(&words)), page.lines(0));
    let priced = tokenize(question).iter().any(|token| token.is("much price cost costs"));
    let score = |(at, line): &(usize, String)| {
        let record = page.enclosing(*at, Node::is_record);
        let column = record.and_then(|row| page.columns(row).into_iter().find(|column| page.contains(column.1, *at)));
        let above = all[..all.partition_point(|other| other.0 < *at)]
            .last()
            .filter(|other| record.is_none() && other.1.len() < 40);
        let beside = terms(&column.map(|column| column.0).or(above.map(|above| above.1.clone())).unwrap_or_default());
        let (own, around) = (terms(line), terms(&record.map(|record| page.text(record)).unwrap_or_default()));
        let is_price = priced && line.contains(text::is_currency);
        let share = |term: &String| {
            let implied = is_price && best_kin(term, &terms("price")) > 0.0;
            let near = (0.8 * best_kin(term, &beside)).max(0.7 * best_kin(term, &around));
            best_kin(term, &own).max(near).max(if implied { 0.7 } else { 0.0 })
        };
        wanted.iter().map(share).sum::<f32>() / wanted.len().max(1) as f32 + if is_price { 0.05 } else { 0.0 }
    };
    let mut scored: Vec<(f32, String)> = lines(page, question).into_iter().map(|line| (score(&line), line.1)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (best, line) = scored.first()?;
    let tied = scored.iter().any(|other| other.0 == *best && other.1 != *line);
    (*best >= ENOUGH && !tied).then(|| line.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    #[test]
    fn a_line_is_narrowed_only_to_a_lone_code_or_sum() {
        assert_eq!(narrowed("Your reference is KX-204.", "What is my reference?"), "KX-204");
        assert_eq!(narrowed("You owe £40.50, thanks", "How much is due?"), "£40.50");
        for line in ["Your code is 12 AB 34", "Your code is ABC, for 2 nights", "The code saves £5"] {
            assert_eq!(narrowed(line, "What is the code?"), line);
        }
    }

    #[test]
    fn an_answer_is_an_excerpt_or_nothing() {
        let page = sketch(
            r#"heading "Your booking"
status: Thanks! Your reference is KX-204.
paragraph: Deposit: £40
table
  row
    columnheader "Room"
    columnheader "Price"
    columnheader "Floor"
  row
    cell: Loft
    cell: £90
    cell: 3
  row
    cell: Cellar
    cell: £55
    cell: 0"#,
        );
        let ask = |question| by_words(&page, question);
        assert_eq!(ask("What is the deposit?").as_deref(), Some("£40"));
        assert_eq!(ask("What is my booking reference?").as_deref(), Some("Thanks! Your reference is KX-204."));
        assert_eq!(ask("How much does the Cellar cost?").as_deref(), Some("£55"));
        assert_eq!(ask("Which floor is the Loft on?").as_deref(), Some("3"));
        assert_eq!(ask("What is the price?"), None);
        assert_eq!(ask("Who is the manager?"), None);
    }
}
