//! A tour of an app: the pages that labelled turns are about, and how each is reached from the one before.

use super::{
    bench::app::{Captured, Leg},
    task::silence,
};
use crate::{
    event::{Failure, FailureKind, Purpose},
    page::{Action, SnapshotOptions, WaitUntil, text},
    project::suite::Scenario,
    replay::{ScenarioRun, Setup, Worker, act},
};

/// An app's prose is of no use here, and is not ours to keep.
const LONGEST_TEXT: usize = 160;

/// Resets the app and walks the tour. It gives the pages that it reached, even if it then failed.
pub(crate) async fn capture(worker: &Worker, stops: &[Leg]) -> (Vec<Captured>, Result<(), Failure>) {
    let (scenario, _turn) = (Scenario::default(), worker.app.lock().await);
    let mut run = ScenarioRun::new(worker, &scenario, silence(), Setup { confine: true, ..Purpose::Replaying.into() });
    let mut pages = Vec::new();
    let walked = walk(&mut run, stops, &mut pages).await;
    (pages, run.finish().await.and(walked))
}

async fn walk(run: &mut ScenarioRun<'_>, stops: &[Leg], pages: &mut Vec<Captured>) -> Result<(), Failure> {
    run.start().await?;
    for stop in stops {
        for action in &stop.actions {
            let at_stop =
                |failure: Failure| Failure { message: format!("{}: {}", stop.page, failure.message), ..failure };
            let unreadable =
                |error: serde_json::Error| at_stop(Failure::new(FailureKind::Recording, error.to_string()));
            let action: Action = serde_json::from_value(action.clone()).map_err(unreadable)?;
            act::perform(run, &action).await.map_err(at_stop)?;
        }
        run.settle(WaitUntil::Full).await?;
        let mut page = run.observe(&SnapshotOptions::default()).await?;
        page.headers.clear();
        for node in &mut page.nodes {
            for words in std::iter::once(&mut node.name).chain(&mut node.value).filter(|it| it.len() > LONGEST_TEXT) {
                *words = text::shorten(words, LONGEST_TEXT);
            }
        }
        pages.push(Captured { name: stop.page.clone(), page });
    }
    Ok(())
}
