//! Turns key names and characters into the key events of a US keyboard.

use crate::page::DriverError;

const ALT: u8 = 1;
pub(super) const CONTROL: u8 = 2;
pub(super) const META: u8 = 4;
const SHIFT: u8 = 8;

/// Each key's name, its other names, and its key code.
const NAMED: [(&str, &str, u8); 21] = [
    ("Backspace", "", 8),
    ("Tab", "", 9),
    ("Enter", "return", 13),
    ("Shift", "", 16),
    ("Control", "ctrl", 17),
    ("Alt", "option", 18),
    ("CapsLock", "", 20),
    ("Escape", "esc", 27),
    ("Space", "spacebar", 32),
    ("PageUp", "pgup", 33),
    ("PageDown", "pgdn", 34),
    ("End", "", 35),
    ("Home", "", 36),
    ("ArrowLeft", "left leftarrow", 37),
    ("ArrowUp", "up uparrow", 38),
    ("ArrowRight", "right rightarrow", 39),
    ("ArrowDown", "down downarrow", 40),
    ("Insert", "ins", 45),
    ("Delete", "del", 46),
    ("Meta", "cmd command win", 91),
    ("ContextMenu", "menu", 93),
];

/// Each punctuation key's characters without and with Shift, its code and its key code.
const PUNCTUATION: [(&str, &str, u8); 11] = [
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// A key going down or up.
pub(super) struct Stroke {
    pub key: Key,
    pub down: bool,
    pub modifiers: u8,
    /// The editing command that it stands for.
    pub command: Option<&'static str>,
}

impl Stroke {
    /// What it types.
    pub fn text(&self) -> &str {
        if self.down && self.modifiers & !SHIFT == 0 { &self.key.text } else { "" }
    }
}

#[derive(Clone, Default)]
pub(super) struct Key {
    pub name: String,
    pub code: String,
    pub number: u8,
    text: String,
    /// The modifiers that are down whenever it is.
    holds: u8,
}

impl Key {
    fn of(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let (code, number, shifted) = if character == '\n' {
            return Self::named("Enter").unwrap_or_default();
        } else if character == ' ' {
            ("Space".to_owned(), 32, false)
        } else if character.is_ascii_alphanumeric() {
            let row = if character.is_ascii_digit() { "Digit" } else { "Key" };
            (format!("{row}{upper}"), upper as u8, character.is_ascii_uppercase())
        } else if let Some(digit) = SHIFTED_DIGITS.find(character) {
            (format!("Digit{digit}"), b'0' + digit as u8, true)
        } else if let Some((pair, code, number)) = PUNCTUATION.iter().find(|(pair, ..)| pair.contains(character)) {
            ((*code).to_owned(), *number, pair.ends_with(character))
        } else {
            (String::new(), 0, false)
        };
        Self { name: character.into(), text: character.into(), code, number, holds: if shifted { SHIFT } else { 0 } }
    }

    fn named(name: &str) -> Option<Self> {
        let mut characters = name.chars();
        if let (Some(character), None) = (characters.next(), characters.next()) {
            return Some(Self::of(character));
        }
        let name = name.to_lowercase().replace([' ', '_', '-'], "");
        if let Some(number) = name.strip_prefix('f').and_then(|n| n.parse::<u8>().ok()).filter(|n| (1..=12).contains(n))
        {
            return Some(Self {
                name: format!("F{number}"),
                code: format!("F{number}"),
                number: 111 + number,
                ..Self::default()
            });
        }
        let is = |key: &str, others: &str| {
            key.eq_ignore_ascii_case(&name) || others.split_whitespace().any(|other| other == name)
        };
        let &(key, _, number) = NAMED.iter().find(|(key, others, _)| is(key, others))?;
        let holds = match key {
            "Space" => return Some(Self::of(' ')),
            "Alt" => ALT,
            "Control" => CONTROL,
            "Meta" => META,
            "Shift" => SHIFT,
            _ => 0,
        };
        let code = if holds == 0 { key.to_owned() } else { format!("{key}Left") };
        Some(Self {
            name: key.into(),
            code,
            number,
            holds,
            text: if key == "Enter" { "\r".into() } else { String::new() },
        })
    }

    fn event(&self, down: bool, modifiers: u8) -> Stroke {
        Stroke { key: self.clone(), down, modifiers, command: None }
    }
}

pub(super) fn typing(text: &str) -> Vec<Stroke> {
    let keys = text.chars().filter(|&character| character != '\r').map(Key::of);
    keys.flat_map(|key| [true, false].map(|down| key.event(down, key.holds))).collect()
}

/// The events for a key or a chord such as `Control+Shift+K`.
pub(super) fn chord(chord: &str) -> Result<Vec<Stroke>, DriverError> {
    let (held, last) = match chord.strip_suffix('+') {
        Some(held) => (held, "+"),
        None => chord.rsplit_once('+').unwrap_or(("", chord)),
    };
    let find = |name: &str| {
        Key::named(if name == " " { name } else { name.trim() }).ok_or_else(|| {
            DriverError::Failed(format!(
                "there is no key called \"{name}\". Keys are written as Enter, ArrowDown, a or Control+K"
            ))
        })
    };
    let mut keys = held.split('+').filter(|name| !name.is_empty()).map(find).collect::<Result<Vec<_>, _>>()?;
    let held = keys.iter().fold(0, |all, key| all | key.holds);
    // In a chord, a letter names its key, and only Shift makes it a capital.
    keys.push(find(&match (held, last.trim().len()) {
        (1.., 1) if held & SHIFT == 0 => last.to_ascii_lowercase(),
        (1.., 1) => last.to_ascii_uppercase(),
        _ => last.to_owned(),
    })?);
    let down = |count: usize| keys[..count].iter().fold(0, |all, key| all | key.holds);
    let downs = keys.iter().enumerate().map(|(index, key)| key.event(true, down(index + 1)));
    let ups = keys.iter().enumerate().rev().map(|(index, key)| key.event(false, down(index)));
    Ok(downs.chain(ups).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn downs(name: &str) -> Vec<String> {
        let strokes = chord(name).unwrap().into_iter().filter(|stroke| stroke.down);
        strokes.map(|stroke| format!("{} {} {}", stroke.key.name, stroke.modifiers, stroke.text())).collect()
    }

    #[test]
    fn a_chord_holds_its_modifiers_and_types_nothing() {
        assert_eq!(downs("ctrl+K"), ["Control 2 ", "k 2 "]);
        assert_eq!(downs("Shift+a"), ["Shift 8 ", "A 8 A"]);
        assert_eq!(downs("Control++"), ["Control 2 ", "+ 10 "]);
        assert_eq!(downs("page down"), ["PageDown 0 "]);
    }

    #[test]
    fn an_unknown_key_is_named() {
        assert!(chord("Control+Banana").err().unwrap().to_string().contains("\"Banana\""));
    }
}
