//! Claims that something is shown. Every word must be accounted for by the text that shows it, by
//! where that text stands, or by a judge.

use super::{
    Case, Draft, Excerpt,
    needs::Word,
    scope::Framed,
    witness::Witness,
    words::{denials, has_kin, is_amount, names_a_kind},
};
use crate::{
    decide::phrase::{Mention, list, terms},
    page::{Expect, Flag, Node, text},
};

impl Case<'_, '_> {
    pub(super) fn evidence(&self) -> Draft {
        let mut framed = match self.frame() {
            Ok(framed) => framed,
            Err(draft) => return draft,
        };
        if let Some(unclear) = self.unaccounted(&framed.tokens) {
            return unclear;
        }
        let speaks = self.claim.reported || self.claim.says("says say");
        if framed.scope.target.is_none()
            && self.is_about_a_list()
            && !speaks
            && let Some(listing) = self.listing()
        {
            framed.scope = listing;
        }
        let needs = self.needs(&framed);
        if needs.keys.is_empty() {
            return self.paraphrase(&framed, &needs);
        }
        let groups = needs.groups();
        Draft::all(groups.iter().map(|keys| match self.group(&framed, keys, &needs.words) {
            Draft::Doubtful(_) if groups.len() > 1 => {
                Draft::Unclear("the page says this in other words; make one claim for each item".into())
            }
            draft => draft,
        }))
    }

    /// The evidence for keys that must stand together.
    fn group(&self, framed: &Framed, keys: &[&Mention], words: &[Word]) -> Draft {
        if let Some(untrue) = self.in_another_mood(&keys[0].text) {
            return untrue;
        }
        let wants_list =
            framed.lost.iter().any(|word| list("kind.collection").has(word)) || self.claim.says("listed among");
        let is_one_text = keys.len() == 1 && !wants_list && !self.claim.denies_within();
        let plainly = Expect::Text { head: self.exact(&keys[0].text), scope: framed.scope.target.clone() };
        if is_one_text && self.says_no_more(framed, keys[0], words) {
            return plainly.into();
        }
        let anchor = keys.iter().min_by_key(|key| (is_amount(&key.text), !key.quoted)).copied().unwrap_or(keys[0]);
        let spots = self.spots_of(framed, anchor);
        if spots.is_empty() {
            // An editable row has its values in fields.
            if let ([word], true) = (words, is_one_text)
                && let Some(heading) = self.column_of_row(framed, word)
            {
                let (head, is) = (self.exact(&heading), Some(self.exact(&anchor.text)));
                return Expect::Labelled { head, is, is_not: None, scope: framed.scope.target.clone() }.into();
            }
            // Text that runs over several lines is in no one of them.
            let may_span = is_one_text && words.iter().all(|word| word.classifies || word.lost);
            if let Some(draft) = self.in_passing(keys, words).or_else(|| may_span.then(|| plainly.into())) {
                return draft;
            }
        }
        let must_be_listed = wants_list && framed.scope.target.is_none();
        let usable = spots.into_iter().filter(|&spot| !(must_be_listed && self.is_aside(spot, anchor)));
        let mut objection = None;
        let mut witnesses: Vec<Witness> = Vec::new();
        for spot in usable {
            match self.witness(framed, spot, keys, words) {
                Ok(witness) => witnesses.push(witness),
                Err(why) => objection = objection.or(Some(why)),
            }
        }
        witnesses.sort_by_key(|witness| (witness.doubts, witness.rank));
        let excerpt = |witness: Witness| Excerpt { text: witness.text, checks: witness.checks };
        match witnesses.first() {
            Some(best) if best.doubts == 0 => Draft::Checks(best.checks.clone()),
            Some(_) => Draft::Doubtful(witnesses.into_iter().take(3).map(excerpt).collect()),
            None => match self.in_passing(keys, words).filter(|_| self.claim.reported) {
                Some(draft) => draft,
                None => Draft::Untrue(objection.unwrap_or_else(|| format!("\"{}\" is not shown there", anchor.text))),
            },
        }
    }

    /// Whether the other words only say what kind of thing shows the key. A bare number could be anything.
    fn says_no_more(&self, framed: &Framed, key: &Mention, words: &[Word]) -> bool {
        let names_a_column = |word: &Word| self.column_of_row(framed, word).is_some();
        let is_distinct = key.quoted || !is_amount(&key.text) || framed.scope.target.is_some();
        // `"Ada" is an editor`
        let is_predicate = |word: &Word| {
            let is_subject = self.claim.subject.iter().any(|token| key.text.ends_with(&token.text));
            is_subject && !word.classifies && !word.lost && self.claim.rest.contains(&word.token)
        };
        is_distinct
            && framed.scope.column.is_none()
            && words.iter().all(|word| names_a_kind(&word.token) && !names_a_column(word) && !is_predicate(word))
    }

    /// The heading that a word names, where the scope is one row.
    fn column_of_row(&self, framed: &Framed, word: &Word) -> Option<String> {
        let mut headings = self.page.columns(framed.scope.root()).into_iter().map(|column| column.0);
        headings.find(|heading| terms(heading) == [word.term.clone()])
    }

    /// The runs of text in the scope that show a key.
    fn spots_of(&self, framed: &Framed, key: &Mention) -> Vec<usize> {
        let page = self.page;
        let shows = |&at: &usize| {
            text::mentions(&page.nodes[at].name, &key.text)
                || page.nodes[at].is(Flag::Break) && text::mentions(&page.line_from(at), &key.text)
        };
        framed.scope.nodes.iter().flat_map(|&scope| page.all(scope, Node::is_text)).filter(shows).take(60).collect()
    }

    /// "No results for Tea" lists no tea.
    fn is_aside(&self, spot: usize, key: &Mention) -> bool {
        let node = &self.page.nodes[spot];
        let stands_alone = node.is(Flag::Break) && text::fold(&node.name) == text::fold(&key.text);
        self.is_echo(spot) || self.view.record_around(spot).is_none() && !stands_alone
    }

    /// The evidence of a toast or an alert that has gone again.
    fn in_passing(&self, keys: &[&Mention], words: &[Word]) -> Option<Draft> {
        let own_denials: usize = keys.iter().map(|key| denials(&key.text)).sum();
        let agrees = |shown: &str| words.is_empty() || (denials(shown) > own_denials) == self.claim.denies_within();
        let has_keys = |shown: &&String| keys.iter().all(|key| text::mentions(shown, &key.text));
        let shown = self.passing.iter().filter(has_keys).find(|shown| agrees(shown))?;
        let checks = vec![Expect::Text { head: self.view.wording().loose(shown), scope: None }];
        let is_said = |word: &Word| has_kin(&word.term, &terms(shown)) && !self.is_undone_in(shown, word);
        Some(if words.iter().all(|word| word.classifies || is_said(word)) {
            Draft::Checks(checks)
        } else {
            Draft::Doubtful(vec![Excerpt { text: shown.clone(), checks }])
        })
    }
}
