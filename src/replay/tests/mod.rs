//! The verdict of a replay, given what the app does. No browser is started.

mod scripted;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use scripted::{Reaction, Scripted};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{Worker, verify};
use crate::{
    event::{FailureKind, Purpose},
    project::{app::App, config::Config, suite},
    recording::{FORMAT, Store},
};

const CLICK: &str = "do: [{click: button \"Save\"}]";
const SAVE: &str = "do: [{click: button \"Save\", sends: POST /notes}]";
const TRY: &str = "do: [{click: button \"Save\", tries: POST /notes}]";
const SEE_SAVED: &str = "expect: [{text: Note saved}]";
const SAVED: &str = "status: Note saved";
const FAILED: &str = "alert: Could not store the note";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// An app that only answers.
static APP: LazyLock<(Arc<Config>, Arc<App>)> = LazyLock::new(|| {
    RUNTIME.block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(async || "")).await });
        let mut config = Config::for_url(env!("CARGO_MANIFEST_DIR"), url.parse().unwrap());
        config.timeouts.step = Duration::ZERO;
        let config = Arc::new(config);
        (config.clone(), Arc::new(App::start(config).await.unwrap()))
    })
});

/// How a recording with these steps fails, if it does.
fn replay(steps: &[&str], reactions: &[Reaction]) -> Option<FailureKind> {
    let text = |step: &str| if step.starts_with("do") { "When it is used" } else { "Then it is right" };
    let feature: String = steps.iter().map(|step| format!("{}\n", text(step))).collect();
    let scenario = suite::parse("test.feature", &format!("Feature: F\nScenario: S\n{feature}")).unwrap().remove(0);
    let recorded = |step: &&str| serde_yaml::from_str::<Value>(&format!("step: {}\n{step}", text(step))).unwrap();
    let recording = json!({ "format": FORMAT, "scenario": "S", "steps": Vec::from_iter(steps.iter().map(recorded)) });
    let (config, app) = APP.clone();
    let worker = Worker {
        app,
        browser: Arc::new(Scripted(reactions.into())),
        store: Arc::new(Store::new(&config)),
        config,
        code: None,
        options: Default::default(),
        sessions: Default::default(),
    };
    let recording = serde_json::from_value(recording).unwrap();
    let played = RUNTIME.block_on(verify(&worker, &scenario, &recording, Arc::new(|_| {}), Purpose::Replaying));
    played.outcome.failure.map(|failure| failure.kind)
}

fn shows(page: &'static str) -> Reaction {
    Reaction { page, ..Reaction::default() }
}

fn answers(status: u16, answer: &'static str, page: &'static str) -> Reaction {
    Reaction { write: Some(("/notes", status, answer)), ..shows(page) }
}

