//! Turns of speech that say how a gesture is made, or that make several at once.

use super::{Command, Entering, Gesture, Setting, Value, Verb, around, fill, has, has_only, key, quotations, starts};
use crate::decide::phrase::{
    Description, Kind, Phrase, Token, list, mentions, sentence::is_verb, spell, tokenize, trim,
};

/// "use the search box to enter X" as "enter X in the search box".
pub(crate) fn without_instrument(tokens: &[Token]) -> Option<Vec<Token>> {
    tokens.first().filter(|verb| verb.stem == "use")?;
    let to = (2..tokens.len()).find(|&at| tokens[at].is("to") && is_verb(&tokens[at + 1..]))?;
    let (tool, intent) = (&tokens[1..to], trim(&tokens[to + 1..], |token| token.is(".")));
    let phrase = Phrase::new(tool);
    match Verb::of(intent) {
        _ if phrase.is(Kind::Button) || phrase.is(Kind::Link) => {
            Some([intent, &tokenize("by clicking"), tool].concat())
        }
        Some(Verb::Type | Verb::Choose) => Some([intent, &tokenize("in"), tool].concat()),
        _ => (!phrase.kinds.is_empty()).then(|| intent.to_vec()),
    }
}

/// "she has the inbox open" and "the inbox is showing" as "I am on the inbox".
pub(crate) fn being_there(tokens: &[Token]) -> Option<Vec<Token>> {
    let place = match tokens {
        [rest @ .., open] if open.is("open") => &rest[rest.iter().position(|token| token.is("has have"))? + 1..],
        [rest @ .., front, of, _] if front.is("front") && of.is("of") => {
            &rest[rest.iter().position(|token| token.is("has have"))? + 1..rest.len() - 1]
        }
        [place @ .., is, showing] if is.is("is") && showing.is("showing") => place,
        _ => return None,
    };
    (list("article").has(place.first()?) && !Phrase::new(place).is(Kind::Dialog))
        .then(|| [&tokenize("I am on"), place].concat())
}

/// Whether a clause only says to look around for what the next one names.
pub(crate) fn only_looks(tokens: &[Token]) -> bool {
    let looks = list("rummage").starts(tokens).is_some() || tokens.last().is_some_and(|last| last.is("find locate"));
    looks && mentions(tokens, 1).is_empty()
}

/// The command that these tokens, from the verb on, give by an idiom.
pub(super) fn command(tokens: &[Token]) -> Option<Command> {
    let idioms =
        [by_clicking, at_one_end, deleting_text, leaving, marking, sliding, with_key, with_control, submitting];
    if let Some(command) = idioms.into_iter().find_map(|idiom| idiom(tokens)) {
        return Some(command);
    }
    let (verb, length) = Verb::starting(tokens)?;
    let rest = &tokens[length..];
    match verb {
        Verb::Choose | Verb::Check if matches!(rest, [only] if only.is("nothing none")) => Some(Command::Wait),
        Verb::Click | Verb::Choose | Verb::Open if let Some(path) = path(rest) => Some(Command::Path(path)),
        Verb::Click => in_each(rest),
        Verb::Type if let Some(plain) = in_case(tokens) => Command::parse(&plain),
        Verb::Fill if ["replac", "chang", "correct"].contains(&tokens[0].stem.as_str()) => fill::substitution(rest),
        Verb::Type | Verb::Choose => {
            suggestion(rest).or_else(|| everywhere(rest)).or_else(|| value_of(rest)).map(Command::Enter)
        }
        Verb::Remember if tokens[0].stem == "copi" => pasted(rest).map(Command::Enter),
        _ => None,
    }
}

