use std::process::Command;

use super::*;

const PROPOSAL: &str = include_str!("../../../tests/fixtures/format-1/proposal.yaml");

#[test]
fn the_format_1_proposal_can_be_approved() {
    let project = Project::new();
    let path = Path::new("heal-proposals/loans/lending-a-drill.yaml");
    project.write("recordings/loans/lending-a-drill.yaml".as_ref(), files::RECORDING);
    project.write(path, PROPOSAL);
    let recording = project.store.approve(path).unwrap();
    assert_eq!(project.read(&recording), files::RECORDING.replace("button \"Lend\"", "button \"Lend out\""));
    assert!(project.store.proposals().is_empty());
}

#[test]
fn a_proposal_leaves_the_recording_alone_and_lists_the_absence_checks_it_blinds() {
    let project = Project::new();
    project.record(&scenario("guests", "Guests cannot lend", &["But Lend", "But Lender"]));
    let path = project.heal(&lending(), &[("Lend", "Loan")]);
    assert_eq!(project.store.load(&lending()).unwrap(), Some(recording(&lending())));
    let change = project.store.examine(&path).unwrap().0.changes.remove(0);
    assert_eq!([change.before, change.after], [[r#"click button "Lend""#], [r#"click button "Loan""#]]);
    assert_eq!(
        change.absence_checks,
        [r#"absent button "Lend", for `But Lend` in recordings/guests/guests-cannot-lend.yaml"#]
    );
    project.store.withdraw(&lending());
    assert_eq!(project.store.waiting(&lending()), None);
}

#[test]
fn an_unsound_proposal_is_refused_and_the_recording_stays_whole() {
    let key = "recording: loans/lending-a-tool.yaml";
    for (from, to, says) in [
        ("end: true", "", "cut short"),
        ("proposed:", "=======\nproposed:", "conflict"),
        ("format: 2", "format: 3", "newer"),
        ("made_from: sha256-", "made_from: sha256-0", "stale"),
        ("click: button \"Loan\"", "click: button \"Delete\"", "do not account"),
        ("text: Lent until Friday", "text: Lent", "do not account"),
        ("click: button \"Tools\"", "click: button \"Tools\"\n    - click: button \"Wipe\"", "do not account"),
        ("  steps:", "  unverified: true\n  steps:", "do not account"),
        ("expect:\n    - text: Lent until Friday", "by: code", "drops a check"),
        ("step: Then Lent until Friday", "step: Then Lent", "other steps"),
        (key, "recording: ../retake.yaml", "outside the recordings folder"),
        (key, "recording: /nowhere/a.yaml", "outside the recordings folder"),
        (key, "recording: loans/other.yaml", "moved or copied"),
    ] {
        let project = Project::new();
        let path = project.heal(&lending(), &[("Lend", "Loan")]);
        project.edit(&path, from, to);
        let message = project.store.approve(&path).unwrap_err().to_string();
        assert!(message.contains(says), "{says}: {message}");
        assert_eq!(project.store.load(&lending()).unwrap(), Some(recording(&lending())));
        project.store.reject(&path).unwrap();
        assert_eq!(project.standings(&[lending()]), []);
    }
}

#[test]
fn a_proposal_is_stale_when_its_recording_changes_in_content_but_not_in_layout() {
    let project = Project::new();
    let (path, recording) = (project.heal(&lending(), &[("Lend", "Loan")]), project.store.path(&lending()));
    project.write(&recording, format!("# Ours\r\n{}", project.read(&recording).replace('\n', "\r\n")));
    assert!(project.store.examine(&path).is_ok());
    project.edit(&recording, "button \"Tools\"", "link \"Tools\"");
    assert!(project.store.approve(&path).unwrap_err().to_string().contains("stale"));
}

#[test]
fn an_interrupted_approval_is_finished_by_the_next() {
    let project = Project::new();
    let path = project.heal(&lending(), &[("Lend", "Loan")]);
    let proposal = project.read(&path);
    project.store.approve(&path).unwrap();
    project.write(&path, proposal);
    project.store.approve(&path).unwrap();
    assert_eq!(project.standings(&[lending()]), []);
}

#[test]
fn only_proposals_can_be_rejected() {
    let project = Project::new();
    project.heal(&lending(), &[("Lend", "Loan")]);
    for path in ["recordings/loans/lending-a-tool.yaml", "heal-proposals/../recordings/loans/lending-a-tool.yaml"] {
        assert!(project.store.reject(path.as_ref()).is_err());
    }
    assert_eq!(project.standings(&[lending()]), [Standing::Waiting]);
}

#[test]
fn two_branches_merge_and_a_real_clash_is_caught() {
    let project = Project::new();
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.test"]).args(line.split(' '));
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(project.folder.path());
        git.output().unwrap().status.success()
    };
    let commit = || assert!(git("add recordings") && git("commit -m change"));
    let branch = |name: &str, rename: (&str, &str), added: &Scenario| {
        assert!(git(&format!("checkout -b {name} base")));
        project.store.approve(&project.heal(&lending(), &[rename])).unwrap();
        project.record(added);
        commit();
    };
    let all = [lending(), scenario("loans", "One", &["When One"]), scenario("loans", "Two", &["When Two"])];
    project.record(&lending());
    assert!(git("init -b base"));
    commit();
    branch("clash", ("Lend", "Hire"), &all[1]);
    branch("one", ("Lend", "Loan"), &all[1]);
    branch("two", ("Tools", "Kit"), &all[2]);

    assert!(git("merge one -m merge"));
    assert_eq!(project.standings(&all), []);
    let merged = project.read(&project.store.path(&lending()));
    assert!(merged.contains("button \"Loan\"") && merged.contains("button \"Kit\""), "{merged}");

    assert!(!git("merge clash -m merge"));
    assert!(project.store.load(&lending()).unwrap_err().to_string().contains("merge conflict"));
}
