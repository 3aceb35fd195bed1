//! Keeps a context's state in step with Chromium's events.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide_cdp::cdp::browser_protocol::page::ScreencastFrameAckParams;
use serde_json::Value;
use tokio::time::Instant;

use super::{command::post, lifecycle::set_up, network};
use crate::browser::{
    connection::{BROWSER, Fields, Message},
    context::Context,
    dialog::{self, Dialog},
    events::{close_unused, loads, told},
    state::{Frame, State, TO_LOAD, World},
};

pub(super) fn owns(context: &Context, event: &Message) -> bool {
    let params = &event.params;
    context.read(|state| match (event.session.as_str(), event.method.as_str()) {
        _ if state.released => false,
        (BROWSER, "Target.attachedToTarget") => {
            params["targetInfo"].text("browserContextId") == context.id && params["targetInfo"].text("type") == "page"
        }
        (BROWSER, "Target.detachedFromTarget") => state.sessions.contains_key(params.text("sessionId")),
        (BROWSER, "Browser.downloadWillBegin") => state.frames.contains_key(params.text("frameId")),
        (BROWSER, "Browser.downloadProgress") => state.downloads.iter().any(|(id, _)| id == params.text("guid")),
        (_, "Target.attachedToTarget") if params["targetInfo"].text("type") != "iframe" => false,
        (session, _) => state.sessions.contains_key(session),
    })
}

pub(super) fn hear(context: &Arc<Context>, event: &Message) {
    let (session, params) = (event.session.as_str(), &event.params);
    context.update(|state| match event.method.split_once('.').unwrap_or_default() {
        ("Target", "attachedToTarget") => attached(context, state, session, params),
        ("Target", "detachedFromTarget") => detached(state, params.text("sessionId")),
        ("Inspector", "targetCrashed") if state.tabs.iter().any(|tab| tab.session == session) => {
            state.lost = Some("the page crashed".into());
        }
        ("Page", "javascriptDialogOpening") => {
            let (kind, message) = (params.text("type"), params.text("message"));
            let dialog = Dialog::new(session, kind, params.text("url"), message, params.text("defaultPrompt"));
            dialog::dialog_opened(context, state, dialog);
        }
        ("Page", "javascriptDialogClosed") => {
            state.guests_alert = None;
            state.stirred |= state.dialog.take().is_some();
        }
        ("Page", "fileChooserOpened") => state.chooser = Some((session.into(), params["backendNodeId"].clone())),
        ("Page", "screencastFrame") => screencast_frame(context, state, session, params),
        ("Page", "windowOpen") if loads(params.text("url")) => state.popup = Some(Instant::now() + TO_LOAD),
        ("Page", name) => frame_event(state, session, name, params),
        ("Runtime", "bindingCalled") => {
            let sent = |world: &World| world.id == params["executionContextId"];
            let is_sender = |frame: &&Frame| frame.session == session && frame.world.as_ref().is_some_and(sent);
            let frame = state.frames.values().find(is_sender).cloned();
            told(context, state, frame.as_ref(), params.text("payload"));
        }
        ("Runtime", name) => runtime_event(state, session, name, params),
        ("Network", name) => network::event(context, state, session, name, params),
        ("Fetch", "requestPaused") => network::paused(context, state, session, params),
        ("Input", "dragIntercepted") => state.drag = Some(params["data"].clone()),
        ("Browser", "downloadWillBegin") => {
            state.download_began(params.text("guid"), params.text("suggestedFilename"));
            state.frames.entry(params.text("frameId").into()).and_modify(|frame| frame.asked = None);
            close_unused(context, state, params.text("frameId"));
        }
        ("Browser", "downloadProgress") if params.text("state") != "inProgress" => {
            let id = params.text("guid");
            state.download_ended(id, params.text("state") == "completed", context.downloads.join(id));
        }
        _ => {}
    });
}

fn attached(context: &Arc<Context>, state: &mut State, parent: &str, params: &Value) {
    let (session, target) = (params.text("sessionId"), &params["targetInfo"]);
    let id = target.text("targetId");
    let tab = state.sessions.get(parent).cloned();
    if let Some(tab) = &tab {
        state.sessions.insert(session.into(), tab.clone());
        state.adopt(id, target.text("parentFrameId"), session);
    } else {
        state.tab_opened(id, session);
    }
    set_up(context, state, session, tab.is_none());
}

