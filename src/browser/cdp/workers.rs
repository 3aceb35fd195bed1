//! Follows the shared workers of a context that is to be wiped, which must end before it is.

use chromiumoxide_cdp::cdp::browser_protocol::{network, target::CloseTargetParams};
use serde_json::Value;

use super::{
    command::post,
    network::{headers, is_asset},
    reuse::may_go_stale,
};
use crate::browser::{
    connection::{BROWSER, Fields, Message},
    context::Context,
    network::status,
    state::{State, TO_LOAD},
};

/// Its session outlasts it, and serves again when a later page starts the same script.
pub(in crate::browser) struct SharedWorker {
    target: String,
    script: String,
    is_running: bool,
}

/// Starts to follow a worker that waits to run. False if its context is never wiped.
pub(super) fn follow(context: &Context, session: &str, target: &Value) -> bool {
    let follows = context.opening.get().is_some_and(|opening| opening.reuse);
    if follows {
        let (target, script) = (target.text("targetId").into(), target.text("url").into());
        context.update(|state| state.workers.insert(session.into(), SharedWorker { target, script, is_running: true }));
        post(&context.connection, session, network::EnableParams::default());
    }
    follows
}

/// The session that an event is about.
pub(super) fn subject(event: &Message) -> &str {
    if event.method == "Target.detachedFromTarget" { event.params.text("sessionId") } else { &event.session }
}

pub(super) fn hear(state: &mut State, event: &Message) {
    let (session, params) = (subject(event), &event.params);
    let Some(worker) = state.workers.get_mut(session) else { return };
    match event.method.as_str() {
        "Inspector.targetCrashed" => worker.is_running = false,
        "Inspector.targetReloadedAfterCrash" => worker.is_running = true,
        "Target.detachedFromTarget" => drop(state.workers.remove(session)),
        "Network.requestWillBeSent" => {
            // A write could outlive it.
            state.traces.lasting_worker |= params["request"].text("method") != "GET";
            state.traces.worker |= params.get("redirectResponse").is_some();
        }
        "Network.responseReceived" => {
            let (response, code) = (&params["response"], status(&params["response"]).unwrap_or_default());
            let is_code = response.text("url") == worker.script || is_asset(params.text("type"), code);
            state.traces.worker |= !is_code && may_go_stale(code, &headers(response));
        }
        _ => {}
    }
}

/// Ends those that are still running. False if one goes on.
pub(super) async fn end_all(context: &Context) -> bool {
    context.read(|state| {
        for worker in state.workers.values().filter(|worker| worker.is_running) {
            post(&context.connection, BROWSER, CloseTargetParams::new(worker.target.clone()));
        }
    });
    context.within(TO_LOAD, |state| state.workers.values().all(|worker| !worker.is_running)).await
}
