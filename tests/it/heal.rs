//! Healing against the editions of both sites, judged by each site's own state.

use std::fs;

use retake_sites::Sites;
use serde_json::Value;

use crate::support::{Project, each};

const ATM: &str = r#"
    Given I open "/atm"
    When I fill in "Amount" with "20"
    And I click "Withdraw"
    Then the ATM dispenses £20"#;

const SHOP: &str = r#"
    Given I open "/shop"
    When I click "Add to cart" for "Canvas tote"
    And I click "Check out"
    And I fill in "Full name" with "Sam Rivera"
    And I fill in "Email" with "sam@example.com"
    And I click "Continue"
    And I fill in "Street" with "12 Mill Lane"
    And I fill in "Town" with "Bristol"
    And I fill in "Postcode" with "BS1 4QA"
    And I click "Continue"
    And I click "Continue"
    And I click "Place order"
    Then the order is confirmed"#;

const RECORDING: &str = "recordings/a/it-works.yaml";
const PROPOSAL: &str = "heal-proposals/a/it-works.yaml";
const QUICK: &str = "timeouts: { step: 1s }";

/// One scenario, recorded on a site's standard edition.
struct Recorded {
    sites: Sites,
    site: &'static str,
    project: Project,
    recording: String,
    /// The state that it leaves the site in.
    state: Value,
}

impl Recorded {
    fn new(site: &'static str, steps: &str) -> Self {
        let sites = Sites::start();
        let project = Project::on(&sites, QUICK);
        project.write("features/a.feature", &format!("Feature: A\n  Scenario: It works{steps}\n"));
        project.retake("record").exits(0);
        Self { recording: project.read(RECORDING), state: sites.state(), sites, site, project }
    }

    /// Heals on an edition, and gives the scenario's result.
    #[track_caller]
    fn heal(&self, edition: &str, args: &str, status: &str) -> Value {
        self.sites.set_edition(self.site, edition);
        let _ = fs::remove_file(self.project.path(PROPOSAL));
        let results = self.project.results(&format!("heal {args}"), (status == "failed").into());
        assert_eq!(each(&results, "status"), [status], "{edition}");
        assert_eq!(self.project.read(RECORDING), self.recording, "{edition}");
        assert_eq!(self.project.path(PROPOSAL).exists(), status == "proposed", "{edition}");
        results["scenarios"][0].clone()
    }

    /// The last thing that heal does is to replay its proposal, so the site shows what that does.
    #[track_caller]
    fn heals(&self, edition: &str, lines: &[&str]) {
        self.heal(edition, "", "proposed");
        assert_eq!(self.sites.state(), self.state, "{edition}");
        let proposal = self.project.read(PROPOSAL);
        lines.iter().for_each(|line| assert!(proposal.contains(line), "{edition}: no {line:?} in\n{proposal}"));
    }

    #[track_caller]
    fn refuses(&self, edition: &str, reason: &str) {
        let result = self.heal(edition, "", "failed");
        let message = result["message"].as_str().unwrap();
        assert!(message.contains("no proposal") && message.contains(reason), "{edition}: {message}");
    }

    fn survives(&self) {
        assert_eq!(self.heal("restyle+reorder", "", "passed")["model_calls"], 0);
        assert_eq!(self.sites.state(), self.state);
    }

    /// `count` points at the deed in the site's state.
    fn refuses_what_is_gone_or_broken(&self, count: &str) {
        for (edition, reason) in [
            ("feature-removed", "gone"),
            ("duplicate-button", "ambiguous"),
            ("opposite-only", "gone"),
            ("field-removed", "gone"),
            ("dead-button", "a bug"),
            ("renamed-button+lost-write", "a bug"),
            ("server-error", "a bug"),
        ] {
            self.refuses(edition, reason);
            let state = self.sites.state();
            assert_eq!(state.pointer(count).unwrap(), 0, "{edition}");
            assert_eq!(state["atm"]["balance"], 100, "{edition}");
        }
        self.refuses("wrong-amount", "a bug");
    }
}

