//! A noticeboard with a sign-in, an API and a state, for the tests of set-up.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Form, Json, Router,
    extract::State,
    http::{HeaderMap, header},
    response::{Html, Redirect},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{Project, Server};

#[derive(Default)]
struct Data {
    notices: Vec<String>,
    /// Each name and password that was sent.
    sign_ins: Vec<[String; 2]>,
}

type Shared = Arc<Mutex<Data>>;
type Fields = HashMap<String, String>;

pub struct Board {
    pub server: Server,
    data: Shared,
}

const SIGN_IN: &str = r#"<!doctype html><title>Sign in</title><form method="post">
<label>Name <input name="name"></label><label>Password <input name="password" type="password"></label>
<button>Sign in</button></form>"#;

fn visitor(headers: &HeaderMap) -> &str {
    let cookie = headers.get(header::COOKIE).and_then(|cookie| cookie.to_str().ok());
    cookie.and_then(|cookie| cookie.strip_prefix("name=")).unwrap_or("nobody")
}

async fn front(State(data): State<Shared>, headers: HeaderMap) -> Html<String> {
    let escape = |notice: &String| format!("<li>{}</li>", notice.replace('&', "&amp;").replace('<', "&lt;"));
    let notices: String = data.lock().unwrap().notices.iter().map(escape).collect();
    Html(format!(
        r#"<!doctype html><title>Board</title><p>Hello, {}</p><ul id="notices">{notices}</ul>
<form method="post"><label>Notice <textarea name="text"></textarea></label><button>Pin</button></form>"#,
        visitor(&headers)
    ))
}

impl Board {
    pub fn start() -> Self {
        let pin = async |State(data): State<Shared>, Form(fields): Form<Fields>| {
            data.lock().unwrap().notices.push(fields["text"].replace('\r', ""));
            Redirect::to("/")
        };
        let add = async |State(data): State<Shared>, Json(fields): Json<Fields>| {
            let notices = &mut data.lock().unwrap().notices;
            notices.push(fields["text"].clone());
            Json(json!({ "ticket": format!("T{}", notices.len()) }))
        };
        let sign_in = async |State(data): State<Shared>, Form(fields): Form<Fields>| {
            data.lock().unwrap().sign_ins.push([fields["name"].clone(), fields["password"].clone()]);
            ([(header::SET_COOKIE, format!("name={}", fields["name"]))], Redirect::to("/"))
        };
        let state = async |State(data): State<Shared>| -> Json<Value> {
            let notices = &data.lock().unwrap().notices;
            Json(json!({ "count": notices.len(), "notices": notices }))
        };
        let data = Shared::default();
        let router = Router::new()
            .route("/", get(front).post(pin))
            .route("/door", get(async || Html(SIGN_IN)).post(sign_in))
            .route("/api/notices", post(add))
            .route("/state", get(state))
            .route("/reset", post(async |State(data): State<Shared>| data.lock().unwrap().notices.clear()))
            .with_state(data.clone());
        Self { server: Server::start(router), data }
    }

    /// With `reset`, `state`, no models, and one feature file.
    pub fn project(&self, config: &str, feature: &str) -> Project {
        let own = "reset: { post: /reset }\nstate: { get: /state }\ndeciders: { embedded: { enabled: false } }";
        let project = Project::at(&self.server.url, &format!("{own}\n{config}"));
        project.write("features/board.feature", feature);
        project
    }

    pub fn notices(&self) -> Vec<String> {
        self.data.lock().unwrap().notices.clone()
    }

    /// Those since the last call.
    pub fn sign_ins(&self) -> Vec<[String; 2]> {
        std::mem::take(&mut self.data.lock().unwrap().sign_ins)
    }
}
