//! Repairs one action: the same control under another name or role, or behind a menu.

use std::time::Instant;

use super::{
    account::{StateCheck, intent},
    explain::explain,
    healer::{Healer, wrote_nothing},
    likeness::{Candidate, SAME, Veto, original, winner},
    lost::{Area, Lost},
    reason::Reason,
};
use crate::{
    agent::{
        Asked, ask,
        guard::{Guard, Risk},
        pick::{self, service},
        view::neighbours,
    },
    event::{Failure, FailureKind},
    page::{Act, Action, Finder, LocateError, Request, Snapshot, SnapshotOptions, Target, diff, text},
    project::suite::Step,
    recording::Change,
    replay::{Entry, ScenarioRun, act, effects, listed, trail},
};

/// How many names a model is asked about.
const MOST_NAMES: usize = 60;

pub(super) enum Stuck {
    /// There is to be no proposal.
    Refused(Failure),
    /// Nothing stands for the control, but the step may be possible in another way.
    Unfound(Failure),
}

impl From<Failure> for Stuck {
    fn from(failure: Failure) -> Self {
        Self::Refused(failure)
    }
}

/// One page's candidates for a lost control, best first.
pub(super) struct Search {
    pub page: Snapshot,
    area: Option<Area>,
    pub ranked: Vec<Candidate>,
    since: Instant,
}

