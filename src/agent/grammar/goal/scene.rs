//! A page as it bears on a goal: which needs it is about, and what its closed menus hide.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
};

use super::{
    need::{Origin, Role},
    reading::Goal,
};
use crate::{
    agent::{View, app_map::AppMap, view::menus::unfolds},
    decide::phrase::{Intent, best_kin, list, terms},
    page::{Flag, Node, Snapshot, text},
};

/// What the way to a page has used of the goal.
#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    /// The needs whose records were opened or ticked.
    pub opened: BTreeSet<usize>,
    /// The needs that went into fields.
    pub bound: BTreeSet<usize>,
    /// The goal began on a form that an earlier step had typed into.
    pub from_a_draft: bool,
    /// The needs that were typed into a search box, which the results then repeat.
    pub sought: BTreeSet<usize>,
    /// The terms of the controls that were used.
    pub said: Vec<String>,
}

/// What a search has learnt so far.
#[derive(Default)]
pub(super) struct SearchState {
    /// The goal's words that name a link somewhere in the app, and so cannot be passed over.
    pub known: RefCell<BTreeSet<String>>,
    /// A word of the goal for which a form was passed over, as none of its choices clearly stands for it.
    pub unheeded: RefCell<Option<String>>,
    pub likeness: HashMap<(String, String), f32>,
    /// The texts that scoring would have liked compared by meaning, for each phrase.
    pub wanted: RefCell<HashMap<String, BTreeSet<String>>>,
}

/// A hidden control, and the visible thing that would bring it out.
pub(super) struct Concealed {
    pub opener: usize,
    /// An index into the page with its hidden nodes.
    pub at: usize,
}

pub(super) struct Scene<'a> {
    pub view: View<'a>,
    /// The same page with its hidden nodes.
    pub whole: View<'a>,
    pub goal: &'a Goal,
    pub trail: &'a Trail,
    pub learnt: &'a SearchState,
    pub map: &'a AppMap,
    /// Each need as the page would show it.
    pub texts: Vec<String>,
    pub topic: Vec<String>,
    /// Whether the page is about each need.
    pub located: Vec<bool>,
    pub concealed: Vec<Concealed>,
    heading: String,
    shown: String,
}

