use serde_json::json;

use super::*;

const VOUCHER: &str = r#"I enter the voucher "SPRING""#;
const SLEEPER: &str = r#"I choose "Sleeper""#;

/// The rows for requests with neither step, with the voucher, with the sleeper, and with both.
fn table([neither, voucher, sleeper, both]: &[Value; 4], again: &Value) -> Vec<Difference> {
    let control = |step: &str, data, other: &str, with_step| Control {
        trial: 2,
        step: step.into(),
        data,
        again: None,
        right_amounts: vec![if step == SLEEPER { 4500 } else { 7000 }],
        others: vec![Other { step: other.into(), gave: String::new(), without: Some((with_step, neither)) }],
    };
    let controls = vec![control(VOUCHER, sleeper, SLEEPER, voucher), control(SLEEPER, voucher, VOUCHER, sleeper)];
    differences(&Requests { failing: both, failing_again: Some(again), wrong_amounts: vec![7000], controls })
}

/// What qualifies, when the field `x` takes these four values. `"-"` leaves it out.
fn blamed(values: Value) -> Vec<String> {
    let requests = [0, 1, 2, 3].map(|at| if values[at] == "-" { json!({}) } else { json!({"x": values[at]}) });
    let rows = table(&requests, &requests[3]).into_iter().filter(|row| row.qualifies);
    rows.map(|row| format!("{} {}", row.field, row.kind.word())).collect()
}

#[test]
fn a_value_that_one_step_sets_and_another_destroys_qualifies() {
    for (values, expected) in [
        (json!(["-", "SPRING", "-", "-"]), "/x absent"),
        (json!(["-", "SPRING", "-", null]), "/x null"),
        (json!(["-", "SPRING", null, null]), "/x null"),
        (json!(["", "SPRING", "", ""]), "/x changed"),
        (json!(["-", "SPRING", "-", "SPR"]), "/x changed"),
        (json!(["-", "SPRING", "-", ["SPRING"]]), "/x incompatible"),
        (json!([false, true, false, false]), "/x changed"),
        (json!(["-", 17, "-", "-"]), "/x absent"),
        (json!([null, {"id": 17}, null, null]), "/x null"),
        (json!([{}, {"id": 17}, {}, {}]), "/x/id absent"),
        (json!([[], ["v17"], ["bed"], ["bed"]]), "/x/0 changed"),
        (json!([5000, 4500, 7000, 7000]), "/x changed"),
    ] {
        assert_eq!(blamed(values.clone()), [expected], "{values}");
    }
}

#[test]
fn a_field_that_only_follows_the_steps_does_not() {
    for values in [
        json!(["-", "SPRING", "-", "SPRING"]),
        json!(["seat", "seat", "sleeper", "sleeper"]),
        json!([1, 1, 2, 2]),
        json!(["-", "-", "on", "on"]),
        json!(["12A", "12A", "-", "-"]),
        json!([1, 2, 2, 3]),
        json!([0, 500, 0, 700]),
        json!(["-", "q2", "-", "q3"]),
        json!([5000, 4500, 7000, 6300]),
        json!([[], [{"code": "SPRING"}], [{"bed": 1}], [{"bed": 1}, {"code": "SPRING"}]]),
        json!(["-", "v17", "bed", ["v17", "bed"]]),
    ] {
        assert_eq!(blamed(values.clone()), [""; 0], "{values}");
    }
}

#[test]
fn every_field_stays_in_the_table_with_its_reason() {
    let request = |token: &str, class: &str| json!({"to": "Oslo", "token": token, "class": class});
    let requests = [request("", "seat"), request("b", "seat"), request("", "sleeper"), request("", "sleeper")];
    let rows = table(&requests, &request("e", "sleeper"));
    let rows: Vec<_> =
        rows.iter().map(|row| (row.field.as_str(), row.qualifies, row.reason.split(':').next().unwrap())).collect();
    assert_eq!(
        rows,
        [
            ("/token", false, "varies between identical runs"),
            ("/class", false, "reflects the step left out"),
            ("/to", false, "the same in every passing control"),
        ]
    );
}

#[test]
fn a_step_that_cannot_be_left_out_must_have_given_the_very_value() {
    let qualifies = |step: &str, gave: &str, failing: Value, passing: Value| {
        let others = vec![Other { step: step.into(), gave: gave.into(), without: None }];
        let control =
            Control { trial: 2, step: SLEEPER.into(), data: &passing, again: None, right_amounts: Vec::new(), others };
        let requests =
            Requests { failing: &failing, failing_again: None, wrong_amounts: Vec::new(), controls: vec![control] };
        differences(&requests).iter().any(|row| row.qualifies)
    };
    assert!(qualifies(VOUCHER, "\"SPRING\"", json!({}), json!({"code": "SPRING"})));
    assert!(!qualifies(r#"I open "/trips/standard""#, "", json!({"fare": "night"}), json!({"fare": "standard"})));
    assert!(!qualifies("I book 1 seat", "\"1\"", json!({"seats": 1, "fare": 2}), json!({"seats": 1, "fare": 1})));
}
