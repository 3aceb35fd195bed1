use std::{fs, path::Path};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::{plumbing::files, project::config::Config};

const GARDEN: &str = r#"@garden
Feature: Watering
  Beds dry out.

  Background:
    Given a full can

  @quick
  Scenario: One bed
    A description that wraps,
    when it is long.
    And a dry bed
    When I water it
    * it drinks

  Rule: Pots
    Background:
      But no hose

    Scenario Outline: A <size> pot
      Then the <size> pot holds:
        | <size> | a\|b\nc |
        """text
          <litres> litres
        \"\"\"
        """

      Examples:
        | size  | litres |
        | small | <size> |

      @heavy @slow # for now
      Examples: Big ones
        | size  | litres |
        | large | 9      |
        | large | 12     |

  Rule: Lawns
    Example: Mown
      When I mow
"#;

fn scenarios(source: &str) -> Vec<Scenario> {
    parse("a.feature", source).unwrap()
}

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Config) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        files::write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    let config = Config::for_url(folder.path(), "http://app.test".parse().unwrap());
    (folder, config)
}

fn lines(config: &Config, selection: Selection) -> Vec<usize> {
    load(config, &selection).unwrap().iter().map(|scenario| scenario.line).collect()
}

fn at(paths: &[&str]) -> Selection {
    Selection { paths: paths.iter().map(|&path| path.into()).collect(), ..Selection::default() }
}

#[test]
fn backgrounds_come_first_and_conjunctions_take_the_kind_before() {
    use StepKind::{Action, Context, Unknown};
    let all = scenarios(GARDEN);
    let texts = |index: usize| all[index].steps.iter().map(Step::to_string).collect::<Vec<_>>();
    assert_eq!(texts(0), ["Given a full can", "And a dry bed", "When I water it", "* it drinks"]);
    assert_eq!(all[0].steps.iter().map(|step| step.kind).collect::<Vec<_>>(), [Context, Context, Action, Unknown]);
    assert_eq!(texts(1), ["Given a full can", "But no hose", "Then the small pot holds:"]);
    assert_eq!(texts(4), ["Given a full can", "When I mow"]);
}

