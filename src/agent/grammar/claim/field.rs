//! Claims about what a field holds or offers.

use super::{ClaimContext, Draft, control, words::is_filler};
use crate::{
    agent::view::rank::Want,
    decide::phrase::{Description, Kind, Phrase, Token, list, spell, trim},
    page::{Expect, Node, Snapshot, Target, Template, text},
};

/// The words of the predicate that give a value.
fn value_words<'a>(context: &ClaimContext<'a, '_>) -> &'a [Token] {
    // `"Tea" is under "Drinks"` gives a place, and no value.
    let adds_nothing = |token: &Token| {
        is_filler(token) && !token.is("under in inside within among from by for than more")
            || token.is("set equal equals filled prefilled pre-filled populated")
    };
    let rest = &context.claim.rest;
    let filled_in = rest.windows(2).position(|pair| pair[0].is("filled") && pair[1].is("in"));
    trim(&rest[filled_in.map_or(0, |at| at + 2)..], adds_nothing)
}

/// The one value that the predicate gives, if that is all it says.
pub(super) fn value(context: &ClaimContext) -> Option<String> {
    match value_words(context) {
        [] => context.step.doc_string.clone(),
        [word] if list("state.empty").has(word) => Some(String::new()),
        [word] if word.is("zero") => Some("0".into()),
        [value] => Some(value.text.clone()),
        words => {
            let is_plain = words.len() <= 4 && words.iter().all(|token| token.is_word() && !token.is_grammar());
            is_plain.then(|| spell(words))
        }
    }
}

/// Refuses to deny words that may only describe a value: no total is ever the text "negative".
pub(super) fn denies_no_value(context: &ClaimContext, value: &str) -> Option<Draft> {
    let is_literal =
        |token: &Token| token.is_quoted() || token.is_literal() || token.is_capitalised() || token.is("zero");
    let has_it = |page: &Snapshot| {
        let mut options = page.nodes.iter().flat_map(|node| &node.options);
        text::mentions(&page.shown(0), value) || options.any(|option| text::same_value(&option.label, value))
    };
    let is_a_value = value.is_empty()
        || value_words(context).iter().all(is_literal)
        || context.claim.subject.is_empty()
        || context.view.context.before.as_ref().is_some_and(has_it)
        || has_it(context.page);
    (context.claim.negated && !is_a_value).then(|| Draft::Unclear("quote the value that it must not have".into()))
}

pub(super) fn field(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let (words, value) = match claim.rest.as_slice() {
        // `I see "x" in the "Name" field`
        [value, within, words @ ..] if within.is("in inside") && claim.subject.is_empty() => {
            (words, value.text.clone())
        }
        _ => {
            let lead = claim.subject.iter().take_while(|token| token.is("the value text content contents of in"));
            (&claim.subject[lead.count()..], self::value(context)?)
        }
    };
    let description = Description::new(words);
    let head = description.readings().pop()?.head;
    let says_field = is_called_a_field(&head);
    let maybe_field = says_field
        || is_a_fields_label(context, &head)
        || head.is(Kind::Field)
        || claim.says("value prefilled pre-filled");
    let holds = |field: &Description| match control::named(context.view, &field.0, Want::Field) {
        Some(Ok((at, head))) => holding(context, at, head, &value),
        Some(Err(unclear)) => Some(unclear),
        None => says_field.then(|| Draft::Untrue(format!("no field on the page is clearly {}", field.text()))),
    };
    // `the "Town" and "Postcode" fields`
    let fields = if head.quoted.len() > 1 { description.each() } else { vec![description] };
    let drafts: Option<Vec<Draft>> = fields.iter().map(holds).collect();
    drafts.filter(|_| maybe_field && !words.is_empty()).map(Draft::all)
}

