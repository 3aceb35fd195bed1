//! `labels`.

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use super::{
    Result,
    args::{Project, address, stream_beside},
    interruptible,
};
use crate::{
    agent::{AgentContext, guard::Risk},
    report::{self, printable},
    runner::{self, Exit, Fixtures},
    tools::labels,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The page, as a path from `base_url`
    #[arg(value_parser = address)]
    path: Option<String>,
    /// The page's whole address, which needs no retake.yaml
    #[arg(long, value_name = "URL", value_parser = address, value_hint = ValueHint::Url, conflicts_with = "path")]
    url: Option<String>,
    /// Write the labels as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

const OVERRIDING: &str = "
A destructive control is used only when a step asks for its intent. To override a label, list the control,
or only its name, in retake.yaml:

  guard:
    safe: [Clear filters]
    destructive: [Archive]
    never: ['button \"Launch\" in dialog']";

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let (config, start) = project.load_at(args.url.as_deref().or(args.path.as_deref()))?;
    let stream = stream_beside(&args.json);
    interruptible(async |cancel| {
        let shared = AgentContext::blank(&config)?;
        let fixtures = Fixtures::open(&config, &Default::default(), &cancel).await?;
        let found = cancel.run_until_cancelled(Box::pin(labels::of_page(fixtures.worker(), &shared, start))).await;
        fixtures.close().await;
        let labels =
            found.ok_or(runner::Error::Interrupted)?.map_err(|failure| config.secrets.redact(&failure.message))?;
        for one in &labels {
            let (word, style) = match one.label {
                Risk::Safe => ("safe", stream.style().green()),
                Risk::HardToUndo => ("hard to undo", stream.style().yellow()),
                Risk::Destructive => ("destructive", stream.style().red().bold()),
                Risk::Never => ("never", stream.style().red().bold()),
            };
            let by = if one.by == "rules" { String::new() } else { format!("  (by {})", one.by) };
            stream.line(format_args!("{:>12}  {}", style.apply_to(word), printable(&format!("{}{by}", one.control))));
        }
        stream.line(if labels.is_empty() { "The page has no controls." } else { OVERRIDING });
        args.json.as_deref().map(|file| report::save_json(file, &json!({ "labels": labels }))).transpose()?;
        Ok(Exit::Passed)
    })
}
