//! Moving a suite over: what `init` finds, and what a failed `record` ends with.

use axum::{Router, response::Html, routing::get};

use crate::support::{Board, Project, Ran, Server};

#[test]
fn init_writes_a_person_who_can_sign_in() {
    let form = "<form action=/inside><label>Member's no.: <input name=n></label>\
        <label>Key <input name=k type=password></label><button type=button>Show</button><button>Enter</button></form>";
    let inside = async |uri: axum::http::Uri| Html(if uri.query() == Some("n=77&k=plover9") { "Inside" } else { "No" });
    let pages = Router::new().route("/", get(Html("<a href=/door>Log in</a>"))).route("/door", get(Html(form)));
    let server = Server::start(pages.route("/inside", get(inside)));
    let project = Project::empty();
    project.retake(&format!("init --url {}", server.url)).exits(0).says("SIGN_IN_PASSWORD");
    let steps = "Given I am signed in as the user\nThen I see \"Inside\"";
    project.write("features/example.feature", &format!("Feature: A\nScenario: In\n{steps}\n"));
    Ran::of(project.command("record").envs([("SIGN_IN_NAME", "77"), ("SIGN_IN_PASSWORD", "plover9")])).exits(0);

    Project::empty().retake(&format!("init --url {}/door/none", server.url)).exits(0).says("wrote  retake.yaml");
}

#[test]
fn a_failed_record_lists_the_wordings_and_their_stubs_can_be_filled_in() {
    let feature = r#"Feature: F
  Scenario Outline: Moods
    Then the vibe is <mood> today
    And I see "Hello"
    And karma's level is "9"
    Examples:
      | mood      |
      | calm      |
      | very loud |
  Scenario: Member
    Given I am logged in as a warden
    Then the vibe is calm today
    And I see "Hello, wanda"
    And all is well
  Scenario: Away
    Given I am on the porch page
"#;
    // A decider that passes on every step leaves only the exact rules, however clever the embedded one is.
    let deciders = r#"deciders:
  embedded: { enabled: false }
  services: [{ kind: command, run: [sh, -c, 'while read -r _; do echo ''{"pass": "no"}''; done'] }]"#;
    let board = Board::start();
    let project = Project::at(&board.server.url, deciders);
    let config = project.write("features/a.feature", feature).read("retake.yaml");
    let output = project.retake("record").exits(1).stdout;
    let summary = &output[output.find("Steps that were not understood").unwrap()..];
    insta::assert_snapshot!(summary);

    let stubs = &summary[summary.find("people:").unwrap()..];
    project.write("retake.yaml", &format!("{config}{stubs}")).retake("record").exits(2).says("porch page");
    let stubs = stubs.replace("': TODO", "': /door");
    project.write("retake.yaml", &format!("{config}{stubs}"));
    project.retake("record --name Moods").exits(1).says("still says TODO");
    project.write("retake.yaml", &format!("{config}{}", stubs.replace("[TODO]", "['Then I see \"Hello\"']")));
    project.retake("record --name Moods").exits(0);
}

#[test]
fn a_configured_step_that_stands_for_a_claim_checks_and_does_nothing() {
    let steps = r#"steps:
  I can pin: { steps: ['Then there is a "Pin" button'] }
  I can enter: { steps: ['there is a "Pin" button'] }"#;
    let board = Board::start();
    let project = board.project(steps, "Feature: F\nScenario: Pins\nGiven I can pin\nThen I can enter\n");
    project.retake("record").exits(0);
    let recording = project.read("recordings/board/pins.yaml");
    assert!(recording.matches("expect:").count() == 2 && !recording.contains("do:"), "{recording}");
}
