//! The dashboard's page, used in a real browser. Each visit is a recording that retake replays against it.

use retake_sites::Sites;
use serde_json::json;

use crate::support::{Dashboard, Pages, Project, Visit};

const RECORDING: &str = "recordings/cash/withdrawing.yaml";
const PROPOSAL: &str = "heal-proposals/cash/withdrawing.yaml";
const FEATURE: &str = "Feature: Cash\nScenario: Withdrawing\nGiven I open \"/atm\"\nWhen I fill in \"Amount\" with \"20\"\nAnd I click \"Withdraw\"\nThen I should see \"Dispensed £20\"\n";

/// Each line is one action or, after `?`, one check.
#[track_caller]
fn visit(dashboard: &Dashboard, lines: &str) {
    let lines: Vec<&str> = lines.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let entry = |(n, line): (usize, &&str)| match line.strip_prefix("? ") {
        Some(check) => format!("- step: Given {n}\n  expect: [{{ {check} }}]\n"),
        None => format!("- step: Given {n}\n  do: [{{ {line} }}]\n"),
    };
    let visitor = Project::at(&format!("http://{}", dashboard.host), "timeouts: { step: 90s, scenario: 5m }");
    let steps: String = (0..lines.len()).map(|n| format!("Given {n}\n")).collect();
    let recorded: String = lines.iter().enumerate().map(entry).collect();
    visitor.write("features/a.feature", &format!("Feature: A\nScenario: 1\n{steps}"));
    visitor.write("recordings/a/1.yaml", &format!("format: 2\nscenario: '1'\nsteps:\n{recorded}end: true\n"));
    visitor.retake("replay").exits(0);
}

fn atm() -> (Sites, Project, Dashboard) {
    let sites = Sites::start();
    let project = Project::on(&sites, "timeouts: { step: 1s }");
    project.write("features/cash.feature", FEATURE).retake("record").exits(0);
    let dashboard = Dashboard::start(&project);
    (sites, project, dashboard)
}

fn becomes(dashboard: &mut Dashboard, status: &str) {
    let key = dashboard.board["suite"][0]["key"].as_str().unwrap().to_owned();
    dashboard.until(|board| board["statuses"][&key] == status);
}

#[test]
#[cfg(feature = "embedded")]
fn a_status_follows_the_files_whoever_writes_them() {
    let (sites, project, mut dashboard) = atm();
    let recording = project.read(RECORDING);
    let green = |dashboard: &mut Dashboard| {
        dashboard.run("replay");
        assert!(dashboard.ended().starts_with("1 passed"));
        becomes(dashboard, "passed");
    };
    green(&mut dashboard);
    project.write(RECORDING, &format!("<<<<<<< ours\n{recording}"));
    becomes(&mut dashboard, "missing");
    project.write(RECORDING, &recording);
    green(&mut dashboard);
    sites.set_edition("atm", "renamed-button");
    project.retake("replay").exits(1);
    becomes(&mut dashboard, "failed");
    project.retake("heal").exits(0);
    becomes(&mut dashboard, "proposed");
    sites.set_edition("atm", "server-error");
    visit(
        &dashboard,
        r#"
        ? text: A fix is waiting for approval
        press: Meta+Shift+Enter
        ? text: An older proposal is waiting
        ? text: answered 500
        ? absent: 'button "Approve"'
        ? absent: 'button "Propose a fix"'"#,
    );
}

#[test]
fn a_stopped_run_leaves_the_last_result() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("Door", "", "shut")]);
    let mut dashboard = Dashboard::start(&project);
    dashboard.run("replay");
    assert!(dashboard.ended().starts_with("1 failed"));
    dashboard.run("heal");
    becomes(&mut dashboard, "running");
    dashboard.post(&json!({ "do": "stop" }));
    assert_eq!(dashboard.ended(), "Stopped");
    visit(&dashboard, "? text: 1 in all · 1 failed\n? state: 'button \"Heal failed\"', is: enabled");
}

#[test]
#[cfg(feature = "embedded")]
fn a_double_click_decides_one_proposal_and_that_can_be_undone() {
    let (sites, project, _) = atm();
    project
        .write("features/other.feature", &FEATURE.replace("I click \"Withdraw\"", "I press the Withdraw button"))
        .retake("record")
        .exits(0);
    sites.set_edition("atm", "renamed-button");
    project.retake("heal").exits(0);
    project.write("heal-proposals/other/withdrawing.yaml", "damaged");
    let (dashboard, recording) = (Dashboard::start(&project), project.read(RECORDING));
    visit(
        &dashboard,
        r#"
        click: button with "Proposals"
        double_click: 'button "Reject" number 1'
        ? text: Rejected 1 proposal
        press: Enter
        ? text: This proposal cannot be approved
        click: 'button "Undo"'
        double_click: 'button "Approve"'
        ? text: 1 passed in
        ? no_text: That was refused"#,
    );
    assert!(
        project.read("features/cash.feature").contains("I click \"Take out cash\"")
            && project.path("heal-proposals/other/withdrawing.yaml").exists()
    );
    assert_eq!(dashboard.post(&json!({ "do": "undo" })), 204);
    assert!(
        project.read(RECORDING) == recording
            && project.read("features/cash.feature") == FEATURE
            && project.path(PROPOSAL).exists()
    );
}

