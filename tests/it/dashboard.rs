//! `retake ui`.

use retake_sites::Sites;
use serde_json::{Value, json};

use crate::support::{Dashboard, Pages, Project, Visit, each};

const WITHDRAWAL: &str = r#"Feature: Cash
  Scenario: Withdrawing
    Given I open "/atm"
    When I fill in "Amount" with "20"
    And I click "Withdraw"
    Then I should see "Dispensed £20"
"#;
const RECORDING: &str = "recordings/cash/withdrawing.yaml";
const PROPOSAL: &str = "heal-proposals/cash/withdrawing.yaml";

fn atm(sites: &Sites) -> Project {
    let project = Project::on(sites, "timeouts: { step: 2s, scenario: 3m }");
    project.write("features/cash.feature", WITHDRAWAL);
    project
}

fn is_listed(field: &Value) -> bool {
    field.as_array().is_some_and(|items| !items.is_empty())
}

#[test]
#[cfg(feature = "embedded")]
fn a_red_run_becomes_an_approved_fix_in_the_dashboard_alone() {
    let sites = Sites::start();
    let project = atm(&sites);
    project.retake("record").exits(0);
    sites.set_edition("atm", "renamed-button");

    let dashboard = Dashboard::start(&project);
    let newcomer = Project::at(&format!("http://{}", dashboard.host), "timeouts: { step: 2m, scenario: 5m }");
    newcomer.write("features/dashboard.feature", include_str!("features/dashboard.feature"));
    assert_eq!(each(&newcomer.results("record", 0), "status"), ["passed"]);

    assert!(project.read(RECORDING).contains(r#"click: button "Take out cash""#));
    assert_eq!(sites.state()["atm"]["cash_dispensed"], 20);
    project.retake("check").exits(0);
}

#[test]
fn only_its_own_pages_are_answered() {
    let dashboard = Dashboard::start(&Project::empty());
    let (own, port) = (&dashboard.host, dashboard.host.rsplit(':').next().unwrap());
    let handshake = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                     Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    let requests = [
        ("GET /", "Accept: */*", "", 200),
        ("GET /front/ui/assets/main.js", "Accept: */*", "", 200),
        ("GET /nothing", "Accept: */*", "", 404),
        ("GET /board", handshake, "", 101),
        ("POST /command", "Content-Type: application/json", r#"{"do": "stop"}"#, 204),
    ];
    for (request, headers, body, usual) in requests {
        let status = |from: &str| dashboard.status(request, &format!("{from}\r\n{headers}"), body);
        assert_eq!(status(&format!("Host: {own}")), usual, "{request}");
        assert_eq!(status(&format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}")), usual, "{request}");
        for host in [format!("other.test:{port}"), format!("{own}.other.test"), "127.0.0.1".into()] {
            assert_eq!(status(&format!("Host: {host}")), 403, "{request} to {host}");
        }
        for origin in ["http://other.test", "null", "http://127.0.0.1:1", &format!("https://{own}")] {
            assert_eq!(status(&format!("Host: {own}\r\nOrigin: {origin}")), 403, "{request} from {origin}");
        }
    }
}

#[test]
fn it_starts_with_a_broken_feature_and_no_app_and_says_so() {
    let project = atm(&Sites::start());
    project.write("features/broken.feature", "Scenario with no feature");
    let mut dashboard = Dashboard::start(&project);
    let board = dashboard.until(|board| board["app_down"].is_string());
    assert!(board["problems"][0].as_str().unwrap().starts_with("features/broken.feature"), "{board}");
    assert_eq!(board["suite"][0]["standing"], "missing");

    project.write("features/broken.feature", "Feature: Mended\n  Scenario: New\n    Then I see \"x\"\n");
    let board = dashboard.until(|board| !is_listed(&board["problems"]) && board["suite"][1].is_object());
    assert_eq!(board["suite"][0]["info"]["name"], "New");
}

#[test]
fn only_a_waiting_proposal_is_approved_or_rejected() {
    let project = atm(&Sites::start());
    project.write(RECORDING, "mine").write(PROPOSAL, "damaged");
    let mut dashboard = Dashboard::start(&project);
    for deed in ["approve", "reject"] {
        for path in [RECORDING, "heal-proposals/../retake.yaml", "heal-proposals"] {
            assert_eq!(dashboard.post(&json!({ "do": deed, "paths": [PROPOSAL, path] })), 409, "{deed} {path}");
        }
    }
    assert_eq!(dashboard.post(&json!({ "do": "approve", "paths": [PROPOSAL] })), 409);
    assert_eq!(dashboard.post(&json!({ "do": "reject", "paths": [PROPOSAL] })), 204);
    dashboard.until(|board| !is_listed(&board["proposals"]));
    assert_eq!(project.read(RECORDING), "mine");
    assert!(project.path("retake.yaml").exists() && !project.path(PROPOSAL).exists());
}

#[test]
fn a_run_can_be_stopped_and_a_saved_file_is_run_again() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("Door", "", "hang")]);
    let mut dashboard = Dashboard::start(&project);
    assert_eq!(dashboard.run("replay"), 204);
    assert_eq!(pages.asked.recv().unwrap(), "hang");
    assert_eq!(dashboard.run("replay"), 409);
    dashboard.post(&json!({ "do": "stop" }));
    assert_eq!(dashboard.ended(), "Stopped");

    let configure = |settings| dashboard.post(&json!({ "do": "configure", "settings": settings }));
    assert_eq!(configure(json!({ "scale": 50 })), 409);
    assert_eq!(configure(json!({ "rerun_on_save": true, "viewport": { "width": 400, "height": 300 } })), 204);
    project.write("features/door.feature", &project.read("features/door.feature").replace("hang", "open"));
    assert!(dashboard.ended().starts_with("1 passed"));
    assert_eq!(dashboard.board["screen"], json!([400, 300, 1.0]));
    assert!(project.read("recordings/door/door.yaml").contains("/page/open"));
}

#[test]
#[cfg(feature = "embedded")]
fn a_person_picks_the_control_when_the_agent_is_unsure() {
    let sites = Sites::start();
    sites.set_edition("atm", "vague-labels");
    let project = atm(&sites);
    project.write("features/cash.feature", &WITHDRAWAL.replace("Amount", "Value").replace("\"Withdraw\"", "\"Lever\""));
    let mut dashboard = Dashboard::start(&project);
    dashboard.run("record");
    let question =
        dashboard.until(|board| board["question"].is_object() || board["ended"].is_object())["question"].clone();
    let options = question["options"].as_array().unwrap_or_else(|| panic!("{:#}", dashboard.board));
    let go = options.iter().position(|option| option["label"] == r#"click button "Go""#).unwrap();
    assert!(options[go]["rect"]["width"].as_f64().unwrap() > 0.0);

    assert_eq!(dashboard.post(&json!({ "do": "answer", "question": question["id"], "option": go })), 204);
    assert!(dashboard.ended().starts_with("1 passed"));
    assert_eq!(dashboard.result()["steps"][2]["decisions"].as_array().unwrap().last().unwrap()["tier"], "person");
    assert!(project.read(RECORDING).contains(r#"click: button "Go""#));
    assert!(dashboard.frames > 0);
}

#[test]
fn a_goal_gets_a_receipt() {
    let sites = Sites::start();
    let project = atm(&sites);
    let mut dashboard = Dashboard::start(&project);
    let goal = json!({ "text": "Withdraw £30", "start": "/atm" });
    assert_eq!(dashboard.post(&json!({ "do": "pursue", "goal": goal })), 204);
    assert_eq!(dashboard.ended().to_owned(), "The goal passed", "{:#}", dashboard.board);
    assert_eq!(dashboard.board["result:goal"]["receipt"]["receipt"][0]["sent"], "30");
    assert_eq!(sites.state()["atm"]["cash_dispensed"], 30);
}

#[test]
fn an_investigation_takes_an_instruction_while_it_runs() {
    let pages = Pages::start();
    let project = pages.project("reset: { post: /reset }", &[Visit("Door", "", "shut")]);
    let mut dashboard = Dashboard::start(&project);
    let instruct = json!({ "do": "instruct", "text": "keep step 1" });
    assert_eq!(dashboard.post(&instruct), 409);
    dashboard.post(&json!({ "do": "investigate", "key": dashboard.board["suite"][0]["key"], "instructions": [] }));
    dashboard.until(|board| board["investigation"]["log"][0].is_object() || board["ended"].is_object());
    assert_eq!(dashboard.post(&instruct), 204, "{:#}", dashboard.board);

    assert_eq!(dashboard.ended(), "Verdict: unresolved");
    let case = &dashboard.board["investigation"];
    assert_eq!(case["log"][0]["outcome"], "failed");
    assert_eq!(case["findings"]["instructions"][0]["instruction"], "keep step 1");
}
