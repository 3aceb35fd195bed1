//! Holds the folders against the suite, with no browser: what `check` reports and `prune` removes.

use std::path::PathBuf;

use serde::Serialize;

use super::{Error, Recording, Store, store::in_parallel};
use crate::project::suite::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Damaged,
    Missing,
    Stale,
    Orphaned,
    Waiting,
    /// It has an absence that a rename has made true for ever.
    Blind,
    /// It was never replayed from a reset. No failure.
    Unverified,
    /// Sound, but still under its scenario's old name. No failure.
    Carried,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub standing: Standing,
    pub message: String,
    /// A scenario's location, or a file.
    pub place: String,
    pub next: String,
}

impl Store {
    /// `all` is the whole suite. A scenario that never `runs` needs no recording, but may keep one.
    pub fn survey(&self, all: &[Scenario], runs: impl Fn(&Scenario) -> bool + Sync) -> Vec<Finding> {
        let plan = self.plan(all);
        self.follow(&plan);
        let scenarios = in_parallel(all, |scenario| runs(scenario).then(|| self.finding(scenario)).flatten());
        let orphans = in_parallel(&plan.orphans, |key| {
            let path = self.recordings.join(key);
            match self.read::<Recording>(&path) {
                Ok(recording) => Some(Finding {
                    standing: Standing::Orphaned,
                    message: format!("no scenario uses the recording of \"{}\"", recording?.scenario),
                    place: path.display().to_string(),
                    next: "retake prune".into(),
                }),
                Err(error) => Some(of_error(Standing::Damaged, error.path.display().to_string(), &error)),
            }
        });
        let proposals = in_parallel(&self.proposals(), |path| {
            let place = path.display().to_string();
            Some(match self.examine(path) {
                Ok((proposal, _)) => Finding {
                    standing: Standing::Waiting,
                    message: format!("a proposal for \"{}\" awaits approval", proposal.scenario),
                    place,
                    next: "retake review".into(),
                },
                Err(error) => of_error(Standing::Waiting, place, &error),
            })
        });
        let mut findings: Vec<_> = [scenarios, orphans, proposals].into_iter().flatten().flatten().collect();
        for (path, recording) in self.all() {
            let place = path.display().to_string();
            for (name, check) in recording
                .former_names
                .iter()
                .flat_map(|name| self.absence_checks(name).into_iter().map(move |check| (name, check)))
            {
                let message = format!("\"{name}\" was renamed, so this is always true: {check}");
                let next = "put the new name in that step, and run retake record".into();
                findings.push(Finding { standing: Standing::Blind, message, place: place.clone(), next });
            }
            if recording.unverified {
                let message = format!(
                    "the recording of \"{}\" is unverified: it was never replayed from a reset",
                    recording.scenario
                );
                let next =
                    "add a `reset` to retake.yaml and run retake record, or run retake record --allow-repeat".into();
                findings.push(Finding { standing: Standing::Unverified, message, place, next });
            }
        }
        findings.sort_by_key(|finding| finding.standing);
        findings
    }

    fn finding(&self, scenario: &Scenario) -> Option<Finding> {
        let (standing, message) = match self.load(scenario).map(|found| found.map(|it| it.staleness(scenario))) {
            Err(error) => return Some(of_error(Standing::Damaged, scenario.location(), &error)),
            Ok(None) => (Standing::Missing, format!("\"{}\" has no recording", scenario.name)),
            Ok(Some(Some((_, why)))) => (Standing::Stale, why),
            Ok(Some(None)) if self.source(scenario) == Some(self.key(scenario)) => return None,
            Ok(Some(None)) => {
                (Standing::Carried, format!("\"{}\" still uses {}", scenario.name, self.path(scenario).display()))
            }
        };
        Some(Finding {
            standing,
            message,
            next: format!("retake record {}", scenario.argument()),
            place: scenario.location(),
        })
    }

    /// Removes the recordings that no scenario in `all` has a use for, and their proposals.
    /// A file that does not read as a recording may be anything, so it stays and is returned as an error.
    pub fn prune(&self, all: &[Scenario], dry_run: bool) -> Result<Vec<Result<PathBuf, Error>>, Error> {
        let _lock = (!dry_run).then(|| self.lock()).transpose()?;
        let mut results = Vec::new();
        for key in self.plan(all).orphans {
            if let Err(error) = self.read::<Recording>(&self.recordings.join(&key)) {
                results.push(Err(error));
                continue;
            }
            for folder in [&self.recordings, &self.proposals] {
                let path = folder.join(&key);
                if self.root.join(&path).exists() {
                    results.push(if dry_run { Ok(path) } else { self.remove(folder, &key).map(|()| path) });
                }
            }
        }
        Ok(results)
    }
}

fn of_error(standing: Standing, place: String, error: &Error) -> Finding {
    Finding { standing, message: error.to_string(), place, next: error.next().into() }
}
