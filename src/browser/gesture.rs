//! Waits for a person to show what a step means.

use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    context::Context,
    script::invocation,
    state::{Frame, State},
};
use crate::page::{DriverError, Handle, Input};

const PRELUDE: &str = "gesture";

/// What `gesture.js` reports.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Gesture {
    Click { id: u32, right: bool },
    Fill { id: u32, text: String },
    Select { id: u32, options: Vec<usize> },
    Press { id: Option<u32>, key: String },
}

pub(super) fn note(state: &mut State, frame: &Frame, report: &Value) {
    let current = state.visits.last() == Some(&frame.tab);
    let Some(gesture) = Gesture::deserialize(report).ok().filter(|_| current) else { return };
    let node = |id| Handle { frame: frame.number, id };
    state.gestures.push_back(match gesture {
        Gesture::Click { id, right } => Input::Click { node: node(id), count: 1, right, holding: Vec::new() },
        Gesture::Fill { id, text } => Input::Fill { node: node(id), text },
        Gesture::Select { id, options } => Input::Select { node: node(id), options },
        Gesture::Press { id, key } => Input::Press { node: id.map(node), key },
    });
}

pub(super) async fn next_gesture(context: &Context) -> Result<Input, DriverError> {
    loop {
        context.tab()?;
        // The key or click that ends some typing is a second gesture, kept for the next call.
        if let Some(input) = context.update(|state| state.gestures.pop_front()) {
            stop_watching(context).await;
            return Ok(input);
        }
        if !context.read(|state| state.preludes.contains_key(PRELUDE)) {
            context.add_prelude(PRELUDE, invocation("watchPerson", &json!([true]))).await?;
        }
        context.within(Duration::from_secs(60), |state| !state.gestures.is_empty() || state.tabs.is_empty()).await;
    }
}

/// Lets inputs through again. Needed before any is sent, as a wait for a gesture can be dropped.
pub(super) async fn stop_watching(context: &Context) {
    if context.read(|state| state.preludes.contains_key(PRELUDE)) {
        context.update(|state| context.remove_prelude(state, PRELUDE));
        join_all(context.frames().iter().map(|frame| context.run::<()>(frame, "watchPerson", json!([false])))).await;
    }
}
