//! The dashboard. Its pages draw the [`ViewModel`], and post commands that change it.

mod ask;
mod board;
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
use board::ViewModel;

/// What the server, the watcher and the jobs share.
struct ServerState {
    root: PathBuf,
    overrides: Overrides,
    board: ViewModel,
    jobs: jobs::Queue,
    questions: ask::Questions,
    /// Takes instructions for the investigation under way.
    steering: Mutex<Option<investigate::Desk>>,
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
    let desk = Arc::new(ServerState {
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
    desk.board.set("settings", *locked(&desk.settings));
    desk.refresh();
    let router = server::router(desk.clone(), listener.local_addr()?.port());
    tokio::spawn(axum::serve(listener, router).into_future());
    tokio::spawn(project::watch_files(desk.clone()));
    tokio::spawn(project::watch_app(desk.clone()));
    jobs::work(&desk).await;
    Ok(())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
