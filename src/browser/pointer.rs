//! Clicks, hovers and drags.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    context::{Context, Stop, delivered, no_retry},
    keys,
    script::invocation,
    state::{Frame, TO_LOAD},
};
use crate::page::{DriverError, Handle, Modifier};

pub(super) const MOUSE: &str = "Input.dispatchMouseEvent";
/// How many moves a drag is made of. Libraries need several before they believe in one.
const DRAG_STEPS: u8 = 6;

/// In the top-level viewport, unless it is still on its way out of a frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub const OUTSIDE: Self = Self { x: -1.0, y: -1.0 };

    pub fn moved(self, held: bool) -> Value {
        let (button, buttons) = if held { ("left", 1) } else { ("none", 0) };
        json!({ "type": "mouseMoved", "x": self.x, "y": self.y, "button": button, "buttons": buttons })
    }

    fn button(self, down: bool, right: bool, count: u8) -> Value {
        json!({
            "type": if down { "mousePressed" } else { "mouseReleased" },
            "x": self.x, "y": self.y, "clickCount": count,
            "button": if right { "right" } else { "left" },
            "buttons": u8::from(down) << u8::from(right),
            "force": if down { 0.5 } else { 0.0 },
        })
    }

    fn clicks(self, count: u8, right: bool) -> Vec<Value> {
        let presses = (1..=count.max(1)).flat_map(|nth| [true, false].map(|down| self.button(down, right, nth)));
        std::iter::once(self.moved(false)).chain(presses).collect()
    }

    fn towards(self, other: Self, part: f64) -> Self {
        Self { x: self.x + (other.x - self.x) * part, y: self.y + (other.y - self.y) * part }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Landed,
    Missed,
    Unseen,
}

impl Context {
    /// Scrolls to a node and finds its point. For the purpose `click`, its frame is left guarded.
    pub async fn aim(&self, node: Handle, purpose: &str) -> Result<Point, Stop> {
        let frame = self.frame_of(node)?;
        let mut point = self.run(&frame, "aim", json!([node.id, purpose])).await?;
        for (outer, owner) in self.ancestors(&frame)? {
            let passed = self.run(&outer, "through", json!([owner, point, purpose != "place"])).await;
            point = passed.inspect_err(|_| self.disarm(&frame))?;
        }
        Ok(point)
    }

    fn disarm(&self, frame: &Frame) {
        let mut params = json!({ "expression": invocation("verdict", &json!([])) });
        if let Some(world) = frame.world.as_ref().filter(|_| frame.parent.is_some()) {
            params["uniqueContextId"] = json!(world.unique);
        }
        self.connection.send(&frame.session, "Runtime.evaluate", params);
    }

    /// Sends an input to a guarded frame, and finds out whether its node got it.
    pub async fn guarded(
        &self,
        frame: &Frame,
        send: impl Future<Output = Result<(), Stop>>,
    ) -> Result<(), DriverError> {
        let mut frames = vec![frame.clone()];
        let attempt = async {
            for (outer, _) in self.ancestors(frame)? {
                frames.push(outer.clone());
                self.run::<()>(&outer, "shield", json!([])).await?;
            }
            Ok::<_, Stop>(())
        };
        let outcome = match attempt.await {
            Ok(()) => match send.await {
                Ok(()) => return self.judge(&frames).await,
                stopped => delivered(stopped),
            },
            Err(stop) => Err(stop.into()),
        };
        frames.iter().for_each(|frame| self.disarm(frame));
        outcome
    }

    async fn judge(&self, frames: &[Frame]) -> Result<(), DriverError> {
        let asks = frames.iter().map(|frame| self.run::<Verdict>(frame, "verdict", json!([])));
        let mut verdicts = Vec::new();
        for (frame, verdict) in frames.iter().zip(futures::future::join_all(asks).await) {
            verdicts.push(match verdict {
                Ok(verdict) => verdict,
                Err(Stop::DriverError(fault)) => return Err(no_retry(fault)),
                Err(_) => {
                    self.disarm(frame);
                    Verdict::Landed
                }
            });
        }
        // A frame that was not guarded may have taken what no guarded one saw.
        let all_guarded = self.frames().len() <= frames.len();
        match verdicts[0] {
            Verdict::Landed => Ok(()),
            _ if verdicts.contains(&Verdict::Missed) || all_guarded => {
                Err(DriverError::NotReady("moved or was replaced just as it was about to be used".into()))
            }
            _ => Err(DriverError::Failed("the input did not arrive, and may have gone to another frame".into())),
        }
    }

