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

#[test]
fn the_apps_own_control_is_never_optional() {
    let offered = Arc::new(AtomicBool::new(true));
    let shown = offered.clone();
    let page = async move || {
        let buttons =
            if shown.load(Ordering::SeqCst) { "<button>Close</button><button>Close ticket</button>" } else { "" };
        Html(format!("<!doctype html><h1>Ticket</h1>{buttons}"))
    };
    let server = Server::start(Router::new().route("/", get(page)));
    let settings = |click: &str| {
        format!("timeouts: {{ step: 1s }}\ninterruptions: [{{ click: '{click}', when: 'dialog \"News\"' }}]")
    };
    let project = Project::at(&server.url, &settings(r#"button "Close""#));
    let scenario =
        |name: &str| format!("  Scenario: {name}\n    When I click \"{name}\"\n    Then I should see \"Ticket\"\n");
    project.write(
        "features/ticket.feature",
        &format!("Feature: Ticket\n{}{}", scenario("Close"), scenario("Close ticket")),
    );
    let narrower = r#"button "Close" in dialog "News""#;
    project.retake("record").exits(1).says(narrower).says("1 recorded");

    project.write("retake.yaml", &format!("base_url: {}\n{}\n", server.url, settings(narrower)));
    project.retake("record").exits(0);
    offered.store(false, Ordering::SeqCst);
    project.retake("replay").exits(1).says("2 failed");
}
