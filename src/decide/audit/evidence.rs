//! What a check says, and what on the page it rests on.

use super::Audit;
use crate::{
    decide::said::Item,
    page::{Check, Expect, Finder, Position, Snapshot, State, Target, Template, text},
};

pub(super) struct Evidence<'c> {
    pub check: &'c Check,
    /// The values that it expects, or expects not.
    pub expected: Vec<String>,
    /// The labels and names by which it finds them.
    pub places: Vec<String>,
    /// Both, with its counts and positions.
    pub all: Vec<String>,
    /// What its target matches.
    pub matches: Vec<usize>,
    /// The nodes that bear it out.
    pub nodes: Vec<usize>,
}

impl Audit<'_> {
    pub(super) fn evidence<'c>(&self, check: &'c Check, page: &Snapshot) -> Evidence<'c> {
        let (expect, finder) = (&check.expect, Finder::visible(page, self.memory));
        let target = expect.target();
        let mut expected = self.spellings(expect.expected());
        let mut places = self.spellings(expect.labels());
        places.extend(
            target.into_iter().flat_map(|target| self.target_words(target)).filter(|it| !expected.contains(it)),
        );
        let limits = expect.limits().into_iter().filter(|limit| !expected.contains(&limit.1));
        let mut counts: Vec<usize> = limits.filter_map(|limit| limit.1.parse().ok()).collect();
        match expect {
            Expect::Rows { head, only: true, .. } => counts.push(head.len()),
            Expect::Absent { .. } | Expect::NoText { .. } => counts.push(0),
            Expect::Status { head } => expected.push(head.to_string()),
            Expect::Header { head, .. } | Expect::Attribute { head, .. } | Expect::AppState { head, .. } => {
                places.extend([head.clone(), head.replace(['/', '_'], " ")]);
            }
            Expect::Changed { head, by, .. } => places.extend([head.clone(), by.plain().replace(['-', '+'], "")]),
            _ => {}
        }
        let positions = target.into_iter().flat_map(Target::parts).filter_map(|part| part.position);
        counts.extend(positions.filter_map(|position| if let Position::Nth(n) = position { Some(n) } else { None }));
        let matches = target.and_then(|target| finder.all(target).ok()).unwrap_or_default();
        let scopes = if target.is_some() { matches.clone() } else { vec![0] };
        let pattern = |template: &Template| template.pattern(self.memory).ok();
        let nodes = match expect {
            Expect::Text { head, .. } => pattern(head).map_or(Vec::new(), |pattern| {
                let lines =
                    scopes.iter().flat_map(|&scope| page.lines(scope)).filter(|line| pattern.is_said_in(&line.1));
                let run = |start: usize| {
                    (start..page.nodes.len())
                        .take(40)
                        .find(|&at| page.nodes[at].is_text() && pattern.is_said_in(&page.nodes[at].name))
                };
                lines
                    .map(|(start, line)| {
                        run(start)
                            .filter(|&at| line.contains(text::squeeze(&page.nodes[at].name).as_str()))
                            .unwrap_or(start)
                    })
                    .collect()
            }),
            Expect::Labelled { head, .. } | Expect::Amount { head, .. } => pattern(head)
                .iter()
                .flat_map(|label| scopes.iter().flat_map(|&scope| page.labelled(scope, label)))
                .map(|found| found.0)
                .collect(),
            _ => matches.clone(),
        };
        let all = expected.iter().chain(&places).cloned().chain(counts.iter().map(usize::to_string)).collect();
        Evidence { check, expected, places, all, matches, nodes }
    }
}

impl Evidence<'_> {
    pub fn gives(&self, item: &Item, page: &Snapshot) -> bool {
        super::coverage::give(&self.all, item, page.notation())
    }

    /// The states that it asks for, of its subject or of the records that it picks.
    pub fn states(&self) -> Vec<State> {
        let own = if let Expect::State { is, .. } = self.check.expect { Some(is) } else { None };
        own.into_iter()
            .chain(self.check.expect.target().into_iter().flat_map(Target::parts).filter_map(|part| part.state))
            .collect()
    }

    /// Whether it can stand for a "not".
    pub fn is_negative(&self) -> bool {
        use State::*;
        let is_off = |state: &State| {
            matches!(
                state,
                Unchecked
                    | Disabled
                    | Unselected
                    | Collapsed
                    | Optional
                    | Invalid
                    | Valid
                    | Unfocused
                    | Readonly
                    | Unstruck
                    | Enabled
                    | Editable
                    | Expanded
            )
        };
        let is_nil = |value: &String| {
            value.trim().is_empty()
                || value.split([' ', '\n']).any(|word| word == "0" || text::is_negator(&text::fold(word)))
                || text::says_none(&text::fold(value))
        };
        self.check.denies()
            || self.states().iter().any(is_off)
            || self.expected.iter().any(is_nil)
            || matches!(
                self.check.expect,
                Expect::Rows { only: true, .. } | Expect::Count { .. } | Expect::Amount { .. }
            )
    }
}
