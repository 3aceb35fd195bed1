//! Fits the scorer's weights: the right moves of each turn are made as likely as they can be, together.

use indexmap::IndexSet;

use super::turns::Turn;
use crate::decide::moves::{Key, NAMES, softmax};

const ROUNDS: usize = 5;
const RATE: f32 = 0.25;
/// How hard weights are pulled towards nought, over one round.
const SHRINKAGE: f32 = 0.5;
/// A feature counts only if this many apps have it, so that no app's own words are learnt.
const FEWEST_APPS: u32 = 3;
/// Smaller weights are left out.
const SMALLEST: f32 = 0.04;

/// A turn with its features by number.
pub(crate) struct Example {
    /// As a bit.
    app: u64,
    moves: Vec<Vec<(u32, f32)>>,
    right: Vec<bool>,
}

impl Example {
    pub fn chances(&self, weights: &[f32]) -> Vec<f32> {
        let score = |features: &Vec<(u32, f32)>| features.iter().map(|&(id, value)| weights[id as usize] * value).sum();
        softmax(self.moves.iter().map(score).collect())
    }
}

/// The features that have been met. Make it before any moves are listed, so that it learns their names.
pub(crate) struct Features(IndexSet<Key>);

impl Features {
    pub fn new() -> Self {
        NAMES.set(Some(Default::default()));
        Self(IndexSet::new())
    }

    /// Takes the features out of a turn's moves.
    pub fn example(&mut self, app: usize, turn: &mut Turn) -> Example {
        let mut number = |(key, value): (Key, f32)| (self.0.insert_full(key).0 as u32, value);
        let features = turn.moves.iter_mut().map(|one| std::mem::take(&mut one.features.named));
        let moves = features.map(|own| own.into_iter().map(&mut number).collect()).collect();
        Example { app: 1 << (app % 64), moves, right: turn.right.clone() }
    }

    fn names(&self) -> Vec<String> {
        let name = |key: &Key| NAMES.with_borrow(|names| names.as_ref()?.get(key).cloned());
        self.0.iter().map(|key| name(key).unwrap_or_default()).collect()
    }

    /// As `weights.tsv` has them.
    pub fn table(&self, weights: &[f32]) -> String {
        let mut rows: Vec<(String, &f32)> = self.names().into_iter().zip(weights).filter(|row| *row.1 != 0.0).collect();
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        rows.into_iter().map(|(name, weight)| format!("{weight:.2}\t{name}\n")).collect()
    }

    /// By AdaGrad, in an order that is the same each time.
    pub fn fit(&self, examples: &[&Example]) -> Vec<f32> {
        let examples: Vec<&Example> = examples.iter().copied().filter(|example| !example.right.is_empty()).collect();
        let size = self.0.len();
        let (mut apps, mut counts, mut last) = (vec![0_u64; size], vec![0.0_f32; size], vec![usize::MAX; size]);
        for (n, example) in examples.iter().enumerate() {
            for id in example.moves.iter().flatten().map(|feature| feature.0 as usize) {
                apps[id] |= example.app;
                counts[id] += f32::from(std::mem::replace(&mut last[id], n) != n);
            }
        }
        let rate = |(name, apps): (String, u64)| if apps.count_ones() < FEWEST_APPS { 0.0 } else { RATE * pace(&name) };
        let rates: Vec<f32> = self.names().into_iter().zip(apps).map(rate).collect();
        let (mut weights, mut squares, mut slopes) = (vec![0.0; size], vec![0.3_f32; size], vec![0.0_f32; size]);
        for round in 0..ROUNDS {
            let mut order: Vec<usize> = (0..examples.len()).collect();
            order.sort_by_key(|&n| {
                ((n + 7919 * round) as u32).wrapping_mul(0x9e37_79b1).rotate_left(13).wrapping_mul(0x85eb_ca6b)
            });
            for n in order {
                for id in examples[n].add_slopes(&weights, &mut slopes) {
                    let slope = std::mem::take(&mut slopes[id]) - (0.003 + SHRINKAGE / counts[id]) * weights[id];
                    squares[id] += slope * slope;
                    weights[id] += rates[id] * slope / squares[id].sqrt();
                }
            }
        }
        weights.into_iter().map(|weight: f32| if weight.abs() < SMALLEST { 0.0 } else { weight }).collect()
    }
}

/// Single words learn slowly, and more so against one trait of a control: there are enough of them to learn an app by heart.
fn pace(name: &str) -> f32 {
    let traits = ["for", "on", "chrome", "icon", "dialog", "search", "submit"];
    let is_crossed =
        name.split_once(" left ").is_some_and(|(head, _)| head.split(' ').skip(1).any(|word| traits.contains(&word)));
    (if name.contains('\'') { 0.6 } else { 1.0 }) * if is_crossed { 0.3 } else { 1.0 }
}

impl Example {
    /// Adds the slope of the right moves' log chance, and gives the features that have one.
    fn add_slopes(&self, weights: &[f32], slopes: &mut [f32]) -> Vec<usize> {
        let (chances, mut touched) = (self.chances(weights), Vec::new());
        let right: f32 = chances.iter().zip(&self.right).filter(|pair| *pair.1).map(|pair| pair.0).sum();
        for ((features, chance), &is_right) in self.moves.iter().zip(chances).zip(&self.right) {
            let slope = if is_right { (chance + 1e-12) / (right + 1e-12) } else { 0.0 } - chance;
            for &(id, value) in features.iter().filter(|_| slope.abs() > 1e-3) {
                touched.extend((slopes[id as usize] == 0.0).then_some(id as usize));
                slopes[id as usize] += slope * value;
            }
        }
        touched
    }
}