impl<'a> Scene<'a> {
    pub fn new(
        [view, whole]: [View<'a>; 2],
        goal: &'a Goal,
        trail: &'a Trail,
        learnt: &'a SearchState,
        map: &'a AppMap,
    ) -> Self {
        let page = view.page;
        // The query of an address only echoes what was searched for.
        let query = url::Url::parse(&page.url)
            .ok()
            .and_then(|url| url.query().map(|query| query.replace(['/', '?', '=', '&', '#', '.'], " ")));
        let heading = view.topic().replacen(&query.unwrap_or_default(), "", 1);
        let values = page.all(0, Node::is_field).filter_map(|at| page.nodes[at].value.clone());
        let shown = text::fold(&values.chain([page.text(0), heading.clone()]).collect::<Vec<_>>().join("\n"));
        let texts: Vec<String> = goal.needs.iter().map(|need| need.shown(view.memory)).collect();
        let (topic, concealed) = (terms(&heading), concealed(&view, &whole));
        let mut scene = Self {
            view,
            whole,
            goal,
            trail,
            learnt,
            map,
            texts,
            topic,
            located: Vec::new(),
            concealed,
            heading,
            shown,
        };
        scene.located = (0..goal.needs.len()).map(|need| scene.is_about(need)).collect();
        let is_a_sign = |node: &Node| node.role == "link" && node.name.len() < 40;
        let in_menus = scene.concealed.iter().map(|one| one.at).filter(|&at| scene.whole.is_chrome(at));
        let in_menus = in_menus.filter(|&at| is_a_sign(scene.whole.node(at))).map(|at| scene.whole.names(at));
        let names: Vec<&String> = (page.all(0, is_a_sign).map(|at| scene.view.names(at)).chain(in_menus))
            .flat_map(|names| names.first())
            .filter(|name| name.terms.iter().filter(|term| term.len() > 1).count() <= 2)
            .flat_map(|name| &name.terms)
            .collect();
        learnt.known.borrow_mut().extend(goal.landmarks().filter(|word| names.contains(word)).cloned());
        scene
    }

    fn is_about(&self, need: usize) -> bool {
        let (own, wanted) = (&self.goal.needs[need], &self.texts[need]);
        let said =
            || terms(wanted).iter().all(|term| best_kin(term, &self.topic).max(best_kin(term, &self.trail.said)) > 0.7);
        let page = self.view.page;
        let is_in_path = || format!("{}/", page.url.to_lowercase()).contains(&format!("/{}/", wanted.to_lowercase()));
        let echoes =
            || page.url.contains('?') || page.all(0, |node| node.value.as_ref() == Some(wanted)).next().is_some();
        // Once opened, it is still not what a list of unticked rows is about.
        let is_one_of_many = || {
            let is_ticked = |node: &Node| node.is_toggle() && node.is(Flag::Checked);
            let offers_it = |row: usize| {
                page.all(row, Node::is_toggle).next().is_some() && self.names(need, &page.pieces(row).join("\n")) == 1.0
            };
            let mut rows = page.all(0, |node| node.role == "row").filter(|&row| offers_it(row));
            rows.next().is_some_and(|row| page.all(row, is_ticked).next().is_none())
        };
        own.role != Role::Value
            && (self.names(need, &self.heading) > 0.0 && !(self.trail.sought.contains(&need) && echoes())
                || self.trail.opened.contains(&need) && self.names(need, &self.shown) > 0.0 && !is_one_of_many()
                || self.trail.opened.contains(&need) && is_in_path()
                || own.origin == Origin::Bare && said())
    }

    /// How surely a text names a need: 1 if it is that and no more.
    pub fn names(&self, need: usize, shown: &str) -> f32 {
        let wanted = &self.texts[need];
        let unquoted = matches!(self.goal.needs[need].origin, Origin::Named | Origin::Bare);
        let words = || wanted.split(' ').all(|word| text::mentions(shown, word));
        match () {
            () if wanted.is_empty() => 0.0,
            () if shown.lines().any(|line| text::fold(text::bare(line)) == text::fold(wanted)) => 1.0,
            () if text::mentions(shown, wanted) || wanted.starts_with('#') && shown.ends_with(wanted.as_str()) => 0.85,
            () if unquoted && shown.len() < 2 * wanted.len() && words() => 0.8,
            () => 0.0,
        }
    }

    /// Whether the page is about what a pronoun stands for.
    pub fn is_about_referent(&self) -> bool {
        self.goal.referents.iter().any(|referent| text::mentions(&self.heading, referent))
    }

    pub fn is_open(&self, need: usize) -> bool {
        !self.located[need] && !self.trail.bound.contains(&need)
    }

    pub fn open(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.texts.len()).filter(|&need| self.is_open(need))
    }

    /// Whether a stem is anywhere on the page.
    pub fn shows(&self, term: &str) -> bool {
        self.shown.contains(term.trim_end_matches('i'))
    }

    /// Whether the page is about a word of the goal, or was reached by it.
    pub fn covers(&self, word: &str) -> bool {
        best_kin(word, &self.topic) > 0.7 || self.trail.said.iter().any(|said| said == word) && self.shows(word)
    }

    /// How many words that the app knows would be ignored by acting here.
    pub fn strays(&self, used: &[String]) -> f32 {
        let ignored =
            |word: &&String| !self.shows(word) && best_kin(word, used) < 0.7 && !self.trail.said.contains(word);
        let referents = &self.goal.referents;
        let lost = self.goal.has_pronoun
            && !self.trail.said.is_empty()
            && !referents.iter().any(|one| text::mentions(&self.shown, one));
        self.learnt.known.borrow().iter().filter(ignored).count() as f32
            + 2.0 * f32::from(lost && !referents.is_empty())
    }

