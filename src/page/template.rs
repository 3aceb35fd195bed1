//! Text in a recording that may hold wildcards and values known only at run time.
//!
//! `{*}` is any text, `{#}` a number or id, `{name}` a remembered value, `{$NAME}` a secret or
//! variable, and `{today+1:%Y-%m-%d}` a date. `{{` is a brace.

use std::{ops::Range, str::FromStr};

use indexmap::IndexMap;
use jiff::civil::Date;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "String")]
pub(crate) struct Template(String);

impl schemars::JsonSchema for Template {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Template".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

/// The values that one run of a scenario knows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    /// By folded name.
    pub remembered: IndexMap<String, String>,
    /// Secrets and variables, by name without the `$`.
    pub variables: IndexMap<String, String>,
    pub today: Date,
}

/// Why a template stands for no text in this run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unresolved {
    #[error("${name} has no value: list it under `secrets` or `variables` in retake.yaml")]
    NoVariable { name: String },
    #[error("`{{{slot}}}` is not a date like `{{today+1:%Y-%m-%d}}`")]
    NotADate { slot: String },
    #[error("nothing is remembered as \"{name}\"")]
    NotRemembered { name: String },
    #[error("`{template}` is too long to search for")]
    TooLong { template: String },
}

/// Why something cannot be read as a template.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TemplateError {
    #[error("a brace is not closed in `{text}`; write `{{{{` for a brace")]
    Unclosed { text: String },
    #[error("put quotes around `{value}`, so that it is read exactly as written")]
    Unquoted { value: serde_json::Value },
}

enum Piece<'a> {
    Literal(&'a str),
    Any,
    Number,
    Slot(&'a str),
}

impl Template {
    /// Stands for exactly this text.
    pub fn literal(text: &str) -> Self {
        Self(text.replace('{', "{{"))
    }

    /// `{name}`.
    pub fn slot(name: &str) -> Self {
        Self(format!("{{{}}}", name.replace(['{', '}'], "")))
    }

    pub fn join(parts: impl IntoIterator<Item = Template>) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    /// Its literal text, with a space for each slot and wildcard.
    pub fn plain(&self) -> String {
        self.pieces().map(|piece| if let Some(Piece::Literal(text)) = piece { text } else { " " }).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.pieces().flatten().all(|piece| match piece {
            Piece::Literal(text) => text.trim().is_empty(),
            Piece::Any => true,
            Piece::Number | Piece::Slot(_) => false,
        })
    }

    /// `None` marks a brace that is not closed.
    fn pieces(&self) -> impl Iterator<Item = Option<Piece<'_>>> {
        let mut rest = self.0.as_str();
        std::iter::from_fn(move || {
            let (piece, length) = match rest.find('{') {
                _ if rest.is_empty() => return None,
                Some(0) if rest.starts_with("{{") => (Some(Piece::Literal("{")), 2),
                Some(0) => match rest.find('}').map(|close| &rest[1..close]) {
                    Some("*") => (Some(Piece::Any), 3),
                    Some("#") => (Some(Piece::Number), 3),
                    Some(name) => (Some(Piece::Slot(name)), name.len() + 2),
                    None => (None, rest.len()),
                },
                open => {
                    let length = open.unwrap_or(rest.len());
                    (Some(Piece::Literal(&rest[..length])), length)
                }
            };
            rest = &rest[length..];
            Some(piece)
        })
    }

    /// The text that it stands for in this run.
    pub fn expand(&self, memory: &Memory) -> Result<String, Unresolved> {
        let expand = |piece| match piece {
            Piece::Literal(text) => Ok(text.to_owned()),
            Piece::Any => Ok("{*}".into()),
            Piece::Number => Ok("{#}".into()),
            Piece::Slot(name) => memory.recall(name),
        };
        self.pieces().flatten().map(expand).collect()
    }

    pub fn pattern(&self, memory: &Memory) -> Result<Pattern, Unresolved> {
        let mut literals = vec![String::new()];
        let mut wildcards = Vec::new();
        for piece in self.pieces().flatten() {
            let text = match piece {
                Piece::Literal(text) => text.to_owned(),
                Piece::Slot(name) => memory.recall(name)?,
                Piece::Any | Piece::Number => {
                    wildcards.push(if matches!(piece, Piece::Any) { "(.*?)" } else { r"([^ \n]*[0-9][^ \n]*?)" });
                    literals.push(String::new());
                    continue;
                }
            };
            literals.last_mut().into_iter().for_each(|last| last.push_str(&text));
        }
        if wildcards.is_empty() {
            return Ok(Pattern::Exact(text::fold(&literals[0])));
        }
        // Folded whole, with a stand-in for each wildcard, so that the spaces around them survive.
        let folded = text::fold(&literals.join("\0"));
        let escaped = folded.split('\0').map(|literal| regex::escape(literal).replace(' ', "[ \n]"));
        let body: String = escaped.zip(wildcards.into_iter().chain([""])).map(|(text, wild)| text + wild).collect();
        let compile =
            |source: String| Regex::new(&source).map_err(|_| Unresolved::TooLong { template: self.0.clone() });
        Ok(Pattern::Wild { whole: compile(format!("(?i)^{body}$"))?, part: compile(body.replace("*?)", "*)"))? })
    }
}

