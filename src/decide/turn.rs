//! What a decider is given, and what it may reply.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Rule, audit::Ruling};
use crate::page::{Action, Check};

/// How to reply, for a model to read.
pub(crate) const HELP: &str = include_str!("help.txt");

/// No text in it holds a secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub scenario: String,
    /// With its keyword.
    pub step: String,
    pub table: Option<Vec<Vec<String>>>,
    pub doc_string: Option<String>,
    pub index: usize,
    /// How many replies have been carried out in this step.
    pub turn: usize,
    /// Why the last reply was not carried out.
    pub refused: Option<String>,
    /// The steps before and after it.
    pub earlier: Vec<String>,
    pub next: Vec<String>,
    /// The actions of this step so far.
    pub done: Vec<String>,
    /// The lines that the last action brought up, though they may have gone again.
    pub changed: Vec<String>,
    /// When healing: what the step did before the app changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recorded: Vec<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub remembered: IndexMap<String, String>,
    /// The configured addresses, by name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub pages: IndexMap<String, String>,
    pub url: String,
    pub page: String,
}

impl Turn {
    /// As a program or a coding agent gets it.
    pub fn with_help(&self) -> Value {
        let mut turn = json!(self);
        turn["help"] = HELP.into();
        turn
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reply {
    /// Actions, then perhaps checks. With checks, the step is over.
    Do {
        actions: Vec<Action>,
        done: bool,
        checks: Option<Vec<Check>>,
    },
    /// Show the part of the page with these words, or at this reference.
    Look(String),
    /// Take back the step's actions.
    Undo,
    Pass(String),
}

/// The keys whose values are targets.
const TARGETS: &str = "click double_click right_click hover check uncheck expand collapse fill copy paste select upload \
                       drag to on in until of shows absent value state count description target";

/// Nothing is remembered under a number, so `{1}` is the page's own text.
static NUMBERED: std::sync::LazyLock<regex::Regex> =
    std::sync::LazyLock::new(|| regex::Regex::new(r"(^|[^{])\{(\d+\})").expect("a valid pattern"));

/// How a reference is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pointing {
    /// At the control to act on.
    Control,
    Node,
    /// At a list or one of its records, for all of them.
    Records,
}

impl Reply {
    /// `resolve` gives the target for the node that a reference points at. `secrets` are the names of variables.
    pub fn read(
        mut reply: Value,
        secrets: &[String],
        resolve: &dyn Fn(usize, Pointing) -> Ruling<String>,
    ) -> Ruling<Self> {
        let malformed = |why: String| Rule::Form.refusal(why);
        let words = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let is_given = |value: &Value| !matches!(value, Value::Null | Value::Bool(false)) && *value != "";
        let Some(fields) = reply.as_object_mut() else { return Err(malformed("a reply is a JSON object".into())) };
        fields.retain(|key, value| is_given(value) || key == "done" && value.is_boolean());
        let has_checks = fields.get("expect").is_some_and(|checks| *checks != json!([]) || !fields.contains_key("do"));
        match (fields.get("pass"), fields.get("look"), fields.get("undo")) {
            (Some(why), ..) => return Ok(Self::Pass(words(why))),
            (_, Some(sought), _) => return Ok(Self::Look(words(sought))),
            (.., Some(_)) => return Ok(Self::Undo),
            _ if !fields.contains_key("do") && !fields.contains_key("done") && !has_checks => {
                return Err(malformed("a reply has `do`, `expect`, `look`, `undo` or `pass`".into()));
            }
            _ => {}
        }
        let mut entries = |key: &str| -> Ruling<Vec<Value>> {
            let mut list = match fields.remove(key) {
                Some(Value::Array(list)) => list,
                other => other.into_iter().collect(),
            };
            list.iter_mut().try_for_each(|entry| prepare(entry, key == "do", secrets, resolve))?;
            Ok(list)
        };
        let (actions, checks) = (entries("do")?, entries("expect")?);
        let actions: Vec<Action> =
            serde_json::from_value(actions.into()).map_err(|error| malformed(format!("in `do`: {error}")))?;
        let checks: Vec<Check> =
            serde_json::from_value(checks.into()).map_err(|error| malformed(format!("in `expect`: {error}")))?;
        Ok(Self::Do {
            actions: actions.iter().map(Action::bare).collect(),
            done: fields.get("done").is_none_or(|done| *done == true),
            checks: has_checks.then(|| checks.iter().map(Check::bare).collect()),
        })
    }

