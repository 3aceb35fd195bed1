//! Claims about a part of the page as such: that a form or a message is there, or what a field complains of.

use super::{Case, Draft, control::is_filler};
use crate::{
    agent::{View, rank::Want},
    page::{Expect, Flag, Node, Part, State, Target, text},
    phrase::{Description, Phrase, Token, list, terms, trim},
};

impl Case<'_, '_> {
    /// "the login form is shown", "I see a list of orders".
    pub(super) fn region(&self) -> Option<Draft> {
        let claim = self.claim;
        let body = claim.body();
        let words =
            trim(&body, |token| is_filler(token) && !list("kind.collection").has(token) || token.is("open opens"));
        let is_dialog = |token: &Token| token.is("dialog modal popup pop-up");
        if let [title] = &body.iter().filter(|token| token.is_quoted()).collect::<Vec<_>>()[..]
            && let Some(dialog) = self.page.all(0, Node::is_dialog).last()
            && words.iter().any(is_dialog)
            && words.iter().all(|token| token.is_quoted() || is_filler(token) || is_dialog(token))
            && !claim.negated
        {
            let scope = Some(Part::of(&self.page.nodes[dialog].role).into());
            return Some(Expect::Text { head: self.exact(&title.text), scope }.into());
        }
        let listing = matches!(words, [kind, of, _] if kind.is("list table") && of.is("of"));
        let phrase = Phrase::new(words);
        let is_region = phrase.noun.iter().any(|noun| noun.is("form section panel sidebar table calendar menu"));
        let plain = words.iter().all(|token| !token.is_grammar() || token.is("in out up"));
        let says_only_so =
            claim.subject.is_empty() || claim.rest.iter().all(|token| is_filler(token) || token.is("open"));
        if claim.reported || self.step.table.is_some() || !says_only_so || !(listing || is_region && plain) {
            return None;
        }
        let find = |case: &Case| {
            let is_about = |scope: &super::scope::Scope| {
                let about = [case.view.surroundings(scope.nodes[0]), terms(&case.view.topic())].concat();
                crate::phrase::best_kin(&words[2].stem, &about) > 0.7
            };
            if listing { case.listing().filter(is_about) } else { case.locate(&phrase).or_else(|| case.form(&phrase)) }?
                .target
        };
        match (find(self), &self.view.context.before) {
            (Some(head), _) if claim.negated => Some(Expect::Absent { head }.into()),
            (Some(head), _) => Some(Expect::Shows { head }.into()),
            // What has gone is known by how it was on the page before.
            (None, Some(page)) if claim.negated => {
                let view = View::new(page, self.view.context, self.view.memory);
                let head = find(&Case { view: &view, page, ..*self })?;
                let named = !head.part.names.is_empty() || head.part.marked.is_some();
                named.then(|| Expect::Absent { head }.into())
            }
            (None, _) => None,
        }
    }

    /// The form whose button these words name.
    fn form(&self, phrase: &Phrase) -> Option<super::scope::Scope> {
        let ranked = self.view.rank(&[Description::new(&phrase.words)], Want::Press);
        let submits = |one: &&crate::agent::rank::Scored| one.is_sure() && self.page.nodes[one.at].is(Flag::Submit);
        let button = ranked.iter().find(submits).filter(|_| phrase.noun.iter().any(|noun| noun.is("form")))?.at;
        Some(super::scope::Scope { nodes: vec![button], target: self.view.sight(button, None), column: None })
    }

    /// "a success message is shown": the notice that the last action brought up, if it is good news.
    pub(super) fn good_news(&self) -> Option<Draft> {
        let (claim, view, page) = (self.claim, self.view, self.page);
        let body = claim.body();
        let cheers = |token: &Token| token.is("success confirmation");
        let plain = body.iter().all(|token| is_filler(token) || cheers(token) || list("kind.message").has(token));
        if !plain || !body.iter().any(cheers) || claim.negated || page.all(0, Node::is_dialog).next().is_some() {
            return None;
        }
        let notices = page
            .lines(0)
            .into_iter()
            .filter(|line| view.is_message(line.0) && (view.is_fresh(line.0) || !view.stayed()));
        let notices =
            notices.filter(|line| page.enclosing(line.0, |node| node.is_error() && node.role != "alert").is_none());
        let is_good = |line: &String| {
            list("confirmation").is_in(line)
                && !list("trouble").is_in(line)
                && !list("complaint").is_in(line)
                && !text::fold(line).split(' ').any(text::is_negator)
        };
        let line = notices.map(|line| line.1).chain(self.passing.iter().cloned()).find(is_good);
        Some(line.map_or_else(
            || Draft::Untrue("no message on the page says that it worked".into()),
            |line| Expect::Text { head: view.wording().loose(&line), scope: None }.into(),
        ))
    }

