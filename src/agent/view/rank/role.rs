//! How well a node's role suits what is to be done with it.

use crate::{
    agent::{View, view::kinds::is_row_of_boxes},
    decide::phrase::Kind,
    page::{Flag, NamedBy, Node},
};

/// What is to be done with the node, which limits what it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Press,
    /// Anything that holds a value.
    Field,
    Toggle,
    /// Something to choose from.
    Chooser,
    /// One thing among several that can be chosen.
    Choice,
    Upload,
    /// Anything at all, as for hovering or dragging.
    Thing,
}

/// From 0 for what suits best, down to -1. `None` for what cannot serve at all.
pub(super) fn suits(view: &View, at: usize, want: Want) -> Option<f32> {
    let node = view.node(at);
    if !(node.is_reachable() || want == Want::Upload && node.is_file()) {
        return None;
    }
    let or_text = |suits: Option<f32>| suits.or_else(|| is_loose_text(view, at).then_some(-0.7));
    let suits = match want {
        Want::Press => or_text(suits_pressing(view, at)),
        Want::Thing => or_text(suits_pointing(view, at)),
        Want::Choice => or_text(suits_as_choice(node)),
        Want::Field if is_row_of_boxes(view.page, at) => Some(0.0),
        Want::Field => suits_as_field(node),
        Want::Chooser => suits_as_chooser(node),
        Want::Toggle if node.is_toggle() => Some(0.0),
        Want::Toggle => matches!(node.role.as_str(), "button" | "option").then_some(-0.8),
        Want::Upload if node.is_file() => Some(0.0),
        Want::Upload => or_text(node.is_pressable().then_some(-0.7)),
    };
    let is_locked = node.is(Flag::Disabled) || node.is(Flag::Readonly) && want == Want::Field;
    Some(suits? - if is_locked { 0.25 } else { 0.0 })
}

fn suits_pressing(view: &View, at: usize) -> Option<f32> {
    let node = view.node(at);
    let is_in = |test: fn(&Node) -> bool| view.page.enclosing(at, test).is_some();
    Some(match () {
        () if node.is_pressable() => 0.0,
        () if node.is_toggle() && node.named_by == NamedBy::Caption && is_in(|outer| outer.role == "row") => -0.95,
        () if node.is_toggle() => -0.2,
        () if node.is_field() => -0.5,
        () if node.role == "img" && !is_in(Node::is_pressable) => -0.6,
        () => return None,
    })
}

fn suits_pointing(view: &View, at: usize) -> Option<f32> {
    let node = view.node(at);
    let has_own_name = !node.name.is_empty() && !matches!(node.role.as_str(), "text" | "heading" | "label");
    match () {
        // What merely stands beside a text is not that text.
        () if node.named_by == NamedBy::Caption && !node.is_pressable() => Some(-0.9),
        () if node.is_control() => suits_pressing(view, at),
        () if node.is(Flag::Draggable) && !node.is_text() => Some(0.0),
        () if has_own_name => Some(-0.2),
        () => suits_pressing(view, at),
    }
}

/// Text stands for its control, unless it is only one of the things that the control shows.
fn is_loose_text(view: &View, at: usize) -> bool {
    let shows_more = |outer: usize| {
        let is_one_thing =
            view.node(outer).is_toggle() || matches!(view.node(outer).role.as_str(), "link" | "button" | "option");
        !is_one_thing && view.page.lines(outer).len() > 1
    };
    let holder = || view.page.enclosing(at, |node| node.is_control() || node.role == "label");
    view.node(at).is_text() && holder().is_none_or(|outer| view.node(outer).role == "label" || shows_more(outer))
}

fn suits_as_field(node: &Node) -> Option<f32> {
    Some(match () {
        () if node.is_file() => -0.3,
        () if node.is_editable() => 0.0,
        () if node.is_field() => -0.1,
        () if node.role == "radiogroup" || node.is_toggle() => -0.6,
        () => return None,
    })
}

fn suits_as_chooser(node: &Node) -> Option<f32> {
    Some(match node.role.as_str() {
        _ if node.is_file() => -0.3,
        _ if node.is_select() => 0.0,
        "combobox" | "radiogroup" => 0.0,
        _ if node.is_a(Kind::Select) && node.is_pressable() => -0.2,
        "listbox" => -0.2,
        _ if node.is_field() => -0.4,
        "group" => -0.4,
        "link" | "option" => return None,
        _ if node.is_pressable() => -0.7,
        _ => return None,
    })
}

fn suits_as_choice(node: &Node) -> Option<f32> {
    Some(match () {
        () if node.is_a(Kind::Option) => 0.0,
        () if node.is_toggle() => -0.1,
        () if node.role == "link" => -0.65,
        () if node.is_pressable() => -0.4,
        () => return None,
    })
}
