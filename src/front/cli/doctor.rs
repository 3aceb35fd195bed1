//! `doctor`.

use std::{fmt::Display, sync::Arc};

use tokio_util::sync::CancellationToken;

use super::{Result, args::Project};
use crate::{
    browser::{self, Launcher},
    decide::Deciders,
    page::{Browser, driver::Opening},
    project::{
        app::App,
        config::Config,
        suite::{self, Selection},
    },
    recording::Store,
    report::{Stream, count, printable},
    runner::Exit,
};

#[derive(Default)]
struct Checkup {
    config: Option<Arc<Config>>,
    problems: usize,
}

pub(super) async fn run(project: &Project, cancel: &CancellationToken) -> Result {
    let mut checkup = Checkup::default();
    let loaded = project.load().map(|config| checkup.config.insert(Arc::new(config)).base_url.clone());
    checkup.line("configuration", loaded.map(|url| format!("base_url is {url}")));
    let config = checkup.config.clone();

    let mut settings = config.as_ref().map(|config| config.browser.clone()).unwrap_or_default();
    settings.choose(project.browser);
    let launcher = Launcher::new(settings.clone());
    let checks = async {
        checkup.line("browser", open_page(&launcher, &settings).await);
        if let Some(config) = config {
            checkup.line("features", features(&config));
            checkup.app(&config).await;
            checkup.deciders(config).await;
        }
    };
    let finished = cancel.run_until_cancelled(checks).await;
    launcher.close().await;
    match (finished, checkup.problems) {
        (None, _) => Ok(Exit::Interrupted),
        (_, 0) => Ok(Exit::Passed),
        (_, problems) => Err(format!("found {}", count(problems, "problem")).into()),
    }
}

impl Checkup {
    fn line(&mut self, subject: &str, result: std::result::Result<impl Display, impl Display>) {
        let style = Stream::Out.style().bold();
        self.problems += usize::from(result.is_err());
        let (mark, text) = match result {
            Ok(found) => (style.green().apply_to("ok"), found.to_string()),
            Err(error) => (style.red().apply_to("problem"), error.to_string()),
        };
        let text = self.config.as_ref().map_or(text.clone(), |config| config.secrets.redact(&text));
        let text = printable(&format!("{subject}: {}", text.replace('\n', "\n         ")));
        Stream::Out.line(format_args!("{mark:>7}  {text}"));
    }

    /// Leaves `reset` alone: a check-up must not wipe anything.
    async fn app(&mut self, config: &Arc<Config>) {
        let started = App::start(config.clone()).await;
        self.line("app", started.as_ref().map(|_| format!("answers at {}", config.base_url)));
        let Ok(app) = started else { return };
        if let Some(state) = app.state().await.transpose() {
            self.line("state", state.map(|_| "can be read"));
        }
        app.stop().await;
    }

    async fn deciders(&mut self, config: Arc<Config>) {
        let settings = config.deciders.clone();
        let secrets = config.secrets.clone();
        match Deciders::new(
            &settings,
            crate::decide::Surroundings { folder: &config.root, secrets: config.secrets.names() },
            Arc::new(move |text| secrets.redact(text)),
        ) {
            Ok(deciders) => deciders.doctor().await.into_iter().for_each(|(name, result)| self.line(&name, result)),
            Err(error) => self.line("deciders", Err::<&str, _>(error)),
        }
    }
}

async fn open_page(launcher: &Launcher, settings: &browser::Settings) -> Result<String> {
    let page = launcher.open(&Opening::default()).await?;
    let agent = page.evaluate("navigator.userAgent").await;
    page.close().await;
    let version = agent?.as_str().and_then(|agent| {
        agent.split(' ').find(|part| part.contains("Chrome/") || part.starts_with("Firefox/")).map(str::to_owned)
    });
    let remote = settings.cdp_url.as_ref().or(settings.webdriver_url.as_ref());
    let place = match remote {
        Some(url) => url.origin().ascii_serialization(),
        None => settings.program()?.display().to_string(),
    };
    Ok(format!("{} at {place} opens a page", version.as_deref().unwrap_or("the one")))
}

fn features(config: &Config) -> Result<String> {
    let scenarios = suite::load(config, &Selection::default())?;
    let store = Store::new(config);
    let mut recorded = 0;
    for scenario in &scenarios {
        recorded += usize::from(store.load(scenario)?.is_some_and(|it| it.staleness(scenario).is_none()));
    }
    Ok(format!("{}, {recorded} with a current recording", count(scenarios.len(), "scenario")))
}
