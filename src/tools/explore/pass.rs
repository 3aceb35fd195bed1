//! One pass through a recording, as it stands or with a probe's change.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::Value;

use super::{
    Explorer,
    always::{Always, Breach},
    judge,
    menu::{Change, Probe},
};
use crate::{
    agent::Agent,
    event::{Evidence, Failure, FailureKind, Purpose},
    page::{
        Act, Action, Check, Expect, Finder, Memory, Snapshot, SnapshotOptions, Template, WaitUntil,
        diff::{self, Line},
        text,
    },
    project::suite::{Scenario, Step},
    recording::{RecordedStep, Recording},
    replay::{self, Crash, Move, ScenarioRun, Setup, StepExecutor, UNVALIDATED, act, expect, tags, trail},
    tools::task::silence,
};

/// An action, and what the page and the app were like after it.
pub(super) struct Seen {
    pub done: Move,
    /// The index of its step.
    pub step: usize,
    /// It is the step's own, and not of a sign-in or another configured step.
    pub own: bool,
    pub after: Snapshot,
    pub state: Option<Value>,
}

impl Seen {
    pub fn news(&self) -> Vec<Line> {
        diff::added(&self.done.page, &self.after)
    }
}

#[derive(Default)]
pub(super) struct Pass {
    /// By the action's number. A probe's pass starts with the one before its change.
    pub seen: BTreeMap<usize, Seen>,
    /// The submission, when it was done a second time.
    pub again: Option<Seen>,
    /// The address that the repeat had to go back to.
    pub back: Option<String>,
    /// The checks that come after the last action.
    pub closing: Vec<Check>,
    /// The actions before which the closing checks did not hold yet.
    pub needed: Vec<usize>,
    pub crashes: Vec<Crash>,
    pub breaches: Vec<Breach>,
    /// The app's state after the reset.
    pub opening: Option<Value>,
    pub memory: Memory,
    /// Why it stopped before the end.
    pub failure: Option<Failure>,
    pub evidence: Option<Evidence>,
}

impl Pass {
    /// What the field of this action holds on a page, if it is there.
    pub fn held<'p>(&self, field: usize, page: &'p Snapshot) -> Option<&'p str> {
        let target = self.seen.get(&field)?.done.action.act.target()?;
        page.nodes[Finder::visible(page, &self.memory).one(target).ok()?].value.as_deref()
    }

    /// The app's state just before an action.
    pub fn state_before(&self, action: usize) -> Option<&Value> {
        self.seen.range(..action).next_back().map_or(self.opening.as_ref(), |(_, seen)| seen.state.as_ref())
    }

    pub fn last_state(&self) -> Option<&Value> {
        self.state_before(usize::MAX)
    }

    /// Whether the scenario is about the app turning this submission down. Its claims then say nothing of acceptance.
    pub fn is_refusal(&self, submit: usize) -> bool {
        let Some(seen) = self.seen.get(&submit) else { return false };
        let expects_complaint = self.closing.iter().any(|check| match &check.expect {
            Expect::Text { head, .. } => crate::page::tone::complains(&head.plain()),
            _ => false,
        });
        let is_last = !self.seen.range(submit + 1..).any(|(_, later)| later.done.commits());
        let idle = seen.done.wrote() && self.opening.is_some() && self.state_before(submit) == self.last_state();
        seen.done.writes.iter().any(|write| !write.1)
            || seen.news().iter().any(|news| news.complains)
            || expects_complaint && is_last
            || idle && !seen.news().iter().any(|news| news.confirms) && seen.done.page.url == seen.after.url
    }

    /// The address of the page where action `from` was done, if its control is not on the last page.
    fn way_back(&self, from: usize) -> Option<&str> {
        let (first, last) = (&self.seen.get(&from)?.done, self.seen.values().next_back()?);
        let is_there = Finder::usable(&last.after, &self.memory).one(first.action.act.target()?).is_ok();
        (!is_there).then_some(&first.page.url)
    }
}

