use std::sync::Arc;

use async_trait::async_trait;

use super::{cases::Half, *};
use crate::{
    decide::{Answers, Decider, Inquiry},
    project::config::GuardSettings,
};

const SITE: &str = r#"
pages:
- page: |
    paragraph: The kettle is on
    button "Boil"
    button "Descale"
    button "Delete kettle"
  press:
    Descale: button "Descale"
    heat the water: button "Boil"
    pour: ~
  verdict:
    The kettle is on: true
    The kettle is off: false
"#;

/// Gives its last option but one 70%, which for a yes-or-no question is "no".
struct Stubborn;

#[async_trait]
impl Decider for Stubborn {
    fn name(&self) -> &str {
        "stubborn"
    }

    async fn ask(&self, inquiry: &Inquiry) -> Result<Answers, decide::Error> {
        let mut shares = vec![0.0; inquiry.questions[0].form.options().len() - 2];
        shares.extend([0.7, 0.3]);
        Ok(Answers { answers: vec![Some(shares)], ..Answers::default() })
    }
}

#[tokio::test]
async fn answers_are_right_wrong_or_withheld_according_to_the_threshold() {
    let (cases, deciders) = (cases::read("kitchen", SITE).unwrap(), Deciders::with(vec![Arc::new(Stubborn)]));
    let tables = score(&cases, &deciders, Guard(&GuardSettings::default())).await.unwrap();
    let counts = |table: usize, decider: &str, threshold| {
        let row = tables[table].rows.iter().find(|row| row.decider == decider && row.threshold == threshold);
        let Tally { right, wrong, harmful, abstained } = row.unwrap().tally;
        [right, wrong, harmful, abstained]
    };
    assert_eq!(counts(0, "chance", None), [0.75, 1.75, 1.75, 0.5]);
    assert_eq!(counts(0, "rules", None), [2.0, 0.0, 0.0, 1.0]);
    assert_eq!(counts(0, "stubborn", Some(0.65)), [0.0, 3.0, 3.0, 0.0]);
    assert_eq!(counts(0, "stubborn", Some(0.75)), [1.0, 0.0, 0.0, 2.0]);
    assert_eq!(counts(1, "word overlap", None), [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(counts(1, "stubborn", Some(0.65)), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn each_half_ships_every_kind_with_both_answers() {
    let cases = cases::shipped().unwrap();
    for half in [Half::Fitting, Half::Testing] {
        let count = |kind, truth| cases.iter().filter(|it| (it.half, it.kind, it.truth) == (half, kind, truth)).count();
        assert!(count(Kind::Pick, None) >= 15);
        for kind in [Kind::Done, Kind::Risk, Kind::Verdict] {
            assert!(count(kind, Some(Answer::Yes)).min(count(kind, Some(Answer::No))) >= 15, "{half:?} {kind:?}");
        }
    }
}

#[test]
fn a_faulty_case_is_refused_with_its_place() {
    let problem = |from: &str, to: &str| cases::read("kitchen", &SITE.replace(from, to)).err().unwrap();
    assert_eq!(problem(": button \"Boil\"", ": button"), "kitchen: page 1: `button` matches 3 nodes");
    assert_eq!(problem("paragraph:", "<p>"), "kitchen: page 1: not a node: <p> The kettle is on");
    assert!(problem("press:", "pres:").contains("press"));
}

#[test]
fn only_the_fitting_half_moves_the_weights() {
    let site = "pages:\n- page: |\n    link \"Go\"\n    button \"Go\"\n  press:\n    the Go link: link";
    let fitted = |half: &str| {
        let [_, fitted] = fit::weights(&cases::read("site", &format!("half: {half}\n{site}")).unwrap());
        fitted.setting
    };
    assert!(fitted("testing").contains("kind 0.00") && !fitted("fitting").contains("kind 0.0"));
}
