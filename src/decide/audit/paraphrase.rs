//! Whether what a check finds supports the claim, or only has its words.

use super::{
    Audit, Refusal, Rule, Ruling,
    coverage::{content, gives},
    evidence::Evidence,
};
use crate::{
    decide::{
        phrase::{list, opposed, terms},
        said::Form,
    },
    page::{Check, CheckContext, Expect, Node, Part, Snapshot, text, tone},
    project::suite::StepKind,
};

impl Audit<'_> {
    pub(super) fn bearing(&self, one: &Evidence, all: &[Evidence], facts: &CheckContext) -> Ruling {
        let page = facts.page;
        self.exact(one, page)?;
        self.no_echo(one, facts)?;
        self.of_its_kind(one, page)?;
        let used: Vec<String> = all.iter().flat_map(|one| one.all.clone()).collect();
        let record = match (&one.check.expect, &one.matches[..]) {
            (Expect::Count { .. } | Expect::Rows { .. } | Expect::Each { .. } | Expect::Sorted { .. }, _) => None,
            (_, &[at]) => {
                [at].into_iter().chain(page.ancestors(at)).find(|&at| page.nodes[at].is_record() && !page.is_chrome(at))
            }
            _ => None,
        };
        if let Some(rival) =
            record.filter(|_| all.len() == 1).and_then(|record| self.better_record(page, record, &used))
        {
            return Rule::Coverage.refuse(format!("the step's words fit {} better", page.label(rival)));
        }
        let is_quoted = self.said.items.iter().any(|item| item.form == Form::Quote && one.gives(item, page));
        if is_quoted {
            self.unasked_scope(one, facts).and_then(|()| self.is_told(one, facts))
        } else {
            self.paraphrase(one, all.len() == 1, facts)
        }
    }

    /// `is "Paid"` is not shown by "Paid late".
    fn exact(&self, one: &Evidence, page: &Snapshot) -> Ruling {
        let (Expect::Value { is: Some(value), .. }
        | Expect::Labelled { is: Some(value), .. }
        | Expect::Title { head: value }) = &one.check.expect
        else {
            return Ok(());
        };
        let (said, value) = (self.said, value.expand(self.memory).unwrap_or_default());
        let is_cut = |item: &&crate::decide::said::Item| {
            let is_equated = item.span.start > 0 && said.tokens[item.span.start - 1].is("is be equals equal exactly");
            item.form == Form::Quote
                && is_equated
                && gives(&value, item, page.notation())
                && !self.spells_out(&value)
                && text::amount(&item.text).is_none()
                && !value.contains('{')
        };
        said.items.iter().find(is_cut).map_or(Ok(()), |item| {
            Rule::Coverage.refuse(format!("the step says that it is {}, and no more", item.quoted()))
        })
    }

    /// What was typed, and is still in its field or repeated in a heading, has not thereby been saved or found.
    fn no_echo(&self, one: &Evidence, facts: &CheckContext) -> Ruling {
        let (said, page) = (self.said, facts.page);
        let is_typed = one
            .expected
            .iter()
            .any(|value| !value.is_empty() && facts.past.typed.iter().any(|typed| text::mentions(typed, value)));
        let is_field = |&at: &usize| page.nodes[at].is_editable();
        if !is_typed || one.nodes.is_empty() {
            return Ok(());
        }
        if one.nodes.iter().all(is_field) {
            let node = &page.nodes[one.nodes[0]];
            let is_named = [&node.name].into_iter().chain(&node.aliases).any(|name| {
                !name.is_empty()
                    && self.spells_out(text::bare(name))
                    && !facts.past.typed.iter().any(|typed| text::mentions(typed, name))
            });
            let is_posted = said.says("posted saved sent added published listed appears created submitted stored conversation timeline history among");
            let is_about_it = said.has("kind.field")
                || said.says("form value draft")
                || !is_posted && (is_named || self.alludes_to(&node.name) || !said.says("see sees shown displayed"));
            return Rule::Novelty.require(is_about_it || !said.is_english, || {
                "a field that still holds what was typed is no proof that the app took it".into()
            });
        }
        let is_in_a_record = |&at: &usize| page.nodes[at].is_record() || page.enclosing(at, Node::is_record).is_some();
        let is_unscoped = matches!(one.check.expect, Expect::Text { scope: None, .. });
        let repeats_the_search = |&at: &usize| {
            let line = text::fold(&page.line_from(at));
            page.enclosing(at, |node| node.role == "heading").is_some()
                || ["result", "search", "match"].iter().any(|word| line.contains(word))
        };
        let is_listing = said.says("listed among found results result");
        Rule::Novelty.require(
            !is_listing
                || !is_unscoped
                || one.nodes.iter().all(is_in_a_record)
                || !one.nodes.iter().any(repeats_the_search)
                    && !page.all(0, Node::is_record).any(|at| !page.is_chrome(at)),
            || "the page may only be repeating what was typed: check for a record that has it".into(),
        )
    }

    /// A step that says "checkbox" or "heading" is not about a button of that name.
    fn of_its_kind(&self, one: &Evidence, page: &Snapshot) -> Ruling {
        let said = self.said;
        for item in
            said.items.iter().filter(|item| !item.span.is_empty() && !self.is_a_place(item) && one.gives(item, page))
        {
            let nouns = [said.tokens.get(item.span.end), item.span.start.checked_sub(1).map(|at| &said.tokens[at])];
            let test: fn(&Node) -> bool = match nouns
                .into_iter()
                .flatten()
                .find(|noun| noun.is("checkbox button link heading") || noun.is("row") && said.items.len() == 1)
                .map(|noun| &*noun.low)
            {
                Some("checkbox") => Node::is_toggle,
                Some("row") if page.all(0, Node::is_record).next().is_some() => Node::is_record,
                Some("row") => continue,
                Some("button") => |node| node.is_pressable() || node.is_toggle(),
                Some("link") => Node::is_pressable,
                Some(_) if page.all(0, |node| node.role == "heading").next().is_some() => {
                    |node| matches!(&*node.role, "heading" | "columnheader")
                }
                _ => continue,
            };
            let is_it = |&at: &usize| {
                [at].into_iter()
                    .chain(page.ancestors(at))
                    .chain(page.within(at).take(200))
                    .any(|it| test(&page.nodes[it]))
            };
            let is_bare_text = matches!(one.check.expect, Expect::Text { scope: None, .. });
            Rule::Coverage.require(!is_bare_text && one.nodes.iter().all(is_it), || {
                format!(
                    "the step says what kind of thing {} is, and `{}` does not look for that kind",
                    item.quoted(),
                    one.check
                )
            })?;
        }
        Ok(())
    }

    /// A scope that the step does not give must not make a menu entry count, where the plain check would not hold.
    fn unasked_scope(&self, one: &Evidence, facts: &CheckContext) -> Ruling {
        let said = self.said;
        let (Expect::Text { head, scope: Some(_) }, [_]) = (&one.check.expect, &said.items[..]) else { return Ok(()) };
        let is_asked = said.clauses.iter().any(|clause| self.place(clause).is_some())
            || one.matches.iter().any(|&at| self.names_role(&facts.page.nodes[at].role));
        let plain = Check::from(Expect::Text { head: head.clone(), scope: None });
        let is_in_chrome = !one.nodes.is_empty() && one.nodes.iter().all(|&at| facts.page.is_chrome(at));
        Rule::Novelty
            .require(is_asked || !is_in_chrome || facts.verify(&plain).is_ok(), || "that text is only in a menu".into())
    }

    /// What one is told is news. Words that stood on the page before, as a later stage's name does, are not.
    fn is_told(&self, one: &Evidence, facts: &CheckContext) -> Ruling {
        let (Expect::Text { head, scope: None }, Some(before)) = (&one.check.expect, facts.past.before) else {
            return Ok(());
        };
        let is_standing = |page: &Snapshot, at: usize| {
            page.enclosing(at, |node| node.is_message() || node.is_error() || node.is_dialog()).is_none()
        };
        let stood = self.evidence(one.check, before).nodes.into_iter().any(|at| is_standing(before, at));
        if !stood || !self.said.says("told informed notified") || self.said.says("still again") || one.nodes.is_empty()
        {
            return Ok(());
        }
        let tighter = ["status", "alert", "dialog", "heading", "main"].into_iter().find_map(|role| {
            let tight = Check::from(Expect::Text { head: head.clone(), scope: Some(Part::of(role).into()) });
            let is_news =
                CheckContext { page: before, ..*facts }.verify(&tight).is_err() && facts.verify(&tight).is_ok();
            is_news.then(|| Box::new([one.check.clone(), tight]))
        });
        Err(Refusal {
            instead: tighter,
            ..Rule::Novelty
                .refusal("those words were on the page before the last action too: say where the new ones are")
        })
    }

    /// The page's words for a claim must be news, and must not be a promise, an offer, a complaint or the opposite.
    fn paraphrase(&self, one: &Evidence, is_alone: bool, facts: &CheckContext) -> Ruling {
        let (said, page, check) = (self.said, facts.page, one.check);
        let sentence = said.whole.lines().next().unwrap_or_default();
        let is_outcome = said.is_english
            && (tone::confirms(sentence) || said.says("told success successful"))
            && said.clauses.iter().all(|clause| clause.negated == Some(false));
        let is_presence = matches!(check.expect, Expect::Text { .. } | Expect::Shows { .. }) && one.states().is_empty();
        // Being signed in shows by the way out, and the reverse.
        let is_a_door = (said.has("intent.sign-in") || said.has("intent.sign-out"))
            && one.nodes.iter().all(|&at| page.nodes[at].is_control());
        if !is_presence || one.nodes.is_empty() || is_a_door {
            return Ok(());
        }
        let line = |at: usize| if page.nodes[at].is_text() { line_around(page, at) } else { page.shown(at) };
        let misleads = |at: usize| {
            let line = text::fold(&line(at));
            let has = |words: &str| {
                words.split(", ").any(|word| text::mentions(&line, word) && !text::mentions(sentence, word))
            };
            let is_request = line.starts_with("please ") && !said.says("asked prompted asks please must should");
            let is_offer = page.enclosing(at, Node::is_pressable).is_some_and(|control| {
                let first = content(&page.nodes[control].name).into_iter().next().unwrap_or_default();
                said.tokens
                    .iter()
                    .any(|token| token.stem == first && token.low.ends_with("ed") && !text::mentions(&line, &token.low))
            });
            let takes_away = list("destroying").is_in(&line)
                && !list("destroying").is_in(sentence)
                && !said.has("vanish")
                && !said.has("intent.delete");
            let is_denied = said.tokens.iter().filter(|token| token.low.ends_with("ed")).any(|intent| {
                text::occurrences(&line, &intent.low).iter().any(|span| text::is_negated(&line, span.start))
            });
            let is_short = line.split(' ').count() <= 16;
            is_short
                && (is_outcome
                    && (tone::is_progress(&line)
                        || has("will be, would be, if, once")
                        || is_request
                        || is_offer
                        || takes_away
                        || is_denied
                        || tone::complains(&line) && !tone::complains(sentence))
                    || opposed(&terms(sentence), &terms(&line))
                        && one
                            .expected
                            .iter()
                            .any(|words| !self.spells_out(words) && opposed(&terms(sentence), &terms(words))))
        };
        Rule::Polarity.require(!one.nodes.iter().all(|&at| misleads(at)), || {
            format!("\"{}\" does not say that this is so", text::shorten(&line(one.nodes[0]), 80))
        })?;
        let says_nothing = one.expected.is_empty()
            && check
                .expect
                .target()
                .is_some_and(|it| matches!(&*it.part.role, "status" | "alert") && it.part.marked.is_none());
        Rule::Sensitivity.require(!is_outcome || !says_nothing || !is_alone, || {
            "any message would do for that check, a complaint too: check its words".into()
        })?;
        let Some(before) = facts.past.before.filter(|_| is_alone && said.kind != StepKind::Context) else {
            return Ok(());
        };
        let was_there = CheckContext { page: before, past: Default::default(), ..*facts }.holds(&check.expect).is_ok()
            && facts.passing().next().is_none();
        let is_in_chrome = one.nodes.iter().all(|&at| page.is_chrome(at));
        let lasts = said.says("still remains remain stay stays unchanged again same")
            || list("modal").find(&said.tokens).is_some_and(|at| !said.tokens[at.start].is("should will must"));
        let is_named = said.items.iter().any(|item| one.gives(item, page))
            || one.nodes.iter().any(|&at| self.names_role(&page.nodes[at].role));
        Rule::Novelty.require(
            !was_there
                || lasts
                || is_named
                || !is_outcome
                    && (!is_in_chrome
                        || one.expected.iter().all(|words| self.alludes_to(words)) && before.path() == page.path())
                || is_outcome && text::mentions(sentence, "in") && !is_in_chrome,
            || format!("`{check}` held before the last action too, so it shows nothing of its result"),
        )
    }
}

fn line_around(page: &Snapshot, at: usize) -> String {
    let start = (0..=at).rev().find(|&run| page.nodes[run].is_text() && page.nodes[run].is(crate::page::Flag::Break));
    page.line_from(start.unwrap_or(at))
}
