//! Goes to pages and tabs, and waits for the work that an input started.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use tokio::time::Instant;

use super::{
    context::{Context, Stop, delivered},
    state::{State, TO_ANSWER, TO_LOAD},
};
use crate::page::{DriverError, Tab, WaitUntil};

/// The longest that one settling waits, but for a server to answer for the page itself.
const LONGEST: Duration = Duration::from_secs(8);

impl Context {
    pub async fn goto(&self, url: &str) -> Result<(), DriverError> {
        let unreachable = |reason: &str| DriverError::Unreachable { url: url.into(), reason: reason.into() };
        let blocked = self.read(|state| state.activity.blocked.len());
        let frame = self.main_frame()?;
        self.update(|state| state.traces.http_auth |= url::Url::parse(url).is_ok_and(|url| !url.username().is_empty()));
        let reply = self.protocol.navigate(self, &frame, url);
        let reply = tokio::select! {
            reply = reply => reply,
            dialog = self.within(TO_ANSWER, |state| state.dialog.is_some()) => {
                self.alive()?;
                if !self.read(State::is_leaving) {
                    self.protocol.stop_loading(self, &frame);
                }
                return if dialog { Ok(()) } else { Err(unreachable(&format!("no answer in {} s", TO_ANSWER.as_secs()))) };
            }
        };
        self.alive()?;
        let failure = reply.map_err(|error| unreachable(&error.to_string()))?;
        if let Some(outside) = self.read(|state| state.activity.blocked.get(blocked).cloned()) {
            return Err(DriverError::Failed(format!("{outside} is outside the allowed origins, so it was not loaded")));
        }
        self.loaded().await?;
        failure.map_or(Ok(()), |reason| Err(unreachable(&reason)))
    }

    /// Moves through the history, where 0 reloads.
    pub async fn travel(&self, by: i64) -> Result<(), DriverError> {
        let travelled = self.protocol.travel(self, &self.main_frame()?, by).await;
        if let Ok(false) = travelled {
            let way = if by < 0 { "back" } else { "forward" };
            return Err(DriverError::Failed(format!("there is no page to go {way} to")));
        }
        delivered(travelled)?;
        self.loaded().await
    }

    pub async fn switch_tab(&self, which: Tab) -> Result<(), DriverError> {
        let found = self.update(|state| {
            let id = match which {
                Tab::First => &state.tabs.first()?.id,
                Tab::Newest => &state.tabs.last().filter(|_| state.tabs.len() > 1)?.id,
                Tab::Previous => state.visits.iter().nth_back(1)?,
            };
            state.visit(&id.clone());
            Some(())
        });
        found.ok_or_else(|| DriverError::NotReady("is the only tab".into()))?;
        self.bring_to_front().await
    }

    pub async fn close_tab(&self) -> Result<(), DriverError> {
        let tab = self.tab()?;
        if self.read(|state| state.tabs.len()) == 1 {
            return Err(DriverError::NotReady("is the only tab".into()));
        }
        delivered(self.bounded(self.protocol.close_tab(self, &tab.id)).await)?;
        self.update(|state| state.forget_tab(&tab.id));
        self.bring_to_front().await
    }

    async fn bring_to_front(&self) -> Result<(), DriverError> {
        delivered(self.protocol.bring_to_front(self).await)
    }

    /// Waits for what the browser is loading, each thing up to its own cap.
    async fn loaded(&self) -> Result<(), DriverError> {
        let deadline = Instant::now() + TO_ANSWER;
        let busy = |state: &State| state.busy().filter(|_| state.dialog.is_none() && state.lost.is_none());
        while let Some(until) = self.read(busy).filter(|_| Instant::now() < deadline) {
            self.until(until.min(deadline), |state| busy(state) != Some(until)).await;
        }
        self.alive()
    }

    pub async fn wait_for_work(&self, patience: WaitUntil) -> Result<(), DriverError> {
        self.loaded().await?;
        let deadline = Instant::now() + LONGEST;
        let mut fires = patience == WaitUntil::Final;
        loop {
            let late = std::mem::take(&mut fires);
            let left = deadline.saturating_duration_since(Instant::now());
            let (course, frames) = (self.read(State::course), self.frames());
            let waits = frames.iter().map(|frame| async move {
                let wait = self.run::<Vec<String>>(
                    frame,
                    "settle",
                    json!([patience != WaitUntil::Brief, left.as_millis(), late]),
                );
                match frame.parent {
                    None => wait.await,
                    Some(_) => tokio::time::timeout(left.min(TO_LOAD), wait).await.unwrap_or(Ok(Vec::new())),
                }
            });
            let mut again = false;
            for (frame, waited) in frames.iter().zip(join_all(waits).await) {
                match waited {
                    Ok(waited) if waited.is_empty() => {}
                    Ok(waited) => {
                        tracing::debug!("    waited for {}", waited.join(", "));
                        // Work in one frame may have started some in another.
                        again |= frames.len() > 1;
                    }
                    Err(Stop::Dialog) => return Ok(()),
                    Err(Stop::DriverError(fault @ DriverError::Lost(_))) => return Err(fault),
                    Err(_) => again |= frame.parent.is_none(),
                }
            }
            // The events that a page sends before an answer have been heard by now.
            again |= self.read(|state| state.busy().is_some() || state.course() != course);
            if !again || Instant::now() >= deadline {
                return self.alive();
            }
            self.loaded().await?;
        }
    }
}
