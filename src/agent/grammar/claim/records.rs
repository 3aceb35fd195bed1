//! Claims that range over a list's records: every one, only these, and how often.

use super::{
    ClaimContext, Draft, count,
    needs::{self, Word},
    scope::{self, Framed},
    table,
    words::{has_kin, is_filler, is_list_word, is_plural, names_a_kind},
};
use crate::{
    agent::view::collection::{self, Collection},
    decide::phrase::{Claim, Kind, Mention, Phrase, Token, list, mentions, terms},
    page::{Expect, Part, Position, Target, text},
};

/// The list that a claim ranges over.
struct Range {
    collection: Collection,
    of: Target,
}

/// Whether they say "all the rows", "every book" or "each of them".
fn has_quantifier(tokens: &[Token]) -> bool {
    let names_records = |rest: &[Token]| {
        let noun = rest.iter().find(|token| !token.is("of") && !list("article").has(token));
        let is_a_kind =
            |noun: &Token| noun.is_word() && !is_filler(noun) && noun.count().is_none() && !noun.is_capitalised();
        noun.is_some_and(|noun| is_a_kind(noun) || noun.is("one them"))
    };
    (0..tokens.len()).any(|at| tokens[at].is("all every each") && names_records(&tokens[at + 1..]))
}

/// Whether they say "only paperbacks", and do not name the things.
fn says_only_a_sort(tokens: &[Token]) -> bool {
    let after = tokens.iter().skip_while(|token| !token.is("only")).skip(1);
    let sort: Vec<&Token> = after.take_while(|token| !is_filler(token)).collect();
    matches!(sort[..], [.., last] if is_plural(last) && !last.is_capitalised() && sort[0].count().is_none())
}

fn range(context: &ClaimContext, framed: &Framed) -> Option<Range> {
    // Later nouns say what the records show, and may be what another list is about.
    let nouns: Vec<String> = scope::nouns(context)
        .into_iter()
        .filter(|noun| !matches!(noun.as_str(), "all" | "everi" | "onli" | "none"))
        .take(1)
        .collect();
    let collection = collection::collection(context.view, framed.scope.root(), &nouns)?;
    let items = count::members(context, &collection, &nouns);
    Some(Range { of: collection::target_of_all(context.view, &items)?, collection: Collection { items, ..collection } })
}

/// What a cell on the page says, for a word that is its plural or lower-case form: "paperbacks".
fn cell_value(context: &ClaimContext, word: &Token) -> Option<String> {
    let mut cells = context.page.all(0, |node| node.is_text() && node.name.len() < 30);
    let says = |&at: &usize| {
        terms(&context.page.nodes[at].name) == [word.stem.clone()] && !collection::is_message(context.view, at)
    };
    cells.find(says).map(|at| text::squeeze(&context.page.nodes[at].name))
}

/// The values that these words give, each with the column that they name, if all the words are understood.
fn predicate(context: &ClaimContext, tokens: &[Token], range: &Range) -> Option<Vec<(String, Option<String>)>> {
    let named: Vec<Mention> = mentions(tokens, 0);
    let headings: Vec<String> =
        context.page.columns(range.collection.items[0]).into_iter().map(|column| column.0).collect();
    let heading = |words: &str| headings.iter().find(|heading| terms(heading) == terms(words)).cloned();
    let about = [context.view.surroundings(range.collection.items[0]), terms(&context.view.topic())].concat();
    let shown: Vec<_> = context.page.pieces(range.collection.items[0]).iter().map(|piece| terms(piece)).collect();
    let (mut values, mut column) = (Vec::new(), None);
    for mention in &named {
        match heading(&mention.text).filter(|_| named.len() > 1) {
            Some(heading) => column = Some(heading),
            None => values.push(mention.text.clone()),
        }
    }
    let loose = tokens.iter().enumerate().filter(|(at, _)| !named.iter().any(|mention| mention.span.contains(at)));
    for word in loose.map(|pair| pair.1).filter(|word| !is_filler(word) && !word.is("all every each only column")) {
        let classifies = is_list_word(word) || has_kin(&word.stem, &about) && !word.low.ends_with("ed");
        match heading(&word.text) {
            Some(heading) => column = Some(heading),
            None if classifies && !shown.contains(&vec![word.stem.clone()]) => {}
            None => values.push(cell_value(context, word)?),
        }
    }
    let column = column.filter(|_| values.len() == 1);
    (!values.is_empty()).then(|| values.into_iter().map(|value| (value, column.clone())).collect())
}

/// `every row has an "Edit" button`, which may be an icon with no text.
fn each_has_control(context: &ClaimContext, framed: &Framed) -> Option<Draft> {
    let (control, range) = (Phrase::new(&context.claim.rest), self::range(context, framed)?);
    let is_plain = control.words.is_empty() && !context.claim.negated && !context.claim.equates();
    let ([name], true) = (control.quoted.as_slice(), is_plain && (control.is(Kind::Button) || control.is(Kind::Link)))
    else {
        return None;
    };
    let rows = range.collection.items.len();
    let has_it = |n: usize| {
        let mut record = range.of.clone();
        record.part.position = Some(Position::Nth(n));
        Expect::Shows { head: Target::from(Part::named("control", context.exact(name))).inside(Some(&record)) }
    };
    let count = Expect::Count { head: range.of.clone(), is: Some(rows), at_least: None, at_most: None };
    Some(Draft::Checks(std::iter::once(count).chain((1..=rows).map(has_it)).collect()))
}

