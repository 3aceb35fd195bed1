//! Lends one context to another DevTools client, such as Playwright, through a loopback WebSocket.
//!
//! The client gets a browser session of its own on our connection. It is shown only that context, as
//! if it were the browser's default one.

use std::{
    collections::HashSet,
    io,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::ws::{self, WebSocket, WebSocketUpgrade},
    routing::get,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chromiumoxide_cdp::cdp::browser_protocol::target::AttachToBrowserTargetParams;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc, task::JoinHandle};

use super::{
    command::{post, request},
    emulation,
    lifecycle::detach,
};
use crate::browser::{
    connection::{BROWSER, Error, Fields, Message, Reply, lock},
    context::Context,
};
use crate::page::{DriverError, driver::DevTools};

/// The clients of one address, or `None` once it has closed.
type Guests = Arc<Mutex<Option<Vec<Arc<Guest>>>>>;

/// Keeps an address open.
struct Door {
    server: JoinHandle<io::Result<()>>,
    guests: Guests,
}

impl Drop for Door {
    fn drop(&mut self) {
        self.server.abort();
        // Here and not in a task, so that they are detached before our next command.
        lock(&self.guests).take().iter().flatten().for_each(|guest| guest.leave());
    }
}

pub(super) async fn lend(context: Arc<Context>) -> Result<DevTools, DriverError> {
    let failed = |error: io::Error| DriverError::Failed(format!("could not open a DevTools address: {error}"));
    let target = context.tab()?.id;
    let listener = TcpListener::bind("127.0.0.1:0").await.map_err(failed)?;
    let path = secret_path().map_err(failed)?;
    let url = format!("ws://{}{path}", listener.local_addr().map_err(failed)?);
    context.update(|state| state.traces.guest = true);
    let guests: Guests = Arc::new(Mutex::new(Some(Vec::new())));
    let listed = guests.clone();
    let accept = async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(|socket| serve(context, listed, socket));
    let server = tokio::spawn(axum::serve(listener, Router::new().route(&path, get(accept))).into_future());
    Ok(DevTools { url, target, _open: Box::new(Door { server, guests }) })
}

