//! The decider that needs no key. Code lists the moves that a page and a step allow together, and one fitted
//! function scores them. To pass is a move too.

mod actions;
mod checks;
mod features;
mod lists;
mod paraphrases;
mod pick;
mod places;
mod progress;
mod scopes;
mod soundness;
#[cfg(test)]
mod tests;
mod weights;
mod words;

use serde_json::{Value, json};

use self::{
    features::Features,
    places::Scene,
    words::{Mask, Words, stretch},
};
use super::{ActionInContext, Audit, Said};
use crate::{page::CheckContext, project::suite::StepKind};
pub(crate) use features::{Key, NAMES};
pub(crate) use pick::{Pick, Reader, pick};
pub(crate) use weights::{Weights, softmax};
pub(crate) use words::terms_of;

/// A reply that could be meant.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub reply: Value,
    /// The node that it is about.
    pub at: Option<usize>,
    pub features: Features,
}

/// All that a move is chosen by.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub audit: Audit<'a>,
    pub facts: CheckContext<'a>,
    /// What has been done for the step so far.
    pub performed: &'a [ActionInContext],
}

impl Situation<'_> {
    /// The moves for each part of the step that is decided by itself. Only claims have several parts.
    pub fn moves(&self) -> Vec<Vec<Move>> {
        let said = self.audit.said;
        let Some(mut words) = Words::new(said).filter(|_| said.is_english || said.tokens.len() < 12) else {
            return Vec::new();
        };
        let claims = self.performed.is_empty()
            && (said.only_claims()
                || said.kind == StepKind::Outcome
                || said.kind == StepKind::Context && !said.commands());
        let parts = if said.only_claims() || said.kind == StepKind::Outcome && claims && !said.names_a_gesture() {
            claims_of(said, words.all)
        } else {
            vec![words.all]
        };
        let list = |part: Mask| {
            words.all = part;
            let scene = Scene::new(&words, self.facts.page, self.facts.past.before);
            let mut features = Features::default();
            features.set(format_args!("pass under {:?} turn {}", said.kind, self.performed.len().min(1)));
            features.put(format_args!("pass length {claims}"), part.count_ones().min(24) as f32 / 8.0);
            features.put(format_args!("pass values {claims}"), (words.given & part).count_ones().min(4) as f32);
            let mut moves = vec![Move { reply: json!({ "pass": "no move fits" }), at: None, features }];
            moves.extend(claims.then(|| checks::list_moves(&scene, self)).into_iter().flatten());
            moves.extend(
                (!said.only_claims()
                    && (said.kind != StepKind::Outcome || said.names_a_gesture() && !said.has("copula")))
                .then(|| actions::list_moves(&scene, self))
                .into_iter()
                .flatten(),
            );
            moves
        };
        parts.into_iter().map(list).collect()
    }
}

/// The likeliest reply to a turn.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub reply: Value,
    pub at: Option<usize>,
    pub chance: f32,
    /// For checks, whether they hold.
    pub holds: Option<bool>,
}

impl Situation<'_> {
    pub fn choose(&self) -> Option<Choice> {
        let parts = self.moves();
        let choose = |moves: &Vec<Move>| {
            let Pick { index, chance, holds } =
                pick(self, moves, &Weights::shipped().chances(moves), parts.len() == 1)?;
            Some(Choice { reply: moves[index].reply.clone(), at: moves[index].at, chance, holds })
        };
        parts.iter().map(choose).collect::<Option<Vec<_>>>()?.into_iter().reduce(|mut all, part| {
            all.reply["expect"]
                .as_array_mut()
                .into_iter()
                .zip(part.reply["expect"].as_array())
                .for_each(|(all, own)| all.extend(own.clone()));
            Choice { chance: all.chance.min(part.chance), holds: all.holds.min(part.holds), ..all }
        })
    }

    /// The moves for a step of one part, likeliest first.
    pub fn ranked(&self) -> Vec<Move> {
        let Ok([moves]) = <[Vec<Move>; 1]>::try_from(self.moves()) else { return Vec::new() };
        let mut scored: Vec<(f32, Move)> = Weights::shipped().chances(&moves).into_iter().zip(moves).skip(1).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|one| one.1).collect()
    }
}

/// Cuts "A is shown and B is not" in two, and leaves "A and B are shown" whole.
fn claims_of(said: &Said, all: Mask) -> Vec<Mask> {
    let (mut parts, mut open): (Vec<Mask>, Mask) = (Vec::new(), 0);
    let mut polarity = None;
    for clause in &said.clauses {
        let verbs = ["auxiliary", "modal", "copula", "perceive", "vanish"];
        let has_verb = verbs.iter().any(|kind| said.has_in(clause.span.clone(), kind)) || said.states(clause);
        let turns = polarity.replace(clause.negated).is_some_and(|earlier| earlier != clause.negated);
        let with_joint = stretch(clause.span.start.saturating_sub(1)..clause.span.end);
        match parts.last_mut() {
            _ if has_verb || turns => parts.push(std::mem::take(&mut open) | stretch(clause.span.clone())),
            Some(last) => *last |= with_joint,
            None => open |= stretch(clause.span.start..(clause.span.end + 1).min(said.tokens.len())),
        }
    }
    if parts.len() < 2 || all != stretch(0..said.tokens.len()) { vec![all] } else { parts }
}
