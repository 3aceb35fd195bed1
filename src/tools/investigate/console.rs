//! Where a running investigation meets its owner: instructions go in, and progress and trials come out.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

use super::Trial;
use crate::event::Progress;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "update", rename_all = "snake_case")]
pub(crate) enum Update {
    TrialStarted {
        number: usize,
        title: String,
        purpose: String,
    },
    /// Within the running trial. Steps are numbered as in the whole scenario.
    Progress {
        progress: Progress,
    },
    TrialFinished {
        trial: Arc<Trial>,
    },
    Instructed(Answered),
}

/// An instruction, and what came of it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Answered {
    pub instruction: String,
    pub reply: String,
}

/// Its clones share one investigation, from any thread.
#[derive(Clone)]
pub(crate) struct Console {
    listener: Arc<dyn Fn(Update) + Send + Sync>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    inbox: VecDeque<String>,
    trials: Vec<Arc<Trial>>,
    closed: bool,
}

impl Console {
    pub fn new(listener: impl Fn(Update) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), shared: Arc::default() }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It is read before the next trial. False if the investigation has ended.
    pub fn instruct(&self, instruction: &str) -> bool {
        let mut shared = self.shared();
        if !shared.closed && !instruction.trim().is_empty() {
            shared.inbox.push_back(instruction.trim().into());
        }
        !shared.closed
    }

    /// A finished trial. They are numbered from 1.
    pub fn trial(&self, number: usize) -> Option<Arc<Trial>> {
        self.shared().trials.get(number.checked_sub(1)?).cloned()
    }

    pub(super) fn trials(&self) -> Vec<Arc<Trial>> {
        self.shared().trials.clone()
    }

    pub(super) fn tell(&self, update: Update) {
        (self.listener)(update);
    }

    pub(super) fn file(&self, trial: Arc<Trial>) {
        self.shared().trials.push(trial.clone());
        self.tell(Update::TrialFinished { trial });
    }

    pub(super) fn next_instruction(&self) -> Option<String> {
        self.shared().inbox.pop_front()
    }

    /// Closes unless an instruction waits, so that none is accepted and then lost.
    pub(super) fn close_if_idle(&self) -> bool {
        let mut shared = self.shared();
        shared.closed = shared.inbox.is_empty();
        shared.closed
    }

    pub(super) fn close(&self) {
        self.shared().closed = true;
    }
}
