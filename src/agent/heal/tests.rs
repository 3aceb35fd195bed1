//! The rules of healing, on sketched pages.

use super::{
    account::{StateCheck, intent},
    clear::in_the_way,
    confirm::waiting,
    likeness::{original, winner},
    lost::Lost,
    reason::Reason,
    redo::departure,
    reword::successor,
    strictness::{heirs, succeeds, verdict},
};
use crate::{
    agent::{Context, View},
    page::{Action, Check, Finder, LocateError, Memory, sketch::sketch},
    plumbing::yaml,
    project::config::Config,
    recording::{RecordedStep, Recording},
};

fn actions(source: &str) -> Vec<Action> {
    yaml::from_str(source).unwrap()
}

/// What is taken for the control of an action, with no model.
fn heir(action: &str, page: &str) -> Option<String> {
    let action: Action = yaml::from_str(action).unwrap();
    let (page, context, memory) = (sketch(page), Context::default(), Memory::default());
    let (view, lost) = (View::new(&page, &context, &memory), Lost::new(&action, action.act.target().unwrap()));
    let area = lost.area(&view)?;
    let mut ranked = lost.candidates(&view, &area, &[&action]);
    ranked.iter_mut().for_each(|one| one.doubtful = lost.doubts(&view, &area, one));
    ranked.sort_by(|a, b| b.likeness.score().total_cmp(&a.likeness.score()));
    let at = match Finder::usable(&page, &memory).one(lost.target) {
        Err(LocateError::Several(matches)) => {
            ranked.retain(|one| matches.contains(&one.at));
            original(&view, &lost, &ranked)?
        }
        _ => winner(&view, &ranked).ok()?.at,
    };
    Some(view.target(at, area.scope.as_ref())?.to_string())
}

fn form(buttons: &[&str]) -> String {
    buttons.iter().fold("form\n  textbox \"Note\"".into(), |page, name| format!("{page}\n  button \"{name}\""))
}

