//! After a step that nobody understood, finds out about the later ones, so that one run shows all that needs work.

use std::{sync::Arc, time::Instant};

use super::{ScenarioRun, StepExecutor, actors, play};
use crate::{
    event::{FailureKind, Unread},
    project::{
        app::MailStep,
        suite::{Step, StepKind},
    },
};

/// Goes on past a claim, which leaves the page as it was, and never past an action. Nothing here counts as a result.
pub(super) async fn read_ahead(
    run: &mut ScenarioRun<'_>,
    refused: usize,
    until: Instant,
    executor: &mut dyn StepExecutor,
) -> Unread {
    let steps = &run.scenario.steps;
    let (tell, notes) = (std::mem::replace(&mut run.tell, Arc::new(|_| {})), run.notes.clone());
    let people = run.worker.config.people.iter().filter(|(_, person)| person.can_sign_in());
    let people = people.map(|(name, _)| name.clone()).collect();
    let mut unread = Unread { refused: vec![refused], untried: Vec::new(), people };
    let mut is_on_track = steps[refused].kind == StepKind::Outcome;
    for (index, step) in steps.iter().enumerate().skip(refused + 1) {
        if !is_on_track || Instant::now() > until {
            unread.untried.push(index);
            continue;
        }
        let Err(failure) = play::play_step(run, index, step, None, executor).await.1 else { continue };
        unread.refused.extend(failure.is_of_wording().then_some(index));
        is_on_track = step.kind == StepKind::Outcome && failure.kind != FailureKind::Browser;
    }
    (run.tell, run.notes) = (tell, notes);
    for list in [&mut unread.refused, &mut unread.untried] {
        list.retain(|&index| !is_the_users(run, &steps[index]));
    }
    unread
}

/// Whether the configuration or the user's code already says what it means.
fn is_the_users(run: &ScenarioRun, step: &Step) -> bool {
    let worker = run.worker;
    worker.code.as_ref().is_some_and(|code| code.defines(step))
        || !matches!(worker.app.user_step(&step.text), Ok(None))
        || actors::cue(&worker.config, &step.text).is_some_and(|cue| cue.only_signs_in && cue.person.can_sign_in())
        || worker.config.inbox.is_some() && MailStep::parse(&step.text).is_some()
}
