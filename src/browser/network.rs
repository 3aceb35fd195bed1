//! Logs requests, adds the app's headers, and keeps the page within its origins.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use tokio::time::Instant;
use url::Url;

use super::{
    Settings,
    context::Context,
    state::{State, TO_LOAD},
};
use crate::page::{Activity, Request, driver::RequestKind};

pub(super) const LARGEST_RESPONSE: usize = 4 << 20;

/// With lower-case names.
pub(super) type Headers = IndexMap<String, String>;

#[derive(Default)]
pub(super) struct Traffic {
    open: HashMap<String, Open>,
    finished: usize,
    /// How many bodies have been asked for and not yet given.
    pub fetching: usize,
}

struct Open {
    tab: String,
    entry: Entry,
    /// For a script or a style sheet, until when it is waited for.
    awaited: Option<Instant>,
}

enum Entry {
    Logged(usize),
    /// Logged only if it fails.
    Held(Box<Request>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Body {
    Request,
    Response,
}

impl Traffic {
    /// Stops waiting for what a tab's last document was loading.
    pub fn abandon(&mut self, tab: &str) {
        self.open.retain(|_, open| open.tab != tab || matches!(open.entry, Entry::Logged(_)));
    }

    /// Whether a request is under way that could outlive its page.
    pub fn is_sending(&self, activity: &Activity) -> bool {
        let sends = |request: &Request| request.method != "GET" || request.kind == RequestKind::Beacon;
        self.open.values().any(|open| matches!(open.entry, Entry::Logged(index) if sends(&activity.requests[index])))
    }

    /// Until when the code that a tab is loading is waited for.
    pub fn loading_code(&self, tab: &str) -> Option<Instant> {
        self.open.values().filter(|open| open.tab == tab).filter_map(|open| open.awaited).max()
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.open.contains_key(id)
    }

    /// Makes settling wait for a request's end.
    pub fn await_end(&mut self, id: &str, until: Instant) {
        self.open.entry(id.into()).and_modify(|open| open.awaited = Some(until));
    }
}

impl State {
    /// Returns its place in the log, if it has one. `code` is a script or a style sheet.
    pub fn begin_request(&mut self, id: &str, tab: String, request: Request, code: bool) -> Option<usize> {
        let request = Request { input: self.activity.inputs, ..request };
        let index = (request.kind != RequestKind::Other).then_some(self.activity.requests.len());
        let entry = match index {
            Some(index) => {
                self.activity.requests.push(request);
                Entry::Logged(index)
            }
            None => Entry::Held(Box::new(request)),
        };
        self.traffic.open.insert(id.into(), Open { tab, entry, awaited: code.then(|| Instant::now() + TO_LOAD) });
        index
    }

    pub fn open_request(&mut self, id: &str) -> Option<&mut Request> {
        match &mut self.traffic.open.get_mut(id)?.entry {
            Entry::Logged(index) => self.activity.requests.get_mut(*index),
            Entry::Held(request) => Some(request),
        }
    }

    pub fn answer_request(&mut self, id: &str, status: Option<u16>, media_type: &str) {
        if let Some(request) = self.open_request(id) {
            request.status = status;
            request.response_type = Some(media_type.to_owned()).filter(|kind| !kind.is_empty());
        }
    }

    /// Keeps the answer for a document, if it is a tab's own.
    pub fn answer_document(&mut self, frame: &str, loader: &str, status: Option<u16>, headers: Headers) {
        if let Some((tab, status)) = self.tab_mut(frame).zip(status) {
            let current = tab.loader.clone();
            tab.responses.retain(|loader, _| *loader == current);
            tab.responses.insert(loader.into(), (status, headers));
        }
    }

    /// Returns its place in the log, if it has one.
    pub fn end_request(&mut self, id: &str) -> Option<usize> {
        let index = match self.traffic.open.remove(id)?.entry {
            Entry::Logged(index) => index,
            Entry::Held(request) if request.error.is_some() || request.status >= Some(400) => {
                self.activity.requests.push(*request);
                self.activity.requests.len() - 1
            }
            Entry::Held(_) => return None,
        };
        self.traffic.finished += 1;
        self.activity.requests[index].finished = Some(self.traffic.finished);
        self.stirred = true;
        Some(index)
    }

    pub fn fail_request(&mut self, id: &str, error: &str, cancelled: bool) {
        // An answer with no body, or one that nobody reads, ends as cancelled.
        let failed =
            |request: &&mut Request| !cancelled || (request.status.is_none() && request.kind != RequestKind::Other);
        if let Some(request) = self.open_request(id).filter(failed) {
            (request.status, request.error) = (None, Some(error.into()));
        }
        self.end_request(id);
    }
}

pub(super) fn keeps_response(context: &Context, request: &Request) -> bool {
    // Many servers answer 200 even when they refuse, so only the body tells.
    let may_refuse = request.kind == RequestKind::Fetch && request.method != "GET";
    let kept = may_refuse || context.opening.get().is_some_and(|opening| opening.keep_responses);
    kept && matches!(request.kind, RequestKind::Document | RequestKind::Fetch)
}

/// Puts a body in the log when it comes.
pub(super) fn keep_body(
    context: &Context,
    state: &mut State,
    index: usize,
    which: Body,
    body: impl Future<Output = Option<String>> + Send + 'static,
) {
    let context = context.this.clone();
    state.traffic.fetching += 1;
    tokio::spawn(async move {
        let body = body.await;
        let Some(context) = context.upgrade() else { return };
        context.update(|state| {
            state.traffic.fetching -= 1;
            let request = &mut state.activity.requests[index];
            let kept = if which == Body::Response { &mut request.response } else { &mut request.body };
            *kept = body.or(kept.take());
        });
    });
}

/// Whether a frame may not go to this document. If so, that is noted.
pub(super) fn blocks(context: &Context, state: &mut State, frame: &str, url: &str) -> bool {
    let origins = context.opening.get().map_or(&[][..], |opening| &opening.origins);
    let blocked = state.tab_mut(frame).is_some() && Url::parse(url).is_ok_and(|url| !allows(origins, &url));
    state.activity.blocked.extend(blocked.then(|| url.to_owned()));
    blocked
}

impl Settings {
    pub(super) fn app_headers(&self) -> Headers {
        let basic = self.basic_auth.iter().map(|auth| {
            let pair = BASE64_STANDARD.encode(format!("{}:{}", auth.username, auth.password));
            ("authorization".to_owned(), format!("Basic {pair}"))
        });
        basic.chain(self.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone()))).collect()
    }

