//! Values as JavaScript source. Whatever a user or a page wrote goes through here, so it stays text.

use serde_json::Value;

pub(super) fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '\'' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => format!("\\u{:04x}", u32::from(c)),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// On one line.
pub(super) fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(name, value): (&String, &Value)| format!("{}: {}", key(name), literal(value));
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// As [`literal`], for options: keys whose value is null, false or empty are left out.
pub(super) fn options(mut value: Value) -> String {
    let is_empty = |value: &Value| {
        matches!(value, Value::Null | Value::Bool(false))
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(serde_json::Map::is_empty)
    };
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_empty(value)));
    literal(&value)
}

fn key(name: &str) -> String {
    match name {
        "__proto__" => "['__proto__']".into(),
        _ if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_') => name.into(),
        _ => string(name),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_cannot_become_code() {
        assert_eq!(string("'); x('\\\n\u{2028}\r"), r"'\'); x(\'\\\n\u2028\u000d'");
        assert_eq!(options(json!({ "a b": ["${x}"], "is": "", "only": false })), "{ 'a b': ['${x}'], is: '' }");
    }
}
