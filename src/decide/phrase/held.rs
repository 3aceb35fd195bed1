//! The keys that a step holds down for its clicks: "Shift-click", "Ctrl+Alt+click", "while holding Shift".

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::page::Modifier;

/// A quotation, a verb of clicking with any keys before it, or the keys that follow one.
static HELD: LazyLock<Regex> = LazyLock::new(|| {
    let key = "(?:shift|ctrl|control|alt|cmd|meta)";
    let before = format!(r"\b((?:{key}[-+])+|(?:shift|ctrl|alt|cmd) )?(click)");
    let after =
        format!(r",? (?:while )?holding (?:down )?(?:the )?({key}(?:(?:\+| and ){key})*)(?: keys?)?(?: down)?\b");
    Regex::new(&format!(r#"(?i)"[^"]*"|{before}|{after}"#)).expect("a valid pattern")
});

/// A step without the words for held keys, and the keys for each "click" in it. There are none if no click has any.
pub(crate) fn without_held_keys(sentence: &str) -> (String, Vec<Vec<Modifier>>) {
    let mut clicks: Vec<Vec<Modifier>> = Vec::new();
    let rest = HELD.replace_all(sentence, |found: &Captures| {
        clicks.extend(found.get(2).map(|_| Vec::new()));
        let (Some(keys), Some(held)) = (found.get(1).or(found.get(3)), clicks.last_mut()) else {
            return found[0].to_owned();
        };
        let keys = keys.as_str().to_lowercase();
        held.extend(keys.split(['-', '+', ' ']).filter_map(|key| serde_json::from_value::<Modifier>(key.into()).ok()));
        found.get(2).map_or("", |verb| verb.as_str()).to_owned()
    });
    let rest = rest.into_owned();
    (rest, if clicks.iter().all(Vec::is_empty) { Vec::new() } else { clicks })
}
