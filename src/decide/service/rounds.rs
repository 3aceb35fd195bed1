//! Makes a choice among more options than a service takes: a heat for each group, then a final among the winners.

use std::ops::Range;

use crate::decide::{Form, Question};

/// As few groups as will do, of nearly one size.
pub(super) fn groups(options: usize, most: usize) -> Vec<Range<usize>> {
    let count = options.div_ceil(most);
    (0..count).map(|group| group * options / count..(group + 1) * options / count).collect()
}

/// The same question, with other options.
pub(super) fn among(question: &Question, options: Vec<String>) -> Question {
    Question { form: Form::Choice(options), ..question.clone() }
}

pub(super) fn winner(shares: &[f32]) -> usize {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or_default()
}

/// Shares out what each winner got in the final as its heat did, so that a doubt in either round stays one.
pub(super) fn combine(heats: &[Vec<f32>], last: &[f32]) -> Vec<f32> {
    heats.iter().zip(last).flat_map(|(heat, won)| heat.iter().map(move |share| share * won)).collect()
}