impl Memory {
    fn recall(&self, name: &str) -> Result<String, Unresolved> {
        if let Some(variable) = name.strip_prefix('$') {
            let missing = || Unresolved::NoVariable { name: variable.into() };
            return self.variables.get(variable).cloned().ok_or_else(missing);
        }
        if let Some((offset, format)) = name.strip_prefix("today").and_then(|rest| rest.split_once(':')) {
            let days = if offset.is_empty() { Some(0) } else { offset.parse::<i64>().ok() };
            let date = days.and_then(|days| self.today.checked_add(jiff::Span::new().try_days(days).ok()?).ok());
            let written = date.and_then(|date| jiff::fmt::strtime::format(format, date).ok());
            return written.ok_or_else(|| Unresolved::NotADate { slot: name.into() });
        }
        self.remembered.get(&text::fold(name)).cloned().ok_or_else(|| Unresolved::NotRemembered { name: name.into() })
    }
}

/// A template with its values filled in, ready to compare.
#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Exact(String),
    Wild { whole: Regex, part: Regex },
}

impl Pattern {
    /// Whether it is the whole of `text`.
    pub fn equals(&self, text: &str) -> bool {
        let text = text::fold(text);
        match self {
            Self::Exact(exact) => text::bare(exact) == text::bare(&text),
            Self::Wild { whole, .. } => whole.is_match(&text) || whole.is_match(text::bare(&text)),
        }
    }

    /// As [`Pattern::equals`], but `20` also equals `£20.00`.
    pub fn equals_value(&self, text: &str, notation: super::Notation) -> bool {
        match self {
            Self::Exact(exact) => notation.shows(text, exact),
            Self::Wild { .. } => self.equals(text),
        }
    }

    /// Where it stands as whole words in text that [`text::fold_lines`] has folded.
    pub fn spans(&self, folded: &str) -> Vec<Range<usize>> {
        match self {
            Self::Exact(exact) => text::occurrences(folded, exact),
            Self::Wild { part, .. } => {
                part.find_iter(folded).map(|found| found.range()).filter(|span| text::is_whole(folded, span)).collect()
            }
        }
    }

    /// Whether `text` says this: as whole words, and not negated.
    pub fn is_said_in(&self, text: &str) -> bool {
        let folded = text::fold_lines(text);
        // "{#} sent" stands for some.
        let counts_none = |said: &str| {
            matches!(self, Self::Wild { part, .. } if part.as_str().starts_with('('))
                && said.starts_with("0 ")
                && super::tone::confirms(&said[2..])
        };
        self.spans(&folded)
            .iter()
            .any(|span| !text::is_negated(&folded, span.start) && !counts_none(&folded[span.clone()]))
    }

    /// What its first wildcard stands for, if it is the whole of `line`.
    pub fn capture(&self, line: &str) -> Option<String> {
        let Self::Wild { whole, .. } = self else { return None };
        whole.captures(&text::squeeze(line)).and_then(|found| found.get(1).map(|part| part.as_str().to_owned()))
    }
}

impl FromStr for Template {
    type Err = TemplateError;

    fn from_str(source: &str) -> Result<Self, TemplateError> {
        let template = Self(source.into());
        let closed = template.pieces().all(|piece| piece.is_some());
        closed.then_some(template).ok_or_else(|| TemplateError::Unclosed { text: source.into() })
    }
}

impl TryFrom<serde_json::Value> for Template {
    type Error = TemplateError;

    fn try_from(value: serde_json::Value) -> Result<Self, TemplateError> {
        match value {
            serde_json::Value::String(source) => source.parse(),
            serde_json::Value::Number(number) if !number.is_f64() => Ok(Self(number.to_string())),
            value => Err(TemplateError::Unquoted { value }),
        }
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        template.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory() -> Memory {
        Memory {
            remembered: [("price".into(), "$1.50".into())].into(),
            variables: [("PIN".into(), "{*}".into())].into(),
            today: jiff::civil::date(2031, 1, 31),
        }
    }

    fn pattern(source: &str) -> Pattern {
        source.parse::<Template>().unwrap().pattern(&memory()).unwrap()
    }

    #[test]
    fn slots_are_filled_and_their_values_stay_text() {
        let template: Template = "{{{Price} {today+1:%d/%m}".parse().unwrap();
        assert_eq!(template.expand(&memory()).unwrap(), "{$1.50 01/02");
        assert!(!pattern("{$PIN}").equals("anything"));
        assert!(Template::slot("cost").expand(&memory()).is_err());
    }

    #[test]
    fn a_number_wildcard_needs_a_digit() {
        assert!(pattern("Track order {#}").equals("TRACK ORDER 12-ab"));
        assert!(pattern("Cart ({#})").equals("Cart (3)"));
        assert!(!pattern("Track order {#}").equals("Track order now"));
        assert!(pattern("order {#}").is_said_in("Your order 1234 is here"));
    }

    #[test]
    fn a_wildcard_captures_in_the_original_case() {
        assert_eq!(pattern("Code {*} sent").capture("code Ab-1 sent").as_deref(), Some("Ab-1"));
    }
}
