//! `export`, and what it writes as Playwright itself runs it.

use std::{collections::BTreeMap, fs};

use serde_json::Value;

use crate::support::{Board, Project, Ran};

const FEATURE: &str = r#"Feature: Pins
  @smoke
  Scenario: It's `${pinned}`
    When I fill in "Notice" with "$WORD '); \ $PHRASE"
    And I click "Pin"
    Then I see "$WORD"
    And I do not see "Figs"
  Scenario: Seeded
    Given the board is seeded
    Then I see "Hello"
  Scenario: Unrecorded
    Then all is well
"#;

const RECORDINGS: [(&str, &str); 2] = [
    (
        "pinned",
        r#"scenario: It's `${pinned}`
state: { changes: { /count: 1 }, ignored: [/notices/0] }
steps:
- step: When I fill in "Notice" with "$WORD '); \ $PHRASE"
  do: [{ fill: textbox "Notice", with: '{$WORD} ''); \ {$PHRASE}' }]
- step: And I click "Pin"
  do: [{ click: button "Pin", sends: POST / }]
- step: Then I see "$WORD"
  expect: [{ text: '{$WORD}', in: listitem }, { count: listitem in list, is: 1 }]
- step: And I do not see "Figs"
  expect: [{ no_text: Figs }]"#,
    ),
    (
        "seeded",
        r#"scenario: Seeded
steps:
- step: Given the board is seeded
  by: configuration
- step: Then I see "Hello"
  expect: [{ text: Hello }]"#,
    ),
];

fn project(board: &Board) -> Project {
    let config = "secrets: [PHRASE]\nvariables: { WORD: 'note {unique}' }\ntimeouts: { step: 2s }
browser: { headers: { X-Key: $PHRASE }, basic_auth: { username: me, password: $PHRASE } }";
    let project = board.project(config, FEATURE);
    for (name, recording) in RECORDINGS {
        project.write(&format!("recordings/board/{name}.yaml"), &format!("format: 2\n{recording}\nend: true\n"));
    }
    project
}

fn export(project: &Project, more: &str) -> Ran {
    Ran::of(project.command(&format!("export --playwright e2e {more}")).env("PHRASE", "zebrawood"))
}

#[test]
fn gaps_are_loud_and_nobody_s_file_is_replaced() {
    let project = project(&Board::start());
    export(&project, "").exits(1).says("`the board is seeded` is one of your own steps").says("has no recording");
    insta::assert_snapshot!(project.read("e2e/board.spec.js"));
    assert!(!project.read("e2e/playwright.config.js").contains("zebrawood"));
    export(&project, "--tags @smoke").exits(0);
    export(project.write("e2e/playwright.config.js", "mine"), "").exits(2).says("was not written by");
    assert_eq!(project.read("e2e/playwright.config.js"), "mine");
}

#[test]
#[ignore = "needs npm ci"]
fn playwright_passes_what_is_true_and_nothing_else() {
    let board = Board::start();
    let project = project(&board);
    export(project.link_packages(), "--tags @smoke").exits(0);
    let spec = project.read("e2e/board.spec.js");
    let changes = [
        ("text", "toSay('{$WORD}')", "toSay('not')"),
        ("absence", "'Figs'", "'Hello'"),
        ("write", "POST /", "POST /other"),
        ("state", "'/count': 1", "'/count': 2"),
    ];
    for (name, from, to) in changes {
        fs::write(project.path(&format!("e2e/{name}.spec.js")), spec.replace(from, to)).unwrap();
    }
    let chrome = std::env::var_os("CHROME").map(Into::into).or_else(|| {
        ["chromium-headless-shell", "chromium", "google-chrome"].into_iter().find_map(|name| which::which(name).ok())
    });
    let mut playwright = project.program("node");
    playwright.args(["node_modules/@playwright/test/cli.js", "test", "--config", "e2e", "--reporter", "json"]);
    let ran = Ran::of(playwright.env("CHROME", chrome.unwrap()).env("PHRASE", "zebrawood")).exits(1);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let files = report["suites"].as_array().unwrap().iter();
    let verdicts: BTreeMap<_, _> =
        files.map(|file| (file["file"].as_str().unwrap(), file["suites"][0]["specs"][0]["ok"] == true)).collect();
    assert_eq!(verdicts.len(), 5);
    assert!(verdicts.iter().all(|(file, ok)| *ok == (*file == "board.spec.js")), "{}", ran.stdout);
    assert!(board.notices()[0].ends_with(" '); \\ zebrawood"));
}
