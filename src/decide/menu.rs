//! The replies that a page and a step allow together, for a person to pick from and for the exact rules.

use serde_json::{Value, json};

use super::{
    Said,
    said::{Form, Item},
};
use crate::{
    decide::phrase::{best_kin, list, terms},
    page::{Flag, Node, Snapshot, Template, diff, quote, text},
};

const MOST_LINES: usize = 60;
const MOST_OPTIONS: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub reply: Value,
    /// The node that it is about.
    pub at: Option<usize>,
    /// How well its words fit the step's.
    pub score: f32,
}

fn literal(text: &str) -> String {
    Template::literal(text).source().into()
}

/// The one reply for a step that names one control or quotes one text, and leaves no other word.
pub(crate) fn exact(said: &Said, page: &Snapshot) -> Option<Value> {
    if let Some(address) = said.address() {
        return Some(json!({ "do": [{ "open": address }] }));
    }
    let [clause] = &said.clauses[..] else { return None };
    let from = said.gesture(clause).map_or(0, |found| found.1);
    let rest_is = |words: &str| said.tokens[from..].iter().all(|token| token.is_quoted() || token.is(words));
    let named = |item: &Item, test: fn(&Node) -> bool| -> Vec<usize> {
        page.all(0, |node| {
            test(node) && node.is_reachable() && text::fold(text::bare(&node.name)) == text::fold(&item.text)
        })
        .collect()
    };
    let quotes = said.tokens.iter().filter(|token| token.is_quoted()).count();
    if quotes != said.items.len()
        || said.items.iter().any(|item| item.form != Form::Quote || item.text.contains(['{', '$']))
    {
        return None;
    }
    match (said.gesture(clause).map(|found| found.0), &said.items[..]) {
        (Some("click"), [label]) if rest_is("the button link .") && !list("key").is(&label.text) => {
            let [at] = named(label, Node::is_control)[..] else { return None };
            let is_its_kind = ["button", "link"].iter().all(|kind| !said.says(kind) || page.nodes[at].role == *kind);
            (page.nodes[at].is_pressable() && is_its_kind).then(|| json!({ "do": [{ "click": format!("e{at}") }] }))
        }
        (Some(verb @ ("type" | "fill")), [first, second])
            if rest_is("the in into with field .") && !said.says("paste") =>
        {
            let (label, value) = if verb == "fill" { (first, second) } else { (second, first) };
            let is_in_order = said.says("with") == (verb == "fill") && said.says("fill fills type types enter enters");
            let [at] = named(label, Node::is_field)[..] else { return None };
            (is_in_order && page.nodes[at].is_editable())
                .then(|| json!({ "do": [{ "fill": format!("e{at}"), "with": literal(&value.text) }] }))
        }
        (None, [shown]) if said.says("see") && said.only_claims() && rest_is("i should do not see the text .") => {
            Some(json!({ "expect": [{ "text": literal(&shown.text), "not": clause.negated? }] }))
        }
        (None, [named])
            if said.only_claims()
                && rest_is(
                    "i should do not no see there is be a an the shown displayed visible row link button heading checkbox .",
                ) =>
        {
            let noun = said.tokens.iter().find(|token| token.is("row link button heading checkbox"))?;
            let role = if noun.is("row") { "record with" } else { &noun.low };
            Some(
                json!({ "expect": [{ "shows": format!("{role} {}", quote(&literal(&named.text))), "not": clause.negated? }] }),
            )
        }
        _ => None,
    }
}

