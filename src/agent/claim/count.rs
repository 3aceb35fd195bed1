//! Claims about how many there are.

use super::{Case, Draft, control::is_filler};
use crate::{
    agent::collection::Collection,
    page::{Expect, Flag, Node, Part, Target, text},
    phrase::{Kind, Token, best_kin, list, mentions, terms, tokenize},
};

/// A count as a claim gives it.
pub(super) struct Tally {
    pub number: usize,
    at_least: bool,
    at_most: bool,
    /// The words for what is counted, with the noun last.
    pub words: Vec<Token>,
    /// The claim's other content words.
    pub others: Vec<Token>,
    pub names: Vec<String>,
}

impl Tally {
    fn of(&self, head: Target) -> Expect {
        let bound = |on: bool| on.then_some(self.number);
        Expect::Count {
            head,
            is: bound(!self.at_least && !self.at_most),
            at_least: bound(self.at_least),
            at_most: bound(self.at_most),
        }
    }
}

fn is_count_word(token: &Token) -> bool {
    token.is("only exactly least most more fewer less than no total number count just precisely remain remains remaining found available returned including reduced narrowed filtered limited")
}

impl Case<'_, '_> {
    fn tally(&self) -> Option<Tally> {
        let (claim, body) = (self.claim, self.claim.body());
        let content = |tokens: &[Token]| {
            tokens
                .iter()
                .filter(|token| {
                    token.is_word()
                        && !is_filler(token)
                        && !is_count_word(token)
                        && !token.is_capitalised()
                        && !token.is_literal()
                        && token.count().is_none()
                })
                .cloned()
                .collect::<Vec<_>>()
        };
        let noun_after = |at: usize| {
            let words: Vec<Token> = body[at + 1..]
                .iter()
                .take_while(|token| !token.is_grammar() || token.is("ones"))
                .take(4)
                .cloned()
                .collect();
            words
                .iter()
                .take_while(|word| !word.is("remain remains left") || words.len() == 1)
                .cloned()
                .collect::<Vec<_>>()
        };
        let counted = body.iter().enumerate().position(|(at, token)| {
            let is_part = body.get(at + 1).is_some_and(|next| next.is("of"));
            let points_back = at > 0 && body[at - 1].is("the last first those these");
            token.count().is_some() && !is_part && !points_back && !noun_after(at).is_empty()
        });
        let empty = claim.rest.iter().any(|token| token.is("empty")) && claim.equates() && !claim.reported;
        let (at, mut number, words) =
            match (counted, body.windows(2).position(|pair| pair[0].is("number count") && pair[1].is("of"))) {
                (_, Some(of)) if let Some(at) = body.iter().rposition(|token| token.count().is_some()) => (
                    at,
                    body[at].count()?,
                    noun_after(of + 1).into_iter().filter(|word| word.count().is_none()).collect(),
                ),
                (Some(at), _) => (at, body[at].count()?, noun_after(at)),
                _ if empty => (body.len(), 0, claim.subject.clone()),
                // "there are no results"
                _ if claim.negated
                    && claim.says("no nothing")
                    && claim.mentions().is_empty()
                    && !body.iter().any(|token| {
                        list("kind.error").has(token)
                            || list("kind.message").has(token)
                            || list("kind.dialog").has(token)
                    }) =>
                {
                    (body.len(), 0, content(&body))
                }
                _ => return None,
            };
        let before =
            |words: &str| at < body.len() && body[at.saturating_sub(3)..at].iter().any(|token| token.is(words));
        let strict = before("than") && !before("no not");
        let (mut at_least, mut at_most) = (
            before("least") || before("more") && strict || before("fewer less") && !strict,
            before("most") || before("fewer less") && strict || before("more") && !strict,
        );
        number = if at_least && strict {
            number + 1
        } else if strict {
            number.checked_sub(1)?
        } else {
            number
        };
        match (claim.negated && (empty || at < body.len()), empty) {
            (true, true) => (number, at_least, at_most) = (1, true, false),
            (true, false) => return None,
            _ => {}
        }
        let names = mentions(&body, 1)
            .into_iter()
            .filter(|mention| !mention.span.contains(&at))
            .map(|mention| mention.text)
            .collect();
        let others = content(&body).into_iter().filter(|token| !words.contains(token) && !token.is("empty")).collect();
        Some(Tally { number, at_least, at_most, words: content(&words), others, names })
    }

