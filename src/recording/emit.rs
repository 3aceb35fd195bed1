//! Lays YAML out for reading in a pull request. The YAML library cannot keep a list on one line.

use serde_json::{Map, Value};

/// Lists of sentences, which read best one to a line.
const SENTENCES: [&str; 7] = ["before", "after", "why", "runners_up", "cautions", "absence_checks", "ignored"];

pub(super) fn document(fields: &Map<String, Value>) -> String {
    let mut out = String::new();
    block_map(&mut out, fields, "", "");
    out
}

/// The first line starts with `lead`, and the others with `indent`.
fn block_map(out: &mut String, fields: &Map<String, Value>, lead: &str, indent: &str) {
    let deeper = format!("{indent}  ");
    for (at, (key, value)) in fields.iter().enumerate() {
        out.extend([if at == 0 { lead } else { indent }, &scalar(key, false), ":"]);
        match value {
            Value::Object(inner) if !inner.is_empty() => {
                out.push('\n');
                block_map(out, inner, &deeper, &deeper);
            }
            Value::Array(items) if items.iter().any(|item| is_tall(key, item)) => {
                out.push('\n');
                block_list(out, items, indent);
            }
            Value::String(text) if suits_block(text) => {
                out.push_str(" |-\n");
                text.lines().for_each(|line| out.extend([if line.is_empty() { "" } else { &deeper }, line, "\n"]));
            }
            _ => out.extend([" ", &inline(value, false), "\n"]),
        }
    }
}

fn block_list(out: &mut String, items: &[Value], indent: &str) {
    let lead = format!("{indent}- ");
    for item in items {
        match item {
            Value::Object(fields) if !fields.is_empty() => block_map(out, fields, &lead, &format!("{indent}  ")),
            _ => out.extend([&lead, &inline(item, false), "\n"]),
        }
    }
}

fn is_tall(key: &str, item: &Value) -> bool {
    item.is_object() || item.is_array() || SENTENCES.contains(&key)
}

fn inline(value: &Value, in_brackets: bool) -> String {
    match value {
        Value::String(text) => scalar(text, in_brackets),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, true)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let pairs = fields.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), inline(value, true)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Several lines that survive as they are, even in an editor that trims white space.
fn suits_block(text: &str) -> bool {
    text.contains('\n')
        && text == text.trim()
        && text.split('\n').all(|line| line == line.trim_end() && line.chars().all(is_printable))
        && !text.contains("- step:")
}

/// Bare only when every YAML reader, of version 1.1 too, takes it for text.
fn scalar(text: &str, in_brackets: bool) -> String {
    const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    if !text.chars().all(is_printable) {
        let escape = |c| match c {
            '\n' => "\\n".into(),
            '"' | '\\' => format!("\\{c}"),
            c if is_printable(c) => c.to_string(),
            c => format!("\\u{:04x}", u32::from(c)),
        };
        return format!("\"{}\"", text.chars().map(escape).collect::<String>());
    }
    let needs_quotes = !text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        || text.ends_with(|c: char| c.is_whitespace() || c == ':')
        || text.contains(": ")
        || text.contains(" #")
        || RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word))
        || (in_brackets && text.contains([',', '[', ']', '{', '}', ':', '?']));
    if needs_quotes { format!("'{}'", text.replace('\'', "''")) } else { text.into() }
}
