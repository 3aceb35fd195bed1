//! The review as a pull-request comment. All text from a page or a file is set as code, so it stays text.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::{
    group::{self, Edit, Group},
    terminal::printable,
};
use crate::report::words::Words;

pub(crate) const NONE_WAITING: &str = "No heal proposals are waiting.";

/// `site` is where the project's folder is published. Without it, links to pictures are relative.
pub(crate) fn markdown(groups: &[Group], site: Option<&Url>) -> String {
    let waiting: usize = groups.iter().map(|group| group.paths.len()).sum();
    if waiting == 0 {
        return format!("{NONE_WAITING}\n");
    }
    let mut blocks = vec![
        format!("## Heal proposals: {waiting} waiting"),
        "Each scenario stays red until its proposal is approved. Check out this branch, run `retake review` or \
         `retake approve --all`, and commit. Neither needs a browser or a model."
            .into(),
    ];
    let edits = group::edits(groups);
    if !edits.is_empty() {
        let rows: Vec<String> = edits.iter().zip(1..).map(|(edit, number)| row(number, edit, site)).collect();
        blocks.push(format!(
            "| | step | was | becomes | scenarios | read closely |\n| --- | --- | --- | --- | --- | --- |\n{}",
            rows.join("\n")
        ));
        blocks.push("<details><summary>Reasons, and the scenarios</summary>".into());
        blocks.extend(edits.iter().zip(1..).map(|(edit, number)| details(number, edit)));
        blocks.push("</details>".into());
    }
    let refused: Vec<_> =
        groups.iter().filter_map(|group| Some(format!("- {}", code(group.problem.as_ref()?)))).collect();
    if !refused.is_empty() {
        blocks.extend(["### Cannot be approved".into(), refused.join("\n")]);
    }
    blocks.join("\n\n") + "\n"
}

fn row(number: usize, edit: &Edit, site: Option<&Url>) -> String {
    // Inside a table, even code ends at a bar.
    let cell =
        |texts: Vec<String>| texts.iter().map(|text| code(text).replace('|', "\\|")).collect::<Vec<_>>().join("<br>");
    let side = |lines: &[Words]| {
        cell(lines.iter().map(|line| line.iter().map(|segment| segment.text.as_str()).collect()).collect())
    };
    let step = cell(edit.places.iter().take(1).map(|place| place.step.clone()).collect());
    let cautions = cell(edit.cautions.iter().chain(&edit.absence_checks).cloned().collect());
    let [old, new] = edit.pictures.each_ref().map(|path| path.as_ref().map(|it| picture(it, site)).unwrap_or_default());
    format!(
        "| {number} | {step} | {}{old} | {}{new} | {} | {cautions} |",
        side(&edit.before),
        side(&edit.after),
        edit.paths().len()
    )
}

fn picture(path: &Path, site: Option<&Url>) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let folder = site.map(|site| format!("{}/", site.as_str().trim_end_matches('/'))).unwrap_or_default();
    let folder = folder.replace('&', "&amp;").replace('|', "%7C").replace('"', "%22");
    let path = path.to_string_lossy().replace('\\', "/");
    format!("<br><img src=\"{folder}{}\" width=\"280\" alt=\"The page\">", utf8_percent_encode(&path, UNSAFE))
}

fn details(number: usize, edit: &Edit) -> String {
    let list = |texts: Vec<String>| texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ");
    let scenarios = edit.places.iter().map(|place| format!("{}: {}", place.feature, place.scenario)).collect();
    let notes = edit.notes().filter(|note| note.0 != "read closely").chain([("in", scenarios)]);
    let lines: Vec<String> = notes.map(|(label, texts)| format!("   - **{label}:** {}", list(texts))).collect();
    format!("{number}. {}", lines.join("\n").trim_start())
}

fn code(text: &str) -> String {
    let ticks = ticks(text, 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", printable(text))
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
