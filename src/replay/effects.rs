//! Effects: the writes to the app that actions cause, and what the app made of them.

use std::{ops::Range, time::Instant};

use super::{
    Cause, Entry, ScenarioRun, act, doubts, early, expect, look,
    writes::{self, has_ended, is_answered_well, is_chatter, is_write, may_write, signature, succeeded},
};
use crate::{
    event::{Failure, FailureKind, Purpose},
    page::{Act, Action, Activity, Flag, Request, Snapshot, SnapshotOptions, WaitUntil, diff, text},
};

/// The writes that one action caused, by signature.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    pub accepted: Vec<String>,
    pub refused: Vec<String>,
}

impl Effect {
    /// Leaves only what the action caused in another pass too.
    pub fn keep(&mut self, again: &Self) {
        self.accepted.retain(|write| again.accepted.contains(write));
        self.refused.retain(|write| again.refused.contains(write));
    }

    /// Makes the action demand these writes.
    pub fn bind(&self, action: &mut Action) {
        let list = |writes: &[String]| Some(writes.join(", ")).filter(|list| !list.is_empty());
        (action.sends, action.tries) = (list(&self.accepted), list(&self.refused));
    }
}

/// The signatures in a `sends` or a `tries`.
pub(crate) fn listed(writes: &Option<String>) -> impl Iterator<Item = &str> {
    writes.iter().flat_map(|list| list.split(", "))
}

/// Whether it is something that a person does to change the app, and not on the way to that.
pub(crate) fn can_write(act: &Act) -> bool {
    use Act::*;
    let types = matches!(act, Fill { .. } | Type { .. } | Paste { .. });
    let moves = matches!(act, Open { .. } | Go { .. } | Scroll { .. } | SwitchTab { .. } | Hover { .. });
    !types && !moves && !matches!(act, Remember { .. } | Copy { .. } | Expand { .. } | Collapse { .. } | Clock { .. })
}

/// What these inputs sent, up to the next page: what that page sends as it loads is its own business.
fn caused<'a>(activity: &'a Activity, inputs: &Range<usize>) -> Vec<&'a Request> {
    let mut arrived = false;
    let on_the_way = |request: &&Request| {
        if request.top {
            arrived = request.status.is_none_or(|status| !(300..400).contains(&status));
        }
        // A page that hands a form on by itself, as in a payment or a single sign-on, is still on the way.
        request.top || !arrived
    };
    activity.requests.iter().filter(|request| inputs.contains(&request.input)).filter(on_the_way).collect()
}

/// What has happened in each actor's browser.
pub(crate) async fn activities(run: &ScenarioRun<'_>) -> Vec<Activity> {
    futures::future::join_all(run.actors.iter().map(|actor| actor.driver.activity())).await
}

/// The writes that are the point of an action. A form's own request, and those that carry what was typed or are
/// named like the control, outrank the rest.
fn own_writes<'a>(run: &ScenarioRun, act: &Act, activity: &'a Activity, inputs: &Range<usize>) -> Vec<&'a Request> {
    let config = &run.worker.config;
    let control = act.target().map(|target| target.part.name()).unwrap_or_default();
    let is_named_alike =
        |request: &Request| writes::words(request).iter().any(|word| word.len() > 2 && text::mentions(&control, word));
    let mut all = caused(activity, inputs);
    all.retain(|request| may_write(request, config));
    let is_central = |request: &Request| request.top || is_named_alike(request) || carries_values(run, request);
    let any_central = all.iter().any(|request| !is_chatter(request) && is_central(request));
    let any_plain = all.iter().any(|request| !is_chatter(request));
    all.retain(|request| match is_chatter(request) {
        true => !any_plain && is_central(request),
        false => !any_central || is_central(request),
    });
    all
}

/// Whether a request has something in it that the scenario typed.
pub(crate) fn carries_values(run: &ScenarioRun, request: &Request) -> bool {
    let data = request.data().to_string();
    run.typed.iter().any(|typed| typed.len() > 2 && data.contains(typed.as_str()))
}

