//! Firefox, over WebDriver BiDi.

mod events;
mod inputs;
mod launch;
mod lifecycle;
mod network;
mod pages;
mod value;

use futures::FutureExt;
use serde_json::Value;

use super::{
    connection::{BROWSER, Error},
    context::{Context, Stop},
    protocol::Sent,
};
use crate::page::DriverError;

pub(super) struct Bidi;

/// The errors which say that a command was not carried out, though its page is still there.
const REFUSALS: [&str; 4] =
    ["invalid argument", "move target out of bounds", "unknown command", "unsupported operation"];

fn send(context: &Context, method: &str, params: Value) -> Sent<Value> {
    context.connection.call(BROWSER, method, params).boxed()
}

async fn call(context: &Context, method: &str, params: Value) -> Result<Value, Stop> {
    context.call(BROWSER, method, params).await.map_err(|stop| match stop {
        Stop::Gone(reason) if REFUSALS.iter().any(|code| reason.starts_with(code)) => {
            DriverError::Failed(format!("Firefox refused {method}: {reason}")).into()
        }
        other => other,
    })
}

/// Whether an error says that a load was given up, rather than that it failed.
fn is_cancelled(error: &str) -> bool {
    ["NS_BINDING_ABORTED", "NS_BINDING_CANCELLED", "NS_ERROR_ABORT"].iter().any(|code| error.contains(code))
}

/// Turns a refusal into its reason.
fn refusal(reply: Result<Value, Error>) -> Result<Option<String>, Error> {
    match reply {
        Ok(_) => Ok(None),
        Err(Error::Refused(reason)) => Ok(Some(reason)),
        Err(closed) => Err(closed),
    }
}
