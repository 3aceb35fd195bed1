//! A replay takes a good result while the slow timers of a page's load still run, and looks at it again once they
//! have. Only an absence or a remembered value waits for them: before an input, and at the end, they are fired.

use std::ops::Range;

use super::{Entry, ScenarioRun, doubts, effects, expect, look};
use crate::{
    event::Failure,
    page::{Action, Check, SnapshotOptions, WaitUntil},
};

/// What was taken since the last action, before the page had come to rest.
#[derive(Default)]
pub(super) struct Early {
    pub checks: Vec<Check>,
    /// The action whose write looked accepted, and its inputs.
    pub write: Option<(Action, Range<usize>)>,
}

/// Waits as long as a result needs that can be looked at again. True if it must be.
pub(super) async fn settle_early(run: &mut ScenarioRun<'_>) -> Result<bool, Failure> {
    run.settle(if run.may_go_early { WaitUntil::Ready } else { WaitUntil::Full }).await?;
    Ok(!run.actors[run.turn].rested)
}

/// Holds the page, now that it is at rest, to what was taken early.
pub(super) async fn look_again(run: &mut ScenarioRun<'_>, early: Early) -> Result<(), Failure> {
    if let Some((action, inputs)) = early.write
        && let Some(said) = effects::judge_writes(run, &action, &inputs).await?
    {
        if let Some(Entry::Acted { refusal, .. }) = run.journal.iter_mut().rfind(|entry| entry.action().is_some()) {
            *refusal = Some(said);
        }
        let page = look::look(run, &SnapshotOptions::default()).await?;
        early.checks.iter().for_each(|check| doubts::acknowledge(run, check, &page));
    }
    for check in &early.checks {
        let later = |failure: Failure| Failure { message: format!("a moment later, {}", failure.message), ..failure };
        expect::try_check(run, check).await.map_err(later)?;
    }
    Ok(())
}
