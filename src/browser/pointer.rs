//! Clicks, hovers and drags.

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;

use super::{
    context::{Context, Stop, delivered, no_retry},
    keyboard, keys,
    protocol::Drag,
    state::{Frame, TO_LOAD},
};
use crate::page::{DriverError, Handle, Modifier, WaitUntil};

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

/// Scrolls to a node and finds its point. For the purpose `click`, its frame is left guarded.
pub(super) async fn aim(context: &Context, node: Handle, purpose: &str) -> Result<Point, Stop> {
    let frame = context.frame_of(node)?;
    let mut point = context.run(&frame, "aim", json!([node.id, purpose])).await?;
    for (outer, owner) in context.ancestors(&frame)? {
        let passed = context.run(&outer, "through", json!([owner, point, purpose != "place"])).await;
        point = passed.inspect_err(|_| disarm(context, &frame))?;
    }
    Ok(point)
}

fn disarm(context: &Context, frame: &Frame) {
    context.start(frame, "verdict", json!([]));
}

/// Sends an input to a guarded frame, and finds out whether its node got it.
pub(super) async fn guarded(
    context: &Context,
    frame: &Frame,
    send: impl Future<Output = Result<(), Stop>>,
) -> Result<(), DriverError> {
    let mut frames = vec![frame.clone()];
    let attempt = async {
        for (outer, _) in context.ancestors(frame)? {
            frames.push(outer.clone());
            context.run::<()>(&outer, "shield", json!([])).await?;
        }
        Ok::<_, Stop>(())
    };
    let outcome = match attempt.await {
        Ok(()) => match send.await {
            Ok(()) => return judge(context, &frames).await,
            stopped => delivered(stopped),
        },
        Err(stop) => Err(stop.into()),
    };
    frames.iter().for_each(|frame| disarm(context, frame));
    outcome
}

async fn judge(context: &Context, frames: &[Frame]) -> Result<(), DriverError> {
    let asks = frames.iter().map(|frame| context.run::<Verdict>(frame, "verdict", json!([])));
    let mut verdicts = Vec::new();
    for (frame, verdict) in frames.iter().zip(futures::future::join_all(asks).await) {
        verdicts.push(match verdict {
            Ok(verdict) => verdict,
            Err(Stop::DriverError(fault)) => return Err(no_retry(fault)),
            Err(_) => {
                disarm(context, frame);
                Verdict::Landed
            }
        });
    }
    // A frame that was not guarded may have taken what no guarded one saw.
    let all_guarded = context.frames().len() <= frames.len();
    match verdicts[0] {
        Verdict::Landed => Ok(()),
        _ if verdicts.contains(&Verdict::Missed) || all_guarded => {
            Err(DriverError::NotReady("moved or was replaced just as it was about to be used".into()))
        }
        _ => Err(DriverError::Failed("the input did not arrive, and may have gone to another frame".into())),
    }
}

async fn mouse(context: &Context, events: Vec<Mouse>) -> Result<(), Stop> {
    context.protocol.mouse(context, &events, 0).await
}

pub(super) async fn click(
    context: &Context,
    node: Handle,
    count: u8,
    right: bool,
    holding: &[Modifier],
) -> Result<(), DriverError> {
    let frame = context.frame_of(node)?;
    // Leaving what was hovered can move the page, and a click that strays into a frame cannot be held back.
    if context.frames().len() > 1 {
        hover(context, node).await?;
    }
    // Pages read the keys from the click, or listen for them themselves.
    let held: Vec<String> = holding.iter().map(|key| format!("{key:?}")).collect();
    let mut downs = if held.is_empty() { Vec::new() } else { keys::chord(&held.join("+"))? };
    let ups = downs.split_off(held.len());
    let modifiers = downs.last().map_or(0, |down| down.modifiers);
    keyboard::keys(context, downs).await?;
    let clicked = async {
        let events = aim(context, node, "click").await?.clicks(count, right);
        guarded(context, &frame, context.protocol.mouse(context, &events, modifiers)).await
    };
    let clicked = clicked.await;
    clicked.and(delivered(keyboard::keys(context, ups).await))
}

pub(super) async fn click_outside(context: &Context) -> Result<(), DriverError> {
    let frame = context.main_frame()?;
    let point: Point = context.run(&frame, "aimOutside", json!([])).await?;
    guarded(context, &frame, mouse(context, point.clicks(1, false))).await
}

pub(super) async fn hover(context: &Context, node: Handle) -> Result<(), DriverError> {
    let point = aim(context, node, "hover").await?;
    delivered(mouse(context, vec![point.moved(false)]).await)
}

pub(super) async fn drag(context: &Context, node: Handle, to: Handle) -> Result<(), DriverError> {
    let frame = context.frame_of(node)?;
    aim(context, to, "place").await?;
    let from = aim(context, node, "click").await?;
    context.update(|state| state.drag = None);
    context.protocol.intercept_drags(context, &frame, true).await?;
    let mut at = from;
    let mut outcome =
        guarded(context, &frame, mouse(context, vec![from.moved(false), from.button(true, false, 1)])).await;
    if outcome.is_ok() {
        outcome = delivered(carry(context, &frame, &mut at, to).await).map_err(no_retry);
    }
    let dropped = match context.update(|state| state.drag.take()) {
        Some(data) => {
            context.protocol.drag(context, if outcome.is_ok() { Drag::Drop } else { Drag::Cancel }, at, &data).await
        }
        None if outcome.is_ok() => mouse(context, vec![at.button(false, false, 1)]).await,
        // Released off the page, where it is neither a click nor a drop.
        None => mouse(context, vec![Point::OUTSIDE.button(false, false, 1)]).await,
    };
    let _ = context.protocol.intercept_drags(context, &frame, false).await;
    outcome.and(delivered(dropped))
}

/// Moves the held pointer to a node, whichever kind of drag that turns out to start.
async fn carry(context: &Context, frame: &Frame, at: &mut Point, to: Handle) -> Result<(), Stop> {
    let pause = || context.run::<()>(frame, "frames", json!([1]));
    let mut native = None;
    for nudge in [3.0, 5.0, 5.0] {
        at.x += nudge;
        mouse(context, vec![at.moved(true)]).await?;
        pause().await?;
        if context.run(frame, "dragging", json!([])).await? {
            context.within(TO_LOAD, |state| state.drag.is_some()).await;
            native = context.read(|state| state.drag.clone());
            break;
        }
    }
    let (from, end) = (*at, aim(context, to, "place").await?);
    if let Some(data) = &native {
        context.protocol.drag(context, Drag::Enter, from, data).await?;
    }
    // The last place comes twice, as a drop counts only where a move has already been taken.
    for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
        *at = from.towards(end, f64::from(step) / f64::from(DRAG_STEPS));
        match &native {
            // Hovering on the way would let a sortable list move things under the pointer.
            Some(_) if step < DRAG_STEPS => continue,
            Some(data) => context.protocol.drag(context, Drag::Over, *at, data).await?,
            None => mouse(context, vec![at.moved(true)]).await?,
        }
        pause().await?;
    }
    context.run::<IgnoredAny>(frame, "settle", json!([WaitUntil::Full, 300])).await.map(drop)
}
