//! How a run is scheduled, judged and ended.

use std::{fs, time::Duration};

use insta::assert_snapshot;
use retake_sites::Sites;

use crate::support::{Pages, Project, Ran, Visit, each};

const MIXED: [Visit; 3] = [Visit("First", "", "open"), Visit("Second", "", "shut"), Visit("Third", "", "open")];

#[test]
fn a_failure_says_where_and_is_remembered() {
    let pages = Pages::start();
    let project = pages.project("", &MIXED);
    assert_snapshot!(project.retake("replay").exits(1).text());

    project.retake("replay --name First").exits(0);
    assert_eq!(each(&project.results("list --last-failed", 0), "name"), ["Second"]);
    for file in ["features/door.feature", "recordings/door/second.yaml"] {
        project.write(file, &project.read(file).replace("/shut", "/mended"));
    }
    assert_eq!(each(&project.results("replay --last-failed", 0), "name"), ["Second"]);
    project.retake("replay --last-failed").exits(2).says("none failed when it last ran");
}

#[test]
fn fail_fast_starts_nothing_more() {
    let pages = Pages::start();
    let results = pages.project("", &MIXED).results("replay --fail-fast", 1);
    assert_eq!(each(&results, "status"), ["passed", "failed", "skipped"]);
    assert_eq!(pages.asked.try_iter().collect::<Vec<_>>(), ["open", "shut"]);
}

#[test]
fn a_scenario_that_fails_once_is_flaky() {
    for (flags, code, status) in
        [("--retries 2", 0, "passed"), ("--retries 2 --fail-on-flaky", 1, "failed"), ("--repeat 2", 1, "failed")]
    {
        let pages = Pages::start();
        let results = pages.project("", &[Visit("Once", "", "flaky")]).results(&format!("replay {flags}"), code);
        assert_eq!(each(&results, "status"), [status], "{flags}");
        assert_eq!(each(&results, "flaky"), [true], "{flags}");
        assert_eq!(pages.asked.try_iter().count(), 2, "{flags}");
    }
}

#[test]
fn tags_skip_a_scenario_or_expect_it_to_fail() {
    let pages = Pages::start();
    let visits = [
        Visit("Later", "@skip", "hang"),
        Visit("Known", "@expect-failure", "shut"),
        Visit("Fixed", "@expect-failure", "open"),
        Visit("Unrecorded", "@expect-failure", "shut"),
    ];
    let project = pages.project("", &visits);
    fs::remove_file(project.path("recordings/door/unrecorded.yaml")).unwrap();
    assert_snapshot!(project.retake("replay --json results.json").exits(1).text());
    assert_eq!(each(&project.json("results.json"), "status"), ["skipped", "passed", "failed", "failed"]);
}

#[test]
fn jobs_overlap_but_a_serial_scenario_runs_after_them() {
    let pages = Pages::start();
    let visits = [Visit("Alone", "@serial", "open"), Visit("Left", "", "pair"), Visit("Right", "", "pair")];
    pages.project("parallel: true", &visits).retake("replay --jobs 3").exits(0);
    assert_eq!(pages.asked.try_iter().collect::<Vec<_>>(), ["pair", "pair", "open"]);
}

#[test]
fn a_shared_reset_overrules_jobs() {
    let pages = Pages::start();
    let project = pages.project("reset: { post: /reset }", &[Visit("One", "", "open"), Visit("Two", "", "open")]);
    project.retake("replay --jobs 2").exits(0).says("scenarios run 1 at a time");
}

#[test]
fn a_scenario_that_runs_out_of_time_costs_only_itself() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("Stuck", "", "hang"), Visit("Next", "", "open")]);
    project.write("retake.yaml", &project.read("retake.yaml").replace("scenario: 2m", "scenario: 10s"));
    let results = project.results("replay", 1);
    assert_eq!(each(&results, "status"), ["failed", "passed"]);
    assert_eq!(results["scenarios"][0]["failure"]["message"], "the scenario did not finish within 10 s");
}

#[test]
fn a_failed_reset_ends_the_run() {
    let pages = Pages::start();
    let project = pages.project("reset: { post: /broken }", &MIXED);
    assert_snapshot!(project.retake("replay --json results.json").exits(2).text());
    assert_eq!(each(&project.json("results.json"), "status"), ["failed", "skipped", "skipped"]);
}

