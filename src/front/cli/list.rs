//! `list`.

use std::{fmt::Write, path::PathBuf};

use super::{
    Result,
    args::{Project, Select, project_above},
};
use crate::{
    event::ScenarioInfo,
    report::{self, count, say},
    runner::{self, Exit},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write the scenarios and their steps as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show the steps too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    select: Select,
}

#[derive(serde::Serialize)]
struct Listing {
    scenarios: Vec<ScenarioInfo>,
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let config = project.load_offline()?;
    let scenarios = args.select.load(&config)?.iter().map(|scenario| runner::info(scenario, &config)).collect();
    let listing = Listing { scenarios };
    if let Some(path) = &args.json {
        report::save_json(path, &listing)?;
        if report::is_stdout(path) {
            return Ok(Exit::Passed);
        }
    }
    let mut text = String::new();
    for scenario in &listing.scenarios {
        let line = format!("{}:{}  {}  {}", scenario.feature, scenario.line, scenario.name, scenario.tags.join(" "));
        writeln!(text, "{}", line.trim_end())?;
        for step in scenario.steps.iter().filter(|_| args.verbose) {
            writeln!(text, "    {} {}", step.keyword, step.text)?;
        }
    }
    say(text + &count(listing.scenarios.len(), "scenario"));
    if let Some(advice) = project_above(&config.root).filter(|_| listing.scenarios.is_empty()) {
        say(format_args!("note: {advice}"));
    }
    Ok(Exit::Passed)
}
