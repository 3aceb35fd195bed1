//! Reads the name of a key or a chord.

use super::{Command, around, has, quotations};
use crate::decide::phrase::{Description, Token, list, spell, trim};

/// "Enter in the search box". `None` if these words name no key.
pub(super) fn press(rest: &[Token]) -> Option<Command> {
    let mut splits = std::iter::once((rest, &rest[..0])).chain(around(rest, "in on inside within"));
    splits.find_map(|(name, on)| {
        let key = chord(name)?;
        let is_quoted = quotations(name) > 0;
        let is_surely_a_key = key.contains('+') || has(name, "key keyboard");
        // If the button "Delete" is missing, to press that key in its place would hide the fact.
        if !is_surely_a_key && is_quoted && list("key-or-label").is(&key) {
            return None;
        }
        let is_usual = (matches!(key.as_str(), "Enter" | "Escape" | "Tab") || has(name, "arrow")) && !is_quoted;
        let or = (!is_surely_a_key && !is_usual).then(|| Description::new(rest));
        Some(Command::Key { key, on: Description::new(on), or })
    })
}

/// As the browser names it: `Control+k`.
pub(crate) fn chord(tokens: &[Token]) -> Option<String> {
    let says_key = has(tokens, "key keys shortcut keyboard");
    let tokens =
        trim(tokens, |token| token.is("the key keys keyboard shortcut combination on my using with together ."));
    let name = spell(tokens).replace(" + ", "+");
    let name = name.strip_prefix(['<', '[', '{']).and_then(|name| name.strip_suffix(['>', ']', '}'])).unwrap_or(&name);
    let modifiers = ["ctrl", "control", "cmd", "alt", "shift"];
    let joiner = ["-", " and ", " "].into_iter().find(|joiner| {
        modifiers.iter().any(|modifier| name.to_lowercase().starts_with(&format!("{modifier}{joiner}")))
    });
    let parts: Vec<&str> = name.split(joiner.unwrap_or("+")).collect();
    let keys = parts.iter().map(|part| key(part, says_key || parts.len() > 1));
    keys.collect::<Option<Vec<_>>>().map(|keys| keys.join("+"))
}

fn key(name: &str, may_be_a_character: bool) -> Option<String> {
    let low = name.to_lowercase().replace([' ', '_'], "");
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    Some(match low.replace("arrow", "").as_str() {
        "ctrl" | "control" => "Control".into(),
        "cmd" | "command" | "meta" => "Meta".into(),
        "alt" | "option" => "Alt".into(),
        "shift" => "Shift".into(),
        "return" => "Enter".into(),
        "esc" => "Escape".into(),
        "del" => "Delete".into(),
        "spacebar" => "Space".into(),
        "pageup" => "PageUp".into(),
        "pagedown" => "PageDown".into(),
        way @ ("up" | "down" | "left" | "right") => format!("Arrow{}", capital(way)),
        _ if list("key").is(name) => capital(&low),
        _ if name.chars().count() == 1 && may_be_a_character => low,
        _ => return None,
    })
}
