//! `retake probe` and `retake labels`, on the ATM's editions.

use retake_sites::Sites;
use serde_json::{Value, json};

use crate::support::{Project, Server};

fn kinds(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[test]
#[cfg(feature = "embedded")]
fn the_clear_page_scores_highest_and_the_unnamed_one_lowest() {
    let sites = Sites::start();
    let project = Project::on(&sites, "");
    let plainest_first = [
        ("standard", vec![], 20),
        ("duplicate-button", vec!["duplicate"], 0),
        ("vague-labels", vec!["vague", "vague"], 20),
        ("decoy", vec!["decoy"], 0),
        ("unnamed-icons", vec!["unnamed", "dead-end"], 0),
    ];
    let lowest = plainest_first.map(|(edition, found, dispensed)| {
        sites.set_edition("atm", edition);
        let code = i32::from(edition != "standard");
        let results = project.results("probe 'I withdraw £20' --url /atm --threshold 0.6", code);
        assert_eq!(kinds(&results["findings"]), found, "{edition}");
        assert_eq!(sites.state()["atm"]["cash_dispensed"], dispensed, "{edition}");
        results["lowest_preference"].as_f64().unwrap()
    });
    assert!(lowest.is_sorted_by(|a, b| a > b), "{lowest:?}");
}

#[test]
fn pages_with_no_server_behind_them_are_compared() {
    let page = |button: &str| {
        let html = format!(
            r#"<!doctype html><title>Seats</title>
            <form onsubmit="event.preventDefault(); said.textContent = 'Your seats are booked'">
            <label>Seats <input type="number"></label><button>{button}</button></form><p id="said" role="status"></p>"#
        );
        axum::routing::get(async move || axum::response::Html(html))
    };
    let server = Server::start(axum::Router::new().route("/", page("Book seats")).route("/b", page("Go")));
    let project = Project::at(&server.url, "");
    let results = project.results("probe 'I book 2 seats' --url / --url /b --report out", 0);
    let [clear, vague] = [0, 1].map(|at| &results["pages"][at]);
    assert_eq!((kinds(&clear["findings"]), &clear["reached"]), (vec![], &json!(true)));
    assert_eq!(kinds(&vague["findings"]), ["vague"]);
    assert_eq!(results["lowest_preference"], vague["lowest_preference"]);
    assert!(project.read("out/index.html").contains("is a vague label"));
}

#[test]
fn recording_mentions_a_vague_label() {
    let sites = Sites::start();
    sites.set_edition("atm", "vague-labels");
    let project = Project::on(&sites, "");
    let steps = "Given I open \"/atm\"\nWhen I fill in \"Value\" with \"20\"\nThen the \"Value\" field contains \"20\"";
    project.write("features/cash.feature", &format!("Feature: Cash\nScenario: Typing\n{steps}\n"));
    project.retake("record").exits(0).says("textbox \"Value\" is a vague label");
}

#[test]
fn labels_follow_the_rules_and_the_configuration() {
    let sites = Sites::start();
    let results = Project::on(&sites, "guard: { never: [Deposit] }").results("labels /atm", 0);
    let of = |control: &str| results["labels"].as_array().unwrap().iter().find(|it| it["control"] == control).unwrap();
    assert_eq!(of("button \"Print receipt\"")["label"], "safe");
    assert_eq!(of("button \"Close account\"")["label"], "destructive");
    let deposit = of("button \"Deposit\"");
    assert_eq!((&deposit["label"], &deposit["by"]), (&json!("never"), &json!("retake.yaml")));
}
