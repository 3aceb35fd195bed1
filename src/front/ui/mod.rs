//! The dashboard. Its pages draw the [`ViewModel`], and post commands that change it.

mod ask;
mod commands;
mod fence;
mod goal;
mod investigation;
mod jobs;
mod live;
mod project;
mod scenarios;
mod server;
mod status;
mod undo;
mod view_model;

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    project::config::{self, Config, Overrides},
    tools::investigate,
};
use view_model::ViewModel;

/// What the server, the watcher and the jobs share.
struct ServerState {
    root: PathBuf,
    overrides: Overrides,
    board: ViewModel,
    jobs: jobs::Queue,
    questions: ask::Questions,
    /// Takes instructions for the investigation under way.
    steering: Mutex<Option<investigate::Console>>,
    settings: Mutex<commands::Settings>,
    suite: Mutex<project::Suite>,
    undo: Mutex<undo::Undo>,
}

impl ServerState {
    /// Read each time, so that an edit needs no restart.
    fn config(&self) -> Result<Config, config::Error> {
        Config::load(&self.root, &self.overrides)
    }
}

/// Serves until cancelled. Jobs are not `Send` and run on the caller's thread; the server has others.
pub(crate) async fn serve(
    listener: TcpListener,
    root: PathBuf,
    overrides: Overrides,
    cancel: &CancellationToken,
) -> io::Result<()> {
    let server = Arc::new(ServerState {
        root,
        overrides,
        board: ViewModel::new(),
        jobs: jobs::Queue::new(cancel.clone()),
        questions: ask::Questions::default(),
        steering: Mutex::default(),
        settings: Mutex::default(),
        suite: Mutex::default(),
        undo: Mutex::default(),
    });
    server.board.set("settings", *locked(&server.settings));
    server.refresh();
    let router = server::router(server.clone(), listener.local_addr()?.port());
    tokio::spawn(axum::serve(listener, router).into_future());
    tokio::spawn(project::watch_files(server.clone()));
    tokio::spawn(project::watch_app(server.clone()));
    jobs::work(&server).await;
    Ok(())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
