//! The browser and the app, started together and closed together.

use std::{rc::Rc, sync::Arc};

use futures::{
    TryFutureExt,
    future::{join, join_all, try_join, try_join_all},
};
use tokio_util::sync::CancellationToken;

use super::Error;
use crate::{
    browser::Chromium,
    page::Browser,
    project::{app::App, config::Config},
    recording::Store,
    replay::{self, StepCode, Worker},
};

/// One browser, and a ready [`Worker`] for each worker. Call [`Fixtures::close`] when done.
pub(crate) struct Fixtures {
    browser: Arc<Chromium>,
    workers: Vec<Worker>,
}

impl Fixtures {
    /// For a command that drives one page at a time.
    pub async fn open(config: &Config, options: &replay::Options, cancel: &CancellationToken) -> Result<Self, Error> {
        Self::open_for(config, Store::new(config), 1, options, None, cancel).await
    }

    pub(super) async fn open_for(
        config: &Config,
        store: Store,
        workers: usize,
        options: &replay::Options,
        code: Option<Rc<dyn StepCode>>,
        cancel: &CancellationToken,
    ) -> Result<Self, Error> {
        let configs: Vec<_> = (0..workers).map(|worker| Arc::new(config.for_worker(worker))).collect();
        let browser = Arc::new(Chromium::new(config.browser.clone()));
        let apps = try_join_all(configs.iter().map(|config| App::start(config.clone()))).err_into();
        let started = cancel.run_until_cancelled(try_join(apps, browser.start().err_into())).await;
        let apps = match started.unwrap_or(Err(Error::Interrupted)) {
            Ok((apps, ())) => apps,
            Err(error) => {
                browser.close().await;
                return Err(error);
            }
        };

        let store = Arc::new(store);
        let worker = |(config, app)| Worker {
            config,
            app: Arc::new(app),
            browser: browser.clone(),
            store: store.clone(),
            code: code.clone(),
            options: options.clone(),
            sessions: Default::default(),
        };
        let workers = configs.into_iter().zip(apps).map(worker).collect();
        Ok(Self { browser, workers })
    }

    pub fn worker(&self) -> &Worker {
        &self.workers[0]
    }

    pub(super) fn workers(&self) -> &[Worker] {
        &self.workers
    }

    pub async fn close(self) {
        join(self.browser.close(), join_all(self.workers.iter().map(|worker| worker.app.stop()))).await;
    }
}
