//! Awkward values for a field, and which of the field's own rules each one breaks.

use regex::Regex;

use crate::{
    decide::phrase::list,
    page::{Flag, Node, text},
};

const HUGE: &str = "999999999999";
/// Past what a column of 255 characters holds.
const LONG: usize = 300;
const ODD: &str = "%'<é😀>";

fn limit(field: &Node, name: &str) -> Option<f64> {
    field.constraints.get(name)?.trim().parse().ok().filter(|_| field.kind == "number" || name == "minlength")
}

/// Each with the name of its kind. `typed` is the value that the scenario gives.
pub(super) fn awkward(field: &Node, typed: &str) -> Vec<(&'static str, String)> {
    let mut values = vec![("empty", String::new())];
    match field.kind.as_str() {
        "range" | "color" => values.clear(),
        "password" | "time" | "datetime-local" | "month" | "week" => {}
        "date" => {
            values.extend(field.constraints.contains_key("min").then(|| ("too early", "1900-01-01".into())));
            values.push(("huge", "9999-12-31".into()));
        }
        "email" => values.push(("malformed", "not-an-email".into())),
        "url" => values.push(("malformed", "not a url".into())),
        _ if field.kind == "number" || text::amount(typed).is_some() => {
            let (min, max) = (limit(field, "min"), limit(field, "max"));
            values.extend([("negative", "-1".into()), ("zero", "0".into())]);
            values
                .extend(min.filter(|min| !(0.0..=1.0).contains(min)).map(|min| ("too small", (min - 1.0).to_string())));
            values.extend(
                max.iter().flat_map(|max| [("largest", max.to_string()), ("too large", (max + 1.0).to_string())]),
            );
            values.push(("huge", HUGE.into()));
            values.extend((field.kind != "number").then(|| ("malformed", "abc".into())));
        }
        _ if is_for_email(field) => values.push(("malformed", "not-an-email".into())),
        _ => values.extend([("malformed", ODD.into()), ("huge", "x".repeat(LONG))]),
    }
    if limit(field, "minlength").is_some_and(|least| least > 1.0) {
        values.push(("too short", "a".into()));
    }
    values.retain(|value| value.1 != typed);
    values
}

fn is_for_email(field: &Node) -> bool {
    matches!(text::fold(text::bare(&field.name)).trim_start_matches("your "), "email" | "e-mail" | "email address")
}

/// The rule of the field's own that rejects this value, as HTML defines them.
pub(super) fn broken_rule(field: &Node, value: &str) -> Option<String> {
    if value.is_empty() {
        return field.is(Flag::Required).then(|| "required".into());
    }
    let (number, dated) = (value.parse::<f64>().ok(), field.kind == "date");
    let breaks = |name: &str, rule: &str| match name {
        "min" if dated => value < rule,
        "max" if dated => !rule.is_empty() && value > rule,
        "min" => number.zip(limit(field, name)).is_some_and(|(number, min)| number < min),
        "max" => number.zip(limit(field, name)).is_some_and(|(number, max)| number > max),
        "minlength" => limit(field, name).is_some_and(|least| (value.chars().count() as f64) < least),
        "pattern" if field.kind != "number" && !rule.is_empty() => {
            Regex::new(&format!("^(?:{rule})$")).is_ok_and(|pattern| !pattern.is_match(value))
        }
        _ => false,
    };
    let mistyped = match field.kind.as_str() {
        "email" => value.split_once('@').is_none_or(|(user, host)| user.is_empty() || host.is_empty()),
        "url" => url::Url::parse(value).is_err(),
        _ => false,
    };
    let by_attribute = field.constraints.iter().find(|(name, rule)| breaks(name, rule));
    mistyped.then(|| format!("type={}", field.kind)).or(by_attribute.map(|(name, rule)| format!("{name}={rule}")))
}

/// Whether the field's name alone suggests that it should reject this kind of value.
pub(super) fn looks_wrong(field: &Node, kind: &str) -> bool {
    match kind {
        "negative" => list("tally").is_in(&field.name) && !field.constraints.contains_key("min"),
        "malformed" => is_for_email(field) || list("redeemable").is_in(&field.name),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(kind: &str, rules: &[(&str, &str)], typed: &str) -> Vec<String> {
        let constraints = rules.iter().map(|&(name, rule)| (name.into(), rule.into())).collect();
        let field = Node { kind: kind.into(), constraints, ..Node::default() };
        let judged =
            awkward(&field, typed).into_iter().filter_map(|(kind, value)| Some((kind, broken_rule(&field, &value)?)));
        judged.map(|(kind, rule)| format!("{kind} {rule}")).collect()
    }

    #[test]
    fn only_the_field_s_own_rules_reject_a_value() {
        assert_eq!(
            broken("number", &[("min", "0"), ("max", "9")], "2"),
            ["negative min=0", "too large max=9", "huge max=9"]
        );
        assert_eq!(broken("email", &[], "a@b.test"), ["malformed type=email"]);
        assert_eq!(broken("text", &[("pattern", "[a-z]+")], "abc"), ["malformed pattern=[a-z]+"]);
        assert!(broken("text", &[("min", "5")], "7").is_empty());
        assert!(broken("number", &[], "7").is_empty());
    }
}
