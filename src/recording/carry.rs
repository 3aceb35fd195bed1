//! Finds the recordings of scenarios that were renamed, moved or reordered.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{
    Error, Proposal, RecordedStep, Recording, Store,
    names::{self, ELSEWHERE, Key},
    store::in_parallel,
};
use crate::project::suite::Scenario;

/// A step or name that more recordings than this share says nothing about which one is meant.
const COMMON: usize = 64;

/// A scenario that has no fitting recording under its own key.
struct Seeker<'a, 'k> {
    scenario: &'a Scenario,
    key: &'k Key,
    steps: Vec<u64>,
}

/// A recording that no scenario is using.
struct Spare {
    key: Key,
    name: String,
    steps: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Each scenario whose recording is under another key, with that key.
    moves: Vec<(&'a Scenario, Key)>,
    /// Files that no scenario has a use for, readable or not.
    pub orphans: Vec<Key>,
}

impl Store {
    /// Lets [`Store::load`] find recordings that are still under an old name, and with `write` moves them.
    /// It needs the whole suite: the recording of a scenario that is left out would look unused.
    pub fn carry_over(&self, all: &[Scenario], write: bool) -> Result<(), Error> {
        let plan = self.plan(all);
        self.follow(&plan);
        if !write || plan.moves.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        // Another run may have moved them while this one waited.
        let plan = self.plan(all);
        self.follow(&Plan::default());
        self.carry_out(plan)
    }

    /// Whether the scenario has a file of its own, so that [`Store::carry_over`] could do nothing for it.
    pub fn has(&self, scenario: &Scenario) -> bool {
        self.holds(scenario, &self.key(scenario), |key| self.root.join(&self.recordings).join(key).exists())
    }

    fn holds(&self, scenario: &Scenario, key: &Key, exists: impl Fn(&Key) -> bool) -> bool {
        // Scenarios of one name are told apart by position, so a new row of Examples shifts the rest.
        let has_twin = || scenario.twin > 0 || exists(&names::second(key));
        let own = || self.read::<Recording>(&self.recordings.join(key)).ok().flatten();
        exists(key) && !(has_twin() && own().is_some_and(|own| own.staleness(scenario).is_some()))
    }

    pub(super) fn follow(&self, plan: &Plan) {
        let taken = plan.moves.iter().map(|(_, from)| (from.clone(), None));
        let found = plan.moves.iter().map(|(scenario, from)| (self.key(scenario), Some(from.clone())));
        *self.carried() = taken.chain(found).collect();
    }

    pub(super) fn plan<'a>(&self, all: &'a [Scenario]) -> Plan<'a> {
        let files = self.list(&self.recordings);
        let keys: Vec<Key> = all.iter().map(|scenario| self.key(scenario)).collect();
        let (present, owned): (HashSet<_>, HashSet<_>) = (files.iter().collect(), keys.iter().collect());
        let read = |key: &Key| self.read::<Recording>(&self.recordings.join(key)).ok().flatten();

        let scenarios: Vec<_> = all.iter().zip(&keys).collect();
        let seeks = in_parallel(&scenarios, |&(scenario, key)| !self.holds(scenario, key, |key| present.contains(key)));
        let seekers: Vec<_> = scenarios.iter().zip(seeks).filter_map(|(&pair, seeks)| seeks.then_some(pair)).collect();
        let mut orphans: Vec<Key> =
            files.iter().filter(|key| !owned.contains(key) && !key.starts_with(ELSEWHERE)).cloned().collect();
        let misfits: Vec<&Key> = seekers.iter().map(|&(_, key)| key).filter(|key| present.contains(key)).collect();
        let unused: Vec<&Key> = orphans.iter().chain(misfits.iter().copied()).collect();
        if seekers.is_empty() || unused.is_empty() {
            return Plan { moves: Vec::new(), orphans };
        }

        let spares: Vec<_> = in_parallel(&unused, |&key| {
            let recording = read(key)?;
            Some(Spare {
                key: key.clone(),
                steps: recording.steps.iter().map(print).collect(),
                name: recording.scenario,
            })
        })
        .into_iter()
        .flatten()
        .collect();
        let prints = |scenario: &Scenario| scenario.steps.iter().map(|step| print(&RecordedStep::of(step))).collect();
        let seekers: Vec<_> = seekers
            .into_iter()
            .filter(|(_, key)| !key.starts_with(ELSEWHERE))
            .map(|(scenario, key)| Seeker { scenario, key, steps: prints(scenario) })
            .collect();

