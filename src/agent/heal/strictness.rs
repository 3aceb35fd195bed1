//! Which failed checks may be repaired, and which new check may take an old one's place.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::{likeness::numbers, reason::Reason};
use crate::{
    decide::phrase::{self, best_kin},
    page::{Check, Expect, Finder, Memory, Snapshot, Target, Template, text},
};

pub(super) fn is_quoted(said: &str, literal: &str) -> bool {
    phrase::tokenize(said).iter().any(|token| token.is_quoted() && text::fold(&token.text) == text::fold(literal))
}

/// The texts and counts that a check expects, leaving out those that say where to look.
pub(super) fn literals(expect: &Expect) -> Vec<String> {
    let counts = |counts: &[&Option<usize>]| counts.iter().filter_map(|n| n.map(|n| n.to_string())).collect();
    let templates: Vec<&Template> = match expect {
        Expect::Text { head, .. }
        | Expect::NoText { head, .. }
        | Expect::Url { head }
        | Expect::NotUrl { head }
        | Expect::Title { head } => vec![head],
        Expect::Shows { head } | Expect::Absent { head } => head.part.names.iter().chain(&head.part.with).collect(),
        Expect::Value { is, is_not, contains, .. } => [is, is_not, contains].into_iter().flatten().collect(),
        Expect::Labelled { is, is_not, .. } => [is, is_not].into_iter().flatten().collect(),
        Expect::Count { is, at_least, at_most, .. } => return counts(&[is, at_least, at_most]),
        Expect::Rows { head, .. } => head.iter().flatten().collect(),
        Expect::Order { head, .. } => head.iter().collect(),
        Expect::Download { head, contains } => std::iter::once(head).chain(contains).collect(),
        _ => Vec::new(),
    };
    templates.into_iter().map(|template| template.source().to_owned()).collect()
}

/// Why a failed check is not to be repaired: it found what it is about, and that is not as claimed.
pub(super) fn verdict(expect: &Expect, page: &Snapshot, memory: &Memory, said: &str) -> Option<Reason> {
    let finder = Finder::visible(page, memory);
    let found = |target: &Target| finder.all(target).unwrap_or_default();
    let stated = literals(expect).iter().any(|it| is_quoted(said, it) || !numbers(it).is_empty() || it.contains('{'));
    let differs = |there: bool| (there && stated).then_some(Reason::Stated);
    if expect.target().is_some_and(|target| target.selector().is_some()) {
        return Some(Reason::Selector);
    }
    if page.status >= Some(500) {
        return Some(Reason::Bug);
    }
    match expect {
        Expect::NoText { scope, .. } => {
            scope.as_ref().is_none_or(|it| !found(it).is_empty()).then_some(Reason::Absence)
        }
        Expect::Absent { head } | Expect::Count { head, is: Some(0), .. } => {
            (!found(head).is_empty()).then_some(Reason::Absence)
        }
        Expect::State { head, .. } => (!found(head).is_empty()).then_some(Reason::Bug),
        Expect::Count { head: records, .. } | Expect::Rows { of: records, .. } => {
            // Matches in several lists may mean that the page has gained a list.
            let lists: HashSet<_> = found(records).into_iter().map(|at| page.nodes[at].parent).collect();
            (lists.len() == 1).then_some(Reason::Stated)
        }
        Expect::Value { head, .. } => differs(found(head).len() == 1),
        Expect::Labelled { head, scope, .. } => {
            let (label, scopes) = (head.pattern(memory).ok()?, scope.as_ref().map_or(vec![0], found));
            differs(scopes.iter().any(|&at| !page.labelled(at, &label).is_empty()))
        }
        Expect::Text { head, scope } => {
            // The same words around another number.
            let any_number = crate::page::Wording { said: "", memory }.loose(&head.expand(memory).ok()?);
            let (pattern, exact) = (any_number.pattern(memory).ok()?, head.pattern(memory).ok()?);
            let texts = scope.as_ref().map_or(vec![0], found).into_iter().map(|at| page.text(at));
            differs(texts.into_iter().any(|shown| pattern.is_said_in(&shown) && !exact.is_said_in(&shown)))
        }
        Expect::Order { scope, .. } => scope.as_ref().is_none_or(|it| !found(it).is_empty()).then_some(Reason::Bug),
        Expect::Url { .. } | Expect::Title { .. } | Expect::Download { .. } => differs(true),
        Expect::Shows { .. } => None,
        _ => Some(Reason::Bug),
    }
}

