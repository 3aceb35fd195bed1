//! What a run came to, gathered from its events.

use std::sync::Arc;

use crate::event::{Event, Mode, Outcome, ScenarioInfo, Status, StepInfo, StepOutcome};

/// The most of a page's outline that is kept for each failure, in bytes.
const OUTLINE_LIMIT: usize = 20_000;

/// Holds no pictures, so that it stays small over a long run.
#[derive(Debug, Default)]
pub(crate) struct Results {
    pub mode: Mode,
    /// Indexed by the events' `id`.
    pub scenarios: Vec<Entry>,
    pub notes: Vec<String>,
    pub duration_ms: u64,
    /// Why the run could not go on.
    pub error: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub info: ScenarioInfo,
    pub outcome: Outcome,
    /// False for a scenario that the run never reached, whose status is `skipped`.
    pub reached: bool,
}

impl Results {
    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::RunStarted { mode, scenarios } => {
                let entry = |info| Entry { info, outcome: Outcome::default(), reached: false };
                let scenarios = scenarios.iter().cloned().map(entry).collect();
                *self = Self { mode: *mode, scenarios, ..Self::default() };
            }
            Event::ScenarioFinished { id, outcome } => {
                let entry = &mut self.scenarios[*id];
                (entry.outcome, entry.reached) = (lightened(Outcome::clone(outcome)), true);
            }
            Event::Note { message } => self.notes.push(message.clone()),
            Event::RunFinished { duration_ms, error } => (self.duration_ms, self.error) = (*duration_ms, error.clone()),
            Event::ScenarioStarted { .. } | Event::Progress { .. } | Event::Waiting { .. } => {}
        }
    }

    /// The events of a run that would have had these results.
    pub fn into_events(self) -> impl Iterator<Item = Event> {
        let scenarios = self.scenarios.iter().map(|entry| entry.info.clone()).collect();
        let reached = self.scenarios.into_iter().enumerate().filter(|(_, entry)| entry.reached);
        let each = reached.flat_map(|(id, entry)| {
            [Event::ScenarioStarted { id }, Event::ScenarioFinished { id, outcome: Arc::new(entry.outcome) }]
        });
        std::iter::once(Event::RunStarted { mode: self.mode, scenarios })
            .chain(self.notes.into_iter().map(|message| Event::Note { message }))
            .chain(each)
            .chain([Event::RunFinished { duration_ms: self.duration_ms, error: self.error }])
    }

    /// The scenarios of each feature file.
    pub fn features(&self) -> impl Iterator<Item = &[Entry]> {
        self.scenarios.chunk_by(|a, b| a.info.feature == b.info.feature)
    }
}

impl Entry {
    /// `features/a.feature:12`, which selects this scenario on the command line.
    pub fn location(&self) -> String {
        format!("{}:{}", self.info.feature, self.info.line)
    }

    /// Each step, with how it went.
    pub fn steps(&self) -> impl Iterator<Item = (&StepInfo, StepOutcome)> {
        let outcomes = self.outcome.steps.iter().cloned().chain(std::iter::repeat_with(StepOutcome::default));
        self.info.steps.iter().zip(outcomes)
    }

    /// Why it did not simply pass, as plain text. Empty when it did.
    pub fn message(&self) -> String {
        match (&self.outcome.failure, self.outcome.status) {
            (_, Status::Proposed) => super::failure::proposal(&self.outcome),
            (Some(failure), _) => super::failure::describe(&self.info, failure),
            (None, Status::Skipped) if !self.reached => "the run ended first".into(),
            (None, Status::Skipped) => self.outcome.notes.join("\n"),
            (None, _) => String::new(),
        }
    }
}

fn lightened(mut outcome: Outcome) -> Outcome {
    outcome.changed_page = None;
    for action in outcome.steps.iter_mut().flat_map(|step| &mut step.actions) {
        action.screenshot = None;
    }
    if let Some(evidence) = outcome.failure.as_mut().and_then(|failure| failure.evidence.as_mut()) {
        evidence.screenshot = None;
        if evidence.outline.len() > OUTLINE_LIMIT {
            evidence.outline = format!("{}…", &evidence.outline[..evidence.outline.floor_char_boundary(OUTLINE_LIMIT)]);
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{ActionOutcome, Evidence, Failure};

    #[test]
    fn no_picture_outlives_its_event() {
        let picture: Arc<[u8]> = Arc::from([0; 8]);
        let evidence =
            Evidence { screenshot: Some(picture.clone()), outline: "é".repeat(50_000), ..Evidence::default() };
        let actions = vec![ActionOutcome { screenshot: Some(picture.clone()), ..ActionOutcome::default() }];
        let outcome = Outcome {
            changed_page: Some(picture.clone()),
            steps: vec![StepOutcome { actions, ..StepOutcome::default() }],
            ..Outcome::failed(Failure { evidence: Some(evidence), ..Failure::default() })
        };
        let mut results = Results::default();
        results.note(&Event::RunStarted { mode: Mode::Replay, scenarios: vec![ScenarioInfo::default()] });
        results.note(&Event::ScenarioFinished { id: 0, outcome: Arc::new(outcome) });
        assert_eq!(Arc::strong_count(&picture), 1);
        let kept = results.scenarios.remove(0).outcome.failure.unwrap().evidence.unwrap();
        assert!(kept.outline.len() < OUTLINE_LIMIT + 10);
    }
}
