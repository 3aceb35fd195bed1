//! `run`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::ValueHint;
use serde_json::{Value, json};

use super::{
    Result,
    args::{Project, Window, address, stream_beside},
    interruptible,
};
use crate::{
    event::{Progress, Purpose, Status},
    plumbing::files,
    report::{self, Stream, html::page, printable},
    runner::Exit,
    tools::task::{self, Done, TaskRequest},
};

const LARGEST_FILE: u64 = 1 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to do, in one sentence
    goal: String,
    /// Start at this address or path; a whole address needs no retake.yaml
    #[arg(long, value_name = "URL", value_parser = address, value_hint = ValueHint::Url)]
    url: Option<String>,
    /// A field's value; may be repeated
    #[arg(long, short, value_name = "NAME=VALUE", value_parser = field)]
    field: Vec<(String, String)>,
    /// A JSON object of fields and their values
    #[arg(long, value_name = "FILE")]
    fields: Option<PathBuf>,
    /// A question, answered with an excerpt of the last page
    #[arg(long, value_name = "QUESTION")]
    extract: Option<String>,
    /// Keep the run as a scenario with its recording. Put this after the goal [default: a file named after it]
    #[arg(long, value_name = "FILE")]
    save: Option<Option<PathBuf>>,
    /// Write the receipt as JSON, with the screenshot beside it; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the receipt as an HTML page in this folder
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    #[command(flatten)]
    window: Window,
}

fn field(text: &str) -> std::result::Result<(String, String), String> {
    let pair = text.split_once('=').filter(|pair| !pair.0.trim().is_empty());
    pair.map(|(name, value)| (name.trim().into(), value.into())).ok_or("expected NAME=VALUE, such as Town=Leeds".into())
}