/// For each old check, a new one of its own that succeeds it.
pub(super) fn heirs<'o, 'n>(
    old: impl Iterator<Item = &'o Check>,
    new: &'n [Check],
    said: &str,
) -> Vec<Option<&'n Check>> {
    let mut free: Vec<&Check> = new.iter().collect();
    old.map(|old| Some(free.remove(free.iter().position(|new| succeeds(&old.expect, &new.expect, said))?))).collect()
}

/// Whether `new` asks at least as much as `old` did, and keeps all that the step states.
pub(super) fn succeeds(old: &Expect, new: &Expect, said: &str) -> bool {
    let gains_a_label = matches!(new, Expect::Labelled { .. }) && !matches!(old, Expect::Labelled { .. });
    let as_narrow = old.target().is_none() || new.target().is_some() || gains_a_label;
    let (was, is) = (old.to_string(), new.to_string());
    let figures: Vec<String> = literals(new).iter().flat_map(|literal| numbers(literal)).collect();
    let keeps_numbers =
        literals(old).iter().flat_map(|literal| numbers(literal)).all(|it| best_kin(&it, &figures) >= 1.0);
    let mentions = phrase::mentions(&phrase::tokenize(said), 1);
    let keeps_strings = mentions.iter().all(|it| !text::mentions(&was, &it.text) || text::mentions(&is, &it.text));
    let keeps_slots = slots(&was).all(|slot| slots(&is).any(|own| own == slot));
    is_as_strict(old, new) && as_narrow && keeps_numbers && keeps_strings && keeps_slots
}

/// The remembered values, variables and dates in a check's sentence. A date's format is the page's to choose.
fn slots(sentence: &str) -> impl Iterator<Item = &str> {
    static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{|\{([^{}*#:]+)").expect("a valid pattern"));
    SLOT.captures_iter(sentence).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// How a check compares a value: for being equal, for being unequal, and for containing.
fn comparisons(expect: &Expect) -> Option<[bool; 3]> {
    match expect {
        Expect::Value { is, is_not, contains, .. } => Some([is, is_not, contains].map(Option::is_some)),
        Expect::Labelled { is, is_not, .. } => Some([is.is_some(), is_not.is_some(), false]),
        Expect::Text { .. } | Expect::Shows { .. } | Expect::Rows { .. } => Some([false, false, true]),
        _ => None,
    }
}

fn is_as_strict(old: &Expect, new: &Expect) -> bool {
    use Expect::{Count, Labelled, NoText, Rows, Shows, State, Text, Title, Url, Value};
    match (old, new) {
        (Rows { head, only, ordered, .. }, Rows { head: rows, only: now_only, ordered: now_ordered, .. }) => {
            head.len() <= rows.len() && only <= now_only && ordered <= now_ordered
        }
        (State { is, all, .. }, State { is: now_is, all: now_all, .. }) => all <= now_all && *now_is != is.opposite(),
        (NoText { gone, .. }, NoText { gone: now_gone, .. }) => gone >= now_gone,
        (Count { is, at_least, at_most, .. }, Count { is: a, at_least: b, at_most: c, .. }) => {
            (is, at_least, at_most) == (a, b, c)
        }
        (Text { .. } | Shows { .. }, _) | (Labelled { .. } | Value { .. }, Labelled { .. } | Value { .. }) => {
            comparisons(old).zip(comparisons(new)).is_some_and(|([is, is_not, contains], [equals, differs, holds])| {
                is <= equals && is_not <= differs && contains <= (equals || holds)
            })
        }
        (Title { .. } | Url { .. }, Title { .. } | Url { .. }) => true,
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}
