//! Copies and pastes with the keys that a person would use. Each context has a clipboard of its own.

use serde_json::{Value, json};

use super::{
    context::{Context, delivered},
    keyboard,
    keys::{self, Stroke},
    pointer,
    script::invocation,
    state::{Frame, State},
};
use crate::page::{DriverError, Handle};

/// Whether a chord pastes.
pub(super) fn pastes(chord: &str) -> bool {
    let chord = chord.to_lowercase().replace(' ', "");
    chord == "shift+insert"
        || chord.strip_suffix("+v").is_some_and(|held| ["control", "ctrl", "meta", "cmd"].contains(&held))
}

/// The chord of an editing command. It names the command too, as the keys for it differ between systems.
pub(super) fn command(name: &'static str, letter: char) -> Result<Vec<Stroke>, DriverError> {
    let mut events = keys::chord(&format!("{}+{letter}", if cfg!(target_os = "macos") { "Meta" } else { "Control" }))?;
    events[1].command = Some(name);
    Ok(events)
}

pub(super) async fn copy(context: &Context, node: Handle) -> Result<(), DriverError> {
    pointer::aim(context, node, "place").await?;
    context.run_on::<()>(node, "selectText", json!(null)).await?;
    delivered(keyboard::keys(context, command("copy", 'c')?).await)
}

/// Pastes into a node, or at the caret.
pub(super) async fn paste(context: &Context, node: Option<Handle>, text: Option<&str>) -> Result<(), DriverError> {
    let frame = match node {
        Some(node) => context.frame_of(node)?,
        None => context.main_frame()?,
    };
    if let Some(node) = node {
        context.run_on::<()>(node, "focus", json!(null)).await?;
        context.run::<Value>(&frame, "verdict", json!([])).await?;
    }
    let copied = context.read(|state| state.activity.clipboard.clone()).unwrap_or_default();
    paste_in(context, &frame, text.unwrap_or(&copied)).await
}

pub(super) async fn paste_in(context: &Context, frame: &Frame, text: &str) -> Result<(), DriverError> {
    context
        .bounded(context.protocol.evaluate(context, frame, &invocation("loadClipboard", &json!([text])), true))
        .await?;
    let sent = async {
        keyboard::keys(context, command("paste", 'v')?).await?;
        context.run::<bool>(frame, "pasted", json!([])).await
    };
    match sent.await {
        // Another context copied just then, and the page was kept from seeing its text.
        Ok(false) => Err(DriverError::NotReady("did not take what was pasted".into())),
        other => delivered(other),
    }
}

/// Takes note of what a page copied, or gives it what it asks to read.
pub(super) fn clipboard_message(context: &Context, state: &mut State, frame: Option<&Frame>, message: &Value) {
    if let Some(text) = message["copied"].as_str() {
        (state.activity.clipboard, state.stirred) = (Some(text.into()), true);
    }
    if let Some(frame) = frame.filter(|_| message["wantsClipboard"] == true) {
        context.start(frame, "giveClipboard", json!([state.activity.clipboard.as_deref().unwrap_or_default()]));
    }
}
