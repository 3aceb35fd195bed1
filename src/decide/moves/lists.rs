//! The checks on a list as a whole: how many records it has, their order, and what they all show.

use serde_json::json;

use super::{
    checks::Lister,
    features::Reading,
    scopes::{Scope, lists, written},
    words::{Mask, bit, first, members, stretch, terms_of},
};
use crate::{
    decide::said::{Bound, Form, number},
    page::{Node, Template, text},
};

const MOST_LISTS: usize = 6;

impl Lister<'_> {
    pub fn of_lists(&mut self, scopes: &[Scope]) {
        let (scene, page) = (self.scene, self.scene.page);
        let mut all = lists(scene);
        all.truncate(MOST_LISTS);
        all.extend(
            page.all(0, |node| matches!(&*node.role, "listbox" | "menu" | "tablist") && node.is_reachable()).take(3),
        );
        for (rank, &list) in all.iter().enumerate() {
            let mut reading = Reading::default();
            let is_table = page.nodes[list].is_table() || page.enclosing(list, Node::is_table).is_some();
            reading.features.set(format_args!("list rank {} of {} table {is_table}", rank.min(2), all.len().min(3)));
            reading.features.when(page.enclosing(list, Node::is_record).is_some(), "list in a record");
            let records: Vec<usize> = page.children(list).filter(|&at| page.has_role(at, "record")).collect();
            let lines = records.iter().map(|&at| page.lines(at).len());
            let (fewest, most) = (lines.clone().min().unwrap_or(0), lines.max().unwrap_or(0));
            reading.features.put("list is uneven", (most - fewest).min(12) as f32 / (2 + fewest) as f32);
            reading.features.set(format_args!("list has lines {}", fewest.min(3)));
            reading.features.set(format_args!("list is {}", page.nodes[list].role));
            reading
                .features
                .when(page.main_heading().is_some_and(|heading| page.contains(list, heading)), "list has the heading");
            reading.features.when(records.first().is_some_and(|&at| scene.is_fresh(at)), "list is fresh");
            let scope = Scope { target: Some(format!("e{list}")), node: Some(list), record: None, reading };
            self.counts(&scope, list);
            self.rows(&scope, list);
        }
        self.tallies();
        for scope in scopes.iter().filter(|scope| {
            scope.record.is_none() && scope.node.is_none_or(|at| page.all(at, Node::is_record).next().is_some())
        }) {
            self.order(scope);
        }
    }

    /// Takes in the words that say which list is meant.
    fn placed(&self, mut reading: Reading, list: usize) -> Reading {
        self.scene.place(&mut reading, list);
        reading
    }

    /// Each number of the claim with its limit, and a word such as "no" or "empty" as nought.
    fn numbers(&self) -> Vec<(Mask, usize, Bound)> {
        let words = self.scene.words;
        let items = words
            .said
            .items
            .iter()
            .filter(|item| item.form == Form::Number && stretch(item.span.clone()) & words.all != 0);
        let whole =
            items.filter_map(|item| Some((item, number(&item.text).filter(|n| n.fract() == 0.0 && *n >= 0.0)?)));
        let mut all: Vec<_> =
            whole.map(|(item, n)| (stretch(item.span.clone()), n as usize, words.said.bound(item))).collect();
        for (cues, n) in [("no none nothing empty any nobody", 0), ("single", 1)] {
            all.extend(members(words.all).find(|&at| words.tokens[at].is(cues)).map(|at| (bit(at), n, Bound::Exactly)));
        }
        all
    }

    fn counts(&mut self, scope: &Scope, list: usize) {
        let words = self.scene.words;
        for (mask, n, bound) in self.numbers() {
            let (key, limit) = match bound {
                Bound::Exactly => ("is", n),
                Bound::AtLeast => ("at_least", n),
                Bound::AtMost => ("at_most", n),
                Bound::Above => ("at_least", n + 1),
                Bound::Below => ("at_most", n.saturating_sub(1)),
            };
            let mut reading = scope.reading.clone();
            reading.words(words, "count", mask);
            // What is counted may go by any noun.
            let noun = first(mask) + 1;
            if words.classes.get(noun).is_some_and(|classes| classes[0] == "UNKNOWN") && words.all & bit(noun) != 0 {
                reading.mask |= bit(noun);
            }
            let not = self.negated && !words.tokens[first(mask)].is("no none nothing any nobody");
            let kind = if words.given & mask == 0 && n == 0 { "no records" } else { "count" };
            let checks = vec![json!({ "count": scope.target, key: limit, "not": not })];
            self.finish(kind, false, scope, self.placed(reading.clone(), list), checks);
            for span in
                self.free_spans(&reading).iter().filter(|span| n > 0 && span.mask & !(words.given | words.names) == 0)
            {
                let target = format!("record with {} in e{list}", written(&span.text));
                let reading = self.placed(self.valued(&reading, span), list);
                self.finish(
                    "count some",
                    false,
                    scope,
                    reading,
                    vec![json!({ "count": target, key: limit, "not": not })],
                );
            }
        }
    }

    /// A figure that the page itself gives, as in "12 results": its words are the page's, and its number the claim's.
    fn tallies(&mut self) {
        let (page, words) = (self.scene.page, self.scene.words);
        let mut seen = Vec::new();
        for (_, line) in
            page.lines(0).into_iter().filter(|line| line.1.len() < 80 && line.1.contains(|c: char| c.is_ascii_digit()))
        {
            let parts: Vec<&str> = line.split(' ').collect();
            let figure = |at: &usize| parts[*at].trim_matches(['(', ')', ',', '.', ':']);
            for at in (0..parts.len()).filter(|at| figure(at).parse::<usize>().is_ok()) {
                for (side, beside) in [("before", Some(at + 1)), ("after", at.checked_sub(1))] {
                    let Some(noun) =
                        beside.and_then(|at| parts.get(at)).filter(|noun| noun.contains(char::is_alphabetic))
                    else {
                        continue;
                    };
                    let link = words.links(noun).next();
                    let is_telling = link.is_some()
                        || side == "before" && terms_of(noun).iter().any(|term| !term.1) && parts.len() < 8;
                    for (mask, n, _) in self
                        .numbers()
                        .into_iter()
                        .filter(|found| is_telling && found.2 == Bound::Exactly && words.given & found.0 != 0)
                    {
                        let stated = parts[at].replace(figure(&at), &n.to_string());
                        let shown =
                            if side == "before" { format!("{stated} {noun}") } else { format!("{noun} {stated}") };
                        let shown = shown.trim_matches([',', '.', ':']).to_owned();
                        if seen.contains(&shown) || link.is_some_and(|link| link.mask & mask != 0) {
                            continue;
                        }
                        let mut reading = Reading::default();
                        reading.features.set(format_args!("tally {side} linked {}", link.is_some()));
                        reading.words(words, "count", mask);
                        link.into_iter().for_each(|link| reading.link(words, "tally", link));
                        reading.mask |= words.shared_with(&line) & !words.given;
                        self.add(
                            "tally",
                            &Scope::default(),
                            reading,
                            vec![json!({ "text": Template::literal(&shown) })],
                        );
                        seen.push(shown);
                    }
                }
            }
        }
    }

    fn rows(&mut self, scope: &Scope, list: usize) {
        let (page, words) = (self.scene.page, self.scene.words);
        let says = |cues: &str| members(words.all).find(|&at| words.tokens[at].is(cues)).map(bit);
        let columns: Vec<String> = page
            .children(list)
            .map(|row| page.columns(row))
            .find(|columns| !columns.is_empty())
            .into_iter()
            .flatten()
            .map(|column| column.0)
            .collect();
        let linked: Vec<_> = columns
            .iter()
            .filter_map(|column| Some((column, words.links(column).find(|link| link.share > 0.4)?)))
            .collect();
        let only = says("only exactly just solely");
        if let [heading, rest @ ..] = &words.said.table[..] {
            let is_column = |cell: &String| columns.iter().any(|column| text::fold(column) == text::fold(cell));
            let has_headings = !rest.is_empty() && heading.iter().all(is_column);
            let literal = |row: &Vec<String>| row.iter().map(|cell| Template::literal(cell)).collect::<Vec<_>>();
            let rows: Vec<_> = words.said.table.iter().skip(usize::from(has_headings)).map(literal).collect();
            let mut reading = scope.reading.clone();
            reading.mask |= stretch(words.said.tokens.len()..words.tokens.len()) | only.unwrap_or(0);
            reading.features.set(format_args!("table has headings {has_headings} width {}", heading.len().min(3)));
            let columns = if has_headings { literal(heading) } else { Vec::new() };
            let check = json!({ "rows": rows, "columns": columns, "of": scope.target, "only": only.is_some(), "ordered": says("order").is_some() });
            self.add("rows", scope, self.placed(reading, list), vec![check]);
            return;
        }
        for (column, link) in linked.iter().filter(|_| words.has(words.all, "ordering")) {
            let mut reading = scope.reading.clone();
            reading.link(words, "label", *link);
            let ends = ["end.high", "end.low"].map(|class| first(words.of_class(class)));
            let check =
                json!({ "sorted": Template::literal(column), "of": scope.target, "descending": ends[0] < ends[1] });
            self.add("sorted", scope, self.placed(reading, list), vec![check]);
        }
        for (kind, cue) in [("each", says("all every each only")), ("only", only)] {
            let Some(cue) = cue else { continue };
            let mut reading = scope.reading.clone();
            reading.words(words, kind, cue);
            for (reading, values) in self.values(&reading) {
                let values: Vec<String> = values.iter().map(|value| self.template(value)).collect();
                if kind == "only" {
                    let rows: Vec<_> = values.iter().map(|value| [value]).collect();
                    self.add(
                        kind,
                        scope,
                        self.placed(reading, list),
                        vec![json!({ "rows": rows, "of": scope.target, "only": true })],
                    );
                } else if let [value] = &values[..] {
                    let column = linked.iter().find(|column| reading.is_free(column.1.mask));
                    let mut reading = reading;
                    column.iter().for_each(|column| reading.link(words, "label", column.1));
                    let value = if column.is_some() && self.says_contains(&reading) {
                        format!("{{*}}{value}{{*}}")
                    } else {
                        value.clone()
                    };
                    let check = json!({ "each": value, "column": column.map(|column| Template::literal(column.0)), "of": scope.target });
                    self.add(kind, scope, self.placed(reading, list), vec![check]);
                }
            }
        }
    }

    fn order(&mut self, scope: &Scope) {
        let words = self.scene.words;
        let turns = members(words.all).any(|at| words.tokens[at].is("after below beneath follows under"));
        let is_asked = words.has(words.all, "ordering")
            || members(words.all).any(|at| words.tokens[at].is("then followed follows"));
        let mut readings = self.values(&scope.reading);
        // Unquoted names, on each side of the word that orders them.
        let spans = self.free_spans(&scope.reading);
        let texts = if is_asked { self.scene.named(Node::is_text) } else { 0 };
        let is_shown = |span: &&super::words::Span| span.mask & !texts == 0;
        let shown: Vec<_> =
            spans.iter().filter(|_| is_asked && words.of_class("QUOTE") == 0).filter(is_shown).collect();
        for (one, other) in shown.iter().flat_map(|one| shown.iter().map(move |other| (one, other))) {
            if super::words::end(one.mask) < first(other.mask) {
                readings.push((
                    self.valued(&self.valued(&scope.reading, one), other),
                    vec![one.text.clone(), other.text.clone()],
                ));
            }
        }
        for (reading, mut values) in readings.into_iter().filter(|found| is_asked && found.1.len() > 1) {
            if members(words.all).any(|at| words.tokens[at].is("between")) {
                values.swap(0, 1);
            } else if turns {
                values.reverse();
            }
            let values: Vec<String> = values.iter().map(|value| self.template(value)).collect();
            self.add("order", scope, reading, vec![json!({ "order": values, "in": scope.target })]);
        }
    }
}
