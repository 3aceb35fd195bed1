use std::{fs, path::Path, time::Duration};

use super::*;

/// Waits until the process whose id is in this file has ended.
async fn assert_ends(id_file: &Path) {
    let id = fs::read_to_string(id_file).unwrap();
    for _ in 0..600 {
        // SAFETY: signal 0 only asks whether the process exists.
        let exists = unsafe { libc::kill(id.trim().parse().unwrap(), 0) } == 0;
        if !exists || fs::read_to_string(format!("/proc/{}/stat", id.trim())).is_ok_and(|stat| stat.contains(") Z")) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("process {id} lives on");
}

#[tokio::test]
async fn a_command_gets_the_step_as_json_and_gives_values_back() {
    let yaml = r#"variables: { TOWN: Ely }
steps:
  I note {what}: { command: [sh, -c, 'cat > input.json; echo "> banner"; echo "{\"Plot Id\": 7}"'] }"#;
    let mut project = Project::new(yaml).await;
    project.step("I note \"$(touch x); $KEY\"\n| $TOWN |\n```\ntext\n```").await.unwrap();
    let input: Value = serde_json::from_slice(&fs::read(project.folder.path().join("input.json")).unwrap()).unwrap();
    assert_eq!(input["args"]["what"], format!("$(touch x); {SECRET}"));
    assert_eq!(
        json!([input["table"], input["doc_string"], input["variables"]]),
        json!([[["Ely"]], "text", {"TOWN": "Ely"}])
    );
    assert_eq!(input["base_url"], project.app.config.base_url.as_str());
    assert_eq!(project.memory.remembered["plot id"], "7");
}

#[tokio::test]
async fn a_command_that_fails_says_why() {
    let yaml = r#"steps:
  fail {v}: { command: [sh, -c, 'cat >&2; exit 3'] }
  mumble: { command: [echo, '{"a":'] }
  missing: { command: ./nowhere }
  hang: { command: sleep 600, timeout: 50ms }"#;
    let mut project = Project::new(yaml).await;
    assert_says(
        project.step("fail $KEY").await,
        "exit status: 3\n  | {\"step\":\"fail $KEY\",\"args\":{\"v\":\"$KEY\"}",
    );
    assert_says(project.step("mumble").await, "is not JSON");
    assert_says(project.step("missing").await, "no executable `./nowhere`");
    assert_says(project.step("hang").await, "was stopped after 50ms");
}

#[tokio::test]
async fn reset_and_state_may_be_commands() {
    let project =
        Project::new("reset: {command: [sh, -c, 'echo [$RETAKE_WORKER] > db']}\nstate: {command: cat db}").await;
    assert_says(project.app.state().await, "`state` cannot be read: `cat db` ended with");
    project.app.reset().await.unwrap();
    assert_eq!(project.app.state().await.unwrap(), Some(json!([0])));
}

#[tokio::test]
async fn a_served_command_ends_with_its_children_on_stop_and_on_drop() {
    for stops in [true, false] {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let config =
            configure(&folder, port, "serve: {command: [sh, -c, 'sleep 600 & echo $! > new; mv new child; wait']}");
        let child = folder.path().join("child");
        let come_up = async {
            while !child.exists() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            listen(TcpListener::bind(("127.0.0.1", port)).await.unwrap());
            Ok(())
        };
        let (app, ()) = tokio::try_join!(App::start(config), come_up).unwrap();
        if stops {
            app.stop().await
        } else {
            drop(app)
        }
        assert_ends(&child).await;
    }
}

#[tokio::test]
async fn a_server_that_dies_or_never_answers_is_a_setup_error() {
    let folder = tempfile::tempdir().unwrap();
    let start = |yaml| App::start(configure(&folder, free_port(), yaml));
    let dies = "serve: {command: [sh, -c, 'echo no $WHAT >&2; exit 1'], env: {WHAT: database}}";
    assert_says(start(dies).await, "exit status: 1\n  | no database");
    assert_says(start("serve: {command: sleep 600, timeout: 200ms}").await, "was not ready after 200ms");
}

#[tokio::test]
async fn the_javascript_example_works() {
    if which::which("node").is_err() {
        return eprintln!("skipped: Node.js is not installed");
    }
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/steps");
    let overrides = Overrides { profile: None, base_url: Some(format!("http://127.0.0.1:{}", free_port())) };
    let mut project = Project::new("").await;
    let mut config = Config::load(&example, &overrides).unwrap();
    config.root = project.folder.path().into();
    fs::copy(example.join("total.mjs"), config.root.join("total.mjs")).unwrap();
    fs::create_dir(config.root.join("site")).unwrap();
    project.app = App::start(Arc::new(config)).await.unwrap();

    let step = |rows| format!("I work out the total of these, with 20% tax:\n| price | quantity |\n{rows}");
    project.step(&step("| 2.50 | 4 |\n| 5 | 1 |")).await.unwrap();
    assert_eq!(project.memory.remembered["total"], "18.00");
    assert_says(project.step(&step("| free | 1 |")).await, "\"free\" is not a number");
}
