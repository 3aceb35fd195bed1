//! A page as compact text for a model. `e12` is the reference of node 12.

use std::collections::HashSet;

use super::{Said, turn::reference};
use crate::{
    decide::phrase::terms,
    page::{Flag, Node, Snapshot, quote, text},
};

/// With the rest of a turn, this keeps it under 6,000 tokens.
const MOST_CHARACTERS: usize = 10_000;
const LONGEST_TEXT: usize = 400;
const MOST_OPTIONS: usize = 25;

struct Line {
    at: usize,
    depth: usize,
    text: String,
}

struct Writer<'a> {
    page: &'a Snapshot,
    /// The terms that the step, or a request to look, is about.
    sought: HashSet<String>,
    lines: Vec<Line>,
    /// The last line can take more.
    open: bool,
}

/// A page that is too long is cut to what the step could mean, what is new since `before`, and what `look` asks for.
pub(crate) fn view(page: &Snapshot, said: &Said, before: Option<&Snapshot>, look: Option<&str>) -> String {
    let from = look.and_then(reference);
    let telling = said.tokens.iter().filter(|token| !token.is_grammar()).map(|token| token.text.as_str());
    let words = match look.filter(|_| from.is_none()) {
        Some(words) => words.to_owned(),
        None => telling.chain(said.table.iter().flatten().map(String::as_str)).collect::<Vec<_>>().join(" | "),
    };
    let mut writer = Writer { page, sought: terms(&words).into_iter().collect(), lines: Vec::new(), open: false };
    if !page.nodes.is_empty() {
        page.children(0).for_each(|at| writer.node(at, 0, false));
    }
    let kept = writer.choose(before, from);
    let mut out = format!("title {}", quote(&page.title));
    out.extend(page.status.filter(|&status| status >= 400).map(|status| format!(", status {status}")));
    let mut skipped: Vec<&Line> = Vec::new();
    for (line, keep) in writer.lines.iter().zip(kept).map(|(line, keep)| (Some(line), keep)).chain([(None, true)]) {
        if !keep {
            skipped.extend(line);
            continue;
        }
        if let Some(first) = skipped.first() {
            out += &format!("\n{}… {} more from e{}", " ".repeat(first.depth), skipped.len(), first.at);
        }
        skipped.clear();
        out.extend(line.map(|line| format!("\n{}{}", " ".repeat(line.depth), line.text.trim())));
    }
    out
}

