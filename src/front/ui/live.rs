//! A scenario under way, as the view model shows it.

use std::sync::Arc;

use serde_json::json;

use super::ServerState;
use crate::{
    event::{ActionOutcome, Outcome, Progress, Purpose, ScenarioInfo, Status, StepOutcome},
    report::{Entry, html::view},
};

pub(super) struct Live {
    server: Arc<ServerState>,
    key: String,
    entry: Entry,
    purpose: Option<Purpose>,
    step: Option<usize>,
}

impl Live {
    /// Stands in for the last result under `key`.
    pub fn begin(server: Arc<ServerState>, key: &str, info: ScenarioInfo) -> Self {
        server.board.show(Arc::default());

        let outcome = Outcome { steps: vec![StepOutcome::default(); info.steps.len()], ..Outcome::default() };
        let live =
            Self { server, key: key.into(), entry: Entry { info, outcome, reached: true }, purpose: None, step: None };
        live.publish();
        live.server.show_statuses(&super::locked(&live.server.suite));
        live
    }

    pub fn note(&mut self, progress: &Progress) {
        let steps = &mut self.entry.outcome.steps;
        match progress {
            Progress::Frame { jpeg } => return self.server.board.show(jpeg.clone()),
            &Progress::Pass { purpose } => {
                for step in steps {
                    // The choices stay in view while they are verified.
                    let decisions = if purpose == Purpose::Verifying { step.decisions.clone() } else { Vec::new() };
                    *step = StepOutcome { decisions, ..StepOutcome::default() };
                }
                (self.purpose, self.step) = (Some(purpose), None);
            }
            &Progress::StepStarted { step } => self.step = Some(step),
            Progress::Decided { step, decision } if let Some(step) = steps.get_mut(*step) => {
                step.decisions.push(decision.clone());
            }
            Progress::Acting { step, action } if let Some(step) = steps.get_mut(*step) => {
                step.actions.push(ActionOutcome { action: action.clone(), screenshot: None });
            }
            Progress::StepFinished { step, outcome } if let Some(step) = steps.get_mut(*step) => {
                *step = StepOutcome { decisions: std::mem::take(&mut step.decisions), ..outcome.clone() };
                self.step = None;
            }
            _ => return,
        }
        self.publish();
    }

    /// Leaves in view what was done before a stop.
    pub fn abandon(&self) {
        let mut view = view(&self.entry, None);
        view["notes"] = json!(["Stopped. The actions listed may have reached the app."]);
        let frame = self.server.board.frame.borrow().clone();
        if !frame.is_empty() {
            view["pictures"]["last"] = json!(self.server.board.keep_picture(&self.key, "last", Arc::from(&*frame)));
        }
        self.server.board.set_result(&self.key, view);
    }

    fn publish(&self) {
        let mut view = view(&self.entry, None);
        view["status"] = json!("running");
        view["purpose"] = json!(self.purpose);
        for (at, step) in self.entry.outcome.steps.iter().enumerate() {
            if step.status == Status::Skipped {
                view["steps"][at]["status"] = json!(if self.step == Some(at) { "running" } else { "idle" });
            }
        }
        self.server.board.set_result(&self.key, view);
    }
}
