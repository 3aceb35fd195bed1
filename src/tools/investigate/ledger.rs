//! Reads the bound fields of a trial's responses, and joins the records by identity.

use serde::Serialize;
use serde_json::Value;

use super::{
    Trial, data,
    interpret::{Binding, Role, rank},
    money,
};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Record {
    /// An index into the trial's requests.
    pub request: usize,
    pub fields: Binding,
    pub identity: Option<String>,
    pub revision: Option<u64>,
    pub amount_minor: Option<i64>,
    pub standing: Standing,
    /// For a saved record, the amount of the current quote with its identity.
    pub quoted_minor: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Current,
    /// There is a newer one, or it is for an earlier revision.
    History,
    /// It is history, though it arrived after a newer one.
    Late,
}

pub(super) fn records<'a>(trial: &Trial, bindings: impl Iterator<Item = (usize, &'a Binding)>) -> Vec<Record> {
    let shown: Vec<i64> = trial.steps.iter().flat_map(|seen| money::amounts(&seen.page)).collect();
    let read = |(request, fields): (usize, &Binding)| {
        let at = |pointer: &Option<String>| trial.requests[request].response.as_ref()?.pointer(pointer.as_ref()?);
        Record {
            request,
            identity: at(&fields.identity).map(data::spell),
            revision: at(&fields.revision).and_then(|value| data::spell(value).parse().ok()),
            amount_minor: fields
                .amount
                .as_ref()
                .zip(at(&fields.amount))
                .and_then(|(name, value)| minor(name, value, &shown)),
            fields: fields.clone(),
            standing: Standing::Current,
            quoted_minor: None,
        }
    };
    let mut records: Vec<Record> = bindings.map(read).collect();
    for at in 0..records.len() {
        records[at].standing = standing(&records[at], &records, trial);
    }
    for at in 0..records.len() {
        let saved = &records[at];
        let quotes =
            records.iter().filter(|other| other.fields.role == Role::Quote && other.standing == Standing::Current);
        let mut quotes =
            quotes.filter(|quote| saved.fields.role == Role::SavedRecord && quote.identity == saved.identity);
        records[at].quoted_minor = quotes.next().and_then(|quote| quote.amount_minor);
    }
    records
}

/// A whole number is in minor units if its name says so, or if the page showed it only that way.
fn minor(name: &str, value: &Value, shown: &[i64]) -> Option<i64> {
    let text = data::spell(value);
    let as_major = money::amount(&text)?;
    match text.parse::<i64>() {
        Ok(whole) if rank(name, "minor").is_some() || shown.contains(&whole) && !shown.contains(&as_major) => {
            Some(whole)
        }
        _ => Some(as_major),
    }
}

/// Newer means of a later revision, or else asked for later. When the answer came plays no part.
fn standing(record: &Record, all: &[Record], trial: &Trial) -> Standing {
    let role = record.fields.role;
    let supersedes = |other: &&Record| match other.fields.role {
        _ if role == Role::Unknown || other.identity != record.identity => false,
        same if same == role => (other.revision, other.request) > (record.revision, record.request),
        Role::Cart if role == Role::Quote => record.revision.is_some() && other.revision > record.revision,
        _ => false,
    };
    let arrived = |record: &Record| trial.requests[record.request].finished;
    let newer: Vec<_> = all.iter().filter(supersedes).collect();
    if newer.iter().any(|other| other.fields.role == role && arrived(other) < arrived(record)) {
        Standing::Late
    } else if newer.is_empty() {
        Standing::Current
    } else {
        Standing::History
    }
}
