//! Each action step's likeliest moves in words, for other models to choose among. `benches/steps/compare.py` reads them.

use serde_json::{Value, json};

use super::{Bench, FOLDS, LeftOut, app::Kind, turns::Turn};
use crate::decide::moves::Move;

const LENGTH: usize = 8;

impl Bench<'_> {
    /// A line of JSON for each step of one action or none. The chances are from a fit that has not seen its app.
    pub fn shortlists(&self) -> String {
        let steps = self.episodes.iter().zip(self.chances(LeftOut::Apps(usize::MAX)));
        let lines = steps.filter_map(|((app, episode, _), chances)| {
            let [turn] = &episode.turns[..] else { return None };
            let is_wanted = matches!(episode.case.kind(), Kind::Action | Kind::Impossible) && !turn.right.is_empty();
            is_wanted.then(
                || json!({ "fold": app % FOLDS, "step": episode.case.step, "moves": shortlist(turn, &chances[0]) }),
            )
        });
        lines.map(|line| format!("{line}\n")).collect()
    }
}

/// Moves that differ only in how the step was read are one.
fn shortlist(turn: &Turn, chances: &[f32]) -> Vec<Value> {
    let mut merged: indexmap::IndexMap<String, (f32, bool)> = Default::default();
    for (n, one) in turn.moves.iter().enumerate().filter(|pair| pair.1.reply["do"][0].is_object()) {
        let (chance, right) = merged.entry(in_words(turn, one)).or_default();
        (*chance, *right) = (*chance + chances[n], *right || turn.right[n]);
    }
    merged.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
    merged
        .into_iter()
        .take(LENGTH)
        .map(|(text, (chance, right))| json!({ "text": text, "chance": chance, "right": right }))
        .collect()
}

fn in_words(turn: &Turn, one: &Move) -> String {
    let page = &turn.page;
    let control = |at: usize| {
        let record =
            page.enclosing(at, crate::page::Node::is_record).filter(|&record| page.text(record) != page.text(at));
        record.map_or(page.label(at), |record| format!("{} in {}", page.label(at), page.label(record)))
    };
    let fields = one.reply["do"][0].as_object().into_iter().flatten();
    let words = fields.map(|(key, value)| match one.at.filter(|at| *value == format!("e{at}")) {
        Some(at) => format!("{key} {}", control(at)),
        None => format!("{key} {value}"),
    });
    words.collect::<Vec<_>>().join(" ")
}
