//! Finds a field's value in what went to the app.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    agent::truth,
    decide::phrase::Day,
    page::{Flag, Node, Request, Snapshot, text},
};

/// Words in the name of a field that asks for another's value a second time.
const REPEATING: [&str; 7] = ["confirm", "confirmation", "repeat", "again", "verify", "retype", "re-enter"];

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

/// The keys under which a field's value may be sent.
fn keys(field: &Node) -> Vec<String> {
    let names = field.constraints.get("name").into_iter().chain(&field.aliases).chain([&field.name]);
    names.map(|name| key(name)).filter(|key| !key.is_empty()).collect()
}

/// The options of a select that its value stands for.
pub(super) fn chosen(select: &Node, value: &str) -> Vec<usize> {
    let labelled =
        |label: &str| select.options.iter().position(|option| text::fold(&option.label) == text::fold(label));
    labelled(value).map_or_else(|| value.split(", ").filter_map(labelled).collect(), |one| vec![one])
}

/// What became of the value of a field on this page. `requests` are in the order in which they were sent.
pub(super) fn find(field: &Node, page: &Snapshot, value: &str, requests: &[Vec<Pair>]) -> Sent {
    let own = keys(field);
    let under_key = |pairs: &Vec<Pair>| -> Vec<String> {
        pairs.iter().filter(|pair| own.contains(&pair.0)).map(|pair| pair.1.clone()).collect()
    };
    let keyed = requests.iter().rev().map(under_key).find(|values| !values.is_empty()).unwrap_or_default();
    let others = || {
        page.nodes.iter().filter(|other| (other.is_field() || other.is_toggle()) && other.handle() != field.handle())
    };
    // An equal value under another field's key is that field's, unless this one only asks for it again.
    let repeats = REPEATING.iter().any(|word| text::mentions(&field.name, word));
    let taken: HashSet<String> = others().filter(|_| !repeats).flat_map(keys).collect();
    let may_be_its =
        |pair: &Pair, request: &[Pair]| !(taken.contains(&pair.0) || is_an_id(pair, request) && !field.is_select());
    let loose: Vec<&Pair> =
        requests.iter().flat_map(|request| request.iter().filter(|pair| may_be_its(pair, request))).collect();
    if field.is_toggle() {
        let name = field.constraints.get("name");
        let group: Vec<&Node> =
            others().filter(|other| name.is_some() && other.constraints.get("name") == name).collect();
        let may_be_elsewhere = name.is_none() || loose.iter().any(|pair| wraps(&pair.1, value) || pair.1 == "true");
        return toggled(field, &group, value != "no", &keyed, may_be_elsewhere);
    }
    let options = chosen(field, value);
    if options.is_empty() {
        return follow(field, value, &keyed, &loose, |found| is_same(value, found) || wraps(found, value));
    }
    let each = options
        .iter()
        .map(|&at| follow(field, &field.options[at].label, &keyed, &loose, |found| is_option(field, at, found)));
    let whole = each.map(|sent| if let Sent::Whole(found) = sent { Ok(found) } else { Err(sent) });
    whole.collect::<Result<Vec<_>, _>>().map_or_else(|lost| lost, |all| Sent::Whole(all.join(", ")))
}

/// Whether it is a small number that says which record is meant, and so may equal a typed one by chance.
fn is_an_id((key, value): &Pair, request: &[Pair]) -> bool {
    let is_in_the_path = || key == "/" && request.iter().any(|pair| pair.0 != "/");
    value.len() <= 2 && value.parse::<u8>().is_ok() && (key.ends_with("id") || is_in_the_path())
}

/// Whether `found` holds the words of `value`, as a rich-text editor's markup does.
fn wraps(found: &str, value: &str) -> bool {
    text::amount(value).is_none() && text::mentions(&found.replace(['<', '>'], " "), value)
}

/// Whether `found` is this option of a select, and not another that has its words.
fn is_option(select: &Node, at: usize, found: &str) -> bool {
    let is = |option: &usize| {
        let option = &select.options[*option];
        option.value == found || is_same(&option.label, found)
    };
    let is_listed = select.is(Flag::Multiple) && found.split(',').any(|code| code == select.options[at].value);
    is(&at)
        || is_listed
        || wraps(found, &select.options[at].label) && !(0..select.options.len()).any(|other| is(&other))
}

