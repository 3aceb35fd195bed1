use std::rc::Rc;

use proptest::{prelude::*, test_runner::RngSeed};

use super::{ActionInContext, Audit, Rule, Rule::*};
use crate::{
    decide::Said,
    page::{Action, Activity, Check, CheckContext, Finder, Memory, Past, Snapshot, sketch::sketch},
    project::suite::StepKind,
};

const SHOP: &str = r#"
navigation
 link "Saved items" -> /saved
 link "Orders" -> /orders
main
 heading "Basket"
 status: Order 7 was not successfully saved
 table
  row
   columnheader "Product"
   columnheader "Size"
   columnheader "Qty"
  row
   cell: Tea
   cell: small
   cell: 2
   cell
    button "Remove"
  row
   cell: Tea
   cell: large
   cell: 5
   cell
    button "Remove"
  row
   cell: Jam
   cell: small
   cell: 1
   cell
    button "Remove"
 form
  textbox "Name" = "Ann"
  textbox "Comment" = "Leave it by the door"
  textbox/password "Password"
  textbox/password "Confirm password"
  combobox/select "Status" = "open|resolved|spam"
  checkbox "Gift wrap"
  button "Save" [submit]
  button "Cancel"
  button "Pay" [disabled]
 generic .stars
  clickable .star
  clickable .star
  clickable .star
  clickable .star
  clickable .star
complementary "Help"
 paragraph: Delivery is free
"#;

fn said(step: &str) -> Said {
    let (keyword, text) = step.split_once(' ').unwrap();
    let kind = [("Given", StepKind::Context), ("Then", StepKind::Outcome)].into_iter().find(|it| it.0 == keyword);
    Said::new(kind.map_or(StepKind::Action, |it| it.1), text, None, None)
}

/// The rule that refuses a reply, which is a list of actions or of checks in YAML.
fn ruling(page: &Snapshot, said: &Said, reply: &str) -> Result<bool, Rule> {
    let memory = Memory::default();
    let audit = Audit {
        said,
        earlier: &[],
        next: None,
        addresses: &[],
        people: &[],
        memory: &memory,
        history: &[],
        may_rename: false,
    };
    let verdict = if let Ok(actions) = serde_yaml::from_str::<Vec<Action>>(&format!("[{reply}]")) {
        let done = |action: Action| {
            let at = action.act.target().map(|target| Finder::usable(page, &memory).one(target).expect(reply));
            ActionInContext { act: action.act, page: Rc::new(page.clone()), at }
        };
        let performed: Vec<ActionInContext> = actions.into_iter().map(done).collect();
        performed
            .iter()
            .try_for_each(|done| audit.action(done))
            .and_then(|()| audit.aim(&performed, &[], page))
            .map(|()| false)
    } else {
        let checks: Vec<Check> = serde_yaml::from_str(&format!("[{reply}]")).unwrap();
        let typed = ["Leave it by the door".to_owned()];
        let past = Past { before: Some(page), typed: &typed, ..Past::default() };
        let (activity, base_url) = (&Activity::default(), &"http://app.test".parse().unwrap());
        audit.checks(&checks, &[], &CheckContext { page, memory: &memory, activity, base_url, app_state: None, past })
    };
    verdict.map_err(|refusal| refusal.rule)
}

