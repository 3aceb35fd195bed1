//! Sends keys, the pointer and files to Firefox.

use async_trait::async_trait;
use futures::FutureExt;
use serde_json::{Value, json};

use super::{Bidi, call, send, value};
use crate::{
    browser::{
        context::{Context, Stop},
        keys::{Key, Stroke},
        pointer::{Mouse, Point},
        protocol::{Drag, Inputs, Sent},
        state::Frame,
    },
    page::DriverError,
};

/// WebDriver writes a key that has a name as a character of the private use area.
const NAMED: [(&str, char); 18] = [
    ("Backspace", '\u{e003}'),
    ("Tab", '\u{e004}'),
    ("Enter", '\u{e006}'),
    ("Shift", '\u{e008}'),
    ("Control", '\u{e009}'),
    ("Alt", '\u{e00a}'),
    ("Escape", '\u{e00c}'),
    ("PageUp", '\u{e00e}'),
    ("PageDown", '\u{e00f}'),
    ("End", '\u{e010}'),
    ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'),
    ("ArrowUp", '\u{e013}'),
    ("ArrowRight", '\u{e014}'),
    ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'),
    ("Delete", '\u{e017}'),
    ("Meta", '\u{e03d}'),
];
const BEFORE_F1: u32 = 0xe030;

fn character(Key { name, .. }: &Key) -> Result<char, DriverError> {
    let named = NAMED.iter().find(|(other, _)| other == name).map(|(_, character)| *character);
    let function = || char::from_u32(BEFORE_F1 + name.strip_prefix('F')?.parse::<u32>().ok()?);
    let found = name.parse().ok().or(named).or_else(function);
    found.ok_or_else(|| DriverError::Failed(format!("Firefox cannot be sent the key {name}")))
}

/// `device` is `key` or `pointer`.
async fn perform(context: &Context, device: &str, actions: Vec<Value>) -> Result<(), Stop> {
    if actions.is_empty() {
        return Ok(());
    }
    let tab = context.tab()?.id;
    let params = json!({ "context": tab, "actions": [{ "type": device, "id": device, "actions": actions }] });
    let outcome = call(context, "input.performActions", params).await;
    if let Err(Stop::Gone(_)) = outcome {
        // Firefox ignores a press of what it takes to be down still.
        drop(send(context, "input.releaseActions", json!({ "context": tab })));
    }
    outcome.map(drop)
}

#[async_trait]
impl Inputs for Bidi {
    async fn keys(&self, context: &Context, text: Option<(&Frame, &str)>, strokes: &[Stroke]) -> Result<(), Stop> {
        let action = |stroke: &Stroke| {
            Ok(json!({ "type": if stroke.down { "keyDown" } else { "keyUp" }, "value": character(&stroke.key)? }))
        };
        let actions = strokes.iter().map(action).collect::<Result<_, DriverError>>()?;
        if let Some((frame, text)) = text {
            context.run::<()>(frame, "insertText", json!([text])).await?;
        }
        perform(context, "key", actions).await
    }

    /// Firefox keeps track of the keys and buttons that are down, and counts the clicks.
    async fn mouse(&self, context: &Context, events: &[Mouse], _: u8) -> Result<(), Stop> {
        let go = |at: Point| json!({ "type": "pointerMove", "x": at.x.max(0.0), "y": at.y.max(0.0) });
        let mut actions = Vec::new();
        for event in events {
            match *event {
                Mouse::Move { at, .. } => actions.push(go(at)),
                Mouse::Button { at, down, right, .. } => {
                    // The pointer cannot leave the page, and its corner is the nearest thing.
                    actions.extend((at.x < 0.0).then(|| go(at)));
                    let kind = if down { "pointerDown" } else { "pointerUp" };
                    actions.push(json!({ "type": kind, "button": if right { 2 } else { 0 } }));
                }
            }
        }
        perform(context, "pointer", actions).await
    }

    async fn intercept_drags(&self, context: &Context, frame: &Frame, on: bool) -> Result<(), Stop> {
        context.run(frame, "carryDrags", json!([on])).await
    }

    async fn drag(&self, context: &Context, phase: Drag, at: Point, _: &Value) -> Result<(), Stop> {
        let release = match phase {
            Drag::Drop | Drag::Cancel => vec![json!({ "type": "pointerUp", "button": 0 })],
            Drag::Enter | Drag::Over => Vec::new(),
        };
        perform(context, "pointer", release).await?;
        context.run(&context.main_frame()?, "dragTo", json!([phase, at])).await
    }

    /// Firefox tells of every chooser.
    fn intercept_chooser(&self, _: &Context, _: &Frame, _: bool) -> Sent<Value> {
        std::future::ready(Ok(Value::Null)).boxed()
    }

    async fn call_on_chooser(
        &self,
        context: &Context,
        chooser: (String, Value),
        function: &str,
    ) -> Result<Value, Stop> {
        let (frame, input) = chooser;
        let params = json!({
            "functionDeclaration": function, "this": { "sharedId": input }, "target": { "context": frame },
            "awaitPromise": true,
        });
        Ok(value::plain(call(context, "script.callFunction", params).await?["result"].take()).unwrap_or_default())
    }
}
