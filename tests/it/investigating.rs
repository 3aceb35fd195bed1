//! `retake investigate`, on the shop's editions that show $108 and save $120.

use std::{collections::HashMap, io::Write};

use axum::{
    Form, Router,
    response::Html,
    routing::{get, post},
};
use retake::Investigation;
use retake_sites::Sites;
use serde_json::{Value, json};

use crate::support::{Project, Ran, Server};

const FILL: &str = r#"I fill in "Promotion code" with "WELCOME10""#;
const APPLY: &str = r#"I click "Apply code""#;
const COLLECT: &str = r#"I choose "Collection""#;

fn shop(edition: &str) -> (Sites, Project) {
    let sites = Sites::start();
    sites.set_edition("shop", edition);
    let project = Project::on(&sites, "timeouts: { step: 2s }");
    project.write("features/collection.feature", include_str!("../../sites/investigate/collection.feature"));
    project.write("features/options.feature", include_str!("../../sites/investigate/four-options.feature"));
    (sites, project)
}

/// Checks the verdict, the steps that cause the failure, and each qualifying field with its kind.
#[track_caller]
fn assert_found(findings: &Value, verdict: &str, causal: &[&str], qualifying: Value) {
    assert_eq!(findings["verdict"], verdict, "{}", findings["summary"]);
    assert_eq!(findings["causal_steps"], json!(causal));
    let rows = findings["differences"].as_array().unwrap().iter().filter(|row| row["qualifies"] == true);
    assert_eq!(rows.map(|row| json!([row["field"], row["kind"]])).collect::<Value>(), qualifying);
}

#[test]
fn two_of_four_options_matter() {
    let (_sites, project) = shop("two-of-four");
    let findings = project.results("investigate features/options.feature:4 --report out", 1);
    let wrap = r#"I tick "Gift wrap""#;
    assert_found(&findings, "request-boundary", &[FILL, APPLY, wrap], json!([["/promotion_code", "absent"]]));
    let needed = json!([
        r#"I open "/shop/express""#,
        FILL,
        APPLY,
        wrap,
        r#"I note the "Total" as the quoted total"#,
        r#"I click "Save order""#,
        r#"the "Saved total" equals the quoted total"#,
    ]);
    assert_eq!(findings["needed_steps"], needed);

    let listed = project.results("list out/minimal.feature", 0);
    let steps = listed["scenarios"][0]["steps"].as_array().unwrap();
    assert_eq!(steps.iter().map(|step| step["text"].clone()).collect::<Value>(), needed);
    assert!(project.read("out/index.html").contains("<code>/promotion_code</code>"));
}

#[test]
fn a_recorded_scenario_is_investigated_once_it_fails() {
    let (sites, project) = shop("standard");
    project.retake("record features/collection.feature").exits(0);
    let findings = project.results("investigate features/collection.feature", 0);
    assert_found(&findings, "not-reproduced", &[], json!([]));

    sites.set_edition("shop", "promotion-null");
    let findings = project.results("investigate features/collection.feature", 1);
    assert_found(&findings, "request-boundary", &[FILL, APPLY, COLLECT], json!([["/promotion_code", "null"]]));
}

#[test]
fn a_right_request_to_a_wrong_server_is_unresolved() {
    let (_sites, project) = shop("promotion-ignored");
    let findings = project.results("investigate features/collection.feature", 1);
    assert_found(&findings, "unresolved", &[FILL, APPLY, COLLECT], json!([]));
    assert_eq!(findings["differences"].as_array().unwrap().len(), 8);
}

