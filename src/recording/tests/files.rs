use std::{collections::HashSet, process::Command};

use proptest::{
    prelude::*,
    test_runner::{Config as Cases, RngSeed},
};

use super::*;
use crate::{
    page::{Act, Expect, Template},
    recording::{Problem, StateChange, document},
};

pub(super) const RECORDING: &str = include_str!("../../../tests/fixtures/format-1/recording.yaml");

fn parse(text: &str) -> Result<Recording, Problem> {
    document::parse(text)
}

#[test]
fn the_format_1_recording_opens_and_is_written_back_byte_for_byte() {
    let recording = parse(RECORDING).unwrap();
    assert_eq!(document::render(&recording), RECORDING);
    assert_eq!(RECORDING.matches("- step:").count(), recording.steps.len());
}

#[test]
fn every_example_in_the_manual_opens() {
    let manual = include_str!("../../../docs/recordings.md");
    let mut blocks = manual.split("```yaml\n").skip(1).map(|block| block.split("```").next().unwrap());
    parse(blocks.next().unwrap()).unwrap();
    for block in blocks {
        yaml::from_str::<RecordedStep>(&format!("step: When\n{block}")).unwrap();
    }
}

#[test]
fn a_cut_at_any_byte_is_refused() {
    let (project, scenario) = (Project::new(), scenario("a", "Café", &["When Pay", "Then Paid €20", "Then 完了"]));
    let path = project.record(&scenario);
    let whole = project.read(&path);
    for length in 1..whole.len() - 1 {
        project.write(&path, &whole.as_bytes()[..length]);
        let message = project.store.load(&scenario).unwrap_err().to_string();
        assert!(message.contains("cut short"), "{length}: {message}");
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    let project = Project::new();
    let path = project.record(&lending());
    let whole = project.read(&path);
    for (text, says) in [
        (" \n".into(), "is empty"),
        (whole.replace("steps:", "<<<<<<< HEAD\nsteps:"), "merge conflict marker on line 3"),
        ("format: 3\nacts: {}\n".into(), "newer format, 3"),
        (whole.clone() + &"#".repeat(5 << 20), "too large"),
        (whole.replace("  expect:\n  - text: Lent until Friday\n", ""), "nothing to do or expect"),
        (whole.replace("Lending a tool", "Returning"), "another scenario, \"Returning\""),
        (whole.replace("  expect:", "  expects:"), "expects"),
        (whole.replace("format: 2\n", ""), "format"),
        (format!("steps: {}\nend: true\n", "[".repeat(300)), "damaged"),
    ] {
        project.write(&path, text);
        let message = project.store.load(&lending()).unwrap_err().to_string();
        assert!(message.contains(says) && message.contains("lending-a-tool.yaml"), "{says}: {message}");
    }
}

#[test]
fn a_file_saved_another_way_loads_the_same_and_is_not_rewritten() {
    let project = Project::new();
    let path = project.record(&lending());
    let whole = project.read(&path);
    for text in [
        format!("\u{feff}{}", whole.replace('\n', "\r\n")),
        format!("---\n# Ours\n{}  # keep\n\n...\n", whole.trim_end()),
        whole.replace("button \"Lend\"", r#""button \"Lend\"""#).replace("end: true", "\"end\": True"),
    ] {
        project.write(&path, &text);
        assert_eq!(project.store.load(&lending()).unwrap(), Some(recording(&lending())), "{text}");
        project.record(&lending());
        assert_eq!(project.read(&path), text);
    }
}

#[test]
fn names_are_readable_and_distinct_on_any_file_system() {
    let store = Project::new().store;
    assert_eq!(
        store.path(&scenario("desk/loans", "Lend 2 tools", &[])),
        Path::new("recordings/desk/loans/lend-2-tools.yaml")
    );
    let long = ["a", "b"].map(|end| "Долго ".repeat(90) + end);
    let names = [
        "Pay",
        "pay",
        "PAY",
        "Pay!",
        "Pay 2",
        "Pay-2",
        "Pay  2",
        "支払い",
        "返金",
        "",
        "?",
        "Con",
        "Lpt1",
        "../..",
        "Unnamed",
    ];
    let mut seen = HashSet::new();
    for name in names.into_iter().chain(long.iter().map(String::as_str)) {
        for twin in 0..3 {
            let path = store.path(&Scenario { twin, ..scenario("a", name, &[]) });
            let file = path.strip_prefix("recordings/a").unwrap().to_str().unwrap().to_lowercase();
            assert!(file.len() < 100 && !file.contains(['/', '?', ' ']), "{file}");
            assert!(!file.starts_with("con.") && !file.starts_with("lpt1."), "{file}");
            assert!(seen.insert(file), "{name}");
        }
    }
    let outside = store.path(&Scenario { feature: "features/../../a.feature".into(), ..lending() });
    assert!(outside.starts_with("recordings/_elsewhere") && outside.iter().count() == 4, "{outside:?}");
}

#[test]
fn a_failed_save_keeps_the_old_recording() {
    let project = Project::new();
    project.record(&lending());
    let mut hollow = recording(&lending());
    hollow.steps[2].checks.clear();
    assert!(project.store.save(&lending(), &hollow).unwrap_err().to_string().contains("was not written"));
    assert_eq!(project.store.load(&lending()).unwrap(), Some(recording(&lending())));
}

/// The system kills a process in the middle of the write that passes its limit on file size.
#[cfg(unix)]
#[test]
fn a_kill_in_the_middle_of_a_write_keeps_the_old_recording() {
    if let Some(folder) = std::env::var_os("RETAKE_TEST_KILLED_IN") {
        let mut large = recording(&lending());
        large.steps[0].doc_string = Some("long ".repeat(20_000));
        store_in(folder.as_ref()).save(&lending(), &large).unwrap();
        return;
    }
    let project = Project::new();
    project.record(&lending());
    let mut child = Command::new("sh");
    child
        .args(["-c", r#"ulimit -c 0; ulimit -f 8; exec "$0" a_kill_in_the_middle_of_a_write_keeps_the_old_recording"#]);
    let ended =
        child.arg(std::env::current_exe().unwrap()).env("RETAKE_TEST_KILLED_IN", project.folder.path()).output();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&ended.unwrap().status), Some(libc::SIGXFSZ));
    assert_eq!(project.store.load(&lending()).unwrap(), Some(recording(&lending())));
    assert_eq!(project.standings(&[lending()]), []);
}

#[test]
fn two_runs_at_once_only_ever_see_whole_recordings() {
    let project = Project::new();
    let versions = ["a", "b"].map(|text| {
        let mut version = recording(&lending());
        version.steps[0].doc_string = Some(text.repeat(5_000));
        version
    });
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let store = store_in(project.folder.path());
                for version in versions.iter().cycle().take(20) {
                    store.save(&lending(), version).unwrap();
                    assert!(versions.contains(&store.load(&lending()).unwrap().unwrap()));
                }
            });
        }
    });
}

