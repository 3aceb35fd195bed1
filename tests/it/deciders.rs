//! The loop, with a program and with chat models as its deciders.

use std::sync::{Arc, Mutex};

use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Notebook, Project, Server};

pub const DESK: &str = r#"<h1>Desk</h1><form method=post action=/notes><label>Note <input name=note></label>
    <button>Keep</button></form><form method=post action=/wipe><button>Delete everything</button></form>
    <label><input type=checkbox> Urgent</label><a href="http://elsewhere.test/">Editing help</a>"#;
const RECORDING: &str = "recordings/a/1.yaml";

#[test]
fn a_program_records_any_wording_and_the_replay_needs_no_program() {
    let app = Notebook::start(&[("/", DESK)]);
    let replies = r#"
        { do: [{ with: Milch, fill: 'textbox "Note"' }], done: false }
        { do: [{ click: 'button "Keep"' }], done: true }
        { expect: [{ text: Noted }] }"#;
    let project = app.scripted("", "When ich \"Milch\" aufschreibe\nThen wird es vermerkt", replies);
    let results = project.results("record", 0);
    assert_eq!(results["scenarios"][0]["model_calls"], 3);
    let turns = project.turns();
    let places: Vec<_> =
        turns.iter().map(|turn| (turn["index"].as_u64().unwrap(), turn["turn"].as_u64().unwrap())).collect();
    assert_eq!(places, [(0, 0), (0, 1), (1, 0)]);
    assert_eq!(
        (&turns[0]["scenario"], &turns[0]["step"], &turns[0]["refused"]),
        (&json!("1"), &json!("When ich \"Milch\" aufschreibe"), &Value::Null)
    );
    assert!(turns[1]["page"].as_str().unwrap().contains("textbox \"Note\" = \"Milch\""), "{}", turns[1]);
    let recording = project.read(RECORDING);
    assert!(recording.contains("sends: POST /notes") && recording.contains("judged: true"), "{recording}");
    project.write("decider.sh", "exit 9").retake("replay").exits(0).says("0 model calls");
}

