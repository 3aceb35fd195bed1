//! Claims that something is not shown. A misread one would pass for ever, so every word must be understood.

use super::{Case, Draft, evidence::Word};
use crate::{
    page::{Expect, Node, Part, Target, text},
    phrase::{Kind, best_kin, list, terms},
};

impl Case<'_, '_> {
    pub(super) fn absence(&self) -> Draft {
        let (view, page) = (self.view, self.page);
        let framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return draft,
        };
        let needs = self.needs(&framed);
        let kinds = |word: &Word| Kind::ending(std::slice::from_ref(&word.token)).0;
        let scope = framed.scope.target.clone();
        if needs.keys.is_empty() {
            let is = |kind| needs.words.iter().any(|word| kinds(word).contains(&kind));
            let plain = needs.words.iter().all(|word| !kinds(word).is_empty() || word.token.is("validation open"));
            let role = if is(Kind::Error) {
                "error"
            } else if self.claim.body().iter().any(|token| list("kind.dialog").has(token)) {
                "dialog"
            } else {
                ""
            };
            return match role {
                "error" if plain => Expect::Absent { head: Target::from(Part::of(role)).inside(scope.as_ref()) }.into(),
                "dialog" if plain => Draft::Checks(
                    ["dialog", "alertdialog"].map(|role| Expect::Absent { head: Part::of(role).into() }).into(),
                ),
                _ => Draft::Unclear("quote the text that must not be shown".into()),
            };
        }
        let names_dialog = needs.words.iter().any(|word| kinds(word) == [Kind::Dialog]) && scope.is_none();
        if let ([key], true) = (needs.keys.as_slice(), names_dialog && needs.words.len() == 1) {
            let absent =
                |role| Expect::Absent { head: Part { with: vec![self.exact(&key.text)], ..Part::of(role) }.into() };
            return Draft::Checks(["dialog", "alertdialog"].map(absent).into());
        }
        if framed.scope.column.is_some() || self.claim.reported && !needs.words.iter().all(|word| word.classifies) {
            return Draft::Unclear("quote the text that must not be shown".into());
        }
        let around = terms(&view.topic());
        let says_more = |word: &&Word| {
            !word.classifies
                && !word.lost
                && kinds(word).is_empty()
                && best_kin(&word.term, &around) < 0.7
                && best_kin(&word.term, &terms("item")) < 0.7
        };
        let predicates: Vec<&Word> = needs.words.iter().filter(says_more).collect();
        let mut checks = Vec::new();
        for keys in needs.groups() {
            let names: Vec<String> = keys.iter().map(|key| key.text.clone()).collect();
            // An unquoted name may be spelt another way on the page, where its absence would prove nothing.
            if let Some(key) = keys.iter().find(|key| !key.quoted && key.text.contains(' ')) {
                let parts = key.text.split(' ').filter(|part| part.len() > 2);
                if !text::mentions(&page.text(0), &key.text)
                    && page.lines(0).iter().any(|line| parts.clone().all(|part| text::mentions(&line.1, part)))
                {
                    return Draft::Unclear(format!("the page writes {} in another way; quote it", key.text));
                }
            }
            // A widget shows only what is chosen in it.
            let was_chosen = predicates.iter().all(|word| word.token.is("selected chosen"))
                && view.context.before.as_ref().is_some_and(|before| text::mentions(&before.text(0), &names[0]));
            if names.len() == 1 && (predicates.is_empty() || was_chosen) {
                checks.push(self.not_shown(&names[0], &framed.scope.nodes, scope.clone(), !framed.lost.is_empty()));
                continue;
            }
            // The first name is a record that must be there, and the rest is what it must not show.
            let records: Vec<usize> = view
                .places_of(0, &names[0])
                .into_iter()
                .filter(|&spot| !self.is_echo(spot))
                .filter_map(|spot| view.record_around(spot))
                .collect();
            let Some(record) = records.first().and_then(|&record| view.record_named(record, &names[..1])) else {
                return Draft::Unclear(format!(
                    "no row or item shows \"{}\", so nothing can be denied of it",
                    names[0]
                ));
            };
            let elsewhere = |word: &&Word| {
                page.all(0, Node::is_text).any(|at| text::mentions(&page.nodes[at].name, &word.token.text))
            };
            if let Some(word) = predicates.iter().find(|word| !elsewhere(word)) {
                return Draft::Unclear(format!(
                    "the page never says \"{}\", so its absence proves nothing",
                    word.token.text
                ));
            }
            let denied =
                names[1..].iter().chain(predicates.iter().map(|word| &word.token.text).filter(|_| names.len() == 1));
            checks.extend(denied.map(|shown| Expect::NoText {
                head: self.exact(shown),
                scope: Some(record.clone()),
                gone: true,
            }));
        }
        Draft::Checks(checks)
    }

    /// As wide a scope as can be: a list is singled out only where the rest of the page merely repeats the name.
    fn not_shown(&self, name: &str, within: &[usize], scope: Option<Target>, names_a_place: bool) -> Expect {
        let (view, page) = (self.view, self.page);
        let was_there = view.context.before.as_ref().is_some_and(|before| text::mentions(&before.text(0), name));
        let gone = self.claim.gone || was_there || list("progress").is_in(name);
        let spots: Vec<usize> =
            page.all(0, Node::is_text).filter(|&at| text::mentions(&page.nodes[at].name, name)).collect();
        let outside = |&&spot: &&usize| !within.iter().any(|&scope| page.contains(scope, spot));
        let only_echoes = !spots.is_empty() && spots.iter().all(|&spot| self.is_echo(spot));
        let head = self.exact(name);
        // The list was only the likeliest of several, so another may be the one that was meant.
        let guessed = self.is_about_a_list()
            && self.claim.tokens.iter().filter(|token| token.is_quoted()).nth(1).is_none()
            && spots.iter().filter(outside).any(|&spot| {
                !self.is_echo(spot)
                    && view.record_around(spot).is_some_and(|record| {
                        view.likely_collections(0, &[]).iter().any(|list| list.0.items.contains(&record))
                    })
            });
        let bare_list = scope.as_ref().is_some_and(|scope| scope.part.names.is_empty() && scope.part.marked.is_none());
        match scope {
            Some(_) if guessed && bare_list => Expect::NoText { head, scope: None, gone },
            Some(scope) => Expect::NoText { head, scope: Some(scope), gone },
            None if only_echoes && (self.is_about_a_list() || names_a_place || self.claim.gone) => match self.listing()
            {
                Some(listing) => Expect::NoText { head, scope: listing.target, gone },
                None => {
                    let roles = ["row", "listitem", "item", "article"].into_iter().filter(|role| {
                        !spots.iter().any(|&spot| page.enclosing(spot, |node| node.role == *role).is_some())
                    });
                    let role = roles
                        .clone()
                        .find(|role| {
                            view.context.before.as_ref().is_some_and(|before| {
                                before
                                    .all(0, |node| node.role == *role)
                                    .any(|at| text::mentions(&before.text(at), name))
                            })
                        })
                        .or(roles.clone().next());
                    role.map_or(Expect::NoText { head: head.clone(), scope: None, gone }, |role| Expect::Absent {
                        head: Part { with: vec![head], ..Part::of(role) }.into(),
                    })
                }
            },
            None => Expect::NoText { head, scope: None, gone },
        }
    }
}
