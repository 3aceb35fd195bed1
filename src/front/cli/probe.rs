//! `probe`.

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use super::{
    Result,
    args::{Project, Window, address, stream_beside},
    interruptible,
};
use crate::{
    event::Status,
    report::{self, Stream, html::page, printable},
    runner::{self, Exit, Fixtures},
    tools::probe::{self, Choice, Probed},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What a newcomer wants to do, in one sentence
    sentence: String,
    /// Start at this address or path; repeat it to compare pages. A whole address needs no retake.yaml
    #[arg(long, value_name = "URL", value_parser = address, value_hint = ValueHint::Url)]
    url: Vec<String>,
    /// Fail if a preference is below this, from 0 to 1
    #[arg(long, value_name = "PREFERENCE", value_parser = share)]
    threshold: Option<f32>,
    /// Write the results as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write an HTML page in this folder, with the pages side by side
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    #[command(flatten)]
    window: Window,
}

fn share(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1, such as 0.6")
}

pub(super) fn run(args: &Args, project: &Project) -> Result {
    let stream = stream_beside(&args.json);
    let addresses: Vec<Option<&str>> =
        if args.url.is_empty() { vec![None] } else { args.url.iter().map(|url| Some(url.as_str())).collect() };
    let starts = addresses.into_iter().map(|address| project.load_at(address)).collect::<Result<Vec<_>>>()?;
    interruptible(async |cancel| {
        let mut pages = Vec::new();
        for (config, start) in starts {
            let mut config = probe::unaided(config);
            args.window.apply(&mut config);
            let fixtures = Fixtures::open(&config, &Default::default(), &cancel).await?;
            let probed =
                cancel.run_until_cancelled(Box::pin(probe::probe(fixtures.worker(), &args.sentence, start))).await;
            fixtures.close().await;
            pages.push(probed.unwrap_or(Err(runner::Error::Interrupted))?);
            pages.last().into_iter().for_each(|page| print(stream, page));
        }
        conclude(args, stream, &pages)
    })
}

fn conclude(args: &Args, stream: Stream, pages: &[Probed]) -> Result {
    let lowest = pages.iter().map(|page| page.lowest_preference).fold(1.0, f32::min);
    if pages.len() > 1 {
        stream.line(stream.style().bold().apply_to("lowest preference  goal         findings  page"));
        for page in pages {
            let Probed { lowest_preference, findings, url, .. } = page;
            stream.line(printable(&format!(
                "{lowest_preference:>17.3}  {:11}  {:>8}  {url}",
                outcome(page).1,
                findings.len()
            )));
        }
    }
    if let Some(file) = &args.json {
        let located = |page: &Probed| {
            let finding = |it: &crate::agent::usability::Finding| json!({ "kind": it.kind, "message": it.message, "fix": it.fix, "url": page.url });
            page.findings.iter().map(finding).collect::<Vec<_>>()
        };
        let findings: Vec<_> = pages.iter().flat_map(located).collect();
        report::save_json(file, &json!({ "lowest_preference": lowest, "findings": findings, "pages": pages }))?;
    }
    let columns = || page::el("div.columns", pages.iter().map(html).collect::<page::Html>());
    args.report.as_deref().map(|folder| page::save(folder, "Usability probe", columns())).transpose()?;
    let missed = args.threshold.filter(|&threshold| lowest < threshold);
    missed.iter().for_each(|threshold| {
        stream.error(format!("the lowest preference, {lowest:.3}, is below the threshold of {threshold}"))
    });
    Ok(if missed.is_some() { Exit::Failed } else { Exit::Passed })
}

fn outcome(page: &Probed) -> (Status, &'static str) {
    if page.reached { (Status::Passed, "reached") } else { (Status::Failed, "not reached") }
}

fn rival(choice: &Choice) -> String {
    choice
        .rival
        .as_ref()
        .map(|rival| format!("next best: {}, {:.3}", rival.label, rival.preference))
        .unwrap_or_default()
}

fn print(stream: Stream, page: &Probed) {
    stream.line(stream.style().bold().apply_to(printable(&page.url)));
    for choice in &page.path {
        let aside = stream.style().dim().apply_to(printable(&rival(choice)));
        stream.line(format_args!("{:>10.3}  {}  {aside}", choice.preference, printable(&choice.action)));
    }
    for finding in &page.findings {
        let kind = stream.style().yellow().bold().apply_to(finding.kind.word());
        stream.line(format_args!("{kind:>10}  {}\n{:12}fix: {}", printable(&finding.message), "", finding.fix));
    }
    let (lowest, findings) = (page.lowest_preference, report::count(page.findings.len(), "finding"));
    stream.line(format_args!("The goal was {}. Lowest preference {lowest:.3}, {findings}.\n", outcome(page).1));
}

fn html(probed: &Probed) -> page::Html {
    use page::{Html, el};
    let (status, word) = outcome(probed);
    let lowest = format!("{:.3}", probed.lowest_preference);
    let path = probed
        .path
        .iter()
        .map(|it| [Html::from(format!("{:.3}", it.preference)), Html::from(&it.action) + el("p.muted", rival(it))]);
    let findings =
        probed.findings.iter().map(|it| [Html::from(it.kind.word()), Html::from(&it.message) + el("p.muted", it.fix)]);
    let findings = if probed.findings.is_empty() {
        el("p.muted", "No findings.")
    } else {
        page::table(&["Finding", ""], findings)
    };
    let picture: Html = probed.screenshot.iter().map(|png| page::picture(png, "The last page")).collect();
    let facts = page::facts([("Goal", page::badge(status, word)), ("Lowest", lowest.into())]);
    el(
        "section.card",
        el("h2", &probed.url) + facts + page::table(&["Preference", "Action"], path) + findings + picture,
    )
}
