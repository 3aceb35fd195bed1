//! Claims that quote nothing, and so must be tied to a line that says the same.

use super::{
    ClaimContext, Draft, Excerpt, judge,
    needs::{Needs, Word},
    notices,
    scope::Framed,
    site,
    words::{denials, has_digit, has_kin, kinds_of, names_a_kind},
};
use crate::{
    agent::view::collection,
    decide::phrase::{Claim, Kind, Token, kinship, list, opposed, terms, tokenize},
    page::{Expect, Node, Part, text},
};

fn is_error(word: &Word) -> bool {
    kinds_of(&word.token).contains(&Kind::Error)
}

fn words_of(line: &str) -> Vec<Token> {
    tokenize(&line.replace(['"', '“', '”'], " "))
}

pub(super) fn paraphrase(context: &ClaimContext, framed: &Framed, needs: &Needs) -> Draft {
    let (view, page) = (context.view, context.page);
    let is_a_thing = |word: &Word| names_a_kind(&word.token) || word.token.is("open opens opened validation");
    if needs.words.iter().all(is_a_thing) && !context.claim.denies_within() {
        return such_a_thing(context, framed, needs);
    }
    let wanted: Vec<&Word> = needs.words.iter().filter(|word| !names_a_kind(&word.token) || is_error(word)).collect();
    let could_tell = |&(at, score): &(usize, f32)| {
        let is_news =
            collection::is_message(view, at) || view.is_fresh(at) || !view.stayed() || !context.claim.reported;
        score > 0.0 && is_news && framed.scope.holds(page, at) && page.enclosing(at, Node::is_pressable).is_none()
    };
    let likely = judge::likely_lines(view, context.claim).into_iter().filter(could_tell).take(12);
    let lines = likely.map(|(at, _)| (page.line_from(at), Some(at)));
    let lines = lines.chain(context.passing.iter().map(|line| (line.clone(), None)));
    let mut excerpts = Vec::new();
    for (line, at) in lines.filter(|line| !says_otherwise(context.claim, &line.0, &wanted)) {
        let scope = framed.scope.target.clone().filter(|_| at.is_some());
        let checks = vec![Expect::Text { head: view.wording().loose(&line), scope }];
        if says_the_same(context, &line, at, &wanted) {
            return Draft::Checks(checks);
        } else if words_of(&line).len() > 1 {
            excerpts.push(Excerpt { text: line, checks });
        }
    }
    excerpts.truncate(5);
    if excerpts.is_empty() { Draft::Unclear("nothing on the page says that".into()) } else { Draft::Doubtful(excerpts) }
}

/// "an error is shown", "a dialog opens".
fn such_a_thing(context: &ClaimContext, framed: &Framed, needs: &Needs) -> Draft {
    let (page, body) = (context.page, context.claim.body());
    let is_dialog = body.iter().any(|token| list("kind.dialog").has(token) && !list("kind.message").has(token));
    match &framed.scope.target {
        _ if needs.words.iter().any(is_error) => notices::an_error(context, &framed.scope),
        // `the "Tea" row shows a message` says more than that the row is there.
        Some(head) if needs.words.iter().all(|word| !names_a_kind(&word.token)) => {
            Expect::Shows { head: head.clone() }.into()
        }
        None if is_dialog => {
            let role = page.all(0, Node::is_dialog).next().map_or("dialog", |at| &page.nodes[at].role);
            Expect::Shows { head: Part::of(role).into() }.into()
        }
        _ => Draft::Unclear("it names nothing to look for".into()),
    }
}

/// Whether a line cannot support the claim, whatever a judge may think.
fn says_otherwise(claim: &Claim, line: &str, wanted: &[&Word]) -> bool {
    let tokens = words_of(line);
    let is_under_way = list("progress").starts(&tokens).is_some();
    let is_undone = !claim.denies_within() && only_offers(&tokens, wanted)
        || wanted.iter().any(|word| site::is_undone_in(claim, line, word));
    let only_asks = line.ends_with('?') && !claim.says("asked prompted warned");
    let is_bad_news = denials(line) > 0 || list("trouble").is_in(line);
    let wants_bad_news =
        claim.denies_within() || list("trouble").find(&claim.tokens).is_some() || claim.says("refused rejected");
    let sought: Vec<String> = wanted.iter().map(|word| word.term.clone()).collect();
    // It is about the field that it stands by, which may be another.
    let is_anonymous = text::mentions(line, "this field") && !claim.says("field");
    is_anonymous
        || is_under_way
        || is_undone
        || only_asks
        || is_bad_news != wants_bad_news
        || opposed(&sought, &terms(line))
}

/// Whether a short line has the claim's words. Where it stands, at `at`, may supply the subject.
fn says_the_same(context: &ClaimContext, line: &str, at: Option<usize>, wanted: &[&Word]) -> bool {
    let (view, claim, tokens) = (context.view, context.claim, words_of(line));
    // "Delete" offers what only "deleted" reports.
    let says = |word: &&Word| {
        let any_form = claim.denies_within() || !word.token.low.ends_with("ed");
        tokens.iter().any(|token| token.low == word.token.low || any_form && token.stem == word.term)
    };
    let in_a_row =
        |at: usize| context.page.enclosing(at, |node| matches!(node.role.as_str(), "row" | "listitem")).is_some();
    let speaks_for_page = at.filter(|&at| collection::is_message(view, at) || !in_a_row(at) && !view.is_chrome(at));
    let around = speaks_for_page.map(|at| [view.surroundings(at), terms(&view.topic())].concat()).unwrap_or_default();
    let in_subject = |word: &&Word| claim.subject.contains(&word.token);
    let has_predicate = wanted.iter().any(|word| says(word) && !in_subject(word)) || wanted.iter().all(says);
    let has_all = wanted.iter().all(|word| says(word) || in_subject(word) && has_kin(&word.term, &around));
    // "3 closed" counts things, and says nothing of this one.
    let is_a_figure = has_digit(line) && tokens.len() <= 2;
    let denies_alike = !claim.denies_within() || denials(line) > 0;
    !wanted.is_empty()
        && has_predicate
        && has_all
        && denies_alike
        && tokens.len() <= wanted.len() * 3 + 8
        && !is_a_figure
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

    #[test]
    fn an_offer_is_not_its_result() {
        let token = tokenize("removed").remove(0);
        let word = Word { term: token.stem.clone(), token, classifies: false, lost: false };
        assert!(only_offers(&tokenize("Delete this page"), &[&word]));
        assert!(!only_offers(&tokenize("The page was deleted"), &[&word]));
    }
}
