//! HTTP to the app.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{Method, RequestBuilder, Response, redirect::Policy};
use tokio::net::TcpStream;
use url::{Host, Url};

use crate::{plumbing::http, project::config::Config};

const CONNECT: Duration = Duration::from_secs(10);
/// Development servers compile on the first request.
const FIRST_ANSWER: Duration = Duration::from_secs(60);

pub(super) struct Client {
    config: Arc<Config>,
    /// For other machines, and for this one, which no proxy can reach.
    clients: [OnceLock<Result<reqwest::Client, String>>; 2],
}

impl Client {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, clients: Default::default() }
    }

    /// A request that gets past the app's front door as the browser's do.
    pub fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, String> {
        let (browser, local) = (&self.config.browser, is_local(&url));
        let client = self.clients[usize::from(local)].get_or_init(|| {
            // A redirect to a sign-in page must not pass for success, nor carry headers elsewhere.
            let builder = http::client().redirect(Policy::none()).connect_timeout(CONNECT);
            // An idle connection may be to a server that a reset has since restarted.
            let builder = builder.pool_max_idle_per_host(0).tls_danger_accept_invalid_certs(browser.accept_self_signed);
            if local { builder.no_proxy() } else { builder }.build().map_err(|error| cause(&error))
        });
        let is_app = url.origin() == self.config.base_url.origin();
        let mut request = client.as_ref()?.request(method, url);
        if is_app {
            if let Some(login) = &browser.basic_auth {
                request = request.basic_auth(&login.username, Some(&login.password));
            }
            request = browser.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        }
        Ok(request)
    }

    /// Whether `ready` answers with success, or else `base_url` with anything but a gateway's apology.
    pub async fn answers(&self, ready: Option<&str>) -> Result<(), String> {
        let url = self.config.url(ready.unwrap_or_default()).map_err(|error| error.to_string())?;
        if !url.scheme().starts_with("http") {
            return Ok(());
        }
        let label = label(&Method::GET, &url);
        let sent = self.request(Method::GET, url)?.timeout(FIRST_ANSWER).send().await;
        let status = sent.as_ref().map(Response::status).map_err(|error| format!("{label}: {}", cause(error)))?;
        let is_up = if ready.is_some() { status.is_success() } else { !(502..=504).contains(&status.as_u16()) };
        if is_up { Ok(()) } else { Err(format!("{label} answered {status}")) }
    }

    /// As [`Client::answers`], but cheap enough for every scenario.
    pub async fn listens(&self) -> Result<(), String> {
        let url = &self.config.base_url;
        let address = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0));
        match tokio::time::timeout(Duration::from_secs(1), TcpStream::connect(address)).await {
            Ok(Ok(_)) => Ok(()),
            // It may still be reachable through a proxy.
            _ => self.answers(None).await,
        }
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Without any user name and password in the URL.
pub(super) fn label(method: &Method, url: &Url) -> String {
    format!("{method} {}://{}", url.scheme(), &url[url::Position::BeforeHost..])
}

/// The innermost cause, which is the one that tells a person something.
pub(super) fn cause(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    if error.is_timeout() {
        "no answer in time".into()
    } else {
        chain.last().map(ToString::to_string).unwrap_or_default()
    }
}
