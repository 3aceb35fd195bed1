//! People, pages, the user's own steps, hooks, profiles, unique data and secrets, from end to end.

use std::{fs, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use crate::support::{Board, Project, Ran};

const PEOPLE: &str = r#"
pages: { login page: /door, board: / }
people:
  warden:
    aliases: [Wanda]
    reuse: true
    sign_in: [I go to the login page, 'I fill in "Name" with "wanda"', 'I click "Sign in"']
  lodger:
    sign_in: [I go to the login page, 'I fill in "Name" with "lou"', 'I click "Sign in"']
"#;

#[test]
fn two_people_take_turns_and_a_session_is_reused() {
    let feature = r#"Feature: F
  Scenario: Turns
    Given the warden is signed in
    And the lodger is signed in
    When the warden types "Quiet after ten" into "Notice"
    And Wanda clicks "Pin"
    And the lodger goes to the board
    Then the lodger sees "Quiet after ten"
    And the lodger sees "Hello, lou"
    And the warden sees "Hello, wanda"
  Scenario: Again
    Given I am signed in as the warden
    Then I see "Hello, wanda"
"#;
    let board = Board::start();
    let project = board.project(PEOPLE, feature);
    project.retake("record").exits(0);
    board.sign_ins();
    project.retake("replay").exits(0).says("2 passed");
    assert_eq!(board.sign_ins().iter().map(|sent| &sent[0]).collect::<Vec<_>>(), ["wanda", "lou"]);
    project.retake("replay --name Again").exits(0);
}

const STEPS: &str = r#"
steps:
  'these notices are up:':
    request: { url: /api/notices, each_row: true, json: { text: '{text}' }, capture: { ticket: /ticket } }
  I pin {words}:
    steps: ['I fill in "Notice" with "{words}"', 'I click "Pin"']
  the back end has {count} notices:
    request: { url: /state, expect: { fields: { /count: '{count}' } } }
hooks:
  before:
  - { tags: '@welcome', request: { url: /api/notices, json: { text: Welcome } } }
  - { tags: '@other', request: { url: /api/notices, json: { text: Never } } }
  after:
  - request: { url: /api/notices, json: { text: Goodbye } }
"#;

#[test]
fn requests_hooks_and_state_claims_reach_the_back_end() {
    let feature = r#"Feature: F
  @welcome
  Scenario: Busy
    Given these notices are up:
      | text  |
      | Figs  |
      | Plums |
    When I pin "Pears"
    And I fill in "Notice" with the remembered ticket
    And I click "Pin"
    Then the back end has 5 notices
    And the app's state at "/notices/3" is "Pears"
"#;
    let board = Board::start();
    let project = board.project(&format!("timeouts: {{ step: 2s }}{STEPS}"), feature);
    project.retake("record").exits(0);
    project.retake("replay").exits(0);
    assert_eq!(board.notices(), ["Welcome", "Figs", "Plums", "Pears", "T3", "Goodbye"]);

    let recording = project.read("recordings/board/busy.yaml");
    for (from, to) in [("has 5", "has 6"), ("is \"Pears\"", "is \"Figs\"")] {
        project.write("features/board.feature", &feature.replace(from, to)).retake("record").exits(1);
        assert_eq!(project.read("recordings/board/busy.yaml"), recording);
        assert_eq!(board.notices().last().unwrap(), "Goodbye");
    }
}

#[test]
fn the_javascript_example_records_and_replays() {
    let (project, example) = (Project::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/steps"));
    for file in ["retake.yaml", "total.mjs", "features/invoice.feature", "site/index.html"] {
        project.write(file, &fs::read_to_string(example.join(file)).unwrap());
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = project.read("retake.yaml").replace("4180", &port.to_string());
    project.write("retake.yaml", &format!("{config}timeouts: {{ step: 2s }}\n"));
    project.retake("record").exits(0);
    project.retake("replay").exits(0);
    project.write("total.mjs", &project.read("total.mjs").replace("(1 +", "(2 +"));
    project.retake("replay").exits(1).says("is not shown");
}

#[test]
fn what_is_recorded_here_replays_on_staging_with_new_data_each_time() {
    let (laptop, staging) = (Board::start(), Board::start());
    let config = "variables: { WORD: 'note {unique}' }
profiles:
  staging: { base_url: '${STAGING:-http://127.0.0.1:1}', reset: null, state: null }";
    let steps = "When I type \"$WORD\" into \"Notice\"\nAnd I click \"Pin\"\nThen I see \"$WORD\"";
    let project = laptop.project(config, &format!("Feature: F\nScenario: New\n{steps}\n"));
    project.retake("record").exits(0);
    let recorded = laptop.notices();
    for _ in 0..2 {
        Ran::of(project.command("replay --profile staging").env("STAGING", &staging.server.url)).exits(0);
    }
    let [first, second] = &staging.notices()[..] else { panic!("{:?}", staging.notices()) };
    assert!(first != second && first.starts_with("note ") && !recorded.contains(first));
    assert_eq!(laptop.notices(), recorded);
    project.retake(&format!("replay --base-url {}", staging.server.url)).exits(0);
    assert_eq!(staging.notices().len(), 1);
}

fn files_under(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The page repeats the secret, so it is in the page's text, its requests and its state.
#[test]
fn a_secret_is_typed_and_is_in_no_output() {
    const SECRET: &str = "zebrawood &quokka\"/é";
    let feature = r#"Feature: F
  Scenario: Told
    Given I open "/door"
    When I fill in "Password" with "$PHRASE"
    And I click "Sign in"
    And I type "$PHRASE" into "Notice"
    And I click "Pin"
    Then I see "$PHRASE"
  Scenario: Untrue
    When I type "$PHRASE" into "Notice"
    And I click "Pin"
    Then I see "$PHRASE and more"
"#;
    let board = Board::start();
    let project = board.project("secrets: [PHRASE]\ntimeouts: { step: 2s }", feature);
    project.retake("record").exits(2).says("PHRASE");
    let run = |command: &str, code| {
        let name = command.split(' ').next().unwrap();
        let reports = format!("-v --json {name}.json --junit {name}.xml --cucumber-json {name}-c.json --report {name}");
        let variables = [("PHRASE", SECRET), ("RETAKE_LOG", "trace")];
        let ran = Ran::of(project.command(&format!("{command} {reports}")).envs(variables)).exits(code);
        let ran = ran.says("do fill textbox \"Password\"").says("read the page: ");
        project.write(&format!("{name}.log"), &ran.text());
    };
    run("record", 1);
    assert_eq!(board.sign_ins()[0][1], SECRET);
    let told = "recordings/board/told.yaml";
    project.write(told, &project.read(told).replace("click: button \"Pin\"", "click: link \"Pin\""));
    run("replay", 1);
    run("heal --name Told", 0);
    assert_eq!(board.notices(), [SECRET]);

    let encoded = STANDARD_NO_PAD.encode(&SECRET[..9]).to_lowercase();
    for file in files_under(&project.path("")) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).to_lowercase();
        for trace in ["zebrawood", "quokka", &encoded] {
            assert!(!text.contains(trace), "{trace} is in {}", file.display());
        }
    }
    assert!(project.read("heal-proposals/board/told.yaml").contains("{$PHRASE}"));
}