#[test]
fn a_missing_app_or_browser_is_one_error() {
    let pages = Pages::start();
    let project = pages.project("", &MIXED);
    Ran::of(project.command("replay").env("CHROME", project.path("nowhere"))).exits(2).says("$CHROME names");
    drop(pages);
    let results = project.results("replay", 2);
    assert_eq!(each(&results, "status"), ["skipped"; 3]);
    assert!(results["error"].as_str().unwrap().contains("the app does not answer"), "{results}");
}

#[test]
fn a_damaged_recording_is_never_green_and_is_left_as_it_is() {
    let pages = Pages::start();
    let (project, file) = (pages.project("", &MIXED[..1]), "recordings/door/first.yaml");
    let whole = project.read(file);
    for (damaged, cause) in [
        (String::new(), "empty"),
        (whole[..whole.find("- step: Then").unwrap()].into(), "cut short"),
        (whole.replace("  - text: Open", "<<<<<<< ours\n  - text: Open\n=======\n>>>>>>> theirs"), "conflict"),
        (whole.replace("format: 1", "format: 3"), "newer"),
    ] {
        project.write(file, &damaged);
        for command in ["replay", "heal", "record", "check"] {
            project.retake(command).exits(1).says(cause);
        }
        assert_eq!(project.read(file), damaged);
    }
    project.retake("record --force").exits(0);
}

#[test]
fn a_renamed_scenario_keeps_its_recording() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("Before", "", "open")]);
    project.write("features/door.feature", &project.read("features/door.feature").replace("Before", "After"));
    project.retake("replay").exits(0);
    assert!(project.path("recordings/door/before.yaml").exists(), "replay moved a recording");
}

#[test]
fn what_is_recorded_replays_and_really_happens() {
    let sites = Sites::start();
    let project = Project::on(&sites, "");
    let steps = ["Given I open \"/atm\"", "When I fill in \"Amount\" with \"30\"", "And I click \"Withdraw\""];
    let feature = format!("Feature: Cash\nScenario: Out\n{}\nThen I should see \"Dispensed £30\"\n", steps.join("\n"));
    project.write("features/cash.feature", &feature);
    let opening = sites.state();

    project.retake("replay").exits(1).says("retake record features/cash.feature:2");
    project.retake("record").exits(0).says("1 recorded");
    let recorded = sites.state();
    sites.reset();
    assert_eq!(each(&project.results("replay", 0), "model_calls"), [0]);
    assert_ne!(recorded, opening);
    assert_eq!(sites.state(), recorded);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_run_and_finishes_the_reports() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let pages = Pages::start();
        let project =
            pages.project("", &[Visit("Done", "", "open"), Visit("Stuck", "", "hang"), Visit("Never", "", "open")]);
        fs::create_dir(project.path("temporary")).unwrap();
        let child =
            project.command("replay --json results.json").env("TMPDIR", project.path("temporary")).spawn().unwrap();
        while pages.asked.recv_timeout(Duration::from_secs(120)).unwrap() != "hang" {}
        // SAFETY: `kill` touches no memory, and the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, signal) };

        Ran::from(child.wait_with_output().unwrap()).exits(130).says("the run was interrupted");
        assert_eq!(each(&project.json("results.json"), "status"), ["passed", "skipped", "skipped"]);
        let left: Vec<_> = fs::read_dir(project.path("temporary")).unwrap().collect();
        assert!(left.is_empty(), "the browser left {left:?}");
    }
}

#[test]
fn a_closed_pipe_does_not_change_the_result() {
    let pages = Pages::start();
    let project = pages.project("", &MIXED[..1]);
    for args in ["replay", "list", "list --json -", "schema", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(project.command(args).stdout(writer)).exits(0);
        assert!(!ran.stderr.contains("panicked"), "{args}: {}", ran.stderr);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_browser_that_dies_is_passed_over_and_a_long_tmpdir_does_no_harm() {
    use std::os::unix::fs::PermissionsExt;
    let pages = Pages::start();
    let project = pages.project("", &MIXED[..1]);
    let temp = project.path(&"long/".repeat(24));
    std::fs::create_dir_all(&temp).unwrap();
    project.write("bin/chromium-headless-shell", "#!/bin/sh\necho 'No usable sandbox' >&2; touch tried; exit 1\n");
    std::fs::set_permissions(project.path("bin/chromium-headless-shell"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    crate::support::Ran::of(project.command("replay").env_remove("CHROME").env("PATH", path).env("TMPDIR", temp))
        .exits(0);
    assert!(project.path("tried").exists());
}
