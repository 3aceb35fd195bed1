//! `--json`, which `retake merge` reads back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Entry, Error, Reporter, Results, save_json};
use crate::event::{Mode, Outcome, ScenarioInfo};

/// Which of how many.
pub(crate) type Shard = (usize, usize);

pub(crate) struct Json {
    pub path: PathBuf,
    pub shard: Option<Shard>,
}

#[derive(Serialize, Deserialize)]
struct File<S> {
    mode: Mode,
    shard: Option<Shard>,
    duration_ms: u64,
    error: Option<String>,
    notes: Vec<String>,
    scenarios: S,
}

/// Builds one row at a time.
struct Rows<'a>(&'a [Entry]);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(row))
    }
}

/// A scenario and its outcome as one object, and likewise each of its steps.
pub(crate) fn row(entry: &Entry) -> Value {
    let steps: Vec<_> = entry.steps().map(|(step, outcome)| joined([json!(step), json!(outcome)])).collect();
    let understood =
        entry.outcome.failure.as_ref().is_none_or(|failure| failure.kind != crate::event::FailureKind::Refused);
    let rest =
        json!({ "message": entry.message(), "understood": understood, "reached": entry.reached, "steps": steps });
    joined([json!(entry.info), json!(entry.outcome), rest])
}

fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    let fields = |object| if let Value::Object(fields) = object { fields } else { serde_json::Map::new() };
    Value::Object(objects.into_iter().flat_map(fields).collect())
}

impl Reporter for Json {
    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        let file = File {
            mode: results.mode,
            shard: self.shard,
            duration_ms: results.duration_ms,
            error: results.error.clone(),
            notes: results.notes.clone(),
            scenarios: Rows(&results.scenarios),
        };
        save_json(&self.path, &file)
    }
}

pub(crate) fn read(text: &str) -> serde_json::Result<(Results, Option<Shard>)> {
    let File::<Vec<Value>> { mode, shard, duration_ms, error, notes, scenarios } = serde_json::from_str(text)?;
    let entry = |row: Value| {
        // A missing status would otherwise read as "skipped", which is not red.
        let status = Deserialize::deserialize(&row["status"])?;
        let outcome = Outcome { status, ..Outcome::deserialize(&row)? };
        Ok(Entry { info: ScenarioInfo::deserialize(&row)?, outcome, reached: bool::deserialize(&row["reached"])? })
    };
    let scenarios = scenarios.into_iter().map(entry).collect::<serde_json::Result<_>>()?;
    Ok((Results { mode, scenarios, notes, duration_ms, error }, shard))
}
