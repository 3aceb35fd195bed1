//! `merge`.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
};

use super::{Result, args::Output};
use crate::{
    plumbing::files,
    report::{Results, json},
    runner::Exit,
};

const SIZE_LIMIT: u64 = 512 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files that --json wrote
    #[arg(required = true, value_name = "RESULTS")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args) -> Result {
    let merged = merge(&args.files)?;
    let exit = match merged.error {
        Some(_) => Exit::CouldNotRun,
        None => Exit::of(merged.scenarios.iter().map(|entry| entry.outcome.status)),
    };
    let reports = args.output.reports(None, false);
    merged.into_events().for_each(|event| reports.send(event));
    reports.finish()?;
    Ok(exit)
}

fn merge(paths: &[PathBuf]) -> Result<Results> {
    let mut merged = Results::default();
    let (mut shards, mut sources, mut errors) = (BTreeSet::new(), HashMap::new(), Vec::new());
    for (index, path) in paths.iter().enumerate() {
        let name = path.display();
        let text = files::read_text(path, SIZE_LIMIT).map_err(|cause| format!("could not read {name}: {cause}"))?;
        let (results, shard) = json::read(&text)
            .map_err(|cause| format!("{name} is not what `record`, `replay` or `heal` writes with --json: {cause}"))?;
        // Keeping either of two results for one scenario could hide a failure.
        for entry in &results.scenarios {
            if let Some(other) = sources.insert(entry.location(), index).filter(|&other| other != index) {
                return Err(format!("{} is in both {} and {name}", entry.location(), paths[other].display()).into());
            }
        }
        shards.extend(shard);
        errors.extend(results.error.map(|error| format!("{name}: {error}")));
        merged.mode = results.mode;
        merged.duration_ms = merged.duration_ms.max(results.duration_ms);
        merged.scenarios.extend(results.scenarios);
        merged.notes.extend(results.notes);
    }
    errors.extend(missing(&shards).map(|(k, n)| format!("the results of shard {k}/{n} are missing")));
    merged.error = Some(errors.join("\n")).filter(|error| !error.is_empty());
    merged.notes.sort();
    merged.notes.dedup();
    merged.scenarios.sort_by(|a, b| (&a.info.feature, a.info.line).cmp(&(&b.info.feature, b.info.line)));
    Ok(merged)
}

/// The first few shards that the others imply, but that are not there.
fn missing(shards: &BTreeSet<json::Shard>) -> impl Iterator<Item = json::Shard> {
    let totals: BTreeSet<usize> = shards.iter().map(|&(_, n)| n).collect();
    totals.into_iter().flat_map(|n| (1..=n).map(move |k| (k, n))).filter(|shard| !shards.contains(shard)).take(20)
}
