//! What makes a page hard to use. The probe reports these findings, and recording and healing mention them.

use std::{collections::HashMap, fmt};

use indexmap::IndexSet;
use serde::Serialize;

use crate::{
    decide::phrase::list,
    page::{Flag, NamedBy, Node, Snapshot, text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Unnamed,
    Duplicate,
    Vague,
    Decoy,
    DeadEnd,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Finding {
    pub kind: Kind,
    pub message: String,
    pub fix: &'static str,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unnamed => "unnamed",
            Self::Duplicate => "duplicate",
            Self::Vague => "vague",
            Self::Decoy => "decoy",
            Self::DeadEnd => "dead end",
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.fix)
    }
}

/// `instead` says what the control does, or what does the action.
pub(crate) fn decoy(control: &str, instead: &str) -> Finding {
    let message = format!("{control} reads like the way there, but {instead}");
    Finding { kind: Kind::Decoy, message, fix: "name each control for what it really does" }
}

pub(crate) fn dead_end(why: &str) -> Finding {
    let fix = "offer a control that is named in the user's words, and have it show a result";
    Finding { kind: Kind::DeadEnd, message: format!("the way ends: {why}"), fix }
}

/// What is wrong with one control.
pub(crate) fn of_control(page: &Snapshot, at: usize) -> Option<Finding> {
    let (node, name) = (&page.nodes[at], text::fold(&page.nodes[at].name));
    let alike = page.all(0, |other| other.role == node.role && other.is_reachable() && text::fold(&other.name) == name);
    judge(page, at, &alike.collect::<Vec<_>>())
}

/// `alike` has the controls of its role and name.
fn judge(page: &Snapshot, at: usize, alike: &[usize]) -> Option<Finding> {
    let is_native = page.enclosing(at, |node| node.kind == "native").is_some();
    let judged = page.nodes[at].is_control() && page.nodes[at].role != "option" && !is_native;
    judged.then(|| unnamed(page, at).or_else(|| duplicate(page, at, alike)).or_else(|| vague(page, at)))?
}

/// What is wrong with the controls on a page, each thing once.
pub(crate) fn of_page(page: &Snapshot) -> Vec<Finding> {
    // What merely reacts to clicks may be no control at all.
    let controls = || page.all(0, |node| node.is_control() && node.is_reachable() && node.role != "clickable");
    let label = |at: usize| (&page.nodes[at].role, text::fold(&page.nodes[at].name));
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    controls().for_each(|at| alike.entry(label(at)).or_default().push(at));
    let found: IndexSet<Finding> = controls().filter_map(|at| judge(page, at, &alike[&label(at)])).collect();
    found.into_iter().collect()
}

fn unnamed(page: &Snapshot, at: usize) -> Option<Finding> {
    let node = &page.nodes[at];
    let is_named = |node: &Node| !node.name.is_empty() && node.named_by == NamedBy::Author;
    // A picture's link beside a text link to the same place costs nobody the way.
    let has_named_twin = || node.role == "link" && page.all(0, is_named).any(|other| page.same_link(at, other));
    if is_named(node) || has_named_twin() || page.enclosing(at, |outer| outer.is_control() && is_named(outer)).is_some()
    {
        return None;
    }
    // One finding stands for the same control in every row.
    let in_row = page.enclosing(at, |outer| outer.role == "row").is_some() && !node.is_editable();
    let (message, fix) = if node.named_by == NamedBy::Caption && !in_row {
        (
            format!("{} has no accessible name, only text that stands near it", page.label(at)),
            "tie the text to it with a <label>",
        )
    } else {
        let hint = if node.name.is_empty() || node.named_by == NamedBy::Caption {
            String::new()
        } else {
            format!(" marked \"{}\"", node.name)
        };
        let fix = if node.is_pressable() { "give it text, or an aria-label" } else { "give it a <label>" };
        (format!("a {}{hint} {} has no accessible name", node.role, place(page, at)), fix)
    };
    Some(Finding { kind: Kind::Unnamed, message, fix })
}

/// Where a control is, by what has a name near it.
fn place(page: &Snapshot, at: usize) -> String {
    if let Some(record) = page.enclosing(at, Node::is_record) {
        return if page.nodes[record].role == "row" { "in a table" } else { "in a list" }.into();
    }
    let is_landmark = |node: &Node| !node.name.is_empty() && (node.is_control() || node.role == "heading");
    let before = page.all(0, is_landmark).take_while(|&other| other < at).last();
    before.map_or("at the top".into(), |before| format!("after {}", page.label(before)))
}