struct Prober<'a, 'm> {
    /// The probe, and the pass that it varies.
    probe: Option<(&'a Probe, &'a Pass)>,
    agent: &'a mut Agent<'m>,
    always: &'a mut Always,
    /// The number of the next action.
    next: usize,
    total: usize,
    pass: Pass,
}

fn count(steps: &[RecordedStep]) -> usize {
    steps.iter().map(|step| step.actions.len() + count(&step.parts)).sum()
}

/// Ends a pass that has shown all that it will.
fn enough() -> Failure {
    Failure::new(FailureKind::Check, "the probe is over")
}

impl Explorer<'_> {
    pub(super) async fn play(
        &mut self,
        scenario: &Scenario,
        recording: &Recording,
        probe: Option<(&Probe, &Pass)>,
    ) -> Pass {
        let mut scenario = scenario.clone();
        scenario.tags.extend(probe.filter(|probe| probe.0.bypass).map(|_| UNVALIDATED.into()));
        let _turn = self.worker.app.lock().await;
        let setup = Setup { confine: true, ..Purpose::Verifying.into() };
        let mut run = ScenarioRun::new(self.worker, &scenario, silence(), setup);
        trail::keep_pages(&mut run);
        let (agent, always, total) = (&mut self.agent, &mut self.always, count(&recording.steps));
        let mut prober = Prober { probe, agent, always, next: 0, total, pass: Pass::default() };
        let recorded: Vec<_> = recording.steps.iter().map(Some).collect();
        let limit = self.worker.config.timeouts.scenario;
        let failure = match tokio::time::timeout(limit, Box::pin(replay::play(run, &recorded, &mut prober))).await {
            Ok(played) => played.outcome.failure,
            Err(_) => Some(Failure::new(FailureKind::Browser, format!("it did not end within {} s", limit.as_secs()))),
        };
        Pass { failure, ..prober.pass }
    }
}

#[async_trait(?Send)]
impl StepExecutor for Prober<'_, '_> {
    async fn direct(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        recorded: Option<&RecordedStep>,
    ) -> Result<(), Failure> {
        let Some(recorded) = recorded.filter(|recorded| recorded.is_own()) else {
            return replay::AsRecorded.direct(run, step, recorded).await;
        };
        let own = run.scenario.steps.get(run.step) == Some(step);
        for action in &recorded.actions {
            self.act(run, action, own).await?;
        }
        let closes = self.next == self.total;
        for check in &recorded.checks {
            match self.probe.filter(|(probe, _)| self.next > probe.first()) {
                Some((probe, base)) if closes => close(run, check, probe, base).await?,
                // A claim on the way may rightly differ for another value.
                Some(_) => {}
                None => expect::expect(run, check).await?,
            }
            self.pass.closing.extend(closes.then(|| check.clone()));
        }
        Ok(())
    }

    async fn last_look(&mut self, run: &mut ScenarioRun<'_>, _passed: bool) {
        let pass = &mut self.pass;
        (pass.opening, pass.memory) = (run.state_before.clone(), run.memory.clone());
        pass.crashes = tags::crashes(run).await;
        run.blamed.clear();
        if run.worker.options.screenshots {
            pass.evidence = run.witness(enough()).await.evidence;
        }
        for (&n, seen) in pass.seen.iter().filter(|_| self.probe.is_none()) {
            for check in &pass.closing {
                if matches!(expect::verify(run, check, &seen.done.page).await, Ok(Err(_))) {
                    pass.needed.push(n);
                }
            }
        }
    }
}