/// "every row shows X", "only paperbacks are listed", "none of the rows shows X".
pub(super) fn each(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let body = claim.body();
    let only_a_sort = says_only_a_sort(&body);
    let none = claim.negated
        && claim.tokens.first().is_some_and(|first| first.is("none no"))
        && claim
            .subject
            .iter()
            .any(|word| is_list_word(word) || is_plural(word) && cell_value(context, word).is_some());
    let all = has_quantifier(&body) || only_a_sort;
    if claim.reported || !(all || none) {
        return None;
    }
    if let Some(draft) = scope::predicated(context).ok().and_then(|framed| each_has_control(context, &framed)) {
        return Some(draft);
    }
    let understood = scope::predicated(context).ok().and_then(|framed| {
        let range = self::range(context, &framed)?;
        Some((predicate(context, &framed.tokens, &range)?, range.of))
    });
    let Some((values, of)) = understood.filter(|_| none || !claim.negated) else {
        let unclear = Draft::Unclear("quote what each row shows, as in: every row shows \"Paid\"".into());
        return (all && !only_a_sort).then_some(unclear);
    };
    if none {
        let mut head = of;
        head.part.with.extend(values.iter().map(|value| context.exact(&value.0)));
        return Some(Expect::Absent { head }.into());
    }
    let check = |(value, column): (String, Option<String>)| Expect::Each {
        head: context.exact(&value),
        column: column.map(|heading| context.exact(&heading)),
        of: of.clone(),
    };
    Some(Draft::Checks(values.into_iter().map(check).collect()))
}

/// `"Tea" appears twice`, `2 of the orders are "Paid"`.
pub(super) fn how_often(context: &ClaimContext) -> Option<Draft> {
    let (claim, mut body) = (context.claim, context.claim.body());
    let of_them = body.first().filter(|_| body.get(1).is_some_and(|next| next.is("of")) && claim.subject.len() > 2);
    let times = (0..body.len()).find_map(|at| match &body[at..] {
        [word, ..] if word.is("once twice") => Some((at..at + 1, if word.is("once") { 1 } else { 2 })),
        [number, times, ..] if times.is("times") => Some((at..at + 2, number.count()?)),
        _ => None,
    });
    // "One of them is …" says that there is one, and not that there is no other.
    let (span, number) = times.or(of_them.and_then(Token::count).filter(|&n| n > 1).map(|n| (0..1, n)))?;
    if claim.reported || claim.negated || claim.says("more least most than again") {
        return None;
    }
    body.drain(span);
    body.retain(|token| !token.is("exactly just"));
    context.reworded(Vec::new(), body, |case| {
        let framed = scope::frame(case).ok()?;
        let range = self::range(case, &framed)?;
        let mut head = range.of.clone();
        head.part.with.extend(predicate(case, &framed.tokens, &range)?.iter().map(|value| context.exact(&value.0)));
        Some(Expect::Count { head, is: Some(number), at_least: None, at_most: None }.into())
    })
}

/// "the members are A, B and C" names them all.
fn is_a_roll(claim: &Claim) -> bool {
    let names = mentions(&claim.rest, 0);
    let [first, others @ ..] = names.as_slice() else { return false };
    let lists = first.span.start == 0 && !others.is_empty() && others.iter().all(|name| name.listed);
    let of_several = claim.subject.last().is_some_and(|noun| noun.is_word() && noun.low.ends_with('s'));
    claim.equates() && !claim.negated && of_several && lists
}

/// These records, and no others.
pub(super) fn only(context: &ClaimContext) -> Option<Draft> {
    let (claim, view) = (context.claim, context.view);
    let counts = claim.tokens.windows(2).any(|pair| pair[0].is("only") && pair[1].count().is_some());
    let says_only = claim.says("only") && !counts || claim.says("nothing") && claim.says("else");
    if !(says_only || is_a_roll(context.claim)) || claim.reported {
        return None;
    } else if claim.negated {
        return Some(Draft::Unclear("say what is listed, and not what is not".into()));
    }
    let framed = match scope::frame(context) {
        Ok(framed) => framed,
        Err(draft) => return Some(draft),
    };
    let (needs, within, nouns) = (needs::needs(context, &framed), framed.scope.root(), scope::nouns(context));
    let mut likely = collection::likely_collections(view, within, &nouns).into_iter().map(|list| list.0);
    let collection = likely.find(|list| needs.keys.iter().any(|key| table::lists(context.page, list, &key.text)));
    let shown_by =
        |&item: &usize| needs.keys.iter().filter(|key| text::mentions(&context.page.text(item), &key.text)).count();
    let has_a_row_each = |list: &Collection| list.items.iter().all(|item| shown_by(item) <= 1);
    if !says_only && !collection.as_ref().is_some_and(has_a_row_each) {
        return None;
    }
    let describes = |word: &Word| {
        let is_done = list("state.done").has(&word.token) && !is_filler(&word.token) && !names_a_kind(&word.token);
        word.token.low.ends_with("ed") || is_done
    };
    if needs.keys.is_empty() || needs.words.iter().any(describes) {
        return Some(Draft::Unclear("name the things that are listed".into()));
    }
    let stated = claim.tokens.iter().find_map(|token| token.count().filter(|_| !token.is("one")));
    if stated.is_some_and(|stated| stated != needs.keys.len()) {
        return Some(Draft::Untrue(format!("the earlier step named {}", needs.keys.len())));
    }
    let here = collection.filter(|_| scope::place_elsewhere(context, &framed).is_none());
    let Some(of) =
        here.and_then(|collection| collection::target_of_all(view, &count::members(context, &collection, &nouns)))
    else {
        return Some(Draft::Untrue(format!("no list shows \"{}\"", needs.keys[0].text)));
    };
    let head = needs.keys.iter().map(|key| vec![context.exact(&key.text)]).collect();
    Some(Expect::Rows { head, columns: Vec::new(), of, only: true, ordered: false }.into())
}
