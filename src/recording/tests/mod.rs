//! A project in a temporary folder, for these tests and the review's.

mod carrying;
mod files;
mod proposing;

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Change, FORMAT, RecordedStep, Recording, Standing, Store};
use crate::{
    plumbing::yaml,
    project::{
        config::Config,
        suite::{Scenario, Step},
    },
};

pub(crate) struct Project {
    pub folder: tempfile::TempDir,
    pub store: Store,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: store_in(folder.path()), folder }
    }

    pub fn record(&self, scenario: &Scenario) -> PathBuf {
        self.store.save(scenario, &recording(scenario)).unwrap()
    }

    /// Records it, then proposes the same with each old name in its actions replaced by the new.
    pub fn heal(&self, scenario: &Scenario, renames: &[(&str, &str)]) -> PathBuf {
        self.record(scenario);
        let old = recording(scenario);
        let (mut new, mut changes) = (old.clone(), Vec::new());
        for step in &mut new.steps {
            for &(from, to) in renames.iter().filter(|(from, _)| step.step.contains(from)) {
                for action in &mut step.actions {
                    let mut target = action.act.target().unwrap().clone();
                    target.part.names = vec![crate::page::Template::literal(to)];
                    action.act = action.act.on(target);
                    let (why, renamed) = (vec!["it is in the same place".into()], Some((from.into(), to.into())));
                    changes.push(Change { step: step.step.clone(), why, renamed, ..Change::default() });
                }
            }
        }
        self.store.propose(scenario, &old, &new, changes).unwrap()
    }

    pub fn read(&self, path: &Path) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    pub fn write(&self, path: &Path, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn edit(&self, path: &Path, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "no {from:?} in {text}");
        self.write(path, text.replacen(from, to, 1));
    }

    pub fn standings(&self, all: &[Scenario]) -> Vec<Standing> {
        self.store.survey(all, |_| true).iter().map(|finding| finding.standing).collect()
    }
}

fn store_in(folder: &Path) -> Store {
    Store::new(&Config::for_url(folder, "http://127.0.0.1:1".parse().unwrap()))
}

pub(crate) fn scenario(feature: &str, name: &str, steps: &[&str]) -> Scenario {
    let step = |line: &&str| {
        let (keyword, text) = line.split_once(' ').unwrap();
        Step { keyword: keyword.into(), text: text.into(), ..Step::default() }
    };
    Scenario {
        feature: format!("features/{feature}.feature"),
        name: name.into(),
        steps: steps.iter().map(step).collect(),
        ..Scenario::default()
    }
}

/// `Then X` expects the text X, `But X` its absence, and any other step clicks `X` or `X in ROW`.
pub(crate) fn recording(scenario: &Scenario) -> Recording {
    let record = |step: &Step| {
        let mut recorded = RecordedStep::of(step);
        let target = format!("button \"{}\"", step.text.replace(" in ", "\" in row \""));
        match step.keyword.as_str() {
            "Then" => recorded.checks.push(yaml::from_str(&format!("text: {}", step.text)).unwrap()),
            "But" => recorded.checks.push(yaml::from_str(&format!("absent: {target}")).unwrap()),
            _ => recorded.actions.push(yaml::from_str(&format!("click: {target}")).unwrap()),
        }
        recorded
    };
    let steps = scenario.steps.iter().map(record).collect();
    Recording {
        format: FORMAT,
        scenario: scenario.name.clone(),
        unverified: false,
        state: None,
        former_names: Vec::new(),
        steps,
    }
}

fn lending() -> Scenario {
    scenario("loans", "Lending a tool", &["Given Tools", "When Lend", "Then Lent until Friday"])
}
