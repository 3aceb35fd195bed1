//! `--cucumber-json`: the classic format that Cucumber's report tools read, as cucumber-jvm writes it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Entry, Error, Reporter, Results, save_json};
use crate::event::Status;

pub(crate) struct CucumberJson(pub PathBuf);

impl Reporter for CucumberJson {
    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        let mut features: Vec<Value> = results.features().map(feature_of).collect();
        if let Some(error) = &results.error {
            let step = json!({ "keyword": "* ", "name": "the run finishes", "line": 1, "result": failed(error, 0) });
            let scenario = element("retake;run", "retake", 1, &[], vec![step]);
            features.push(feature("retake.yaml", "retake", vec![scenario]));
        }
        save_json(&self.0, &features)
    }
}

fn feature_of(entries: &[Entry]) -> Value {
    let info = &entries[0].info;
    feature(&info.feature, &info.feature_name, entries.iter().map(scenario).collect())
}

fn feature(uri: &str, name: &str, elements: Vec<Value>) -> Value {
    json!({
        "uri": uri, "id": id(name), "keyword": "Feature", "name": name, "description": "", "line": 1, "tags": [],
        "elements": elements,
    })
}

fn element(id: &str, name: &str, line: usize, tags: &[String], steps: Vec<Value>) -> Value {
    let tags: Vec<_> = tags.iter().map(|tag| json!({ "name": tag })).collect();
    json!({
        "id": id, "keyword": "Scenario", "type": "scenario", "name": name, "description": "", "line": line,
        "tags": tags, "steps": steps,
    })
}

/// Readers work out a scenario's status from its steps and hooks, so those must add up to ours.
fn scenario(entry: &Entry) -> Value {
    let (info, outcome) = (&entry.info, &entry.outcome);
    let culprit = outcome.failure.as_ref().and_then(|failure| failure.step).filter(|&step| step < info.steps.len());
    let steps = entry.steps().enumerate().map(|(index, (step, done))| {
        let nanoseconds = done.duration_ms.saturating_mul(1_000_000);
        let status = match (outcome.status, done.status) {
            (Status::Proposed, _) => "pending",
            (Status::Passed, _) | (_, Status::Passed) => "passed",
            _ => "skipped",
        };
        let result = match outcome.status {
            Status::Failed if culprit == Some(index) => failed(&entry.message(), nanoseconds),
            _ => json!({ "status": status, "duration": nanoseconds }),
        };
        let mut json =
            json!({ "keyword": format!("{} ", step.keyword), "name": step.text, "line": step.line, "result": result });
        if let Some(text) = &step.doc_string {
            json["doc_string"] = json!({ "value": text, "line": step.line + 1 });
        }
        if let Some(rows) = &step.table {
            json["rows"] = rows.iter().map(|cells| json!({ "cells": cells })).collect();
        }
        json
    });
    let id = format!("{};{};{}", id(&info.feature_name), id(&info.name), info.line);
    let mut json = element(&id, &info.name, info.line, &info.tags, steps.collect());
    if outcome.status == Status::Failed && culprit.is_none() {
        json["after"] = json!([{ "match": { "location": "retake" }, "result": failed(&entry.message(), 0) }]);
    }
    json
}

fn failed(message: &str, nanoseconds: u64) -> Value {
    json!({ "status": "failed", "duration": nanoseconds, "error_message": message })
}

fn id(name: &str) -> String {
    name.to_lowercase().replace(' ', "-")
}
