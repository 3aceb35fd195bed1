//! Holds a healed recording's writes to the recorded ones, and gives each change its account.

use super::{
    healer::Repair,
    likeness::{SYNONYMOUS, kinship},
    reason::Reason,
    redo::control,
};
use crate::{
    config::Secrets,
    event::{Failure, FailureKind},
    page::Action,
    recording::{Change, RecordedStep, Recording},
};

/// The actions of each step and part that retake itself carries out, in order.
fn turns(steps: &mut [RecordedStep]) -> Vec<&mut Vec<Action>> {
    let mut all = Vec::new();
    for step in steps {
        let own = step.is_own();
        all.extend(turns(&mut step.parts));
        all.extend(own.then_some(&mut step.actions));
    }
    all
}

/// Gives each confirmation that was answered in the next step to the step that brought it up.
pub(super) fn hand_back(new: &mut Recording, repairs: &[Repair]) {
    let mut turns = turns(&mut new.steps);
    for repair in repairs.iter().filter(|repair| repair.belated) {
        if let Some([before, own]) = turns.get_mut(repair.turn - 1..=repair.turn)
            && !own.is_empty()
        {
            before.push(own.remove(0));
        }
    }
}

/// One change for each repaired step. `effects` has the writes of each action of `new`, which are noted there.
pub(super) fn changes(
    old: &Recording,
    new: &mut Recording,
    effects: &[Vec<String>],
    repairs: &[Repair],
) -> Result<Vec<Change>, Failure> {
    let olds = old.steps.iter().flat_map(RecordedStep::with_parts).filter(|part| part.is_own());
    let (unverified, mut effects) = (new.unverified && !old.unverified, effects.iter());
    let mut changes = Vec::new();
    for (turn, (was, actions)) in olds.zip(turns(&mut new.steps)).enumerate() {
        let sent: Vec<&Vec<String>> = effects.by_ref().take(actions.len()).collect();
        let own: Vec<&Repair> = repairs.iter().filter(|it| it.turn - usize::from(it.belated) == turn).collect();
        let Some(mut change) = own.iter().map(|repair| repair.change.clone()).reduce(merged) else { continue };
        for (action, sent) in actions.iter_mut().zip(&sent).filter(|pair| !was.actions.contains(pair.0)) {
            action.sends = action.sends.take().filter(|kept| sent.contains(kept)).or(sent.first().cloned());
        }
        let writes = |actions: &[Action]| actions.iter().filter_map(|it| it.sends.clone()).collect::<Vec<_>>();
        let (then, now) = (writes(&was.actions), writes(actions));
        let list = |writes: &[String]| if writes.is_empty() { "no write".into() } else { writes.join(", ") };
        change.effects = if then == now {
            format!("the same: {}", list(&now))
        } else {
            format!("changed: {}, where it was {}", list(&now), list(&then))
        };
        if then != now {
            // Another control that sends something else is another feature, unless the app's state says otherwise.
            let was_there = |action: &Action| {
                let name = control(action);
                was.actions.iter().map(control).any(|old| old == name || kinship(&old, &name) >= SYNONYMOUS)
            };
            let vouched = old.state.is_some()
                || !own.iter().any(|repair| repair.other_control)
                || then.iter().map(|write| deed(write)).eq(now.iter().map(|write| deed(write)))
                || now.len() >= then.len() && actions.iter().filter(|action| action.sends.is_some()).all(was_there);
            if now.is_empty() || !vouched {
                let message = format!("`{}` could be repaired, but its effect has {}", was.step, change.effects);
                return Err(Reason::Bug.given(Failure::new(FailureKind::Effect, message)));
            }
            change.cautions.push("it sends other writes than were recorded".into());
        }
        change.state = match old.state {
            Some(_) => "ends the same".into(),
            None => "not compared, since none was recorded".into(),
        };
        change.cautions.extend(unverified.then(|| "not replayed: it wrote, and the app has no `reset`".into()));
        changes.push(Change { step: was.step.clone(), ..change });
    }
    Ok(changes)
}

/// What a write does, whatever prefix and format its path has: `PUT /api/v2/notes/{#}.json` as `POST /notes/{#}/` does.
pub(super) fn deed(write: &str) -> (bool, &str) {
    let (method, path) = write.split_once(' ').unwrap_or_default();
    let mut words = path.rsplit('/').filter_map(|segment| segment.split('.').next());
    (method == "DELETE", words.find(|word| !matches!(*word, "" | "{#}")).unwrap_or_default())
}

fn merged(mut all: Change, more: Change) -> Change {
    for (own, more) in
        [(&mut all.why, more.why), (&mut all.runners_up, more.runners_up), (&mut all.cautions, more.cautions)]
    {
        for line in more {
            if !own.contains(&line) {
                own.push(line);
            }
        }
    }
    Change { renamed: all.renamed.or(more.renamed), suggested_step: all.suggested_step.or(more.suggested_step), ..all }
}

pub(super) fn redacted(mut change: Change, secrets: &Secrets) -> Change {
    let lists = [&mut change.why, &mut change.runners_up, &mut change.cautions].into_iter().flatten();
    let names = change.renamed.iter_mut().flat_map(|(old, new)| [old, new]);
    lists.chain(names).chain(&mut change.suggested_step).for_each(|line| *line = secrets.redact(line));
    change
}
