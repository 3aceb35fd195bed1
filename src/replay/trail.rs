//! A pass's actions, each with the page that it met and the requests that it caused.

use std::rc::Rc;

use super::{Entry, ScenarioRun, effects, writes};
use crate::page::{Act, Action, Finder, Node, Request, Snapshot};

#[derive(Clone)]
pub(crate) struct Move {
    pub action: Action,
    /// As it was just before the action.
    pub page: Rc<Snapshot>,
    /// The control that was acted on.
    pub at: Option<usize>,
    /// The text that was typed, or the options that were chosen.
    pub value: Option<String>,
    pub requests: Vec<Request>,
    /// The writes among them, and whether each succeeded.
    pub writes: Vec<(Request, bool)>,
}

impl Move {
    pub fn node(&self) -> Option<&Node> {
        self.at.map(|at| &self.page.nodes[at])
    }

    /// Whether it may hand a form in.
    pub fn commits(&self) -> bool {
        matches!(self.action.act, Act::Click { .. } | Act::DoubleClick { .. } | Act::Press { .. })
    }

    pub fn wrote(&self) -> bool {
        self.writes.iter().any(|write| write.1)
    }
}

/// Keeps the page before each action from now on, for [`moves`].
pub(crate) fn keep_pages(run: &mut ScenarioRun) {
    run.pages.get_or_insert_default();
}

/// The pages that the scenario has seen, where they are kept.
pub(crate) fn history<'r>(run: &'r ScenarioRun) -> &'r [Rc<Snapshot>] {
    run.history.as_deref().unwrap_or_default()
}

/// The actions in the journal from `from` on.
pub(crate) async fn moves(run: &ScenarioRun<'_>, from: usize) -> Vec<Move> {
    let activities = effects::activities(run).await;
    let moved = |(index, entry): (usize, &Entry)| {
        let Entry::Acted { action, actor, inputs, .. } = entry else { return None };
        let (page, activity) = (run.pages.as_ref()?.get(&index)?.clone(), activities.get(*actor)?);
        let at = action.act.target().and_then(|target| Finder::usable(&page, &run.memory).one(target).ok());
        let value = match &action.act {
            Act::Fill { with: text, .. } | Act::Type { head: text } => text.expand(&run.memory).ok(),
            Act::Select { options, .. } => {
                Some(options.iter().flat_map(|option| option.expand(&run.memory)).collect::<Vec<_>>().join(", "))
            }
            _ => None,
        };
        let requests: Vec<Request> =
            activity.requests.iter().filter(|request| inputs.contains(&request.input)).cloned().collect();
        let writes = requests.iter().filter(|request| writes::is_write(request, &run.worker.config));
        let writes = writes.map(|request| (request.clone(), writes::succeeded(request))).collect();
        Some(Move { action: action.clone(), page, at, value, requests, writes })
    };
    run.journal.iter().enumerate().skip(from).filter_map(moved).collect()
}
