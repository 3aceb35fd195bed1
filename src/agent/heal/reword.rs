//! Finds a result that is now put in words that the claim's own do not reach.

use super::likeness::{contrary, numbers};
use crate::{
    agent::{View, view::collection},
    decide::phrase::{list, mentions, opposed, terms, tokenize},
    page::{Check, Expect, Finder, Node, text},
};

/// The one message that stands where the old text did, with all that the step states, and in the same mood.
///
/// Its words are no evidence, so this is only for a scenario whose change to the app's state is compared.
pub(super) fn successor(view: &View, old: &Expect) -> Option<Check> {
    let Expect::Text { head, scope } = old else { return None };
    let (page, was) = (view.page, head.plain());
    let scopes = scope.as_ref().map_or(Ok(vec![0]), |scope| Finder::visible(page, view.memory).all(scope)).ok()?;
    let stated: Vec<String> = mentions(&tokenize(&view.context.said), 1).into_iter().map(|it| it.text).collect();
    let intent = terms(view.context.last_action.as_deref().unwrap_or_default());
    let fits = |(at, line): &(usize, String)| {
        let keeps = stated.iter().all(|it| !text::mentions(&was, it) || text::mentions(line, it));
        let sours = ["trouble", "complaint", "progress"].iter().any(|words| list(words).is_in(line));
        let worries = sours || line.contains('?') || page.enclosing(*at, Node::is_error).is_some();
        let turns = contrary(&was, line) || opposed(&intent, &terms(line));
        keeps && numbers(&was) == numbers(line) && !worries && !turns
    };
    let is_news =
        |line: &(usize, String)| collection::is_message(view, line.0) && (!view.stayed() || view.is_fresh(line.0));
    let news: Vec<_> = scopes.into_iter().flat_map(|at| page.lines(at)).filter(is_news).collect();
    let [line] = news.as_slice() else { return None };
    let expect = Expect::Text { head: view.wording().loose(&line.1), scope: scope.clone() };
    fits(line).then_some(Check { judged: true, ..expect.into() })
}
