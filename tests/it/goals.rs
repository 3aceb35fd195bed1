//! Steps that say what to bring about, judged by what the app was sent.

use std::{io::Write, process::Stdio};

use retake_sites::Sites;
use serde_json::Value;

use crate::support::{Notebook, Project, Ran, each};

const RESET: &str = "reset: { post: /reset }";

#[track_caller]
fn assert_stops(results: &Value, reasons: &[&str]) {
    let messages = each(results, "message");
    assert_eq!(messages.len(), reasons.len());
    for (message, reason) in messages.into_iter().zip(reasons) {
        assert!(message.as_str().is_some_and(|message| message.contains(reason)), "no {reason:?} in {message}");
    }
}

/// Runs with these lines typed at the keyboard.
fn answering(project: &Project, args: &str, lines: &str) -> Ran {
    let mut child = project.command(args).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_search_stops_for_a_named_reason_and_sends_nothing() {
    let elsewhere = Notebook::start(&[]);
    let away = format!(r#"<a href="{}/">Add a plant</a>"#, elsewhere.server.url);
    let form = |more: &str| {
        format!(r#"<form method="post"><label>Plant <input name="p"></label>{more}<button>Add plant</button></form>"#)
    };
    let app = Notebook::start(&[
        ("/maze", r#"<nav><a href="/a">Sheds</a> <a href="/b">Beds</a> <a href="/c">Ponds</a></nav>"#),
        ("/a", "-> /hall"),
        ("/b", "-> /hall"),
        ("/c", "-> /hall"),
        ("/captcha", &form(r#"<label><input type="checkbox"> I am not a robot</label>"#)),
        ("/never", r#"<form method="post"><button>Water</button></form>"#),
        ("/away", &away),
    ]);
    let add = |path: &str| format!("Given I open \"{path}\"\nWhen I add a plant called \"Fern\"");
    let scenarios = [&add("/maze"), &add("/captcha"), "Given I open \"/never\"\nWhen I water", &add("/away")];
    let config = format!("guard: {{ never: [Water] }}\norigins: [{}]", app.server.url);
    let reasons = ["the same page came up three times", "captcha", "guard.never", "not under `origins`"];
    assert_stops(&app.project(&config, &scenarios).results("record", 1), &reasons);
    let results = app.project("agent: { max_actions: 1 }", &[&add("/maze"), &add("/away")]).results("record", 1);
    assert_stops(&results, &["agent.max_actions", "found no way"]);
    assert_stops(&app.project("timeouts: { goal: 1ms }", &[&add("/maze")]).results("record", 1), &["timeouts.goal"]);
    assert_eq!((app.writes(), elsewhere.requests()), (vec![], vec![]));
}

#[test]
fn without_a_reset_no_write_is_tried_to_see_what_it_does() {
    let buttons = r#"<h1>Plants</h1><button onclick="fetch('/tidy', {method: 'POST'})">Tidy plants</button>
        <form method="post" action="/more"><button>More plants</button></form>"#;
    let app = Notebook::start(&[("/", buttons)]);
    app.project("", &["When I add a plant called \"Fern\""]).retake("record").exits(1).says("found no way");
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn only_the_path_that_worked_is_saved() {
    let app = Notebook::start(&[
        ("/", r#"<nav><a href="/plants">Plants</a> <a href="/settings">Settings</a></nav>"#),
        ("/plants", "<h1>Plants</h1><p>Nothing grows here.</p>"),
        ("/settings", r#"<h1>Settings</h1><a href="/new">New plant</a>"#),
        (
            "/new",
            r#"<h1>New plant</h1><form method="post"><label>Name <input name="name"></label>
            <label>Description <textarea name="about"></textarea></label>
            <button>Save</button> <button name="again">Save and add another</button></form>"#,
        ),
    ]);
    let project = app.project(RESET, &["When I add a plant called \"Fern\", described as \"Shy\""]);
    project.retake("record").exits(0);
    assert!(app.requests().contains(&"GET /plants".into()));
    assert!(!project.read("recordings/a/1.yaml").contains("click: link \"Plants\""));
    assert_eq!(app.writes(), ["/new name=Fern&about=Shy"; 2]);
}

#[test]
fn a_change_is_never_made_by_adding_nor_an_addition_by_overwriting() {
    let app = Notebook::start(&[
        (
            "/list",
            r#"<ul><li>Fern<li>Moss</ul><form method="post"><label>Plant name <input name="n"></label><button>Add</button></form>"#,
        ),
        (
            "/edit",
            r#"<h1>Edit plant</h1><form method="post"><label>Plant name <input name="n" value="Moss"></label><button>Save</button></form>"#,
        ),
    ]);
    let scenarios = [
        "Given I open \"/list\"\nWhen I rename the plant \"Fern\" to \"Ivy\"",
        "Given I open \"/edit\"\nWhen I add a plant called \"Ivy\"",
    ];
    assert_eq!(each(&app.project(RESET, &scenarios).results("record", 1), "status"), ["failed"; 2]);
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn one_sentence_works_a_widget_or_finds_a_hidden_control() {
    let page = r#"<script>const tell = (what) => fetch('/did', { method: 'POST', body: what })</script>
        <p>Everything about how to prune is in one of the sections below.</p>
        <details><summary>Spring</summary><button onclick="tell('sow')">Sow</button></details>
        <details><summary>Winter</summary><button onclick="tell('prune')">Prune</button></details>
        <p>Plot: 14b</p><label>Gate <input id="gate"></label> <button onclick="tell(gate.value)">Unlock</button>
        <style>li ul { display: none } li:hover > ul { display: block }</style>
        <ul><li><a href="javascript:">Tools</a><ul><li><button onclick="tell('rake')">Rake</button></ul></ul>"#;
    let app = Notebook::start(&[("/", page)]);
    let steps = "When I look through the sections, then find and click \"Prune\"
        And I enter the value of Plot into Gate and press Unlock
        And I choose Tools > Rake";
    app.project("", &[steps]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/did prune", "/did 14b", "/did rake"]);
}

#[test]
fn a_value_may_reach_its_field_in_another_spelling_or_by_clicks() {
    let page = r#"<form method="post"><label>Word <input name="w"></label><label>Time <input name="t" type="time"></label>
        <div><input id="pots" name="p" role="spinbutton" aria-label="Pots" value="0" onbeforeinput="return false">
        <button type="button" onclick="pots.value++">Increase</button></div><button>Send</button></form>"#;
    let app = Notebook::start(&[("/", page)]);
    let steps = "When I type \"ELY\" in lower case into Word
        And I enter 10:15 PM as the time
        And I enter 2 into Pots
        And I click Send";
    app.project("", &[steps]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/ w=ely&t=22%3A15&p=2"]);
}

#[test]
fn a_group_of_one_character_boxes_is_one_field() {
    let boxes =
        r#"<input name="d" maxlength="1" aria-label="Figure" oninput="this.nextElementSibling?.focus()">"#.repeat(4);
    let page = format!(
        r#"<form method="post"><fieldset><legend>Gate PIN</legend>{boxes}</fieldset><button>Unlock</button></form>"#
    );
    let app = Notebook::start(&[("/", &page)]);
    app.project("", &["When I type 4071 into Gate PIN\nAnd I click Unlock"]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/ d=4&d=0&d=7&d=1"]);
}

const BELLS: &str = r#"<form method="post"><label>Room <input name="room"></label>
    <button name="bell" value="red">Red</button> <button name="bell" value="blue">Blue</button></form>"#;

#[test]
fn what_a_person_picks_serves_the_same_step_with_other_values() {
    let app = Notebook::start(&[("/", BELLS)]);
    let steps = |room| format!("When I type \"{room}\" into Room and click the porter's bell\nThen help is on its way");
    let project = app.project(RESET, &[&steps("12"), &steps("7")]);
    project.retake("record --name 1").exits(1).says("--ask");
    answering(&project, "record --ask --name 1", "fill\n1\nclick: button \"Blue\"\n1\n1\n")
        .exits(0)
        .says("1  fill textbox \"Room\" with \"12\"")
        .says("1  expect text \"Noted\"");
    project.retake("record --name 2").exits(0);
    assert_eq!(
        app.writes(),
        ["/ room=12&bell=blue", "/ room=12&bell=blue", "/ room=7&bell=blue", "/ room=7&bell=blue"]
    );
}

#[test]
fn a_person_is_offered_a_dropdown_and_a_wrong_pick_is_no_pass() {
    let app =
        Notebook::start(&[("/", "<label>Cut <select><option>Small<option>Large</select></label><button>Buy</button>")]);
    let project = app.project("", &["When I select \"Large\" from \"Fit\""]);
    answering(&project, "record --ask", "click: button \"Buy\"\n1\n\n")
        .exits(1)
        .says("is not used")
        .says("did not understand");
    answering(&project, "record --ask", "1\n").exits(0).says("1  select combobox \"Cut\" options \"Large\"");
}

#[test]
fn a_recording_written_by_hand_is_replayed_and_reused() {
    let app = Notebook::start(&[("/", BELLS)]);
    let project = app.project(RESET, &["When I summon help to room 12", "When I summon help to room 7"]);
    let actions = "  - fill: textbox \"Room\"\n    with: '12'\n  - click: button \"Blue\"";
    let recording = format!(
        "format: 1\nscenario: '1'\nsteps:\n- step: When I summon help to room 12\n  do:\n{actions}\nend: true\n"
    );
    project.write("recordings/a/1.yaml", &recording).retake("record").exits(0);
    assert_eq!(app.writes(), ["/ room=12&bell=blue", "/ room=7&bell=blue", "/ room=7&bell=blue"]);
}

#[test]
fn a_person_picks_the_control_that_heal_cannot() {
    let sites = Sites::start();
    let project = Project::on(&sites, "timeouts: { step: 1s }\ndeciders: { embedded: { enabled: false } }");
    project.write("features/a.feature", "Feature: A\nScenario: 1\nGiven I open \"/atm\"\nWhen I withdraw £20\n");
    project.retake("record").exits(0);
    sites.set_edition("atm", "duplicate-button");
    project.retake("heal").exits(1);
    answering(&project, "heal --ask", "1\n").exits(0).says("Which control");
    assert_eq!(sites.state()["atm"]["cash_dispensed"], 20);
    assert!(project.path("heal-proposals/a/1.yaml").exists());
}

#[test]
fn a_goal_goes_straight_to_where_another_recording_found_its_record() {
    let sections = ["Sheds", "Beds", "Ponds", "Paths", "Plots"];
    let menu: String = sections.iter().map(|name| format!(r#"<a href="/{name}">{name}</a> "#)).collect();
    let app = Notebook::start(&[
        ("/", &format!("<nav>{menu}</nav>")),
        ("/Plots", r#"<h1>Plots</h1><a href="/north">North end</a> <a href="/south">South end</a>"#),
        ("/south", r#"<h1>South end</h1><a href="/fern">Fern</a>"#),
        ("/fern", r#"<h1>Fern</h1><form method="post"><button>Water</button></form>"#),
    ]);
    let by_hand = "When I click \"Plots\"\nAnd I click \"South end\"\nAnd I click \"Fern\"";
    let project = app.project(RESET, &[by_hand, "When \"Fern\" is watered"]);
    project.retake("record --name 1").exits(0);
    project.retake("record --name 2").exits(0);
    assert_eq!(app.writes(), ["/fern"; 2]);
    assert!(
        !app.requests().iter().any(|request| ["GET /Sheds", "GET /Beds", "GET /north"].contains(&request.as_str()))
    );
}

const PLANT: &str = r#"<h1>Edit plant</h1><form method="post"><label>Name <input name="name" value="Fern"></label>
    <label>Stage <select name="stage"><option>Sown<option>Grown</select></label>
    <label><input type="checkbox" name="share" checked> Allow sharing</label><button>Save</button></form>"#;

#[test]
fn a_change_goes_to_the_list_or_box_that_offers_it_and_leaves_the_name() {
    let app = Notebook::start(&[("/", r#"<h1>Plants</h1><a href="/fern">Fern</a>"#), ("/fern", PLANT)]);
    let project = app
        .project(RESET, &["When I set the plant \"Fern\" to Grown", "When I turn off sharing for the plant \"Fern\""]);
    project.retake("record --name 1").exits(0);
    project.retake("record --name 2").exits(0);
    let [grown, unshared] = ["/fern name=Fern&stage=Grown&share=on", "/fern name=Fern&stage=Sown"];
    assert_eq!(app.writes(), [grown, grown, unshared, unshared]);
}

#[test]
fn a_record_that_is_not_found_is_never_typed_into_some_form_nor_passed_over() {
    let fields = r#"<label>Key <input name="k"></label><label>Host <input name="h"></label><label>Port <input name="p"></label>"#;
    let app = Notebook::start(&[
        ("/", r#"<nav><a href="/settings">Settings</a> <a href="/me">My account</a></nav>"#),
        ("/settings", &format!(r#"<h1>Settings</h1><form method="post">{fields}<button>Save</button></form>"#)),
    ]);
    let project = app.project(RESET, &["When I prune \"Fern\"", "When the account bob is locked"]);
    assert_eq!(each(&project.results("record", 1), "status"), ["failed"; 2]);
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn rows_are_ticked_for_an_action_that_only_a_list_offers() {
    let row = |name: &str| format!(r#"<tr><td><input type="checkbox" name="{name}"><td>{name}<td>Sown"#);
    let page = format!(
        r#"<h1>Plants</h1><form method="post"><label>Action <select name="do"><option><option>Archive selected</select></label>
        <button>Go</button><table><tr><th><th>Name<th>Stage{}{}</table></form>"#,
        row("Fern"),
        row("Moss")
    );
    let app = Notebook::start(&[("/", &page)]);
    app.project(RESET, &["When I archive \"Moss\""]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/ do=Archive+selected&Moss=on"; 2]);
}

#[test]
fn a_word_that_says_what_sort_of_thing_to_make_is_never_dropped() {
    let form = r#"<h1>New plant</h1><form method="post"><label>Name <input name="name"></label>
        <label>Life <select name="life"><option>Annual<option>Perennial</select></label><button>Save</button></form>"#;
    let app = Notebook::start(&[("/", form)]);
    let add = |sort: &str| format!("When I add a {sort} plant called \"Fern\"");
    let project = app.project(RESET, &[&add("perennial"), &add("hardy")]);
    project.retake("record --name 1").exits(0);
    project.retake("record --name 2").exits(1).says("stands for \"hardy\"");
    assert_eq!(app.writes(), ["/ name=Fern&life=Perennial"; 2]);
}

#[test]
fn a_given_may_be_on_a_page_that_redirects_but_not_to_a_sign_in() {
    let door = r#"<h1>Sign in</h1><form><input aria-label="Password" type="password"><button>Sign in</button></form>"#;
    let app =
        Notebook::start(&[("/old", "-> /new"), ("/new", "<h1>Plants</h1>"), ("/shut", "-> /door"), ("/door", door)]);
    let scenarios = ["Given I am on \"/old\"", "Given the page \"/old?a=1\" is opened", "Given I am on \"/shut\""];
    assert_eq!(each(&app.project("", &scenarios).results("record", 1), "status"), ["passed", "passed", "failed"]);
}

#[test]
fn the_status_of_the_page_is_not_that_of_what_a_script_sent() {
    let app = Notebook::start(&[("/", r#"<button onclick="fetch('/gone')">Ask</button>"#)]);
    let project =
        app.project("", &["Then the response status is 200", "When I click \"Ask\"\nThen the response status is 200"]);
    assert_eq!(each(&project.results("record", 1), "status"), ["passed", "failed"]);
}

#[test]
fn links_with_an_empty_address_are_not_one_link() {
    let item = |name: &str| {
        format!(r#"<li>{name} <a href="" onclick="fetch('/{name}', {{ method: 'POST' }}); return false">Water</a>"#)
    };
    let app = Notebook::start(&[("/", &format!("<h1>Plants</h1><ul>{}{}</ul>", item("Fern"), item("Moss")))]);
    let project = app.project("", &["When I click \"Water\"", "When I water Moss"]);
    assert_eq!(each(&project.results("record", 1), "status"), ["failed", "passed"]);
    assert_eq!(app.writes(), ["/Moss"]);
}

#[test]
fn a_change_to_one_card_goes_to_the_field_that_the_step_names() {
    let card = |name: &str| format!(r#"<article><h2>{name}</h2><p>Shy</p><a href="/{name}">Edit</a></article>"#);
    let form = |name: &str| {
        format!(
            r#"<h1>Edit {name}</h1><form method="post">Title: <input name="t" value="{name}"><br>
            Description: <input name="d" value="Shy"><br><button>Save</button></form>"#
        )
    };
    let list = format!("<h1>Plants</h1>{}{}", card("Fern"), card("Moss"));
    let app = Notebook::start(&[("/", &list), ("/Fern", &form("Fern")), ("/Moss", &form("Moss"))]);
    app.project(RESET, &["When I change the description of \"Fern\" to \"Bold\""]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/Fern t=Fern&d=Bold"; 2]);
}

#[test]
fn a_goal_starts_at_the_address_that_it_gives() {
    let form =
        r#"<h1>New plant</h1><form method="post"><label>Name <input name="name"></label><button>Save</button></form>"#;
    let app = Notebook::start(&[("/", "<h1>Home</h1>"), ("/nursery", form)]);
    app.project(RESET, &["When I add a plant at /nursery called \"Fern\""]).retake("record").exits(0);
    assert_eq!(app.writes(), ["/nursery name=Fern"; 2]);
}
