//! A page as the agent reads it: with the terms of each name at hand, and what came before.

pub(crate) mod collection;
pub(crate) mod kinds;
pub(crate) mod landmarks;
pub(crate) mod menus;
pub(crate) mod neighbours;
pub(crate) mod place;
pub(crate) mod rank;

use std::{cell::OnceCell, collections::HashSet};

use super::grammar::gesture::manner::Manner;
use crate::{
    decide::phrase::{list, terms},
    page::{Finder, Flag, Handle, Memory, NamedBy, Node, Snapshot, Target, Wording, text},
};

/// What earlier steps leave for later ones to refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    /// All that the current step says, with its table and doc string.
    pub said: String,
    /// That of the clause at hand.
    pub manner: Manner,
    /// The names of the last few links that were followed, the latest last.
    pub route: Vec<String>,
    /// The page just before the last action.
    pub before: Option<Snapshot>,
    /// The field that was last filled, or the control last used.
    pub last: Option<Handle>,
    /// The record that "it" and "that row" mean.
    pub record: Option<Handle>,
    /// What "it" or "them" stands for, as earlier steps named it.
    pub subjects: Vec<String>,
    /// The words of the last clause that acted.
    pub last_action: Option<String>,
    /// The last claim, for one that leaves its predicate out.
    pub last_claim: Option<String>,
}

/// One of the things that a node is called.
pub(crate) struct Name {
    pub text: String,
    pub terms: Vec<String>,
    /// How far this kind of name can be trusted, up to 1.
    pub trust: f32,
}

pub(crate) struct View<'a> {
    pub page: &'a Snapshot,
    pub context: &'a Context,
    pub memory: &'a Memory,
    names: Vec<OnceCell<Vec<Name>>>,
    about: Vec<OnceCell<Vec<String>>>,
    seen: OnceCell<HashSet<(Handle, &'a str)>>,
}

impl<'a> View<'a> {
    pub fn new(page: &'a Snapshot, context: &'a Context, memory: &'a Memory) -> Self {
        let count = page.nodes.len();
        let names = std::iter::repeat_with(OnceCell::new).take(count).collect();
        Self { page, context, memory, names, about: vec![OnceCell::new(); count], seen: OnceCell::new() }
    }

