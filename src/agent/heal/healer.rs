//! Follows a recording, and where it breaks repairs as little as it can.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;

use super::{
    account::StateCheck,
    control::Stuck,
    lost::{Lost, name_of},
};
use crate::{
    agent::{Agent, AgentContext},
    event::{Failure, FailureKind},
    page::{Action, Snapshot, Target, Template},
    project::suite::Step,
    recording::{Change, RecordedStep, Recording},
    replay::{AsRecorded, ScenarioRun, StepExecutor, effects},
};

/// One thing that was done otherwise than recorded.
#[derive(Default)]
pub(super) struct Repair {
    /// Which of the steps and parts that retake itself carries out it was made in, from 0.
    pub turn: usize,
    pub change: Change,
    /// Another control is used, so that its name does not vouch for what it does.
    pub other_control: bool,
    /// It answers a new confirmation.
    pub confirms: bool,
    /// It is the turn's first action, but finishes the turn before.
    pub belated: bool,
    /// The recorded write was a way of reading, which is now done with GET.
    pub only_reads: bool,
}

pub(super) struct Healer<'a> {
    pub agent: Agent<'a>,
    /// The recorded steps and parts that retake itself carries out, in order.
    pub turns: Vec<&'a RecordedStep>,
    pub turn: usize,
    pub repairs: Vec<Repair>,
    /// The page on which the last repair was made.
    pub picture: Option<Arc<[u8]>>,
    /// The length of the journal when this turn began.
    pub from: usize,
    pub state_check: StateCheck,
    /// The step at which the unchanged replay failed.
    broken: Option<usize>,
}

#[async_trait(?Send)]
impl StepExecutor for Healer<'_> {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        // What was skipped, such as a sign-in whose session is reused, takes no turn.
        let place = |recorded: &RecordedStep| self.turns.iter().position(|turn| std::ptr::eq(*turn, recorded));
        let Some((turn, recorded)) = recorded.and_then(|recorded| Some((place(recorded)?, recorded))) else {
            return AsRecorded.direct(run, step, None).await;
        };
        (self.turn, self.from) = (turn, run.journal.len());
        run.patience = run.worker.config.timeouts.step;
        self.agent.begin(step);
        let context = self.agent.context.clone();
        for action in &recorded.actions {
            match self.action(run, step, action).await {
                Ok(()) => {}
                Err(Stuck::Refused(failure)) => return Err(failure),
                Err(Stuck::Unfound(failure)) => {
                    self.agent.context = context;
                    return self.redo(run, step, recorded, action, failure).await;
                }
            }
        }
        self.checks(run, step, recorded).await?;
        self.agent.end(step);
        Ok(())
    }
}

impl<'a> Healer<'a> {
    pub fn new(shared: &'a AgentContext, old: &'a Recording, state_check: StateCheck, broken: Option<usize>) -> Self {
        let turns = old.steps.iter().flat_map(RecordedStep::with_parts).filter(|part| part.is_own()).collect();

        Self {
            agent: Agent::new(shared),
            state_check,
            turns,
            turn: 0,
            repairs: Vec::new(),
            picture: None,
            from: 0,
            broken,
        }
    }

    /// How long to wait for what the recording names. The unchanged replay has already waited at its broken step.
    pub fn patience(&self, run: &ScenarioRun<'_>) -> Duration {
        run.worker.config.timeouts.step / if self.broken == Some(run.step) { 5 } else { 1 }
    }

    pub fn actions(&self) -> impl Iterator<Item = &'a Action> {
        self.turns.iter().flat_map(|turn| &turn.actions)
    }

    /// What the recording knows of a control. Neighbours that this heal has found renamed go by their new names.
    pub fn lost<'l>(&self, action: &'l Action, target: &'l Target) -> Lost<'l> {
        let mut lost = Lost::new(action, target);
        for side in lost.sides.iter_mut().flatten() {
            let mut renames = self.repairs.iter().filter_map(|repair| repair.change.renamed.as_ref());
            if let Some((_, new)) = renames.find(|(old, _)| *old == name_of(side)) {
                side.names = vec![Template::literal(new)];
            }
        }
        lost
    }

    pub fn repaired(&mut self, change: Change, other_control: bool) {
        self.repairs.push(Repair { turn: self.turn, change, other_control, ..Repair::default() });
    }

    /// Keeps a picture of the page, with these nodes outlined.
    pub async fn photograph(&mut self, run: &mut ScenarioRun<'_>, page: &Snapshot, nodes: &[usize]) {
        run.blamed = nodes.iter().map(|&at| page.nodes[at].handle()).collect();
        self.picture = run.screenshot().await;
    }

    /// Takes back what was done since the journal was `length` long. False if that would repeat a write.
    pub async fn undo(&mut self, run: &mut ScenarioRun<'_>, length: usize) -> Result<bool, Failure> {
        if run.journal.len() == length {
            return Ok(true);
        }
        if !run.worker.may_repeat() && effects::may_have_written(run).await {
            return Ok(false);
        }
        run.patience = run.worker.config.timeouts.step;
        run.rewind(length).await.map(|()| true)
    }
}

/// Whether an action was sent, and then no write at all was tried.
pub(super) async fn wrote_nothing(run: &ScenarioRun<'_>, from: usize, failure: &Failure) -> bool {
    failure.kind == FailureKind::Effect && effects::writes_since(run, from).await.is_empty()
}
