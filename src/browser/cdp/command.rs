//! Sends `chromiumoxide`'s typed commands over our own connection.

use chromiumoxide_types::{Command, MethodId};
use futures::FutureExt;
use serde_json::Value;

use crate::browser::{
    connection::{Connection, Error},
    context::{Context, Stop},
    protocol::Sent,
};

/// A command of any type, for a list of them, or for a reply of which only the success matters.
pub(super) struct AnyCommand {
    method: MethodId,
    params: Value,
}

impl<C: Command> From<C> for AnyCommand {
    fn from(command: C) -> Self {
        Self { method: command.identifier(), params: serde_json::to_value(command).expect("commands are plain data") }
    }
}

impl AnyCommand {
    /// With a parameter as given. The typed commands leave out an empty list, even where it is required.
    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.params[name] = value;
        self
    }
}

/// Sends a command now. Its reply may be awaited later, or never.
pub(super) fn send(connection: &Connection, session: &str, command: impl Into<AnyCommand>) -> Sent<Value> {
    let AnyCommand { method, params } = command.into();
    connection.call(session, &method, params).boxed()
}

/// Sends a command whose outcome does not matter.
pub(super) fn post(connection: &Connection, session: &str, command: impl Into<AnyCommand>) {
    drop(send(connection, session, command));
}

/// Sends a command now, and reads its reply.
pub(super) fn request<C: Command + 'static>(connection: &Connection, session: &str, command: C) -> Sent<C::Response> {
    let method = command.identifier();
    // The parser's own error could quote the page, or a cookie.
    let read = |reply| C::response_from_value(reply).map_err(|_| Error::Unreadable { method });
    send(connection, session, command).map(|reply| reply.and_then(read)).boxed()
}

/// Awaits a command's reply for as long as the page can give one.
pub(super) async fn call<C: Command + 'static>(
    context: &Context,
    session: &str,
    command: C,
) -> Result<C::Response, Stop> {
    context.bounded(request(&context.connection, session, command)).await
}

/// Sends commands to the current tab without waiting between them.
pub(super) async fn call_all(context: &Context, commands: Vec<AnyCommand>) -> Result<(), Stop> {
    let session = context.tab()?.session;
    let replies: Vec<_> = commands.into_iter().map(|command| send(&context.connection, &session, command)).collect();
    context.bounded(futures::future::try_join_all(replies)).await.map(drop)
}
