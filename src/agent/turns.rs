//! The loop: a step goes to each decider in turn, and whatever one of them replies is audited before it counts.

use std::{sync::Arc, time::Instant};

use serde_json::Value;

use super::{
    Agent, ask,
    carry::{self, Carried},
    remarks,
    scored::{self, LIKELY, Opinion},
    step_cache,
};
use crate::{
    decide::{self, Reply, Said, Turn, Writer, moves::Choice},
    event::{Candidate, Decision, Failure, FailureKind},
    page::{Snapshot, SnapshotOptions, diff, text},
    project::suite::{Step, StepKind},
    replay::{Entry, ScenarioRun, effects, expect, interruptions, trail},
};

/// How often one decider may be refused in a step and still be asked again.
const MOST_REFUSALS: usize = 2;
const MOST_TURNS: usize = 40;

#[derive(Clone)]
pub(super) enum Decider {
    /// The same wording with other values, if its controls are on the page.
    Recordings,
    Exact,
    Writer(Arc<dyn Writer>),
    Scorer,
    /// The grammar and the embedded model.
    Grammar,
    /// The services that pick among the scorer's moves.
    Choosers,
    /// A person, or their coding agent.
    Asker,
}

impl Decider {
    fn name(&self, agent: &Agent) -> String {
        match self {
            Self::Writer(writer) => writer.name(),
            Self::Asker if agent.shared.asker.as_ref().is_some_and(|it| it.is_a_person()) => "person",
            Self::Asker => "coding agent",
            Self::Scorer => "scorer",
            Self::Choosers => "service",
            Self::Grammar => "grammar",
            Self::Recordings => "recordings",
            Self::Exact => "rules",
        }
        .into()
    }
}

/// One step on its way through the deciders.
pub(super) struct Job<'s> {
    pub step: &'s Step,
    pub said: Said,
    /// The length of the journal when it began.
    pub from: usize,
    /// How many replies have been carried out.
    pub turn: usize,
    pub refused: Option<String>,
    pub look: Option<String>,
    pub opinion: Option<Opinion>,
    /// One of retake's own checks has come out false, so the scorer may not try another.
    pub is_spent: bool,
}

impl Job<'_> {
    pub fn choice(&self) -> Option<&Choice> {
        self.opinion.as_ref().map(|opinion| &opinion.choice)
    }
}

/// How a decider's part in a step ended, if the step has not failed.
pub(super) enum Ending {
    Done,
    /// With the reason, where it is worth telling.
    Passed(Option<Box<Failure>>),
    /// It gave up with something done that nobody can go on from.
    Stuck(Box<Failure>),
}

/// Whether a check failed where the grammar had to guess: at a name that is not quoted, or that the step is a claim.
fn is_a_guess(failure: &Failure, job: &Job<'_>) -> bool {
    let is_guessed = |name: &str| failure.message.starts_with(&format!("\"{name}"));
    // Under When, "Ann is added" may well be something to do.
    let may_be_passive = job.said.kind == StepKind::Action && job.said.has("copula");
    failure.kind == FailureKind::Check
        && (may_be_passive
            || job.said.names().any(is_guessed)
            || job.said.kind == StepKind::Context && job.said.says("on at"))
}

/// Whether the scorer, by itself, read a failed claim in a way that holds.
fn is_disputed(failure: &Failure, job: &Job<'_>) -> bool {
    failure.kind == FailureKind::Check && job.choice().is_some_and(|it| it.holds == Some(true) && it.chance >= LIKELY)
}

fn passed(why: impl Into<String>) -> Ending {
    Ending::Passed(Some(Failure::new(FailureKind::Refused, why).into()))
}

