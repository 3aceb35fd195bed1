//! How a clause's gesture is made, beyond what it is made on.

use crate::{
    decide::phrase::{GoalClause, Token},
    page::{Act, Action, Modifier, Node},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Manner {
    holding: Vec<Modifier>,
    pastes: bool,
}

impl Manner {
    /// `held` gives the keys for each of the step's clicks in turn. The last serve for a click that is repeated.
    pub fn of(clause: &GoalClause, held: &mut Vec<Vec<Modifier>>) -> Self {
        let verb_is = |stem: &str| clause.tokens.first().is_some_and(|verb: &Token| verb.stem == stem);
        let holding = match held.len() {
            _ if !verb_is("click") => None,
            2.. => Some(held.remove(0)),
            _ => held.first().cloned(),
        };
        Self { holding: holding.unwrap_or_default(), pastes: verb_is("past") }
    }

    pub fn apply(&self, act: Act, node: &Node) -> Action {
        match act {
            // A paste adds to what is there.
            Act::Fill { head, with } if self.pastes && node.value.as_deref().is_none_or(str::is_empty) => {
                Act::Paste { head, with: Some(with) }.into()
            }
            Act::Click { .. } => Action { holding: self.holding.clone(), ..act.into() },
            other => other.into(),
        }
    }
}
