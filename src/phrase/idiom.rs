//! Turns of speech that say how a gesture is made, or that make several at once.

use super::{Command, Description, Kind, Phrase, Token, Value, list, spell, tokenize, trim};

/// A way of getting a value into a field that is more than typing it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entering {
    /// "into both fields"
    Everywhere { value: Value, count: Option<usize> },
    /// "a town that starts with "El"": the field's own suggestion.
    Suggestion { field: Description, start: String, end: String },
    /// "the value of Total", or what a field holds.
    Copy { from: Description, to: Description },
}

/// "use the search box to enter X" as "enter X in the search box".
pub(super) fn without_instrument(tokens: &[Token]) -> Option<Vec<Token>> {
    tokens.first().filter(|verb| verb.stem == "use")?;
    let to = (2..tokens.len()).find(|&at| tokens[at].is("to") && super::sentence::is_verb(&tokens[at + 1..]))?;
    let (tool, deed) = (&tokens[1..to], trim(&tokens[to + 1..], |token| token.is(".")));
    let phrase = Phrase::new(tool);
    match Command::verb(deed).map(|verb| verb.0) {
        _ if phrase.is(Kind::Button) || phrase.is(Kind::Link) => Some([deed, &tokenize("by clicking"), tool].concat()),
        Some("verb.type" | "verb.choose") => Some([deed, &tokenize("in"), tool].concat()),
        _ => (!phrase.kinds.is_empty()).then(|| deed.to_vec()),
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
pub(super) fn only_looks(tokens: &[Token]) -> bool {
    let looks = list("rummage").starts(tokens).is_some() || tokens.last().is_some_and(|last| last.is("find locate"));
    looks && super::mentions(tokens, 1).is_empty()
}

/// The command that these tokens, from the verb on, give by an idiom.
pub(super) fn command(tokens: &[Token]) -> Option<Command> {
    let means =
        (1..tokens.len()).find(|&at| tokens[at].is("by") && list("verb.click").starts(&tokens[at + 1..]).is_some());
    if let Some(by) = means.filter(|&by| tokens[by + 1].low.ends_with("ing")) {
        return Command::parse(&tokens[by + 1..]);
    }
    if let Some(command) = emptying(tokens).or_else(|| with_control(tokens)).or_else(|| submitting(tokens)) {
        return Some(command);
    }
    let (verb, length) = Command::verb(tokens)?;
    let rest = &tokens[length..];
    match verb {
        "verb.choose" | "verb.check" if matches!(rest, [only] if only.is("nothing none")) => Some(Command::Wait),
        "verb.click" | "verb.choose" | "verb.open" if let Some(path) = path(rest) => Some(Command::Path(path)),
        "verb.click" => in_each(rest),
        "verb.type" if let Some(plain) = in_case(tokens) => Command::parse(&plain),
        "verb.type" | "verb.choose" => {
            suggestion(rest).or_else(|| everywhere(rest)).or_else(|| value_of(rest)).map(Command::Enter)
        }
        "verb.remember" if tokens[0].stem == "copi" => pasted(rest).map(Command::Enter),
        _ => None,
    }
}

/// "delete the text in Notes" empties a field, and deletes no record.
fn emptying(tokens: &[Token]) -> Option<Command> {
    let rest = &tokens[list("deed.delete").starts(tokens)?..];
    let (what, field) = rest.split_at(rest.iter().position(|token| token.is("in of from"))?);
    let is_text = what.last()?.is("text contents content value")
        && what.iter().all(|token| token.is("all the its existing current text contents content value"));
    is_text.then(|| Command::Fill(vec![(Description::new(&field[1..]), Value::Quoted(String::new()))]))
}

/// "confirm with the Delete button"
fn with_control(tokens: &[Token]) -> Option<Command> {
    let with = tokens.iter().rposition(|token| token.is("with using via"))?;
    let control = Phrase::new(&tokens[with + 1..]);
    let is_control = control.noun.iter().any(|noun| noun.is("button link icon")) && !control.is_bare();
    let is_gesture =
        Command::verb(tokens).is_some_and(|verb| !["verb.accept", "verb.dismiss", "verb.open"].contains(&verb.0));
    (is_control && !is_gesture && super::mentions(&tokens[..with], 1).is_empty())
        .then(|| Command::Point(super::Gesture::Click, Description::new(&tokens[with + 1..])))
}

/// "submit the form", perhaps "with the Enter key".
fn submitting(tokens: &[Token]) -> Option<Command> {
    let (verb, rest) = tokens.split_first().filter(|parts| ["submit", "send"].contains(&parts.0.stem.as_str()))?;
    let (what, how) = rest.split_at(rest.iter().position(|token| token.is("with using")).unwrap_or(rest.len()));
    let is_form = what.last().map_or(verb.stem == "submit", |last| last.is("form")) && what.len() <= 3;
    match trim(how, |token| token.is("with using the key")) {
        [key] if key.is("enter return") => {
            Some(Command::Key { key: "Enter".into(), on: Description::default(), or: None })
        }
        _ => (is_form && how.is_empty() && !what.iter().any(Token::is_quoted)).then_some(Command::Submit),
    }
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
    let fields = Phrase::new(trim(&rest[at + 2..], |token| token.is("of the")));
    let quoted: Vec<&Token> = rest[..at].iter().filter(|token| token.is_quoted()).collect();
    let ([value], true) = (quoted.as_slice(), fields.is(Kind::Field) && !fields.is_particular()) else { return None };
    Some(Entering::Everywhere { value: Value::Quoted(value.text.clone()), count: rest[at + 1].is("both").then_some(2) })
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
        phrase::{Clause, parse},
        suite::StepKind,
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
