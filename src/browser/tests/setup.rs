use axum::{
    extract::{FromRequestParts, WebSocketUpgrade},
    http::StatusCode,
    response::IntoResponse,
};
use serde_json::json;

use super::{
    super::{Contexts, cdp::launch::arguments, connection::BROWSER, launch, remote},
    *,
};

fn settings(json: Value) -> Settings {
    Settings { app_origin: url("").parse().ok(), ..serde_json::from_value(json).unwrap() }
}

/// Sends the headers of its handshake.
pub(super) async fn socket(headers: HeaderMap, upgrade: WebSocketUpgrade) -> axum::response::Response {
    upgrade.on_upgrade(async move |mut socket| drop(socket.send(format!("{headers:?}").into()).await))
}

#[test]
fn settings_shape_the_page_and_credentials_go_only_to_the_app() {
    RUNTIME.block_on(async {
        let browser = Launcher::new(settings(json!({
            "name": NAME.get(), "viewport": { "width": 412, "height": 915 }, "locale": "de-DE", "time_zone": "Asia/Tokyo",
            "basic_auth": { "username": "a", "password": "b" }, "headers": { "X-Tenant": "blue" },
        })));
        let page = Page::open(&browser, &Opening::default(), "headers").await;
        for sent in ["Basic YTpi", "\"x-tenant\": \"blue\"", "de-DE"] {
            page.shows(sent).await;
        }
        let facts = page.value("[screen.width, (1.5).toLocaleString(), new Date(0).getHours()]").await;
        assert_eq!(facts, json!([412, "1,5", 9]));
        let worker = "slow?ms=0&type=text/javascript&say=onmessage=e=>fetch(`headers`).then(r=>r.text()).then(t=>e.source.postMessage(t))";
        let ask = format!(
            "new Promise(async (done) => {{
                navigator.serviceWorker.onmessage = (event) => done(event.data);
                await navigator.serviceWorker.register('{worker}');
                (await navigator.serviceWorker.ready).active.postMessage(0);
            }})"
        );
        assert!(page.value(&ask).await.to_string().contains("blue"), "a service worker's request");
        let heard = async |url: String| {
            let socket = format!("new WebSocket('{}')", url.replacen("http", "ws", 1));
            page.value(&format!("new Promise((done) => {socket}.onmessage = (event) => done(event.data))")).await.to_string()
        };
        assert!(!heard(foreign("socket")).await.contains("blue"));
        // Chromium lets nobody change a WebSocket's handshake.
        assert_eq!(heard(url("socket")).await.contains("blue"), NAME.get() == Name::Firefox);
        page.send(Input::Goto(url(&format!("redirect?to={}", foreign("headers"))))).await;
        let elsewhere = page.text().await;
        assert!(elsewhere.contains("localhost") && !elsewhere.contains("Basic") && !elsewhere.contains("blue"));
        page.send(Input::Goto(url("clicks.html"))).await;
        page.click("Under the bar").await;
        assert_eq!(page.notes().await, "Under the bar");
        browser.close().await;
    });
}

#[test]
fn a_phone_says_so_in_its_user_agent_and_its_client_hints() {
    RUNTIME.block_on(async {
        let browser = Launcher::new(settings(json!({ "device": "android" })));
        let page = Page::open(&browser, &Opening::default(), "headers").await;
        for sent in ["Linux; Android", r#""sec-ch-ua-mobile": "?1""#, r#""sec-ch-ua-platform": "\"Android\"""#] {
            page.shows(sent).await;
        }
        let facts = page.value("[screen.width, navigator.userAgentData.mobile, navigator.maxTouchPoints > 0]").await;
        assert_eq!(facts, json!([412, true, true]));
        page.send(Input::Goto(url("clicks.html"))).await;
        page.click("Under the bar").await;
        assert_eq!(page.notes().await, "Under the bar");
    });
}

#[test]
fn pages_are_fetched_through_the_proxy() {
    RUNTIME.block_on(async {
        // Our server answers a proxy's request as it would any other.
        let browser = Launcher::new(settings(json!({ "name": NAME.get(), "proxy": url("") })));
        let page = Page(browser.open(&Opening::default()).await.unwrap());
        page.send(Input::Goto("http://app.invalid/headers".into())).await;
        page.shows("app.invalid").await;
    });
}

#[test]
fn a_bad_setting_is_named() {
    RUNTIME.block_on(async {
        let fault = Launcher::new(settings(json!({ "name": NAME.get(), "time_zone": "Mars/Base" })))
            .open(&Opening::default())
            .await
            .err();
        assert!(
            matches!(&fault, Some(DriverError::Launch(reason)) if reason.contains("browser.time_zone")),
            "{fault:?}"
        );
    });
}

#[test]
fn a_browser_that_goes_while_a_page_loads_is_lost_and_the_app_is_not_blamed() {
    RUNTIME.block_on(async {
        let browser = Launcher::new(Settings::default());
        let page = Page::open(&browser, &Opening::default(), "headers").await;
        let connection = browser.pool.lock().await.running[0].connection.clone();
        let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let goto = Input::Goto(format!("http://{}/", silent.local_addr().unwrap()));
        let crash = async {
            let asked = silent.accept().await;
            (connection.call(BROWSER, "Browser.crash", json!({})).await, asked)
        };
        let (outcome, _) = tokio::join!(page.0.perform(&goto), crash);
        assert!(matches!(outcome, Err(DriverError::Lost(_))), "{outcome:?}");
        browser.close().await;
    });
}

