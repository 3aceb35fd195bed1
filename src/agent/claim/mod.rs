//! Compiles a claim into typed checks.

use super::Agent;
use crate::{event::Failure, page::Expect, phrase::Token, replay::Take, suite::Step};

impl Agent<'_> {
    pub(super) async fn claim(&mut self, take: &mut Take<'_>, _step: &Step, tokens: &[Token]) -> Result<(), Failure> {
        let (true, [.., last]) = (
            tokens.len() <= 4
                && tokens.iter().any(|token| token.is("see"))
                && !tokens.iter().any(|token| token.is("not")),
            tokens,
        ) else {
            return Err(Failure::new(crate::event::FailureKind::Refused, "could not tell what the step claims"));
        };
        take.expect(&Expect::Text { head: super::values::template(&last.text, &take.memory), scope: None }.into()).await
    }
}