fn read_fields(file: &Path) -> Result<Vec<(String, String)>> {
    let fault = |why: String| format!("could not read {}: {why}", file.display());
    let source = files::read_text(file, LARGEST_FILE).map_err(|error| fault(error.to_string()))?;
    let Value::Object(fields) = serde_json::from_str(&source).map_err(|error| fault(error.to_string()))? else {
        return Err(fault(r#"expected an object such as {"Town": "Leeds"}"#.into()).into());
    };
    let pair = |(name, value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Number(number) => Ok((name, number.to_string())),
        Value::Bool(on) => Ok((name, if on { "yes" } else { "no" }.into())),
        _ => Err(fault(format!("\"{name}\" must be text, a number, true or false")).into()),
    };
    fields.into_iter().map(pair).collect()
}

pub(super) fn run(args: Args, project: &Project) -> Result {
    let stream = stream_beside(args.json.as_deref());
    let ended = carry_out(&args, project, stream);
    // Lest an earlier run's receipt be taken for this one's.
    if let (Err(error), Some(file)) = (&ended, &args.json) {
        let failed = json!({ "status": Status::Failed, "reason": error.to_string(), "receipt": [], "extracted": null });
        report::save_json(file, &failed)?;
    }
    ended
}

fn carry_out(args: &Args, project: &Project, stream: Stream) -> Result {
    let (mut config, start) = project.load_at(args.url.as_deref())?;
    args.window.apply(&mut config);
    let mut fields = args.fields.as_deref().map(read_fields).transpose()?.unwrap_or_default();
    fields.retain(|(name, _)| !args.field.iter().any(|flag| flag.0.eq_ignore_ascii_case(name)));
    fields.extend(args.field.iter().cloned());
    let save = args.save.clone().map(Option::unwrap_or_default);
    let order =
        TaskRequest { goal: args.goal.clone(), start, fields, extract: args.extract.clone(), save, unaudited: false };
    let trace = Arc::new(move |progress| match progress {
        Progress::Acting { action, .. } => {
            stream.line(stream.style().dim().apply_to(printable(&format!("  {action}"))))
        }
        Progress::Pass { purpose: Purpose::Verifying } => stream.line("Once more from a reset, to prove the recording"),
        _ => {}
    });
    interruptible(async |cancel| {
        stream.line(stream.style().bold().apply_to(printable(&config.secrets.redact(&order.goal))));
        let done = task::run(&config, &order, &Default::default(), trace, &cancel).await?;
        let picture = match (&done.receipt.screenshot, args.json.as_deref().filter(|file| !report::is_stdout(file))) {
            (None, _) => None,
            (_, Some(file)) => Some(file.with_added_extension("png")),
            _ => Some(files::scratch(Path::new(""))?.join("run.png")),
        };
        picture
            .as_ref()
            .zip(done.receipt.screenshot.as_ref())
            .map(|(file, png)| report::save(file, png))
            .transpose()?;
        print(stream, &done, picture.as_deref());
        if let Some(file) = &args.json {
            let mut all = json!(done.receipt);
            all["screenshot"] = json!(picture);
            all["saved"] = json!(done.outcome.wrote.as_ref().map(|_| &done.scenario.feature));
            all["model_calls"] = json!(done.outcome.model_calls);
            report::save_json(file, &all)?;
        }
        args.report.as_deref().map(|folder| page::save(folder, &done.scenario.name, html(&done))).transpose()?;
        Ok(if done.receipt.passed { Exit::Passed } else { Exit::Failed })
    })
}

fn verdict(done: &Done) -> (Status, &'static str) {
    match (done.receipt.passed, done.receipt.blocked) {
        (true, _) => (Status::Passed, "passed"),
        (_, true) => (Status::Failed, "blocked"),
        _ => (Status::Failed, "failed"),
    }
}

fn print(stream: Stream, done: &Done, picture: Option<&Path>) {
    let (receipt, failure) = (&done.receipt, done.outcome.failure.as_ref());
    let row = |label: &str, text: &str| {
        stream.line(printable(&format!("{label:>10}  {}", text.replace('\n', "\n            "))))
    };
    stream.line("");
    for line in receipt.lines.iter().filter(|_| !receipt.blocked) {
        let shown = |what: &str, value: &Option<String>| match value {
            Some(value) => format!(", {what} {value:?}"),
            None if line.fault.is_some() => format!(", {what} nothing"),
            None => String::new(),
        };
        let (field, requested) = (&line.field, &line.requested);
        let text = format!("{field}: {requested:?}{}{}", shown("held", &line.held), shown("sent", &line.sent));
        row(if line.fault.is_some() { "differs" } else { "ok" }, text.trim_start_matches(": "));
    }
    done.outcome.notes.iter().for_each(|note| row("note", note));
    receipt.confirmation.iter().for_each(|line| row("seen", line));
    picture.iter().for_each(|file| row("screenshot", &file.display().to_string()));
    receipt.extracted.iter().for_each(|answer| row("answer", answer));
    done.outcome.wrote.iter().for_each(|file| row("saved", &format!("{}\n{}", done.scenario.feature, file.display())));
    let style = if receipt.passed { stream.style().green() } else { stream.style().red() };
    let why = failure.map(|failure| format!("  {}", printable(&failure.message))).unwrap_or_default();
    stream.line(format_args!("{:>10}{why}", style.bold().apply_to(verdict(done).1)));
    failure
        .filter(|failure| !failure.found.is_empty())
        .iter()
        .for_each(|failure| row("found", &failure.found.join("\n")));
    failure.iter().flat_map(|failure| &failure.next).for_each(|next| row("next", next));
}

fn html(done: &Done) -> page::Html {
    use page::{Html, el};
    let receipt = &done.receipt;
    let (status, word) = verdict(done);
    let told = [("Reason", &receipt.reason), ("Confirmation", &receipt.confirmation), ("Answer", &receipt.extracted)];
    let told = told.into_iter().filter_map(|(label, text)| Some((label, Html::from(text.as_ref()?))));
    let rows = receipt.lines.iter().map(|line| {
        let verdict = line.fault.as_ref().map_or((Status::Passed, "ok"), |_| (Status::Failed, "differs"));
        let cell = |value: &Option<String>| Html::from(value.as_deref().unwrap_or("–"));
        [
            (&line.field).into(),
            (&line.requested).into(),
            cell(&line.held),
            cell(&line.sent),
            page::badge(verdict.0, verdict.1),
        ]
    });
    let actions: Html = receipt.actions.iter().map(|action| el("li", action)).collect();
    let picture: Html = receipt.screenshot.iter().map(|png| page::picture(png, "The last page")).collect();
    el("section.card", page::facts([("Result", page::badge(status, word))].into_iter().chain(told)))
        + el("section.card", el("h2", "Receipt") + page::table(&["Field", "Requested", "Held", "Sent", ""], rows))
        + el("section.card", el("h2", "Actions") + el("ol", actions) + picture)
}