#[test]
fn a_crash_loses_one_context_and_closing_leaves_no_folder() {
    RUNTIME.block_on(async {
        let browser = Launcher::new(Settings::default());
        let page = Page::open(&browser, &Opening::default(), "headers").await;
        let connection = browser.pool.lock().await.running[0].connection.clone();
        let _ = connection.call(BROWSER, "Browser.crash", json!({})).await;
        assert!(matches!(page.0.observe(&SnapshotOptions::default()).await, Err(DriverError::Lost(_))));
        Page::open(&browser, &Opening::default(), "headers").await.shows("user-agent").await;
        let folder = browser.pool.lock().await.running[0].scratch.path().to_owned();
        browser.close().await;
        assert!(!folder.exists());
    });
}

#[test]
fn a_browser_in_a_container_is_reached_by_its_name_and_with_its_token() {
    RUNTIME.block_on(async {
        // As DevTools does, it refuses a host by its name, and advertises the host that it was asked for.
        let answer = async |request: axum::extract::Request| {
            let (mut parts, _) = request.into_parts();
            if parts.headers["host"] != "localhost" || parts.uri.query() != Some("token=t") {
                return StatusCode::INTERNAL_SERVER_ERROR.into_response();
            }
            match WebSocketUpgrade::from_request_parts(&mut parts, &()).await {
                Ok(upgrade) => upgrade.on_upgrade(async |_| {}),
                Err(_) => axum::Json(json!({ "webSocketDebuggerUrl": "ws://localhost/devtools" })).into_response(),
            }
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        for (query, reached) in [("?token=t", true), ("", false)] {
            let url = format!("{address}{query}").parse().unwrap();
            assert_eq!(remote::attach(&url, Arc::new(Contexts::default())).await.is_ok(), reached);
        }
    });
}

/// Starts a program that listens on a port of its choice, and reads the port from what it prints.
#[cfg(unix)]
async fn listening(command: &mut tokio::process::Command, pattern: &str) -> (launch::Process, String) {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let (output, input) = std::io::pipe().unwrap();
    let child = command.process_group(0).stdout(input.try_clone().unwrap()).stderr(input).spawn().unwrap();
    let mut lines = BufReader::new(tokio::net::unix::pipe::Receiver::from_owned_fd(output.into()).unwrap()).lines();
    let (process, pattern) = (launch::Process(child), regex::Regex::new(pattern).unwrap());
    loop {
        let line = tokio::time::timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
        if let Some(found) = pattern.captures(&line) {
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
            return (process, format!("http://127.0.0.1:{}", &found[1]));
        }
    }
}

#[cfg(unix)]
async fn moves_files_with(settings: Settings) {
    let browser = Launcher::new(settings);
    boundaries::moves_files(&Page::open(&browser, &Opening::default(), "windows.html").await).await;
    browser.close().await;
}

#[cfg(unix)]
pub(super) async fn with_a_debugging_port(test: impl AsyncFnOnce(Settings)) {
    let profile = tempfile::tempdir().unwrap();
    let mut command = tokio::process::Command::new(Settings::default().program().unwrap());
    command.args(arguments(&Settings::default())).args(["--no-sandbox", "--remote-debugging-port=0"]);
    command
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg("about:blank")
        .env("TMPDIR", profile.path());
    let (process, address) = listening(&mut command, r"ws://127.0.0.1:(\d+)").await;
    test(settings(json!({ "cdp_url": address }))).await;
    process.stop().await;
}

#[test]
#[cfg(unix)]
fn a_running_browser_is_used_by_its_debugging_port() {
    RUNTIME.block_on(with_a_debugging_port(moves_files_with));
}

#[test]
#[cfg(unix)]
#[ignore = "needs chromedriver"]
fn a_browser_is_borrowed_from_a_webdriver_server() {
    RUNTIME.block_on(async {
        let mut command = tokio::process::Command::new("chromedriver");
        let temp = tempfile::tempdir().unwrap();
        command.env("TMPDIR", temp.path());
        let (process, address) = listening(command.arg("--port=0"), r"successfully on port (\d+)").await;
        moves_files_with(settings(json!({ "webdriver_url": address, "args": ["--no-sandbox"] }))).await;
        process.stop().await;
    });
}

#[test]
#[cfg(unix)]
#[ignore = "needs geckodriver and Firefox"]
fn firefox_is_borrowed_from_a_webdriver_server() {
    RUNTIME.block_on(async {
        let mut command = tokio::process::Command::new("geckodriver");
        command.args(["--port=0", "--websocket-port=0"]);
        let (process, address) = listening(&mut command, r"Listening on 127.0.0.1:(\d+)").await;
        moves_files_with(settings(json!({ "name": "firefox", "webdriver_url": address }))).await;
        process.stop().await;
    });
}
