//! The people in a scenario, each with a browser context of their own.

use std::{
    rc::Rc,
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{Entry, ScenarioRun};
use crate::{
    event::{Failure, FailureKind, Purpose},
    page::{
        Driver, Snapshot, SnapshotOptions, WaitUntil,
        driver::{Opening, Session},
        text,
    },
    project::config::{Config, Person},
};

pub(super) struct Actor {
    pub driver: Arc<dyn Driver>,
    /// A key of `people`.
    pub person: Option<String>,
    /// The page has fully settled since the last input.
    pub rested: bool,
    /// How many documents had been asked for when it last came to rest.
    pub documents: usize,
    /// How many blocked navigations have been reported.
    pub blocked: usize,
    /// The page just before their last action.
    pub before: Option<Rc<Snapshot>>,
    /// Since then, a check has found something that should be there.
    pub placed: bool,
    /// They have typed a password, or come with a session.
    pub signed_in: bool,
}

impl Actor {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self {
            driver,
            person: None,
            rested: false,
            documents: 0,
            blocked: 0,
            before: None,
            placed: false,
            signed_in: false,
        }
    }
}

/// A configured person in a step.
pub(crate) struct ActorRef<'a> {
    pub name: &'a str,
    pub person: &'a Person,
    /// The step says no more than that they are signed in.
    pub only_signs_in: bool,
    /// "I sign in as …": from here on "I" is this person.
    pub narrates: bool,
    /// The step does not name them, so it may as well be a claim about a sign-in by hand.
    pub is_assumed: bool,
}

/// The forms that the manual gives: "Ann …", "Ann is signed in", "I sign in as Ann" and "I am Ann".
/// Where only one person can sign in, "I am signed in" is that person.
pub(crate) fn cue<'a>(config: &'a Config, step: &str) -> Option<ActorRef<'a>> {
    const HELPERS: &str = r"(?:(?:i|i'm|i've|we|am|is|are|was|were|has|have|had|been|also|already|now|then|still) )*";
    const SIGNS_IN: &str = r"(?:(?:sign|log)(?:s|g?ed)?(?: back)?[ -]?(?:in|on)|authenticate[sd]?)";
    static ONLY_SIGNS_IN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{HELPERS}{SIGNS_IN}$")));
    static NARRATES: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("^(?:{HELPERS}{SIGNS_IN} as|i am|i'm) (.+)$")));
    fn pattern(source: &str) -> Regex {
        Regex::new(source).expect("the pattern is fixed")
    }
    let bare = |words: &str| {
        let folded = text::fold(words).replace('"', "");
        let words = folded.trim_end_matches('.').split(' ').map(|word| word.trim_matches(['\'', ',']));
        words.filter(|word| !matches!(*word, "the" | "a" | "an")).map(String::from).collect::<Vec<_>>()
    };
    let named = |words: &[String]| {
        let is = |name: &String| bare(name) == words;
        config.people.iter().find(|(name, person)| is(name) || person.aliases.iter().any(is))
    };
    let words = bare(step);
    let as_subject = (1..=words.len().min(4)).rev().find_map(|length| {
        let (name, person) = named(&words[..length])?;
        Some(ActorRef {
            name,
            person,
            only_signs_in: ONLY_SIGNS_IN.is_match(&words[length..].join(" ")),
            narrates: false,
            is_assumed: false,
        })
    });
    as_subject.or_else(|| {
        let (said, mut able) = (words.join(" "), config.people.iter().filter(|(_, person)| person.can_sign_in()));
        let is_assumed = said.starts_with("i am ") && ONLY_SIGNS_IN.is_match(&said);
        let (name, person) = match is_assumed {
            true => able.next().filter(|_| able.next().is_none())?,
            false => named(&bare(&NARRATES.captures(&said)?[1]))?,
        };
        Some(ActorRef { name, person, only_signs_in: true, narrates: true, is_assumed })
    })
}

pub(super) fn opening(run: &ScenarioRun, session: Option<Session>) -> Opening {
    let config = &run.worker.config;
    let own = config.base_url.origin().ascii_serialization();
    let limited = run.setup.confine || !config.origins.is_empty();
    let origins = if limited { config.origins.iter().cloned().chain([own]).collect() } else { Vec::new() };
    // Every other pass has a new context, so a recording never rests on what a wiping keeps.
    let reuse = run.setup.purpose == Purpose::Replaying && !config.browser.fresh_contexts;
    Opening { session, keep_responses: run.setup.keep_responses, origins, reuse, clock: run.clock }
}

