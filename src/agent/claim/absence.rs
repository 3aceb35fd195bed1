//! Claims that something is not shown. A misread one would pass for ever, so every word must be understood.

use super::{
    Case, Draft,
    needs::{Needs, Word},
    scope::Framed,
    words::{has_kin, is_filler, kinds_of, names_a_kind},
};
use crate::{
    decide::phrase::{Claim, Kind, Mention, Token, list, spell, terms, trim},
    page::{Expect, Node, Part, Pattern, Target, Template, text},
};

fn no_dialog(with: &[Template]) -> Draft {
    let absent = |role| Expect::Absent { head: Part { with: with.to_vec(), ..Part::of(role) }.into() };
    Draft::Checks(["dialog", "alertdialog"].map(absent).into())
}

fn is_title(node: &Node) -> bool {
    node.kind == "h1"
}

fn unquoted() -> Draft {
    Draft::Unclear("quote the text that must not be shown".into())
}

impl Case<'_, '_> {
    pub(super) fn absence(&self) -> Draft {
        let framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return draft,
        };
        let needs = self.needs(&framed);
        if needs.keys.is_empty() {
            return self.no_such_thing(&framed, &needs);
        } else if let Some(unclear) = self.unaccounted(&framed.tokens) {
            return unclear;
        }
        if let ([key], [word], None) = (needs.keys.as_slice(), needs.words.as_slice(), &framed.scope.target)
            && kinds_of(&word.token) == [Kind::Dialog]
        {
            return no_dialog(&[self.exact(&key.text)]);
        }
        if framed.scope.column.is_some() || self.claim.reported && !needs.words.iter().all(|word| word.classifies) {
            return unquoted();
        }
        let vanished = needs.keys.iter().all(|key| self.was_shown(&key.text));
        if let Some(place) = self.place_elsewhere(&framed).filter(|_| !vanished) {
            return Draft::Unclear(format!("the page only links to the {}, so an absence proves nothing", place.text));
        }
        let about = terms(&format!("{}\nitem", self.view.topic()));
        let says_more =
            |word: &&Word| !word.classifies && !word.lost && !names_a_kind(&word.token) && !has_kin(&word.term, &about);
        let predicates: Vec<&Word> = needs.words.iter().filter(says_more).collect();
        Draft::all(needs.groups().iter().map(|keys| self.not_together(&framed, keys, &predicates)))
    }

    /// Whether the page showed this before the last action.
    pub(super) fn was_shown(&self, name: &str) -> bool {
        self.view.context.before.as_ref().is_some_and(|before| text::mentions(&before.text(0), name))
    }

    /// Whether a record on this same page showed it before the last action.
    fn was_listed(&self, name: &str) -> bool {
        let before = self.view.context.before.as_ref().filter(|before| before.url == self.page.url);
        before.is_some_and(|page| {
            let mut runs = page.all(0, |node| node.is_text() && text::mentions(&node.name, name));
            runs.any(|run| page.enclosing(run, Node::is_record).is_some() && page.enclosing(run, is_title).is_none())
        })
    }

    /// With nothing quoted, only a kind of thing can be absent, or a thing that was seen to go.
    fn no_such_thing(&self, framed: &Framed, needs: &Needs) -> Draft {
        let is_plain = needs.words.iter().all(|word| names_a_kind(&word.token) || word.token.is("validation open"));
        let is_error = needs.words.iter().any(|word| kinds_of(&word.token).contains(&Kind::Error));
        if is_plain && is_error {
            self.no_error(&framed.scope)
        } else if is_plain && self.claim.body().iter().any(|token| list("kind.dialog").has(token)) {
            Draft::all([Some(no_dialog(&[])), self.vanished()].into_iter().flatten())
        } else {
            self.vanished()
                .or_else(|| self.no_longer(framed))
                .or_else(|| self.said_not_to_be())
                .unwrap_or_else(unquoted)
        }
    }

    /// "the page is no longer a draft", where that word stood alone before the last action.
    fn no_longer(&self, framed: &Framed) -> Option<Draft> {
        let [word] = trim(&self.claim.rest, is_filler) else { return None };
        let before = self.view.context.before.as_ref().filter(|_| self.claim.gone)?;
        let stood_alone = before.lines(0).iter().any(|line| text::fold(&line.1) == word.low);
        let check = Expect::NoText { head: self.exact(&word.text), scope: framed.scope.target.clone(), gone: true };
        (stood_alone && self.is_said_of_something(&word.text)).then(|| check.into())
    }

    /// "the contact was not saved", where a message says just that.
    fn said_not_to_be(&self) -> Option<Draft> {
        let claim = self.claim;
        let [deed] = &claim.rest[..] else { return None };
        let subject: Vec<&Token> = claim.subject.iter().filter(|word| !word.is_grammar()).collect();
        let says_so = |line: &String| {
            let is_denied = text::mentions(line, &deed.text) && !Pattern::Exact(deed.low.clone()).is_said_in(line);
            is_denied && !subject.is_empty() && subject.iter().all(|word| terms(line).contains(&word.stem))
        };
        self.notices().map(|line| line.1).find(says_so).map(|line| self.shows_line(&line))
    }

    fn not_together(&self, framed: &Framed, keys: &[&Mention], predicates: &[&Word]) -> Draft {
        let names: Vec<String> = keys.iter().map(|key| key.text.clone()).collect();
        if let Some(key) = keys.iter().find(|key| !key.quoted && self.is_spelt_otherwise(&key.text)) {
            return Draft::Unclear(format!("the page writes {} in another way; quote it", key.text));
        }
        // "does not have 3 rows" is not about the text "3".
        let counts =
            |key: &Mention| framed.tokens.get(key.span.end).is_some_and(|noun| !is_filler(noun) && noun.is_word());
        if matches!(keys, [key] if !key.quoted && key.text.parse::<usize>().is_ok() && counts(key)) {
            return Draft::Unclear("say what the number is, and not what it is not".into());
        }
        // A widget shows only what is chosen in it.
        let was_chosen = predicates.iter().all(|word| word.token.is("selected chosen")) && self.was_shown(&names[0]);
        // In `the page is not tagged "Tea"`, they only bring the name in.
        let lead = &framed.tokens[..keys[0].span.start.min(framed.tokens.len())];
        let introduce =
            predicates.iter().all(|word| lead.contains(&word.token) && !self.claim.subject.contains(&word.token));
        if names.len() == 1 && (introduce || was_chosen) {
            self.not_shown(&names[0], framed).into()
        } else {
            self.not_of_record(framed, &names, predicates)
        }
    }

    /// Whether a line has all the parts of a name, but not the name, whose absence would then prove nothing.
    fn is_spelt_otherwise(&self, name: &str) -> bool {
        let has_parts =
            |line: &str| name.split(' ').filter(|part| part.len() > 2).all(|part| text::mentions(line, part));
        name.contains(' ')
            && !text::mentions(&self.page.text(0), name)
            && self.page.lines(0).iter().any(|line| has_parts(&line.1))
    }

    /// The first name is a record that must be there, and the rest is what it must not show.
    fn not_of_record(&self, framed: &Framed, names: &[String], predicates: &[&Word]) -> Draft {
        let (view, page) = (self.view, self.page);
        let spots = view.places_of(framed.scope.root(), &names[0]).into_iter().filter(|&spot| !self.is_echo(spot));
        let at = spots.filter_map(|spot| view.record_around(spot)).next();
        let named = at.and_then(|at| Some((at, view.record_named(at, &names[..1])?)));
        let is_the_page = || page.all(0, is_title).any(|at| text::mentions(&page.text(at), &names[0]));
        let (at, scope, premise) = match named {
            Some((at, record)) if framed.scope.nodes.contains(&at) => (at, Some(record), None),
            Some((at, record)) => (at, Some(record.inside(framed.scope.target.as_ref())), None),
            None if is_the_page() => (0, None, Some(Part { with: vec![self.exact(&names[0])], ..Part::of("heading") })),
            None => {
                return Draft::Unclear(format!(
                    "no row or item shows \"{}\", so nothing can be denied of it",
                    names[0]
                ));
            }
        };
        let words = predicates.iter().map(|word| word.token.text.clone());
        // "out of stock" is one thing to say.
        let whole = spell(trim(&self.claim.rest, |token| is_filler(token) && !token.is("in on")));
        let denied: Vec<String> = if self.is_said_of_something(&whole) { vec![whole] } else { words.collect() };
        let lacks =
            |shown: &String| Expect::NoText { head: self.exact(shown), scope: scope.clone(), gone: true }.into();
        let is_not = |words: &String| {
            let denial = format!("not {words}");
            if text::mentions(&page.text(at), &denial) {
                Expect::Text { head: self.exact(&denial), scope: scope.clone() }.into()
            } else if self.is_said_of_something(words) {
                lacks(words)
            } else {
                Draft::Unclear(format!("the page never says \"{words}\" of anything, so its absence proves nothing"))
            }
        };
        let draft = match &names[1..] {
            [] => Draft::all(denied.iter().map(is_not)),
            values => Draft::all(values.iter().map(lacks)),
        };
        premise.into_iter().fold(draft, |draft, heading| draft.given(Expect::Shows { head: heading.into() }))
    }

    /// Whether the page has these words, or just had. A heading or a button has them whatever is so of a record.
    fn is_said_of_something(&self, words: &str) -> bool {
        let only_names = |node: &Node| node.role == "columnheader" || node.role == "button";
        self.view.context.before.iter().chain([self.page]).any(|page| {
            let mut runs = page.all(0, |node| node.is_text() && text::mentions(&node.name, words));
            runs.any(|run| page.enclosing(run, only_names).is_none())
        })
    }

    /// As wide a scope as can be: a list is singled out only where the rest of the page merely repeats the name.
    fn not_shown(&self, name: &str, framed: &Framed) -> Expect {
        let page = self.page;
        let gone = self.claim.gone || self.was_shown(name) || list("progress").is_in(name);
        let spots: Vec<usize> = page.all(0, |node| node.is_text() && text::mentions(&node.name, name)).collect();
        // The record's own page has no list for it to be missing from.
        let is_its_page = page.all(0, is_title).any(|at| {
            let heading = text::fold(&page.text(at));
            heading.strip_prefix(&text::fold(name)).is_some_and(|rest| !rest.contains(char::is_alphabetic))
        });
        let only_echoes = !is_its_page && !spots.is_empty() && spots.iter().all(|&spot| self.is_echo(spot));
        let means_records = self.is_about_a_list() || !framed.lost.is_empty() || self.claim.gone;
        let scope = match &framed.scope.target {
            Some(_) if self.may_mean_another_list(framed, &spots) => None,
            Some(_) if is_its_page && self.is_about_a_list() && !self.was_listed(name) => None,
            None if only_echoes && means_records => match self.listing() {
                Some(listing) => listing.target,
                None if let Some(head) = self.record_that_was(name, &spots) => return Expect::Absent { head },
                None => None,
            },
            scope => scope.clone(),
        };
        Expect::NoText { head: self.exact(name), scope, gone }
    }

    /// Whether the scope is only the likeliest of several lists, and another has one of these spots.
    fn may_mean_another_list(&self, framed: &Framed, spots: &[usize]) -> bool {
        let (view, scope) = (self.view, &framed.scope);
        let is_unnamed = |target: &Target| target.part.names.is_empty() && target.part.marked.is_none();
        let names_it = self.claim.tokens.iter().filter(|token| token.is_quoted()).count() > 1;
        let is_listed =
            |record: usize| view.likely_collections(0, &[]).iter().any(|list| list.0.items.contains(&record));
        let mut others = spots.iter().filter(|&&spot| !scope.holds(self.page, spot) && !self.is_echo(spot));
        self.is_about_a_list()
            && !names_it
            && scope.target.as_ref().is_some_and(is_unnamed)
            && others.any(|&spot| view.record_around(spot).is_some_and(is_listed))
    }

    /// A record with this name, where the list has gone with its last one. `echoes` must not match it.
    fn record_that_was(&self, name: &str, echoes: &[usize]) -> Option<Target> {
        let is_echoed =
            |role: &str| echoes.iter().any(|&at| self.page.enclosing(at, |node| node.role == role).is_some());
        let roles: Vec<&str> =
            ["row", "listitem", "item", "article"].into_iter().filter(|role| !is_echoed(role)).collect();
        let had_it = |role: &&&str| {
            let mut before = self.view.context.before.iter();
            before.any(|page| page.all(0, |node| node.role == **role).any(|at| text::mentions(&page.text(at), name)))
        };
        let role = roles.iter().find(had_it).or(roles.first())?;
        Some(Part { with: vec![self.exact(name)], ..Part::of(role) }.into())
    }

    /// `"Tea" has been deleted`, where the page does not say so: it was there before the last action, and is gone.
    pub(super) fn deleted(&self) -> Option<Draft> {
        let claim = self.claim;
        let [deed] = &claim.rest[..] else { return None };
        let names = claim.mentions();
        let is_said = |line: &String| {
            has_kin(&deed.stem, &terms(line)) && names.iter().all(|name| text::mentions(line, &name.text))
        };
        let mut lines = self.page.lines(0).into_iter().filter(|line| self.view.is_message(line.0)).map(|line| line.1);
        let is_plain = deed.is("deleted removed") && !claim.negated && !claim.reported && !names.is_empty();
        if !is_plain || lines.any(|line| is_said(&line)) || !names.iter().all(|name| self.was_shown(&name.text)) {
            return None;
        }
        let gone = Claim { rest: Vec::new(), negated: true, gone: true, ..claim.clone() };
        Some(Case { claim: &gone, ..*self }.absence())
    }
}
