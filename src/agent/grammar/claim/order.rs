//! Claims about where things stand in a list: before, between, first, sorted.

use super::{
    ClaimContext, Draft,
    scope::{self, Framed},
    words::{has_digit, is_filler, is_list_word, names_a_kind},
};
use crate::{
    agent::view::collection,
    decide::phrase::{Claim, Mention, Token, list, mentions, spell, terms},
    page::{Expect, Position, Template, text},
};

/// The place that a word such as "first" or "bottom" gives.
fn position(token: &Token) -> Option<Position> {
    match token.low.as_str() {
        _ if !token.is_word() || token.is_capitalised() => None,
        "top" => Some(Position::Nth(1)),
        "last" | "bottom" => Some(Position::Last),
        _ => token.ordinal().map(Position::Nth),
    }
}

/// The place that "listed first", "second in the list" or "at the top of the table" gives, and where that word is.
/// `lost` are the words for a list that was not found.
fn rank(tokens: &[Token], lost: &[Token]) -> Option<(usize, Position)> {
    let of_list =
        |next: &Token| is_filler(next) && !next.is("page screen") || is_list_word(next) || lost.contains(next);
    let ranks = |at: usize| position(&tokens[at]).filter(|_| tokens[at + 1..].iter().all(of_list));
    (0..tokens.len()).find_map(|at| Some((at, ranks(at)?)))
}

/// Whether these words, such as "highest first", put the greatest at the top. `None` if they are not understood.
fn descends(words: &[Token]) -> Option<bool> {
    let end = |word: &Token| [("end.high", true), ("end.low", false)].into_iter().find(|end| list(end.0).has(word));
    let is_known = |word: &Token| {
        is_filler(word) || end(word).is_some() || word.is("order column last top bottom reverse sorted ordered recent")
    };
    let from_a = words.windows(2).any(|pair| pair[0].is("a") && pair[1].is("to"));
    let leads_high = !from_a && words.iter().find_map(end).is_some_and(|end| end.1);
    let turn = words.iter().find(|word| word.is("first top last bottom")).is_some_and(|word| word.is("last bottom"));
    let reversed = words.iter().any(|word| word.is("reverse"));
    words.iter().all(is_known).then_some(leads_high ^ turn ^ reversed)
}

/// `"A" comes before "B"`, `"B" sits between "A" and "C"`, `the order is "A", "B", "C"`.
pub(super) fn order(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let (reversed, between) = (claim.says("after below follows beneath"), claim.says("between"));
    let in_this_order = claim.says("in") && claim.says("this that following");
    let is_roll = claim.equates() && claim.mentions().iter().any(|mention| mention.listed);
    let forward =
        claim.says("before above precedes ahead followed") || claim.says("order") && (in_this_order || is_roll);
    if !(reversed || between || forward) || claim.reported {
        return None;
    }
    let framed = scope::predicated(context).ok()?;
    let named = mentions(&framed.tokens, 0);
    if named.len() < 2 {
        return None;
    }
    let in_turn =
        if between { named.len() == 3 && !claim.negated } else { named.len() == 2 || !reversed && !claim.negated };
    if !in_turn || says_more_than_order(&framed, &named) {
        return Some(Draft::Unclear("say only which text comes before which".into()));
    }
    let mut names: Vec<&str> = named.iter().map(|name| name.text.as_str()).collect();
    let lists_all = |at: usize| names.iter().all(|name| text::mentions(&context.page.text(at), name));
    let listing =
        scope::listing(context).filter(|listing| framed.scope.target.is_none() && lists_all(listing.nodes[0]));
    let scope = listing.unwrap_or(framed.scope);
    if between {
        // Which of its neighbours comes first is not claimed.
        let shown = text::fold_lines(&context.page.text(scope.root()));
        let place = |name: &str| text::occurrences(&shown, &text::fold(name)).first().map(|span| span.start);
        names[1..].sort_by_key(|name| place(name));
        names.swap(0, 1);
    } else if reversed != claim.negated {
        names.reverse();
    }
    let head: Vec<Template> = names.iter().map(|name| context.exact(name)).collect();
    Some(if claim.says("directly immediately right just straight") {
        side_by_side(context, scope.root(), names[0], head)
    } else {
        Expect::Order { head, scope: scope.target }.into()
    })
}

/// With nothing between them, each name has a place of its own, counted from where the first is.
fn side_by_side(context: &ClaimContext, within: usize, first: &str, names: Vec<Template>) -> Draft {
    let placed = || {
        let items = collection::collection(context.view, within, &scope::nouns(context))
            .filter(|_| !context.claim.negated)?
            .items;
        let from = items.iter().position(|&item| text::mentions(&context.page.text(item), first))?;
        let records = collection::target_of_all(context.view, &items)?;
        let check = |(n, head): (usize, Template)| {
            let mut record = records.clone();
            record.part.position = Some(Position::Nth(from + n + 1));
            Expect::Text { head, scope: Some(record) }
        };
        Some(Draft::Checks(names.into_iter().enumerate().map(check).collect()))
    };
    placed().unwrap_or_else(|| Draft::Unclear("say only which text comes before which".into()))
}