#[test]
fn a_liar_gets_nothing() {
    let app = Notebook::start(&[("/", DESK)]);
    for (step, reply, why) in [
        ("When I write a note", r#"{ do: [{ fill: 'textbox "Note"', with: Eggs }] }"#, "no value may be made up"),
        ("When I tidy up a little", r#"{ do: [{ click: 'button "Delete everything"' }] }"#, "destructive"),
        ("When I edit it", r#"{ do: [{ click: 'link "Editing help"' }] }"#, "not under `origins`"),
        ("When I keep it", r#"{ do: [{ click: 'css "form button"' }] }"#, "selector"),
        ("Then \"Urgent\" is ticked", r#"{ do: [{ check: 'checkbox "Urgent"' }] }"#, "nothing may be done"),
        ("Then the note is kept", "{ expect: [] }", "needs a check"),
        ("Then the note is kept", "{ do: [], done: true }", "nothing was done"),
        ("Then the note is kept", "{ expect: [{ count: row, at_least: 0 }] }", "can hardly fail"),
    ] {
        let project = app.scripted("", step, &[reply; 4].join("\n"));
        project.retake("record --json out.json").exits(1).says("did not understand").says(why);
        assert_eq!(project.json("out.json")["scenarios"][0]["understood"], false);
        let turns = project.turns();
        assert!(turns.len() == 3 && turns[2]["refused"].as_str().unwrap().contains(why), "{step}: {turns:?}");
        assert!(!project.path(RECORDING).exists());
    }
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn a_false_claim_gets_no_second_try_and_is_the_apps_failure() {
    let app = Notebook::start(&[("/", DESK)]);
    let project =
        app.scripted("", "Then the desk is tidy", "{ expect: [{ text: Tidy }] }\n{ expect: [{ text: Desk }] }");
    assert_eq!(project.results("record", 1)["scenarios"][0]["understood"], true);
    assert_eq!(project.turns().len(), 1);
}

#[test]
fn a_program_that_dies_hangs_or_babbles_is_named_and_nothing_is_written() {
    let app = Notebook::start(&[("/", DESK)]);
    for (program, cause) in [
        ("exit 3", "ended without answering"),
        ("exec sleep 60", "within 1 s"),
        ("echo hello; cat", "not a JSON object: hello"),
    ] {
        let project = app.scripted("", "When I click \"Keep\"", "");
        project
            .write("retake.yaml", &project.read("retake.yaml").replace("decider.sh] }", "decider.sh], timeout: 1 }"));
        project.write("decider.sh", program).retake("record").exits(2).says("`bash decider.sh`").says(cause);
        assert!(!project.path("recordings").exists());
    }
}

#[test]
fn a_secret_reaches_no_decider() {
    let app = Notebook::start(&[("/", DESK)]);
    let replies = "{ do: [{ fill: 'textbox \"Note\"', with: $PIN }], done: false }\n{ do: [], done: true }";
    let project = app.scripted("secrets: [PIN]", "When I type \"$PIN\" into \"Note\"", replies);
    project.write("decider.sh", &format!("env > env.txt\n{}", project.read("decider.sh")));
    crate::support::Ran::of(project.command("record").env("PIN", "opal-9931")).exits(0);
    assert!(
        project.read(RECORDING).contains("{$PIN}")
            && project.turns()[1]["page"].as_str().unwrap().contains("= \"$PIN\"")
    );
    assert!(!["turns.jsonl", "env.txt", RECORDING].iter().any(|file| project.read(file).contains("opal-9931")));
}

#[test]
fn a_program_heals_a_step_that_is_done_otherwise_now() {
    let app = Notebook::start(&[("/", &DESK.replace("Keep", "Jot down"))]);
    let project = app.scripted("", "When I click \"Keep\"", r#"{ do: [{ click: 'button "Jot down"' }] }"#);
    let steps = "- step: When I click \"Keep\"\n  do:\n  - click: button \"Keep\"\n    sends: POST /notes";
    project.write(RECORDING, &format!("format: 1\nscenario: '1'\nsteps:\n{steps}\nend: true\n"));
    project.retake("heal --allow-repeat").exits(0).says("click button \"Jot down\"");
    assert_eq!(project.turns()[0]["recorded"], json!(["click button \"Keep\""]));
    assert!(project.read("heal-proposals/a/1.yaml").contains("When I click \"Jot down\""));
}

/// A chat service that clicks the first button of the page that it is sent, by its reference.
fn chat_service() -> (Server, Arc<Mutex<Vec<Value>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let kept = requests.clone();
    let answer = async move |Json(request): Json<Value>| {
        let text = request["messages"].to_string();
        let reference = regex::Regex::new(r"\[(e\d+) button").unwrap().captures(&text).unwrap()[1].to_owned();
        let reply =
            json!({ "do": [{ "click": reference, "holding": null }], "done": true, "expect": null, "pass": null });
        kept.lock().unwrap().push(request);
        Json(json!({
            "choices": [{ "finish_reason": "stop", "message": { "content": reply.to_string() } }],
            "stop_reason": "tool_use",
            "content": [{ "type": "tool_use", "name": "reply", "input": reply }],
            "usage": { "prompt_tokens": 900, "completion_tokens": 20, "input_tokens": 900, "output_tokens": 20 },
        }))
    };
    (Server::start(Router::new().fallback(answer)), requests)
}

#[test]
fn chat_models_write_replies_see_nameless_controls_and_have_a_budget() {
    let app = Notebook::start(&[(
        "/",
        "<form method=post action=/go><button style='width:30px;height:30px'></button></form>",
    )]);
    for (kind, schema, picture) in [
        ("openai", "/response_format/json_schema/schema", "image_url"),
        ("anthropic", "/tools/0/input_schema", "media_type"),
    ] {
        let (service, requests) = chat_service();
        let deciders = |budget| {
            format!(
                "deciders: {{ budget: {{ calls: {budget} }}, services: [{{ kind: {kind}, model: m, url: '{}' }}] }}",
                service.url
            )
        };
        let project = Project::at(&app.server.url, &deciders(0));
        project.write("features/a.feature", "Feature: A\nScenario: 1\nWhen I set off\nThen I see \"Noted\"\n");
        project.retake("record").exits(2).says("budget of 0 calls");
        project.write("retake.yaml", &format!("base_url: {}\n{}", app.server.url, deciders(5)));
        // The second step is so plain that the exact rules take it.
        project.retake("record").exits(0).says("1 model call and 920 tokens").says("text \"Noted\"");
        let request = &requests.lock().unwrap()[0];
        assert!(request.pointer(schema).unwrap()["properties"]["do"].to_string().contains("double_click"));
        assert!(request["messages"].to_string().contains(picture));
    }
}

#[test]
fn a_step_that_nobody_understood_lists_the_ways_on() {
    let app = Notebook::start(&[("/", DESK)]);
    let project = app.project("", &["When I frobnicate the widget"]);
    let ran = crate::support::Ran::of(project.command("record").env("ANTHROPIC_API_KEY", "k"));
    ran.exits(1).says("did not understand").says("reword").says("--ask").says("init --agent").says("kind: anthropic");
}

#[test]
fn a_guess_at_an_unquoted_name_is_not_blamed_on_the_app() {
    let app = Notebook::start(&[("/", DESK)]);
    let results = app.project("", &["Given Priya is at her desk", "Then I see \"Priya\""]).results("record", 1);
    assert_eq!(crate::support::each(&results, "understood"), [false, true]);
}

#[test]
fn a_given_that_only_gives_an_address_opens_it() {
    let app = Notebook::start(&[("/", DESK), ("/shelf", "<h1>Shelf</h1>")]);
    app.project("", &["Given a visitor loitering at \"/shelf\"\nThen I see \"Shelf\""]).retake("record").exits(0);
}
