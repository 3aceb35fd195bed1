//! How users' Rust steps reach the page.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::{ScenarioRun, act};
use crate::{
    event::{Failure, FailureKind},
    page::{Act, Driver},
};

/// Lent to a step while it runs. Its actions are found, guarded and reported as recorded ones are.
#[derive(Clone)]
pub(crate) struct PageHandle {
    pub driver: Arc<dyn Driver>,
    orders: mpsc::UnboundedSender<(Act, oneshot::Sender<Result<(), Failure>>)>,
}

impl PageHandle {
    pub async fn act(&self, act: Act) -> Result<(), Failure> {
        let (reply, replied) = oneshot::channel();
        let _ = self.orders.send((act, reply));
        replied.await.unwrap_or_else(|_| Err(Failure::new(FailureKind::UserStep, "the step is over")))
    }
}

pub(super) async fn lend<T>(run: &mut ScenarioRun<'_>, code: impl AsyncFnOnce(PageHandle) -> T) -> T {
    let (orders, mut ordered) = mpsc::unbounded_channel();
    let mut code = std::pin::pin!(code(PageHandle { driver: run.driver(), orders }));
    let length = run.journal.len();
    // The code may do anything next, which would leave no chance to look again.
    let may_go_early = std::mem::take(&mut run.may_go_early);
    loop {
        tokio::select! {
            result = &mut code => {
                (run.may_go_early, run.sight) = (may_go_early, None);
                return result;
            }
            Some((act, reply)) = ordered.recv() => {
                let _ = reply.send(act::perform(run, &act.into()).await);
                // The code is run again on a rewind, and would otherwise act twice.
                run.journal.truncate(length);
            }
        }
    }
}