/// `remove "Tea" by clicking its bin`. What the action is done to says where the control is.
fn by_clicking(tokens: &[Token]) -> Option<Command> {
    let is_means = |means: &[Token]| Verb::of(means).is_some() && means[0].low.ends_with("ing");
    let (intent, means) = around(tokens, "by").rfind(|(intent, means)| !intent.is_empty() && is_means(means))?;
    let named: Vec<Token> = mentions(intent, 1).into_iter().flat_map(|mention| intent[mention.span].to_vec()).collect();
    let is_repeated = named.iter().all(|name| means.iter().any(|token| token.low == name.low));
    // A page that is opened is not there yet.
    let is_destination = Verb::of(intent) == Some(Verb::Open) && !has(means, "its their");
    match Command::parse(means)? {
        Command::Point(gesture, what) if !is_repeated && !is_destination => {
            let is_itself = has_only(&what.0, "it");
            let what = if is_itself { named } else { [what.0, tokenize("for"), named].concat() };
            Some(Command::Point(gesture, Description::new(&what)))
        }
        command @ Command::Point(..) => Some(command),
        command => is_repeated.then_some(command),
    }
}

/// `add "x" to the end of Notes`
fn at_one_end(tokens: &[Token]) -> Option<Command> {
    let adds =
        tokens.first()?.stem == "add" || matches!(Verb::of(tokens), Some(Verb::Type | Verb::Append | Verb::Prepend));
    let (end, start) = (list("field-end").find(tokens), list("field-start").find(tokens));
    let span = end.clone().or(start).filter(|span| adds && span.start > 0)?;
    let (value, field) = (&tokens[1..span.start], &tokens[span.end..]);
    // To add something to the end of a list is a goal.
    let is_a_list = Phrase::new(field).is(Kind::Collection);
    fill::extension(&[value, &tokenize("into"), field].concat(), end.is_none()).filter(|_| !is_a_list)
}

/// "delete the text in Notes" empties a field, and deletes no record.
fn deleting_text(tokens: &[Token]) -> Option<Command> {
    let rest = &tokens[list("intent.delete").starts(tokens)?..];
    let (what, _) = around(rest, "in of from").next_back()?;
    let is_text = what.last()?.is("text contents content value") && fill::is_what_it_holds(what)
        || has_only(what, "everything") && has(rest, "field box input textbox textarea editor");
    is_text.then(|| fill::emptying(rest))
}

/// "leave the Town field empty", "keep the box unticked", "leave Size as it is".
fn leaving(tokens: &[Token]) -> Option<Command> {
    let (_, rest) = tokens.split_first().filter(|(verb, _)| ["leav", "left", "keep"].contains(&verb.stem.as_str()))?;
    let left = |state: &str| {
        let what = &rest[..rest.len() - list(state).ends(rest)?];
        Some(Description::new(trim(what, |token| token.is("as")))).filter(|what| !what.is_empty())
    };
    let ticked = |state: &str, on| left(state).map(|what| Command::Toggle(Setting::Ticked(on), what));
    (left("state.empty").map(|field| fill::emptying(&field.0)))
        .or_else(|| ticked("state.unchecked", false))
        .or_else(|| ticked("state.checked", true))
        .or_else(|| left("untouched").map(|_| Command::Wait))
}

/// "mark the Gift checkbox", "mark Gift as checked".
fn marking(tokens: &[Token]) -> Option<Command> {
    let (verb, rest) = tokens.split_first().filter(|(verb, _)| ["mark", "unmark"].contains(&verb.stem.as_str()))?;
    let (what, on) = match rest {
        [what @ .., link, state] if link.is("as") && state.is("checked ticked") => (what, true),
        [what @ .., link, state] if link.is("as") && state.is("unchecked unticked") => (what, false),
        _ if has(rest, "checkbox box radio") && !has(rest, "as") => (rest, verb.stem == "mark"),
        _ => return None,
    };
    Some(Command::Toggle(Setting::Ticked(on), Description::new(what)))
}

/// "move the Volume slider to 7"
fn sliding(tokens: &[Token]) -> Option<Command> {
    let (verb, rest) = tokens.split_first()?;
    (verb.stem == "move" && has(rest, "slider") && Verb::of(tokens).is_none()).then(|| fill::command(rest, true))?
}

