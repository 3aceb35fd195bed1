use super::*;

#[test]
fn a_step_is_the_same_under_another_keyword_but_not_with_fewer_words() {
    let steps = |lines: &[&str]| scenario("a", "A", lines).steps;
    let recorded = RecordedStep::of(&steps(&["Then not saved"])[0]);
    let others = steps(&["And not saved", "Alors not saved", "* not saved", "Then saved", "Then ot saved"]);
    assert_eq!(others.iter().map(|step| recorded.is(step)).collect::<Vec<_>>(), [true, true, true, false, false]);
    assert!(!recorded.is(&Step { table: Some(vec![vec!["a".into()]]), ..others[0].clone() }));
}

#[test]
fn only_edited_steps_lose_their_recording() {
    let old = recording(&scenario("a", "A", &["Given Open", "And Enter", "When Next", "And Next", "Then Done"]));
    let edited = scenario("a", "A", &["Given Open", "And Join", "Then Done", "When Next", "And Next", "And Next"]);
    let kept: Vec<_> = old.align(&edited.steps).iter().map(|step| step.map(|step| step.step.as_str())).collect();
    assert_eq!(kept[..3], [Some("Given Open"), None, Some("Then Done")]);
    assert_eq!(kept[3..].iter().flatten().collect::<Vec<_>>(), [&"When Next", &"And Next"]);
    assert_eq!(old.staleness(&edited), Some((Some(1), "the recording is stale: `And Join` was `And Enter`".into())));
    assert_eq!(old.staleness(&scenario("a", "A", &["Given Open"])).unwrap().0, None);
}

#[test]
fn a_renamed_and_moved_scenario_keeps_its_recording_and_its_proposal() {
    let project = Project::new();
    let proposal = project.heal(&lending(), &[("Lend", "Loan")]);
    let all = [Scenario { feature: "features/desk/out.feature".into(), name: "Loaning".into(), ..lending() }];
    let store = &project.store;

    store.carry_over(&all, false).unwrap();
    assert_eq!(store.load(&all[0]).unwrap(), Some(recording(&all[0])));
    assert_eq!(store.waiting(&all[0]), Some(proposal));
    assert_eq!(project.standings(&all), [Standing::Waiting, Standing::Carried]);
    assert!(store.prune(&all, false).unwrap().is_empty());
    assert_eq!(store.all()[0].0, Path::new("recordings/loans/lending-a-tool.yaml"));

    store.carry_over(&all, true).unwrap();
    assert_eq!(store.all(), [("recordings/desk/out/loaning.yaml".into(), recording(&all[0]))]);
    assert!(!project.folder.path().join("recordings/loans").exists());
    store.approve(&store.waiting(&all[0]).unwrap()).unwrap();
    assert_eq!(project.standings(&all), []);
}

#[test]
fn a_proposal_made_before_the_move_is_written_can_be_approved() {
    let project = Project::new();
    project.record(&lending());
    let all = [Scenario { name: "Loaning".into(), ..lending() }];
    project.store.carry_over(&all, false).unwrap();
    let old = project.store.load(&all[0]).unwrap().unwrap();
    let mut new = old.clone();
    new.steps[1].actions.push(old.steps[0].actions[0].clone());
    project.store.approve(&project.store.propose(&all[0], &old, &new, Vec::new()).unwrap()).unwrap();
    assert_eq!(project.store.load(&all[0]).unwrap(), Some(new));
}

#[test]
fn a_rename_with_an_edit_needs_one_clear_match() {
    let project = Project::new();
    project.record(&lending());
    project.record(&scenario("loans", "Other", &["Given Tools", "When Sell", "Then Sold"]));
    let edited = |name, last| scenario("loans", name, &["Given Tools", "When Lend", last]);
    assert_eq!(project.standings(&[edited("A", "Then Lent")]), [Standing::Stale, Standing::Orphaned]);
    let rivals = [edited("A", "Then Lent"), edited("B", "Then Out")];
    assert_eq!(
        project.standings(&rivals),
        [Standing::Missing, Standing::Missing, Standing::Orphaned, Standing::Orphaned]
    );
}

#[test]
fn a_copy_does_not_take_the_original_s_recording() {
    let project = Project::new();
    project.record(&lending());
    let all = [Scenario { name: "Copy".into(), ..lending() }, lending()];
    project.store.carry_over(&all, true).unwrap();
    assert_eq!(project.standings(&all), [Standing::Missing]);
}

#[test]
fn rows_of_examples_keep_their_recordings_when_they_shift() {
    let rows = |tools: &[&str]| -> Vec<_> {
        let row = |(twin, tool)| Scenario { twin, ..scenario("a", "Row", &["Given Tools", &format!("When {tool}")]) };
        tools.iter().enumerate().map(row).collect()
    };
    for (now, findings) in [
        (&["Axe", "Saw", "Drill", "Rake"][..], &[Standing::Missing][..]),
        (&["Rake", "Saw", "Drill"], &[]),
        (&["Drill", "Rake"], &[Standing::Orphaned]),
        (&["Rake"], &[Standing::Orphaned, Standing::Orphaned]),
        (&["Saw", "Hoe", "Mower"], &[Standing::Stale, Standing::Stale]),
    ] {
        let project = Project::new();
        rows(&["Saw", "Drill", "Rake"]).iter().for_each(|row| drop(project.record(row)));
        let all = rows(now);
        let mut unwritten = project.standings(&all);
        unwritten.retain(|&standing| standing != Standing::Carried);
        project.store.carry_over(&all, true).unwrap();
        assert_eq!((&unwritten[..], &project.standings(&all)[..]), (findings, findings), "{now:?}");
        assert_eq!(project.store.all().len(), 3);
    }
}

#[test]
fn prune_removes_orphans_and_nothing_else() {
    let project = Project::new();
    let gone = scenario("gone", "Gone", &["When Wave"]);
    let doomed = [project.record(&gone), project.heal(&gone, &[("Wave", "Bow")])];
    project.record(&lending());
    project.write("recordings/notes.yaml".as_ref(), "ours: true\n");
    for dry_run in [true, false] {
        let (removed, kept): (Vec<_>, Vec<_>) =
            project.store.prune(&[lending()], dry_run).unwrap().into_iter().partition(Result::is_ok);
        assert_eq!((removed.into_iter().flatten().collect::<Vec<_>>(), kept.len()), (doomed.to_vec(), 1));
        assert!(doomed.iter().all(|path| project.folder.path().join(path).exists() == dry_run));
    }
    assert_eq!(project.standings(&[lending()]), [Standing::Damaged]);
}
