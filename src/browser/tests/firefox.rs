use serde_json::json;

use super::*;

#[test]
#[ignore = "needs Firefox"]
fn a_sample_of_the_tests_passes_in_firefox() {
    NAME.set(Name::Firefox);
    // Held, so that one Firefox serves them all.
    let _browser = shared();
    boundaries::frames_of_any_origin_are_read_and_used();
    boundaries::native_dialogs_are_answered_like_any_other();
    inputs::a_reload_forgets_what_was_typed();
    inputs::both_kinds_of_drag_drop_on_the_target();
    timing::requests_are_logged_with_their_input_body_and_hops();
    on("windows.html", async |page| {
        assert!(matches!(page.0.devtools().await, Err(DriverError::Failed(reason)) if reason.contains("Firefox")));
    });
}

#[test]
fn settings_that_firefox_cannot_honour_are_refused() {
    for (key, value) in [("device", "iphone"), ("cdp_url", "http://127.0.0.1:9")] {
        let browser = Launcher::new(serde_json::from_value(json!({ "name": "firefox", key: value })).unwrap());
        let fault = RUNTIME.block_on(browser.start()).unwrap_err().to_string();
        assert!(fault.contains(&format!("browser.{key}")), "{fault}");
    }
}
