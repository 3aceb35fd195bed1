//! Runs the driver against a real browser, on the pages in `tests/pages`.
//!
//! `RETAKE_BROWSER=firefox` runs the same tests in Firefox. It skips those of what it lacks, which start Chromium
//! by name: `guest`, `reuse`, and in `setup` a phone, a crash on command, a debugging port and chromedriver.

mod boundaries;
mod firefox;
mod guest;
mod inputs;
mod pictures;
mod reuse;
mod setup;
mod timing;

use std::{
    cell::Cell,
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, Weak},
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::Query,
    http::HeaderMap,
    response::Redirect,
    routing::{any, get},
};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{Launcher, Name, Settings};
use crate::page::{Browser, Driver, DriverError, Handle, Input, Snapshot, SnapshotOptions, WaitUntil, driver::Opening};

const PATIENCE: Duration = Duration::from_secs(20);

/// A connection lives on the runtime that made it, so the tests share one.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

static PORT: LazyLock<u16> = LazyLock::new(|| {
    type Parameters = Query<HashMap<String, String>>;
    let slow = async |Query(query): Parameters| {
        tokio::time::sleep(Duration::from_millis(query["ms"].parse().unwrap())).await;
        (
            [("content-type", query.get("type").cloned().unwrap_or("text/html".into()))],
            query.get("say").cloned().unwrap_or_default(),
        )
    };
    let app = Router::new()
        .route("/slow", any(slow))
        .route("/headers", any(async |headers: HeaderMap| format!("{headers:?}")))
        .route("/redirect", any(async |Query(query): Parameters| Redirect::to(&query["to"])))
        .route("/socket", any(setup::socket))
        .route("/counted", any(reuse::counted))
        .route("/report.csv", get(async || ([("content-disposition", "attachment")], "a,b\n")))
        .fallback_service(tower_http::services::ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages")));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    RUNTIME.spawn(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).await });
    port
});

fn url(path: &str) -> String {
    format!("http://127.0.0.1:{}/{path}", *PORT)
}

/// The same server, as another site.
fn foreign(path: &str) -> String {
    url(path).replace("127.0.0.1", "localhost")
}

thread_local! {
    /// The browser under test.
    static NAME: Cell<Name> = Cell::new(Name::from_environment().unwrap().unwrap_or_default());
}

/// Tests that overlap share a browser, which ends with the last of them.
fn shared() -> Arc<Launcher> {
    static SHARED: Mutex<[Weak<Launcher>; 2]> = Mutex::new([Weak::new(), Weak::new()]);
    let name = NAME.get();
    let shared = &mut SHARED.lock().unwrap()[name as usize];
    let browser = shared.upgrade().unwrap_or_else(|| Arc::new(Launcher::new(Settings { name, ..Settings::default() })));
    *shared = Arc::downgrade(&browser);
    browser
}

fn on(path: &str, test: impl AsyncFnOnce(&Page)) {
    RUNTIME.block_on(async {
        let browser = shared();
        test(&Page::open(&browser, &Opening::default(), path).await).await;
    });
}

fn click(node: Handle) -> Input {
    Input::Click { node, count: 1, right: false, holding: Vec::new() }
}

struct Page(Arc<dyn Driver>);

impl Page {
    async fn open(browser: &Launcher, opening: &Opening, path: &str) -> Self {
        let page = Self(browser.open(opening).await.unwrap());
        page.send(Input::Goto(url(path))).await;
        page
    }

    async fn send(&self, input: Input) {
        self.0.perform(&input).await.unwrap();
        self.0.settle(WaitUntil::Brief).await.unwrap();
    }

    async fn look(&self) -> Snapshot {
        self.0.observe(&SnapshotOptions::default()).await.unwrap()
    }

    async fn text(&self) -> String {
        self.look().await.text(0)
    }

    /// The node with a name, preferring a control to its text.
    async fn node(&self, name: &str) -> Handle {
        let page = self.look().await;
        let named = page.nodes.iter().filter(|node| node.name.trim() == name);
        let best = named.min_by_key(|node| (!node.is_control(), node.is_text()));
        best.unwrap_or_else(|| panic!("no {name:?} in\n{}", page.outline())).handle()
    }

    /// Retries as replay does.
    async fn act(&self, name: &str, input: impl Fn(Handle) -> Input) {
        let started = Instant::now();
        loop {
            match self.0.perform(&input(self.node(name).await)).await {
                Err(DriverError::NotReady(_)) if started.elapsed() < PATIENCE => self.0.changed(PATIENCE).await,
                outcome => break outcome.unwrap_or_else(|fault| panic!("{name}: {fault:?}")),
            }
        }
        self.0.settle(WaitUntil::Brief).await.unwrap();
    }

    async fn click(&self, name: &str) {
        self.act(name, click).await;
    }

    async fn fill(&self, name: &str, text: &str) {
        self.act(name, |node| Input::Fill { node, text: text.into() }).await;
    }

    async fn refusal(&self, name: &str, input: impl Fn(Handle) -> Input) -> DriverError {
        self.0.perform(&input(self.node(name).await)).await.unwrap_err()
    }

    async fn value(&self, expression: &str) -> Value {
        self.0.evaluate(expression).await.unwrap()
    }

    /// What the page has noted since this was last asked.
    async fn notes(&self) -> String {
        self.value("notes.splice(0).join(', ')").await.as_str().unwrap().to_owned()
    }

    async fn shows(&self, text: &str) {
        let shown = self.text().await;
        assert!(shown.contains(text), "no {text:?} in:\n{shown}");
    }
}
