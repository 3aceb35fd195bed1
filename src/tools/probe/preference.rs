//! How plainly a page's names lead to each control that the agent used.
//!
//! The agent finds a form's button by its structure, whatever it is called. A newcomer reads names, so the
//! preference here is over what the names say, with the agent's pick as one more voice.

use super::Choice;
use crate::{
    agent::{
        guard::{Guard, Risk},
        preferences,
        usability::{self, Finding, Kind},
        view::rank::fit,
    },
    decide::phrase::{GoalClause, Mention, list, terms},
    event::Candidate,
    page::{Flag, NamedBy, Node, Snapshot, text},
    replay::Move,
    tools::task::Done,
};

/// The appeal of a name before its words are read.
const PLAIN: f32 = 0.3;
const CAPTIONED: f32 = 0.15;
const VAGUE: f32 = 0.1;
const NAMELESS: f32 = -0.4;
/// What a name gains by being in the sentence's words, and by being the agent's pick.
const WORDED: f32 = 0.5;
const PICKED: f32 = 0.35;
/// How far a form's "Save" or "Submit" counts as being in any sentence's words.
const CUSTOMARY: f32 = 0.4;
/// The appeal of using no control, when the agent went on and when it gave up.
const HESITATING: f32 = 0.45;
const GIVING_UP: f32 = PLAIN + WORDED;

/// Ways in which the sentence may call a control.
type Wordings = Vec<Vec<String>>;

/// A choice for each action on a control.
pub(super) fn path(done: &Done, goal: &GoalClause) -> Vec<Choice> {
    let choice = |one: &Move| {
        let (page, at) = (&one.page, one.at?);
        let wordings = if page.nodes[at].is_pressable() { for_buttons(goal) } else { for_field(goal, one) };
        let (preference, rival) = share(page, at, &wordings, true);
        Some(Choice { action: one.action.act.to_string(), preference, rival })
    };
    done.moves.iter().filter_map(choice).collect()
}

/// Where the agent got no further: the preference for the control that a newcomer would try next, and a
/// finding if the sentence calls for it and it has namesakes, even in other rows.
pub(super) fn way_on(guard: Guard, done: &Done, goal: &GoalClause) -> (Choice, Option<Finding>) {
    let last = done.moves.last();
    let (page, spent) = (last.map_or(&done.last_page, |last| &last.page), last.and_then(|last| last.at));
    let wordings = for_buttons(goal);
    let is_open = |&at: &usize| Some(at) != spent && guard.label(page, at) < Risk::Destructive;
    let open: Vec<usize> = page.all(0, |node| node.is_pressable() && node.is_reachable()).filter(is_open).collect();
    let appeal = |at: usize| appeal(page, at, &wordings);
    let best = open.iter().copied().rev().max_by(|&a, &b| appeal(a).total_cmp(&appeal(b)));
    // When no name speaks to the sentence, the way may be behind any button that has none.
    let nameless = open.iter().copied().find(|&at| page.nodes[at].role == "button" && appeal(at) == NAMELESS);
    let called_for = best.filter(|&at| appeal(at) > PLAIN + WORDED / 2.0);
    let next = called_for.or(nameless).or(best);
    let preference = next.map_or(0.0, |at| share(page, at, &wordings, false).0);
    let rival = next.map(|at| Candidate { label: label(page, at), preference, ..Candidate::default() });
    let twins = called_for.and_then(|at| {
        let is_twin = |&&other: &&usize| page.label(other) == page.label(at) && !page.same_link(at, other);
        let count = open.iter().filter(is_twin).count();
        (count > 1).then(|| usability::namesakes(page, at, count))
    });
    (Choice { action: "give up".into(), preference, rival }, twins)
}

fn label(page: &Snapshot, at: usize) -> String {
    if page.nodes[at].name.is_empty() { format!("an unnamed {}", page.nodes[at].role) } else { page.label(at) }
}

fn for_buttons(goal: &GoalClause) -> Wordings {
    let named = goal.mentions.iter().map(|mention| terms(&mention.text));
    named.chain([terms(&goal.verb), [terms(&goal.verb), goal.terms()].concat(), goal.terms()]).collect()
}

