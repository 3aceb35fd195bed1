//! How the model answers typed questions. It reads no instructions, so the topic says what is asked. It never judges a
//! claim: no small model tried could tell an offer from a result.

use super::Embedded;
use crate::decide::meter::Ledger;
use crate::decide::{Error, Form, Inquiry, Question, Topic};

/// Typical controls, a line for each level: safe, hard to undo, destructive.
const RISKS: &str = include_str!("risks.txt");

/// A lead of this much in cosine makes an option e times as likely.
const TEMPERATURE: f32 = 0.05;

/// Below this cosine, texts have nothing to do with each other.
const RELATED: f32 = 0.3;

type Weights = Option<Vec<f32>>;

impl Embedded {
    pub(in crate::decide) async fn answer(&self, inquiry: &Inquiry, ledger: &Ledger) -> Result<Vec<Weights>, Error> {
        let mut answers = Vec::new();
        for Question { topic, subject, form, .. } in &inquiry.questions {
            let subject = if subject.is_empty() { &inquiry.step } else { subject };
            answers.push(match (topic, form) {
                (Topic::Destructive, _) => self.risk(subject, form.options().len(), ledger).await?,
                (Topic::PageKind, Form::Choice(kinds)) => {
                    prefer(&self.similarities(&inquiry.page, kinds, ledger).await?)
                }
                (Topic::Next | Topic::Other, Form::Choice(options)) => {
                    prefer(&self.similarities(subject, options, ledger).await?)
                }
                _ => None,
            });
        }
        Ok(answers)
    }

    /// Goes by the nearest typical control of each level.
    async fn risk(&self, control: &str, levels: usize, ledger: &Ledger) -> Result<Weights, Error> {
        // In `button "Close"`, the role would only blur the name.
        let control = control.split('"').nth(1).unwrap_or(control);
        let mut nearest = Vec::new();
        for line in RISKS.lines() {
            let typical: Vec<_> = line.split(", ").map(str::to_owned).collect();
            nearest.push(top(&self.similarities(control, &typical, ledger).await?));
        }
        Ok(prefer(&nearest).and_then(|weights| match (levels, &weights[..]) {
            (2, [safe, lasting, destructive]) => Some(vec![safe + lasting, *destructive]),
            (3, _) => Some(weights),
            _ => None,
        }))
    }
}

fn top(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::MIN, f32::max)
}

/// Turns cosines into shares, unless even the best is unrelated.
fn prefer(cosines: &[f32]) -> Weights {
    let best = top(cosines);
    (best >= RELATED).then(|| cosines.iter().map(|cosine| ((cosine - best) / TEMPERATURE).exp()).collect())
}
