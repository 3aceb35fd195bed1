//! Keeps a context's state in step with the browser's events.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    cdp::{BROWSER, Fields, Message},
    context::Context,
    state::{Frame, State, TO_LOAD, Tab, World},
};
use crate::page::{Activity, driver::Download, text};

/// The most console errors, exceptions or flashes that are kept, so that a noisy page cannot fill memory.
const MOST_NOTES: usize = 1000;

impl Context {
    pub fn owns(&self, event: &Message) -> bool {
        let params = &event.params;
        self.read(|state| match (event.session.as_str(), event.method.as_str()) {
            _ if state.bequeathed => false,
            (BROWSER, "Target.attachedToTarget") => params["targetInfo"].text("browserContextId") == self.id,
            (BROWSER, "Target.detachedFromTarget") => state.sessions.contains_key(params.text("sessionId")),
            (BROWSER, "Browser.downloadWillBegin") => state.frames.contains_key(params.text("frameId")),
            (BROWSER, "Browser.downloadProgress") => state.downloads.iter().any(|(id, _)| id == params.text("guid")),
            (_, "Target.attachedToTarget") if params["targetInfo"].text("type") != "iframe" => false,
            (session, _) => state.sessions.contains_key(session),
        })
    }

    pub fn hear(self: &Arc<Self>, event: &Message) {
        let (session, params) = (event.session.as_str(), &event.params);
        self.update(|state| match event.method.split_once('.').unwrap_or_default() {
            ("Target", "attachedToTarget") => self.attached(state, session, params),
            ("Target", "detachedFromTarget") => detached(state, params.text("sessionId")),
            ("Inspector", "targetCrashed") if state.tabs.iter().any(|tab| tab.session == session) => {
                state.lost = Some("the page crashed".into());
            }
            ("Page", "javascriptDialogOpening") => self.dialog_opened(state, session, params),
            ("Page", "javascriptDialogClosed") => {
                state.guests_alert = None;
                state.stirred |= state.dialog.take().is_some();
            }
            ("Page", "fileChooserOpened") => state.chooser = Some((session.into(), params["backendNodeId"].clone())),
            ("Page", "screencastFrame") => self.screencast_frame(state, session, params),
            ("Page", "windowOpen") if loads(params.text("url")) => state.popup = Some(Instant::now() + TO_LOAD),
            ("Page", name) => frame_event(state, session, name, params),
            ("Runtime", "bindingCalled") => self.told(state, session, params),
            ("Runtime", name) => runtime_event(state, session, name, params),
            ("Network", name) => self.network_event(state, session, name, params),
            ("Fetch", "requestPaused") => self.paused(state, session, params),
            ("Input", "dragIntercepted") => state.drag = Some(params["data"].clone()),
            ("Browser", name) => self.download_event(state, name, params),
            _ => {}
        });
    }

    fn attached(self: &Arc<Self>, state: &mut State, parent: &str, params: &Value) {
        let (session, target) = (params.text("sessionId"), &params["targetInfo"]);
        let id = target.text("targetId");
        let tab = state.sessions.get(parent).cloned();
        state.sessions.insert(session.into(), tab.clone().unwrap_or_else(|| id.into()));
        if tab.is_some() {
            state.adopt(id, target.text("parentFrameId"), session);
        } else {
            let first = state.tabs.is_empty();
            state.tabs.push(Tab { id: id.into(), session: session.into(), first, used: first, ..Tab::default() });
            let frame = Frame { id: id.into(), tab: id.into(), session: session.into(), ..Frame::default() };
            state.frames.insert(id.into(), frame);
            state.visit(id);
        }
        self.set_up(state, session, tab.is_none());
    }

    /// Closes a tab that was opened for something that will not be shown in it.
    pub fn close_unused(&self, state: &mut State, tab: &str) {
        if state.tab_mut(tab).is_some_and(|tab| !tab.used) {
            self.connection.send(BROWSER, "Target.closeTarget", json!({ "targetId": tab }));
            state.forget_tab(tab);
        }
    }

