//! Reaches a browser that runs elsewhere, by its DevTools address or through a WebDriver session.

use std::{future::ready, sync::Arc, time::Duration};

use futures::{SinkExt, StreamExt};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::{Host, Url};

use super::{
    Name, Settings,
    connection::{Connection, Fields, Listener},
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
    let version = json(get(&below(address, "json/version"), |request| request).await?).await?;
    let advertised = Url::parse(version.text("webSocketDebuggerUrl")).ok().zip(Url::parse(address).ok());
    let (advertised, asked) = advertised.ok_or_else(|| Error::Answer("it is not a browser's debugging port".into()))?;
    socket(reachable(advertised, &asked).as_str(), listener).await
}

/// A browser in a container gives its address as it sees it, and without the token that we came with.
fn reachable(advertised: Url, asked: &Url) -> Url {
    let is_local = match advertised.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        _ => advertised.host_str() == Some("localhost"),
    };
    if !is_local && advertised.host() != asked.host() {
        return advertised;
    }
    let mut url = if is_local { asked.clone() } else { advertised.clone() };
    url.set_path(advertised.path());
    url.set_query(advertised.query().or(asked.query()));
    url
}

/// DevTools answers 500 to a `Host` that is a name, such as a container's, unless it is `localhost`.
async fn get(address: &str, shape: impl Fn(RequestBuilder) -> RequestBuilder) -> Result<Response, Error> {
    let request = || Ok::<_, Error>(shape(client(address)?.get(address)));
    let response = request()?.send().await?;
    if response.status() != reqwest::StatusCode::INTERNAL_SERVER_ERROR {
        return Ok(response);
    }
    Ok(request()?.header("host", "localhost").send().await?)
}

pub(super) async fn socket(address: &str, listener: Arc<dyn Listener>) -> Result<Connection, Error> {
    // Our HTTP client makes the handshake, as it has the TLS that `wss` needs.
    let upgrade = |request: RequestBuilder| {
        request
            .header("connection", "Upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key())
    };
    let response =
        get(&address.strip_prefix("ws").map_or(address.into(), |rest| format!("http{rest}")), upgrade).await?;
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
        let _ = ask(Method::DELETE, &self.session, |request| request.timeout(Duration::from_secs(10))).await;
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
        let mut wanted = settings.protocol().capabilities(settings);
        merge(&mut wanted, &settings.capabilities.clone().into());
        let sessions = below(url.as_str(), "session");
        let answer =
            ask(Method::POST, &sessions, |request| request.json(&json!({ "capabilities": { "alwaysMatch": wanted } })))
                .await?;
        let answer = &answer["value"];
        if answer.text("sessionId").is_empty() {
            return Err(Error::Answer(format!("it started no session: {}", answer.text("message"))));
        }
        let session = below(&sessions, answer.text("sessionId"));
        let loan = Loan { keep_alive: tokio::spawn(keep_alive(below(&session, "timeouts"))), session };
        let connected = join(&loan.session, &answer["capabilities"], settings.name, listener).await;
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

/// Adds to objects and lists, and replaces the rest.
fn merge(ours: &mut Value, theirs: &Value) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs.iter().for_each(|(key, value)| merge(ours.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(ours), Value::Array(theirs)) => ours.extend_from_slice(theirs),
        (ours, theirs) => *ours = theirs.clone(),
    }
}

/// Connects to the browser of a session.
async fn join(session: &str, granted: &Value, name: Name, listener: Arc<dyn Listener>) -> Result<Connection, Error> {
    let advertised = granted.text(if name == Name::Firefox { "webSocketUrl" } else { "se:cdp" });
    // A Grid may name a node that only it can reach, but it passes on what is sent to its own address.
    if let Some(path) = ["se/cdp", "se/bidi"].into_iter().find(|path| advertised.ends_with(path))
        && let Ok(connection) = socket(&below(session, path), listener.clone()).await
    {
        return Ok(connection);
    }
    match (advertised, granted["goog:chromeOptions"].text("debuggerAddress")) {
        ("", "") => Err(Error::Answer("its session has no DevTools or BiDi address".into())),
        ("", address) => devtools(&format!("http://{address}"), listener).await,
        (address, _) => socket(address, listener).await,
    }
}

/// A Grid ends a session that sends no WebDriver command for a while.
async fn keep_alive(url: String) {
    loop {
        tokio::time::sleep(Duration::from_secs(30)).await;
        let _ = ask(Method::GET, &url, |request| request).await;
    }
}

/// Patient, as a Grid queues a session until it has a free browser.
fn client(address: &str) -> reqwest::Result<reqwest::Client> {
    let client = crate::plumbing::http::client().http1_only().timeout(Duration::from_secs(300));
    // A proxy carries a WebSocket only in the tunnel that it makes for TLS.
    if address.starts_with("https") { client } else { client.no_proxy() }.build()
}

async fn ask(method: Method, url: &str, shape: impl FnOnce(RequestBuilder) -> RequestBuilder) -> Result<Value, Error> {
    json(shape(client(url)?.request(method, url)).send().await?).await
}

async fn json(response: Response) -> Result<Value, Error> {
    let status = response.status();
    response.json().await.map_err(|_| Error::Answer(format!("it answered {status}, and not in JSON")))
}

fn below(address: &str, path: &str) -> String {
    let (base, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    format!("{}/{path}{query}", base.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_address_is_replaced_and_a_token_stays_with_its_host() {
        let cases = [
            ("ws://localhost/devtools/browser/1", "http://chrome:9222/devtools/browser/1?token=t"),
            ("ws://0.0.0.0:3000", "http://chrome:9222/?token=t"),
            ("wss://chrome/b", "wss://chrome/b?token=t"),
            ("wss://elsewhere/b", "wss://elsewhere/b"),
        ];
        let asked = "http://chrome:9222?token=t".parse().unwrap();
        for (advertised, used) in cases {
            assert_eq!(reachable(advertised.parse().unwrap(), &asked).as_str(), used);
        }
    }

    #[test]
    fn a_users_capabilities_join_ours() {
        let mut ours = json!({ "browserName": "chrome", "options": { "args": ["a"] } });
        merge(&mut ours, &json!({ "browserName": "edge", "options": { "args": ["b"] }, "cloud": { "os": "x" } }));
        assert_eq!(ours, json!({ "browserName": "edge", "options": { "args": ["a", "b"] }, "cloud": { "os": "x" } }));
    }
}