/// `keyed` is what was sent under the field's own keys, and `loose` all that is no other field's.
fn follow(field: &Node, value: &str, keyed: &[String], loose: &[&Pair], carries: impl Fn(&str) -> bool) -> Sent {
    let cut = || loose.iter().find(|pair| pair.0 != "/" && pair.1.len() >= 3 && is_cut(value, &pair.1));
    match (keyed.iter().find(|found| carries(found)), keyed.first()) {
        (Some(found), _) => Sent::Whole(found.clone()),
        (None, Some(found)) if found.is_empty() => Sent::Dropped,
        (None, Some(found)) if field.kind != "password" || is_cut(value, found) => Sent::Other(found.clone()),
        // A page may hash a password, or put it in a header.
        _ => match loose.iter().find(|pair| carries(&pair.1) || is_minor(&pair.0) && is_in_cents(value, &pair.1)) {
            Some(pair) => Sent::Whole(pair.1.clone()),
            None if value.is_empty() || field.kind == "password" => Sent::Unknown,
            None => cut().map_or(Sent::Dropped, |pair| Sent::Other(pair.1.clone())),
        },
    }
}

/// What became of a tick. `keyed` is what was sent under the box's name, which the rest of its `group` shares.
fn toggled(field: &Node, group: &[&Node], on: bool, keyed: &[String], may_be_elsewhere: bool) -> Sent {
    let is_on = |found: &str| !matches!(text::fold(found).as_str(), "" | "false" | "0" | "off" | "no");
    let names = |node: &Node, found: &str| {
        found.contains(char::is_alphabetic) && text::mentions(&node.name, &found.replace(['_', '-'], " "))
    };
    let is_anothers = |found: &&String| !names(field, found) && group.iter().any(|other| names(other, found));
    let own: Vec<&String> = keyed.iter().filter(|found| !is_anothers(found)).collect();
    // The radio button "No" may well be sent as `false`.
    let agrees = |found: &&&String| match truth(&field.name).zip(truth(found)) {
        _ if group.is_empty() => is_on(found) == on,
        Some((label, sent)) => on && label == sent,
        None => on && (is_on(found) || names(field, found)),
    };
    let lingers = own.iter().find(|found| group.is_empty() || names(field, found));
    match own.iter().find(agrees) {
        Some(found) => Sent::Whole((*found).clone()),
        None if on => {
            keyed.first().cloned().map_or(if may_be_elsewhere { Sent::Unknown } else { Sent::Dropped }, Sent::Other)
        }
        None => lingers.map_or(Sent::Unknown, |found| Sent::Other((*found).clone())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::page::sketch::sketch;

    fn sent(value: &str, body: Value) -> Sent {
        let mut field = Node { role: "textbox".into(), name: "Your note".into(), ..Node::default() };
        field.constraints.insert("name".into(), "visit[note_text]".into());
        find(&field, &Snapshot::default(), value, &[leaves("", &body)])
    }

    #[test]
    fn a_value_is_whole_cut_or_dropped() {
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

    /// For the first field of a page whose radio buttons and boxes all have the name `extra`.
    fn sent_from(page: &str, value: &str, body: Value) -> Sent {
        let mut page = sketch(page);
        for node in &mut page.nodes {
            node.options.iter_mut().for_each(|option| option.value = option.label.replace(char::is_lowercase, ""));
            node.constraints.extend(node.is_toggle().then(|| ("name".into(), "extra".into())));
        }
        find(&page.nodes[1], &page, value, &[leaves("", &body)])
    }

    #[test]
    fn another_fields_value_does_not_stand_in() {
        let page = "textbox \"Guests\"\ntextbox \"Nights\"";
        assert_eq!(sent_from(page, "2", json!({"nights": 2, "roomId": 2})), Sent::Dropped);
        assert_eq!(sent_from(page, "2", json!({"nights": 2, "party": 2})), Sent::Whole("2".into()));
        let page = "textbox \"Email again\"\ntextbox \"Email\"";
        assert_eq!(sent_from(page, "a@b.test", json!({"email": "a@b.test"})), Sent::Whole("a@b.test".into()));
    }

    #[test]
    fn an_option_is_not_one_that_shares_its_words() {
        let size = |value, sent| {
            sent_from("combobox/select \"Size\" = \"Small|Large|Extra Large\"", value, json!({"size": sent}))
        };
        assert_eq!(size("Extra Large", json!("E L")), Sent::Whole("E L".into()));
        assert_eq!(size("Extra Large", json!("L")), Sent::Other("L".into()));
        assert_eq!(size("Large", json!("Extra Large")), Sent::Other("Extra Large".into()));
        assert_eq!(size("Small, Large", json!(["S", "L"])), Sent::Whole("S, L".into()));
        assert_eq!(size("Small, Large", json!(["S"])), Sent::Other("S".into()));
    }

    #[test]
    fn a_box_is_told_from_the_others_of_its_group() {
        let extra =
            |value, sent| sent_from("checkbox \"Late arrival\"\ncheckbox \"Sea view\"", value, json!({"extra": sent}));
        assert_eq!(extra("yes", json!(["sea_view", "late"])), Sent::Whole("late".into()));
        assert_eq!(extra("yes", json!("sea_view")), Sent::Other("sea_view".into()));
        assert_eq!(extra("no", json!("sea_view")), Sent::Unknown);
        assert_eq!(extra("no", json!("late")), Sent::Other("late".into()));
    }
}
