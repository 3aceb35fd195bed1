//! Cuts a clause into a field and its value.

use super::{Command, around, has, has_only, quotations, skip, starts};
use crate::decide::phrase::{Description, Kind, Phrase, Token, list, spell, tokenize, trim};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Quoted(String),
    /// May also be the name of a remembered value, or a day such as "tomorrow".
    Bare(String),
    /// The step's doc string.
    Attached,
}

/// A way of getting a value into a field that is more than typing it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entering {
    /// "into both password fields"
    Everywhere { value: Value, count: Option<usize>, fields: Description },
    /// "a town that starts with "El"": the field's own suggestion.
    Suggestion { field: Description, start: String, end: String },
    /// "the value of Total", or what a field holds.
    Copy { from: Description, to: Description },
    /// Before or after what the field holds, which is kept.
    Extension { readings: Vec<(Description, Value)>, at_start: bool, on_own_line: bool },
    /// One piece of what a field holds for another. Where it holds no such piece, that is a field's name.
    Substitution { field: Description, old: String, new: String, otherwise: Vec<(Description, Value)> },
}

const LEADS_TO_FIELD: &str = "in into as for on to at under inside onto where";
const LEADS_TO_PLACE: &str = "in on for of within inside under next";

impl Value {
    /// A value, and the words around it that say what it is: `the username "sam"`.
    pub(super) fn read(tokens: &[Token]) -> Option<(Self, Vec<Token>)> {
        let tokens = trim(tokens, |token| token.is(": . ,"));
        let others = |value: &Token| tokens.iter().filter(|token| *token != value).cloned().collect();
        let introduces =
            |first: &Token| list("article").has(first) || list("field").has(first) && !first.is_capitalised();
        if let Some(quoted) = tokens.iter().find(|token| token.is_quoted()) {
            return (quotations(tokens) == 1).then(|| (Self::Quoted(quoted.text.clone()), others(quoted)));
        }
        Some(match tokens {
            _ if has_only(tokens, "the following this these text below line lines content") => {
                (Self::Attached, Vec::new())
            }
            [the, following, what @ ..] if the.is("the") && following.is("following") => {
                (Self::Attached, what.to_vec())
            }
            _ if list("emptiness").starts(tokens) == Some(tokens.len()) => (Self::Quoted(String::new()), Vec::new()),
            [first, .., last] if introduces(first) && last.is_literal() => {
                (Self::Bare(last.text.clone()), others(last))
            }
            _ => (Self::Bare(spell(tokens)), Vec::new()),
        })
    }

    fn is_a_figure(&self) -> bool {
        matches!(self, Self::Bare(words) if !words.contains(' ') && words.contains(|c: char| c.is_ascii_digit()))
    }
}

pub(super) fn command(rest: &[Token], field_first: bool) -> Option<Command> {
    readings(rest, field_first).map(Command::Fill)
}

pub(super) fn emptying(field: &[Token]) -> Command {
    Command::Fill(vec![(Description::new(field_itself(field)), Value::Quoted(String::new()))])
}

pub(super) fn is_what_it_holds(words: &[Token]) -> bool {
    has_only(words, "all the its any existing current whole entire everything text contents content value")
}

/// "Town" in "the value of Town", "the Town field value" and "fill Town in".
fn field_itself(words: &[Token]) -> &[Token] {
    let holder =
        around(words, "in of from").next_back().filter(|(what, field)| is_what_it_holds(what) && !field.is_empty());
    match holder.map_or(words, |pair| pair.1) {
        [field @ .., last] if last.is("value text") && Kind::ending(field).0.iter().any(|kind| kind.is_control()) => {
            field
        }
        [field @ .., last]
            if last.is("in out") && !field.is_empty() && !field[field.len() - 1].is("check sign log") =>
        {
            field
        }
        field => field,
    }
}

/// `"Mon" with "Tue" in Notes`, after "replace".
pub(super) fn substitution(rest: &[Token]) -> Option<Command> {
    let rest = skip(rest, "the word text");
    let (old, field, new) = match rest {
        [old, with, new, within, field @ ..] if with.is("with by to") && within.is("in") => (old, field, new),
        [old, within, field @ .., with, new] if with.is("with by to") && within.is("in") => (old, field, new),
        _ => return None,
    };
    let otherwise = readings(rest, true)?;
    (old.is_quoted() && new.is_quoted()).then(|| {
        let (field, old, new) = (Description::new(field), old.text.clone(), new.text.clone());
        Command::Enter(Entering::Substitution { field, old, new, otherwise })
    })
}

/// `"x" to Notes`, after "append" or "prepend".
pub(super) fn extension(rest: &[Token], at_start: bool) -> Option<Command> {
    let is_line = |token: &Token| token.is("line paragraph");
    let on_own_line = rest.iter().any(is_line);
    let mut plain = rest.to_vec();
    if let Some(aside) = list("own-line").find(rest) {
        plain.drain(aside);
    }
    Some(Command::Enter(Entering::Extension { readings: readings(&plain, false)?, at_start, on_own_line }))
}

