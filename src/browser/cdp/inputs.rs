//! Sends keys, the pointer and files to Chromium.

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        dom::{BackendNodeId, ResolveNodeParams},
        input::{
            DispatchDragEventParams, DispatchDragEventType, DispatchKeyEventParams, DispatchKeyEventType,
            DispatchMouseEventParams, DispatchMouseEventType, DragData, InsertTextParams, MouseButton,
            SetInterceptDragsParams,
        },
        page::SetInterceptFileChooserDialogParams,
    },
    js_protocol::runtime::CallFunctionOnParams,
};
use serde_json::Value;

use super::{
    Cdp,
    command::{AnyCommand, call, call_all, post, send},
};
use crate::browser::{
    context::{Context, Stop},
    keys::{CONTROL, META, Stroke},
    pointer::{Mouse, Point},
    protocol::{Drag, Inputs, Sent},
    state::Frame,
};

fn key_event(stroke: &Stroke) -> DispatchKeyEventParams {
    let Stroke { key, down, modifiers, command } = stroke;
    let kind = match (down, stroke.text()) {
        (false, _) => DispatchKeyEventType::KeyUp,
        (true, "") => DispatchKeyEventType::RawKeyDown,
        (true, _) => DispatchKeyEventType::KeyDown,
    };
    // On macOS these shortcuts belong to the menu bar, which sent keys never reach.
    let editing = [("a", "selectAll"), ("c", "copy"), ("x", "cut"), ("v", "paste"), ("z", "undo")];
    let from_menu = cfg!(target_os = "macos") && *down && matches!(*modifiers, CONTROL | META);
    let shortcut = editing.iter().find(|(letter, _)| from_menu && *letter == key.name).map(|(_, command)| *command);
    DispatchKeyEventParams {
        key: Some(key.name.to_string()),
        code: Some(key.code.to_string()),
        windows_virtual_key_code: Some(key.number.into()),
        modifiers: Some((*modifiers).into()),
        text: Some(stroke.text().into()),
        commands: command.or(shortcut).map(|command| vec![command.into()]),
        ..DispatchKeyEventParams::new(kind)
    }
}

pub(super) fn mouse_event(event: &Mouse, modifiers: u8) -> DispatchMouseEventParams {
    use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
    let modifiers = Some(modifiers.into());
    match *event {
        Mouse::Move { at, held } => DispatchMouseEventParams {
            modifiers,
            button: Some(if held { MouseButton::Left } else { MouseButton::None }),
            buttons: Some(held.into()),
            ..DispatchMouseEventParams::new(MouseMoved, at.x, at.y)
        },
        Mouse::Button { at, down, right, count } => DispatchMouseEventParams {
            modifiers,
            click_count: Some(count.into()),
            button: Some(if right { MouseButton::Right } else { MouseButton::Left }),
            buttons: Some(i64::from(down) << u8::from(right)),
            force: Some(if down { 0.5 } else { 0.0 }),
            ..DispatchMouseEventParams::new(if down { MousePressed } else { MouseReleased }, at.x, at.y)
        },
    }
}

#[async_trait]
impl Inputs for Cdp {
    async fn keys(&self, context: &Context, text: Option<(&Frame, &str)>, strokes: &[Stroke]) -> Result<(), Stop> {
        let mut commands = Vec::from_iter(text.map(|(_, text)| InsertTextParams::new(text).into()));
        commands.extend(strokes.iter().map(|stroke| key_event(stroke).into()));
        call_all(context, commands).await
    }

    async fn mouse(&self, context: &Context, events: &[Mouse], modifiers: u8) -> Result<(), Stop> {
        call_all(context, events.iter().map(|event| mouse_event(event, modifiers).into()).collect()).await
    }

    async fn intercept_drags(&self, context: &Context, _: &Frame, on: bool) -> Result<(), Stop> {
        post(&context.connection, &context.tab()?.session, SetInterceptDragsParams::new(on));
        Ok(())
    }

    async fn drag(&self, context: &Context, phase: Drag, at: Point, data: &Value) -> Result<(), Stop> {
        let kind = match phase {
            Drag::Enter => DispatchDragEventType::DragEnter,
            Drag::Over => DispatchDragEventType::DragOver,
            Drag::Drop => DispatchDragEventType::Drop,
            Drag::Cancel => DispatchDragEventType::DragCancel,
        };
        let event = DispatchDragEventParams::new(kind, at.x, at.y, DragData::new(Vec::new(), 0));
        call_all(context, vec![AnyCommand::from(event).with("data", data.clone())]).await
    }

    fn intercept_chooser(&self, context: &Context, frame: &Frame, on: bool) -> Sent<Value> {
        send(&context.connection, &frame.session, SetInterceptFileChooserDialogParams::new(on))
    }

    async fn call_on_chooser(
        &self,
        context: &Context,
        chooser: (String, Value),
        function: &str,
    ) -> Result<Value, Stop> {
        let (session, input) = chooser;
        let node = ResolveNodeParams { backend_node_id: input.as_i64().map(BackendNodeId::new), ..Default::default() };
        let function = CallFunctionOnParams {
            object_id: call(context, &session, node).await?.object.object_id,
            await_promise: Some(true),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new(function)
        };
        Ok(call(context, &session, function).await?.result.value.unwrap_or_default())
    }
}
