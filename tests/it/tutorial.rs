//! `docs/tutorial.md`, followed to the letter on a free port.

use crate::support::{Project, Ran};

fn block(kind: &str) -> &'static str {
    let (_, rest) = include_str!("../../docs/tutorial.md").split_once(&format!("```{kind}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
#[ignore = "needs Node"]
fn the_tutorial_goes_from_an_empty_folder_to_an_approved_fix() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let app = include_str!("../../examples/tutorial/app.mjs").replace("4300", &port);
    let project = Project::empty();
    let retake = |args: &str| Ran::of(project.command(args).env("DANA_PASSWORD", "open-sesame"));
    project.write("app.mjs", &app);
    project.write("retake.yaml", &block("yaml").replace("4300", &port));
    project.write("features/notes.feature", block("gherkin"));
    retake("record").exits(0);
    assert!(!project.read("recordings/notes/keeping-a-note.yaml").contains("open-sesame"));

    project.write("app.mjs", &app.replace("Add note", "Save note"));
    retake("replay").exits(1).says(r#"no button "Add note" on the page"#);
    retake("heal").exits(0);
    assert!(project.read("heal-proposals/notes/keeping-a-note.yaml").contains("Save note"));
    retake("approve --all").exits(0);
    retake("replay").exits(0);
    assert!(project.read("features/notes.feature").contains(r#"I click "Save note""#));
}