fn awkward() -> impl Strategy<Value = String> {
    let pieces = vec![
        "a",
        "é",
        "完",
        " ",
        "\n",
        "\r",
        "\t",
        ":",
        "#",
        "- ",
        "'",
        "\"",
        "\\",
        ",",
        "[",
        "]",
        "{",
        "}",
        "|",
        "&",
        "*",
        "!",
        "?",
        "%",
        "~",
        "0",
        "1e3",
        "0x1",
        ".inf",
        "nan",
        "null",
        "No",
        "\0",
        "\u{85}",
        "\u{a0}",
        "\u{2028}",
        "\u{feff}",
        "---",
        "end: true",
        "format: 9",
        "<<<<<<< ",
        "- step: ",
    ];
    let glued = prop::collection::vec(prop::sample::select(pieces), 0..5).prop_map(|pieces| pieces.concat());
    prop_oneof![4 => glued, 1 => any::<String>()]
}

proptest! {
    #![proptest_config(Cases { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn any_text_reads_back_as_written(texts in prop::collection::vec(awkward(), 6)) {
        let literal = |at: usize| Template::literal(&texts[at]);
        let of = "table".parse().unwrap();
        let rows = Expect::Rows { head: vec![vec![literal(0), literal(1)]], columns: vec![literal(2)], of, only: false, ordered: true };
        let part = RecordedStep { step: texts[3].clone(), by: Some(texts[4].clone()), ..RecordedStep::default() };
        let step = RecordedStep {
            step: texts[0].clone(),
            doc_string: Some(texts[1..4].join("\n")),
            table: Some(vec![texts.clone(), Vec::new()]),
            by: None,
            parts: vec![part],
            actions: vec![Act::Type { head: literal(5) }.into()],
            checks: vec![rows.into()],
        };
        let value = serde_json::json!([texts[1], { &texts[2]: [texts[3], null, 1.5, -2, {}] }, [{ &texts[4]: texts[5] }]]);
        let state = Some(StateChange { changes: [(texts[0].clone(), value)].into(), ignored: texts.clone() });
        let recording = Recording { format: FORMAT, scenario: texts[5].clone(), unverified: true, state, former_names: Vec::new(), steps: vec![step] };
        let text = document::render(&recording);
        prop_assert_eq!(parse(&text).map_err(|problem| problem.to_string()), Ok(recording), "{}", text);
        prop_assert_eq!(text.lines().filter(|line| line.trim_start().starts_with("- step:")).count(), 1);
    }
}
