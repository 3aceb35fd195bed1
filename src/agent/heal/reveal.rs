//! Looks for a lost control behind menus, disclosures and tabs.

use super::{
    control::Stuck,
    healer::Healer,
    likeness::{AKIN, SAME, winner},
    lost::Lost,
    reason::{Reason, is_fatal},
};
use crate::{
    agent::{
        guard::{Guard, Risk},
        view::{menus, neighbours},
    },
    decide::phrase::{best_kin, terms},
    page::{Act, Action, Flag, LocateError, Snapshot, SnapshotOptions},
    project::suite::Step,
    recording::Change,
    replay::{ScenarioRun, act},
};

/// How many menus are opened in search of one control.
const MOST_MENUS: usize = 3;

impl Healer<'_> {
    /// Opens the menus and disclosures that could hold the control. True if it was found in one, and used.
    pub async fn reveal(&mut self, run: &mut ScenarioRun<'_>, step: &Step, lost: &Lost<'_>) -> Result<bool, Stuck> {
        let page = self.agent.look(run, SnapshotOptions { hidden: true, ..SnapshotOptions::default() }).await?;
        for opening in self.openings(run, lost, &page) {
            let (from, before) = (run.journal.len(), self.agent.context.clone());
            match self.agent.follow(run, &page, &opening).await {
                Err(failure) if is_fatal(&failure) => return Err(failure.into()),
                Err(_) => {}
                Ok(()) => {
                    let opened = self.agent.look(run, SnapshotOptions::default()).await?;
                    let mut search = self.search(run, lost, opened, true).await?;
                    let view = self.agent.view(&search.page, run);
                    // A menu may be drawn outside the row that it belongs to.
                    if !search.ranked.iter().any(|one| view.is_fresh(one.at)) && !lost.target.scopes.is_empty() {
                        let anywhere = lost.target.part.clone().into();
                        search = self.search(run, &Lost::new(lost.action, &anywhere), search.page, true).await?;
                    }
                    let view = self.agent.view(&search.page, run);
                    search.ranked.retain(|one| view.is_fresh(one.at));
                    search.ranked.iter_mut().for_each(|one| one.doubtful = one.likeness.sense() < AKIN);
                    if let Ok(best) = winner(&view, &search.ranked).map(|best| best.at) {
                        let why = format!("{} is now shown only after: {}", search.page.label(best), opening.act);
                        self.repaired(Change { why: vec![why], ..Change::default() }, false);
                        return self.replace(run, step, lost, &search, best, "rules").await.map(|()| true);
                    }
                }
            }
            self.agent.context = before;
            if !self.undo(run, from).await? {
                return Err(Reason::Repeat.given(act::missing(run, lost.target, &page, LocateError::None)).into());
            }
        }
        Ok(false)
    }

    /// The harmless actions that might bring the control into view, the likeliest first.
    fn openings(&self, run: &ScenarioRun<'_>, lost: &Lost<'_>, page: &Snapshot) -> Vec<Action> {
        let (view, guard) = (self.agent.view(page, run), Guard(&run.worker.config.guard));
        let Some(area) = lost.area(&view) else { return Vec::new() };
        let inside = || area.holders.iter().flat_map(|&holder| page.within(holder));
        let hidden: Vec<usize> = inside()
            .filter(|&at| page.nodes[at].is(Flag::Hidden) && lost.admits(&page.nodes[at]))
            .filter(|&at| lost.name_fit(&view, at) >= SAME)
            .collect();
        let menu = terms("more menu");
        let opens = |&at: &usize| {
            let node = &page.nodes[at];
            let says_so = || terms(&node.name).iter().any(|term| best_kin(term, &menu) > 0.7);
            let may_hold_it = !hidden.is_empty() && menus::may_unfold(page, at);
            node.is_pressable()
                && node.is_reachable()
                && !node.is(Flag::Expanded)
                && (node.is(Flag::Collapsed) || may_hold_it || says_so() && page.destination(at).is_none())
                && guard.label(page, at) == Risk::Safe
        };
        let leads = page.closest(&inside().filter(opens).collect::<Vec<_>>(), hidden.first().copied().unwrap_or(0));
        let promise = |at: usize| {
            let holds = hidden.iter().map(|&inner| page.nodes[page.common(at, inner)].depth).max();
            f32::from(holds.unwrap_or(0)) + f32::from(holds.is_some() && leads == Some(at)) + lost.beside(&view, at)
        };
        let mut openers: Vec<(usize, f32)> = inside().filter(opens).map(|at| (at, promise(at))).collect();
        openers.retain(|opener| opener.1 > 0.0 || lost.has_record() || !view.is_chrome(opener.0));
        openers.sort_by(|a, b| b.1.total_cmp(&a.1));
        let clicks = openers.into_iter().filter_map(|(at, _)| {
            let act = Act::Click { head: view.target(at, area.scope.as_ref())? };
            Some(Action { seen: neighbours::whereabouts(&view, at, run), ..act.into() })
        });
        let row = area.scope.clone().filter(|_| lost.has_record() && !hidden.is_empty());
        clicks.take(MOST_MENUS).chain(row.map(|head| Act::Hover { head }.into())).collect()
    }
}
