//! `--report`, read in a real browser by retake itself.

use std::fs;

use serde_json::json;

use crate::support::{Pages, Project, Server, Visit};

fn pictures(project: &Project) -> Vec<String> {
    let files = fs::read_dir(project.path("report/retake-pictures")).into_iter().flatten();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs these steps against the project's report.
#[track_caller]
fn read(project: &Project, steps: &str) {
    let files = tower_http::services::ServeDir::new(project.path("report"));
    let server = Server::start(axum::Router::new().fallback_service(files));
    let reader = Project::at(&server.url, "");
    reader.write("features/report.feature", &format!("Feature: The report\n  Scenario: Reading\n{steps}\n"));
    reader.retake("record").exits(0);
}

#[test]
fn only_failures_are_photographed_unless_tracing() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("First", "", "open"), Visit("Second", "", "shut")]);
    project.retake("replay --report report").exits(1);
    assert_eq!(pictures(&project), ["1-failure.png"]);
    assert!(project.read("report/index.html").contains("retake-pictures/1-failure.png"));
    project.retake("replay --report report --trace --name First").exits(0);
    assert_eq!(pictures(&project), ["0-0-0.png"]);
}

#[test]
fn hostile_text_stays_text_and_scenarios_can_be_filtered() {
    let hostile = |place: &str| format!("</script><!--<img src=x onerror=document.body.remove()><b>{place}</b>");
    let scenario = |line: usize, name: &str, status: &str| {
        let step = json!({ "keyword": "Then", "text": hostile("step"), "line": line + 1, "status": status });
        json!({
            "feature": "features/a.feature", "feature_name": hostile("feature"), "name": name, "line": line,
            "tags": [format!("@{status}-one")], "reached": true, "status": status, "steps": [step],
        })
    };
    let mut failed = scenario(1, &hostile("name"), "failed");
    failed["failure"] =
        json!({ "message": hostile("message"), "evidence": { "console_errors": [hostile("console")] } });
    let scenarios = [failed, scenario(5, "Quiet", "passed"), scenario(9, "Calm", "passed")];
    let results = json!({ "mode": "replay", "duration_ms": 5, "notes": [hostile("note")], "scenarios": scenarios });
    let project = Project::empty();
    project.write("results.json", &results.to_string()).retake("merge results.json --report report").exits(1);

    let places = ["feature", "name", "step", "message", "console", "note"];
    let seen = places.map(|place| format!("Then I should see \"{}\"", hostile(place))).join("\n");
    let filters = r#"When I choose "Passed"
        Then I should see "Showing 2 of 3 scenarios"
        When I fill in "Search" with "quiet"
        Then I should see "Showing 1 of 3 scenarios"
        When I select "@failed-one" from "Tag"
        Then I should see "Showing 0 of 3 scenarios""#;
    read(&project, &format!("{seen}\n{filters}"));
}

#[test]
fn failures_come_first_and_the_search_covers_tables_and_places() {
    let scenario = |line: usize, name: &str, status: &str| {
        let step = json!({ "keyword": "Then", "text": "so", "line": line + 1, "status": status, "table": [[format!("cell-{line}")]] });
        json!({ "feature": "features/a.feature", "feature_name": "A", "tags": [], "name": name, "line": line, "reached": true, "status": status, "steps": [step] })
    };
    let scenarios = [scenario(1, "Mended", "proposed"), scenario(5, "Broken", "failed")];
    let project = Project::empty();
    let results = json!({ "mode": "heal", "duration_ms": 5, "notes": [], "scenarios": scenarios });
    project.write("results.json", &results.to_string()).retake("merge results.json --report report").exits(1);
    let search =
        |words| format!("When I fill in \"Search\" with \"{words}\"\nThen I should see \"Showing 1 of 2 scenarios\"");
    read(
        &project,
        &format!("Then \"Broken\" comes before \"Mended\"\n{}\n{}", search("cell-5"), search("a.feature:2")),
    );
}
