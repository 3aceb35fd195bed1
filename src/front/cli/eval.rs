//! `eval`.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::{
    Result,
    args::{Project, stream_beside},
    interruptible,
};
use crate::{
    agent::scored::{CLAIM, LIKELY, SURE},
    decide::{self, Said},
    report::{self, Stream, printable},
    runner::{self, Exit, Fixtures},
    tools::{
        bench::{
            Bench, LeftOut, Row,
            app::{App, Leg, PAGES},
            judge::Outcome,
        },
        tour,
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder with one folder for each app; the default is in retake's repository
    #[arg(default_value = "benches/steps", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Also leave each voice out of the fit
    #[arg(long)]
    voices: bool,
    /// Also fit on no more than this many apps; give several for a learning curve
    #[arg(long, value_name = "N", value_delimiter = ',')]
    apps: Vec<usize>,
    /// Also fit on all the steps, and write the weights
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
    /// Also write each action's likeliest moves, for other models to be compared on
    #[arg(long, value_name = "FILE")]
    shortlists: Option<PathBuf>,
    /// Score nothing: walk the tour in the current folder, keep its pages there, and print them
    #[arg(long, exclusive = true)]
    capture: bool,
    /// List the harmful answers
    #[arg(long, short)]
    verbose: bool,
    /// Write the figures as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    if args.capture {
        return capture(project);
    }
    let (apps, stream) = (apps(&args.folder)?, stream_beside(&args.json));
    let bench = Bench::new(&apps);
    args.fit.as_ref().map(|file| std::fs::write(file, bench.weights())).transpose()?;
    args.shortlists.as_ref().map(|file| std::fs::write(file, bench.shortlists())).transpose()?;
    let ways = [usize::MAX].iter().chain(&args.apps).copied().map(LeftOut::Apps);
    let ways = ways.chain(args.voices.then_some(LeftOut::Voices));
    let mut tables = Vec::new();
    for way in ways {
        let title = match way {
            LeftOut::Voices => "voices left out".to_owned(),
            LeftOut::Apps(usize::MAX) => "apps left out".to_owned(),
            LeftOut::Apps(most) => format!("fit on {most} apps"),
        };
        let rows = bench.score(way, &[LIKELY, CLAIM, SURE]);
        show(stream, &title, &rows, args.verbose);
        tables.push(json!({ "title": title, "rows": rows }));
    }
    stream.line("A harmful answer is a wrong action, or a false claim that holds. A misread claim is true, and fails.");
    args.json.as_deref().map(|file| report::save_json(file, &json!({ "tables": tables }))).transpose()?;
    Ok(Exit::Passed)
}

fn apps(folder: &Path) -> Result<Vec<App>> {
    let missing = |cause: &dyn std::fmt::Display| {
        format!("{}: {cause}; run this in retake's repository, or name a folder of labelled steps", folder.display())
    };
    let entries = std::fs::read_dir(folder).map_err(|error| missing(&error))?;
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    if folders.is_empty() {
        return Err(missing(&"it has no apps").into());
    }
    Ok(folders.iter().map(|folder| App::read(folder)).collect::<std::result::Result<_, _>>()?)
}

fn show(stream: Stream, title: &str, rows: &[Row], verbose: bool) {
    let heading = format!("{title:18} steps  listed  threshold  right  passed  misread  harmful");
    stream.line(stream.style().bold().apply_to(heading));
    for Row { kind, threshold, steps, listed, outcomes, harmful } in rows {
        let count = |outcome| outcomes.get(&outcome).copied().unwrap_or(0);
        let (right, passed) = (count(Outcome::Right) + count(Outcome::Otherwise), count(Outcome::Passed));
        let (kind, misread) = (json!(kind).as_str().unwrap_or_default().replace('_', " "), count(Outcome::Misread));
        stream.line(format_args!(
            "  {kind:16}{steps:6}{listed:8}{threshold:11.2}{right:7}{passed:8}{misread:9}{:9}",
            harmful.len()
        ));
        harmful
            .iter()
            .filter(|_| verbose && *threshold == SURE)
            .for_each(|line| stream.line(format_args!("      {}", printable(line))));
    }
    stream.line("");
}

fn capture(project: &Project) -> Result {
    let config = project.load()?;
    let stops = Leg::read(&config.root)?;
    interruptible(async |cancel| {
        let fixtures = Fixtures::open(&config, &Default::default(), &cancel).await?;
        let walked = cancel.run_until_cancelled(Box::pin(tour::capture(fixtures.worker(), &stops))).await;
        fixtures.close().await;
        let (pages, result) = walked.ok_or(runner::Error::Interrupted)?;
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        serde_json::to_writer(&mut packed, &config.secrets.redact_json(json!(pages)))?;
        std::fs::write(config.root.join(PAGES), packed.finish()?)?;
        for one in &pages {
            let view = decide::view(&one.page, &Said::default(), None, None);
            let lines = format!("=== {} {}\n{view}", one.name, one.page.url);
            config.secrets.redact(&lines).lines().for_each(|line| Stream::Out.line(printable(line)));
        }
        result.map_err(|failure| config.secrets.redact(&failure.message))?;
        Ok(Exit::Passed)
    })
}
