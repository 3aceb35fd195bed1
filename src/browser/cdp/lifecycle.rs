//! Makes contexts, and sets up each tab and frame before its first script runs.

use std::{io, path::Path, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Cdp, launch, network, pages};
use crate::{
    browser::{
        Contexts, Settings,
        connection::{BROWSER, Connection, Error, Fields, Message, Reply, lock},
        context::{Context, Stop},
        launch::{Process, Scratch},
        protocol::{Lifecycle, Sent},
        script,
        state::{State, TO_ANSWER},
    },
    page::{DriverError, driver::DevTools},
};

/// The longest body of a request that is kept.
const LARGEST_POST: usize = 1 << 20;

fn attach_to(filters: Value) -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filters })
}

#[async_trait]
impl Lifecycle for Cdp {
    fn shares_a_browser(&self) -> bool {
        true
    }

    fn check(&self, _: &Settings) -> Result<(), DriverError> {
        Ok(())
    }

    async fn launch(
        &self,
        program: &Path,
        scratch: &Scratch,
        contexts: Arc<Contexts>,
    ) -> io::Result<(Connection, Process)> {
        launch::launch(program, scratch, contexts).await
    }

    fn capabilities(&self, settings: &Settings) -> Value {
        let mut options = json!({ "args": launch::arguments(settings) });
        if let Some(path) = &settings.path {
            options["binary"] = json!(path);
        }
        // The server must leave native dialogs for the scenario to answer.
        json!({ "browserName": "chrome", "unhandledPromptBehavior": "ignore", "goog:chromeOptions": options })
    }

    async fn greet(&self, connection: &Connection, _: &Settings) -> Result<(), Error> {
        connection
            .call(BROWSER, "Target.setAutoAttach", attach_to(json!([{ "type": "page" }, { "type": "shared_worker" }])))
            .await
            .map(drop)
    }

    fn route(&self, contexts: &Contexts, connection: &Connection, event: &Message) {
        if let Some(guest) = contexts.guests().iter().find(|guest| guest.owns(event)) {
            guest.hear(event);
        } else if let Some(context) = contexts.all().iter().find(|context| context.owns(event)) {
            context.hear(event);
        } else if event.method == "Target.attachedToTarget" && event.params["targetInfo"].text("type") != "browser" {
            let_go(contexts, connection, event);
        } else if event.method == "Fetch.requestPaused" {
            let added = contexts.settings.headers_for(event.params["request"].text("url"));
            network::release(connection, &event.session, &event.params, added);
        } else if event.method == "Inspector.targetReloadedAfterCrash" {
            // A service worker that we hold on to has been started again.
            connection.send(&event.session, "Runtime.runIfWaitingForDebugger", json!({}));
        }
    }

    async fn create_context(&self, connection: &Connection, settings: &Settings) -> Result<String, Error> {
        let mut options = json!({ "disposeOnDetach": true });
        if let Some(proxy) = &settings.proxy {
            options["proxyServer"] = json!(proxy);
        }
        Ok(connection.call(BROWSER, "Target.createBrowserContext", options).await?.text("browserContextId").into())
    }

    async fn open_tab(&self, context: &Context) -> Result<Vec<(&'static str, Sent<Value>)>, Error> {
        let saving = json!({
            "browserContextId": context.id, "behavior": "allowAndName",
            "downloadPath": context.downloads, "eventsEnabled": true,
        });
        context.connection.send(BROWSER, "Browser.setDownloadBehavior", saving);
        let (width, height, _) = context.settings.screen();
        let tab = json!({
            "url": "about:blank", "browserContextId": context.id, "width": width, "height": height, "newWindow": true,
        });
        context.connection.call(BROWSER, "Target.createTarget", tab).await?;
        context.until(Instant::now() + TO_ANSWER, |state| !state.tabs.is_empty()).await;
        Ok(std::mem::take(&mut *lock(&context.first_setup)))
    }

    async fn intercept(&self, context: &Context) -> Result<(), Stop> {
        if let Some(patterns) = context.read(|state| network::interception(context, state)) {
            context.call(&context.tab()?.session, "Fetch.enable", patterns).await?;
        }
        Ok(())
    }

    fn retire(&self, context: &Context) {
        context.bequeath();
    }

    fn remove(&self, context: &Context) {
        context.connection.send(BROWSER, "Target.disposeBrowserContext", json!({ "browserContextId": context.id }));
    }

    async fn flush(&self, connection: &Connection) -> Reply {
        connection.call(BROWSER, "Browser.getVersion", json!({})).await
    }

    async fn lend(&self, context: Arc<Context>) -> Result<DevTools, DriverError> {
        context.lend().await
    }
}

/// Resumes a worker, or somebody else's tab.
fn let_go(contexts: &Contexts, connection: &Connection, event: &Message) {
    let (stranger, target) = (event.params.text("sessionId"), &event.params["targetInfo"]);
    let lasting = matches!(target.text("type"), "service_worker" | "shared_worker");
    let all = contexts.all();
    let owner = all.iter().rfind(|context| context.id == target.text("browserContextId"));
    if let Some(context) = owner {
        context.update(|state| {
            state.traces.lasting_worker |= lasting;
            state.traces.worker = true;
        });
    }
    // Its requests pass no page, so it is kept for the sake of the app's headers.
    if let Some(pattern) = owner.filter(|_| lasting).and_then(|context| network::app_requests(context)) {
        connection.send(stranger, "Fetch.enable", json!({ "patterns": [pattern] }));
        return connection.send(stranger, "Runtime.runIfWaitingForDebugger", json!({}));
    }
    let resumed = connection.call(stranger, "Runtime.runIfWaitingForDebugger", json!({}));
    let (connection, parent, detach) = (connection.clone(), event.session.clone(), json!({ "sessionId": stranger }));
    tokio::spawn(async move {
        // A service worker that is let go any sooner stays paused.
        let _ = resumed.await;
        connection.send(&parent, "Target.detachFromTarget", detach);
    });
}

/// Sets up a tab or a frame that waits, paused, to run its first script.
pub(super) fn set_up(context: &Arc<Context>, state: &State, session: &str, tab: bool) {
    let mut commands = vec![
        ("Page.enable", json!({}), ""),
        ("Runtime.enable", json!({}), ""),
        ("Runtime.setMaxCallStackSizeToCapture", json!({ "size": 0 }), ""),
        ("Network.enable", json!({ "maxPostDataSize": LARGEST_POST }), ""),
        ("Runtime.addBinding", json!({ "name": "__retakeTell" }), ""),
        ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script::SOURCE, "runImmediately": true }), ""),
        // Workers too, as one that is filtered out is paused all the same, and never resumed.
        ("Target.setAutoAttach", attach_to(json!([{}])), ""),
    ];
    commands.extend(context.settings.emulation(tab));
    commands.extend(network::interception(context, state).map(|patterns| ("Fetch.enable", patterns, "")));
    for (method, params, setting) in commands {
        let reply = context.connection.call(session, method, params);
        if context.opening.get().is_none() {
            lock(&context.first_setup).push((setting, Box::pin(reply)));
        }
    }
    for (purpose, prelude) in &state.preludes {
        let install = pages::install_in(context, session, &prelude.source);
        let (context, purpose) = (context.clone(), purpose.clone());
        tokio::spawn(async move { context.installed(&purpose, install.await) });
    }
    if tab && state.screencast.is_some() {
        pages::film(context, session);
    }
    context.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
}
