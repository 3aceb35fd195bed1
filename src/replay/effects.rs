//! Effects: the successful writes to the app that actions cause.

use std::{ops::Range, time::Instant};

use serde_json::Value;
use url::Url;

use super::{Entry, Take};
use crate::{
    config::Config,
    event::{Failure, FailureKind},
    page::{Act, Activity, Request, driver::RequestKind, relative_url},
};

/// Path segments of requests that report on the user, and change nothing that the user asked for.
const CHATTER: [&str; 12] = [
    "analytics",
    "telemetry",
    "beacon",
    "collect",
    "metrics",
    "heartbeat",
    "ping",
    "poll",
    "keepalive",
    "rum",
    "socket.io",
    "sentry",
];

fn json(text: Option<&String>) -> Value {
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// Whether a request tries to change something in the app.
pub(crate) fn is_write(request: &Request, config: &Config) -> bool {
    let Ok(url) = Url::parse(&request.url) else { return false };
    let site = |url: &Url| url.domain().map(|name| name.rsplit('.').take(2).map(String::from).collect::<Vec<_>>());
    let ours = url.host() == config.base_url.host()
        || site(&url).is_some() && site(&url) == site(&config.base_url)
        || config.origins.contains(&url.origin().ascii_serialization());
    let chatter = url.path().split('/').any(|segment| CHATTER.contains(&segment));
    let body = json(request.body.as_ref());
    let graphql_query =
        body["query"].as_str().is_some_and(|query| query.contains('{') && !query.trim_start().starts_with("mutation"));
    let changes = !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
    changes && matches!(request.kind, RequestKind::Document | RequestKind::Fetch) && ours && !chatter && !graphql_query
}

pub(super) fn succeeded(request: &Request) -> bool {
    let refused = json(request.response.as_ref())["errors"].as_array().is_some_and(|errors| !errors.is_empty());
    request.status.is_some_and(|status| status < 400) && !refused
}

/// `POST /orders/{#}/notes`: the same for the same write on another day.
pub(crate) fn signature(request: &Request, config: &Config) -> String {
    let path = Url::parse(&request.url)
        .map(|url| config.base_url.join(url.path()).map_or(url.to_string(), String::from))
        .unwrap_or_default();
    let path = config.secrets.redact(&relative_url(&path, &config.base_url));
    let is_id = |segment: &str| {
        segment.contains(|c: char| c.is_ascii_digit()) && !(segment.starts_with('v') && segment.len() < 4)
    };
    let segments: Vec<&str> = path.split('/').map(|segment| if is_id(segment) { "{#}" } else { segment }).collect();
    format!("{} {}", request.method, segments.join("/"))
}

fn writes<'a>(
    activity: &'a Activity,
    inputs: &'a Range<usize>,
    config: &'a Config,
) -> impl Iterator<Item = &'a Request> {
    activity.requests.iter().filter(move |request| inputs.contains(&request.input) && is_write(request, config))
}

/// Whether it is something that a person does to change the app, and not on the way to that.
pub(crate) fn can_write(act: &Act) -> bool {
    !matches!(
        act,
        Act::Fill { .. }
            | Act::Type { .. }
            | Act::Hover { .. }
            | Act::Open { .. }
            | Act::Go { .. }
            | Act::Scroll { .. }
            | Act::SwitchTab { .. }
            | Act::Remember { .. }
    )
}

impl Take<'_> {
    /// What has happened in each actor's browser.
    pub async fn activities(&self) -> Vec<Activity> {
        futures::future::join_all(self.actors.iter().map(|actor| actor.driver.activity())).await
    }

    /// For each action so far, the successful writes that it caused.
    pub async fn effects(&self) -> Vec<Vec<String>> {
        let config = &self.studio.config;
        let activities = self.activities().await;
        let caused = self.journal.iter().filter_map(|entry| {
            let Entry::Acted { action, actor, inputs } = entry else { return None };
            let writes = writes(&activities[*actor], inputs, config).filter(|request| succeeded(request));
            Some((can_write(&action.act), writes.map(|request| signature(request, config)).collect::<Vec<_>>()))
        });
        let caused: Vec<(bool, Vec<String>)> = caused.collect();
        // What is also sent unasked, or again and again, is a poll.
        let opening = activities
            .iter()
            .flat_map(|activity| writes(activity, &(0..2), config))
            .map(|request| signature(request, config));
        let unasked: Vec<String> =
            caused.iter().filter(|pair| !pair.0).flat_map(|pair| pair.1.clone()).chain(opening).collect();
        let effect = |sent: &Vec<String>, one: &String| {
            !unasked.contains(one) && sent.iter().filter(|other| *other == one).count() < 3
        };
        caused.iter().map(|(_, sent)| sent.iter().filter(|one| effect(sent, one)).cloned().collect()).collect()
    }

    /// The writes tried by the actions in the journal from `from` on, and whether each succeeded.
    pub async fn writes_since(&self, from: usize) -> Vec<(Request, bool)> {
        let mut found = Vec::new();
        for entry in &self.journal[from..] {
            if let Entry::Acted { action, actor, inputs } = entry
                && can_write(&action.act)
            {
                let activity = self.actors[*actor].driver.activity().await;
                found.extend(
                    writes(&activity, inputs, &self.studio.config).map(|request| (request.clone(), succeeded(request))),
                );
            }
        }
        found
    }

    pub(super) async fn await_write(&mut self, act: &Act, sends: &str, inputs: Range<usize>) -> Result<(), Failure> {
        let (deadline, config) = (Instant::now() + self.patience, self.studio.config.clone());
        loop {
            let activity = self.driver().activity().await;
            let tried: Vec<(String, &Request)> =
                writes(&activity, &inputs, &config).map(|request| (signature(request, &config), request)).collect();
            let same: Vec<&Request> = tried.iter().filter(|pair| pair.0 == sends).map(|pair| pair.1).collect();
            if same.iter().any(|request| succeeded(request)) {
                return Ok(());
            }
            let ended = |request: &Request| request.status.is_some() || request.error.is_some();
            // Another write stands in only if the recorded one was not tried, and none failed.
            if let Some((other, _)) =
                tried.first().filter(|_| same.is_empty() && tried.iter().all(|pair| succeeded(pair.1)))
            {
                self.note(format!("{act} now sends {other}, where it sent {sends}"));
                return Ok(());
            }
            let refused =
                !same.is_empty() && same.iter().all(|request| ended(request)) && self.actors[self.turn].rested;
            self.settle(crate::page::Patience::Full).await?;
            if refused || !self.wait(deadline).await {
                let result = |request: &Request| {
                    request
                        .error
                        .clone()
                        .or(request.status.map(|status| format!("answered {status}")))
                        .unwrap_or("had no answer".into())
                };
                let found: Vec<String> =
                    tried.iter().map(|(sent, request)| format!("{sent} {}", result(request))).collect();
                return Err(Failure {
                    looked_for: Some(format!("a successful write such as {sends}")),
                    found: if found.is_empty() { vec!["no write at all".into()] } else { found },
                    ..Failure::new(FailureKind::Effect, format!("{act} no longer writes to the app"))
                });
            }
        }
    }
}
