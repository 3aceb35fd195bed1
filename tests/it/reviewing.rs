//! From a waiting proposal to a green check.

use std::fs::File;

use crate::support::{Project, Ran};

const RECORDING: &str = "recordings/loans/lending-a-drill.yaml";
const PROPOSAL: &str = "heal-proposals/loans/lending-a-drill.yaml";
const FEATURE: &str = r#"Feature: Loans
  Scenario: Lending a drill
    Given the keeper is on the tools page
    And the shed is stocked
    When I write the note
      """
      Bring it back
      with both batteries.
      """
    And I lend the drill
    Then the loans are:
      | Tool  | Days |
      | Drill | 3    |
    And I am told that it is lent

  @skip
  Scenario: Not yet
    Then it works
"#;

fn waiting() -> Project {
    let project = Project::at("http://127.0.0.1:1", "");
    project.write("features/loans.feature", FEATURE);
    project.write(RECORDING, include_str!("../fixtures/format-1/recording.yaml"));
    project.write(PROPOSAL, include_str!("../fixtures/format-1/proposal.yaml"));
    project
}

fn is_healed(project: &Project) -> bool {
    project.read(RECORDING).contains("Lend out")
}

fn review(project: &Project, answers: &str) -> Ran {
    project.write("answers", answers);
    Ran::of(project.command("review").stdin(File::open(project.path("answers")).unwrap())).exits(0)
}

#[test]
fn looking_changes_nothing() {
    let project = waiting();
    insta::assert_snapshot!("list", project.retake("review --list").exits(0).text());
    insta::assert_snapshot!("markdown", project.retake("review --markdown").exits(0).text());
    review(&project, "").says("1 proposal still waiting");
    project.retake("approve").exits(2);
    project.retake("approve heal-proposals/other.yaml").exits(2).says("is not a waiting proposal");
    project.retake("check").exits(1).says("awaits approval");
    assert!(!is_healed(&project));
}

#[test]
fn a_proposal_is_approved_by_any_of_its_names() {
    for which in ["--all", PROPOSAL, RECORDING, "./heal-proposals/", "heal-proposals/loans heal-proposals"] {
        let project = waiting();
        project.retake(&format!("approve {which}")).exits(0).says(RECORDING);
        project.retake("check").exits(0).says("2 scenarios checked: no problems");
        project.retake("approve --all").exits(0).says("No heal proposals");
        assert!(is_healed(&project));
    }
}

#[test]
fn review_takes_answers_by_line() {
    for (answers, healed) in [("accept\r\n", true), ("r\n", false)] {
        let project = waiting();
        review(&project, answers);
        assert_eq!((is_healed(&project), project.path(PROPOSAL).exists()), (healed, false));
    }
}

#[test]
fn a_stale_proposal_is_refused_and_can_be_rejected() {
    let project = waiting();
    let edited = project.read(RECORDING).replace("Overdue", "Late");
    project.write(RECORDING, &edited).retake("approve --all").exits(1).says("is stale");
    project.retake("reject --all").exits(0);
    project.retake("check").exits(0);
    assert_eq!(project.read(RECORDING), edited);
}

#[test]
fn check_and_prune_follow_edits_to_the_feature() {
    let project = waiting();
    project.retake("reject --all").exits(0);
    let edit = |text: &str| project.write("features/loans.feature", text);
    edit(&FEATURE.replace("a drill", "it out")).retake("check").exits(0).says("still uses");
    project.retake("prune").exits(0).says("No recording is orphaned");
    edit(&FEATURE.replace("| 3 ", "| 4 ")).retake("check").exits(1).says("stale");
    edit("Not Gherkin").retake("prune").exits(2);

    edit("Feature: Loans\n  Scenario: New\n    Then it works\n");
    project.retake("check").exits(1).says("has no recording").says("no scenario uses");
    project.retake("prune --dry-run").exits(0).says(RECORDING);
    assert!(project.path(RECORDING).exists());
    project.retake("prune").exits(0);
    assert!(!project.path(RECORDING).exists());
}

#[test]
fn a_change_has_pictures_of_the_old_page_and_the_new_until_it_is_approved() {
    let page = |label: &str| format!("<button onclick='this.after(\"Kept\")'>{label}</button>");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = "serve: { folder: site }\ntimeouts: { step: 1s }\ndeciders: { embedded: { enabled: false } }";
    let project = Project::at(&format!("http://127.0.0.1:{port}"), config);
    let feature = "Feature: A\nScenario: Keep\nWhen I click \"Save note\"\nThen I see \"Kept\"\n";
    project.write("features/a (1).feature", feature).write("site/index.html", &page("Save note"));
    project.retake("record --pictures").exits(0);
    project.write("site/index.html", &page("Save this note")).retake("heal --pictures").exits(0);

    let comment = project.retake("review --markdown --pictures-at https://example.com/raw/").exits(0).stdout;
    let links = regex::Regex::new(r#"<img src="https://example.com/raw/([^"]+)""#).unwrap();
    let read = |link: regex::Captures| {
        std::fs::read(project.path(&percent_encoding::percent_decode_str(&link[1]).decode_utf8_lossy())).unwrap()
    };
    let [before, after] = &links.captures_iter(&comment).map(read).collect::<Vec<_>>()[..] else { panic!("{comment}") };
    assert!(before.starts_with(b"\x89PNG") && after.starts_with(b"\x89PNG") && before != after);
    project.retake("approve --all").exits(0);
    assert_eq!(std::fs::read_dir(project.path("heal-proposals")).unwrap().count(), 0);
}

#[test]
fn approval_puts_each_new_label_in_the_file_that_holds_its_step() {
    let page = |[name, enter, save]: [&str; 3]| {
        format!(
            "<form onsubmit='this.hidden = true; note.hidden = false; return false'><label>{name} <input></label>
            <button>{enter}</button></form><p id=note hidden><button onclick='this.after(\"Kept\")'>{save}</button>"
        )
    };
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = r#"serve: { folder: site }
timeouts: { step: 2s }
people: { clerk: { sign_in: ['I fill in "Staff name" with "kim"', 'I click "Enter shop"'] } }"#;
    let project = Project::at(&format!("http://127.0.0.1:{port}"), config);
    let steps = "Given I am signed in as the clerk\nWhen I click \"Save note\"\nThen I see \"Kept\"";
    project.write("features/a.feature", &format!("Feature: A\nScenario: Keep\n{steps}\n"));
    project.write("site/index.html", &page(["Staff name", "Enter shop", "Save note"])).retake("record").exits(0);
    project.write("site/index.html", &page(["Your staff name", "Enter the shop", "Save this note"]));
    project.retake("heal").exits(0);
    project.retake("review --markdown").says(r#"retake.yaml: I click "Enter shop" → I click "Enter the shop""#);
    project.retake("approve --all").exits(0);
    assert!(project.read("retake.yaml").contains(r#""Your staff name" with "kim"', 'I click "Enter the shop"'"#));
    assert!(project.read("features/a.feature").contains("Save this note"));
    project.retake("replay").exits(0);
}