    pub(super) fn count(&self) -> Option<Draft> {
        let tally = self.tally()?;
        let by_rows = self.claim.says("listed lists shown displayed visible table rows row see sees list")
            && !self.claim.reported
            && !self.claim.says("total altogether");
        let stated = if tally.at_least || tally.at_most { None } else { self.stated_count(&tally) };
        let draft = match (by_rows, stated) {
            (false, Some(stated)) => Some(stated),
            (_, stated) => self.counted(&tally).or(stated),
        };
        draft.or_else(|| {
            (tally.number == 0)
                .then(|| Draft::Unclear("there is no list to count; quote what the page says instead".into()))
        })
    }

    /// The records of a collection that are what a noun names: those marked as such, if only some are.
    pub(super) fn members(&self, collection: &Collection, noun: &[String]) -> Vec<usize> {
        let marked = |&item: &usize| terms(&self.page.nodes[item].marks).iter().any(|mark| noun.contains(mark));
        let some: Vec<usize> = collection.items.iter().copied().filter(marked).collect();
        if some.is_empty() { collection.items.clone() } else { some }
    }

    fn counted(&self, tally: &Tally) -> Option<Draft> {
        let (view, page) = (self.view, self.page);
        let framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return Some(draft),
        };
        let left = |word: &&Token| framed.tokens.contains(word);
        let scope = Some(framed.scope.nodes[0]).filter(|_| framed.scope.nodes.len() == 1).unwrap_or(0);
        let names: Vec<&String> =
            tally.names.iter().filter(|name| framed.tokens.iter().any(|token| name.contains(&token.text))).collect();
        let (kinds, _) = Kind::ending(&tally.words);
        let role = [
            (Kind::Button, "button"),
            (Kind::Link, "link"),
            (Kind::Image, "img"),
            (Kind::Tab, "tab"),
            (Kind::Error, "error"),
        ]
        .into_iter()
        .find(|pair| kinds.contains(&pair.0))
        .map(|pair| pair.1);
        let offers =
            tally.words.last().is_some_and(|noun| ["suggest", "option", "choic"].contains(&noun.stem.as_str()))
                && page.all(0, |node| node.role == "option").next().is_some();
        if let Some(role) = role
            .or(offers.then_some("option"))
            .or(tally.words.last().filter(|noun| noun.stem == "checkbox").map(|_| "checkbox"))
            .filter(|_| tally.words.len() == 1 && names.len() <= 1)
        {
            let part = Part { names: names.iter().map(|name| self.exact(name)).collect(), ..Part::of(role) };
            return tally
                .others
                .iter()
                .find(left)
                .is_none()
                .then(|| tally.of(Target::from(part).inside(framed.scope.target.as_ref())).into());
        }
        let nouns: Vec<String> = tally.words.iter().chain(&tally.others).map(|word| word.stem.clone()).collect();
        let noun = tally.words.last().map(|word| vec![word.stem.clone()]).unwrap_or_default();
        let Some(collection) = view.collection(
            scope,
            if tally.words.iter().all(|word| Kind::ending(std::slice::from_ref(word)).1 > 0) { &nouns } else { &noun },
        ) else {
            let none = view.likely_collections(scope, &nouns).is_empty();
            return none.then(|| self.none_left(tally, framed.scope.target.as_ref())).flatten();
        };
        let items = self.members(&collection, &noun);
        // A word that neither the page nor the list is about would have to be true of each record.
        let around = [view.surroundings(items[0]), terms(&view.topic()), view.caption(collection.container)].concat();
        let shown = terms(&page.text(collection.container));
        let qualifiers = tally
            .words
            .iter()
            .rev()
            .skip(1)
            .chain(tally.others.iter().filter(|word| !self.claim.subject.contains(word) && !framed.lost.contains(word)))
            .filter(left);
        let qualifiers: Vec<&Token> = qualifiers
            .filter(|word| Kind::ending(std::slice::from_ref(*word)).1 == 0 && best_kin(&word.stem, &around) < 0.7)
            .collect();
        let selected = terms(
            &page
                .all(0, |node| node.is_pressable())
                .filter(|&at| page.is_in_state(at, crate::page::State::Selected))
                .map(|at| page.nodes[at].name.clone())
                .collect::<Vec<_>>()
                .join(" "),
        );
        // What is left is what is listed, unless things are ticked off and stay in the list.
        let ticks_off = items
            .iter()
            .any(|&item| page.all(item, |node| node.is_toggle() && node.is(Flag::Checked)).next().is_some());
        let filters: Vec<&&Token> = qualifiers
            .iter()
            .filter(|word| !selected.contains(&word.stem) && (ticks_off || !word.is("left")))
            .collect();
        if filters.iter().any(|word| !shown.contains(&word.stem))
            || tally.number > 0 && noun.iter().any(|noun| self.counts_something_else(noun, &around, &items))
        {
            return None;
        }
        let mut head = view.target_of_all(&items)?;
        let rows =
            (self.claim.says("including") || names.len() == tally.number && names.len() > 1).then(|| Expect::Rows {
                head: names.iter().map(|name| vec![self.exact(name)]).collect(),
                columns: Vec::new(),
                of: head.clone(),
                only: false,
                ordered: false,
            });
        let of_page = |name: &&&String| {
            !text::mentions(&view.topic(), name) || text::mentions(&page.text(collection.container), name)
        };
        head.part.with.extend(
            filters
                .iter()
                .map(|word| self.exact(&word.text))
                .chain(names.iter().filter(|_| rows.is_none()).filter(of_page).map(|name| self.exact(name))),
        );
        Some(Draft::Checks(std::iter::once(tally.of(head)).chain(rows).collect()))
    }

    /// "120 points" is no count of rows where the page has its own figure for points.
    fn counts_something_else(&self, noun: &str, around: &[String], items: &[usize]) -> bool {
        let known = best_kin(noun, around) > 0.7
            || best_kin(noun, &terms("item row result record line card")) > 0.7
            || terms(&self.page.nodes[items[0]].marks).iter().any(|mark| mark == noun);
        !known
            && (self.claim.personal
                || !self.claim.says("listed shown displayed list table")
                || self.page.lines(0).iter().any(|line| {
                    line.1.contains(|c: char| c.is_ascii_digit()) && terms(&line.1).iter().any(|term| term == noun)
                }))
    }

    /// With no list in sight, the count is that of the records that the page does not have.
    fn none_left(&self, tally: &Tally, scope: Option<&Target>) -> Option<Draft> {
        let (view, page) = (self.view, self.page);
        if tally.number > 0 {
            return self.is_about_a_list().then(|| Draft::Untrue("nothing is listed".into()));
        }
        // A page that only links to the thing says nothing of what it holds.
        let topic = terms(&view.topic());
        let elsewhere = |word: &Token| {
            best_kin(&word.stem, &topic) < 0.7
                && page
                    .all(0, |node| node.role == "link")
                    .any(|at| terms(&page.nodes[at].name).first() == Some(&word.stem))
        };
        let says_so = page.lines(0).into_iter().map(|line| line.1).find(|line| {
            line.len() < 80
                && tokenize(line).iter().any(|word| word.is("empty no nothing"))
                && tally.words.iter().any(|word| best_kin(&word.stem, &terms(line)) > 0.7)
        });
        if let Some(line) = says_so {
            return Some(Expect::Text { head: view.wording().loose(&line), scope: None }.into());
        }
        let main = page.all(0, |node: &Node| node.role == "main").next().map(|_| Target::from(Part::of("main")));
        let within = scope.cloned().or(main);
        let absent = |role: &str| Target::from(Part::of(role)).inside(within.as_ref());
        let finder = crate::page::Finder::visible(page, view.memory);
        let checks: Vec<Expect> = ["row", "listitem", "article"]
            .into_iter()
            .map(absent)
            .filter(|head| finder.all(head).is_ok_and(|found| found.is_empty()))
            .map(|head| Expect::Absent { head })
            .collect();
        let open_question = !tally.words.iter().any(elsewhere)
            && (self.is_about_a_list() || self.claim.says("empty") || tally.words.len() == 1);
        (open_question
            && !checks.is_empty()
            && (checks.len() == 3 || self.step.kind == crate::suite::StepKind::Context || self.is_about_a_list()))
        .then_some(Draft::Checks(checks))
    }
}
