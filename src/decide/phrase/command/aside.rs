//! Tells the words that only explain a gesture from those that would change it.

use std::ops::Range;

use super::{Command, has, starts};
use crate::decide::phrase::{Kind, Token, list, spell};

/// Whether these tokens end in a whole name, so that what follows is no part of it.
fn ends_in_a_name(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(Token::is_quoted) || Kind::ending(tokens).1 > 0
}

/// Without a closing "so that …", "instead of …" or "without entering a name".
pub(super) fn without_remark(tokens: &[Token]) -> &[Token] {
    let remarks = |&at: &usize| {
        let (before, rest) = tokens.split_at(at);
        let follows_a_name = ends_in_a_name(before) || before.last().is_some_and(Token::is_capitalised);
        // "Leave without saving" is a label.
        let omits =
            starts(rest, "without") && (ends_in_a_name(before) || list("omission").starts(&rest[1..]).is_some());
        follows_a_name && !rest[0].is_capitalised() && (omits || list("remark").starts(rest).is_some())
    };
    &tokens[..(1..tokens.len()).find(remarks).unwrap_or(tokens.len())]
}

/// Without a closing "to close it" or "when asked".
pub(super) fn without_purpose(tokens: &[Token]) -> &[Token] {
    let explains = |&at: &usize| match &tokens[at..] {
        [so, ..] if so.is("so because when") => true,
        [to, verb, rest @ ..] if to.is("to") && verb.is_word() && !verb.is_capitalised() && !verb.is_grammar() => {
            let has_object = rest.first().is_some_and(|next| next.is("the my it them"));
            // In "the button to save the order", the purpose is all that names it.
            let is_nameless = matches!(&tokens[..at], [.., the, kind] if the.is("the") && kind.is("button link"));
            !tokens[at - 1].is("next belonging corresponding related close")
                && !is_nameless
                && (ends_in_a_name(&tokens[..at]) || has_object || has(rest, "it them"))
        }
        _ => false,
    };
    &tokens[..(1..tokens.len()).find(explains).unwrap_or(tokens.len())]
}

/// Words such as "except" or "unless", which would make a command mean something else.
pub(crate) struct Qualifier {
    pub words: String,
    /// With the word before, and with the word after, as a label that has them in it would.
    pub in_context: Vec<String>,
}

/// The qualifiers in a clause that its command has no place for.
pub(crate) fn qualifiers(command: &Command, tokens: &[Token]) -> Vec<Qualifier> {
    let tokens = match command {
        Command::Wait | Command::Scroll { .. } | Command::SwitchTab(_) | Command::CloseTab => return Vec::new(),
        Command::Fill(_) | Command::Enter(_) | Command::Upload { .. } | Command::Drag { .. } => without_remark(tokens),
        _ => without_purpose(without_remark(tokens)),
    };
    let qualifier = |span: Range<usize>| {
        let sides = [tokens.get(span.start - 1..span.end), tokens.get(span.start..span.end + 1)];
        Qualifier { words: spell(&tokens[span]), in_context: sides.into_iter().flatten().map(spell).collect() }
    };
    let lower_case = (1..tokens.len()).filter(|&at| !tokens[at].is_capitalised());
    lower_case.filter_map(|at| Some(at..at + list("qualifier").starts(&tokens[at..])?)).map(qualifier).collect()
}
