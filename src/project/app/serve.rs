//! Starting the app, and sharing it with other runs.
//!
//! The run that finds nothing answering starts the server. When it ends, it lets scenarios in
//! flight finish, and the next run that needs the app starts it again.

use std::{path::Path, sync::Arc, time::Duration};

use axum::Router;
use tokio::{
    net::TcpListener,
    sync::Mutex,
    task::JoinHandle,
    time::{sleep, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};
use tower_http::services::ServeDir;

use super::{
    Error,
    client::Client,
    lock::{Held, Lock, Turnstile},
    process::Process,
};
use crate::project::config::{Config, Serve};

const POLL: Duration = Duration::from_millis(40);

pub(super) struct Server {
    config: Arc<Config>,
    serve: Serve,
    /// Held while looking for the app and starting it.
    starting: Lock,
    /// Shared by running scenarios.
    users: Turnstile,
    /// `None` while the app is someone else's.
    own: Mutex<Option<Running>>,
}

enum Running {
    Command(Box<Process>),
    Folder(DropGuard, JoinHandle<std::io::Result<()>>),
}

impl Server {
    pub fn new(config: Arc<Config>, serve: Serve) -> Result<Self, Error> {
        let origin = config.base_url.origin().ascii_serialization();
        let (starting, users) =
            (Lock::open(&config.root, "start", &origin)?, Turnstile::open(&config.root, "serve", &origin)?);
        Ok(Self { config, serve, starting, users, own: Mutex::default() })
    }

    /// While this is held, no run stops the server.
    pub async fn hold(&self) -> Held {
        self.users.together().await
    }

    pub async fn start(&self, client: &Client) -> Result<(), String> {
        let _starting = self.starting.alone().await;
        let mut own = self.own.lock().await;
        if own.is_none() && client.listens().await.is_err() {
            *own = Some(match (&self.serve.command, &self.serve.folder) {
                (Some(line), _) => Running::Command(Process::spawn(&self.config, line, &self.serve.env, None)?.into()),
                (None, folder) => self.serve_folder(folder.as_deref().unwrap_or(Path::new("."))).await?,
            });
        }
        let mut last = String::from("no answer");
        let wait = async {
            while let Err(cause) = client.answers(self.serve.ready.as_deref()).await {
                last = cause;
                self.check_alive(&mut own).await?;
                sleep(POLL).await;
            }
            Ok(())
        };
        let limit = self.serve.timeout;
        timeout(limit, wait).await.unwrap_or_else(|_| {
            let log = if let Some(Running::Command(process)) = &*own {
                process.log(&self.config.secrets)
            } else {
                String::new()
            };
            Err(format!("it was not ready after {limit:?} ({last}); check `base_url`, or raise `serve.timeout`{log}"))
        })
    }

    pub async fn keep_up(&self, client: &Client) -> Result<(), String> {
        if client.listens().await.is_ok() { Ok(()) } else { self.start(client).await }
    }

    pub async fn stop(&self) {
        if self.own.lock().await.is_none() {
            return;
        }
        let mut _alone = None;
        if !self.users.is_held_here() {
            _alone = timeout(self.config.timeouts.scenario, self.users.alone()).await.ok();
        }
        let _starting = self.starting.alone().await;
        match self.own.lock().await.take() {
            Some(Running::Command(process)) => process.stop().await,
            Some(Running::Folder(shutdown, task)) => {
                drop(shutdown);
                let _ = timeout(Duration::from_millis(200), task).await;
            }
            None => {}
        }
    }

    async fn check_alive(&self, own: &mut Option<Running>) -> Result<(), String> {
        let (Some(Running::Command(process)), Some(line)) = (own, &self.serve.command) else { return Ok(()) };
        if !process.has_ended() {
            return Ok(());
        }
        let status = process.wait().await.map_err(|error| error.to_string())?;
        let hint = if status.success() { "; it must stay in the foreground" } else { "" };
        Err(format!("`{line}` ended with {status}{hint}{}", process.log(&self.config.secrets)))
    }

    async fn serve_folder(&self, folder: &Path) -> Result<Running, String> {
        let (url, path) = (&self.config.base_url, self.config.root.join(folder));
        if !path.is_dir() {
            return Err(format!("there is no folder `{}`", folder.display()));
        }
        if url.scheme() != "http" {
            return Err("a folder is served over plain HTTP, so `base_url` must start with http://".into());
        }
        let address = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80));
        let listener =
            TcpListener::bind(&address).await.map_err(|error| format!("cannot listen on {address}: {error}"))?;
        let router = match self.config.prefix() {
            "" => Router::new().fallback_service(ServeDir::new(path)),
            prefix => Router::new().without_v07_checks().nest_service(prefix, ServeDir::new(path)),
        };
        let shutdown = CancellationToken::new();
        let server = axum::serve(listener, router).with_graceful_shutdown(shutdown.clone().cancelled_owned());
        Ok(Running::Folder(shutdown.drop_guard(), tokio::spawn(server.into_future())))
    }
}
