//! Typed questions, and the deciders that answer them. Knows no browser.
//!
//! A decider only ever spreads its preference over options that code made. [`Deciders`] asks them
//! in order, cheapest first, until one is sure.

mod embedded;
mod error;
mod meter;
#[cfg(test)]
mod mock;
mod question;
mod service;
mod settings;
mod tiers;

use async_trait::async_trait;

pub(crate) use error::Error;
pub(crate) use meter::{Exchange, Meter};
pub(crate) use question::{Answer, Entailment, Form, Inquiry, Question, Reply, Topic};
pub(crate) use settings::{Settings, Thresholds};
pub(crate) use tiers::Deciders;

/// Something that answers typed questions.
#[async_trait]
pub(crate) trait Decider: Send + Sync {
    /// The name that its answers carry as their tier.
    fn name(&self) -> &str;

    /// Answers every question of the inquiry, in order.
    async fn ask(&self, inquiry: &Inquiry) -> Result<Reply, Error>;
}