    /// Where a claim calls a text an error and the page shows it as a success, or the other way round.
    pub(super) fn in_another_mood(&self, shown: &str) -> Option<Draft> {
        let (page, spots) = (self.page, self.view.places_of(0, shown));
        let all_in = |test: fn(&Node) -> bool| {
            !spots.is_empty()
                && spots.iter().all(|&at| page.ancestors(at).take(4).any(|outer| test(&page.nodes[outer])))
        };
        let notices: Vec<usize> = spots.iter().copied().filter(|&at| self.view.is_message(at)).collect();
        let cheerful = !notices.is_empty()
            && notices.iter().all(|&at| page.enclosing(at, |node| node.is_marked("success")).is_some());
        let mood = match () {
            () if self.claim.says("error") && cheerful => "a success",
            () if self.claim.says("success")
                && all_in(|node| node.is_error() && node.role != "alert" || node.is_marked("danger")) =>
            {
                "an error"
            }
            () => return None,
        };
        Some(Draft::Untrue(format!("the page shows that as {mood}")))
    }

    /// `the Name field shows the error "X"`, `I see "X" next to Name`.
    pub(super) fn complaint(&self) -> Option<Draft> {
        let (claim, page) = (self.claim, self.page);
        let beside = claim.rest.iter().position(|token| token.is("next beside under below beneath for on"));
        let erred = list("kind.error").find(&claim.body()).is_some();
        let (field, said) = match beside {
            Some(at) if erred || claim.rest[..at].iter().any(Token::is_quoted) => {
                (trim(&claim.rest[at + 1..], |token| token.is("to")), [&claim.subject, &claim.rest[..at]].concat())
            }
            _ if list("kind.error").find(&claim.rest).is_some() || claim.says("flagged") => {
                (&claim.subject[..], claim.rest.clone())
            }
            _ => return None,
        };
        let quoted: Vec<&Token> = said.iter().filter(|token| token.is_quoted()).collect();
        let plain = said.iter().all(|token| {
            token.is_quoted()
                || is_filler(token)
                || token.is("validation saying")
                || list("kind.error").has(token)
                || list("kind.message").has(token)
        });
        let ranked = self.view.rank(&[Description::new(field)], Want::Field);
        let best = self
            .view
            .clear_winner(&ranked)
            .ok()
            .filter(|best| best.features.name > 0.85 && plain && quoted.len() < 2)?;
        let (at, node) = (best.at, &page.nodes[best.at]);
        if !node.is_field() || node.named_by != crate::page::NamedBy::Author && !erred {
            return None;
        }
        // The widest box that holds this field and no other.
        let alone = |&outer: &usize| outer > 0 && page.all(outer, Node::is_field).count() == 1;
        let named =
            |outer: usize| Target::from(Part::named(&page.nodes[outer].role, self.exact(text::bare(&node.name))));
        let finder = crate::page::Finder::visible(page, self.view.memory);
        let boxes: Vec<usize> = page.ancestors(at).take(4).take_while(alone).collect();
        let scope = boxes.last().and_then(|&outer| {
            Some(named(outer))
                .filter(|target| finder.one(target) == Ok(outer))
                .or_else(|| self.view.plain_targets(outer).into_iter().next())
        });
        let invalid = |is| Some(Expect::State { head: self.view.sight(at, None)?, is, all: false });
        let check = match (quoted.first(), scope, claim.negated) {
            (None, _, false) if node.is(Flag::Invalid) => invalid(State::Invalid),
            (_, None, _) => return Some(Draft::Unclear("nothing on the page ties a message to that field".into())),
            (Some(words), scope, false) => Some(Expect::Text { head: self.exact(&words.text), scope }),
            (Some(words), scope, true) => Some(Expect::NoText { head: self.exact(&words.text), scope, gone: true }),
            (None, scope, false) => {
                Some(Expect::Shows { head: Target::from(Part::of("error")).inside(scope.as_ref()) })
            }
            (None, scope, true) => {
                let absent = Expect::Absent { head: Target::from(Part::of("error")).inside(scope.as_ref()) };
                return Some(Draft::Checks([Some(absent), invalid(State::Valid)].into_iter().flatten().collect()));
            }
        };
        check.map(Draft::from)
    }
}
