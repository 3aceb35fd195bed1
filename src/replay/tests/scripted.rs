//! A browser that answers each click with the next of some given reactions.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use serde_json::Value;

use crate::page::{
    Activity, Browser, Driver, DriverError, Handle, Input, Node, Request, Snapshot, SnapshotOptions, WaitUntil,
    driver::{Opening, Session},
    sketch::sketch,
};

/// What a click brings about. Each page is a sketch of what stands below a heading and the button "Save".
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reaction {
    /// A POST's path, status and answer.
    pub write: Option<(&'static str, u16, &'static str)>,
    pub page: &'static str,
    /// The page once a slow timer from its load has run.
    pub after_slow_timer: Option<&'static str>,
    /// The page once a timer has run that is too long to wait for.
    pub after_late_timer: Option<&'static str>,
    /// The browser goes before the page can be read.
    pub is_lost: bool,
}

pub(super) struct Scripted(pub Vec<Reaction>);

#[derive(Default)]
struct Tab {
    coming: Vec<Reaction>,
    now: Reaction,
    url: String,
    activity: Activity,
}

#[async_trait]
impl Browser for Scripted {
    async fn open(&self, _: &Opening) -> Result<Arc<dyn Driver>, DriverError> {
        Ok(Arc::new(Mutex::new(Tab { coming: self.0.clone(), ..Tab::default() })))
    }

    async fn close(&self) {}
}

fn unsupported<T>() -> Result<T, DriverError> {
    Err(DriverError::Failed("a script cannot do that".into()))
}

#[async_trait]
impl Driver for Mutex<Tab> {
    async fn observe(&self, _: &SnapshotOptions) -> Result<Snapshot, DriverError> {
        let mut tab = self.lock().unwrap();
        if tab.now.is_lost {
            return Err(DriverError::Lost("the browser closed".into()));
        }
        tab.activity.is_unchanged = true;
        Ok(Snapshot {
            url: tab.url.clone(),
            ..sketch(&format!("heading \"Notes\"\nbutton \"Save\"\n{}", tab.now.page))
        })
    }

    async fn perform(&self, input: &Input) -> Result<(), DriverError> {
        let tab = &mut *self.lock().unwrap();
        tab.activity.inputs += 1;
        tab.activity.is_unchanged = false;
        match input {
            Input::Goto(url) => tab.url.clone_from(url),
            Input::Click { .. } => tab.now = tab.coming.remove(0),
            _ => return unsupported(),
        }
        tab.activity.requests.extend(tab.now.write.map(|(path, status, answer)| Request {
            input: tab.activity.inputs,
            method: "POST".into(),
            url: format!("{}{path}", tab.url.trim_end_matches('/')),
            status: Some(status),
            response: Some(answer.into()),
            ..Request::default()
        }));
        Ok(())
    }

    async fn settle(&self, until: WaitUntil) -> Result<(), DriverError> {
        let Tab { now, activity, .. } = &mut *self.lock().unwrap();
        let slow = now.after_slow_timer.take_if(|_| !matches!(until, WaitUntil::Brief | WaitUntil::Ready));
        if let Some(page) = now.after_late_timer.take_if(|_| until == WaitUntil::Final).or(slow) {
            (now.page, activity.is_unchanged) = (page, false);
        }
        activity.has_slow_timers = now.after_slow_timer.is_some();
        Ok(())
    }

    async fn activity(&self) -> Activity {
        self.lock().unwrap().activity.clone()
    }

    async fn read_node(&self, _: Handle) -> Result<Option<Node>, DriverError> {
        unsupported()
    }

    async fn leave(&self) -> Result<(), DriverError> {
        unsupported()
    }

    async fn changed(&self, _: Duration) {}

    async fn screenshot(&self, _: &[Handle], _: &[String]) -> Result<Vec<u8>, DriverError> {
        unsupported()
    }

    async fn painted(&self, _: Handle) -> Result<bool, DriverError> {
        unsupported()
    }

    async fn session(&self) -> Result<Session, DriverError> {
        unsupported()
    }

    async fn evaluate(&self, _: &str) -> Result<Value, DriverError> {
        unsupported()
    }

    async fn screencast(&self, _: &[String], _: Box<dyn Fn(Vec<u8>) + Send + Sync>) -> Result<(), DriverError> {
        unsupported()
    }

    async fn gesture(&self) -> Result<Input, DriverError> {
        unsupported()
    }

    async fn close(&self) {}
}
