//! Sends a request to a service: keys, retries and error messages.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode, redirect};
use serde_json::Value;

use super::{Api, Flaw};
use crate::decide::Error;
use crate::decide::error::causes;
use crate::decide::settings::Service;

/// A service that asks for a longer wait has failed, as far as a test run goes.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How much of a service's own words a message repeats.
const QUOTED_CHARS: usize = 300;

enum Key {
    None,
    /// The variable that should hold it. This is no error until the service is needed.
    Missing(String),
    Given(String),
}

pub(super) struct Transport {
    api: &'static Api,
    client: reqwest::Client,
    url: String,
    key: Key,
    retries: u8,
}

/// One try that failed.
struct Failure {
    cause: String,
    transient: bool,
    wait: Option<Duration>,
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self { transient: !error.is_builder(), cause: causes(&error), wait: None }
    }
}

impl Transport {
    /// The error names a setting and its fault, and never repeats the value: it may be a key.
    pub(super) fn new(
        api: &'static Api,
        settings: &Service,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, (&'static str, &'static str)> {
        if let Some(url) = &settings.url {
            if !matches!(url.scheme(), "http" | "https") {
                return Err(("url", "must start with http:// or https://"));
            }
            if !url.username().is_empty() || url.password().is_some() || url.query().or(url.fragment()).is_some() {
                return Err((
                    "url",
                    "must have no user, password, query or fragment; a key goes in the variable that `key_env` names",
                ));
            }
        }
        // The maker's key is not sent to any other address unless the user says so.
        let variable = settings.key_env.as_deref().or(settings.url.is_none().then_some(api.key_env));
        let key = match variable {
            None => Key::None,
            Some(name) if name.is_empty() || !name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_')) => {
                return Err((
                    "key_env",
                    "must be the name of an environment variable, in capitals, and not the key itself",
                ));
            }
            Some(name) => match env(name).as_deref().map(str::trim) {
                None | Some("") => Key::Missing(name.to_owned()),
                Some(key) => Key::Given(key.to_owned()),
            },
        };
        let client = crate::plumbing::http::client()
            .timeout(Duration::from_secs(settings.timeout.map_or(60, NonZeroU64::get)))
            // A redirect would take the page, and perhaps the key, to a host that nobody configured.
            .redirect(redirect::Policy::none())
            .build()
            .map_err(|_| ("url", "cannot be called, because no HTTP client could be made"))?;
        let base = settings.url.as_ref().map_or(api.url, |url| url.as_str()).trim_end_matches('/');
        Ok(Self { api, client, url: endpoint(base, api.path), key, retries: settings.retries.unwrap_or(2) })
    }

    pub(super) async fn post(&self, service: &str, body: &Value) -> Result<Value, Error> {
        if let Key::Missing(variable) = &self.key {
            return Err(Error::Key { service: service.to_owned(), variable: variable.clone() });
        }
        let mut retried = 0;
        loop {
            let failure = match self.try_once(body).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let wait = failure.wait.unwrap_or_else(|| backoff(retried));
            if !failure.transient || retried == self.retries || wait > LONGEST_WAIT {
                return Err(Error::Service { service: service.to_owned(), cause: self.quote(&failure.cause) });
            }
            tokio::time::sleep(wait).await;
            retried += 1;
        }
    }

    async fn try_once(&self, body: &Value) -> Result<Value, Failure> {
        let mut request = self.client.post(&self.url).json(body);
        for (name, value) in self.api.headers {
            request = request.header(*name, *value);
        }
        if let Key::Given(key) = &self.key {
            let (name, prefix) = self.api.key_header;
            request = request.header(name, format!("{prefix}{key}"));
        }
        let response = request.send().await?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let answer = serde_json::from_slice(&response.bytes().await?).map_err(|_| Failure {
            cause: format!("{} did not answer in JSON; check `url` and `kind`", self.url),
            transient: false,
            wait: None,
        })?;
        (self.api.flaw)(body, &answer)
            .map_or(Ok(answer), |Flaw { cause, transient }| Err(Failure { cause, transient, wait: None }))
    }

    async fn refusal(&self, response: Response) -> Failure {
        let (status, headers) = (response.status(), response.headers());
        let transient = match header(headers, "x-should-retry") {
            Some(advice) => advice == "true",
            None => status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429),
        };
        let wait = retry_after(headers, Timestamp::now());
        let mut cause = format!("{} answered {}", self.url, status.as_u16());
        if let Some(id) =
            ["x-typesafe-request-id", "request-id", "x-request-id"].iter().find_map(|name| header(headers, name))
        {
            cause += &format!(" to request {id}");
        }
        let body: Value = response.json().await.unwrap_or_default();
        // Services repeat part of a key that they refuse, so their words are left out.
        if status == StatusCode::UNAUTHORIZED {
            cause += ": it wants a valid key, in the variable that `key_env` names";
        } else if let Some(message) = message(&body) {
            cause += &format!(": {message}");
        }
        Failure { cause, transient, wait: wait.or_else(|| retry_delay(&body)) }
    }

    /// A service's words made fit to show: short, on one line, and without the key.
    pub(super) fn quote(&self, text: &str) -> String {
        let text = match &self.key {
            Key::Given(key) => text.replace(key, "[key]"),
            Key::None | Key::Missing(_) => text.to_owned(),
        };
        text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(QUOTED_CHARS).collect()
    }
}

/// Joins an address and a path, whether or not the user wrote the start of the path, or all of it.
fn endpoint(base: &str, path: &str) -> String {
    let written =
        path.match_indices('/').map(|(end, _)| end).chain([path.len()]).rfind(|&end| base.ends_with(&path[..end]));
    format!("{base}{}", &path[written.unwrap_or(0)..])
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let date = || jiff::fmt::rfc2822::parse(header(headers, "retry-after")?).ok();
    let seconds = (number("retry-after-ms").map(|ms| ms / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(|| date().map(|date| date.timestamp().duration_since(now).as_secs_f64()))?;
    Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
}

/// Gemini gives the wait in its error, which may be the only item of a list.
fn retry_delay(body: &Value) -> Option<Duration> {
    let details = body.get(0).unwrap_or(body)["error"]["details"].as_array()?;
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// From half a second up to eight, less up to a quarter so that parallel scenarios drift apart.
fn backoff(retried: u8) -> Duration {
    let jitter = (RandomState::new().hash_one(()) % 250) as f64 / 1000.0;
    Duration::from_millis(500 << retried.min(4)).mul_f64(1.0 - jitter)
}

/// Finds the sentence in any of the services' shapes of error.
fn message(body: &Value) -> Option<&str> {
    match body {
        Value::String(text) => Some(text),
        Value::Array(items) => items.iter().find_map(message),
        Value::Object(fields) => {
            ["error", "detail", "message", "msg", "error_type"].iter().find_map(|name| message(fields.get(*name)?))
        }
        _ => None,
    }
}
