//! The moves that a page's controls offer: each does the action, or leads towards it.

use super::{
    forms::{Binding, Finish, Plan, Value},
    need::Role,
    scene::Scene,
};
use crate::{
    agent::{
        View,
        grammar::gesture::reveal,
        guard::{Guard, Risk},
        view::{collection, landmarks, menus::unfolds, neighbours},
    },
    decide::phrase::{Intent, best_kin, list, terms},
    page::{Flag, Node},
};

#[derive(Clone, Debug)]
pub(super) enum Way {
    Click,
    DoubleClick,
    Hover,
    Tick(bool),
    Form(Plan),
}

#[derive(Clone, Debug)]
pub(super) struct Move {
    pub at: usize,
    pub way: Way,
    pub score: f32,
    /// It is meant to finish the goal.
    pub ends: bool,
    /// The needs that it opens, or puts into fields.
    pub uses: Vec<usize>,
}

impl Move {
    pub fn new(at: usize, way: Way, score: f32) -> Self {
        Self { at, way, score, ends: false, uses: Vec::new() }
    }

    /// Whether it scores enough to be tried.
    pub fn is_worthwhile(&self) -> bool {
        self.score >= if self.ends { 0.5 } else { 0.12 }
    }
}

/// A control, seen or hidden, and where it stands on the visible page.
pub(super) struct Control<'v, 'a> {
    pub view: &'v View<'a>,
    pub at: usize,
    /// Itself, or what would bring it out.
    pub anchor: usize,
    pub risk: Risk,
}

/// The sum of the weights whose conditions hold.
pub(super) fn weigh(features: &[(bool, f32)]) -> f32 {
    features.iter().filter(|feature| feature.0).map(|feature| feature.1).sum()
}

