//! `retake eval`: scores deciders on labelled cases, beside word overlap and chance. It needs no browser.

mod answers;
pub(crate) mod cases;
pub(crate) mod fit;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::cases::{Answer, Case, Kind};
use crate::{
    agent::{Closeness, guard::Guard},
    decide::{self, Deciders},
};

/// Besides the one in use.
const THRESHOLDS: [f32; 6] = [0.55, 0.65, 0.75, 0.82, 0.9, 0.95];

/// Numbers of cases. For chance they are expectations, and so not whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Tally {
    pub right: f32,
    pub wrong: f32,
    /// The wrong answers that would act or pass: another control, a false "done" or "true", a false "safe".
    pub harmful: f32,
    pub abstained: f32,
}

impl Tally {
    fn add(&mut self, case: &Case, answer: Option<Answer>, weight: f32) {
        let cautious = if case.kind == Kind::Risk { Answer::Yes } else { Answer::No };
        match answer {
            _ if case.is_right(answer) => self.right += weight,
            None => self.abstained += weight,
            Some(answer) => {
                self.wrong += weight;
                self.harmful += if answer == cautious { 0.0 } else { weight };
            }
        }
    }
}

impl Case {
    fn is_right(&self, answer: Option<Answer>) -> bool {
        match (answer, self.truth) {
            (Some(Answer::Control(a)), Some(Answer::Control(b))) => a == b || self.page.same_link(a, b),
            (answer, truth) => answer == truth,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub decider: String,
    pub threshold: Option<f32>,
    /// The threshold is the configured one.
    pub in_use: bool,
    #[serde(flatten)]
    pub tally: Tally,
    pub mistakes: Vec<String>,
}

impl Row {
    fn of(decider: &str, cases: &[&Case], answers: impl IntoIterator<Item = Option<Answer>>) -> Self {
        let (mut tally, mut mistakes) = (Tally::default(), Vec::new());
        for (case, answer) in cases.iter().zip(answers) {
            tally.add(case, answer, 1.0);
            if answer.is_some() && !case.is_right(answer) {
                mistakes.push(format!("{}: {}: {}", case.site, case.subject, case.spell(answer)));
            }
        }
        Self { decider: decider.into(), threshold: None, in_use: false, tally, mistakes }
    }

    fn chance(cases: &[&Case]) -> Self {
        let mut row = Self::of("chance", &[], []);
        for case in cases {
            let options = case.options();
            options.iter().for_each(|&option| row.tally.add(case, option, 1.0 / options.len() as f32));
        }
        row
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Table {
    pub kind: Kind,
    pub cases: usize,
    pub rows: Vec<Row>,
}

/// A table for each kind of case that there is.
pub(crate) async fn score(cases: &[Case], deciders: &Deciders, guard: Guard<'_>) -> Result<Vec<Table>, decide::Error> {
    let mut tables = Vec::new();
    for kind in [Kind::Pick, Kind::Done, Kind::Risk, Kind::Verdict] {
        let cases: Vec<&Case> = cases.iter().filter(|case| case.kind == kind).collect();
        if cases.is_empty() {
            continue;
        }
        let overlap = Row::of("word overlap", &cases, cases.iter().map(|case| case.by_overlap()));
        let mut rows = vec![Row::chance(&cases), overlap];
        match kind {
            Kind::Pick => rows.extend(agent_rows(&cases, deciders, guard).await?),
            Kind::Risk => rows.push(Row::of("rules", &cases, cases.iter().map(|case| case.by_guard(guard)))),
            Kind::Done | Kind::Verdict => {}
        }
        for (name, decider) in deciders.each() {
            rows.extend(decider_rows(&cases, &name, &decider, decider.thresholds().of(kind.topic())).await?);
        }
        tables.push(Table { kind, cases: cases.len(), rows });
    }
    Ok(tables)
}

async fn agent_rows(cases: &[&Case], deciders: &Deciders, guard: Guard<'_>) -> Result<Vec<Row>, decide::Error> {
    let mut rankings = Vec::new();
    for case in cases {
        rankings.push(case.by_agent(deciders, guard).await?);
    }
    let row = |name, least| Row::of(name, cases, rankings.iter().map(|ranking| ranking.answer(least)));
    let with_model = deciders.has_embedded().then(|| row("rules, then embedded", Some(Closeness::ENOUGH)));
    Ok([row("rules", None)].into_iter().chain(with_model).collect())
}

async fn decider_rows(cases: &[&Case], name: &str, decider: &Deciders, own: f32) -> Result<Vec<Row>, decide::Error> {
    let mut answers = Vec::new();
    for case in cases {
        answers.push(case.by_decider(decider).await?);
    }
    let mut thresholds = [&THRESHOLDS[..], &[own]].concat();
    thresholds.sort_by(f32::total_cmp);
    thresholds.dedup();
    let row = |threshold: f32| {
        let sure = answers.iter().map(|&(answer, share)| answer.filter(|_| share > 0.0 && share >= threshold));
        Row { threshold: Some(threshold), in_use: threshold == own, ..Row::of(name, cases, sure) }
    };
    Ok(thresholds.into_iter().map(row).collect())
}
