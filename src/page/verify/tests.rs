//! What each kind of check makes of a page, and the laws that hold for all of them.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;
use crate::page::sketch::sketch;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Is {
    True,
    /// Its negation holds.
    False,
    /// Neither it nor its negation holds: what it is about is missing, doubled or unreadable.
    Undecided,
}

fn check(source: &str) -> Check {
    serde_yaml::from_str(source).unwrap_or_else(|error| panic!("{source}: {error}"))
}

fn judge_after(past: Past, page: &Snapshot, check: &Check) -> Is {
    let memory = Memory { remembered: [("rows".into(), "2".into())].into(), ..Memory::default() };
    let (activity, base_url, state) = (Activity::default(), "http://app.test/".parse().unwrap(), json!({ "stock": 4 }));
    let context =
        CheckContext { page, memory: &memory, activity: &activity, base_url: &base_url, app_state: Some(&state), past };
    match context.verify(check) {
        Ok(()) => Is::True,
        Err(unmet) if unmet.differs => Is::False,
        Err(_) => Is::Undecided,
    }
}

fn judge(page: &Snapshot, source: &str) -> Is {
    judge_after(Past::default(), page, &check(source))
}

fn invoices() -> Snapshot {
    let source = r#"
        heading/h1 "Invoices"
        status: Reminder not sent
        paragraph: Balance: -£20
        paragraph [struck]: £35
        paragraph [hidden]: Archived
        textbox "Note" = "Call back"
        checkbox "Overdue only" [checked]
        combobox/select "Currency" = "Euro|Pound"
        button "Export" [disabled]
        table
          row
            columnheader "Number"
            columnheader "State"
            columnheader "Sum"
          row
            cell: INV-9
            cell: Paid
            cell: £5
            button "Open"
          row
            cell: INV-10
            cell: Unpaid
            cell: £40
            button "Open"
          row
            cell: INV-101
            cell: Paid
            cell: £300
            button "Open"
    "#;
    Snapshot {
        url: "http://app.test/invoices?page=1".into(),
        title: "Books".into(),
        status: Some(200),
        ..sketch(source)
    }
}

