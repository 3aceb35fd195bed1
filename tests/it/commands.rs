//! `list`, `init`, `doctor`, and mistakes on the command line.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Pages, Project, Ran, Visit, each};

const NO_MODELS: &str = "deciders: { embedded: { enabled: false } }";

#[test]
fn list_needs_no_app_browser_or_secret() {
    let project = Project::at("http://127.0.0.1:1", "secrets: [A_SECRET_THAT_IS_NOT_SET]");
    let feature = "@a\nFeature: F\nBackground:\nGiven a note\n\"\"\"\nhi\n\"\"\"\nScenario Outline: Row <n>\nThen rows\n| <n> |\n\
                   Examples:\n| n |\n| 1 |\n| 2 |\n";
    project.write("features/f.feature", feature);
    assert_snapshot!(Ran::of(project.command("list -v").env("CHROME", "nowhere")).exits(0).text());

    let listed = project.results("list --name 'Row 2' --tags @a", 0);
    assert_eq!(each(&listed, "name"), ["Row 2"]);
    let steps = &listed["scenarios"][0]["steps"];
    assert_eq!(
        [&steps[0]["text"], &steps[0]["doc_string"], &steps[1]["table"]],
        [&json!("a note"), &json!("hi"), &json!([["2"]])]
    );
    assert_eq!(project.results("list --tags @other", 0), json!({ "scenarios": [] }));
}

#[test]
fn mistakes_are_exit_2_and_say_what_to_do() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("One", "", "open")]);
    let mistakes = [
        "replay --name Other",
        "replay --name (",
        "replay --tags smoke",
        "replay --tags '@a and'",
        "replay features/none.feature",
        "replay --shard 3/2",
        "replay --jobs 0",
        "replay --profile staging",
        "init --url localhost:3000",
        "probe Anything --url localhost:3000",
    ];
    let said = mistakes.map(|args| format!("$ retake {args}\n{}", project.retake(args).exits(2).text()));
    assert_snapshot!(said.join("\n"));
    Project::empty().retake("replay").exits(2).says("retake init");
    Project::at(&pages.server.url, "folders: { features: spex }").retake("list").exits(2).says("folder `spex`");
}

#[test]
fn a_subfolder_points_to_its_project() {
    let project = Project::at("http://127.0.0.1:1", "");
    project.write("notes/empty.txt", "");
    for (args, code) in [("replay", 2), ("check", 2), ("labels", 2), ("list", 0)] {
        let ran = Ran::of(project.command(args).current_dir(project.path("notes"))).exits(code);
        assert!(!ran.says("which has one").text().contains("retake init"));
    }
}

#[test]
fn a_reviewer_needs_no_secret() {
    let pages = Pages::start();
    let project = pages.project("secrets: [A_SECRET_THAT_IS_NOT_SET]", &[Visit("One", "", "open")]);
    for args in ["review", "approve --all", "reject --all", "check", "prune"] {
        project.retake(args).exits(0);
    }
    project.retake("replay").exits(2).says("A_SECRET_THAT_IS_NOT_SET");
}

#[test]
fn prune_does_not_guess_at_its_folder() {
    let config = "secrets: [A_SECRET_THAT_IS_NOT_SET]\nfolders: { recordings: 'recordings/${AN_UNSET_NAME}' }";
    Project::at("http://127.0.0.1:1", config).retake("prune").exits(2).says("AN_UNSET_NAME is not set");
}

#[test]
fn a_new_project_records_and_replays_at_once() {
    let project = Project::empty();
    assert_snapshot!(project.retake("init").exits(0).text());
    project.retake("record").exits(0).says("1 recorded");
    project.retake("replay").exits(0).says("1 passed");
}

#[test]
fn init_points_at_an_app_and_joins_a_cargo_project() {
    let pages = Pages::start();
    let project = Project::empty();
    project.write("Cargo.toml", "[package]\nname = \"app\"");
    assert_snapshot!(project.retake(&format!("init --url {}/page/open", pages.server.url)).exits(0).text());
    assert_eq!(
        project.read("Cargo.toml"),
        "[package]\nname = \"app\"\n[[test]]\nname = \"features\"\nharness = false\n"
    );
    assert!(project.read("tests/features.rs").contains("retake::test()"));
    project.retake("record").exits(0).says("1 recorded");
}

#[test]
fn init_overwrites_nothing() {
    let project = Project::empty();
    let own = ["features/example.feature", "retake-sample/index.html", "tests/features.rs", "Cargo.toml"];
    for file in own {
        project.write(file, "[package]\n# mine\n");
    }
    project.retake("init").exits(0);
    let config = project.read("retake.yaml");
    project.retake("init --url http://127.0.0.1:1").exits(0).says("kept  retake.yaml");
    assert_eq!(project.read("retake.yaml"), config);
    assert_eq!(own.map(|file| project.read(file)), ["[package]\n# mine\n"; 4]);
}

#[test]
fn doctor_goes_on_after_a_problem() {
    let pages = Pages::start();
    let project = pages.project(NO_MODELS, &[Visit("One", "", "open")]);
    project
        .retake("doctor")
        .exits(0)
        .says("ok  browser")
        .says("1 scenario, 1 with a current recording")
        .says("ok  app");
    drop(pages);
    let ran = Ran::of(project.command("doctor").env("CHROME", "nowhere")).exits(2);
    ran.says("problem  browser").says("ok  features").says("problem  app").says("found 2 problems");
}

#[test]
fn the_schema_and_completions_need_no_project() {
    let project = Project::empty();
    let schema: serde_json::Value = serde_json::from_str(&project.retake("schema").exits(0).stdout).unwrap();
    assert!(schema["properties"]["base_url"].is_object());
    project.retake("completions zsh").exits(0).says("--last-failed");
}

#[test]
fn eval_scores_steps_that_the_fit_has_not_seen() {
    let project = Project::empty();
    let bench = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/steps");
    for app in ["appbuilder", "ihatemoney", "sqladmin", "verdaccio"] {
        let turns = std::fs::read_to_string(bench.join(app).join("turns.jsonl")).unwrap();
        let clicks: Vec<&str> = turns.lines().filter(|line| line.contains("\"do\":[{\"click")).take(12).collect();
        project.write(&format!("few/{app}/turns.jsonl"), &clicks.join("\n"));
        for file in ["tour.yaml", "pages.json.gz"] {
            std::fs::copy(bench.join(app).join(file), project.path(&format!("few/{app}/{file}"))).unwrap();
        }
    }
    let row = &project.results("eval few --fit weights.tsv", 0)["tables"][0]["rows"][0];
    assert_eq!((&row["kind"], &row["steps"]), (&"action".into(), &48.into()));
    assert!(row["outcomes"]["right"].as_u64() > Some(0) && project.read("weights.tsv").contains("control share"));
    project.retake("eval").exits(2).says("benches/steps");
    project.write("few/sqladmin/turns.jsonl", r#"{"p": "nowhere", "v": "first", "s": "When I wave"}"#);
    project.retake("eval few").exits(2).says("the tour has no page `nowhere`");
}
