//! `eval`.

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use super::{
    Result,
    args::{Project, stream_beside},
    interruptible,
};
use crate::{
    agent::{AgentContext, guard::Guard},
    plumbing::files,
    report::{self, Stream, count, printable},
    runner::{self, Exit},
    tools::eval::{
        self, Table, Tally,
        cases::{self, Case, Half},
        fit::{self, Trial},
    },
};

const LARGEST_FILE: u64 = 4 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files of labelled cases, one for each site; with none, the cases that ship with retake
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Which sites to score
    #[arg(long, value_enum, default_value_t)]
    half: Half,
    /// Fit the agent's ranking on the fitting half, and try it on both
    #[arg(long, conflicts_with = "half")]
    fit: bool,
    /// List the wrong answers at the thresholds in use
    #[arg(long, short, conflicts_with = "fit")]
    verbose: bool,
    /// Write the figures as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Args {
    fn cases(&self) -> Result<Vec<Case>> {
        let mut all = if self.files.is_empty() { cases::shipped()? } else { Vec::new() };
        for path in &self.files {
            let name = path.display().to_string();
            let source = files::read_text(path, LARGEST_FILE).map_err(|error| format!("{name}: {error}"))?;
            all.extend(cases::read(&name, &source)?);
        }
        let needed = if self.fit { Half::Fitting } else { self.half };
        if !all.iter().any(|case| case.half == needed) {
            return Err(format!("no case is in the {needed:?} half").to_lowercase().into());
        }
        all.retain(|case| self.fit || case.half == needed);
        Ok(all)
    }
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let (config, cases, stream) = (project.load_offline()?, args.cases()?, stream_beside(&args.json));
    interruptible(async |cancel| {
        let (deciders, guard) = (AgentContext::blank(&config)?.deciders, Guard(&config.guard));
        let figures = if args.fit {
            let closeness = cancel.run_until_cancelled(fit::closeness(&cases, &deciders, guard)).await;
            let (weights, closeness) = (fit::weights(&cases), closeness.ok_or(runner::Error::Interrupted)??);
            show_trials(stream, "weights, on the picks that they decide", &weights);
            show_trials(stream, "rules, then embedded, on all picks", &closeness);
            stream.line("Each half: right, wrong, abstained. * is in use.");
            json!({ "weights": weights, "closeness": closeness })
        } else {
            let tables = cancel.run_until_cancelled(eval::score(&cases, &deciders, guard)).await;
            let tables = tables.ok_or(runner::Error::Interrupted)??;
            tables.iter().for_each(|table| show_table(stream, table, args.verbose));
            stream.line("* is the threshold in use. A harmful answer is a wrong one that would act or pass.");
            json!({ "tables": tables })
        };
        args.json.as_deref().map(|file| report::save_json(file, &figures)).transpose()?;
        Ok(Exit::Passed)
    })
}

fn show_table(stream: Stream, table: &Table, verbose: bool) {
    let title = format!("{:?}, {}", table.kind, count(table.cases, "case")).to_lowercase();
    let width = table.rows.iter().map(|row| row.decider.len() + 2).fold(title.len(), usize::max);
    stream.line(stream.style().bold().apply_to(format!("{title:width$}  threshold  right  wrong  harmful  abstained")));
    for row in &table.rows {
        let Tally { right, wrong, harmful, abstained } = row.tally;
        let [right, wrong, harmful, abstained] =
            [right, wrong, harmful, abstained].map(|cases| format!("{:.0}%", 100.0 * cases / table.cases as f32));
        let threshold = row.threshold.map(|threshold| format!("{threshold:.2}")).unwrap_or_default();
        let (name, mark) = (format!("  {}", printable(&row.decider)), if row.in_use { '*' } else { ' ' });
        stream.line(format_args!("{name:width$}{threshold:>11}{mark}{right:>6}{wrong:>7}{harmful:>9}{abstained:>11}"));
        if verbose && (row.in_use || row.threshold.is_none()) {
            row.mistakes.iter().for_each(|mistake| stream.line(format_args!("      {}", printable(mistake))));
        }
    }
    stream.line("");
}

fn show_trials(stream: Stream, title: &str, trials: &[Trial]) {
    if trials.is_empty() {
        return;
    }
    stream.line(stream.style().bold().apply_to(format!("     fitting       testing   {title}")));
    for trial in trials {
        let [fitting, testing] =
            [trial.fitting, trial.testing].map(|it| format!("{:4}{:4}{:4}", it.right, it.wrong, it.abstained));
        stream.line(format_args!("{fitting}  {testing} {} {}", if trial.in_use { '*' } else { ' ' }, trial.setting));
    }
    stream.line("");
}
