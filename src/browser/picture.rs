//! Screenshots and screencasts, and what they show to be painted.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::join_all;
use serde_json::json;

use super::{
    context::{Context, Stop},
    pointer,
    script::invocation,
};
use crate::page::{DriverError, Handle};

/// How far around a node's middle `painted` looks, in CSS pixels.
const REACH: (f64, f64) = (60.0, 12.0);

/// The purpose of the prelude that hides secrets from a screencast.
pub(super) const MASK: &str = "mask";

/// A part of the viewport, in CSS pixels.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

async fn capture(context: &Context, part: Option<Area>) -> Result<Vec<u8>, Stop> {
    Ok(BASE64_STANDARD.decode(context.protocol.capture(context, part).await?).unwrap_or_default())
}

pub(super) async fn picture(context: &Context, outline: &[Handle], mask: &[String]) -> Result<Vec<u8>, DriverError> {
    let frames = if outline.is_empty() && mask.is_empty() { Vec::new() } else { context.frames() };
    let run = async {
        for frame in &frames {
            let ids: Vec<u32> = outline.iter().filter(|node| node.frame == frame.number).map(|node| node.id).collect();
            context.run::<()>(frame, "decorate", json!([ids, mask])).await?;
            if frame.parent.is_some() {
                // A frame in another process draws in its own time.
                context.run::<()>(frame, "frames", json!([2])).await?;
            }
        }
        capture(context, None).await
    };
    let picture = if context.read(|state| state.dialog.is_some()) { Err(Stop::Dialog) } else { run.await };
    join_all(frames.iter().map(|frame| context.run::<()>(frame, "undecorate", json!([])))).await;
    Ok(picture?)
}

/// Whether hiding a node changes the pixels around it.
pub(super) async fn paints(context: &Context, node: Handle) -> Result<bool, DriverError> {
    if node.frame == super::dialog::FRAME {
        return Ok(true);
    }
    let frame = context.frame_of(node)?;
    let point = match pointer::aim(context, node, "place").await {
        Err(Stop::DriverError(DriverError::NotReady(_))) => return Ok(false),
        other => other?,
    };
    let (x, y) = ((point.x - REACH.0).max(0.0), (point.y - REACH.1).max(0.0));
    let part = Area { x, y, width: 2.0 * REACH.0, height: 2.0 * REACH.1 };
    let shot = async |veiled: Option<u32>| {
        context.run::<()>(&frame, "veil", json!([veiled])).await?;
        context.run::<()>(&frame, "frames", json!([if frame.parent.is_some() { 2 } else { 0 }])).await?;
        capture(context, Some(part)).await
    };
    // Something else may be changing those pixels, so the node is shown both before and after.
    for _ in 0..3 {
        let (before, without, after) = (shot(None).await?, shot(Some(node.id)).await, shot(None).await?);
        let without = without?;
        if before == after || before == without || after == without {
            return Ok(before == after && before != without);
        }
    }
    Ok(pointer::aim(context, node, "hover").await.is_ok())
}

pub(super) async fn film(
    context: &Context,
    mask: &[String],
    frames: Arc<dyn Fn(Vec<u8>) + Send + Sync>,
) -> Result<(), DriverError> {
    if !mask.is_empty() {
        context.add_prelude(MASK, invocation("keepMasked", &json!([mask]))).await?;
    }
    context.update(|state| {
        state.screencast = Some(frames);
        context.protocol.start_screencast(context, state);
    });
    Ok(())
}