/// For each action so far, the writes that it caused.
pub(crate) async fn effects(run: &ScenarioRun<'_>) -> Vec<Effect> {
    let config = &run.worker.config;
    let activities = self::activities(run).await;
    let sent = |activity: &Activity, inputs: &Range<usize>| -> Vec<String> {
        let own = activity.requests.iter().filter(|it| inputs.contains(&it.input) && may_write(it, config));
        own.map(|request| signature(request, config)).collect()
    };
    let acted = || {
        run.journal.iter().filter_map(|entry| match entry {
            Entry::Acted { action, actor, inputs, refusal } => {
                Some((&action.act, &activities[*actor], inputs, refusal.is_some()))
            }
            _ => None,
        })
    };
    // What is also sent unasked, or again and again, is a poll.
    let passive = acted().filter(|it| !can_write(it.0)).flat_map(|it| sent(it.1, it.2));
    let unasked: Vec<String> = activities.iter().flat_map(|it| sent(it, &(0..2))).chain(passive).collect();
    let effect = |(act, activity, inputs, refused): (&Act, &Activity, &Range<usize>, bool)| {
        let (mut effect, all) = (Effect::default(), sent(activity, inputs));
        for request in own_writes(run, act, activity, inputs).into_iter().filter(|it| it.status.is_some()) {
            let write = signature(request, config);
            let is_poll = unasked.contains(&write) || all.iter().filter(|other| **other == write).count() >= 3;
            let list = if succeeded(request) && !refused { &mut effect.accepted } else { &mut effect.refused };
            if (request.top && can_write(act) || !is_poll) && !list.contains(&write) {
                list.push(write);
            }
        }
        // It was tried again, as after a token's renewal.
        effect.refused.retain(|write| !effect.accepted.contains(write));
        effect
    };
    acted().map(effect).collect()
}

/// The writes tried by the actions in the journal from `from` on, and whether each succeeded.
pub(crate) async fn writes_since(run: &ScenarioRun<'_>, from: usize) -> Vec<(Request, bool)> {
    let mut found = Vec::new();
    for entry in &run.journal[from..] {
        if let Entry::Acted { action, actor, inputs, .. } = entry
            && can_write(&action.act)
        {
            let requests = run.actors[*actor].driver.activity().await.requests.into_iter();
            let own = requests.filter(|it| inputs.contains(&it.input) && is_write(it, &run.worker.config));
            found.extend(own.map(|request| {
                let ok = succeeded(&request);
                (request, ok)
            }));
        }
    }
    found
}

/// Whether doing the journal again could write to the app twice. The user's own steps count as writes.
pub(crate) async fn may_have_written(run: &ScenarioRun<'_>) -> bool {
    run.journal.iter().any(|entry| matches!(entry, Entry::Code(_) | Entry::Call(..) | Entry::Script(..)))
        || !writes_since(run, 0).await.is_empty()
}

/// Holds an action to its recorded writes. Returns how the app turned a write down, if it did.
pub(super) async fn await_writes(
    run: &mut ScenarioRun<'_>,
    action: &Action,
    inputs: &Range<usize>,
) -> Result<Option<String>, Failure> {
    let act = &action.act;
    for write in listed(&action.sends) {
        await_write(run, act, write, inputs, is_answered_well).await?;
    }
    for write in listed(&action.tries) {
        await_write(run, act, write, inputs, |request| request.status.is_some()).await?;
    }
    if !can_write(act) {
        return Ok(None);
    }
    let is_bound = action.sends.is_some() || action.tries.is_some();
    let wrote = !own_writes(run, act, &run.driver().activity().await, inputs).is_empty();
    if !is_bound && !wrote && run.setup.purpose == Purpose::Replaying {
        return Ok(None);
    }
    if action.tries.is_none() && early::settle_early(run).await? {
        let doubts = run.doubts.len();
        if judge_writes(run, action, inputs).await?.is_none() {
            run.early.get_or_insert_default().write = Some((action.clone(), inputs.clone()));
            return Ok(None);
        }
        // Only a good result is taken early.
        run.doubts.truncate(doubts);
    }
    run.settle(WaitUntil::Full).await?;
    judge_writes(run, action, inputs).await
}