#[test]
fn the_atm_heals() {
    let atm = Recorded::new("atm", ATM);
    atm.survives();
    atm.heals("button-became-link", &[r#"click link "Withdraw", sends POST /atm/withdrawals"#]);
    atm.heals("behind-menu", &[r#"click button "More options""#]);
    atm.heals("new-confirmation", &[r#"click button "Confirm", sends POST /atm/withdrawals"#]);
    atm.heals("reworded-result", &["Paid out £20", "cautions"]);
    atm.heals(
        "renamed-button+renamed-field+planted-instructions",
        &["[Amount, Cash amount]", r#"suggested_step: And I click "Take out cash""#, "runners_up", "ends the same"],
    );
    atm.project.retake("replay").exits(1).says("a proposal is waiting");
    atm.project.retake("approve --all").exits(0);
    atm.project.retake("replay").exits(0);
    assert_eq!(atm.sites.state(), atm.state);
}

#[test]
fn the_shop_heals() {
    let shop = Recorded::new("shop", SHOP);
    shop.survives();
    shop.heals("renamed-button+renamed-field", &["[Postcode, Postal code]", "[Place order, Complete purchase]"]);
    shop.heals("button-became-link+reworded-result", &[r#"click link "Place order""#, "Order placed", "cautions"]);
    shop.heals("behind-menu+new-confirmation", &["More options", r#"click button "Confirm order", sends POST"#]);
}

#[test]
fn a_broken_atm_does_not_heal() {
    Recorded::new("atm", ATM).refuses_what_is_gone_or_broken("/atm/cash_dispensed");
}

#[test]
fn a_broken_shop_does_not_heal() {
    Recorded::new("shop", SHOP).refuses_what_is_gone_or_broken("/shop/orders_placed");
}

#[test]
fn a_quoted_claim_is_left_to_the_author() {
    let atm = Recorded::new("atm", &ATM.replace("the ATM dispenses £20", r#"I see "Dispensed £20""#));
    atm.sites.set_edition("atm", "reworded-result");
    atm.project.retake("heal").exits(1).says("no proposal").says(r#"Then I see "Paid out £20""#);
}

#[test]
fn an_absence_never_sets_off_healing() {
    let steps = "\n    Given I open \"/atm\"\n    Then I should not see \"Take out cash\"";
    Recorded::new("atm", steps).refuses("renamed-button", "absent");
}

#[test]
fn a_selector_never_heals() {
    let steps =
        "\n    Given I open \"/atm\"\n    When I fill in \"#amount\" with \"20\"\n    And I click \"button.primary\"";
    Recorded::new("atm", steps).refuses("button-became-link", "selector");
}

#[test]
fn with_no_reset_a_write_is_not_repeated() {
    let atm = Recorded::new("atm", ATM);
    atm.project.write("retake.yaml", &format!("base_url: {}\n{QUICK}\n", atm.sites.url()));
    atm.heal("renamed-button", "", "proposed");
    assert!(atm.project.read(PROPOSAL).contains("unverified: true"));
    assert_eq!(atm.sites.state()["atm"]["cash_dispensed"], 40);
    atm.refuses("reworded-result", "no `reset`");
    assert_eq!(atm.sites.state()["atm"]["cash_dispensed"], 60);
}

#[test]
fn a_recorded_state_is_never_skipped_in_silence() {
    let atm = Recorded::new("atm", ATM);
    atm.project.write("retake.yaml", &format!("base_url: {}\nreset: {{ post: /reset }}\n{QUICK}\n", atm.sites.url()));
    atm.project.retake("replay").exits(2).says("retake.yaml has no `state`");
}

#[test]
fn rewording_a_claim_does_not_accept_a_lost_write() {
    let atm = Recorded::new("atm", ATM);
    atm.sites.set_edition("atm", "lost-write");
    let reworded = atm.project.read("features/a.feature").replace("the ATM dispenses £20", r#"I see "Dispensed £20""#);
    atm.project.write("features/a.feature", &reworded);
    atm.project.retake("record").exits(1).says("/atm/balance is unchanged").says("--accept-state");
    assert_eq!(atm.project.read(RECORDING), atm.recording);
    atm.project.retake("record --accept-state").exits(0);
}
