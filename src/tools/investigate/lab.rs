//! Runs trials, keeps them so that none is run twice by accident, and takes instructions between them.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use super::{
    Console, Ending, Findings, Trial, Update,
    console::Answered,
    instruction::{self, Directive},
    interpret::Interpreter,
    search::Study,
    symptom::Symptom,
    trial::{self, Cue, Pass},
};
use crate::{
    agent::AgentContext,
    event::{Failure, FailureKind},
    page::{Act, Template},
    project::suite::{Scenario, Step},
    recording::{RecordedStep, Recording},
    replay::{NO_ERRORS, Worker, state},
    runner::{Error, tagged},
};

/// The most trials for one question.
const MOST_TRIALS: usize = 150;

/// Indexes into a scenario's steps.
pub(super) type Steps = BTreeSet<usize>;

/// Why the search cannot go on as it was.
pub(super) enum Halt {
    /// It must start again, with the evidence that still holds.
    Steered,
    /// It ends without an answer, for this reason.
    Short(String),
    Broken(Error),
}

/// A scenario under investigation, with the evidence about it.
#[derive(Default)]
pub(super) struct Question {
    pub scenario: Scenario,
    pub first: Option<Arc<Trial>>,
    pub symptom: Option<Symptom>,
    pub recorded: Vec<Option<RecordedStep>>,
    /// Short waits hid the failure, so trials wait as long as a replay does.
    pub patient: bool,
    /// The trials of each set of steps.
    pub runs: HashMap<Steps, Vec<Arc<Trial>>>,
}

pub(super) struct Lab<'a> {
    pub worker: &'a Worker,
    shared: &'a AgentContext,
    pub console: &'a Console,
    interpreter: Interpreter,
    recording: Option<Recording>,
    pub comparison: usize,
    pub question: Question,
    /// The steps that the owner wants in every trial.
    pub kept: Steps,
    /// The steps that the owner wants to see left out.
    pub wishes: Vec<Steps>,
    pub answered: Vec<Answered>,
    stopped: bool,
}

/// All that a step says, with its text on the first line.
pub(super) fn words(step: &Step) -> String {
    let cells = step.table.iter().flatten().flatten();
    std::iter::once(&step.text).chain(cells).chain(&step.doc_string).cloned().collect::<Vec<_>>().join("\n")
}

impl Question {
    /// The values that a step gave the app, each in quotes on a line. The rest of its words are no evidence.
    pub fn given_by(&self, at: usize) -> String {
        let parts = self.recorded[at].iter().flat_map(RecordedStep::with_parts);
        let values = parts.flat_map(|part| &part.actions).flat_map(|action| match &action.act {
            Act::Fill { with: text, .. } | Act::Type { head: text } => vec![text.source()],
            Act::Select { options, .. } => options.iter().map(Template::source).collect(),
            Act::Click { head } | Act::Check { head } => head.part.names.iter().map(Template::source).collect(),
            Act::Open { head } => {
                head.source().split(['?', '&']).filter_map(|pair| Some(pair.split_once('=')?.1)).collect()
            }
            _ => Vec::new(),
        });
        values.map(|value| format!("\"{value}\"\n")).collect()
    }
}

/// With steps left out, an action may rightly cause other writes than it did.
fn without_effects(mut step: RecordedStep) -> RecordedStep {
    step.actions.iter_mut().for_each(|action| (action.sends, action.tries) = (None, None));
    RecordedStep { parts: step.parts.into_iter().map(without_effects).collect(), ..step }
}

impl<'a> Lab<'a> {
    pub fn new(
        worker: &'a Worker,
        shared: &'a AgentContext,
        scenario: &Scenario,
        console: &'a Console,
    ) -> Result<Self, Error> {
        Ok(Self {
            worker,
            shared,
            console,
            interpreter: Interpreter::new(shared.deciders.metered()),
            recording: worker.store.load(scenario)?,
            comparison: 1,
            question: Question { scenario: scenario.clone(), ..Question::default() },
            kept: Steps::new(),
            wishes: Vec::new(),
            answered: Vec::new(),
            stopped: false,
        })
    }

