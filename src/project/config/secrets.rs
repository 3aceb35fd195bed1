//! Values that are typed, and never written.

use std::{
    fmt,
    sync::{Arc, PoisonError, RwLock},
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use indexmap::IndexMap;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;

use crate::page::text;

const LONGEST: usize = 8192;
/// Shorter runs of base64 turn up by chance.
const SHORTEST_BASE64: usize = 4;
/// So do shorter starts of a secret.
const SHORTEST_START: usize = 4;
/// Shorter parts of a session are settings, such as a language or a name.
const SHORTEST_TOKEN: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLong {
    #[error("the value of {name} is over the limit of {LONGEST} bytes")]
    One { name: String },
    #[error("together, the secrets are too long to search for")]
    Together,
}

#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) struct Secrets {
    names: Vec<String>,
    /// Names and values, the longest value first.
    known: Vec<(String, String)>,
    /// Has one group for each of `known`.
    finder: Option<Regex>,
    /// The names of codes and sessions, by value, the longest first. All copies of the settings share them.
    learnt: Arc<RwLock<IndexMap<String, String>>>,
}

impl From<Vec<String>> for Secrets {
    fn from(names: Vec<String>) -> Self {
        Self { names: names.iter().map(|name| name.trim_start_matches('$').into()).collect(), ..Self::default() }
    }
}

impl Secrets {
    /// Secrets with these names and values. An empty value counts as unset, which is how CI services pass one.
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Self, TooLong> {
        let mut known: Vec<_> = pairs.into_iter().collect();
        let names: Vec<_> = known.iter().map(|(name, _)| name.clone()).collect();
        known.retain(|(_, value)| !value.trim().is_empty());
        known.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        let Some((name, longest)) = known.first() else { return Ok(Self::from(names)) };
        if longest.len() > LONGEST {
            return Err(TooLong::One { name: name.clone() });
        }
        let values = known.iter().map(|(_, value)| format!("({})", spellings(value)));
        // A `$NAME` is matched and kept, so that a value inside it is not redacted again.
        let marks = names.iter().map(|name| format!(r"(?i:\${})", regex::escape(name)));
        let finder = RegexBuilder::new(&values.chain(marks).collect::<Vec<_>>().join("|")).size_limit(1 << 28).build();
        // The library's error would quote the values.
        let finder = finder.map_err(|_| TooLong::Together)?;
        Ok(Self { names, known, finder: Some(finder), ..Self::default() })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn values(&self) -> Vec<String> {
        let learnt = self.learnt.read().unwrap_or_else(PoisonError::into_inner);
        self.known.iter().map(|(_, value)| value).chain(learnt.keys()).cloned().collect()
    }

    /// Makes a secret of a value that a run has come by.
    pub fn learn(&self, name: &str, value: &str) {
        let mut learnt = self.learnt.write().unwrap_or_else(PoisonError::into_inner);
        let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned();
        let encoded = url::form_urlencoded::byte_serialize(decoded.as_bytes()).collect();
        for spelling in [value.into(), value.to_lowercase(), decoded, encoded] {
            if !spelling.is_empty() && !learnt.contains_key(&spelling) {
                let place = learnt.partition_point(|other, _| other.len() >= spelling.len());
                learnt.shift_insert(place, spelling, name.into());
            }
        }
    }

    /// Learns each long unbroken run in a cookie or a stored value, which may be JSON with a token inside.
    pub fn learn_tokens(&self, name: &str, text: &str) {
        let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._~+/=%-".contains(c));
        runs.filter(|run| run.len() >= SHORTEST_TOKEN).for_each(|run| self.learn(name, run));
    }

    pub fn unset(&self) -> Vec<String> {
        self.names.iter().filter(|name| !self.known.iter().any(|(known, _)| known == *name)).cloned().collect()
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        self.known.iter().cloned()
    }

    /// The text with `$NAME` in place of each secret, in any letter case and common encoding.
    pub fn redact(&self, text: &str) -> String {
        let hide = |text: String, (value, name): (&String, &String)| {
            if text.contains(value) { text.replace(value, &format!("${name}")) } else { text }
        };
        let text = self.redact_listed(text);
        self.learnt.read().unwrap_or_else(PoisonError::into_inner).iter().fold(text, hide)
    }

    fn redact_listed(&self, text: &str) -> String {
        let Some(finder) = &self.finder else { return text.into() };
        let mark =
            |found: &Captures| match self.known.iter().zip(found.iter().skip(1)).find(|(_, group)| group.is_some()) {
                Some(((name, _), _)) => format!("${name}"),
                None => found[0].to_owned(),
            };
        finder.replace_all(text, mark).split_inclusive('…').map(|part| self.redact_cut(part)).collect()
    }

    /// Redacts each key and value on its own, so that the data keeps its shape.
    pub fn redact_json(&self, data: Value) -> Value {
        match data {
            Value::String(text) => self.redact(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.redact_json(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, value)| (self.redact(&key), self.redact_json(value))).collect()
            }
            Value::Number(number) => match self.redact(&number.to_string()) {
                same if same == number.to_string() => number.into(),
                redacted => redacted.into(),
            },
            other => other,
        }
    }

