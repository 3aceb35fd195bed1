//! Carries out one reply, as far as the guard and the audit allow.

use std::{rc::Rc, time::Instant};

use serde_json::Value;

use super::{Agent, turns::Job};
use crate::{
    decide::{Audit, Deed, Pointer, Refusal, Reply, Rule, Said, audit::Ruling},
    event::{Failure, FailureKind, Purpose},
    page::{Act, Action, Check, Expect, Finder, Flag, Look, Miss, Snapshot, text},
    replay::{Cause, Entry, Take},
};

pub(super) enum Carried {
    Over,
    /// Another turn follows.
    More,
    Refused(Refusal),
}

impl Agent<'_> {
    pub(super) fn read(&self, take: &Take<'_>, job: &Job<'_>, page: &Snapshot, reply: Value) -> Ruling<Reply> {
        let pointer = Pointer { page, said: &job.said, memory: &take.memory };
        let secrets: Vec<String> = take.memory.variables.keys().cloned().collect();
        Reply::read(reply, &secrets, &|at, pointing| pointer.target(at, pointing).map(String::from))
    }

    pub(super) fn audit<T>(&self, take: &Take<'_>, said: &Said, ask: impl FnOnce(Audit) -> T) -> T {
        let config = &take.studio.config;
        let earlier: Vec<Said> = take.scenario.steps.iter().take(take.step).map(crate::suite::Step::said).collect();
        let people: Vec<String> =
            config.people.iter().flat_map(|(name, person)| person.aliases.iter().chain([name])).cloned().collect();
        let addresses: Vec<String> = config
            .pages
            .values()
            .cloned()
            .chain([config.base_url.to_string(), config.path_of(&config.base_url)])
            .collect();
        let may_rename = take.setup.purpose == Purpose::Healing || self.by_a_person;
        let next = take.scenario.steps.get(take.step + 1).map(crate::suite::Step::said);
        ask(Audit {
            said,
            earlier: &earlier,
            next: next.as_ref(),
            addresses: &addresses,
            people: &people,
            memory: &take.memory,
            history: take.history(),
            may_rename,
        })
    }

    /// What has been done for the step so far.
    pub(super) async fn deeds(&self, take: &Take<'_>, job: &Job<'_>) -> Vec<Deed> {
        let moves = take.moves(job.from).await.into_iter();
        moves.map(|done| Deed { act: done.action.act, page: Rc::new(done.page), at: done.at }).collect()
    }

    pub(super) async fn carry_reply(
        &mut self,
        take: &mut Take<'_>,
        job: &mut Job<'_>,
        actions: &[Action],
        done: bool,
        checks: Option<Vec<Check>>,
    ) -> Result<Carried, Failure> {
        let ends = done && checks.is_none();
        if let Err(refusal) = self.foresee(take, job, actions, ends, checks.is_some()).await? {
            return Ok(Carried::Refused(refusal));
        }
        let before = take.journal.len();
        for (number, action) in actions.iter().enumerate() {
            if let Err(Refusal { rule, why, .. }) = self.attempt(take, job, action).await? {
                job.turn += usize::from(take.journal.len() > before);
                let why = if number == 0 { why } else { format!("{why}. The {number} before it were carried out") };
                return Ok(Carried::Refused(rule.refusal(why)));
            }
        }
        job.turn += usize::from(!actions.is_empty());
        let ruling = match checks {
            Some(checks) => self.prove(take, job, checks).await?,
            None if done => self.audit_whole(take, job).await?,
            None => return Ok(Carried::More),
        };
        Ok(ruling.map_or_else(Carried::Refused, |()| Carried::Over))
    }

    /// Refuses what can be seen to be wrong before any of it is done.
    async fn foresee(
        &mut self,
        take: &mut Take<'_>,
        job: &Job<'_>,
        actions: &[Action],
        ends: bool,
        checks: bool,
    ) -> Result<Ruling, Failure> {
        let mut deeds = self.deeds(take, job).await;
        let most = take.studio.config.agent.max_actions;
        if deeds.len() + actions.len() > most {
            return Ok(Rule::Aim.refuse(format!("a step may take {most} actions at most")));
        } else if actions.is_empty() {
            let is_idle = !checks && (!ends || deeds.is_empty() && !job.said.needs_nothing());
            return Ok(if is_idle {
                Rule::SomethingDone.refuse("nothing was done. If it is already so, answer with a check")
            } else {
                Ok(())
            });
        }
        let page = Rc::new(take.observe(&Look::default()).await?);
        let planned = actions.iter().map(|action| {
            let at = action.act.target().and_then(|target| Finder::usable(&page, &take.memory).one(target).ok());
            Deed { act: action.act.clone(), page: page.clone(), at }
        });
        let planned: Vec<Deed> = planned.collect();
        let remembers = actions.iter().any(|action| matches!(action.act, Act::Remember { .. }));
        // A goal may end on the page that it names, so only a gesture's aim is known beforehand.
        let is_known = ends
            && job.said.names_a_gesture()
            && !remembers
            && planned.iter().all(|deed| deed.at.is_some() || deed.act.target().is_none());
        deeds.extend(planned.clone());
        Ok(self.audit(take, &job.said, |audit| {
            let foreseeable = planned.iter().filter(|_| !remembers);
            foreseeable
                .filter(|deed| deed.at.is_some() || deed.act.values().is_empty())
                .try_for_each(|deed| audit.action(deed))?;
            if is_known { audit.aim(&deeds, &[], &page) } else { Ok(()) }
        }))
    }

    /// Waits for an action's control as a replay would, and sends it if nothing objects.
    async fn attempt(&mut self, take: &mut Take<'_>, job: &Job<'_>, action: &Action) -> Result<Ruling, Failure> {
        let (act, deadline) = (&action.act, Instant::now() + take.patience);
        let look = Look { selector: act.target().and_then(crate::page::Target::selector), ..Look::default() };
        let (page, at) = loop {
            let page = self.look(take, look.clone()).await?;
            match act.target().map(|target| (target, Finder::usable(&page, &take.memory).one(target))) {
                None => break (page, None),
                Some((_, Ok(at))) => break (page, Some(at)),
                Some(_) if take.is_optional(act) => break (page, None),
                Some((_, Err(Miss::None))) if take.leave().await? || take.wait(deadline).await => {}
                Some((target, Err(miss))) => return Ok(sent_back(take.missing(target, &page, miss))),
            }
        };
        let deed = Deed { act: act.clone(), page: Rc::new(page), at };
        let allowed =
            self.audit(take, &job.said, |audit| audit.action(&deed)).and_then(|()| self.guard(take, job, &deed));
        if allowed.is_err() {
            return Ok(allowed);
        }
        let seen = at.and_then(|at| self.view(&deed.page, take).whereabouts(at)).map(|seen| take.redact(&seen));
        let length = take.journal.len();
        match self.follow(take, &deed.page, &Action { seen, ..action.clone() }).await {
            Err(failure)
                if take.journal.len() == length
                    && matches!(
                        failure.kind,
                        FailureKind::Missing | FailureKind::Ambiguous | FailureKind::Recording
                    ) =>
            {
                Ok(sent_back(failure))
            }
            other => other.map(Ok),
        }
    }

    fn guard(&mut self, take: &Take<'_>, job: &Job<'_>, deed: &Deed) -> Ruling {
        let page = &*deed.page;
        let worked = match &deed.act {
            Act::Press { head, .. } if matches!(&**head, "Enter" | "Space") => {
                deed.at.or(page.all(0, |node| node.is(Flag::Focused)).last())
            }
            Act::Click { .. }
            | Act::DoubleClick { .. }
            | Act::Check { .. }
            | Act::Uncheck { .. }
            | Act::Expand { .. }
            | Act::Collapse { .. } => deed.at,
            _ => None,
        };
        // "Yes" is asked for by the step that brought the question up.
        let answers = job.said.does("accept answer")
            || job.said.says("confirm confirms confirmed yes agree agrees ok proceed proceeds");
        let is_asked = |at: usize| {
            page.enclosing(at, |node| node.is_dialog()).is_some()
                && job.said.items.iter().any(|item| text::fold(&item.text) == text::fold(&page.nodes[at].name))
        };
        self.warrant.confirms = self.context.last_deed.clone().filter(|_| answers || worked.is_some_and(is_asked));
        let is_quoted = |at: usize| {
            !job.said.is_english
                && matches!(&job.said.items[..], [item, ..] if text::fold(&item.text) == text::fold(&page.nodes[at].name))
        };
        let objection =
            worked.filter(|&at| !is_quoted(at)).and_then(|at| Some((page.label(at), self.objection(take, page, at)?)));
        let options = if matches!(deed.act, Act::Select { .. }) { deed.act.values() } else { Vec::new() };
        let loses = options.iter().map(|option| option.plain()).find(|option| !self.warrant.allows_option(option));
        match objection.or(loses
            .map(|option| (format!("\"{option}\""), "it is destructive, and the step does not ask for that".into())))
        {
            Some((what, why)) => Rule::Guard.refuse(format!("{what} may not be used: {why}")),
            None => Ok(()),
        }
    }

    /// Audits checks, and then waits for them. One that comes out false fails the step, with no second try.
    async fn prove(&mut self, take: &mut Take<'_>, job: &Job<'_>, checks: Vec<Check>) -> Result<Ruling, Failure> {
        let page = self.look(take, Look::for_checks(&checks)).await?;
        for check in &checks {
            let is_single = matches!(
                check.expect,
                Expect::Value { .. }
                    | Expect::State { all: false, .. }
                    | Expect::Description { .. }
                    | Expect::Attribute { .. }
                    | Expect::Offers { .. }
            );
            let found = check.expect.target().map(|target| (target, Finder::visible(&page, &take.memory).one(target)));
            match found {
                Some((target, Err(miss @ Miss::Unknown(_)))) => {
                    return Ok(sent_back(take.missing(target, &page, miss)));
                }
                Some((target, Err(miss @ Miss::Several(_)))) if is_single => {
                    return Ok(sent_back(take.missing(target, &page, miss)));
                }
                _ => {}
            }
        }
        if let Err(refusal) = self.audit_checks(take, job, &checks, &page).await {
            return Ok(Err(refusal));
        }
        let mut last = page;
        for check in &checks {
            last = take.try_check(check).await?;
            take.found(check);
        }
        let judged = match self.audit_checks(take, job, &checks, &last).await {
            Ok(judged) => judged,
            Err(refusal) => return Ok(Err(refusal)),
        };
        take.unplace();
        checks.into_iter().for_each(|check| take.checked(Check { judged, ..check }, &last));
        Ok(Ok(()))
    }

    async fn audit_checks(&self, take: &Take<'_>, job: &Job<'_>, checks: &[Check], page: &Snapshot) -> Ruling<bool> {
        let (deeds, activity) = (self.deeds(take, job).await, take.driver().activity().await);
        self.audit(take, &job.said, |audit| audit.checks(checks, &deeds, &take.facts(page, &activity)))
    }

    /// Audits all that the journal has for a step that is said to be over.
    pub(super) async fn audit_whole(&mut self, take: &mut Take<'_>, job: &Job<'_>) -> Result<Ruling, Failure> {
        let checks: Vec<Check> = take.journal[job.from..]
            .iter()
            .filter_map(|entry| if let Entry::Checked(check) = entry { Some(check.clone()) } else { None })
            .collect();
        let (deeds, page) = (self.deeds(take, job).await, self.look(take, Look::for_checks(&checks)).await?);
        let said = &job.said;
        if let Err(refusal) = self.audit(take, said, |audit| deeds.iter().try_for_each(|deed| audit.action(deed))) {
            return Ok(Err(refusal));
        }
        if !checks.is_empty() {
            let judged = self.audit_checks(take, job, &checks, &page).await;
            if judged == Ok(true) && said.items.is_empty() {
                take.amend(job.from, |check| Check { judged: true, ..check.clone() });
            }
            return Ok(judged.map(drop));
        }
        let claims =
            said.clauses.iter().skip(1).any(|clause| said.states(clause)) && said.mood != crate::decide::Mood::Given;
        Ok(match deeds.is_empty() {
            _ if claims => Rule::SomethingDone.refuse("the step makes a claim too, and that needs a check"),
            true if said.needs_nothing()
                || said.does("open")
                || said.mood == crate::decide::Mood::Given && said.says("on at") =>
            {
                Ok(())
            }
            true => Rule::SomethingDone.refuse("nothing was done, and nothing checked"),
            false => self.audit(take, said, |audit| audit.aim(&deeds, &[], &page)),
        })
    }

    /// A goal is not reached by a write that the app turns down, unless the scenario goes on to claim that.
    pub(super) fn doubt_a_refused_goal(&self, take: &mut Take<'_>, job: &Job<'_>) {
        let last = take
            .last_refusal()
            .filter(|_| take.journal.iter().skip(job.from).any(|entry| matches!(entry, Entry::Acted { .. })));
        let only_tries = job.said.has("attempt")
            || job.said.names_a_gesture()
            || job.said.says("submit submits wrong invalid incorrect without");
        if let Some(said) = last.filter(|_| !only_tries && job.said.is_english) {
            take.doubt(Cause::Refusal(Some(said.clone())), "the app turned this down".into(), vec![said]);
        }
    }
}

/// A failure from which nothing came, as a reason to reply otherwise.
fn sent_back(failure: Failure) -> Ruling {
    let found =
        if failure.found.is_empty() { String::new() } else { format!("; there is {}", failure.found.join(", ")) };
    Rule::Form.refuse(format!("{}{found}", failure.message))
}
