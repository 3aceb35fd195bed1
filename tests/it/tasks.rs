//! `retake run` and `retake::Errand`, judged by the sites' state.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    response::Html,
    routing::{get, post},
};
use retake::Errand;
use retake_sites::Sites;
use serde_json::{Value, json};

use crate::support::{Project, Server};

const MESSAGE: &str = "Does the linen shirt shrink in the wash?";

fn site(name: &str, edition: &str) -> (Sites, Project) {
    let sites = Sites::start();
    sites.set_edition(name, edition);
    let project = Project::on(&sites, "timeouts: { step: 2s }");
    (sites, project)
}

fn send_message(project: &Project, more: &str, code: i32) -> Value {
    project.write("fields.json", &json!({ "Email": "noor@example.com", "Message": MESSAGE }).to_string());
    let fields = "--fields fields.json --field 'Name=Noor Haddad'";
    project.results(&format!("run 'Send a message' --url /shop/contact {fields} {more}"), code)
}

fn line<'a>(results: &'a Value, field: &str) -> &'a Value {
    results["receipt"].as_array().unwrap().iter().find(|line| line["field"] == field).unwrap()
}

#[track_caller]
fn assert_failed(results: &Value, reason: &str) {
    assert_eq!(results["status"], "failed");
    assert!(results["reason"].as_str().unwrap().contains(reason), "{results:#}");
}

