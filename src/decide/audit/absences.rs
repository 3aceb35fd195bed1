//! An absence may look more widely than its claim, and never less.

use super::{Audit, Rule, Ruling, coverage::resembles, evidence::Evidence};
use crate::page::{Check, CheckContext, Expect, Node, Part, Past, Snapshot, Target, text};

/// The word lists that can name each role.
const KINDS: [(&str, &str); 16] = [
    ("kind.button", "button"),
    ("kind.link", "link"),
    ("kind.field", "textbox searchbox spinbutton combobox"),
    ("kind.toggle", "checkbox radio switch"),
    ("kind.select", "combobox listbox menu"),
    ("kind.option", "option menuitem"),
    ("kind.tab", "tab tabpanel"),
    ("kind.heading", "heading"),
    ("kind.image", "img"),
    ("kind.dialog", "dialog alertdialog"),
    ("kind.message", "status alert error"),
    ("kind.error", "error alert"),
    ("kind.side", "complementary navigation"),
    ("kind.top", "banner navigation"),
    ("kind.navigation", "navigation menu menuitem"),
    ("kind.footer", "contentinfo"),
];

impl Audit<'_> {
    /// Whether the step has a word for this role.
    pub(super) fn names_role(&self, role: &str) -> bool {
        KINDS.iter().any(|(kind, roles)| roles.split(' ').any(|own| own == role) && self.said.has(kind))
            || self.said.says(role.trim_end_matches("header"))
    }

    pub(super) fn absence(&self, one: &Evidence, facts: &CheckContext) -> Ruling {
        let (check, page, said) = (one.check, facts.page, self.said);
        let was_false = |page: &Snapshot| {
            let then = CheckContext { page, past: Past::default(), ..*facts };
            then.verify(&Check { anchor: None, ..check.clone() }).is_err_and(|unmet| unmet.differs)
        };
        // One that fails now, or would have failed earlier, has shown that it can.
        let fails_now = was_false(page);
        let has_failed = fails_now || self.history.iter().any(|page| was_false(page));
        let is_known = |words: &String| {
            self.spells_out(words)
                || self.scenario_has(words)
                || said.items.iter().any(|item| resembles(words, &item.text) && !text::mentions(words, &item.text))
        };
        let is_lengthened =
            |words: &String| !self.spells_out(words) && said.items.iter().any(|item| text::mentions(words, &item.text));
        let may_guess = said.items.is_empty() && said.has("intent.sign-in")
            || said.items.is_empty()
                && one.expected.iter().any(|words| {
                    self.alludes_to(words) || self.history.iter().any(|page| super::coverage::is_on(page, words))
                });
        let is_free = |words: &&String| {
            !words.is_empty() && (is_lengthened(words) || !is_known(words) && !has_failed && !may_guess)
        };
        if let Some(words) = one.expected.iter().find(is_free) {
            return Rule::Sensitivity
                .refuse(format!("the step does not speak of \"{words}\", so its absence shows nothing"));
        }
        let Some(target) = check.expect.target().filter(|_| check.expect.is_absence() && !fails_now) else {
            return Ok(());
        };
        let is_text = matches!(check.expect, Expect::NoText { .. });
        let gives_a_place = said.clauses.iter().any(|clause| self.place(clause).is_some())
            || said.items.iter().any(|item| self.is_a_place(item));
        // `But "Emma" is not` goes on from the claim before it.
        let is_of_a_list = self.is_about_a_list()
            || self.earlier.last().is_some_and(|last| {
                said.tokens.last().is_some_and(|it| it.is("not either there"))
                    && Audit { said: last, ..*self }.is_about_a_list()
            });
        let is_narrowed_by_step =
            gives_a_place || is_of_a_list || KINDS.iter().any(|kind| said.has(kind.0)) || !said.is_english;
        let is_seen_elsewhere =
            one.expected.iter().any(|words| !words.is_empty() && text::mentions(&page.text(0), words));
        let only_sees =
            said.says("see sees shown displayed visible appear appears show shows seen") && !said.items.is_empty();
        Rule::Coverage.require(
            is_narrowed_by_step
                || !only_sees
                || !is_seen_elsewhere
                    && (has_failed || !is_text && target.scopes.is_empty() && target.part.role == "any"),
            || format!("the step gives no place or kind, and `{check}` looks only at some: use `text` with `not`"),
        )?;
        let scopes = if is_text { target.parts().collect::<Vec<_>>() } else { target.scopes.iter().collect() };
        for scope in scopes.into_iter().filter(|_| !has_failed || is_seen_elsewhere) {
            Rule::Coverage.require(self.warrants(scope, target, is_of_a_list, page), || {
                format!("the step does not say to look only in {scope}")
            })?;
        }
        if is_text || has_failed {
            return Ok(());
        }
        let role = &*target.part.role;
        let has_role = |page: &Snapshot| (0..page.nodes.len()).any(|at| page.has_role(at, role));
        let is_about_a_control =
            said.items.len() == 1 && ["button", "link", "heading", "tab"].iter().any(|kind| said.says(kind));
        let is_fit = match role {
            _ if target.part.is_record() && is_about_a_control => false,
            "any" | "control" | "record" | "css" => {
                role != "control" || !is_of_a_list || is_about_a_control || said.says("button link")
            }
            _ if target.part.is_record() => {
                has_role(page)
                    || self.history.iter().any(|page| has_role(page))
                    || !page.all(0, Node::is_record).any(|at| !page.is_chrome(at))
            }
            _ if self.names_role(role) => true,
            // "I cannot delete it" may mean a button or a link, so the page must have neither.
            "button" | "link" | "menuitem" | "textbox" => {
                !KINDS[..9].iter().any(|kind| said.has(kind.0)) && !is_of_a_list
            }
            _ => !said.is_english,
        };
        let is_namesake = |node: &Node| {
            node.is_control() && one.expected.iter().any(|words| text::fold(words) == text::fold(&node.name))
        };
        let has_namesake = !self.names_role(role)
            && !target.part.is_record()
            && target.scopes.is_empty()
            && page.all(0, is_namesake).next().is_some();
        let unasked = target
            .part
            .marked
            .iter()
            .cloned()
            .chain(self.spellings(target.part.near.iter().chain(&target.part.under)))
            .any(|words| !self.alludes_to(&words));
        let is_filtered = unasked
            || target.part.position.is_some()
                && said.tokens.iter().all(|it| it.ordinal().is_none() && !it.is("last more"));
        Rule::Coverage.require(is_fit && !has_namesake && !is_filtered, || {
            format!("`{check}` looks for another kind of thing than the step does: try the role `control`, `record` or `any`")
        })
    }

    /// Whether the step's words can mean this scope.
    fn warrants(&self, scope: &Part, whole: &Target, is_of_a_list: bool, page: &Snapshot) -> bool {
        let words = self.target_words(&scope.clone().into());
        let is_named = words.iter().any(|words| {
            self.alludes_to(words)
                || self.scenario_has(words)
                || self.said.items.iter().any(|item| resembles(words, &item.text))
        });
        let from = whole.parts().position(|part| std::ptr::eq(part, scope)).unwrap_or(0);
        let outer = Target { part: scope.clone(), scopes: whole.parts().skip(from + 1).cloned().collect() };
        let found = crate::page::Finder::visible(page, self.memory).all(&outer).unwrap_or_default();
        let holds_the_list = |&at: &usize| {
            !page.is_chrome(at)
                && (page.all(at, Node::is_record).next().is_some()
                    || !page.all(0, Node::is_record).any(|it| !page.is_chrome(it)))
        };
        let place = self.said.clauses.iter().find_map(|clause| self.place(clause));
        let regions = place.clone().map(|place| self.regions(&self.said.tokens[place], page)).unwrap_or_default();
        let holds_the_place = |&at: &usize| {
            regions.iter().any(|&region| page.contains(at, region))
                || place.is_some() && regions.is_empty() && !page.is_chrome(at)
        };
        let is_one_of_many = scope.is_record() && !words.is_empty();
        is_named
            || !is_one_of_many
                && (words.is_empty() && self.names_role(&scope.role)
                    || scope.role == "main"
                    || found.iter().any(holds_the_place)
                    || is_of_a_list && found.iter().any(holds_the_list))
            || !self.said.is_english
    }
}
