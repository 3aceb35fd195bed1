//! Clicks, hovers and drags.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    context::{Context, Stop, delivered, no_retry},
    keys,
    protocol::Drag,
    state::{Frame, TO_LOAD},
};
use crate::page::{DriverError, Handle, Modifier};

/// How many moves a drag is made of. Libraries need several before they believe in one.
const DRAG_STEPS: u8 = 6;

/// In the top-level viewport, unless it is still on its way out of a frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(super) enum Mouse {
    Move { at: Point, held: bool },
    Button { at: Point, down: bool, right: bool, count: u8 },
}

impl Point {
    pub const OUTSIDE: Self = Self { x: -1.0, y: -1.0 };

    pub fn moved(self, held: bool) -> Mouse {
        Mouse::Move { at: self, held }
    }

    fn button(self, down: bool, right: bool, count: u8) -> Mouse {
        Mouse::Button { at: self, down, right, count }
    }

    pub fn clicks(self, count: u8, right: bool) -> Vec<Mouse> {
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
        self.start(frame, "verdict", json!([]));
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

    async fn mouse(&self, events: Vec<Mouse>) -> Result<(), Stop> {
        self.protocol.mouse(self, &events, 0).await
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
        let modifiers = downs.last().map_or(0, |down| down.modifiers);
        self.keys(downs).await?;
        let clicked = async {
            let events = self.aim(node, "click").await?.clicks(count, right);
            self.guarded(&frame, self.protocol.mouse(self, &events, modifiers)).await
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
        let frame = self.frame_of(node)?;
        self.aim(to, "place").await?;
        let from = self.aim(node, "click").await?;
        self.update(|state| state.drag = None);
        self.protocol.intercept_drags(self, &frame, true).await?;
        let mut at = from;
        let mut outcome = self.guarded(&frame, self.mouse(vec![from.moved(false), from.button(true, false, 1)])).await;
        if outcome.is_ok() {
            outcome = delivered(self.carry(&frame, &mut at, to).await).map_err(no_retry);
        }
        let dropped = match self.update(|state| state.drag.take()) {
            Some(data) => {
                self.protocol.drag(self, if outcome.is_ok() { Drag::Drop } else { Drag::Cancel }, at, &data).await
            }
            None if outcome.is_ok() => self.mouse(vec![at.button(false, false, 1)]).await,
            // Released off the page, where it is neither a click nor a drop.
            None => self.mouse(vec![Point::OUTSIDE.button(false, false, 1)]).await,
        };
        let _ = self.protocol.intercept_drags(self, &frame, false).await;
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
            self.protocol.drag(self, Drag::Enter, from, data).await?;
        }
        // The last place comes twice, as a drop counts only where a move has already been taken.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
            *at = from.towards(end, f64::from(step) / f64::from(DRAG_STEPS));
            match &native {
                // Hovering on the way would let a sortable list move things under the pointer.
                Some(_) if step < DRAG_STEPS => continue,
                Some(data) => self.protocol.drag(self, Drag::Over, *at, data).await?,
                None => self.mouse(vec![at.moved(true)]).await?,
            }
            pause().await?;
        }
        self.run::<Vec<String>>(frame, "settle", json!([true, 300])).await.map(drop)
    }
}
