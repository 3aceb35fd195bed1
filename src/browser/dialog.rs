//! Shows a native confirm, prompt or question on leaving as if it were part of the page.

use super::{
    context::{Context, Stop},
    state::State,
};
use crate::page::{DriverError, Flag, Handle, Input, Node, Snapshot};

/// The frame of a dialog's nodes.
pub(super) const FRAME: u32 = u32::MAX;
const FIELD: u32 = 1;
const OK: u32 = 2;
const CANCEL: u32 = 3;

#[derive(Clone)]
pub(super) struct Dialog {
    pub session: String,
    url: String,
    message: String,
    /// What a prompt's field holds.
    pub answer: Option<String>,
    /// Whether there is more to do than to accept it.
    asks: bool,
    pub on_leaving: bool,
}

impl Dialog {
    /// `kind` is `alert`, `confirm`, `prompt` or `beforeunload`, and `offered` is what a prompt holds at first.
    pub fn new(session: &str, kind: &str, url: &str, message: &str, offered: &str) -> Self {
        let on_leaving = kind == "beforeunload";
        let message = if on_leaving { "Leave this page? Unsaved changes may be lost." } else { message }.into();
        let answer = (kind == "prompt").then(|| offered.into());
        Self { session: session.into(), url: url.into(), message, answer, asks: kind != "alert", on_leaving }
    }

    pub fn snapshot(&self) -> Snapshot {
        let node = |id, depth, role: &str, name: &str, flags: &[Flag]| {
            let (role, name) = (role.to_owned(), crate::page::text::squeeze(name));
            let mut node = Node { id, frame: FRAME, depth, kind: role.clone(), role, name, ..Node::default() };
            flags.iter().for_each(|&flag| node.set(flag, true));
            node
        };
        let mut nodes = vec![
            node(4, 0, "document", "", &[]),
            Node { kind: "native".into(), ..node(5, 1, "alertdialog", &self.message, &[Flag::Modal]) },
            node(6, 2, "text", &self.message, &[Flag::Break]),
        ];
        if self.answer.is_some() {
            let field = node(FIELD, 2, "textbox", &self.message, &[Flag::Focused]);
            nodes.push(Node { kind: "text".into(), value: self.answer.clone(), ..field });
        }
        let button = |id, name, alias: &str, flags: &[Flag]| Node {
            aliases: Vec::from_iter(self.on_leaving.then(|| alias.into())),
            ..node(id, 2, "button", name, flags)
        };
        nodes.extend([button(OK, "OK", "Leave", &[Flag::Submit]), button(CANCEL, "Cancel", "Stay", &[])]);
        let mut snapshot = Snapshot { url: self.url.clone(), nodes, ..Snapshot::default() };
        snapshot.link();
        snapshot
    }
}

pub(super) fn dialog_opened(context: &Context, state: &mut State, dialog: Dialog) {
    state.stirred = true;
    if dialog.asks {
        state.dialog = Some(dialog);
        return;
    }
    state.activity.alerts.push((state.activity.inputs, dialog.message.clone()));
    if state.guests > 0 {
        state.guests_alert = Some(dialog);
    } else {
        drop(context.protocol.close_dialog(context, &dialog, true));
    }
}

pub(super) async fn answer(context: &Context, mut dialog: Dialog, input: &Input) -> Result<(), DriverError> {
    let is = |node: &Handle, id| *node == Handle { frame: FRAME, id };
    let accept = match (input, &mut dialog.answer) {
        (Input::Click { node, .. }, _) if is(node, OK) || is(node, CANCEL) => Some(is(node, OK)),
        (Input::Press { node, key }, _) if node.is_none_or(|node| node.frame == FRAME) => {
            let cancels = node.is_some_and(|node| is(&node, CANCEL));
            match key.to_lowercase().as_str() {
                "enter" | "return" => Some(!cancels),
                "escape" | "esc" => Some(false),
                _ => return Err(Stop::Dialog.into()),
            }
        }
        (Input::Click { node, .. }, _) if is(node, FIELD) => None,
        (Input::Fill { node, text }, Some(answer)) if is(node, FIELD) => {
            answer.clone_from(text);
            None
        }
        // A prompt opens with its text selected, so typing replaces it.
        (Input::Type(text), Some(answer)) => {
            answer.clone_from(text);
            None
        }
        _ => return Err(Stop::Dialog.into()),
    };
    let Some(accept) = accept else {
        context.update(|state| state.dialog = Some(dialog));
        return Ok(());
    };
    close_dialog(context, dialog, accept).await
}

pub(super) async fn close_dialog(context: &Context, dialog: Dialog, accept: bool) -> Result<(), DriverError> {
    context.update(|state| {
        state.dialog = None;
        let tab = state.sessions.get(&dialog.session).filter(|_| dialog.on_leaving);
        match tab.and_then(|tab| state.frames.get_mut(tab)) {
            Some(frame) if accept => frame.ask(),
            Some(frame) => (frame.asked, frame.loading) = (None, None),
            None => {}
        }
    });
    super::context::delivered(context.bounded(context.protocol.close_dialog(context, &dialog, accept)).await)
}
