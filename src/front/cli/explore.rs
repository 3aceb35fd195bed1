//! `explore`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clap::ValueHint;
use serde_json::json;

use super::{
    Result,
    args::{Project, Select, Window, address, stream_beside},
    interruptible,
};
use crate::{
    agent::AgentContext,
    event::{Event, Mode},
    project::suite,
    recording::slug,
    replay,
    report::{self, HtmlReport, Junit, Reports, Stream, count, printable, seconds},
    runner::{self, Exit, Fixtures},
    tools::explore::{self, Exploration, Options, Order, Tried},
};

#[derive(clap::Args)]
#[group(id = "exploring")]
pub(super) struct Args {
    /// Explore the app at this address instead of `base_url`
    #[arg(long, value_name = "URL", value_parser = address, value_hint = ValueHint::Url)]
    url: Option<String>,
    /// The order of the probes: `menu` (repeats and broken rules first), `decider` or `random`
    #[arg(long, value_enum, default_value_t, hide_possible_values = true)]
    order: Order,
    /// For --order random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this many probes
    #[arg(long, value_name = "N")]
    max_probes: Option<usize>,
    /// Leave the browser's validation of forms on, so that the values it rejects never reach the app
    #[arg(long)]
    trust_browser: bool,
    /// Show a model's opinion of each probe; it fails and clears nothing
    #[arg(long)]
    judge: bool,
    /// With no `reset`, explore scenarios that write to the app
    #[arg(long)]
    allow_repeat: bool,
    /// Probes share the app's reset, so they run one at a time whatever this says
    #[arg(long, short, value_name = "N", hide = true)]
    jobs: Option<NonZeroUsize>,
    /// Write each finding as a scenario in this folder
    #[arg(long, value_name = "FOLDER", default_value = "findings", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// Write the findings and the probes as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write each probe as a JUnit test case
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML report in this folder
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    window: Window,
}

pub(super) fn run(args: Args, project: &Project) -> Result {
    let (stream, start) = (stream_beside(args.json.iter().chain(&args.junit)), Instant::now());
    let mut found = Exploration::default();
    let ended = explore(&args, project, stream, &mut found);
    let duration_ms = start.elapsed().as_millis() as u64;
    let files = found.findings.iter().map(|finding| keep(&args.out, finding)).collect::<Result<Vec<_>>>()?;
    if !found.probes.is_empty() {
        summarise(stream, &found, &files, duration_ms);
    }
    let error = ended.as_ref().err().map(ToString::to_string);
    if let Some(file) = &args.json {
        let mut findings = json!(found.findings);
        files.iter().enumerate().for_each(|(at, file)| findings[at]["file"] = json!(file));
        let Exploration { probes, notes, menu, .. } = &found;
        let all = json!({ "findings": findings, "menu": menu, "probes": probes, "notes": notes, "error": error });
        report::save_json(file, &all)?;
    }
    let reports = Reports::default().with(args.junit.map(Junit)).with(args.report.map(HtmlReport::new));
    let scenarios = found.probes.iter().map(|tried| tried.test.0.info()).collect();
    reports.send(Event::RunStarted { mode: Mode::Replay, scenarios });
    found.notes.into_iter().for_each(|message| reports.send(Event::Note { message }));
    for (id, tried) in found.probes.into_iter().enumerate() {
        reports.send(Event::ScenarioFinished { id, outcome: Arc::new(tried.test.1) });
    }
    reports.send(Event::RunFinished { duration_ms, error });
    reports.finish()?;
    ended.map(|exit| if exit == Exit::Passed && !files.is_empty() { Exit::Failed } else { exit })
}

fn explore(args: &Args, project: &Project, stream: Stream, found: &mut Exploration) -> Result {
    let mut config = project.load_against(args.url.as_deref())?;
    args.window.apply(&mut config);
    let scenarios = args.select.load_some(&config)?;
    let &Args { order, seed, max_probes: most, trust_browser, judge, allow_repeat, .. } = args;
    let options = Options { order, seed, most, trust_browser, judge };
    let engine = replay::Options { allow_repeat, screenshots: args.report.is_some(), ..Default::default() };
    interruptible(async |cancel| {
        let shared = AgentContext::blank(&config)?;
        let fixtures = Fixtures::open(&config, &engine, &cancel).await?;
        stream.line(stream.style().bold().apply_to(format!("Exploring around {}", count(scenarios.len(), "scenario"))));
        let tell = |tried: &Tried| show(stream, tried);
        let work = explore::explore(fixtures.worker(), &shared, &scenarios, &options, found, &tell);
        let ended = cancel.run_until_cancelled(Box::pin(work)).await;
        fixtures.close().await;
        ended.unwrap_or(Err(runner::Error::Interrupted))?;
        Ok(Exit::Passed)
    })
}

/// Writes a finding's scenario beside, and never over, a different one.
fn keep(folder: &Path, finding: &explore::Finding) -> Result<PathBuf> {
    let (name, text) = (slug(&finding.scenario.name), suite::write(&finding.scenario));
    let numbered =
        |n: usize| folder.join(if n == 1 { format!("{name}.feature") } else { format!("{name}-{n}.feature") });
    let is_free = |file: &PathBuf| std::fs::read(file).map_or(true, |old| old == text.as_bytes());
    let file = (1..).map(numbered).find(is_free).unwrap_or_default();
    report::save(&file, text.as_bytes())?;
    Ok(file)
}

fn show(stream: Stream, tried: &Tried) {
    let (word, style) = match (tried.findings.is_empty(), &tried.doubt) {
        (false, _) => ("found", stream.style().red().bold()),
        (_, Some(_)) => ("doubtful", stream.style().yellow().bold()),
        _ => (tried.response.word(), stream.style().green()),
    };
    let opinion = tried.judge.as_ref().map(|opinion| {
        format!("  model: {}, margin {:.2}", if opinion.bug { "a bug" } else { "no bug" }, opinion.margin)
    });
    let aside = stream.style().dim().apply_to(printable(&format!("{}{}", tried.around, opinion.unwrap_or_default())));
    stream.line(format_args!("{:>9}  {}  {aside}", style.apply_to(word), printable(&tried.probe)));
    tried.doubt.iter().for_each(|doubt| stream.line(printable(&format!("{:11}{doubt}", ""))));
}

fn summarise(stream: Stream, found: &Exploration, files: &[PathBuf], duration_ms: u64) {
    for (finding, file) in found.findings.iter().zip(files) {
        let label = stream.style().red().bold().apply_to("finding:");
        let text = format!("{}\n  --> {}\n  around: {}", finding.message, file.display(), finding.around);
        stream.line(format_args!("\n{label} {}", printable(&text)));
    }
    stream.line("");
    for note in &found.notes {
        stream.line(format_args!("{} {}", stream.style().yellow().apply_to("note:"), printable(note)));
    }
    let tried = found.probes.iter().filter(|tried| tried.menu > 0).count();
    let (findings, menu) = (count(files.len(), "finding"), count(found.menu, "probe"));
    stream.line(format_args!("{findings} from {tried} of {menu} in {}", seconds(duration_ms)));
    if !files.is_empty() {
        stream.line("To keep a finding, move its file to the features folder. It fails until the app is fixed.");
    }
}
