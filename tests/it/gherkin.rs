//! Gherkin as teams write and save it, through selection, recording and replay.

use crate::support::{Board, each};

const FRENCH: &str = "\u{feff}# language: fr
Fonctionnalité: Tableau
\tRègle: Tout se voit
\t\tContexte:
\t\t\tSoit I open “/”
\t\tPlan du scénario: Épingler <mot>
\t\t\tQuand I fill in “Notice” with:
\t\t\t\t\"\"\"
\t\t\t\tFree <mot>
\t\t\t\t\"\"\"
\t\t\t* I click ‘Pin’
\t\t\tEt I fill in the following:
\t\t\t\t| Notice | More <mot> |
\t\t\t* I click “Pin”
\t\t\tAlors I should see “More <mot>”

\t\t\tExemples:
\t\t\t\t| mot  |
\t\t\t\t| figs |

\t\t\t@late
\t\t\tExemples:
\t\t\t\t| mot   |
\t\t\t\t| crème |
";

#[test]
fn a_french_outline_saved_on_windows_records_and_replays() {
    let board = Board::start();
    let project = board.project("", &FRENCH.replace('\n', "\r\n"));
    assert_eq!(each(&project.results("record", 0), "name"), ["Épingler figs", "Épingler crème"]);
    project.retake("replay --tags 'not @late'").exits(0).says("1 passed");
    assert_eq!(board.notices(), ["Free figs", "More figs"]);

    project.write("features/board.feature", FRENCH.trim_start_matches('\u{feff}').replace('\t', "  ").as_str());
    project.retake("replay --tags @late").exits(0).says("1 passed");
    assert_eq!(board.notices(), ["Free crème", "More crème"]);
    project.retake("check").exits(0);
}

#[test]
fn a_scenario_with_no_steps_is_never_green() {
    let board = Board::start();
    let feature = "Feature: F\nBackground:\nGiven I open \"/\"\nScenario: Empty\n@expect-failure\nScenario: Known\n";
    let project = board.project("", feature);
    project.write("recordings/board/empty.yaml", "format: 1\nscenario: Empty\nsteps: []\nend: true\n");
    for command in ["record", "replay", "heal"] {
        let results = project.results(command, 1);
        assert_eq!(each(&results, "status"), ["failed"; 2], "{command}");
        assert!(results["scenarios"][0]["message"].as_str().unwrap().contains("has no steps"), "{command}");
    }
}

#[test]
fn an_edited_background_is_redone_and_the_other_steps_are_kept() {
    let board = Board::start();
    let scenario = |name: &str| format!("Scenario: {name}\nWhen I click \"Pin\"\nThen I see \"Figs\"\n");
    let background = "Feature: F\nBackground:\nGiven I type \"Figs\" into \"Notice\"\n";
    let feature = format!("{background}{}{}", scenario("One"), scenario("Two"));
    let project = board.project("", &feature);
    project.retake("record").exits(0);
    // The agent would never write this, so it is still there only if the step was kept.
    let files = ["recordings/board/one.yaml", "recordings/board/two.yaml"];
    for file in files {
        project.write(file, &project.read(file).replace("click: button \"Pin\"", "click: button \"PIN\" in form"));
    }
    project.write("features/board.feature", &feature.replace("type \"Figs\" into", "enter \"Figs\" in"));
    project.retake("replay").exits(1);
    project.retake("record").exits(0).says("2 recorded");
    for recording in files.map(|file| project.read(file)) {
        assert!(recording.contains("I enter") && recording.contains("\"PIN\" in form"), "{recording}");
    }
}
