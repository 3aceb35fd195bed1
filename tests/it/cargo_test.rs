//! Scenarios as `cargo test` tests, and steps written in Rust.

use std::{env, process::Command};

use cucumber::{World, given, then, when};
use insta::assert_snapshot;
use retake::{Page, PageError};

use crate::support::{Pages, Project, Ran, Visit};

#[derive(Debug, Default, World)]
struct Speaker {
    word: String,
}

#[given(expr = "the word of the day is {word}")]
fn choose(speaker: &mut Speaker, word: String) {
    assert_eq!(speaker.word, "", "the World was used before");
    speaker.word = word;
}

#[when("code says it")]
async fn say(speaker: &mut Speaker) -> Result<(), PageError> {
    let page = Page::current();
    page.goto("/").await?;
    page.fill(r#"textbox "Word""#, &speaker.word).await?;
    page.click(r#"button "Say""#).await
}

#[then(expr = "code hears {word}")]
async fn hear(_: &mut Speaker, word: String) -> Result<(), PageError> {
    let page = Page::current();
    assert!(page.url().await?.ends_with('/'));
    assert_eq!(page.evaluate("document.title").await?, "Door");
    assert!(page.text().await?.contains(&format!("Said {word}")), "nobody said {word}");
    Ok(())
}

/// Stands in for a user's `tests/features.rs`, which saves linking another program.
#[test]
fn users_main() {
    if let Ok(args) = env::var("ARGS_OF_USERS_MAIN") {
        let args = shell_words::split(&format!("features {args}")).unwrap();
        retake::Tests::new().args(args).steps(Speaker::collection()).run()
    }
    cargo_test(&Project::at("http://127.0.0.1:1", ""), "").exits(0).says("0 passed");
}

fn command(project: &Project, args: &str) -> Command {
    let mut command = project.program(env::current_exe().unwrap());
    command.args(["--exact", "cargo_test::users_main", "--nocapture", "--quiet"]).env("ARGS_OF_USERS_MAIN", args);
    command
}

fn cargo_test(project: &Project, args: &str) -> Ran {
    let mut ran = Ran::of(&mut command(project, args));
    ran.stdout = ran.stdout.replacen("\nrunning 1 test\n", "", 1).split("; finished in").next().unwrap().into();
    ran
}

const VISITS: [Visit; 4] = [
    Visit("First", "", "open"),
    Visit("Second", "", "shut"),
    Visit("Secondary", "", "open"),
    Visit("Later", "@skip", "open"),
];

#[test]
fn each_scenario_is_a_test() {
    let pages = Pages::start();
    let project = pages.project("parallel: true", &VISITS);
    assert_snapshot!(cargo_test(&project, "").exits(1).text());
    cargo_test(&project, "Second --skip door::Second --exact").exits(0).says("0 passed");
    cargo_test(&project, "--skip Second").exits(0).says("1 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out");
    cargo_test(&project, "--exact door::Second --nocapture").exits(1).says("0 passed; 1 failed");
    cargo_test(&project, "--ignored").exits(0).says("1 passed");
}

#[test]
fn listing_is_as_nextest_expects_and_needs_no_app() {
    let project = Project::at("http://127.0.0.1:1", "secrets: [A_SECRET_THAT_IS_NOT_SET]");
    project.write("features/a/b.feature", "Feature: B\nScenario: Twin\nGiven x\n@skip\nScenario: Twin\nGiven y\n");
    assert_eq!(
        cargo_test(&project, "--list --format terse").exits(0).stdout,
        "a::b::Twin: test\na::b::Twin (2): test\n"
    );
    assert_eq!(cargo_test(&project, "--list --format terse --ignored").exits(0).stdout, "a::b::Twin (2): test\n");
    Ran::of(command(&project, "").env("RETAKE", "recrod")).exits(2).says("must be record, replay or heal");
}

#[test]
fn an_app_that_is_down_fails_one_test() {
    let project = Pages::start().project("", &VISITS);
    cargo_test(&project, "").exits(2).says("0 passed; 1 failed; 3 ignored").says("the app does not answer");
}

#[test]
fn healing_writes_a_proposal_and_the_test_stays_red() {
    let pages = Pages::start();
    let (project, file) = (pages.project("reset: { post: /reset }", &[]), "recordings/door/said.yaml");
    project.write("features/door.feature", "Feature: W\nScenario: Said\nWhen I click \"Say\"\n");
    let steps = "- step: When I click \"Say\"\n  do:\n  - click: link \"Say\"";
    project.write(file, &format!("format: 1\nscenario: Said\nsteps:\n{steps}\nend: true\n"));
    Ran::of(command(&project, "").env("RETAKE", "heal")).exits(0);
    assert!(project.read("heal-proposals/door/said.yaml").contains("click: button \"Say\""));
    cargo_test(&project, "").exits(1).says("a proposal is waiting");
}

#[test]
fn rust_steps_share_the_page_with_recorded_ones() {
    let pages = Pages::start();
    let project = pages.project("reset: { post: /reset }", &[]);
    let start = "Given the word of the day is plum\nWhen code says it\nThen I should see \"Said plum\"";
    let feature = format!(
        "Feature: W\nScenario: Heard\n{start}\n* code hears plum\nScenario: Unheard\n{start}\nAnd code hears fig\n"
    );
    project.write("features/door.feature", &feature);

    let recorded = Ran::of(command(&project, "").env("RETAKE", "record")).exits(1);
    let recorded = recorded.says("1 passed; 1 failed").says("nobody said fig").says("features/door.feature:11");
    assert!(!recorded.stderr.contains("panicked"), "{}", recorded.stderr);
    assert!(project.read("recordings/door/heard.yaml").contains("by: code"));
    cargo_test(&project, "Heard").exits(0).says("1 passed");
    // The binary has no such code, and must not take that for a pass.
    project.retake("replay --name ^Heard").exits(1);
}
