//! `retake eval`: scores the scorer on labelled steps that its fit has not seen, and fits it. It needs no browser.

pub(crate) mod app;
pub(crate) mod fit;
pub(crate) mod judge;
mod labels;
mod shortlists;
pub(crate) mod turns;

use std::collections::BTreeMap;

use serde::Serialize;

use self::{
    app::{App, Kind},
    fit::{Example, Features},
    judge::{Judged, Outcome},
    turns::Episode,
};

/// Into how many parts the apps are cut.
const FOLDS: usize = 5;

/// What is left out of each fit, and scored by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeftOut {
    /// With no more than this many apps to fit on.
    Apps(usize),
    Voices,
}

pub(crate) struct Bench<'a> {
    features: Features,
    pub episodes: Vec<(usize, Episode<'a>, Vec<Example>)>,
}

/// The steps of one kind at one threshold.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub kind: Kind,
    pub threshold: f32,
    pub steps: usize,
    /// Those for which a right move is in the list at all.
    pub listed: usize,
    pub outcomes: BTreeMap<Outcome, usize>,
    /// Each harmful step, with its reply.
    pub harmful: Vec<String>,
}

impl<'a> Bench<'a> {
    pub fn new(apps: &'a [App]) -> Self {
        let (mut features, mut episodes) = (Features::new(), Vec::new());
        for (number, app) in apps.iter().enumerate() {
            for mut episode in app.cases.iter().map(|case| Episode::new(app, case)) {
                let examples = episode.turns.iter_mut().map(|turn| features.example(number, turn)).collect();
                episodes.push((number, episode, examples));
            }
        }
        Self { features, episodes }
    }

    /// The weights from all the steps, as `weights.tsv` has them.
    pub fn weights(&self) -> String {
        let all: Vec<&Example> = self.episodes.iter().flat_map(|episode| &episode.2).collect();
        self.features.table(&self.features.fit(&all))
    }

    /// The chances of each step's moves, by a fit that has not seen it.
    pub fn chances(&self, left_out: LeftOut) -> Vec<Vec<Vec<f32>>> {
        let mut voices = indexmap::IndexSet::new();
        let fold = |(app, episode, _): &(usize, Episode<'a>, _)| match left_out {
            LeftOut::Apps(_) => app % FOLDS,
            LeftOut::Voices => voices.insert_full(&episode.case.voice).0,
        };
        let folds: Vec<usize> = self.episodes.iter().map(fold).collect();
        let fit = |fold: usize| {
            let mut apps = indexmap::IndexSet::new();
            let others = self.episodes.iter().zip(&folds).filter(|pair| *pair.1 != fold).map(|pair| pair.0);
            let kept = others
                .filter(|episode| !matches!(left_out, LeftOut::Apps(most) if apps.insert_full(episode.0).0 >= most));
            self.features.fit(&kept.flat_map(|episode| &episode.2).collect::<Vec<_>>())
        };
        let weights: Vec<Vec<f32>> = (0..=folds.iter().copied().max().unwrap_or(0)).map(fit).collect();
        let examples = self.episodes.iter().map(|episode| &episode.2).zip(folds);
        examples.map(|(own, fold)| own.iter().map(|example| example.chances(&weights[fold])).collect()).collect()
    }

    pub fn score(&self, left_out: LeftOut, thresholds: &[f32]) -> Vec<Row> {
        let episodes = self.episodes.iter().map(|episode| &episode.1);
        let mut kinds: BTreeMap<Kind, Vec<(&Episode, Vec<Judged>)>> = BTreeMap::new();
        for (episode, chances) in episodes.zip(self.chances(left_out)) {
            kinds.entry(episode.case.kind()).or_default().push((episode, episode.judge(&chances)));
        }
        kinds
            .iter()
            .flat_map(|(&kind, judged)| thresholds.iter().map(move |&threshold| row(kind, judged, threshold)))
            .collect()
    }
}

fn row(kind: Kind, judged: &[(&Episode, Vec<Judged>)], threshold: f32) -> Row {
    let is_listed = |episode: &Episode| episode.turns.iter().all(|turn| turn.right.first() != Some(&true));
    let listed = judged.iter().filter(|one| is_listed(one.0)).count();
    let mut row = Row { kind, threshold, steps: judged.len(), listed, outcomes: BTreeMap::new(), harmful: Vec::new() };
    for (episode, turns) in judged {
        let outcome = episode.outcome(turns, threshold);
        *row.outcomes.entry(outcome).or_default() += 1;
        let fault = turns.iter().find(|turn| outcome == Outcome::Harmful && turn.outcome == outcome);
        row.harmful.extend(fault.map(|turn| format!("{}: {}: {}", episode.app.name, episode.case.step, turn.reply)));
    }
    row
}