fn screencast_frame(context: &Context, state: &State, session: &str, params: &Value) {
    post(&context.connection, session, ScreencastFrameAckParams::new(params["sessionId"].as_i64().unwrap_or_default()));
    if let Some(show) = state.screencast.as_ref().filter(|_| state.tab().is_some_and(|tab| tab.session == session)) {
        show(BASE64_STANDARD.decode(params.text("data")).unwrap_or_default());
    }
}

fn detached(state: &mut State, session: &str) {
    let Some(tab) = state.sessions.remove(session) else { return };
    if state.tabs.iter().any(|tab| tab.session == session) {
        state.forget_tab(&tab);
    }
    for frame in state.frames.values_mut().filter(|frame| frame.session == session) {
        (frame.world, frame.loading, frame.asked) = (None, None, None);
    }
}

fn frame_event(state: &mut State, session: &str, name: &str, params: &Value) {
    let id = params.text("frameId");
    match name {
        "frameAttached" => state.adopt(id, params.text("parentFrameId"), session),
        "frameDetached" if params.text("reason") != "swap" => {
            state.forget_children(id);
            state.frames.remove(id);
        }
        "frameNavigated" => navigated(state, session, &params["frame"]),
        _ => {}
    }
    let Some(frame) = state.frames.get_mut(id) else { return };
    match name {
        "frameRequestedNavigation" if loads(params.text("url")) => match params.text("disposition") {
            "currentTab" => frame.ask(),
            _ => frame.asked = None,
        },
        "frameStartedLoading" => frame.start(),
        "frameStartedNavigating" if !params.text("navigationType").to_lowercase().contains("samedocument") => {
            frame.start()
        }
        "navigatedWithinDocument" => frame.asked = None,
        "frameStoppedLoading" => (frame.loading, frame.stopped) = (None, frame.navigations),
        _ => return,
    }
    state.stirred = true;
}

fn navigated(state: &mut State, session: &str, loaded: &Value) {
    let id = loaded.text("id");
    if let Ok(url) = url::Url::parse(loaded.text("url"))
        && url.origin().is_tuple()
    {
        state.traces.origins.insert(url.origin().ascii_serialization());
    }
    if let Some(frame) = state.frames.get_mut(id) {
        session.clone_into(&mut frame.session);
    }
    state.navigated(id, loaded.text("url"), loaded.text("loaderId"));
}

fn runtime_event(state: &mut State, session: &str, name: &str, params: &Value) {
    let mut forget = |gone: &dyn Fn(&Frame) -> bool| {
        state
            .frames
            .values_mut()
            .filter(|frame| frame.session == session && gone(frame))
            .for_each(|frame| frame.world = None);
    };
    match name {
        "executionContextsCleared" => forget(&|_| true),
        "executionContextDestroyed" => {
            forget(&|frame| {
                frame.world.as_ref().is_some_and(|world| world.unique == params.text("executionContextUniqueId"))
            });
        }
        "executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
            let world = &params["context"];
            if let Some(frame) = state.frames.get_mut(world["auxData"].text("frameId")) {
                session.clone_into(&mut frame.session);
                frame.world = Some(World { id: world["id"].clone(), unique: world.text("uniqueId").into() });
            }
        }
        "consoleAPICalled" if params.text("type") == "error" => {
            state.console_error(params.list("args").iter().map(describe).collect::<Vec<_>>().join(" "));
        }
        "exceptionThrown" => state.exception(thrown(&params["exceptionDetails"])),
        _ => {}
    }
}

/// What an exception says, without its stack.
pub(super) fn thrown(details: &Value) -> String {
    details.get("exception").map_or_else(|| details.text("text").to_owned(), describe)
}

fn describe(object: &Value) -> String {
    match (&object["value"], object["description"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(description)) => description.split("\n    at ").next().unwrap_or_default().to_owned(),
        (value, None) => value.to_string(),
    }
}
