//! Logs requests, adds the app's headers, and keeps the page within its origins.

use std::{collections::HashMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::{
    cdp::Fields,
    context::Context,
    state::{State, TO_LOAD},
};
use crate::page::{Activity, Request, driver::RequestKind};

const LARGEST_RESPONSE: usize = 4 << 20;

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
}

impl State {
    fn open_request(&mut self, id: &str) -> Option<&mut Request> {
        match &mut self.traffic.open.get_mut(id)?.entry {
            Entry::Logged(index) => self.activity.requests.get_mut(*index),
            Entry::Held(request) => Some(request),
        }
    }

    /// Returns its place in the log, if it has one.
    fn end_request(&mut self, id: &str) -> Option<usize> {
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

    fn answer_request(&mut self, id: &str, kind: &str, response: &Value) {
        self.traces.answered(kind, response.text("url"), status(response).unwrap_or_default(), &headers(response));
        if let Some(request) = self.open_request(id) {
            request.status = status(response);
            request.response_type = Some(response.text("mimeType").to_owned()).filter(|kind| !kind.is_empty());
        }
    }
}

impl Context {
    pub fn network_event(self: &Arc<Self>, state: &mut State, session: &str, name: &str, params: &Value) {
        let id = params.text("requestId");
        match name {
            "requestWillBeSent" => self.requested(state, session, params),
            "requestWillBeSentExtraInfo" => {
                let all = headers(params);
                let is_the_browsers = |value: &String| {
                    ["Basic ", "Digest "].iter().any(|scheme| value.starts_with(scheme))
                        && self.app_headers().get("authorization") != Some(value)
                };
                state.traces.http_auth |= all.get("authorization").is_some_and(is_the_browsers);
            }
            "responseReceived" => {
                let response = &params["response"];
                state.answer_request(id, params.text("type"), response);
                if params.text("type") == "Document"
                    && let Some((tab, status)) = state.tab_mut(params.text("frameId")).zip(status(response))
                {
                    let current = tab.loader.clone();
                    tab.responses.retain(|loader, _| *loader == current);
                    tab.responses.insert(params.text("loaderId").into(), (status, headers(response)));
                }
            }
            "loadingFinished" => {
                let Some(index) = state.end_request(id) else { return };
                let request = &state.activity.requests[index];
                let kept =
                    self.opening.get().is_some_and(|opening| opening.keep_responses) || may_refuse_in_its_body(request);
                if kept && matches!(request.kind, RequestKind::Document | RequestKind::Fetch) {
                    self.fetch_body(state, session, id, index, true);
                }
            }
            "loadingFailed" => {
                // An answer with no body, or one that nobody reads, ends as cancelled.
                if let Some(request) = state.open_request(id).filter(|request| {
                    params["canceled"] != true || (request.status.is_none() && request.kind != RequestKind::Other)
                }) {
                    (request.status, request.error) = (None, Some(params.text("errorText").into()));
                }
                state.end_request(id);
            }
            _ => {}
        }
    }

    fn requested(self: &Arc<Self>, state: &mut State, session: &str, params: &Value) {
        let (id, sent) = (params.text("requestId"), &params["request"]);
        if let Some(redirect) = params.get("redirectResponse") {
            state.answer_request(id, params.text("type"), redirect);
            state.end_request(id);
        }
        if !sent.text("url").starts_with("http") || params.text("type") == "Preflight" {
            return;
        }
        let request = Request {
            input: state.activity.inputs,
            method: sent.text("method").into(),
            url: sent.text("url").into(),
            kind: match params.text("type") {
                "Document" => RequestKind::Document,
                "Fetch" | "XHR" => RequestKind::Fetch,
                "Ping" => RequestKind::Beacon,
                _ => RequestKind::Other,
            },
            page: params.text("documentURL").into(),
            top: params.text("type") == "Document" && state.tab_mut(params.text("frameId")).is_some(),
            content_type: headers(sent).swap_remove("content-type"),
            body: post_data(sent),
            ..Request::default()
        };
        let entry = if request.kind == RequestKind::Other {
            Entry::Held(Box::new(request))
        } else {
            let index = state.activity.requests.len();
            if sent["hasPostData"] == true && sent.get("postData").is_none() {
                self.fetch_body(state, session, id, index, false);
            }
            state.activity.requests.push(request);
            Entry::Logged(index)
        };
        // A worker's script belongs to no document, and its end is told to nobody.
        let code = matches!(params.text("type"), "Script" | "Stylesheet") && !params.text("loaderId").is_empty();
        let tab = state.sessions.get(session).cloned().unwrap_or_default();
        state.traffic.open.insert(id.into(), Open { tab, entry, awaited: code.then(|| Instant::now() + TO_LOAD) });
    }

