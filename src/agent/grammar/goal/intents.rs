//! Scores a control as the one that does the action.

use super::{
    moves::{Control, Move, Way, weigh},
    need::Origin,
    scene::Scene,
};
use crate::{
    agent::{guard::Risk, view::menus::unfolds},
    decide::phrase::{Intent, best_kin, list, opposed, terms},
    page::{Flag, Node},
};

/// A control, as far as the goal's words account for it.
struct Candidate<'c, 'v, 'a> {
    control: &'c Control<'v, 'a>,
    node: &'a Node,
    name: Vec<String>,
    /// How much of the name the goal says.
    explained: f32,
    row: Option<usize>,
    /// How well that row answers to the goal.
    record: f32,
}

fn is_a_cross(node: &Node) -> bool {
    node.name.chars().count() == 1 && list("dismissing").is(&node.name)
}

impl Scene<'_> {
    pub fn as_intent(&self, control: &Control, pager: Option<usize>) -> Option<Move> {
        let (goal, node) = (self.goal, control.view.node(control.at));
        if matches!(goal.intent, Intent::Open | Intent::Fill | Intent::SignIn) || unfolds(node) {
            return None;
        }
        let row = self.row_of(control.anchor);
        let (mut uses, record) = row.map(|row| self.in_record(row)).unwrap_or_default();
        let pages_on = goal.verbs == terms("page") && best_kin(&terms("next")[0], &goal.words) > 0.7;
        let turns_page = pages_on && pager == Some(control.anchor);
        let (name, explained) =
            if turns_page { (terms("page forward"), 1.0) } else { self.best_name(control.view, control.at) };
        let explained = if node.is_toggle() && record > 0.0 { 1.0 } else { explained };
        let candidate = Candidate { control, node, name, explained, row, record };
        let (verb, chosen) = (if turns_page { 1.0 } else { self.does(&candidate) }, self.chosen_by(node));
        uses.extend(
            chosen.into_iter().chain(self.open().filter(|&need| verb > 0.0 && self.is_in_name(need, &candidate))),
        );
        if self.open().any(|need| !uses.contains(&need)) {
            return None;
        }
        let said = goal.words.iter().filter(|word| best_kin(word, &candidate.name) > 0.7).count();
        let by_verb = verb * (0.4 + 0.45 * explained + 0.15 * said as f32 / goal.words.len().max(1) as f32);
        let commits = node.role == "button" && candidate.name.first().is_some_and(|first| list("commit").is(first));
        let by_meaning = if verb == 0.0 { self.means_the_intent(&candidate) } else { 0.0 };
        let others =
            [0.65 * f32::from(chosen.is_some()), 0.55 * f32::from(commits && goal.intent == Intent::Save), by_meaning];
        let fit = others.into_iter().fold(by_verb, f32::max);
        if fit == 0.0 {
            return None;
        }
        let way = if node.is_toggle() { Way::Tick(goal.intent != Intent::Mark(false)) } else { Way::Click };
        let score = fit + self.standing(&candidate) - 0.35 * self.strays(&candidate.name);
        Some(Move { ends: true, uses, ..Move::new(control.at, way, score) })
    }

    /// How well a control goes by the goal's verb. The box of a record ticks that record off.
    fn does(&self, candidate: &Candidate) -> f32 {
        let (intent, control, verb) = (self.goal.intent, candidate.control, self.goal.verb_fit(&candidate.name));
        let selects = control.view.names(control.at).iter().any(|name| name.terms.contains(&"select".into()));
        let flips = matches!(intent, Intent::Mark(on) if candidate.node.is(Flag::Checked) != on);
        match () {
            // "3 comments" is a list, and comments on nothing.
            () if candidate.node.role == "link" && candidate.node.name.starts_with(|c: char| c.is_ascii_digit()) => 0.0,
            // A cross deletes the record that it stands in, and elsewhere closes something.
            () if intent == Intent::Delete
                && candidate.record == 0.0
                && is_a_cross(candidate.node)
                && self.located.contains(&true) =>
            {
                0.0
            }
            () if !candidate.node.is_toggle() => verb,
            () if flips && candidate.record > 0.0 && !selects => verb.max(0.95),
            () if intent == Intent::Delete || self.view.form_of(control.anchor).is_some() => 0.0,
            () => verb,
        }
    }

    /// The need that this control is: "sort by Price", "pay with Cash".
    fn chosen_by(&self, node: &Node) -> Option<usize> {
        let goal = self.goal;
        let may_be_a_link = goal.intent == Intent::Search || goal.verbs == terms("sort");
        let may_pick = matches!(goal.intent, Intent::Search | Intent::Other | Intent::Edit)
            && (node.role != "link" || may_be_a_link);
        // "Unread (3)"
        let uncounted =
            node.name.rsplit_once(" (").filter(|_| goal.intent == Intent::Search).map_or(&*node.name, |parts| parts.0);
        self.open().filter(|_| may_pick).find(|&need| {
            let own = &goal.needs[need];
            own.is_led_by("by with to as") && own.origin != Origin::Cell && self.names(need, uncounted) == 1.0
        })
    }

    fn is_in_name(&self, need: usize, candidate: &Candidate) -> bool {
        let in_other_form = || terms(&self.texts[need]).iter().all(|term| best_kin(term, &candidate.name) > 0.7);
        self.names(need, &candidate.node.name) > 0.0 || self.goal.needs[need].origin == Origin::Bare && in_other_form()
    }

    /// Likeness of meaning, for a harmless button and a verb that no schema has.
    fn means_the_intent(&self, candidate: &Candidate) -> f32 {
        let goal = self.goal;
        let harmless = candidate.control.risk < Risk::Destructive && !opposed(&goal.verbs, &candidate.name);
        let may = goal.intent == Intent::Other && candidate.node.role == "button" && harmless;
        may.then(|| self.like(&goal.gist, &candidate.node.name)).filter(|&like| like >= 0.55).unwrap_or(0.0)
    }

    /// What speaks for and against a control, apart from its verb.
    fn standing(&self, candidate: &Candidate) -> f32 {
        let (goal, view, at) = (self.goal, &self.view, candidate.control.anchor);
        let Candidate { name, record, .. } = candidate;
        let around = [name.clone(), view.surroundings(at), self.topic.clone(), self.trail.said.clone()].concat();
        let lacks_noun = |among: &[String]| goal.noun.as_ref().is_some_and(|noun| best_kin(noun, among) <= 0.7);
        let named = *record > 0.0 || self.located.contains(&true) || self.is_about_referent();
        // A word of the name that the step does not say makes it a control for something else.
        let foreign = name.iter().any(|term| self.is_foreign(term)) && lacks_noun(name);
        let loses = candidate.control.risk >= Risk::Destructive;
        let in_other_row = candidate.row.is_some() && *record == 0.0;
        let left_its_row =
            candidate.row.is_none() && !goal.referents.is_empty() && view.recall(view.context.record).is_some();
        let last_form = view.recall(view.context.last).and_then(|last| view.form_of(last));
        let saves = goal.intent == Intent::Save;
        weigh(&[
            (*record > 0.0, 0.2 * record),
            (in_other_row, if named { -0.45 } else { -0.15 }),
            (in_other_row && loses && goal.words.iter().any(|word| !self.shows(word)), -0.5),
            (lacks_noun(&around) && !named && !saves, if loses { -0.5 } else { -0.2 }),
            (foreign && *record == 0.0 && !saves, -0.15),
            (loses && (candidate.explained < 0.8 && *record == 0.0 || foreign && !named), -0.6),
            (left_its_row && !saves && goal.noun.is_none() && !self.is_about_referent(), -0.2),
            (candidate.node.role == "link", -0.04),
            (last_form.is_some_and(|form| view.page.contains(form, at)), 0.06),
            (view.page.enclosing(at, Node::is_dialog).is_some(), 0.08),
        ])
    }

    /// Whether the goal has nothing to do with a word of a name.
    pub fn is_foreign(&self, term: &String) -> bool {
        self.goal.verb_fit(std::slice::from_ref(term)) == 0.0
            && best_kin(term, &self.goal.words) < 0.7
            && !self.texts.iter().any(|text| terms(text).contains(term))
    }
}
