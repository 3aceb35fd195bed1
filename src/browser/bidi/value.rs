//! Reads the values that BiDi sends from a page.

use serde_json::Value;

use crate::browser::{connection::Fields, protocol::Evaluated};

pub(super) fn evaluated(mut reply: Value) -> Evaluated {
    match reply.get("exceptionDetails") {
        Some(details) => Evaluated::Threw(details.text("text").into()),
        None => plain(reply["result"].take()).map_or(Evaluated::Undefined, Evaluated::Value),
    }
}

/// As JSON would have it. `None` is `undefined`.
pub(super) fn plain(mut remote: Value) -> Option<Value> {
    let value = remote.get_mut("value").map(Value::take).unwrap_or_default();
    Some(match (remote.text("type"), value) {
        ("undefined", _) => return None,
        ("number", Value::String(special)) => (special == "-0").then_some(0).into(),
        ("string" | "number" | "boolean" | "date", value) => value,
        ("array", Value::Array(items)) => items.into_iter().map(|item| plain(item).unwrap_or_default()).collect(),
        ("object", Value::Array(pairs)) => {
            let entry = |mut pair: Value| Some((pair[0].as_str()?.to_owned(), plain(pair[1].take())?));
            Value::Object(pairs.into_iter().filter_map(entry).collect())
        }
        _ => Value::Null,
    })
}
