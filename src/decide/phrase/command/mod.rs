//! Steps that name one gesture.

mod aside;
mod choice;
mod fill;
pub(super) mod idiom;
pub(super) mod key;
mod movement;
mod verb;

pub(crate) use aside::qualifiers;
pub(crate) use fill::{Entering, Value};
pub(crate) use verb::Verb;

use super::{Description, Kind, Phrase, Token, list, spell, tokenize, trim};
use crate::page::{History, Tab, Way};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Point(Gesture, Description),
    Toggle(Setting, Description),
    /// The ways in which the sentence can be cut into a field and its value.
    Fill(Vec<(Description, Value)>),
    /// The ways in which it can be cut into options and what they are chosen from.
    Choose(Vec<(Description, Description)>),
    /// Adds options to those that are chosen, or takes them away.
    Reselect {
        add: bool,
        readings: Vec<(Description, Description)>,
    },
    Enter(Entering),
    /// In every record that fits, or in so many.
    ClickEach {
        what: Description,
        count: Option<usize>,
    },
    /// The labels that lead through a menu.
    Path(Vec<String>),
    /// A key, and where to press it. Its name may be a button's instead.
    Key {
        key: String,
        on: Description,
        or: Option<Description>,
    },
    Upload {
        files: Vec<String>,
        to: Description,
    },
    Drag {
        what: Description,
        to: Description,
    },
    Scroll {
        way: Way,
        within: Description,
        until: Description,
    },
    Open(Description),
    Go(History),
    /// To a dialog.
    Answer {
        accept: bool,
        text: Option<Value>,
        /// What the step quotes of it.
        about: Vec<String>,
    },
    /// The form that these words name, or else the one that is open.
    Submit(Vec<Token>),
    ClickOutside,
    SwitchTab(Tab),
    CloseTab,
    Remember {
        what: Description,
        name: String,
    },
    /// Picks a record out for the clauses that follow.
    Find(Description),
    /// Does nothing, but let the page come to rest.
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gesture {
    Click,
    Double,
    Right,
    Hover,
    Focus,
    Expand,
    Collapse,
}

/// How a checkbox or switch is to be left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Ticked(bool),
    /// Said of the thing that it controls, so a box that only selects a row will not do.
    Enabled(bool),
    Flipped,
}

/// The tokens before and after each of these words, the last first.
fn around<'a>(tokens: &'a [Token], words: &'a str) -> impl DoubleEndedIterator<Item = (&'a [Token], &'a [Token])> {
    (0..tokens.len()).rev().filter(move |&at| tokens[at].is(words)).map(move |at| (&tokens[..at], &tokens[at + 1..]))
}

/// Without these words at the start, unless they are all there is.
fn skip<'a>(tokens: &'a [Token], words: &str) -> &'a [Token] {
    &tokens[tokens.iter().take_while(|token| token.is(words)).count().min(tokens.len().saturating_sub(1))..]
}

fn has(tokens: &[Token], words: &str) -> bool {
    tokens.iter().any(|token| token.is(words))
}

fn has_only(tokens: &[Token], words: &str) -> bool {
    tokens.iter().all(|token| token.is(words))
}

fn starts(tokens: &[Token], words: &str) -> bool {
    tokens.first().is_some_and(|first| first.is(words))
}

fn quotations(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| token.is_quoted()).count()
}

