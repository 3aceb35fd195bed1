//! The people in a scenario, each with a browser context of their own.

use std::sync::Arc;

use super::{Entry, Take};
use crate::{
    config::{Config, Person},
    event::{Failure, Purpose},
    page::{Driver, driver::Opening, driver::Session, text},
    phrase::{list, spell, tokenize},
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
}

impl Actor {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self { driver, person: None, rested: false, documents: 0, blocked: 0 }
    }
}

/// A configured person in a step.
pub(super) struct Cue<'a> {
    pub name: &'a str,
    pub person: &'a Person,
    /// The step says no more than that they are signed in.
    pub only_signs_in: bool,
    /// "I sign in as …": from here on "I" is this person.
    pub narrates: bool,
}

pub(super) fn cue<'a>(config: &'a Config, step: &str) -> Option<Cue<'a>> {
    if config.people.is_empty() {
        return None;
    }
    let tokens: Vec<_> = tokenize(step).into_iter().filter(|token| !token.is("the a an .")).collect();
    let signs_in = list("deed.sign-in").find(&tokens);
    let named = |words: &[crate::phrase::Token]| {
        let is = |name: &String| text::fold(name).trim_start_matches("the ") == text::fold(&spell(words));
        config.people.iter().find(|(name, person)| is(name) || person.aliases.iter().any(is))
    };
    let helpers = |words: &[crate::phrase::Token]| words.iter().all(|word| word.is_grammar());
    let as_subject = (1..=tokens.len().min(4)).rev().find_map(|length| {
        let (name, person) = named(&tokens[..length])?;
        let only_signs_in = signs_in.as_ref().is_some_and(|verb| {
            verb.end == tokens.len() && verb.start >= length && helpers(&tokens[length..verb.start])
        });
        Some(Cue { name, person, only_signs_in, narrates: false })
    });
    as_subject.or_else(|| {
        let from = match &signs_in {
            Some(verb) if helpers(&tokens[..verb.start]) && tokens.get(verb.end)?.is("as") => verb.end + 1,
            _ if tokens.len() > 2 && tokens[0].is("i") && tokens[1].is("am") => 2,
            _ => return None,
        };
        named(&tokens[from..]).map(|(name, person)| Cue { name, person, only_signs_in: true, narrates: true })
    })
}

impl Take<'_> {
    pub(super) fn opening(&self, session: Option<Session>) -> Opening {
        let config = &self.studio.config;
        let own = config.base_url.origin().ascii_serialization();
        let limited = self.setup.confine || !config.origins.is_empty();
        let origins = if limited { config.origins.iter().cloned().chain([own]).collect() } else { Vec::new() };
        // Every other pass has a new context, so a recording never rests on what a wiping keeps.
        let reuse = self.setup.purpose == Purpose::Replaying && !config.browser.fresh_contexts;
        Opening { session, keep_responses: self.setup.keep_responses, origins, reuse }
    }

    /// Whether the top-level page may go to this origin.
    pub fn allows_origin(&self, origin: &str) -> bool {
        let origins = self.opening(None).origins;
        origins.is_empty() || origins.iter().any(|allowed| allowed == origin)
    }

    pub(super) async fn give_turn(&mut self, actor: usize, session: Option<Session>) -> Result<(), Failure> {
        if actor == self.turn {
            return Ok(());
        }
        // What one person did must have reached the app before the next one looks.
        self.settle(crate::page::Patience::Full).await?;
        if actor >= self.actors.len() {
            let driver = self.studio.browser.open(&self.opening(session)).await?;
            self.admit(driver).await?;
        }
        self.turn = actor;
        self.filled.clear();
        self.journal.push(Entry::Turn(actor));
        Ok(())
    }

    /// Gives the turn to this person. True if they have yet to sign in.
    pub(super) async fn enter(&mut self, cue: &Cue<'_>) -> Result<bool, Failure> {
        let known = self.actors.iter().position(|actor| actor.person.as_deref() == Some(cue.name));
        // Only a replay may skip the sign-in: any other pass is there to record or to prove it.
        let reuses = cue.person.reuse && self.setup.purpose == Purpose::Replaying;
        let session = self.studio.sessions.borrow().get(cue.name).filter(|_| reuses).cloned();
        let untouched = cue.narrates || !self.journal.iter().any(|entry| matches!(entry, Entry::Acted { .. }));
        let takes_over = self.actors[self.turn].person.is_none() && untouched && session.is_none();
        let signs_in = known.is_none() && session.is_none() && !cue.person.sign_in.is_empty();
        let actor = known.unwrap_or(if takes_over { self.turn } else { self.actors.len() });
        self.give_turn(actor, session).await?;
        self.actors[actor].person = Some(cue.name.into());
        if cue.narrates {
            self.narrator = actor;
        }
        Ok(signs_in)
    }

    pub(super) async fn keep_session(&mut self, cue: &Cue<'_>) -> Result<(), Failure> {
        if cue.person.reuse {
            self.settle(crate::page::Patience::Full).await?;
            let session = self.driver().session().await?;
            self.studio.sessions.borrow_mut().insert(cue.name.into(), session);
        }
        Ok(())
    }
}
