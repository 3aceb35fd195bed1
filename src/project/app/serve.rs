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
    Error, Fault,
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

    pub async fn start(&self, client: &Client) -> Result<(), Fault> {
        let _starting = self.starting.alone().await;
        let mut own = self.own.lock().await;
        if own.is_none() && client.listens().await.is_err() {
            *own = Some(match (&self.serve.command, &self.serve.folder) {
                (Some(line), _) => Running::Command(Process::spawn(&self.config, line, &self.serve.env, None)?.into()),
                (None, folder) => self.serve_folder(folder.as_deref().unwrap_or(Path::new("."))).await?,
            });
        }
        let mut last = Fault::Silent;
        let wait = async {
            while let Err(cause) = client.answers(self.serve.ready.as_deref()).await {
                last = cause;
                self.check_alive(&mut own).await?;
                sleep(POLL).await;
            }
            Ok(())
        };
        let limit = self.serve.timeout;
        let waited = timeout(limit, wait).await;
        waited.unwrap_or_else(|_| {
            let log = if let Some(Running::Command(process)) = &*own {
                process.log(&self.config.secrets)
            } else {
                String::new()
            };
            Err(Fault::NotReady { limit, last: last.into(), log })
        })
    }

    pub async fn keep_up(&self, client: &Client) -> Result<(), Fault> {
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

    async fn check_alive(&self, own: &mut Option<Running>) -> Result<(), Fault> {
        let (Some(Running::Command(process)), Some(line)) = (own, &self.serve.command) else { return Ok(()) };
        if !process.has_ended() {
            return Ok(());
        }
        let (ended, line, log) = (process.wait().await, line.clone(), process.log(&self.config.secrets));
        Err(match ended {
            Ok(status) => Fault::Ended { line, status, log },
            Err(cause) => Fault::Lost { line, cause, log },
        })
    }

    async fn serve_folder(&self, folder: &Path) -> Result<Running, Fault> {
        let (url, path) = (&self.config.base_url, self.config.root.join(folder));
        if !path.is_dir() {
            return Err(Fault::NoFolder(folder.into()));
        }
        if url.scheme() != "http" {
            return Err(Fault::FolderOverTls);
        }
        let address = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80));
        let listener = TcpListener::bind(&address).await.map_err(|cause| Fault::Listen { address, cause })?;
        let router = match self.config.prefix() {
            "" => Router::new().fallback_service(ServeDir::new(path)),
            prefix => Router::new().without_v07_checks().nest_service(prefix, ServeDir::new(path)),
        };
        let shutdown = CancellationToken::new();
        let server = axum::serve(listener, router).with_graceful_shutdown(shutdown.clone().cancelled_owned());
        Ok(Running::Folder(shutdown.drop_guard(), tokio::spawn(server.into_future())))
    }
}
