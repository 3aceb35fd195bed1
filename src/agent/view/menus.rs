//! Which controls open a menu, a disclosure or a tab.

use crate::{
    decide::phrase::{Kind, list},
    page::{Flag, Node, Snapshot},
};

/// Whether a click on it shows more, and does nothing else.
pub(crate) fn unfolds(node: &Node) -> bool {
    let marked = node.is_a(Kind::Select)
        && !node.is_editable()
        && !node.is_select()
        && node.href.as_deref().is_none_or(|href| href.ends_with('#'));
    node.is(Flag::Collapsed) || marked && (node.is_control() || node.is_marked("dropdown")) && !node.is(Flag::Expanded)
}

/// Whether it is worth a click, in search of something that is hidden.
pub(crate) fn may_unfold(page: &Snapshot, at: usize) -> bool {
    let node = &page.nodes[at];
    let says_so = list("hub").is(&node.name) || list("disclosure").is_in(&format!("{} {}", node.name, node.marks));
    let is_shut = node.is(Flag::Collapsed) || node.role == "tab" && !node.is(Flag::Selected);
    let stays = page.destination(at).is_none_or(|href| href.contains('#')) && !node.is(Flag::Submit);
    (is_shut || says_so) && stays && !node.is(Flag::Expanded)
}