#[test]
fn only_a_new_control_in_its_place_stands_for_a_lost_one() {
    let save = "click: button \"Save\"\nseen: after textbox \"Note\", before button \"Save and close\"";
    assert_eq!(heir(save, &form(&["Store it", "Save and close"])).unwrap(), r#"button "Store it""#);
    assert_eq!(heir(save, &form(&["Save and close", "Save as copy"])), None);
    assert_eq!(heir(save, &form(&["Discard", "Save and close"])), None);
    assert_eq!(heir(save, &form(&["Don't save", "Save and close"])), None);
    assert_eq!(heir(save, &form(&["Store", "Store", "Save and close"])), None);
}

#[test]
fn a_name_with_another_number_is_another_control() {
    let pay = "click: button \"Pay £20\"\nseen: after textbox \"Note\"";
    assert_eq!(heir(pay, &form(&["Pay £20 now"])).unwrap(), r#"button "Pay £{#} now""#);
    assert_eq!(heir(pay, &form(&["Pay £30"])), None);
}

#[test]
fn a_row_may_change_its_role_but_never_lends_its_control() {
    let remove = r#"click: button "Remove" in row "Tea""#;
    let list = |tea: &str| format!("list\n  listitem: Tea{tea}\n  listitem: Milk\n    button \"Remove\"");
    assert_eq!(heir(remove, &list("\n    link \"Delete\"")).unwrap(), r#"link "Delete" in listitem "Tea""#);
    assert_eq!(heir(remove, &list("")), None);
    assert_eq!(heir(remove, "list\n  listitem: Milk\n    button \"Remove\""), None);
}

#[test]
fn another_record_is_not_a_renamed_one() {
    let open = "click: link \"Green tea\"\nseen: before button \"Edit\"";
    assert_eq!(heir(open, "list\n  listitem\n    link \"Black tea\"\n    button \"Edit\""), None);
}

#[test]
fn a_field_of_another_meaning_does_not_take_the_value() {
    let fill = "fill: textbox \"Town\"\nwith: Leeds\nseen: after textbox \"Note\"";
    assert_eq!(
        heir(fill, "form\n  textbox \"Note\"\n  textbox \"Town or city\"").unwrap(),
        r#"textbox "Town or city""#
    );
    assert_eq!(heir(fill, "form\n  textbox \"Note\"\n  textbox \"Nickname\""), None);
}

#[test]
fn a_link_is_known_by_where_it_leads() {
    let open = "click: link \"Journal\"\nseen: to /log";
    assert_eq!(heir(open, "link \"Diary\" -> /log\nlink \"Journals\" -> /shop").unwrap(), r#"link "Diary""#);
    assert_eq!(heir(open, "link \"Diary\" -> /diary\nlink \"Help\" -> /help"), None);
    assert_eq!(heir(open, "list\n  listitem\n    link \"Diary\" -> /log"), None);
}

#[test]
fn a_doubled_name_heals_only_where_the_newcomer_is_something_else() {
    let go = "click: button \"Go\"\nseen: after textbox \"Note\", before button \"Gone since\"";
    let beside = |other: &str| heir(go, &format!("{other}\n  button \"Go\"\n{}", form(&["Go"])));
    assert_eq!(beside("navigation").unwrap(), r#"button "Go" in form"#);
    assert_eq!(beside("region"), None);
    assert_eq!(heir(go, &form(&["Go", "Go"])), None);
    let links = "region\n  link \"Rates\" -> /help\nmain\n  link \"Rates\" -> /rates";
    assert_eq!(heir("click: link \"Rates\"\nseen: to /rates", links).unwrap(), r#"link "Rates" in main"#);
}

#[test]
fn only_a_harmless_dialog_is_closed() {
    let go = actions("- click: button \"Go\"\n  seen: after textbox \"Note\"").remove(0);
    let lost = Lost::new(&go, go.act.target().unwrap());
    let closer = |dialog: &str| {
        let page = sketch(&format!("button \"Go\" [inert]\n{dialog}"));
        let found = in_the_way(&View::new(&page, &Context::default(), &Memory::default()), &lost);
        found.map(|(_, at)| page.label(at))
    };
    assert_eq!(closer("dialog: New here\n  button \"Tour\"\n  button \"Not now\"").unwrap(), r#"button "Not now""#);
    assert_eq!(closer("dialog\n  textbox \"Note\"\n  button \"Close\""), None);
    assert_eq!(closer("dialog: Something went wrong\n  button \"Close\""), None);
    assert_eq!(closer("dialog: New terms\n  button \"Accept\"\n  button \"Close account\""), None);
}

#[test]
fn a_write_may_move_but_not_become_another() {
    assert_eq!(intent("POST /notes/{#}/"), intent("PUT /api/v2/notes/{#}.json"));
    assert_ne!(intent("POST /notes/{#}"), intent("DELETE /notes/{#}"));
    assert_ne!(intent("POST /notes/{#}/pin"), intent("POST /notes/{#}/hide"));
}

#[test]
fn a_confirmation_needs_a_question_and_a_choice() {
    let answer = |page: &str| {
        let (page, context, memory) = (sketch(page), Context::default(), Memory::default());
        waiting(&View::new(&page, &context, &memory), "Send").map(|(_, at)| page.label(at))
    };
    assert_eq!(answer("dialog: Send it?\n  button \"Don't send\"\n  button \"Send\"").unwrap(), r#"button "Send""#);
    assert_eq!(answer("dialog: It could not be sent\n  button \"OK\""), None);
    assert_eq!(answer("paragraph: Sent\nbutton \"Continue\"\nbutton \"Print\""), None);
}

#[test]
fn a_redone_step_keeps_every_value_and_borrows_no_neighbour() {
    let old = "- fill: textbox \"Town\"\n  with: Leeds\n  seen: before textbox \"Note\"\n- click: button \"Save\"";
    let old = RecordedStep { actions: actions(old), ..RecordedStep::default() };
    let departs = |new: &str| departure(&old, &old.actions[0], &actions(new), &[], "I move to Leeds").is_some();
    assert!(!departs("- select: combobox \"City\"\n  options: [Leeds]\n- click: button \"Save\""));
    assert!(departs("- click: button \"Save\""));
    assert!(departs("- fill: textbox \"Note\"\n  with: Leeds\n- click: button \"Save\""));
}

fn check(source: &str) -> Check {
    yaml::from_str(source).unwrap()
}

#[test]
fn a_check_is_never_widened_and_keeps_what_the_step_states() {
    let old = check("{text: Sent 2 parcels, in: status}").expect;
    let follows = |new: &str, said: &str| succeeds(&old, &check(new).expect, said);
    assert!(follows("{text: 2 parcels posted, in: alert}", "both go out"));
    assert!(!follows("{text: 2 parcels posted}", "both go out"));
    assert!(!follows("{text: 3 parcels posted, in: status}", "both go out"));
    assert!(!follows("{text: 2 parcels posted, in: status}", "I see \"Sent 2 parcels\""));
    let rows = |only: bool| check(&format!("{{rows: [[Tea]], of: listitem, only: {only}}}")).expect;
    assert!(succeeds(&rows(false), &rows(true), "") && !succeeds(&rows(true), &rows(false), ""));
}

#[test]
fn a_check_that_finds_its_subject_changed_is_not_repaired() {
    let lists = "list .due\n  listitem: A\nnavigation\n  listitem: Home";
    let page = sketch(&format!("status: Sent 3 parcels\ncheckbox \"Insured\"\n{lists}"));
    let reason = |source: &str| verdict(&check(source).expect, &page, &Memory::default(), "");
    assert_eq!(reason("{text: Sent 2 parcels}"), Some(Reason::Stated));
    assert_eq!(reason("{state: checkbox \"Insured\", is: checked}"), Some(Reason::Bug));
    assert_eq!(reason("{no_text: Sent}"), Some(Reason::Absence));
    assert_eq!(reason("{count: listitem in list, is: 2}"), Some(Reason::Stated));
    assert_eq!(reason("{count: listitem, is: 1}"), None);
    assert_eq!(reason("{text: Posted 3 parcels}"), None);
}

#[test]
fn a_message_in_other_words_keeps_its_numbers_and_its_mood() {
    let context = Context {
        said: "Noor gets 2 parcels".into(),
        last_action: Some("I buy 2 parcels".into()),
        ..Context::default()
    };
    let heir = |page: &str| {
        let (page, memory) = (sketch(page), Memory::default());
        successor(&View::new(&page, &context, &memory), &check("{text: Sent 2 parcels}").expect).map(|it| it.expect)
    };
    assert_eq!(heir("status: 2 on their way"), Some(check("{text: 2 on their way}").expect));
    for other in [
        "status: 3 on their way",
        "status: 2 are not on their way",
        "status: Failed to post 2",
        "status: Sending 2",
        "status: You sell 2",
        "alert: 2 on their way",
        "paragraph: 2 on their way",
        "status: 2 on their way\nstatus: Stamps are dear",
    ] {
        assert_eq!(heir(other), None, "{other}");
    }
}

#[test]
fn a_check_keeps_its_comparison_and_what_it_remembers() {
    let follows = |old: &str, new: &str| succeeds(&check(old).expect, &check(new).expect, "");
    let (is, contains) = ("{value: textbox, is: Posted}", "{value: textbox, contains: Posted}");
    assert!(follows(contains, is) && follows(is, "{labelled: Stage, is: Posted}"));
    assert!(!follows(is, contains));
    assert!(!follows("{text: Posted}", "{labelled: Stage, is_not: Posted}"));
    assert!(!follows("{state: checkbox, is: checked}", "{state: switch, is: unchecked}"));
    assert!(!follows("{rows: [[Tea], [Milk]], of: listitem}", "{rows: [[Tea]], of: row}"));
    assert!(follows("{text: 'Sent to {town}'}", "{text: '{town} is next'}"));
    assert!(!follows("{text: 'Sent to {town}'}", "{text: Posted}"));
    assert!(follows("{text: 'Due {today:%F}'}", "{text: 'By {today:%D}'}"));
}

#[test]
fn one_new_check_does_not_stand_for_two_old_ones() {
    let old = [check("{text: Sent, in: status}"), check("{text: Insured, in: status}")];
    let new = [check("{text: Posted, in: status}"), check("{text: Covered}")];
    assert_eq!(heirs(old.iter(), &new, ""), [Some(&new[0]), None]);
}

#[test]
fn the_state_vouches_only_where_it_is_read_and_shows_the_scenario() {
    let state_check = |changes: &str, state: &str| {
        let old: Recording =
            yaml::from_str(&format!("{{format: 1, scenario: A, steps: [], state: {{changes: {changes}}}}}")).unwrap();
        let mut config = Config::for_url(".", "http://app.test".parse().unwrap());
        config.state = yaml::from_str(state).unwrap();
        StateCheck::of(&old, &config)
    };
    assert_eq!(state_check("{/sent: 2}", "{get: /state}"), StateCheck::Watching);
    assert_eq!(state_check("{/sent: 2}", "null"), StateCheck::Absent);
    assert_eq!(state_check("{}", "{get: /state}"), StateCheck::Blind);
    assert_eq!(state_check("{/sent: 2}", "{get: /state, ignore: [/sent]}"), StateCheck::Blind);
}
