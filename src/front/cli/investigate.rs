//! `investigate`.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    thread,
};

use clap::ValueHint;

use super::{
    Result,
    args::{Project, Window},
    interruptible,
};
use crate::{
    plumbing::files,
    replay,
    report::{self, Stream, printable},
    runner::Exit,
    tools::investigate::{self, Console, Ending, Findings, Update, Verdict},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The feature file, with the scenario's line if it has several
    #[arg(value_name = "PATH[:LINE]", value_hint = ValueHint::FilePath)]
    location: String,
    /// Start with this instruction; more can be typed while it runs
    #[arg(long, value_name = "TEXT")]
    instruct: Vec<String>,
    /// With no `reset`, run the trials even though they write to the app
    #[arg(long)]
    allow_repeat: bool,
    /// Write the findings and every trial as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the HTML report and the minimal scenario here [default: .retake/investigation]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    #[command(flatten)]
    window: Window,
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let mut config = project.load()?;
    args.window.apply(&mut config);
    let scenario = investigate::select(&config, &args.location)?;
    let out = if args.json.as_deref().is_some_and(report::is_stdout) { Stream::Err } else { Stream::Out };
    out.line(printable(&config.secrets.redact(&format!("Investigating {}  {}", scenario.location(), scenario.name))));
    if io::stdin().is_terminal() {
        out.line(out.style().dim().apply_to("To steer, type a line such as: keep step 2; test without step 3 first"));
    }

    let console = Console::new(move |update| show(out, &update));
    for instruction in &args.instruct {
        console.instruct(instruction);
    }
    let typist = console.clone();
    thread::spawn(move || io::stdin().lines().map_while(io::Result::ok).all(|line| typist.instruct(&line)));

    let options = replay::Options { allow_repeat: args.allow_repeat, ..replay::Options::default() };
    interruptible(async |cancel| {
        let findings = investigate::run(&config, &options, &scenario, &console, &cancel).await;
        let findings = findings.map_err(|error| config.secrets.redact(&error.to_string()))?;
        conclude(out, &findings);
        if let Some(path) = &args.json {
            report::save_json(path, &findings)?;
        }
        let folder = match &args.report {
            Some(folder) => folder.clone(),
            None => files::scratch(&config.root)?.join("investigation"),
        };
        out.line("");
        for path in investigate::save(&findings, &folder)? {
            out.line(format_args!("wrote {}", path.strip_prefix(&config.root).unwrap_or(&path).display()));
        }
        Ok(if findings.verdict == Verdict::NotReproduced { Exit::Passed } else { Exit::Failed })
    })
}

fn show(out: Stream, update: &Update) {
    let style = out.style();
    match update {
        Update::TrialStarted { number, title, purpose } => {
            out.line(format_args!("\n{number}. {}\n  {}", printable(title), style.dim().apply_to(purpose)));
        }
        Update::TrialFinished { trial } => {
            let style = match trial.outcome {
                Ending::Passed => style.green(),
                Ending::Failed => style.red(),
                Ending::Unresolved => style.yellow(),
            };
            out.line(format_args!("  {}: {}", style.apply_to(trial.outcome.word()), printable(&trial.reason)));
        }
        Update::Instructed(answered) => {
            out.line(printable(&format!("\n> {}\n  {}", answered.instruction, answered.reply)))
        }
        Update::Progress { .. } => {}
    }
}

fn conclude(out: Stream, findings: &Findings) {
    let section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            out.line(format_args!("\n{}", out.style().bold().apply_to(printable(heading))));
            lines.iter().for_each(|line| out.line(printable(&format!("  {line}"))));
        }
    };
    section(&format!("Verdict: {}", findings.verdict.word()), vec![findings.summary.clone()]);
    let marked = |step: &String| format!("{} {step}", if findings.causal_steps.contains(step) { '*' } else { ' ' });
    let heading = if findings.causal_steps.is_empty() { "" } else { " (* without it, the claim holds)" };
    let steps = if findings.minimal_scenario.is_some() { &findings.needed_steps[..] } else { &[] };
    section(&format!("Needed steps{heading}"), steps.iter().map(marked).collect());

    let (equal, differing): (Vec<_>, Vec<_>) = findings.differences.iter().partition(|row| row.failing == row.passing);
    let mut lines = Vec::new();
    for row in differing {
        let ([failing, passing], mark) = (row.values(), if row.qualifies { '*' } else { ' ' });
        lines.push(format!("{mark} {}: {failing}, against {passing} in trial {}", row.field, row.control));
        lines.push(format!("    {}", row.reason));
    }
    if !equal.is_empty() {
        lines.push(format!("  {} equal in every control", report::count(equal.len(), "field")));
    }
    section(&format!("Fields of {} (* qualifies)", findings.request.as_deref().unwrap_or_default()), lines);
    section("Still unknown", findings.unknown.clone());
}