fn secret_path() -> io::Result<String> {
    let mut bytes = [0; 24];
    crate::plumbing::http::cryptography().secure_random.fill(&mut bytes).map_err(|_| io::Error::other("no entropy"))?;
    Ok(format!("/devtools/browser/{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

async fn serve(context: Arc<Context>, guests: Guests, mut socket: WebSocket) {
    let Ok(attached) = request(&context.connection, BROWSER, AttachToBrowserTargetParams {}).await else {
        return;
    };
    let root = String::from(attached.session_id);
    let (outgoing, mut queue) = mpsc::unbounded_channel();
    let known = Known { sessions: HashSet::from([root.clone()]), targets: HashSet::new(), outgoing: Some(outgoing) };
    let guest = Arc::new(Guest { context, root, known: Mutex::new(known) });
    guest.context.update(|state| state.guests += 1);
    guest.context.contexts.upgrade().inspect(|contexts| contexts.admit(&guest));
    if lock(&guests).as_mut().map(|guests| guests.push(guest.clone())).is_some() {
        loop {
            tokio::select! {
                text = queue.recv() => match text {
                    Some(text) => drop(socket.send(ws::Message::text(text)).await),
                    None => break,
                },
                message = socket.recv() => match message {
                    Some(Ok(ws::Message::Text(text))) => guest.command(serde_json::from_str(&text).unwrap_or_default()),
                    Some(Ok(_)) => {}
                    _ => break,
                },
            }
        }
    }
    guest.leave();
}

/// One connected client.
pub(in crate::browser) struct Guest {
    context: Arc<Context>,
    /// What stands for the browser to it.
    root: String,
    known: Mutex<Known>,
}

struct Known {
    sessions: HashSet<String>,
    targets: HashSet<String>,
    /// `None` once it has left.
    outgoing: Option<mpsc::UnboundedSender<String>>,
}

/// What becomes of a client's command.
enum Treatment {
    Forward,
    /// It is told that all went well, and nothing is done.
    Skip,
    Refuse,
}

impl Guest {
    pub(super) fn owns(&self, event: &Message) -> bool {
        lock(&self.known).sessions.contains(&event.session)
    }

    pub(super) fn hear(&self, event: &Message) {
        let (params, session) = (&event.params, event.params.text("sessionId"));
        let mut known = lock(&self.known);
        match event.method.as_str() {
            "Target.attachedToTarget" => {
                let target = &params["targetInfo"];
                if target.text("type") != "browser" && target.text("browserContextId") != self.context.id {
                    return detach(&self.context.connection, &event.session, session);
                }
                known.sessions.insert(session.into());
                known.targets.insert(target.text("targetId").into());
            }
            "Target.detachedFromTarget" if !known.sessions.remove(session) => return,
            _ => {}
        }
        drop(known);
        self.tell(&event.session, json!({ "method": event.method, "params": params }));
    }

    fn command(self: &Arc<Self>, mut command: Value) {
        let mut params = command.get_mut("params").map(Value::take).filter(Value::is_object).unwrap_or(json!({}));
        let session = command["sessionId"].as_str().unwrap_or(&self.root).to_owned();
        let (method, id) = (command.text("method"), command["id"].clone());
        match self.treat(&session, method, &mut params) {
            Treatment::Skip => self.reply(&session, &id, Ok(json!({}))),
            Treatment::Refuse => {
                let reason = format!("retake does not allow {method}, as it reaches beyond this scenario's pages");
                self.reply(&session, &id, Err(Error::Refused(reason)));
            }
            Treatment::Forward => {
                let (guest, asker) = (self.clone(), session.clone());
                self.context
                    .connection
                    .call_then(&session, method, params, move |reply| guest.reply(&asker, &id, reply));
            }
        }
    }

    fn treat(&self, session: &str, method: &str, params: &mut Value) -> Treatment {
        let known = lock(&self.known);
        let own_target = params["targetId"].as_str().is_none_or(|target| known.targets.contains(target));
        if !known.sessions.contains(session) || !own_target {
            return Treatment::Refuse;
        }
        match method.split_once('.').unwrap_or_default() {
            // Downloads stay ours, and the page keeps its looks.
            ("Browser" | "Page", "setDownloadBehavior") | ("Page", "setFontFamilies") => return Treatment::Skip,
            // Other scenarios' new tabs must not wait for it.
            ("Target", "setAutoAttach") if session == self.root => params["waitForDebuggerOnStart"] = json!(false),
            ("Target", "createTarget")
            | ("Storage", "getCookies" | "setCookies" | "clearCookies")
            | ("Browser", "grantPermissions" | "setPermission" | "resetPermissions") => {
                params["browserContextId"] = json!(self.context.id);
            }
            ("Target", "setAutoAttach" | "getTargetInfo" | "activateTarget" | "closeTarget")
            | ("Target", "attachToTarget" | "attachToBrowserTarget" | "detachFromTarget")
            | ("Browser", "getVersion" | "getWindowForTarget" | "getWindowBounds" | "setWindowBounds") => {}
            ("Target" | "Browser", _) => return Treatment::Refuse,
            _ if session == self.root => return Treatment::Refuse,
            _ => {}
        }
        Treatment::Forward
    }

    fn reply(&self, session: &str, id: &Value, reply: Reply) {
        let message = match reply {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(error) => json!({ "id": id, "error": { "code": -32000, "message": error.to_string() } }),
        };
        self.tell(session, message);
    }

    fn tell(&self, session: &str, mut message: Value) {
        if session != self.root {
            message["sessionId"] = json!(session);
        }
        lock(&self.known).outgoing.as_ref().map(|outgoing| outgoing.send(message.to_string()));
    }

    /// Detaches it, which ends all that it intercepts.
    fn leave(&self) {
        if lock(&self.known).outgoing.take().is_none() {
            return;
        }
        let Context { connection, protocol, settings, .. } = &*self.context;
        detach(connection, BROWSER, &self.root);
        self.context.update(|state| {
            state.guests -= 1;
            state.guests_alert.take().inspect(|alert| drop(protocol.close_dialog(&self.context, alert, true)));
            // A session that ends turns off some emulation, whoever turned it on.
            for session in state.sessions.keys() {
                let commands = emulation::commands(settings, state.tabs.iter().any(|tab| tab.session == *session));
                commands.into_iter().for_each(|(command, _)| post(connection, session, command));
            }
        });
    }
}
