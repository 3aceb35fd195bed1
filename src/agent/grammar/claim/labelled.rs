//! Claims about the value beside a label, or in a record's column.

use super::{
    ClaimContext, Draft,
    bound::{Bound, Side},
    field, scope,
    words::{has_digit, is_amount, is_filler, yes_or_no},
};
use crate::{
    agent::{grammar::gesture::source, view::landmarks},
    decide::phrase::{Description, Phrase, Token, list, mentions, spell, terms, tokenize, trim},
    page::{Expect, Finder, Node, Part, Pattern, State, Target, Template, text},
};

/// Under a heading, anything longer is prose.
pub(super) const LONGEST_VALUE: usize = 40;

/// A label that the page has, and what stands beside it.
struct Entry {
    label: Template,
    scope: Option<Target>,
    /// Each with the node that shows it. There is one at least.
    values: Vec<(usize, String)>,
}

fn entry(context: &ClaimContext, label: Template, scope: Option<Target>) -> Option<Entry> {
    let pattern = label.pattern(context.view.memory).ok()?;
    let finder = Finder::visible(context.page, context.view.memory);
    let scopes = scope.as_ref().map_or(Ok(vec![0]), |target| finder.all(target)).ok()?;
    let values: Vec<_> = scopes.into_iter().flat_map(|scope| context.page.labelled(scope, &pattern)).collect();
    (!values.is_empty() && !names_a_record(context, &pattern)).then_some(Entry { label, scope, values })
}

/// A record's own name is no label for what happens to stand beside it.
fn names_a_record(context: &ClaimContext, label: &Pattern) -> bool {
    context.page.all(0, |node| matches!(node.role.as_str(), "heading" | "cell" | "rowheader")).any(|at| {
        let record = landmarks::record_around(context.view, at).filter(|&record| context.page.lines(record).len() > 2);
        (record.is_some() || context.page.nodes[at].kind == "h1" && context.claim.negated)
            && label.equals(&context.page.text(at))
    })
}

/// "the total", `the price of "Tea"`.
fn entry_called(context: &ClaimContext, words: &[Token]) -> Option<Entry> {
    let readings = if words.is_empty() { Vec::new() } else { Description::new(words).readings() };
    let mut sources = readings.iter().flat_map(|reading| source::sources(context.view, reading));
    sources.find_map(|source| entry(context, source.label?, source.target))
}

/// What the record that `owner` names has under `label`. With no owner, what the page has.
fn entry_of(context: &ClaimContext, owner: &[Token], label: &[Token]) -> Option<Entry> {
    let (owner, label) = (Phrase::new(owner), Some(spell(label)).filter(|label| !label.is_empty())?);
    let topic = context.view.topic();
    let is_the_page = !owner.is_particular() || owner.quoted.iter().any(|name| text::mentions(&topic, name));
    let scope = match scope::record_called(context.view, &owner).filter(|_| owner.is_particular()) {
        Some(record) => record.target,
        None if is_the_page => None,
        None => return None,
    };
    let heading = scope::column(context, &terms(&label)).filter(|_| scope.is_some());
    entry(context, Template::literal(&heading.unwrap_or(label)), scope)
}

/// "last name" is a label where the page has one, and then gives no place in a list.
pub(super) fn with_ordinal_label(context: &ClaimContext) -> Option<Draft> {
    let is_no_button =
        |at: usize| !context.page.nodes[at].is_pressable() && context.page.enclosing(at, Node::is_pressable).is_none();
    let is_label = |pair: &[Token]| {
        let names_it = |node: &Node| text::fold(text::bare(&node.name)) == text::fold(&spell(pair));
        pair[0].is("first last") && pair[1].is_word() && context.page.all(0, names_it).any(is_no_button)
    };
    let (mut subject, mut rest) = (context.claim.subject.clone(), context.claim.rest.clone());
    let (words, at) = [&mut subject, &mut rest].into_iter().find_map(|words| {
        let at = words.windows(2).position(is_label)?;
        Some((words, at))
    })?;
    let label = Description::label(&spell(&words[at..at + 2]));
    words.splice(at..at + 2, label.0);
    Some(context.reworded(subject, rest, |case| case.compile()))
}

/// "there are 12 open tickets", where "Open tickets" is the label of a figure.
pub(super) fn captioned_count(context: &ClaimContext, words: &[Token], number: usize) -> Option<Draft> {
    let Entry { label: head, scope, values } = entry_of(context, &[], words)?;
    let is_figure = matches!(&values[..], [(at, value)] if is_amount(value) && !context.page.nodes[*at].is_cell());
    is_figure
        .then(|| Expect::Labelled { head, is: Some(context.exact(&number.to_string())), is_not: None, scope }.into())
}

/// Whether the subject is the label of a field or of one value, and so no list.
pub(super) fn is_one_value(context: &ClaimContext) -> bool {
    let holds_one = |node: &Node| node.is_field() || node.is_cell() || node.role == "definition";
    let entry = entry_called(context, &context.claim.subject);
    entry.is_some_and(|entry| matches!(&entry.values[..], [(at, _)] if holds_one(&context.page.nodes[*at])))
}