    fn download_event(&self, state: &mut State, name: &str, params: &Value) {
        let id = params.text("guid");
        if name == "downloadWillBegin" {
            state.downloads.push((id.into(), Some(Instant::now() + TO_LOAD)));
            state
                .activity
                .downloads
                .push(Download { name: params.text("suggestedFilename").into(), ..Download::default() });
            self.close_unused(state, params.text("frameId"));
        } else if let Some(index) = state.downloads.iter().position(|(other, _)| other == id)
            && params.text("state") != "inProgress"
        {
            state.downloads[index].1 = None;
            let download = &mut state.activity.downloads[index];
            download.complete = params.text("state") == "completed";
            download.path = Some(self.downloads.join(id)).filter(|path| path.exists());
        }
        state.stirred = true;
    }

    /// Takes a message from the scripts in a page.
    fn told(&self, state: &mut State, session: &str, params: &Value) {
        let message: Value = serde_json::from_str(params.text("payload")).unwrap_or_default();
        state.stirred |= message["changed"] == true;
        for flash in message.list("flashes") {
            let line = text::squeeze(flash[0].as_str().unwrap_or_default());
            // Text that was there before the input is no news, unless a live region says it again.
            if state.flashes.len() < MOST_NOTES && (flash[1] == true || !state.old_lines.contains(&line)) {
                state.stirred |= state.flashes.insert(line);
            }
        }
        for line in message.list("withdrawn").iter().filter_map(Value::as_str).map(text::squeeze) {
            if state.flashes.shift_remove(&line) {
                state.withdrawn.insert(line);
            }
        }
        self.clipboard_message(state, session, &params["executionContextId"], &message);
        if let Some(origin) = message["restored"].as_str() {
            self.remove_prelude(state, origin);
        }
        if message["gesture"].is_object() {
            super::gesture::note(state, session, &params["executionContextId"], &message["gesture"]);
        }
    }
}

/// Whether going to a URL loads a document, as `mailto:` and `javascript:` do not.
fn loads(url: &str) -> bool {
    ["http:", "https:", "file:", "blob:"].iter().any(|scheme| url.starts_with(scheme))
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
        "frameScheduledNavigation" if params["delay"] == 0 && loads(params.text("url")) => frame.ask(),
        "frameRequestedNavigation" if loads(params.text("url")) => match params.text("disposition") {
            "currentTab" => frame.ask(),
            _ => frame.asked = None,
        },
        "frameStartedLoading" => frame.start(),
        "frameStartedNavigating" if !params.text("navigationType").to_lowercase().contains("samedocument") => {
            frame.start()
        }
        "navigatedWithinDocument" | "downloadWillBegin" => frame.asked = None,
        "frameStoppedLoading" => (frame.loading, frame.stopped) = (None, frame.navigations),
        _ => return,
    }
    state.stirred = true;
}

fn navigated(state: &mut State, session: &str, loaded: &Value) {
    let id = loaded.text("id");
    state.forget_children(id);
    if let Ok(url) = url::Url::parse(loaded.text("url"))
        && url.origin().is_tuple()
    {
        state.traces.origins.insert(url.origin().ascii_serialization());
    }
    state.frames_seen += 1;
    state.stirred = true;
    if let Some(frame) = state.frames.get_mut(id) {
        session.clone_into(&mut frame.session);
        frame.asked = None;
        frame.loading = (loaded.text("url") != "about:blank").then(|| Instant::now() + TO_LOAD);
        if frame.parent.is_some() {
            frame.number = state.frames_seen;
        }
    }
    if let Some(tab) = state.tab_mut(id) {
        tab.loader = loaded.text("loaderId").into();
        if loaded.text("url") != "about:blank" && !std::mem::replace(&mut tab.used, true) {
            state.popup = None;
        }
        state.traffic.abandon(id);
    }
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
        "consoleAPICalled" if params.text("type") == "error" && state.activity.console_errors.len() < MOST_NOTES => {
            let parts: Vec<String> = params.list("args").iter().map(describe).collect();
            state.activity.console_errors.push(parts.join(" "));
        }
        "exceptionThrown" if state.activity.exceptions.len() < MOST_NOTES => {
            let loading = state.current_frames().any(|frame| frame.parent.is_none() && frame.loading.is_some());
            let Activity { exceptions, old_exceptions, .. } = &mut state.activity;
            *old_exceptions += usize::from(loading && *old_exceptions == exceptions.len());
            exceptions.push(thrown(&params["exceptionDetails"]));
        }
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
