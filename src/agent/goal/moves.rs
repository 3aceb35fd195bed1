//! The one scoring function for controls: does this one do the deed, or lead towards it?

use super::{
    forms::{Binding, Finish, Plan, Value},
    need::{Origin, Role},
    scene::{Scene, unfolds},
};
use crate::{
    agent::View,
    guard::{Guard, Risk},
    page::{Flag, Node, text},
    phrase::{Deed, best_kin, list, terms},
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
    /// It is meant to finish the errand.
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
struct Control<'v, 'a> {
    view: &'v View<'a>,
    at: usize,
    /// Itself, or what would bring it out.
    anchor: usize,
    risk: Risk,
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
        let pager = self.view.next_page();
        let best = |control: &Control| {
            let options = [self.as_deed(control, pager), self.as_lead(control, pager, can_reset)];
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
        let mut moves: Vec<Move> = page.all(0, usable).take(600).map(seen).collect();
        for one in &self.concealed {
            let control = Control {
                view: &self.whole,
                at: one.at,
                anchor: one.opener,
                risk: guard.label(self.whole.page, one.at),
            };
            let Some(inner) = best(&control).filter(|inner| inner.score > 0.3) else { continue };
            let hovers = view.node(one.opener).is_record();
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

    /// The terms of the name that the errand best accounts for, and how much of it that is.
    pub fn best_name(&self, view: &View, at: usize) -> (Vec<String>, f32) {
        let errand = self.errand;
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
                let said = errand
                    .verb_fit(std::slice::from_ref(term))
                    .max(best_kin(term, &errand.words))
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

    /// The control as the one that does the deed.
    fn as_deed(&self, control: &Control, pager: Option<usize>) -> Option<Move> {
        let (errand, node, page) = (self.errand, control.view.node(control.at), self.view.page);
        if matches!(errand.deed, Deed::Open | Deed::Fill | Deed::SignIn) || unfolds(node) {
            return None;
        }
        let row = self.row_of(control.anchor);
        let (mut uses, record) = row.map(|row| self.in_record(row)).unwrap_or_default();
        let turns_page = pager == Some(control.anchor)
            && errand.verbs == terms("page")
            && best_kin(&terms("next")[0], &errand.words) > 0.7;
        let (name, explained) =
            if turns_page { (terms("page forward"), 1.0) } else { self.best_name(control.view, control.at) };
        // "sort by Price", "pay with Cash"
        let picks = |&need: &usize| {
            errand.needs[need].is_led_by("by with to as")
                && matches!(errand.deed, Deed::Search | Deed::Other | Deed::Edit)
                && errand.needs[need].origin != Origin::Cell
        };
        let chosen = self.open().filter(picks).find(|&need| {
            self.names(need, &node.name) == 1.0
                && (node.role != "link" || errand.deed == Deed::Search || errand.verbs == terms("sort"))
        });
        let in_name = |&need: &usize| {
            self.names(need, &node.name) > 0.0
                || errand.needs[need].origin == Origin::Bare
                    && terms(&self.texts[need]).iter().all(|term| best_kin(term, &name) > 0.7)
        };
        let mut verb = errand.verb_fit(&name);
        uses.extend(chosen.into_iter().chain(self.open().filter(in_name).filter(|_| verb > 0.0)));
        let mut way = Way::Click;
        if node.is_toggle() {
            let selects = control.view.names(control.at).iter().any(|name| name.terms.contains(&"select".into()));
            let on = errand.deed != Deed::Mark(false);
            let ticks_off =
                matches!(errand.deed, Deed::Mark(_)) && record > 0.0 && !selects && node.is(Flag::Checked) != on;
            verb = if ticks_off {
                verb.max(0.95)
            } else if errand.deed == Deed::Delete || self.view.form_of(control.anchor).is_some() {
                0.0
            } else {
                verb
            };
            way = Way::Tick(on);
        }
        let explained = if node.is_toggle() && record > 0.0 { 1.0 } else { explained };
        let by_meaning = verb == 0.0
            && errand.deed == Deed::Other
            && node.role == "button"
            && control.risk < Risk::Destructive
            && self.open().all(|need| uses.contains(&need))
            && !crate::phrase::opposed(&errand.verbs, &name);
        let like = if by_meaning { self.like(&errand.gist, &node.name) } else { 0.0 };
        let submits = errand.deed == Deed::Save
            && node.role == "button"
            && name.first().is_some_and(|first| list("commit").is(first));
        let said = errand.words.iter().filter(|word| best_kin(word, &name) > 0.7).count() as f32
            / errand.words.len().max(1) as f32;
        let fit = (verb * (0.4 + 0.45 * explained + 0.15 * said))
            .max(if chosen.is_some() { 0.65 } else { 0.0 })
            .max(if like >= 0.55 { like } else { 0.0 })
            .max(0.55 * f32::from(submits));
        if fit == 0.0 || self.open().any(|need| !uses.contains(&need)) {
            return None;
        }
        let around =
            [name.clone(), self.view.surroundings(control.anchor), self.topic.clone(), self.trail.said.clone()]
                .concat();
        let about_noun = errand.noun.as_ref().is_some_and(|noun| best_kin(noun, &around) > 0.7);
        let named = record > 0.0 || self.located.contains(&true) || self.is_about_referent();
        // A word of the name that the step does not say makes it a control for something else.
        let foreign = name.iter().any(|term| {
            errand.verb_fit(std::slice::from_ref(term)) == 0.0
                && best_kin(term, &errand.words) < 0.7
                && !self.texts.iter().any(|text| terms(text).contains(term))
        });
        let misses_noun = errand.noun.as_ref().is_some_and(|noun| best_kin(noun, &name) < 0.7);
        let loses = control.risk >= Risk::Destructive;
        let elsewhere = row.is_none()
            && !self.is_about_referent()
            && errand.noun.is_none()
            && !errand.referents.is_empty()
            && self.view.recall(self.view.context.record).is_some();
        let last = self.view.recall(self.view.context.last).and_then(|last| self.view.form_of(last));
        let features = [
            (record > 0.0, 0.2 * record),
            (row.is_some() && record == 0.0, if named { -0.45 } else { -0.15 }),
            (
                row.is_some()
                    && record == 0.0
                    && loses
                    && !errand.words.is_empty()
                    && errand.words.iter().any(|word| !self.shows(word)),
                -0.5,
            ),
            (
                errand.noun.is_some() && !about_noun && !named && errand.deed != Deed::Save,
                if loses { -0.5 } else { -0.2 },
            ),
            (foreign && misses_noun && record == 0.0 && errand.deed != Deed::Save, -0.15),
            (loses && (explained < 0.8 && record == 0.0 || foreign && misses_noun && !named), -0.6),
            (elsewhere, -0.2),
            (node.role == "link", -0.04),
            (last.is_some_and(|form| page.contains(form, control.anchor)), 0.06),
            (page.enclosing(control.anchor, Node::is_dialog).is_some(), 0.08),
        ];
        let extras: f32 = features.iter().filter(|feature| feature.0).map(|feature| feature.1).sum();
        Some(Move { ends: true, uses, ..Move::new(control.at, way, fit + extras - 0.35 * self.strays(&name)) })
    }

    /// The control as a step on the way.
    fn as_lead(&self, control: &Control, pager: Option<usize>, can_reset: bool) -> Option<Move> {
        let (errand, node, page) = (self.errand, control.view.node(control.at), self.view.page);
        let (name, explained) = self.best_name(control.view, control.at);
        let href = control.view.page.destination(control.at);
        let is_opener = name.first().is_some_and(|first| list("opener").is(first));
        let is_hub = name.len() <= 2 && name.iter().any(|term| list("hub").is(term));
        let verb = errand.verb_fit(&name);
        let row = self.row_of(control.anchor).or_else(|| {
            self.view.record_around(control.anchor).filter(|&at| page.within(at).len() < 60 && !self.view.is_chrome(at))
        });
        let (in_row, record) = row.map(|row| self.in_record(row)).unwrap_or_default();
        let by_name: Vec<(usize, f32)> = self
            .open()
            .filter(|&need| errand.needs[need].role != Role::Value)
            .map(|need| (need, self.names(need, &node.name).max(self.names(need, &control.view.page.text(control.at)))))
            .filter(|pair| pair.1 > 0.0)
            .collect();
        let only_shows = matches!(node.role.as_str(), "link" | "tab" | "treeitem") || unfolds(node) || is_hub;
        // "Transfers" is a list, whatever "Transfer" would do.
        let is_list = node.name.trim_end_matches(|c: char| !c.is_alphabetic()).ends_with('s') && name.len() <= 2;
        let asked_for = verb > 0.0 || explained > 0.0 || is_list;
        let harmless = control.risk == Risk::Safe
            || href.is_some() && (asked_for && control.risk == Risk::HardToUndo || !by_name.is_empty());
        let may_try = only_shows
            || !node.is(Flag::Submit)
                && (is_opener && record == 0.0
                    || errand.deed == Deed::Edit && is_opener
                    || node.role != "button" && !by_name.is_empty()
                    || can_reset);
        if node.is_toggle() {
            let ticks = !node.is(Flag::Checked)
                && node.role == "checkbox"
                && in_row.iter().any(|&need| self.is_open(need))
                && self.has_bulk_action();
            return ticks.then(|| Move { uses: in_row, ..Move::new(control.at, Way::Tick(true), 0.5 * record) });
        }
        if !harmless
            || !may_try
            || href == Some(page.url.as_str())
            || node.is(Flag::Expanded)
            || list("deed.sign-out").is_in(&node.name)
        {
            return None;
        }
        let path =
            href.and_then(|href| url::Url::parse(href).ok()).map(|url| url.path().to_owned()).unwrap_or_default();
        let tail = terms(&path.rsplit('/').filter(|part| !part.is_empty()).take(2).collect::<Vec<_>>().join(" "));
        let wanted: Vec<String> =
            errand.words.iter().filter(|word| !self.covers(word) && !list("opener").is(word)).cloned().collect();
        let gain = wanted.iter().map(|word| best_kin(word, &name)).filter(|&kin| kin > 0.7).fold(0.0, f32::max);
        let sought = self.open().find(|&need| {
            errand.needs[need].role == Role::Record
                || errand.needs[need].role == Role::Either
                    && (errand.deed != Deed::Create || errand.needs[need].is_led_by("of on in for"))
        });
        let seeking = sought.is_some();
        let strays = self.lore.known.borrow().iter().any(|word| {
            !self.shows(word) || Some(word) != errand.noun.as_ref() && !self.covers(word) && best_kin(word, &name) < 0.7
        });
        let noun_in = |among: &[String]| errand.noun.as_ref().is_some_and(|noun| best_kin(noun, among) > 0.7);
        let around = self
            .view
            .record_around(control.anchor)
            .filter(|&record| self.view.node(record).role == "row" || Some(record) == row);
        let is_captioned = around
            .is_some_and(|record| page.all(record, Node::is_text).next().is_some_and(|first| first < control.anchor));
        let of_noun = noun_in(&name)
            || noun_in(&tail)
            || record > 0.0
            || explained >= 0.85
                && !is_captioned
                && (noun_in(&self.topic) || errand.noun.is_none() || self.located.contains(&true));
        let is_first_link = row.is_some_and(|row| {
            page.all(row, |node| node.is_pressable() && node.role != "button" && !node.name.is_empty()).next()
                == Some(control.anchor)
                || row == control.anchor
        });
        let referred = !self.is_about_referent()
            && errand.referents.first().is_some_and(|referent| text::fold(&node.name) == text::fold(referent));
        let here =
            url::Url::parse(&page.url).map(|url| url.path().trim_end_matches('/').to_owned()).unwrap_or_default();
        let below = path.strip_prefix(&here).is_some_and(|rest| {
            rest.starts_with('/') && rest.trim_matches('/').split('/').count() == 1 && rest.len() > 1
        });
        let in_frame = self.view.is_chrome(control.anchor);
        let is_section = (href.is_some() || node.role == "tab" || unfolds(node))
            && name.len() <= 2
            && (row.is_none_or(|row| {
                is_first_link
                    && page.all(row, Node::is_text).all(|run| page.enclosing(run, Node::is_pressable).is_some())
            }) || below)
            && (!is_opener || unfolds(node))
            && node.name.contains(char::is_alphabetic);
        let labels: Vec<String> = self.open().flat_map(|need| terms(&errand.needs[need].label)).collect();
        let settled = self.progress() > 0.0 && !seeking;
        let meaning = || {
            self.like(&errand.gist, &node.name)
                .max(sought.map_or(0.0, |need| self.like(&errand.needs[need].text, &node.name)))
                .max(0.0)
        };
        let section =
            [(below || node.role == "tab", 0.07), (in_frame, 0.03), (is_list && seeking, 0.1), (is_list, 0.03)];
        let scents = [
            by_name
                .iter()
                .map(|pair| 0.8 * pair.1 + 0.05 * by_name.len() as f32 + 0.2 * (record - 1.0).max(0.0) * 2.0)
                .fold(0.0, f32::max),
            if is_first_link
                && (in_row.iter().any(|&need| self.is_open(need))
                    || record > 0.0 && in_row.is_empty() && !self.is_about_referent())
            {
                0.55 * record
            } else {
                0.0
            },
            if referred { if errand.deed == Deed::Open { 0.8 } else { 0.5 } } else { 0.0 },
            gain * (0.3 + 0.4 * explained),
            verb * (0.15 + 0.3 * explained + if of_noun || errand.deed == Deed::SignIn { 0.4 } else { 0.0 })
                - if seeking && record == 0.0 || strays { 0.25 } else { 0.0 },
            if wanted.iter().any(|word| tail.contains(word)) && (!is_opener || verb > 0.0) { 0.28 } else { 0.0 },
            if labels.iter().any(|label| best_kin(label, &name) > 0.9) { 0.25 + 0.1 * explained } else { 0.0 },
            if pager == Some(control.anchor) && seeking { 0.35 } else { 0.0 },
            if is_hub { 0.2 + 0.08 * f32::from(below && settled) + 0.25 * record } else { 0.0 },
            if is_section {
                0.07 + section.iter().filter(|feature| feature.0).map(|feature| feature.1).sum::<f32>()
                    + 0.35 * meaning()
            } else {
                0.0
            },
            if href.is_some() && path.len() <= 1 { 0.15 } else { 0.0 },
        ];
        let best = scents.into_iter().fold(0.0, f32::max);
        let leaves_a_draft = self.trail.from_a_draft && href.is_some() && self.view.form_of(control.anchor).is_none();
        let uses =
            self.open().filter(|need| in_row.contains(need) || by_name.iter().any(|pair| pair.0 == *need)).collect();
        let score = best + 0.05 * (scents.iter().sum::<f32>() - best) - if leaves_a_draft { 0.3 } else { 0.0 };
        Some(Move { uses, ..Move::new(control.at, Way::Click, score) })
    }

    /// Whether a control for the deed stands outside the records, perhaps hidden until one is ticked.
    fn has_bulk_action(&self) -> bool {
        let all = self.whole.page;
        let acts = |at: usize| {
            all.nodes[at].role == "button"
                && all.nodes[at].name.len() < 30
                && all
                    .enclosing(at, |node| matches!(node.role.as_str(), "row" | "listitem") || node.is_dialog())
                    .is_none()
                && self.errand.verb_fit(&terms(&all.nodes[at].name)) > 0.0
        };
        matches!(self.errand.deed, Deed::Delete | Deed::Other) && (0..all.nodes.len()).any(acts)
    }

    /// Clicking the row that "it" stands for, where the row has no link.
    fn click_on_referent(&self) -> Option<Move> {
        let (view, page) = (&self.view, self.view.page);
        let spot = self
            .errand
            .referents
            .first()
            .and_then(|referent| view.places_of(0, referent).into_iter().find(|&at| view.datum(at).is_some()))?;
        let has_link = page.all(view.datum(spot)?, |node| node.role == "link").next().is_some();
        (!has_link && self.trail.said.is_empty()).then(|| Move::new(spot, Way::Click, 0.4))
    }

    /// Searching for a record that is not on show, and double-clicking one that has no control for editing.
    fn last_resorts(&self) -> Vec<Move> {
        let (errand, page) = (self.errand, self.view.page);
        let Some(need) = self.open().find(|&need| errand.needs[need].role != Role::Value) else { return Vec::new() };
        let spots = self.view.places_of(0, &self.texts[need]);
        if !spots.is_empty() {
            let loose = spots.into_iter().filter(|&at| {
                page.enclosing(at, Node::is_pressable).is_none() && page.enclosing(at, Node::is_record).is_some()
            });
            let way = match errand.deed {
                Deed::Edit => Way::DoubleClick,
                Deed::Create | Deed::Fill | Deed::Search => return Vec::new(),
                _ => Way::Click,
            };
            return loose.map(|at| Move { uses: vec![need], ..Move::new(at, way.clone(), 0.33) }).collect();
        }
        let is_long = self.view.next_page().is_some()
            || self
                .view
                .collections(0)
                .iter()
                .any(|list| list.items.len() >= 15 && !self.view.is_chrome(list.container));
        let is_right_list = errand.noun.as_ref().map_or(is_long, |noun| self.covers(noun));
        // Enter in the filter of a larger form would hand that form in.
        let stands_alone =
            |at: usize| self.view.form_of(at).is_none_or(|form| page.all(form, Node::is_editable).count() == 1);
        let boxes = page.all(0, |node| {
            node.is_editable() && node.is_reachable() && node.value.as_deref().is_none_or(str::is_empty)
        });
        let search = |at: usize| {
            let bindings = vec![Binding { at, need: Some(need), value: Value::Text(errand.needs[need].text.clone()) }];
            Move::new(at, Way::Form(Plan { bindings, finish: Finish::Enter }), if is_right_list { 0.4 } else { 0.15 })
        };
        boxes.filter(|&at| self.is_search(at) && stands_alone(at) && errand.deed != Deed::Search).map(search).collect()
    }
}
