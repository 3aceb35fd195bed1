//! What lies behind each of an app's links, learnt from the suite's recordings and from the pages that this run has
//! seen. It only tells a search where to look first.

use std::collections::HashMap;

use crate::{
    decide::phrase::list,
    page::{Act, Node, Snapshot, Template, text},
    recording::{RecordedStep, Recording},
};

/// How many links back a thing is still put down to.
const LONGEST_ROUTE: usize = 4;
/// How many names are kept behind one link.
const MOST_NAMES: usize = 2000;
const LONGEST_NAME: usize = 80;

/// For each link, the names behind it, and how many more links lie between.
#[derive(Default)]
pub(crate) struct AppMap(HashMap<String, HashMap<String, usize>>);

/// A link's name without its counts.
fn key(name: &str) -> String {
    text::fold(&name.replace(|c: char| !c.is_alphabetic(), " "))
}

/// Brings a list of the last links that were followed up to date.
pub(super) fn extend(route: &mut Vec<String>, act: &Act) {
    match act {
        Act::Click { head } if matches!(&*head.part.role, "link" | "tab" | "menuitem" | "treeitem") => {
            route.push(key(&head.part.name()));
            route.drain(..route.len().saturating_sub(LONGEST_ROUTE));
        }
        Act::Fill { .. } | Act::Select { .. } | Act::Check { .. } | Act::Uncheck { .. } | Act::Hover { .. } => {}
        // Where a form or an address leads says nothing of the links before it.
        _ => route.clear(),
    }
}

impl AppMap {
    pub fn add_recording(&mut self, recording: &Recording) {
        let mut route = Vec::new();
        for action in recording.steps.iter().flat_map(RecordedStep::with_parts).flat_map(|step| &step.actions) {
            let parts = action.act.target().into_iter().flat_map(|target| target.parts());
            self.add(&route, &parts.flat_map(|part| part.texts()).map(Template::plain).collect::<Vec<_>>());
            extend(&mut route, &action.act);
        }
    }

    /// Takes in the content of the page that these links led to.
    pub fn add_page(&mut self, route: &[String], page: &Snapshot) {
        let is_content = |&at: &usize| {
            let node = &page.nodes[at];
            !page.is_chrome(at) && (node.is_control() || page.enclosing(at, Node::is_cell).is_some())
        };
        let named = page.all(0, |node| node.is_control() || node.is_text()).filter(is_content).take(MOST_NAMES);
        self.add(route, &named.map(|at| page.nodes[at].name.clone()).collect::<Vec<_>>());
    }

    fn add(&mut self, route: &[String], names: &[String]) {
        // Every list has an "Edit" and a "New", each of which leads somewhere else.
        let places = route.iter().rev().enumerate().filter(|link| !link.1.is_empty() && !list("opener").is(link.1));
        for (distance, link) in places {
            let behind = self.0.entry(link.clone()).or_default();
            let room = MOST_NAMES.saturating_sub(behind.len());
            for name in names.iter().filter(|name| (1..=LONGEST_NAME).contains(&name.len())).take(room) {
                let known = behind.entry(text::fold(text::bare(name))).or_insert(distance);
                *known = distance.min(*known);
            }
        }
    }

    /// How many more links lie between the link of this name and a thing of that name, if it is known to be behind it.
    pub fn distance(&self, link: &str, name: &str) -> Option<usize> {
        self.0.get(&key(link))?.get(&text::fold(name)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    #[test]
    fn a_recording_shows_what_is_behind_its_links_up_to_a_form() {
        let recording = r#"
format: 1
scenario: s
steps:
- step: When I moor a boat
  do:
  - click: link "Harbours ({#})"
  - click: link "Ely"
  - click: link "Edit" in row "Heron"
  - fill: textbox "Berth"
    with: '5'
  - click: button "Save"
  - click: link "Receipt"
"#;
        let mut map = AppMap::default();
        map.add_recording(&crate::plumbing::yaml::from_str(recording).unwrap());
        assert_eq!(map.distance("Harbours (3)", "heron"), Some(1));
        assert_eq!(map.distance("Ely", "Berth"), Some(1));
        assert_eq!([map.distance("Edit", "Berth"), map.distance("Ely", "Receipt")], [None; 2]);
    }

    #[test]
    fn the_menus_of_a_page_are_not_behind_its_link() {
        let page = sketch("navigation\n  link \"Staff\" -> /staff\ntable\n  row\n    cell: Heron");
        let mut map = AppMap::default();
        map.add_page(&["boats".into()], &page);
        assert_eq!([map.distance("Boats", "Heron"), map.distance("Boats", "Staff")], [Some(0), None]);
    }
}
