//! The browser and the app, started together and closed together.

use std::{rc::Rc, sync::Arc};

use futures::{
    TryFutureExt,
    future::{join, join_all, try_join, try_join_all},
};
use tokio_util::sync::CancellationToken;

use super::Error;
use crate::{
    app::App,
    browser::Chromium,
    config::Config,
    page::Browser,
    recording::Store,
    replay::{self, StepCode, Studio},
};

/// One browser, and a ready [`Studio`] for each worker. Call [`Stage::close`] when done.
pub(crate) struct Stage {
    browser: Arc<Chromium>,
    studios: Vec<Studio>,
}

impl Stage {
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
        let studio = |(config, app)| Studio {
            config,
            app: Arc::new(app),
            browser: browser.clone(),
            store: store.clone(),
            code: code.clone(),
            options: options.clone(),
            sessions: Default::default(),
        };
        let studios = configs.into_iter().zip(apps).map(studio).collect();
        Ok(Self { browser, studios })
    }

    pub fn studio(&self) -> &Studio {
        &self.studios[0]
    }

    pub(super) fn studios(&self) -> &[Studio] {
        &self.studios
    }

    pub async fn close(self) {
        join(self.browser.close(), join_all(self.studios.iter().map(|studio| studio.app.stop()))).await;
    }
}
