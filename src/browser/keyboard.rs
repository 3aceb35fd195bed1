//! Fills fields and presses keys.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::{
    clipboard,
    context::{Context, Stop, delivered, no_retry},
    keys::{self, Stroke},
    pointer,
};
use crate::page::{DriverError, Handle, WaitUntil};

/// The most arrow keys that are pressed to set a slider.
const MOST_STEPS: usize = 2000;

/// How a field takes its text. `beginFill` in `fields.js` chooses.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Keys,
    /// At once, but for a last real key, which is what wakes `keyup` listeners.
    Text,
    Paste,
    Value,
    Arrows,
    /// A character in each of a row of boxes.
    Boxes,
    /// Pasted over all that a code editor holds, so that it adds no brackets or indents of its own.
    Editor,
    Done,
}

pub(super) async fn keys(context: &Context, strokes: Vec<Stroke>) -> Result<(), Stop> {
    context.protocol.keys(context, None, &strokes).await
}

pub(super) async fn type_keys(context: &Context, text: &str) -> Result<(), DriverError> {
    delivered(keys(context, keys::typing(text)).await)
}

pub(super) async fn press(context: &Context, node: Option<Handle>, key: &str) -> Result<(), DriverError> {
    if clipboard::pastes(key) {
        return clipboard::paste(context, node, None).await;
    }
    let events = keys::chord(key)?;
    let Some(node) = node else { return delivered(keys(context, events).await) };
    let frame = context.frame_of(node)?;
    context.run::<()>(&frame, "focus", json!([node.id])).await?;
    pointer::guarded(context, &frame, keys(context, events)).await
}

pub(super) async fn fill(context: &Context, node: Handle, text: &str) -> Result<(), DriverError> {
    let frame = context.frame_of(node)?;
    if frame.parent.is_some() {
        // Only the frames around it know whether something covers this one.
        pointer::aim(context, node, "field").await?;
    }
    let (pasted, typed) = match context.run_on(node, "beginFill", json!(text)).await? {
        Entry::Done => return Ok(()),
        Entry::Value => return delivered(context.run_on::<()>(node, "setValue", json!(text)).await),
        Entry::Arrows => return slide(context, node, text).await,
        Entry::Boxes => return fill_boxes(context, node, text).await,
        Entry::Editor => {
            keys(context, clipboard::command("selectAll", 'a')?).await?;
            context.run::<IgnoredAny>(&frame, "settle", json!([WaitUntil::Brief, 200])).await?;
            return match text {
                "" => delivered(keys(context, keys::chord("Backspace")?).await),
                _ => clipboard::paste_in(context, &frame, text).await,
            };
        }
        _ if text.is_empty() => ("", keys::chord("Backspace")?),
        Entry::Keys => ("", keys::typing(text)),
        Entry::Text if text.ends_with(|last: char| last.is_ascii_graphic()) => {
            let (most, last) = text.split_at(text.len() - 1);
            (most, keys::typing(last))
        }
        Entry::Text | Entry::Paste => (text, Vec::new()),
    };
    let pasted = (!pasted.is_empty()).then_some((&frame, pasted));
    pointer::guarded(context, &frame, context.protocol.keys(context, pasted, &typed)).await
}

async fn fill_boxes(context: &Context, node: Handle, text: &str) -> Result<(), DriverError> {
    let frame = context.frame_of(node)?;
    for (at, character) in text.chars().filter(|&c| !c.is_whitespace() && c != '-').enumerate() {
        let typed = async {
            context.run_on::<()>(node, "focusBox", json!(at)).await?;
            pointer::guarded(context, &frame, keys(context, keys::typing(&character.to_string()))).await
        };
        typed.await.map_err(|fault| if at == 0 { fault } else { no_retry(fault) })?;
    }
    Ok(())
}

/// Presses arrow keys until a focused ARIA slider has the value.
async fn slide(context: &Context, node: Handle, text: &str) -> Result<(), DriverError> {
    let wanted: f64 =
        text.trim().parse().map_err(|_| DriverError::Failed(format!("a slider cannot be set to \"{text}\"")))?;
    let frame = context.frame_of(node)?;
    let level = async || {
        context.run::<IgnoredAny>(&frame, "settle", json!([WaitUntil::Brief, 200])).await?;
        context.run::<f64>(&frame, "level", json!([node.id])).await
    };
    let mut now = level().await?;
    let mut arrows = [["ArrowLeft", "ArrowRight"], ["ArrowDown", "ArrowUp"]].into_iter().peekable();
    for _ in 0..MOST_STEPS {
        if (now - wanted).abs() < 1e-9 {
            return Ok(());
        }
        let Some(pair) = arrows.peek() else { break };
        let pressed = async {
            keys(context, keys::chord(pair[usize::from(wanted > now)])?).await?;
            level().await
        };
        let next = pressed.await.map_err(|stop| no_retry(stop.into()))?;
        if (next - wanted).abs() >= (now - wanted).abs() {
            arrows.next();
        }
        now = next;
    }
    Err(DriverError::Failed(format!("the slider does not stop at {wanted}; it is now at {now}")))
}

pub(super) async fn select(context: &Context, node: Handle, options: &[usize]) -> Result<(), DriverError> {
    pointer::aim(context, node, "field").await?;
    delivered(context.run_on::<()>(node, "choose", json!(options)).await)
}
