//! The review at a terminal: a coloured diff of each change, and a question.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::PathBuf,
};

use console::{Style, style};
use indexmap::IndexSet;

use super::group::{self, Edit, Group};
use crate::report::{self, words::Words};

/// Of scenarios, and of each kind of note, for one change.
const MOST_LISTED: usize = 12;

/// Each waiting proposal is in one of these.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Verdicts {
    pub accepted: Vec<PathBuf>,
    pub rejected: Vec<PathBuf>,
    pub skipped: Vec<PathBuf>,
}

/// `None` is the end of the input, which skips.
pub(crate) type Read<'a> = dyn FnMut() -> Option<String> + 'a;

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Accept,
    Reject,
    Skip,
    Quit,
}

/// Shows each change once. A proposal is accepted when all its changes are, and rejected when any is.
/// `read` gives the next answer as typed. Without it, the changes are only listed.
pub(crate) fn ask(groups: &[Group], out: &mut dyn Write, mut read: Option<&mut Read>) -> io::Result<Verdicts> {
    let edits = group::edits(groups);
    let (mut rejected, mut undecided) = (HashSet::new(), HashSet::new());
    let mut answer = Answer::Skip;
    let sound = edits.iter().enumerate().map(|(at, edit)| (show(edit, at + 1, edits.len()), edit.paths(), true));
    let refused = groups.iter().filter_map(|group| {
        let shown = format!("{} {}\n", style("Cannot be approved:").red().bold(), printable(group.problem.as_ref()?));
        Some((shown, group.paths.iter().collect::<IndexSet<_>>(), false))
    });
    for (shown, paths, can_accept) in sound.chain(refused) {
        if paths.iter().all(|path| rejected.contains(path)) {
            continue;
        }
        if answer != Answer::Quit {
            writeln!(out, "{shown}")?;
            answer = read.as_mut().map_or(Ok(Answer::Skip), |read| question(out, read, can_accept))?;
        }
        match answer {
            Answer::Accept => {}
            Answer::Reject => rejected.extend(paths),
            Answer::Skip | Answer::Quit => undecided.extend(paths),
        }
    }
    let mut verdicts = Verdicts::default();
    for path in groups.iter().flat_map(|group| &group.paths) {
        let list = match (rejected.contains(path), undecided.contains(path)) {
            (true, _) => &mut verdicts.rejected,
            (false, true) => &mut verdicts.skipped,
            (false, false) => &mut verdicts.accepted,
        };
        list.push(path.clone());
    }
    Ok(verdicts)
}

fn question(out: &mut dyn Write, read: &mut Read, can_accept: bool) -> io::Result<Answer> {
    let choices =
        [("accept", Answer::Accept), ("reject", Answer::Reject), ("skip", Answer::Skip), ("quit", Answer::Quit)];
    let choices = &choices[usize::from(!can_accept)..];
    let keys: Vec<_> =
        choices.iter().map(|(word, _)| format!("[{}]{}", style(&word[..1]).bold(), &word[1..])).collect();
    loop {
        write!(out, "  {}? ", keys.join(", "))?;
        out.flush()?;
        let typed = read().map_or("skip".into(), |typed| typed.trim().to_lowercase());
        let chosen = choices.iter().find(|(word, _)| typed == *word || typed == word[..1]);
        writeln!(out, "{}\n", chosen.map_or("", |(word, _)| word))?;
        if let Some((_, answer)) = chosen {
            return Ok(*answer);
        }
    }
}

fn show(edit: &Edit, number: usize, total: usize) -> String {
    let heading = format!("Change {number} of {total}, in {}", report::count(edit.paths().len(), "scenario"));
    let mut lines = vec![style(heading).bold().to_string(), String::new()];
    lines.extend(edit.places.first().map(|place| format!("  {}", printable(&place.step))));
    lines.extend(edit.before.iter().map(|line| side('-', line, &Style::new().red())));
    lines.extend(edit.after.iter().map(|line| side('+', line, &Style::new().green())));
    lines.push(String::new());
    let scenarios: IndexSet<_> =
        edit.places.iter().map(|place| format!("{}: {}", place.feature, place.scenario)).collect();
    for (label, texts) in edit.notes().chain([("in", Vec::from_iter(scenarios))]) {
        let pressing = matches!(label, "read closely" | "now always true");
        let look = if pressing { Style::new().yellow().bold() } else { Style::new().dim() };
        let most = if pressing { texts.len() } else { MOST_LISTED };
        let more = (texts.len() > most).then(|| format!("and {} more", texts.len() - most));
        for (at, text) in texts.into_iter().take(most).chain(more).enumerate() {
            let label = if at == 0 { format!("{label}:") } else { String::new() };
            lines.push(format!("  {:17}{}", look.apply_to(label), printable(&text)));
        }
    }
    lines.join("\n") + "\n"
}

fn side(sign: char, line: &Words, colour: &Style) -> String {
    let segments = line.iter().map(|segment| {
        let look = if segment.changed { colour.clone().bold().underlined() } else { colour.clone() };
        look.apply_to(printable(&segment.text)).to_string()
    });
    format!("  {} {}", colour.apply_to(sign), segments.collect::<String>())
}

/// Text from a page or a file, unable to move the cursor, start a line or reorder what is around it.
pub(super) fn printable(text: &str) -> String {
    report::printable(text).replace('\n', "\\n")
}
