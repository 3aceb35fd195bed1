//! Reading and writing YAML. The only module that names the YAML library.

use std::fmt;

use serde::{
    Deserializer,
    de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) struct Error {
    pub line: Option<usize>,
    /// The keys and list indices that lead to the fault.
    pub path: Vec<String>,
    pub message: String,
}

impl Error {
    pub fn at(path: &[&str], message: impl Into<String>) -> Self {
        Self { line: None, path: path.iter().map(|&key| key.into()).collect(), message: message.into() }
    }

    /// The path and the message, for callers that show the line themselves.
    pub fn detail(&self) -> String {
        match self.path.as_slice() {
            [] => self.message.clone(),
            path => format!("`{}`: {}", path.join("."), self.message),
        }
    }

    fn of(error: &serde_yaml::Error, path: Vec<String>) -> Self {
        let (location, mut message) = (error.location(), error.to_string());
        if let Some(at) = &location {
            message = message.replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1);
        }
        // The library puts its own spelling of the path first.
        if let Some((lead, rest)) = message.split_once(": ")
            && path.first().is_some_and(|first| lead.starts_with(first.as_str()))
            && !lead.contains('`')
        {
            message = rest.into();
        }
        Self { line: location.map(|at| at.line()), path, message: reword(message) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.detail()),
            None => f.write_str(&self.detail()),
        }
    }
}

pub(crate) fn from_str<T: DeserializeOwned>(source: &str) -> Result<T, Error> {
    let reader = serde_yaml::Deserializer::from_str(source.trim_start_matches('\u{feff}'));
    serde_path_to_error::deserialize(reader).map_err(|error| Error::of(error.inner(), keys(error.path())))
}

/// The document as a tree, with `<<` merges applied. A repeated key is an error.
pub(crate) fn tree(source: &str) -> Result<Value, Error> {
    let mut tree: serde_yaml::Value = from_str(source)?;
    tree.apply_merge().map_err(|error| Error::of(&error, Vec::new()))?;
    serde_json::to_value(tree).map_err(|_| Error::at(&[], "a key is not text; put quotes around values that hold `{`"))
}

/// Reads a tree, in which `1234` may stand for text, and `"4"` for a number.
pub(crate) fn from_tree<T: DeserializeOwned>(mut tree: Value) -> Result<T, Error> {
    let mut retried: Vec<Error> = Vec::new();
    loop {
        let error = match serde_path_to_error::deserialize(&tree) {
            Ok(value) => return Ok(value),
            Err(error) => Error { line: None, path: keys(error.path()), message: reword(error.inner().to_string()) },
        };
        if let Some(first) = retried.iter().find(|first| first.path == error.path) {
            return Err(first.clone());
        }
        let pointer: String =
            error.path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect();
        let Some(value) = tree.pointer_mut(&pointer) else { return Err(error) };
        *value = match &*value {
            Value::Number(number) if !number.is_f64() => number.to_string().into(),
            Value::Bool(truth) => truth.to_string().into(),
            Value::String(text) => match serde_json::from_str(text) {
                Ok(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar,
                _ => return Err(error),
            },
            _ => return Err(error),
        };
        retried.push(error);
    }
}

/// The line of the value at `path`.
pub(crate) fn line_of(source: &str, path: &[String]) -> Option<usize> {
    let stop = Seek(path).deserialize(serde_yaml::Deserializer::from_str(source)).err()?;
    stop.to_string().contains(FOUND).then(|| stop.location().map(|at| at.line()))?
}

/// The candidate that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = candidates.into_iter().map(|other| (strsim::jaro_winkler(&word, &other.to_lowercase()), other));
    scored.filter(|(score, _)| *score > 0.72).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

fn keys(path: &Path) -> Vec<String> {
    let key = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
        Segment::Unknown => None,
    };
    path.iter().filter_map(key).collect()
}

