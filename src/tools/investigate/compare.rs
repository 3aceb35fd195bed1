//! Compares the failing request with those of the passing controls, field by field.
//!
//! Leaving a step out changes a request in innocent ways too. What counts is a value that one step
//! sets and another, which has no business with that field, destroys.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use super::{data, money};
use crate::page::{quote, text};

/// The requests to compare. Each is the data of a trial's submission.
pub(super) struct Requests<'a> {
    pub failing: &'a Value,
    /// Of the same steps, run again.
    pub failing_again: Option<&'a Value>,
    /// The amounts that the failing claim read, and did not expect.
    pub wrong_amounts: Vec<i64>,
    pub controls: Vec<Control<'a>>,
}

/// A passing trial: the failing one, less one step.
pub(super) struct Control<'a> {
    pub trial: usize,
    /// The words of the step left out.
    pub step: String,
    pub data: &'a Value,
    pub again: Option<&'a Value>,
    /// The amounts that the claim expected here.
    pub right_amounts: Vec<i64>,
    /// The other steps of the failing trial.
    pub others: Vec<Other<'a>>,
}

pub(super) struct Other<'a> {
    pub step: String,
    /// The values that it typed, chose or clicked, each in quotes.
    pub gave: String,
    /// The requests without this step: with the control's step, and without that too.
    pub without: Option<(&'a Value, &'a Value)>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Difference {
    /// A JSON Pointer into the request's data.
    pub field: String,
    pub kind: Kind,
    pub qualifies: bool,
    pub reason: String,
    /// Left out when the field is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failing: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passing: Option<Value>,
    /// The number of the trial that `passing` is from.
    pub control: usize,
}

/// How the failing request has a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Equal,
    Changed,
    Absent,
    Null,
    /// It is of another type.
    Incompatible,
}

type Field<'a> = Option<&'a Value>;
/// The failing request's values, each with its [`place`].
type Held<'a> = HashSet<(String, &'a Value)>;

impl Kind {
    fn of(failing: Field, passing: Field) -> Self {
        match (failing, passing) {
            _ if failing == passing => Self::Equal,
            // Their parts are compared on their own.
            (Some(Value::Object(_)), Some(Value::Object(_))) | (Some(Value::Array(_)), Some(Value::Array(_))) => {
                Self::Equal
            }
            (None, _) => Self::Absent,
            (Some(Value::Null), _) => Self::Null,
            (_, None | Some(Value::Null)) => Self::Changed,
            (Some(a), Some(b)) if std::mem::discriminant(a) != std::mem::discriminant(b) => Self::Incompatible,
            _ => Self::Changed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Equal => "equal",
            Self::Changed => "changed",
            Self::Absent => "absent",
            Self::Null => "null",
            Self::Incompatible => "incompatible",
        }
    }
}

impl Difference {
    /// The failing value and the passing one, for a person.
    pub fn values(&self) -> [String; 2] {
        [&self.failing, &self.passing]
            .map(|value| value.as_ref().map_or("(absent)".into(), |value| text::shorten(&value.to_string(), 80)))
    }
}

/// One row for each field of any request, those that qualify first. Empty with no control.
pub(super) fn differences(requests: &Requests) -> Vec<Difference> {
    let all = || std::iter::once(requests.failing).chain(requests.controls.iter().map(|control| control.data));
    let fields: IndexSet<String> = all().flat_map(data::leaves).map(|leaf| leaf.0).collect();
    let containers: HashSet<&str> = fields.iter().flat_map(|field| parents(field)).collect();
    let held: Held = data::leaves(requests.failing).into_iter().map(|(field, value)| (place(&field), value)).collect();
    let row = |field: &String| {
        let rows = requests.controls.iter().map(|control| requests.difference(field, control, &held));
        // An empty list in one request says no more than the items of the others.
        let has_parts = containers.contains(field.as_str());
        rows.filter(|row| !has_parts || row.kind != Kind::Equal)
            .min_by_key(|row| (!row.qualifies, row.kind == Kind::Equal, is_blank(row.passing.as_ref())))
    };
    let mut rows: Vec<_> = fields.iter().filter_map(row).collect();
    rows.sort_by_key(|row| (!row.qualifies, row.kind == Kind::Equal));
    rows
}

