//! Drives Chromium over the DevTools protocol.

mod find;
mod settings;

use std::sync::Arc;

pub(crate) use find::find;
pub(crate) use settings::Settings;

use crate::page::{Browser, Driver, Fault, driver::Opening};

pub(crate) struct Chromium(Settings);

impl Chromium {
    pub fn new(settings: Settings) -> Self {
        Self(settings)
    }
}

#[async_trait::async_trait]
impl Browser for Chromium {
    async fn open(&self, _: &Opening) -> Result<Arc<dyn Driver>, Fault> {
        Err(Fault::Launch(format!("{} cannot be driven yet", self.0.program()?.display())))
    }

    async fn close(&self) {}
}
