//! The runner's one tie to the agent. A build without the `agent` feature has `no_agent.rs` in its place.

use futures::{FutureExt, future::LocalBoxFuture};

use super::Run;
pub(crate) use crate::{
    agent::{AgentContext, Asker},
    decide::Error,
};
use crate::{
    agent::{heal, record},
    event::{Mode, Outcome},
    project::suite::Scenario,
    recording::Store,
    replay::{Tell, Worker},
};

pub(super) fn start(run: &Run, store: &Store) -> Result<AgentContext, Error> {
    let options = &run.options.engine;
    AgentContext::new(&run.config, store, run.asker.clone(), options.force || options.redo.is_some())
}

/// Records or heals one scenario.
pub(super) fn attempt<'a>(
    shared: &'a AgentContext,
    mode: Mode,
    worker: &'a Worker,
    scenario: &'a Scenario,
    tell: Tell,
) -> LocalBoxFuture<'a, Outcome> {
    match mode {
        Mode::Heal => heal::scenario(worker, shared, scenario, tell).boxed_local(),
        _ => record::scenario(worker, shared, scenario, tell).boxed_local(),
    }
}
