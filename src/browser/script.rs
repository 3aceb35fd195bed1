//! Calls the scripts that every document is given.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    context::{Context, Stop},
    protocol::Evaluated,
    state::Frame,
};
use crate::page::{DriverError, Handle};

macro_rules! scripts {
    ($($name:literal),*) => {
        // Strict, so that a function declared in a block does not become one of the page's globals.
        concat!(
            "'use strict';if(!globalThis.__retake?.run){",
            include_str!("scripts/realms.js"),
            "const {Element,Text,ShadowRoot,SVGElement,HTMLElement,HTMLAnchorElement,HTMLButtonElement,",
            "HTMLTableElement,HTMLDetailsElement,HTMLInputElement,HTMLLabelElement,HTMLMeterElement,HTMLProgressElement,",
            "HTMLSelectElement,HTMLSlotElement,HTMLTextAreaElement}=__retake.classes;",
            $(include_str!(concat!("scripts/", $name, ".js")),)*
            "}__retake.wake();"
        )
    };
}

pub(super) const SOURCE: &str = scripts!(
    "roles",
    "names",
    "groups",
    "grids",
    "editors",
    "snapshot",
    "dom",
    "clock",
    "work",
    "clipboard",
    "flashes",
    "aim",
    "guard",
    "standins",
    "fields",
    "files",
    "paint",
    "gesture",
    "storage"
);

/// An expression that calls one of the scripts' functions. `arguments` is an array.
pub(super) fn invocation(function: &str, arguments: &Value) -> String {
    format!("globalThis.__retake?.run({}, {arguments})", json!(function))
}

impl Context {
    pub fn main_frame(&self) -> Result<Frame, DriverError> {
        let tab = self.tab()?;
        Ok(Frame { id: tab.id.clone(), tab: tab.id, session: tab.session, ..Frame::default() })
    }

    /// The frames of the current tab that have a document.
    pub fn frames(&self) -> Vec<Frame> {
        self.read(|state| {
            state.current_frames().filter(|frame| frame.parent.is_none() || frame.world.is_some()).cloned().collect()
        })
    }

    pub fn frame_of(&self, node: Handle) -> Result<Frame, Stop> {
        self.alive()?;
        let frame = self.read(|state| {
            let frame = state.current_frames().find(|frame| frame.number == node.frame)?;
            (state.observed.is_empty() || frame.tab == state.observed).then(|| frame.clone())
        });
        frame.ok_or_else(|| Stop::Gone("its frame has gone".into()))
    }

    /// The frames around one, innermost first, each with the id of the element that holds the one before.
    pub fn ancestors(&self, frame: &Frame) -> Result<Vec<(Frame, u32)>, Stop> {
        let chain = self.read(|state| {
            let (mut chain, mut inner) = (Vec::new(), frame);
            while let Some(parent) = &inner.parent {
                let outer = state.frames.get(parent)?;
                chain.push((outer.clone(), inner.owner?));
                inner = outer;
            }
            Some(chain)
        });
        chain.ok_or_else(|| Stop::Gone("its frame has gone".into()))
    }

    /// Evaluates an expression. `None` is `undefined`.
    pub async fn evaluate_in(&self, frame: &Frame, expression: &str) -> Result<Option<Value>, Stop> {
        match self.bounded(self.protocol.evaluate(self, frame, expression, false)).await? {
            Evaluated::Undefined => Ok(None),
            Evaluated::Value(value) => Ok(Some(value)),
            Evaluated::Threw(error) => Err(DriverError::Failed(error).into()),
        }
    }

    /// Calls a function, and does not wait for it.
    pub fn start(&self, frame: &Frame, function: &str, arguments: Value) {
        drop(self.protocol.evaluate(self, frame, &invocation(function, &arguments), false));
    }

    pub async fn run<T: DeserializeOwned>(&self, frame: &Frame, function: &str, arguments: Value) -> Result<T, Stop> {
        if self.read(|state| state.dialog.is_some()) {
            return Err(Stop::Dialog);
        }
        let expression = invocation(function, &arguments);
        let mut value = self.evaluate_in(frame, &expression).await?;
        if value.is_none() {
            // Some documents, such as a frame's first, are made without the scripts.
            value = self.evaluate_in(frame, &format!("{SOURCE}{expression}")).await?;
        }
        outcome(value.unwrap_or_default())
    }

    /// Calls a function with a node's id, and then `more`, in the node's frame.
    pub async fn run_on<T: DeserializeOwned>(&self, node: Handle, function: &str, more: Value) -> Result<T, Stop> {
        self.run(&self.frame_of(node)?, function, json!([node.id, more])).await
    }
}

/// Reads what `__retake.run` returns.
pub(super) fn outcome<T: DeserializeOwned>(mut outcome: Value) -> Result<T, Stop> {
    if let Some(reason) = outcome["refused"].as_str() {
        return Err(DriverError::NotReady(reason.into()).into());
    }
    if let Some(reason) = outcome["failed"].as_str() {
        return Err(DriverError::Failed(reason.into()).into());
    }
    serde_json::from_value(outcome.get_mut("value").map(Value::take).unwrap_or_default()).map_err(unreadable)
}

pub(super) fn unreadable(error: serde_json::Error) -> Stop {
    DriverError::Failed(format!("the page gave an answer that cannot be read: {error}")).into()
}
