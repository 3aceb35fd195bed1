//! A scenario, as a feature file of its own.

use super::{Scenario, Step, StepKind};
use crate::page::text::squeeze;

/// The keywords are English, whatever language the scenario was read from.
pub(crate) fn write(scenario: &Scenario) -> String {
    let mut lines = vec![format!("Feature: {}", one_line(&scenario.feature_name)), String::new()];
    if !scenario.tags.is_empty() {
        lines.push(format!("  {}", scenario.tags.join(" ")));
    }
    lines.push(format!("  Scenario: {}", one_line(&scenario.name)));
    let mut previous = StepKind::Unknown;
    for step in &scenario.steps {
        lines.push(format!("    {} {}", keyword(step, previous), one_line(&step.text)));
        let table = step.table.iter().flat_map(|rows| table(rows));
        let doc_string = step.doc_string.iter().flat_map(|text| doc_string(text));
        lines.extend(table.chain(doc_string).map(|line| if line.is_empty() { line } else { format!("      {line}") }));
        previous = step.kind;
    }
    lines.join("\n") + "\n"
}

fn one_line(text: &str) -> String {
    if text.contains(['\n', '\r']) { squeeze(text) } else { text.into() }
}

fn keyword(step: &Step, previous: StepKind) -> &str {
    match (step.kind, step.keyword.as_str()) {
        (StepKind::Unknown, own @ ("Given" | "When" | "Then")) => own,
        (kind, own @ ("And" | "But")) if kind == previous => own,
        (StepKind::Context, _) => "Given",
        (StepKind::Action, _) => "When",
        (StepKind::Outcome, _) => "Then",
        (StepKind::Unknown, _) => "*",
    }
}

fn table(rows: &[Vec<String>]) -> Vec<String> {
    let escape = |cell: &String| cell.replace('\\', r"\\").replace('|', r"\|").replace('\n', r"\n");
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(escape).collect()).collect();
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).map(|width| width.min(120)).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!(" {cell:width$} |")).collect::<String>()
    };
    rows.iter().map(|row| format!("|{}", line(row))).collect()
}

fn doc_string(text: &str) -> Vec<String> {
    let (quotes, ticks) = (("\"\"\"", r#"\"\"\""#), ("```", r"\`\`\`"));
    let (fence, escaped) = if text.contains(quotes.0) || text.contains(quotes.1) { ticks } else { quotes };
    let body = text.replace(fence, escaped);
    [fence].into_iter().chain(body.split('\n')).chain([fence]).map(String::from).collect()
}