pub(super) fn labelled(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let value = field::value(context).filter(|_| !claim.reported)?;
    let Entry { label: head, scope, values } = entry_called(context, &claim.subject)?;
    if let Some(unclear) = field::denies_no_value(context, &value) {
        return Some(unclear);
    }
    let is_part = |shown: &str| !text::same_value(shown, &value) && text::mentions(shown, &value);
    let is_prose = |(at, shown): &(usize, String)| {
        !text::same_value(shown, &value) && context.page.nodes[*at].value.is_none() && !is_amount(shown)
    };
    // In "Tea — Draft" the dash brings in a remark, and Tea is no label.
    if values.iter().any(|found| found.1.starts_with("— ") || found.1.starts_with("– ")) {
        return None;
    }
    // What comes first under a heading is not all that is there.
    let is_a_heading = context
        .page
        .all(0, |node| node.role == "heading" && text::same_value(&node.name, &head.plain()))
        .next()
        .is_some();
    let holds_more =
        claim.verb_is("includ contain mention list") || values.iter().any(|found| found.1.len() > LONGEST_VALUE);
    if is_a_heading && holds_more {
        return None;
    }
    // "3" is the value of "3 items".
    let units: Option<Vec<&str>> = values.iter().map(|found| unit(&found.1).filter(|_| is_amount(&value))).collect();
    let value = match units {
        Some(units) => context.exact(&format!("{value} {}", units[0])),
        None if !claim.equates() && values.iter().any(|found| is_part(&found.1) || is_prose(found)) => return None,
        None if claim.negated && values.iter().any(|found| is_part(&found.1) && says_also(&found.1, &value)) => {
            return Some(Draft::Unclear(format!("\"{value}\" is part of that value; say what the whole is")));
        }
        None => context.exact(&value),
    };
    let (is, is_not) = if claim.negated { (None, Some(value)) } else { (Some(value), None) };
    Some(Expect::Labelled { head, is, is_not, scope }.into())
}

/// `"Tea" has a quantity of 2`, where its record has a field of that name.
pub(super) fn in_its_field(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let [article, label @ .., of, value] = &claim.rest[..] else { return None };
    if !list("article").has(article) || !of.is("of") || claim.negated || claim.reported {
        return None;
    }
    let Entry { label: head, scope, values } = entry_of(context, &claim.subject, label)?;
    let is_held = scope.is_some() && values.iter().all(|found| context.page.nodes[found.0].is_field());
    is_held.then(|| Expect::Labelled { head, is: Some(context.exact(&value.text)), is_not: None, scope }.into())
}

/// "the total is more than £5", `"Tea" has a stock of at least 3`, "I have over 100 points".
pub(super) fn amount(context: &ClaimContext, bound: &Bound) -> Option<Draft> {
    let body = context.claim.body();
    let ends_label = |token: &Token| token.is_grammar();
    let (before, after) = (trim(&body[..bound.span.start], ends_label), trim(&body[bound.span.end..], is_filler));
    let named = mentions(before, 0).first().map_or(0, |name| name.span.end);
    let (owner, label) = before.split_at(named.max(context.claim.subject.len().min(before.len())));
    let entry = if after.is_empty() {
        entry_called(context, before).or_else(|| entry_of(context, owner, trim(label, is_filler)))?
    } else {
        let has_unit = |entry: &Entry| entry.values.iter().all(|found| text::mentions(&found.1, &spell(after)));
        entry_called(context, before).filter(has_unit).or_else(|| entry_of(context, before, after))?
    };
    let limit = |side| bound.limit(side).map(|number| context.exact(number));
    let check = Expect::Amount {
        head: entry.label,
        above: limit(Side::Above),
        at_least: limit(Side::AtLeast),
        below: limit(Side::Below),
        at_most: limit(Side::AtMost),
        scope: entry.scope,
    };
    (!bound.limits.is_empty()).then(|| check.into())
}

/// `"Ada" is active`, where "Active" is the label of a yes or a no.
pub(super) fn answered(context: &ClaimContext) -> Option<Draft> {
    let claim = context.claim;
    let label = trim(&claim.rest, is_filler);
    let is_plain = label.iter().all(|token| !token.is_literal() && !token.is_grammar());
    if claim.reported || claim.subject.is_empty() || !is_plain {
        return None;
    }
    let entry = entry_of(context, &claim.subject, label).or_else(|| {
        // A heading may be "Is admin" or "Admin?".
        let asked = [[tokenize("is"), label.to_vec()].concat(), [label.to_vec(), tokenize("?")].concat()];
        asked.iter().filter(|_| !label.is_empty()).find_map(|label| entry_of(context, &claim.subject, label))
    })?;
    let [(at, value)] = entry.values.as_slice() else { return None };
    // The cross that closes a notice is no answer to it.
    if context.page.enclosing(*at, |node| node.role == "button").is_some() {
        return None;
    }
    let in_cell = context.page.nodes[*at].is_cell();
    if let Some(toggle) = context.page.all(*at, Node::is_toggle).next().filter(|_| in_cell) {
        let is = if claim.negated { State::Unchecked } else { State::Checked };
        let cell = Target::from(Part::named("cell", entry.label)).inside(entry.scope.as_ref());
        let head = Target::from(Part::of(&context.page.nodes[toggle].role)).inside(Some(&cell));
        return Some(Expect::State { head, is, all: false }.into());
    }
    let is_blank = in_cell && (value.is_empty() || list("answer.blank").is(value));
    let answer = if is_blank { false } else { yes_or_no(value)? };
    Some(if answer == claim.negated {
        Draft::Untrue(format!("\"{}\" is \"{value}\" there", entry.label.plain()))
    } else {
        Expect::Labelled { head: entry.label, is: Some(context.exact(value)), is_not: None, scope: entry.scope }.into()
    })
}

/// The words after the number in "3 items".
fn unit(value: &str) -> Option<&str> {
    value.split_once(' ').filter(|(number, unit)| is_amount(number) && !has_digit(unit)).map(|parts| parts.1)
}

/// Whether a value starts with these words and only adds to them, as "Open (overdue)" does.
fn says_also(shown: &str, words: &str) -> bool {
    text::fold(shown).starts_with(&text::fold(words))
}
