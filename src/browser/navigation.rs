//! Goes to pages and tabs, and waits for the work that an input started.

use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{
    connection,
    context::{Context, Stop, delivered},
    state::{State, TO_ANSWER, TO_LOAD},
};
use crate::page::{DriverError, Tab, WaitUntil};

/// The longest that one settling waits, but for a server to answer for the page itself.
const LONGEST: Duration = Duration::from_secs(8);

pub(super) async fn goto(context: &Context, url: &str) -> Result<(), DriverError> {
    let unreachable = |reason: &str| DriverError::Unreachable { url: url.into(), reason: reason.into() };
    let blocked = context.read(|state| state.activity.blocked.len());
    let frame = context.main_frame()?;
    context.update(|state| state.traces.http_auth |= url::Url::parse(url).is_ok_and(|url| !url.username().is_empty()));
    let reply = context.protocol.navigate(context, &frame, url);
    let reply = tokio::select! {
        reply = reply => reply,
        dialog = context.within(TO_ANSWER, |state| state.dialog.is_some()) => {
            context.alive()?;
            if !context.read(State::is_leaving) {
                context.protocol.stop_loading(context, &frame);
            }
            return if dialog { Ok(()) } else { Err(unreachable(&format!("no answer in {} s", TO_ANSWER.as_secs()))) };
        }
    };
    context.alive()?;
    let failure = reply.map_err(|error| match error {
        // That says nothing about the app, and another browser may do better.
        connection::Error::Closed => DriverError::Lost(error.to_string()),
        _ => unreachable(&error.to_string()),
    })?;
    if let Some(outside) = context.read(|state| state.activity.blocked.get(blocked).cloned()) {
        return Err(DriverError::Failed(format!("{outside} is outside the allowed origins, so it was not loaded")));
    }
    loaded(context).await?;
    failure.map_or(Ok(()), |reason| Err(unreachable(&reason)))
}

/// Moves through the history, where 0 reloads.
pub(super) async fn travel(context: &Context, by: i64) -> Result<(), DriverError> {
    let travelled = context.protocol.travel(context, &context.main_frame()?, by).await;
    if let Ok(false) = travelled {
        let way = if by < 0 { "back" } else { "forward" };
        return Err(DriverError::Failed(format!("there is no page to go {way} to")));
    }
    delivered(travelled)?;
    loaded(context).await
}

pub(super) async fn switch_tab(context: &Context, which: Tab) -> Result<(), DriverError> {
    let found = context.update(|state| {
        let id = match which {
            Tab::First => &state.tabs.first()?.id,
            Tab::Newest => &state.tabs.last().filter(|_| state.tabs.len() > 1)?.id,
            Tab::Previous => state.visits.iter().nth_back(1)?,
        };
        state.visit(&id.clone());
        Some(())
    });
    found.ok_or_else(|| DriverError::NotReady("is the only tab".into()))?;
    bring_to_front(context).await
}

pub(super) async fn close_tab(context: &Context) -> Result<(), DriverError> {
    let tab = context.tab()?;
    if context.read(|state| state.tabs.len()) == 1 {
        return Err(DriverError::NotReady("is the only tab".into()));
    }
    delivered(context.bounded(context.protocol.close_tab(context, &tab.id)).await)?;
    context.update(|state| state.forget_tab(&tab.id));
    bring_to_front(context).await
}

async fn bring_to_front(context: &Context) -> Result<(), DriverError> {
    delivered(context.protocol.bring_to_front(context).await)
}

/// Waits for what the browser is loading, each thing up to its own cap.
async fn loaded(context: &Context) -> Result<(), DriverError> {
    let deadline = Instant::now() + TO_ANSWER;
    let busy = |state: &State| state.busy().filter(|_| state.dialog.is_none() && state.lost.is_none());
    while let Some(until) = context.read(busy).filter(|_| Instant::now() < deadline) {
        context.until(until.min(deadline), |state| busy(state) != Some(until)).await;
    }
    context.alive()
}

/// What `settle` in `work.js` reports.
#[derive(Default, Deserialize)]
struct Settled {
    waited: Vec<String>,
    unfinished: bool,
}

pub(super) async fn wait_for_work(context: &Context, patience: WaitUntil) -> Result<(), DriverError> {
    loaded(context).await?;
    let deadline = Instant::now() + LONGEST;
    // Timers are fired early once, and what that starts is waited for.
    let fires = matches!(patience, WaitUntil::Hurried | WaitUntil::Final);
    let mut next = patience;
    loop {
        let until = std::mem::replace(&mut next, if fires { WaitUntil::Full } else { patience });
        context.update(|state| state.activity.has_slow_timers = false);
        let left = deadline.saturating_duration_since(Instant::now());
        let (course, frames) = (context.read(State::course), context.frames());
        let waits = frames.iter().map(|frame| async move {
            let wait = context.run::<Settled>(frame, "settle", json!([until, left.as_millis()]));
            match frame.parent {
                None => wait.await,
                Some(_) => tokio::time::timeout(left.min(TO_LOAD), wait).await.unwrap_or(Ok(Settled::default())),
            }
        });
        let mut again = false;
        for (frame, waited) in frames.iter().zip(join_all(waits).await) {
            match waited {
                Ok(Settled { waited, unfinished }) => {
                    context.update(|state| {
                        state.activity.has_slow_timers |= unfinished;
                        state.stirred |= !waited.is_empty();
                    });
                    if !waited.is_empty() {
                        tracing::debug!("    waited for {}", waited.join(", "));
                        // Work in one frame may have started some in another.
                        again |= frames.len() > 1;
                    }
                }
                Err(Stop::Dialog) => return Ok(()),
                Err(Stop::DriverError(fault @ DriverError::Lost(_))) => return Err(fault),
                Err(_) => again |= frame.parent.is_none(),
            }
        }
        // The events that a page sends before an answer have been heard by now.
        again |= context.read(|state| state.busy().is_some() || state.course() != course);
        if !again || Instant::now() >= deadline {
            return context.alive();
        }
        loaded(context).await?;
    }
}
