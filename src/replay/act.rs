//! Carries out one recorded action: one retry loop, one deadline, and nothing sent twice.

use std::{rc::Rc, time::Instant};

use super::{
    Entry, ScenarioRun, clock,
    controls::{self, Filled},
    effects, interruptions, look,
    run::timed,
    tags,
};
use crate::{
    event::{ActionOutcome, Failure, FailureKind, Progress, Purpose},
    page::{
        Act, Action, DriverError, Finder, Flag, Handle, History, Input, LocateError, Part, Snapshot, SnapshotOptions,
        Target, Template, WaitUntil, Way, date, driver::RequestKind, text,
    },
};

/// What one look at the page comes to.
enum Aim {
    Send(Input),
    /// The page is as the action would leave it.
    Done,
    /// Something else must be sent first.
    First(Input),
    /// A list that a script makes must be opened and picked from.
    Choose,
    Wait(Failure),
}

/// The most times that a list is scrolled in search of something.
const MOST_SCROLLS: usize = 500;

pub(crate) async fn perform(run: &mut ScenarioRun<'_>, action: &Action) -> Result<(), Failure> {
    let act = &action.act;
    let line = run.redact(&act.to_string());
    tracing::debug!("do {line}");
    prepare(run, act).await?;
    run.worker.app.refresh_codes(&act.values(), &mut run.memory).await;
    let driver = run.driver();
    let first = driver.activity().await.inputs + 1;
    (run.tell)(Progress::Acting { step: run.step, action: line.clone() });
    let node = send(run, action).await?;
    let inputs = first..driver.activity().await.inputs + 1;
    let index = run.journal.len();
    run.journal.push(Entry::Acted { action: action.clone(), actor: run.turn, inputs: inputs.clone(), refusal: None });
    run.settle(WaitUntil::Brief).await?;
    let screenshot = if run.worker.options.trace { run.screenshot().await } else { None };
    run.report.actions.push(ActionOutcome { action: line, screenshot });
    let blocked = driver.activity().await.blocked;
    if let Some(url) = blocked.get(std::mem::replace(&mut run.actors[run.turn].blocked, blocked.len())) {
        let next = Some("if the app may go there, add that origin to `origins` in retake.yaml".into());
        return Err(Failure {
            next,
            ..Failure::new(FailureKind::Blocked, format!("the page tried to leave for {url}"))
        });
    }
    if inputs.is_empty() {
        return forbid_idleness(action);
    }
    if let Some(node) = node {
        controls::confirm(run, act, node).await?;
    }
    let answer = effects::await_writes(run, action, &inputs).await?;
    if let Some(Entry::Acted { refusal, .. }) = run.journal.get_mut(index) {
        *refusal = answer;
    }
    Ok(())
}

/// An action that was recorded with a write cannot have nothing to do.
fn forbid_idleness(action: &Action) -> Result<(), Failure> {
    let Some(write) = action.sends.as_ref().or(action.tries.as_ref()) else { return Ok(()) };
    let message = format!("{} had nothing to do, so it did not send {write}", action.act);
    Err(Failure::new(FailureKind::Effect, message))
}

/// Says yes if the browser is asking whether to leave the page. True if it was.
pub(crate) async fn leave(run: &mut ScenarioRun<'_>) -> Result<bool, Failure> {
    let driver = run.driver();
    let is_asking = driver.activity().await.leaving;
    if is_asking {
        driver.leave().await?;
        run.actors[run.turn].rested = false;
        run.settle(WaitUntil::Full).await?;
    }
    Ok(is_asking)
}

/// Lets the page come to rest where acting early could hit the wrong thing, or nothing.
async fn prepare(run: &mut ScenarioRun<'_>, act: &Act) -> Result<(), Failure> {
    let requests = run.driver().activity().await.requests;
    let documents = requests.iter().filter(|request| request.kind == RequestKind::Document).count();
    let loaded = std::mem::replace(&mut run.actors[run.turn].documents, documents) != documents;
    let counts = act.target().is_some_and(|target| target.parts().any(|part| part.position.is_some()));
    let blind = matches!(
        act,
        Act::Remember { .. }
            | Act::Press { .. }
            | Act::Type { .. }
            | Act::Go { .. }
            | Act::ClickOutside { .. }
            | Act::CloseTab { .. }
            | Act::Advance { .. }
    );
    let leaves = matches!(act, Act::Open { .. });
    let watches = run.history.is_some();
    let is_owed = run.early.is_some();
    if loaded && !leaves || counts || blind || watches || is_owed || act.commits() && !run.filled.is_empty() {
        // An input needs what the page's slow timers do, and not the time that they take.
        let may_hurry = run.may_go_early && !matches!(act, Act::Remember { .. } | Act::Advance { .. });
        run.settle(if may_hurry { WaitUntil::Hurried } else { WaitUntil::Full }).await?;
    }
    tags::lift_validation(run).await;
    Ok(())
}