impl Writer<'_> {
    fn is_sought(&self, words: &str) -> bool {
        terms(words).iter().any(|term| self.sought.contains(term))
    }

    fn start(&mut self, at: usize, depth: usize, text: String) {
        self.lines.push(Line { at, depth, text });
        self.open = true;
    }

    fn append(&mut self, at: usize, depth: usize, text: &str) {
        match self.lines.last_mut().filter(|line| self.open && line.text.len() < 600) {
            Some(line) => line.text += text,
            None if text.trim().is_empty() => {}
            None => self.start(at, depth, text.into()),
        }
    }

    /// With `inline`, it is in a record that is written on one line.
    fn node(&mut self, at: usize, depth: usize, inline: bool) {
        let (page, node) = (self.page, &self.page.nodes[at]);
        if node.is(Flag::Inert) && !page.within(at).any(|inner| page.nodes[inner].is_reachable())
            || node.is(Flag::Hidden) && !node.is_file()
        {
            return;
        }
        if node.is_text() {
            let breaks = node.is(Flag::Break) && !node.name.trim().is_empty();
            let goes_on =
                inline || self.lines.last().is_some_and(|line| line.text.ends_with(':') && line.text.starts_with('e'));
            self.open &= !breaks || goes_on;
            let is_first = self.lines.last().is_some_and(|line| line.text.trim_end().ends_with([':', '|', ']']));
            let gap = if breaks && inline && !is_first {
                " / "
            } else if breaks || node.name.starts_with(' ') {
                " "
            } else {
                ""
            };
            let words = text::shorten(&node.name, LONGEST_TEXT);
            let words = if node.is(Flag::Struck) { format!("~{words}~") } else { words };
            return self.append(
                at,
                depth,
                &format!("{gap}{words}{}", if node.name.ends_with(' ') && !words.is_empty() { " " } else { "" }),
            );
        }
        let has_controls = || page.all(at, Node::is_control).any(|inner| inner != at);
        if node.is_control() || node.role == "img" && !node.name.is_empty() {
            self.open &= inline || !node.is_field() || self.lines.last().is_some_and(|line| !line.text.contains(']'));
            self.append(at, depth, &format!(" [{}]", self.describe(at)));
            let said = |shown: &str| text::fold(&node.name).contains(&text::fold(shown)) || node.value.is_some();
            if has_controls() || !page.lines(at).iter().all(|line| said(&line.1)) {
                page.children(at).for_each(|child| self.node(child, depth + 1, inline));
            }
            return;
        }
        let only_wraps_a_control = node.role == "listitem"
            && page.children(at).count() == 1
            && page.nodes[at + 1].is_pressable()
            && page.is_chrome(at);
        let is_notable = node.is_message()
            || node.looks_like_an_error()
            || node.is(Flag::Floating)
            || node.is(Flag::Scrollable)
            || node.is(Flag::Draggable);
        let is_plain = matches!(
            &*node.role,
            "generic"
                | "label"
                | "paragraph"
                | "rowgroup"
                | "img"
                | "separator"
                | "presentation"
                | "none"
                | "code"
                | "strong"
                | "emphasis"
                | "time"
        );
        let is_named_by_step = node.role == "generic" && self.is_sought(&node.marks);
        if node.is_cell() && inline {
            let is_first = self.lines.last().is_some_and(|line| line.text.ends_with(':'));
            // Where cells are merged, a column cannot be told by counting.
            let table = page.enclosing(at, Node::is_table).filter(|&table| {
                page.within(table).take(200).any(|cell| page.nodes[cell].span > [1, 1] || page.nodes[cell].span[1] > 1)
            });
            let column = table
                .filter(|_| node.role != "columnheader")
                .and_then(|_| page.column_of(at))
                .map(|column| format!("({column}) "));
            let reference = (node.role == "gridcell").then(|| format!("e{at} "));
            self.append(
                at,
                depth,
                &format!(
                    "{}{}{}",
                    if is_first { " " } else { " | " },
                    reference.unwrap_or_default(),
                    column.unwrap_or_default()
                ),
            );
            page.children(at).for_each(|child| self.node(child, depth, true));
        } else if only_wraps_a_control || is_plain && !is_notable && (inline || !is_named_by_step) {
            page.children(at).for_each(|child| self.node(child, depth, inline));
        } else if page.all(at, |inner| inner.is_control() || !inner.name.trim().is_empty()).next().is_none()
            && !page.within(at).any(|inner| page.nodes[inner].is_file())
            && node.marks.is_empty()
        {
        } else if inline {
            if is_notable {
                self.append(at, depth, &format!(" [{}]", self.describe(at)));
            }
            page.children(at).for_each(|child| self.node(child, depth, true));
        } else {
            let holds_records = || page.all(at, Node::is_record).any(|inner| inner != at);
            let is_short = node.role == "heading"
                || node.role == "row"
                || (node.is_record() || is_notable) && node.end - at < 60 && !holds_records();
            self.start(at, depth, format!("{}:", self.describe(at)));
            page.children(at).for_each(|child| self.node(child, depth + 1, is_short));
            self.open = false;
        }
    }

    fn describe(&self, at: usize) -> String {
        let (page, node) = (self.page, &self.page.nodes[at]);
        let mut out = format!("e{at} {}", node.role);
        let repeats_its_text = !node.is_control() && text::fold(&page.text(at)).starts_with(&text::fold(&node.name));
        if !node.name.is_empty() && (node.role == "img" || !repeats_its_text) {
            out += &format!(" {}", quote(&text::shorten(&node.name, 120)));
        }
        let has_words = node.name.contains(char::is_alphabetic) && node.has_own_label();
        if !node.marks.is_empty()
            && (node.is_control() && !has_words || node.role == "generic" || node.looks_like_an_error())
        {
            out += &format!(" .{}", node.marks.split(' ').take(5).collect::<Vec<_>>().join("."));
        }
        let is_plain = matches!(&*node.kind, "text" | "search" | "div" | "span" | "input");
        if (node.is_field() || node.is_file()) && !is_plain {
            out += &format!(" {}", node.kind);
        }
        match node.value.as_deref().filter(|value| !value.is_empty()) {
            Some(_) if node.kind == "password" => out += " = •••",
            Some(value) => out += &format!(" = {}", quote(&text::shorten(&value.replace('\n', " ⏎ "), 200))),
            None => {}
        }
        if !node.options.is_empty() {
            let is_shown = |(n, label): &(usize, &str)| *n < MOST_OPTIONS || self.is_sought(label);
            let labels: Vec<&str> = node
                .options
                .iter()
                .map(|it| it.label.as_str())
                .enumerate()
                .filter(is_shown)
                .take(2 * MOST_OPTIONS)
                .map(|it| it.1)
                .collect();
            out += &format!(" of {}{}", labels.join("|"), if labels.len() < node.options.len() { "|…" } else { "" });
        }
        use Flag::*;
        for flag in [
            Checked, Disabled, Selected, Expanded, Collapsed, Required, Invalid, Focused, Readonly, Multiple, Modal,
            Scrollable, Draggable,
        ] {
            out.extend(node.is(flag).then(|| format!(" {flag:?}").to_lowercase()));
        }
        out.extend(
            (!node.description.is_empty() && node.is(Invalid))
                .then(|| format!(" ({})", text::shorten(&node.description, 120))),
        );
        out
    }

    /// Which lines fit, taking the most telling first, each with the lines that it stands under.
    fn choose(&self, before: Option<&Snapshot>, from: Option<usize>) -> Vec<bool> {
        let (page, lines) = (self.page, &self.lines);
        let cost = |line: &Line| line.depth + line.text.len() + 1;
        if lines.iter().map(cost).sum::<usize>() <= MOST_CHARACTERS {
            return vec![true; lines.len()];
        }
        let old: HashSet<_> = before
            .filter(|before| before.url == page.url)
            .into_iter()
            .flat_map(|before| before.all(0, |_| true).map(|at| before.nodes[at].handle()))
            .collect();
        let found: Vec<HashSet<String>> = lines
            .iter()
            .map(|line| terms(&line.text).into_iter().filter(|term| self.sought.contains(term)).collect())
            .collect();
        let rarity = |term: &String| 1.0 / found.iter().filter(|own| own.contains(term)).count().max(1) as f32;
        let rarities: std::collections::HashMap<&String, f32> =
            self.sought.iter().map(|term| (term, rarity(term).sqrt())).collect();
        let fit = |n: usize| found.get(n).into_iter().flatten().map(|term| rarities[term]).sum::<f32>();
        let (mut parents, mut open): (Vec<Option<usize>>, Vec<usize>) = Default::default();
        let mut scores = Vec::new();
        let mut places: std::collections::HashMap<Option<usize>, f32> = Default::default();
        for (n, line) in lines.iter().enumerate() {
            open.retain(|&outer| lines[outer].depth < line.depth);
            parents.push(open.last().copied());
            open.push(n);
            let place = places.entry(parents[n]).and_modify(|place| *place += 1.0).or_insert(1.0);
            let node = &page.nodes[line.at];
            let is_in = |test: fn(&Node) -> bool| test(node) || page.enclosing(line.at, test).is_some();
            let points = [
                (from.is_some_and(|from| line.at >= from), 100.0 - n as f32 / lines.len() as f32 * 50.0),
                (is_in(|it| it.is_dialog() || it.is_message()), 2.0),
                (!old.is_empty() && !old.contains(&node.handle()), 1.0),
                (
                    node.role == "heading"
                        || page
                            .within(line.at)
                            .take(3)
                            .any(|at| page.nodes[at].is_field() || page.nodes[at].is(Flag::Submit)),
                    0.8,
                ),
                (line.text.contains(" button "), 0.3),
                (!page.is_chrome(line.at), 0.3),
                (true, 4.0 * fit(n) + fit(n.wrapping_sub(1)) + fit(n + 1) + 0.6 / place.sqrt()),
            ];
            let is_past = from.is_some_and(|from| line.at >= from);
            scores.push(
                points
                    .iter()
                    .take(if is_past { 1 } else { points.len() })
                    .filter(|it| it.0)
                    .map(|it| it.1)
                    .sum::<f32>(),
            );
        }
        let mut order: Vec<usize> = (0..lines.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let (mut kept, mut left) = (vec![false; lines.len()], MOST_CHARACTERS);
        for n in order {
            let chain: Vec<usize> = std::iter::successors(Some(n), |&n| parents[n]).filter(|&n| !kept[n]).collect();
            // A line on its own also needs the note of what is left out before it.
            let gap = if n > 0 && !kept[n - 1] { 22 } else { 0 };
            let Some(rest) = left.checked_sub(chain.iter().map(|&n| cost(&lines[n])).sum::<usize>() + gap) else {
                continue;
            };
            left = rest;
            chain.into_iter().for_each(|n| kept[n] = true);
        }
        kept
    }
}
