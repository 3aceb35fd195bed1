//! The `steps` and `hooks` keys, and the patterns that pick a step.

use std::{
    hash::{Hash, Hasher},
    sync::LazyLock,
    time::Duration,
};

use indexmap::IndexMap;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::values::{CommandLine, as_duration, duration, seconds};

/// What one of your own steps does: one of `request`, `command` and `steps`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepDefinition {
    pub request: Option<Request>,
    pub command: Option<CommandLine>,
    /// Other steps, in which `{name}` is a value from the pattern.
    pub steps: Option<Vec<String>>,
    /// For the command, or for each request. The default is 30s.
    #[serde(default = "seconds::<30>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

/// An HTTP request. `{name}` is a value from the step, its table or memory, and `$NAME` a secret or variable.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Request {
    /// The default is POST with a body, and GET without one.
    pub method: Option<String>,
    /// A path or URL.
    pub url: String,
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// A JSON body. Write `"{name:json}"` for a value that is a number, a boolean or JSON itself.
    pub json: Option<Value>,
    /// A form body.
    pub form: Option<IndexMap<String, String>>,
    /// Send it once for each row of the step's table, whose first row names the values.
    #[serde(default)]
    pub each_row: bool,
    /// Names to remember, each with a JSON Pointer into the reply.
    #[serde(default)]
    pub capture: IndexMap<String, String>,
    #[serde(default)]
    pub expect: Expectation,
}

/// What the reply must be.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Expectation {
    /// The default is any status from 200 to 299.
    pub status: Option<u16>,
    /// Values, by JSON Pointer into the reply.
    pub fields: IndexMap<String, Value>,
}

/// Requests and commands around scenarios.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Hooks {
    /// After the reset, and before the first step.
    pub before: Vec<Hook>,
    /// After the last step, also when the scenario failed.
    pub after: Vec<Hook>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hook {
    /// A tag expression. The default is every scenario.
    #[serde(default)]
    pub tags: String,
    pub request: Option<Request>,
    pub command: Option<CommandLine>,
    /// The default is 30s.
    #[serde(default = "seconds::<30>", deserialize_with = "duration")]
    #[schemars(with = "String", transform = as_duration)]
    pub timeout: Duration,
}

/// Text with `{name}` placeholders, or a regular expression that starts with `^`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct StepPattern {
    pub source: String,
    regex: Regex,
    /// The name of each group. A placeholder has one group for each way to write a value.
    names: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadPattern {
    #[error("`{{{name}}}` is used twice; rename one")]
    Twice { name: String },
    #[error("a placeholder needs a name between its braces, as in `{{name}}`")]
    Unnamed,
    #[error(transparent)]
    Expression(#[from] regex::Error),
}

const QUOTES: &str = "\"'“”„‘’«»";
const QUOTED: &str = r#""([^"]*)"|'([^']*)'|[“„]([^“”]*)[”“]|‘([^‘’]*)’|«\s*([^»]*?)\s*»"#;
/// A bare value holds no double quote, so that it cannot swallow the rest of a longer step.
const BARE: &str = r#"([^\s"“”„«»][^"“”„«»]*?)"#;

impl StepPattern {
    /// The values in a step that matches, by name.
    pub fn arguments(&self, step: &str) -> Option<IndexMap<String, String>> {
        let found = self.regex.captures(step.trim())?;
        let mut arguments = IndexMap::<String, String>::new();
        for (name, group) in self.names.iter().zip(found.iter().skip(1)) {
            arguments.entry(name.clone()).or_default().push_str(group.map_or("", |group| group.as_str()));
        }
        Some(arguments)
    }

    fn expression(source: &str) -> Result<(String, Vec<String>), BadPattern> {
        let alone = Regex::new(source)?;
        let names = alone.capture_names().enumerate().skip(1);
        Ok((source.into(), names.map(|(place, name)| name.map_or(place.to_string(), String::from)).collect()))
    }

    fn sentence(source: &str) -> Result<(String, Vec<String>), BadPattern> {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s)["“]\{([^{}]+)\}["”]|'\{([^{}]+)\}'|\{([^{}]+)\}|\s+|."#).expect("a valid expression")
        });
        let (mut body, mut names) = (String::from("(?i)"), Vec::new());
        for piece in PIECE.captures_iter(source.trim()) {
            let name = piece.iter().skip(1).flatten().next().map(|name| name.as_str().trim().to_owned());
            body += &match (name, &piece[0]) {
                (Some(name), _) if names.contains(&name) => {
                    return Err(BadPattern::Twice { name });
                }
                (Some(name), _) => {
                    let value =
                        if piece.get(3).is_some() { format!("(?:{QUOTED}|{BARE})") } else { format!("(?:{QUOTED})") };
                    names.extend(std::iter::repeat_n(name, value.matches("([^").count()));
                    value
                }
                (None, "{" | "}") => return Err(BadPattern::Unnamed),
                (None, space) if space.trim().is_empty() => r"\s+".into(),
                (None, quote) if QUOTES.contains(quote) => format!("[{QUOTES}]"),
                (None, literal) => regex::escape(literal),
            };
        }
        Ok((body, names))
    }
}

impl TryFrom<String> for StepPattern {
    type Error = BadPattern;

    fn try_from(source: String) -> Result<Self, BadPattern> {
        let (body, names) = if source.starts_with('^') { Self::expression(&source) } else { Self::sentence(&source) }?;
        let regex = Regex::new(&format!("^(?:{body})$"))?;
        Ok(Self { source, regex, names })
    }
}

impl PartialEq for StepPattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for StepPattern {}

impl Hash for StepPattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}
