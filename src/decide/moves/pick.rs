//! From scored moves to one reply, and how sure that is.

use std::{cell::RefCell, collections::HashMap};

use indexmap::IndexMap;
use serde_json::Value;

use super::{Move, Situation};
use crate::{
    decide::{Pointer, Pointing, Reply, audit::Ruling},
    page::Check,
    project::suite::StepKind,
};

/// A reading that is less likely than this has no say.
const NEGLIGIBLE: f32 = 0.004;

#[derive(Clone, Debug)]
pub(crate) struct Pick {
    /// Among the moves.
    pub index: usize,
    /// The chance of this move, with those that come to the same.
    pub chance: f32,
    /// For checks, whether they hold.
    pub holds: Option<bool>,
}

/// Reads the checks of moves. Many point at the same nodes, and a target takes long to find.
pub(crate) struct Reader<'a> {
    situation: &'a Situation<'a>,
    targets: RefCell<HashMap<(usize, Pointing), Ruling<String>>>,
}

impl<'a> Reader<'a> {
    pub fn new(situation: &'a Situation<'a>) -> Self {
        Self { situation, targets: RefCell::default() }
    }

    pub fn checks(&self, reply: &Value) -> Option<Vec<Check>> {
        let Situation { audit, facts, .. } = self.situation;
        let pointer = Pointer { page: facts.page, said: audit.said, memory: facts.memory };
        let secrets: Vec<String> = facts.memory.variables.keys().cloned().collect();
        let resolve = |at, pointing| {
            let find = || pointer.target(at, pointing).map(String::from);
            self.targets.borrow_mut().entry((at, pointing)).or_insert_with(find).clone()
        };
        match Reply::read(reply.clone(), &secrets, &resolve) {
            Ok(Reply::Do { checks, .. }) => checks,
            _ => None,
        }
    }

    pub fn hold(&self, checks: &[Check]) -> bool {
        checks.iter().all(|check| self.situation.facts.verify(check).is_ok())
    }
}

impl Move {
    /// What it puts into a field, a list or a box, if more is to follow.
    fn entry(&self) -> Option<String> {
        let action = self.reply["do"][0].as_object().filter(|_| self.reply["done"] == false)?;
        let value = action.get("with").or(action.get("options")).or(action.get("check")).or(action.get("uncheck"));
        value.map(|value| value.get(0).unwrap_or(value).to_string().trim_matches('"').to_owned())
    }

    /// Whether both can be done, one after the other.
    fn goes_with(&self, other: &Self) -> bool {
        self.at != other.at && self.entry().zip(other.entry()).is_some_and(|(a, b)| !a.contains(&b) && !b.contains(&a))
    }
}

/// The likeliest outcome. With `is_whole`, the moves are for all of the step, and checks must satisfy the audit.
///
/// Readings of a claim are pooled by whether they hold. They were scored without knowing that, so a claim is taken
/// for true only if nearly all of its likely readings are.
pub(crate) fn pick(situation: &Situation, moves: &[Move], chances: &[f32], is_whole: bool) -> Option<Pick> {
    let reader = Reader::new(situation);
    let mut likely: Vec<usize> =
        (0..moves.len()).filter(|&n| chances[n] > NEGLIGIBLE && moves[n].reply.get("pass").is_none()).collect();
    likely.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
    let mut pools: IndexMap<(String, Option<bool>), Vec<usize>> = IndexMap::new();
    for &n in &likely {
        let Move { reply, at, .. } = &moves[n];
        // Links to one address are one.
        let address =
            at.and_then(|at| situation.facts.page.destination(at)).filter(|_| reply["do"][0].get("click").is_some());
        let key = match reply.get("expect").map(|_| reader.checks(reply)) {
            Some(Some(checks)) => (String::new(), Some(reader.hold(&checks))),
            Some(None) => continue,
            None => (address.map_or_else(|| reply["do"].to_string(), String::from), None),
        };
        pools.entry(key).or_default().push(n);
    }
    let total = |pool: &[usize]| pool.iter().map(|&n| chances[n]).sum::<f32>();
    // A Given that is not so yet is to be brought about.
    let untrue =
        (situation.audit.said.kind == StepKind::Context).then(|| pools.shift_remove(&(String::new(), Some(false))));
    let mut aside = untrue.flatten().map_or(0.0, |pool| total(&pool));
    let ((_, holds), pool) = pools.iter().max_by(|a, b| total(a.1).total_cmp(&total(b.1)))?;
    let index = if holds.is_some() {
        let audited = |&n: &usize| {
            reader
                .checks(&moves[n].reply)
                .is_some_and(|checks| situation.audit.checks(&checks, &[], &situation.facts).is_ok())
        };
        aside = 0.0;
        pool.iter().copied().take_while(|&n| chances[n] * 20.0 > chances[pool[0]]).find(|n| !is_whole || audited(n))?
    } else {
        let (last, more): (Vec<usize>, Vec<usize>) = pool.iter().partition(|&&n| moves[n].reply["done"] == true);
        let index = if total(&last) > total(&more) { last[0] } else { more[0] };
        aside += likely.iter().filter(|&&n| moves[index].goes_with(&moves[n])).map(|&n| chances[n]).sum::<f32>();
        index
    };
    Some(Pick { index, chance: total(pool) / (1.0 - aside).max(0.05), holds: *holds })
}