/// "confirm with Enter", "use the shortcut Ctrl+S", "send the Tab key".
fn with_key(tokens: &[Token]) -> Option<Command> {
    let (verb, rest) = tokens.split_first()?;
    let name = match around(rest, "with using").next_back() {
        Some((what, name))
            if Verb::of(tokens).is_none_or(|verb| verb == Verb::Accept) && mentions(what, 0).is_empty() =>
        {
            name
        }
        None if ["use", "send", "type"].contains(&verb.stem.as_str()) && has(rest, "key shortcut") => rest,
        _ => return None,
    };
    let key = key::chord(name).filter(|key| !list("key-or-label").is(key) || has(name, "key"))?;
    Some(Command::Key { key, on: Description::default(), or: None })
}

/// "confirm with the Delete button", "use the Export link".
fn with_control(tokens: &[Token]) -> Option<Command> {
    let with = tokens
        .iter()
        .rposition(|token| token.is("with using via") || ["use", "activ"].contains(&token.stem.as_str()))?;
    let (intent, tool) = (&tokens[..with], &tokens[with + 1..]);
    let control = Phrase::new(tool);
    let is_control = has(&control.noun, "button link icon tab") && !control.is_bare();
    let is_gesture = Verb::of(tokens).is_some_and(|verb| !matches!(verb, Verb::Accept | Verb::Dismiss | Verb::Open));
    (is_control && !is_gesture && mentions(intent, 1).is_empty())
        .then(|| Command::Point(Gesture::Click, Description::new(tool)))
}

/// "submit the form", "send the contact form".
fn submitting(tokens: &[Token]) -> Option<Command> {
    let (verb, rest) = tokens.split_first().filter(|parts| ["submit", "send"].contains(&parts.0.stem.as_str()))?;
    let name = match rest {
        [name @ .., form] if form.is("form") && name.len() <= 3 && !starts(name, "a an") => name,
        [] if verb.stem == "submit" => rest,
        _ => return None,
    };
    Some(Command::Submit(trim(name, |token| list("article").has(token)).to_vec()))
}

/// "File > Export > PDF"
fn path(rest: &[Token]) -> Option<Vec<String>> {
    let end = rest.iter().position(|token| token.is("from in")).filter(|_| Phrase::new(rest).is(Kind::Navigation));
    let named = &rest[..end.unwrap_or(rest.len())];
    let written = spell(named).replace("->", ">");
    let parts: Vec<String> = written.split(['>', '→', '›']).map(|part| part.trim().to_owned()).collect();
    let is_path = parts.len() > 1 && parts.iter().all(|part| part.starts_with(char::is_alphanumeric));
    // Quoted whole, it is one label.
    (is_path && !named.iter().any(|token| token.is_quoted() && token.text.contains(['>', '→', '›']))).then_some(parts)
}

/// `"Pay" on all bills from Ana`, `"Pay" for two bills`
fn in_each(rest: &[Token]) -> Option<Command> {
    let counts = |run: &[Token]| run[1].is("all every each") || run[1].count().is_some() && run[2].low.ends_with('s');
    let at = rest
        .windows(3)
        .position(|run| run[0].is("on for in") && counts(run) && !run[2].is_quoted())
        .filter(|&at| at > 0)?;
    let which = rest[at + 2..].iter().position(|token| token.is("by from with for containing"));
    let place = which.map(|link| [&tokenize("for"), &rest[at + 3 + link..]].concat()).unwrap_or_default();
    // "all overdue bills" says more than this can tell.
    let nouns = trim(&rest[at + 2..which.map_or(rest.len(), |link| at + 2 + link)], |token| token.is("of the"));
    (nouns.len() == 1).then(|| Command::ClickEach {
        what: Description::new(&[&rest[..at], &place].concat()),
        count: rest[at + 1].count(),
    })
}

/// `"ely" in capitals` as `"ELY"`.
fn in_case(tokens: &[Token]) -> Option<Vec<Token>> {
    let at = tokens.windows(2).position(|pair| pair[0].is_quoted() && pair[1].is("in"))?;
    let words = "all upper lower case uppercase lowercase upper-case lower-case capital capitals caps letters";
    let end = at + 2 + tokens[at + 2..].iter().take_while(|token| token.is(words)).count();
    let says = |start: &str| tokens[at + 2..end].iter().any(|token| token.low.starts_with(start));
    let mut value = tokens[at].clone();
    value.text = match () {
        () if says("upper") || says("cap") => value.text.to_uppercase(),
        () if says("lower") => value.text.to_lowercase(),
        () => return None,
    };
    Some([&tokens[..at], &[value], &tokens[end..]].concat())
}

