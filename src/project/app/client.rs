//! HTTP to the app.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{Method, RequestBuilder, redirect::Policy};
use tokio::net::TcpStream;
use url::{Host, Url};

use super::Fault;
use crate::{plumbing::http, project::config::Config};

const CONNECT: Duration = Duration::from_secs(10);
/// Development servers compile on the first request.
const FIRST_ANSWER: Duration = Duration::from_secs(60);

pub(super) struct Client {
    config: Arc<Config>,
    /// For other machines, and for this one, which no proxy can reach.
    clients: [OnceLock<reqwest::Client>; 2],
}

impl Client {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, clients: Default::default() }
    }

    /// A request that gets past the app's front door as the browser's do.
    pub fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, Fault> {
        let browser = &self.config.browser;
        let is_app = url.origin() == self.config.base_url.origin();
        let mut request = self.client(is_local(&url))?.request(method, url);
        if is_app {
            if let Some(login) = &browser.basic_auth {
                request = request.basic_auth(&login.username, Some(&login.password));
            }
            request = browser.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        }
        Ok(request)
    }

    fn client(&self, is_local: bool) -> Result<&reqwest::Client, Fault> {
        let kept = &self.clients[usize::from(is_local)];
        if let Some(client) = kept.get() {
            return Ok(client);
        }
        // A redirect to a sign-in page must not pass for success, nor carry headers elsewhere.
        let builder = http::client().redirect(Policy::none()).connect_timeout(CONNECT);
        // An idle connection may be to a server that a reset has since restarted.
        let builder =
            builder.pool_max_idle_per_host(0).tls_danger_accept_invalid_certs(self.config.browser.accept_self_signed);
        let client = if is_local { builder.no_proxy() } else { builder }.build()?;
        Ok(kept.get_or_init(|| client))
    }

    /// Whether `ready` answers with success, or else `base_url` with anything but a gateway's apology.
    pub async fn answers(&self, ready: Option<&str>) -> Result<(), Fault> {
        let url = self.config.url(ready.unwrap_or_default())?;
        if !url.scheme().starts_with("http") {
            return Ok(());
        }
        let label = label(&Method::GET, &url);
        let sent = self.request(Method::GET, url)?.timeout(FIRST_ANSWER).send().await;
        let status = sent.map_err(|error| Fault::from(error).at(&label))?.status();
        let is_up = if ready.is_some() { status.is_success() } else { !(502..=504).contains(&status.as_u16()) };
        if is_up { Ok(()) } else { Err(Fault::Unwell { label, status }) }
    }

    /// As [`Client::answers`], but cheap enough for every scenario.
    pub async fn listens(&self) -> Result<(), Fault> {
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
