//! Carries out one recorded action: one retry loop, one deadline, and nothing sent twice.

use std::time::Instant;

use super::{Entry, Take, take::timed};
use crate::{
    event::{ActionOutcome, Failure, FailureKind, Progress, Purpose},
    guard::Guard,
    page::{
        Act, Action, Fault, Finder, Flag, Handle, History, Input, Look, Miss, Part, Patience, Snapshot, Target,
        Template, Way, driver::RequestKind, text,
    },
};

/// A field that was filled, in case the page wipes it before it is sent.
pub(super) struct Filled {
    target: Target,
    node: Handle,
    before: String,
    text: String,
}

/// What one look at the page comes to.
enum Aim {
    Send(Input),
    /// The page is as the action would leave it.
    Done,
    /// Something else must be sent first.
    First(Input),
    Wait(Failure),
}

/// The most times that a list is scrolled in search of something.
const MOST_SCROLLS: usize = 500;

impl Look {
    /// No more than it takes to find this target.
    pub(crate) fn at(target: &Target) -> Self {
        let texts = target
            .parts()
            .rev()
            .filter(|part| part.role != "css")
            .flat_map(|part| part.names.iter().chain(&part.with).chain(&part.near));
        // The whole text if it is fixed, and else its longest word.
        let longest = |text: &Template| {
            let plain = text.plain().to_lowercase();
            if plain.is_ascii() && !text.source().contains('{') {
                return Some(plain);
            }
            plain.split_whitespace().filter(|word| word.is_ascii()).max_by_key(|word| word.len()).map(String::from)
        };
        let counts = target.parts().any(|part| part.position.is_some());
        let focus = texts.take(1).filter_map(longest).filter(|_| !counts).collect();
        Self { selector: target.selector(), focus, ..Self::default() }
    }
}

