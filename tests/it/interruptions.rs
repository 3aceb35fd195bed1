//! A banner that comes only sometimes.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{Router, response::Html, routing::get};

use crate::support::{Project, Server};

const BANNER: &str = r#"<div style="position: fixed; inset: 0; background: white">We use cookies.
  <button onclick="parentNode.remove()">Accept all</button><button onclick="parentNode.remove()">Reject all</button></div>"#;
const FEATURE: &str = r#"Feature: Bell
  Scenario: Unaware
    When I click "Ring"
    Then I should see "Ding"
  Scenario: Aware
    When I click "Reject all"
    And I click "Ring"
    Then I should see "Ding"
"#;

#[test]
fn a_named_banner_may_come_or_not() {
    let comes = Arc::new(AtomicBool::new(true));
    let shown = comes.clone();
    let page = async move || {
        let banner = if shown.load(Ordering::SeqCst) { BANNER } else { "" };
        Html(format!(r#"<!doctype html><button onclick="nextSibling.append('Ding')">Ring</button><p></p>{banner}"#))
    };
    let server = Server::start(Router::new().route("/", get(page)));
    let project = Project::at(&server.url, "timeouts: { step: 1s }");
    project.write("features/bell.feature", FEATURE);
    let entry = r#"interruptions: [{ click: 'button "Reject all"' }]"#;
    project.retake("record --name Unaware").exits(1).says(entry);

    project.write("retake.yaml", &format!("base_url: {}\n{entry}\n", server.url));
    project.retake("record").exits(0);
    comes.store(false, Ordering::SeqCst);
    project.retake("replay").exits(0);
    project.retake("record --force").exits(0);
    comes.store(true, Ordering::SeqCst);
    project.retake("replay").exits(0);
}