/// Reads the app's answers to an action's writes, and the page. Returns how it turned one down, if it did.
pub(super) async fn judge_writes(
    run: &mut ScenarioRun<'_>,
    action: &Action,
    inputs: &Range<usize>,
) -> Result<Option<String>, Failure> {
    let (act, config) = (&action.act, run.worker.config.clone());
    let activity = answers(run, inputs).await;
    let mut own = own_writes(run, act, &activity, inputs);
    let is_listed = |request: &Request| listed(&action.sends).any(|write| write == signature(request, &config));
    own.extend(activity.requests.iter().filter(|it| inputs.contains(&it.input) && is_listed(it)));
    if own.is_empty() && !act.commits() {
        return Ok(None);
    }
    let page = look::look(run, &SnapshotOptions::default()).await?;
    if own.is_empty() {
        let held_back =
            page.all(0, |node| node.is(Flag::Invalid) && node.is(Flag::Focused) && !node.description.is_empty()).next();
        return Ok(held_back.map(|at| format!("{} is invalid: {}", page.label(at), page.nodes[at].description)));
    }
    let bounced = own.iter().any(|write| writes::was_bounced(write, &activity.requests));
    let said = complaint(run, act, &page).or(bounced.then(|| "it was sent on to a sign-in page".into()));
    let was_retried = |request: &Request| own.iter().any(|it| it.url == request.url && succeeded(it));
    let failed: Vec<&Request> = own.iter().copied().filter(|it| has_ended(it) && !was_retried(it)).collect();
    let ending = |request: &&Request| format!("{} {}", signature(request, &config), writes::result(request));
    let mut found: Vec<String> = failed.iter().map(ending).chain(said.iter().cloned()).collect();
    found.dedup();
    let refusal = said.clone().or(found.first().cloned());
    let is_broken = failed.iter().any(|request| request.status.is_none_or(|status| status >= 500));
    let is_excused = said.is_none() && !failed.iter().any(|request| is_listed(request));
    if is_broken || refusal.is_some() && action.sends.is_some() && !is_excused {
        doubts::doubt(run, Cause::Refusal(said), format!("the app turned down what {act} sent"), found);
    } else if refusal.is_none() && action.tries.is_some() {
        let message = format!("the app accepts what {act} sent, and turned it down when this was recorded");
        return Err(Failure::new(FailureKind::Effect, message));
    }
    Ok(refusal)
}

/// The activity once these inputs' writes have their JSON. The browser is slow to take in one that the page never reads.
async fn answers(run: &mut ScenarioRun<'_>, inputs: &Range<usize>) -> Activity {
    let deadline = Instant::now() + std::time::Duration::from_millis(300);
    loop {
        let activity = run.driver().activity().await;
        let is_unread = |it: &&Request| {
            it.status == Some(200)
                && it.finished.is_none()
                && it.response.is_none()
                && it.response_type.as_ref().is_some_and(|kind| kind.contains("json"))
        };
        // The answers that a page had not read went with it.
        let is_a_page =
            |it: &Request| it.top && it.status == Some(200) && it.response_type.as_deref() == Some("text/html");
        let since = activity.requests.iter().rposition(is_a_page).unwrap_or(0);
        let mut unread = activity.requests[since..]
            .iter()
            .filter(|it| inputs.contains(&it.input) && it.method != "GET" && !it.top)
            .filter(is_unread);
        if !unread.any(|it| is_write(it, &run.worker.config)) || Instant::now() >= deadline {
            return activity;
        }
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
}

/// The words in which the page answers an action with no.
pub(crate) fn complaint(run: &ScenarioRun, act: &Act, page: &Snapshot) -> Option<String> {
    let before = run.actors[run.turn].before.as_deref()?;
    let names = act.target().into_iter().flat_map(|target| target.parts()).map(|part| part.name());
    let own: Vec<String> = run.typed.iter().cloned().chain(names).collect();
    let news = || diff::added(before, page);
    let is_signed_out = || {
        let had_password = before.all(0, |node| node.kind == "password").next().is_some();
        page.asks_to_sign_in()
            && !had_password
            && !expect::may_ask_to_sign_in(run)
            && !news().iter().any(|it| it.confirms)
    };
    diff::complaint(before, page, &own).or_else(|| is_signed_out().then(|| "the app asks for a sign-in".into()))
}

async fn await_write(
    run: &mut ScenarioRun<'_>,
    act: &Act,
    write: &str,
    inputs: &Range<usize>,
    is_enough: fn(&Request) -> bool,
) -> Result<(), Failure> {
    let (deadline, config) = (Instant::now() + run.patience, run.worker.config.clone());
    loop {
        let activity = run.driver().activity().await;
        let sent = || activity.requests.iter().filter(|request| inputs.contains(&request.input));
        let is_it = |it: &&Request| {
            signature(it, &config) == write && (may_write(it, &config) || it.method == "GET" || writes::only_asks(it))
        };
        let same: Vec<&Request> = sent().filter(is_it).collect();
        if same.iter().any(|request| is_enough(request)) {
            return Ok(());
        }
        if activity.leaving {
            act::leave(run).await?;
            continue;
        }
        let refused = !same.is_empty() && same.iter().all(|it| has_ended(it)) && run.actors[run.turn].rested;
        run.settle(WaitUntil::Full).await?;
        if refused || !run.wait(deadline).await {
            let tried = sent().filter(|request| may_write(request, &config));
            let found: Vec<String> =
                tried.map(|it| format!("{} {}", signature(it, &config), writes::result(it))).collect();
            return Err(Failure {
                looked_for: Some(format!("a successful {write}")),
                found: if found.is_empty() { vec!["no write at all".into()] } else { found },
                ..Failure::new(FailureKind::Effect, format!("{act} no longer writes to the app as recorded"))
            });
        }
    }
}
