//! Fixed pages, and a note of everything that is asked of them.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{Method, Uri},
    response::{Html, IntoResponse, Redirect},
};

use super::{Project, Server};

/// Each page is a path and its HTML, or `-> /path` for a redirect. A POST is answered with "Noted".
pub struct Notebook {
    pub server: Server,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Notebook {
    pub fn start(pages: &[(&str, &str)]) -> Self {
        let pages: Vec<(String, String)> = pages.iter().map(|&(path, html)| (path.into(), html.into())).collect();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let noted = requests.clone();
        let answer = async move |method: Method, uri: Uri, body: String| {
            noted.lock().unwrap().push(format!("{method} {} {body}", uri.path()).trim().to_owned());
            let page = pages.iter().find(|page| page.0 == uri.path() && method == Method::GET);
            let html = page.map_or("<p>Noted</p>", |page| &page.1);
            match html.strip_prefix("-> ") {
                Some(path) => Redirect::to(path).into_response(),
                None => Html(format!(r#"<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">{html}"#))
                    .into_response(),
            }
        };
        Self { server: Server::start(Router::new().fallback(answer)), requests }
    }

    /// A project with no models, and one scenario for each list of steps. They are named 1, 2 and so on.
    pub fn project(&self, config: &str, scenarios: &[&str]) -> Project {
        let timeouts = if config.contains("timeouts") { "" } else { "timeouts: { step: 1s, goal: 5m }" };
        let project = Project::at(
            &self.server.url,
            &format!("deciders: {{ embedded: {{ enabled: false }} }}\n{timeouts}\n{config}"),
        );
        let scenarios = scenarios.iter().zip(1..).map(|(steps, n)| format!("Scenario: {n}\n{steps}\n"));
        project.write("features/a.feature", &format!("Feature: A\n{}", scenarios.collect::<String>()));
        project
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// The path and body of each POST but for resets, in order.
    pub fn writes(&self) -> Vec<String> {
        let requests = self.requests();
        let posts = requests.iter().filter_map(|request| request.strip_prefix("POST "));
        posts.filter(|post| *post != "/reset").map(String::from).collect()
    }
}
