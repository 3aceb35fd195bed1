//! Tells a reviewer why one control is taken for another.

use super::{
    control::Search,
    likeness::{AKIN, Candidate, SAME},
    lost::{Lost, name_of, seen},
};
use crate::{
    decide::phrase::tokenize,
    page::{quote, text},
    project::suite::Step,
    recording::Change,
};

/// The reasons for taking the node `at` for the lost control, and whether it goes by another name.
pub(super) fn explain(step: &Step, lost: &Lost<'_>, search: &Search, at: usize, tier: &str) -> (Change, bool) {
    let (page, node) = (&search.page, &search.page.nodes[at]);
    let likeness = search.ranked.iter().find(|one| one.at == at).map(|one| one.likeness).unwrap_or_default();
    let (old, new) = (&lost.name, text::squeeze(text::bare(&node.name)));
    // A control that went by the text of its row had no name of its own to change.
    let borrowed = lost.target.scopes.iter().any(|scope| name_of(scope) == *old);
    let renamed = likeness.name < 1.0 && !borrowed && !old.is_empty() && !new.is_empty();
    let by_name = match likeness.name {
        1.0.. if likeness.role < 1.0 => Some(format!("it has the same name, and is now a {}", node.role)),
        1.0.. => Some("it has the same role and name".into()),
        SAME.. if likeness.address => None,
        SAME.. => Some("its id, class, placeholder or text still says what the old one was called".into()),
        AKIN.. => Some(format!("{} shares words or synonyms with the old name", quote(&new))),
        _ => (likeness.sense() >= AKIN).then(|| format!("the names mean much the same ({:.2})", likeness.meaning)),
    };
    let seen = seen(lost.action).0;
    let why = [
        (tier == "person").then(|| "a person picked it".into()),
        (!matches!(tier, "person" | "rules" | "embedded")).then(|| format!("the decider {tier} picked it")),
        by_name,
        lost.address.filter(|_| likeness.address).map(|address| format!("it has the old one's address: {address}")),
        (likeness.said >= 0.5 && renamed).then(|| "the step's own words fit it".into()),
        (likeness.beside >= 1.0).then(|| format!("it stands where the old one did: {seen}")),
        (likeness.beside > 0.0 && likeness.beside < 1.0).then(|| format!("it is near where the old one was: {seen}")),
        (likeness.alone >= 1.0).then(|| format!("it is the only {} in that place", node.role)),
        renamed.then(|| "the recording knew no control of that name".into()),
    ];
    let runner_up = |one: &Candidate| {
        let ruled_out = one.veto.as_ref().map(|veto| format!("; {veto}")).unwrap_or_default();
        format!("{} ({:.2} against {:.2}{ruled_out})", page.label(one.at), one.likeness.score(), likeness.score())
    };
    let unlike = renamed && likeness.sense() < AKIN && tier != "person";
    let change = Change {
        why: why.into_iter().flatten().collect(),
        runners_up: search.ranked.iter().filter(|one| one.at != at).take(3).map(runner_up).collect(),
        cautions: unlike.then(|| "the names have little in common, so its place decided".into()).into_iter().collect(),
        suggested_step: requoted(step, old, &new).filter(|_| renamed),
        renamed: renamed.then(|| (old.clone(), new)),
        ..Change::default()
    };
    (change, likeness.name < SAME)
}

/// The step with `new` where it quotes `old`, if it does.
pub(super) fn requoted(step: &Step, old: &str, new: &str) -> Option<String> {
    let tokens = tokenize(&step.text);
    let quoted = tokens.iter().find(|token| token.is_quoted() && text::fold(&token.text) == text::fold(old))?;
    let opens = |&(at, _): &(usize, &str)| step.text[..at].ends_with(['"', '\'', '“', '‘', '«', '`']);
    let (at, _) = step.text.match_indices(&quoted.text).find(opens)?;
    Some(format!("{} {}{new}{}", step.keyword, &step.text[..at], &step.text[at + quoted.text.len()..]))
}