    pub async fn investigate(mut self) -> Result<Findings, Error> {
        loop {
            let mut study = Study::default();
            match self.study(&mut study).await {
                Ok(()) => {}
                Err(Halt::Steered) => continue,
                Err(Halt::Short(reason)) => study.cut_short = Some(reason),
                Err(Halt::Broken(error)) => return Err(error),
            }
            if self.console.close_if_idle() {
                return Ok(Findings::new(&self, study));
            }
            self.listen();
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.worker.config.secrets.redact(text)
    }

    /// Steps as messages list them.
    pub fn name<'s>(&self, steps: impl IntoIterator<Item = &'s usize>) -> String {
        let texts = steps.into_iter().map(|&at| format!("`{}`", self.question.scenario.steps[at].text));
        self.redact(&texts.collect::<Vec<_>>().join(" and "))
    }

    /// The whole scenario, as it is recorded or as the agent reads it.
    pub async fn reproduce(&mut self) -> Result<Arc<Trial>, Halt> {
        if let Some(first) = &self.question.first {
            return Ok(first.clone());
        }
        let heading = self.announce("the whole scenario".into(), "shows whether it fails, and how".into())?;
        let scenario = &self.question.scenario;
        let known = self.recording.as_ref().map(|recording| recording.align(&scenario.steps)).unwrap_or_default();
        let cue = |index: usize| Cue { index, recorded: known.get(index).copied().flatten(), took: None };
        let cues: Vec<_> = (0..scenario.steps.len()).map(cue).collect();
        let Pass { mut trial, done, state, crashes } =
            trial::play(self.worker, self.shared, scenario, &cues, self.console).await;

        let recorded = cues.iter().map(|cue| done.get(cue.index).or(cue.recorded).cloned().map(without_effects));
        let recorded = recorded.collect();
        let current = self.recording.as_ref().filter(|recording| recording.staleness(scenario).is_none());
        let states = current.and_then(|recording| recording.state.as_ref()).zip(state.as_ref());
        if states.is_some_and(|(then, now)| !state::differences(then, now, &self.worker.config).is_empty()) {
            let message = "every step passed, but the app's state did not change as recorded";
            trial.failure.get_or_insert(Failure::new(FailureKind::Effect, message));
        }
        if let Some(crash) = crashes.first().filter(|_| tagged(scenario, NO_ERRORS)) {
            let message = format!("the scenario is tagged {NO_ERRORS}, and caused {crash}");
            trial.failure.get_or_insert(Failure::new(FailureKind::Check, message));
        }
        self.question.symptom = Symptom::of(&trial, scenario);
        self.question.recorded = recorded;
        let first = self.file(trial, heading).await?;
        Ok(self.question.first.insert(first).clone())
    }

    /// The trial of these steps. `run` is 0, or 1 for a second, identical one.
    pub async fn trial(&mut self, steps: &Steps, run: usize, purpose: &str) -> Result<Arc<Trial>, Halt> {
        if let Some(known) = self.question.runs.get(steps).and_then(|runs| runs.get(run)) {
            return Ok(known.clone());
        }
        let left_out: Steps = (0..steps.last().copied().unwrap_or(0)).filter(|at| !steps.contains(at)).collect();
        let heading = self.announce(self.title(steps), purpose.into())?;
        let question = &self.question;
        // The claim's own time was all spent failing.
        let took = |index: usize| {
            let seen = question.first.as_ref()?.steps.get(index).filter(|_| steps.last() != Some(&index))?;
            Some(Duration::from_millis(seen.duration_ms))
        };
        let cue = |&index: &usize| Cue {
            index,
            recorded: question.recorded[index].as_ref(),
            took: (!question.patient).then(|| took(index).unwrap_or_default()),
        };
        let cues: Vec<_> = steps.iter().map(cue).collect();
        let mut trial = trial::play(self.worker, self.shared, &question.scenario, &cues, self.console).await.trial;
        trial.left_out = left_out.iter().map(|&at| self.redact(&question.scenario.steps[at].text)).collect();
        let trial = self.file(trial, heading).await?;
        self.question.runs.entry(steps.clone()).or_default().push(trial.clone());
        Ok(trial)
    }

