//! `cucumber`'s three stages: a parser over the suite, a runner over the executor, and a writer of verdicts.

use std::{
    cell::Cell,
    collections::HashMap,
    convert::Infallible,
    path::PathBuf,
    rc::Rc,
    sync::{Arc, mpsc},
};

use cucumber::{
    Cucumber,
    cli::Empty,
    event::{self as theirs, HookType, RetryableScenario, Source},
    gherkin::{self, LineCol, Span, StepType},
    parser,
};
use futures::{
    FutureExt, Stream, StreamExt, channel,
    stream::{self, LocalBoxStream},
};
use tokio_util::sync::CancellationToken;

use crate::{
    event::{Event, Outcome, Status},
    project::suite::{Scenario, Step, StepKind},
    report::Entry,
    runner::{self, Exit, Run},
};

pub(super) enum Verdict {
    Finished {
        location: String,
        failure: Option<String>,
    },
    Note(String),
    /// Why the run could not go on.
    Ended(String),
}

/// Users' worlds live inside a scenario's passes, so `cucumber` is given an empty one.
struct NoWorld;

impl cucumber::World for NoWorld {
    type Error = Infallible;

    async fn new() -> Result<Self, Infallible> {
        Ok(Self)
    }
}

type CucumberEvent = parser::Result<cucumber::Event<theirs::Cucumber<NoWorld>>>;

pub(super) async fn run(mut run: Run, verdicts: mpsc::Sender<Verdict>, cancel: CancellationToken) -> Exit {
    let scenarios: Rc<[Scenario]> = std::mem::take(&mut run.scenarios).into();
    let root = run.config.root.clone();
    let exit = Rc::new(Cell::new(Exit::CouldNotRun));
    let runner = Runner { run, suite: scenarios.clone(), cancel, exit: exit.clone(), verdicts: verdicts.clone() };
    Cucumber::<_, _, _, _, _, Empty>::custom(Parser(scenarios), runner, Writer { verdicts, failures: HashMap::new() })
        .with_default_cli()
        .run(root)
        .await;
    exit.get()
}

/// `suite` has read the files, since the `gherkin` crate misreads some valid ones.
struct Parser(Rc<[Scenario]>);

impl cucumber::Parser<PathBuf> for Parser {
    type Cli = Empty;
    type Output = stream::Iter<std::vec::IntoIter<parser::Result<gherkin::Feature>>>;

    fn parse(self, _: PathBuf, _: Empty) -> Self::Output {
        let features = self.0.chunk_by(|a, b| a.feature == b.feature).map(|scenarios| {
            let feature = gherkin::Feature::builder().keyword("Feature".into()).name(scenarios[0].feature_name.clone());
            let path = Some(scenarios[0].feature.clone().into());
            Ok(feature.path(path).scenarios(scenarios.iter().map(gherkin_scenario).collect()).build())
        });
        stream::iter(features.collect::<Vec<_>>())
    }
}

fn gherkin_scenario(scenario: &Scenario) -> gherkin::Scenario {
    gherkin::Scenario::builder()
        .keyword("Scenario".into())
        .name(scenario.name.clone())
        .steps(scenario.steps.iter().map(gherkin_step).collect())
        .tags(scenario.tags.iter().map(|tag| tag.trim_start_matches('@').into()).collect())
        .position(LineCol { line: scenario.line, col: 1 })
        .build()
}

pub(super) fn gherkin_step(step: &Step) -> gherkin::Step {
    let position = LineCol { line: step.line, col: 1 };
    gherkin::Step {
        keyword: format!("{} ", step.keyword),
        ty: match step.kind {
            StepKind::Context | StepKind::Unknown => StepType::Given,
            StepKind::Action => StepType::When,
            StepKind::Outcome => StepType::Then,
        },
        value: step.text.clone(),
        docstring: step.doc_string.clone(),
        table: step.table.clone().map(|rows| gherkin::Table { rows, span: Span::default(), position }),
        span: Span::default(),
        position,
    }
}

fn location(feature: &gherkin::Feature, scenario: &gherkin::Scenario) -> String {
    format!("{}:{}", feature.path.clone().unwrap_or_default().display(), scenario.position.line)
}

struct Runner {
    run: Run,
    suite: Rc<[Scenario]>,
    cancel: CancellationToken,
    exit: Rc<Cell<Exit>>,
    /// For what concerns the whole run, which `cucumber` has no event for.
    verdicts: mpsc::Sender<Verdict>,
}

impl cucumber::Runner<NoWorld> for Runner {
    type Cli = Empty;
    type EventStream = LocalBoxStream<'static, CucumberEvent>;

