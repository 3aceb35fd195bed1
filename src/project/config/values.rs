//! Values that several keys share: durations, commands and addresses.

use std::{borrow::Cow, fmt, time::Duration};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use url::Url;

const LONGEST: Duration = Duration::from_hours(24);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Invalid {
    #[error("`{0}` must be over 0s, and at most 24h")]
    OutOfRange(String),
    #[error("`{0}` is not a duration with a unit, such as `500ms`, `5s` or `2m`")]
    Duration(String),
    #[error("put quotes around `{0}`")]
    Unquoted(Value),
    #[error("expected a command, as a line or as a list of words")]
    NoCommand,
    #[error("the command is empty")]
    EmptyCommand,
    #[error("cannot split the command into words: {0}")]
    Split(#[from] shell_words::ParseError),
    #[error("`{0}` needs a shell, and retake uses none; write `sh -c '…'`, or call a script")]
    NeedsShell(String),
}

pub(super) fn seconds<const N: u64>() -> Duration {
    Duration::from_secs(N)
}

/// Reads `500ms`, `5s` or `2m 30s`. A bare number is refused, because tools differ on its unit.
fn parse_duration(text: &str) -> Result<Duration, Invalid> {
    let signed = text.trim().to_lowercase().parse::<jiff::SignedDuration>().ok();
    match signed.and_then(|signed| Duration::try_from(signed).ok()) {
        Some(duration) if duration.is_zero() || duration > LONGEST => Err(Invalid::OutOfRange(text.into())),
        Some(duration) => Ok(duration),
        None => Err(Invalid::Duration(text.into())),
    }
}

pub(super) fn duration<'de, D: Deserializer<'de>>(reader: D) -> Result<Duration, D::Error> {
    let value = Value::deserialize(reader)?;
    parse_duration(&value.as_str().map_or_else(|| value.to_string(), String::from)).map_err(D::Error::custom)
}

/// In place of the schema of `Duration`, whose default would be shown as seconds and nanoseconds.
pub(super) fn as_duration(schema: &mut Schema) {
    schema.remove("default");
}

pub(super) fn web_address<'de, D: Deserializer<'de>>(reader: D) -> Result<Url, D::Error> {
    let text = String::deserialize(reader)?;
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(cause) if text.starts_with("http") => Err(D::Error::custom(format!("`{text}` is not a URL: {cause}"))),
        _ => Err(D::Error::custom(format!("`{text}` must start with http:// or https://"))),
    }
}

/// A program and its arguments. No shell ever sees them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct CommandLine {
    pub program: String,
    pub arguments: Vec<String>,
}

impl TryFrom<Value> for CommandLine {
    type Error = Invalid;

    fn try_from(value: Value) -> Result<Self, Invalid> {
        let word = |word: Value| match word {
            Value::String(word) => Ok(word),
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            Value::Bool(truth) => Ok(truth.to_string()),
            other => Err(Invalid::Unquoted(other)),
        };
        let words = match value {
            Value::Array(words) => words.into_iter().map(word).collect::<Result<_, _>>()?,
            Value::Object(_) => return Err(Invalid::NoCommand),
            line => split(&word(line)?)?,
        };
        let mut words = words.into_iter();
        let program = words.next().filter(|program| !program.is_empty()).ok_or(Invalid::EmptyCommand)?;
        Ok(Self { program, arguments: words.collect() })
    }
}

fn split(line: &str) -> Result<Vec<String>, Invalid> {
    let words = shell_words::split(line)?;
    let is_operator = |word: &&String| ["&&", "||", "|", ";", "&", "<", ">", ">>", "2>&1"].contains(&word.as_str());
    let assignment = words.first().filter(|first| first.contains('='));
    match words.iter().find(is_operator).or(assignment) {
        Some(word) => Err(Invalid::NeedsShell(word.clone())),
        None => Ok(words),
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Not quoted, since quoting could disguise a secret from redaction.
        f.write_str(&self.program)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
    }
}

impl JsonSchema for CommandLine {
    fn schema_name() -> Cow<'static, str> {
        "Command".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A program and its arguments, as a line or a list. It is not run in a shell.",
            "type": ["string", "array"],
            "items": { "type": ["string", "integer"] },
        })
    }
}