#[test]
fn a_goal_has_a_receipt_and_a_picture_and_can_be_saved() {
    let (sites, project) = site("shop", "standard");
    let results = send_message(&project, "--save", 0);
    assert_eq!((&results["status"], &line(&results, "Message")["found"]), (&json!("passed"), &json!(MESSAGE)));
    assert!(std::fs::read(project.path("results.json.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(project.read("features/send-a-message.feature").contains("Then I see \"Message sent"));
    project.retake("replay").exits(0);
    assert_eq!(sites.state()["shop"]["messages"][0]["message"], MESSAGE);
}

#[test]
fn a_confirmation_of_another_sum_fails() {
    let (_sites, project) = site("atm", "wrong-amount");
    assert_failed(&project.results("run 'Withdraw £20' --url /atm --save", 1), "Dispensed £30");
    assert!(!project.path("features").exists());
}

#[test]
fn a_banner_over_a_truncated_value_fails() {
    let (sites, project) = site("shop", "truncated-message");
    let results = send_message(&project, "--save", 1);
    assert_failed(&results, "\"Message\" was to be");
    assert_eq!(line(&results, "Message")["found"], MESSAGE[..20]);
    assert_eq!(sites.state()["shop"]["messages"][0]["message"], MESSAGE[..20].trim());
    assert!(!project.path("features").exists());
}

#[test]
fn a_confirmation_that_is_not_painted_fails() {
    for edition in ["transparent-confirmation", "covered-confirmation", "off-screen-confirmation"] {
        let (_sites, project) = site("shop", edition);
        assert_failed(&send_message(&project, "", 1), "cannot be seen");
    }
}

#[test]
fn a_banner_over_nothing_fails() {
    for (edition, reason) in [("no-request", "nothing was sent"), ("lost-write", "did not change")] {
        let (_sites, project) = site("atm", edition);
        assert_failed(&project.results("run 'Withdraw £20' --url /atm", 1), reason);
    }
}

#[test]
#[cfg(feature = "embedded")]
fn a_missing_field_twin_buttons_and_a_forbidden_one_block_the_goal() {
    let cases = [
        ("standard", "", "--field Colour=Teal", "Teal"),
        ("duplicate-button", "", "", "2 controls"),
        ("standard", "guard: { never: [Withdraw] }", "", "button \"Withdraw\" was not used"),
    ];
    for (edition, config, more, reason) in cases {
        let sites = Sites::start();
        sites.set_edition("atm", edition);
        let results = Project::on(&sites, config).results(&format!("run 'Withdraw £20' --url /atm {more}"), 1);
        assert_failed(&results, reason);
        assert_eq!((&results["blocked"], &sites.state()["atm"]["cash_dispensed"]), (&json!(true), &json!(0)));
    }
}

#[test]
fn another_origin_blocks_the_goal() {
    let elsewhere = Sites::start();
    let form = format!(
        r#"<!doctype html><title>Cash</title><form method="post" action="{}/shop/cart/items">
        <label>Seats <input name="seats"></label><button>Book seats</button></form>"#,
        elsewhere.url()
    );
    let server = Server::start(Router::new().route("/", get(async move || Html(form))));
    let results = Project::at(&server.url, "").results("run 'Book 2 seats'", 1);
    assert_failed(&results, &elsewhere.url());
    assert_eq!(results["blocked"], true);
}

#[test]
fn the_library_runs_a_goal_and_answers_a_question() {
    let sites = Sites::start();
    let project = Project::empty();
    let errand = Errand::new("Withdraw £30").folder(project.path("")).url(format!("{}/atm", sites.url()));
    let receipt = errand.field("Reference", "Taxi").extract("What is my balance?").run().unwrap();
    assert!(receipt.passed, "{:?}", receipt.reason);
    assert_eq!(receipt.extracted.as_deref(), Some("£70"));
    let sent: Vec<_> = receipt.lines.iter().filter_map(|line| line.sent.as_deref()).collect();
    assert_eq!(sent, ["Taxi", "30"]);
    assert_eq!(sites.state()["atm"]["cash_dispensed"], 30);
}

#[test]
fn a_refusal_fails_whatever_its_words() {
    let form = |seats: &str, said: &str| {
        let field = format!(r#"<label>Seats <input name="seats" value="{seats}"></label>"#);
        Html(format!(r#"<!doctype html><p>{said}</p><form method="post">{field}<button>Book seats</button></form>"#))
    };
    let page = get(async move || form("", "")).post(async move || form("9", "We seat six at most"));
    let server = Server::start(Router::new().route("/", page));
    assert_failed(&Project::at(&server.url, "").results("run 'Book 9 seats'", 1), "We seat six at most");
}

/// A form that posts `body`, to a server that answers with what it got and stores the start of the note.
fn forgetful(body: &str) -> (Server, Project) {
    let page = format!(
        r#"<!doctype html><title>Seats</title><form><label>Note <input name="note"></label>
        <label>Seats <input name="seats" value="2"></label><button>Book</button></form><p role="status"></p>
        <script>const form = document.forms[0]; form.onsubmit = async (event) => {{ event.preventDefault();
        await fetch('/', {{ method: 'POST', headers: {{ 'content-type': 'application/json' }}, body: JSON.stringify({body}) }});
        document.querySelector('p').textContent = 'Booked successfully'; }};</script>"#
    );
    let notes = Arc::new(Mutex::new(Vec::<String>::new()));
    let stored = notes.clone();
    let book = async move |Json(sent): Json<Value>| {
        notes.lock().unwrap().push(sent["note"].as_str().unwrap().chars().take(20).collect());
        Json(sent)
    };
    let state =
        async move || Json(stored.lock().unwrap().iter().map(|note| json!({ "note": note })).collect::<Value>());
    let server = Server::start(
        Router::new().route("/", get(async move || Html(page)).merge(post(book))).route("/state", get(state)),
    );
    let project = Project::at(&server.url, "state: { get: /state }");
    (server, project)
}

#[test]
fn an_answer_that_repeats_a_value_does_not_hide_that_it_was_cut() {
    let (_server, project) = forgetful("{ note: form.note.value, seats: 2 }");
    project.results("run 'Book seats' --field Note=Aisle --field Seats=2", 0);
    let results = project.results(&format!("run 'Book seats' --field 'Note={MESSAGE}'"), 1);
    assert_eq!(line(&results, "Note")["found"], MESSAGE[..20]);
}

#[test]
fn a_value_that_was_there_already_must_be_sent_too() {
    let (_server, project) = forgetful("{ note: form.note.value, seats: 1 }");
    let results = project.results("run 'Book seats' --field Note=Aisle --field Seats=2", 1);
    assert_eq!(line(&results, "Seats")["found"], "1");
}
