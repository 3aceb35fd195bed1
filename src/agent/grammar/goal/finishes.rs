//! Finds the control that hands a form in.

use super::{
    forms::{Finish, Match},
    moves::weigh,
    scene::Scene,
};
use crate::{
    agent::{
        guard::{Guard, Risk},
        view::menus::unfolds,
    },
    decide::phrase::{Intent, best_kin, list, opposed, terms},
    page::{Flag, Node, text},
};

/// The fields that are to be submitted.
struct Draft {
    form: Option<usize>,
    last: usize,
    row: Option<usize>,
    /// How many of the buttons that may serve submit a form.
    submits: usize,
    /// Every value has a field by name or by shape, and none by guess.
    is_sure: bool,
}

impl Scene<'_> {
    pub fn finish_terms(&self, finish: Finish) -> Vec<String> {
        match finish {
            Finish::Press(at) => terms(&self.view.node(at).name),
            Finish::Enter => terms("enter"),
            Finish::Nothing | Finish::Later => Vec::new(),
        }
    }

    /// The ways to hand these fields in, best first.
    pub fn finishes(&self, matches: &[Match], guard: Guard) -> Vec<(Finish, f32)> {
        let (goal, page) = (self.goal, self.view.page);
        let Some(last) = matches.last().map(|one| one.slot) else { return Vec::new() };
        let buttons = self.buttons_for(matches);
        let draft = Draft {
            form: last.form,
            last: last.at,
            row: self.row_of(last.at),
            submits: buttons.iter().filter(|&&at| page.nodes[at].is(Flag::Submit)).count(),
            is_sure: matches.iter().all(|one| one.score >= 0.55),
        };
        let scored = buttons.iter().map(|&at| (Finish::Press(at), self.hands_in(at, &draft, guard)));
        let mut found: Vec<(Finish, f32)> = scored.filter(|pair| pair.1 > 0.3).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        if !found.is_empty() || draft.submits > 0 {
            return found;
        }
        let field = &page.nodes[last.at];
        let typed = matches.iter().any(|one| page.nodes[one.slot.at].is_editable());
        let is_a_line = field.is_editable() && !matches!(field.kind.as_str(), "textarea" | "editor");
        match goal.intent {
            Intent::Other if goal.verb_fit(&last.names.concat()) == 0.0 && last.kin(&goal.words) < 0.7 => Vec::new(),
            _ if is_a_line => vec![(Finish::Enter, 0.6)],
            intent if !typed || intent == Intent::Edit => vec![(Finish::Nothing, 0.5)],
            _ => Vec::new(),
        }
    }

    /// The buttons of these fields' form, or where there is none, those near them.
    fn buttons_for(&self, matches: &[Match]) -> Vec<usize> {
        let page = self.view.page;
        let (first, last) = (matches[0].slot, matches[matches.len() - 1].slot);
        let is_button = |node: &Node| {
            node.is_pressable()
                && node.is_reachable()
                && !unfolds(node)
                && !matches!(node.role.as_str(), "option" | "tab")
        };
        let belongs = |&at: &usize| {
            let row = self.row_of(at);
            let of_another_form = last.form.is_none() && self.view.form_of(at).is_some() && row.is_none();
            let of_another_row = row.is_some_and(|row| page.nodes[row].role != "item" || page.lines(row).len() > 3)
                && row.is_some_and(|row| !page.contains(row, last.at));
            !of_another_form && !of_another_row && !matches.iter().any(|one| page.contains(one.slot.at, at))
        };
        let typed = matches.iter().any(|one| page.nodes[one.slot.at].is_editable());
        let near = page.ancestors(page.common(first.at, last.at)).nth(if typed { 3 } else { 1 }).unwrap_or(0);
        // A dialog's buttons are often outside the form that it holds.
        let dialog = page.enclosing(last.at, Node::is_dialog);
        let within = |area: usize| page.all(area, is_button).filter(belongs).collect::<Vec<_>>();
        // A row with a Cancel button is a form of its own.
        let cancels = |&at: &usize| text::fold(&page.nodes[at].name) == "cancel";
        let editor = page.enclosing(first.at, |node| node.role == "row").filter(|&row| page.contains(row, last.at));
        let editor = editor.map(within).filter(|buttons| buttons.len() > 1 && buttons.iter().any(cancels));
        let own = editor.unwrap_or_else(|| within(last.form.unwrap_or(near)));
        let submits = own.iter().any(|&at| page.nodes[at].is(Flag::Submit));
        dialog.filter(|_| !submits).map_or(own, within)
    }

    fn hands_in(&self, at: usize, draft: &Draft, guard: Guard) -> f32 {
        let (goal, page, node) = (self.goal, self.view.page, self.view.node(at));
        let (name, explained) = self.best_name(&self.view, at);
        let commits = name.first().is_some_and(|first| list("commit").is(first));
        // "Save and add another" saves.
        let verb = goal.verb_fit(&name[..name.len().min(if commits { 1 } else { 2 })]);
        let submits = node.is(Flag::Submit);
        let leads_away = page.destination(at).is_some() || node.role == "link" && draft.submits > 0;
        let backs_out = name.first().is_some_and(|first| list("verb.dismiss").is(first) && !goal.verbs.contains(first));
        let declines = backs_out || opposed(&terms("save"), &name) && verb == 0.0 || opposed(&goal.verbs, &name);
        let loses = guard.label(page, at) >= Risk::Destructive && (verb == 0.0 || explained < 0.9);
        // "Add heading", in the toolbar of a form that has a button of its own.
        let is_a_tool = draft.submits > 0 && !submits && name.len() > 1 && explained < 0.9;
        let replaces =
            goal.intent == Intent::Edit && goal.verbs.iter().any(|verb| best_kin(verb, &terms("edit")) > 0.7);
        let makes_another = (replaces || goal.intent == Intent::Search)
            && name.first().is_some_and(|first| best_kin(first, &terms("create")) > 0.7);
        if leads_away || declines || loses || is_a_tool || makes_another {
            return 0.0;
        }
        // A button that only says "OK" does whatever the form is for, which must then be the action.
        let purpose = || [self.view.surroundings(at), self.topic.clone(), self.trail.said.clone()].concat();
        let fits_the_form = goal.intent != Intent::Other || draft.is_sure || goal.verb_fit(&purpose()) > 0.0;
        let names_the_thing = submits && goal.noun.as_ref().is_some_and(|noun| name == [noun.clone()]);
        let plain = if commits || names_the_thing { 0.7 } else { 0.45 * f32::from(submits && draft.submits == 1) };
        let by_meaning = (verb == 0.0 && !commits && submits).then(|| self.like(&goal.gist, &node.name));
        let by_meaning = by_meaning.filter(|&like| like > 0.35).unwrap_or(0.0);
        // "Save draft" says what its form is for.
        let is_for_another = name.iter().skip(1).any(|term| self.is_foreign(term));
        let trust = match () {
            () if fits_the_form => 1.0,
            () if is_for_another => 0.0,
            () => 0.6,
        };
        let base = (verb * (0.4 + 0.6 * explained)).max(plain * trust).max(by_meaning);
        let unasked = explained < 1.0 || !text::mentions(&goal.said, "another") && verb > 0.0;
        let goes_further = commits && text::mentions(&node.name.replace('&', "and"), "and") && unasked;
        let apart = page.ancestors(draft.last).take_while(|&outer| !page.contains(outer, at)).count();
        let standing = weigh(&[
            (submits, 0.15),
            (draft.submits > 0 && !submits, -0.2),
            (at > draft.last, 0.05),
            (draft.row.is_some() && self.row_of(at) == draft.row, 0.1),
            (goes_further, -0.2),
            (name.len() > 1, -0.05 * (name.len() as f32 - 1.0) * (1.0 - explained)),
            (draft.form.is_none(), -0.04 * apart as f32),
        ]);
        if base > 0.0 { base + standing } else { 0.0 }
    }
}
