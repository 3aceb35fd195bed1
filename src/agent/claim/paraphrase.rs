//! Claims that quote nothing, and so must be tied to a line that says the same.

use super::{
    Case, Draft, Excerpt,
    evidence::{Needs, Word, denials},
    scope::Framed,
};
use crate::{
    page::{Expect, Node, Part, Target},
    phrase::{Kind, Token, best_kin, kinship, list, opposed, terms},
};

impl Case<'_, '_> {
    pub(super) fn paraphrase(&self, framed: &Framed, needs: &Needs) -> Draft {
        let (view, page, claim) = (self.view, self.page, self.claim);
        let kinds = |word: &Word| Kind::ending(std::slice::from_ref(&word.token)).0;
        if needs.words.iter().all(|word| !kinds(word).is_empty() || word.token.is("open opens opened validation")) {
            let erred = needs.words.iter().any(|word| kinds(word).contains(&Kind::Error));
            let opened =
                claim.body().iter().any(|token| list("kind.dialog").has(token) && !list("kind.message").has(token));
            return match &framed.scope.target {
                _ if erred => {
                    Expect::Shows { head: Target::from(Part::of("error")).inside(framed.scope.target.as_ref()) }.into()
                }
                Some(head) => Expect::Shows { head: head.clone() }.into(),
                None if opened => Expect::Shows {
                    head: Part::of(page.all(0, Node::is_dialog).next().map_or("dialog", |at| &page.nodes[at].role))
                        .into(),
                }
                .into(),
                None => Draft::Unclear("it names nothing to look for".into()),
            };
        }
        let wanted: Vec<&Word> =
            needs.words.iter().filter(|word| kinds(word).is_empty() || kinds(word).contains(&Kind::Error)).collect();
        let denies = claim.rest.iter().any(|token| list("negator").has(token));
        let in_scope = |at: usize| framed.scope.nodes.iter().any(|&scope| page.contains(scope, at));
        let lines = view
            .likely_lines(claim)
            .into_iter()
            .filter(|line| in_scope(line.0) && page.enclosing(line.0, Node::is_pressable).is_none() && line.1 > 0.0);
        let shown = lines.take(12).map(|(at, _)| (page.line_from(at), Some(at)));
        let mut excerpts = Vec::new();
        for (line, at) in shown.chain(self.passing.iter().map(|line| (line.clone(), None))) {
            let (own, tokens) = (terms(&line), crate::phrase::tokenize(&line.replace(['"', '“', '”'], " ")));
            let sought: Vec<String> = wanted.iter().map(|word| word.term.clone()).collect();
            if list("progress").starts(&tokens).is_some()
                || !denies && only_offers(&tokens, &wanted)
                || line.ends_with('?') && !claim.says("asked prompted warned")
                || (denials(&line) > 0 || list("trouble").is_in(&line))
                    != (denies || list("trouble").find(&claim.tokens).is_some() || claim.says("refused rejected"))
                || opposed(&sought, &own)
            {
                continue;
            }
            let around = at.map(|at| [view.surroundings(at), terms(&view.topic())].concat()).unwrap_or_default();
            // "Delete" offers what only "deleted" reports.
            let says = |word: &&Word| {
                tokens.iter().any(|token| {
                    token.low == word.token.low
                        || (denies || !word.token.low.ends_with("ed")) && token.stem == word.term
                })
            };
            let in_subject = |word: &&Word| {
                claim.subject.contains(&word.token)
                    && best_kin(&word.term, &around) > 0.7
                    && at.is_some_and(|at| {
                        page.enclosing(at, |node| matches!(node.role.as_str(), "row" | "listitem")).is_none()
                            || view.is_message(at)
                    })
            };
            let checks = vec![Expect::Text {
                head: view.wording().loose(&line),
                scope: framed.scope.target.clone().filter(|_| at.is_some()),
            }];
            let predicate_said =
                wanted.iter().any(|word| says(word) && !claim.subject.contains(&word.token)) || wanted.iter().all(says);
            let tells =
                at.is_none_or(|at| view.is_message(at) || view.is_fresh(at) || !view.stayed()) || !claim.reported;
            if predicate_said
                && tells
                && wanted.iter().all(|word| says(word) || in_subject(word))
                && tokens.len() <= wanted.len() * 3 + 8
                && !line.contains(|c: char| c.is_ascii_digit()) | (tokens.len() > 2)
            {
                return Draft::Checks(checks);
            }
            if tokens.len() > 1 && tells {
                excerpts.push(Excerpt { text: line, checks });
            }
        }
        excerpts.truncate(5);
        if excerpts.is_empty() {
            Draft::Unclear("nothing on the page says that".into())
        } else {
            Draft::Doubtful(excerpts)
        }
    }
}

/// Whether a line offers or threatens what the claim says was done: "Delete this page" for "it was deleted".
fn only_offers(line: &[Token], claimed: &[&Word]) -> bool {
    let is_done = |token: &Token| token.low.ends_with("ed");
    claimed.iter().filter(|word| is_done(&word.token)).any(|word| {
        let same: Vec<&Token> = line.iter().filter(|token| kinship(&token.stem, &word.term) > 0.7).collect();
        !same.is_empty() && !same.into_iter().any(is_done) && list("confirmation").find(line).is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::phrase::tokenize;

    #[test]
    fn an_offer_is_not_its_result() {
        let token = tokenize("removed").remove(0);
        let word = Word { term: token.stem.clone(), token, classifies: false, lost: false };
        assert!(only_offers(&tokenize("Delete this page"), &[&word]));
        assert!(!only_offers(&tokenize("The page was deleted"), &[&word]));
    }
}
