//! `retake explore`: plays recorded scenarios again with awkward values, and has code judge what happens.

mod always;
mod judge;
mod keep;
mod menu;
mod opinion;
mod pass;
mod twice;
mod values;

use std::time::Instant;

use serde::Serialize;

use crate::{
    agent::{Agent, AgentContext},
    event::{Failure, FailureKind, Outcome, Status, StepOutcome},
    project::suite::Scenario,
    recording::{RecordedStep, Recording},
    replay::{self, Worker},
    runner::{self, Error},
};
use always::Always;
use judge::{Judged, Response};
use menu::Probe;
use opinion::Opinion;
use pass::Pass;

/// In which order probes are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Order {
    /// Repeats and values that break a field's rules first
    #[default]
    Menu,
    /// As the decider ranks them
    Decider,
    /// Shuffled, the same way for the same --seed
    Random,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub order: Order,
    pub seed: u64,
    pub most: Option<usize>,
    /// Leave the browser's own validation of forms on.
    pub trust_browser: bool,
    /// Ask a model for its opinion of each probe.
    pub judge: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub kind: &'static str,
    pub message: String,
    /// The scenario that it was found around.
    pub around: String,
    /// Equal for the same bug, however it was reached.
    #[serde(skip)]
    pub key: String,
    /// Fails for as long as the bug is there.
    #[serde(skip)]
    pub scenario: Scenario,
}

/// A probe, and what came of it.
#[derive(Debug, Serialize)]
pub(crate) struct Tried {
    /// Its place on the menu, from 1; 0 for a scenario as it was recorded.
    pub menu: usize,
    pub around: String,
    pub kind: &'static str,
    pub probe: String,
    pub response: Response,
    /// Indices into the findings.
    pub findings: Vec<usize>,
    /// Something odd, for which there is no exact answer.
    pub doubt: Option<String>,
    pub judge: Option<Opinion>,
    /// The probe as a test, which fails if it found something.
    #[serde(skip)]
    pub test: (Scenario, Outcome),
}

#[derive(Debug, Default)]
pub(crate) struct Exploration {
    pub findings: Vec<Finding>,
    pub probes: Vec<Tried>,
    pub notes: Vec<String>,
    /// How many probes the menu has.
    pub menu: usize,
}

/// A scenario that replays, and how it went.
struct Base<'a> {
    scenario: &'a Scenario,
    recording: Recording,
    pass: Pass,
}

struct Explorer<'a> {
    worker: &'a Worker,
    options: &'a Options,
    agent: Agent<'a>,
    always: Always,
    found: &'a mut Exploration,
    tell: &'a dyn Fn(&Tried),
}

/// Adds to `found` as it goes, so that an interrupted run loses nothing.
pub(crate) async fn explore(
    worker: &Worker,
    shared: &AgentContext,
    scenarios: &[Scenario],
    options: &Options,
    found: &mut Exploration,
    tell: &dyn Fn(&Tried),
) -> Result<(), Error> {
    let always = Always::new(&worker.config.explore.always).map_err(|error| Error::Setup(error.to_string()))?;
    let mut explorer = Explorer { worker, options, agent: Agent::new(shared), always, found, tell };
    let mut bases = Vec::new();
    for scenario in scenarios.iter().filter(|scenario| !runner::tagged(scenario, runner::SKIP)) {
        match explorer.rehearse(scenario).await {
            Ok(base) => bases.push(base),
            Err(failure) if failure.kind == FailureKind::Setup => return Err(Error::Setup(failure.message)),
            Err(failure) => {
                let note = format!("left out {}: {}", scenario.location(), failure.message);
                explorer.found.notes.push(worker.config.secrets.redact(&note));
            }
        }
    }
    if bases.is_empty() {
        let why = explorer.found.notes.iter().take(5).map(|note| format!("\n  {note}")).collect::<String>();
        return Err(Error::Setup(format!("no scenario can be explored; each must pass `retake replay` first{why}")));
    }
    explorer.found.notes.extend(explorer.always.unread());
    explorer.found.notes.extend(menu::unused(&worker.config.explore.once, &bases));
    let mut probes: Vec<(usize, Probe)> = (1..).zip(menu::of(&bases, &worker.config, options)).collect();
    explorer.found.menu = probes.len();
    opinion::sort(&explorer.agent, &mut probes, options).await?;
    for (place, probe) in probes.iter().take(options.most.unwrap_or(usize::MAX)) {
        let (base, start) = (&bases[probe.base], Instant::now());
        let pass = explorer.play(base.scenario, &base.recording, Some((probe, &base.pass))).await;
        if let Some(failure) = pass.failure.as_ref().filter(|failure| failure.kind == FailureKind::Setup) {
            return Err(Error::Setup(failure.message.clone()));
        }
        explorer.report(*place, base, probe, &pass, start).await?;
    }
    Ok(())
}

