//! The shape that actions and checks have in a file and in a reply: a map with one key that says what it is.
//!
//! `{fill: X, with: Y}` is read as the tagged enum `{kind: fill, head: X, with: Y}`, so that serde
//! derives the rest and names what is wrong.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub(super) type Fields = Map<String, Value>;

/// Why an entry of a recording or a reply cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("an empty entry")]
    Empty,
    #[error("in `{key}`: {cause}")]
    Field { key: String, cause: String },
    #[error("`{0}` checks nothing")]
    Vacuous(String),
}

impl Malformed {
    pub(super) fn field(key: &str, cause: impl ToString) -> Self {
        Self::Field { key: key.into(), cause: cause.to_string() }
    }
}

/// The JSON Schema of each kind of entry, by the key that names it.
pub(super) fn schemas<T: JsonSchema>() -> Fields {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut whole = generator.into_root_schema_for::<T>().to_value();
    let variants = whole["oneOf"].as_array_mut().map(std::mem::take).unwrap_or_default();
    let rename = |mut variant: Value| {
        let properties = variant["properties"].as_object_mut()?;
        let kind = properties.shift_remove("kind")?["const"].as_str()?.to_owned();
        let head = properties.shift_remove("head")?;
        properties.shift_insert(0, kind.clone(), head);
        let required = variant["required"].as_array_mut()?;
        required.retain(|key| key != "kind" && key != "head");
        required.insert(0, kind.clone().into());
        Some((kind, variant))
    };
    variants.into_iter().filter_map(rename).collect()
}

/// `kinds` is from [`schemas`]. A flag may share its name with a kind, as `absent` does, so a key that is none comes first.
pub(super) fn read<T: DeserializeOwned>(mut fields: Fields, kinds: &Fields) -> Result<T, Malformed> {
    let named = fields.iter().filter(|(key, value)| kinds.contains_key(&key.to_lowercase()) && !value.is_null());
    let (kind, _) =
        named.min_by_key(|(_, value)| value.is_boolean()).or(fields.iter().next()).ok_or(Malformed::Empty)?;
    let kind = kind.clone();
    let head = fields.shift_remove(&kind).unwrap_or_default();
    fields.retain(|_, value| !value.is_null());
    fields.insert("kind".into(), kind.to_lowercase().into());
    fields.insert("head".into(), head);
    serde_json::from_value(fields.into()).map_err(|error| Malformed::field(&kind, error))
}

pub(super) fn write(value: &impl Serialize) -> Fields {
    let Ok(Value::Object(mut tagged)) = serde_json::to_value(value) else { return Fields::new() };
    let kind = tagged.shift_remove("kind").and_then(|kind| kind.as_str().map(String::from)).unwrap_or_default();
    let head = tagged.shift_remove("head").unwrap_or_default();
    std::iter::once((kind, head)).chain(tagged.into_iter().filter(|(_, value)| is_said(value))).collect()
}

fn is_said(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false)) && value.as_array().is_none_or(|items| !items.is_empty())
}

/// Takes out a key that any kind of entry may have.
pub(super) fn take<T: DeserializeOwned + Default>(fields: &mut Fields, key: &str) -> Result<T, Malformed> {
    let value = fields.shift_remove(key).filter(|value| !value.is_null());
    value.map_or(Ok(T::default()), serde_json::from_value).map_err(|error| Malformed::field(key, error))
}

/// Adds such a key, unless it has its default.
pub(super) fn put(fields: &mut Fields, key: &str, value: impl Serialize) {
    fields.extend(serde_json::to_value(value).ok().filter(is_said).map(|value| (key.into(), value)));
}

/// An entry on one line, for people: `fill textbox "Amount" with "20"`.
pub(super) fn sentence(value: &impl Serialize, head_is_text: bool) -> String {
    fn show(value: &Value, quoted: bool) -> String {
        match value {
            Value::String(text) if quoted => super::target::quote(text),
            Value::String(text) => text.clone(),
            Value::Array(items) if items.iter().all(Value::is_array) => {
                items.iter().map(|row| format!("[{}]", show(row, true))).collect::<Vec<_>>().join(" ")
            }
            Value::Array(items) => items.iter().map(|item| show(item, true)).collect::<Vec<_>>().join(", "),
            Value::Object(fields) => {
                let parts = fields
                    .iter()
                    .map(|(key, value)| format!("{key} {}", show(value, !matches!(key.as_str(), "target" | "count"))));
                parts.collect::<Vec<_>>().join(" ")
            }
            other => other.to_string(),
        }
    }
    let words = write(value).into_iter().enumerate().map(|(at, (key, value))| {
        let quoted = if at == 0 { head_is_text } else { !matches!(key.as_str(), "in" | "to" | "on" | "of" | "until") };
        let key = key.replace('_', " ");
        if value == Value::Bool(true) { key } else { format!("{key} {}", show(&value, quoted)) }
    });
    words.collect::<Vec<_>>().join(" ")
}