/// Best first. Whether a value is on the page plays no part in a check's place, or a false claim would find a true reading.
pub(crate) fn moves(said: &Said, page: &Snapshot, before: Option<&Snapshot>) -> Vec<Move> {
    let words = terms(&said.whole);
    let fit = |name: &str| {
        let own = terms(name);
        own.iter().map(|term| best_kin(term, &words)).sum::<f32>() / (own.len().max(1) as f32).sqrt()
    };
    let place = |at: usize| {
        page.enclosing(at, Node::is_record)
            .map_or(0.0, |record| page.pieces(record).iter().map(|piece| fit(piece)).sum::<f32>().min(3.0) / 2.0)
    };
    let mut all = Vec::new();
    let mut add = |reply: Value, at: Option<usize>, score: f32| all.push(Move { reply, at, score });
    let values = |name: &str| {
        let name = text::fold(text::bare(name));
        said.items
            .iter()
            .filter(move |item| text::fold(&item.text) != name)
            .map(|item| literal(&item.text))
            .take(12)
            .collect::<Vec<_>>()
    };
    let not = said.clauses.iter().any(|clause| clause.negated == Some(true));
    let claims = said.only_claims() || !said.commands() || said.clauses.iter().any(|clause| said.states(clause));
    for at in page
        .all(0, |node| node.is_control() && node.is_reachable())
        .chain((0..page.nodes.len()).filter(|&at| page.nodes[at].is_file() && page.nodes[at].is(Flag::Hidden)))
    {
        let (node, it) = (&page.nodes[at], format!("e{at}"));
        let score = fit(&node.name) + place(at);
        let mut acts = Vec::new();
        if node.is_file() {
            acts.extend(said.items.iter().map(|item| (json!({ "upload": it, "files": [item.text] }), 1.0)));
        } else if node.is_select() {
            acts.extend(
                node.options
                    .iter()
                    .enumerate()
                    .filter(|(n, option)| *n < MOST_OPTIONS || fit(&option.label) > 0.0)
                    .map(|(_, option)| {
                        (json!({ "select": it, "options": [literal(&option.label)] }), fit(&option.label))
                    }),
            );
        } else if node.is_toggle() {
            let key = if said.does("uncheck disable") || node.is(Flag::Checked) && !said.does("check enable") {
                "uncheck"
            } else {
                "check"
            };
            acts.push((json!({ key: it }), if said.does("check uncheck") { 0.5 } else { 0.0 }));
        } else {
            let key = [("double", "double_click"), ("right", "right_click"), ("hover", "hover")]
                .into_iter()
                .find(|kind| said.does(kind.0));
            let key = key.map_or("click", |kind| kind.1);
            acts.push((json!({ key: it }), if node.is_field() { -0.5 } else { 0.0 }));
            let types = if said.does("type fill") { 1.0 } else { 0.0 };
            acts.extend(
                values(&node.name)
                    .into_iter()
                    .filter(|_| node.is_editable() || node.role == "slider")
                    .map(|value| (json!({ "fill": it, "with": value }), types)),
            );
            acts.extend(
                values(&node.name)
                    .into_iter()
                    .filter(|_| matches!(&*node.role, "combobox"))
                    .map(|value| (json!({ "select": it, "options": [value] }), 1.0 - types)),
            );
            acts.extend(node.is(Flag::Focused).then(|| (json!({ "press": "Enter", "on": it }), 0.0)));
        }
        for (action, more) in acts.into_iter().filter(|_| !said.only_claims()) {
            add(json!({ "do": [action] }), Some(at), score + more);
        }
        let mut checks = vec![json!({ "shows": it, "not": not })];
        checks.extend(
            values(&node.name)
                .into_iter()
                .filter(|_| node.is_field())
                .map(|value| json!({ "value": it, "is": value, "not": not })),
        );
        let states = [
            "checked",
            "unchecked",
            "enabled",
            "disabled",
            "selected",
            "expanded",
            "collapsed",
            "required",
            "invalid",
            "focused",
        ];
        checks.extend(
            states
                .into_iter()
                .filter(|state| said.has(&format!("state.{state}")))
                .map(|state| json!({ "state": it, "is": state, "not": not })),
        );
        for check in checks.into_iter().filter(|_| claims) {
            add(json!({ "expect": [check] }), Some(at), score - 0.5);
        }
    }
    if claims {
        let each = |scope: Option<String>| {
            said.items
                .iter()
                .map(|item| json!({ "text": literal(&item.text), "in": scope, "not": not }))
                .collect::<Vec<_>>()
        };
        add(json!({ "expect": each(None) }), None, 3.0);
        let is_place = |node: &Node| {
            node.is_dialog()
                || node.is_message()
                || !node.is_text()
                    && !node.is_control()
                    && !node.is_record()
                    && !node.is_cell()
                    && fit(&format!("{} {}", node.role, node.marks)) > 0.0
        };
        page.all(0, is_place)
            .take(MOST_LINES)
            .for_each(|at| add(json!({ "expect": each(Some(format!("e{at}"))) }), Some(at), 1.0));
        for (item, other) in said
            .items
            .iter()
            .flat_map(|item| said.items.iter().map(move |other| (item, other)))
            .filter(|pair| pair.0 != pair.1)
            .take(MOST_LINES)
        {
            let (value, name) = (literal(&item.text), literal(&other.text));
            add(
                json!({ "expect": [{ "text": value, "in": format!("record {}", quote(&name)), "not": not }] }),
                None,
                1.5,
            );
            add(json!({ "expect": [{ "labelled": name, "is": value, "not": not }] }), None, 1.5);
        }
        for count in
            said.items.iter().filter_map(|item| super::said::number(&item.text).filter(|_| item.form == Form::Number))
        {
            let lists =
                page.all(0, |node| matches!(&*node.role, "table" | "list" | "grid")).filter(|&at| !page.is_chrome(at));
            lists.take(10).for_each(|at| {
                add(json!({ "expect": [{ "count": format!("e{at}"), "is": count as usize }] }), Some(at), 1.0)
            });
        }
        let news: Vec<String> = before
            .map(|before| diff::added(before, page))
            .unwrap_or_default()
            .into_iter()
            .map(|line| line.text)
            .collect();
        for (at, line) in page.lines(0).into_iter().filter(|line| line.1.len() < 200) {
            add(
                json!({ "expect": [{ "text": literal(&line) }] }),
                Some(at),
                fit(&line) + if news.contains(&line) { 1.0 } else { 0.0 },
            );
        }
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    all
}
