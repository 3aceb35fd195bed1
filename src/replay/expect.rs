//! Waits for one recorded check to hold.

use std::{rc::Rc, time::Instant};

use super::{Entry, ScenarioRun, act, controls, doubts, early, look, run::timed, writes};
use crate::{
    event::{Failure, FailureKind, Purpose},
    page::{
        Activity, Check, CheckContext, CheckFailure, Expect, Flag, Part, Past, Snapshot, SnapshotOptions, Target,
        WaitUntil, Wording, diff, text, tone,
    },
};

pub(crate) async fn expect(run: &mut ScenarioRun<'_>, check: &Check) -> Result<(), Failure> {
    let page = await_check(run, check).await?;
    if !run.actors[run.turn].rested && run.may_go_early {
        run.early.get_or_insert_default().checks.push(check.clone());
    }
    run.keep_picture(&check.expect, None).await;
    checked(run, check.clone(), &page);
    Ok(())
}

/// Waits for a check to hold, without noting it. Returns the page on which it does.
pub(crate) async fn try_check(run: &mut ScenarioRun<'_>, check: &Check) -> Result<Snapshot, Failure> {
    Ok(Rc::unwrap_or_clone(await_check(run, check).await?))
}

async fn await_check(run: &mut ScenarioRun<'_>, check: &Check) -> Result<Rc<Snapshot>, Failure> {
    tracing::debug!("expect {}", run.redact(&check.to_string()));
    let deadline = Instant::now() + run.patience;
    // A kept page must be whole, as an absence may ask what was on it.
    let narrows = run.may_go_early && run.history.is_none();
    let mut look = if narrows { SnapshotOptions::to_confirm(check) } else { SnapshotOptions::for_checks([check]) };
    let mut may_be_early = !check.denies() && !matches!(check.expect, Expect::Offers { .. });
    loop {
        let is_early = std::mem::take(&mut may_be_early) && early::settle_early(run).await?;
        if !is_early {
            run.settle(WaitUntil::Full).await?;
        }
        let (mut page, mut opened) = (look::look(run, &look).await?, false);
        if let Expect::Offers { list, .. } = &check.expect {
            let (listing, did_open) = controls::open_list(run, list, Rc::unwrap_or_clone(page)).await?;
            (page, opened) = (Rc::new(listing), did_open);
        }
        let verdict = verify(run, check, &page).await?;
        if opened {
            controls::close_list(run).await?;
        }
        // The browser's question on leaving stands only for a check that is about it.
        let is_about_it = verdict.is_ok() && !check.denies() && !matches!(check.expect, Expect::Url { .. });
        if !is_about_it && act::leave(run).await? {
            continue;
        }
        match verdict {
            Ok(()) => return Ok(page),
            Err(_) if page.is_partial || is_early => look.focus.clear(),
            Err(unmet) if !run.wait(deadline).await => return Err(self::unmet(run, check, &page, unmet)),
            Err(_) => {}
        }
    }
}

/// Notes a check that has held on this page.
pub(crate) fn checked(run: &mut ScenarioRun, check: Check, page: &Snapshot) {
    let is_new = run.setup.purpose == Purpose::Recording;
    let check = if is_new && check.expect.is_absence() { grounded(run, check, page) } else { check };
    doubts::acknowledge(run, &check, page);
    if found(run, &check) && run.history.is_some() {
        run.keep(Rc::new(page.clone()));
    }
    run.report.checks.push(run.redact(&check.to_string()));
    run.journal.push(Entry::Checked(check));
}

/// Takes a check that has held as a sign of being on the right page, if it is one.
pub(crate) fn found(run: &mut ScenarioRun, check: &Check) -> bool {
    let is_a_sign = finds_something(check);
    run.actors[run.turn].placed |= is_a_sign;
    is_a_sign
}

/// Forgets such signs, but for those in the journal since the last action.
pub(crate) fn unplace(run: &mut ScenarioRun) {
    let placed = run.trailing_checks().any(finds_something);
    run.actors[run.turn].placed = placed;
}

