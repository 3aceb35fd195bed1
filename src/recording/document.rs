//! Recordings and proposals as text, and every way in which that text can be unfit.

use std::{io::ErrorKind, path::Path};

use serde::{Serialize, de::DeserializeOwned};

use super::{FORMAT, Problem, Proposal, RecordedStep, Recording, emit};
use crate::plumbing::{files, yaml};

/// In bytes.
pub(super) const LARGEST: u64 = 4 << 20;

/// Most prefixes of a YAML file are valid YAML, so only a closing line shows that nothing was lost.
const END: &str = "end: true\n";

pub(super) trait Document: Serialize + DeserializeOwned {
    /// What its type alone cannot ensure.
    fn validate(&self) -> Result<(), Problem>;
}

impl Document for Recording {
    fn validate(&self) -> Result<(), Problem> {
        known(self.format.into())?;
        let hollow = |step: &&RecordedStep| {
            step.by.is_none() && step.parts.is_empty() && step.actions.is_empty() && step.checks.is_empty()
        };
        let mut steps = self.steps.iter().flat_map(RecordedStep::with_parts);
        steps.find(hollow).map_or(Ok(()), |step| Err(Problem::Hollow(step.step.clone())))
    }
}

impl Document for Proposal {
    fn validate(&self) -> Result<(), Problem> {
        known(self.format.into())?;
        self.proposed.validate()
    }
}

fn known(format: u64) -> Result<(), Problem> {
    match format {
        0 => Err(Problem::Damaged("there is no format 0".into())),
        newer if newer > FORMAT.into() => Err(Problem::Newer(newer)),
        _ => Ok(()),
    }
}

/// `None` when there is no such file.
pub(super) fn read<T: Document>(path: &Path) -> Result<Option<T>, Problem> {
    match files::read_text(path, LARGEST) {
        Ok(text) => parse(&text).map(Some),
        Err(error) => match error.kind() {
            ErrorKind::NotFound => Ok(None),
            ErrorKind::FileTooLarge => Err(Problem::TooLarge),
            ErrorKind::InvalidData => Err(Problem::Damaged(format!("either it is cut short, or {error}"))),
            _ => Err(Problem::Unreadable(error)),
        },
    }
}

/// Leaves a file alone that already says the same, with whatever comments a person gave it.
pub(super) fn write<T: Document + PartialEq>(path: &Path, document: &T) -> Result<(), Problem> {
    let text = render(document);
    let checked = if text.len() as u64 > LARGEST { Err(Problem::TooLarge) } else { parse::<T>(&text) };
    let read_back = checked.map_err(|problem| Problem::Unfit(problem.into()))?;
    if read::<T>(path).is_ok_and(|old| old == Some(read_back)) {
        return Ok(());
    }
    files::write_atomically(path, text.as_bytes()).map_err(Problem::Unwritable)
}

pub(super) fn render(document: &impl Document) -> String {
    let value = serde_json::to_value(document).unwrap_or_default();
    value.as_object().map(emit::document).unwrap_or_default() + END
}

pub(super) fn parse<T: Document>(text: &str) -> Result<T, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::Empty);
    }
    let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|mark| line.starts_with(mark));
    if let Some(at) = text.lines().position(is_marker) {
        return Err(Problem::Conflicted(at + 1));
    }
    // Read before the rest, which a newer format may lay out in any way.
    text.lines().find_map(|line| value_of(line, "format")?.parse().ok()).map_or(Ok(()), known)?;

    let is_end = |line: &&str| value_of(line, "end").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let end = text.lines().find(is_end).ok_or(Problem::CutShort)?;
    // The emptied line keeps the numbers of the others.
    let body: String = text.lines().flat_map(|line| [if line == end { "" } else { line }, "\n"]).collect();
    let document: T = yaml::from_str(&body).map_err(|error| Problem::Damaged(error.to_string()))?;
    document.validate()?;
    Ok(document)
}

/// The value of a top-level key, if `line` gives it, with or without quotes and a comment.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.split_once(':')?;
    let bare = |text: &'a str| text.trim_end().trim_matches(['"', '\'']);
    (bare(name) == key).then(|| bare(value.split('#').next().unwrap_or_default().trim_start()))
}