#[test]
fn the_library_steers_and_fetches_evidence() {
    let (_sites, project) = shop("promotion-dropped");
    let mut investigation = Investigation::start(project.path(""), "features/collection.feature").unwrap();
    investigation.instruct("keep the same dress and size; test without the code first").unwrap();
    let findings = investigation.wait().unwrap();
    assert_found(&findings, "request-boundary", &[FILL, APPLY, COLLECT], json!([["/promotion_code", "absent"]]));
    assert_eq!(findings["needed_steps"][1], r#"I select "Large" from "Size""#);

    let wished = investigation.trial(3).unwrap();
    assert_eq!((&wished["left_out"], &wished["outcome"]), (&json!([FILL, APPLY]), &json!("passed")));
    let first = investigation.trial(1).unwrap();
    let submitted = &first["requests"][first["submitted"].as_u64().unwrap() as usize];
    assert_eq!(submitted["action"], r#"click button "Save order""#);
    let saved = first["records"].as_array().unwrap().last().unwrap();
    assert_eq!((&saved["amount_minor"], &saved["quoted_minor"]), (&json!(12000), &json!(10800)));
    assert!(investigation.instruct("stop").is_err());
}

#[test]
fn a_typed_instruction_changes_the_question() {
    let (_sites, project) = shop("promotion-dropped");
    let mut command = project.command("investigate features/collection.feature");
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "dance\nuse Courier instead of Collection").unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
    ran.says("\"dance\" is not understood").says("that changes the question").says("Verdict: not-reproduced");
}

#[test]
fn without_a_reset_or_a_single_scenario_no_control_is_run() {
    let (sites, project) = shop("promotion-dropped");
    project.retake("investigate features").exits(2).says("features/options.feature:4");
    project.write("retake.yaml", &format!("base_url: {}\ntimeouts: {{ step: 2s }}", sites.url()));
    project.retake("investigate features/collection.feature").exits(1).says("--allow-repeat");
    assert_eq!(sites.state()["shop"]["express_orders"].as_array().unwrap().len(), 1);
}

const LATE: &str = r#"I tick "Late arrival""#;
const MEAL: &str = r#"I tick "Breakfast""#;
const BOOK: &str = r#"I click "Book""#;

/// A form that leaves breakfast out for a late arrival, and one scenario on it.
fn stay(tags: &str, steps: &[&str]) -> (Server, Project) {
    let form = r#"<!doctype html><title>Stay</title><form method="post" onsubmit="meal.disabled = late.checked">
        <label><input type="checkbox" name="late"> Late arrival</label>
        <label><input type="checkbox" name="meal"> Breakfast</label>
        <label>Guest <input name="guest"></label><button>Book</button></form>
        <button onclick="missing()">Help</button>"#;
    let book = async |Form(sent): Form<HashMap<String, String>>| {
        Html(format!("<p>Extras: {}</p>", if sent.contains_key("meal") { "Breakfast" } else { "none" }))
    };
    let app = Router::new().route("/", get(async move || Html(form)).post(book)).route("/reset", post(async || ""));
    let server = Server::start(app);
    let project = Project::at(&server.url, "reset: { post: /reset }\ntimeouts: { step: 1s }");

    project.write(
        "features/stay.feature",
        &format!("Feature: Stays\n{tags}\nScenario: Extras\n* {}\n", steps.join("\n* ")),
    );
    (server, project)
}

#[test]
fn a_posted_form_is_compared_for_a_claim_of_a_fixed_value() {
    let (on_the_way, guest) = (r#"the "Late arrival" checkbox is checked"#, r#"I fill in "Guest" with "Kim""#);
    let claim = r#"I see "Extras: Breakfast""#;
    let (_server, project) = stay("", &[LATE, on_the_way, MEAL, guest, BOOK, claim]);
    let findings = project.results("investigate features/stay.feature", 1);
    assert_found(&findings, "request-boundary", &[LATE], json!([["/meal", "absent"]]));
    assert_eq!(findings["needed_steps"], json!([LATE, MEAL, BOOK, claim]));
}

#[test]
fn a_claim_that_never_holds_keeps_the_step_that_gives_its_value() {
    let claim = r#"I see "Breakfast is booked""#;
    let (_server, project) = stay("", &[LATE, MEAL, BOOK, claim]);
    let findings = project.results("investigate features/stay.feature", 1);
    assert_found(&findings, "unresolved", &[], json!([]));
    assert_eq!(findings["needed_steps"], json!([MEAL, BOOK, claim]));
}

#[test]
fn a_forbidden_error_is_a_failure_here_too() {
    let (_server, project) = stay("@no-errors", &[r#"I click "Help""#]);
    project.retake("investigate features/stay.feature").exits(1).says("Verdict: unresolved").says("missing");
}
