//! After a step that nobody understood, finds out about the later ones, so that one run shows all that needs work.

use std::{sync::Arc, time::Instant};

use super::{ScenarioRun, StepExecutor, actors};
use crate::{
    event::{FailureKind, Unread},
    project::{
        app::MailStep,
        suite::{Step, StepKind},
    },
};

impl ScenarioRun<'_> {
    /// Goes on past a claim, which leaves the page as it was, and never past an action. Nothing here counts as a result.
    pub(super) async fn read_ahead(
        &mut self,
        refused: usize,
        until: Instant,
        executor: &mut dyn StepExecutor,
    ) -> Unread {
        let steps = &self.scenario.steps;
        let (tell, notes) = (std::mem::replace(&mut self.tell, Arc::new(|_| {})), self.notes.clone());
        let people = self.worker.config.people.iter().filter(|(_, person)| person.can_sign_in());
        let people = people.map(|(name, _)| name.clone()).collect();
        let mut unread = Unread { refused: vec![refused], untried: Vec::new(), people };
        let mut is_on_track = steps[refused].kind == StepKind::Outcome;
        for (index, step) in steps.iter().enumerate().skip(refused + 1) {
            if !is_on_track || Instant::now() > until {
                unread.untried.push(index);
                continue;
            }
            let Err(failure) = self.play_step(index, step, None, executor).await.1 else { continue };
            unread.refused.extend(failure.is_of_wording().then_some(index));
            is_on_track = step.kind == StepKind::Outcome && failure.kind != FailureKind::Browser;
        }
        (self.tell, self.notes) = (tell, notes);
        for list in [&mut unread.refused, &mut unread.untried] {
            list.retain(|&index| !self.is_the_users(&steps[index]));
        }
        unread
    }

    /// Whether the configuration or the user's code already says what it means.
    fn is_the_users(&self, step: &Step) -> bool {
        let worker = self.worker;
        worker.code.as_ref().is_some_and(|code| code.defines(step))
            || !matches!(worker.app.user_step(&step.text), Ok(None))
            || actors::cue(&worker.config, &step.text).is_some_and(|cue| cue.only_signs_in && cue.person.can_sign_in())
            || worker.config.inbox.is_some() && MailStep::parse(&step.text).is_some()
    }
}
