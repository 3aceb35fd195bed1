//! Gathers equal changes, so that each is read and decided once.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::rewording::Rewording;
use crate::{
    recording::{Change, Difference, Line, Proposal, Store},
    report::words::{self, Words},
};

/// Proposals that make the same changes and no others, so that one decision covers all of `paths`.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Group {
    pub paths: Vec<PathBuf>,
    pub changes: Vec<Edit>,
    /// Why it cannot be approved. Such a group has one path and no changes.
    pub problem: Option<String>,
}

/// One change, wherever it is made. Its lines are those of its first place.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Edit {
    #[serde(skip)]
    essence: Essence,
    pub before: Vec<Words>,
    pub after: Vec<Words>,
    /// Of before and after, from the project's folder.
    #[serde(skip)]
    pub pictures: [Option<PathBuf>; 2],
    pub why: IndexSet<String>,
    pub runners_up: IndexSet<String>,
    pub effects: IndexSet<String>,
    pub state: IndexSet<String>,
    pub cautions: IndexSet<String>,
    pub absence_checks: IndexSet<String>,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Place {
    /// The proposal.
    pub path: PathBuf,
    pub feature: String,
    pub scenario: String,
    pub step: String,
    pub suggested_step: Option<String>,
    /// The edits to steps that approval makes.
    pub rewordings: Vec<String>,
}

/// What goes and what comes, without the details that stay the same.
type Essence = (Vec<String>, Vec<String>);

/// Every waiting proposal, in exactly one group.
pub(crate) fn groups(store: &Store) -> Vec<Group> {
    let mut sound: IndexMap<Vec<Essence>, Group> = IndexMap::new();
    let mut refused = Vec::new();
    for path in store.proposals() {
        match store.examine(&path) {
            Ok((proposal, differences)) => {
                let pairs = proposal.changes.iter().zip(&differences);
                let edits = merge(pairs.enumerate().map(|(index, (change, real))| Edit {
                    pictures: store.pictures(&path, index),
                    ..Edit::new(path.clone(), &proposal, change, real)
                }));
                let mut essences: Vec<_> = edits.iter().map(|edit| edit.essence.clone()).collect();
                essences.sort();
                let group = sound.entry(essences).or_default();
                group.paths.push(path);
                group.changes = merge(group.changes.drain(..).chain(edits));
            }
            Err(error) => {
                refused.push(Group { paths: vec![path], changes: Vec::new(), problem: Some(error.to_string()) });
            }
        }
    }
    sound.into_values().chain(refused).collect()
}

/// Each change once, though proposals may combine it with different others.
pub(super) fn edits(groups: &[Group]) -> Vec<Edit> {
    merge(groups.iter().flat_map(|group| group.changes.clone()))
}

fn merge(edits: impl Iterator<Item = Edit>) -> Vec<Edit> {
    let mut merged: IndexMap<Essence, Edit> = IndexMap::new();
    for edit in edits {
        let Some(first) = merged.get_mut(&edit.essence) else {
            merged.insert(edit.essence.clone(), edit);
            continue;
        };
        // The reasons stay those of the first place, whose lines are shown.

        first.effects.extend(edit.effects);
        first.state.extend(edit.state);
        first.cautions.extend(edit.cautions);
        first.absence_checks.extend(edit.absence_checks);
        first.places.extend(edit.places);
    }
    merged.into_values().collect()
}

impl Edit {
    fn new(path: PathBuf, proposal: &Proposal, change: &Change, real: &Difference) -> Self {
        let set = |texts: &[String]| texts.iter().filter(|text| !text.is_empty()).cloned().collect::<IndexSet<_>>();
        let sentences = real.sentences();
        let (before, after) = words::compare(&sentences.0, &sentences.1);
        let mut cautions = set(&change.cautions);
        if cautions.is_empty() {
            cautions.extend(caution(real).map(String::from));
        }
        Self {
            essence: renames(real).unwrap_or(sentences),
            before,
            after,
            pictures: [None, None],
            why: set(&change.why),
            runners_up: set(&change.runners_up),
            effects: set(std::slice::from_ref(&change.effects)),
            state: set(std::slice::from_ref(&change.state)),
            cautions,
            absence_checks: set(&change.absence_checks),
            places: vec![Place {
                path,
                feature: proposal.feature.clone(),
                scenario: proposal.scenario.clone(),
                step: real.step.clone(),
                suggested_step: change.suggested_step.clone(),
                rewordings: Rewording::of(proposal, change).iter().filter_map(Rewording::describe).collect(),
            }],
        }
    }

    /// The proposals that make it.
    pub(super) fn paths(&self) -> IndexSet<&PathBuf> {
        self.places.iter().map(|place| &place.path).collect()
    }

    /// Its explanations, each kind under a label, the most pressing first.
    pub(super) fn notes(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let suggestions: IndexSet<_> = self.places.iter().flat_map(|place| place.rewordings.clone()).collect();
        let notes = [
            ("read closely", self.cautions.clone()),
            ("now always true", self.absence_checks.clone()),
            ("why", self.why.clone()),
            ("runners-up", self.runners_up.clone()),
            ("effects", self.effects.clone()),
            ("state", self.state.clone()),
            ("edits the step", suggestions),
        ];
        notes.into_iter().filter(|(_, texts)| !texts.is_empty()).map(|(label, texts)| (label, Vec::from_iter(texts)))
    }
}

/// The old and new controls, when nothing else differs. Then the row or the value typed does not matter.
fn renames(real: &Difference) -> Option<Essence> {
    let rename = |pair: (&Line, &Line)| {
        let (Line::Action(old), Line::Action(new)) = pair else { return None };
        let (from, to) = (old.act.target()?, new.act.target()?);
        let same_otherwise = old.act.on(to.clone()) == new.act && old.sends == new.sends && from.scopes == to.scopes;
        same_otherwise.then(|| (from.part.to_string(), to.part.to_string()))
    };
    (real.before.len() == real.after.len()).then(|| real.before.iter().zip(&real.after).map(rename).collect())?
}

/// From the difference itself, so that deleting a proposal's cautions does not hide it.
fn caution(real: &Difference) -> Option<&'static str> {
    let writes = |lines: &[Line]| -> Vec<String> {
        lines
            .iter()
            .filter_map(|line| if let Line::Action(action) = line { action.sends.clone() } else { None })
            .collect()
    };
    if real.before.iter().any(|line| matches!(line, Line::Check(_))) {
        Some("a check changes")
    } else if real.before.iter().chain(&real.after).any(|line| matches!(line, Line::Other(_))) {
        Some("more than a control changes")
    } else {
        (writes(&real.before) != writes(&real.after)).then_some("the writes to the app change")
    }
}
