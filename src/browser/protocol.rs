//! All that differs between Chromium's DevTools protocol and Firefox's WebDriver BiDi.

use std::{io, path::Path, sync::Arc};

use async_trait::async_trait;
use futures::future::BoxFuture;
use serde_json::Value;

use super::{
    Contexts, Settings,
    connection::{self, Connection, Message, Reply},
    context::{Context, Stop},
    dialog::Dialog,
    keys::Stroke,
    launch::{Process, Scratch},
    picture::Area,
    pointer::{Mouse, Point},
    state::{Frame, State},
};
use crate::page::{DriverError, driver::DevTools};

pub(super) trait Protocol: Lifecycle + Pages + Inputs + Send + Sync {}

impl<T: Lifecycle + Pages + Inputs + Send + Sync> Protocol for T {}

/// The outcome of a command that has been sent already, and need not be awaited.
pub(super) type Sent<T> = BoxFuture<'static, Result<T, connection::Error>>;

pub(super) enum Evaluated {
    Undefined,
    Value(Value),
    Threw(String),
}

/// Starts browsers, and makes and ends their contexts.
#[async_trait]
pub(super) trait Lifecycle {
    /// Whether several contexts can be at work in one browser.
    fn shares_a_browser(&self) -> bool;

    /// Refuses the settings that this browser cannot honour.
    fn check(&self, settings: &Settings) -> Result<(), DriverError>;

    async fn launch(
        &self,
        program: &Path,
        scratch: &Scratch,
        contexts: Arc<Contexts>,
    ) -> io::Result<(Connection, Process)>;

    /// What to ask of a WebDriver server.
    fn capabilities(&self, settings: &Settings) -> Value;

    /// Asks a new connection for its events.
    async fn greet(&self, connection: &Connection, settings: &Settings) -> Result<(), connection::Error>;

    /// Hands an event to the context that it concerns.
    fn route(&self, contexts: &Contexts, connection: &Connection, event: &Message);

    /// Returns its id.
    async fn create_context(&self, connection: &Connection, settings: &Settings) -> Result<String, connection::Error>;

    /// Gives a new context its blank tab. Returns the replies to the commands that set it up, each with the
    /// setting to blame for a refusal, if one matters.
    async fn open_tab(&self, context: &Context) -> Result<Vec<(&'static str, Sent<Value>)>, connection::Error>;

    /// Starts to hold back the requests that [`Context::opening`] may forbid.
    async fn intercept(&self, context: &Context) -> Result<(), Stop>;

    /// Ends a context, or wipes it for the next scenario.
    fn retire(&self, context: &Context);

    fn remove(&self, context: &Context);

    /// Answered after the commands before it.
    async fn flush(&self, connection: &Connection) -> Reply;

    async fn lend(&self, context: Arc<Context>) -> Result<DevTools, DriverError>;
}

/// Reads and steers a context's pages.
#[async_trait]
pub(super) trait Pages {
    /// Awaits a promise. With `as_user`, the script may do what needs a person's gesture.
    fn evaluate(&self, context: &Context, frame: &Frame, expression: &str, as_user: bool) -> Sent<Evaluated>;

    /// Returns when the events that the current tab has caused so far have been heard.
    async fn catch_up(&self, context: &Context);

    /// The id of the frame in the element that an expression gives.
    async fn frame_in(&self, context: &Context, parent: &Frame, element: &str) -> Result<String, Stop>;

    /// Runs a script in every document, now and later. Each gives where it was installed, and its identifier there.
    fn install(&self, context: &Context, source: &str) -> Vec<BoxFuture<'static, (String, String)>>;

    fn uninstall(&self, context: &Context, place: &str, identifier: &str);

    /// Gives the reason, if the server was not reached.
    fn navigate(&self, context: &Context, frame: &Frame, url: &str) -> Sent<Option<String>>;

    fn stop_loading(&self, context: &Context, frame: &Frame);

    /// Starts to move through the history, where 0 reloads. False if there is no such page.
    async fn travel(&self, context: &Context, frame: &Frame, by: i64) -> Result<bool, Stop>;

    fn close_tab(&self, context: &Context, tab: &str) -> Sent<Value>;

    async fn bring_to_front(&self, context: &Context) -> Result<(), Stop>;

    fn close_dialog(&self, context: &Context, dialog: &Dialog, accept: bool) -> Sent<Value>;

    /// A PNG of the viewport or a part of it, in base64.
    async fn capture(&self, context: &Context, part: Option<Area>) -> Result<String, Stop>;

    fn start_screencast(&self, context: &Context, state: &State);

    async fn cookies(&self, context: &Context) -> Result<Value, Stop>;

    async fn set_cookies(&self, context: &Context, cookies: &[Value]) -> Result<(), Stop>;
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(super) enum Drag {
    Enter,
    Over,
    Drop,
    Cancel,
}

/// Sends input to the current tab.
#[async_trait]
pub(super) trait Inputs {
    /// Inserts `text` at once in a frame's focused field, and then strikes the keys.
    async fn keys(&self, context: &Context, text: Option<(&Frame, &str)>, strokes: &[Stroke]) -> Result<(), Stop>;

    /// `modifiers` are those of the keys that are down.
    async fn mouse(&self, context: &Context, events: &[Mouse], modifiers: u8) -> Result<(), Stop>;

    /// While on, an HTML drag that starts in the frame is put in [`State::drag`], for [`Inputs::drag`] to carry.
    async fn intercept_drags(&self, context: &Context, frame: &Frame, on: bool) -> Result<(), Stop>;

    async fn drag(&self, context: &Context, phase: Drag, at: Point, data: &Value) -> Result<(), Stop>;

    /// While on, a file chooser that the frame opens is put in [`State::chooser`].
    fn intercept_chooser(&self, context: &Context, frame: &Frame, on: bool) -> Sent<Value>;

    /// Calls a JavaScript function on the input of such a chooser.
    async fn call_on_chooser(&self, context: &Context, chooser: (String, Value), function: &str)
    -> Result<Value, Stop>;
}
