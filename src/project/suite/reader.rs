//! The lines of a feature file, to its blocks.

use std::str::Lines;

use super::{
    Step, StepKind,
    keywords::{Heading, Keywords},
    syntax::{AtLine, Mistake},
};
use crate::page::text;

/// Later faults in a file are mostly echoes of the first.
const MOST_FAULTS: usize = 5;

/// A heading and what stands under it, up to the next heading.
pub(super) struct Block {
    pub kind: Heading,
    pub name: String,
    pub line: usize,
    /// The line of its first tag, or else its own.
    pub start: usize,
    pub tags: Vec<String>,
    /// Each with whether it takes the kind of the step before.
    pub steps: Vec<(Step, bool)>,
    /// The table of an Examples block, with each row's line.
    pub rows: Vec<(usize, Vec<String>)>,
}

struct Reader<'a> {
    lines: Lines<'a>,
    number: usize,
    keywords: Keywords,
    blocks: Vec<Block>,
    /// Tags that wait for their heading, and the line of the first.
    tags: Option<(usize, Vec<String>)>,
    /// Whether the last thing read was a table row.
    in_table: bool,
    /// Whether the last heading has a description so far.
    is_described: bool,
}

pub(super) fn read(source: &str) -> Result<Vec<Block>, Vec<AtLine>> {
    let source = source.trim_start_matches('\u{feff}');
    let keywords = language(source).map_err(|fault| vec![fault])?;
    let lines = source.lines();
    let mut reader =
        Reader { lines, number: 0, keywords, blocks: Vec::new(), tags: None, in_table: false, is_described: false };
    let mut faults = Vec::new();
    while faults.len() < MOST_FAULTS
        && let Some(line) = reader.lines.next()
    {
        reader.number += 1;
        let number = reader.number;
        faults.extend(reader.line(line).err().map(|cause| (number, cause)));
    }
    if let Some((line, _)) = reader.tags.filter(|_| faults.is_empty()) {
        faults.push((line, Mistake::TrailingTags));
    }
    if faults.is_empty() { Ok(reader.blocks) } else { Err(faults) }
}

/// The keywords that a `# language:` comment at the top asks for.
fn language(source: &str) -> Result<Keywords, AtLine> {
    let top = source.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with('#'));
    let named = top.zip(1..).find_map(|(line, number)| {
        let (key, code) = line.strip_prefix('#')?.split_once(':')?;
        let is_code = code.trim().chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
        (key.trim().eq_ignore_ascii_case("language") && is_code).then_some((number, code.trim()))
    });
    let (number, code) = named.unwrap_or((1, "en"));
    Keywords::of(&code.replace('_', "-")).ok_or_else(|| (number, Mistake::Language { code: code.into() }))
}

