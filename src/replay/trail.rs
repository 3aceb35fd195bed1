//! A pass's actions, each with the page that it met and the requests that it caused.

use std::rc::Rc;

use super::{Entry, ScenarioRun, writes};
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

impl ScenarioRun<'_> {
    /// Keeps the page before each action from now on, for [`ScenarioRun::moves`].
    pub fn keeping_pages(self) -> Self {
        let mut run = self;
        run.keep_pages();
        run
    }

    pub fn keep_pages(&mut self) {
        self.pages.get_or_insert_default();
    }

    /// The pages that the scenario has seen, where they are kept.
    pub fn history(&self) -> &[Rc<Snapshot>] {
        self.history.as_deref().unwrap_or_default()
    }

    /// The actions in the journal from `from` on.
    pub async fn moves(&self, from: usize) -> Vec<Move> {
        let activities = self.activities().await;
        let moved = |(index, entry): (usize, &Entry)| {
            let Entry::Acted { action, actor, inputs, .. } = entry else { return None };
            let (page, activity) = (self.pages.as_ref()?.get(&index)?.clone(), activities.get(*actor)?);
            let at = action.act.target().and_then(|target| Finder::usable(&page, &self.memory).one(target).ok());
            let value = match &action.act {
                Act::Fill { with: text, .. } | Act::Type { head: text } => text.expand(&self.memory).ok(),
                Act::Select { options, .. } => {
                    Some(options.iter().flat_map(|option| option.expand(&self.memory)).collect::<Vec<_>>().join(", "))
                }
                _ => None,
            };
            let requests: Vec<Request> =
                activity.requests.iter().filter(|request| inputs.contains(&request.input)).cloned().collect();
            let writes = requests.iter().filter(|request| writes::is_write(request, &self.worker.config));
            let writes = writes.map(|request| (request.clone(), writes::succeeded(request))).collect();
            Some(Move { action: action.clone(), page, at, value, requests, writes })
        };
        self.journal.iter().enumerate().skip(from).filter_map(moved).collect()
    }
}
