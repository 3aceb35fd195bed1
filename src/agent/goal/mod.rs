//! Finds a way to bring a goal about.

use super::Agent;
use crate::{
    event::{Failure, FailureKind},
    phrase::{Clause, Goal},
    replay::Take,
    suite::Step,
};

impl Agent<'_> {
    /// `rest` is the step's later clauses. A refusal leaves the journal as it found it.
    pub(super) async fn pursue(
        &mut self,
        _take: &mut Take<'_>,
        _step: &Step,
        goal: &Goal,
        _rest: &[Clause],
    ) -> Result<(), Failure> {
        Err(Failure::new(FailureKind::Refused, format!("found no way to {}", goal.verb)))
    }
}
