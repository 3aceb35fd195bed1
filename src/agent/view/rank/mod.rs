//! The one scoring function by which controls are ranked against a step's words.

mod features;
pub(crate) mod name;
mod position;
mod role;

use std::collections::HashSet;

pub(crate) use features::{FAINT, Features};
pub(crate) use name::Wanted;
pub(crate) use name::{fit, label_fit};
pub(crate) use role::Want;

use super::{landmarks, neighbours, place};
use crate::{
    agent::View,
    decide::phrase::{Description, Phrase, Reading, Relation, spell},
    page::{Node, Target, text},
};

/// The least fit of a name at which rules alone will act.
pub(crate) const SURE: f32 = 0.6;
/// Scores closer than this are a tie.
pub(crate) const TIE: f32 = 0.015;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scored {
    pub at: usize,
    pub features: Features,
    /// The scope that the step names.
    pub scope: Option<Target>,
    /// The whole target, where the step gives a position or a selector.
    pub target: Option<Target>,
    /// Which of the descriptions it answers.
    pub reading: usize,
}

impl Scored {
    pub fn score(&self) -> f32 {
        self.features.score()
    }

    pub fn is_sure(&self) -> bool {
        self.features.name >= SURE && self.features.place > -1.0
    }
}

/// Every node that could serve, best first, by the best reading of any of the descriptions.
pub(crate) fn rank(view: &View, descriptions: &[Description], want: Want) -> Vec<Scored> {
    let mut all: Vec<Scored> = Vec::new();
    for (index, description) in descriptions.iter().enumerate() {
        let scored = description.readings().into_iter().flat_map(|reading| rank_reading(view, &reading, want));
        all.extend(scored.map(|scored| Scored { reading: index, ..scored }));
    }
    best_first(&mut all);
    let mut seen = HashSet::new();
    all.retain(|scored| seen.insert(scored.at));
    all
}

/// The best candidate, unless it is unsure (no rivals) or tied (its rivals).
pub(crate) fn clear_winner<'s>(view: &View, ranked: &'s [Scored]) -> Result<&'s Scored, Vec<usize>> {
    let best = ranked.first().filter(|best| best.is_sure()).ok_or_else(Vec::new)?;
    let is_the_same = |other: usize| view.are_one(best.at, other);
    let is_tied = |other: &&Scored| best.score() - other.score() < TIE || are_twins(view, best, other);
    let rivals = ranked[1..].iter().filter(|other| other.is_sure() && !is_the_same(other.at));
    let tied: Vec<usize> = rivals.filter(is_tied).map(|other| other.at).collect();
    if tied.is_empty() { Ok(best) } else { Err([vec![best.at], tied].concat()) }
}

/// Whether they are in two records that the step cannot tell apart. Lying in front, or having the shorter name,
/// does not choose between those.
fn are_twins(view: &View, best: &Scored, other: &Scored) -> bool {
    let (ours, theirs) = (best.features, other.features);
    let both_say_more = ours.name < 0.85
        && view.node(best.at).role == view.node(other.at).role
        && neighbours::datum(view, best.at).is_some();
    let fit_alike = ours.name == theirs.name || both_say_more && ours.name - theirs.name < 0.1;
    let lie_alike = (ours.place, ours.around, ours.fresh) == (theirs.place, theirs.around, theirs.fresh);
    let is_only_an_icon = theirs.legible < ours.legible;
    view.page.separated(best.at, other.at) && fit_alike && lie_alike && !is_only_an_icon && ours.at_hand < 1.0
}

fn rank_reading(view: &View, reading: &Reading, want: Want) -> Vec<Scored> {
    if let Some(scored) = position::named_by_ordinal(view, reading, want) {
        return scored;
    }
    let wanted = Wanted::new(reading);
    let score = |at| Some(Scored { at, features: features::features(view, &wanted, at, want)?, ..Scored::default() });
    let mut scored: Vec<Scored> = (1..view.page.nodes.len()).filter_map(score).collect();
    let row = name_by_row(view, &mut scored, &reading.head, want);
    for (relation, place) in row.iter().chain(&reading.places).rev() {
        narrow(view, &mut scored, *relation, place);
    }
    match reading.head.position {
        Some(position) => position::at_position(view, &scored, &wanted, position).into_iter().collect(),
        None => scored,
    }
}

/// In `the "Tea" checkbox`, perhaps only the row says "Tea". Then every checkbox contends, and this is the place.
fn name_by_row(view: &View, scored: &mut [Scored], head: &Phrase, want: Want) -> Option<(Relation, Phrase)> {
    let kinds = || head.kinds.iter().filter(|kind| kind.is_control());
    let names_a_kind = want == Want::Toggle || kinds().next().is_some();
    if scored.iter().any(Scored::is_sure) || !names_a_kind || !head.is_particular() || head.position.is_some() {
        return None;
    }
    let is_of_kind =
        |node: &Node| if want == Want::Toggle { node.is_toggle() } else { kinds().any(|&kind| node.is_a(kind)) };
    let label = head.quoted.first().cloned().unwrap_or_else(|| spell(&head.words));
    let is_captioned = |at: usize| view.page.neighbours(at).iter().any(|words| text::mentions(words, &label));
    let contends = |at: usize| match view.node(at) {
        node if !is_of_kind(node) => false,
        node if landmarks::record_around(view, at).is_some() => node.name.is_empty() || node.is_toggle(),
        node => (node.name.is_empty() || node.is_toggle() && !node.has_own_label()) && is_captioned(at),
    };
    for one in scored.iter_mut().filter(|one| contends(one.at)) {
        (one.features.name, one.features.place) = (SURE + 0.05, 0.0);
    }
    Some((Relation::Near, Phrase { kinds: Vec::new(), noun: Vec::new(), ..head.clone() }))
}

