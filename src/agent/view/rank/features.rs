//! What speaks for a candidate, and what each thing counts for.

use super::{
    SURE, Want,
    name::{self, Wanted},
    role,
};
use crate::{
    agent::{
        View,
        grammar::gesture::reveal,
        view::{collection, kinds::is_another_sort, landmarks},
    },
    decide::phrase::{Kind, Phrase, best_kin, terms},
    page::{Flag, Node, text},
};

/// A name that fits less well than this is not worth a closer look.
pub(crate) const FAINT: f32 = 0.3;

/// What speaks for a candidate. Each lies between -1 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features {
    /// How well the words fit one of its names.
    pub name: f32,
    /// How well its role suits what is to be done.
    pub role: f32,
    /// Whether it is the kind of thing that the step calls it.
    pub kind: f32,
    /// Whether it is where the step says.
    pub place: f32,
    /// How many of the step's other words are found around it.
    pub around: f32,
    /// The last action brought it up.
    pub fresh: f32,
    /// It is in the form or record being worked on, or has the focus.
    pub at_hand: f32,
    /// It is in a dialog, or in the content and not in the frame around it.
    pub front: f32,
    /// Its name can be read on the screen, and is not only an icon's.
    pub legible: f32,
}

impl Features {
    pub fn score(&self) -> f32 {
        let fit = 0.2 * self.role + 0.1 * self.kind + 0.12 * self.place + 0.06 * self.around;
        self.name + fit + 0.08 * self.fresh + 0.12 * self.at_hand + 0.08 * self.front + 0.03 * self.legible
    }
}

/// `None` for a node that cannot be what the phrase means.
pub(super) fn features(view: &View, wanted: &Wanted, at: usize, want: Want) -> Option<Features> {
    let (phrase, node) = (wanted.phrase, view.node(at));
    let names_cell = phrase.is(Kind::Cell) && matches!(want, Want::Press | Want::Thing);
    let role = if names_cell { node.is_cell().then_some(0.0) } else { role::suits(view, at, want) }?;
    let name = name::name_fit(view, wanted, at);
    if is_a_namesake(view, wanted, at, want, name) {
        return None;
    }
    let features = Features { name, role, kind: kind_fit(node, phrase), ..Features::default() };
    if name < FAINT {
        return Some(features);
    }
    Some(Features {
        place: if name >= SURE && name::is_ruled_out(view, wanted, at) { -1.0 } else { 0.0 },
        around: words_around(view, wanted, at),
        fresh: f32::from(view.stayed() && view.is_fresh(at)),
        at_hand: self::at_hand(view, wanted, at, want),
        front: self::front(view, at),
        legible: f32::from(is_legible(view, wanted, at)),
        kind: if stands_for_its_kind(view, phrase, at) { features.kind.max(0.6) } else { features.kind },
        ..features
    })
}

/// Tabs are often the links of a menu, and a heading that can be clicked holds a control.
fn stands_for_its_kind(view: &View, phrase: &Phrase, at: usize) -> bool {
    phrase.is(Kind::Tab) && view.node(at).role == "link" && view.is_chrome(at)
        || phrase.is(Kind::Heading)
            && view.node(at).is_pressable()
            && landmarks::heading_around(view.page, at).is_some()
}

/// People quote what they can read, unless they speak of an icon.
fn is_legible(view: &View, wanted: &Wanted, at: usize) -> bool {
    let (phrase, node) = (wanted.phrase, view.node(at));
    let is_written = || !view.page.text(at).is_empty() && !node.is_marked("icon only");
    !node.is_pressable() || phrase.quoted.is_empty() || !phrase.noun.is_empty() || is_written()
}

/// Whether a node only shares words with what is meant.
fn is_a_namesake(view: &View, wanted: &Wanted, at: usize, want: Want, name: f32) -> bool {
    let (phrase, node) = (wanted.phrase, view.node(at));
    let names_a_button = phrase.noun.iter().any(|noun| noun.is("button link")) && !phrase.is(Kind::Toggle);
    match want {
        _ if node.is_text() => {
            let is_heading = || view.page.enclosing(at, |outer| outer.role == "heading").is_some();
            name == 0.0
                || want != Want::Thing && reveal::is_prose(view, at, &phrase.whole)
                || names_a_button && is_heading()
        }
        // To press "login" is not to click into the field "Username".
        Want::Press => node.is_editable() && (names_a_button || name < 0.85 && phrase.kinds.is_empty()),
        // "the text" is no way to speak of a checkbox.
        Want::Field => node.is_toggle() && (wanted.is_unnamed() || phrase.refers),
        _ => false,
    }
}

/// The share of the words beside a quoted label that are found in a node's record or surroundings.
fn words_around(view: &View, wanted: &Wanted, at: usize) -> f32 {
    if wanted.phrase.quoted.is_empty() || wanted.words.is_empty() {
        return 0.0;
    }
    let record = view.page.enclosing(at, Node::is_record);
    let record = record.map(|record| terms(&text::shorten(&view.page.text(record), 300)));
    let around = [view.surroundings(at), record.unwrap_or_default()].concat();
    wanted.words.iter().map(|term| best_kin(term, &around)).sum::<f32>() / wanted.words.len() as f32
}

fn at_hand(view: &View, wanted: &Wanted, at: usize, want: Want) -> f32 {
    let (page, node) = (view.page, view.node(at));
    let last = view.recall(view.context.last);
    let was_last = last == Some(at);
    let in_form = last.and_then(|last| view.form_of(last)).is_some_and(|form| page.contains(form, at));
    let in_record = view.recall(view.context.record).is_some_and(|record| page.contains(record, at));
    let takes_input = matches!(want, Want::Field | Want::Chooser);
    let awaits_input = takes_input && node.is(Flag::Focused);
    let is_empty = node.value.as_ref().is_some_and(String::is_empty);
    // A field that was just clicked or cleared is where typing goes. One that was just filled is not.
    let is_ready = || is_empty || wanted.phrase.refers || holds_the_same(view, at);
    let is_meant_again =
        was_last && if takes_input { wanted.is_unnamed() && is_ready() } else { wanted.phrase.is_bare() };
    if in_record || is_meant_again || awaits_input && !was_last {
        1.0
    } else if in_form && !was_last {
        0.8
    } else if awaits_input && is_empty {
        0.5
    } else {
        0.0
    }
}

/// Whether the last action left a field's value as it was.
fn holds_the_same(view: &View, at: usize) -> bool {
    let (node, before) = (view.node(at), view.context.before.as_ref());
    before.and_then(|page| page.nodes.get(page.index_of(node.handle())?)).is_some_and(|then| then.value == node.value)
}

fn front(view: &View, at: usize) -> f32 {
    if view.page.enclosing(at, Node::is_dialog).is_some() {
        1.0
    } else if view.is_chrome(at) || collection::is_message(view, at) {
        0.0
    } else {
        0.4
    }
}

fn kind_fit(node: &Node, phrase: &Phrase) -> f32 {
    let mut kinds = phrase.kinds.iter().filter(|kind| kind.is_control() || **kind == Kind::Image).peekable();
    if kinds.peek().is_none() {
        0.0
    } else if is_another_sort(node, phrase) {
        0.3
    } else if kinds.any(|&kind| node.is_a(kind)) {
        1.0
    } else {
        -0.5
    }
}