/// Rewrites the checks in the journal from `from` on, and their lines in the step's report.
pub(crate) fn amend(run: &mut ScenarioRun, from: usize, change: impl Fn(&Check) -> Check) {
    let line = |check: &Check| run.worker.config.secrets.redact(&check.to_string());
    for entry in &mut run.journal[from..] {
        if let Entry::Checked(check) = entry {
            let (old, new) = (line(check), change(check));
            run.report.checks.iter_mut().filter(|own| **own == old).for_each(|own| *own = line(&new));
            *check = new;
        }
    }
}

/// Notes checks that have all held.
pub(crate) async fn all_checked(run: &mut ScenarioRun<'_>, checks: Vec<Check>) -> Result<(), Failure> {
    let page = run.observe(&SnapshotOptions::default()).await?;
    checks.into_iter().for_each(|check| checked(run, check, &page));
    Ok(())
}

/// Adds to an absence what shows that it is looked for on the right page, and under the right name.
fn grounded(run: &ScenarioRun, check: Check, page: &Snapshot) -> Check {
    let anchor = check.anchor.clone().or_else(|| landmark(run, page).filter(|_| !run.actors[run.turn].placed));
    Check { earlier: was_there(run, &check), anchor, ..check }
}

/// What a page is known by.
pub(crate) fn landmark(run: &ScenarioRun, page: &Snapshot) -> Option<Target> {
    let password = || page.all(0, |node| node.kind == "password" && !node.name.is_empty()).next();
    let node = &page.nodes[page.main_heading().or_else(password)?];
    let name = Wording { said: "", memory: &run.memory }.loose(&node.name);
    (run.redact(&node.name) == node.name).then(|| Part::named(&node.role, name).into())
}

/// Whether an earlier page had what this absence is about.
fn was_there(run: &ScenarioRun, check: &Check) -> bool {
    let (activity, base_url) = (&Activity::default(), &run.worker.config.base_url);
    let had_it = |page: &Rc<Snapshot>| {
        let facts =
            CheckContext { page, memory: &run.memory, activity, base_url, app_state: None, past: Past::default() };
        facts.holds(&check.expect).is_err_and(|unmet| unmet.differs && !unmet.near.is_empty())
    };
    run.history.iter().flatten().any(had_it)
}

/// Whether a check holds of this observation.
pub(crate) async fn verify(
    run: &mut ScenarioRun<'_>,
    check: &Check,
    page: &Snapshot,
) -> Result<Result<(), CheckFailure>, Failure> {
    let reads_state = matches!(check.expect, Expect::AppState { .. });
    let state =
        if reads_state { timed(&mut run.times.app, "read the state", run.worker.app.state()).await? } else { None };
    let activity = run.driver().activity().await;
    let verdict = CheckContext { app_state: state.as_ref(), ..facts(run, page, &activity) }.verify(check);
    let unfinished = || self::unfinished(run, page, &activity).filter(|_| check.denies());
    let never_there = || {
        let why = "what should have gone was not there before either, so it may have been renamed";
        (check.earlier && run.history.is_some() && !was_there(run, check)).then(|| why.to_owned())
    };
    Ok(verdict.and_then(|()| unfinished().or_else(never_there).map_or(Ok(()), |why| Err(why.into()))))
}

pub(crate) fn facts<'a>(run: &'a ScenarioRun, page: &'a Snapshot, activity: &'a Activity) -> CheckContext<'a> {
    let actor = &run.actors[run.turn];
    let past = Past {
        before: actor.before.as_deref(),
        typed: &run.typed,
        placed: actor.placed,
        // With nobody signed in, a sign-in page is no surprise. A replay has the recorded anchor to go by.
        may_ask_to_sign_in: self::may_ask_to_sign_in(run)
            || run.setup.purpose == Purpose::Recording && !actor.signed_in && doubts::last_refusal(run).is_none(),
    };
    CheckContext { page, memory: &run.memory, activity, base_url: &run.worker.config.base_url, app_state: None, past }
}