/// Returns the node that it acted on.
async fn send(run: &mut ScenarioRun<'_>, action: &Action) -> Result<Option<Handle>, Failure> {
    let act = &action.act;
    let mut deadline = Instant::now() + run.patience;
    let keeps = run.history.is_some() || run.pages.is_some();
    let mut look = act.target().map(SnapshotOptions::at).unwrap_or_default();
    if matches!(act, Act::Drag { .. } | Act::Scroll { .. } | Act::Remember { .. } | Act::Select { .. })
        || !run.worker.config.interruptions.is_empty()
        || keeps
    {
        look.focus.clear();
    }
    let looks = act.target().is_some() || matches!(act, Act::Scroll { .. } | Act::Remember { .. } | Act::Press { .. });
    let (mut detours, mut last) = (0, None);
    loop {
        let page = if looks || keeps { Some(look::look(run, &look).await?) } else { None };
        let (is_seen, page) = (page.is_some(), page.unwrap_or_default());
        let own = act.target().and_then(|target| Finder::usable(&page, &run.memory).one(target).ok());
        if own.is_none() && leave(run).await? {
            continue;
        }
        let aim = match interruptions::interruption(run, &page, |at| own == Some(at)) {
            Some(input) if detours < 5 => Aim::First(input),
            _ => self::aim(run, action, &page)?,
        };
        if !matches!(act, Act::Remember { .. }) && matches!(aim, Aim::Send(_) | Aim::Choose | Aim::Done) {
            leave_behind(run, act, is_seen.then(|| page.clone()));
            if act.target().is_some() {
                run.keep_picture(act, own.map(|at| page.nodes[at].handle())).await;
            }
        }
        if let Some(pages) = &mut run.pages {
            pages.insert(run.journal.len(), page.clone());
        }
        let (input, last_input) = match (aim, act) {
            (Aim::Choose, Act::Select { head, options }) => {
                return controls::choose(run, head, options, Rc::unwrap_or_clone(page)).await.map(|()| None);
            }
            (Aim::Done | Aim::Choose, _) => return Ok(None),
            (Aim::Send(input), _) => (Ok(input), true),
            (Aim::First(input), _) => (Ok(input), false),
            (Aim::Wait(failure), _) => (Err(failure), false),
        };
        let unfound = input.is_err();
        let failure = match input {
            Err(failure) => failure,
            Ok(input) => match self::input(run, &input).await {
                Ok(()) if last_input => return Ok(own.map(|at| page.nodes[at].handle())),
                Ok(()) => {
                    detours += 1;
                    run.settle(WaitUntil::Full).await?;
                    // Scrolling that still brings new things into view has not run out of time.
                    let seen = Some(page.text(0));
                    if std::mem::replace(&mut last, seen.clone()) != seen && detours < MOST_SCROLLS {
                        deadline = Instant::now() + run.patience;
                    }
                    missing(run, act_until(act).unwrap_or(&Part::of("control").into()), &page, LocateError::None)
                }
                Err(DriverError::NotReady(why)) => {
                    let what = act.target().map_or("the page".into(), Target::to_string);
                    Failure::new(FailureKind::Missing, format!("{what} {why}"))
                }
                Err(fault) => return Err(fault.into()),
            },
        };
        let narrowed = unfound && page.is_partial && !std::mem::take(&mut look.focus).is_empty();
        let scrolled = act_until(act).is_some() && Instant::now() < deadline;
        if !narrowed && !scrolled && !run.wait(deadline).await {
            return Err(failure);
        }
    }
}