impl Take<'_> {
    pub async fn perform(&mut self, action: &Action) -> Result<(), Failure> {
        let act = &action.act;
        let line = self.redact(&act.to_string());
        self.prepare(act).await?;
        let driver = self.driver();
        let first = driver.activity().await.inputs + 1;
        (self.tell)(Progress::Acting { step: self.step, action: line.clone() });
        self.send(act).await?;
        let inputs = first..driver.activity().await.inputs + 1;
        self.journal.push(Entry::Acted { action: action.clone(), actor: self.turn, inputs: inputs.clone() });
        if commits(act) {
            self.filled.clear();
        }
        self.settle(Patience::Brief).await?;
        let screenshot = if self.studio.options.trace { self.screenshot().await } else { None };
        self.report.actions.push(ActionOutcome { action: line, screenshot });
        let blocked = driver.activity().await.blocked;
        if let Some(url) = blocked.get(std::mem::replace(&mut self.actors[self.turn].blocked, blocked.len())) {
            let next = Some("if the app may go there, add that origin to `origins` in retake.yaml".into());
            return Err(Failure {
                next,
                ..Failure::new(FailureKind::Blocked, format!("the page tried to leave for {url}"))
            });
        }
        match &action.sends {
            Some(sends) if !inputs.is_empty() => self.await_write(act, sends, inputs).await,
            _ => Ok(()),
        }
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
        );
        let leaves = matches!(act, Act::Open { .. });
        if loaded && !leaves || counts || blind || commits(act) && !self.filled.is_empty() {
            self.settle(Patience::Full).await?;
        }
        self.lift_validation().await;
        Ok(())
    }

    async fn send(&mut self, act: &Act) -> Result<(), Failure> {
        let mut deadline = Instant::now() + self.patience;
        let mut look = act.target().map(Look::at).unwrap_or_default();
        if matches!(act, Act::Drag { .. } | Act::Scroll { .. } | Act::Remember { .. })
            || !self.studio.config.interruptions.is_empty()
            || self.pages.is_some()
        {
            look.focus.clear();
        }
        let looks =
            act.target().is_some() || matches!(act, Act::Scroll { .. } | Act::Remember { .. } | Act::Press { .. });
        let (mut detours, mut last) = (0, None);
        loop {
            let page = if looks || self.pages.is_some() { self.observe(&look).await? } else { Snapshot::default() };
            if let Some(pages) = &mut self.pages {
                pages.insert(self.journal.len(), page.clone());
            }
            let is_own =
                |at| act.target().is_some_and(|target| Finder::usable(&page, &self.memory).one(target) == Ok(at));
            let aim = match self.interruption(&page, is_own).or_else(|| self.wiped(&page, act)) {
                Some(input) if detours < 5 => Aim::First(input),
                _ => self.aim(act, &page)?,
            };
            let (input, last_input) = match aim {
                Aim::Done => return Ok(()),
                Aim::Send(input) => (Ok(input), true),
                Aim::First(input) => (Ok(input), false),
                Aim::Wait(failure) => (Err(failure), false),
            };
            let unfound = input.is_err();
            let failure = match input {
                Err(failure) => failure,
                Ok(input) => match self.input(&input).await {
                    Ok(()) if last_input => return Ok(()),
                    Ok(()) => {
                        detours += 1;
                        self.settle(Patience::Full).await?;
                        // Scrolling that still brings new things into view has not run out of time.
                        let seen = Some(page.text(0));
                        if std::mem::replace(&mut last, seen.clone()) != seen && detours < MOST_SCROLLS {
                            deadline = Instant::now() + self.patience;
                        }
                        self.missing(act_until(act).unwrap_or(&Part::of("control").into()), &page, Miss::None)
                    }
                    Err(Fault::NotReady(why)) => {
                        let what = act.target().map_or("the page".into(), Target::to_string);
                        Failure::new(FailureKind::Missing, format!("{what} {why}"))
                    }
                    Err(fault) => return Err(fault.into()),
                },
            };
            let narrowed = unfound && !std::mem::take(&mut look.focus).is_empty();
            let scrolled = act_until(act).is_some() && Instant::now() < deadline;
            if !narrowed && !scrolled && !self.wait(deadline).await {
                return Err(failure);
            }
        }
    }

    pub(super) async fn input(&mut self, input: &Input) -> Result<(), Fault> {
        let driver = self.driver();
        self.actors[self.turn].rested = false;
        timed(&mut self.times.browser, driver.perform(input)).await
    }

    fn aim(&mut self, act: &Act, page: &Snapshot) -> Result<Aim, Failure> {
        let found = act.target().map(|target| self.locate(target, page)).transpose();
        let at = match found {
            Ok(at) if self.setup.purpose == Purpose::Replaying => at,
            Ok(at) => self.forbid_namesake(act, page).map(|()| at)?,
            Err(failure) if failure.kind == FailureKind::Blocked => return Err(failure),
            Err(failure) if failure.kind == FailureKind::Missing && self.dismissed_by(act).is_some() => {
                return Ok(Aim::Done);
            }
            Err(failure) => return Ok(Aim::Wait(failure)),
        };
        let handle = at.map(|at| page.nodes[at].handle());
        let node = handle.unwrap_or_default();
        let click = |count, right| Input::Click { node, count, right };
        let checked = at.is_some_and(|at| page.nodes[at].is(Flag::Checked));
        Ok(Aim::Send(match act {
            Act::Open { head } => {
                let url = self.studio.config.url(&self.expand(head)?);
                Input::Goto(url.map_err(|error| Failure::new(FailureKind::Recording, error.to_string()))?.into())
            }
            Act::Go { head: History::Back } => Input::Back,
            Act::Go { head: History::Forward } => Input::Forward,
            Act::Go { head: History::Reload } => Input::Reload,
            Act::Check { .. } if checked => return Ok(Aim::Done),
            Act::Uncheck { .. } if !checked => return Ok(Aim::Done),
            Act::Click { .. } | Act::Check { .. } | Act::Uncheck { .. } => click(1, false),
            Act::DoubleClick { .. } => click(2, false),
            Act::RightClick { .. } => click(1, true),
            Act::Hover { .. } => Input::Hover(node),
            Act::Fill { head, with } => {
                let text = self.expand(with)?;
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
                    std::fs::canonicalize(self.studio.config.root.join(file)).map_err(unreadable)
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

    fn expand(&self, template: &Template) -> Result<String, Failure> {
        template.expand(&self.memory).map_err(|why| Failure::new(FailureKind::Recording, why))
    }

    pub(super) fn permit(&self, page: &Snapshot, at: usize) -> Result<usize, Failure> {
        let forbidden =
            || Failure::new(FailureKind::Blocked, format!("{} is listed under guard.never", page.label(at)));
        if Guard(&self.studio.config.guard).forbids(page, at) { Err(forbidden()) } else { Ok(at) }
    }

    fn locate(&mut self, target: &Target, page: &Snapshot) -> Result<usize, Failure> {
        match Finder::usable(page, &self.memory).one(target) {
            Ok(at) => {
                self.blamed = vec![page.nodes[at].handle()];
                self.permit(page, at)
            }
            Err(miss) => Err(self.missing(target, page, miss)),
        }
    }

    pub fn missing(&mut self, target: &Target, page: &Snapshot, miss: Miss) -> Failure {
        let finder = Finder::usable(page, &self.memory);
        let (kind, message, near) = match miss {
            Miss::Unknown(why) => (FailureKind::Recording, why, Vec::new()),
            Miss::None => (FailureKind::Missing, format!("no {target} on the page"), finder.alike(target, 5)),
            Miss::Several(found) => {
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

    fn options(&self, target: &Target, select: &crate::page::Node, wanted: &[Template]) -> Result<Vec<usize>, Failure> {
        let index = |wanted: &Template| {
            let pattern = wanted.pattern(&self.memory).map_err(|why| Failure::new(FailureKind::Recording, why))?;
            let found: Vec<usize> =
                (0..select.options.len()).filter(|&at| pattern.equals(&select.options[at].label)).collect();
            let (kind, count) = match found.as_slice() {
                [first, rest @ ..]
                    if rest.iter().all(|&other| select.options[other].value == select.options[*first].value) =>
                {
                    return Ok(*first);
                }
                [] => (FailureKind::Missing, "no"),
                _ => (FailureKind::Ambiguous, "more than one"),
            };
            let found = select.options.iter().take(12).map(|option| format!("option \"{}\"", option.label)).collect();
            Err(Failure { found, ..Failure::new(kind, format!("{target} has {count} option \"{}\"", wanted.source())) })
        };
        wanted.iter().map(index).collect()
    }

    /// Types again what a late script wiped, once, before it is sent.
    fn wiped(&mut self, page: &Snapshot, act: &Act) -> Option<Input> {
        let finder = Finder::usable(page, &self.memory);
        let lost = |filled: &Filled| {
            let at = page.index_of(filled.node).or_else(|| finder.one(&filled.target).ok())?;
            let node = &page.nodes[at];
            // A widget may have taken the text for a choice or a tag, and emptied its input.
            let taken = node.role == "combobox" || text::mentions(&page.text(0), &filled.text);
            (node.value.as_ref() == Some(&filled.before) && filled.before != filled.text && !taken)
                .then(|| node.handle())
        };
        let (index, node) = self
            .filled
            .iter()
            .enumerate()
            .filter(|_| commits(act))
            .find_map(|(index, filled)| Some((index, lost(filled)?)))?;
        Some(Input::Fill { node, text: self.filled.remove(index).text })
    }
}

fn act_until(act: &Act) -> Option<&Target> {
    if let Act::Scroll { until, .. } = act { until.as_ref() } else { None }
}

/// Whether it may hand in what was typed, or leave it behind.
fn commits(act: &Act) -> bool {
    matches!(
        act,
        Act::Click { .. }
            | Act::DoubleClick { .. }
            | Act::Press { .. }
            | Act::Open { .. }
            | Act::Go { .. }
            | Act::SwitchTab { .. }
    )
}