    fn run<S: Stream<Item = parser::Result<gherkin::Feature>> + 'static>(
        self,
        features: S,
        _: Empty,
    ) -> Self::EventStream {
        let features = features.filter_map(async |feature| feature.ok().map(Source::new)).collect();
        let events = features.map(|features| self.events(features)).flatten_stream();
        events.map(|event| Ok(cucumber::Event::new(event))).boxed_local()
    }
}

impl Runner {
    fn events(self, features: Vec<Source<gherkin::Feature>>) -> impl Stream<Item = theirs::Cucumber<NoWorld>> {
        let Self { mut run, suite, cancel, exit, verdicts } = self;
        let by_location: HashMap<_, _> = suite.iter().map(|scenario| (scenario.location(), scenario)).collect();
        let mut sources = Vec::new();
        for feature in &features {
            for source in &feature.scenarios {
                let Some(&scenario) = by_location.get(&location(feature, source)) else { continue };
                sources.push((feature.clone(), Source::new(source.clone()), runner::info(scenario, &run.config)));
                run.scenarios.push(scenario.clone());
            }
        }

        let (sender, events) = channel::mpsc::unbounded();
        let sink = Arc::new(move |event| drop(sender.unbounded_send(event)));
        let executing = async move { exit.set(run.execute(sink, &cancel).await) };
        let translated = events.flat_map(move |event| {
            let mut out = Vec::new();
            match event {
                Event::RunStarted { .. } => {
                    out.push(theirs::Cucumber::Started);
                    out.extend(features.iter().cloned().map(theirs::Cucumber::feature_started));
                }
                Event::ScenarioFinished { id, outcome } if outcome.status != Status::Skipped => {
                    let (feature, scenario, info) = &sources[id];
                    let entry = Entry { info: info.clone(), outcome: Outcome::clone(&outcome), reached: true };
                    out.extend(scenario_events(&entry).map(|event| {
                        let event =
                            theirs::Feature::Scenario(scenario.clone(), RetryableScenario { event, retries: None });
                        theirs::Cucumber::Feature(feature.clone(), event)
                    }));
                }
                Event::Note { message } => drop(verdicts.send(Verdict::Note(format!("note: {message}")))),
                Event::RunFinished { error, .. } => {
                    error.into_iter().for_each(|error| drop(verdicts.send(Verdict::Ended(error))));
                    out.extend(features.iter().cloned().map(theirs::Cucumber::feature_finished));
                    out.push(theirs::Cucumber::Finished);
                }
                _ => {}
            }
            stream::iter(out)
        });
        stream::select(executing.into_stream().filter_map(async |()| None), translated)
    }
}

/// Told once the scenario is over, because recording and retries pass through its steps several times.
fn scenario_events(entry: &Entry) -> impl Iterator<Item = theirs::Scenario<NoWorld>> {
    let mut events = vec![theirs::Scenario::Started];
    events.extend(entry.outcome.notes.iter().map(|note| theirs::Scenario::Log(format!("note: {note}"))));
    match entry.outcome.status {
        Status::Failed => events.push(theirs::Scenario::hook_failed(HookType::After, None, Arc::new(entry.message()))),
        Status::Proposed => events.push(theirs::Scenario::Log(format!("proposal: {}", entry.message()))),
        Status::Passed | Status::Skipped => {}
    }
    events.into_iter().chain([theirs::Scenario::Finished])
}

struct Writer {
    verdicts: mpsc::Sender<Verdict>,
    failures: HashMap<String, String>,
}

impl cucumber::Writer<NoWorld> for Writer {
    type Cli = Empty;

    async fn handle_event(&mut self, event: CucumberEvent, _: &Empty) {
        let Ok(theirs::Cucumber::Feature(feature, theirs::Feature::Scenario(scenario, event))) =
            event.map(cucumber::Event::into_inner)
        else {
            return;
        };
        let location = location(&feature, &scenario);
        let verdict = match event.event {
            theirs::Scenario::Hook(_, theirs::Hook::Failed(_, info)) => {
                self.failures.insert(location, info.downcast_ref::<String>().cloned().unwrap_or_default());
                return;
            }
            theirs::Scenario::Log(text) => Verdict::Note(format!("{location}: {text}")),
            theirs::Scenario::Finished => Verdict::Finished { failure: self.failures.remove(&location), location },
            _ => return,
        };
        let _ = self.verdicts.send(verdict);
    }
}

/// Verdicts are matched by location, so the order of events does not matter.
impl cucumber::writer::Normalized for Writer {}