    pub fn node(&self, at: usize) -> &'a Node {
        &self.page.nodes[at]
    }

    pub fn wording(&self) -> Wording<'a> {
        Wording { said: &self.context.said, memory: self.memory }
    }

    /// The target for a control.
    pub fn target(&self, at: usize, scope: Option<&Target>) -> Option<Target> {
        Finder::usable(self.page, self.memory).describe(at, scope, self.wording())
    }

    /// The target for something that a check looks at.
    pub fn sight(&self, at: usize, scope: Option<&Target>) -> Option<Target> {
        Finder::visible(self.page, self.memory).describe(at, scope, self.wording())
    }

    pub fn names(&self, at: usize) -> &[Name] {
        self.names[at].get_or_init(|| {
            let node = self.node(at);
            let own = match node.named_by {
                NamedBy::Author => 1.0,
                NamedBy::Caption => 0.97,
                NamedBy::Hint | NamedBy::Glyph => 0.92,
            };
            let mut names = vec![(node.name.clone(), own)];
            if node.is_text() && node.is(Flag::Break) {
                names.push((self.page.line_from(at), 1.0));
            } else if node.is_cell() {
                names.extend(self.page.column_of(at).map(|heading| (heading, 0.97)));
            } else if node.is_control() {
                names.extend(self.other_names(at));
            }
            names.extend(node.aliases.iter().map(|alias| (alias.clone(), 0.93)));
            names.extend(node.aliases.iter().filter(|alias| !alias.contains(' ')).map(|alias| (unjoin(alias), 0.9)));
            names.retain(|name| !name.0.trim().is_empty());
            names.dedup_by(|later, first| later.0 == first.0);
            let name = |(name, trust): (String, f32)| Name {
                terms: terms(&text::shorten(&name, 200)),
                text: text::squeeze(text::bare(&name)),
                trust,
            };
            names.into_iter().map(name).collect()
        })
    }

    /// What else a control may be called, and how far each can be trusted.
    fn other_names(&self, at: usize) -> Vec<(String, f32)> {
        const TELLING_TYPES: [&str; 9] = ["search", "password", "email", "date", "time", "tel", "url", "color", "file"];
        let (node, shown) = (self.node(at), self.page.text(at));
        let mut names = vec![(shown.replace('\n', " "), if node.is_field() { 0.85 } else { 0.97 })];
        names.extend(self.page.lines(at).into_iter().take(3).map(|line| (line.1, 0.85)));
        let prompt = node.options.first().filter(|first| first.value.is_empty());
        names.extend(prompt.map(|prompt| (prompt.label.clone(), 0.85)));
        let input_type = if node.role == "searchbox" { "search" } else { node.kind.as_str() };
        names.extend(TELLING_TYPES.contains(&input_type).then(|| (input_type.into(), 0.87)));
        names.extend(node.known_by_value().map(|value| (value.to_owned(), 0.8)));
        let holds_a_value = node.is_field() || node.is_toggle();
        if holds_a_value && !node.has_own_label() {
            names.extend(landmarks::column(self.page, at).map(|heading| (heading, 0.9)));
        }
        // The words of a class name say little, and only where nothing else does.
        let is_wordless = !node.has_own_label() || !node.name.contains(char::is_alphabetic) || shown.is_empty();
        names.push((node.marks.clone(), if holds_a_value || is_wordless { 0.85 } else { 0.6 }));
        names
    }

    /// The heading or caption that a container starts with.
    pub fn heading(&self, at: usize) -> Option<usize> {
        let first = self.page.all(at, |node| node.role == "heading" || node.is_text()).find(|&inner| inner != at)?;
        let captions = |inner: &usize| {
            self.node(*inner).role == "heading"
                || self
                    .page
                    .enclosing(*inner, |node| node.marks.contains("header") || node.marks.contains("title"))
                    .is_some_and(|outer| outer > at)
        };
        // What one of its records is called says nothing of a list.
        let has_twin = |member: usize| {
            self.page
                .nodes
                .get(self.node(member).end)
                .is_some_and(|next| next.parent == self.node(member).parent && next.role == self.node(member).role)
                && self.page.all(self.node(member).end, |node| node.role == "heading").next().is_some()
        };
        let of_a_member = |&inner: &usize| {
            let mut between = self.page.ancestors(inner).take_while(|&outer| outer > at);
            !self.node(at).is_record()
                && between.any(|outer| match self.node(outer).role.as_str() {
                    "item" | "section" => has_twin(outer),
                    _ => self.node(outer).is_record() || self.node(outer).is_cell(),
                })
        };
        Some(first).filter(captions).filter(|inner| !of_a_member(inner))
    }

    /// The terms that say what a container is: its name, heading, id and classes.
    pub fn about(&self, at: usize) -> &[String] {
        self.about[at].get_or_init(|| {
            let node = self.node(at);
            let heading = self.heading(at).map_or("", |heading| &self.node(heading).name);
            let words = format!("{} {heading} {} {}", text::shorten(&node.name, 100), node.marks, node.role);
            terms(&words)
        })
    }

    /// The terms that say where a node is.
    pub fn surroundings(&self, at: usize) -> Vec<String> {
        self.page.ancestors(at).flat_map(|outer| self.about(outer)).cloned().collect()
    }

    /// What the page as a whole is about: its title, address, main headings and breadcrumbs.
    pub fn topic(&self) -> String {
        let page = self.page;
        let path = url::Url::parse(&page.url)
            .map(|url| url[url::Position::BeforePath..].replace(['/', '?', '=', '&', '#', '.'], " "));
        let headings = page
            .all(0, |node| node.role == "heading" && matches!(node.kind.as_str(), "h1" | "h2" | ""))
            .filter(|&at| !self.is_chrome(at) && !self.heads_one_of_several(at));
        let crumbs =
            page.all(0, |node| node.marks.contains("breadcrumb") || node.name.to_lowercase().contains("breadcrumb"));
        let parts = headings.take(2).chain(crumbs.take(1)).map(|at| page.text(at));
        [page.title.clone(), path.unwrap_or_default()].into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }

    /// Whether a heading is that of a card in a list, which is not what the page is about.
    fn heads_one_of_several(&self, heading: usize) -> bool {
        let page = self.page;
        let is_alike =
            |other: usize| self.node(other).kind == self.node(heading).kind && page.separated(heading, other);
        let is_listed = page.enclosing(heading, |node| matches!(&*node.role, "article" | "listitem" | "row")).is_some();
        is_listed && page.all(0, |node| node.role == "heading").any(is_alike)
    }

    /// Whether a node belongs to the frame around every page, or to a menu, and not to the content.
    pub fn is_chrome(&self, at: usize) -> bool {
        self.node(at).is_chrome() || self.page.enclosing(at, Node::is_chrome).is_some()
    }

    /// Whether it has appeared, or changed its name, since before the last action.
    pub fn is_fresh(&self, at: usize) -> bool {
        let Some(before) = &self.context.before else { return false };
        let seen = self.seen.get_or_init(|| {
            before
                .nodes
                .iter()
                .filter(|node| !node.is(Flag::Hidden))
                .map(|node| (node.handle(), node.name.as_str()))
                .collect()
        });
        !seen.contains(&(self.node(at).handle(), self.node(at).name.as_str()))
    }

    /// Whether the last action left the page's address as it was.
    pub fn stayed(&self) -> bool {
        self.context.before.as_ref().is_some_and(|before| before.url == self.page.url)
    }

    /// Where a node from an earlier step is now. Handles mean nothing in another document.
    pub fn recall(&self, handle: Option<Handle>) -> Option<usize> {
        let (handle, before) = (handle?, self.context.before.as_ref());
        let at = self.page.index_of(handle)?;
        let then = before.and_then(|before| Some((before, before.index_of(handle)?)));
        then.is_none_or(|(before, then)| before.url == self.page.url && before.nodes[then].role == self.node(at).role)
            .then_some(at)
    }

    /// Whether it makes no difference which of two controls is used, as with a "Save" above a form and one below.
    pub fn are_one(&self, a: usize, b: usize) -> bool {
        let (page, ours, theirs) = (self.page, self.node(a), self.node(b));
        let hand_one_form_in = || {
            [ours, theirs].iter().all(|node| node.is(Flag::Submit))
                && (&ours.name, &ours.constraints) == (&theirs.name, &theirs.constraints)
                && list("commit").is(&ours.name)
                && !list("opener").is(&ours.name)
                && self.form_of(a).is_some_and(|form| self.form_of(b) == Some(form))
                && !page.separated(a, b)
        };
        page.same_link(a, b) || page.contains(a, b) || page.contains(b, a) || hand_one_form_in()
    }

    /// The form or dialog that a node is in.
    pub fn form_of(&self, at: usize) -> Option<usize> {
        self.page.enclosing(at, |node| matches!(node.role.as_str(), "form" | "search") || node.is_dialog())
    }
}

/// `billingAddress` as two words.
fn unjoin(name: &str) -> String {
    let mut last = ' ';
    name.chars()
        .flat_map(|c| {
            let parts = std::mem::replace(&mut last, c).is_lowercase() && c.is_uppercase();
            parts.then_some(' ').into_iter().chain([c])
        })
        .collect()
}