impl Prober<'_, '_> {
    async fn act(&mut self, run: &mut ScenarioRun<'_>, action: &Action, own: bool) -> Result<(), Failure> {
        let n = self.next;
        self.next += 1;
        let Some((probe, base)) = self.probe else {
            let seen = self.watch(run, action, own).await?;
            self.pass.seen.insert(n, seen);
            return Ok(());
        };
        if n < probe.first() {
            act::perform(run, action).await?;
            if n + 1 == probe.first() {
                self.pass.seen.insert(n, look(run, own).await?);
            }
            return Ok(());
        }
        // Whether the submission wrote is for the judge to say.
        let mut action =
            Action { sends: action.sends.clone().filter(|_| n > probe.submit), tries: None, ..action.clone() };
        if let (Change::Value { field, text, .. }, Act::Fill { with, .. }) = (&probe.change, &mut action.act)
            && *field == n
        {
            *with = Template::literal(text);
        }
        let seen = self.watch(run, &action, own).await?;
        // The page is at rest by now, and most probes end in something that never appears.
        run.patience = run.worker.config.timeouts.step / 10;
        (self.pass.opening, self.pass.memory) = (run.state_before.clone(), run.memory.clone());
        self.pass.seen.insert(n, seen);
        match probe.change {
            Change::Twice { from, .. } if n == probe.submit => {
                self.repeat(run, from).await?;
                // The effect may show only on a later page.
                if self.next < self.total { Ok(()) } else { Err(enough()) }
            }
            Change::Value { .. } if n == probe.submit && judge::is_refused(base, probe, &self.pass) => Err(enough()),
            _ => Ok(()),
        }
    }

    /// Does the actions from `from` on again, going back to their page if they have left it.
    async fn repeat(&mut self, run: &mut ScenarioRun<'_>, from: usize) -> Result<(), Failure> {
        let actions: Vec<Action> = self.pass.seen.range(from..).map(|(_, seen)| seen.done.action.clone()).collect();
        self.pass.back = self.pass.way_back(from).map(String::from);
        if let Some(address) = &self.pass.back {
            act::perform(run, &Act::Open { head: Template::literal(address) }.into()).await?;
        }
        let mut last = None;
        for action in actions {
            last = Some(self.watch(run, &action, true).await?);
        }
        self.pass.again = last;
        Ok(())
    }

    async fn watch(&mut self, run: &mut ScenarioRun<'_>, action: &Action, own: bool) -> Result<Seen, Failure> {
        act::perform(run, action).await?;
        let seen = look(run, own).await?;
        if seen.done.value.is_none() || self.next == self.total {
            let learning = self.probe.is_none().then_some(&mut *self.agent);
            for breach in self.always.breaches(run, &seen.after, self.next - 1, learning).await? {
                if !self.pass.breaches.iter().any(|known| known.claim == breach.claim) {
                    self.pass.breaches.push(breach);
                }
            }
        }
        Ok(seen)
    }
}

/// What came of the last action.
async fn look(run: &mut ScenarioRun<'_>, own: bool) -> Result<Seen, Failure> {
    run.settle(WaitUntil::Full).await?;
    let after = run.observe(&SnapshotOptions::default()).await?;
    let done = trail::moves(run, run.journal.len() - 1).await.pop().ok_or_else(enough)?;
    Ok(Seen { done, step: run.step, own, after, state: run.worker.app.state().await? })
}

/// A closing check holds as recorded, or with the probe's value in place of the scenario's.
async fn close(run: &mut ScenarioRun<'_>, check: &Check, probe: &Probe, base: &Pass) -> Result<(), Failure> {
    if let Change::Value { field, text, .. } = &probe.change
        && let Some(old) = base.seen[field].done.value.as_ref().filter(|_| !text.is_empty())
        && let Ok(check) = serde_json::from_value::<Check>(replaced(serde_json::json!(check), old, text))
    {
        let page = run.observe(&SnapshotOptions::default()).await?;
        if expect::verify(run, &check, &page).await?.is_ok() {
            return Ok(());
        }
    }
    expect::expect(run, check).await
}

fn replaced(value: Value, old: &str, new: &str) -> Value {
    match value {
        Value::String(mut source) => {
            text::occurrences(&source, old).into_iter().take(1).for_each(|span| source.replace_range(span, new));
            source.into()
        }
        Value::Array(items) => items.into_iter().map(|item| replaced(item, old, new)).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, replaced(value, old, new))).collect(),
        other => other,
    }
}