fn suggestion(rest: &[Token]) -> Option<Entering> {
    let after = |stems: &[&str]| {
        rest.windows(3).position(|run| stems.contains(&run[0].stem.as_str()) && run[1].is("with") && run[2].is_quoted())
    };
    let (start, end) = (after(&["start", "begin"])?, after(&["end"]));
    let tail = &rest[start.max(end.unwrap_or(0)) + 3..];
    Some(Entering::Suggestion {
        field: Description::new(tail.get(1..).unwrap_or_default()),
        start: rest[start + 2].text.clone(),
        end: end.map(|end| rest[end + 2].text.clone()).unwrap_or_default(),
    })
}

fn everywhere(rest: &[Token]) -> Option<Entering> {
    let at = rest.windows(2).position(|pair| pair[0].is("in into") && pair[1].is("both all each every"))?;
    let fields = trim(&rest[at + 2..], |token| token.is("of the"));
    let value = rest[..at].iter().find(|token| token.is_quoted()).filter(|_| quotations(&rest[..at]) == 1)?;
    Phrase::new(fields).is(Kind::Field).then(|| Entering::Everywhere {
        value: Value::Quoted(value.text.clone()),
        count: rest[at + 1].is("both").then_some(2),
        fields: Description::new(fields),
    })
}

fn value_of(rest: &[Token]) -> Option<Entering> {
    let [the, value, of, rest @ ..] = rest else { return None };
    let into = rest.iter().rposition(|token| token.is("in into as"))?;
    let names_a_label = rest[0].is_quoted() || rest[0].is_capitalised();
    (the.is("the") && value.is("value") && of.is("of") && names_a_label)
        .then(|| Entering::Copy { from: Description::new(&rest[..into]), to: Description::new(&rest[into + 1..]) })
}

/// "copy the text in X, paste it into Y"
fn pasted(rest: &[Token]) -> Option<Entering> {
    let paste = rest.iter().position(|token| token.stem == "past")?;
    let into = paste + rest[paste..].iter().position(|token| token.is("in into"))?;
    let from =
        trim(&rest[..paste], |token| token.is("the text value contents content in of from and then , below above"));
    Some(Entering::Copy { from: Description::new(from), to: Description::new(&rest[into + 1..]) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        decide::phrase::{Clause, parse},
        project::suite::StepKind,
    };

    fn commands(text: &str) -> Vec<Option<Command>> {
        let command = |clause| if let Clause::Act { command, .. } = clause { command } else { panic!("{text}") };
        parse(text, StepKind::Action).into_iter().map(command).collect()
    }

    #[test]
    fn the_way_to_a_gesture_does_not_change_it() {
        for (roundabout, plain) in [
            (r#"I leave the tour by clicking "Skip""#, r#"I click "Skip""#),
            (r#"I look through the folders, then find and click "Tax""#, r#"I click "Tax""#),
            (r#"I open each panel to find and click "Tax""#, r#"I click "Tax""#),
            (r#"I use the top field to type "Ely""#, r#"I type "Ely" in the top field"#),
            (r#"I type "ely" in capitals into Town"#, r#"I type "ELY" into Town"#),
            (r#"For the guest Ana, I click "Call""#, r#"I click "Call" For the guest Ana"#),
        ] {
            assert_eq!(commands(roundabout), commands(plain), "{roundabout}");
        }
    }

    #[test]
    fn a_path_is_cut_unless_it_is_quoted_whole() {
        assert_eq!(commands("I choose File > Save as"), [Some(Command::Path(vec!["File".into(), "Save as".into()]))]);
        assert!(matches!(commands(r#"I choose "Home > Garden""#)[..], [Some(Command::Choose(_))]));
    }
}