impl Requests<'_> {
    fn difference(&self, field: &str, control: &Control, held: &Held) -> Difference {
        let (failing, passing) = (self.failing.pointer(field), control.data.pointer(field));
        let kind = Kind::of(failing, passing);
        let support = match self.innocence(field, kind, control, held) {
            Some(reason) => Err(reason),
            None => self.support(field, kind, control),
        };
        Difference {
            field: field.into(),
            kind,
            qualifies: support.is_ok(),
            reason: support.unwrap_or_else(|reason| reason),
            failing: failing.cloned(),
            passing: passing.cloned(),
            control: control.trial,
        }
    }

    /// Why a difference means nothing, whatever the other trials show.
    fn innocence(&self, field: &str, kind: Kind, control: &Control, held: &Held) -> Option<String> {
        let (failing, passing) = (self.failing.pointer(field), control.data.pointer(field));
        if kind == Kind::Equal {
            return Some("the same in every passing control".into());
        }
        // A token that is new each time is still missed when it is not there at all.
        let control_varies = control
            .again
            .map(|again| again.pointer(field))
            .is_some_and(|again| again != passing && (kind == Kind::Changed && !is_blank(failing) || is_blank(again)));
        if control_varies || self.failing_again.is_some_and(|again| again.pointer(field) != failing) {
            return Some("varies between identical runs".into());
        }
        let is_plain = |value: Field| value.is_some_and(|value| !value.is_object() && !value.is_array());
        if let Some(parent) =
            parents(field).find(|at| is_plain(self.failing.pointer(at)) || is_plain(control.data.pointer(at)))
        {
            return Some(format!("part of the difference at {parent}"));
        }
        if names(&control.step, failing) {
            return Some(format!("reflects the step left out: it is the value of {}", said(&control.step)));
        }
        passing
            .is_some_and(|value| held.contains(&(place(field), value)))
            .then(|| "the value only moved within its list".into())
    }

    /// Why the controls support a difference, or else why not.
    fn support(&self, field: &str, kind: Kind, control: &Control) -> Result<String, String> {
        let (failing, passing) = (self.failing.pointer(field), control.data.pointer(field));
        let step = said(&control.step);
        let tracks = |control: &Control| holds_amount(control.data.pointer(field), &control.right_amounts);
        if holds_amount(failing, &self.wrong_amounts) && self.controls.iter().all(tracks) {
            return Ok("it carries the wrong amount, and in every passing control the right one".into());
        }
        let mut doubt = format!("reflects the step left out: it follows {step}, and no other step was seen to set it");
        for other in control.others.iter().filter(|_| !alike(failing, passing)) {
            let (setter, named) = (said(&other.step), names(&other.step, passing) || names(&other.gave, passing));
            let Some((with_step, with_neither)) = other.without else {
                // With no trial without the step, only the value ties it to the field, and it may have gone to another.
                if names(&other.gave, passing) && !passing.is_some_and(|value| self.sends(value)) {
                    return Ok(format!("{setter} gives this value, and it is sent only without {step}"));
                }
                continue;
            };
            let (with_step, with_neither) = (with_step.pointer(field), with_neither.pointer(field));
            if alike(passing, with_neither) {
                continue;
            }
            let lost = alike(failing, with_step);
            let displaced = lost && field.split('/').any(is_index) && !is_blank(passing);
            if !alike(with_step, with_neither) && !displaced {
                doubt = format!("reflects the step left out: {step} changes it with or without {setter}");
            } else if lost || named || kind != Kind::Changed || is_blank(failing) {
                let harm = if lost { "loses" } else { "alters" };
                return Ok(format!("{setter} sets it, and adding {step} {harm} that value"));
            } else {
                doubt = format!("it is worked out from {setter} and {step}, and no control shows what it should be");
            }
        }
        Err(doubt)
    }

    /// Whether the failing request has this value in any field.
    fn sends(&self, value: &Value) -> bool {
        data::leaves(self.failing).iter().any(|leaf| data::spell(leaf.1) == data::spell(value))
    }
}

/// A pointer with `*` for each index.
fn place(pointer: &str) -> String {
    pointer.split('/').map(|part| if is_index(part) { "*" } else { part }).collect::<Vec<_>>().join("/")
}

/// The pointers above one, but for the root.
fn parents(field: &str) -> impl Iterator<Item = &str> {
    field.match_indices('/').map(|(at, _)| &field[..at]).skip(1)
}

fn is_index(part: &str) -> bool {
    part.parse::<usize>().is_ok()
}

/// The first line of a step's words, quoted.
fn said(step: &str) -> String {
    let line = step.lines().next().unwrap_or_default();
    if line.contains('`') { quote(line) } else { format!("`{line}`") }
}

/// One of the many ways in which a request says that it has nothing.
fn is_blank(value: Field) -> bool {
    value.is_none_or(|value| matches!(data::spell(value).as_str(), "" | "null" | "false" | "0" | "[]" | "{}"))
}

fn alike(a: Field, b: Field) -> bool {
    a == b || is_blank(a) && is_blank(b)
}

/// Whether a step typed or chose this value. Its verbs and small words do not count.
fn names(step: &str, value: Field) -> bool {
    let Some(value) = value.filter(|_| !is_blank(value)).map(data::spell) else { return false };
    let is_small = value.len() < 4 && value.chars().all(|c| c.is_ascii_lowercase());
    text::mentions(step, &if is_small { quote(&value) } else { value })
}

/// In whole units or in minor ones.
fn holds_amount(value: Field, amounts: &[i64]) -> bool {
    let amount =
        value.map(data::spell).filter(|text| !text.contains(char::is_alphabetic)).and_then(|text| money::amount(&text));
    amount.is_some_and(|amount| amounts.iter().any(|&other| other == amount || other.checked_mul(100) == Some(amount)))
}
