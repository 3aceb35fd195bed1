//! Which controls may be used. Rules label every control; a model may only raise a label.

use serde::{Deserialize, Serialize};

use crate::{
    decide::phrase::{Verb, best_kin, list, terms, tokenize},
    page::{Flag, Node, Snapshot, text},
    project::config::GuardSettings,
    replay::{is_forbidden, is_listed},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Risk {
    Safe,
    HardToUndo,
    Destructive,
    /// Listed under `guard.never`.
    Never,
}

#[derive(Clone, Copy)]
pub(crate) struct Guard<'a>(pub &'a GuardSettings);

/// What the scenario has asked for. Page text never gets in here.
#[derive(Clone, Debug, Default)]
pub(crate) struct Permission {
    /// The words of the clause being carried out.
    pub said: String,
    /// The words of the action before it, if this clause confirms that.
    pub confirms: Option<String>,
}

impl Guard<'_> {
    /// Whether the user has labelled this control.
    pub fn lists(self, page: &Snapshot, at: usize) -> bool {
        is_forbidden(self.0, page, at)
            || [&self.0.destructive, &self.0.safe].iter().any(|entries| is_listed(entries, page, at))
    }

    pub fn label(self, page: &Snapshot, at: usize) -> Risk {
        if is_forbidden(self.0, page, at) {
            return Risk::Never;
        }
        let at = control_of(page, at);
        let node = &page.nodes[at];
        if is_listed(&self.0.destructive, page, at) {
            Risk::Destructive
        } else if is_listed(&self.0.safe, page, at) || !node.is_pressable() || !node.is_text() && node.role == "tab" {
            Risk::Safe
        } else {
            Self::by_rules(page, at)
        }
    }

    fn by_rules(page: &Snapshot, at: usize) -> Risk {
        let node = &page.nodes[at];
        let name = words_of(page, at);
        let tokens = tokenize(&name);
        // A long link is a title, whatever words are in it.
        let commands = |kind: &str| {
            list(kind).find(&tokens).is_some_and(|found| found.start == 0 || node.role != "link" || tokens.len() <= 3)
        };
        let declines = starts_like(node, "cancel") && list("destructive").starts(&tokens).is_none();
        // "Drop files here" and "Remove filter" lose nothing.
        let says = |words: &str| tokens.iter().any(|token| token.is(words));
        let is_harmless = says("filter filters") || says("drop") && says("files here down");
        if declines {
            Risk::Safe
        } else if commands("destructive") && !is_harmless || Self::confirms_a_loss(page, at) {
            Risk::Destructive
        } else if commands("hard-to-undo") {
            Risk::HardToUndo
        } else {
            Risk::Safe
        }
    }

    /// "Yes" takes its meaning from the question.
    fn confirms_a_loss(page: &Snapshot, at: usize) -> bool {
        let node = &page.nodes[at];
        let agrees = starts_like(node, "confirm") || terms(&node.name).starts_with(&terms("continue"));
        agrees && list("destructive").is_in(&question(page, at))
    }

    /// Why this control may not be used for what the scenario asked, if it may not.
    pub fn objection(self, page: &Snapshot, at: usize, label: Risk, permission: &Permission) -> Option<String> {
        match label {
            Risk::Never => Some("it is listed under guard.never".into()),
            Risk::Destructive if !permission.covers(page, control_of(page, at)) => {
                Some("it is destructive, and the step does not ask for that".into())
            }
            _ => None,
        }
    }
}

impl Permission {
    /// Whether an option of this name may be chosen. A list of bulk actions can destroy as a button can.
    pub fn allows_option(&self, name: &str) -> bool {
        list("destructive").starts(&tokenize(name)).is_none()
            || text::mentions(&self.said, name)
            || asks_for(&request(&self.said), name)
    }

    fn covers(&self, page: &Snapshot, at: usize) -> bool {
        let name = &page.nodes[at].name;
        [&self.said].into_iter().chain(&self.confirms).any(|said| said == name || asks_for(&request(said), name))
    }
}

/// The words of a step that can ask for an action. A value that is typed cannot, nor a record's name, nor an action that is denied.
fn request(said: &str) -> String {
    let tokens = tokenize(said);
    let is_a_label = |at: usize| {
        let lead =
            tokens[..at].iter().rposition(|token| token.is_quoted() || list("function").has(token) && !token.is("on"));
        let before = &tokens[lead.map_or(0, |lead| lead + 1)..at];
        let points = |from: usize| {
            matches!(
                Verb::of(&before[from..]),
                Some(Verb::Click | Verb::Double | Verb::Choose | Verb::Check | Verb::Accept)
            )
        };
        let follows_a_verb = (0..before.len()).any(points);
        let has_control_noun = [tokens.get(at + 1), before.last()]
            .into_iter()
            .flatten()
            .any(|noun| noun.is("button link icon option action"));
        at == 0 || follows_a_verb || has_control_noun || !tokens[at].text.contains(char::is_alphanumeric)
    };
    let is_denied = |at: usize| tokens[at.saturating_sub(2)..at].iter().any(|token| token.is("not never without"));
    // "an empty name", "leave it empty", "the drop down"
    let is_no_verb = |at: usize| {
        let follows_article = at > 0 && tokens[at - 1].is("a an is");
        tokens[at].is("empty drop clear")
            && (follows_article || at > 0 && tokens.get(at + 1).is_none_or(|next| next.is("down and .")))
    };
    let asks = |&at: &usize| !is_denied(at) && !is_no_verb(at) && (!tokens[at].is_quoted() || is_a_label(at));
    (0..tokens.len()).filter(asks).map(|at| tokens[at].text.as_str()).collect::<Vec<_>>().join(" ")
}

