//! The reports that CI reads, and merging them.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Pages, Project, Ran, Visit, each};

const ALL: &str = "--json out/all.json --junit out/all.xml --cucumber-json out/cucumber.json";

fn junit(project: &Project) -> String {
    Regex::new(r#" time="[\d.]+""#).unwrap().replace_all(&project.read("out/all.xml"), "").into_owned()
}

fn step_statuses(cucumber: &Value) -> Vec<&Value> {
    let list = |value| Value::as_array(value).unwrap();
    let scenarios = list(cucumber).iter().flat_map(|feature| list(&feature["elements"]));
    scenarios.flat_map(|scenario| list(&scenario["steps"])).map(|step| &step["result"]["status"]).collect()
}

/// What a shard writes for one scenario.
fn shard(k: usize, name: &str, outcome: &Value) -> String {
    let mut scenario = json!({
        "feature": "features/a.feature", "feature_name": "A", "name": name, "line": k * 10, "tags": [], "reached": true,
        "steps": [{ "keyword": "Then", "text": name, "line": k * 10 + 1, "status": outcome["status"] }],
    });
    scenario.as_object_mut().unwrap().extend(outcome.as_object().unwrap().clone());
    json!({ "mode": "replay", "shard": [k, 2], "duration_ms": 5, "notes": [], "scenarios": [scenario] }).to_string()
}

#[test]
fn merged_shards_give_the_same_reports_as_one_run() {
    let pages = Pages::start();
    let visits = [Visit("First", "@a", "open"), Visit("Second", "", "shut"), Visit("Third", "@skip", "open")];
    let project = pages.project("", &visits);
    project.retake(&format!("replay {ALL}")).exits(1);
    let (whole, xml) = (project.json("out/all.json"), junit(&project));
    assert_eq!(each(&whole, "status"), ["passed", "failed", "skipped"]);
    assert!(whole["scenarios"][1]["message"].as_str().unwrap().contains("features/door.feature:9"), "{whole}");
    let statuses = ["passed", "passed", "passed", "failed", "skipped", "skipped"];
    assert_eq!(step_statuses(&project.json("out/cucumber.json")), statuses);
    // cucumber-jvm's schema allows a scenario's tag no other key.
    assert_eq!(project.json("out/cucumber.json")[0]["elements"][0]["tags"], json!([{ "name": "@a" }]));

    for k in 1..=2 {
        project.retake(&format!("replay --shard {k}/2 --json {k}.json"));
    }
    project.retake(&format!("merge 2.json 1.json {ALL}")).exits(1);
    for field in ["name", "status", "tags", "message"] {
        assert_eq!(each(&project.json("out/all.json"), field), each(&whole, field));
    }
    assert_eq!(junit(&project), xml);
    assert_eq!(step_statuses(&project.json("out/cucumber.json")), statuses);
}

#[test]
fn merge_refuses_what_could_hide_a_failure() {
    let project = Project::empty();
    project.write("1.json", &shard(1, "One", &json!({ "status": "passed" })));
    project.write("2.json", &shard(2, "Two", &json!({ "status": "passed" })));
    project.retake("merge 1.json 2.json").exits(0).says("2 passed");
    project.retake("merge 1.json").exits(2).says("the results of shard 2/2 are missing");
    project.retake("merge 1.json 2.json 1.json").exits(2).says("features/a.feature:10 is in both");
    project.retake("merge 1.json 3.json").exits(2).says("could not read 3.json");
    project.write("2.json", &project.read("2.json").replace(r#""status":"passed""#, r#""other":1"#));
    project.retake("merge 1.json 2.json").exits(2).says("2.json is not what");
}

#[test]
fn scenarios_of_one_name_are_told_apart_in_junit() {
    let project = Project::empty();
    for k in 1..=2 {
        project.write(&format!("{k}.json"), &shard(k, "Row", &json!({ "status": "passed" })));
    }
    project.retake(&format!("merge 1.json 2.json {ALL}")).exits(0);
    let xml = junit(&project);
    assert!(xml.contains(r#"<testcase name="Row" "#) && xml.contains(r#"<testcase name="Row (2)" "#), "{xml}");
}

#[test]
fn any_text_stays_text() {
    let odd = "<a b=\"c\">&]]> 100%, \u{1b}[2J\u{0}\u{ffff}";
    let failure = json!({ "message": odd, "step": 0, "found": ["one", "::warning::two"] });
    let project = Project::empty();
    project.write("1.json", &shard(1, odd, &json!({ "status": "failed", "failure": failure })));
    project
        .write("2.json", &shard(2, "Shaky", &json!({ "status": "passed", "flaky": true, "notes": ["failed once"] })));
    let mut command = project.command(&format!("merge 1.json 2.json {ALL}"));
    let ran = Ran::of(command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.path(""))).exits(1);
    assert_snapshot!("odd_text_in_the_log", ran.text());
    assert_snapshot!("odd_text_in_junit", junit(&project));
    assert_eq!(project.json("out/all.json")["scenarios"][0]["name"], odd);
}

#[test]
fn a_run_that_cannot_start_is_red_in_every_report() {
    let project = Project::at("http://127.0.0.1:1", "");
    project.write("features/a.feature", "Feature: A\nScenario: B\nGiven a step\n| a |\n| b | c |\n");
    project.retake(&format!("replay {ALL}")).exits(2).says("features/a.feature:5");
    assert!(project.json("out/all.json")["error"].as_str().unwrap().contains("features/a.feature:5"));
    assert!(junit(&project).contains(r#"errors="1""#));
    assert_eq!(step_statuses(&project.json("out/cucumber.json")), ["failed"]);
}

#[test]
fn a_report_on_standard_output_has_it_to_itself() {
    let project = Project::empty();
    project.write("1.json", &shard(1, "One", &json!({ "status": "passed" })));
    project.write("2.json", &shard(2, "Two", &json!({ "status": "passed" })));
    let ran = project.retake("merge 1.json 2.json --json -").exits(0).says("2 passed");
    assert_eq!(each(&serde_json::from_str(&ran.stdout).unwrap(), "name"), ["One", "Two"]);
    project
        .retake("merge 1.json 2.json --junit 1.json/a.xml --json b.json")
        .exits(2)
        .says("could not write 1.json/a.xml");
    assert!(project.path("b.json").exists());
}
