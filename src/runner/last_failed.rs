//! Which scenarios were red when they last ran.

use std::{collections::BTreeSet, fs, io};

use crate::{
    event::Status,
    plumbing::files,
    project::{config::Config, suite::Scenario},
};

const FILE: &str = "last-failed.json";

/// Not the line, which moves while the user is fixing things.
type Key = (String, String, usize);

fn key(config: &Config, scenario: &Scenario) -> Key {
    (scenario.feature.clone(), config.secrets.redact(&scenario.name), scenario.twin)
}

pub(crate) fn path(config: &Config) -> std::path::PathBuf {
    config.root.join(".retake").join(FILE)
}

/// A list that is missing or damaged is empty.
fn read(config: &Config) -> BTreeSet<Key> {
    fs::read(path(config)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(crate) fn keep_only(config: &Config, scenarios: &mut Vec<Scenario>) {
    let failed = read(config);
    scenarios.retain(|scenario| failed.contains(&key(config, scenario)));
}

/// Scenarios that did not run keep their place, so a filtered run forgets no failure.
pub(super) fn update(config: &Config, results: &[(&Scenario, Status)]) -> io::Result<()> {
    let mut failed = read(config);
    let mut changed = false;
    for (scenario, status) in results {
        changed |= match status {
            Status::Failed | Status::Proposed => failed.insert(key(config, scenario)),
            Status::Passed => failed.remove(&key(config, scenario)),
            Status::Skipped => false,
        };
    }
    if changed {
        files::write_atomically(&files::scratch(&config.root)?.join(FILE), &serde_json::to_vec(&failed)?)?;
    }
    Ok(())
}