    /// How much of the goal lies behind.
    pub fn progress(&self) -> f32 {
        let words = self.goal.landmarks().filter(|word| self.covers(word)).count();
        0.35 * (self.texts.len() - self.open().count()) as f32 + 0.15 * words as f32
    }

    /// The similarity in meaning, once the search has had it worked out.
    pub fn like(&self, phrase: &str, shown: &str) -> f32 {
        let shown = text::shorten(shown, 60);
        if !phrase.contains(char::is_alphabetic) || !shown.contains(char::is_alphabetic) {
            return 0.0;
        }
        self.learnt.likeness.get(&(phrase.into(), shown.clone())).copied().unwrap_or_else(|| {
            self.learnt.wanted.borrow_mut().entry(phrase.into()).or_default().insert(shown);
            0.0
        })
    }

    /// The record around a node, if it is one of several that each have such a control.
    pub fn row_of(&self, at: usize) -> Option<usize> {
        let (page, node) = (self.view.page, self.view.node(at));
        let is_row = |&record: &usize| {
            let own = self.view.node(record);
            // Two cards with a form each are layout, unless the forms are the same.
            let fields =
                |within: usize| page.all(within, Node::is_editable).map(|at| &page.nodes[at].name).collect::<Vec<_>>();
            let is_layout =
                |other: usize| own.role == "item" && fields(record).len() > 1 && fields(record) != fields(other);
            let alike = |other: usize| {
                page.all(other, |inner| inner.role == node.role).any(|inner| {
                    let inner = self.view.node(inner);
                    inner.name == node.name
                        || own.role != "item" && !node.is_field()
                        || !node.marks.is_empty() && inner.marks == node.marks && !node.is_field()
                })
            };
            let mut siblings = page
                .children(own.parent.unwrap_or(0))
                .filter(|&other| other != record && self.view.node(other).role == own.role);
            let alone = own.role != "item" && !node.is_field();
            own.is_record()
                && (own.role == "row" || !self.view.is_chrome(record))
                && (alone || siblings.any(|other| alike(other) && !is_layout(other)))
        };
        // A row of buttons is a toolbar.
        let says_more = |&record: &usize| {
            page.all(record, |node| node.is_text() || node.is_field())
                .any(|inner| !page.contains(at, inner) && !is_in_a_button(page, inner) || node.role == "row")
        };
        std::iter::once(at).chain(page.ancestors(at)).filter(says_more).find(is_row)
    }

    /// The needs that a record names, and how well it answers to the goal. 0 if it does not.
    pub fn in_record(&self, record: usize) -> (Vec<usize>, f32) {
        let page = self.view.page;
        let shown = page.pieces(record).into_iter().chain([page.text(record)]).collect::<Vec<_>>().join("\n");
        let fits = (0..self.texts.len())
            .filter(|&need| self.goal.needs[need].role != Role::Value)
            .map(|need| (need, self.names(need, &shown)));
        let named: Vec<(usize, f32)> = fits.filter(|pair| pair.1 > 0.0).collect();
        let meant = self.goal.referents.iter().position(|referent| text::mentions(&shown, referent));
        let recalled = !self.goal.referents.is_empty() && self.view.recall(self.view.context.record) == Some(record);
        let best = named.iter().map(|pair| pair.1).fold(0.0, f32::max);
        let base = best.max(meant.map_or(0.0, |rank| 0.9 - 0.03 * rank as f32)).max(if recalled && named.is_empty() {
            0.95
        } else {
            0.0
        });
        // "the green Tea"
        let folded = text::fold(&shown);
        let words =
            self.goal.words.iter().filter(|word| word.len() > 2 && folded.contains(word.trim_end_matches('i'))).count();
        let more = 0.05 * (named.len().saturating_sub(1) + words) as f32;
        (named.into_iter().map(|pair| pair.0).collect(), if base > 0.0 { base + more } else { 0.0 })
    }

