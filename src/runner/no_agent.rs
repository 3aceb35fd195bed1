//! Stands in for `agent.rs` in a build that only replays.

use futures::future::LocalBoxFuture;

use super::Run;
use crate::{
    event::{Mode, Outcome},
    project::suite::Scenario,
    recording::Store,
    replay::{Tell, Worker},
};

pub(crate) enum AgentContext {}

pub(crate) trait Asker {}

#[derive(Debug, thiserror::Error)]
#[error("this build only replays: to record or heal, use the `retake` program, or turn on retake's `agent` feature")]
pub(crate) struct Error;

pub(super) fn start(_: &Run, _: &Store) -> Result<AgentContext, Error> {
    Err(Error)
}

pub(super) fn attempt<'a>(
    shared: &'a AgentContext,
    _: Mode,
    _: &'a Worker,
    _: &'a Scenario,
    _: Tell,
) -> LocalBoxFuture<'a, Outcome> {
    match *shared {}
}
