//! `cargo test`: each scenario is a test, run through `cucumber`.

mod arguments;
mod page;
mod stages;
mod steps;

use std::{
    collections::{HashMap, HashSet},
    env,
    error::Error,
    ffi::OsString,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, Mutex, PoisonError, mpsc},
};

use cucumber::{World, step::Collection};
use libtest_mimic::{Completion, Failed, Trial};
pub use page::{Page, PageError};

use crate::{
    event::Mode,
    project::{
        config::{Config, Overrides, browser},
        suite::{self, Scenario, Selection},
    },
    replay::StepCode,
    report::{Stream, complain, printable},
    runner::{self, Exit, Options, Run},
};
use stages::Verdict;

type MakeCode = Box<dyn FnOnce() -> Rc<dyn StepCode> + Send>;

/// Runs a project's scenarios as the tests of a `harness = false` test target.
///
/// ```no_run
/// use cucumber::{World, when};
/// use retake::{Page, PageError};
///
/// #[derive(Debug, Default, World)]
/// struct Visit;
///
/// #[when(expr = "I search for {string}")]
/// async fn search(_: &mut Visit, words: String) -> Result<(), PageError> {
///     let page = Page::current();
///     page.fill(r#"searchbox "Search""#, &words).await?;
///     page.click(r#"button "Go""#).await
/// }
///
/// fn main() {
///     retake::Tests::new().steps(Visit::collection()).run()
/// }
/// ```
#[derive(Default)]
#[must_use = "no test runs until `run` is called"]
pub struct Tests {
    folder: PathBuf,
    base_url: Option<String>,
    args: Option<Vec<OsString>>,
    code: Option<MakeCode>,
}

impl Tests {
    /// The scenarios of the project in the current folder, which under Cargo is the package's.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for `retake.yaml` in this folder instead.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Runs against this address, such as that of a server which the test has just started.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Takes libtest's arguments from here, not from the command line. The first is the program's name.
    pub fn args(self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { args: Some(args.into_iter().map(Into::into).collect()), ..self }
    }

    /// Lets these step definitions carry out the steps that they match. Each run of a scenario has a new `W`.
    pub fn steps<W: World>(self, steps: Collection<W>) -> Self {
        Self { code: Some(Box::new(move || Rc::new(steps::Definitions::new(steps)))), ..self }
    }

    /// Replays, or does what the variable `RETAKE` says (`record` or `heal`), and ends the process.
    pub fn run(self) -> ! {
        let exit = self.try_run().unwrap_or_else(|error| {
            complain(error);
            Exit::CouldNotRun
        });
        std::process::exit(exit as i32)
    }

