use super::{Choice, Situation};
use crate::{
    decide::{Audit, Said},
    page::{Activity, CheckContext, Memory, Past, Snapshot, sketch::sketch},
    project::suite::StepKind,
};

const PAGE: &str = r#"
navigation
 link "Plots" -> /plots
 link "Log in" -> /login
main
 heading/h1 "Tools"
 table
  row
   columnheader "Tool"
   columnheader "Owner"
   columnheader "Stock"
  row
   cell: Rake
   cell: Ann
   cell: 2
   cell
    button "Lend"
  row
   cell: Spade
   cell: Bo
   cell: 5
   cell
    button "Lend"
 form
  textbox "Name"
  textbox "Notes" = "Oiled"
  checkbox "Sharp" [checked]
  checkbox "Heavy"
  button "Hide broken tools"
  button "Save" [submit]
"#;

fn with<T>(page: &Snapshot, step: &str, ask: impl FnOnce(&Situation) -> T) -> T {
    let (keyword, text) = step.split_once(' ').unwrap();
    let said = &Said::new(if keyword == "Then" { StepKind::Outcome } else { StepKind::Action }, text, None, None);
    let (memory, activity, base_url) = (&Memory::default(), &Activity::default(), &"http://app.test".parse().unwrap());
    let audit =
        Audit { said, earlier: &[], next: None, addresses: &[], people: &[], memory, history: &[], may_rename: false };
    let facts = CheckContext { page, memory, activity, base_url, app_state: None, past: Past::default() };
    ask(&Situation { audit, facts, performed: &[] })
}

fn likeliest(page: &Snapshot, step: &str) -> Option<Choice> {
    with(page, step, |situation| situation.choose()).filter(|choice| choice.chance > 0.5)
}

#[test]
fn a_control_is_found_by_its_name_and_its_row() {
    let page = sketch(PAGE);
    for (step, kind, name, around) in [
        ("When Save is pressed", "click", "Save", "Name"),
        (r#"When she hits "Lend" next to Spade"#, "click", "Lend", "Bo"),
        ("When type Hoe into Name", "fill", "Name", "Save"),
        ("When the Heavy box gets ticked", "check", "Heavy", "Save"),
    ] {
        let choice = likeliest(&page, step).expect(step);
        let at = choice.at.unwrap();
        assert!(choice.reply["do"][0].get(kind).is_some() && page.nodes[at].name == name, "{step}: {choice:?}");
        let holder = page.enclosing(at, |node| matches!(&*node.role, "row" | "form")).unwrap();
        assert!(page.pieces(holder).iter().any(|piece| piece == around), "{step}: {choice:?}");
    }
}

#[test]
fn no_move_ends_a_step_with_a_name_or_a_position_left_over() {
    let page = sketch(PAGE);
    for step in ["When I click Lend for Trowel", "When I click the fifth Lend button", r#"When I save "Hoe" as "Fork""#]
    {
        let ends = |one: &super::Move| one.reply["done"] == true && one.reply["do"][0].get("click").is_some();
        assert!(!with(&page, step, |situation| situation.ranked().iter().any(ends)), "{step}");
    }
}

#[test]
fn a_claim_holds_only_if_it_is_true() {
    let page = sketch(PAGE);
    let holds = |step: &str| likeliest(&page, step).and_then(|choice| choice.holds);
    for step in [r#"Then the Stock of "Spade" is 5"#, "Then Sharp is ticked", r#"Then "Hoe" is not shown"#] {
        assert_eq!(holds(step), Some(true), "{step}");
    }
    for step in [
        r#"Then the Stock of "Rake" is 5"#,
        "Then Heavy is ticked",
        "Then Sharp is ticked and so is Heavy",
        "Then the Sharp box has lost its tick",
        "Then I am still logged in",
        "Then the Notes field is empty",
        r#"Then "Spade" comes before "Rake""#,
        "Then the tool has been saved",
    ] {
        assert_ne!(holds(step), Some(true), "{step}");
    }
}

#[test]
fn whether_a_value_is_there_is_no_evidence_for_a_reading() {
    let step = r#"Then the Stock of "Spade" is 5"#;
    let readings = |source: &str| {
        let moves = with(&sketch(source), step, |situation| situation.ranked());
        moves.into_iter().map(|one| one.reply).next().unwrap()
    };
    assert_eq!(readings(PAGE), readings(&PAGE.replace("cell: 5", "cell: 7")));
}
