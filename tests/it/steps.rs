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

#[test]
fn a_recording_may_name_and_list_a_header_that_has_a_plain_cell() {
    let table = r#"<table><thead><tr><td><input type="checkbox"><th>Plant<th>Bed</thead>
        <tr><td><input type="checkbox"><td>Fern<td>North</table>"#;
    let app = crate::support::Notebook::start(&[("/", table)]);
    let project = app.project("", &["When I tick all\nThen all is listed"]);
    project.write(
        "recordings/a/1.yaml",
        r#"format: 1
scenario: '1'
steps:
- step: When I tick all
  do:
  - check: checkbox in row "Plant"
- step: Then all is listed
  expect:
  - rows: [[Plant, Bed], [Fern, North]]
    of: row in table
    only: true
end: true
"#,
    );
    project.retake("replay").exits(0);
}
