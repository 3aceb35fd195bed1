//! Sends keys, the pointer and files to Chromium.

use async_trait::async_trait;
use futures::{FutureExt, future::try_join_all};
use serde_json::{Value, json};

use super::Cdp;
use crate::browser::{
    context::{Context, Stop},
    keys::{CONTROL, META, Stroke},
    pointer::{Mouse, Point},
    protocol::{Drag, Inputs, Sent},
    state::Frame,
};

pub(super) const MOUSE: &str = "Input.dispatchMouseEvent";

/// Sends commands without waiting between them.
async fn call_all(context: &Context, commands: impl Iterator<Item = (&str, Value)>) -> Result<(), Stop> {
    let session = context.tab()?.session;
    let replies: Vec<_> = commands.map(|(method, params)| context.connection.call(&session, method, params)).collect();
    context.bounded(try_join_all(replies)).await.map(drop)
}

fn key_event(stroke: &Stroke) -> Value {
    let Stroke { key, down, modifiers, command } = stroke;
    let kind = match (down, stroke.text()) {
        (false, _) => "keyUp",
        (true, "") => "rawKeyDown",
        (true, _) => "keyDown",
    };
    // On macOS these shortcuts belong to the menu bar, which sent keys never reach.
    let editing = [("a", "selectAll"), ("c", "copy"), ("x", "cut"), ("v", "paste"), ("z", "undo")];
    let from_menu = cfg!(target_os = "macos") && *down && matches!(*modifiers, CONTROL | META);
    let shortcut = editing.iter().find(|(letter, _)| from_menu && *letter == key.name).map(|(_, command)| *command);
    json!({
        "type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.number,
        "modifiers": modifiers, "text": stroke.text(), "commands": Vec::from_iter(command.or(shortcut)),
    })
}

pub(super) fn mouse_event(event: &Mouse, modifiers: u8) -> Value {
    match *event {
        Mouse::Move { at, held } => json!({
            "type": "mouseMoved", "x": at.x, "y": at.y, "modifiers": modifiers,
            "button": if held { "left" } else { "none" }, "buttons": u8::from(held),
        }),
        Mouse::Button { at, down, right, count } => json!({
            "type": if down { "mousePressed" } else { "mouseReleased" },
            "x": at.x, "y": at.y, "modifiers": modifiers, "clickCount": count,
            "button": if right { "right" } else { "left" },
            "buttons": u8::from(down) << u8::from(right),
            "force": if down { 0.5 } else { 0.0 },
        }),
    }
}

#[async_trait]
impl Inputs for Cdp {
    async fn keys(&self, context: &Context, text: Option<(&Frame, &str)>, strokes: &[Stroke]) -> Result<(), Stop> {
        let mut commands = Vec::from_iter(text.map(|(_, text)| ("Input.insertText", json!({ "text": text }))));
        commands.extend(strokes.iter().map(|stroke| ("Input.dispatchKeyEvent", key_event(stroke))));
        call_all(context, commands.into_iter()).await
    }

    async fn mouse(&self, context: &Context, events: &[Mouse], modifiers: u8) -> Result<(), Stop> {
        let commands: Vec<_> = events.iter().map(|event| (MOUSE, mouse_event(event, modifiers))).collect();
        call_all(context, commands.into_iter()).await
    }

    async fn intercept_drags(&self, context: &Context, _: &Frame, on: bool) -> Result<(), Stop> {
        context.connection.send(&context.tab()?.session, "Input.setInterceptDrags", json!({ "enabled": on }));
        Ok(())
    }

    async fn drag(&self, context: &Context, phase: Drag, at: Point, data: &Value) -> Result<(), Stop> {
        let kind = match phase {
            Drag::Enter => "dragEnter",
            Drag::Over => "dragOver",
            Drag::Drop => "drop",
            Drag::Cancel => "dragCancel",
        };
        let event = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
        context.call(&context.tab()?.session, "Input.dispatchDragEvent", event).await.map(drop)
    }

    fn intercept_chooser(&self, context: &Context, frame: &Frame, on: bool) -> Sent<Value> {
        context.connection.call(&frame.session, "Page.setInterceptFileChooserDialog", json!({ "enabled": on })).boxed()
    }

    async fn call_on_chooser(
        &self,
        context: &Context,
        chooser: (String, Value),
        function: &str,
    ) -> Result<Value, Stop> {
        let (session, input) = chooser;
        let input = context.call(&session, "DOM.resolveNode", json!({ "backendNodeId": input })).await?;
        let call = json!({
            "objectId": input["object"]["objectId"], "functionDeclaration": function,
            "awaitPromise": true, "returnByValue": true,
        });
        Ok(context.call(&session, "Runtime.callFunctionOn", call).await?["result"]["value"].take())
    }
}
