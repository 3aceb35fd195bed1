#[cfg(unix)]
mod commands;
mod requests;
mod serving;

use std::sync::Mutex;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use tokio::net::TcpListener;

use super::*;
use crate::project::config::{FILE, Overrides};

const SECRET: &str = "s3cret/&word";

type Log = Arc<Mutex<Vec<Value>>>;

/// A project folder, and an app that logs each request and answers with it.
struct Project {
    folder: tempfile::TempDir,
    app: App,
    log: Log,
    memory: Memory,
}

async fn echo(State(log): State<Log>, method: Method, uri: Uri, headers: HeaderMap, body: String) -> Response {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
    let mut log = log.lock().unwrap();
    let seen = json!({ "line": format!("{method} {uri}"), "key": header("x-key"), "body": body, "id": log.len() + 1 });
    match uri.path() {
        "/" => return "home".into_response(),
        "/broken" => return (StatusCode::INTERNAL_SERVER_ERROR, format!("cannot use {SECRET}")).into_response(),
        "/moved" => return Redirect::to("/sign-in").into_response(),
        _ => log.push(seen.clone()),
    }
    axum::Json(seen).into_response()
}

fn listen(listener: TcpListener) -> Log {
    let log = Log::default();
    tokio::spawn(axum::serve(listener, Router::new().fallback(echo).with_state(log.clone())).into_future());
    log
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn configure(folder: &tempfile::TempDir, port: u16, yaml: &str) -> Arc<Config> {
    std::fs::write(folder.path().join(FILE), yaml).unwrap();
    let overrides = Overrides { profile: None, base_url: Some(format!("http://127.0.0.1:{port}")) };
    let mut config = Config::load(folder.path(), &overrides).unwrap();
    config.secrets = Secrets::new([("KEY".into(), SECRET.into())]).unwrap();
    Arc::new(config)
}

impl Project {
    async fn new(yaml: &str) -> Self {
        let (folder, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let config = configure(&folder, listener.local_addr().unwrap().port(), yaml);
        let (log, memory) = (listen(listener), Memory { variables: config.fresh_variables(), ..Memory::default() });
        Self { app: App::start(config).await.unwrap(), folder, log, memory }
    }

    /// Runs one of the user's steps, written with any table or doc string under it.
    async fn step(&mut self, text: &str) -> Result<(), Error> {
        let scenarios = crate::project::suite::parse("a.feature", &format!("Feature:\nScenario:\n* {text}")).unwrap();
        let step = &scenarios[0].steps[0];
        let Some(UserStep::Call(call)) = self.app.user_step(&step.text).unwrap() else { panic!("{text} is no call") };
        self.app.call(&call, step, &mut self.memory).await
    }

    fn seen(&self, field: &str) -> Vec<String> {
        self.log.lock().unwrap().iter().map(|request| request[field].as_str().unwrap_or_default().into()).collect()
    }
}

#[track_caller]
fn assert_says<T, E: fmt::Display>(result: Result<T, E>, expected: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(expected) && !message.contains(SECRET), "{message}");
}
