//! Which nodes a noun such as "button" or "sidebar" can be said of.

use crate::{
    decide::phrase::{Kind, Phrase},
    page::{Flag, Node, Snapshot},
};

impl Node {
    /// Whether this is what a noun of that kind would be said of.
    pub(crate) fn is_a(&self, kind: Kind) -> bool {
        let role = self.role.as_str();
        let marked = |marks: &str| marks.split(' ').any(|mark| self.marks.split(' ').any(|own| own == mark));
        match kind {
            Kind::Button => role == "button" || role == "clickable" || role == "link" && marked("button btn"),
            Kind::Link => role == "link" || role == "clickable" && marked("link alink"),
            Kind::Field => self.is_field() || self.is_file(),
            Kind::Toggle => self.is_toggle(),
            Kind::Select => {
                matches!(role, "combobox" | "listbox" | "menu")
                    || self.is(Flag::Collapsed)
                    || self.is(Flag::Expanded)
                    || marked("dropdown select")
            }
            Kind::Slider => matches!(role, "slider" | "spinbutton"),
            Kind::Tab => role == "tab" || self.is_pressable() && marked("tab item"),
            Kind::Option => role.starts_with("menuitem") || matches!(role, "option" | "treeitem" | "radio"),
            Kind::Heading => role == "heading",
            Kind::Image => role == "img",
            Kind::Cell => self.is_cell(),
            Kind::Record => self.is_record(),
            Kind::Collection => matches!(role, "table" | "grid" | "list" | "treegrid" | "feed" | "tree" | "listbox"),
            Kind::Dialog => self.is_dialog(),
            Kind::Message => {
                matches!(role, "status" | "alert")
                    || !self.is_control()
                        && marked("message messages alert flash toast notice notification snackbar success")
            }
            Kind::Error => self.is_error() || !self.is_control() && marked("warning"),
            Kind::Top => {
                role == "banner"
                    || !self.is_control() && marked("navbar topbar masthead appbar")
                    || role == "navigation" && !marked("sidebar side")
            }
            Kind::Navigation => {
                matches!(role, "navigation" | "menu" | "menubar" | "banner")
                    || !self.is_control() && marked("nav navbar menu breadcrumb breadcrumbs")
            }
            Kind::Side => {
                let is_marked =
                    marked("sidebar aside drawer sidenav") || marked("side") && marked("bar nav menu panel");
                role == "complementary" || !self.is_control() && is_marked
            }
            Kind::Footer => role == "contentinfo" || marked("footer"),
            Kind::Area => !self.is_control() && !self.is_text(),
        }
    }
}

/// Whether a node is of the phrase's kind, but not what its noun says: a radio button is no "box".
pub(crate) fn is_another_sort(node: &Node, phrase: &Phrase) -> bool {
    let says = |words: &str| phrase.noun.iter().any(|noun| noun.is(words));
    match node.role.as_str() {
        "radio" => says("box checkbox tickbox"),
        _ if node.is_toggle() => says("radio"),
        _ => node.is_field() && says("area textarea editor") && !matches!(node.kind.as_str(), "textarea" | "editor"),
    }
}

/// Whether a group is one field that has a box for each character, as for a one-time code.
pub(crate) fn is_row_of_boxes(page: &Snapshot, at: usize) -> bool {
    let fields = || page.all(at, Node::is_field);
    let is_a_box = |field: usize| page.nodes[field].takes_one_character();
    page.nodes[at].role == "group" && fields().nth(2).is_some() && fields().all(is_a_box)
}
