//! A coding agent as the decider, from a shell and over MCP.

use rmcp::{ServiceExt, model::CallToolRequestParams, transport::TokioChildProcess};
use serde_json::{Value, json};

use crate::{
    deciders::DESK,
    support::{Notebook, Project, Ran},
};

const STEPS: &str = "When I jot down \"Eggs\"\nThen it is acknowledged";

fn replies() -> [Value; 2] {
    [
        json!({ "do": [{ "fill": "textbox \"Note\"", "with": "Eggs" }, { "click": "button \"Keep\"" }] }),
        json!({ "expect": [{ "text": "Noted" }] }),
    ]
}

#[test]
fn from_a_shell() {
    let app = Notebook::start(&[("/", DESK)]);
    let project = app.project("", &[STEPS]);
    let reply = |reply: &Value| Ran::of(project.command("agent reply").arg(reply.to_string()));
    project.retake("agent list").exits(0).says("features/a.feature:2").says("no recording");
    reply(&replies()[0]).exits(2).says("no turn is waiting");
    project.retake("agent start features/a.feature:2").exits(0).says("textbox \"Note\"").says("help:");
    // A second start ends the first run.
    project.retake("agent start features/a.feature:2").exits(0).says("When I jot down");
    reply(&json!({ "do": [{ "click": "e999" }] })).exits(0).says("the page has no e999");
    reply(&replies()[0]).exits(0).says("Then it is acknowledged");
    reply(&replies()[1]).exits(0).says("\"status\":\"passed\"");
    project.retake("agent result").exits(0).says("recordings/a/1.yaml");
    project.retake("agent list").exits(0).says("\"scenarios\":[]");
    project.retake("replay").exits(0);
}

#[test]
fn over_mcp_with_the_official_client() {
    let app = Notebook::start(&[("/", DESK)]);
    let project = app.project("", &[STEPS]);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client =
            ().serve(TokioChildProcess::new(tokio::process::Command::from(project.command("mcp"))).unwrap())
                .await
                .unwrap();
        let mut tools: Vec<String> =
            client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name.into()).collect();
        tools.sort();
        assert_eq!(tools, ["list", "reply", "result", "start"]);
        let [act, check] = replies();
        for (tool, arguments, expected) in [
            ("list", json!({}), "features/a.feature:2"),
            ("start", json!({ "path": "features/a.feature:2" }), "When I jot down"),
            ("reply", act, "Then it is acknowledged"),
            ("reply", check, "passed"),
            ("result", json!({}), "recordings/a/1.yaml"),
        ] {
            let call = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
            let result = json!(client.call_tool(call).await.unwrap()).to_string();
            assert!(result.contains(expected), "{tool}: {result}");
        }
        client.cancel().await.unwrap();
    });
    assert_eq!(app.writes(), ["/notes note=Eggs"]);
}

#[test]
fn init_registers_the_server_beside_others() {
    let project = Project::empty();
    project
        .write(".mcp.json", r#"{"mcpServers": {"other": {"command": "x"}}}"#)
        .write(".codex/config.toml", "model = \"m\"\n");
    project.retake("init --agent").exits(0);
    project.retake("init --agent").exits(0).says("kept  .mcp.json");
    let servers = &project.json(".mcp.json")["mcpServers"];
    assert_eq!((&servers["other"]["command"], &servers["retake"]["args"]), (&json!("x"), &json!(["mcp"])));
    assert_eq!(project.read(".codex/config.toml").matches("[mcp_servers.retake]").count(), 1);
    assert!(project.read(".claude/skills/retake/SKILL.md").contains("retake agent start"));
}
