//! `review`, `approve`, `reject`, `check` and `prune`. None needs a browser, a model, a secret or the app.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use console::{Term, style};
use indexmap::IndexSet;

use super::{Result, args::Project};
use crate::{
    front::review,
    project::suite::{self, Scenario, Selection},
    recording::{self, Standing, Store},
    report::{Stream, complain, count, printable, say},
    runner::{Exit, SKIP, tagged},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the proposals as a pull-request comment, and ask nothing
    #[arg(long)]
    markdown: bool,
    /// The address under which the project's folder is published, for links to pictures
    #[arg(long, value_name = "URL", requires = "markdown")]
    pictures_at: Option<url::Url>,
    /// Show the proposals, and ask nothing
    #[arg(long, conflicts_with = "markdown")]
    list: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct Which {
    /// Proposals, folders of them, or their recordings
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Every waiting proposal
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub(super) struct PruneArgs {
    /// List what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn review(args: &Args, project: &Project) -> Result {
    let store = Store::new(&project.load_without_secrets()?);
    let groups = review::groups(&store);
    if args.markdown || groups.is_empty() {
        Stream::Out.line(review::markdown(&groups, args.pictures_at.as_ref()).trim_end());
        return Ok(Exit::Passed);
    }
    let term = Term::stdout();
    let mut read = || match io::stdin().is_terminal() && term.is_term() {
        true => term.read_char().ok().map(String::from),
        false => io::stdin().lines().next()?.ok(),
    };
    let read: Option<&mut review::Read> = if args.list { None } else { Some(&mut read) };
    let verdicts = match review::ask(&groups, &mut io::stdout(), read) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Exit::Passed),
        other => other?,
    };
    let approved = approve_all(&project.load_without_secrets()?, &store, &verdicts.accepted);
    let rejected = tell("rejected", review::reject(&store, &verdicts.rejected));
    if !verdicts.skipped.is_empty() {
        say(format_args!("{} still waiting", count(verdicts.skipped.len(), "proposal")));
    }
    Ok(exit(approved && rejected))
}

pub(super) fn approve(which: &Which, project: &Project) -> Result {
    let config = project.load_without_secrets()?;
    let store = Store::new(&config);
    Ok(exit(approve_all(&config, &store, &which.proposals(&store)?)))
}

/// Returns whether all went well.
fn approve_all(config: &crate::project::config::Config, store: &Store, paths: &[PathBuf]) -> bool {
    let rewordings = review::rewordings(store, paths);
    let approved = tell("approved", review::approve(store, paths));
    let edits = review::reword(config, store, &rewordings);
    for edit in &edits {
        match edit {
            Ok(file) => say(format_args!("put the new label in {}", file.display())),
            Err(error) => complain(error),
        }
    }
    approved && edits.iter().all(std::result::Result::is_ok)
}

pub(super) fn reject(which: &Which, project: &Project) -> Result {
    let store = Store::new(&project.load_without_secrets()?);
    Ok(exit(tell("rejected", review::reject(&store, &which.proposals(&store)?))))
}

impl Which {
    fn proposals(&self, store: &Store) -> Result<Vec<PathBuf>> {
        let mut found: IndexSet<_> = if self.all { store.proposals().into_iter().collect() } else { IndexSet::new() };
        for path in &self.paths {
            found.extend(store.proposals_at(path).map_err(|error| format!("{error}; {}", error.next()))?);
        }
        if found.is_empty() {
            say(review::NONE_WAITING);
        }
        Ok(found.into_iter().collect())
    }
}

pub(super) fn check(project: &Project) -> Result {
    let (store, all) = whole_suite(project)?;
    let findings = store.survey(&all, |scenario| !tagged(scenario, SKIP));
    let mut problems = 0;
    for finding in &findings {
        let fails = finding.standing < Standing::Unverified;
        problems += usize::from(fails);
        let label = if fails { style("error:").red().bold() } else { style("note:").cyan().bold() };
        let text = format!("{}\n  --> {}\n  next: {}\n", finding.message, finding.place, finding.next);
        Stream::Out.line(format_args!("{label} {}", printable(&text)));
    }
    let verdict = if problems == 0 { "no problems".into() } else { count(problems, "problem") };
    say(format_args!("{} checked: {verdict}", count(all.len(), "scenario")));
    Ok(exit(problems == 0))
}

pub(super) fn prune(args: &PruneArgs, project: &Project) -> Result {
    let (store, all) = whole_suite(project)?;
    let results = store.prune(&all, args.dry_run)?;
    if results.is_empty() {
        say("No recording is orphaned.");
    }
    Ok(exit(tell(if args.dry_run { "would remove" } else { "removed" }, results)))
}

/// An empty suite is more likely a wrong folder than a reason to call every recording an orphan.
fn whole_suite(project: &Project) -> Result<(Store, Vec<Scenario>)> {
    let config = project.load_without_secrets()?;
    let all = suite::load(&config, &Selection::default())?;
    if all.is_empty() {
        return Err("the features folder has no scenarios; `retake init` writes an example".into());
    }
    Ok((Store::new(&config), all))
}

/// Prints what became of each file, and returns whether all went well.
fn tell(verb: &str, results: Vec<std::result::Result<PathBuf, recording::Error>>) -> bool {
    for result in &results {
        match result {
            Ok(path) => say(format_args!("{verb} {}", path.display())),
            Err(error) => complain(format_args!("{error}\n  next: {}", error.next())),
        }
    }
    results.iter().all(|result| result.is_ok())
}

fn exit(passed: bool) -> Exit {
    if passed { Exit::Passed } else { Exit::Failed }
}
