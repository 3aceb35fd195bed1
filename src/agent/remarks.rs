//! Mentions what made a step hard, once it is over.

use super::Agent;
use crate::{
    event::{Failure, FailureKind},
    page::{Act, Look},
    phrase::{best_kin, terms},
    replay::{Entry, Take},
    usability::{self, Finding, Kind},
};

/// The most findings that are mentioned beside a refusal.
const MOST: usize = 3;

impl Agent<'_> {
    /// `since` is how many actions had been abandoned before the step.
    pub(super) async fn remark(&self, take: &mut Take<'_>, since: usize, result: &Result<(), Failure>) {
        let found = match result {
            Ok(()) => self.decoys(take, since),
            Err(failure) if matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous) => {
                let page = take.observe(&Look::default()).await.unwrap_or_default();
                let blamed = take.blamed.iter().filter_map(|&node| page.index_of(node));
                let near = blamed.filter_map(|at| usability::of_control(&page, at));
                let unnamed = usability::of_page(&page).into_iter().filter(|finding| finding.kind == Kind::Unnamed);
                near.chain(unnamed).take(MOST).collect()
            }
            Err(_) => Vec::new(),
        };
        found.iter().for_each(|finding| take.note(finding.to_string()));
    }

    /// The buttons that go by the step's own words, and were tried in vain before another did the deed.
    pub fn decoys(&self, take: &Take<'_>, since: usize) -> Vec<Finding> {
        let said = terms(&self.warrant.said);
        let kept = |act: &Act| {
            take.journal.iter().any(|entry| matches!(entry, Entry::Acted { action, .. } if action.act == *act))
        };
        let decoy = |act: &Act| {
            let Act::Click { head } = act else { return None };
            let name = terms(&head.part.names.first()?.plain());
            let fits = name.first() == said.first() && name.iter().all(|term| best_kin(term, &said) > 0.7);
            (fits && head.part.role == "button" && !kept(act))
                .then(|| usability::decoy(&head.to_string(), "another control leads there"))
        };
        take.abandoned.iter().skip(since).filter_map(|action| decoy(&action.act)).collect()
    }
}
