//! Finds a field's value in what went to the app.

use serde_json::Value;

use crate::{
    page::{Node, Request, text},
    phrase::Day,
};

/// A value, under the last part of its name.
pub(super) type Pair = (String, String);

/// `user[first_name]`, `/user/firstName` and `first-name` are one key.
pub(super) fn key(name: &str) -> String {
    let mut parts = name.rsplit(['/', '[', ']', '.']);
    let last = parts.find(|part| part.contains(char::is_alphabetic)).unwrap_or_default();
    last.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn leaves(name: &str, value: &Value) -> Vec<Pair> {
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(name, value)| leaves(name, value)).collect(),
        Value::Array(items) => items.iter().flat_map(|item| leaves(name, item)).collect(),
        Value::String(text) => vec![(key(name), text.clone())],
        Value::Null => vec![(key(name), String::new())],
        other => vec![(key(name), other.to_string())],
    }
}

/// All that a request carries in its body, query and path.
pub(super) fn pairs(request: &Request) -> Vec<Pair> {
    let path = url::Url::parse(&request.url).map(|url| url.path().to_owned()).unwrap_or_default();
    let decode = |segment| percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into_owned();
    let segments = path.split('/').filter(|segment| !segment.is_empty()).map(|segment| ("/".into(), decode(segment)));
    leaves("", &request.data()).into_iter().chain(segments).collect()
}

/// Whether `found` is `wanted`, allowing for case, spacing, a unit, a mask, or the way that a date is written.
pub(super) fn is_same(wanted: &str, found: &str) -> bool {
    let bare = |text: &str| text::fold(text).replace(|c: char| !c.is_alphanumeric(), "");
    let masked = wanted.chars().filter(char::is_ascii_digit).count() >= 5
        && (text::amount(wanted).is_none() || text::amount(found).is_none())
        && bare(wanted) == bare(found);
    let day = |text: &str| Day::parse(text.split('T').next().filter(|day| day.len() == 10).unwrap_or(text));
    text::same_value(wanted, found) || masked || day(wanted).is_some_and(|own| day(found) == Some(own))
}

/// Whether it is the start of `wanted`, and no more.
pub(super) fn is_cut(wanted: &str, found: &str) -> bool {
    let found = text::fold(found.trim_end_matches(['…', '.']));
    !found.is_empty() && text::fold(wanted).len() > found.len() && text::fold(wanted).starts_with(&found)
}

/// Whether `found` is the amount `wanted`, counted in hundredths.
pub(super) fn is_in_cents(wanted: &str, found: &str) -> bool {
    text::amount(wanted).zip(text::amount(found)).is_some_and(|(own, sent)| (own.1 * 100.0).round() == sent.1)
}

fn is_minor(key: &str) -> bool {
    ["cent", "pence", "pennies", "minor"].iter().any(|unit| key.contains(unit))
}

#[derive(Debug, PartialEq)]
pub(super) enum Sent {
    Whole(String),
    Other(String),
    Dropped,
    /// The value has no form that could be known in a request.
    Unknown,
}

/// What became of a field's value. `requests` are in the order in which they were sent.
pub(super) fn find(field: &Node, value: &str, requests: &[Vec<Pair>]) -> Sent {
    let named = field.constraints.get("name");
    let keys: Vec<String> =
        named.into_iter().chain(&field.aliases).chain([&field.name]).map(|name| key(name)).collect();
    let all = || requests.iter().flatten();
    let under_key = |pairs: &Vec<Pair>| -> Vec<String> {
        pairs.iter().filter(|pair| !pair.0.is_empty() && keys.contains(&pair.0)).map(|pair| pair.1.clone()).collect()
    };
    let keyed = requests.iter().rev().map(under_key).find(|values| !values.is_empty()).unwrap_or_default();
    let codes: Vec<&String> = field
        .options
        .iter()
        .filter(|option| text::mentions(value, &option.label))
        .map(|option| &option.value)
        .collect();
    let wrapped = |found: &str| text::amount(value).is_none() && text::mentions(&found.replace(['<', '>'], " "), value);
    let carries = |found: &str| is_same(value, found) || codes.iter().any(|code| *code == found) || wrapped(found);
    let cut = || all().find(|pair| pair.0 != "/" && pair.1.len() >= 3 && is_cut(value, &pair.1));
    if field.is_toggle() {
        let may_be_elsewhere = named.is_none() || all().any(|pair| wrapped(&pair.1) || pair.1 == "true");
        return toggled(value != "no", &keyed, may_be_elsewhere);
    }
    match (keyed.iter().find(|found| carries(found)), keyed.first()) {
        (Some(found), _) => Sent::Whole(found.clone()),
        (None, Some(found)) if found.is_empty() => Sent::Dropped,
        (None, Some(found)) if field.kind != "password" || is_cut(value, found) => Sent::Other(found.clone()),
        // A page may hash a password, or put it in a header.
        _ => match all().find(|pair| carries(&pair.1) || is_minor(&pair.0) && is_in_cents(value, &pair.1)) {
            Some(pair) => Sent::Whole(pair.1.clone()),
            None if value.is_empty() || field.kind == "password" => Sent::Unknown,
            None => cut().map_or(Sent::Dropped, |pair| Sent::Other(pair.1.clone())),
        },
    }
}

/// What became of a tick. `keyed` is what was sent under the box's own name.
fn toggled(on: bool, keyed: &[String], may_be_elsewhere: bool) -> Sent {
    let is_on = |found: &String| !matches!(text::fold(found).as_str(), "" | "false" | "0" | "off" | "no");
    match (keyed.iter().find(|found| is_on(found) == on), keyed.first()) {
        (Some(found), _) => Sent::Whole(found.clone()),
        (None, Some(found)) => Sent::Other(found.clone()),
        (None, None) if on && !may_be_elsewhere => Sent::Dropped,
        (None, None) => Sent::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(value: &str, body: Value) -> Sent {
        let mut field = Node { role: "textbox".into(), name: "Your note".into(), ..Node::default() };
        field.constraints.insert("name".into(), "visit[note_text]".into());
        find(&field, value, &[leaves("", &body)])
    }

    #[test]
    fn a_value_is_whole_cut_or_dropped() {
        use serde_json::json;
        let whole = |text: &str| Sent::Whole(text.into());
        assert_eq!(sent("Ring twice", json!({"visit": {"noteText": "Ring twice"}})), whole("Ring twice"));
        assert_eq!(sent("Ring twice", json!({"body": "<p>Ring twice</p>"})), whole("<p>Ring twice</p>"));
        assert_eq!(sent("£20", json!({"sum_cents": 2000})), whole("2000"));
        assert_eq!(sent("Ring twice", json!({"body": "Ring tw"})), Sent::Other("Ring tw".into()));
        assert_eq!(sent("120", json!({"note_text": 12, "other": 120})), Sent::Other("12".into()));
        assert_eq!(sent("Ring twice", json!({"note_text": null})), Sent::Dropped);
        assert_eq!(sent("20", json!({"other": 120})), Sent::Dropped);
    }

    #[test]
    fn a_mask_is_no_difference_but_a_lost_point_is() {
        assert!(is_same("5550104477", "(555) 010-4477"));
        assert!(!is_same("1234.56", "123456"));
    }
}
