//! Reads the gestures that move: through history and tabs, by scrolling and by dragging.

use super::{Command, around, choice, fill, has, has_only};
use crate::{
    decide::phrase::{Class, Description, Token, trim},
    page::{History, Tab, Way},
};

/// "go back", "move forward one page", "press the browser's Back button".
pub(super) fn history(tokens: &[Token]) -> Option<History> {
    let (verb, rest) = tokens.split_first()?;
    let moves = ["go", "navig", "move", "return"].contains(&verb.stem.as_str());
    let has_way = |way: &str| {
        let is_plain = |token: &Token| token.is("a one to the previous page step screen in browser history again");
        let by_verb = moves && rest.iter().all(|token| token.is(way) || is_plain(token));
        let by_button = rest.iter().any(|token| token.low == "browser")
            && rest.iter().any(|token| way.split(' ').any(|word| word == token.low))
            && has(rest, "button arrow");
        by_button || by_verb && has(rest, way)
    };
    let ways = [("forward forwards", History::Forward), ("back backward backwards", History::Back)];
    let to_previous = moves && has(rest, "previous") && has_only(rest, "to the previous page screen");
    let reloads = !moves && has_way("reload refresh");
    let found = ways.into_iter().find(|(words, _)| has_way(words)).map(|found| found.1);
    found.or(to_previous.then_some(History::Back)).or(reloads.then_some(History::Reload))
}

pub(super) fn open(rest: &[Token]) -> Option<Command> {
    tab(rest).map(Command::SwitchTab).or_else(|| (!rest.is_empty()).then(|| Command::Open(Description::new(rest))))
}

pub(super) fn is_a_browser_tab(rest: &[Token]) -> bool {
    tab(rest).is_some() || has(rest, "tab") && has_only(rest, "the this that current browser tab")
}

fn tab(rest: &[Token]) -> Option<Tab> {
    let words = trim(rest, |token| token.is("the that to . browser"));
    let (noun, which) = words.split_last().filter(|(noun, _)| noun.is("tab window popup pop-up"))?;
    let is = |words: &str| !which.is_empty() && which.iter().all(|token| token.is(words) || token.is("browser"));
    let is_a_window = noun.is("window");
    if is("new newly opened newest latest other popup pop-up") || which.is_empty() && is_a_window {
        Some(Tab::Newest)
    } else if is("original main initial parent") || is("first") && is_a_window {
        Some(Tab::First)
    } else {
        is("previous").then_some(Tab::Previous)
    }
}

pub(super) fn scroll(rest: &[Token]) -> Command {
    const WAYS: [(&str, Way); 5] =
        [("top", Way::Top), ("bottom end", Way::Bottom), ("up", Way::Up), ("left", Way::Left), ("right", Way::Right)];
    let way = WAYS.into_iter().find(|(words, _)| has(rest, words)).map_or(Way::Down, |pair| pair.1);
    let nothing = &rest[..0];
    let (within, until) = match (around(rest, "until till").next_back(), around(rest, "to").next_back()) {
        (Some(found), _) => found,
        (_, Some((before, after))) if matches!(way, Way::Top | Way::Bottom) => {
            (around(after, "of").next_back().map_or(before, |pair| pair.1), nothing)
        }
        (_, Some(found)) => found,
        _ if rest.last().is_some_and(|last| last.is("view")) && has(rest, "into") => (nothing, rest),
        _ => (rest, nothing),
    };
    let until = trim(until, |token| {
        token.is("i can see find reach is are appears appear visible shown shows up loaded loads comes into view")
    });
    let within = trim(within, |token| {
        token.is("the down up left right through in within inside of page all way further back a bit little")
            || token.class == Class::Punctuation
    });
    Command::Scroll { way, within: Description::new(within), until: Description::new(until) }
}

pub(super) fn drag(stem: &str, rest: &[Token]) -> Option<Command> {
    let (what, to) = around(rest, "to onto into on over above below before after").next_back()?;
    if has(what, "slider") {
        return fill::command(rest, true);
    }
    if stem == "drop" && what.iter().any(|token| token.text.contains('/')) {
        return choice::upload(rest);
    }
    // "… and drop it" is the same gesture, and "from Doing" says where the thing is.
    let what = around(what, "and")
        .find(|(_, after)| after.first().is_some_and(|verb| verb.stem == "drop"))
        .map_or(what, |pair| pair.0);
    Some(Command::Drag { what: Description::new(what), to: Description::new(to) })
}