/// A weak decider never comes before a strong one.
fn lineup(agent: &Agent, run: &ScenarioRun<'_>, said: &Said) -> Vec<Decider> {
    let asker = agent.shared.asker.as_ref();
    let writers = agent.deciders.writers().iter().cloned().map(Decider::Writer);
    let mut lineup = match agent.has_strong_decider() && !agent.shared.measures {
        true if run.worker.config.deciders.rules => vec![Decider::Recordings, Decider::Exact],
        true => Vec::new(),
        false if said.address().is_some() && !said.does("open") && !said.says("am") => {
            vec![Decider::Exact, Decider::Grammar]
        }
        false if agent.shared.measures => vec![Decider::Grammar, Decider::Exact],
        false => vec![Decider::Grammar, Decider::Exact, Decider::Scorer],
    };
    lineup.extend((agent.deciders.has_services() && !agent.has_strong_decider()).then_some(Decider::Choosers));
    lineup.extend(writers.chain(asker.map(|_| Decider::Asker)));
    lineup
}

/// Carries a step out from its own words. What it did is in the run's journal.
pub(crate) async fn step(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, step: &Step) -> Result<(), Failure> {
    agent.begin(step);
    trail::keep_pages(run);
    let mut job = Job {
        step,
        said: Said::of(step),
        from: run.journal.len(),
        turn: 0,
        refused: None,
        look: None,
        opinion: None,
        is_spent: false,
    };
    let result = go_round(agent, run, &mut job).await;
    agent.end(step);
    if result.is_ok() {
        carry::doubt_a_refused_goal(run, &job);
    }
    result
}

async fn go_round(agent: &mut Agent<'_>, run: &mut ScenarioRun<'_>, job: &mut Job<'_>) -> Result<(), Failure> {
    let mut reasons: Vec<Failure> = Vec::new();
    for decider in lineup(agent, run, &job.said) {
        let since = Instant::now();
        let ending = match &decider {
            Decider::Recordings | Decider::Grammar => audited(agent, run, job, &decider).await?,
            _ => converse(agent, run, job, &decider).await?,
        };
        let is_done = matches!(ending, Ending::Done);
        tracing::debug!(is_done, took = ?since.elapsed(), "decider: {}", decider.name(agent));
        match ending {
            Ending::Done => return Ok(()),
            Ending::Stuck(reason) => {
                reasons.push(*reason);
                break;
            }
            Ending::Passed(reason) => reasons.extend(reason.map(|reason| *reason)),
        }
        job.refused = None;
    }
    let mut failure = reasons.pop().unwrap_or_else(|| Failure::new(FailureKind::Refused, "no decider answered"));
    // The app may be at fault where a control is plainly missing or doubled, or the guard objects.
    if matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous) {
        failure.found.splice(0..0, reasons.into_iter().map(|earlier| earlier.message));
        failure.next = Some(ways_on(agent, run, failure.next.take()));
    }
    Err(failure)
}

fn ways_on(agent: &Agent, run: &ScenarioRun<'_>, advice: Option<String>) -> String {
    let (place, settings) = (run.scenario.location(), &run.worker.config.deciders);
    let reword = || "reword the step, with the page's labels and its values in quotes".to_owned();
    let mut ways = vec![advice.unwrap_or_else(reword)];
    if agent.shared.asker.is_none() {
        ways.push(format!("or answer for it yourself: retake record --ask {place}"));
    }
    if !agent.has_strong_decider() {
        ways.push("or have your coding agent record it: retake init --agent".into());
        ways.push(settings.unused_key().unwrap_or("or add a model under `deciders.services` in retake.yaml".into()));
    }
    ways.join("\n")
}

