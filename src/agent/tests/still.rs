//! A browser that shows one page sketch. Its fields take values and the focus, and nothing else changes.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;

use crate::page::{
    Activity, Browser, Driver, DriverError, Flag, Handle, Input, Snapshot, SnapshotOptions, WaitUntil,
    driver::{Opening, Session},
};

pub(super) struct Still(pub Snapshot);

struct Tab {
    page: Mutex<Snapshot>,
    activity: Mutex<Activity>,
}

#[async_trait]
impl Browser for Still {
    async fn open(&self, _: &Opening) -> Result<Arc<dyn Driver>, DriverError> {
        Ok(Arc::new(Tab { page: Mutex::new(self.0.clone()), activity: Mutex::default() }))
    }

    async fn close(&self) {}
}

fn unsupported<T>() -> Result<T, DriverError> {
    Err(DriverError::Failed("a sketch cannot do that".into()))
}

#[async_trait]
impl Driver for Tab {
    async fn observe(&self, look: &SnapshotOptions) -> Result<Snapshot, DriverError> {
        let mut page = self.page.lock().unwrap().clone();
        let class = look.selector.as_ref().and_then(|selector| selector.strip_prefix('.'));
        page.nodes.iter_mut().for_each(|node| node.set(Flag::Picked, class.is_some_and(|class| node.is_marked(class))));
        Ok(page)
    }

    async fn read_node(&self, _: Handle) -> Result<Option<crate::page::Node>, DriverError> {
        Ok(None)
    }

    async fn leave(&self) -> Result<(), DriverError> {
        Ok(())
    }

    async fn perform(&self, input: &Input) -> Result<(), DriverError> {
        self.activity.lock().unwrap().inputs += 1;
        let (Input::Click { node: handle, .. } | Input::Fill { node: handle, .. }) = input else { return Ok(()) };
        for node in &mut self.page.lock().unwrap().nodes {
            let is_used = node.handle() == *handle;
            node.set(Flag::Focused, is_used);
            match input {
                Input::Fill { text, .. } if is_used => node.value = Some(text.clone()),
                _ if is_used && node.is_toggle() => node.set(Flag::Checked, !node.is(Flag::Checked)),
                _ => {}
            }
        }
        Ok(())
    }

    async fn settle(&self, _: WaitUntil) -> Result<(), DriverError> {
        Ok(())
    }

    async fn changed(&self, _: Duration) {}

    async fn activity(&self) -> Activity {
        self.activity.lock().unwrap().clone()
    }

    async fn screenshot(&self, _: &[Handle], _: &[String]) -> Result<Vec<u8>, DriverError> {
        unsupported()
    }

    async fn painted(&self, _: Handle) -> Result<bool, DriverError> {
        Ok(true)
    }

    async fn session(&self) -> Result<Session, DriverError> {
        unsupported()
    }

    async fn evaluate(&self, _: &str) -> Result<serde_json::Value, DriverError> {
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