    /// Names a trial by how it differs from the closest that failed.
    fn title(&self, steps: &Steps) -> String {
        let firsts = self.question.runs.iter().filter_map(|(set, runs)| Some((set, runs.first()?)));
        let wider =
            firsts.filter(|(set, trial)| *set == steps || set.is_superset(steps) && trial.outcome == Ending::Failed);
        match wider.min_by_key(|(set, trial)| (set.len(), trial.number)) {
            Some((set, trial)) if set == steps => format!("trial {} again", trial.number),
            Some((set, trial)) => format!("trial {} without {}", trial.number, self.name(set.difference(steps))),
            None => "every step up to the claim".into(),
        }
    }

    /// Takes instructions, and then says what the next trial is for.
    fn announce(&mut self, title: String, purpose: String) -> Result<(String, String), Halt> {
        if self.listen() {
            return Err(Halt::Steered);
        }
        if self.stopped {
            return Err(Halt::Short("the investigation was stopped before it had an answer".into()));
        }
        let trials = self.console.trials();
        if trials.iter().filter(|trial| trial.comparison == self.comparison).count() >= MOST_TRIALS {
            return Err(Halt::Short(format!("{MOST_TRIALS} trials were not enough; shorten the scenario")));
        }
        let wrote = trials.iter().flat_map(|trial| &trial.requests).any(|sent| sent.writes)
            || self.question.recorded.iter().flatten().any(|step| step.by.is_some() && !step.is_own());
        if wrote && !self.worker.may_repeat() {
            let reason = "the scenario writes to the app and retake.yaml has no `reset`, so it was run only once; \
                add one, or pass --allow-repeat";
            return Err(Halt::Short(reason.into()));
        }
        self.console.tell(Update::TrialStarted {
            number: trials.len() + 1,
            title: title.clone(),
            purpose: purpose.clone(),
        });
        Ok((title, purpose))
    }

    async fn file(&mut self, mut trial: Trial, (title, purpose): (String, String)) -> Result<Arc<Trial>, Halt> {
        match (&self.question.symptom, &trial.failure) {
            (_, Some(failure)) if failure.kind == FailureKind::Setup => {
                return Err(Halt::Broken(Error::Setup(failure.message.clone())));
            }
            (Some(symptom), _) => symptom.judge(&mut trial),
            (None, Some(failure)) => trial.reason = failure.message.clone(),
            (None, None) => (trial.outcome, trial.reason) = (Ending::Passed, "every step passed".into()),
        }
        let (number, records) = (self.console.trials().len() + 1, self.interpreter.records(&trial).await);
        let trial = Arc::new(Trial { number, comparison: self.comparison, title, purpose, records, ..trial });
        self.console.file(trial.clone());
        Ok(trial)
    }

    /// Follows the instructions that wait. True if there were any.
    fn listen(&mut self) -> bool {
        let before = self.answered.len();
        while let Some(said) = self.console.next_instruction() {
            let claim = self.question.symptom.as_ref().map(|symptom| symptom.claim);
            let reply = match instruction::parse(&said, &self.question.scenario, claim) {
                Ok(directives) => directives.into_iter().map(|one| self.follow(one)).collect::<Vec<_>>().join("; "),
                Err(why) => format!("nothing was changed: {why}"),
            };
            let answered = Answered { instruction: self.redact(&said), reply: self.redact(&reply) };
            self.console.tell(Update::Instructed(answered.clone()));
            self.answered.push(answered);
        }
        self.answered.len() > before
    }

    fn follow(&mut self, directive: Directive) -> String {
        match directive {
            Directive::Keep(steps) if steps.is_empty() => "no step mentions that, so no trial varies it".into(),
            Directive::Keep(steps) => {
                self.kept.extend(&steps);
                format!("every trial from now on keeps {}", self.name(&steps))
            }
            Directive::Without(steps) => {
                self.kept.retain(|at| !steps.contains(at));
                self.wishes.push(steps.iter().copied().collect());
                format!("the next control leaves out {}", self.name(&steps))
            }
            Directive::Stop => {
                self.stopped = true;
                "no more trials are run".into()
            }
            Directive::Ask(scenario) => {
                self.comparison += usize::from(self.question.first.is_some());
                self.question = Question { scenario, ..Question::default() };
                format!("that changes the question, so comparison {} starts with no evidence", self.comparison)
            }
        }
    }
}
