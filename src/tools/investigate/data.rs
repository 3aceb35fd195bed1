//! The fields of a request's data.

use serde_json::Value;

/// Each value that has no parts, with its JSON Pointer.
pub(super) fn leaves(data: &Value) -> Vec<(String, &Value)> {
    let children: Vec<(String, &Value)> = match data {
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.replace('~', "~0").replace('/', "~1"), value)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for (name, child) in children {
        match leaves(child) {
            below if below.is_empty() => found.push((format!("/{name}"), child)),
            below => found.extend(below.into_iter().map(|(rest, value)| (format!("/{name}{rest}"), value))),
        }
    }
    found
}

/// A string without its quotes, or else JSON.
pub(super) fn spell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_have_escaped_pointers() {
        let data = serde_json::json!({"a/b": {"c~": [null]}, "none": []});
        let pointers: Vec<_> = leaves(&data).into_iter().map(|leaf| leaf.0).collect();
        assert_eq!(pointers, ["/a~1b/c~0/0", "/none"]);
        assert!(pointers.iter().all(|pointer| data.pointer(pointer).is_some()));
    }
}
