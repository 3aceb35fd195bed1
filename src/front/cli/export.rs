//! `export`.

use std::path::PathBuf;

use super::{
    Result,
    args::{Project, Select},
};
use crate::{
    front::export,
    project::suite::{self, Selection},
    recording::Store,
    report::{complain, count, say},
    runner::Exit,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write a Playwright project in this folder
    #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    playwright: PathBuf,
    #[command(flatten)]
    select: Select,
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let config = project.load_without_secrets()?;
    let (scenarios, store) = (args.select.load_some(&config)?, Store::new(&config));
    store.carry_over(&suite::load(&config, &Selection::default())?, false)?;
    let incomplete = export::playwright(&config, &store, &scenarios, &args.playwright)?;
    for (scenario, gaps) in &incomplete {
        gaps.iter().for_each(|gap| complain(format_args!("not exported: {gap}\n  --> {}", scenario.location())));
    }
    let folder = args.playwright.display().to_string();
    say(format_args!("wrote {} to {folder}", count(scenarios.len(), "test")));
    if !incomplete.is_empty() {
        say(format_args!("{} will fail until you write what is missing", count(incomplete.len(), "test")));
    }
    say("\nNext:\n  npm install --save-dev @playwright/test\n  npx playwright install chromium    or set CHROME");
    say(format_args!("  npx playwright test --config {}", shell_words::quote(&folder)));
    Ok(if incomplete.is_empty() { Exit::Passed } else { Exit::Failed })
}