impl Reader<'_> {
    fn line(&mut self, raw: &str) -> Result<(), Mistake> {
        let line = raw.trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let was_in_table = std::mem::replace(&mut self.in_table, line.starts_with('|'));
        if line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>") {
            return Err(Mistake::Conflict);
        }
        if line.starts_with('@') {
            return self.tag_line(line);
        }
        if let Some((kind, name)) = self.keywords.heading(line) {
            return self.heading(kind, name);
        }
        if self.tags.take().is_some() {
            return Err(self.unexpected(line, "a Feature, Rule, Scenario or Examples under the tags"));
        }
        let Some(block) = self.blocks.last_mut() else { return Err(self.unexpected(line, "`Feature:`")) };
        let step = self.keywords.step(line);
        match (block.kind, step) {
            (Heading::Background | Heading::Scenario, Some((keyword, kind, text))) => {
                let (keyword, text, line) = (keyword.into(), text.into(), self.number);
                let step = Step { keyword, kind: kind.unwrap_or(StepKind::Unknown), text, line, ..Step::default() };
                block.steps.push((step, kind.is_none()));
                Ok(())
            }
            (Heading::Examples, _) if self.in_table => {
                let cells = cells(line, block.rows.first().map(|(_, first)| first))?;
                block.rows.push((self.number, cells));
                Ok(())
            }
            (Heading::Examples, _) if !block.rows.is_empty() => Err(self.unexpected(line, "a table row or a heading")),
            _ if block.steps.is_empty() => self.description(line),
            _ => self.argument(raw, was_in_table),
        }
    }

    fn tag_line(&mut self, line: &str) -> Result<(), Mistake> {
        let comment = line.match_indices('#').find(|(at, _)| line[..*at].ends_with(char::is_whitespace));
        let names = line[..comment.map_or(line.len(), |(at, _)| at)].split('@').map(str::trim_end);
        let (_, tags) = self.tags.get_or_insert((self.number, Vec::new()));
        for name in names.filter(|name| !name.is_empty()) {
            if name.contains(char::is_whitespace) {
                return Err(Mistake::SpacedTag { name: text::shorten(name, 60) });
            }
            tags.push(format!("@{name}"));
        }
        Ok(())
    }

    fn heading(&mut self, kind: Heading, name: &str) -> Result<(), Mistake> {
        use Heading::{Background, Examples, Feature, Rule, Scenario};
        let (start, tags) = self.tags.take().unwrap_or((self.number, Vec::new()));
        self.is_described = false;
        let previous = self.blocks.last().map(|block| block.kind);
        let fault = match (previous, kind) {
            (None, Feature) => None,
            (None, _) => Some(Mistake::NoFeature),
            (Some(_), Feature) => Some(Mistake::SecondFeature),
            (_, Background) if !tags.is_empty() => Some(Mistake::TaggedBackground),
            (Some(Feature | Rule), Background) | (Some(Scenario | Examples), Examples) | (_, Rule | Scenario) => None,
            (_, Background) => Some(Mistake::LateBackground),
            (_, Examples) => Some(Mistake::StrayExamples),
        };
        let (steps, rows) = (Vec::new(), Vec::new());
        self.blocks.push(Block { kind, name: name.into(), line: self.number, start, tags, steps, rows });
        fault.map_or(Ok(()), Err)
    }

    /// Free text is allowed here, but a slip that would silently drop a step or a scenario is not.
    fn description(&mut self, line: &str) -> Result<(), Mistake> {
        let has_steps =
            self.blocks.last().is_some_and(|block| matches!(block.kind, Heading::Background | Heading::Scenario));
        let visible =
            line.trim_start_matches(|c: char| c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}'));
        if visible != line
            && (self.keywords.step(visible.trim()).is_some() || self.keywords.heading(visible.trim()).is_some())
        {
            return Err(Mistake::Invisible);
        }
        let next = || self.lines.clone().map(str::trim).find(|next| !next.is_empty() && !next.starts_with('#'));
        // Under a scenario, the steps run whatever its description says.
        let opening = match self.keywords.mistyped_heading(line) {
            _ if !has_steps => self.keywords.mistyped_opening(line),
            heading => heading.filter(|(_, kind)| *kind == Heading::Scenario).map(|(keyword, _)| keyword),
        };
        if let Some(keyword) = opening
            && next().is_some_and(|next| self.keywords.step(next).is_some_and(|(word, ..)| word != "*" || has_steps))
        {
            return Err(Mistake::MistypedHeading { keyword: keyword.into() });
        }
        // A later line of prose may well start with "when".
        let is_first = !std::mem::replace(&mut self.is_described, true);
        match self.keywords.mistyped_step(line).filter(|_| has_steps && is_first) {
            Some(keyword) => Err(Mistake::MistypedStep { keyword: keyword.into() }),
            None => Ok(()),
        }
    }

    /// A table row or a doc string, under a step.
    fn argument(&mut self, raw: &str, was_in_table: bool) -> Result<(), Mistake> {
        let line = raw.trim();
        let fence = ["\"\"\"", "```"].into_iter().find(|fence| line.starts_with(fence));
        if fence.is_none() && !self.in_table {
            return Err(self.unexpected(line, "a step, a table row, a doc string or a heading"));
        }
        let indent = raw.chars().take_while(|c| c.is_whitespace()).count();
        let doc_string = fence.map(|fence| self.doc_string(fence, indent)).transpose()?;
        let Some((step, _)) = self.blocks.last_mut().and_then(|block| block.steps.last_mut()) else { return Ok(()) };
        match doc_string {
            Some(_) if step.doc_string.is_some() => return Err(Mistake::SecondDocString),
            Some(_) => step.doc_string = doc_string,
            None if step.table.is_some() && !was_in_table => return Err(Mistake::SecondTable),
            None => {
                let table = step.table.get_or_insert_default();
                table.push(cells(line, table.first())?);
            }
        }
        Ok(())
    }

    fn doc_string(&mut self, fence: &str, indent: usize) -> Result<String, Mistake> {
        let escaped: String = fence.chars().flat_map(|c| ['\\', c]).collect();
        let mut content = Vec::new();
        for line in self.lines.by_ref() {
            self.number += 1;
            if line.trim_start().starts_with(fence) {
                return Ok(content.join("\n"));
            }
            let margin: usize = line.chars().take(indent).take_while(|c| c.is_whitespace()).map(char::len_utf8).sum();
            content.push(line[margin..].replace(&escaped, fence));
        }
        Err(Mistake::OpenDocString { fence: fence.into() })
    }

    fn unexpected(&self, line: &str, expected: &'static str) -> Mistake {
        let speaks = |code: &&str| Keywords::of(code).is_some_and(|other| other.heading(line).is_some());
        let hint = if let Some((keyword, _)) = self.keywords.mistyped_heading(line) {
            format!("; write `{keyword}:`")
        } else if let Some(keyword) = self.keywords.mistyped_step(line).filter(|_| self.keywords.step(line).is_none()) {
            format!("; a step starts with `{keyword} ` and then its text")
        } else if let Some(code) = Keywords::languages().find(speaks) {
            format!("; for this language, start the file with `# language: {code}`")
        } else {
            String::new()
        };
        Mistake::Unexpected { expected, found: text::shorten(line, 60), hint }
    }
}

/// The cells of a row, which must be as many as those of its table's first row.
fn cells(line: &str, first: Option<&Vec<String>>) -> Result<Vec<String>, Mistake> {
    let (mut cells, mut cell) = (Vec::new(), String::new());
    let mut chars = line.chars().skip(1).peekable();
    while let Some(c) = chars.next() {
        match c {
            '|' => {
                cells.push(std::mem::take(&mut cell).trim_matches(|c: char| c.is_whitespace() && c != '\n').to_owned())
            }
            '\\' => cell.push(match chars.next_if(|next| matches!(next, 'n' | '|' | '\\')) {
                Some('n') => '\n',
                escaped => escaped.unwrap_or('\\'),
            }),
            _ => cell.push(c),
        }
    }
    match first.map(Vec::len) {
        Some(width) if width != cells.len() => Err(Mistake::CellCount { found: cells.len(), width }),
        _ => Ok(cells),
    }
}
