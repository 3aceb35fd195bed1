use axum::response::{AppendHeaders, IntoResponse};
use serde_json::json;

use super::*;

/// Says how often its `key` has been asked for. The other parameters become its headers.
pub(super) async fn counted(Query(mut query): Query<HashMap<String, String>>) -> impl IntoResponse {
    static COUNTS: LazyLock<Mutex<HashMap<String, u32>>> = LazyLock::new(Mutex::default);
    let mut counts = COUNTS.lock().unwrap();
    let count = counts.entry(query.remove("key").unwrap()).or_default();
    *count += 1;
    let kind = query.remove("type").unwrap_or("text/plain".into());
    ([("content-type", kind)], AppendHeaders(query), format!("count = {count}"))
}

/// Runs scenarios one after another in a browser of their own.
fn in_turn(scenarios: usize, scenario: impl AsyncFn(usize, &Page)) {
    RUNTIME.block_on(async {
        let browser = Launcher::new(Settings::default());
        for turn in 1..=scenarios {
            let page = Page::open(&browser, &Opening { reuse: true, ..Opening::default() }, "traces.html").await;
            scenario(turn, &page).await;
            page.0.close().await;
            assert!(matches!(page.0.observe(&SnapshotOptions::default()).await, Err(DriverError::Lost(_))));
        }
        browser.close().await;
    });
}

#[test]
fn a_wiped_context_keeps_the_apps_code_and_nothing_else() {
    in_turn(2, async |turn, page| {
        assert_eq!(page.value("script('kept')").await, json!(1));
        assert_eq!(page.value("traces()").await, json!([]));
        assert_eq!(page.value("counted('key=parting')").await, json!(format!("count = {turn}")));
        assert_eq!(page.value("history.length").await, json!(2), "the blank page, and this one, in turn {turn}");
        page.value("__retake.frames(3)").await;
        assert!(!page.text().await.contains("Pointed at"));

        page.click("Point here").await;
        page.value("leaveTraces()").await;
        assert_eq!(page.value("traces()").await.as_array().unwrap().len(), 7);
        page.shows("Pointed at").await;
    });
}

#[test]
fn cached_data_is_fetched_again_once_in_each_scenario_that_uses_it() {
    let lifetimes = [
        "cache-control=max-age=600",
        "last-modified=Mon, 01 Jan 2001 00:00:00 GMT",
        "expires=Fri, 01 Jan 2100 00:00:00 GMT",
    ];
    in_turn(4, async |turn, page| {
        assert_eq!(page.value("script('beside-data')").await, json!(1));
        let Some(count) = [Some(1), Some(2), None, Some(3)][turn - 1] else { return };
        for (key, lifetime) in lifetimes.iter().enumerate().cycle().take(2 * lifetimes.len()) {
            let said = page.value(&format!("counted('key=data*{key}&{lifetime}#part')")).await;
            assert_eq!(said, json!(format!("count = {count}")), "{lifetime}");
        }
        page.send(Input::Goto(url("counted?key=page&cache-control=max-age=600"))).await;
        page.shows(&format!("count = {count}")).await;
    });
}

#[test]
fn data_cached_from_another_origin_is_fetched_again() {
    let address = foreign("counted?key=foreign&cache-control=max-age=600&access-control-allow-origin=*");
    in_turn(2, async |turn, page| {
        let said = page.value(&format!("fetch('{address}').then((response) => response.text())")).await;
        assert_eq!(said, json!(format!("count = {turn}")));
    });
}

/// A script that gives what a shared worker, which would outlive its page, makes of an expression.
fn ask_worker(expression: &str) -> String {
    let source =
        format!("let asked = 0; onconnect = async (event) => event.ports[0].postMessage(await ({expression}))");
    let source: String = url::form_urlencoded::byte_serialize(source.as_bytes()).collect();
    let worker =
        format!("new SharedWorker('slow?ms=0&type=text/javascript&say={source}', {{ extendedLifetime: true }})");
    format!("new Promise((done) => {worker}.port.onmessage = (event) => done(event.data))")
}

#[test]
fn a_shared_worker_starts_afresh_in_a_wiped_context() {
    in_turn(3, async |_, page| {
        assert_eq!(page.value("script('beside-worker')").await, json!(1));
        assert_eq!([page.value(&ask_worker("++asked")).await, page.value(&ask_worker("++asked")).await], [1, 2]);
    });
}

#[test]
fn data_that_a_shared_worker_cached_is_fetched_again() {
    let fetches = ask_worker("fetch('counted?key=worker&cache-control=max-age=600').then((it) => it.text())");
    in_turn(3, async |turn, page| assert_eq!(page.value(&fetches).await, json!(format!("count = {turn}"))));
}

#[test]
fn a_context_that_cannot_be_wiped_is_not_used_again() {
    let frame = format!("Object.assign(document.createElement('iframe'), {{ src: '{}', onload }})", foreign("headers"));
    let spoilers = [
        "navigator.serviceWorker.register('slow?ms=0&type=text/javascript').then(() => navigator.serviceWorker.ready).then(() => 0)",
        &format!("new Promise((onload) => document.body.append({frame})).then(() => 0)"),
        &ask_worker("fetch('slow?ms=0', { method: 'POST' }).then(() => 0)"),
        "void open('headers')",
        "void fetch('slow?ms=5000', { method: 'POST', keepalive: true })",
        "0",
    ];
    in_turn(spoilers.len(), async |turn, page| {
        assert_eq!(page.value("script('spoilt')").await, json!(turn));
        page.value(spoilers[turn - 1]).await;
    });
}
