//! A scenario as the report and the dashboard show it. `assets/types.d.ts` describes the result.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    event::Outcome,
    report::{Entry, json::row, words},
};

/// The address of each picture of a scenario: `failure`, `changed`, and `STEP-ACTION` by their indexes.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Pictures(BTreeMap<String, String>);

impl Pictures {
    /// `keep` stores a PNG under a name, and gives its address.
    pub fn of(outcome: &Outcome, mut keep: impl FnMut(&str, &Arc<[u8]>) -> String) -> Self {
        let failure = outcome.failure.as_ref().and_then(|failure| failure.evidence.as_ref()?.screenshot.as_ref());
        let mut all = vec![("failure".to_owned(), failure), ("changed".to_owned(), outcome.changed_page.as_ref())];
        for (s, step) in outcome.steps.iter().enumerate() {
            all.extend(step.actions.iter().enumerate().map(|(a, it)| (format!("{s}-{a}"), it.screenshot.as_ref())));
        }
        Self(all.into_iter().filter_map(|(name, png)| Some((name.clone(), keep(&name, png?)))).collect())
    }
}

pub(crate) fn view(entry: &Entry, pictures: Option<&Pictures>) -> Value {
    let mut view = row(entry);
    view["pictures"] = pictures.map_or(json!({}), |pictures| json!(pictures));
    for (at, change) in entry.outcome.changes.iter().enumerate() {
        let (before, after) = words::compare(&change.before, &change.after);
        view["changes"][at]["before"] = json!(before);
        view["changes"][at]["after"] = json!(after);
    }
    view
}
