//! Whether a check looks where the claim says: beside its label, in its row, in its part of the page.

use std::ops::Range;

use super::{
    Audit, Refusal, Rule, Ruling,
    coverage::{content, gives, resembles},
    evidence::Evidence,
};
use crate::{
    decide::{
        phrase::{Token, list, spell},
        said::{Clause, Form, Item},
    },
    page::{Expect, Node, Pattern, Snapshot, Template, text},
};

/// The words for parts of a page, and the roles and classes by which those are known.
const REGIONS: [(&str, &str, &str); 5] = [
    ("kind.side", "complementary", "sidebar aside drawer side"),
    ("kind.dialog", "dialog alertdialog", "modal dialog popup"),
    ("kind.footer", "contentinfo", "footer tfoot"),
    ("kind.top", "banner navigation toolbar menubar", "header navbar topbar masthead"),
    ("kind.navigation", "navigation menu menubar", "nav menu navbar breadcrumb breadcrumbs"),
];

impl Audit<'_> {
    /// Whether an item says where, as in `in the "Cart"`.
    pub(super) fn is_a_place(&self, item: &Item) -> bool {
        let before = self.said.tokens[..item.span.start].iter().rev().find(|token| !list("article").has(token));
        before.is_some_and(|word| word.is("in on under inside within of from for")) && !item.span.is_empty()
    }

    /// Whether an item names the page that is open.
    pub(super) fn is_here(&self, item: &Item, page: &Snapshot) -> bool {
        page.titles().any(|name| gives(name, item, page.notation()))
    }

    /// The unquoted words of a place in a clause: "the footer" of `I see "X" in the footer`.
    pub(super) fn place(&self, clause: &Clause) -> Option<Range<usize>> {
        let (said, tokens) = (self.said, &self.said.tokens);
        // A place at the end of a list of items is that of them all.
        let is_bare = |later: &&Clause| {
            later.span.clone().take(1).all(|at| said.item_at(at).is_some())
                && !said.has_in(later.span.clone(), "auxiliary")
        };
        let end = said
            .clauses
            .iter()
            .filter(|it| it.span.start > clause.span.start)
            .take_while(is_bare)
            .last()
            .unwrap_or(clause)
            .span
            .end;
        (clause.span.start..end).find_map(|at| {
            let has_lead = tokens[at].is("in inside within on under among") && tokens.get(at + 1).is_some_and(|next| list("article").has(next) && !next.is("a an any this that"));
            let length = (at + 2..end).take_while(|&word| said.item_at(word).is_none() && !tokens[word].is_grammar() && !list("display").has(&tokens[word]) || tokens[word].is("list")).count();
            let words = tokens.get(at + 2..at + 2 + length).filter(|_| has_lead && length > 0)?;
            let is_anywhere = "page screen site website app application browser window url address order end way meantime tab view state file download clipboard response";
            (!words.iter().any(|word| word.is(is_anywhere))).then_some(at + 2..at + 2 + length)
        })
    }

    /// Whether a claim is about what a list holds.
    pub(super) fn is_about_a_list(&self) -> bool {
        let said = self.said;
        said.says("listed lists among them") || said.has("kind.collection") || said.has("kind.record")
    }

    /// `own` are the checks that have one of the clause's items.
    pub(super) fn placed(&self, clause: &Clause, own: &[&Evidence], page: &Snapshot) -> Ruling {
        if clause.negated == Some(true) {
            return Ok(());
        }
        let own: Vec<&Evidence> = own.iter().copied().filter(|one| !one.check.denies()).collect();
        let has_position = |one: &&Evidence| {
            one.check.expect.target().is_some_and(|target| target.parts().any(|part| part.position.is_some()))
        };
        if !self.said.says("before after above below") || !own.iter().all(has_position) {
            self.tied(clause, &own, page)?;
        }
        self.attributed(clause, &own, page)?;
        for one in &own {
            self.labelled(clause, one, page)?;
            if let Some(place) = self.place(clause) {
                self.inside(&self.said.tokens[place], one, page)?;
            }
        }
        Ok(())
    }

    /// A value and its row or label must be in one check, or in checks that share something.
    fn tied(&self, clause: &Clause, own: &[&Evidence], page: &Snapshot) -> Ruling {
        let said = self.said;
        let mut groups: Vec<Vec<&Item>> = vec![said.items_of(clause).filter(|item| !item.span.is_empty()).collect()];
        let row = |r: usize| {
            said.items_of(clause).filter(|item| matches!(item.form, Form::Cell(own, _) if own == r)).collect()
        };
        groups.extend((1..said.table.len()).map(row));
        for mut items in groups {
            items.retain(|item| own.iter().any(|one| one.gives(item, page)));
            let holds_values = |item: &Item| {
                let name = Pattern::Exact(text::fold(&item.text));
                let is_piece = |at: usize| {
                    page.has_role(at, "record")
                        && !page.is_chrome(at)
                        && page.pieces(at).iter().any(|piece| name.equals(piece))
                };
                let noun = said.tokens.get(item.span.end);
                let is_marked = noun.is_some_and(|noun| {
                    ["kind.record", "kind.field", "kind.area", "kind.cell"].iter().any(|kind| list(kind).has(noun))
                        && !noun.is("page screen view")
                });
                let is_copula = noun.is_some_and(|noun| noun.is("is should has shows reads"));
                !self.is_here(item, page)
                    && (is_marked
                        || page.all(0, Node::is_record).any(is_piece)
                        || is_copula && !page.labelled(0, &name).is_empty())
            };
            let Some(anchor) = items.iter().copied().find(|item| items.len() > 1 && holds_values(item)) else {
                continue;
            };
            let mut reached = vec![anchor];
            while let Some(next) = items.iter().copied().find(|item| {
                !reached.contains(item)
                    && own.iter().any(|one| one.gives(item, page) && reached.iter().any(|other| one.gives(other, page)))
            }) {
                reached.push(next);
            }
            if let Some(loose) = items.iter().find(|item| !reached.contains(item) && !self.is_here(item, page)) {
                return Rule::Coverage.refuse(format!(
                    "{} and {} go together, so one check must have both",
                    anchor.quoted(),
                    loose.quoted()
                ));
            }
        }
        Ok(())
    }

    /// Where the words next to a value are a label on the page, the check must read that label.
    fn labelled(&self, clause: &Clause, one: &Evidence, page: &Snapshot) -> Ruling {
        let (said, tokens) = (self.said, &self.said.tokens);
        let is_value =
            |item: &&Item| !item.span.is_empty() && one.expected.iter().any(|text| gives(text, item, page.notation()));
        for item in said.items_of(clause).filter(is_value) {
            let is_link = |at: &usize| {
                let token = &tokens[*at];
                token.is("is are be should of : = equals reads shows contains holds says still now exactly field box column input")
            };
            let end = (clause.span.start..item.span.start)
                .rev()
                .take_while(is_link)
                .last()
                .filter(|&end| end < item.span.start);
            let before = end.into_iter().flat_map(|end| {
                (1..=3).rev().filter_map(move |n| {
                    end.checked_sub(n).filter(|&from| from >= clause.span.start).map(|from| from..end)
                })
            });
            let from = tokens
                .get(item.span.end..item.span.end + 2)
                .filter(|next| next[0].is("as in for") && list("article").has(&next[1]))
                .map(|_| item.span.end + 2);
            let after = from
                .into_iter()
                .flat_map(|from| (1..=3).rev().map(move |n| from..from + n))
                .filter(|span| span.end <= clause.span.end);
            for words in before
                .chain(after)
                .map(|span| &tokens[span])
                .filter(|words| words.iter().all(|word| word.is_word() && !word.is_grammar()))
            {
                let label = spell(words);
                let name = Pattern::Exact(text::fold(&label));
                let is_field =
                    page.all(0, |node| node.is_field() && name.equals(text::bare(&node.name))).next().is_some();
                let is_column =
                    page.all(0, |node| node.role == "columnheader" && name.equals(&node.name)).next().is_some();
                let is_generic = ["kind.message", "kind.heading", "kind.error", "kind.collection"]
                    .iter()
                    .any(|kind| list(kind).is(&label));
                let is_heading = page.all(0, |node| node.role == "heading" && name.equals(&node.name)).next().is_some();
                if is_generic
                    || !is_field && !is_column && is_heading
                    || !is_field && !is_column && page.labelled(0, &name).iter().all(|found| found.1.len() > 60)
                {
                    continue;
                }
                let is_read = one.all.iter().any(|text| resembles(text, &label) || text::mentions(text, &label))
                    || one
                        .matches
                        .iter()
                        .any(|&at| page.nodes[at].aliases.iter().any(|alias| resembles(alias, &label)));
                let tighter = match &one.check.expect {
                    Expect::Text { head, scope } => {
                        let tight = Expect::Labelled {
                            head: Template::literal(&label),
                            is: Some(head.clone()),
                            is_not: None,
                            scope: scope.clone(),
                        };
                        Some(Box::new([one.check.clone(), tight.into()]))
                    }
                    _ => None,
                };
                let why = || {
                    format!(
                        "the step gives {} for \"{label}\", and `{}` does not read that label",
                        item.quoted(),
                        one.check
                    )
                };
                return Rule::Coverage.require(is_read, why).map_err(|refusal| Refusal { instead: tighter, ..refusal });
            }
        }
        Ok(())
    }

    fn inside(&self, place: &[Token], one: &Evidence, page: &Snapshot) -> Ruling {
        let words = spell(place);
        let expect = &one.check.expect;
        if !matches!(expect, Expect::Text { .. } | Expect::Shows { .. })
            || one.all.iter().any(|text| text::mentions(text, &words)) && expect.target().is_none()
        {
            return Ok(());
        }
        let is_kind = |kind: &str| list(kind).ends(place).is_some();
        let is_list = is_kind("kind.collection") || is_kind("kind.record");
        let regions = self.regions(place, page);
        let is_within = |at: usize| regions.iter().any(|&region| page.contains(region, at));
        let is_listed = |at: usize| {
            let holds_records = |node: &Node| {
                node.is_record()
                    || matches!(&*node.role, "list" | "table" | "grid" | "listbox" | "tree" | "feed" | "rowgroup")
            };
            holds_records(&page.nodes[at]) || page.enclosing(at, holds_records).is_some()
        };
        let is_wide = |at: usize| {
            matches!(&*page.nodes[at].role, "main" | "document") || page.nodes[at].end - at + 1 >= page.nodes.len()
        };
        let is_the_page = !is_list && regions.is_empty() && page.titles().any(|name| resembles(name, &words));
        let is_right = match expect.target() {
            Some(_) if is_the_page => true,
            None => false,
            // What is not there fails by itself.
            Some(_) if one.matches.is_empty() => true,
            Some(_) if is_list => {
                one.matches.iter().any(|&at| {
                    is_listed(at) || is_within(at) || !is_wide(at) && one.nodes.iter().all(|&node| is_listed(node))
                }) || page.all(0, Node::is_record).next().is_none() && !one.matches.iter().any(|&at| is_wide(at))
            }
            Some(target) if regions.is_empty() => {
                let is_pinned = !target.scopes.is_empty()
                    || target.part.is_record()
                    || !matches!(expect, Expect::Shows { .. })
                    || target.part.under.is_some();
                (is_pinned || !REGIONS.iter().any(|region| is_kind(region.0)))
                    && !one.matches.iter().any(|&at| is_wide(at))
            }
            Some(_) => one.matches.iter().any(|&at| is_within(at)),
        };
        Rule::Coverage.require(is_right, || {
            let example = regions.first().map(|&at| format!(", such as {}", page.label(at))).unwrap_or_default();
            format!("the step says \"{words}\", and `{}` does not look just there: give it a scope{example}", one.check)
        })
    }

    /// The nodes that a place's words can mean.
    pub(super) fn regions(&self, place: &[Token], page: &Snapshot) -> Vec<usize> {
        let is_block = |node: &Node| {
            !node.is_text() && !node.is_pressable() && !node.is_toggle() && node.role != "heading" && !node.is_cell()
        };
        if let Some((_, roles, marks)) = REGIONS.iter().find(|region| list(region.0).ends(place).is_some()) {
            return page
                .all(0, |node| {
                    is_block(node) && (roles.split(' ').any(|role| role == node.role) || node.has_any_mark(marks))
                })
                .collect();
        }
        let is_kind = |token: &&Token| {
            ["kind.area", "kind.collection", "kind.record", "kind.message"].iter().any(|kind| list(kind).has(token))
        };
        let telling: Vec<String> =
            place.iter().filter(|token| !is_kind(token)).flat_map(|token| content(&token.text)).collect();
        let is_called = |node: &Node| {
            let own = content(&format!("{} {}", text::shorten(&node.name, 40), node.marks));
            is_block(node) && !node.is_record() && !telling.is_empty() && telling.iter().all(|term| own.contains(term))
        };
        page.all(0, is_called).filter(|&at| !page.is_chrome(at) || page.nodes[at].is_chrome()).collect()
    }
}
