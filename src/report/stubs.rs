//! The steps of a run that were not understood, by wording, with configuration to paste for each.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::{Captures, Regex};

use super::{Entry, Results};
use crate::{
    event::{Outcome, Status, StepInfo},
    page::text,
    project::config::{StepPattern, TODO},
};

struct Wording {
    /// A pattern for `steps` in retake.yaml.
    pattern: String,
    uses: usize,
    /// Where it is first used.
    place: String,
    has_data: bool,
}

/// `None` when every step that was tried was understood.
pub(crate) fn summary(results: &Results) -> Option<String> {
    let steps = || results.scenarios.iter().flat_map(|entry| entry.info.steps.iter().map(move |step| (entry, step)));
    let mut lines: IndexMap<(&str, usize), IndexSet<String>> = IndexMap::new();
    for (entry, step) in steps() {
        lines.entry((&entry.info.feature, step.line)).or_default().insert(with_slots(&step.text));
    }
    let patterns: IndexMap<_, _> = lines.iter().map(|(line, texts)| (*line, numbered(&common(texts)))).collect();
    // An outline's pattern also takes in other steps, and a step may match only one stub.
    let outlines = patterns.iter().filter(|(line, _)| lines[*line].len() > 1);
    let outlines: Vec<_> = outlines.filter_map(|(_, source)| StepPattern::try_from(source.clone()).ok()).collect();
    let pattern = |entry: &Entry, step: &StepInfo| {
        let outline = outlines.iter().find(|outline| outline.arguments(&step.text).is_some());
        outline.map_or(&patterns[&(entry.info.feature.as_str(), step.line)], |outline| &outline.source).clone()
    };
    let mut all: IndexMap<String, Wording> = IndexMap::new();
    for (entry, step) in steps() {
        let (pattern, place) = (pattern(entry, step), format!("{}:{}", entry.info.feature, step.line));
        let wording = all.entry(text::fold(&pattern)).or_insert(Wording { pattern, uses: 0, place, has_data: false });
        wording.uses += 1;
        wording.has_data |= step.table.is_some() || step.doc_string.is_some();
    }
    all.sort_by(|_, a, _, b| b.uses.cmp(&a.uses));
    let keys = |indexes: fn(&Entry) -> Vec<usize>| -> IndexSet<String> {
        let of = |entry: &Entry| {
            let steps = indexes(entry).into_iter().filter_map(|index| entry.info.steps.get(index));
            steps.map(|step| text::fold(&pattern(entry, step))).collect::<Vec<_>>()
        };
        results.scenarios.iter().flat_map(of).collect()
    };
    let refused = keys(|entry| entry.outcome.unread.refused.clone());
    let tried = keys(|entry| {
        let Outcome { steps, unread, .. } = &entry.outcome;
        let was_read_ahead = |index: &usize| !unread.refused.is_empty() && !unread.untried.contains(index);
        (0..steps.len()).filter(|index| steps[*index].status != Status::Skipped || was_read_ahead(index)).collect()
    });
    let untried = &keys(|entry| entry.outcome.unread.untried.clone()) - &tried;
    let [refused, untried] = [refused, untried]
        .map(|keys| all.iter().filter(|(key, _)| keys.contains(*key)).map(|pair| pair.1).collect::<Vec<_>>());
    if refused.is_empty() {
        return None;
    }
    let list = |wordings: &[&Wording]| -> String {
        wordings.iter().map(|it| format!("{:>5}  {}  {}\n", it.uses, it.pattern, it.place)).collect()
    };
    let mut summary = format!("Steps that were not understood, most used first:\n{}", list(&refused));
    if !untried.is_empty() {
        summary += &format!("\nSteps after them that could not be tried:\n{}", list(&untried));
    }
    let known = results.scenarios.iter().find_map(|entry| entry.outcome.unread.people.first());
    let advice = format!("Reword what was not understood, or merge this into retake.yaml and replace each {TODO}:");
    Some(format!("{summary}\n{advice}\n\n{}", stubs(&refused, known.map(String::as_str))))
}

/// Stand for a quoted and for a bare value, until they are given names.
const QUOTED: &str = "\"\u{1}\"";
const BARE: &str = "\u{1}";

