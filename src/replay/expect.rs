//! Waits for one recorded check to hold.

use std::{rc::Rc, time::Instant};

use super::{Entry, ScenarioRun, run::timed, writes};
use crate::{
    event::{Failure, FailureKind, Purpose},
    page::{
        Activity, Check, CheckContext, CheckFailure, Expect, Flag, Part, Past, Snapshot, SnapshotOptions, Target,
        WaitUntil, Wording, diff, text, tone,
    },
};

impl ScenarioRun<'_> {
    pub async fn expect(&mut self, check: &Check) -> Result<(), Failure> {
        let page = self.await_check(check).await?;
        if !self.actors[self.turn].rested && self.may_go_early {
            self.early.get_or_insert_default().checks.push(check.clone());
        }
        self.keep_picture(&check.expect, None).await;
        self.checked(check.clone(), &page);
        Ok(())
    }

    /// Waits for a check to hold, without noting it. Returns the page on which it does.
    pub async fn try_check(&mut self, check: &Check) -> Result<Snapshot, Failure> {
        Ok(Rc::unwrap_or_clone(self.await_check(check).await?))
    }

    async fn await_check(&mut self, check: &Check) -> Result<Rc<Snapshot>, Failure> {
        tracing::debug!("expect {}", self.redact(&check.to_string()));
        let deadline = Instant::now() + self.patience;
        // A kept page must be whole, as an absence may ask what was on it.
        let narrows = self.may_go_early && self.history.is_none();
        let mut look = if narrows { SnapshotOptions::to_confirm(check) } else { SnapshotOptions::for_checks([check]) };
        let mut may_be_early = !check.denies() && !matches!(check.expect, Expect::Offers { .. });
        loop {
            let is_early = std::mem::take(&mut may_be_early) && self.settle_early().await?;
            if !is_early {
                self.settle(WaitUntil::Full).await?;
            }
            let (mut page, mut opened) = (self.look(&look).await?, false);
            if let Expect::Offers { list, .. } = &check.expect {
                let (listing, did_open) = self.open_list(list, Rc::unwrap_or_clone(page)).await?;
                (page, opened) = (Rc::new(listing), did_open);
            }
            let verdict = self.verify(check, &page).await?;
            if opened {
                self.close_list().await?;
            }
            // The browser's question on leaving stands only for a check that is about it.
            let is_about_it = verdict.is_ok() && !check.denies() && !matches!(check.expect, Expect::Url { .. });
            if !is_about_it && self.leave().await? {
                continue;
            }
            match verdict {
                Ok(()) => return Ok(page),
                Err(_) if page.is_partial || is_early => look.focus.clear(),
                Err(unmet) if !self.wait(deadline).await => return Err(self.unmet(check, &page, unmet)),
                Err(_) => {}
            }
        }
    }

    /// Notes a check that has held on this page.
    pub fn checked(&mut self, check: Check, page: &Snapshot) {
        let is_new = self.setup.purpose == Purpose::Recording;
        let check = if is_new && check.expect.is_absence() { self.grounded(check, page) } else { check };
        self.acknowledge(&check, page);
        if self.found(&check) && self.history.is_some() {
            self.keep(Rc::new(page.clone()));
        }
        self.report.checks.push(self.redact(&check.to_string()));
        self.journal.push(Entry::Checked(check));
    }

    /// Takes a check that has held as a sign of being on the right page, if it is one.
    pub fn found(&mut self, check: &Check) -> bool {
        let is_a_sign = finds_something(check);
        self.actors[self.turn].placed |= is_a_sign;
        is_a_sign
    }

    /// Forgets such signs, but for those in the journal since the last action.
    pub fn unplace(&mut self) {
        let placed = self.trailing_checks().any(finds_something);
        self.actors[self.turn].placed = placed;
    }

    /// Rewrites the checks in the journal from `from` on, and their lines in the step's report.
    pub fn amend(&mut self, from: usize, change: impl Fn(&Check) -> Check) {
        let line = |check: &Check| self.worker.config.secrets.redact(&check.to_string());
        for entry in &mut self.journal[from..] {
            if let Entry::Checked(check) = entry {
                let (old, new) = (line(check), change(check));
                self.report.checks.iter_mut().filter(|own| **own == old).for_each(|own| *own = line(&new));
                *check = new;
            }
        }
    }

    /// Notes checks that have all held.
    pub async fn all_checked(&mut self, checks: Vec<Check>) -> Result<(), Failure> {
        let page = self.observe(&SnapshotOptions::default()).await?;
        checks.into_iter().for_each(|check| self.checked(check, &page));
        Ok(())
    }

    /// Adds to an absence what shows that it is looked for on the right page, and under the right name.
    fn grounded(&self, check: Check, page: &Snapshot) -> Check {
        let anchor = check.anchor.clone().or_else(|| self.landmark(page).filter(|_| !self.actors[self.turn].placed));
        Check { earlier: self.was_there(&check), anchor, ..check }
    }

    /// What a page is known by.
    pub(crate) fn landmark(&self, page: &Snapshot) -> Option<Target> {
        let password = || page.all(0, |node| node.kind == "password" && !node.name.is_empty()).next();
        let node = &page.nodes[page.main_heading().or_else(password)?];
        let name = Wording { said: "", memory: &self.memory }.loose(&node.name);
        (self.redact(&node.name) == node.name).then(|| Part::named(&node.role, name).into())
    }

    /// Whether an earlier page had what this absence is about.
    fn was_there(&self, check: &Check) -> bool {
        let (activity, base_url) = (&Activity::default(), &self.worker.config.base_url);
        let had_it = |page: &Rc<Snapshot>| {
            let facts =
                CheckContext { page, memory: &self.memory, activity, base_url, app_state: None, past: Past::default() };
            facts.holds(&check.expect).is_err_and(|unmet| unmet.differs && !unmet.near.is_empty())
        };
        self.history.iter().flatten().any(had_it)
    }

    /// Whether a check holds of this observation.
    pub async fn verify(&mut self, check: &Check, page: &Snapshot) -> Result<Result<(), CheckFailure>, Failure> {
        let reads_state = matches!(check.expect, Expect::AppState { .. });
        let state = if reads_state {
            timed(&mut self.times.app, "read the state", self.worker.app.state()).await?
        } else {
            None
        };
        let activity = self.driver().activity().await;
        let verdict = CheckContext { app_state: state.as_ref(), ..self.facts(page, &activity) }.verify(check);
        let unfinished = || self.unfinished(page, &activity).filter(|_| check.denies());
        let never_there = || {
            let why = "what should have gone was not there before either, so it may have been renamed";
            (check.earlier && self.history.is_some() && !self.was_there(check)).then(|| why.to_owned())
        };
        Ok(verdict.and_then(|()| unfinished().or_else(never_there).map_or(Ok(()), |why| Err(why.into()))))
    }

    pub fn facts<'a>(&'a self, page: &'a Snapshot, activity: &'a Activity) -> CheckContext<'a> {
        let actor = &self.actors[self.turn];
        let past = Past {
            before: actor.before.as_deref(),
            typed: &self.typed,
            placed: actor.placed,
            // With nobody signed in, a sign-in page is no surprise. A replay has the recorded anchor to go by.
            may_ask_to_sign_in: self.may_ask_to_sign_in()
                || self.setup.purpose == Purpose::Recording && !actor.signed_in && self.last_refusal().is_none(),
        };
        CheckContext {
            page,
            memory: &self.memory,
            activity,
            base_url: &self.worker.config.base_url,
            app_state: None,
            past,
        }
    }

    /// Whether the last action was on a sign-in page, or names one, or signs out.
    pub(super) fn may_ask_to_sign_in(&self) -> bool {
        const WORDS: &str =
            "login, log in, log on, signin, sign in, sign_in, logout, log out, log off, signout, sign out";
        let last = self.journal.iter().rev().find_map(|entry| match entry {
            Entry::Acted { action, actor, .. } if *actor == self.turn => {
                Some(action.act.to_string().replace(['/', '-'], " "))
            }
            _ => None,
        });
        self.actors[self.turn].before.as_ref().is_some_and(|before| before.asks_to_sign_in())
            || last.is_some_and(|last| WORDS.split(", ").any(|words| text::mentions(&last, words)))
    }

    /// Why it is too early to say that something has not come.
    fn unfinished(&self, page: &Snapshot, activity: &Activity) -> Option<String> {
        let config = &self.worker.config;
        let is_pending = |request: &&crate::page::Request| {
            request.input == activity.inputs && !writes::has_ended(request) && writes::is_write(request, config)
        };
        if let Some(request) = activity.requests.iter().find(is_pending) {
            return Some(format!("{} has had no answer yet", writes::signature(request, config)));
        }
        let actor = &self.actors[self.turn];
        let lines = match actor.before.as_deref() {
            _ if actor.placed => return None,
            Some(before) => diff::added(before, page).into_iter().map(|line| (line.at, line.text)).collect(),
            None => page.lines(0),
        };
        let is_data = |at: usize| page.enclosing(at, |node| node.is_record() && !node.is(Flag::Busy)).is_some();
        let progress = lines.into_iter().find(|(at, line)| tone::is_progress(line) && !is_data(*at));
        let busy = || {
            page.all(0, |node| {
                node.is(Flag::Busy) && node.role != "progressbar" || node.has_any_mark("skeleton shimmer")
            })
            .next()
        };
        let said = progress.map(|line| format!("the page still says \"{}\"", line.1));
        said.or_else(|| busy().map(|at| format!("{} is still busy", page.label(at))))
    }

    /// Lets the timers that the last action set run out, and holds the page to what was claimed since: an absence
    /// must last, and a text must not give way to a complaint.
    pub(super) async fn hold_claims(&mut self) -> Result<(), Failure> {
        let last = self.journal.iter().rfind(|entry| entry.check().is_none());
        let committed = last.and_then(Entry::action).is_some_and(|action| action.act.commits());
        let claims: Vec<Check> = self
            .trailing_checks()
            .filter(|check| check.expect.is_absence() || committed && matches!(check.expect, Expect::Text { .. }))
            .cloned()
            .collect();
        if claims.is_empty() {
            return Ok(());
        }
        let seen = match &self.sight {
            Some(sight) => sight.page.clone(),
            None => self.look(&SnapshotOptions::default()).await?,
        };
        let driver = self.driver();
        timed(&mut self.times.browser, WaitUntil::Final.purpose(), driver.settle(WaitUntil::Final)).await?;
        if driver.activity().await.is_unchanged && !claims.iter().any(|check| check.expect.is_absence()) {
            return Ok(());
        }
        let page = self.look(&SnapshotOptions::for_checks(&claims)).await?;
        let has_turned = diff::complaint(&seen, &page, &self.typed).is_some();
        for check in
            claims.iter().filter(|check| page.path() == seen.path() && (has_turned || check.expect.is_absence()))
        {
            if let Err(unmet) = self.verify(check, &page).await?
                && unmet.differs
            {
                let message = format!("a moment later, {}", unmet.message);
                return Err(Failure {
                    step: Some(self.step),
                    ..self.unmet(check, &page, CheckFailure { message, ..unmet })
                });
            }
        }
        Ok(())
    }

    pub fn unmet(&mut self, check: &Check, page: &Snapshot, unmet: CheckFailure) -> Failure {
        self.blamed = unmet.near.iter().map(|&at| page.nodes[at].handle()).collect();
        let looked_for = Some(self.looked_for(&check.bare(), page));
        Failure { looked_for, found: unmet.found, ..Failure::new(FailureKind::Check, unmet.message) }
    }
}

fn finds_something(check: &Check) -> bool {
    !check.denies() && !matches!(check.expect, Expect::Url { .. } | Expect::AppState { .. } | Expect::Same { .. })
}