impl Command {
    /// Reads the tokens from the verb on.
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        let tokens = trim(tokens, |token| token.is(". !"));
        if let Some(command) = movement::history(tokens).map(Self::Go).or_else(|| idiom::command(tokens)) {
            return Some(command);
        }
        let (verb, length) = Verb::starting(tokens)?;
        let stem = tokens[0].stem.as_str();
        // Where a verb takes a "to" of its own, what follows that is no purpose.
        let full = aside::without_remark(&tokens[length..]);
        let rest = aside::without_purpose(full);
        match verb {
            Verb::Click if starts(rest, "outside away elsewhere") => Some(Self::ClickOutside),
            Verb::Click if stem != "click" => key::press(rest).or_else(|| point(Gesture::Click, rest)),
            Verb::Click => point(Gesture::Click, rest),
            Verb::Double => point(Gesture::Double, rest),
            Verb::Right => point(Gesture::Right, rest),
            Verb::Hover => point(Gesture::Hover, rest),
            Verb::Focus => point(Gesture::Focus, rest),
            // A row is expanded by a control of its own.
            Verb::Expand if has(rest, "row") && !has(rest, "in on") => {
                point(Gesture::Expand, &[&tokens[..length], &tokenize("in"), rest].concat())
            }
            Verb::Expand => point(Gesture::Expand, rest),
            Verb::Collapse => point(Gesture::Collapse, rest),
            Verb::Check if starts(rest, "out in") => None,
            Verb::Check => toggle(Setting::Ticked(true), rest),
            Verb::Uncheck if stem.ends_with("select") && has(rest, "from in") => {
                Some(Self::Reselect { add: false, readings: choice::readings(rest) })
            }
            Verb::Uncheck => toggle(Setting::Ticked(false), rest),
            Verb::Enable => toggle(Setting::Enabled(true), rest),
            Verb::Disable => toggle(Setting::Enabled(false), rest),
            Verb::Toggle => flip(full),
            Verb::Type => fill::command(full, false),
            Verb::Fill => fill::command(full, true),
            Verb::Append | Verb::Prepend => fill::extension(full, verb == Verb::Prepend),
            Verb::Clear => Some(fill::emptying(rest)),
            Verb::Choose if choice::names_a_file(rest) => choice::upload(full),
            Verb::Choose => Some(choice::command(rest)),
            Verb::Upload => choice::upload(full),
            Verb::Drag => movement::drag(stem, full),
            Verb::Scroll => Some(movement::scroll(full)),
            Verb::Open => movement::open(rest),
            Verb::Reload => has_only(rest, "the this my page web browser window tab screen current again")
                .then_some(Self::Go(History::Reload)),
            Verb::Remember => remember(stem, full),
            Verb::Wait => Some(Self::Wait),
            Verb::Find => Some(Self::Find(Description::new(rest))),
            Verb::Dismiss if stem == "close" && movement::is_a_browser_tab(rest) => Some(Self::CloseTab),
            Verb::Accept | Verb::Dismiss | Verb::Answer => answer(verb, stem, rest),
            Verb::SignIn => None,
        }
    }

    /// `click "Large" in the Size list`, read as choosing from it.
    pub fn choosing(what: &Description) -> Vec<(Description, Description)> {
        choice::readings(&what.0)
    }

    /// Whether doing it again does more.
    pub(super) fn is_repeatable(&self) -> bool {
        matches!(
            self,
            Self::Point(..) | Self::Key { .. } | Self::Go(_) | Self::Scroll { .. } | Self::Toggle(Setting::Flipped, _)
        )
    }
}

fn point(gesture: Gesture, what: &[Token]) -> Option<Command> {
    (!what.is_empty()).then(|| Command::Point(gesture, Description::new(skip(what, "on onto over at upon"))))
}

fn toggle(setting: Setting, what: &[Token]) -> Option<Command> {
    (!what.is_empty()).then(|| Command::Toggle(setting, Description::new(what)))
}

/// "toggle the lights", or "switch the lights to off".
fn flip(rest: &[Token]) -> Option<Command> {
    match rest.split_last() {
        Some((last, what)) if matches!(last.low.as_str(), "on" | "off") && !what.is_empty() => {
            toggle(Setting::Enabled(last.low == "on"), trim(what, |token| token.is("to back")))
        }
        _ => toggle(Setting::Flipped, aside::without_purpose(rest)),
    }
}

fn remember(stem: &str, rest: &[Token]) -> Option<Command> {
    let named = around(rest, "as").next();
    // To "save the total" is to note it only where the step names the note.
    if named.is_none() && ["save", "record", "store", "keep", "copi"].contains(&stem) {
        return None;
    }
    let (what, name) = named.unwrap_or((rest, rest));
    let name = spell(trim(name, |token| list("article").has(token) || token.is(". shown displayed")));
    (!what.is_empty() && !name.is_empty()).then(|| Command::Remember { what: Description::new(what), name })
}

fn answer(verb: Verb, stem: &str, rest: &[Token]) -> Option<Command> {
    let (what, text) = around(rest, "with").next().unwrap_or((rest, &[]));
    let text = Value::read(text).filter(|_| !text.is_empty()).map(|read| read.0);
    let phrase = Phrase::new(what);
    let is_dialog = phrase.is(Kind::Dialog) || has(&phrase.noun, "alert warning");
    let is_implied = what.is_empty() && verb != Verb::Answer;
    let confirms_the_intent = stem == "confirm" && what.len() <= 2;
    let answers = is_dialog || is_implied || confirms_the_intent && phrase.quoted.is_empty();
    answers.then_some(Command::Answer { accept: verb != Verb::Dismiss, text, about: phrase.quoted })
}

/// Whether a clause says yes or no, if it would answer an open dialog: "agree to discard it", "answer No".
pub(crate) fn reply(tokens: &[Token]) -> Option<bool> {
    let (verb, rest) = tokens.split_first()?;
    let is = |words: &str| rest.first().is_some_and(|first| words.split(' ').any(|word| word == first.low));
    match verb.stem.as_str() {
        "answer" | "say" | "repli" | "respond" if is("yes ok") => Some(true),
        "answer" | "say" | "repli" | "respond" if is("no cancel") => Some(false),
        "dismiss" | "declin" | "refus" => Some(false),
        _ => list("verb.accept").starts(tokens).map(|_| true),
    }
}
