//! Reads Chromium's network events, and answers for the requests that it holds back.

use chromiumoxide_cdp::cdp::browser_protocol::{
    fetch::{self, ContinueRequestParams, FailRequestParams, HeaderEntry, RequestPattern},
    network::{ErrorReason, GetRequestPostDataParams, GetResponseBodyParams, GetResponseBodyReturns, ResourceType},
};
use futures::{FutureExt, TryFutureExt};
use serde_json::Value;

use super::command::{post, request};
use crate::{
    browser::{
        connection::{Connection, Fields},
        context::Context,
        events::close_unused,
        network::{Body, Headers, LARGEST_RESPONSE, blocks, decode, keep_body, keeps_response, merged, status},
        state::State,
    },
    page::{Request, driver::RequestKind},
};

pub(super) fn event(context: &Context, state: &mut State, session: &str, name: &str, params: &Value) {
    let id = params.text("requestId");
    match name {
        "requestWillBeSent" => requested(context, state, session, params),
        "requestWillBeSentExtraInfo" => {
            let is_the_browsers = |value: &String| {
                ["Basic ", "Digest "].iter().any(|scheme| value.starts_with(scheme))
                    && context.settings.app_headers().get("authorization") != Some(value)
            };
            state.traces.http_auth |= headers(params).get("authorization").is_some_and(is_the_browsers);
        }
        "responseReceived" => {
            let response = &params["response"];
            answered(state, params, response);
            if params.text("type") == "Document" {
                let (frame, loader) = (params.text("frameId"), params.text("loaderId"));
                state.answer_document(frame, loader, status(response), headers(response));
            }
        }
        "loadingFinished" => {
            if let Some(index) = state.end_request(id)
                && keeps_response(context, &state.activity.requests[index])
            {
                keep_body(context, state, index, Body::Response, body(context, session, id, Body::Response));
            }
        }
        "loadingFailed" => state.fail_request(id, params.text("errorText"), params["canceled"] == true),
        _ => {}
    }
}

fn answered(state: &mut State, params: &Value, response: &Value) {
    let code = status(response);
    state.traces.answered(params.text("type"), response.text("url"), code.unwrap_or_default(), &headers(response));
    state.answer_request(params.text("requestId"), code, response.text("mimeType"));
}

fn requested(context: &Context, state: &mut State, session: &str, params: &Value) {
    let (id, sent) = (params.text("requestId"), &params["request"]);
    if let Some(redirect) = params.get("redirectResponse") {
        answered(state, params, redirect);
        state.end_request(id);
    }
    if !sent.text("url").starts_with("http") || params.text("type") == "Preflight" {
        return;
    }
    let request = Request {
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
    // A worker's script belongs to no document, and its end is told to nobody.
    let code = matches!(params.text("type"), "Script" | "Stylesheet") && !params.text("loaderId").is_empty();
    let tab = state.sessions.get(session).cloned().unwrap_or_default();
    if let Some(index) = state.begin_request(id, tab, request, code)
        && sent["hasPostData"] == true
        && sent.get("postData").is_none()
    {
        keep_body(context, state, index, Body::Request, body(context, session, id, Body::Request));
    }
}

fn body(context: &Context, session: &str, id: &str, which: Body) -> impl Future<Output = Option<String>> + use<> {
    let (connection, id) = (&context.connection, id.to_owned());
    let text = |reply: GetResponseBodyReturns| if reply.base64_encoded { decode(&reply.body) } else { reply.body };
    let body = match which {
        Body::Request => {
            request(connection, session, GetRequestPostDataParams::new(id)).map_ok(|it| it.post_data).boxed()
        }
        Body::Response => request(connection, session, GetResponseBodyParams::new(id)).map_ok(text).boxed(),
    };
    body.map(|body| body.ok().filter(|body| body.len() <= LARGEST_RESPONSE))
}

fn pattern(urls: String) -> RequestPattern {
    RequestPattern { url_pattern: Some(urls), ..RequestPattern::default() }
}

pub(super) fn hold_back(patterns: Vec<RequestPattern>) -> fetch::EnableParams {
    fetch::EnableParams { patterns: Some(patterns), handle_auth_requests: None }
}

/// The pattern of the requests that get the app's headers, if there are any.
pub(super) fn app_requests(context: &Context) -> Option<RequestPattern> {
    let app = context.settings.app_origin.as_ref().filter(|_| !context.settings.app_headers().is_empty())?;
    Some(pattern(format!("{}/*", app.origin().ascii_serialization())))
}

/// The requests that must wait for [`paused`], if any.
pub(super) fn interception(context: &Context, state: &State) -> Option<fetch::EnableParams> {
    let limited = !context.opening.get()?.origins.is_empty();
    let documents =
        limited.then(|| RequestPattern { resource_type: Some(ResourceType::Document), ..pattern("*".into()) });
    let exactly = |url: &String| url.replace('\\', r"\\").replace('?', r"\?").replace('*', r"\*");
    let stale = state.stale.iter().map(|url| pattern(exactly(url)));
    let patterns: Vec<_> = documents.into_iter().chain(app_requests(context)).chain(stale).collect();
    (!patterns.is_empty()).then(|| hold_back(patterns))
}

pub(super) fn paused(context: &Context, state: &mut State, session: &str, params: &Value) {
    let (request, frame) = (&params["request"], params.text("frameId"));
    if params.text("resourceType") == "Document" && blocks(context, state, frame, request.text("url")) {
        // Unlike any other failure, this one leaves the page as it is.
        post(
            &context.connection,
            session,
            FailRequestParams::new(params.text("requestId").to_owned(), ErrorReason::Aborted),
        );
        return close_unused(context, state, frame);
    }
    let mut added = context.settings.headers_for(request.text("url"));
    if request.text("method") == "GET" && state.stale.remove(request.text("url")) {
        added.insert("cache-control".into(), "no-cache".into());
    }
    release(&context.connection, session, params, added);
}

/// Lets a paused request go on.
pub(super) fn release(connection: &Connection, session: &str, params: &Value, added: Headers) {
    let entries = |all: Headers| all.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect();
    let headers = merged(headers(&params["request"]), added).map(entries);
    post(
        connection,
        session,
        ContinueRequestParams { headers, ..ContinueRequestParams::new(params.text("requestId").to_owned()) },
    );
}

/// Whether a response of this DevTools resource type is part of the app itself, and not of its data.
pub(super) fn is_asset(kind: &str, status: u16) -> bool {
    matches!(kind, "Script" | "Stylesheet" | "Font" | "Image" | "Manifest") && status < 400
}

pub(super) fn headers(message: &Value) -> Headers {
    let all = message["headers"].as_object().into_iter().flatten();
    all.map(|(name, value)| (name.to_lowercase(), value.as_str().unwrap_or_default().to_owned())).collect()
}

fn post_data(request: &Value) -> Option<String> {
    let parts = request.list("postDataEntries");
    let joined = || (!parts.is_empty()).then(|| parts.iter().map(|part| decode(part.text("bytes"))).collect());
    request["postData"].as_str().map(str::to_owned).or_else(joined)
}