/// "Town contains …" has a label for its subject, where "the comments contain …" has not.
fn is_a_fields_label(context: &ClaimContext, head: &Phrase) -> bool {
    let is_name = |first: &Token| first.is_quoted() || first.is_capitalised() && !first.is_grammar();
    let is_labelled = |node: &Node| node.is_field() && text::fold(text::bare(&node.name)) == text::fold(&head.whole);
    context.claim.subject.first().is_some_and(is_name)
        && context.claim.verb_is("contain")
        && context.page.all(0, is_labelled).next().is_some()
}

fn holding(context: &ClaimContext, at: usize, head: Target, value: &str) -> Option<Draft> {
    let (claim, node) = (context.claim, &context.page.nodes[at]);
    if node.is_select() && claim.verb_is("contain includ list offer") {
        return Some(Expect::Offers { head: context.exact(value), list: head, absent: claim.negated }.into());
    } else if node.is_toggle() {
        return None;
    } else if let Some(unclear) = denies_no_value(context, value) {
        return Some(unclear);
    }
    let partly = (claim.verb.is_none() || claim.verb_is("contain includ")) && !value.is_empty();
    let (held, exact) = (context.page.value_of(at), context.exact(value));
    let (is, is_not, contains) = match (claim.negated, partly) {
        (false, false) => (Some(exact), None, None),
        (false, true) => (None, None, Some(exact)),
        (true, true) if text::mentions(&held, value) => return Some(Draft::Untrue(format!("{head} holds that"))),
        // Wildcards would also find "Ann" in "Anna".
        (true, true) if !text::fold(&held).contains(&text::fold(value)) => {
            (None, Some(Template::join([Template::slot("*"), exact, Template::slot("*")])), None)
        }
        (true, _) => (None, Some(exact), None),
    };
    Some(Expect::Value { head, is, is_not, contains }.into())
}

/// `the "Size" dropdown has the options "S" and "M"`, `"S" is not available in the "Size" dropdown`.
pub(super) fn options(context: &ClaimContext) -> Option<Draft> {
    let (claim, body) = (context.claim, context.claim.body());
    let within = body.iter().position(|token| token.is("in among")).filter(|&at| at >= claim.subject.len());
    let (field, said) = within.map_or((&claim.subject[..], &claim.rest[..]), |at| (&body[at + 1..], &body[..at]));
    let (labels, others): (Vec<&Token>, Vec<&Token>) = said.iter().partition(|token| token.is_quoted());
    let is_option = |token: &&Token| token.is("option options choice choices available offered listed");
    let says_so = others.iter().any(is_option)
        || within.is_some() && claim.negated
        || claim.verb_is("offer")
        || labels.len() > 1 && claim.verb_is("contain includ list");
    let is_plain = |token: &&Token| is_option(token) || is_filler(token) && !token.is("exactly") || token.is("nor");
    let field_phrase = Phrase::new(field);
    let is_a_chooser = field_phrase.is(Kind::Select) && !field_phrase.is_bare()
        || is_called_a_field(&field_phrase)
        || claim.verb_is("offer") && field_phrase.is_particular();
    if labels.is_empty() || !says_so || !others.iter().all(is_plain) || !is_a_chooser {
        return None;
    }
    let (at, list) = control::named(context.view, field, Want::Chooser)?.ok()?;
    let offers =
        |label: &&Token| Expect::Offers { head: context.exact(&label.text), list: list.clone(), absent: claim.negated };
    // "the orders list" may be a table, beside a filter called "Orders".
    let is_meant = !field_phrase.is(Kind::Collection) || others.iter().any(|token| token.is("option options"));
    (is_meant && context.page.nodes[at].is_select()).then(|| Draft::Checks(labels.iter().map(offers).collect()))
}

/// An "area", a "bar" or a "box" may be any part of the page.
fn is_called_a_field(head: &Phrase) -> bool {
    let says = |nouns: &str| head.noun.iter().any(|noun| noun.is(nouns));
    (head.is(Kind::Field) || head.is(Kind::Slider)) && !says("area bar box")
        || says("dropdown drop-down select combobox picker")
}