/// Has a decider that works the page by itself do the step, and audits what it did.
async fn audited(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &mut Job<'_>,
    decider: &Decider,
) -> Result<Ending, Failure> {
    let abandoned = run.abandoned.len();
    let result = match decider {
        Decider::Grammar => {
            // A Given may be so already, which the scorer cannot tell.
            if !agent.shared.measures && (job.said.kind != StepKind::Context || job.said.names_a_gesture()) {
                job.opinion = Opinion::form(agent, run, job).await?;
            }
            agent.by_grammar(run, job).await
        }
        _ if step_cache::follow_precedent(agent, run, job.step).await? => Ok(()),
        _ => return Ok(Ending::Passed(None)),
    };
    remarks::remark(agent, run, abandoned, &result).await;
    let reason = match result {
        Ok(()) => match audit_and_tighten(agent, run, job).await? {
            Ok(()) => match second_opinion(agent, run, job).await? {
                Some(doubt) => doubt,
                None => return Ok(Ending::Done),
            },
            Err(refusal) => {
                Failure::new(FailureKind::Refused, format!("retake's own reading of it was not sound: {refusal}"))
            }
        },
        Err(failure) if matches!(failure.kind, FailureKind::Refused | FailureKind::Ambiguous) => failure,
        Err(failure)
            if (is_a_guess(&failure, job) || is_disputed(&failure, job))
                && run.setup.purpose == crate::event::Purpose::Recording =>
        {
            let next = Some("put the names in quotes. If that is what the step means, the app is at fault".into());
            let message = format!("as retake read it, {}", failure.message);

            job.is_spent = true;
            Failure { kind: FailureKind::Refused, message, next, ..failure }
        }
        Err(failure) => return Err(failure),
    };
    let has_acted = run.journal.iter().skip(job.from).any(|entry| !matches!(entry, Entry::Checked(_)));
    let is_likely = job.choice().is_some_and(|it| it.chance >= LIKELY && it.holds != Some(false));
    let has_successor =
        is_likely || agent.deciders.has_services() || agent.has_strong_decider() || agent.shared.asker.is_some();
    if has_acted && !has_successor || !undo(run, job).await? {
        return Ok(Ending::Stuck(reason.into()));
    }
    Ok(Ending::Passed(Some(reason.into()).filter(|_| matches!(decider, Decider::Grammar))))
}

/// A doubt about what the grammar did: the scorer is sure of another control, or reads more into a claim and finds that false.
async fn second_opinion(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &mut Job<'_>,
) -> Result<Option<Failure>, Failure> {
    let performed = carry::performed(run, job).await;
    if let Some(rival) = job.opinion.as_ref().and_then(|opinion| opinion.rival(&performed)) {
        return Ok(Some(Failure::new(FailureKind::Ambiguous, format!("the step may mean {rival} instead"))));
    } else if !performed.is_empty() || job.choice().is_none_or(|it| it.holds != Some(false)) {
        return Ok(None);
    }
    // The page may have changed while the checks were waited for.
    job.opinion = Opinion::form(agent, run, job).await?;
    let doubt =
        scored::tighter_reading(run, job).map(|check| format!("the step may mean `{check}`, which does not hold"));
    job.is_spent = doubt.is_some();
    Ok(doubt.map(|why| Failure::new(FailureKind::Refused, why)))
}

/// Takes the audit's own advice for a check, if that holds too.
async fn audit_and_tighten(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &Job<'_>,
) -> Result<decide::audit::Ruling, Failure> {
    loop {
        let ruling = carry::audit_whole(agent, run, job).await?;
        let Some([loose, tight]) = ruling.as_ref().err().and_then(|refusal| refusal.instead.as_deref()) else {
            return Ok(ruling);
        };
        let page = agent.look(run, SnapshotOptions::default()).await?;
        if expect::verify(run, tight, &page).await?.is_err() {
            return Ok(ruling);
        }
        expect::amend(run, job.from, |check| if check == loose { tight.clone() } else { check.clone() });
    }
}

/// Takes back what was done for a step. False if that would mean writing to the app twice.
async fn undo(run: &mut ScenarioRun<'_>, job: &mut Job<'_>) -> Result<bool, Failure> {
    if run.journal[job.from..].iter().all(|entry| matches!(entry, Entry::Checked(_))) {
        run.journal.truncate(job.from);
        run.report.checks.clear();
    } else if run.worker.app.can_reset() || effects::writes_since(run, 0).await.is_empty() {
        run.rewind(job.from).await?;
        run.report.checks.clear();
    } else {
        return Ok(false);
    }
    job.turn = 0;
    Ok(true)
}

