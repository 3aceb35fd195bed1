//! Every example in `docs/steps.md` records, and so has replayed.

use crate::support::{Project, Server, each};

#[test]
fn every_documented_step_works() {
    let pages = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/steps");
    let server = Server::start(axum::Router::new().fallback_service(tower_http::services::ServeDir::new(pages)));
    let examples: Vec<&str> = include_str!("../../docs/steps.md")
        .split("```gherkin\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    let scenarios = examples.iter().enumerate().map(|(n, steps)| format!("Scenario: Example {n}\n{steps}"));
    let project = Project::at(&server.url, "");
    project.write("features/steps.feature", &format!("Feature: Steps\n{}", scenarios.collect::<String>()));
    project.write("files/me.png", "a picture");

    let results = project.results("record", 0);
    assert_eq!(each(&results, "status"), vec!["passed"; examples.len()]);
}