#[test]
fn the_search_covers_places_and_binds_the_keys_and_outlives_a_reload() {
    let (sites, _project, dashboard) = atm();
    visit(
        &dashboard,
        r#"
        fill: searchbox, with: nothing-like-it
        ? shows: 'heading "No scenario matches"'
        press: Control+Enter
        fill: searchbox, with: 'cash.feature:5'
        ? shows: heading with "Withdrawing"
        click: 'button "Proposals"'
        press: Control+Enter
        go: reload
        ? shows: 'heading "Proposals"'
        ? value: searchbox, is: 'cash.feature:5'
        ? no_text: Replaying"#,
    );
    assert_eq!(dashboard.board["ended"], json!(null));
    sites.set_edition("atm", "lost-write");
    visit(
        &dashboard,
        "? shows: heading with \"Withdrawing\"\npress: Meta+Enter\n? shows: 'button \"Find the cause\"'\n? absent: 'button \"Propose a fix\"'",
    );
}

#[test]
fn one_step_is_recorded_afresh() {
    let (_sites, project, _) = atm();
    let recording = project.read(RECORDING);
    project.write(RECORDING, &recording.replace("- text: Dispensed £20", "- text: Dispensed"));
    let lines = "? text: 1 in all\nclick: 'button \"Record step 4 afresh\"'\n? text: 1 passed in";
    visit(&Dashboard::start(&project), lines);
    assert_eq!(project.read(RECORDING), recording);
}

#[test]
fn a_notice_can_be_dismissed() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("Door", "", "open")]);
    project.write("features/broken.feature", "Scenario");
    let lines = "? text: Could not be read\nclick: 'button \"Dismiss\"'\n? no_text: Could not be read, gone: true";
    visit(&Dashboard::start(&project), lines);
}

#[test]
fn the_inspector_names_who_decided() {
    let app = crate::support::Notebook::start(&[("/", crate::deciders::DESK)]);
    let project = app.scripted("", "When I put it away", "{ do: [{ click: 'button \"Keep\"' }] }");
    visit(
        &Dashboard::start(&project),
        r#"
        click: 'button "Record it"'
        ? text: 1 passed in
        click: 'button "Inspect"'
        ? text: wrote the whole reply, in: dialog
        ? text: 'click button "Keep"', in: dialog"#,
    );
}

#[test]
fn an_instruction_after_a_stop_runs_trials_again() {
    let pages = Pages::start();
    let project = pages.project("reset: { post: /reset }", &[Visit("Door", "", "shut")]);
    let mut dashboard = Dashboard::start(&project);
    dashboard.post(&json!({ "do": "investigate", "key": dashboard.board["suite"][0]["key"], "instructions": ["stop", "keep step 1"] }));
    dashboard.ended();
    assert!(
        dashboard.board["investigation"]["log"].as_array().unwrap().iter().any(|entry| entry["outcome"] == "failed")
    );
}

#[test]
fn a_stopped_goal_shows_what_it_did() {
    let app = crate::support::Notebook::start(&[("/", crate::deciders::DESK)]);
    let project = app.scripted("", "When I wait", "");
    project.write(
        "decider.sh",
        r#"read -r turn; echo '{"do": [{"click": "button \"Keep\""}], "done": false}'; read -r turn; exec sleep 600"#,
    );
    visit(
        &Dashboard::start(&project),
        r#"
        click: 'button "Goal"'
        fill: 'textbox "What to do"', with: Put it away
        press: Meta+Enter
        ? text: 'click button "Keep"'
        click: 'button "Stop"'
        ? text: The actions listed may have reached the app
        ? text: 'click button "Keep"'"#,
    );
}

#[test]
fn a_setting_applies_as_it_is_typed() {
    let mut dashboard = Dashboard::start(&Project::at("http://127.0.0.1:1", ""));
    visit(&dashboard, "click: 'button \"Settings\"'\nfill: 'spinbutton \"Width\"', with: '500'");
    dashboard.until(|board| board["settings"]["viewport"]["width"] == 500);
}
