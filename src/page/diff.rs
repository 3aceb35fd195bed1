//! What a page says in answer to an action.

use std::collections::HashMap;

use super::{Flag, Node, Snapshot, text, tone};

/// In a banner.
const MOST_LINES: usize = 6;

/// A line, and what kind of news it is.
#[derive(Clone, Debug)]
pub(crate) struct Line {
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
pub(crate) fn added(before: &Snapshot, after: &Snapshot) -> Vec<Line> {
    let mut old: HashMap<String, usize> = HashMap::new();
    before.lines(0).into_iter().for_each(|(_, line)| *old.entry(line).or_default() += 1);
    let mut is_old = |line: &str| old.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let stayed = before.path() == after.path();
    after.lines(0).into_iter().filter(|line| !is_old(&line.1)).map(|(at, line)| read(after, at, line, stayed)).collect()
}

/// Outside a banner, words such as "must" complain only where the page has `stayed`: a new page has prose of its own.
pub(crate) fn read(page: &Snapshot, at: usize, line: String, stayed: bool) -> Line {
    let is_inside = |test: &dyn Fn(&Node) -> bool| {
        page.ancestors(at).take(4).any(|outer| test(&page.nodes[outer]) && is_small(page, outer))
    };
    let aside = page.enclosing(at, |node| node.is_control() || node.role == "label").is_some();
    let marked = is_inside(&Node::looks_like_an_error);
    let is_in_a_cell = page.enclosing(at, Node::is_cell).is_some_and(|cell| !holds_field(page, cell));
    let banner = !aside && (marked && !is_in_a_cell || is_inside(&Node::is_message));
    // What stands in quotation marks is the user's own text.
    let own = line.split(['"', '“', '”']).step_by(2).collect::<Vec<_>>().join(" ");
    let is_data = !banner && page.enclosing(at, Node::is_record).is_some_and(|row| !holds_field(page, row));
    let (worded, done) = (tone::complains(&own), tone::confirms(&own) && !aside && !is_data);
    // A class such as `negative` or `danger` also colours a balance, a status and a heading.
    let is_prose = own.split(' ').filter(|word| word.contains(char::is_alphabetic)).count() > 1 || !own.is_ascii();
    let says_error =
        is_inside(&|node| node.looks_like_an_error() && (node.is_message() || !node.has_any_mark("negative danger")));
    let is_listed = page.enclosing(at, |node| node.is_cell() || node.role == "heading").is_some_and(|it| {
        !page.nodes[it].parent.is_some_and(|row| page.nodes[row].role == "row" && holds_field(page, row))
    });
    let complains = !aside
        && (marked
            && (worded && !is_listed
                || !done && !is_listed && (says_error || stayed && is_prose) && own.contains(char::is_alphabetic))
            || worded && !is_data && (banner || stayed));
    Line { at, text: line, banner, complains, confirms: done && !complains }
}

/// The first line by which the page turned an action down. `own` are words that came from the scenario, and so say nothing.
pub(crate) fn complaint(before: &Snapshot, after: &Snapshot, own: &[String]) -> Option<String> {
    let stayed = before.path() == after.path();
    let is_the_apps = |line: &Line| {
        let rest = own
            .iter()
            .filter(|own| !own.is_empty())
            .fold(text::fold(&line.text), |rest, own| rest.replace(&text::fold(own), " "));
        // The form may come back at another address.
        read(after, line.at, rest, stayed).complains
            && (stayed
                || line.banner
                    && (tone::complains(&line.text) || after.all(0, Node::is_editable).any(|at| !after.is_chrome(at))))
    };
    let shown = added(before, after).into_iter().find(|line| line.complains && is_the_apps(line));
    let is_new = |&at: &usize| {
        before.all(0, |node| node.is(Flag::Invalid) && node.name == after.nodes[at].name).next().is_none()
    };
    let invalid = || {
        after
            .all(0, |node| node.is(Flag::Invalid) && node.value.as_ref().is_some_and(|held| !held.is_empty()))
            .find(is_new)
    };
    shown.map(|line| line.text).or_else(|| invalid().map(|at| format!("{} is invalid", after.label(at))))
}

/// Whether a node has few enough lines to be one message.
fn is_small(page: &Snapshot, at: usize) -> bool {
    let starts_a_line = |node: &Node| node.is_text() && node.is(Flag::Break) && !node.name.trim().is_empty();
    page.all(at, starts_a_line).nth(MOST_LINES).is_none()
}

fn holds_field(page: &Snapshot, at: usize) -> bool {
    page.all(at, Node::is_editable).next().is_some()
}

impl Snapshot {
    /// Whether a node lies in the frame around every page, or in a menu, and not in the content.
    pub fn is_chrome(&self, at: usize) -> bool {
        self.nodes[at].is_chrome() || self.enclosing(at, Node::is_chrome).is_some()
    }

    /// The heading that says what the page is.
    pub fn main_heading(&self) -> Option<usize> {
        let headings =
            || self.all(0, |node| node.role == "heading" && !node.name.is_empty()).filter(|&at| !self.is_chrome(at));
        let is_loose = |&at: &usize| {
            self.enclosing(at, |node| node.is_record() || node.is_dialog() || node.is_message()).is_none()
        };
        headings()
            .filter(is_loose)
            .min_by_key(|&at| Some(self.nodes[at].kind.as_str()).filter(|kind| kind.len() == 2).unwrap_or("h2"))
    }

    /// By its status. A form that comes back with its errors is still the form's page.
    pub fn is_an_error_page(&self) -> bool {
        let has_a_form = || self.all(0, Node::is_field).any(|at| !self.is_chrome(at));
        self.status >= Some(400) && !(matches!(self.status, Some(400 | 409 | 422)) && has_a_form())
    }

    /// Whether it is a sign-in form, and little else.
    pub fn asks_to_sign_in(&self) -> bool {
        let fields: Vec<usize> =
            self.all(0, |node| node.is_editable() && node.is_reachable()).filter(|&at| !self.is_chrome(at)).collect();
        let passwords = fields.iter().filter(|&&at| self.nodes[at].kind == "password").count();
        let content = self.lines(0).into_iter().filter(|line| !self.is_chrome(line.0)).count();
        let buttons: Vec<usize> = self.all(0, |node| node.role == "button").filter(|&at| !self.is_chrome(at)).collect();
        let says_so = |at: usize| {
            ["log in", "login", "log on", "sign in", "sign on"]
                .iter()
                .any(|words| text::mentions(&self.nodes[at].name, words))
        };
        let is_for_that = buttons.len() <= 2 || buttons.into_iter().chain(self.main_heading()).any(says_so);
        passwords == 1 && fields.len() <= 3 && content <= 40 && is_for_that
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    fn only(after: &str) -> (bool, bool) {
        let found = added(&sketch("heading \"Rooms\""), &sketch(&format!("heading \"Rooms\"\n{after}")));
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

    #[test]
    fn the_scenarios_own_words_are_no_complaint() {
        let (before, after) = (sketch("heading \"Bugs\""), sketch("heading \"Bugs\"\nstatus: Added Login error"));
        assert_eq!(complaint(&before, &after, &[]).as_deref(), Some("Added Login error"));
        assert_eq!(complaint(&before, &after, &["Login error".into()]), None);
    }
}
