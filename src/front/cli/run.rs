//! `record`, `replay` and `heal`.

use std::{num::NonZeroUsize, rc::Rc, sync::Arc};

use super::{
    Result,
    agent::mailbox::Mailbox,
    args::{Output, Project, Select, Window, from_one},
    interruptible,
    keyboard::Keyboard,
};
use crate::{
    agent::Asker,
    event::{Event, Mode},
    runner::{Exit, Options, Run},
};

#[derive(clap::Args)]
#[group(id = "running")]
pub(super) struct Args {
    /// Run this many scenarios at once [default: 1, or more if retake.yaml keeps them apart]
    #[arg(long, short, value_name = "N", value_parser = from_one)]
    jobs: Option<NonZeroUsize>,
    /// Start no more scenarios after one has failed
    #[arg(long)]
    fail_fast: bool,
    /// Try a failed scenario again up to N times; one that then passes is flaky
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    retries: usize,
    /// Run each scenario N times; it fails if any run does
    #[arg(long, value_name = "N", value_parser = from_one)]
    repeat: Option<NonZeroUsize>,
    /// Count a flaky scenario as failed
    #[arg(long)]
    fail_on_flaky: bool,
    /// Also run the scenarios tagged @skip
    #[arg(long)]
    include_skipped: bool,
    /// Take a screenshot after every action, for --report
    #[arg(long)]
    trace: bool,
    /// Keep pictures of what passes, from which heal gives each change a before and an after
    #[arg(long)]
    pictures: bool,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    window: Window,
}

#[derive(clap::Args)]
pub(super) struct HealArgs {
    /// Ask at the keyboard when the agent is unsure
    #[arg(long)]
    ask: bool,
    /// Take turns with `retake agent`
    #[arg(long, hide = true, conflicts_with = "ask")]
    for_agent: bool,
    /// With no `reset`, run a scenario again to verify it even though it wrote to the app
    #[arg(long)]
    allow_repeat: bool,
    #[command(flatten)]
    args: Args,
}

#[derive(clap::Args)]
pub(super) struct RecordArgs {
    /// Record afresh, even where there is a current recording
    #[arg(long)]
    force: bool,
    /// Accept an intended difference in what scenarios do to the app's `state`
    #[arg(long)]
    accept_state: bool,
    #[command(flatten)]
    args: HealArgs,
}

pub(super) struct Plan {
    args: Args,
    options: Options,
    ask: bool,
    for_agent: bool,
}

impl Args {
    pub fn plan(self, mode: Mode) -> Plan {
        let Self { jobs, fail_fast, retries, repeat, fail_on_flaky, include_skipped, .. } = self;
        let mut options =
            Options { mode, jobs, fail_fast, retries, repeat, fail_on_flaky, include_skipped, ..Options::default() };
        options.engine.trace = self.trace;
        options.engine.pictures = self.pictures;
        Plan { args: self, options, ask: false, for_agent: false }
    }
}

impl HealArgs {
    fn plan(self, mode: Mode) -> Plan {
        let mut plan = Plan { ask: self.ask, for_agent: self.for_agent, ..self.args.plan(mode) };
        plan.options.engine.allow_repeat = self.allow_repeat;
        plan
    }
}

pub(super) fn record(args: RecordArgs, project: &Project) -> Result {
    let mut plan = args.args.plan(Mode::Record);
    plan.options.engine.force = args.force;
    plan.options.engine.accept_state = args.accept_state;
    run(plan, project)
}

pub(super) fn heal(args: HealArgs, project: &Project) -> Result {
    run(args.plan(Mode::Heal), project)
}

pub(super) fn run(mut plan: Plan, project: &Project) -> Result {
    let reports = plan.args.output.reports(plan.args.select.shard, !plan.ask);
    plan.options.engine.screenshots = reports.wants_screenshots();
    let mode = plan.options.mode;
    let mailbox = plan.for_agent.then(|| Mailbox::of(&std::env::current_dir()?)).transpose()?;
    let exit = match prepare(plan, project, mailbox.clone()) {
        Ok(run) => interruptible(async |cancel| {
            if let Some((mailbox, cancel)) = mailbox.zip(Some(cancel.clone())) {
                tokio::spawn(async move {
                    mailbox.stopped().await;
                    cancel.cancel();
                });
            }
            Ok(run.execute(reports.sink(), &cancel).await)
        })?,
        // The reports say so too, lest those of an earlier run be taken for this one's.
        Err(error) => {
            reports.send(Event::RunStarted { mode, scenarios: Vec::new() });
            reports.send(Event::RunFinished { duration_ms: 0, error: Some(error.to_string()) });
            Exit::CouldNotRun
        }
    };
    reports.finish()?;
    Ok(exit)
}

fn prepare(Plan { args, options, ask, .. }: Plan, project: &Project, mailbox: Option<Mailbox>) -> Result<Run> {
    let mut config = project.load()?;
    args.window.apply(&mut config);
    let scenarios = args.select.load_some(&config)?;
    let asker =
        ask.then(|| Rc::new(Keyboard::new()) as Rc<dyn Asker>).or(mailbox.map(|it| Rc::new(it) as Rc<dyn Asker>));
    Ok(Run { asker, ..Run::new(Arc::new(config), scenarios, options) })
}
