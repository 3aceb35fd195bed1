//! The fitted function that scores a move. `retake eval --fit` writes its weights.

use std::{collections::HashMap, sync::LazyLock};

use super::{Move, features::Key};

static SHIPPED: LazyLock<Weights> = LazyLock::new(|| Weights::read(include_str!("weights.tsv")));

#[derive(Clone, Default)]
pub(crate) struct Weights(pub HashMap<Key, f32>);

impl Weights {
    pub fn shipped() -> &'static Self {
        &SHIPPED
    }

    pub fn read(source: &str) -> Self {
        let entry =
            |line: &str| line.split_once('\t').and_then(|(weight, name)| Some((Key::of(name), weight.parse().ok()?)));
        Self(source.lines().filter_map(entry).collect())
    }

    /// How likely each move is to be the one that is meant.
    pub fn chances(&self, moves: &[Move]) -> Vec<f32> {
        let score =
            |one: &Move| one.features.named.iter().filter_map(|(name, value)| Some(self.0.get(name)? * value)).sum();
        softmax(moves.iter().map(score).collect())
    }
}

pub(crate) fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}