    /// What to add to a request for this URL.
    pub(super) fn headers_for(&self, url: &str) -> Headers {
        let url = Url::parse(&url.strip_prefix("ws").map_or(url.to_owned(), |rest| format!("http{rest}")));
        let for_app = url.ok().zip(self.app_origin.as_ref()).is_some_and(|(url, app)| url.origin() == app.origin());
        if for_app { self.app_headers() } else { Headers::new() }
    }
}

/// A request's own headers with `added`, if there are any to add.
pub(super) fn merged(own: Headers, added: Headers) -> Option<Headers> {
    // The app's own token must get through.
    let (token, own): (Headers, Headers) = own.into_iter().partition(|(name, _)| name == "authorization");
    (!added.is_empty()).then(|| own.into_iter().chain(added).chain(token).collect())
}

fn allows(origins: &[String], url: &Url) -> bool {
    let same = |origin: &String| Url::parse(origin).is_ok_and(|origin| origin.origin() == url.origin());
    origins.is_empty() || origins.iter().any(same)
}

pub(super) fn status(response: &serde_json::Value) -> Option<u16> {
    response["status"].as_u64()?.try_into().ok()
}

pub(super) fn decode(base64: &str) -> String {
    String::from_utf8_lossy(&BASE64_STANDARD.decode(base64).unwrap_or_default()).into_owned()
}
