//! [`Driver`] for a context of either browser.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    clipboard,
    context::{Context, Stop, delivered},
    dialog, gesture, keyboard, navigation, observe, picture, pointer, session, upload,
};
use crate::page::{
    Activity, Driver, DriverError, Handle, Input, Node, Snapshot, SnapshotOptions, WaitUntil, Way,
    driver::{DevTools, Session},
};

/// Some changes, such as a script's to a field's value, are announced by nothing.
const UNANNOUNCED: Duration = Duration::from_millis(100);
const TO_FETCH_BODIES: Duration = Duration::from_secs(2);

async fn dispatch(context: &Context, input: &Input) -> Result<(), DriverError> {
    if let Some(dialog) = context.read(|state| state.dialog.clone()) {
        return dialog::answer(context, dialog, input).await;
    }
    match input {
        Input::Goto(url) => navigation::goto(context, url).await,
        Input::Back => navigation::travel(context, -1).await,
        Input::Forward => navigation::travel(context, 1).await,
        Input::Reload => navigation::travel(context, 0).await,
        Input::Click { node, count, right, holding } => pointer::click(context, *node, *count, *right, holding).await,
        Input::Copy(node) => clipboard::copy(context, *node).await,
        Input::Paste { node, text } => clipboard::paste(context, Some(*node), text.as_deref()).await,
        Input::Clock { offset, fire } => move_clock(context, *offset, *fire).await,
        Input::Hover(node) => pointer::hover(context, *node).await,
        Input::Fill { node, text } => keyboard::fill(context, *node, text).await,
        Input::Select { node, options } => keyboard::select(context, *node, options).await,
        Input::Press { node, key } => keyboard::press(context, *node, key).await,
        Input::Type(text) => keyboard::type_keys(context, text).await,
        Input::Upload { node, files } => upload::upload(context, *node, files).await,
        Input::Drag { node, to } => pointer::drag(context, *node, *to).await,
        Input::Scroll { node, way } => scroll(context, *node, *way).await,
        Input::ClickOutside => pointer::click_outside(context).await,
        Input::SwitchTab(which) => navigation::switch_tab(context, *which).await,
        Input::CloseTab => navigation::close_tab(context).await,
    }
}

async fn move_clock(context: &Context, offset: i64, fire: Duration) -> Result<(), DriverError> {
    for frame in context.frames() {
        delivered(context.run::<()>(&frame, "advance", json!([offset, fire.as_millis()])).await)?;
    }
    delivered(context.set_clock(offset).await)
}

async fn scroll(context: &Context, node: Option<Handle>, way: Way) -> Result<(), DriverError> {
    let frame = match node {
        Some(node) => context.frame_of(node)?,
        None => context.main_frame()?,
    };
    let arguments = json!([node.map(|node| node.id), format!("{way:?}").to_lowercase()]);
    delivered(context.run::<()>(&frame, "scroll", arguments).await)
}

#[async_trait]
impl Driver for Context {
    async fn observe(&self, look: &SnapshotOptions) -> Result<Snapshot, DriverError> {
        observe::snapshot(self, look).await
    }

    async fn read_node(&self, node: Handle) -> Result<Option<Node>, DriverError> {
        match self.run_on(node, "read", Value::Null).await {
            Err(Stop::DriverError(fault)) => Err(fault),
            other => Ok(other.unwrap_or_default()),
        }
    }

    async fn leave(&self) -> Result<(), DriverError> {
        match self.read(|state| state.dialog.clone().filter(|dialog| dialog.on_leaving)) {
            Some(dialog) => dialog::close_dialog(self, dialog, true).await,
            None => Ok(()),
        }
    }

    async fn perform(&self, input: &Input) -> Result<(), DriverError> {
        self.alive()?;
        gesture::stop_watching(self).await;
        if self.settings.slow_motion > 0 {
            tokio::time::sleep(Duration::from_millis(self.settings.slow_motion)).await;
        }
        let (flashes, old_lines) = self.update(|state| {
            state.activity.inputs += 1;
            state.withdrawn.clear();
            state.activity.old_exceptions = state.activity.exceptions.len();
            (std::mem::take(&mut state.flashes), std::mem::replace(&mut state.old_lines, state.lines.clone()))
        });
        let outcome = dispatch(self, input).await;
        if let Err(DriverError::NotReady(_)) = outcome {
            self.update(|state| {
                // Nothing was sent, so what happened meanwhile belongs to the input before.
                let Activity { inputs, requests, alerts, .. } = &mut state.activity;
                *inputs -= 1;
                let numbers = requests
                    .iter_mut()
                    .map(|request| &mut request.input)
                    .chain(alerts.iter_mut().map(|alert| &mut alert.0));
                numbers.for_each(|number| *number = (*number).min(*inputs));
                state.flashes = flashes.into_iter().chain(state.flashes.drain(..)).collect();
                state.old_lines = old_lines;
            });
        }
        outcome
    }

    async fn settle(&self, patience: WaitUntil) -> Result<(), DriverError> {
        navigation::wait_for_work(self, patience).await
    }

    async fn changed(&self, longest: Duration) {
        self.within(longest.min(UNANNOUNCED), |state| state.stirred).await;
    }

    async fn activity(&self) -> Activity {
        let _ = tokio::time::timeout(TO_FETCH_BODIES, self.protocol.catch_up(self)).await;
        self.within(TO_FETCH_BODIES, |state| state.traffic.fetching == 0 || state.dialog.is_some()).await;
        self.read(|state| Activity {
            tabs: state.tabs.len(),
            leaving: state.is_leaving(),
            is_unchanged: !state.stirred && state.lost.is_none(),
            ..state.activity.clone()
        })
    }

    async fn screenshot(&self, outline: &[Handle], mask: &[String]) -> Result<Vec<u8>, DriverError> {
        picture::picture(self, outline, mask).await
    }

    async fn painted(&self, node: Handle) -> Result<bool, DriverError> {
        picture::paints(self, node).await
    }

    async fn session(&self) -> Result<Session, DriverError> {
        session::save(self).await
    }

    async fn evaluate(&self, expression: &str) -> Result<Value, DriverError> {
        match self.evaluate_in(&self.main_frame()?, expression).await {
            Ok(value) => Ok(value.unwrap_or_default()),
            Err(Stop::Dialog) => Err(DriverError::Failed("a dialog that waits for an answer blocks the script".into())),
            Err(Stop::Gone(reason)) => Err(DriverError::Failed(format!("the script did not finish: {reason}"))),
            Err(Stop::DriverError(fault)) => Err(fault),
        }
    }

    async fn screencast(&self, mask: &[String], frames: Box<dyn Fn(Vec<u8>) + Send + Sync>) -> Result<(), DriverError> {
        picture::film(self, mask, frames.into()).await
    }

    async fn gesture(&self) -> Result<Input, DriverError> {
        gesture::next_gesture(self).await
    }

    async fn devtools(&self) -> Result<DevTools, DriverError> {
        self.protocol.lend(self.this.upgrade().expect("it is borrowed")).await
    }

    async fn close(&self) {
        self.protocol.retire(self);
    }
}
