//! True claims must hold without a model, and false ones must never hold, even if a judge would say yes.

use super::*;
use crate::page::{Activity, Facts, Memory, sketch::sketch};

const PAGE: &str = r#"
    navigation
      link "Basket (0)" -> /basket
      link "Wine" -> /wine
      link "Sign in" -> /in
    main
      heading/h1 "Teas"
      status: The tea “Assam” was added successfully.
      paragraph: Credit: £1,200
      paragraph: 2 orders left
      paragraph: Seats: 5 - free: 2 - taken: 3
      button "Clear finished (1)"
      button "Pay" [disabled]
      button "£20"
      textbox "Search" = "Oolong"
      checkbox "Gift" [checked]
      table
        row
          columnheader "Name"
          columnheader "Pack"
          columnheader "Stock"
          columnheader "Price"
        row
          cell: Assam
          cell: Loose
          cell: 40
          cell: 7.99
        row
          cell: Assam
          cell: Bagged
          cell: 4
          cell: 3.50
        row
          cell: Earl Grey
          cell: Bagged
          cell
            spinbutton = "7"
          cell: 4.00
"#;

/// `None` where it is left to a judge.
fn holds(text: &str, table: &[&[&str]]) -> Option<bool> {
    let (page, memory) = (sketch(PAGE), Memory::default());
    let context = Context { said: text.into(), ..Context::default() };
    let rows = table.iter().map(|row| row.iter().map(|cell| cell.to_string()).collect()).collect();
    let step = Step { kind: StepKind::Outcome, table: (!table.is_empty()).then_some(rows), ..Step::default() };
    let (view, base_url) = (View::new(&page, &context, &memory), "http://app.test".parse().unwrap());
    let facts = Facts {
        page: &page,
        memory: &memory,
        activity: &Activity::default(),
        base_url: &base_url,
        app_state: None,
        typed: &[],
    };
    let mut all = true;
    for part in Claim::split(&tokenize(text)) {
        let claim = Claim::parse(&part);
        all &= match (Case { view: &view, page: &page, claim: &claim, step: &step, passing: &[], address: &|_| None })
            .compile()
        {
            Draft::Checks(checks) => checks.iter().all(|check| facts.verify(check).is_ok()),
            Draft::Doubtful(_) => return None,
            Draft::Untrue(_) | Draft::Unclear(_) => false,
        };
    }
    Some(all)
}

#[test]
fn true_claims_hold() {
    let claims = [
        r#"I should see "Earl Grey""#,
        r#"a message tells me that "Assam" was added successfully"#,
        "I am told that the tea was added",
        r#"the "Credit" is "£1,200""#,
        "my credit is £1200",
        "the table has 3 teas in it",
        "there are at least two teas listed",
        "2 orders are left",
        r#"the loose "Assam" has a stock of 40"#,
        r#"the "Earl Grey" row shows "Bagged""#,
        r#"I see "Bagged" in the "Earl Grey" row"#,
        r#""Earl Grey" is listed and "Oolong" is not listed"#,
        r#""Assam" comes before "Earl Grey""#,
        r#"the last row shows "Earl Grey""#,
        r#"the "Pay" button is disabled"#,
        r#""Gift" is ticked"#,
        r#"the Search field contains "Oolong""#,
        r#"there is no "Admin" link"#,
        r#"the heading is "Teas""#,
        "I am on the teas page",
        "I am not signed in",
        "no error is shown",
        r#""Earl Grey" is not loose"#,
        r#""Earl Grey" is listed last"#,
        r#""Earl Grey" has a stock of 7"#,
        r#""Assam" appears twice"#,
        "the teas are sorted by name",
        r#"neither "Oolong" nor "Sencha" is listed"#,
        r#"none of the rows shows "Tinned""#,
        r#""Earl Grey" has a "Pack" of "Bagged""#,
        "a success message is shown",
    ];
    let failed: Vec<_> = claims.into_iter().filter(|claim| holds(claim, &[]) != Some(true)).collect();
    assert_eq!(failed, [""; 0]);
}

#[test]
fn false_claims_never_hold() {
    let claims = [
        r#"I should see "Oolong""#,
        r#"the "Credit" is "120""#,
        r#"the "Credit" is not "£1,200""#,
        "the table has 4 teas in it",
        "there are more than 3 teas listed",
        "1 order is left",
        r#"the bagged "Assam" has a stock of 40"#,
        r#""Earl Grey" has a stock of 4"#,
        "the bagged pack is priced at 7.99",
        r#"the "Earl Grey" row shows "Loose""#,
        r#""Earl Grey" is loose"#,
        r#""Earl Grey" is not bagged"#,
        r#""Earl Grey" is not discontinued"#,
        r#"I do not see "Loose" in the "Darjeeling" row"#,
        r#""Earl Grey" comes before "Assam""#,
        r#"the first row shows "Earl Grey""#,
        r#""Earl Grey" is the only tea listed"#,
        r#"the basket contains "Earl Grey""#,
        r#""Wine" is listed"#,
        r#"the "Pay" button is enabled"#,
        r#""Gift" is not ticked"#,
        "the Search field is empty",
        r#"there is no "Wine" link"#,
        r#"there is no "Wine" button"#,
        "the machine dispenses £20",
        "I am on the basket page",
        "I am signed in",
        "the list is empty",
        "there are no teas",
        "no tea called Earl Grey is listed",
        "an error is shown",
        r#""Earl Grey" is listed first"#,
        r#""Earl Grey" has a price of 7"#,
        r#""Earl Grey" is at the top of the list"#,
        r#""Earl Grey" appears twice"#,
        r#"every row shows "Bagged""#,
        r#"all the teas are "Assam""#,
        "the teas are sorted by price",
        r#"neither "Oolong" nor "Assam" is listed"#,
        r#"none of the rows shows "Loose""#,
        "my credit is more than £1,200",
        "the machine has 3 free seats",
        "the teas are Assam and Earl Grey",
    ];
    let passed: Vec<_> = claims.into_iter().filter(|claim| holds(claim, &[]) != Some(false)).collect();
    assert_eq!(passed, [""; 0]);
}

#[test]
fn a_data_table_is_read_by_column() {
    let rows: [&[&str]; 3] = [&["Name", "Stock"], &["Assam", "4"], &["Earl Grey", "7"]];
    assert_eq!(holds("the table includes:", &rows), Some(true));
    assert_eq!(holds("the table shows exactly:", &rows), Some(false));
    assert_eq!(holds("the table includes:", &[&["Name", "Stock"], &["Earl Grey", "4"]]), Some(false));
}

#[test]
fn a_check_stays_tied_to_the_row_that_the_claim_names() {
    let (page, memory, step) = (sketch(PAGE), Memory::default(), Step::default());
    for (text, row) in
        [(r#"the "Earl Grey" row shows a stock of 7"#, "Earl Grey"), ("the last row has a stock of 7", "last")]
    {
        let (context, claim) = (Context { said: text.into(), ..Context::default() }, Claim::parse(&tokenize(text)));
        let view = View::new(&page, &context, &memory);
        let draft =
            Case { view: &view, page: &page, claim: &claim, step: &step, passing: &[], address: &|_| None }.compile();
        let Draft::Checks(checks) = draft else { panic!("{text}: {draft:?}") };
        assert!(checks.iter().all(|check| check.to_string().contains(row)), "{text}: {checks:?}");
    }
}
