//! Pages that pass, fail, hang or meet each other, and ready-made scenarios that visit them.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
    mpsc,
};

use axum::{
    Router,
    extract::{Path, State},
    http::StatusCode,
    response::Html,
    routing::{get, post},
};
use tokio::sync::Barrier;

use super::{Project, Server};

/// A scenario's name, its tags, and the page on which it expects to see "Open".
///
/// `open` says so and `shut` does not. `flaky` is shut the first time, `hang` never answers, and
/// `pair` answers only when two ask at once.
pub struct Visit<'a>(pub &'a str, pub &'a str, pub &'a str);

type Shared = (mpsc::Sender<String>, AtomicBool, Barrier);

pub struct Pages {
    pub server: Server,
    /// The name of each page, as it is asked for.
    pub asked: mpsc::Receiver<String>,
}

impl Pages {
    pub fn start() -> Self {
        let (tell, asked) = mpsc::channel();
        let shared = Arc::new((tell, AtomicBool::new(false), Barrier::new(2)));
        let page = async |State(shared): State<Arc<Shared>>, Path(name): Path<String>| {
            let (tell, warm, pair) = &*shared;
            let _ = tell.send(name.clone());
            match name.as_str() {
                "hang" => std::future::pending().await,
                "pair" => _ = pair.wait().await,
                _ => {}
            }
            let shut = name == "shut" || (name == "flaky" && !warm.swap(true, Ordering::SeqCst));
            html(if shut { "<p>Shut</p>" } else { "<p>Open</p>" })
        };
        let form = r#"<label>Word <input></label><button onclick="p.append(this.previousSibling.control.value)">Say</button><p id="p">Said </p>"#;
        let router = Router::new()
            .route("/", get(async move || html(form)))
            .route("/page/{name}", get(page))
            .route("/reset", post(async || "done"))
            .route("/broken", post(async || (StatusCode::INTERNAL_SERVER_ERROR, "the database is gone")))
            .with_state(shared);
        Self { server: Server::start(router), asked }
    }

    /// A project with `features/door.feature`, and a recording of each scenario.
    pub fn project(&self, config: &str, visits: &[Visit]) -> Project {
        let project = Project::at(&self.server.url, &format!("timeouts: {{ step: 1s, scenario: 2m }}\n{config}"));
        let mut feature = String::from("Feature: Doors\n");
        for Visit(name, tags, page) in visits {
            let (open, see) = (format!("When I open \"/page/{page}\""), "Then I should see \"Open\"");
            feature += &format!("  {tags}\n  Scenario: {name}\n    {open}\n    {see}\n");
            let steps =
                format!("- step: {open}\n  do:\n  - open: /page/{page}\n- step: {see}\n  expect:\n  - text: Open");
            let recording = format!("format: 1\nscenario: {name}\nsteps:\n{steps}\nend: true\n");
            project.write(&format!("recordings/door/{}.yaml", name.to_lowercase()), &recording);
        }
        project.write("features/door.feature", &feature);
        project
    }
}

fn html(body: &str) -> Html<String> {
    Html(format!(r#"<!doctype html><link rel="icon" href="data:,"><title>Door</title>{body}"#))
}