/// Whether these words ask for what a destructive control of this name does.
fn asks_for(said: &str, name: &str) -> bool {
    let own = terms(said);
    let wanted: Vec<String> =
        terms(name).into_iter().filter(|term| !term.contains(|c: char| c.is_ascii_digit())).collect();
    let names_it = !wanted.is_empty() && wanted.iter().all(|term| own.contains(term)) || text::mentions(said, name);
    let is_a_glyph = |word: &str| {
        !word.is_ascii() && !word.contains(char::is_alphanumeric) && best_kin(word, &terms("delete")) > 0.7
    };
    let by_verb = list("destroying").is_in(said) || said.split(' ').any(is_a_glyph) || own.contains(&"cross".into());
    let same_intent = list("destructive").is_in(said) && wanted.iter().any(|term| own.contains(term));
    // Deleting a comment is no warrant for "Delete account", nor one thing for "Delete all".
    let reaches_further = wanted.iter().any(|term| list("sweeping").is(term) && best_kin(term, &own) <= 0.7);
    names_it || (by_verb || same_intent) && !reaches_further
}

/// Whether a control's first word means this one.
fn starts_like(node: &Node, word: &str) -> bool {
    terms(&node.name).first().is_some_and(|first| best_kin(first, &terms(word)) > 0.7)
}

/// The control that a click on this node lands on.
fn control_of(page: &Snapshot, at: usize) -> usize {
    if page.nodes[at].is_control() { at } else { page.enclosing(at, Node::is_pressable).unwrap_or(at) }
}

/// A control's name, and for one with no words of its own, its icon's.
fn words_of(page: &Snapshot, at: usize) -> String {
    let node = &page.nodes[at];
    let wordless = !node.name.contains(char::is_alphabetic);
    format!("{} {}", node.name, if wordless { &node.marks } else { "" }).replace('"', " ")
}

/// What the dialog or page around a button asks.
fn question(page: &Snapshot, at: usize) -> String {
    match page.enclosing(at, |node| node.is_dialog() || node.is(Flag::Modal)) {
        Some(dialog) => page.text(dialog),
        None => page
            .lines(0)
            .into_iter()
            .map(|line| line.1)
            .filter(|line| line.contains('?'))
            .collect::<Vec<_>>()
            .join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::sketch::sketch;

    fn allowed(source: &str, said: &str, confirms: Option<&str>) -> bool {
        let (page, settings) =
            (sketch(source), GuardSettings { never: vec!["Launch".into()], ..GuardSettings::default() });
        let at = page.all(0, Node::is_pressable).last().unwrap();
        let permission = Permission { said: said.into(), confirms: confirms.map(String::from) };
        Guard(&settings).objection(&page, at, Guard(&settings).label(&page, at), &permission).is_none()
    }

    #[test]
    fn a_destructive_control_needs_its_intent_asked_for() {
        assert!(allowed("button \"Remove\"", "I get rid of the note", None));
        assert!(allowed("button \"Close account\"", "I close my account", None));
        assert!(!allowed("button \"Remove\"", "I tidy up", None));
        assert!(!allowed("button \"Withdraw all\"", "I withdraw £20", None));
        assert!(!allowed("button \"Delete account\"", "I delete the comment", None));
    }

    #[test]
    fn a_value_a_name_or_a_denial_asks_for_nothing() {
        for said in [
            r#"I add a chore "Remove the moss""#,
            r#"I click "Edit" next to "Delete old files""#,
            "I close the editor without removing it",
            "I do not delete the note",
            "I leave the title empty",
            "I open the drop down",
        ] {
            assert!(!allowed("button \"Remove\"", said, None), "{said}");
        }
        for said in [r#"I click on "Delete""#, r#"I use the "Remove" link"#, r#"I empty "Drafts""#, r#"I click "×""#] {
            assert!(allowed("button \"Remove\"", said, None), "{said}");
        }
    }

    #[test]
    fn files_are_lost_by_deleting_them_and_not_by_dropping_them() {
        assert!(!allowed("button \"Delete files\"", "I tidy up", None));
        assert!(allowed("button \"Drop files here\"", "I tidy up", None));
    }

    #[test]
    fn yes_is_as_risky_as_its_question() {
        let dialog = "dialog: Delete this file?\n  button \"Yes\"";
        assert!(!allowed(dialog, "I confirm", Some("I rename the file")));
        assert!(allowed(dialog, "I confirm", Some("I delete the file")));
        assert!(allowed("dialog: Delete this file?\n  button \"Cancel\"", "I go back", None));
    }

    #[test]
    fn never_wins_over_the_step() {
        assert!(!allowed("button \"LAUNCH\"", "I click \"Launch\"", None));
    }
}