#[test]
fn a_write_must_recur_and_end_as_it_did() {
    use FailureKind::{Check, Effect};
    let see_error = "expect: [{text: Could not store the note}]";
    let cases: [(&[&str], Reaction, Option<FailureKind>); 12] = [
        (&[SAVE, SEE_SAVED], answers(200, "{}", SAVED), None),
        (&[SAVE, SEE_SAVED], answers(200, "{}", ""), Some(Check)),
        (&[SAVE, SEE_SAVED], shows(SAVED), Some(Effect)),
        (&[SAVE, SEE_SAVED], Reaction { write: Some(("/track", 200, "{}")), ..shows(SAVED) }, Some(Effect)),
        (&[SAVE, SEE_SAVED], answers(500, "{}", SAVED), Some(Effect)),
        (&[SAVE, SEE_SAVED], answers(200, r#"{"ok": false}"#, SAVED), Some(Effect)),
        (&[SAVE], answers(200, "{}", FAILED), Some(Effect)),
        (&[SAVE, see_error], answers(200, "{}", FAILED), None),
        (&[CLICK], answers(500, "{}", ""), Some(Effect)),
        (&[CLICK, SEE_SAVED], answers(403, "{}", SAVED), Some(Effect)),
        (&[TRY, see_error], answers(422, "{}", FAILED), None),
        (&[TRY], answers(200, "{}", SAVED), Some(Effect)),
    ];
    for (steps, reaction, verdict) in cases {
        assert_eq!(replay(steps, &[reaction]), verdict, "{steps:?} on {reaction:?}");
    }
}

#[test]
fn a_claim_must_outlast_the_pages_timers() {
    use FailureKind::{Check, Effect};
    let no_error = "expect: [{absent: error}]";
    let slowly = |page| Reaction { after_slow_timer: Some(page), ..answers(200, "{}", SAVED) };
    let late = |page| Reaction { after_late_timer: Some(page), ..answers(200, "{}", SAVED) };
    let cases: [(&[&str], Reaction, Option<FailureKind>); 10] = [
        (&[SAVE, SEE_SAVED], slowly(SAVED), None),
        (&[SAVE, SEE_SAVED], slowly(""), Some(Check)),
        (&[SAVE, SEE_SAVED, CLICK], slowly(""), Some(Check)),
        (&[SAVE], slowly(FAILED), Some(Effect)),
        (&[SAVE, CLICK], slowly(FAILED), Some(Effect)),
        (&[SAVE, SEE_SAVED], late(""), None),
        (&[SAVE, SEE_SAVED], late(FAILED), Some(Check)),
        (&[SAVE, no_error], late(FAILED), Some(Check)),
        (&[CLICK, no_error], shows("status: Saving..."), Some(Check)),
        (&[CLICK, no_error], shows("generic \"List\" [busy]"), Some(Check)),
    ];
    for (steps, reaction, verdict) in cases {
        assert_eq!(replay(steps, &[reaction, shows("")]), verdict, "{steps:?} on {reaction:?}");
    }
}

#[test]
fn what_should_have_gone_must_have_been_there() {
    let steps = [CLICK, CLICK, "expect: [{no_text: Milk, earlier: true}]"];
    assert_eq!(replay(&steps, &[shows("listitem: Milk"), shows("")]), None);
    assert_eq!(replay(&steps, &[shows("listitem: Oat drink"), shows("")]), Some(FailureKind::Check));
}

#[test]
fn a_claim_that_checks_nothing_fails() {
    assert_eq!(replay(&[CLICK, "by: waiting"], &[shows("")]), Some(FailureKind::Check));
}

#[test]
fn a_write_that_a_lost_browser_did_not_send_is_no_fault_of_the_app() {
    assert_eq!(replay(&[SAVE], &[Reaction { is_lost: true, ..shows("") }]), Some(FailureKind::Browser));
}

fn any_reaction() -> impl Strategy<Value = Reaction> {
    let writes = [(200, "{}"), (200, "{}"), (204, ""), (200, r#"{"error": "full"}"#), (409, "{}"), (500, "{}")];
    let write = prop::option::weighted(0.9, select(writes.map(|(status, answer)| ("/notes", status, answer)).to_vec()));
    let page = || select(vec![SAVED, SAVED, SAVED, FAILED, "", "status: Note saved\nalert: Could not send it"]);
    (write, page(), prop::option::of(page())).prop_map(|(write, page, after_slow_timer)| Reaction {
        write,
        after_slow_timer,
        ..shows(page)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// However early the replay looked, only the answer and the page at rest count.
    #[test]
    fn a_save_is_green_only_if_it_was_accepted_and_stays_confirmed(reaction in any_reaction(), goes_on: bool) {
        let is_accepted = matches!(reaction.write, Some((_, 200, "{}") | (_, 204, _)));
        let is_confirmed = reaction.after_slow_timer.unwrap_or(reaction.page) == SAVED;
        let steps = &[SAVE, SEE_SAVED, CLICK][..2 + usize::from(goes_on)];
        prop_assert_eq!(replay(steps, &[reaction, shows("")]).is_none(), is_accepted && is_confirmed);
    }
}