    fn fetch_body(self: &Arc<Self>, state: &mut State, session: &str, id: &str, index: usize, response: bool) {
        let (method, field) =
            if response { ("Network.getResponseBody", "body") } else { ("Network.getRequestPostData", "postData") };
        let reply = self.connection.call(session, method, json!({ "requestId": id }));
        let context = Arc::downgrade(self);
        state.traffic.fetching += 1;
        tokio::spawn(async move {
            let body = reply.await.ok().filter(|reply| reply.text(field).len() <= LARGEST_RESPONSE).map(|reply| {
                if reply["base64Encoded"] == true { decode(reply.text(field)) } else { reply.text(field).to_owned() }
            });
            let Some(context) = context.upgrade() else { return };
            context.update(|state| {
                state.traffic.fetching -= 1;
                let request = &mut state.activity.requests[index];
                let kept = if response { &mut request.response } else { &mut request.body };
                *kept = body.or(kept.take());
            });
        });
    }

    /// The requests that must wait for [`Context::paused`], if any.
    pub fn interception(&self, state: &State) -> Option<Value> {
        let limited = !self.opening.get()?.origins.is_empty();
        let documents = limited.then(|| json!({ "urlPattern": "*", "resourceType": "Document" }));
        let app = self.settings.app_origin.as_ref().filter(|_| !self.app_headers().is_empty());
        let app = app.map(|url| json!({ "urlPattern": format!("{}/*", url.origin().ascii_serialization()) }));
        let exactly = |url: &String| url.replace('\\', r"\\").replace('?', r"\?").replace('*', r"\*");
        let stale = state.stale.iter().map(|url| json!({ "urlPattern": exactly(url) }));
        let patterns: Vec<Value> = documents.into_iter().chain(app).chain(stale).collect();
        (!patterns.is_empty()).then(|| json!({ "patterns": patterns }))
    }

    fn app_headers(&self) -> IndexMap<String, String> {
        let basic = self.settings.basic_auth.iter().map(|auth| {
            let pair = BASE64_STANDARD.encode(format!("{}:{}", auth.username, auth.password));
            ("authorization".to_owned(), format!("Basic {pair}"))
        });
        basic.chain(self.settings.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone()))).collect()
    }

    pub fn paused(self: &Arc<Self>, state: &mut State, session: &str, params: &Value) {
        let (request, frame) = (&params["request"], params.text("frameId"));
        let mut answer = json!({ "requestId": params["requestId"] });
        let url = Url::parse(request.text("url")).ok();
        let origins = self.opening.get().map_or(&[][..], |opening| &opening.origins);
        let top = params.text("resourceType") == "Document" && state.tab_mut(frame).is_some();
        if top && url.as_ref().is_some_and(|url| !allows(origins, url)) {
            state.activity.blocked.push(request.text("url").into());
            // Unlike any other failure, this one leaves the page as it is.
            answer["errorReason"] = json!("Aborted");
            self.connection.send(session, "Fetch.failRequest", answer);
            return self.close_unused(state, frame);
        }
        let for_app = url.zip(self.settings.app_origin.as_ref()).is_some_and(|(url, app)| url.origin() == app.origin());
        let mut all = if for_app { self.app_headers() } else { IndexMap::new() };
        if request.text("method") == "GET" && state.stale.remove(request.text("url")) {
            all.insert("cache-control".into(), "no-cache".into());
        }
        if !all.is_empty() {
            // The app's own token must get through.
            let (token, own): (IndexMap<_, _>, _) =
                headers(request).into_iter().partition(|(name, _)| name == "authorization");
            all = own.into_iter().chain(all).chain(token).collect();
            answer["headers"] = all.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        }
        self.connection.send(session, "Fetch.continueRequest", answer);
    }
}

fn allows(origins: &[String], url: &Url) -> bool {
    let same = |origin: &String| Url::parse(origin).is_ok_and(|origin| origin.origin() == url.origin());
    origins.is_empty() || origins.iter().any(same)
}

fn status(response: &Value) -> Option<u16> {
    response["status"].as_u64()?.try_into().ok()
}

fn headers(message: &Value) -> IndexMap<String, String> {
    let all = message["headers"].as_object().into_iter().flatten();
    all.map(|(name, value)| (name.to_lowercase(), value.as_str().unwrap_or_default().to_owned())).collect()
}

fn post_data(request: &Value) -> Option<String> {
    let parts = request.list("postDataEntries");
    let joined = || (!parts.is_empty()).then(|| parts.iter().map(|part| decode(part.text("bytes"))).collect());
    request["postData"].as_str().map(str::to_owned).or_else(joined)
}

fn decode(base64: &str) -> String {
    String::from_utf8_lossy(&BASE64_STANDARD.decode(base64).unwrap_or_default()).into_owned()
}

/// Many servers answer 200 even when they refuse, so only the body tells.
fn may_refuse_in_its_body(request: &Request) -> bool {
    request.kind == RequestKind::Fetch && request.method != "GET"
}
