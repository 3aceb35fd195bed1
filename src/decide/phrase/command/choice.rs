//! Reads what is chosen from what, and which files go where.

use super::{Command, Gesture, Setting, around, has, has_only, quotations, skip};
use crate::decide::phrase::{Description, Phrase, Token};

const LEADS_TO_FIELD: &str = "from in for as on under with using within inside";

pub(super) fn command(rest: &[Token]) -> Command {
    let (what, place) = around(rest, "in of inside").next_back().unwrap_or((rest, &[]));
    if has(what, "text contents content") && has_only(what, "all the its whole entire text contents content") {
        return Command::Key { key: "Control+a".into(), on: Description::new(place), or: None };
    }
    // "the 23rd" is a day in a calendar.
    if let [_, day] = rest
        && let Some(number) = day.ordinal().filter(|_| day.is_literal())
    {
        return Command::Point(Gesture::Click, Description::of(&number.to_string()));
    }
    let what = Description::new(rest);
    let is_a_box =
        |head: &Phrase| head.noun.iter().any(|noun| noun.low.starts_with("checkbox") || noun.is("check tick"));
    if what.readings().last().is_some_and(|reading| is_a_box(&reading.head)) {
        return Command::Toggle(Setting::Ticked(true), what);
    }
    Command::Choose(readings(rest))
}

/// The ways to cut the words into options and their field. In one of them the field is empty.
pub(super) fn readings(rest: &[Token]) -> Vec<(Description, Description)> {
    // Whatever follows a quoted option and a preposition says where it is, and must not be lost with the option's words.
    let has_place = |options: &[Token]| around(options, LEADS_TO_FIELD).any(|(before, _)| quotations(before) > 0);
    let cuts = around(rest, LEADS_TO_FIELD)
        .filter(|(options, from)| !options.is_empty() && !from.is_empty() && !has_place(options));
    let mut readings: Vec<_> =
        cuts.map(|(options, from)| (Description::new(options), Description::new(from))).collect();
    readings.push((Description::new(rest), Description::default()));
    // `the country "Peru"`, `"Country" as "Peru"`
    match rest {
        [field @ .., link, option] if link.is("as : =") && !field.is_empty() => {
            readings.push((Description::label(&option.text), Description::new(field)));
        }
        [field @ .., last, option] if option.is_quoted() && !last.is_grammar() && !has(field, LEADS_TO_FIELD) => {
            readings.push((Description::label(&option.text), Description::new(&rest[..rest.len() - 1])));
        }
        _ => {}
    }
    readings
}

pub(super) fn names_a_file(rest: &[Token]) -> bool {
    let is_path = |token: &Token| {
        token.text.rsplit_once('/').is_some_and(|(_, name)| name.contains('.')) && !token.text.contains("://")
    };
    has(rest, "file") && rest.iter().any(is_path)
}

pub(super) fn upload(rest: &[Token]) -> Option<Command> {
    let (before, after) = around(rest, "to into in on as for via using where at under through onto with")
        .next_back()
        .unwrap_or((rest, &[]));
    let is_file = |token: &&Token| token.is_quoted() || (token.is_literal() && token.text.contains('.'));
    let (files, to) = if before.iter().any(|token| is_file(&token)) { (before, after) } else { (after, before) };
    let files: Vec<String> = files.iter().filter(is_file).map(|token| token.text.clone()).collect();
    (!files.is_empty()).then(|| Command::Upload { files, to: Description::new(skip(to, "it says")) })
}
