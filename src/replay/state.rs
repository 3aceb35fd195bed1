//! What a scenario does to the app's own account of itself.

use indexmap::IndexMap;
use serde_json::Value;

use crate::{project::config::Config, recording::StateChange};

/// The new value at each JSON Pointer that differs. Null means removed.
pub(crate) type Changes = IndexMap<String, Value>;

pub(crate) fn changes(before: &Value, after: &Value) -> Changes {
    let mut found = Changes::new();
    compare("", before, after, &mut found);
    found.sort_keys();
    found
}

fn members(value: &Value) -> IndexMap<String, &Value> {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.replace('~', "~0").replace('/', "~1"), value)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        _ => IndexMap::new(),
    }
}

fn compare(pointer: &str, before: &Value, after: &Value, found: &mut Changes) {
    if before == after {
        return;
    }
    let (old, new) = (members(before), members(after));
    if new.is_empty() && (old.is_empty() || !(after.is_object() || after.is_array())) {
        found.insert(pointer.into(), after.clone());
        return;
    }
    for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
        let [before, after] = [&old, &new].map(|side| side.get(key).copied().unwrap_or(&Value::Null));
        compare(&format!("{pointer}/{key}"), before, after, found);
    }
}

/// Whether `pattern` names this pointer or one above it. `*` stands for any one segment.
fn covers(pattern: &str, pointer: &str) -> bool {
    let mut segments = pointer.split('/');
    pattern.split('/').all(|wanted| segments.next().is_some_and(|segment| wanted == "*" || wanted == segment))
}

/// A time near now, which two runs in the same second or on the same day would agree on.
fn is_clock(value: &Value) -> bool {
    let now = jiff::Timestamp::now();
    let near = |seconds: f64| (seconds - now.as_second() as f64).abs() < 86_400.0;
    let today =
        [now.to_zoned_datetime(jiff::tz::TimeZone::UTC), jiff::ZonedDateTime::now()].map(|now| now.date().to_string());
    value.as_f64().is_some_and(|number| near(number) || near(number / 1000.0))
        || value.as_str().is_some_and(|text| today.iter().any(|day| text.contains(day)))
}

/// The value at the pointer that a pattern names, or a sorted list if there is not just one.
fn under(pattern: &str, changes: &Changes) -> Value {
    let mut values: Vec<Value> =
        changes.iter().filter(|pair| covers(pattern, pair.0)).map(|pair| pair.1.clone()).collect();
    values.sort_by_key(Value::to_string);
    if values.len() == 1 { values.remove(0) } else { values.into() }
}

/// What two runs of a scenario agree on, with the rest listed as ignored.
pub(crate) fn agreed(first: &Changes, second: &Changes, config: &Config) -> StateChange {
    let mut state = StateChange::default();
    let by_user =
        |pointer: &str| config.state.iter().flat_map(|state| &state.ignore).any(|pattern| covers(pattern, pointer));
    for (own, other) in [(first, second), (second, first)] {
        for (pointer, value) in own.iter().filter(|pair| !by_user(pair.0)) {
            let written = format!("{pointer} {value}");
            let secret = config.secrets.redact(&written) != written;
            if other.get(pointer) == Some(value) && !is_clock(value) && !secret {
                state.changes.insert(pointer.clone(), value.clone());
                continue;
            }
            // A generated key shows as two pointers that differ in one segment.
            let twin =
                other.keys().filter(|key| !own.contains_key(*key) && !other.contains_key(pointer)).find_map(|key| {
                    let pairs: Vec<_> = pointer.split('/').zip(key.split('/')).collect();
                    let alike = pointer.matches('/').count() == key.matches('/').count()
                        && pairs.iter().filter(|pair| pair.0 != pair.1).count() == 1;
                    alike.then(|| {
                        pairs
                            .iter()
                            .map(|pair| if pair.0 == pair.1 { pair.0 } else { "*" })
                            .collect::<Vec<_>>()
                            .join("/")
                    })
                });
            let masked =
                pointer.split('/').map(|segment| if config.secrets.redact(segment) == segment { segment } else { "*" });
            state.ignored.push(twin.unwrap_or_else(|| masked.collect::<Vec<_>>().join("/")));
        }
    }
    state.ignored.sort();
    state.ignored.dedup();
    for pattern in state.ignored.iter().filter(|pattern| pattern.contains('*')) {
        let values = under(pattern, first);
        let written = values.to_string();
        let is_secret = config.secrets.redact(&written) != written;
        let has_clock = first.iter().any(|(pointer, value)| covers(pattern, pointer) && is_clock(value));
        if values == under(pattern, second) && !is_secret && !has_clock {
            state.changes.insert(pattern.clone(), values);
        }
    }
    state
}

/// How this run's changes differ from the recorded ones, one line each.
pub(crate) fn differences(recorded: &StateChange, actual: &Changes, config: &Config) -> Vec<String> {
    let by_user = |pointer: &str| config.state.iter().flat_map(|state| &state.ignore).any(|it| covers(it, pointer));
    let counts = |pointer: &&String| !by_user(pointer) && !recorded.ignored.iter().any(|it| covers(it, pointer));
    // Under a generated key, something must have changed, and to the recorded value where the runs agreed on one.
    let generated = recorded.ignored.iter().filter(|it| it.contains('*') && !by_user(it)).filter_map(|pattern| {
        let (now, then) = (under(pattern, actual), recorded.changes.get(pattern));
        match then {
            _ if now.as_array().is_some_and(Vec::is_empty) && !actual.keys().any(|it| covers(pattern, it)) => {
                Some(format!("{pattern} is unchanged, expected a change"))
            }
            Some(then) if *then != now => Some(format!("{pattern} is {now}, expected {then}")),
            _ => None,
        }
    });
    let show = |value: Option<&Value>| {
        value.map_or("unchanged".into(), |value| if value.is_null() { "removed".into() } else { value.to_string() })
    };
    let pointers =
        recorded.changes.keys().chain(actual.keys().filter(|pointer| !recorded.changes.contains_key(*pointer)));
    let pairs = pointers.filter(counts).map(|pointer| (pointer, actual.get(pointer), recorded.changes.get(pointer)));
    pairs
        .filter(|(_, now, then)| now != then)
        .map(|(pointer, now, then)| format!("{pointer} is {}, expected {}", show(now), show(then)))
        .chain(generated)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn config() -> Config {
        Config::for_url(".", "http://app.test".parse().unwrap())
    }

    #[test]
    fn a_lost_write_differs_and_a_generated_key_does_not() {
        let run = |key: &str, cash| {
            changes(&json!({"cash": 9, "log": {}}), &json!({"cash": cash, "log": {key: {"by": "a"}}}))
        };
        let recorded = agreed(&run("k1", 7), &run("k2", 7), &config());
        assert_eq!(recorded.ignored, ["/log/*/by"]);
        assert!(differences(&recorded, &run("k3", 7), &config()).is_empty());
        assert_eq!(differences(&recorded, &run("k3", 9), &config()), ["/cash is unchanged, expected 7"]);
    }

    #[test]
    fn removals_and_extra_changes_count() {
        let found = changes(&json!({"a": [1, 2], "b": 1}), &json!({"a": [1], "c": []}));
        assert_eq!(Value::from_iter(found.clone()), json!({"/a/1": null, "/b": null, "/c": []}));
        assert_eq!(differences(&StateChange::default(), &found, &config()).len(), 3);
    }
}