/// Only the page can tell where the value ends and the field begins, so this gives every way.
fn readings(rest: &[Token], field_first: bool) -> Option<Vec<(Description, Value)>> {
    // In "the following in Notes:", the colon parts no field from its value.
    let is_announced = has(rest, "following this these") || starts(rest, "in into");
    let rest = trim(rest, |token| is_announced && token.is(":"));
    let has_one_value = around(rest, "with to as in into for").count() == 1;
    if quotations(rest) > 1 && has(rest, "and ,") && !has_one_value {
        return None;
    }
    let mut readings: Vec<_> =
        cuts(rest, field_first, is_announced).into_iter().flat_map(|(field, value)| read(field, value)).collect();
    // Where something is quoted, an unquoted value is the less likely reading.
    let is_quoted = |value: &Value| matches!(value, Value::Quoted(_));
    if quotations(rest) > 0 && readings.iter().any(|reading| is_quoted(&reading.1)) {
        readings.retain(|(_, value)| is_quoted(value) || value.is_a_figure());
    }
    // In `change "Tea"`, that is no value.
    readings.retain(|(field, value)| {
        !(field_first && field.is_empty()) || *value == Value::Attached || starts(rest, "with")
    });
    (!readings.is_empty()).then_some(readings)
}

/// The words for the field and those for the value, the likelier first.
fn cuts(rest: &[Token], field_first: bool, is_announced: bool) -> Vec<(&[Token], &[Token])> {
    let links = if field_first { "with to as = :" } else { "with = :" };
    let mut cuts: Vec<_> = around(rest, links)
        .filter(|(field, _)| !field.is_empty())
        .map(|(field, value)| (field_itself(without_old_value(field)), skip(value, "be read say")))
        .collect();
    let is_linked = !cuts.is_empty();
    let value_first = around(rest, LEADS_TO_FIELD)
        .rev()
        .filter(|(value, field)| (is_announced || !value.is_empty()) && !field.is_empty())
        .map(|(value, field)| (field, value));
    // `set "Ely" to the input "Town"`, `set "Ely" as the town`
    let names_field_last = |(field, value): &(&[Token], &[Token])| {
        let follows_as = value.len() == 1 && value[0].is_quoted() && rest[1].is("as") && starts(field, "the my");
        follows_as || value.len() == 1 && Phrase::new(field).is(Kind::Field)
    };
    cuts.extend(value_first.filter(|cut| !field_first || !is_linked || names_field_last(cut)));
    match rest {
        _ if is_linked => {}
        // `type into "Town" the text "Ely"`
        [into, field @ .., value] if into.is("in into") && value.is_quoted() && quotations(field) > 0 => {
            cuts.push((
                &field[..field.len() - field.iter().rev().take_while(|word| word.is("the text value , :")).count()],
                std::slice::from_ref(value),
            ));
        }
        // `enter the town as "Ely"`
        [field @ .., link, value] if link.is("as") && !field.is_empty() && is_a_value(value, field) => {
            cuts.push((field, std::slice::from_ref(value)));
        }
        [.., before, last]
            if last.is_quoted() && quotations(rest) == 1 && !before.is("in into inside on onto under") =>
        {
            cuts.push((&[], rest));
        }
        _ if cuts.is_empty() => cuts.push((&[], rest)),
        _ => {}
    }
    cuts
}

/// Whether the last word of "… as X" may be the value, and not the field.
fn is_a_value(last: &Token, before: &[Token]) -> bool {
    last.is_quoted()
        || last.is_literal()
        || last.is_capitalised() && !before.iter().any(|word| word.is_quoted() || word.is_literal())
}

/// "the size from 3" in "change the size from 3 to 5".
fn without_old_value(field: &[Token]) -> &[Token] {
    around(field, "from").next().filter(|(_, old)| old.len() == 1).map_or(field, |pair| pair.0)
}

/// The readings of one cut. The words around the value may name the field too.
fn read(field: &[Token], value: &[Token]) -> Vec<(Description, Value)> {
    let (value, place) = part_from_place(value);
    // In "enter 3 nights", the unit may name the field.
    let by_unit = match value {
        [figure, unit] if field.is_empty() && figure.is_literal() && unit.is_word() && !unit.is_grammar() => {
            Some((Description::new(&[std::slice::from_ref(unit), place].concat()), Value::Bare(figure.text.clone())))
        }
        _ => None,
    };
    let Some((value, hint)) = Value::read(value) else { return Vec::new() };
    let mut hint = trim(&hint, |word| list("function").has(word)).to_vec();
    // The value is given, so whether it is "valid" is for the app to say.
    hint.retain(|word| !list("describing").has(word) && !list("measuring").has(word));
    let is_filler = |word: &Token| {
        word.is_grammar() || word.is("number string line") || list("filler").has(word) && !list("field").has(word)
    };
    let names_a_field =
        quotations(field) > 0 && Kind::ending(field).1 == 0 && field.len() < 3 || Phrase::new(field).is(Kind::Field);
    let is_generic = names_a_field || hint.iter().all(is_filler);
    let mut fields = Vec::new();
    if !is_generic {
        // What the step calls the field is then where it is, and still has to be found.
        let within = if field.is_empty() { Vec::new() } else { [&tokenize("in"), skip(field, "in into")].concat() };
        fields.push([&hint, &within, place].concat());
    }
    if is_generic || !field.is_empty() {
        fields.push([field, place].concat());
    }
    by_unit.into_iter().chain(fields.iter().map(|field| (Description::new(field), value.clone()))).collect()
}

/// What follows a value and a preposition says where the field is: `40 in the row for "Kettle"`.
fn part_from_place(value: &[Token]) -> (&[Token], &[Token]) {
    let is_placed = |end: &usize| value.get(end + 1).is_some_and(|next| next.is(LEADS_TO_PLACE));
    let figure = value.first().filter(|first| first.is_literal()).map(|_| 0).filter(is_placed);
    let end = figure.or_else(|| value.iter().position(Token::is_quoted).filter(is_placed));
    value.split_at(end.map_or(value.len(), |end| end + 1))
}
