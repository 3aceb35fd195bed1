//! The shape that actions and checks have in a file: a map whose first key says what it is.
//!
//! `{fill: X, with: Y}` is read as the tagged enum `{kind: fill, head: X, with: Y}`, so that serde
//! derives the rest and names what is wrong.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub(super) type Fields = Map<String, Value>;

pub(super) fn read<T: DeserializeOwned>(fields: Fields) -> Result<T, String> {
    let mut fields = fields.into_iter();
    let (kind, head) = fields.next().ok_or("an empty entry")?;
    let mut tagged: Fields = fields.collect();
    tagged.insert("kind".into(), kind.to_lowercase().into());
    tagged.insert("head".into(), head);
    serde_json::from_value(tagged.into()).map_err(|error| format!("in `{kind}`: {error}"))
}

pub(super) fn write(value: &impl Serialize) -> Fields {
    let Ok(Value::Object(mut tagged)) = serde_json::to_value(value) else { return Fields::new() };
    let kind = tagged.shift_remove("kind").and_then(|kind| kind.as_str().map(String::from)).unwrap_or_default();
    let head = tagged.shift_remove("head").unwrap_or_default();
    let unsaid =
        |value: &Value| matches!(value, Value::Null | Value::Bool(false)) || value == &Value::Array(Vec::new());
    std::iter::once((kind, head)).chain(tagged.into_iter().filter(|(_, value)| !unsaid(value))).collect()
}

/// Takes out a key that any kind of entry may have.
pub(super) fn take<T: DeserializeOwned>(fields: &mut Fields, key: &str) -> Result<Option<T>, String> {
    let value = fields.shift_remove(key).unwrap_or_default();
    serde_json::from_value(value).map_err(|error| format!("in `{key}`: {error}"))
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
                let parts = fields.iter().map(|(key, value)| format!("{key} {}", show(value, key != "target")));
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
