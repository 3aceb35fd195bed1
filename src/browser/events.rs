//! What either browser's events do to a context's state.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    clipboard,
    connection::Fields,
    context::Context,
    state::{Frame, State, TO_LOAD, Tab},
};
use crate::page::{Activity, driver::Download, text};

/// The most console errors, exceptions or flashes that are kept, so that a noisy page cannot fill memory.
const MOST_NOTES: usize = 1000;

/// Whether going to a URL loads a document, as `mailto:` and `javascript:` do not.
pub(super) fn loads(url: &str) -> bool {
    ["http:", "https:", "file:", "blob:"].iter().any(|scheme| url.starts_with(scheme))
}

/// Closes a tab that was opened for something that will not be shown in it.
pub(super) fn close_unused(context: &Context, state: &mut State, tab: &str) {
    if state.tab_mut(tab).is_some_and(|tab| !tab.used) {
        drop(context.protocol.close_tab(context, tab));
        state.forget_tab(tab);
    }
}

/// Takes a message from the scripts in a frame.
pub(super) fn told(context: &Context, state: &mut State, frame: Option<&Frame>, payload: &str) {
    let message: Value = serde_json::from_str(payload).unwrap_or_default();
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
    clipboard::clipboard_message(context, state, frame, &message);
    if let Some(origin) = message["restored"].as_str() {
        context.remove_prelude(state, origin);
    }
    if message["dragging"] == true {
        state.drag = Some(json!({}));
    }
    if let Some(frame) = frame.filter(|_| message["gesture"].is_object()) {
        super::gesture::note(state, frame, &message["gesture"]);
    }
}

impl State {
    pub fn tab_opened(&mut self, id: &str, session: &str) {
        let first = self.tabs.is_empty();
        self.sessions.insert(session.into(), id.into());
        self.tabs.push(Tab { id: id.into(), session: session.into(), first, used: first, ..Tab::default() });
        let frame = Frame { id: id.into(), tab: id.into(), session: session.into(), ..Frame::default() };
        self.frames.insert(id.into(), frame);
        self.visit(id);
    }

    /// A frame has a new document. `loader` identifies its load.
    pub fn navigated(&mut self, id: &str, url: &str, loader: &str) {
        self.forget_children(id);
        self.frames_seen += 1;
        self.stirred = true;
        if let Some(frame) = self.frames.get_mut(id) {
            frame.asked = None;
            frame.loading = (url != "about:blank").then(|| Instant::now() + TO_LOAD);
            if frame.parent.is_some() {
                frame.number = self.frames_seen;
            }
        }
        if let Some(tab) = self.tab_mut(id) {
            tab.loader = loader.into();
            if url != "about:blank" && !std::mem::replace(&mut tab.used, true) {
                self.popup = None;
            }
            self.traffic.abandon(id);
        }
    }

    pub fn download_began(&mut self, id: &str, name: &str) {
        self.downloads.push((id.into(), Some(Instant::now() + TO_LOAD)));
        self.activity.downloads.push(Download { name: name.into(), ..Download::default() });
        self.stirred = true;
    }

    pub fn download_ended(&mut self, id: &str, complete: bool, path: std::path::PathBuf) {
        let Some(index) = self.downloads.iter().position(|(other, until)| other == id && until.is_some()) else {
            return;
        };
        self.downloads[index].1 = None;
        let download = &mut self.activity.downloads[index];
        (download.complete, download.path) = (complete, path.exists().then_some(path));
        self.stirred = true;
    }

    pub fn console_error(&mut self, text: String) {
        if self.activity.console_errors.len() < MOST_NOTES {
            self.activity.console_errors.push(text);
        }
    }

    pub fn exception(&mut self, text: String) {
        let loading = self.current_frames().any(|frame| frame.parent.is_none() && frame.loading.is_some());
        let Activity { exceptions, old_exceptions, .. } = &mut self.activity;
        if exceptions.len() < MOST_NOTES {
            *old_exceptions += usize::from(loading && *old_exceptions == exceptions.len());
            exceptions.push(text);
        }
    }
}
