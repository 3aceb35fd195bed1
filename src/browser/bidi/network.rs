//! Reads Firefox's network events, and answers for the requests that it holds back.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{events::give_up, is_cancelled, send};
use crate::{
    browser::{
        Contexts, Settings,
        connection::{BROWSER, Connection, Fields, Message},
        context::Context,
        events::close_unused,
        network::{Body, Headers, blocks, decode, keep_body, keeps_response, merged, status},
        state::State,
    },
    page::{Request, driver::RequestKind},
};

/// The page can have read an answer this long before Firefox tells us of its end.
const TO_END: Duration = Duration::from_secs(1);

/// Each hop of a redirect has its own.
pub(super) fn id(params: &Value) -> String {
    format!("{} {}", params["request"].text("request"), params["redirectCount"])
}

pub(super) fn event(context: &Context, state: &mut State, name: &str, params: &Value) {
    let (id, frame, navigation) = (id(params), params.text("context"), params.text("navigation"));
    match name {
        "beforeRequestSent" => {
            requested(context, state, params);
            if params["isBlocked"] == true {
                let blocked = !navigation.is_empty() && blocks(context, state, frame, address(&params["request"]));
                release(&context.connection, &context.settings, params, !blocked);
                if blocked {
                    close_unused(context, state, frame);
                }
            }
        }
        "authRequired" => decline_to_sign_in(&context.connection, params),
        "responseStarted" | "responseCompleted" => answered(context, state, params, name == "responseCompleted"),
        "fetchError" => {
            let error = params.text("errorText");
            state.fail_request(&id, error, is_cancelled(error));
            // Any other failure brings an error page.
            if let Some(frame) = state.frames.get_mut(frame).filter(|_| is_cancelled(error)) {
                give_up(frame, navigation);
            }
        }
        _ => {}
    }
}

/// Answers for a request that no open page made.
pub(super) fn stray(contexts: &Contexts, connection: &Connection, Message { method, params, .. }: &Message) {
    match method.as_str() {
        // A worker's may go. What a closed scenario's page sends as it is left would land in the next one's data.
        "network.beforeRequestSent" if params["isBlocked"] == true => {
            let mut open = contexts.all().into_iter().filter(|context| context.alive().is_ok());
            let user = params["userContext"].as_str().filter(|&user| user != "default");
            let allowed = open.any(|context| user.is_none_or(|user| user == context.id));
            release(connection, &contexts.settings, params, allowed);
        }
        "network.authRequired" => decline_to_sign_in(connection, params),
        _ => {}
    }
}

fn release(connection: &Connection, settings: &Settings, params: &Value, allowed: bool) {
    let request = &params["request"];
    let mut answer = json!({ "request": request["request"] });
    if !allowed {
        return connection.send(BROWSER, "network.failRequest", answer);
    }
    if let Some(all) = merged(headers(request), settings.headers_for(request.text("url"))) {
        let header = |(name, value)| json!({ "name": name, "value": { "type": "string", "value": value } });
        answer["headers"] = all.into_iter().map(header).collect();
    }
    connection.send(BROWSER, "network.continueRequest", answer);
}

/// The page then gets the 401, where Firefox would ask a person for a password.
fn decline_to_sign_in(connection: &Connection, params: &Value) {
    let answer = json!({ "request": params["request"]["request"], "action": "cancel" });
    connection.send(BROWSER, "network.continueWithAuth", answer);
}

fn requested(context: &Context, state: &mut State, params: &Value) {
    let sent = &params["request"];
    let mut headers = headers(sent);
    let Some(frame) = state.frames.get(params.text("context")) else { return };
    if !address(sent).starts_with("http") || headers.contains_key("access-control-request-method") {
        return;
    }
    let kind = match (sent.text("destination"), sent.text("initiatorType")) {
        ("document" | "iframe" | "frame", _) => RequestKind::Document,
        (_, "fetch" | "xmlhttprequest") => RequestKind::Fetch,
        ("", _) if sent.text("method") != "GET" => RequestKind::Beacon,
        _ => RequestKind::Other,
    };
    let request = Request {
        method: sent.text("method").into(),
        url: address(sent).into(),
        kind,
        page: if kind == RequestKind::Document { address(sent) } else { &frame.url }.into(),
        top: kind == RequestKind::Document && frame.parent.is_none(),
        content_type: headers.swap_remove("content-type"),
        ..Request::default()
    };
    let code = matches!(sent.text("destination"), "script" | "style");
    if let Some(index) = state.begin_request(&id(params), frame.tab.clone(), request, code)
        && sent["bodySize"].as_u64() > Some(0)
    {
        keep_body(context, state, index, Body::Request, body(context, sent, "request"));
    }
}

fn answered(context: &Context, state: &mut State, params: &Value, whole: bool) {
    let (id, response) = (id(params), &params["response"]);
    let media_type = response.text("mimeType").split(';').next().unwrap_or_default();
    state.answer_request(&id, status(response), media_type);
    if let Some(navigation) = params["navigation"].as_str() {
        state.answer_document(params.text("context"), navigation, status(response), headers(response));
    }
    let redirects = matches!(status(response), Some(301..=303 | 307 | 308));
    let kept = !redirects && state.open_request(&id).is_some_and(|request| keeps_response(context, request));
    if !whole {
        if kept {
            state.traffic.await_end(&id, Instant::now() + TO_END);
        }
    } else if let Some(index) = state.end_request(&id).filter(|_| kept) {
        keep_body(context, state, index, Body::Response, body(context, &params["request"], "response"));
    }
}

fn body(context: &Context, request: &Value, which: &str) -> impl Future<Output = Option<String>> + use<> {
    let reply = send(context, "network.getData", json!({ "request": request["request"], "dataType": which }));
    async { Some(text(&reply.await.ok()?["bytes"])) }
}

fn address(request: &Value) -> &str {
    request.text("url").split('#').next().unwrap_or_default()
}

fn text(bytes: &Value) -> String {
    if bytes.text("type") == "base64" { decode(bytes.text("value")) } else { bytes.text("value").into() }
}

fn headers(message: &Value) -> Headers {
    message.list("headers").iter().map(|header| (header.text("name").to_lowercase(), text(&header["value"]))).collect()
}
