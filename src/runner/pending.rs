//! Refuses to record or heal, until `agent`, `record` and `heal` exist. Delete it then.

use std::rc::Rc;

use crate::{
    config::Config,
    event::{Failure, FailureKind, Outcome},
    recording::Store,
    replay::{Studio, Tell},
    suite::Scenario,
};

pub(crate) trait Asker {}

pub(crate) struct Keyboard;

impl Asker for Keyboard {}

pub(crate) struct Mind;

impl Mind {
    pub fn new(_: &Config, _: &Store, _: Option<Rc<dyn Asker>>) -> Result<Self, crate::decide::Error> {
        Ok(Self)
    }
}

pub(crate) async fn scenario(_: &Studio, _: &Mind, _: &Scenario, _: Tell) -> Outcome {
    Outcome::failed(Failure::new(FailureKind::Setup, "this build cannot record or heal"))
}
