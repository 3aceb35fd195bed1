//! Redoes the broken steps of a recording, and writes a proposal.

use crate::{
    agent::Mind,
    event::Outcome,
    replay::{self, Studio, Tell},
    suite::Scenario,
};

pub(crate) async fn scenario(studio: &Studio, _mind: &Mind, scenario: &Scenario, tell: Tell) -> Outcome {
    replay::scenario(studio, scenario, tell).await
}