fn duplicate(page: &Snapshot, at: usize, alike: &[usize]) -> Option<Finding> {
    let node = &page.nodes[at];
    let around = |at: usize, test: fn(&Node) -> bool| page.enclosing(at, test);
    let frame = |node: &Node| matches!(node.role.as_str(), "navigation" | "banner" | "contentinfo" | "complementary");
    let group = |node: &Node| matches!(node.role.as_str(), "group" | "radiogroup" | "form") && !node.name.is_empty();
    let is_twin = |&other: &usize| {
        let records = [at, other].map(|at| around(at, Node::is_record));
        let in_rows = matches!(records, [Some(own), Some(its)] if own != its && is_told_apart(page, own, its));
        let [own_group, its_group] =
            [at, other].map(|at| move || around(at, group).map(|group| &page.nodes[group].name));
        let in_groups = || !node.is_pressable() && own_group() != its_group();
        let in_frame = || around(at, frame) != around(other, frame);
        let nested = page.contains(at, other) || page.contains(other, at);
        !(in_rows || nested || in_groups() || in_frame() || page.same_link(at, other))
    };
    let twins = alike.iter().copied().filter(is_twin).count();
    (twins > 0 && node.role != "radio").then(|| namesakes(page, at, twins + 1))
}

/// That so many controls go by this one's name.
pub(crate) fn namesakes(page: &Snapshot, at: usize, count: usize) -> Finding {
    let message = format!("{count} controls share the duplicate name {}", page.label(at));
    Finding { kind: Kind::Duplicate, message, fix: "give each a name of its own" }
}

/// Blocks that merely look alike are rows only if they say different things, and ask for the same.
fn is_told_apart(page: &Snapshot, a: usize, b: usize) -> bool {
    let is_row = |at: usize| page.nodes[at].role != "item";
    let fields = |at: usize| page.all(at, Node::is_editable).map(|field| &page.nodes[field].name).collect::<Vec<_>>();
    let differ = || page.text(a) != page.text(b) || page.pieces(a) != page.pieces(b);
    is_row(a) || is_row(b) || differ() && fields(a) == fields(b)
}

/// Whether a control's name could stand on any control at all.
pub(crate) fn is_vague(page: &Snapshot, at: usize) -> bool {
    let node = &page.nodes[at];
    // A menu's button and a dialog's answer take their meaning from what they open or close.
    let unfolds = node.is(Flag::Collapsed) || node.is(Flag::Expanded);
    let answers = node.is_pressable() && page.enclosing(at, Node::is_dialog).is_some();
    let is_an_option = node.is_toggle() || node.role == "tab";
    // The signs of a stepper and of closing are known to everybody.
    let is_a_sign = !node.name.is_empty() && !node.name.contains(|c: char| c.is_alphanumeric() || "+-−×✕".contains(c));
    let says_nothing = list("vague").is(text::bare(&node.name)) || is_a_sign && node.role == "button";
    says_nothing && !unfolds && !answers && !is_an_option && !is_proper_name(page, at)
}

/// A link of one word, with a capital letter in the middle of a sentence.
fn is_proper_name(page: &Snapshot, at: usize) -> bool {
    let node = &page.nodes[at];
    let follows_prose = at
        .checked_sub(1)
        .is_some_and(|before| page.nodes[before].is_text() && page.nodes[before].parent == node.parent);
    let continues = page.all(at, Node::is_text).next().is_some_and(|text| !page.nodes[text].is(Flag::Break));
    let is_capitalised_word = node.name.starts_with(char::is_uppercase) && !node.name.contains(' ');
    node.role == "link" && is_capitalised_word && follows_prose && continues
}

fn vague(page: &Snapshot, at: usize) -> Option<Finding> {
    let presses = page.nodes[at].is_pressable();
    let fix = if presses { "say what it does, with a verb and its object" } else { "say what goes into it" };
    is_vague(page, at).then(|| Finding {
        kind: Kind::Vague,
        message: format!("{} is a vague label", page.label(at)),
        fix,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    fn kinds(source: &str) -> Vec<Kind> {
        of_page(&sketch(source)).into_iter().map(|finding| finding.kind).collect()
    }

    #[test]
    fn faults_of_naming_are_found() {
        assert_eq!(kinds("textbox \"Seats\"\nbutton\nbutton"), [Kind::Unnamed]);
        assert_eq!(kinds("button \"Book\"\nbutton \"BOOK\"")[0], Kind::Duplicate);
        assert_eq!(kinds("textbox \"Input:\"\nlink \"Click here\" -> /a"), [Kind::Vague, Kind::Vague]);
        assert_eq!(kinds("button \"➤\"\nbutton \"+\""), [Kind::Vague]);
    }

    #[test]
    fn a_name_may_repeat_where_its_place_tells_it_apart() {
        for source in [
            "table\n  row: Loft\n    button \"Book\"\n  row: Cellar\n    button \"Book\"",
            "link \"Rooms\" -> /rooms\nlink \"Rooms\" -> /rooms\nlink -> /rooms",
            "group \"From\"\n  textbox \"Town\"\ngroup \"To\"\n  textbox \"Town\"",
            "dialog: Booked\n  button \"OK\"",
        ] {
            assert_eq!(kinds(source), [], "{source}");
        }
    }
}