    fn try_run(self) -> Result<Exit, Box<dyn Error>> {
        crate::plumbing::log::start()?;
        let (mut args, filters) = arguments::parse(self.args.unwrap_or_else(|| env::args_os().collect()));
        let mode = mode(&env::var("RETAKE").unwrap_or_default())?;
        let overrides = Overrides { profile: None, base_url: self.base_url };
        let folder = env::current_dir()?.join(self.folder);
        let config = Config::load_offline(&folder, &overrides)?;
        let tags = env::var("RETAKE_TAGS").ok().filter(|tags| !tags.trim().is_empty());
        let scenarios = suite::load(&config, &Selection { tags, ..Selection::default() })?;

        // The executor shares one browser between scenarios, so it runs on a thread of its own, and
        // each of libtest's trials only waits for its verdict.
        let (verdicts, received) = mpsc::channel();
        let inbox = Arc::new(Mutex::new(Inbox { received, early: HashMap::new(), ended: None, notes: Vec::new() }));
        let (mut trials, mut chosen) = (Vec::new(), Vec::new());
        let names = names(&scenarios, &config);
        arguments::keep_matching(&mut args, &filters, &names);
        for (name, scenario) in names.into_iter().zip(scenarios) {
            let (inbox, location) = (inbox.clone(), scenario.location());
            let wait = move || inbox.lock().unwrap_or_else(PoisonError::into_inner).wait_for(&location);
            let trial = Trial::ignorable_test(name, wait).with_ignored_flag(runner::tagged(&scenario, runner::SKIP));
            if !(args.list || args.is_filtered_out(&trial) || args.is_ignored(&trial)) {
                chosen.push(scenario);
            }
            trials.push(trial);
        }

        // Only a test that runs needs its secrets: `--list`, or a filter meant for other tests, does not.
        let mut config = if chosen.is_empty() { config } else { Config::load(&folder, &overrides)? };
        config.browser.choose(browser::Name::from_environment()?);
        let config = Arc::new(config);
        let jobs = args.test_threads.replace(1).and_then(NonZeroUsize::new).filter(|_| config.prefers_parallel());
        let options = Options { mode, jobs, include_skipped: true, ..Options::default() };
        let execute = move || {
            let run = Run { code: self.code.map(|make| make()), ..Run::new(config, chosen, options) };
            runner::block_on(async |cancel| stages::run(run, verdicts, cancel).await)
        };
        let executor = runner::spawn(execute)?;
        let conclusion = libtest_mimic::run(&args, trials);
        let exit = executor.join().map_err(|_| "retake itself crashed")??.unwrap_or(Exit::Interrupted);

        let mut inbox = inbox.lock().unwrap_or_else(PoisonError::into_inner);
        while inbox.receive() {}
        inbox.notes.iter().for_each(|note| Stream::Err.line(printable(note)));
        Ok(if exit == Exit::Passed && conclusion.has_failed() { Exit::Failed } else { exit })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("RETAKE is {0:?}, and must be record, replay or heal")]
struct UnknownMode(String);

fn mode(word: &str) -> Result<Mode, UnknownMode> {
    match word.trim().to_lowercase().as_str() {
        "" | "replay" => Ok(Mode::Replay),
        "record" => Ok(Mode::Record),
        "heal" => Ok(Mode::Heal),
        _ => Err(UnknownMode(word.into())),
    }
}

/// `folder::file::Scenario name`, numbered where two would be the same.
fn names(scenarios: &[Scenario], config: &Config) -> Vec<String> {
    let mut taken = HashSet::new();
    let features = config.root.join(&config.folders.features);
    let name = |scenario: &Scenario| {
        let file = config.root.join(&scenario.feature).with_extension("");
        let module = file.strip_prefix(&features).unwrap_or(Path::new(&scenario.feature)).to_string_lossy();
        let plain = format!("{}::{}", module.replace(['/', '\\'], "::"), config.secrets.redact(&scenario.name));
        let plain = printable(plain.trim_end());
        let mut numbered = std::iter::once(plain.clone()).chain((2..).map(|n| format!("{plain} ({n})")));
        numbered.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    scenarios.iter().map(name).collect()
}

/// Verdicts arrive as scenarios finish, which need not be in the order of the tests.
struct Inbox {
    received: mpsc::Receiver<Verdict>,
    early: HashMap<String, Option<String>>,
    /// Why the run ended early, until a test has said so.
    ended: Option<String>,
    notes: Vec<String>,
}

impl Inbox {
    /// False once the run is over.
    fn receive(&mut self) -> bool {
        match self.received.recv() {
            Ok(Verdict::Finished { location, failure }) => drop(self.early.insert(location, failure)),
            Ok(Verdict::Note(note)) => self.notes.push(note),
            Ok(Verdict::Ended(error)) => self.ended = Some(error),
            Err(mpsc::RecvError) => return false,
        }
        true
    }

    fn wait_for(&mut self, location: &str) -> Result<Completion, Failed> {
        while !self.early.contains_key(location) && self.receive() {}
        match self.early.remove(location).or_else(|| self.ended.take().map(Some)) {
            Some(None) => Ok(Completion::Completed),
            Some(Some(failure)) => Err(printable(&format!("error: {failure}")).into()),
            None => Ok(Completion::ignored_with("the run ended first")),
        }
    }
}