/// Gives one decider turns until the step is over, or it passes, or it has been refused too often.
async fn converse(
    agent: &mut Agent<'_>,
    run: &mut ScenarioRun<'_>,
    job: &mut Job<'_>,
    decider: &Decider,
) -> Result<Ending, Failure> {
    let is_a_person =
        matches!(decider, Decider::Asker) && agent.shared.asker.as_ref().is_some_and(|it| it.is_a_person());
    let name = decider.name(agent);
    agent.by_a_person = is_a_person;
    let mut refusals = 0;
    for _ in 0..MOST_TURNS {
        let page = agent.look(run, SnapshotOptions { rects: is_a_person, ..SnapshotOptions::default() }).await?;
        if interruptions::dismiss_interruption(run, &page, &job.said.whole).await? {
            continue;
        }
        let since = Instant::now();
        let written = match reply_of(agent, decider, run, job, &page).await {
            Ok(Some(written)) => written,
            Ok(None) => return give_way(run, job, decider).await,
            Err(failure) if failure.kind == FailureKind::Decider => {
                return Ok(Ending::Passed(Some(failure.into())));
            }
            Err(failure) => return Err(failure),
        };
        let reply = carry::read(run, job, &page, written);
        run.decided(decision(&job.step.text, &name, &reply, since));
        (job.refused, job.look) = (None, None);
        let carried = match reply {
            Err(refusal) => Carried::Refused(refusal),
            Ok(Reply::Pass(why)) => return Ok(passed(format!("{name} passed: {}", text::shorten(&why, 300)))),
            Ok(Reply::Look(sought)) => {
                job.look = Some(sought);
                continue;
            }
            Ok(Reply::Undo) if undo(run, job).await? => continue,
            Ok(Reply::Undo) => {
                Carried::Refused(decide::Rule::Guard.refusal("the app has been written to, and has no `reset`"))
            }
            Ok(Reply::Do { actions, done, checks }) => {
                carry::carry_reply(agent, run, job, &actions, done, checks).await?
            }
        };
        match carried {
            Carried::Over => return Ok(Ending::Done),
            Carried::More => {}
            Carried::Refused(_) if matches!(decider, Decider::Exact) => return Ok(Ending::Passed(None)),
            Carried::Refused(refusal) if refusals == MOST_REFUSALS && !is_a_person => {
                return Ok(passed(format!("{name}'s reply was refused: {refusal}")));
            }
            Carried::Refused(refusal) => (job.refused, refusals) = (Some(run.redact(&refusal.why)), refusals + 1),
        }
    }
    Ok(passed(format!("{name} did not finish it in {MOST_TURNS} turns")))
}

/// Takes back what a decider that picks moves has begun and cannot finish.
async fn give_way(run: &mut ScenarioRun<'_>, job: &mut Job<'_>, decider: &Decider) -> Result<Ending, Failure> {
    let last = run.actions_since(job.from).last().map(|action| action.act.to_string());
    match last {
        Some(last) if !matches!(decider, Decider::Exact) && !undo(run, job).await? => {
            let why = format!("it is not clear what comes after `{last}`");
            Ok(Ending::Stuck(Failure::new(FailureKind::Refused, why).into()))
        }
        _ => Ok(Ending::Passed(None)),
    }
}