#[test]
fn an_outline_is_filled_once_in_names_tables_and_doc_strings() {
    let all = scenarios(GARDEN);
    assert_eq!(all[1].steps[2].table, Some(vec![vec!["small".into(), "a|b\nc".into()]]));
    assert_eq!(all[1].steps[2].doc_string.as_deref(), Some("  <size> litres\n\"\"\""));
    let rows: Vec<_> =
        all[1..4].iter().map(|row| (row.name.as_str(), row.line, row.twin, row.tags.join(" "))).collect();
    let heavy = String::from("@garden @heavy @slow");
    assert_eq!(
        rows,
        [
            ("A small pot", 30, 0, "@garden".into()),
            ("A large pot", 35, 0, heavy.clone()),
            ("A large pot", 36, 1, heavy)
        ]
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", GARDEN.replace('\n', "\r\n"));
    let tabbed = GARDEN.replace("    When ", "\tWhen\t").replace("| size  |", "|\tsize\t|");
    for variant in [&windows, &tabbed] {
        let (_folder, config) = project(&[("a.feature", variant)]);
        assert_eq!(load(&config, &at(&["a.feature"])).unwrap(), scenarios(GARDEN));
    }
}

#[test]
fn other_languages_have_their_own_keywords() {
    let french = "# language: fr\nFonctionnalité: F\nPlan du scénario: <n>\nLorsqu'il pleut « <n> »\nEt que je sors\nExemples:\n|n|\n|fort|";
    let steps = &scenarios(french)[0].steps;
    assert_eq!(
        (steps[0].text.as_str(), steps[1].text.as_str(), steps[1].kind),
        ("il pleut « fort »", "je sors", StepKind::Action)
    );
    let japanese = &scenarios("#language:ja\n機能: 庭\nシナリオ: 水\nならば花が咲く")[0].steps[0];
    assert_eq!((japanese.text.as_str(), japanese.kind), ("花が咲く", StepKind::Outcome));
}

#[test]
fn a_fault_has_its_line_and_cause() {
    let under_a_step = [
        ("| a | b |\n| c |", "5: inconsistent cell count"),
        ("\"\"\"\ntext", "4: the file ends inside this doc string"),
        ("```\n```\n```\n```", "6: this step has a doc string already"),
        ("| a |\n```\n```\n| b |", "7: this step has a table already"),
        (
            "when b",
            "4: expected a step, a table row, a doc string or a heading, found `when b`; a step starts with `When `",
        ),
        ("@last", "4: the file ends after these tags"),
        ("@two words\nScenario: T", "4: the tag `@two words` holds white space"),
        ("@tag\nThen b", "5: expected a Feature, Rule, Scenario or Examples under the tags"),
        ("Background:", "4: a Feature or Rule has one Background"),
        ("Feature: Second", "4: a file holds one Feature"),
        ("Examples:\n| a |\nThen b", "6: expected a table row or a heading"),
        ("<<<<<<< HEAD", "4: this is a merge conflict marker"),
        ("Scenario: T\n\u{200b}Given b\nThen c", "5: an invisible character"),
        ("Scenario: T\ngiven b\nThen c", "5: this would be read as a description and never run"),
    ];
    let whole = [
        ("words", "1: expected `Feature:`, found `words`"),
        ("Funktionalität: F", "start the file with `# language: de`"),
        ("\n# language: xx\nFeature: F", "2: Gherkin has no language `xx`"),
        ("Feature: F\nscenario: S\nGiven a", "2: this would be read as a description; write `Scenario:`"),
        (
            "Feature: F\nScenario Outline S\n\n# soon\nGiven a",
            "2: this would be read as a description; write `Scenario Outline:`",
        ),
        (
            "Feature: F\nbackground:\nGiven a\nScenario: S\nThen b",
            "2: this would be read as a description; write `Background:`",
        ),
        (
            "Feature: F\nScenario: S\nThen no <Plant name>\nExamples:\n| plant_name |\n| a |",
            "3: no column of the Examples is called `Plant name`; write `<plant_name>`",
        ),
        ("Feature: F\nScenario: S\nThen no <palnt>\nExamples:\n| plant |\n| a |", "write `<plant>`"),
    ];
    let under_a_step = under_a_step.map(|(rest, cause)| (format!("Feature: F\nScenario: S\nGiven a\n{rest}"), cause));
    for (source, cause) in under_a_step.into_iter().chain(whole.map(|(source, cause)| (source.into(), cause))) {
        let message = parse("a.feature", &source).unwrap_err().to_string();
        assert!(message.starts_with("a.feature:") && message.contains(cause), "{message}");
    }
}

#[test]
fn an_outline_that_explodes_is_refused() {
    let (step, value) = ("<a>".repeat(1000), "x".repeat(100_000));
    let source = format!("Feature: F\nScenario: S\nGiven {step}\nExamples:\n|a|\n|{value}|");
    assert!(
        parse("a.feature", &source).unwrap_err().to_string().contains("6: written out, this file is over the limit")
    );
}

#[test]
fn a_line_selects_what_it_lies_in() {
    let (_folder, config) = project(&[("features/a.feature", GARDEN)]);
    let cases: [(&str, &[usize]); 8] = [
        ("8", &[9]),
        ("13", &[9]),
        ("22", &[30, 35, 36]),
        ("33", &[35, 36]),
        ("36", &[36]),
        ("16", &[30, 35, 36]),
        ("6", &[9, 30, 35, 36, 39]),
        ("40:30:30", &[30, 39]),
    ];
    for (line, expected) in cases {
        assert_eq!(lines(&config, at(&[&format!("./features/../features/a.feature:{line}")])), expected, "{line}");
    }
    assert!(matches!(load(&config, &at(&["features/a.feature:99"])), Err(Error::NothingAt { line: 99, .. })));
    assert!(matches!(load(&config, &at(&["features/b.feature"])), Err(Error::Missing(_))));
}

#[test]
fn filters_combine_and_shards_share_out_the_rest() {
    let (_folder, config) = project(&[("features/a.feature", GARDEN)]);
    let (name, tags) = (Some("pot$".into()), Some("not @heavy".into()));
    assert_eq!(lines(&config, Selection { name, tags, ..Selection::default() }), [30]);
    let shard = |k| Selection { shard: Some((k, 2)), ..Selection::default() };
    assert_eq!((lines(&config, shard(1)), lines(&config, shard(2))), (vec![9, 35, 39], vec![30, 36]));
    assert!(load(&config, &shard(0)).is_err() && load(&config, &shard(3)).is_err());
}

#[test]
fn features_are_found_once_in_order_whatever_their_case() {
    let one = "Feature: F\nScenario: S\nGiven a";
    let others = [("features/._b.feature", "\0"), ("features/notes.txt", "no")];
    let (folder, config) =
        project(&[("features/z.feature", one), ("features/deep/B.FEATURE", one), others[0], others[1]]);
    let absolute = folder.path().join("features/z.feature");
    for selection in [at(&[]), at(&[absolute.to_str().unwrap(), "features\\deep", "."])] {
        let found: Vec<_> = load(&config, &selection).unwrap().iter().map(Scenario::location).collect();
        assert_eq!(found, ["features/deep/B.FEATURE:2", "features/z.feature:2"]);
    }
}

#[test]
fn every_broken_file_is_named_even_if_a_filter_leaves_it_out() {
    let huge = "#".repeat(5 << 20);
    let (_folder, config) =
        project(&[("features/a.feature", GARDEN), ("features/b.feature", "no"), ("features/c.feature", &huge)]);
    let message =
        load(&config, &Selection { tags: Some("@quick".into()), ..Selection::default() }).unwrap_err().to_string();
    assert!(
        message.contains("features/b.feature:1:")
            && message.contains("c.feature: cannot read it: it is over the limit"),
        "{message}"
    );
}

/// All that [`write`] keeps.
fn content(scenario: &Scenario) -> Scenario {
    let step = |step: &Step| Step { keyword: String::new(), line: 0, ..step.clone() };
    Scenario { line: 0, twin: 0, steps: scenario.steps.iter().map(step).collect(), ..scenario.clone() }
}

fn any_step() -> impl Strategy<Value = Step> {
    let cell = r#"([a|\\\n#"é<]([a |\\n]{0,4}[a|\\\n])?)?"#;
    let table =
        (1..4_usize).prop_flat_map(move |width| prop::collection::vec(prop::collection::vec(cell, width), 1..4));
    let kind = prop::sample::select(&[StepKind::Context, StepKind::Action, StepKind::Outcome, StepKind::Unknown][..]);
    let doc_string = r#"(a| |\n|\t|#|\||@|"|"""|```|Given ){0,8}"#;
    (kind, r#"[a-z“<|#@:]([a-z :"]{0,6}[a-z>])?"#, prop::option::of(table), prop::option::of(doc_string))
        .prop_map(|(kind, text, table, doc_string)| Step { kind, text, table, doc_string, ..Step::default() })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(name in "[a-zé#:<>]{0,6}", steps in prop::collection::vec(any_step(), 0..4)) {
        let tags = vec!["@a".into(), "@b#1".into()];
        let scenario = Scenario { feature: "a.feature".into(), name, tags, steps, ..Scenario::default() };
        let read: Vec<_> = scenarios(&write(&scenario)).iter().map(content).collect();
        prop_assert_eq!(read, [scenario]);
    }

    #[test]
    fn a_mangled_file_is_read_or_refused_at_a_real_line(
        edits in prop::collection::vec((0..40_usize, 0..40_usize, prop::option::of(r#"[\PC|\\@<>"`\u{a0}\u{2003}\t]{0,3}"#)), 1..5),
    ) {
        let mut lines: Vec<_> = GARDEN.lines().map(String::from).collect();
        for (line, other, junk) in edits {
            match junk {
                Some(junk) => lines[line] = lines[line].chars().take(other).chain(junk.chars()).collect(),
                None => lines.swap(line, other),
            }
        }
        let places: Vec<_> = match parse("a.feature", &lines.join("\n")) {
            Ok(scenarios) => scenarios.iter().map(|scenario| Some(scenario.line)).collect(),
            Err(Error::Broken(problems)) => problems.iter().map(|problem| problem.line).collect(),
            Err(other) => panic!("{other}"),
        };
        prop_assert!(places.iter().all(|line| line.is_some_and(|line| (1..=lines.len()).contains(&line))));
    }
}

#[test]
#[ignore = "set GHERKIN_TESTDATA to the testdata folder of a checkout of cucumber/gherkin"]
fn agrees_with_the_reference_parser() {
    let root = std::env::var("GHERKIN_TESTDATA").unwrap();
    let cases = |folder: &str, answers: &'static str| {
        let paths = fs::read_dir(Path::new(&root).join(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().unwrap() == "feature").map(move |path| {
            let answers = fs::read_to_string(path.with_added_extension(answers)).unwrap();
            let answers: Vec<Value> = answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            (parse("a.feature", &files::read_text(&path, 1 << 20).unwrap()), answers, path)
        })
    };
    let each = |list: &Value, pick: &dyn Fn(&Value) -> Value| {
        list.as_array().map(|list| list.iter().map(pick).collect::<Value>())
    };
    let their_step = |step: &Value| {
        let table = each(&step["argument"]["dataTable"]["rows"], &|row| {
            each(&row["cells"], &|cell| cell["value"].clone()).into()
        });
        json!([step["text"], step["type"], step["argument"]["docString"]["content"], table])
    };
    let theirs = |message: &Value| {
        let it = &message["pickle"];
        json!([
            it["name"],
            it["location"]["line"],
            each(&it["tags"], &|tag| tag["name"].clone()),
            each(&it["steps"], &their_step)
        ])
    };
    let our_step = |step: &Step| json!([step.text, format!("{:?}", step.kind), step.doc_string, step.table]);
    let ours = |it: &Scenario| json!([it.name, it.line, it.tags, it.steps.iter().map(our_step).collect::<Value>()]);
    let mut counts = [0, 0];
    for (read, pickles, path) in cases("good", "pickles.ndjson") {
        let read = read.unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(read.iter().map(ours).collect::<Value>(), pickles.iter().map(theirs).collect::<Value>(), "{path:?}");
        counts[0] += 1;
    }
    for (read, errors, path) in cases("bad", "errors.ndjson") {
        let Err(Error::Broken(problems)) = read else { panic!("{path:?} was read") };
        // At the end of a file, retake names the line that was left open instead.
        let error = &errors[0]["parseError"];
        let at_end = error["message"].as_str().unwrap().contains("end of file");
        assert!(at_end || json!(problems[0].line) == error["source"]["location"]["line"], "{path:?}");
        println!("{}: {}", path.file_name().unwrap().display(), problems[0]);
        counts[1] += 1;
    }
    assert!(!counts.contains(&0));
    println!("{counts:?} good and bad files agree");
}

#[test]
fn markup_in_an_outline_is_no_slip_for_a_column() {
    let read =
        scenarios("Feature: F\nScenario: S\nThen <b><plant></plant></b>\nExamples:\n| plant | a |\n| fern | x |");
    assert_eq!(read[0].steps[0].text, "<b>fern</plant></b>");
}
