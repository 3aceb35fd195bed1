//! Reads Chromium's network events, and answers for the requests that it holds back.

use serde_json::{Value, json};

use crate::{
    browser::{
        connection::{Connection, Fields},
        context::Context,
        network::{Body, Headers, LARGEST_RESPONSE, decode, merged, status},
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
                && context.keeps_response(&state.activity.requests[index])
            {
                context.keep_body(state, index, Body::Response, body(context, session, id, Body::Response));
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
        context.keep_body(state, index, Body::Request, body(context, session, id, Body::Request));
    }
}

fn body(context: &Context, session: &str, id: &str, which: Body) -> impl Future<Output = Option<String>> + use<> {
    let (method, field) = match which {
        Body::Request => ("Network.getRequestPostData", "postData"),
        Body::Response => ("Network.getResponseBody", "body"),
    };
    let reply = context.connection.call(session, method, json!({ "requestId": id }));
    async move {
        let reply = reply.await.ok().filter(|reply| reply.text(field).len() <= LARGEST_RESPONSE)?;
        Some(if reply["base64Encoded"] == true { decode(reply.text(field)) } else { reply.text(field).to_owned() })
    }
}

/// The pattern of the requests that get the app's headers, if there are any.
pub(super) fn app_requests(context: &Context) -> Option<Value> {
    let app = context.settings.app_origin.as_ref().filter(|_| !context.settings.app_headers().is_empty())?;
    Some(json!({ "urlPattern": format!("{}/*", app.origin().ascii_serialization()) }))
}

/// The requests that must wait for [`paused`], if any.
pub(super) fn interception(context: &Context, state: &State) -> Option<Value> {
    let limited = !context.opening.get()?.origins.is_empty();
    let documents = limited.then(|| json!({ "urlPattern": "*", "resourceType": "Document" }));
    let exactly = |url: &String| url.replace('\\', r"\\").replace('?', r"\?").replace('*', r"\*");
    let stale = state.stale.iter().map(|url| json!({ "urlPattern": exactly(url) }));
    let patterns: Vec<Value> = documents.into_iter().chain(app_requests(context)).chain(stale).collect();
    (!patterns.is_empty()).then(|| json!({ "patterns": patterns }))
}

pub(super) fn paused(context: &Context, state: &mut State, session: &str, params: &Value) {
    let (request, frame) = (&params["request"], params.text("frameId"));
    if params.text("resourceType") == "Document" && context.blocks(state, frame, request.text("url")) {
        // Unlike any other failure, this one leaves the page as it is.
        let answer = json!({ "requestId": params["requestId"], "errorReason": "Aborted" });
        context.connection.send(session, "Fetch.failRequest", answer);
        return context.close_unused(state, frame);
    }
    let mut added = context.settings.headers_for(request.text("url"));
    if request.text("method") == "GET" && state.stale.remove(request.text("url")) {
        added.insert("cache-control".into(), "no-cache".into());
    }
    release(&context.connection, session, params, added);
}

/// Lets a paused request go on.
pub(super) fn release(connection: &Connection, session: &str, params: &Value, added: Headers) {
    let mut answer = json!({ "requestId": params["requestId"] });
    if let Some(all) = merged(headers(&params["request"]), added) {
        answer["headers"] = all.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    }
    connection.send(session, "Fetch.continueRequest", answer);
}

fn headers(message: &Value) -> Headers {
    let all = message["headers"].as_object().into_iter().flatten();
    all.map(|(name, value)| (name.to_lowercase(), value.as_str().unwrap_or_default().to_owned())).collect()
}

fn post_data(request: &Value) -> Option<String> {
    let parts = request.list("postDataEntries");
    let joined = || (!parts.is_empty()).then(|| parts.iter().map(|part| decode(part.text("bytes"))).collect());
    request["postData"].as_str().map(str::to_owned).or_else(joined)
}
