//! Runs the agent, with no model, on steps in many people's words.
//!
//! Each file in `wording/` starts with a page sketch. After that, a line `=> ACTIONS` says what each step below it
//! must do on that page: actions joined by `; `, or `nothing`, or `refused`. An indented line belongs to the step above.

mod still;

use std::{sync::Arc, time::Duration};

use super::{Agent, AgentContext, turns};
use crate::{
    event::Purpose,
    page::sketch::sketch,
    project::{app::App, config::Config, suite},
    recording::Store,
    replay::{Entry, ScenarioRun, Worker},
};

/// The sketch as a page of an app that only answers.
async fn worker(source: &str) -> Worker {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(async || "")).await });
    let mut page = sketch(source);
    let sketched = std::mem::replace(&mut page.url, url.clone());
    page.nodes.iter_mut().flat_map(|node| &mut node.href).for_each(|href| *href = href.replace(&sketched, &url));
    let mut config = Config::for_url(env!("CARGO_MANIFEST_DIR"), url.parse().unwrap());
    config.deciders.embedded.enabled = false;
    config.timeouts.step = Duration::ZERO;
    let config = Arc::new(config);
    Worker {
        app: Arc::new(App::start(config.clone()).await.unwrap()),
        browser: Arc::new(still::Still(page)),
        store: Arc::new(Store::new(&config)),
        config,
        code: None,
        options: Default::default(),
        sessions: Default::default(),
    }
}

/// What the agent does for these steps, or why it refuses.
async fn carry_out(worker: &Worker, shared: &AgentContext, steps: &str) -> Result<String, String> {
    let scenario = suite::parse("test.feature", &format!("Feature: F\nScenario: S\n{steps}")).unwrap().remove(0);
    let (mut run, mut agent) =
        (ScenarioRun::new(worker, &scenario, Arc::new(|_| {}), Purpose::Recording), Agent::new(shared));
    run.start().await.unwrap();
    for (index, step) in scenario.steps.iter().enumerate() {
        run.step = index;
        turns::step(&mut agent, &mut run, step).await.map_err(|failure| failure.message)?;
    }
    let done = run.journal.iter().map(|entry| match entry {
        Entry::Acted { action, .. } => action.bare().to_string(),
        _ => "a check".into(),
    });
    let done = done.collect::<Vec<_>>().join("; ");
    Ok(if done.is_empty() { "nothing".into() } else { done })
}

async fn holds(name: &str) {
    let source =
        std::fs::read_to_string(format!("{}/src/agent/tests/wording/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut sections = source.split("\n=> ");
    let worker = worker(sections.next().unwrap()).await;
    let shared = AgentContext::blank(&worker.config).unwrap();
    let mut faults = Vec::new();
    for (expected, cases) in sections.map(|section| section.split_once('\n').unwrap()) {
        for case in cases.replace("\n ", "\r").lines().filter(|line| !line.is_empty()) {
            match carry_out(&worker, &shared, &case.replace('\r', "\n ")).await {
                Ok(done) if done == expected => {}
                Err(_) if expected == "refused" => {}
                other => faults.push(format!(
                    "{}\n    wanted {expected}\n    got    {}",
                    case.replace('\r', " /"),
                    other.unwrap_or_else(|why| format!("refused: {why}"))
                )),
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn clicks_keys_and_moves() {
    holds("clicks").await;
}

#[tokio::test]
async fn typing() {
    holds("typing").await;
}

#[tokio::test]
async fn choices() {
    holds("choices").await;
}

#[tokio::test]
async fn rows() {
    holds("rows").await;
}

#[tokio::test]
async fn sections() {
    holds("sections").await;
}

#[tokio::test]
async fn dialogs() {
    holds("dialogs").await;
}