/// `None` where a decider has nothing to say.
async fn reply_of(
    agent: &mut Agent<'_>,
    decider: &Decider,
    run: &mut ScenarioRun<'_>,
    job: &mut Job<'_>,
    page: &Snapshot,
) -> Result<Option<Value>, Failure> {
    match decider {
        Decider::Writer(writer) => {
            let is_nameless =
                |at: usize| page.nodes[at].name.is_empty() || page.nodes[at].named_by == crate::page::NamedBy::Hint;
            let needs_picture =
                writer.sees() && page.all(0, |node| node.is_pressable() && node.is_reachable()).any(is_nameless);
            run.blamed.clear();
            let picture = if needs_picture { run.screenshot().await } else { None };
            let turn = self::turn(agent, run, job, page).await;
            Ok(Some(agent.deciders.write(&**writer, &turn, picture.as_deref()).await?))
        }
        Decider::Scorer | Decider::Choosers | Decider::Exact if job.is_spent => Ok(None),
        Decider::Scorer => Ok(scored::by_scorer(agent, run, job, page).await),
        Decider::Choosers => scored::by_choosers(agent, run, job, page).await,
        Decider::Asker => ask::ask(agent, run, job, page).await.map(Some),
        _ => Ok(decide::exact(&job.said, page).filter(|_| job.turn == 0)),
    }
}

pub(super) async fn turn(agent: &Agent<'_>, run: &ScenarioRun<'_>, job: &Job<'_>, page: &Snapshot) -> Turn {
    let (step, steps, before) = (job.step, &run.scenario.steps, run.before());
    let line = |step: &Step| {
        let rows: String = step.table.iter().flatten().map(|row| format!(" [{}]", row.join(" | "))).collect();
        text::shorten(&format!("{step}{rows}"), 300)
    };
    let done = run.actions_since(job.from).map(|action| action.act.to_string());
    let activity = run.driver().activity().await;
    let stayed = before.as_deref().filter(|before| before.url == page.url);
    let news = before.as_deref().map(|before| diff::added(before, page)).unwrap_or_default();
    let news = news.into_iter().filter(|line| line.banner || stayed.is_some()).map(|line| line.text);
    let files = activity.downloads.iter().map(|file| format!("downloaded {}", file.name));
    let shown = page.text(0);
    let has_gone = |line: &&String| !text::mentions(&shown, line);
    let mut changed: Vec<String> = Vec::new();
    for line in
        news.take(8).chain(expect::facts(run, page, &activity).passing().filter(has_gone).take(8).cloned()).chain(files)
    {
        let line = text::shorten(&line, 140);
        changed.extend((!changed.contains(&line)).then_some(line));
    }
    let turn = Turn {
        scenario: run.scenario.name.clone(),
        step: step.to_string(),
        table: step.table.clone(),
        doc_string: step.doc_string.clone(),
        index: run.step,
        turn: job.turn,
        refused: job.refused.clone(),
        earlier: steps.iter().take(run.step).skip(run.step.saturating_sub(8)).map(line).collect(),
        next: steps.iter().skip(run.step + 1).take(3).map(line).collect(),
        done: done.collect(),
        changed,
        recorded: agent.recorded.clone(),
        remembered: run.memory.remembered.clone(),
        pages: run.worker.config.pages.clone(),
        url: run.address(page),
        page: decide::view(page, &job.said, before.as_deref(), job.look.as_deref()),
    };
    serde_json::from_value(run.worker.config.secrets.redact_json(serde_json::json!(turn))).unwrap_or_default()
}

fn decision(question: &str, tier: &str, reply: &Result<Reply, decide::Refusal>, since: Instant) -> Decision {
    let label = match reply {
        Ok(Reply::Do { actions, checks, .. }) => {
            let lines: Vec<String> = actions
                .iter()
                .map(ToString::to_string)
                .chain(checks.iter().flatten().map(ToString::to_string))
                .collect();
            Some(if lines.is_empty() { "done".into() } else { lines.join("; ") })
        }
        _ => None,
    };
    let ms = since.elapsed().as_secs_f64() * 1000.0;
    Decision {
        question: question.into(),
        chosen: label.as_ref().map(|_| 0),
        candidates: label
            .into_iter()
            .map(|label| Candidate { label, preference: 1.0, ..Candidate::default() })
            .collect(),
        tier: tier.into(),
        decide_ms: ms,
        total_ms: ms,
        ..Decision::default()
    }
}
