//! One observation of a page: a tree of roles and names, stored flat in document order.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Notation, table::Tables};

/// Identifies a node to the driver that observed it, for as long as the node stays in the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Handle {
    /// Set by the driver; 0 is the main frame.
    #[serde(default)]
    pub frame: u32,
    pub id: u32,
}

/// The bits of [`Node::flags`]. `snapshot.js` has the same list in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Hidden,
    /// This text starts a new line.
    Break,
    Checked,
    Disabled,
    Selected,
    Expanded,
    /// Opens something that is now closed.
    Collapsed,
    Required,
    Invalid,
    Focused,
    Readonly,
    Struck,
    Multiple,
    Modal,
    Draggable,
    Scrollable,
    /// Submits its form.
    Submit,
    /// Matches the CSS selector in [`SnapshotOptions`](super::SnapshotOptions).
    Picked,
    /// Lies behind a modal dialog, where nobody can use it.
    Inert,
    /// Floats above the page, as menus and pop-ups do.
    Floating,
    /// Says whether it is pressed or checked, as a toggle button does.
    Checkable,
    /// Says that it is loading.
    Busy,
    /// A row of a table's head, or a block that captions the look-alike blocks below it.
    Captions,
    /// A row of a table's foot.
    Footer,
}

/// Where a node's name came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NamedBy {
    /// The accessible name.
    #[default]
    Author,
    /// Text that merely stands beside it.
    Caption,
    /// An icon's class, an id or the like.
    Hint,
    /// A symbol drawn by the style sheet.
    Glyph,
}

/// In CSS pixels from the top left of the viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// An option of a native select.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choice {
    pub label: String,
    pub value: String,
    pub selected: bool,
    pub disabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Node {
    pub id: u32,
    pub frame: u32,
    pub depth: u16,
    /// An ARIA role, or one of ours: `text` (a run of visible text), `frame`, `label`, `clickable`
    /// (reacts to clicks but has no role), `item` (one of several look-alike blocks), `section` (a heading
    /// and what stands under it) and `generic`.
    pub role: String,
    pub name: String,
    pub named_by: NamedBy,
    /// What a field holds.
    pub value: Option<String>,
    pub flags: u32,
    /// The input's type, `editor` for rich text, or else the tag name.
    pub kind: String,
    /// Other things that people call it: placeholder, title, caption, id and name attribute.
    pub aliases: Vec<String>,
    /// The words of its classes, id and icons, separated by spaces.
    pub marks: String,
    pub href: Option<String>,
    pub options: Vec<Choice>,
    /// HTML validation attributes, such as `min`, `maxlength` and `pattern`, and the field's `name`.
    /// For a submit button, `sends` is whatever it adds to its form's request.
    pub constraints: IndexMap<String, String>,
    pub rect: Option<Rect>,
    /// A field's hint and error, and the browser's validation message once that has been shown.
    pub description: String,
    /// How many rows and columns a cell covers, where 0 is 1.
    pub span: [u16; 2],
    /// The caption that it stands under, in a grid that is no table.
    pub column: String,
    /// Those that [`SnapshotOptions`](super::SnapshotOptions) asks for, where it has them.
    pub attributes: IndexMap<String, String>,
    #[serde(skip)]
    pub parent: Option<usize>,
    /// One past its last descendant.
    #[serde(skip)]
    pub end: usize,
}

impl Node {
    pub fn handle(&self) -> Handle {
        Handle { frame: self.frame, id: self.id }
    }

    pub fn is(&self, flag: Flag) -> bool {
        self.flags & (1 << flag as u32) != 0
    }

    pub fn set(&mut self, flag: Flag, on: bool) {
        self.flags = self.flags & !(1 << flag as u32) | u32::from(on) << flag as u32;
    }

    pub fn is_text(&self) -> bool {
        self.role == "text"
    }

    /// Holds a value that can be typed or chosen.
    pub fn is_field(&self) -> bool {
        matches!(self.role.as_str(), "textbox" | "searchbox" | "combobox" | "spinbutton" | "slider") || self.is_select()
    }

    /// Takes typed text.
    pub fn is_editable(&self) -> bool {
        match self.role.as_str() {
            "textbox" | "searchbox" | "spinbutton" => !self.is_file(),
            "combobox" => {
                matches!(self.kind.as_str(), "text" | "search" | "email" | "tel" | "url" | "textarea" | "editor")
            }
            _ => false,
        }
    }

    /// What a text field holds, if it has no label to be known by.
    pub fn known_by_value(&self) -> Option<&str> {
        let may_show = !self.has_own_label() && self.is_editable() && self.kind != "password";
        self.value.as_deref().filter(|value| may_show && !value.is_empty())
    }