    /// Whether the goal asks for no more than being here.
    pub fn has_arrived(&self, moved: bool) -> bool {
        let (goal, page) = (self.goal, self.view.page);
        let referred = goal.referents.is_empty()
            || self.is_about_referent()
            || moved && !self.trail.said.is_empty() && goal.words.iter().all(|word| self.covers(word));
        if self.open().next().is_some() || self.strays(&[]) > 0.0 {
            return false;
        }
        match goal.intent {
            Intent::Open if !self.texts.is_empty() => {
                let known = self.learnt.known.borrow();
                let own = |word: &String| goal.needs.iter().any(|need| terms(&need.text).contains(word));
                known.iter().all(|word| self.covers(word) || own(word))
            }
            Intent::Open if self.is_about_referent() => moved,
            Intent::Open => referred && !goal.words.is_empty() && goal.words.iter().all(|word| self.covers(word)),
            Intent::Edit => {
                let holds = |at: usize| {
                    (0..self.texts.len())
                        .any(|need| self.names(need, page.nodes[at].value.as_deref().unwrap_or("")) == 1.0)
                };
                let only_names =
                    goal.needs.iter().all(|need| need.lead.is_empty()) && list("opener").is(&goal.verbs.concat());
                only_names && page.all(0, Node::is_editable).filter(|&at| !self.is_search(at)).any(holds)
            }
            _ => false,
        }
    }

    /// Whether a field is for finding things, and not for keeping them.
    pub fn is_search(&self, at: usize) -> bool {
        let (node, search) = (self.view.node(at), terms("search"));
        let named = self
            .view
            .names(at)
            .iter()
            .any(|name| name.terms.first().is_some_and(|first| best_kin(first, &search) > 0.7));
        let in_search = self.view.page.enclosing(at, |node| node.role == "search").is_some();
        node.is_editable() && (node.role == "searchbox" || named) || in_search
    }
}

pub(super) fn is_in_a_button(page: &Snapshot, at: usize) -> bool {
    page.enclosing(at, |outer| outer.role == "button").is_some()
}

fn concealed(view: &View, whole: &View) -> Vec<Concealed> {
    let (page, all) = (view.page, whole.page);
    let visible: HashMap<_, _> = page.all(0, Node::is_reachable).map(|at| (page.nodes[at].handle(), at)).collect();
    let shown = |at: usize| visible.get(&all.nodes[at].handle()).copied();
    let opener = |top: usize| {
        let around = all
            .ancestors(top)
            .take(3)
            .filter_map(shown)
            .find(|&at| unfolds(&page.nodes[at]) || page.nodes[at].role == "combobox");
        let sibling = || {
            all.children(all.nodes[top].parent?)
                .take_while(|&at| at < top)
                .filter(|&at| !all.nodes[at].is(Flag::Hidden))
                .last()
        };
        let opens = |node: &Node| {
            unfolds(node)
                || node.is_pressable() && node.role != "link" && !node.is(Flag::Submit) && list("hub").is_in(&node.name)
        };
        let before = || {
            all.within(sibling()?)
                .rev()
                .filter_map(shown)
                .find(|&at| page.nodes[at].is_control() || unfolds(&page.nodes[at]))
                .filter(|&at| opens(&page.nodes[at]))
        };
        let record = || {
            all.ancestors(top)
                .take(3)
                .find(|&at| all.nodes[at].is_record())
                .and_then(shown)
                .filter(|&record| all.within(top).len() < 12 && page.all(record, Node::is_field).next().is_none())
        };
        around.filter(|&at| page.nodes[at].is_control()).or_else(before).or(around).or_else(record)
    };
    let is_top = |&at: &usize| {
        all.nodes[at].is(Flag::Hidden) && all.nodes[at].parent.is_some_and(|parent| !all.nodes[parent].is(Flag::Hidden))
    };
    let tops =
        (0..all.nodes.len()).filter(is_top).filter(|&top| !all.nodes[top].is_dialog() && !all.nodes[top].is_text());
    tops.filter_map(|top| Some((top, opener(top)?)))
        .flat_map(|(top, opener)| {
            all.within(top).filter(|&at| all.nodes[at].is_control()).take(60).map(move |at| Concealed { opener, at })
        })
        .collect()
}