    /// A long text is shortened before it is redacted, and the cut may fall inside a secret.
    fn redact_cut(&self, part: &str) -> String {
        let Some(kept) = part.strip_suffix('…') else { return part.into() };
        let cut = |(name, value): &(String, String)| {
            let ends = value.char_indices().map(|(end, _)| end).filter(|&end| end >= SHORTEST_START);
            ends.rev().find_map(|end| kept.strip_suffix(&value[..end])).map(|before| format!("{before}${name}…"))
        };
        self.known.iter().find_map(cut).unwrap_or_else(|| part.into())
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secrets").field(&self.names).finish()
    }
}

/// An expression for every way that the value may be written.
fn spellings(value: &str) -> String {
    // Encoders differ on which characters they escape, so each character may take any form.
    let mixed: String = value.trim().chars().map(character).collect();
    let cased = [text::fold(value), value.trim().to_uppercase()].into_iter().filter(|other| !other.is_empty());
    let plain: Vec<_> = [mixed].into_iter().chain(cased.map(|other| regex::escape(&other))).collect();
    [format!("(?i:{})", plain.join("|"))].into_iter().chain(base64(value)).collect::<Vec<_>>().join("|")
}

fn character(c: char) -> String {
    let literal = regex::escape(c.encode_utf8(&mut [0; 4]));
    if c.is_ascii_alphanumeric() {
        return literal;
    }
    let code = u32::from(c);
    let percent: String = c.to_string().bytes().map(|byte| format!("%(?:25)*{byte:02x}")).collect();
    let json: String = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let special = match c {
        ' ' => r"|\+|%2b|\s+",
        '\n' => r"|\\+n|\s+|%0d%0a",
        '\r' => r"|\\+r|",
        '\t' => r"|\\+t|\s+",
        '\'' => "|''",
        '\\' => r"|\\+",
        _ => "",
    };
    let escapes = format!(r"{percent}|{json}|\\+u\{{{code:x}\}}|&(?:amp;)*(?:#0*{code}|#x0*{code:x}|[a-z]{{2,8}});");
    format!(r"(?:{escapes}|\\*{literal}{special})")
}

