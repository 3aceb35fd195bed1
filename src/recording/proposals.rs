//! Proposals: writing one, holding it against its recording, and approving or rejecting it.

use std::path::{Path, PathBuf};

use super::{
    Change, Difference, Error, FORMAT, Problem, Proposal, RecordedStep, Recording, Store, diff,
    names::{self, Key},
    store::at,
};
use crate::{page::text, project::suite::Scenario};

impl Store {
    /// Writes `new` as a proposal. It lists the real differences from `old`, with the reasons in `changes`.
    pub fn propose(
        &self,
        scenario: &Scenario,
        old: &Recording,
        new: &Recording,
        changes: Vec<Change>,
    ) -> Result<PathBuf, Error> {
        let key = self.source(scenario).unwrap_or_else(|| self.key(scenario));
        let path = self.proposals.join(&key);
        let differences = diff::differences(old, new).map_err(|problem| at(&path)(Problem::Unfit(problem.into())))?;
        let mut changes = explain(&differences, changes);
        for change in &mut changes {
            change.absence_checks = change.renamed.iter().flat_map(|(old, _)| self.absence_checks(old)).collect();
        }
        let mut proposed = new.clone();
        let blinded = changes
            .iter()
            .filter(|change| !change.absence_checks.is_empty())
            .filter_map(|change| change.renamed.clone());
        proposed.former_names.extend(blinded.map(|(old, _)| old).filter(|old| !new.former_names.contains(old)));
        let proposal = Proposal {
            format: FORMAT,
            scenario: scenario.name.clone(),
            feature: scenario.feature.clone(),
            changes,
            recording: key,
            made_from: old.digest(),
            proposed,
        };
        self.drop_pictures(&path);
        self.write(&path, &proposal).map(|()| path)
    }

    /// The checks across the suite that `name` is not there.
    pub(super) fn absence_checks(&self, name: &str) -> Vec<String> {
        let quoted = crate::page::quote(name);
        let escaped = &quoted[1..quoted.len() - 1];
        let all =
            self.absences.get_or_init(|| self.all().iter().flat_map(|(path, it)| Absence::all(path, it)).collect());
        all.iter()
            .filter(|absence| text::mentions(&absence.quotes, escaped))
            .map(|absence| absence.line.clone())
            .collect()
    }

    /// The scenario's proposal, sound or not.
    pub fn waiting(&self, scenario: &Scenario) -> Option<PathBuf> {
        Some(self.proposals.join(self.source(scenario)?)).filter(|path| self.root.join(path).is_file())
    }

    /// Removes the scenario's proposal. One that cannot be removed goes on failing `check`, which is safe.
    pub fn withdraw(&self, scenario: &Scenario) {
        if let Some(key) = self.source(scenario).filter(|_| self.waiting(scenario).is_some()) {
            let _ = self.remove(&self.proposals, &key);
        }
    }

    /// Every waiting proposal, in order.
    pub fn proposals(&self) -> Vec<PathBuf> {
        self.list(&self.proposals).iter().map(|key| self.proposals.join(key)).collect()
    }

    /// The proposals that `path` stands for: itself, those in a folder, or that of a recording.
    pub fn proposals_at(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let real = |path: &Path| self.root.join(path).canonicalize().ok();
        let under = |folder: &Path| Some(real(path)?.strip_prefix(real(folder)?).ok()?.to_owned());
        let spelled = path.strip_prefix(&self.proposals).ok().filter(|rest| names::stays_inside(rest));
        let wanted = spelled.map(Path::to_owned).or_else(|| under(&self.proposals)).or_else(|| under(&self.recordings));
        let mut found = self.proposals();
        found.retain(|proposal| wanted.as_ref().is_some_and(|rest| proposal.starts_with(self.proposals.join(rest))));
        if found.is_empty() { Err(at(path)(Problem::NotWaiting)) } else { Ok(found) }
    }

    /// A proposal that can be approved, and the real difference behind each of its changes.
    pub fn examine(&self, path: &Path) -> Result<(Proposal, Vec<Difference>), Error> {
        let (proposal, current) = self.open(path)?;
        let differences = self.audit(&proposal, &current).map_err(at(path))?;
        Ok((proposal, differences))
    }

    /// Puts a proposal in its recording's place, and returns that recording's path.
    pub fn approve(&self, path: &Path) -> Result<PathBuf, Error> {
        let _lock = self.lock()?;
        let (proposal, current) = self.open(path)?;
        let recording = self.recordings.join(&proposal.recording);
        // They are the same when an approval was interrupted, or merged in from another branch.
        if current.digest() != proposal.proposed.digest() {
            self.audit(&proposal, &current).map_err(at(path))?;
            self.write(&recording, &Recording { scenario: current.scenario, ..proposal.proposed })?;
        }
        self.remove(&self.proposals, &proposal.recording).map(|()| recording)
    }

