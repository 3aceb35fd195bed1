//! Holds a healed recording's writes to the recorded ones, and gives each change its account.

use super::{
    healer::Repair,
    likeness::{SYNONYMOUS, kinship},
    reason::Reason,
    redo::control,
};
use crate::{
    event::{Failure, FailureKind},
    page::Action,
    project::config::{Config, Secrets},
    recording::{Change, RecordedStep, Recording},
    replay::{Effect, listed, state},
};

/// What the app's state can say of a healed run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StateCheck {
    /// None was recorded, or there is no `state` to read now.
    Absent,
    /// It is compared, but would end the same if the scenario did nothing.
    Blind,
    /// The recorded change must recur, which vouches for what the scenario did.
    Watching,
}

impl StateCheck {
    pub fn of(old: &Recording, config: &Config) -> Self {
        match old.state.as_ref().filter(|_| config.state.is_some()) {
            None => Self::Absent,
            Some(recorded) if state::differences(recorded, &state::Changes::new(), config).is_empty() => Self::Blind,
            Some(_) => Self::Watching,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Absent => "not compared",
            Self::Blind => "ends the same, but shows nothing of this scenario",
            Self::Watching => "ends the same",
        }
    }
}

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
    effects: &[Effect],
    repairs: &[Repair],
    state_check: StateCheck,
) -> Result<Vec<Change>, Failure> {
    let olds = old.steps.iter().flat_map(RecordedStep::with_parts).filter(|part| part.is_own());
    let (unverified, mut effects) = (new.unverified && !old.unverified, effects.iter());
    let mut changes = Vec::new();
    for (turn, (was, actions)) in olds.zip(turns(&mut new.steps)).enumerate() {
        let sent: Vec<&Effect> = effects.by_ref().take(actions.len()).collect();
        let own: Vec<&Repair> = repairs.iter().filter(|it| it.turn - usize::from(it.belated) == turn).collect();
        let Some(mut change) = own.iter().map(|repair| repair.change.clone()).reduce(merged) else { continue };
        for (action, sent) in actions.iter_mut().zip(&sent).filter(|pair| !was.actions.contains(pair.0)) {
            sent.bind(action);
        }

        let (then, now) = (writes(&was.actions), writes(actions));
        let list = |writes: &[String]| if writes.is_empty() { "no write".into() } else { writes.join(", ") };
        change.effects = if then == now {
            format!("the same: {}", list(&now))
        } else {
            format!("changed: {}, where it was {}", list(&now), list(&then))
        };
        if then != now {
            // Another control that sends something else is another feature, unless the app's state says otherwise.
            let is_other_control = own.iter().any(|repair| repair.other_control);
            let vouched =
                state_check == StateCheck::Watching || !is_other_control || does_the_same(&was.actions, actions);
            if (now.is_empty() || !vouched) && !own.iter().any(|repair| repair.only_reads) {
                let message = format!("`{}` could be repaired, but its effect has {}", was.step, change.effects);
                return Err(Reason::Bug.given(Failure::new(FailureKind::Effect, message)));
            }
            change.cautions.push("it sends other writes than were recorded".into());
        }
        change.state = state_check.word().into();
        change.cautions.extend(unverified.then(|| "not replayed: it wrote, and the app has no `reset`".into()));
        changes.push(Change { step: was.step.clone(), ..change });
    }
    Ok(changes)
}

fn writes(actions: &[Action]) -> Vec<String> {
    actions.iter().flat_map(|action| listed(&action.sends)).map(String::from).collect()
}

/// Whether the writes have only moved, or are sent by controls whose names mean what the old ones did.
fn does_the_same(old: &[Action], new: &[Action]) -> bool {
    let (then, now) = (writes(old), writes(new));
    let was_there = |action: &Action| {
        let name = control(action);
        old.iter().map(control).any(|old| old == name || kinship(&old, &name) >= SYNONYMOUS)
    };
    let moved = then.iter().map(|write| intent(write)).eq(now.iter().map(|write| intent(write)));
    moved || now.len() >= then.len() && new.iter().filter(|action| action.sends.is_some()).all(was_there)
}

/// What a write does, whatever prefix and format its path has: `PUT /api/v2/notes/{#}.json` as `POST /notes/{#}/` does.
pub(super) fn intent(write: &str) -> (bool, &str) {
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