impl Healer<'_> {
    pub async fn action(&mut self, run: &mut ScenarioRun<'_>, step: &Step, action: &Action) -> Result<(), Stuck> {
        let deadline = Instant::now() + self.patience(run);
        loop {
            let look = SnapshotOptions {
                selector: action.act.target().and_then(Target::selector),
                ..SnapshotOptions::default()
            };
            let page = self.agent.look(run, look).await?;
            let Some(target) = action.act.target() else { return self.carry_out(run, &page, action).await };
            let miss = match Finder::usable(&page, &run.memory).one(target) {
                Ok(_) | Err(LocateError::Unknown(_)) => return self.carry_out(run, &page, action).await,
                Err(miss) => miss,
            };
            let lost = self.lost(action, target);
            // Only a control of the very same name is worth more than waiting for the recorded one.
            let glance = self.search(run, &lost, page, false).await?;
            let plain = glance.ranked.iter().any(|one| one.is_eligible() && one.likeness.name >= SAME);
            if plain && miss == LocateError::None || !run.wait(deadline).await {
                let failure = act::missing(run, target, &glance.page, miss.clone());
                return match miss {
                    _ if target.selector().is_some() => Err(Reason::Selector.given(failure).into()),
                    LocateError::Several(matches) => self.single_out(run, step, &lost, glance, &matches, failure).await,
                    _ if target.part.position.is_some() => Err(Stuck::Unfound(failure)),
                    _ => self.relocate(run, step, &lost, glance, failure).await,
                };
            }
        }
    }

    /// Sends an action whose control is there, and answers a new confirmation that holds its write back.
    async fn carry_out(&mut self, run: &mut ScenarioRun<'_>, page: &Snapshot, action: &Action) -> Result<(), Stuck> {
        let from = run.journal.len();
        let Err(failure) = self.agent.follow(run, page, action).await else { return Ok(()) };
        if wrote_nothing(run, from, &failure).await && self.confirm(run).await? {
            return Ok(());
        }
        if failure.kind == FailureKind::Effect && self.follow_write(run, from, action).await? {
            return Ok(());
        }
        let unsent = failure.kind == FailureKind::Missing && run.journal.len() == from;
        if let Some(target) = action.act.target().filter(|_| unsent)
            && self.clear_the_way(run, &Lost::new(action, target)).await?
        {
            return Box::pin(self.carry_out(run, page, action)).await;
        }
        let may_differ = !matches!(action.act, Act::Click { .. } | Act::DoubleClick { .. } | Act::Press { .. });
        Err(match failure.kind {
            FailureKind::Missing if may_differ => Stuck::Unfound(failure),
            FailureKind::Ambiguous => Reason::Ambiguous.given(failure).into(),
            FailureKind::Blocked => failure.into(),
            _ => Reason::Bug.given(failure).into(),
        })
    }

    /// Accepts that an action writes to another address, where something shows it to be the same write.
    async fn follow_write(&mut self, run: &mut ScenarioRun<'_>, from: usize, action: &Action) -> Result<bool, Failure> {
        let tried = effects::writes_since(run, from).await;
        let now = effects::effects(run).await.pop().unwrap_or_default().accepted;
        let then: Vec<&str> = listed(&action.sends).collect();
        let has_values = tried.iter().any(|(request, _)| effects::carries_values(run, request));
        let is_moved = then.iter().all(|old| now.iter().any(|new| intent(new) == intent(old)));
        let is_vouched = self.state_check == StateCheck::Watching || is_moved || has_values && now.len() >= then.len();
        let is_other = !then.is_empty() && now.iter().any(|write| !then.contains(&write.as_str()));
        let page = self.agent.look(run, SnapshotOptions::default()).await?;
        // A search may go from POST to GET, and the first format took what the next page sends for a link's own write.
        let done = trail::moves(run, from).await.pop();
        let only_reads = tried.is_empty()
            && done.is_some_and(|done| {
                let is_link = done
                    .at
                    .and_then(|at| done.page.destination(at))
                    .is_some_and(|to| to == page.url && to != done.page.url);
                let searches =
                    |it: &Request| it.method == "GET" && it.status == Some(200) && effects::carries_values(run, it);
                is_link && run.format < 2
                    || done.requests.iter().any(searches)
                        && !diff::added(&done.page, &page).iter().any(|line| line.confirms)
            });
        let is_refused = tried.iter().any(|write| !write.1) || effects::complaint(run, &action.act, &page).is_some();
        if is_refused || !only_reads && (!is_other || !is_vouched) {
            return Ok(false);
        }
        let sends = Some(now.join(", ")).filter(|list| !list.is_empty());
        let why = vec![format!("{} now sends {}", action.act, sends.as_deref().unwrap_or("only a GET"))];
        if let Some(Entry::Acted { action, .. }) = run.journal.last_mut() {
            action.sends = sends;
        }
        self.repaired(Change { why, ..Change::default() }, false);
        self.repairs.last_mut().into_iter().for_each(|repair| repair.only_reads = only_reads);
        self.photograph(run, &page, &[]).await;
        Ok(true)
    }

    pub async fn search(
        &self,
        run: &ScenarioRun<'_>,
        lost: &Lost<'_>,
        page: Snapshot,
        model: bool,
    ) -> Result<Search, Failure> {
        let since = Instant::now();
        let view = self.agent.view(&page, run);
        let Some(area) = lost.area(&view) else { return Ok(Search { page, area: None, ranked: Vec::new(), since }) };
        let mut ranked = lost.candidates(&view, &area, &self.actions().collect::<Vec<_>>());
        let best_first = |a: &Candidate, b: &Candidate| b.likeness.score().total_cmp(&a.likeness.score());
        ranked.sort_by(best_first);
        ranked.truncate(MOST_NAMES);
        if model && !lost.name.is_empty() && !ranked.is_empty() {
            let names: Vec<String> = ranked.iter().map(|one| text::shorten(&page.nodes[one.at].name, 80)).collect();
            let similarities = self.agent.similarities(&lost.name, &names).await?.unwrap_or_default();
            ranked.iter_mut().zip(similarities).for_each(|(one, like)| one.likeness.meaning = like.max(0.0));
            ranked.sort_by(best_first);
        }
        for one in &mut ranked {
            one.doubtful = lost.doubts(&view, &area, one);
            one.veto = one.veto.take().or_else(|| self.riskier(run, lost, &page, one).map(Veto::Guard));
        }
        Ok(Search { page, area: Some(area), ranked, since })
    }

    /// Why using this candidate would risk more than the step asks for, if it would.
    fn riskier(&self, run: &ScenarioRun<'_>, lost: &Lost<'_>, page: &Snapshot, one: &Candidate) -> Option<String> {
        let guard = Guard(&run.worker.config.guard);
        let (was, is) = (lost.risk(guard), guard.label(page, one.at));
        let vouched = is < Risk::Never && one.likeness.name >= 1.0;
        let unasked = is == Risk::HardToUndo && was < is && one.likeness.name < 0.6 && one.likeness.said < 0.5;
        let objection = self.agent.objection(run, page, one.at).filter(|_| !(vouched && is == Risk::Destructive));
        objection.or_else(|| unasked.then(|| "it is harder to undo than what the step asks for".into()))
    }

    /// The recorded target matches several. That heals only where the newcomers are clearly something else.
    async fn single_out(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        lost: &Lost<'_>,
        mut search: Search,
        matches: &[usize],
        failure: Failure,
    ) -> Result<(), Stuck> {
        search.ranked.retain(|one| matches.contains(&one.at));
        let view = self.agent.view(&search.page, run);
        match original(&view, lost, &search.ranked) {
            Some(at) => self.replace(run, step, lost, &search, at, "rules").await,
            // A target with no name says little, and the step's own words may say more.
            None if lost.name.is_empty() || !lost.node().is_control() => Err(Stuck::Unfound(failure)),
            None => self.consult(run, step, lost, &search, Reason::Ambiguous.given(failure).into()).await,
        }
    }

    async fn relocate(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        lost: &Lost<'_>,
        glance: Search,
        failure: Failure,
    ) -> Result<(), Stuck> {
        let best = |healer: &Self, run: &ScenarioRun<'_>, search: &Search| {
            winner(&healer.agent.view(&search.page, run), &search.ranked).cloned()
        };
        if let Some(best) = best(self, run, &glance).ok().filter(|best| best.likeness.name >= SAME) {
            return self.replace(run, step, lost, &glance, best.at, "rules").await;
        }
        if self.reveal(run, step, lost).await? {
            return Ok(());
        }
        if self.agent.has_strong_decider() {
            let is_cleared = self.confirm(run).await? || self.clear_the_way(run, lost).await?;
            return if is_cleared {
                Box::pin(self.action(run, step, lost.action)).await
            } else {
                Err(Stuck::Unfound(failure))
            };
        }
        let page = self.agent.look(run, SnapshotOptions::default()).await?;
        let search = self.search(run, lost, page, true).await?;
        let page = &search.page;
        let stuck = match best(self, run, &search) {
            Ok(best) => {
                let tier = if best.likeness.sense() > best.likeness.name { "embedded" } else { "rules" };
                return self.replace(run, step, lost, &search, best.at, tier).await;
            }
            Err(tied) if !tied.is_empty() => {
                let found = tied.iter().take(8).map(|&at| page.label(at)).collect();
                let failure = Failure { found, kind: FailureKind::Ambiguous, ..failure };
                Reason::Ambiguous.because(failure, format!("{} controls could stand for it", tied.len())).into()
            }
            Err(_) if self.confirm(run).await? || self.clear_the_way(run, lost).await? => {
                return Box::pin(self.action(run, step, lost.action)).await;
            }
            Err(_) => {
                let stands_in = |one: &&Candidate| match one.veto {
                    Some(Veto::Opposite) => one.likeness.place() > 0.0,
                    Some(Veto::Guard(_) | Veto::OtherNumber) => one.is_plausible(),
                    _ => false,
                };
                match search.ranked.iter().find(stands_in).and_then(|one| Some((one.at, one.veto.as_ref()?))) {
                    Some((at, veto)) => {
                        Reason::Gone.because(failure, format!("{} will not do: {veto}", page.label(at))).into()
                    }
                    None => Stuck::Unfound(failure),
                }
            }
        };
        self.consult(run, step, lost, &search, stuck).await
    }

    /// Puts the candidates that nothing rules out to a service or to the person, or else stays `stuck`.
    async fn consult(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        lost: &Lost<'_>,
        search: &Search,
        stuck: Stuck,
    ) -> Result<(), Stuck> {
        let open = || search.ranked.iter().filter(|one| one.veto.is_none());
        if matches!(stuck, Stuck::Unfound(_)) {
            let options: Vec<usize> = open().filter(|one| !one.doubtful).take(12).map(|one| one.at).collect();
            let words = format!("the control that was {}", lost.target);
            if let Some((n, tier)) = service::by_service(&self.agent, run, &search.page, &words, &options).await? {
                return self.replace(run, step, lost, search, options[n], &tier).await;
            }
        }
        let options: Vec<(usize, f32)> = open().map(|one| (one.at, one.likeness.score())).collect();
        let question = format!("Which control was {}?", lost.target);
        if let Some(at) = ask::pick_by_person(&self.agent, run, &search.page, step, question, &options).await {
            return self.replace(run, step, lost, search, at, "person").await;
        }
        self.report(run, lost, search, None, "rules");
        Err(stuck)
    }

    fn report(
        &mut self,
        run: &mut ScenarioRun<'_>,
        lost: &Lost<'_>,
        search: &Search,
        chosen: Option<usize>,
        tier: &str,
    ) {
        let scored: Vec<(usize, f32)> = search.ranked.iter().map(|one| (one.at, one.likeness.score())).collect();
        let asked = Asked { question: &format!("what was {}", lost.target), tier, since: search.since };
        crate::agent::pick::explain::report(&mut self.agent, run, &search.page, asked, &scored, chosen);
    }

    /// Does the action to the node `at` instead, and says why.
    pub async fn replace(
        &mut self,
        run: &mut ScenarioRun<'_>,
        step: &Step,
        lost: &Lost<'_>,
        search: &Search,
        at: usize,
        tier: &str,
    ) -> Result<(), Stuck> {
        let page = &search.page;
        self.report(run, lost, search, Some(at), tier);
        let scope = search.area.as_ref().and_then(|area| area.scope.as_ref());
        let kept = Some(lost.target.clone()).filter(|old| Finder::usable(page, &run.memory).one(old) == Ok(at));
        let target =
            pick::target(&self.agent, run, page, at, scope, kept).map_err(|twins| Reason::Ambiguous.given(twins))?;
        let seen = neighbours::whereabouts(&self.agent.view(page, run), at, run);
        let action = Action { act: lost.action.act.on(target), seen, ..lost.action.clone() };
        let (change, other_control) = explain(step, lost, search, at, tier);
        self.repaired(change, other_control);
        self.photograph(run, page, &[at]).await;
        let stir = |activity: crate::page::Activity| (activity.requests.len(), activity.downloads.len());
        let quiet = stir(run.driver().activity().await);
        self.carry_out(run, page, &action).await?;
        if other_control && matches!(action.act, Act::Click { .. }) && page.nodes[at].is_pressable() {
            let after = self.agent.look(run, SnapshotOptions::default()).await?;
            let same = after.url == page.url && after.flashes.is_empty() && after.outline() == page.outline();
            if same && stir(run.driver().activity().await) == quiet {
                let message = format!("{} stands where {} was, but does nothing", page.label(at), lost.target);
                return Err(Reason::Bug.given(Failure::new(FailureKind::Effect, message)).into());
            }
        }
        Ok(())
    }
}
