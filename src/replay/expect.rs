//! Waits for one recorded check to hold.

use std::time::{Duration, Instant};

use super::{Entry, Take, take::timed};
use crate::{
    event::{Failure, FailureKind},
    page::{Check, Expect, Facts, Look, Patience, Snapshot, Target, Unmet},
};

/// How long one observation stands for the page.
const MOMENT: Duration = Duration::from_millis(20);

/// An observation, which checks that follow one another share.
pub(super) struct Sight {
    page: Snapshot,
    selector: Option<String>,
    /// Whether the page had come to rest.
    rested: bool,
    taken: Instant,
    /// The length of the journal when it was last used.
    after: usize,
}

impl Sight {
    fn serves(&self, take: &Take<'_>, look: &Look) -> bool {
        let nothing_since = self.after == take.journal.len() && self.rested == take.actors[take.turn].rested;
        nothing_since && self.selector == look.selector && self.taken.elapsed() < MOMENT
    }
}

impl Take<'_> {
    pub async fn expect(&mut self, check: &Check) -> Result<(), Failure> {
        let deadline = Instant::now() + self.patience;
        let look = Look { selector: check.expect.target().and_then(Target::selector), ..Look::default() };
        self.settle(if check.expect.needs_rest() { Patience::Full } else { Patience::Brief }).await?;
        let mut sight = match self.sight.take().filter(|sight| sight.serves(self, &look)) {
            Some(sight) => sight,
            None => self.sight(&look).await?,
        };
        while let Err(unmet) = self.verify(&check.expect, &sight.page).await? {
            if !self.wait(deadline).await {
                return Err(self.unmet(&check.expect, &sight.page, unmet));
            }
            sight = self.sight(&look).await?;
        }
        self.checked(check.clone());
        self.sight = Some(Sight { after: self.journal.len(), ..sight });
        Ok(())
    }

    async fn sight(&mut self, look: &Look) -> Result<Sight, Failure> {
        let page = self.observe(look).await?;
        let (selector, rested) = (look.selector.clone(), self.actors[self.turn].rested);
        Ok(Sight { page, selector, rested, taken: Instant::now(), after: self.journal.len() })
    }

    /// Notes a check that has held.
    pub fn checked(&mut self, check: Check) {
        self.report.checks.push(self.redact(&check.to_string()));
        self.journal.push(Entry::Checked(check));
    }

    /// Whether a check holds of this observation.
    pub async fn verify(&mut self, expect: &Expect, page: &Snapshot) -> Result<Result<(), Unmet>, Failure> {
        let reads_state = matches!(expect, Expect::AppState { .. });
        let state = if reads_state { timed(&mut self.times.app, self.studio.app.state()).await? } else { None };
        let activity = self.driver().activity().await;
        let base_url = &self.studio.config.base_url;
        Ok(Facts {
            page,
            memory: &self.memory,
            activity: &activity,
            base_url,
            app_state: state.as_ref(),
            typed: &self.typed,
        }
        .verify(expect))
    }

    pub fn unmet(&mut self, expect: &Expect, page: &Snapshot, unmet: Unmet) -> Failure {
        self.blamed = unmet.near.iter().map(|&at| page.nodes[at].handle()).collect();
        let looked_for = Some(self.looked_for(expect, page));
        Failure { looked_for, found: unmet.found, ..Failure::new(FailureKind::Check, unmet.message) }
    }
}
