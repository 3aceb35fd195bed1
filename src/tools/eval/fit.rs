//! Fits the agent's ranking on the fitting half, and tries the result on both.

use serde::Serialize;

use super::{
    Tally,
    cases::{Answer, Case, Half, Kind},
};
use crate::{
    agent::{
        Closeness, View,
        guard::Guard,
        preferences,
        rank::{Scored, TIE, WEIGHTS},
    },
    decide::{self, Deciders, phrase::Description},
    page::Memory,
};

type Weights = [f32; WEIGHTS.len()];

/// Keeps a weight small unless the cases call for it.
const SHRINKAGE: f32 = 1.0;
const SIMILARITIES: [f32; 5] = [0.3, 0.4, 0.5, 0.6, 0.7];
const LEADS: [f32; 3] = [0.05, 0.1, 0.2];

/// One setting, and how it does on each half.
#[derive(Debug, Serialize)]
pub(crate) struct Trial {
    pub setting: String,
    pub in_use: bool,
    pub fitting: Tally,
    pub testing: Tally,
}

impl Trial {
    fn of<'c>(setting: String, in_use: bool, answers: impl Iterator<Item = (&'c Case, Option<Answer>)>) -> Self {
        let mut trial = Self { setting, in_use, fitting: Tally::default(), testing: Tally::default() };
        for (case, answer) in answers {
            let half = if case.half == Half::Fitting { &mut trial.fitting } else { &mut trial.testing };
            half.add(case, answer, 1.0);
        }
        trial
    }
}

/// A pick whose control is among several that fit by name, so that the weights decide it.
struct Contest<'c> {
    case: &'c Case,
    rivals: Vec<Scored>,
}

impl<'c> Contest<'c> {
    fn of(case: &'c Case) -> Option<Self> {
        let memory = Memory::default();
        let mut rivals =
            View::new(&case.page, &case.context, &memory).rank(&[Description::of(&case.subject)], case.want);
        rivals.retain(Scored::is_sure);
        let contest = Self { case, rivals };
        (contest.rivals.len() > 1 && contest.rivals.iter().any(|one| contest.wins(one))).then_some(contest)
    }

    fn wins(&self, one: &Scored) -> bool {
        self.case.is_right(Some(Answer::Control(one.at)))
    }

    fn scores(&self, weights: Weights) -> Vec<f32> {
        self.rivals.iter().map(|one| one.features.weighed(weights)).collect()
    }

    /// The negative logarithm of the right control's share.
    fn loss(&self, weights: Weights) -> f32 {
        let shares = self.rivals.iter().zip(preferences(&self.scores(weights)));
        -shares.filter(|(one, _)| self.wins(one)).map(|(_, share)| share).sum::<f32>().ln()
    }

    fn answer(&self, weights: Weights) -> Option<Answer> {
        let mut scored: Vec<(&Scored, f32)> = self.rivals.iter().zip(self.scores(weights)).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        (scored[0].1 - scored[1].1 >= TIE).then_some(Answer::Control(scored[0].0.at))
    }
}

/// The weights in use, then the fitted ones.
pub(crate) fn weights(cases: &[Case]) -> [Trial; 2] {
    let contests: Vec<Contest> = cases.iter().filter(|case| case.kind == Kind::Pick).filter_map(Contest::of).collect();
    let loss = |weights: Weights| {
        let fitting = contests.iter().filter(|contest| contest.case.half == Half::Fitting);
        let size: f32 = weights.iter().map(|weight| weight * weight).sum();
        fitting.map(|contest| contest.loss(weights)).sum::<f32>() + SHRINKAGE * size
    };
    let own = WEIGHTS.map(|weight| weight.1);
    [(own, true), (descend(own, loss), false)].map(|(weights, in_use)| {
        let named = WEIGHTS.iter().zip(weights).map(|((name, _), weight)| format!("{name} {weight:.2}"));
        let answers = contests.iter().map(|contest| (contest.case, contest.answer(weights)));
        Trial::of(named.collect::<Vec<_>>().join(", "), in_use, answers)
    })
}

/// Sets one weight at a time to its best hundredth from 0 to 0.5. The loss is convex, so a few rounds do.
fn descend(mut weights: Weights, loss: impl Fn(Weights) -> f32) -> Weights {
    for index in (0..weights.len()).cycle().take(8 * weights.len()) {
        let mut best = loss(weights);
        for hundredths in 0..=50_u8 {
            let mut tried = weights;
            tried[index] = f32::from(hundredths) / 100.0;
            let lost = loss(tried);
            if lost < best {
                (best, weights) = (lost, tried);
            }
        }
    }
    weights
}

/// Rules and then the embedded model, for each least similarity and lead. Empty with no model.
pub(crate) async fn closeness(
    cases: &[Case],
    deciders: &Deciders,
    guard: Guard<'_>,
) -> Result<Vec<Trial>, decide::Error> {
    if !deciders.has_embedded() {
        return Ok(Vec::new());
    }
    let mut rankings = Vec::new();
    for case in cases.iter().filter(|case| case.kind == Kind::Pick) {
        rankings.push((case, case.by_agent(deciders, guard).await?));
    }
    let trial = |least: Closeness| {
        let answers = rankings.iter().map(|(case, ranking)| (*case, ranking.answer(Some(least))));
        let setting = format!("similarity {:.2}, lead {:.2}", least.similarity, least.lead);
        Trial::of(setting, least == Closeness::ENOUGH, answers)
    };
    let grid = SIMILARITIES.into_iter().flat_map(|similarity| LEADS.map(|lead| Closeness { similarity, lead }));
    Ok(grid.map(trial).collect())
}
