//! Scores a control as the one that does the deed.

use super::{
    moves::{Control, Move, Way, weigh},
    need::Origin,
    scene::{Scene, unfolds},
};
use crate::{
    agent::guard::Risk,
    decide::phrase::{Deed, best_kin, list, opposed, terms},
    page::{Flag, Node},
};

/// A control, as far as the errand's words account for it.
struct Doer<'c, 'v, 'a> {
    control: &'c Control<'v, 'a>,
    node: &'a Node,
    name: Vec<String>,
    /// How much of the name the errand says.
    explained: f32,
    row: Option<usize>,
    /// How well that row answers to the errand.
    record: f32,
}

fn is_a_cross(node: &Node) -> bool {
    node.name.chars().count() == 1 && list("dismissing").is(&node.name)
}

impl Scene<'_> {
    pub fn as_deed(&self, control: &Control, pager: Option<usize>) -> Option<Move> {
        let (errand, node) = (self.errand, control.view.node(control.at));
        if matches!(errand.deed, Deed::Open | Deed::Fill | Deed::SignIn) || unfolds(node) {
            return None;
        }
        let row = self.row_of(control.anchor);
        let (mut uses, record) = row.map(|row| self.in_record(row)).unwrap_or_default();
        let pages_on = errand.verbs == terms("page") && best_kin(&terms("next")[0], &errand.words) > 0.7;
        let turns_page = pages_on && pager == Some(control.anchor);
        let (name, explained) =
            if turns_page { (terms("page forward"), 1.0) } else { self.best_name(control.view, control.at) };
        let explained = if node.is_toggle() && record > 0.0 { 1.0 } else { explained };
        let doer = Doer { control, node, name, explained, row, record };
        let (verb, chosen) = (if turns_page { 1.0 } else { self.does(&doer) }, self.chosen_by(node));
        uses.extend(chosen.into_iter().chain(self.open().filter(|&need| verb > 0.0 && self.is_in_name(need, &doer))));
        if self.open().any(|need| !uses.contains(&need)) {
            return None;
        }
        let said = errand.words.iter().filter(|word| best_kin(word, &doer.name) > 0.7).count();
        let by_verb = verb * (0.4 + 0.45 * explained + 0.15 * said as f32 / errand.words.len().max(1) as f32);
        let commits = node.role == "button" && doer.name.first().is_some_and(|first| list("commit").is(first));
        let by_meaning = if verb == 0.0 { self.means_the_deed(&doer) } else { 0.0 };
        let others =
            [0.65 * f32::from(chosen.is_some()), 0.55 * f32::from(commits && errand.deed == Deed::Save), by_meaning];
        let fit = others.into_iter().fold(by_verb, f32::max);
        if fit == 0.0 {
            return None;
        }
        let way = if node.is_toggle() { Way::Tick(errand.deed != Deed::Mark(false)) } else { Way::Click };
        let score = fit + self.standing(&doer) - 0.35 * self.strays(&doer.name);
        Some(Move { ends: true, uses, ..Move::new(control.at, way, score) })
    }

    /// How well a control goes by the errand's verb. The box of a record ticks that record off.
    fn does(&self, doer: &Doer) -> f32 {
        let (deed, control, verb) = (self.errand.deed, doer.control, self.errand.verb_fit(&doer.name));
        let selects = control.view.names(control.at).iter().any(|name| name.terms.contains(&"select".into()));
        let flips = matches!(deed, Deed::Mark(on) if doer.node.is(Flag::Checked) != on);
        match () {
            // "3 comments" is a list, and comments on nothing.
            () if doer.node.role == "link" && doer.node.name.starts_with(|c: char| c.is_ascii_digit()) => 0.0,
            // A cross deletes the record that it stands in, and elsewhere closes something.
            () if deed == Deed::Delete
                && doer.record == 0.0
                && is_a_cross(doer.node)
                && self.located.contains(&true) =>
            {
                0.0
            }
            () if !doer.node.is_toggle() => verb,
            () if flips && doer.record > 0.0 && !selects => verb.max(0.95),
            () if deed == Deed::Delete || self.view.form_of(control.anchor).is_some() => 0.0,
            () => verb,
        }
    }

    /// The need that this control is: "sort by Price", "pay with Cash".
    fn chosen_by(&self, node: &Node) -> Option<usize> {
        let errand = self.errand;
        let may_be_a_link = errand.deed == Deed::Search || errand.verbs == terms("sort");
        let may_pick =
            matches!(errand.deed, Deed::Search | Deed::Other | Deed::Edit) && (node.role != "link" || may_be_a_link);
        // "Unread (3)"
        let uncounted =
            node.name.rsplit_once(" (").filter(|_| errand.deed == Deed::Search).map_or(&*node.name, |parts| parts.0);
        self.open().filter(|_| may_pick).find(|&need| {
            let own = &errand.needs[need];
            own.is_led_by("by with to as") && own.origin != Origin::Cell && self.names(need, uncounted) == 1.0
        })
    }

    fn is_in_name(&self, need: usize, doer: &Doer) -> bool {
        let in_other_form = || terms(&self.texts[need]).iter().all(|term| best_kin(term, &doer.name) > 0.7);
        self.names(need, &doer.node.name) > 0.0 || self.errand.needs[need].origin == Origin::Bare && in_other_form()
    }

    /// Likeness of meaning, for a harmless button and a verb that no schema has.
    fn means_the_deed(&self, doer: &Doer) -> f32 {
        let errand = self.errand;
        let harmless = doer.control.risk < Risk::Destructive && !opposed(&errand.verbs, &doer.name);
        let may = errand.deed == Deed::Other && doer.node.role == "button" && harmless;
        may.then(|| self.like(&errand.gist, &doer.node.name)).filter(|&like| like >= 0.55).unwrap_or(0.0)
    }

    /// What speaks for and against a control, apart from its verb.
    fn standing(&self, doer: &Doer) -> f32 {
        let (errand, view, at) = (self.errand, &self.view, doer.control.anchor);
        let Doer { name, record, .. } = doer;
        let around = [name.clone(), view.surroundings(at), self.topic.clone(), self.trail.said.clone()].concat();
        let lacks_noun = |among: &[String]| errand.noun.as_ref().is_some_and(|noun| best_kin(noun, among) <= 0.7);
        let named = *record > 0.0 || self.located.contains(&true) || self.is_about_referent();
        // A word of the name that the step does not say makes it a control for something else.
        let foreign = name.iter().any(|term| self.is_foreign(term)) && lacks_noun(name);
        let loses = doer.control.risk >= Risk::Destructive;
        let in_other_row = doer.row.is_some() && *record == 0.0;
        let left_its_row =
            doer.row.is_none() && !errand.referents.is_empty() && view.recall(view.context.record).is_some();
        let last_form = view.recall(view.context.last).and_then(|last| view.form_of(last));
        let saves = errand.deed == Deed::Save;
        weigh(&[
            (*record > 0.0, 0.2 * record),
            (in_other_row, if named { -0.45 } else { -0.15 }),
            (in_other_row && loses && errand.words.iter().any(|word| !self.shows(word)), -0.5),
            (lacks_noun(&around) && !named && !saves, if loses { -0.5 } else { -0.2 }),
            (foreign && *record == 0.0 && !saves, -0.15),
            (loses && (doer.explained < 0.8 && *record == 0.0 || foreign && !named), -0.6),
            (left_its_row && !saves && errand.noun.is_none() && !self.is_about_referent(), -0.2),
            (doer.node.role == "link", -0.04),
            (last_form.is_some_and(|form| view.page.contains(form, at)), 0.06),
            (view.page.enclosing(at, Node::is_dialog).is_some(), 0.08),
        ])
    }

    /// Whether the errand has nothing to do with a word of a name.
    pub fn is_foreign(&self, term: &String) -> bool {
        self.errand.verb_fit(std::slice::from_ref(term)) == 0.0
            && best_kin(term, &self.errand.words) < 0.7
            && !self.texts.iter().any(|text| terms(text).contains(term))
    }
}
