//! Which part of the page a claim is about.

use super::{Case, Draft, control::is_filler};
use crate::{
    agent::rank::{SURE, fit},
    page::{Node, Part, Target, Template},
    phrase::{Description, Kind, Phrase, Token, list, spell, terms},
};

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub nodes: Vec<usize>,
    /// `None` for the whole page.
    pub target: Option<Target>,
    /// The heading of the column that the claim names.
    pub column: Option<String>,
}

/// A claim's scope, and its words that name no scope.
pub(super) struct Framed {
    pub scope: Scope,
    pub tokens: Vec<Token>,
    /// Words for a place that could not be found, which are also among the tokens.
    pub lost: Vec<Token>,
}

impl Case<'_, '_> {
    /// The terms of the nouns that say what a claim's records are, or else those of the claim before.
    pub(super) fn nouns(&self) -> Vec<String> {
        let own = |tokens: &[Token]| {
            tokens
                .iter()
                .filter(|token| token.is_word() && !is_filler(token) && token.count().is_none())
                .map(|token| token.stem.clone())
                .collect::<Vec<_>>()
        };
        let earlier = self
            .view
            .context
            .last_claim
            .as_deref()
            .filter(|_| self.claim.says("them one ones it those these"))
            .map(crate::phrase::tokenize);
        [own(&self.claim.body()), own(&earlier.unwrap_or_default())].concat()
    }

    fn scope_of(&self, nodes: Vec<usize>) -> Option<Scope> {
        let target = match nodes.as_slice() {
            [] => return None,
            &[one] => self.view.plain_targets(one).into_iter().next().or_else(|| self.view.target_of_all(&nodes)),
            _ => self.view.target_of_all(&nodes),
        };
        target.map(|target| Scope { nodes, target: Some(target), column: None })
    }

    /// The list or table that the claim's nouns mean.
    pub(super) fn listing(&self) -> Option<Scope> {
        let collection = self.view.collection(0, &self.nouns())?;
        let holder = std::iter::once(collection.container)
            .chain(self.page.ancestors(collection.container).take(1))
            .filter(|&at| at > 0);
        holder.into_iter().find_map(|at| self.scope_of(vec![at])).or_else(|| self.scope_of(collection.items))
    }

    /// The place that a phrase names.
    pub(super) fn locate(&self, phrase: &Phrase) -> Option<Scope> {
        let (view, page) = (self.view, self.page);
        if let Some(position) = phrase.position {
            let words = if phrase.is_bare() { self.nouns() } else { terms(&spell(&phrase.words)) };
            let (record, target) = view.nth_record(&words, position)?;
            return Some(Scope { nodes: vec![record], target: Some(target), column: None });
        }
        if let Some(css) =
            crate::agent::choose::selector(&[Description::label(phrase.quoted.first().map_or("", String::as_str))])
        {
            let nodes: Vec<usize> = page.all(0, |node| node.is(crate::page::Flag::Picked)).collect();
            return (!nodes.is_empty()).then(|| Scope {
                nodes,
                target: Some(Part::named("css", Template::literal(&css.1)).into()),
                column: None,
            });
        }
        let record = || {
            let spots = view.spots(0, phrase);
            let target = view.record_scope(*spots.first()?, phrase)?;
            Some(Scope {
                nodes: spots.iter().filter_map(|&spot| view.record_around(spot)).collect(),
                target: Some(target),
                column: None,
            })
        };
        let generic = phrase.words.iter().all(is_filler) && phrase.quoted.is_empty();
        let region = || {
            let found = view.containers(&Phrase {
                words: if generic { Vec::new() } else { phrase.words.clone() },
                ..phrase.clone()
            });
            let found: Vec<usize> = found
                .into_iter()
                .filter(|&at| !page.nodes[at].is_control() && !page.text(at).is_empty() || page.nodes[at].is_dialog())
                .collect();
            // The widest, since "the comments" are all of them.
            let outermost: Vec<usize> = found
                .iter()
                .copied()
                .filter(|&at| !found.iter().any(|&outer| outer != at && page.contains(outer, at)))
                .collect();
            let content: Vec<usize> = outermost.iter().copied().filter(|&at| !view.is_chrome(at)).collect();
            self.scope_of(if content.is_empty() && !phrase.kinds.iter().all(|kind| matches!(kind, Kind::Area)) {
                outermost
            } else {
                content
            })
        };
        match () {
            () if phrase.is(Kind::Record) && phrase.is_particular() => record(),
            () if generic && phrase.is(Kind::Collection) => self.listing(),
            () if generic
                && (phrase.kinds.is_empty()
                    || phrase
                        .kinds
                        .iter()
                        .any(|kind| matches!(kind, Kind::Area | Kind::Message | Kind::Error | Kind::Record)))
                && !phrase.is(Kind::Dialog) =>
            {
                None
            }
            () => region().or_else(|| (phrase.is_particular() && !phrase.kinds.is_empty()).then(record).flatten()),
        }
    }

    /// The heading of the column that words name, if some table has one.
    pub(super) fn column(&self, words: &[String]) -> Option<String> {
        let rows = self
            .view
            .collections(0)
            .into_iter()
            .map(|collection| collection.items[0])
            .filter(|&row| self.page.nodes[row].role == "row");
        let headings =
            rows.flat_map(|row| self.page.columns(row)).map(|column| (fit(words, &terms(&column.0), &[]), column.0));
        headings.filter(|pair| pair.0 >= SURE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1)
    }