    /// Removes a proposal, sound or not.
    pub fn reject(&self, path: &Path) -> Result<(), Error> {
        self.remove(&self.proposals, &self.proposal_key(path)?)
    }

    fn proposal_key(&self, path: &Path) -> Result<Key, Error> {
        let inside = path.strip_prefix(&self.proposals).ok().filter(|rest| names::stays_inside(rest));
        let exists =
            path.extension().is_some_and(|end| end == "yaml") && self.root.join(path).symlink_metadata().is_ok();
        inside.filter(|_| exists).map(names::slashed).ok_or_else(|| at(path)(Problem::NotWaiting))
    }

    /// A proposal and the recording that it names, as that is now.
    fn open(&self, path: &Path) -> Result<(Proposal, Recording), Error> {
        let key = self.proposal_key(path)?;
        let proposal: Proposal = self.read(path)?.ok_or_else(|| at(path)(Problem::NotWaiting))?;
        let recording = self.recordings.join(&proposal.recording);
        let real = |path: &Path| self.root.join(path).canonicalize().ok();
        let links_out = real(&recording).zip(real(&self.recordings)).is_some_and(|(file, top)| !file.starts_with(top));
        let problem = if links_out || !names::stays_inside(Path::new(&proposal.recording)) {
            Problem::Outside(proposal.recording)
        } else if proposal.recording != key {
            Problem::Misplaced(proposal.recording)
        } else {
            match self.read(&recording) {
                Ok(Some(current)) => return Ok((proposal, current)),
                Ok(None) => Problem::Stale(recording),
                Err(error) => Problem::Baseless(error.into()),
            }
        };
        Err(at(path)(problem))
    }

    fn audit(&self, proposal: &Proposal, current: &Recording) -> Result<Vec<Difference>, Problem> {
        if current.digest() != proposal.made_from {
            return Err(Problem::Stale(self.recordings.join(&proposal.recording)));
        }
        let differences = diff::differences(current, &proposal.proposed)?;
        let mut listed = proposal.changes.iter();
        for real in &differences {
            let (before, after) = real.sentences();
            if !listed.next().is_some_and(|it| it.step == real.step && it.before == before && it.after == after) {
                return Err(Problem::Unaccounted(real.step.clone()));
            }
        }
        listed.next().map_or(Ok(differences), |extra| Err(Problem::Unaccounted(extra.step.clone())))
    }
}

/// One change for each difference, with the reasons that were given for that step or its parts.
fn explain(differences: &[Difference], mut given: Vec<Change>) -> Vec<Change> {
    let explain = |(at, real): (usize, &Difference)| {
        let concerns =
            |real: &Difference, change: &Change| change.step == real.step || real.parts.contains(&change.step);
        // A step that a scenario repeats leaves the later reasons to its later differences.
        let later = differences[at + 1..].iter().filter(|other| other.step == real.step).count();
        let share = given.iter().filter(|change| concerns(real, change)).count().saturating_sub(later).max(1);
        let reasons = given.extract_if(.., |change| concerns(real, change)).take(share).reduce(|mut all, more| {
            all.why.extend(more.why);
            all.runners_up.extend(more.runners_up);
            all.cautions.extend(more.cautions);
            let (renamed, suggested_step) = (all.renamed.or(more.renamed), all.suggested_step.or(more.suggested_step));
            Change { renamed, suggested_step, ..all }
        });
        let (before, after) = real.sentences();
        Change { step: real.step.clone(), before, after, ..reasons.unwrap_or_default() }
    };
    differences.iter().enumerate().map(explain).collect()
}

/// A check that something is not there.
#[derive(Debug)]
pub(super) struct Absence {
    /// Its sentence from the first quote on, or a control named "Text" would match every `no text`.
    quotes: String,
    /// The check and its place, as a proposal lists it.
    line: String,
}

impl Absence {
    fn all(path: &Path, recording: &Recording) -> Vec<Self> {
        let steps = recording.steps.iter().flat_map(RecordedStep::with_parts);
        let checks = steps.flat_map(|step| step.checks.iter().map(move |check| (step, check)));
        let absences = checks.filter(|(_, check)| check.expect.is_absence()).filter_map(|(step, check)| {
            let quotes = check.expect.to_string().split_once('"')?.1.to_owned();
            Some(Self { quotes, line: format!("{check}, for `{}` in {}", step.step, names::slashed(path)) })
        });
        absences.collect()
    }
}
