//! Keeps a context's state in step with Firefox's events.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};

use super::{network, send};
use crate::browser::{
    Contexts,
    connection::{Connection, Fields, Message},
    context::Context,
    dialog::{self, Dialog},
    events::{loads, told},
    state::{Frame, State, World},
};

/// The frame that an event is about.
fn subject(params: &Value) -> &str {
    params["context"].as_str().unwrap_or_else(|| params["source"].text("context"))
}

fn owns(context: &Context, Message { method, params, .. }: &Message) -> bool {
    context.read(|state| match (method.as_str(), params["parent"].as_str()) {
        _ if state.released => false,
        ("browsingContext.contextCreated", None) => params.text("userContext") == context.id,
        ("browsingContext.contextCreated", Some(parent)) => state.frames.contains_key(parent),
        ("browsingContext.downloadEnd", _) => state.downloads.iter().any(|(id, _)| *id == download_id(params)),
        _ => state.frames.contains_key(subject(params)) || state.traffic.is_open(&network::id(params)),
    })
}

pub(super) fn route(contexts: &Contexts, connection: &Connection, event: &Message) {
    let (all, params) = (contexts.all(), &event.params);
    let Some(context) = all.iter().find(|context| owns(context, event)) else {
        return network::stray(contexts, connection, event);
    };
    context.update(|state| match event.method.split_once('.').unwrap_or_default() {
        ("browsingContext", name) => page_event(context, state, name, params),
        ("network", name) => network::event(context, state, name, params),
        ("script", "message") => {
            let frame = state.frames.get(subject(params)).cloned();
            told(context, state, frame.as_ref(), params["data"].text("value"));
        }
        ("input", "fileDialogOpened") => {
            state.chooser = Some((subject(params).into(), params["element"]["sharedId"].clone()));
        }
        ("log", "entryAdded") if params.text("level") == "error" => logged(state, params),
        _ => {}
    });
}

fn logged(state: &mut State, entry: &Value) {
    static THROWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\w*(Error|Exception)\b|uncaught exception)").expect("the pattern is valid"));
    let text = entry.text("text");
    if entry.text("type") == "console" {
        state.console_error(text.into());
    } else if THROWN.is_match(text) || !entry["stackTrace"].list("callFrames").is_empty() {
        // The rest are Firefox's own remarks, such as on a request that it blocked.
        state.exception(text.into());
    }
}

fn download_id(params: &Value) -> String {
    format!("{} {}", params["navigation"], params.text("url"))
}

fn page_event(context: &Context, state: &mut State, name: &str, params: &Value) {
    let (id, url) = (params.text("context"), params.text("url"));
    let shows_another_tab = state.tab_mut(id).is_some_and(|tab| match name {
        "navigationCommitted" => !tab.used,
        _ => name == "contextDestroyed",
    });
    match name {
        "contextCreated" => created(state, id, params["parent"].as_str()),
        "contextDestroyed" if state.tab_mut(id).is_some() => state.forget_tab(id),
        "contextDestroyed" => {
            state.forget_children(id);
            state.frames.remove(id);
        }
        "navigationCommitted" => state.navigated(id, url, params.text("navigation")),
        "userPromptOpened" => {
            let Some(Frame { tab, url, .. }) = state.frames.get(id) else { return };
            let dialog =
                Dialog::new(tab, params.text("type"), url, params.text("message"), params.text("defaultValue"));
            dialog::dialog_opened(context, state, dialog);
        }
        "userPromptClosed" => drop(state.dialog.take()),
        "downloadWillBegin" => state.download_began(&download_id(params), params.text("suggestedFilename")),
        "downloadEnd" => {
            // Moved aside, as Firefox would give the next file of this name a number.
            let ended = state.downloads.iter().filter(|(_, until)| until.is_none()).count();
            let kept = context.downloads.join(format!(".kept-{ended}"));
            let saved = Path::new(params.text("filepath"));
            if saved.starts_with(&context.downloads) {
                let _ = std::fs::rename(saved, &kept);
            }
            state.download_ended(&download_id(params), params.text("status") == "complete", kept);
        }
        _ => {}
    }
    // Firefox opens some tabs behind, where a page has no focus and draws nothing.
    if let Some(tab) = state.tab().filter(|_| shows_another_tab) {
        drop(send(context, "browsingContext.activate", json!({ "context": tab.id })));
    }
    state.stirred = true;
    if let Some(frame) = state.frames.get_mut(id) {
        progress(frame, name, url, params.text("navigation"));
    }
}

fn created(state: &mut State, id: &str, parent: Option<&str>) {
    if state.frames.contains_key(id) {
        return;
    }
    let opened_by_a_page = parent.is_none() && !state.tabs.is_empty();
    match parent.and_then(|parent| state.frames.get(parent)).cloned() {
        Some(parent) => state.adopt(id, &parent.id, &parent.session),
        None => state.tab_opened(id, id),
    }
    let Some(frame) = state.frames.get_mut(id) else { return };
    frame.world = Some(World::default());
    if opened_by_a_page {
        frame.ask();
    }
}

/// Follows a frame's navigation from its start to its end.
fn progress(frame: &mut Frame, name: &str, url: &str, navigation: &str) {
    match name {
        // It has no address while the page asks whether to leave.
        "navigationStarted" if loads(url) || url.is_empty() || url.starts_with("data:") || url == "about:srcdoc" => {
            frame.start();
            frame.pending = Some(navigation.into());
        }
        "navigationCommitted" => (frame.url, frame.pending) = (url.into(), None),
        "fragmentNavigated" | "historyUpdated" => {
            (frame.url, frame.asked) = (url.into(), None);
            give_up(frame, navigation);
        }
        "load" if frame.pending.is_none() => frame.loading = None,
        // Firefox's own error pages never say that they have loaded.
        "domContentLoaded" if frame.pending.is_none() && url.starts_with("about:") => frame.loading = None,
        "navigationFailed" | "navigationAborted" | "downloadWillBegin" => give_up(frame, navigation),
        _ => {}
    }
}

/// Stops waiting for a navigation that will bring no document.
pub(super) fn give_up(frame: &mut Frame, navigation: &str) {
    if frame.pending.take_if(|pending| pending == navigation).is_some() {
        frame.loading = None;
    }
}