fn with_slots(step: &str) -> String {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("[^"]*"|“[^”]*”|\B'[^']*'\B)|\b[0-9]+(?:[.,][0-9]+)*\b|[^\s"]*[{}][^\s"]*|^\^\S*"#)
            .expect("a valid expression")
    });
    let slot = |found: &Captures| if found.get(1).is_some() { QUOTED } else { BARE };
    VALUE.replace_all(&text::squeeze(step), slot).into_owned()
}

/// The rows of an outline share their first and last words, and the rest is a value.
fn common(texts: &IndexSet<String>) -> String {
    let rows: Vec<Vec<&str>> = texts.iter().map(|text| text.split(' ').collect()).collect();
    let (first, shortest) = (&rows[0], rows.iter().map(Vec::len).min().unwrap_or(1));
    let head = (0..shortest - 1).take_while(|&n| rows.iter().all(|row| row[n] == first[n])).count();
    let is_shared = |n: &usize| rows.iter().all(|row| row[row.len() - n] == first[first.len() - n]);
    let tail = (1..shortest - head).take_while(is_shared).count();
    if rows.len() == 1 || head + tail == 0 {
        return texts[0].clone();
    }
    [&first[..head], &[BARE], &first[first.len() - tail..]].concat().join(" ")
}

fn numbered(text: &str) -> String {
    let mut pieces = text.split(BARE);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(1..).fold(first, |all, (piece, n)| match n {
        1 => format!("{all}{{value}}{piece}"),
        _ => format!("{all}{{value{n}}}{piece}"),
    })
}

/// `known` is a person who is configured already.
fn stubs(wordings: &[&Wording], known: Option<&str>) -> String {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?i)^I(?: am|'m| have)? (?:log|sign)(?:g?ed)? ?(?:in|on)(?: as (?:an? |the )?(\w+(?: \w+)?))?$",
            r"(?i)^I(?: am on| am at|'m on| go to| open| visit| navigate to) (?:the )?([\w -]+ page)$",
        ]
        .map(|source| Regex::new(source).expect("a valid expression"))
    });
    let mut sections = ["people", "pages", "steps"].map(|name| (name, IndexMap::new()));
    let [(_, people), (_, pages), (_, steps)] = &mut sections;
    for Wording { pattern, has_data, .. } in wordings {
        let [person, page] = FORMS.each_ref().map(|form| form.captures(pattern).filter(|_| !has_data));
        if let Some(person) = person {
            let name = person.get(1).map_or(known.unwrap_or("user").into(), |name| name.as_str().to_lowercase());
            if person.get(1).is_none() {
                let step = quoted(&format!("I am signed in as {name}"));
                steps.insert(pattern.clone(), format!("\n    steps: [{step}]"));
            }
            if Some(name.as_str()) != known {
                people.insert(name, format!("\n    sign_in: [{TODO}]"));
            }
        } else if let Some(page) = page {
            pages.insert(page[1].to_lowercase(), format!(" {TODO}"));
        } else {
            let body = if *has_data { format!("command: {TODO}") } else { format!("steps: [{TODO}]") };
            steps.insert(pattern.clone(), format!("\n    {body}"));
        }
    }
    let section = |(name, entries): &(&str, IndexMap<String, String>)| {
        let entry = |(key, body): (&String, &String)| format!("  {}:{body}\n", quoted(key));
        format!("{name}:\n{}", entries.iter().map(entry).collect::<String>())
    };
    sections.iter().filter(|section| !section.1.is_empty()).map(section).collect()
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_steps_that_it_stands_for() {
        for (steps, wanted) in [
            (&["Ann's 2.50 goes to 'x y' or “z”"][..], r#"Ann's {value} goes to "{value2}" or "{value3}""#),
            (&["I fly to New York today", "I fly to Rome today"], "I fly to {value} today"),
            (&["I fly to Rome", "I fly to Rome again"], "I fly to {value}"),
            (&["^ shows {a} in v2"], "{value} shows {value2} in v2"),
        ] {
            let pattern = numbered(&common(&steps.iter().map(|step| with_slots(step)).collect()));
            assert_eq!(pattern, wanted);
            let pattern = StepPattern::try_from(pattern).unwrap();
            assert!(steps.iter().all(|step| pattern.arguments(step).is_some()), "{wanted}");
        }
    }
}