/// The words next to the value that went in, and what such a value is usually called.
fn for_field(goal: &GoalClause, one: &Move) -> Wordings {
    let is_its = |mention: &&Mention| one.value.as_ref().is_some_and(|value| text::same_value(&mention.text, value));
    let Some(mention) = goal.mentions.iter().find(is_its) else { return for_buttons(goal) };
    let usual = match text::amount(&mention.text) {
        Some((unit, _)) if unit.is_empty() => "quantity",
        Some(_) => "amount",
        None if mention.text.contains('@') => "email",
        None => "name",
    };
    let said = terms(&mention.hint).into_iter().map(|term| vec![term]);
    said.chain([terms(&mention.hint), terms(usual)]).collect()
}

fn appeal(page: &Snapshot, at: usize, wordings: &Wordings) -> f32 {
    let node = &page.nodes[at];
    let name = terms(&node.name);
    let customary = if node.is(Flag::Submit) && list("commit").is(&node.name) { CUSTOMARY } else { 0.0 };
    let worded = WORDED * wordings.iter().map(|said| fit(said, &name, &[])).fold(customary, f32::max);
    match node.named_by {
        _ if node.name.is_empty() => NAMELESS,
        NamedBy::Hint | NamedBy::Glyph => NAMELESS,
        NamedBy::Caption => CAPTIONED + worded,
        NamedBy::Author if usability::is_vague(page, at) => VAGUE,
        NamedBy::Author => PLAIN + worded,
    }
}

/// A control's share of the preference among all of its sort on the page, and the best of the others.
fn share(page: &Snapshot, at: usize, wordings: &Wordings, picked: bool) -> (f32, Option<Candidate>) {
    let node = &page.nodes[at];
    let is_namesake = |other: usize| page.nodes[other].role == node.role && page.nodes[other].name == node.name;
    let has_twins = usability::of_control(page, at).is_some_and(|finding| finding.kind == Kind::Duplicate);
    // A namesake in another row, or a second link to the same place, confuses nobody.
    let competes = |&other: &usize| other != at && (has_twins || node.name.is_empty() || !is_namesake(other));
    let is_alike =
        |other: &Node| other.is_control() && other.is_reachable() && other.is_pressable() == node.is_pressable();
    let rivals: Vec<usize> = page.all(0, is_alike).filter(competes).collect();
    let score = |other: usize| match appeal(page, other, wordings) {
        own if picked && own > NAMELESS && is_namesake(other) => own + PICKED,
        own => own,
    };
    let none = if picked { HESITATING } else { GIVING_UP };
    let scores: Vec<f32> = [score(at), none].into_iter().chain(rivals.iter().map(|&other| score(other))).collect();
    let shares = preferences(&scores);
    let best = rivals.iter().zip(&shares[2..]).rev().max_by(|a, b| a.1.total_cmp(b.1));
    let rival =
        best.map(|(&other, &preference)| Candidate { label: label(page, other), preference, ..Candidate::default() });
    (shares[0], rival)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    /// For the page's first button.
    fn preference(source: &str) -> f32 {
        let page = sketch(source);
        let first = page.all(0, |node| node.role == "button").next().unwrap();
        share(&page, first, &vec![terms("book")], true).0
    }

    #[test]
    fn a_plainer_name_is_preferred_more() {
        let plainest_first = [
            "button \"Book\"\nbutton \"Help\"",
            "button \"Submit\"\nbutton \"Help\"",
            "button \"Book\"\nbutton \"Book\"",
            "button \"Go\"\nbutton \"Help\"",
            "button\nbutton \"Help\"",
        ];
        let preferences = plainest_first.map(preference);
        assert!(preferences.is_sorted_by(|a, b| a > b), "{preferences:?}");
    }

    #[test]
    fn a_namesake_in_another_row_is_no_rival() {
        assert!(preference("table\n  row: Loft\n    button \"Book\"\n  row: Cellar\n    button \"Book\"") > 0.9);
    }
}
