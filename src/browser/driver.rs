//! [`Driver`] for a context of either browser.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::context::{Context, Stop, delivered};
use crate::page::{
    Activity, Driver, DriverError, Handle, Input, Node, Snapshot, SnapshotOptions, WaitUntil, Way,
    driver::{DevTools, Session},
};

/// Some changes, such as a script's to a field's value, are announced by nothing.
const UNANNOUNCED: Duration = Duration::from_millis(100);
const TO_FETCH_BODIES: Duration = Duration::from_secs(2);

impl Context {
    async fn dispatch(&self, input: &Input) -> Result<(), DriverError> {
        if let Some(dialog) = self.read(|state| state.dialog.clone()) {
            return self.answer(dialog, input).await;
        }
        match input {
            Input::Goto(url) => self.goto(url).await,
            Input::Back => self.travel(-1).await,
            Input::Forward => self.travel(1).await,
            Input::Reload => self.travel(0).await,
            Input::Click { node, count, right, holding } => self.click(*node, *count, *right, holding).await,
            Input::Copy(node) => self.copy(*node).await,
            Input::Paste { node, text } => self.paste(Some(*node), text.as_deref()).await,
            Input::Clock { offset, fire } => self.move_clock(*offset, *fire).await,
            Input::Hover(node) => self.hover(*node).await,
            Input::Fill { node, text } => self.fill(*node, text).await,
            Input::Select { node, options } => self.select(*node, options).await,
            Input::Press { node, key } => self.press(*node, key).await,
            Input::Type(text) => self.type_keys(text).await,
            Input::Upload { node, files } => self.upload(*node, files).await,
            Input::Drag { node, to } => self.drag(*node, *to).await,
            Input::Scroll { node, way } => self.scroll(*node, *way).await,
            Input::ClickOutside => self.click_outside().await,
            Input::SwitchTab(which) => self.switch_tab(*which).await,
            Input::CloseTab => self.close_tab().await,
        }
    }

    async fn move_clock(&self, offset: i64, fire: Duration) -> Result<(), DriverError> {
        for frame in self.frames() {
            delivered(self.run::<()>(&frame, "advance", json!([offset, fire.as_millis()])).await)?;
        }
        delivered(self.set_clock(offset).await)
    }

    async fn scroll(&self, node: Option<Handle>, way: Way) -> Result<(), DriverError> {
        let frame = match node {
            Some(node) => self.frame_of(node)?,
            None => self.main_frame()?,
        };
        let arguments = json!([node.map(|node| node.id), format!("{way:?}").to_lowercase()]);
        delivered(self.run::<()>(&frame, "scroll", arguments).await)
    }
}

#[async_trait]
impl Driver for Context {
    async fn observe(&self, look: &SnapshotOptions) -> Result<Snapshot, DriverError> {
        self.snapshot(look).await
    }

    async fn read_node(&self, node: Handle) -> Result<Option<Node>, DriverError> {
        match self.run_on(node, "read", Value::Null).await {
            Err(Stop::DriverError(fault)) => Err(fault),
            other => Ok(other.unwrap_or_default()),
        }
    }

    async fn leave(&self) -> Result<(), DriverError> {
        match self.read(|state| state.dialog.clone().filter(|dialog| dialog.on_leaving)) {
            Some(dialog) => self.close_dialog(dialog, true).await,
            None => Ok(()),
        }
    }

    async fn perform(&self, input: &Input) -> Result<(), DriverError> {
        self.alive()?;
        self.stop_watching().await;
        if self.settings.slow_motion > 0 {
            tokio::time::sleep(Duration::from_millis(self.settings.slow_motion)).await;
        }
        let (flashes, old_lines) = self.update(|state| {
            state.activity.inputs += 1;
            state.withdrawn.clear();
            state.activity.old_exceptions = state.activity.exceptions.len();
            (std::mem::take(&mut state.flashes), std::mem::replace(&mut state.old_lines, state.lines.clone()))
        });
        let outcome = self.dispatch(input).await;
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
        self.wait_for_work(patience).await
    }

    async fn changed(&self, longest: Duration) {
        self.within(longest.min(UNANNOUNCED), |state| state.stirred).await;
    }

    async fn activity(&self) -> Activity {
        let _ = tokio::time::timeout(TO_FETCH_BODIES, self.protocol.catch_up(self)).await;
        self.within(TO_FETCH_BODIES, |state| state.traffic.fetching == 0 || state.dialog.is_some()).await;
        self.read(|state| Activity { tabs: state.tabs.len(), leaving: state.is_leaving(), ..state.activity.clone() })
    }

    async fn screenshot(&self, outline: &[Handle], mask: &[String]) -> Result<Vec<u8>, DriverError> {
        self.picture(outline, mask).await
    }

    async fn painted(&self, node: Handle) -> Result<bool, DriverError> {
        self.paints(node).await
    }

    async fn session(&self) -> Result<Session, DriverError> {
        self.save().await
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
        self.film(mask, frames.into()).await
    }

    async fn gesture(&self) -> Result<Input, DriverError> {
        self.next_gesture().await
    }

    async fn devtools(&self) -> Result<DevTools, DriverError> {
        self.protocol.lend(self.this.upgrade().expect("it is borrowed")).await
    }

    async fn close(&self) {
        self.protocol.retire(self);
    }
}