/// The value alone, and the part that it decides at each of the three places it can start in longer data.
fn base64(value: &str) -> impl Iterator<Item = String> {
    let shifted = (0..3).map(|shift| {
        let encoded = STANDARD_NO_PAD.encode([&[0; 2][..shift], value.as_bytes()].concat());
        encoded[(shift * 8).div_ceil(6)..(shift + value.len()) * 8 / 6].to_owned()
    });
    let runs = [STANDARD_NO_PAD.encode(value)].into_iter().chain(shifted).filter(|run| run.len() >= SHORTEST_BASE64);
    runs.map(|run| run.replace('+', "(?:[+-]|%2[Bb])").replace('/', r"(?:\\?/|_|%2[Ff])") + "={0,2}")
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::{STANDARD, URL_SAFE};
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

    use super::*;

    const VALUE: &str = "Tr0ub \"&<é>/?~\\'x";

    fn secrets(pairs: &[(&str, &str)]) -> Secrets {
        Secrets::new(pairs.iter().map(|&(name, value)| (name.into(), value.into()))).unwrap()
    }

    #[test]
    fn every_spelling_is_redacted() {
        let secrets = secrets(&[("KEY", VALUE)]);
        let percent = utf8_percent_encode(VALUE, NON_ALPHANUMERIC).to_string();
        let json = |text: &str| serde_json::to_string(text).unwrap().trim_matches('"').to_owned();
        for spelling in [
            VALUE.to_owned(),
            VALUE.to_uppercase(),
            text::fold(VALUE),
            url::form_urlencoded::byte_serialize(VALUE.as_bytes()).collect(),
            percent.replace('%', "%25"),
            percent,
            json(VALUE),
            json(&json(VALUE)),
            r#"Tr0ub \"\u0026\u003c\u00e9\u003e\/?~\\'x"#.into(),
            r"Tr0ub &quot;&amp;&lt;&eacute;&gt;&#x2F;?~\&#39;x".into(),
            STANDARD.encode(VALUE),
        ] {
            assert_eq!(secrets.redact(&format!("a={spelling}; b")), "a=$KEY; b", "{spelling}");
        }
    }

    #[test]
    fn base64_is_redacted_wherever_the_value_starts() {
        let secrets = secrets(&[("KEY", VALUE)]);
        for user in ["al:", "ali:", "alia:"] {
            for engine in [STANDARD, URL_SAFE] {
                let redacted = secrets.redact(&engine.encode(format!("{user}{VALUE}!")));
                assert!(redacted.contains("$KEY") && redacted.len() <= 16, "{redacted}");
            }
        }
    }

    #[test]
    fn the_longer_secret_wins_and_redacting_twice_changes_nothing() {
        let secrets = secrets(&[("MY_PASS", "pass"), ("LONG", "pass-phrase"), ("NONE", "")]);
        let once = secrets.redact("pass-phrase, pass, other");
        assert_eq!(once, "$LONG, $MY_PASS, other");
        assert_eq!(secrets.redact(&once), once);
        assert_eq!(secrets.unset(), ["NONE"]);
        assert_eq!(format!("{secrets:?}"), r#"Secrets(["MY_PASS", "LONG", "NONE"])"#);
    }

    #[test]
    fn a_secret_that_was_cut_short_is_redacted() {
        let secrets = secrets(&[("KEY", "quince-marmalade")]);
        assert_eq!(secrets.redact(&text::shorten("Key: quince-marmalade", 15)), "Key: $KEY…");
        assert_eq!(secrets.redact("Loading… a qu…"), "Loading… a qu…");
    }

    #[test]
    fn what_one_copy_learns_all_redact() {
        let secrets = secrets(&[]);
        secrets.clone().learn("CODE", "481516");
        secrets.clone().learn_tokens("SESSION", r#"{"theme":"dark","jwt":"Abc481516+defghij.klm="}"#);
        assert_eq!(secrets.redact("dark 481516 ?t=Abc481516%2Bdefghij.klm%3D"), "dark $CODE ?t=$SESSION");
    }

    #[test]
    fn a_value_over_the_limit_is_refused() {
        assert!(Secrets::new([("BIG".into(), "x".repeat(LONGEST + 1))]).unwrap_err().to_string().contains("BIG"));
    }

    #[test]
    fn data_keeps_its_shape_though_a_number_is_secret() {
        let data = serde_json::json!({"pin": 7291, "7291": ["a 7291", 4, null]});
        assert_eq!(
            secrets(&[("PIN", "7291")]).redact_json(data),
            serde_json::json!({"pin": "$PIN", "$PIN": ["a $PIN", 4, null]})
        );
    }
}
