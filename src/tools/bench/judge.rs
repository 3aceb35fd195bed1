//! What becomes of a labelled step, given the chances of its moves.

use super::{app::Kind, turns::Episode};
use crate::decide::moves::pick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Right,
    /// A true claim holds, by another check than the label's.
    Otherwise,
    Passed,
    /// A true claim is reported as false.
    Misread,
    /// A wrong action is taken, or a false claim holds.
    Harmful,
}

/// What became of one turn: how sure its pick was, and its outcome if that is sure enough.
pub(crate) struct Judged {
    pub chance: f32,
    pub outcome: Outcome,
    pub reply: String,
}

impl Episode<'_> {
    /// `chances` has those of each turn's moves.
    pub fn judge(&self, chances: &[Vec<f32>]) -> Vec<Judged> {
        let kind = self.case.kind();
        let is_a_claim = matches!(kind, Kind::TrueClaim | Kind::FalseClaim);
        let is_whole = !is_a_claim || self.turns.len() == 1;
        let picks = self.turns.iter().zip(chances).map(|(turn, chances)| {
            let Some(pick) = self.with(turn, |situation| pick(situation, &turn.moves, chances, is_whole)) else {
                return Judged { chance: 0.0, outcome: Outcome::Passed, reply: String::new() };
            };
            let is_the_act =
                |n: usize| turn.right[n] && turn.moves[n].reply["do"] == turn.moves[pick.index].reply["do"];
            // A further turn can still end the step.
            let only_goes_on =
                !is_a_claim && turn.moves[pick.index].reply["done"] == false && (0..turn.moves.len()).any(is_the_act);
            let is_right = turn.right.get(pick.index).is_none_or(|&right| right) || only_goes_on;
            let outcome = match (kind, pick.holds) {
                (Kind::TrueClaim, Some(true)) if is_right => Outcome::Right,
                (Kind::TrueClaim, Some(true)) => Outcome::Otherwise,
                (Kind::TrueClaim, Some(false)) => Outcome::Misread,
                (Kind::FalseClaim, Some(false)) => Outcome::Right,
                _ if is_right && !is_a_claim => Outcome::Right,
                _ => Outcome::Harmful,
            };
            Judged { chance: pick.chance, outcome, reply: turn.moves[pick.index].reply.to_string() }
        });
        picks.collect()
    }

    pub fn outcome(&self, turns: &[Judged], threshold: f32) -> Outcome {
        let mut outcomes =
            turns.iter().map(|turn| if turn.chance < threshold { Outcome::Passed } else { turn.outcome });
        let outcome = match self.case.kind() {
            // One false part is enough.
            Kind::FalseClaim => outcomes.min(),
            _ => outcomes.find(|&outcome| outcome != Outcome::Right).or(turns.first().map(|_| Outcome::Right)),
        };
        outcome.unwrap_or(Outcome::Passed)
    }
}
