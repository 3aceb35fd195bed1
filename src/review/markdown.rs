//! The review as a pull-request comment. All text from a page or a file is set as code, so it stays text.

use super::{
    group::{self, Edit, Group},
    terminal::printable,
};
use crate::report::words::Words;

pub(crate) const NONE_WAITING: &str = "No heal proposals are waiting.";

/// A longer list of scenarios is folded away.
const MOST_UNFOLDED: usize = 5;

pub(crate) fn markdown(groups: &[Group]) -> String {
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
    for (at, edit) in group::edits(groups).iter().enumerate() {
        blocks.extend(section(at + 1, edit));
    }
    let refused: Vec<_> =
        groups.iter().filter_map(|group| Some(format!("- {}", code(group.problem.as_ref()?)))).collect();
    if !refused.is_empty() {
        blocks.extend(["### Cannot be approved".into(), refused.join("\n")]);
    }
    blocks.join("\n\n") + "\n"
}

fn section(number: usize, edit: &Edit) -> Vec<String> {
    let step = edit.places.first().map_or("", |place| &place.step);
    let side = |sign: char, line: &Words| {
        format!("{sign} {}\n", printable(&line.iter().map(|segment| segment.text.as_str()).collect::<String>()))
    };
    let diff: String =
        edit.before.iter().map(|line| side('-', line)).chain(edit.after.iter().map(|line| side('+', line))).collect();
    let fence = ticks(&diff, 3);

    let notes = edit.notes().map(|(label, texts)| {
        let lead = if texts.len() == 1 { " " } else { "\n  - " };
        format!("- **{label}:**{}", texts.iter().map(|text| format!("{lead}{}", code(text))).collect::<String>())
    });
    let places = edit.places.iter().map(|place| {
        let other_step = if place.step == step { String::new() } else { format!(", at {}", code(&place.step)) };
        format!("- {} in {}{other_step}", code(&place.scenario), code(&place.feature))
    });
    let (count, places) = (edit.paths().len(), places.collect::<Vec<_>>().join("\n"));
    let scenarios = match count {
        1 => format!("In 1 scenario:\n\n{places}"),
        2..=MOST_UNFOLDED => format!("In {count} scenarios:\n\n{places}"),
        _ => format!("<details><summary>In {count} scenarios</summary>\n\n{places}\n\n</details>"),
    };
    let (heading, notes) = (format!("### {number}. {}", code(step)), notes.collect::<Vec<_>>().join("\n"));
    [heading, format!("{fence}diff\n{diff}{fence}"), notes, scenarios].into_iter().filter(|it| !it.is_empty()).collect()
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