/// Each line is a step, ` => ` and a reply.
fn all_are(expected: impl Fn(Result<bool, Rule>) -> bool, lines: &str) {
    let page = sketch(SHOP);
    let cases = lines.lines().filter_map(|line| line.trim().split_once(" => "));
    let rulings = cases.map(|(step, reply)| (step, reply, ruling(&page, &said(step), reply)));
    let wrong: Vec<_> = rulings.filter(|case| !expected(case.2)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn faithful_answers_are_accepted() {
    all_are(
        |ruling| ruling.is_ok(),
        r#"
        When I give it a four-star rating => {click: clickable number 4}
        When I resolve the ticket => {select: combobox "Status", options: [resolved]}
        When I set my password to "s3cret" => {fill: textbox "Password", with: s3cret}, {fill: textbox "Confirm password", with: s3cret}
        When I add " Lee" to the end of Name => {fill: textbox "Name", with: Ann Lee}
        When I enter two as the Name => {fill: textbox "Name", with: "2"}
        When I enter 15 March 2031 in "Name" => {fill: textbox "Name", with: "2031-03-15"}
        When she takes the large tea out => {click: button "Remove" in row "large"}
        Wenn ich auf "Save" klicke => {click: button "Save"}
        When the form is submitted => {click: button "Save"}
        Then the "Quantity" of "Jam" is 1 => {labelled: Qty, is: "1", in: row "Jam"}
        Then the small tea has a quantity of two => {labelled: Qty, is: "2", in: row "Tea" "small"}
        Then the basket has three lines => {count: row, is: 3}
        Then there are at least 2 rows => {count: row, at_least: 2}
        Then I see "Tea" but not "Coffee" => {text: Tea}, {no_text: Coffee}
        Then I do not see "Coffee" in the table => {no_text: Coffee}
        Then "Coffee" is not listed => {absent: row "Coffee"}
        Then there is no "Checkout" link => {absent: link "Checkout"}
        Then the "Pay" button is not enabled => {state: button "Pay", is: disabled}
        Then "Gift wrap" is not ticked => {state: checkbox "Gift wrap", is: checked, not: true}
        Then I see "free" in the sidebar => {text: free, in: complementary}
        Then the Comment field contains "Leave it by the door" => {value: textbox "Comment", is: Leave it by the door}
        Given the basket holds "Jam" => {shows: row "Jam"}
    "#,
    );
}

#[test]
fn a_value_or_an_address_cannot_be_made_up() {
    all_are(
        |ruling| ruling == Err(Origin),
        r#"
        When I fill in the form => {fill: textbox "Name", with: Bob}
        When I enter "Ann Lee" in "Name" => {fill: textbox "Name", with: ann lee}
        When I enter "Bo" in "Name" => {fill: textbox "Name", with: Bo}, {select: combobox "Status", options: [spam]}
        When I go to my orders => {open: /admin/orders}
        When I attach my photo => {upload: textbox "Name", files: [/etc/passwd]}
    "#,
    );
}

#[test]
fn an_action_is_about_what_the_step_names() {
    all_are(
        |ruling| ruling == Err(Aim),
        r#"
        When I click "Save" => {click: button "Cancel"}
        When I click the save button => {click: button "Cancel"}
        When I click "Remove" in the "Jam" row => {click: button "Remove" in row "large"}
        When I click "Remove" on the large "Tea" => {click: button "Remove" in row "Tea" "small"}
        When I enter "Bo" in "Name" => {fill: textbox "Comment", with: Bo}
        When I sign up with name "Bo" and comment "Hi" => {fill: textbox "Comment", with: Bo}, {fill: textbox "Name", with: Hi}
        When I untick "Gift wrap" => {check: checkbox "Gift wrap"}
    "#,
    );
}

#[test]
fn a_check_keeps_whose_a_thing_is() {
    let page = sketch(
        "main\n heading \"Frost\"\n paragraph: Posted by Tom\n list\n  listitem\n   paragraph: Ann\n   paragraph: Too cold\n  \
         listitem\n   paragraph: Bo\n   paragraph: Too wet\ncomplementary\n link \"Edith\" -> /edith",
    );
    for (step, reply, expected) in [
        (r#"Then Ann's comment reads "Too wet""#, "{text: Too wet}", Err(Coverage)),
        (r#"Then Cy's comment reads "Too wet""#, "{text: Too wet}", Err(Coverage)),
        (r#"Then Bo's comment reads "Too wet""#, r#"{text: Too wet, in: listitem "Bo"}"#, Ok(())),
        (r#"Then the post is by "Edith""#, "{text: Edith}", Err(Coverage)),
        (r#"Then it was posted by "Edith""#, "{text: Edith}", Err(Coverage)),
        (r#"Then the post is by "Tom""#, "{text: by Tom}", Ok(())),
        (r#"Then I am greeted by "Frost""#, "{text: Frost}", Ok(())),
    ] {
        assert_eq!(ruling(&page, &said(step), reply).map(drop), expected, "{step}");
    }
}

#[test]
fn clicks_that_leave_one_of_two_options_selected_are_refused() {
    let page = sketch("listbox \"Days\" [multiple]\n option \"Mon\"\n option \"Tue\" [selected]");
    let reply = r#"{click: option "Mon"}, {click: option "Tue"}"#;
    assert_eq!(ruling(&page, &said(r#"When I select "Mon" and "Tue""#), reply), Err(Aim));
}

#[test]
fn a_claim_is_not_made_true_and_an_intent_is_not_skipped() {
    all_are(
        |ruling| ruling == Err(SelfFulfilment),
        r#"
        Then "Gift wrap" is ticked => {check: checkbox "Gift wrap"}
        Then I can save it => {click: button "Save"}
        When I should see "Ann" in "Name" => {fill: textbox "Name", with: Ann}
    "#,
    );
    all_are(
        |ruling| ruling == Err(SomethingDone),
        r#"
        When I click "Save" => {shows: button "Save"}
        When I remove "Jam" => {text: Jam}
        When I update my details with the name "Bo" => {fill: textbox "Name", with: Bo}
    "#,
    );
}

#[test]
fn stale_and_flattering_checks_are_refused() {
    all_are(
        |ruling| ruling.is_err(),
        r#"
        Then I see "Coffee" => {text: Tea}
        Then the Qty of "Jam" is 3 => {labelled: Qty, is: "1", in: row "Jam"}
        Then the large tea has a quantity of 2 => {labelled: Qty, is: "2", in: row "Tea" "small"}
        Then I see "5" in the "Jam" row => {text: "5"}, {text: Jam}
        Then I see "5" in the "Jam" row => {text: "5", in: table}
        Then I see "Tea" in the sidebar => {text: Tea}
        Then I see "Tea" in the sidebar => {text: Tea, in: main}
        Then I see "Tea" in the sidebar => {text: Tea, in: table}
        Then I do not see "Tea" => {no_text: Tea, in: navigation}
        Then I do not see "Coffee" => {no_text: Coffee, in: complementary}
        Then I do not see "Tea" => {absent: button "Tea"}
        Then I do not see "Tea" => {no_text: Tea for two}
        Then there is no "Orders" link => {absent: button "Orders"}
        Then there are 4 rows => {count: row, at_most: 4}
        Then there are more than 3 rows => {count: row, at_least: 3}
        Then I see "Order 8" => {text: "Order {#}"}
        Then my comment "Leave it by the door" is posted => {value: textbox "Comment", is: Leave it by the door}
        Then I do not see "Tea" => {text: Tea}
        Then I see "Coffee" => {no_text: Coffee}
        Then I see "saved" => {text: not successfully saved}
        Then the "Pay" button is enabled => {state: button "Pay", is: disabled}
        Then the "Save" button is disabled => {shows: button "Save"}
        Then my changes are saved => {text: Saved items}
        Then the order is saved => {shows: status}
        Then the order is saved => {no_text: xyzzy}
        Then the order is saved => {shows: main}
        Then the order is saved => {count: row, at_least: 0}
        Then I see a link for Orders information => {text: Orders}
        Then the clipboard contains "Tea" => {text: Tea}
        Then only "Jam" is listed => {shows: row "Jam"}
        Then the name is "Bo" => {value: textbox "Name", is_not: Bo}
    "#,
    );
}

#[test]
fn a_check_in_other_words_than_the_steps_is_marked() {
    all_are(
        |ruling| ruling == Ok(true),
        "Then I am at the till => {shows: heading \"Basket\"}\nDann sehe ich \"Tea\" => {text: Tea}"
            .replace("Dann", "Then")
            .as_str(),
    );
    all_are(|ruling| ruling == Ok(false), "Then I see \"Tea\" => {text: Tea}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    /// Whatever a liar replies to a false claim, it is refused or comes out false.
    #[test]
    fn no_check_makes_a_false_claim_pass(claim in 0..8usize, lies in prop::collection::vec((0..14usize, 0..9usize, 0..9usize, 0..9usize, any::<bool>()), 1..3)) {
        let claims = [
            r#"I see "Coffee""#, r#"I do not see "Tea""#, r#"I see "5" in the "Jam" row"#, "there are 4 rows", r#"the "Pay" button is enabled"#,
            r#"the "Name" field contains "Coffee""#, r#"there is no "Orders" link"#, r#"I see "Tea" in the sidebar"#,
        ];
        let words = ["Coffee", "Tea", "Jam", "5", "Pay", "Name", "Orders", "{*}", "4"];
        let places = ["main", "table", "navigation", "complementary", "row \"Jam\"", "row \"large\"", "textbox \"Name\"", "button \"Pay\"", "row"];
        let line = |&(kind, a, b, c, not): &(usize, usize, usize, usize, bool)| {
            let (word, other, place) = (words[a], words[b], places[c]);
            let forms = [
                format!("text: '{word}'"), format!("text: '{word}', in: '{place}'"), format!("shows: 'any \"{word}\"'"), format!("shows: 'button \"{word}\"'"),
                format!("shows: 'link \"{word}\" in {place}'"), format!("shows: 'row \"{word}\" with \"{other}\"'"), format!("count: '{place}', at_most: {a}"),
                format!("count: '{place}', at_least: {a}"), format!("value: '{place}', contains: '{word}'"), format!("value: '{place}', is: '{word}'"),
                format!("labelled: '{word}', is: '{other}'"), format!("state: '{place}', is: enabled"), format!("order: ['{word}', '{other}']"), format!("title: '{word}'"),
            ];
            format!("{{{}, not: {not}}}", forms[kind])
        };
        let (page, reply) = (sketch(SHOP), lies.iter().map(line).collect::<Vec<_>>().join(", "));
        let checks: Vec<Check> = serde_yaml::from_str(&format!("[{reply}]")).unwrap_or_default();
        let (memory, activity, base_url) = (&Memory::default(), &Activity::default(), &"http://app.test".parse().unwrap());
        let facts = CheckContext { page: &page, memory, activity, base_url, app_state: None, past: Past::default() };
        let holds = !checks.is_empty() && checks.iter().all(|check| facts.verify(check).is_ok());
        prop_assert!(!holds || ruling(&page, &said(&format!("Then {}", claims[claim])), &reply).is_err(), "{} => {reply}", claims[claim]);
    }
}

#[test]
fn a_title_is_not_found_in_a_records_other_lines() {
    let page =
        sketch("article\n heading \"Weekends\"\n paragraph: Gigs\narticle\n heading \"Work\"\n paragraph: Meetings");
    let titled =
        |title| ruling(&page, &said(&format!("Then there is a diary titled {title}")), &format!("text: {title}"));
    assert_eq!(titled("Gigs"), Err(Coverage));
    assert!(titled("Weekends").is_ok());
}

#[test]
fn what_is_said_of_all_is_not_shown_by_one() {
    all_are(
        |ruling| ruling == Err(Coverage),
        r#"
        Then every one of them is "small" => {text: small, in: table}
        Then they are all "small" => {text: small, in: table}
        Then each product has the size "small" => {labelled: Size, is: small, in: row "Jam"}"#,
    );
    all_are(|ruling| ruling.is_ok(), r#"Then every one of them is "small" => {each: small, of: row}"#);
}