        let mut pairs = same_steps(&seekers, &spares);
        pairs.extend(similar_steps(&seekers, &spares, &pairs));
        let claimed: HashSet<&Key> = pairs.values().map(|&spare| &spares[spare].key).collect();
        let mut moves = Vec::new();
        for (at, seeker) in seekers.iter().enumerate() {
            let Some(from) = pairs.get(&at).map(|&spare| &spares[spare].key) else { continue };
            if from != seeker.key {
                moves.push((seeker.scenario, from.clone()));
                orphans.extend(present.contains(seeker.key).then(|| seeker.key.clone()));
            }
        }
        orphans.retain(|key| !claimed.contains(key));
        orphans.sort();
        Plan { moves, orphans }
    }

    /// Each change is one rename or one atomic write, and after any of them the next run finds the rest.
    fn carry_out(&self, plan: Plan) -> Result<(), Error> {
        let wanted: HashSet<Key> = plan.moves.iter().map(|(scenario, _)| self.key(scenario)).collect();
        let mut parked = HashMap::new();
        for key in plan.moves.iter().map(|(_, from)| from).chain(&plan.orphans).filter(|key| wanted.contains(*key)) {
            let mut free = (1..).map(|n| format!("{}--was-{n}.yaml", key.trim_end_matches(".yaml")));
            let aside = free.find(|aside| !self.root.join(&self.recordings).join(aside).exists()).unwrap_or_default();
            self.relocate(key, &aside, None)?;
            parked.insert(key, aside);
        }
        plan.moves.iter().try_for_each(|(scenario, from)| {
            self.relocate(parked.get(from).unwrap_or(from), &self.key(scenario), Some(scenario))
        })
    }

    /// Moves a recording together with its proposal.
    fn relocate(&self, from: &str, to: &str, owner: Option<&Scenario>) -> Result<(), Error> {
        let (recording, proposal) = (self.recordings.join(from), self.proposals.join(from));
        if let (Some(owner), Some(old)) = (owner, self.read::<Recording>(&recording)?) {
            self.write(&recording, &Recording { scenario: owner.name.clone(), ..old })?;
        }
        self.rename(&self.recordings, from, to)?;
        if let Ok(Some(mut waiting)) = self.read::<Proposal>(&proposal) {
            waiting.recording = to.into();
            if let Some(owner) = owner {
                waiting.feature.clone_from(&owner.feature);
                waiting.scenario.clone_from(&owner.name);
                waiting.proposed.scenario.clone_from(&owner.name);
            }
            self.write(&proposal, &waiting)?;
        }
        if self.root.join(proposal).exists() { self.rename(&self.proposals, from, to) } else { Ok(()) }
    }
}

fn print(step: &RecordedStep) -> u64 {
    hash(step.wording())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Indices into the seekers and the spares.
type Pairs = HashMap<usize, usize>;

/// Among recordings with the very same steps, one of the same name or folder goes first.
fn same_steps(seekers: &[Seeker], spares: &[Spare]) -> Pairs {
    let (mut pairs, mut claimed) = (Pairs::new(), HashSet::new());
    for (by_name, by_folder) in [(true, true), (true, false), (false, true), (false, false)] {
        let mark = |steps: &[u64], name: &str, key: &str| {
            let folder = key.rsplit_once('/').map(|(folder, _)| folder);
            hash((steps, by_name.then_some(name), by_folder.then_some(folder)))
        };
        let mut free: HashMap<u64, Vec<usize>> = HashMap::new();
        for (at, spare) in spares.iter().enumerate().rev().filter(|(at, _)| !claimed.contains(at)) {
            free.entry(mark(&spare.steps, &spare.name, &spare.key)).or_default().push(at);
        }
        for (at, seeker) in seekers.iter().enumerate() {
            let fitting = free.get_mut(&mark(&seeker.steps, &seeker.scenario.name, seeker.key));
            if let Some(spare) = fitting.filter(|_| !pairs.contains_key(&at)).and_then(Vec::pop) {
                pairs.insert(at, spare);
                claimed.insert(spare);
            }
        }
    }
    pairs
}

/// Pairs a scenario and a recording that are each the other's one best match.
fn similar_steps(seekers: &[Seeker], spares: &[Spare], settled: &Pairs) -> Pairs {
    let claimed: HashSet<_> = settled.values().collect();
    let mut holders: HashMap<u64, HashSet<usize>> = HashMap::new();
    for (at, spare) in spares.iter().enumerate().filter(|(at, _)| !claimed.contains(at)) {
        for mark in spare.steps.iter().copied().chain([hash(&spare.name), hash(&spare.key)]) {
            holders.entry(mark).or_default().insert(at);
        }
    }
    let (mut of_seeker, mut of_spare) = (HashMap::new(), HashMap::new());
    for (at, seeker) in seekers.iter().enumerate().filter(|(at, _)| !settled.contains_key(at)) {
        let marks = seeker.steps.iter().copied().chain([hash(&seeker.scenario.name), hash(seeker.key)]);
        let telling = marks.filter_map(|mark| holders.get(&mark)).filter(|holders| holders.len() <= COMMON);
        for &spare in telling.flatten().collect::<HashSet<_>>() {
            let score = likeness(seeker, &spares[spare]);
            if score >= 500 {
                keep_best(of_seeker.entry(at).or_default(), score, spare);
                keep_best(of_spare.entry(spare).or_default(), score, at);
            }
        }
    }
    let chosen = of_seeker.into_iter().filter_map(|(seeker, (_, spare))| Some((seeker, spare?)));
    chosen.filter(|(seeker, spare)| of_spare[spare].1 == Some(*seeker)).collect()
}

/// A tie for the best score leaves nobody.
fn keep_best(best: &mut (usize, Option<usize>), score: usize, candidate: usize) {
    if score >= best.0 {
        *best = (score, (score > best.0).then_some(candidate));
    }
}

/// The thousandths of their steps that they share, and more for the same name and the same file.
fn likeness(seeker: &Seeker, spare: &Spare) -> usize {
    let among = |these: &[u64], those: &[u64]| these.iter().filter(|step| those.contains(step)).count();
    let shared = among(&seeker.steps, &spare.steps) + among(&spare.steps, &seeker.steps);
    let same_name = shared > 0 && seeker.scenario.name == spare.name;
    1000 * shared / (seeker.steps.len() + spare.steps.len()).max(1)
        + 500 * usize::from(same_name)
        + usize::from(*seeker.key == spare.key)
}
