//! The blocks of a feature file, to the scenarios that they stand for.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

use indexmap::IndexMap;
use regex::Regex;

use super::{
    Problem, Scenario, Step, StepKind,
    keywords::Heading,
    reader::{self, Block},
    syntax::{AtLine, Mistake},
};

const MOST_SCENARIOS: usize = 50_000;
/// For one file's scenarios, with backgrounds and outlines written out.
const MOST_BYTES: usize = 64 << 20;
/// Of the `<names>` in an outline that no column has. More than that are markup.
const MOST_SUSPECTS: usize = 20;

pub(super) struct Placed {
    pub scenario: Scenario,
    /// The lines that select it.
    pub spans: Vec<Range<usize>>,
}

pub(super) fn compile(file: &str, source: &str) -> Result<Vec<Placed>, Vec<Problem>> {
    let placed =
        reader::read(source).and_then(|blocks| place(file, &blocks, source.lines().count()).map_err(|f| vec![f]));
    let problem = |(line, cause): AtLine| Problem { file: file.into(), line: Some(line), cause: cause.to_string() };
    placed.map_err(|faults| faults.into_iter().map(problem).collect())
}

fn place(file: &str, blocks: &[Block], last_line: usize) -> Result<Vec<Placed>, AtLine> {
    let end_of = |index: usize| blocks.get(index + 1).map_or(last_line + 1, |next| next.start);
    let mut output = Output { file, blocks, placed: Vec::new(), names: HashMap::new(), room: MOST_BYTES };
    // The Feature and Rule that the next scenario is in, and their Backgrounds.
    let mut around: Vec<usize> = Vec::new();
    let mut outline = 0;
    for (index, block) in blocks.iter().enumerate() {
        let spans = |parts: &[usize]| parts.iter().map(|&part| blocks[part].start..end_of(part)).collect::<Vec<_>>();
        match block.kind {
            Heading::Feature | Heading::Background => around.push(index),
            Heading::Rule => {
                around.truncate(around.iter().take_while(|&&outer| blocks[outer].kind != Heading::Rule).count());
                around.push(index);
            }
            Heading::Scenario if blocks.get(index + 1).is_some_and(|next| next.kind == Heading::Examples) => {
                outline = index
            }
            Heading::Scenario => {
                let parts = [around.as_slice(), &[index]].concat();
                output.add(&parts, block.line, &[], spans(&parts))?;
            }
            Heading::Examples => {
                let Some(((header_line, header), rows)) = block.rows.split_first() else { continue };
                rows.first().and_then(|_| mistyped_placeholder(&blocks[outline], header)).map_or(Ok(()), Err)?;
                let parts = [around.as_slice(), &[outline, index]].concat();
                for (line, row) in rows {
                    let mut spans = spans(&parts[..parts.len() - 1]);
                    spans.extend([block.start..header_line + 1, *line..line + 1]);
                    output.add(&parts, *line, &header.iter().zip(row).collect::<Vec<_>>(), spans)?;
                }
            }
        }
    }
    Ok(output.placed)
}

/// A `<name>` that is a slip for a column which nothing uses. Left as text, it would make an absence hold for ever.
fn mistyped_placeholder(outline: &Block, columns: &[String]) -> Option<AtLine> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new("<([^<>]+)>").expect("a valid pattern"));
    let texts = outline.steps.iter().flat_map(|(step, _)| {
        let cells = step.table.iter().flatten().flatten();
        [&step.text].into_iter().chain(&step.doc_string).chain(cells).map(|text| (step.line, text))
    });
    let written: IndexMap<&str, usize> = texts
        .flat_map(|(line, text)| PLACEHOLDER.captures_iter(text).map(move |found| (found.extract::<1>().1[0], line)))
        .collect();
    let known: HashSet<&str> = columns.iter().map(String::as_str).collect();
    let unused = columns.iter().filter(|column| !written.contains_key(column.as_str()));
    written.iter().filter(|(name, _)| !known.contains(*name)).take(MOST_SUSPECTS).find_map(|(name, &line)| {
        let column = unused.clone().find(|column| is_slip(name, column))?;
        Some((line, Mistake::Placeholder { name: (*name).into(), column: column.clone() }))
    })
}

/// Whether two names differ only in letter case and spacing, or in one letter of a longer word.
fn is_slip(name: &str, column: &str) -> bool {
    let bare = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
    let (name, column) = (bare(name), bare(column));
    let is_word = |text: &str| (4..64).contains(&text.len()) && text.chars().all(char::is_alphabetic);
    name == column || is_word(&name) && is_word(&column) && strsim::osa_distance(&name, &column) == 1
}

type Values<'a> = [(&'a String, &'a String)];

struct Output<'a> {
    file: &'a str,
    blocks: &'a [Block],
    placed: Vec<Placed>,
    names: HashMap<String, usize>,
    /// Bytes left under the limit.
    room: usize,
}

impl Output<'_> {
    /// Adds the scenario that these blocks make together, outermost first.
    fn add(&mut self, parts: &[usize], line: usize, values: &Values, spans: Vec<Range<usize>>) -> Result<(), AtLine> {
        let blocks = self.blocks;
        let mut scenario = Scenario { feature: self.file.into(), line, ..Scenario::default() };
        let mut kind = StepKind::Unknown;
        for block in parts.iter().map(|&part| &blocks[part]) {
            scenario.tags.extend(block.tags.iter().map(|tag| self.fill(tag, &[])));
            let values = if block.kind == Heading::Scenario { values } else { &[] };
            match block.kind {
                Heading::Feature => scenario.feature_name = self.fill(&block.name, &[]),
                Heading::Scenario => {
                    scenario.name = self.fill(&block.name, values);
                    if block.steps.is_empty() {
                        // A Background alone does not make a scenario.
                        scenario.steps.clear();
                    }
                }
                _ => {}
            }
            for (step, follows) in &block.steps {
                kind = if *follows { kind } else { step.kind };
                scenario.steps.push(self.step(step, kind, values));
            }
        }
        if self.room == 0 || self.placed.len() == MOST_SCENARIOS {
            return Err((line, Mistake::TooLarge { scenarios: MOST_SCENARIOS, mebibytes: MOST_BYTES >> 20 }));
        }
        scenario.twin = *self.names.entry(scenario.name.clone()).and_modify(|seen| *seen += 1).or_default();
        self.placed.push(Placed { scenario, spans });
        Ok(())
    }

    fn step(&mut self, step: &Step, kind: StepKind, values: &Values) -> Step {
        self.room = self.room.saturating_sub(size_of::<Step>());
        let mut fill = |text: &String| self.fill(text, values);
        Step {
            keyword: step.keyword.clone(),
            kind,
            text: fill(&step.text),
            line: step.line,
            doc_string: step.doc_string.as_ref().map(&mut fill),
            table: step.table.as_ref().map(|rows| rows.iter().map(|row| row.iter().map(&mut fill).collect()).collect()),
        }
    }

    /// Replaces each `<name>` once, so that a value stays text. Stops short when there is no room left.
    fn fill(&mut self, text: &str, values: &Values) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while !values.is_empty()
            && filled.len() < self.room
            && let Some((before, after)) = rest.split_once('<')
        {
            let found = values.iter().find_map(|(name, value)| {
                Some((value.as_str(), after.strip_prefix(name.as_str())?.strip_prefix('>')?))
            });
            let (value, after) = found.unwrap_or(("<", after));
            filled.extend([before, value]);
            rest = after;
        }
        filled.push_str(rest);
        self.room = self.room.saturating_sub(filled.len() + size_of::<String>());
        filled
    }
}