/// Whether the top-level page may go to this origin.
pub(crate) fn allows_origin(run: &ScenarioRun, origin: &str) -> bool {
    let origins = opening(run, None).origins;
    origins.is_empty() || origins.iter().any(|allowed| allowed == origin)
}

pub(super) async fn give_turn(
    run: &mut ScenarioRun<'_>,
    actor: usize,
    session: Option<Session>,
) -> Result<(), Failure> {
    if actor == run.turn {
        return Ok(());
    }
    // What one person did must have reached the app before the next one looks.
    run.settle(WaitUntil::Full).await?;
    if actor >= run.actors.len() {
        let driver = run.worker.browser.open(&opening(run, session)).await?;
        run.admit(driver).await?;
    }
    run.turn = actor;
    run.filled.clear();
    run.journal.push(Entry::Turn(actor));
    Ok(())
}

/// Gives the turn to this person. True if they have yet to sign in.
pub(super) async fn enter(run: &mut ScenarioRun<'_>, cue: &ActorRef<'_>) -> Result<bool, Failure> {
    let known = run.actors.iter().position(|actor| actor.person.as_deref() == Some(cue.name));
    // Only a replay may skip the sign-in: any other pass is there to record or to prove it.
    let reuses = cue.person.reuse && run.setup.purpose == Purpose::Replaying;
    let session = run.worker.sessions.borrow().get(cue.name).filter(|_| reuses).cloned();
    let stored = if known.is_none() { run.worker.app.stored_session(cue.person)? } else { None };
    let (is_stored, session) = (stored.is_some(), stored.or(session));
    let untouched = cue.narrates || run.actions_since(0).next().is_none();
    let takes_over = run.actors[run.turn].person.is_none() && untouched && session.is_none();
    let signs_in = known.is_none() && session.is_none() && !cue.person.sign_in.is_empty();
    let actor = known.unwrap_or(if takes_over { run.turn } else { run.actors.len() });
    give_turn(run, actor, session).await?;
    run.actors[actor].person = Some(cue.name.into());
    run.actors[actor].signed_in |= cue.person.can_sign_in();
    if is_stored {
        run.settle(WaitUntil::Full).await?;
        if run.observe(&SnapshotOptions::default()).await?.asks_to_sign_in() {
            let message = format!("{} was not signed in: the page asks for a password", cue.name);
            let next = Some("save their `storage_state` again; it has expired, or is for another address".into());
            return Err(Failure { next, ..Failure::new(FailureKind::UserStep, message) });
        }
    }
    if cue.narrates {
        run.narrator = actor;
    }
    Ok(signs_in)
}

/// Makes sure that a sign-in has worked, and keeps its session if that may be used again.
pub(super) async fn signed_in(run: &mut ScenarioRun<'_>, cue: &ActorRef<'_>) -> Result<(), Failure> {
    run.settle(WaitUntil::Full).await?;
    let page = run.observe(&SnapshotOptions::default()).await?;
    if let Some(before) = run.before().filter(|before| before.asks_to_sign_in() && page.asks_to_sign_in()) {
        let found = crate::page::diff::complaint(&before, &page, &[]).into_iter().collect();
        let message = format!("{} was not signed in: the page still asks for a password", cue.name);
        return Err(Failure { found, ..Failure::new(FailureKind::UserStep, message) });
    }
    let fields: Vec<usize> = page.all(0, |node| node.is_editable()).filter(|&at| !page.is_chrome(at)).collect();
    if let [only] = fields[..]
        && text::mentions(&page.nodes[only].name, "code")
        && page.lines(0).len() < 15
    {
        let message = format!("{} was not signed in: the page now asks for {}", cue.name, page.label(only));
        return Err(Failure::new(FailureKind::UserStep, message));
    }
    if cue.person.reuse {
        let session = run.driver().session().await?;
        run.worker.sessions.borrow_mut().insert(cue.name.into(), session);
    }
    Ok(())
}