/// Whether the last action was on a sign-in page, or names one, or signs out.
pub(super) fn may_ask_to_sign_in(run: &ScenarioRun) -> bool {
    const WORDS: &str = "login, log in, log on, signin, sign in, sign_in, logout, log out, log off, signout, sign out";
    let last = run.journal.iter().rev().find_map(|entry| match entry {
        Entry::Acted { action, actor, .. } if *actor == run.turn => {
            Some(action.act.to_string().replace(['/', '-'], " "))
        }
        _ => None,
    });
    run.actors[run.turn].before.as_ref().is_some_and(|before| before.asks_to_sign_in())
        || last.is_some_and(|last| WORDS.split(", ").any(|words| text::mentions(&last, words)))
}

/// Why it is too early to say that something has not come.
fn unfinished(run: &ScenarioRun, page: &Snapshot, activity: &Activity) -> Option<String> {
    let config = &run.worker.config;
    let is_pending = |request: &&crate::page::Request| {
        request.input == activity.inputs && !writes::has_ended(request) && writes::is_write(request, config)
    };
    if let Some(request) = activity.requests.iter().find(is_pending) {
        return Some(format!("{} has had no answer yet", writes::signature(request, config)));
    }
    let actor = &run.actors[run.turn];
    let lines = match actor.before.as_deref() {
        _ if actor.placed => return None,
        Some(before) => diff::added(before, page).into_iter().map(|line| (line.at, line.text)).collect(),
        None => page.lines(0),
    };
    let is_data = |at: usize| page.enclosing(at, |node| node.is_record() && !node.is(Flag::Busy)).is_some();
    let progress = lines.into_iter().find(|(at, line)| tone::is_progress(line) && !is_data(*at));
    let busy = || {
        page.all(0, |node| node.is(Flag::Busy) && node.role != "progressbar" || node.has_any_mark("skeleton shimmer"))
            .next()
    };
    let said = progress.map(|line| format!("the page still says \"{}\"", line.1));
    said.or_else(|| busy().map(|at| format!("{} is still busy", page.label(at))))
}

/// Lets the timers that the last action set run out, and holds the page to what was claimed since: an absence
/// must last, and a text must not give way to a complaint.
pub(super) async fn hold_claims(run: &mut ScenarioRun<'_>) -> Result<(), Failure> {
    let last = run.journal.iter().rfind(|entry| entry.check().is_none());
    let committed = last.and_then(Entry::action).is_some_and(|action| action.act.commits());
    let claims: Vec<Check> = run
        .trailing_checks()
        .filter(|check| check.expect.is_absence() || committed && matches!(check.expect, Expect::Text { .. }))
        .cloned()
        .collect();
    if claims.is_empty() {
        return Ok(());
    }
    let seen = match &run.sight {
        Some(sight) => sight.page.clone(),
        None => look::look(run, &SnapshotOptions::default()).await?,
    };
    let driver = run.driver();
    timed(&mut run.times.browser, WaitUntil::Final.purpose(), driver.settle(WaitUntil::Final)).await?;
    if driver.activity().await.is_unchanged && !claims.iter().any(|check| check.expect.is_absence()) {
        return Ok(());
    }
    let page = look::look(run, &SnapshotOptions::for_checks(&claims)).await?;
    let has_turned = diff::complaint(&seen, &page, &run.typed).is_some();
    for check in claims.iter().filter(|check| page.path() == seen.path() && (has_turned || check.expect.is_absence())) {
        if let Err(unmet) = verify(run, check, &page).await?
            && unmet.differs
        {
            let message = format!("a moment later, {}", unmet.message);
            return Err(Failure {
                step: Some(run.step),
                ..self::unmet(run, check, &page, CheckFailure { message, ..unmet })
            });
        }
    }
    Ok(())
}

pub(crate) fn unmet(run: &mut ScenarioRun, check: &Check, page: &Snapshot, unmet: CheckFailure) -> Failure {
    run.blamed = unmet.near.iter().map(|&at| page.nodes[at].handle()).collect();
    let looked_for = Some(act::looked_for(run, &check.bare(), page));
    Failure { looked_for, found: unmet.found, ..Failure::new(FailureKind::Check, unmet.message) }
}

fn finds_something(check: &Check) -> bool {
    !check.denies() && !matches!(check.expect, Expect::Url { .. } | Expect::AppState { .. } | Expect::Same { .. })
}