    /// Takes the places out of a claim: its subject, where that holds the rest, and each "in …".
    pub(super) fn frame(&self) -> Result<Framed, Draft> {
        let claim = self.claim;
        let mut framed =
            Framed { scope: Scope { nodes: vec![0], ..Scope::default() }, tokens: Vec::new(), lost: Vec::new() };
        let says_more = claim.rest.iter().any(|token| !is_filler(token))
            || self.step.doc_string.is_some()
            || self.step.table.is_some();
        // What a list "says" stands above or below it.
        let speaks = claim.reported || claim.verb.as_ref().is_some_and(|verb| verb.stem == "say");
        let subject_holds = says_more
            && !(speaks && Phrase::new(&claim.subject).is(Kind::Collection))
            && (!claim.equates()
                || !claim.subject.iter().any(Token::is_quoted)
                || Phrase::new(&claim.subject).is(Kind::Record));
        for (tokens, holds) in [(&claim.subject, subject_holds), (&claim.rest, false)] {
            let starts_place = |at: &usize| {
                let next = tokens.get(at + 1);
                tokens[*at].is("in inside within under among on from")
                    && next.is_some_and(|next| {
                        list("article").has(next)
                            || next.is_quoted() && !tokens[*at].is("on from")
                            || next.is("row line")
                    })
            };
            let cuts: Vec<usize> = (0..tokens.len()).filter(starts_place).chain([tokens.len()]).collect();
            let mut from = 0;
            for (n, &to) in cuts.iter().enumerate() {
                let words = &tokens[from..to];
                let place = if n == 0 { holds.then_some(words) } else { Some(&words[1..]) };
                let used = place.map_or(Ok(0), |place| self.narrow(&mut framed, place))?;
                framed.tokens.extend_from_slice(if used == 0 { words } else { &words[used + usize::from(n > 0)..] });
                from = to;
            }
        }
        Ok(framed)
    }

    /// Narrows the scope to the place that these words start with, and says how many it used.
    fn narrow(&self, framed: &mut Framed, words: &[Token]) -> Result<usize, Draft> {
        let reading = Description::new(words).readings().pop().unwrap_or_default();
        let joined = reading.places.first().filter(|_| reading.head.is_bare() && reading.head.is(Kind::Record));
        let own = words
            .iter()
            .skip(1)
            .position(|token| {
                token.is(", and with as by for at that which containing saying to")
                    || token.is("of") && reading.head.is_particular()
            })
            .map_or(words.len(), |at| at + 1);
        let (phrase, used) = joined.map_or_else(
            || (Phrase::new(&words[..own]), own),
            |place| (reading.head.clone().joined(place.1.clone()), words.len()),
        );
        if phrase.noun.iter().any(|noun| noun.is("column"))
            && let Some(column) = self.column(&terms(&[phrase.quoted.join(" "), spell(&phrase.words)].join(" ")))
        {
            framed.scope.column = Some(column);
            return Ok(used);
        }
        match self.locate(&phrase) {
            Some(scope) => {
                let inside = |inner: &Scope, outer: &Scope| {
                    inner.nodes.iter().any(|&at| outer.nodes.iter().any(|&around| self.page.contains(around, at)))
                };
                let (inner, outer) = if inside(&scope, &framed.scope) {
                    (scope, framed.scope.clone())
                } else {
                    (framed.scope.clone(), scope)
                };
                if !inside(&inner, &outer) {
                    return Err(Draft::Untrue(format!("that is not in {}", phrase.whole)));
                }
                let nested = inner.nodes != outer.nodes;
                let target = inner.target.map(|target| target.inside(outer.target.as_ref().filter(|_| nested)));
                framed.scope = Scope { nodes: inner.nodes, target, column: framed.scope.column.take() };
                Ok(used)
            }
            None if phrase.position.is_some()
                || phrase.is(Kind::Dialog)
                    && self.passing.is_empty()
                    && !phrase.is(Kind::Message)
                    && !self.claim.negated =>
            {
                Err(Draft::Untrue(format!("the page does not show {}", phrase.whole)))
            }
            None if phrase.is_particular()
                && phrase.kinds.iter().any(|kind| matches!(kind, Kind::Record | Kind::Area | Kind::Collection))
                && !phrase.noun.iter().any(|noun| noun.is("page screen")) =>
            {
                Err(Draft::Untrue(format!("the page does not show {}", phrase.whole)))
            }
            None => {
                framed
                    .lost
                    .extend(phrase.words.iter().chain(&phrase.noun).filter(|word| !word.is_capitalised()).cloned());
                Ok(0)
            }
        }
    }

    /// Whether the claim is about what a list holds.
    pub(super) fn is_about_a_list(&self) -> bool {
        self.claim.says("listed lists list among them results table")
    }

    /// Whether text stands where an app only repeats what it was given: in a notice, a heading or its menus.
    pub(super) fn is_echo(&self, at: usize) -> bool {
        let titles = |node: &Node| node.role == "heading" || node.role == "label";
        self.view.is_message(at)
            || self.view.is_chrome(at)
            || self.view.record_around(at).is_none() && self.page.enclosing(at, titles).is_some()
    }
}
