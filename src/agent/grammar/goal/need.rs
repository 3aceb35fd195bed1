//! The things that a goal names, each of which must be used before the goal is done.

use crate::{
    agent::Given,
    decide::phrase::{Day, GoalClause, Intent, Mention, Token, list, spell, terms},
    page::{Memory, text},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Origin {
    #[default]
    Quoted,
    /// A proper name, a number, a date or a code.
    Named,
    /// Lower-case words where a name would stand. They may as well be the page's own words.
    Bare,
    Cell,
    DocString,
}

/// How a need can be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It must go into a field.
    Value,
    /// It names what to act on.
    Record,
    #[default]
    Either,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Need {
    pub text: String,
    /// The words that say what it is.
    pub label: String,
    /// The label names its field, so no other field will do.
    pub labelled: bool,
    /// The preposition that brings it in.
    pub lead: String,
    pub origin: Origin,
    pub role: Role,
    /// It continues a list that the need before it is in.
    pub listed: bool,
    /// Its place in the sentence.
    pub position: usize,
}

impl Need {
    pub fn cell(label: &str, value: &str) -> Self {
        let (text, label) = (value.into(), label.into());
        Self { text, label, labelled: true, origin: Origin::Cell, role: Role::Value, ..Self::default() }
    }

    pub fn is_led_by(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.lead)
    }

    pub fn is_amount(&self) -> bool {
        text::amount(&self.text).is_some()
    }

    /// `text` is all or part of this need's own.
    pub fn given(&self, text: &str, memory: &Memory) -> Given {
        match self.origin {
            Origin::Named | Origin::Bare => Given::new(text, false, memory).without_unit(),
            _ => Given::new(text, true, memory),
        }
    }

    /// The text as a page would show it.
    pub fn shown(&self, memory: &Memory) -> String {
        let quoted = !matches!(self.origin, Origin::Named | Origin::Bare);
        Given::new(&self.text, quoted, memory).written().expand(memory).unwrap_or_else(|_| self.text.clone())
    }

    fn mentioned(clause: &GoalClause, mention: &Mention) -> Self {
        let tokens = &clause.tokens;
        let before = tokens.get(..mention.span.start).unwrap_or_default();
        let after = tokens.get(mention.span.end..).unwrap_or_default();
        let origin = if mention.quoted { Origin::Quoted } else { Origin::Named };
        let (mut text, mut label) = (mention.text.clone(), mention.hint.clone());
        let has_article = before.last().is_some_and(|last| list("article").has(last));
        let is_name = tokens.get(mention.span.clone()).is_some_and(|own| own.iter().all(|word| !word.is_literal()));
        let tail = &after[..after.iter().take_while(|word| is_plain(word)).count()];
        let is_owned = |noun: &Token| tokens[mention.span.end - 1].owns || list("belonging").has(noun);
        if let Some((count, unit)) = text.split_once('-').filter(|(count, unit)| {
            !mention.quoted && text::amount(count).is_some() && unit.chars().all(char::is_alphabetic)
        }) {
            // "a 3-night stay"
            (text, label) = (count.into(), unit.into());
        } else if !mention.quoted && is_name && !has_article && !tail.is_empty() && !is_owned(&tail[0]) {
            // Only the first word of "Modern art" has a capital.
            text = format!("{text} {}", spell(tail));
            label = label.trim_end_matches(&spell(tail)).trim().into();
        }
        let is_speech = before.last().is_some_and(|last| last.is("saying says reading reads"));
        if is_speech {
            label = "description message".into();
        }
        // `reply "Yes" to the question "Tea?"`
        let speaks = tokens.first().is_some_and(|verb| list("intent.speak").has(verb))
            && tokens.get(1).is_some_and(Token::is_quoted);
        let is_reply = speaks && mention.span.start == 1;
        if is_reply {
            label = "comment".into();
        }
        let phrase: Vec<&Token> = before.iter().rev().take_while(|word| !word.is_grammar()).collect();
        let opener = before.iter().rev().find(|word| word.is_grammar());
        let has_noun = !phrase.is_empty();
        let indefinite = opener.is_some_and(|word| word.is("a an another")) || phrase.iter().any(|word| word.is("new"));
        let is_figure = text::amount(&text).is_some() && !text.starts_with('#') || Day::parse(&text).is_some();
        let numbers_a_record = is_figure && has_noun && text.chars().all(|c| c.is_ascii_digit());
        let mut need = Self { text, label, origin, ..Self::default() };
        (need.lead, need.listed, need.position) = (mention.lead.clone(), mention.listed, mention.span.start);
        let introducer = before
            .iter()
            .rev()
            .skip_while(|word| word.is("of to as is = :"))
            .find(|word| word.is_grammar() && !list("article").has(word));
        let after_a_label = before.iter().rev().find(|word| !word.is("of to as is = :")).is_some_and(is_plain);
        need.labelled = after_a_label && !need.label.is_empty() && introducer.is_some_and(|word| word.is("with and ,"));
        // "… to the carrier Acme", after what is moved there.
        let is_a_destination = after_a_label
            && introducer.is_some_and(|word| word.is("to into"))
            && clause.mentions.first().is_some_and(|first| first != mention && first.lead.is_empty());
        let is_value = match clause.intent {
            Intent::SignIn => true,
            Intent::Search => !need.is_led_by("in on within under by"),
            Intent::Create => indefinite && !has_article || need.labelled || need.is_led_by("by"),
            Intent::Edit | Intent::Fill => need.is_led_by("to as so") || need.labelled || is_a_destination,
            _ => false,
        };
        // "Ana's email" is Ana's, and `the "Add user" form` is where the values go.
        let owns = tokens[mention.span.end - 1].owns && matches!(clause.intent, Intent::Edit | Intent::Other);
        let names_form =
            clause.intent == Intent::Fill && after.first().is_some_and(|next| next.is("form section dialog"));
        let is_marked = tokens[0].stem == "mark" && need.is_led_by("from by");
        if owns || names_form || is_marked || speaks && has_noun && need.is_led_by(" to on") && !is_reply {
            need.role = Role::Record;
        } else if is_value
            || is_speech
            || is_reply
            || is_figure && !numbers_a_record && !matches!(clause.intent, Intent::Open | Intent::Delete)
        {
            need.role = Role::Value;
        } else if matches!(clause.intent, Intent::Open | Intent::Mark(_)) {
            need.role = Role::Record;
        }
        need
    }

    /// All that a goal's sentence names, in its order.
    pub fn all(clause: &GoalClause) -> Vec<Self> {
        let mut needs: Vec<Self> = clause.mentions.iter().map(|mention| Self::mentioned(clause, mention)).collect();
        let tokens = &clause.tokens;
        let taken = |at: usize| clause.mentions.iter().any(|mention| mention.span.contains(&at));
        let verb = terms(&clause.verb).iter().map(|term| term.split(' ').count()).sum::<usize>().max(1);
        for at in (verb..tokens.len()).filter(|&at| !taken(at)) {
            let lead = &tokens[at - 1];
            let length = (at..tokens.len()).take_while(|&next| !taken(next) && is_plain(&tokens[next])).count();
            // In "films directed by Lee", the participle goes with the name.
            let has_participle = length > 1
                && tokens[at + length - 1].low.ends_with("ed")
                && tokens.get(at + length).is_some_and(|next| next.is("by"));
            let length = length - usize::from(has_participle);
            let (run, end) = (&tokens[at..at + length], at + length);
            let listed = lead.is("and ,") && needs.iter().any(|need| need.origin == Origin::Bare);
            let brought_in = at == verb || listed || lead.is("to as for from by with named called titled under of");
            // Words next to a mention say what that is.
            let is_label = taken(end)
                || tokens.get(end).is_some_and(|next| next.is("of to : =")) && taken(end + 1) && at > verb
                || lead.is("as") && taken(at.saturating_sub(2));
            let unvalued =
                |word: &Token| list("unvalued").has(word) || word.count().is_some() || word.ordinal().is_some();
            let is_state = lead.is("as") && tokens[0].stem == "mark";
            if run.is_empty() || !brought_in || is_label || is_state || unvalued(&run[0]) || run[0].low.ends_with("ing")
            {
                continue;
            }
            let role = match clause.intent {
                Intent::SignIn | Intent::Search if !lead.is("to by") => Role::Value,
                _ if lead.is("named called titled") && clause.intent == Intent::Create => Role::Value,
                Intent::Open | Intent::Mark(_) => Role::Record,
                _ => Role::Either,
            };
            let label = match tokens.get(end..).unwrap_or_default() {
                [link, rest @ ..] if link.is("as") => {
                    spell(rest.iter().find(|word| is_plain(word)).map_or(&[], std::slice::from_ref))
                }
                _ if lead.is("to named called titled") && at > verb + 1 && is_plain(&tokens[at - 2]) => {
                    tokens[at - 2].text.clone()
                }
                _ => String::new(),
            };
            let lead = if at == verb { String::new() } else { lead.low.clone() };
            needs.push(Self {
                text: spell(run),
                label,
                lead,
                origin: Origin::Bare,
                role,
                listed,
                position: at,
                labelled: false,
            });
        }
        needs.sort_by_key(|need| need.position);
        needs
    }
}

