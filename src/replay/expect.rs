//! Waits for one recorded check to hold.

use std::time::Instant;

use super::{Entry, Take, take::timed};
use crate::{
    event::{Failure, FailureKind},
    page::{Check, Expect, Facts, Look, Patience, Snapshot, Target, Unmet},
};

impl Take<'_> {
    pub async fn expect(&mut self, check: &Check) -> Result<(), Failure> {
        let deadline = Instant::now() + self.patience;
        let look = Look { selector: check.expect.target().and_then(Target::selector), ..Look::default() };
        self.settle(if check.expect.needs_rest() { Patience::Full } else { Patience::Brief }).await?;
        loop {
            let page = self.observe(&look).await?;
            let Err(unmet) = self.verify(&check.expect, &page).await? else { break };
            if !self.wait(deadline).await {
                return Err(self.unmet(&check.expect, &page, unmet));
            }
        }
        self.checked(check.clone());
        Ok(())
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