/// Marks the candidates by whether they are at a place that the step names.
fn narrow(view: &View, scored: &mut [Scored], relation: Relation, place: &Phrase) {
    let sure = || scored.iter().filter(|one| one.is_sure());
    let best = sure().map(|one| one.features.name).fold(0.0, f32::max);
    let contenders: Vec<usize> = sure().filter(|one| one.features.name >= best - 0.3).map(|one| one.at).collect();
    let placed = place::place(view, relation, place, &contenders);
    let binds = !placed.is_empty() || place::is_binding(view, relation, place, &contenders);
    for one in scored.iter_mut().filter(|one| one.features.place > -1.0) {
        match placed.iter().find(|placed| placed.at == one.at) {
            Some(placed) => {
                let scope = placed.scope.clone().map(|scope| scope.inside(one.scope.as_ref()));
                (one.features.place, one.scope) = (1.0, scope.or(one.scope.take()));
            }
            None => one.features.place = if binds { -1.0 } else { -0.6 },
        }
    }
}

pub(crate) fn best_first(scored: &mut [Scored]) {
    scored.sort_by(|a, b| b.is_sure().cmp(&a.is_sure()).then(b.score().total_cmp(&a.score())));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        agent::Context,
        page::{Memory, sketch::sketch},
    };

    fn pick(source: &str, words: &str, want: Want) -> Option<String> {
        let (page, memory) = (sketch(source), Memory::default());
        let context = Context { said: words.into(), ..Context::default() };
        let view = View::new(&page, &context, &memory);
        let ranked = rank(&view, &[Description::of(words)], want);
        let best = clear_winner(&view, &ranked).ok()?;
        best.target.clone().or_else(|| view.target(best.at, best.scope.as_ref())).map(|target| target.to_string())
    }

    const ROWS: &str = "table\n  row\n    cell: Tea\n    cell: Green\n    checkbox\n    button \"Edit\"\n  row\n    cell: Tea\n    cell: Black\n    checkbox\n    button \"Edit\"\n  row\n    cell: Jam\n    cell: Red";

    #[test]
    fn the_noun_tells_a_button_from_a_link_of_the_same_name() {
        let page = "link \"Join\" -> /join\nbutton \"Join\"";
        assert_eq!(pick(page, "the Join link", Want::Press).unwrap(), r#"link "Join""#);
        assert_eq!(pick(page, "the \"join\" button", Want::Press).unwrap(), r#"button "Join""#);
    }

    #[test]
    fn a_row_is_found_by_all_that_the_step_says_of_it() {
        assert_eq!(
            pick(ROWS, r#"Edit in the row for the black "Tea""#, Want::Press).unwrap(),
            r#"button "Edit" in row "Tea" "Black""#
        );
        assert_eq!(pick(ROWS, r#"the box next to "Green""#, Want::Toggle).unwrap(), r#"checkbox in row "Green""#);
        assert_eq!(pick(ROWS, "the second Edit button", Want::Press).unwrap(), r#"button "Edit" number 2"#);
    }

    #[test]
    fn nothing_is_picked_for_a_row_that_is_doubled_missing_or_without_the_control() {
        for words in [r#"Edit in the "Tea" row"#, r#"Edit next to "Milk""#, r#"Edit for "Jam""#, "Edit"] {
            assert_eq!(pick(ROWS, words, Want::Press), None, "{words}");
        }
    }

    #[test]
    fn an_icon_goes_by_its_picture_and_gives_way_to_a_written_name() {
        let icon = "link \"Alter this record\" .icon fa pencil small -> /1";
        assert!(pick(&format!("{icon}: "), "the pencil", Want::Press).is_some());
        let twins = "item\n  link \"Edit\" .whole -> /all\nitem\n  link \"Edit\" -> /one: ";
        assert!(pick(twins, "\"Edit\"", Want::Press).is_some());
    }

    #[test]
    fn a_form_may_have_its_save_button_twice() {
        let form = "form\n  generic .top\n    button \"Save\" [submit]\n  generic .foot\n    button \"Save\" [submit]";
        assert_eq!(pick(form, "Save", Want::Press).unwrap(), r#"button "Save" in generic marked "top""#);
        assert_eq!(pick(&form.replace("Save", "Approve"), "Approve", Want::Press), None);
        assert_eq!(pick(&form.replace("  generic .foot", "form .foot"), "Save", Want::Press), None);
    }

    #[test]
    fn a_link_in_a_menu_is_a_tab_before_one_in_the_content() {
        let page = "navigation\n  link \"Search\" -> /all\nmain\n  link \"Search\" -> /one";
        assert_eq!(pick(page, "the Search tab", Want::Press).unwrap(), r#"link "Search" in navigation"#);
    }

    #[test]
    fn synonyms_serve_for_words_but_not_for_a_quoted_label() {
        assert!(pick("button \"Sign out\"", "log out", Want::Press).is_some());
        assert_eq!(pick("button \"Sign out\"", "\"Log out\"", Want::Press), None);
        assert_eq!(pick("button \"Sign out\"", "sign in", Want::Press), None);
    }
}
