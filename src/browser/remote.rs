//! Reaches a browser that runs elsewhere, by its DevTools address or through a WebDriver session.

use std::{future::ready, sync::Arc, time::Duration};

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use super::{
    Settings,
    cdp::{Connection, Fields, Listener},
    launch,
};
use crate::page::DriverError;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{}", root_cause(.0))]
    Http(#[from] reqwest::Error),
    #[error("{0}")]
    Answer(String),
}

/// The last cause says what went wrong, and unlike the first does not repeat the URL.
fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// Names only the host, as the rest of such a URL often holds a token.
fn fault(key: &str, url: &Url, error: &Error) -> DriverError {
    let host = url.origin().ascii_serialization();
    DriverError::Launch(format!(
        "could not get a browser from {host}: {error}. Check browser.{key}, and that it is running"
    ))
}

pub(super) async fn attach(url: &Url, listener: Arc<dyn Listener>) -> Result<Connection, DriverError> {
    devtools(url.as_str(), listener).await.map_err(|error| fault("cdp_url", url, &error))
}

async fn devtools(address: &str, listener: Arc<dyn Listener>) -> Result<Connection, Error> {
    if !address.starts_with("http") {
        return socket(address, listener).await;
    }
    let version = ask(|client| client.get(below(address, "json/version"))).await?;
    match version.text("webSocketDebuggerUrl") {
        "" => Err(Error::Answer("it is not a browser's debugging port".into())),
        address => socket(address, listener).await,
    }
}

pub(super) async fn socket(address: &str, listener: Arc<dyn Listener>) -> Result<Connection, Error> {
    // Our HTTP client makes the handshake, as it has the TLS that `wss` needs.
    let response = client()?
        .get(address.replacen("ws", "http", 1))
        .header("connection", "Upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", generate_key())
        .send()
        .await?;
    if response.status() != reqwest::StatusCode::SWITCHING_PROTOCOLS {
        return Err(Error::Answer(format!("it answered {} in place of opening a WebSocket", response.status())));
    }
    let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let socket = WebSocketStream::from_raw_socket(response.upgrade().await?, Role::Client, Some(unlimited)).await;
    let (sink, stream) = socket.split();
    let sink = sink.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))));
    let stream = stream.take_while(|message| ready(message.is_ok()));
    let stream = stream.filter_map(|message| ready(message.and_then(Message::into_text).ok()));
    Ok(Connection::new(sink, stream.map(|text| text.to_string()), listener))
}

/// A browser on loan from a WebDriver server.
pub(super) struct Loan {
    session: String,
    keep_alive: tokio::task::JoinHandle<()>,
}

impl Loan {
    pub async fn end(self) {
        let _ = ask(|client| client.delete(&self.session).timeout(Duration::from_secs(10))).await;
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.keep_alive.abort();
    }
}

pub(super) async fn borrow(
    url: &Url,
    settings: &Settings,
    listener: Arc<dyn Listener>,
) -> Result<(Connection, Loan), DriverError> {
    let borrowed = async {
        let mut options = json!({ "args": launch::arguments(settings) });
        if let Some(path) = &settings.path {
            options["binary"] = json!(path);
        }
        // The server must leave native dialogs for the scenario to answer.
        let wanted =
            json!({ "browserName": "chrome", "unhandledPromptBehavior": "ignore", "goog:chromeOptions": options });
        let sessions = below(url.as_str(), "session");
        let answer =
            ask(|client| client.post(&sessions).json(&json!({ "capabilities": { "alwaysMatch": wanted } }))).await?;
        let answer = &answer["value"];
        if answer.text("sessionId").is_empty() {
            return Err(Error::Answer(format!("it started no session: {}", answer.text("message"))));
        }
        let session = below(&sessions, answer.text("sessionId"));
        let loan = Loan { keep_alive: tokio::spawn(keep_alive(below(&session, "timeouts"))), session };
        let granted = &answer["capabilities"];
        let connected = match (granted.text("se:cdp"), granted["goog:chromeOptions"].text("debuggerAddress")) {
            ("", "") => Err(Error::Answer("its session has no DevTools address".into())),
            ("", address) => devtools(&format!("http://{address}"), listener).await,
            (address, _) => socket(address, listener).await,
        };
        match connected {
            Ok(connection) => Ok((connection, loan)),
            Err(error) => {
                loan.end().await;
                Err(error)
            }
        }
    };
    borrowed.await.map_err(|error| fault("webdriver_url", url, &error))
}

/// A Grid ends a session that sends no WebDriver command for a while.
async fn keep_alive(url: String) {
    loop {
        tokio::time::sleep(Duration::from_secs(30)).await;
        let _ = ask(|client| client.get(&url)).await;
    }
}

/// Patient, as a Grid queues a session until it has a free browser.
fn client() -> reqwest::Result<reqwest::Client> {
    crate::plumbing::http::client().no_proxy().http1_only().timeout(Duration::from_secs(300)).build()
}

async fn ask(request: impl FnOnce(reqwest::Client) -> reqwest::RequestBuilder) -> Result<Value, Error> {
    let response = request(client()?).send().await?;
    let status = response.status();
    response.json().await.map_err(|_| Error::Answer(format!("it answered {status}, and not in JSON")))
}

fn below(address: &str, path: &str) -> String {
    let (base, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    format!("{}/{path}{query}", base.trim_end_matches('/'))
}
