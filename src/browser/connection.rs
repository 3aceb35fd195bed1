//! A connection that speaks the DevTools protocol or WebDriver BiDi. Events are loose JSON, so that a newer browser's still parse.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use futures::{Sink, SinkExt, Stream, StreamExt};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

/// The session of the browser itself, which is the only one in BiDi.
pub(super) const BROWSER: &str = "";

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("the browser closed")]
    Closed,
    #[error("{0}")]
    Refused(String),
    #[error("the browser's reply to {method} cannot be read")]
    Unreadable { method: Cow<'static, str> },
}

pub(super) type Reply = Result<Value, Error>;

/// An event, or the reply to a command.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    id: Option<u64>,
    result: Value,
    /// An object in DevTools. In BiDi a code, with a `message` beside it.
    error: Option<Value>,
    message: String,
    pub method: String,
    pub params: Value,
    #[serde(rename = "sessionId")]
    pub session: String,
}

/// Hears events in the order they came, each before any later reply is delivered.
pub(super) trait Listener: Send + Sync {
    fn hear(&self, connection: &Connection, event: &Message);
    fn closed(&self);
}

type Then = Box<dyn FnOnce(Reply) + Send>;

#[derive(Default)]
struct Calls {
    last: u64,
    closed: bool,
    waiting: HashMap<u64, (String, Then)>,
}

#[derive(Clone)]
pub(super) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
}

impl Connection {
    pub fn new(
        sink: impl Sink<String> + Send + 'static,
        stream: impl Stream<Item = String> + Send + 'static,
        listener: Arc<dyn Listener>,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let connection = Self { outgoing, calls: Arc::default() };
        let reader = connection.clone();
        tokio::spawn(async move {
            let write = async {
                let mut sink = std::pin::pin!(sink);
                let _ = sink.send_all(&mut futures::stream::poll_fn(|task| queue.poll_recv(task)).map(Ok)).await;
            };
            let read = stream.for_each(|text| {
                reader.receive(&text, &*listener);
                async {}
            });
            tokio::select! { () = write => {}, () = read => {} }
            let unanswered = std::mem::replace(&mut *lock(&reader.calls), Calls { closed: true, ..Calls::default() });
            drop(unanswered);
            listener.closed();
        });
        connection
    }

    /// Sends a command now. The reply may be awaited later, or never.
    pub fn call(&self, session: &str, method: &str, params: Value) -> impl Future<Output = Reply> + use<> {
        let (sender, reply) = oneshot::channel();
        self.call_then(session, method, params, |reply| drop(sender.send(reply)));
        async { reply.await.unwrap_or(Err(Error::Closed)) }
    }

    /// Sends a command, and hands on its reply before any later event is heard.
    pub fn call_then(&self, session: &str, method: &str, params: Value, then: impl FnOnce(Reply) + Send + 'static) {
        let mut calls = lock(&self.calls);
        if !calls.closed {
            calls.last += 1;
            let id = calls.last;
            // Never the parameters, which hold what is typed.
            tracing::trace!(id, "send {method}");
            calls.waiting.insert(id, (session.to_owned(), Box::new(then)));
            let mut command = json!({ "id": id, "method": method });
            command["params"] = params;
            if session != BROWSER {
                command["sessionId"] = session.into();
            }
            let _ = self.outgoing.send(command.to_string());
        }
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&self, session: &str, method: &str, params: Value) {
        drop(self.call(session, method, params));
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.calls).closed
    }

    fn receive(&self, text: &str, listener: &dyn Listener) {
        let parsed = serde_json::from_str::<Message>(text).or_else(|_| serde_json::from_str(&well_formed(text)));
        let Ok(message) = parsed else { return };
        if let Some(id) = message.id {
            tracing::trace!(id, "reply");
            let reply = match message.error {
                Some(Value::String(code)) => Err(Error::Refused(format!("{code}: {}", message.message))),
                Some(error) => Err(Error::Refused(error.text("message").to_owned())),
                None => Ok(message.result),
            };
            let waiting = lock(&self.calls).waiting.remove(&id);
            if let Some((_, then)) = waiting {
                then(reply);
            }
            return;
        }
        tracing::trace!("event {}", message.method);
        listener.hear(self, &message);
        if message.method == "Target.detachedFromTarget" {
            let gone = message.params.text("sessionId");
            let waiting: Vec<_> = lock(&self.calls).waiting.extract_if(|_, (session, _)| session == gone).collect();
            for (_, (_, then)) in waiting {
                then(Err(Error::Refused("the page closed".into())));
            }
        }
    }
}

/// Replaces lone surrogates, which JavaScript's strings may hold and Rust's may not.
fn well_formed(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("the pattern is valid")
    });
    ESCAPES.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned())
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads the fields of a message, taking a missing one as empty.
pub(super) trait Fields {
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = super::well_formed(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
