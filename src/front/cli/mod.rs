//! Arguments and exit codes. Each family of commands has a file of its own.

mod agent;
mod args;
mod describe;
mod doctor;
mod eval;
mod explore;
mod export;
mod first_person;
mod init;
mod investigate;
mod keyboard;
mod labels;
mod list;
mod merge;
mod probe;
mod review;
mod run;
mod task;
mod ui;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio_util::sync::CancellationToken;

use crate::{
    event::Mode,
    report::complain,
    runner::{self, Exit},
};
use args::Project;

/// An error is printed, and means that retake could not run.
type Result<T = Exit> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Records Gherkin scenarios once in a real browser, then replays them with no step code and no model
#[derive(Parser)]
#[command(name = "retake", version, after_help = "New here? `retake init` writes a small project to try.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    project: Project,
}

#[derive(Subcommand)]
enum Command {
    /// Write a configuration and a first feature in this folder
    Init(init::Args),
    /// Record new and edited scenarios, and replay the rest
    Record(run::RecordArgs),
    /// Replay the recordings, with no model
    Replay(run::Args),
    /// Propose fixes for recordings that no longer replay
    Heal(run::HealArgs),
    /// Show each proposed change, and accept, reject or skip it
    Review(review::Args),
    /// Put proposals in their recordings' place
    Approve(review::Which),
    /// Delete proposals
    Reject(review::Which),
    /// Serve a dashboard to run, watch, heal and review scenarios
    Ui(ui::Args),
    /// Let a coding agent record and heal from a shell, one turn at a time
    #[command(subcommand)]
    Agent(agent::Call),
    /// Serve the same calls to a coding agent over MCP
    Mcp,
    /// List scenarios, with no app or browser
    List(list::Args),
    /// Fail on waiting proposals, and on missing, stale or orphaned recordings
    Check,
    /// Remove the recordings that no scenario uses
    Prune(review::PruneArgs),
    /// Write the recordings as Playwright tests, which run without retake
    Export(export::Args),
    /// Join the --json results of several shards into one set of reports
    Merge(merge::Args),
    /// Check the configuration, the features, the browser, the app and the models
    Doctor,
    /// Carry out one goal, and give a receipt for the values that it was asked to use
    Run(task::Args),
    /// See how plainly a page leads a newcomer to a goal, and what stands in the way
    Probe(probe::Args),
    /// Look for bugs around recorded scenarios, with awkward values and repeats
    Explore(explore::Args),
    /// Narrow a failing scenario down to a few steps and one request field
    Investigate(investigate::Args),
    /// Show which controls of a page the guard takes to be safe, hard to undo or destructive
    Labels(labels::Args),
    /// Score the decider that needs no key on labelled steps, or fit it
    Eval(eval::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of retake.yaml
    Schema,
}

pub(crate) fn main() -> ExitCode {
    let Cli { command, project } = Cli::parse();
    if let Err(error) = crate::plumbing::log::start() {
        complain(error);
        return Exit::CouldNotRun.into();
    }
    let ended = match command {
        Command::Init(args) => init::run(&args, project.base_url.as_deref()),
        Command::Record(args) => run::record(args, &project),
        Command::Replay(args) => run::run(args.plan(Mode::Replay), &project),
        Command::Heal(args) => run::heal(args, &project),
        Command::Ui(args) => interruptible(async |cancel| ui::run(&args, &project, &cancel).await),
        Command::Agent(call) => agent::run(call, &project),
        Command::Mcp => agent::serve(&project),
        Command::Run(args) => task::run(args, &project),
        Command::Probe(args) => probe::run(&args, &project),
        Command::Explore(args) => explore::run(args, &project),
        Command::Labels(args) => labels::run(&args, &project),
        Command::Review(args) => review::review(&args, &project),
        Command::Approve(which) => review::approve(&which, &project),
        Command::Reject(which) => review::reject(&which, &project),
        Command::Check => review::check(&project),
        Command::Prune(args) => review::prune(&args, &project),
        Command::Investigate(args) => investigate::run(&args, &project),
        Command::List(args) => list::run(&args, &project),
        Command::Export(args) => export::run(&args, &project),
        Command::Merge(args) => merge::run(&args),
        Command::Doctor => interruptible(async |cancel| doctor::run(&project, &cancel).await),
        Command::Eval(args) => eval::run(&args, &project),
        Command::Completions { shell } => describe::completions(shell),
        Command::Schema => describe::schema(),
    };
    let exit = ended.unwrap_or_else(|error| {
        complain(error);
        Exit::CouldNotRun
    });
    exit.into()
}

/// Runs an asynchronous command. The first Ctrl-C cancels its token, and the second drops it.
fn interruptible(command: impl AsyncFnOnce(CancellationToken) -> Result) -> Result {
    let command = async |cancel: CancellationToken| {
        let ended = command(cancel.clone()).await;
        if ended.is_err() && cancel.is_cancelled() { Ok(Exit::Interrupted) } else { ended }
    };
    runner::block_on(command)?.unwrap_or(Ok(Exit::Interrupted))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
