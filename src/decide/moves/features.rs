//! What the scorer sees of a move: which words it accounts for, how, and which it leaves over.

use std::{
    cell::RefCell,
    collections::HashMap,
    fmt::{self, Display, Write},
};

use super::words::{Link, Mask, Words, bit, end, first, members, stretch};

/// A feature's name, hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

thread_local! {
    /// The names behind the keys, while a fit asks for them.
    pub(crate) static NAMES: RefCell<Option<HashMap<Key, String>>> = const { RefCell::new(None) };
}

impl Write for Key {
    /// FNV-1a, which needs no buffer: a page can have a million features.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
        Ok(())
    }
}

impl Key {
    pub fn of(name: impl Display) -> Self {
        let mut key = Self(0xcbf2_9ce4_8422_2325);
        _ = write!(key, "{name}");
        NAMES.with_borrow_mut(|names| {
            _ = names.as_mut().map(|names| names.entry(key).or_insert_with(|| name.to_string()))
        });
        key
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Features {
    pub named: Vec<(Key, f32)>,
}

impl Features {
    pub fn put(&mut self, name: impl Display, value: f32) {
        if value != 0.0 {
            self.named.push((Key::of(name), value));
        }
    }

    pub fn has(&self, name: impl Display) -> bool {
        let key = Key::of(name);
        self.named.iter().any(|own| own.0 == key)
    }

    pub fn set(&mut self, name: impl Display) {
        self.put(name, 1.0);
    }

    pub fn when(&mut self, is_so: bool, name: impl Display) {
        self.put(name, f32::from(is_so));
    }
}

/// A move in the making.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    /// The tokens that it accounts for.
    pub mask: Mask,
    pub features: Features,
}

impl Reading {
    pub fn is_free(&self, mask: Mask) -> bool {
        self.mask & mask == 0
    }

    /// Takes in a link, in which the words play this `part`.
    pub fn link(&mut self, words: &Words, part: &str, link: Link) {
        self.features.set(format_args!("{part} {}", link.how));
        self.features.put(format_args!("{part} share"), link.share);
        self.features.put(format_args!("{part} words"), link.mask.count_ones().min(5) as f32 / 2.0);
        self.features.when(link.mask != stretch(first(link.mask)..end(link.mask)), format_args!("{part} gaps"));
        self.words(words, part, link.mask);
    }

    /// Takes in words that play this `part`, with those on each side of them.
    pub fn words(&mut self, words: &Words, part: &str, mask: Mask) {
        self.mask |= mask;
        let within = |at: usize| at < words.tokens.len() && words.all & bit(at) != 0;
        let outwards = |from: usize, step: isize| {
            let places = std::iter::successors(from.checked_add_signed(step), move |at| at.checked_add_signed(step));
            places
                .take_while(move |&at| within(at))
                .filter(|&at| !words.has(bit(at), "article") && !words.tokens[at].is("."))
                .take(2)
        };
        let sides = [("after", outwards(first(mask), -1)), ("before", outwards(end(mask) - 1, 1))];
        for (side, mut places) in sides {
            let next = places.next();
            self.token(words, format_args!("{part} {side}"), next);
            if let Some(second) = places.next() {
                self.classes(words, format_args!("{part} two {side}"), second, 0.5);
            }
        }
        for at in members(mask) {
            self.classes(words, format_args!("{part} has"), at, 1.0);
        }
        self.features.when(words.tokens[end(mask) - 1].owns, format_args!("{part} owns"));
    }

    fn token(&mut self, words: &Words, name: impl Display, at: Option<usize>) {
        let Some(at) = at else { return self.features.set(format_args!("{name} EDGE")) };
        if (words.given | words.names) & bit(at) == 0 {
            self.features.set(format_args!("{name} '{}", words.tokens[at].stem));
        }
        self.classes(words, name, at, 1.0);
    }

    fn classes(&mut self, words: &Words, name: impl Display, at: usize, weight: f32) {
        let classes = &words.classes[at];
        let is_item = (words.given | words.names) & bit(at) != 0;
        let classes = if is_item { &classes[..1] } else { classes };
        for class in classes {
            self.features.put(format_args!("{name} {class}"), weight / (classes.len() as f32).sqrt());
        }
    }

    /// Weighs each word that is left over against each of these facts about the move. That is how verbs are learnt.
    pub fn leftovers(&mut self, words: &Words, facts: &[&str]) {
        for at in members(words.all & !self.mask).filter(|&at| !words.has(bit(at), "article")) {
            for fact in facts {
                self.token(words, format_args!("{fact} left"), Some(at));
            }
        }
    }

    /// Weighs the words that nothing is known of by where they stand: one beside a name may be the rest of it.
    pub fn loose_ends(&mut self, words: &Words, family: &str, on_the_page: Mask) {
        for at in members(words.all & !self.mask) {
            let class = words.classes[at][0];
            let touches = self.mask & (bit(at) << 1 | bit(at) >> 1) != 0;
            if class.starts_with("UNKNOWN") || matches!(class, "NAME" | "CAPITAL" | "LITERAL" | "NUMBER") {
                let place = match () {
                    () if at == first(words.all) => "first",
                    () if touches => "beside",
                    () if at < first(self.mask) => "early",
                    () => "late",
                };
                self.features.set(format_args!("{family} loose {class} {place}"));
            }
            if on_the_page & bit(at) != 0 && !words.tokens[at].is_grammar() {
                self.features.set(format_args!("{family} loose on the page {class}"));
                self.features.set(format_args!("{family} loose on the page {touches}"));
            }
        }
    }
}