impl Scene<'_> {
    /// A move for every control, however poor. With `can_reset`, a button may be tried to see what it does.
    pub fn presses(&self, guard: Guard, can_reset: bool) -> Vec<Move> {
        let (view, page) = (&self.view, self.view.page);
        let usable = |node: &Node| {
            (node.is_pressable() || node.is_toggle() || unfolds(node))
                && node.is_reachable()
                && !node.is(Flag::Disabled)
        };
        let pager = reveal::next_page(&self.view);
        let best = |control: &Control| {
            let options = [self.as_intent(control, pager), self.as_lead(control, pager, can_reset)];
            options.into_iter().flatten().max_by(|a, b| {
                (a.ends && a.is_worthwhile()).cmp(&(b.ends && b.is_worthwhile())).then(a.score.total_cmp(&b.score))
            })
        };
        let seen = |at: usize| {
            best(&Control { view, at, anchor: at, risk: guard.label(page, at) }).unwrap_or(Move::new(
                at,
                Way::Click,
                0.0,
            ))
        };
        // The icon of a menu is no second way to open it.
        let is_own = |&at: &usize| page.enclosing(at, unfolds).is_none() || page.nodes[at].role != "clickable";
        let mut moves: Vec<Move> = page.all(0, usable).filter(is_own).take(600).map(seen).collect();
        // A menu whose items are known is as good as the best of them, whatever it is called.
        let is_known = |at: usize| self.concealed.iter().filter(|one| one.opener == at).count() > 1;
        moves.iter_mut().filter(|one| !one.ends && is_known(one.at)).for_each(|one| one.score = one.score.min(0.13));
        for one in &self.concealed {
            let control = Control {
                view: &self.whole,
                at: one.at,
                anchor: one.opener,
                risk: guard.label(self.whole.page, one.at),
            };
            let Some(inner) = best(&control).filter(|inner| inner.score > 0.2) else { continue };
            let hovers = view.node(one.opener).is_record() && !unfolds(view.node(one.opener));
            let at = if hovers { page.all(one.opener, Node::is_text).next().unwrap_or(one.opener) } else { one.opener };
            let uses = if hovers { self.in_record(one.opener).0 } else { Vec::new() };
            let outer =
                Move { uses, ..Move::new(at, if hovers { Way::Hover } else { Way::Click }, inner.score - 0.06) };
            match moves.iter_mut().find(|known| known.at == at) {
                Some(known) if known.score < outer.score || known.ends && !hovers => *known = outer,
                Some(_) => {}
                None => moves.push(outer),
            }
        }
        moves.extend(self.last_resorts());
        moves.extend(self.click_on_referent());
        moves
    }

    /// The terms of the name that the goal best accounts for, and how much of it that is.
    pub fn best_name(&self, view: &View, at: usize) -> (Vec<String>, f32) {
        let goal = self.goal;
        let values: Vec<String> =
            self.texts.iter().filter(|text| text.len() < 60).flat_map(|text| terms(text)).collect();
        let read = |name: &[String]| {
            let counts = |term: &&String| {
                values.contains(term)
                    || !(term.contains(|c: char| c.is_ascii_digit())
                        || list("politeness").is(term)
                        || list("function").is(term)
                        || list("article").is(term))
            };
            let mut kept: Vec<String> = name.iter().filter(counts).cloned().collect();
            if kept.is_empty() {
                kept = name.to_vec();
            }
            let known = |term: &String| {
                let said = goal
                    .verb_fit(std::slice::from_ref(term))
                    .max(best_kin(term, &goal.words))
                    .max(f32::from(values.contains(term)));
                let implied = self.topic.contains(term) || term == "select" && !self.trail.opened.is_empty();
                if said > 0.7 {
                    1.0
                } else if implied {
                    0.7
                } else {
                    0.0
                }
            };
            let explained = kept.iter().map(known).sum::<f32>() / kept.len().max(1) as f32;
            (kept, explained)
        };
        // The title of an icon often says in full what its name only begins.
        let own = &view.node(at).name;
        let title = view.node(at).aliases.iter().find(|alias| !own.is_empty() && alias.starts_with(&format!("{own} ")));
        if let Some(title) = title.filter(|_| view.page.text(at).is_empty()) {
            return read(&terms(title));
        }
        let names = view.names(at).iter().filter(|name| name.trust >= 0.85).take(4);
        let worded = view.node(at).name.contains(char::is_alphabetic) && !view.page.text(at).is_empty();
        let scored = names
            .take(if worded { 2 } else { 4 })
            .filter(|name| !worded || name.trust > 0.95)
            .map(|name| read(&name.terms));
        scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or_default()
    }

    /// Clicking the row that "it" stands for, where the row has no link.
    fn click_on_referent(&self) -> Option<Move> {
        let (view, page) = (&self.view, self.view.page);
        let spot = self.goal.referents.first().and_then(|referent| {
            landmarks::places_of(view, 0, referent).into_iter().find(|&at| neighbours::datum(view, at).is_some())
        })?;
        let has_link = page.all(neighbours::datum(view, spot)?, |node| node.role == "link").next().is_some();
        (!has_link && self.trail.said.is_empty()).then(|| Move::new(spot, Way::Click, 0.4))
    }

    /// Searching for a record that is not on show, and double-clicking one that has no control for editing.
    fn last_resorts(&self) -> Vec<Move> {
        let (goal, page) = (self.goal, self.view.page);
        let unplaced = || self.open().find(|&need| goal.needs[need].role != Role::Value);
        let Some(need) = self.sought().or_else(unplaced) else { return Vec::new() };
        let spots = landmarks::places_of(&self.view, 0, &self.texts[need]);
        if !spots.is_empty() {
            let loose = spots.into_iter().filter(|&at| {
                page.enclosing(at, Node::is_pressable).is_none() && page.enclosing(at, Node::is_record).is_some()
            });
            let way = match goal.intent {
                Intent::Edit => Way::DoubleClick,
                Intent::Create | Intent::Fill | Intent::Search => return Vec::new(),
                _ => Way::Click,
            };
            return loose.map(|at| Move { uses: vec![need], ..Move::new(at, way.clone(), 0.33) }).collect();
        }
        let is_long = reveal::next_page(&self.view).is_some()
            || collection::collections(&self.view, 0)
                .iter()
                .any(|list| list.items.len() >= 15 && !self.view.is_chrome(list.container));
        let is_right_list = goal.noun.as_ref().map_or(is_long, |noun| self.covers(noun));
        // Enter in the filter of a larger form would hand that form in.
        let stands_alone =
            |at: usize| self.view.form_of(at).is_none_or(|form| page.all(form, Node::is_editable).count() == 1);
        let boxes = page.all(0, |node| {
            node.is_editable() && node.is_reachable() && node.value.as_deref().is_none_or(str::is_empty)
        });
        let search = |at: usize| {
            let bindings = vec![Binding { at, need: Some(need), value: Value::Text(goal.needs[need].text.clone()) }];
            Move::new(at, Way::Form(Plan { bindings, finish: Finish::Enter }), if is_right_list { 0.4 } else { 0.27 })
        };
        // A box in a form's own list of choices picks things, and finds none.
        let picks = |at: usize| page.nodes[at].role == "combobox" && !self.view.is_chrome(at);
        let may_exist = goal.intent != Intent::Search && self.sought().is_some();
        boxes.filter(|&at| may_exist && self.is_search(at) && stands_alone(at) && !picks(at)).map(search).collect()
    }
}