/// `"Tea" is listed first`, `"Tea" is the last row`, `"Tea" is at the top of the "Done" column`.
pub(super) fn ranked(context: &ClaimContext) -> Option<Draft> {
    let (claim, mut body) = (context.claim, context.claim.body());
    let after = mentions(&body, 0).first()?.span.end;
    let at = (after..body.len()).find(|&at| position(&body[at]).is_some()).filter(|_| !claim.reported)?;
    // "top of the …" and "last row of the …" name a place, as "in" does.
    if let Some(of) = body[at..].iter().take(3).position(|token| token.is("of")) {
        body.splice(at + of..=at + of, crate::decide::phrase::tokenize("in"));
    }
    let (name, rest) = body.split_at(at + 1);
    let mut framed = context.reworded(Vec::new(), rest.to_vec(), scope::frame).ok()?;
    framed.tokens.splice(..0, name.iter().cloned());
    let [name] = &mentions(&framed.tokens, 0)[..] else { return None };
    let (_, position) = rank(&framed.tokens[name.span.end..], &framed.lost)?;
    let collection = collection::collection(context.view, framed.scope.root(), &scope::nouns(context));
    let record = collection.and_then(|collection| collection::target_of_all(context.view, &collection.items));
    let Some(mut record) = record.filter(|_| scope::place_elsewhere(context, &framed).is_none()) else {
        return Some(Draft::Untrue("no list on the page has a row in that place".into()));
    };
    record.part.position = Some(position);
    let (head, scope) = (context.exact(&name.text), Some(record));
    Some(if claim.negated { Expect::NoText { head, scope, gone: true } } else { Expect::Text { head, scope } }.into())
}

/// "the rows are sorted by price, highest first".
pub(super) fn sorted(context: &ClaimContext) -> Option<Draft> {
    let (claim, body) = (context.claim, context.claim.body());
    let by = body.iter().position(|token| token.is("by")).filter(|_| claim.says("sorted ordered order"));
    let directed = claim.says("ascending descending alphabetical alphabetically") && mentions(&body, 0).is_empty();
    // `"Tea" was ordered by Ada`
    let names_a_thing = claim.subject.iter().any(|token| token.is_quoted() || token.is_literal());
    if names_a_thing && !claim.says("sorted") && !directed {
        return None;
    }
    let from = by.map(|at| at + 1).or(directed.then_some(0))?;
    let is_direction = |token: &Token| list("end.high").has(token) || list("end.low").has(token);
    let start = from + body[from..].iter().take_while(|token| token.is_grammar() || is_direction(token)).count();
    let is_name = |token: &&Token| !token.is_grammar() && !is_direction(token) && !token.is("column sorted");
    let end = start + body[start..].iter().take_while(is_name).count();
    let lead = &body[claim.subject.len().min(start)..start];
    let manner: Vec<Token> = lead.iter().chain(&body[end..]).cloned().collect();
    let check = || {
        let head =
            scope::column(context, &terms(&spell(&body[start..end]))).filter(|_| !claim.negated && !claim.reported)?;
        let of = collection::target_of_all(
            context.view,
            &collection::collection(context.view, 0, &scope::nouns(context))?.items,
        )?;
        Some(Expect::Sorted { head: context.exact(&head), of, descending: descends(&manner)? }.into())
    };
    Some(
        check().unwrap_or_else(|| Draft::Unclear("name a column of the table, or list the rows in their order".into())),
    )
}

/// Words that would change what a claim means, and that no check has taken up.
pub(super) fn unaccounted(claim: &Claim, tokens: &[Token]) -> Option<Draft> {
    let compares = |pair: &[Token]| {
        pair[0].is("than") || pair[0].is("least most over under above below before after") && pair[1].is_literal()
    };
    let differs = tokens.windows(3).any(|words| list("changing").has(&words[0]) && words[1].is("by"))
        || tokens.windows(2).any(|pair| pair[0].is("up down") && pair[1].is("by"));
    let ranks = |at: usize| {
        let stands_alone = tokens.get(at + 1).is_none_or(|next| next.is("in on of among ,"));
        position(&tokens[at]).is_some()
            && !names_a_kind(&tokens[at])
            && (stands_alone || rank(&tokens[at..], &[]).is_some())
    };
    let counts = tokens.iter().any(|token| token.is("twice times"));
    let changes_meaning = tokens.windows(2).any(compares) || differs || (1..tokens.len()).any(ranks) || counts;
    (changes_meaning && !claim.reported).then(|| Draft::Unclear("say the exact value or row that is expected".into()))
}

/// `"Tea" is due before 3 May` is about a day, and not about where two texts stand.
fn says_more_than_order(framed: &Framed, named: &[Mention]) -> bool {
    let (first, last) = (&named[0], &named[named.len() - 1]);
    let is_figure = |name: &Mention| has_digit(&name.text) && !name.text.starts_with(char::is_alphabetic);
    let is_plain = |at: usize| {
        let token = &framed.tokens[at];
        let is_noun = at > 0 && list("article").has(&framed.tokens[at - 1])
            || named.iter().any(|name| name.span.end == at && name.span.start > 0);
        is_filler(token) || names_a_kind(token) || list("ordering").has(token) || is_noun
    };
    let mut inner = (first.span.end..last.span.start).filter(|at| !named.iter().any(|name| name.span.contains(at)));
    !inner.all(is_plain) || is_figure(last) && !last.quoted && !is_figure(first)
}
