//! What a page says in answer to an action.

use std::collections::HashMap;

use crate::{
    page::{Flag, Node, Snapshot, text},
    phrase::{Kind, list},
};

/// In a banner.
const MOST_LINES: usize = 6;

/// A line that was not there before.
#[derive(Clone, Debug)]
pub(crate) struct News {
    /// Its first run of text.
    pub at: usize,
    pub text: String,
    /// It is in a status, an alert or the like.
    pub banner: bool,
    /// It says that something was wrong.
    pub complains: bool,
    /// It says that something was done.
    pub confirms: bool,
}

/// The lines of `after` that `before` lacks.
pub(crate) fn news(before: &Snapshot, after: &Snapshot) -> Vec<News> {
    let mut old: HashMap<String, usize> = HashMap::new();
    before.lines(0).into_iter().for_each(|(_, line)| *old.entry(line).or_default() += 1);
    let mut is_old = |line: &str| old.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let stayed = path(before) == path(after);
    after.lines(0).into_iter().filter(|line| !is_old(&line.1)).map(|(at, line)| read(after, at, line, stayed)).collect()
}

/// Outside a banner, words such as "must" complain only where the page has `stayed`: a new page has prose of its own.
pub(crate) fn read(page: &Snapshot, at: usize, line: String, stayed: bool) -> News {
    let is_inside = |test: &dyn Fn(&Node) -> bool| {
        page.ancestors(at).take(4).any(|outer| test(&page.nodes[outer]) && is_small(page, outer))
    };
    let aside = page.enclosing(at, |node| node.is_control() || node.role == "label").is_some();
    let marked = is_inside(&|node| Node { role: "generic".into(), ..node.clone() }.is_a(Kind::Error));
    let banner = !aside && (marked || is_inside(&|node| node.is_a(Kind::Message)));
    // What stands in quotation marks is the user's own text.
    let own = line.split(['"', '“', '”']).step_by(2).collect::<Vec<_>>().join(" ");
    let is_data = !banner && page.enclosing(at, Node::is_record).is_some_and(|row| !holds_field(page, row));
    let worded = is_complaint(&own);
    let done = list("confirmation").is_in(&own) && !aside && !is_data;
    let flawless = done && !text::fold(&own).split(' ').any(text::is_negator) && !list("trouble").is_in(&own);
    let complains = !aside && (marked && !flawless || worded && !is_data && (banner || stayed));
    News { at, text: line, banner, complains, confirms: done && !complains }
}

/// Whether its words turn something down.
pub(crate) fn is_complaint(line: &str) -> bool {
    list("trouble").is_in(line) || list("complaint").is_in(line)
}

/// Whether a node has few enough lines to be one message.
fn is_small(page: &Snapshot, at: usize) -> bool {
    let starts_a_line =
        |node: &Node| node.is_text() && node.is(Flag::Break) && !node.is(Flag::Hidden) && !node.name.trim().is_empty();
    page.all(at, starts_a_line).nth(MOST_LINES).is_none()
}

fn holds_field(page: &Snapshot, at: usize) -> bool {
    page.all(at, Node::is_editable).next().is_some()
}

/// A page's address without its query and fragment.
pub(crate) fn path(page: &Snapshot) -> &str {
    page.url.split(['?', '#']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    fn only(after: &str) -> (bool, bool) {
        let found = news(&sketch("heading \"Rooms\""), &sketch(&format!("heading \"Rooms\"\n{after}")));
        assert_eq!(found.len(), 1, "{after}");
        (found[0].confirms, found[0].complains)
    }

    #[test]
    fn a_complaint_is_told_from_a_confirmation() {
        assert_eq!(only("alert: Room booked"), (true, false));
        assert_eq!(only("status: Saved \"Invalid chairs\""), (true, false));
        assert_eq!(only("status: The room was not booked"), (false, true));
        assert_eq!(only("paragraph .error: Pick a day"), (false, true));
        assert_eq!(only("paragraph: That code has expired"), (false, true));
        assert_eq!(only("listitem: Fix the wrong label"), (false, false));
    }
}