/// Each check, with its verdict on [`invoices`].
const CASES: &[(&str, Is)] = {
    use Is::*;
    &[
        ("text: invoices", True),
        ("text: Invoice", False),
        ("text: sent", False),
        ("text: £20", False),
        ("text: £35", False),
        ("text: Archived", False),
        ("text: Call back", False),
        ("text: '{nothing}'", Undecided),
        (r#"{text: Paid, in: row "INV-9"}"#, True),
        (r#"{text: Paid, in: row "INV-10"}"#, False),
        (r#"{text: Paid, in: row "INV-1"}"#, Undecided),
        (r#"{text: £5, in: row "Paid"}"#, Undecided),
        ("no_text: Archived", True),
        ("no_text: sent", False),
        ("{no_text: Paid, in: dialog}", Undecided),
        (r#"shows: button "Open" in row "INV-10""#, True),
        (r#"absent: button "Delete""#, True),
        (r#"absent: button "Export""#, False),
        (r#"absent: button "Delete" in row "INV-11""#, Undecided),
        (r#"absent: row where "Owner" is "Ann""#, Undecided),
        (r#"{value: textbox "Note", is: Call back}"#, True),
        (r#"{value: textbox "Note", is: Call}"#, False),
        (r#"{value: textbox "Note", contains: Call}"#, True),
        (r#"{value: textbox "Memo", is_not: Call}"#, Undecided),
        (r#"{labelled: Sum, is: '40', in: row "INV-10"}"#, True),
        (r#"{labelled: Sum, is: $40, in: row "INV-10"}"#, False),
        ("{labelled: Tax, is: '0'}", Undecided),
        ("{amount: Balance, below: '0'}", True),
        (r#"{amount: Sum, above: '40', in: row "INV-10"}"#, False),
        (r#"{amount: Sum, at_least: '40', in: row "INV-10"}"#, True),
        (r#"{amount: State, above: '0', in: row "INV-10"}"#, Undecided),
        (r#"{state: checkbox "Overdue only", is: checked}"#, True),
        (r#"{state: button "Export", is: enabled}"#, False),
        (r#"{state: button "Export", is: unchecked}"#, Undecided),
        (r#"{state: button "Open", is: enabled}"#, Undecided),
        (r#"{state: button "Open", is: enabled, all: true}"#, True),
        ("{count: row, is: 3}", True),
        ("{count: row, at_least: 4}", False),
        ("{count: row in dialog, is: 0}", Undecided),
        ("{rows: [[INV-10, Unpaid], [INV-9, Paid]], of: row}", True),
        ("{rows: [[INV-10, Paid]], of: row}", False),
        ("{rows: [[INV-9], [INV-9]], of: row}", False),
        ("{rows: [[INV-10], [INV-9]], of: row, ordered: true}", False),
        ("{rows: [[INV-9], [INV-10]], of: row, only: true}", False),
        ("{rows: [[Paid]], columns: [Number], of: row}", False),
        ("{each: Open, of: row}", True),
        ("{each: Paid, column: State, of: row}", False),
        ("{each: Paid, of: listitem}", Undecided),
        ("{sorted: Sum, of: row}", True),
        ("{sorted: Sum, of: row, descending: true}", False),
        ("{sorted: Date, of: row}", Undecided),
        (r#"{offers: Pound, in: combobox "Currency"}"#, True),
        (r#"{offers: Yen, in: combobox "Currency"}"#, False),
        ("order: [INV-9, INV-101]", True),
        ("order: [INV-101, INV-9]", False),
        ("order: [INV-9, INV-11]", Undecided),
        ("url: /invoices", True),
        ("url: /invoices?page=2", False),
        ("url: /", False),
        ("title: Books", True),
        ("status: 404", False),
        ("{header: etag, absent: true}", True),
        ("download: invoices.csv", False),
        ("clipboard: INV-9", False),
        ("{app_state: /stock, is: '4'}", True),
        ("{app_state: /stocks, is: '4'}", Undecided),
        ("{changed: rows, by: '1', from: {count: row}}", True),
        ("{changed: rows, by: down, from: {count: row}}", False),
        ("{same: '{rows}', as: '3'}", False),
    ]
};

#[test]
fn each_kind_of_check_is_true_false_or_undecided() {
    let page = invoices();
    let wrong: Vec<_> = CASES.iter().filter(|(source, verdict)| judge(&page, source) != *verdict).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_negation_holds_only_of_what_is_false() {
    let page = invoices();
    let negation_holds = |source| judge_after(Past::default(), &page, &check(source).negated()) == Is::True;
    // The negation of `each` says "none", which is true of an empty list.
    let cases = CASES.iter().filter(|(source, _)| !source.starts_with("{each"));
    let wrong: Vec<_> = cases.filter(|(source, verdict)| *verdict != Is::False && negation_holds(source)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn nothing_is_absent_from_the_wrong_page() {
    let sign_in = "textbox/text \"Name\"\ntextbox/password \"Password\"\nbutton \"Log in\"";
    let pages = [("", 200), ("heading \"Oops\"", 500), ("heading \"Something went wrong\"", 200), (sign_in, 200)];
    for (source, status) in pages {
        let page = Snapshot { status: Some(status), ..sketch(source) };
        for absence in ["no_text: Milk", "absent: button \"Delete\"", "{count: listitem, is: 0}"] {
            assert_eq!(judge(&page, absence), Is::Undecided, "{absence} on {source:?}");
        }
    }
    assert_eq!(judge(&invoices(), "{no_text: Milk, anchor: heading \"Invoices\"}"), Is::True);
    assert_eq!(judge(&invoices(), "{no_text: Milk, anchor: heading \"Orders\"}"), Is::Undecided);
}

#[test]
fn a_text_that_came_and_went_counts_unless_it_was_taken_back() {
    let cases: [(&[&str], &[&str], &str, Is); 6] = [
        (&["Saved"], &[], "text: Saved", Is::True),
        (&["Saved"], &[], "no_text: Saved", Is::False),
        (&["Saved", "Something went wrong"], &[], "text: Saved", Is::False),
        (&[], &["Saved"], "text: Saved", Is::False),
        (&["Milk"], &[], "text: Milk", Is::False),
        (&["Saved"], &[], "{no_text: Saved, gone: true}", Is::True),
    ];
    let lines = |all: &[&str]| all.iter().map(ToString::to_string).collect();
    for (flashes, withdrawn, source, verdict) in cases {
        let page = Snapshot { flashes: lines(flashes), withdrawn: lines(withdrawn), ..sketch("heading \"List\"") };
        let past = Past { typed: &["Milk".into()], ..Past::default() };
        assert_eq!(judge_after(past, &page, &check(source)), verdict, "{source} after {flashes:?}");
    }
}

/// A table of parcels, each with its weight. Numbers such as 1, 11 and 111 hold one another as text.
fn parcels(rows: &[(u16, i16)]) -> Snapshot {
    let row = |(number, weight): &(u16, i16)| format!("  row\n    cell: P-{number}\n    cell: {weight}\n");
    let head = "heading \"Post\"\ntable\n  row\n    columnheader \"Parcel\"\n    columnheader \"Weight\"\n";
    sketch(&format!("{head}{}", rows.iter().map(row).collect::<String>()))
}

fn some_parcels() -> impl Strategy<Value = Vec<(u16, i16)>> {
    let numbers = prop::sample::subsequence(vec![1, 2, 10, 11, 12, 21, 101, 111], 2..7).prop_shuffle();
    (numbers, prop::collection::vec(-12..13_i16, 7))
        .prop_map(|(numbers, weights)| numbers.into_iter().zip(weights).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_record_is_shown_or_absent_as_the_data_has_it(rows in some_parcels(), number in 0..23_u16) {
        let (page, is_there) = (parcels(&rows), rows.iter().any(|row| row.0 == number));
        for (positive, absence) in [("text: P-N", "no_text: P-N"), ("shows: row \"P-N\"", "absent: row \"P-N\"")] {
            let holds = |source: &str| judge(&page, &source.replace('N', &number.to_string())) == Is::True;
            prop_assert_eq!((holds(positive), holds(absence)), (is_there, !is_there), "{}", positive);
        }
    }

    #[test]
    fn a_value_is_read_from_its_own_row(rows in some_parcels(), claimed in -12..13_i16) {
        let page = parcels(&rows);
        for &(number, weight) in &rows {
            let holds = |test: &str| judge(&page, &format!("{{{test}: '{claimed}', in: row \"P-{number}\"}}")) == Is::True;
            prop_assert_eq!(holds("labelled: Weight, is"), weight == claimed);
            prop_assert_eq!(holds("not: true, labelled: Weight, is"), weight != claimed);
            prop_assert_eq!(holds("amount: Weight, above"), weight > claimed);
            prop_assert_eq!(holds("amount: Weight, at_most"), weight <= claimed);
        }
    }

    #[test]
    fn counts_and_orders_agree_with_the_data(rows in some_parcels(), count in 0..8_usize) {
        let page = parcels(&rows);
        let holds = |source: &str| judge(&page, source) == Is::True;
        prop_assert_eq!(holds(&format!("{{count: row, is: {count}}}")), rows.len() == count);
        prop_assert_eq!(holds(&format!("{{count: row, at_most: {count}}}")), rows.len() <= count);
        prop_assert_eq!(holds("{sorted: Weight, of: row}"), rows.is_sorted_by_key(|row| row.1));
    }

    #[test]
    fn a_whole_table_matches_only_itself(shown in some_parcels(), changed in 0..7_usize) {
        let is_shown = |rows: &[(u16, i16)]| {
            let cells: Vec<_> = rows.iter().map(|(number, weight)| [format!("P-{number}"), weight.to_string()]).collect();
            let source = json!({ "rows": cells, "of": "row", "only": true, "ordered": true });
            judge(&parcels(&shown), &source.to_string()) == Is::True
        };
        let at = changed % shown.len();
        let (mut heavier, mut fewer, mut moved) = (shown.clone(), shown.clone(), shown.clone());
        heavier[at].1 += 1;
        fewer.remove(at);
        moved.swap(at, (at + 1) % shown.len());
        prop_assert_eq!([&shown, &heavier, &fewer, &moved].map(|rows| is_shown(rows)), [true, false, false, false]);
    }
}