    /// Whether the page's author named it, where other names are taken from what is near it.
    pub fn has_own_label(&self) -> bool {
        !self.name.is_empty() && self.named_by == NamedBy::Author
    }

    /// One of the boxes of a code that has a box for each character.
    pub fn takes_one_character(&self) -> bool {
        self.constraints.get("maxlength").is_some_and(|most| most == "1")
    }

    pub fn is_select(&self) -> bool {
        self.kind == "select"
    }

    pub fn is_file(&self) -> bool {
        self.kind == "file"
    }

    pub fn is_toggle(&self) -> bool {
        matches!(self.role.as_str(), "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
    }

    /// Does something when clicked.
    pub fn is_pressable(&self) -> bool {
        matches!(self.role.as_str(), "button" | "link" | "menuitem" | "tab" | "option" | "treeitem" | "clickable")
    }

    pub fn is_control(&self) -> bool {
        self.is_pressable() || self.is_toggle() || self.is_field()
    }

    /// One of several like it: a row, a list item or a card.
    pub fn is_record(&self) -> bool {
        matches!(self.role.as_str(), "row" | "listitem" | "item" | "article")
    }

    pub fn is_cell(&self) -> bool {
        matches!(self.role.as_str(), "cell" | "gridcell" | "rowheader" | "columnheader")
    }

    pub fn is_dialog(&self) -> bool {
        matches!(self.role.as_str(), "dialog" | "alertdialog")
    }

    /// Says that something went wrong, by its role or its classes.
    pub fn is_error(&self) -> bool {
        self.role == "alert" && !self.has_any_mark("success info positive") || self.looks_like_an_error()
    }

    /// By its classes alone: an alert may well bring good news.
    pub fn looks_like_an_error(&self) -> bool {
        let troubled = |mark: &str| mark.starts_with("error") || matches!(mark, "danger" | "invalid" | "negative");
        !self.is_control() && self.marks.split(' ').any(troubled)
    }

    /// A status, an alert, a toast or the like, by its role or its classes.
    pub fn is_message(&self) -> bool {
        let marks = "message messages messagelist alert flash toast notice notification snackbar success";
        matches!(self.role.as_str(), "status" | "alert") || !self.is_control() && self.has_any_mark(marks)
    }

    /// Part of the frame around every page, or a menu.
    pub fn is_chrome(&self) -> bool {
        let roles = "navigation banner contentinfo complementary menu menubar tablist toolbar listbox";
        roles.split(' ').any(|role| role == self.role)
            || self.role == "list"
                && self.has_any_mark("nav navbar menu pagination breadcrumb breadcrumbs tabs filters tools")
    }

    /// Whether any of these words, which are separated by spaces, is among its marks.
    pub fn has_any_mark(&self, words: &str) -> bool {
        self.marks.split(' ').any(|own| words.split(' ').any(|word| word == own))
    }

    /// Visible, and not behind a modal dialog.
    pub fn is_reachable(&self) -> bool {
        !self.is(Flag::Hidden) && !self.is(Flag::Inert)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Snapshot {
    pub url: String,
    pub title: String,
    /// Of the response that loaded this document.
    pub status: Option<u16>,
    /// Of the same response, with lower-case names.
    pub headers: IndexMap<String, String>,
    /// Node 0 is the document. Call [`Snapshot::link`] after changing them.
    pub nodes: Vec<Node>,
    /// Text that was shown since the last input, even if it has gone again, as a toast's has.
    pub flashes: Vec<String>,
    /// Such text that the server's answer took back, as when an app shows success before it knows.
    pub withdrawn: Vec<String>,
    /// The document's language tag.
    pub language: String,
    /// Records may have been left out, as [`SnapshotOptions::focus`](super::SnapshotOptions::focus) allows.
    #[serde(skip_serializing)]
    pub is_partial: bool,
    #[serde(skip)]
    pub tables: Tables,
}

impl Snapshot {
    /// Works out each node's parent and extent from the depths.
    pub fn link(&mut self) {
        self.tables = Tables::default();
        let mut open: Vec<usize> = Vec::new();
        let count = self.nodes.len();
        for index in 0..count {
            while let Some(&top) = open.last().filter(|&&top| self.nodes[top].depth >= self.nodes[index].depth) {
                self.nodes[top].end = index;
                open.pop();
            }
            self.nodes[index].parent = open.last().copied();
            self.nodes[index].end = count;
            open.push(index);
        }
    }

    pub fn notation(&self) -> Notation {
        Notation::of(&self.language)
    }

    /// Its address without the query and the fragment.
    pub fn path(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }

    /// Its main heading and its title.
    pub fn titles(&self) -> impl Iterator<Item = &String> {
        self.main_heading().map(|at| &self.nodes[at].name).into_iter().chain([&self.title])
    }

    /// A node and its descendants.
    pub fn within(&self, index: usize) -> Range<usize> {
        index..self.nodes.get(index).map_or(index, |node| node.end)
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.within(outer).contains(&inner)
    }

    /// From the parent upwards.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[index].parent, |&at| self.nodes[at].parent)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let end = self.nodes[index].end;
        let inside = move |at: usize| (at < end).then_some(at);
        std::iter::successors(inside(index + 1), move |&at| inside(self.nodes[at].end))
    }

    /// The nearest ancestor that passes the test.
    pub fn enclosing(&self, index: usize, test: impl Fn(&Node) -> bool) -> Option<usize> {
        self.ancestors(index).find(|&at| test(&self.nodes[at]))
    }

    /// The smallest node that holds both.
    pub fn common(&self, a: usize, b: usize) -> usize {
        std::iter::once(a).chain(self.ancestors(a)).find(|&at| self.contains(at, b)).unwrap_or(0)
    }

    /// The visible nodes in `scope` that pass the test.
    pub fn all<'a>(&'a self, scope: usize, test: impl Fn(&Node) -> bool + 'a) -> impl Iterator<Item = usize> + 'a {
        self.within(scope).filter(move |&at| !self.nodes[at].is(Flag::Hidden) && test(&self.nodes[at]))
    }

    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        self.nodes.iter().position(|node| node.handle() == handle)
    }

    /// The lines of text shown in a node, each with the index of its first run. What fields hold is
    /// not included. For a hidden node, the lines that it would show.
    pub fn lines(&self, index: usize) -> Vec<(usize, String)> {
        self.lines_but(index, |_| false)
    }

    /// The same without some runs.
    pub fn lines_but(&self, index: usize, is_void: impl Fn(usize) -> bool) -> Vec<(usize, String)> {
        let hidden = self.nodes.get(index).is_some_and(|node| node.is(Flag::Hidden));
        let mut lines: Vec<(usize, String)> = Vec::new();
        for at in self.within(index) {
            let node = &self.nodes[at];
            if !node.is_text() || (node.is(Flag::Hidden) && !hidden) {
                continue;
            }
            let name = if is_void(at) { " " } else { &node.name };
            match lines.last_mut() {
                Some((_, line)) if !node.is(Flag::Break) => line.push_str(name),
                _ => lines.push((at, name.into())),
            }
        }
        lines
            .into_iter()
            .map(|(at, line)| (at, super::text::squeeze(&line)))
            .filter(|line| !line.1.is_empty())
            .collect()
    }

    /// The text shown in a node, with a line feed between lines.
    pub fn text(&self, index: usize) -> String {
        self.lines(index).into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// A node as messages name it: `button "Save"`.
    pub fn label(&self, index: usize) -> String {
        let node = &self.nodes[index];
        let name = if node.name.is_empty() && !node.is_control() { self.text(index) } else { node.name.clone() };
        match super::text::shorten(&name, 80) {
            name if name.is_empty() => node.role.clone(),
            name => format!("{} {}", node.role, super::target::quote(&name)),
        }
    }

    /// The visible roles and names as an indented list, for people and for deciders.
    pub fn outline(&self) -> String {
        let mut out = String::new();
        let mut shown: Vec<usize> = Vec::new();
        for index in self.all(0, |node| node.role != "generic").skip(1) {
            let node = &self.nodes[index];
            shown.retain(|&outer| self.contains(outer, index));
            let name = super::text::shorten(&node.name, 200);
            let repeats = shown.last().is_some_and(|&outer| self.nodes[outer].name.contains(&name));
            if node.is_text() && (name.is_empty() || repeats) {
                continue;
            }
            out += &"  ".repeat(shown.len());
            out += &node.role;
            if !name.is_empty() {
                out += &format!(" {}", super::target::quote(&name));
            }
            if let Some(value) = node.value.as_deref().filter(|value| !value.is_empty() && node.kind != "password") {
                out += &format!(" = {}", super::target::quote(&super::text::shorten(value, 200)));
            }
            let states = [Flag::Checked, Flag::Disabled, Flag::Selected, Flag::Expanded, Flag::Invalid];
            for flag in states.into_iter().filter(|&flag| node.is(flag)) {
                out += &format!(" [{flag:?}]").to_lowercase();
            }
            out.push('\n');
            shown.push(index);
        }
        out
    }
}
