//! The routes: the page and its files, the view model over a WebSocket, pictures, and commands.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{
        Path, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};

use super::{ServerState, commands::Command, fence};
use crate::report::html::{self, page};

/// Each file is served at the path that it has under `src/`, so that the modules' imports hold in both places.
const SHARED: &str = "/report/html/assets";
const OWN: &str = "/front/ui/assets";

macro_rules! assets {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "dashboard.css",
    "main.js",
    "advice.js",
    "store.js",
    "toolbar.js",
    "suite.js",
    "scenario.js",
    "stage.js",
    "review.js",
    "inspector.js",
    "goal.js",
    "investigation.js",
];

type Shared = State<Arc<ServerState>>;

pub(super) fn router(server: Arc<ServerState>, port: u16) -> Router {
    let shared = html::MODULES.into_iter().chain([("style.css", page::STYLE), ("icon.svg", page::ICON)]);
    let files = shared.map(|file| (SHARED, file)).chain(ASSETS.iter().map(|&file| (OWN, file)));
    let router = files.fold(Router::new(), |router, (folder, (name, text))| {
        let kind = format!("{}; charset=utf-8", mime_guess::from_path(name).first_or_text_plain());
        router.route(&format!("{folder}/{name}"), get(([(CONTENT_TYPE, kind)], text)))
    });
    router
        .route("/", get(Html(include_str!("assets/index.html"))))
        .route("/board", get(connect))
        .route("/pictures/{key}/{name}", get(picture))
        .route("/command", post(command))
        .layer(middleware::from_fn_with_state(port, fence::guard))
        .with_state(server)
}

async fn picture(State(server): Shared, Path((key, name)): Path<(String, String)>) -> Response {
    let Some(bytes) = server.board.picture(&key, &name) else { return StatusCode::NOT_FOUND.into_response() };
    let kind = if bytes.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
    ([(CONTENT_TYPE, kind)], Bytes::from_owner(bytes)).into_response()
}

async fn command(State(server): Shared, Json(command): Json<Command>) -> Response {
    match tokio::task::spawn_blocking(move || server.obey(command)).await {
        Ok(Ok(())) => StatusCode::NO_CONTENT.into_response(),
        Ok(Err(refusal)) => (StatusCode::CONFLICT, refusal.to_string()).into_response(),
        Err(crash) => (StatusCode::INTERNAL_SERVER_ERROR, crash.to_string()).into_response(),
    }
}

async fn connect(State(server): Shared, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |socket| _ = feed(&server, socket).await)
}

/// Text messages are fields of the view model, and binary ones are frames of the live page.
async fn feed(server: &ServerState, mut socket: WebSocket) -> Result<(), axum::Error> {
    let mut frames = server.board.frame.subscribe();
    frames.mark_changed();
    loop {
        let (whole, mut changes) = server.board.follow();
        socket.send(Message::text(whole)).await?;
        loop {
            let message = tokio::select! {
                change = changes.recv() => match change {
                    Ok(change) => Message::text(change),
                    Err(_fell_behind) => break,
                },
                Ok(()) = frames.changed() => Message::Binary(frames.borrow_and_update().clone()),
                heard = socket.recv() => match heard.transpose()? {
                    Some(_) => continue,
                    None => return Ok(()),
                },
            };
            socket.send(message).await?;
        }
    }
}
