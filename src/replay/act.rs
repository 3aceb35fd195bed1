//! Carries out one recorded action: one retry loop, one deadline, and nothing sent twice.

use std::{rc::Rc, time::Instant};

use super::{Entry, ScenarioRun, controls::Filled, run::timed};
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

impl ScenarioRun<'_> {
    pub async fn perform(&mut self, action: &Action) -> Result<(), Failure> {
        let act = &action.act;
        let line = self.redact(&act.to_string());
        tracing::debug!("do {line}");
        self.prepare(act).await?;
        self.worker.app.refresh_codes(&act.values(), &mut self.memory).await;
        let driver = self.driver();
        let first = driver.activity().await.inputs + 1;
        (self.tell)(Progress::Acting { step: self.step, action: line.clone() });
        let node = self.send(action).await?;
        let inputs = first..driver.activity().await.inputs + 1;
        let index = self.journal.len();
        self.journal.push(Entry::Acted {
            action: action.clone(),
            actor: self.turn,
            inputs: inputs.clone(),
            refusal: None,
        });
        self.settle(WaitUntil::Brief).await?;
        let screenshot = if self.worker.options.trace { self.screenshot().await } else { None };
        self.report.actions.push(ActionOutcome { action: line, screenshot });
        let blocked = driver.activity().await.blocked;
        if let Some(url) = blocked.get(std::mem::replace(&mut self.actors[self.turn].blocked, blocked.len())) {
            let next = Some("if the app may go there, add that origin to `origins` in retake.yaml".into());
            return Err(Failure {
                next,
                ..Failure::new(FailureKind::Blocked, format!("the page tried to leave for {url}"))
            });
        }
        if inputs.is_empty() {
            return self.forbid_idleness(action);
        }
        if let Some(node) = node {
            self.confirm(act, node).await?;
        }
        let answer = self.await_writes(action, &inputs).await?;
        if let Some(Entry::Acted { refusal, .. }) = self.journal.get_mut(index) {
            *refusal = answer;
        }
        Ok(())
    }

    /// An action that was recorded with a write cannot have nothing to do.
    fn forbid_idleness(&self, action: &Action) -> Result<(), Failure> {
        let Some(write) = action.sends.as_ref().or(action.tries.as_ref()) else { return Ok(()) };
        let message = format!("{} had nothing to do, so it did not send {write}", action.act);
        Err(Failure::new(FailureKind::Effect, message))
    }

    /// Says yes if the browser is asking whether to leave the page. True if it was.
    pub async fn leave(&mut self) -> Result<bool, Failure> {
        let driver = self.driver();
        let is_asking = driver.activity().await.leaving;
        if is_asking {
            driver.leave().await?;
            self.actors[self.turn].rested = false;
            self.settle(WaitUntil::Full).await?;
        }
        Ok(is_asking)
    }

    /// Lets the page come to rest where acting early could hit the wrong thing, or nothing.
    async fn prepare(&mut self, act: &Act) -> Result<(), Failure> {
        let requests = self.driver().activity().await.requests;
        let documents = requests.iter().filter(|request| request.kind == RequestKind::Document).count();
        let loaded = std::mem::replace(&mut self.actors[self.turn].documents, documents) != documents;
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
        let watches = self.history.is_some();
        let is_owed = self.early.is_some();
        if loaded && !leaves || counts || blind || watches || is_owed || act.commits() && !self.filled.is_empty() {
            self.settle(WaitUntil::Full).await?;
        }
        self.lift_validation().await;
        Ok(())
    }

    /// Returns the node that it acted on.
    async fn send(&mut self, action: &Action) -> Result<Option<Handle>, Failure> {
        let act = &action.act;
        let mut deadline = Instant::now() + self.patience;
        let keeps = self.history.is_some() || self.pages.is_some();
        let mut look = act.target().map(SnapshotOptions::at).unwrap_or_default();
        if matches!(act, Act::Drag { .. } | Act::Scroll { .. } | Act::Remember { .. } | Act::Select { .. })
            || !self.worker.config.interruptions.is_empty()
            || keeps
        {
            look.focus.clear();
        }
        let looks =
            act.target().is_some() || matches!(act, Act::Scroll { .. } | Act::Remember { .. } | Act::Press { .. });
        let (mut detours, mut last) = (0, None);
        loop {
            let page = if looks || keeps { Some(self.look(&look).await?) } else { None };
            let (is_seen, page) = (page.is_some(), page.unwrap_or_default());
            let own = act.target().and_then(|target| Finder::usable(&page, &self.memory).one(target).ok());
            if own.is_none() && self.leave().await? {
                continue;
            }
            let aim = match self.interruption(&page, |at| own == Some(at)) {
                Some(input) if detours < 5 => Aim::First(input),
                _ => self.aim(action, &page)?,
            };
            if !matches!(act, Act::Remember { .. }) && matches!(aim, Aim::Send(_) | Aim::Choose | Aim::Done) {
                self.leave_behind(act, is_seen.then(|| page.clone()));
                if act.target().is_some() {
                    self.keep_picture(act, own.map(|at| page.nodes[at].handle())).await;
                }
            }
            if let Some(pages) = &mut self.pages {
                pages.insert(self.journal.len(), page.clone());
            }
            let (input, last_input) = match (aim, act) {
                (Aim::Choose, Act::Select { head, options }) => {
                    return self.choose(head, options, Rc::unwrap_or_clone(page)).await.map(|()| None);
                }
                (Aim::Done | Aim::Choose, _) => return Ok(None),
                (Aim::Send(input), _) => (Ok(input), true),
                (Aim::First(input), _) => (Ok(input), false),
                (Aim::Wait(failure), _) => (Err(failure), false),
            };
            let unfound = input.is_err();
            let failure = match input {
                Err(failure) => failure,
                Ok(input) => match self.input(&input).await {
                    Ok(()) if last_input => return Ok(own.map(|at| page.nodes[at].handle())),
                    Ok(()) => {
                        detours += 1;
                        self.settle(WaitUntil::Full).await?;
                        // Scrolling that still brings new things into view has not run out of time.
                        let seen = Some(page.text(0));
                        if std::mem::replace(&mut last, seen.clone()) != seen && detours < MOST_SCROLLS {
                            deadline = Instant::now() + self.patience;
                        }
                        self.missing(act_until(act).unwrap_or(&Part::of("control").into()), &page, LocateError::None)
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
            if !narrowed && !scrolled && !self.wait(deadline).await {
                return Err(failure);
            }
        }
    }

    /// Takes note of the page that an action is about to change.
    fn leave_behind(&mut self, act: &Act, page: Option<Rc<Snapshot>>) {
        match &page {
            Some(page) if act.commits() => self.notice_wiped(page),
            _ if matches!(act, Act::Open { .. } | Act::Go { .. } | Act::SwitchTab { .. }) => self.filled.clear(),
            _ => {}
        }
        page.iter().for_each(|page| self.keep(page.clone()));
        let actor = &mut self.actors[self.turn];
        (actor.before, actor.placed) = (page, false);
    }

    pub(super) async fn input(&mut self, input: &Input) -> Result<(), DriverError> {
        let driver = self.driver();
        (self.actors[self.turn].rested, self.sight) = (false, None);
        timed(&mut self.times.browser, "send input", driver.perform(input)).await
    }

    fn aim(&mut self, action: &Action, page: &Snapshot) -> Result<Aim, Failure> {
        let act = &action.act;
        let found = act.target().map(|target| self.locate(target, page)).transpose();
        let at = match found {
            Ok(at) if self.setup.purpose == Purpose::Replaying => at,
            Ok(at) => self.forbid_namesake(act, page).map(|()| at)?,
            Err(failure) if failure.kind == FailureKind::Blocked => return Err(failure),
            Err(failure) if failure.kind == FailureKind::Missing && self.is_optional(act) => {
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
                let url = self.worker.config.url(&self.expand(head)?);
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
                let text = with.as_ref().map(|text| self.expand(text)).transpose()?;
                self.typed.extend(text.clone());
                Input::Paste { node, text }
            }
            Act::Clock { head } => self.set_clock(&self.expand(head)?)?,
            Act::Advance { head } => self.advance_clock(&self.expand(head)?)?,
            Act::DoubleClick { .. } => click(2, false),
            Act::RightClick { .. } => click(1, true),
            Act::Hover { .. } => Input::Hover(node),
            Act::Fill { head, with } => {
                let text = self.expand(with)?;
                let text = date::for_input(kind, &text).unwrap_or(text);
                self.actors[self.turn].signed_in |= kind == "password";
                let before = at.and_then(|at| page.nodes[at].value.clone()).unwrap_or_default();
                self.filled.retain(|filled| filled.node != node);
                self.filled.push(Filled { target: head.clone(), node, before, text: text.clone() });
                self.typed.push(text.clone());
                Input::Fill { node, text }
            }
            Act::Type { head } => {
                self.typed.push(self.expand(head)?);
                Input::Type(self.expand(head)?)
            }
            Act::Select { .. } if at.is_some_and(|at| !page.nodes[at].is_select()) => return Ok(Aim::Choose),
            Act::Select { head, options } => match self.options(head, &page.nodes[at.unwrap_or(0)], options) {
                Ok(options) => Input::Select { node, options },
                Err(failure) => return Ok(Aim::Wait(failure)),
            },
            Act::Press { head, .. } => {
                // A key can work a control as well as a click can.
                let focused = page
                    .all(0, |node| node.is(Flag::Focused))
                    .last()
                    .filter(|_| matches!(head.as_str(), "Enter" | "Space"));
                focused.map(|at| self.permit(page, at)).transpose()?;
                Input::Press { node: handle, key: head.clone() }
            }
            Act::Upload { files, .. } => {
                let path = |file: &String| {
                    let unreadable =
                        |error| Failure::new(FailureKind::UserStep, format!("cannot upload {file}: {error}"));
                    std::fs::canonicalize(self.worker.config.root.join(file)).map_err(unreadable)
                };
                Input::Upload { node, files: files.iter().map(path).collect::<Result<_, _>>()? }
            }
            Act::Drag { to, .. } => match self.locate(to, page) {
                Ok(to) => Input::Drag { node, to: page.nodes[to].handle() },
                Err(failure) => return Ok(Aim::Wait(failure)),
            },
            Act::Scroll { head, until: None, .. } => Input::Scroll { node: handle, way: *head },
            Act::Scroll { head, until: Some(until), .. } => {
                match Finder::usable(page, &self.memory).all(until).unwrap_or_default().first() {
                    Some(&there) => Input::Scroll { node: Some(page.nodes[there].handle()), way: Way::IntoView },
                    None => return Ok(Aim::First(Input::Scroll { node: handle, way: *head })),
                }
            }
            Act::ClickOutside { .. } => Input::ClickOutside,
            Act::SwitchTab { head } => Input::SwitchTab(*head),
            Act::CloseTab { .. } => Input::CloseTab,
            Act::Remember { head, from } => {
                return Ok(match Finder::visible(page, &self.memory).read(from) {
                    Ok(value) => {
                        self.memory.remembered.insert(text::fold(head), value);
                        Aim::Done
                    }
                    Err(why) => {
                        Aim::Wait(Failure::new(FailureKind::Missing, format!("could not note \"{head}\": {why}")))
                    }
                });
            }
        }))
    }

    pub(super) fn expand(&self, template: &Template) -> Result<String, Failure> {
        Ok(template.expand(&self.memory)?)
    }

    pub(super) fn permit(&self, page: &Snapshot, at: usize) -> Result<usize, Failure> {
        let forbidden =
            || Failure::new(FailureKind::Blocked, format!("{} is listed under guard.never", page.label(at)));
        if super::is_forbidden(&self.worker.config.guard, page, at) { Err(forbidden()) } else { Ok(at) }
    }

    pub(super) fn locate(&mut self, target: &Target, page: &Snapshot) -> Result<usize, Failure> {
        match Finder::usable(page, &self.memory).one(target) {
            Ok(at) => {
                self.blamed = vec![page.nodes[at].handle()];
                self.permit(page, at)
            }
            Err(miss) => Err(self.missing(target, page, miss)),
        }
    }

    pub fn missing(&mut self, target: &Target, page: &Snapshot, miss: LocateError) -> Failure {
        let finder = Finder::usable(page, &self.memory);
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
        self.blamed = near.iter().take(8).map(|&at| page.nodes[at].handle()).collect();
        let looked_for = Some(self.looked_for(target, page));
        Failure { looked_for, found: near.iter().take(8).map(placed).collect(), ..Failure::new(kind, message) }
    }

    pub(super) fn looked_for(&self, what: &impl std::fmt::Display, page: &Snapshot) -> String {
        format!("{what}, for {} s, on {}", self.patience.as_secs_f32(), self.address(page))
    }
}

fn act_until(act: &Act) -> Option<&Target> {
    if let Act::Scroll { until, .. } = act { until.as_ref() } else { None }
}