    /// The JSON Schema of a reply. A `strict` one has every key, with null for those that are left out.
    pub fn schema(strict: bool) -> Value {
        let list = |kinds: Vec<Value>| json!({ "type": "array", "items": { "anyOf": kinds } });
        let mut schema = json!({
            "type": "object",
            "properties": {
                "do": list(Action::schemas()),
                "done": { "type": "boolean" },
                "expect": list(Check::schemas()),
                "look": { "type": "string" },
                "undo": { "type": "boolean" },
                "pass": { "type": "string" },
            },
        });
        simplify(&mut schema, strict);
        schema
    }
}

/// The node that a reference such as `e12` points at.
pub(crate) fn reference(word: &str) -> Option<usize> {
    word.trim().trim_matches(['[', ']']).strip_prefix('e')?.parse().ok()
}

/// Turns an entry's references into targets, and `$NAME` into `{$NAME}`.
fn prepare(
    entry: &mut Value,
    acts: bool,
    secrets: &[String],
    resolve: &dyn Fn(usize, Pointing) -> Ruling<String>,
) -> Ruling {
    let counts = entry.get("attribute").is_none_or(Value::is_null);
    for (key, value) in entry.as_object_mut().into_iter().flatten() {
        match value {
            Value::Object(_) => prepare(value, false, secrets, resolve)?,
            Value::String(written) => {
                for name in secrets.iter().filter(|name| !written.contains(&format!("{{${name}}}"))).collect::<Vec<_>>()
                {
                    for span in crate::page::text::occurrences(written, &format!("${name}")).into_iter().rev() {
                        written.replace_range(span, &format!("{{${name}}}"));
                    }
                }
                *written = NUMBERED.replace_all(written, "$1{{$2").into_owned();
                if !TARGETS.split_whitespace().any(|own| own == key) {
                    continue;
                }
                let pointing = match key.as_str() {
                    "of" | "count" if counts => Pointing::Records,
                    "in" | "to" | "until" => Pointing::Node,
                    _ if acts => Pointing::Control,
                    _ => Pointing::Node,
                };
                // A reference may come with the role and name that the page shows after it.
                let first = written.split(' ').next().and_then(reference);
                let inner = written.rsplit_once(" in ").and_then(|(part, scope)| Some((part, reference(scope)?)));
                match (first, inner) {
                    (Some(at), _) => *written = resolve(at, pointing)?,
                    (_, Some((part, at))) => *written = format!("{part} in {}", resolve(at, Pointing::Node)?),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Leaves only the keywords that every chat service accepts.
fn simplify(schema: &mut Value, strict: bool) {
    let Some(fields) = schema.as_object_mut() else { return };
    if let Some(kinds) = fields.shift_remove("oneOf") {
        fields.insert("anyOf".into(), kinds);
    }
    fields.retain(|key, _| {
        matches!(key.as_str(), "type" | "properties" | "required" | "items" | "anyOf" | "enum" | "const")
    });
    for (key, value) in fields.iter_mut() {
        match (key.as_str(), value) {
            ("properties", Value::Object(own)) => own.values_mut().for_each(|inner| simplify(inner, strict)),
            ("anyOf", Value::Array(kinds)) => kinds.iter_mut().for_each(|inner| simplify(inner, strict)),
            ("items", inner) => simplify(inner, strict),
            _ => {}
        }
    }
    let required = fields.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = fields.get_mut("properties") else { return };
    if strict {
        let is_nullable = |schema: &Value| schema.to_string().contains("\"null\"") && schema.get("items").is_none();
        for (_, optional) in
            properties.iter_mut().filter(|(key, own)| !required.contains(&json!(key)) && !is_nullable(own))
        {
            *optional = json!({ "anyOf": [optional.take(), { "type": "null" }] });
        }
        let all: Vec<String> = properties.keys().cloned().collect();
        fields.insert("required".into(), all.into());
    }
    fields.insert("additionalProperties".into(), false.into());
}