/// Puts the library's messages in users' words.
fn reword(message: String) -> String {
    for (theirs, ours) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        let Some((word, rest)) = message.split_once(theirs).and_then(|(_, rest)| rest.split_once('`')) else {
            continue;
        };
        let known: Vec<_> = rest.split('`').skip(1).step_by(2).collect();
        return match nearest(word, known.iter().copied()) {
            Some(meant) => format!("unknown {ours} `{word}`; did you mean `{meant}`?"),
            None => format!("unknown {ours} `{word}`; the {ours}s here are {}", known.join(", ")),
        };
    }
    match message.as_str() {
        text if text.contains("cannot start any token") || text.contains("tab character") => {
            format!(
                "{message}; indent with spaces, and put quotes around a value that starts with `@`, `%` or a backtick"
            )
        }
        text if text.contains("floating point") && text.ends_with("a string") => {
            format!("{message}; put quotes around it")
        }
        _ => match message.split_once(", expected struct ") {
            Some((found, _)) => format!("{found}, expected keys with values"),
            None => message.replace("missing field", "missing key"),
        },
    }
}

const FOUND: &str = "the end of the path";

/// Walks to a path and fails there, because only errors carry a position.
struct Seek<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FOUND)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.0.split_first().ok_or_else(|| de::Error::custom(FOUND))?;
        while let Some(is_wanted) = map.next_key_seed(Key { wanted, is_last: rest.is_empty() })? {
            if is_wanted { map.next_value_seed(Seek(rest))? } else { map.next_value::<IgnoredAny>().map(drop)? }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.0.split_first().ok_or_else(|| de::Error::custom(FOUND))?;
        for _ in 0..wanted.parse().unwrap_or(0) {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(Seek(rest)).map(drop)
    }
}

/// Stops at the path's last key, whose line is more use than that of its value.
struct Key<'a> {
    wanted: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<bool, D::Error> {
        reader.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        if key == self.wanted && self.is_last { Err(E::custom(FOUND)) } else { Ok(key == self.wanted) }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    struct Crate {
        label: String,
        weight: u32,
        inner: Vec<Crate>,
    }

    #[test]
    fn an_unknown_key_names_its_line_and_the_nearest_key() {
        let error = from_str::<Crate>("\u{feff}label: a\ninner:\n- label: b\n  wieght: 2\n").unwrap_err();
        assert_eq!(error.to_string(), "line 4: `inner.0.wieght`: unknown key `wieght`; did you mean `weight`?");
        let error = from_str::<Crate>("zzz: 1").unwrap_err();
        assert!(error.message.ends_with("the keys here are label, weight, inner"), "{error}");
    }

    #[test]
    fn a_wrong_type_names_the_path_once() {
        let error = from_str::<Crate>("inner:\n- weight: heavy\n").unwrap_err();
        assert_eq!(error.to_string(), "line 2: `inner.0.weight`: invalid type: string \"heavy\", expected u32");
    }

    #[test]
    fn a_tree_converts_scalars_only_where_nothing_is_lost() {
        let read: Crate = from_tree(json!({"label": 12, "weight": "3"})).unwrap();
        assert_eq!(read, Crate { label: "12".into(), weight: 3, inner: vec![] });
        assert!(from_tree::<Crate>(json!({"label": 1.50})).unwrap_err().message.contains("quotes"));
        assert!(from_tree::<Crate>(json!({"weight": -1})).unwrap_err().message.contains("-1"));
    }

    #[test]
    fn a_repeated_key_is_an_error() {
        assert!(tree("a: 1\nb: 2\na: 3\n").unwrap_err().message.contains("duplicate"));
    }

    #[test]
    fn lines_are_found_by_path() {
        let source = "a: 1\nb:\n  c:\n  - x\n  - d: 1\n    e: 2\n";
        let line = |path: &str| line_of(source, &path.split('.').map(String::from).collect::<Vec<_>>());
        assert_eq!([line("b"), line("b.c.0"), line("b.c.1.e"), line("b.z")], [Some(2), Some(4), Some(6), None]);
    }
}
