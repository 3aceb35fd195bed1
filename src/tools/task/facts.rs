//! What a goal did, and what the page and the app made of it.

use super::{
    TaskRequest,
    sent::{self, Pair},
};
use crate::{
    decide::phrase::{self, Clause, Intent},
    event::Failure,
    page::{
        Memory, Snapshot,
        diff::{self, Line},
    },
    project::suite::StepKind,
    replay::{Move, ScenarioRun, play},
};

/// All that is known of a goal once it has ended.
pub(super) struct Findings<'a> {
    pub order: &'a TaskRequest,
    pub moves: &'a [Move],
    pub page: &'a Snapshot,
    pub news: Vec<Line>,
    pub intent: Intent,
    pub memory: Memory,
    /// The values that changed in the app's state, if it has one.
    pub stored: Option<Vec<Pair>>,
    /// The browser's cookies and local storage.
    pub storage: String,
}

impl<'a> Findings<'a> {
    pub async fn gather(
        run: &mut ScenarioRun<'_>,
        order: &'a TaskRequest,
        moves: &'a [Move],
        page: &'a Snapshot,
    ) -> Result<Self, Failure> {
        let intent = match phrase::parse(&order.goal, StepKind::Action).pop() {
            Some(Clause::Act { goal, .. }) => goal.intent,
            _ => Intent::Open,
        };
        // A sign-in on the way to a page is not the result.
        let is_for_a_write = !matches!(intent, Intent::Search | Intent::Open);
        let last =
            moves.iter().rfind(|done| is_for_a_write && done.commits() && !done.writes.is_empty()).or(moves.last());
        let since = last.into_iter().chain(moves.first()).map(|done| diff::added(&done.page, page));
        let news = since.into_iter().find(|news| !news.is_empty()).unwrap_or_default();
        let changes = play::state_changes(run).await?;
        let stored = changes.map(|changes| changes.iter().flat_map(|(at, value)| sent::leaves(at, value)).collect());
        let storage = run.driver().session().await.map(|session| session.0.to_string()).unwrap_or_default();
        Ok(Self { order, moves, page, news, intent, memory: run.memory.clone(), stored, storage })
    }
}
