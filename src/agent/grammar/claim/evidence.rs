//! Claims that something is shown. Every word must be accounted for by the text that shows it, by
//! where that text stands, or by a judge.

use super::{
    ClaimContext, Draft, Excerpt,
    comparison::{self, Match},
    needs::{self, Word},
    notices, order, paraphrase,
    scope::{self, Framed},
    site,
    words::{denials, has_kin, is_amount, names_a_kind},
};
use crate::{
    agent::view::landmarks,
    decide::phrase::{Mention, list, terms},
    page::{Expect, Flag, Node, Snapshot, text},
};

pub(super) fn evidence(context: &ClaimContext) -> Draft {
    let mut framed = match scope::frame(context) {
        Ok(framed) => framed,
        Err(draft) => return draft,
    };
    if let Some(unclear) = order::unaccounted(context.claim, &framed.tokens) {
        return unclear;
    }
    let speaks = context.claim.reported || context.claim.says("says say") || scope::quotes_a_tally(context.claim);
    if framed.scope.target.is_none()
        && scope::is_about_a_list(context.claim)
        && !speaks
        && let Some(listing) = scope::listing(context)
    {
        framed.scope = listing;
    }
    let needs = needs::needs(context, &framed);
    if needs.keys.is_empty() {
        return paraphrase::paraphrase(context, &framed, &needs);
    }
    let groups = needs.groups();
    Draft::all(groups.iter().map(|keys| match group(context, &framed, keys, &needs.words) {
        Draft::Doubtful(_) if groups.len() > 1 => {
            Draft::Unclear("the page says this in other words; make one claim for each item".into())
        }
        draft => draft,
    }))
}

/// The evidence for keys that must stand together.
fn group(context: &ClaimContext, framed: &Framed, keys: &[&Mention], words: &[Word]) -> Draft {
    if let Some(untrue) = notices::in_another_mood(context, &keys[0].text) {
        return untrue;
    }
    let wants_list =
        framed.lost.iter().any(|word| list("kind.collection").has(word)) || context.claim.says("listed among");
    let is_one_text = keys.len() == 1 && !wants_list && !context.claim.denies_within();
    let plainly = Expect::Text { head: context.exact(&keys[0].text), scope: framed.scope.target.clone() };
    if is_one_text && says_no_more(context, framed, keys[0], words) {
        return plainly.into();
    }
    let anchor = keys.iter().min_by_key(|key| (is_amount(&key.text), !key.quoted)).copied().unwrap_or(keys[0]);
    let spots = spots_of(context.page, framed, anchor);
    if spots.is_empty() {
        // An editable row has its values in fields.
        if let ([word], true) = (words, is_one_text)
            && let Some(heading) = column_of_row(context.page, framed, word)
        {
            let (head, is) = (context.exact(&heading), Some(context.exact(&anchor.text)));
            return Expect::Labelled { head, is, is_not: None, scope: framed.scope.target.clone() }.into();
        }
        // Text that runs over several lines is in no one of them.
        let may_span = is_one_text && words.iter().all(|word| word.classifies || word.lost);
        if let Some(draft) = in_passing(context, keys, words).or_else(|| may_span.then(|| plainly.into())) {
            return draft;
        }
    }
    let must_be_listed = wants_list && framed.scope.target.is_none();
    let usable = spots.into_iter().filter(|&spot| !(must_be_listed && is_aside(context, spot, anchor)));
    let mut objection = None;
    let mut matches: Vec<Match> = Vec::new();
    for spot in usable {
        match comparison::matched(context, framed, spot, keys, words) {
            Ok(matched) => matches.push(matched),
            Err(why) => objection = objection.or(Some(why.to_string())),
        }
    }
    matches.sort_by_key(|matched| (matched.doubts, matched.rank));
    let excerpt = |matched: Match| Excerpt { text: matched.text, checks: matched.checks };
    match matches.first() {
        Some(best) if best.doubts == 0 => Draft::Checks(best.checks.clone()),
        Some(_) => Draft::Doubtful(matches.into_iter().take(3).map(excerpt).collect()),
        None => match in_passing(context, keys, words).filter(|_| context.claim.reported) {
            Some(draft) => draft,
            None => Draft::Untrue(objection.unwrap_or_else(|| format!("\"{}\" is not shown there", anchor.text))),
        },
    }
}

/// Whether the other words only say what kind of thing shows the key. A bare number could be anything.
fn says_no_more(context: &ClaimContext, framed: &Framed, key: &Mention, words: &[Word]) -> bool {
    let names_a_column = |word: &Word| column_of_row(context.page, framed, word).is_some();
    let is_distinct = key.quoted || !is_amount(&key.text) || framed.scope.target.is_some();
    // `"Ada" is an editor`
    let is_predicate = |word: &Word| {
        let is_subject = context.claim.subject.iter().any(|token| key.text.ends_with(&token.text));
        is_subject && !word.classifies && !word.lost && context.claim.rest.contains(&word.token)
    };
    is_distinct
        && framed.scope.column.is_none()
        && words.iter().all(|word| names_a_kind(&word.token) && !names_a_column(word) && !is_predicate(word))
}

/// The heading that a word names, where the scope is one row.
fn column_of_row(page: &Snapshot, framed: &Framed, word: &Word) -> Option<String> {
    let mut headings = page.columns(framed.scope.root()).into_iter().map(|column| column.0);
    headings.find(|heading| terms(heading) == [word.term.clone()])
}

/// The runs of text in the scope that show a key.
fn spots_of(page: &Snapshot, framed: &Framed, key: &Mention) -> Vec<usize> {
    let shows = |&at: &usize| {
        text::mentions(&page.nodes[at].name, &key.text)
            || page.nodes[at].is(Flag::Break) && text::mentions(&page.line_from(at), &key.text)
    };
    framed.scope.nodes.iter().flat_map(|&scope| page.all(scope, Node::is_text)).filter(shows).take(60).collect()
}

/// "No results for Tea" lists no tea.
fn is_aside(context: &ClaimContext, spot: usize, key: &Mention) -> bool {
    let node = &context.page.nodes[spot];
    let stands_alone = node.is(Flag::Break) && text::fold(&node.name) == text::fold(&key.text);
    let is_an_entry = context.page.enclosing(spot, |node| node.role == "term").is_some();
    scope::is_echo(context, spot)
        || landmarks::record_around(context.view, spot).is_none() && !stands_alone && !is_an_entry
}

/// The evidence of a toast or an alert that has gone again.
fn in_passing(context: &ClaimContext, keys: &[&Mention], words: &[Word]) -> Option<Draft> {
    let own_denials: usize = keys.iter().map(|key| denials(&key.text)).sum();
    let agrees = |shown: &str| words.is_empty() || (denials(shown) > own_denials) == context.claim.denies_within();
    let has_keys = |shown: &&String| keys.iter().all(|key| text::mentions(shown, &key.text));
    let shown = context.passing.iter().filter(has_keys).find(|shown| agrees(shown))?;
    let checks = vec![Expect::Text { head: context.view.wording().loose(shown), scope: None }];
    let is_said = |word: &Word| has_kin(&word.term, &terms(shown)) && !site::is_undone_in(context.claim, shown, word);
    Some(if words.iter().all(|word| word.classifies || is_said(word)) {
        Draft::Checks(checks)
    } else {
        Draft::Doubtful(vec![Excerpt { text: shown.clone(), checks }])
    })
}