/// A word that may name something.
pub(super) fn is_plain(word: &Token) -> bool {
    let adverb = word.low.ends_with("ly") && word.low.len() > 7 && !word.low.contains('-');
    word.is_word() && !word.is_grammar() && !list("manner").has(word) && !adverb
}

/// The ways to read a table, the likelier first. Each is the needs of one go, for each go.
pub(super) fn readings(table: &[Vec<String>]) -> Vec<Vec<Vec<Need>>> {
    let rows: Vec<&Vec<String>> = table.iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).collect();
    let Some((header, body)) = rows.split_first() else { return vec![vec![Vec::new()]] };
    let across = || -> Vec<Vec<Need>> {
        let cells =
            |row: &&Vec<String>| header.iter().zip(*row).map(|(label, value)| Need::cell(label, value)).collect();
        body.iter().map(cells).collect()
    };
    let down = |rows: &[&Vec<String>]| {
        vec![rows.iter().filter(|row| row.len() > 1).map(|row| Need::cell(&row[0], &row[1])).collect()]
    };
    let likeness = |cell: &str| match () {
        () if cell.contains(|c: char| c.is_ascii_digit() || c == '@') => -1.0,
        () if list("field").is_in(cell) && cell.split(' ').count() <= 3 => 1.0,
        () => 0.0,
    };
    match header.as_slice() {
        [only] if list("field").is(only) && !body.is_empty() => vec![across()],
        [_] => vec![rows.iter().map(|row| vec![Need { text: row[0].clone(), ..Need::default() }]).collect()],
        [_, _] if body.is_empty() => vec![down(&rows)],
        [_, value] if text::fold(value) == "value" => vec![down(body)],
        [_, second] => {
            let first_column = body.iter().map(|row| likeness(&row[0])).sum::<f32>() / body.len() as f32;
            match likeness(second) - first_column {
                lead if lead > 0.0 => vec![across()],
                lead if lead < 0.0 => vec![down(&rows)],
                _ => vec![down(&rows), across()],
            }
        }
        _ if body.is_empty() => {
            vec![header.iter().map(|cell| vec![Need { text: cell.clone(), ..Need::default() }]).collect()]
        }
        _ => vec![across()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::phrase::tokenize;

    fn needs(sentence: &str) -> Vec<(String, Role)> {
        Need::all(&GoalClause::parse(&tokenize(sentence), false))
            .into_iter()
            .map(|need| (need.text, need.role))
            .collect()
    }

    #[test]
    fn a_lower_case_name_is_a_need_and_a_common_noun_is_not() {
        assert_eq!(needs("invite dana to the team"), [("dana".into(), Role::Either)]);
        assert_eq!(needs("book a 3-night stay for Ana"), [("3".into(), Role::Value), ("Ana".into(), Role::Either)]);
        assert_eq!(needs("file it under Modern art"), [("Modern art".into(), Role::Either)]);
    }

    #[test]
    fn a_table_is_read_the_way_its_labels_run() {
        let pairs = |rows: [[&str; 2]; 2]| -> Vec<String> {
            let table: Vec<Vec<String>> = rows.iter().map(|row| row.map(String::from).to_vec()).collect();
            readings(&table)[0][0].iter().map(|need| format!("{}={}", need.label, need.text)).collect()
        };
        assert_eq!(pairs([["name", "town"], ["Ana", "Ely"]]), ["name=Ana", "town=Ely"]);
        assert_eq!(pairs([["name", "Ana"], ["town", "Ely"]]), ["name=Ana", "town=Ely"]);
    }
}