impl Explorer<'_> {
    /// Plays a scenario as it was recorded, to learn what its pages hold and how the app answers.
    async fn rehearse<'s>(&mut self, scenario: &'s Scenario) -> Result<Base<'s>, Failure> {
        let (recording, start) = (replay::current(self.worker, scenario)?, Instant::now());
        if recording.steps.iter().any(writes) && !self.worker.may_repeat() {
            let why = "it writes to the app, and there is no `reset`; --allow-repeat explores it anyway";
            return Err(Failure::new(FailureKind::Refused, why));
        }
        let pass = self.play(scenario, &recording, None).await;
        if let Some(failure) = pass.failure {
            return Err(failure);
        }
        let base = Base { scenario, recording, pass };
        let reported = self.report(0, &base, &menu::as_recorded(scenario, &base.pass), &base.pass, start).await;
        reported.map_err(|error| Failure::new(FailureKind::Setup, error.to_string()))?;
        Ok(base)
    }

    async fn report(
        &mut self,
        menu: usize,
        base: &Base<'_>,
        probe: &Probe,
        pass: &Pass,
        start: Instant,
    ) -> Result<(), Error> {
        let config = &self.worker.config;
        let redact = |text: &str| config.secrets.redact(text);
        let Judged { response, bugs, doubt } = judge::judge(&base.pass, probe, pass);
        let judge = if self.options.judge { opinion::ask(&self.agent, probe, pass).await? } else { None };
        let (around, title, doubt) = (base.scenario.location(), redact(&probe.title), doubt.as_deref().map(redact));
        let mut findings = Vec::new();
        for bug in bugs {
            let all = &mut self.found.findings;
            findings.push(all.iter().position(|known| known.key == bug.key).unwrap_or_else(|| {
                let (message, scenario) =
                    (redact(&format!("{title} {}", bug.effect)), keep::scenario(base, probe, &bug, config));
                all.push(Finding { kind: bug.kind, message, around: around.clone(), key: bug.key, scenario });
                all.len() - 1
            }));
        }
        let mut scenario = Scenario { name: title.clone(), steps: Vec::new(), ..base.scenario.clone() };
        let mut outcome = Outcome {
            status: if response == Response::NotTried { Status::Skipped } else { Status::Passed },
            notes: [response.word().to_owned()].into_iter().chain(doubt.clone()).collect(),
            duration_ms: start.elapsed().as_millis() as u64,
            ..Outcome::default()
        };
        if let Some(finding) = findings.first().map(|&at| &self.found.findings[at]) {
            scenario.steps = finding.scenario.steps.clone();
            outcome.steps = vec![StepOutcome { status: Status::Passed, ..Default::default() }; scenario.steps.len()];
            outcome.steps.last_mut().into_iter().for_each(|last| last.status = Status::Failed);
            let failure =
                Failure { evidence: pass.evidence.clone(), ..Failure::new(FailureKind::Check, &finding.message) };
            (outcome.status, outcome.failure) = (Status::Failed, Some(failure));
        }
        let test = (scenario, outcome);
        let tried = Tried { menu, around, kind: probe.kind, probe: title, response, findings, doubt, judge, test };
        (self.tell)(&tried);
        self.found.probes.push(tried);
        Ok(())
    }
}

/// Whether it may change the app, as the user's own steps are taken to.
fn writes(step: &RecordedStep) -> bool {
    let is_the_users = step.by.is_some() && !step.is_own();
    is_the_users || step.actions.iter().any(|action| action.sends.is_some()) || step.parts.iter().any(writes)
}
