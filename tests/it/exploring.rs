//! `retake explore`, on the shop with and without its three planted bugs.

use retake_sites::Sites;
use serde_json::Value;

use crate::support::{Project, each};

fn shop(edition: &str, config: &str) -> (Sites, Project) {
    let sites = Sites::start();
    sites.set_edition("shop", edition);
    let project = Project::on(&sites, &format!("timeouts: {{ step: 2s }}\n{config}"));
    project.write("features/shop.feature", include_str!("../../sites/explore/shop.feature"));
    (sites, project)
}

/// Whether the one probe with these words found something.
#[track_caller]
fn found(results: &Value, words: &str) -> bool {
    let has_words = |probe: &&Value| probe["probe"].as_str().unwrap().contains(words);
    let probes: Vec<&Value> = results["probes"].as_array().unwrap().iter().filter(has_words).collect();
    assert_eq!(probes.len(), 1, "{words}");
    assert_ne!(probes[0]["response"], "not-tried");
    !probes[0]["findings"].as_array().unwrap().is_empty()
}

#[test]
fn three_bugs_are_found_and_kept_and_five_oddities_are_not() {
    let (sites, project) = shop("three-bugs", "");
    project.retake("record").exits(0);
    let results = project.results("explore", 1);
    let bugs = ["\"Coupon code\" twice", "\"-1\" in \"Quantity\"", "\"not-an-email\" in \"Email\""];
    assert_eq!(bugs.map(|words| found(&results, words)), [true; 3]);
    let oddities =
        ["Redeeming a coupon", ">\" in \"Coupon code\"", "\"0\" in \"Quantity\"", "\"999\"", "Placing an order"];
    assert_eq!(oddities.map(|words| found(&results, words)), [false; 5]);
    assert_eq!(results["findings"].as_array().unwrap().len(), 3, "{:#}", results["findings"]);

    std::fs::rename(project.path("findings"), project.path("features/found")).unwrap();
    let kept = project.results("record features/found", 1);
    let kinds: Vec<_> = each(&kept, "failure").into_iter().map(|failure| &failure["kind"]).collect();
    assert_eq!(kinds, ["check"; 3]);
    sites.set_edition("shop", "standard");
    project.retake("record features/found").exits(0);

    // The probes with an exact answer come first.
    let sound = project.results("explore features/shop.feature --max-probes 5", 0);
    assert_eq!(bugs.map(|words| found(&sound, words)), [false; 3]);
}

#[test]
fn the_user_says_what_must_always_hold_and_what_may_happen_once() {
    let config = "explore: { always: [the total is never negative], once: [I click \"Add to cart\"] }";
    let (_sites, project) = shop("three-bugs", config);
    project.retake("record --name quantity").exits(0);
    let results = project.results("explore --name quantity --max-probes 2", 1);
    let kinds: Vec<_> = results["findings"].as_array().unwrap().iter().map(|finding| &finding["kind"]).collect();
    assert_eq!(kinds, ["applied-twice", "always", "invalid-accepted"]);
}