/// Takes note of the page that an action is about to change.
fn leave_behind(run: &mut ScenarioRun, act: &Act, page: Option<Rc<Snapshot>>) {
    match &page {
        Some(page) if act.commits() => controls::notice_wiped(run, page),
        _ if matches!(act, Act::Open { .. } | Act::Go { .. } | Act::SwitchTab { .. }) => run.filled.clear(),
        _ => {}
    }
    page.iter().for_each(|page| run.keep(page.clone()));
    let actor = &mut run.actors[run.turn];
    (actor.before, actor.placed) = (page, false);
}

pub(super) async fn input(run: &mut ScenarioRun<'_>, input: &Input) -> Result<(), DriverError> {
    let driver = run.driver();
    (run.actors[run.turn].rested, run.sight) = (false, None);
    timed(&mut run.times.browser, "send input", driver.perform(input)).await
}

fn aim(run: &mut ScenarioRun, action: &Action, page: &Snapshot) -> Result<Aim, Failure> {
    let act = &action.act;
    let found = act.target().map(|target| locate(run, target, page)).transpose();
    let at = match found {
        Ok(at) if run.setup.purpose == Purpose::Replaying => at,
        Ok(at) => interruptions::forbid_namesake(run, act, page).map(|()| at)?,
        Err(failure) if failure.kind == FailureKind::Blocked => return Err(failure),
        Err(failure) if failure.kind == FailureKind::Missing && interruptions::is_optional(run, act) => {
            return Ok(Aim::Done);
        }
        Err(failure) => return Ok(Aim::Wait(failure)),
    };
    let handle = at.map(|at| page.nodes[at].handle());
    let node = handle.unwrap_or_default();
    let click = |count, right| Input::Click { node, count, right, holding: action.holding.clone() };
    let is = |flag| at.is_some_and(|at| page.nodes[at].is(flag));
    let kind = at.map_or("", |at| page.nodes[at].kind.as_str());
    Ok(Aim::Send(match act {
        Act::Open { head } => {
            let url = run.worker.config.url(&expand(run, head)?);
            Input::Goto(url.map_err(|error| Failure::new(FailureKind::Recording, error.to_string()))?.into())
        }
        Act::Go { head: History::Back } => Input::Back,
        Act::Go { head: History::Forward } => Input::Forward,
        Act::Go { head: History::Reload } => Input::Reload,
        // A box that cannot be worked is not passed over just because it is as wanted.
        Act::Check { .. } if is(Flag::Checked) && !is(Flag::Disabled) => return Ok(Aim::Done),
        Act::Uncheck { .. } if !is(Flag::Checked) && !is(Flag::Disabled) => return Ok(Aim::Done),
        Act::Expand { .. } if is(Flag::Expanded) => return Ok(Aim::Done),
        Act::Collapse { .. } if is(Flag::Collapsed) => return Ok(Aim::Done),
        Act::Click { .. } | Act::Check { .. } | Act::Uncheck { .. } | Act::Expand { .. } | Act::Collapse { .. } => {
            click(1, false)
        }
        Act::Copy { .. } => Input::Copy(node),
        Act::Paste { with, .. } => {
            let text = with.as_ref().map(|text| expand(run, text)).transpose()?;
            run.typed.extend(text.clone());
            Input::Paste { node, text }
        }
        Act::Clock { head } => clock::set_clock(run, &expand(run, head)?)?,
        Act::Advance { head } => clock::advance_clock(run, &expand(run, head)?)?,
        Act::DoubleClick { .. } => click(2, false),
        Act::RightClick { .. } => click(1, true),
        Act::Hover { .. } => Input::Hover(node),
        Act::Fill { head, with } => {
            let text = expand(run, with)?;
            let text = date::for_input(kind, &text).unwrap_or(text);
            run.actors[run.turn].signed_in |= kind == "password";
            let before = at.and_then(|at| page.nodes[at].value.clone()).unwrap_or_default();
            run.filled.retain(|filled| filled.node != node);
            run.filled.push(Filled { target: head.clone(), node, before, text: text.clone() });
            run.typed.push(text.clone());
            Input::Fill { node, text }
        }
        Act::Type { head } => {
            run.typed.push(expand(run, head)?);
            Input::Type(expand(run, head)?)
        }
        Act::Select { .. } if at.is_some_and(|at| !page.nodes[at].is_select()) => return Ok(Aim::Choose),
        Act::Select { head, options } => match controls::options(run, head, &page.nodes[at.unwrap_or(0)], options) {
            Ok(options) => Input::Select { node, options },
            Err(failure) => return Ok(Aim::Wait(failure)),
        },
        Act::Press { head, .. } => {
            // A key can work a control as well as a click can.
            let focused = page
                .all(0, |node| node.is(Flag::Focused))
                .last()
                .filter(|_| matches!(head.as_str(), "Enter" | "Space"));
            focused.map(|at| permit(run, page, at)).transpose()?;
            Input::Press { node: handle, key: head.clone() }
        }
        Act::Upload { files, .. } => {
            let path = |file: &String| {
                let unreadable = |error| Failure::new(FailureKind::UserStep, format!("cannot upload {file}: {error}"));
                std::fs::canonicalize(run.worker.config.root.join(file)).map_err(unreadable)
            };
            Input::Upload { node, files: files.iter().map(path).collect::<Result<_, _>>()? }
        }
        Act::Drag { to, .. } => match locate(run, to, page) {
            Ok(to) => Input::Drag { node, to: page.nodes[to].handle() },
            Err(failure) => return Ok(Aim::Wait(failure)),
        },
        Act::Scroll { head, until: None, .. } => Input::Scroll { node: handle, way: *head },
        Act::Scroll { head, until: Some(until), .. } => {
            match Finder::usable(page, &run.memory).all(until).unwrap_or_default().first() {
                Some(&there) => Input::Scroll { node: Some(page.nodes[there].handle()), way: Way::IntoView },
                None => return Ok(Aim::First(Input::Scroll { node: handle, way: *head })),
            }
        }
        Act::ClickOutside { .. } => Input::ClickOutside,
        Act::SwitchTab { head } => Input::SwitchTab(*head),
        Act::CloseTab { .. } => Input::CloseTab,
        Act::Remember { head, from } => {
            return Ok(match Finder::visible(page, &run.memory).read(from) {
                Ok(value) => {
                    run.memory.remembered.insert(text::fold(head), value);
                    Aim::Done
                }
                Err(why) => Aim::Wait(Failure::new(FailureKind::Missing, format!("could not note \"{head}\": {why}"))),
            });
        }
    }))
}