    async fn mouse(&self, events: Vec<Value>) -> Result<(), Stop> {
        self.call_all(&self.tab()?.session, MOUSE, events).await
    }

    pub async fn click(&self, node: Handle, count: u8, right: bool, holding: &[Modifier]) -> Result<(), DriverError> {
        let frame = self.frame_of(node)?;
        // Leaving what was hovered can move the page, and a click that strays into a frame cannot be held back.
        if self.frames().len() > 1 {
            self.hover(node).await?;
        }
        // Pages read the keys from the click, or listen for them themselves.
        let held: Vec<String> = holding.iter().map(|key| format!("{key:?}")).collect();
        let mut downs = if held.is_empty() { Vec::new() } else { keys::chord(&held.join("+"))? };
        let ups = downs.split_off(held.len());
        let modifiers = downs.last().map_or(json!(0), |down| down["modifiers"].clone());
        self.keys(downs).await?;
        let clicked = async {
            let mut events = self.aim(node, "click").await?.clicks(count, right);
            events.iter_mut().for_each(|event| event["modifiers"] = modifiers.clone());
            self.guarded(&frame, self.mouse(events)).await
        };
        let clicked = clicked.await;
        clicked.and(delivered(self.keys(ups).await))
    }

    pub async fn click_outside(&self) -> Result<(), DriverError> {
        let frame = self.main_frame()?;
        let point: Point = self.run(&frame, "aimOutside", json!([])).await?;
        self.guarded(&frame, self.mouse(point.clicks(1, false))).await
    }

    pub async fn hover(&self, node: Handle) -> Result<(), DriverError> {
        let point = self.aim(node, "hover").await?;
        delivered(self.mouse(vec![point.moved(false)]).await)
    }

    pub async fn drag(&self, node: Handle, to: Handle) -> Result<(), DriverError> {
        let (frame, session) = (self.frame_of(node)?, self.tab()?.session);
        self.aim(to, "place").await?;
        let from = self.aim(node, "click").await?;
        self.update(|state| state.drag = None);
        self.connection.send(&session, "Input.setInterceptDrags", json!({ "enabled": true }));
        let mut at = from;
        let mut outcome = self.guarded(&frame, self.mouse(vec![from.moved(false), from.button(true, false, 1)])).await;
        if outcome.is_ok() {
            outcome = delivered(self.carry(&frame, &mut at, to).await).map_err(no_retry);
        }
        let dropped = match self.update(|state| state.drag.take()) {
            Some(data) => self.drag_event(if outcome.is_ok() { "drop" } else { "dragCancel" }, at, &data).await,
            None if outcome.is_ok() => self.mouse(vec![at.button(false, false, 1)]).await,
            // Released off the page, where it is neither a click nor a drop.
            None => self.mouse(vec![Point::OUTSIDE.button(false, false, 1)]).await,
        };
        self.connection.send(&session, "Input.setInterceptDrags", json!({ "enabled": false }));
        outcome.and(delivered(dropped))
    }

    /// Moves the held pointer to a node, whichever kind of drag that turns out to start.
    async fn carry(&self, frame: &Frame, at: &mut Point, to: Handle) -> Result<(), Stop> {
        let pause = || self.run::<()>(frame, "frames", json!([1]));
        let mut native = None;
        for nudge in [3.0, 5.0, 5.0] {
            at.x += nudge;
            self.mouse(vec![at.moved(true)]).await?;
            pause().await?;
            if self.run(frame, "dragging", json!([])).await? {
                self.within(TO_LOAD, |state| state.drag.is_some()).await;
                native = self.read(|state| state.drag.clone());
                break;
            }
        }
        let (from, end) = (*at, self.aim(to, "place").await?);
        if let Some(data) = &native {
            self.drag_event("dragEnter", from, data).await?;
        }
        // The last place comes twice, as a drop counts only where a move has already been taken.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
            *at = from.towards(end, f64::from(step) / f64::from(DRAG_STEPS));
            match &native {
                // Hovering on the way would let a sortable list move things under the pointer.
                Some(_) if step < DRAG_STEPS => continue,
                Some(data) => self.drag_event("dragOver", *at, data).await?,
                None => self.mouse(vec![at.moved(true)]).await?,
            }
            pause().await?;
        }
        self.run::<bool>(frame, "settle", json!([true, 300])).await.map(drop)
    }

    async fn drag_event(&self, kind: &str, at: Point, data: &Value) -> Result<(), Stop> {
        let event = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
        self.call(&self.tab()?.session, "Input.dispatchDragEvent", event).await.map(drop)
    }
}
