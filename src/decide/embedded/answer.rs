//! How the two models answer typed questions. They read no instructions, so the topic says what is asked.

use super::Embedded;
use crate::decide::meter::Ledger;
use crate::decide::{Error, Form, Inquiry, Question, Topic};

/// Typical controls, a line for each level: safe, hard to undo, destructive.
const RISKS: &str = include_str!("risks.txt");

/// A lead of this much in cosine makes an option e times as likely.
const TEMPERATURE: f32 = 0.05;

/// Below this cosine, texts have nothing to do with each other.
const RELATED: f32 = 0.3;

/// The judge was trained on a sentence or two, and gets worse with more.
const PREMISE_CHARS: usize = 400;

type Weights = Option<Vec<f32>>;

impl Embedded {
    pub(in crate::decide) async fn answer(&self, inquiry: &Inquiry, ledger: &Ledger) -> Result<Vec<Weights>, Error> {
        let mut answers = Vec::new();
        for Question { topic, subject, form, .. } in &inquiry.questions {
            let subject = if subject.is_empty() { &inquiry.step } else { subject };
            answers.push(match (topic, form) {
                (Topic::Destructive, _) => self.risk(subject, form.options().len(), ledger).await?,
                (Topic::Verdict | Topic::Complete, Form::YesNo) => self.verdict(subject, &inquiry.page, ledger).await?,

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

    /// Abstains when the page says nothing either way, since a larger model may see more.
    async fn verdict(&self, claim: &str, page: &str, ledger: &Ledger) -> Result<Weights, Error> {
        let premise = self.premise(claim, page, ledger).await?;
        if premise.is_empty() {
            return Ok(None);
        }
        let judged = self.entailments(vec![(premise, claim.to_owned())], ledger).await?[0];
        Ok((judged.neutral < judged.entails.max(judged.contradicts))
            .then(|| vec![1.0 - judged.entails, judged.entails]))
    }

    /// The whole lines closest to the claim that fit, in the page's order.
    async fn premise(&self, claim: &str, page: &str, ledger: &Ledger) -> Result<String, Error> {
        let lines: Vec<_> = page.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
        let mut kept: Vec<_> = (0..lines.len()).collect();
        if page.chars().count() > PREMISE_CHARS {
            let closeness = self.similarities(claim, &lines, ledger).await?;
            kept.sort_by(|&a, &b| closeness[b].total_cmp(&closeness[a]));
            let mut used = 0;
            kept.retain(|&index| {
                used += lines[index].chars().count();
                used <= PREMISE_CHARS
            });
            kept.sort_unstable();
        }
        Ok(kept.into_iter().map(|index| lines[index].as_str()).collect::<Vec<_>>().join(" "))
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