pub(super) fn expand(run: &ScenarioRun, template: &Template) -> Result<String, Failure> {
    Ok(template.expand(&run.memory)?)
}

pub(super) fn permit(run: &ScenarioRun, page: &Snapshot, at: usize) -> Result<usize, Failure> {
    let forbidden = || Failure::new(FailureKind::Blocked, format!("{} is listed under guard.never", page.label(at)));
    if super::is_forbidden(&run.worker.config.guard, page, at) { Err(forbidden()) } else { Ok(at) }
}

pub(super) fn locate(run: &mut ScenarioRun, target: &Target, page: &Snapshot) -> Result<usize, Failure> {
    match Finder::usable(page, &run.memory).one(target) {
        Ok(at) => {
            run.blamed = vec![page.nodes[at].handle()];
            permit(run, page, at)
        }
        Err(miss) => Err(missing(run, target, page, miss)),
    }
}

pub(crate) fn missing(run: &mut ScenarioRun, target: &Target, page: &Snapshot, miss: LocateError) -> Failure {
    let finder = Finder::usable(page, &run.memory);
    let (kind, message, near) = match miss {
        LocateError::Unknown(why) => (FailureKind::Recording, why.to_string(), Vec::new()),
        LocateError::None => (FailureKind::Missing, format!("no {target} on the page"), finder.alike(target, 5)),
        LocateError::Several(found) => {
            (FailureKind::Ambiguous, format!("{} things match {target}, so none was used", found.len()), found)
        }
    };
    let placed = |&at: &usize| match page.enclosing(at, |node| node.is_record() || node.is_dialog()) {
        Some(outer) => format!("{} in {}", page.label(at), page.label(outer)),
        None => page.label(at),
    };
    run.blamed = near.iter().take(8).map(|&at| page.nodes[at].handle()).collect();
    let looked_for = Some(self::looked_for(run, target, page));
    Failure { looked_for, found: near.iter().take(8).map(placed).collect(), ..Failure::new(kind, message) }
}

pub(super) fn looked_for(run: &ScenarioRun, what: &impl std::fmt::Display, page: &Snapshot) -> String {
    format!("{what}, for {} s, on {}", run.patience.as_secs_f32(), run.address(page))
}

fn act_until(act: &Act) -> Option<&Target> {
    if let Act::Scroll { until, .. } = act { until.as_ref() } else { None }
}
