use super::*;

#[tokio::test]
async fn reset_and_state_go_to_paths_under_base_url() {
    let project = Project::new("reset: {post: /wipe, headers: {X-Key: $KEY}}\nstate: {get: /dump}").await;
    project.app.reset().await.unwrap();
    assert_eq!(project.app.state().await.unwrap().unwrap()["line"], "GET /dump");
    assert_eq!((project.seen("line")[0].as_str(), project.seen("key")[0].as_str()), ("POST /wipe", SECRET));
}

#[tokio::test]
async fn a_reset_or_state_that_fails_is_a_setup_error() {
    let project = Project::new("reset: {post: /broken}\nstate: {get: /}").await;
    assert!(project.app.reset().await.unwrap_err().is_setup());
    assert_says(project.app.reset().await, "answered 500 Internal Server Error: cannot use $KEY");
    assert_says(project.app.state().await, "is not JSON");
    assert_says(Project::new("reset: {post: /moved}").await.app.reset().await, "it redirects to /sign-in");
}

#[tokio::test]
async fn values_stay_text_in_urls_bodies_and_headers() {
    let yaml = r#"steps:
  json {v}: { request: { url: "/a/{v}?q={v}", json: { v: "{v}", query: "{ id {{x} $other }" } } }
  form {v}: { request: { method: put, url: /b, form: { v: "{v}" } } }
  header: { request: { url: /c, headers: { X-Key: "{doc_string}" } } }"#;
    let mut project = Project::new(yaml).await;
    project.step(r#"json 'a/"&{v}#'"#).await.unwrap();
    project.step(r#"form "$KEY =""#).await.unwrap();
    assert_says(project.step("header\n```\na\nX-Other: b\n```").await, "holds a line break");
    assert_says(project.step("json ..").await, "cannot be part of the path");
    assert_eq!(project.seen("line"), ["POST /a/a%2F%22%26%7Bv%7D%23?q=a%2F%22%26%7Bv%7D%23", "PUT /b"]);
    assert_eq!(project.seen("body"), [r#"{"v":"a/\"&{v}#","query":"{ id {x} $other }"}"#, "v=s3cret%2F%26word+%3D"]);
}

#[tokio::test]
async fn a_request_repeats_per_row_and_captures() {
    let yaml = r#"steps:
  these plots exist:
    request: { url: /plots, each_row: true, json: { size: "{size:json}" }, capture: { "{name} Id": /id } }
  north is cleared: { request: { method: DELETE, url: "/plots/{North ID}" } }"#;
    let mut project = Project::new(yaml).await;
    assert_says(project.step("north is cleared").await, "`{North ID}` has no value");
    project.step("these plots exist\n| Name | size |\n| South | 2 |\n| | |\n| North | 3.5 |").await.unwrap();
    project.step("north is cleared").await.unwrap();
    assert_eq!(project.seen("body")[..2], [r#"{"size":2}"#, r#"{"size":3.5}"#]);
    assert_eq!(project.seen("line")[2], "DELETE /plots/2");

    assert_says(project.step("these plots exist\n| name | size |").await, "needs a table");
    assert_says(
        project.step("these plots exist\n| name | size |\n| a | big |").await,
        "row 1 of the table: `{size:json}`",
    );
    assert_says(project.step("these plots exist\n| name | size | soil |\n| a | 1 | clay |").await, "has no `{soil}`");
    assert_says(project.step("north is cleared\n| a |").await, "the step has a table");
    assert_eq!(project.seen("line").len(), 3);
}

#[tokio::test]
async fn a_reply_is_checked() {
    let yaml = r#"steps:
  the {field} is {value}: { request: { url: /x, expect: { fields: { "/{field}": "{value}" } } } }
  "{path} redirects": { request: { url: "/{path}", expect: { status: 303 } } }"#;
    let mut project = Project::new(yaml).await;
    project.step("the id is 1.0").await.unwrap();
    assert_says(project.step("the id is 20").await, "`/id` is 2, expected \"20\"");
    assert_says(project.step("the colour is red").await, "has nothing at `/colour`");
    project.step("moved redirects").await.unwrap();
    assert_says(project.step("other redirects").await, "answered 200 OK, expected 303");
}

#[tokio::test]
async fn hooks_run_by_tag_and_clean_up_after_a_failure() {
    let yaml = "hooks:
  before:
  - { request: { url: /all, capture: { run: /id } } }
  - { tags: '@mail and not @offline', request: { url: /mail } }
  after:
  - { request: { url: /broken } }
  - { request: { url: '/end/{run}' } }";
    let mut project = Project::new(yaml).await;
    project.app.hooks(When::Before, &["@mail".into(), "@offline".into()], &mut project.memory).await.unwrap();
    project.app.hooks(When::Before, &["@mail".into()], &mut project.memory).await.unwrap();
    assert_says(project.app.hooks(When::After, &[], &mut project.memory).await, "`hooks.after.0` failed");
    assert_eq!(project.seen("line"), ["GET /all", "GET /all", "GET /mail", "GET /end/2"]);
}

#[tokio::test]
async fn a_step_may_stand_for_others_but_not_for_itself_or_two_things() {
    let yaml = r#"steps:
  I label it {name}: { steps: ['When I type "{name}" into "{other}"', 'I see {name}'] }
  I label it twice: { command: x }
  round: { steps: [about] }
  about: { steps: [round] }"#;
    let app = Project::new(yaml).await.app;
    let Some(UserStep::Steps(steps)) = app.user_step("I label it '5\" pot'").unwrap() else { panic!() };
    assert_eq!(steps, ["When I type '5\" pot' into \"{other}\"", "I see 5\" pot"]);
    assert!(app.user_step("I label").unwrap().is_none());
    assert_says(app.user_step("I label it twice"), "two `steps` in retake.yaml match");
    assert_says(app.user_step("round"), "leads back to itself");
}

#[test]
fn a_part_is_a_claim_after_then_or_under_it() {
    use crate::project::suite::StepKind::{Action, Outcome, Unknown};
    let steps = ["a", "When b", "And c", "Then d", "But e"].map(String::from);
    let rest = [(Unknown, "b"), (Unknown, "c"), (Outcome, "d"), (Outcome, "e")];
    for (whole, first) in [(Outcome, Outcome), (Action, Unknown)] {
        assert_eq!(parts(&steps, whole).collect::<Vec<_>>(), [&[(first, "a")], &rest[..]].concat());
    }
}
