//! Turns and replies, the audit that holds a reply to its step, and the deciders. Knows no browser.

pub(crate) mod audit;
mod command;
mod embedded;
mod error;
mod menu;
mod meter;
#[cfg(test)]
mod mock;
pub(crate) mod moves;
pub(crate) mod phrase;
mod pointing;
mod question;
mod said;
mod service;

mod tiers;
mod turn;
mod view;

use async_trait::async_trait;

use crate::project::config::deciders as settings;
pub(crate) use audit::{ActionInContext, Audit, Refusal, Rule};
pub(crate) use error::Error;
pub(crate) use menu::{Move, exact, moves};
pub(crate) use meter::{Exchange, Meter};
pub(crate) use pointing::Pointer;
pub(crate) use question::{Answer, Answers, Form, Inquiry, Question, Topic};
pub(crate) use said::Said;
pub(crate) use settings::{Settings, Thresholds};
pub(crate) use tiers::{Deciders, Surroundings};
pub(crate) use turn::{HELP, Pointing, Reply, Turn};
pub(crate) use view::view;

/// Something that answers typed questions.
#[async_trait]
pub(crate) trait Decider: Send + Sync {
    /// The name that its answers carry as their tier.
    fn name(&self) -> &str;

    /// Answers every question of the inquiry, in order.
    async fn ask(&self, inquiry: &Inquiry) -> Result<Answers, Error>;
}

/// Something that writes whole replies.
#[async_trait]
pub(crate) trait Writer: Send + Sync {
    fn name(&self) -> &str;

    /// Whether it can be shown a PNG of the page.
    fn sees(&self) -> bool {
        false
    }

    async fn write(&self, turn: &Turn, picture: Option<&[u8]>) -> Result<Written, Error>;
}

/// A reply that has not been read yet, and what it cost.
pub(crate) struct Written {
    pub reply: serde_json::Value,
    pub input_tokens: u64,
    pub output_tokens: u64,
}
