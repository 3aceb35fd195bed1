use super::*;
use crate::recording::tests::{Project, scenario};

/// Forty scenarios hit one rename in different rows, and one more hits a second as well.
fn broken_suite() -> Project {
    let project = Project::new();
    for n in 0..40 {
        let lending = scenario("loans", &format!("Lending {n}"), &[&format!("When Lend in Tool {n}")]);
        project.heal(&lending, &[("Lend", "Lend out")]);
    }
    project.heal(&scenario("loans", "Two", &["When Lend", "And Print"]), &[("Lend", "Lend out"), ("Print", "Copy")]);
    project
}

fn answer(groups: &[group::Group], answers: &[&str]) -> (String, [usize; 3]) {
    let (mut out, mut answers) = (Vec::new(), answers.iter());
    let verdicts = ask(groups, &mut out, Some(&mut || answers.next().map(|&answer| answer.into()))).unwrap();
    let counts = [verdicts.accepted.len(), verdicts.rejected.len(), verdicts.skipped.len()];
    (console::strip_ansi_codes(&String::from_utf8(out).unwrap()).into(), counts)
}

#[test]
fn one_rename_is_shown_and_decided_once() {
    let project = broken_suite();
    let groups = groups(&project.store);
    assert_eq!(
        groups.iter().map(|group| (group.paths.len(), group.changes.len())).collect::<Vec<_>>(),
        [(40, 1), (1, 2)]
    );

    let (shown, counts) = answer(&groups, &["a", "what?", "S"]);
    assert!(shown.contains("Change 1 of 2, in 41 scenarios"), "{shown}");
    assert_eq!((shown.matches("+ click button \"Lend out\"").count(), counts), (1, [40, 0, 1]));
    assert_eq!(answer(&groups, &["accept", "reject"]).1, [40, 1, 0]);
    assert_eq!(answer(&groups, &["r", "a"]).1, [0, 41, 0]);
    assert_eq!(answer(&groups, &["s", "a"]).1, [0, 0, 41]);
    assert_eq!(answer(&groups, &["q", "a"]).1, [0, 0, 41]);
    assert_eq!(answer(&groups, &[]).1, [0, 0, 41]);
    assert_eq!(markdown(&groups, None).lines().filter(|line| line.starts_with("| ")).count(), 4);

    assert!(approve(&project.store, &groups[0].paths).iter().all(Result::is_ok));
    assert!(reject(&project.store, &groups[1].paths).iter().all(Result::is_ok));
    assert_eq!(markdown(&super::groups(&project.store), None), "No heal proposals are waiting.\n");
}

#[test]
fn a_refused_proposal_is_explained_and_cannot_be_accepted() {
    let project = Project::new();
    let path = project.heal(&scenario("a", "A", &["When Lend"]), &[("Lend", "Loan")]);
    project.edit(&path, "click: button \"Loan\"", "click: button \"Wipe\"");
    let groups = groups(&project.store);
    let (shown, counts) = answer(&groups, &["a", "r"]);
    assert!(shown.contains("do not account") && markdown(&groups, None).contains("do not account"), "{shown}");
    assert_eq!(counts, [0, 1, 0]);
}

#[test]
fn page_text_stays_text() {
    let project = Project::new();
    project.heal(&scenario("a", "`<b>@all</b>\n# Hi", &["When Lend"]), &[("Lend", "```\u{1b}[2J")]);
    let groups = groups(&project.store);
    let comment = markdown(&groups, None);
    assert!(comment.contains("| ```` click button \"```\\u{1b}[2J\" ```` |"), "{comment}");
    assert!(comment.contains("`` features/a.feature: `<b>@all</b>\\n# Hi ``"), "{comment}");
    assert!(answer(&groups, &[]).0.contains("\\u{1b}[2J"));
}
