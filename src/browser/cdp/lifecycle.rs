//! Makes contexts, and sets up each tab and frame before its first script runs.

use std::{io, path::Path, sync::Arc};

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        browser::{GetVersionParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams},
        network::EnableParams as WatchNetwork,
        page::EnableParams as WatchPage,
        target::{
            CreateBrowserContextParams, CreateTargetParams, DetachFromTargetParams, DisposeBrowserContextParams,
            FilterEntry, SetAutoAttachParams, TargetFilter,
        },
    },
    js_protocol::runtime::{
        AddBindingParams, EnableParams as WatchRuntime, RunIfWaitingForDebuggerParams,
        SetMaxCallStackSizeToCaptureParams,
    },
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Cdp,
    command::{AnyCommand, call, post, request, send},
    emulation, events, guest, launch, network, pages, reuse, workers,
};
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
const LARGEST_POST: i64 = 1 << 20;

/// Attaches to the targets of these types, where `None` is any, and holds them until they are resumed.
fn attach_to(types: &[Option<&str>]) -> SetAutoAttachParams {
    let entries = types.iter().map(|kind| FilterEntry { r#type: kind.map(String::from), exclude: None });
    let filter = Some(TargetFilter::new(entries.collect::<Vec<_>>()));
    SetAutoAttachParams { auto_attach: true, wait_for_debugger_on_start: true, flatten: Some(true), filter }
}

pub(super) fn detach(connection: &Connection, parent: &str, session: &str) {
    post(connection, parent, DetachFromTargetParams { session_id: Some(session.to_owned().into()) });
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
        send(connection, BROWSER, attach_to(&[Some("page"), Some("shared_worker")])).await.map(drop)
    }

    fn route(&self, contexts: &Contexts, connection: &Connection, event: &Message) {
        let all = contexts.all();
        let has_worker = |state: &State| state.workers.contains_key(workers::subject(event));
        if let Some(context) = all.iter().find(|context| context.read(has_worker)) {
            context.update(|state| workers::hear(state, event));
        }
        if let Some(guest) = contexts.guests().iter().find(|guest| guest.owns(event)) {
            guest.hear(event);
        } else if let Some(context) = all.iter().find(|context| events::owns(context, event)) {
            events::hear(context, event);
        } else if event.method == "Target.attachedToTarget" && event.params["targetInfo"].text("type") != "browser" {
            let_go(contexts, connection, event);
        } else if event.method == "Fetch.requestPaused" {
            let added = contexts.settings.headers_for(event.params["request"].text("url"));
            network::release(connection, &event.session, &event.params, added);
        } else if event.method == "Inspector.targetReloadedAfterCrash" {
            // A worker that we hold on to has been started again.
            post(connection, &event.session, RunIfWaitingForDebuggerParams {});
        }
    }

    async fn create_context(&self, connection: &Connection, settings: &Settings) -> Result<String, Error> {
        let options = CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_server: settings.proxy.clone().map(String::from),
            ..Default::default()
        };
        Ok(request(connection, BROWSER, options).await?.browser_context_id.into())
    }

    async fn open_tab(&self, context: &Context) -> Result<Vec<(&'static str, Sent<Value>)>, Error> {
        let saving = SetDownloadBehaviorParams {
            behavior: SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: Some(context.id.clone().into()),
            download_path: Some(context.downloads.to_string_lossy().into()),
            events_enabled: Some(true),
        };
        post(&context.connection, BROWSER, saving);
        let (width, height, _) = context.settings.screen();
        let tab = CreateTargetParams {
            browser_context_id: Some(context.id.clone().into()),
            width: Some(width.into()),
            height: Some(height.into()),
            new_window: Some(true),
            ..CreateTargetParams::new("about:blank")
        };
        send(&context.connection, BROWSER, tab).await?;
        context.until(Instant::now() + TO_ANSWER, |state| !state.tabs.is_empty()).await;
        Ok(std::mem::take(&mut *lock(&context.first_setup)))
    }

    async fn intercept(&self, context: &Context) -> Result<(), Stop> {
        if let Some(patterns) = context.read(|state| network::interception(context, state)) {
            call(context, &context.tab()?.session, patterns).await?;
        }
        Ok(())
    }

    fn retire(&self, context: &Context) {
        reuse::bequeath(context);
    }

    fn remove(&self, context: &Context) {
        post(&context.connection, BROWSER, DisposeBrowserContextParams::new(context.id.clone()));
    }

    async fn flush(&self, connection: &Connection) -> Reply {
        send(connection, BROWSER, GetVersionParams {}).await
    }

    async fn lend(&self, context: Arc<Context>) -> Result<DevTools, DriverError> {
        guest::lend(context).await
    }
}

/// Resumes a worker, or somebody else's tab.
fn let_go(contexts: &Contexts, connection: &Connection, event: &Message) {
    let (stranger, target) = (event.params.text("sessionId"), &event.params["targetInfo"]);
    let lasting = matches!(target.text("type"), "service_worker" | "shared_worker");
    let all = contexts.all();
    let owner = all.iter().rfind(|context| context.id == target.text("browserContextId"));
    let is_shared = target.text("type") == "shared_worker";
    let is_followed = is_shared && owner.is_some_and(|context| workers::follow(context, stranger, target));
    if let Some(context) = owner.filter(|_| !is_followed) {
        context.update(|state| {
            state.traces.lasting_worker |= lasting;
            state.traces.worker = true;
        });
    }
    // Its requests pass no page, so it is kept for the sake of the app's headers.
    let pattern = owner.filter(|_| lasting).and_then(|context| network::app_requests(context));
    if is_followed || pattern.is_some() {
        pattern.into_iter().for_each(|pattern| post(connection, stranger, network::hold_back(vec![pattern])));
        return post(connection, stranger, RunIfWaitingForDebuggerParams {});
    }
    let resumed = send(connection, stranger, RunIfWaitingForDebuggerParams {});
    let (connection, parent, stranger) = (connection.clone(), event.session.clone(), stranger.to_owned());
    tokio::spawn(async move {
        // A service worker that is let go any sooner stays paused.
        let _ = resumed.await;
        detach(&connection, &parent, &stranger);
    });
}

/// Sets up a tab or a frame that waits, paused, to run its first script.
pub(super) fn set_up(context: &Arc<Context>, state: &State, session: &str, tab: bool) {
    let watching: [AnyCommand; 7] = [
        WatchPage::default().into(),
        WatchRuntime::default().into(),
        SetMaxCallStackSizeToCaptureParams::new(0).into(),
        WatchNetwork { max_post_data_size: Some(LARGEST_POST), ..Default::default() }.into(),
        AddBindingParams::new("__retakeTell").into(),
        pages::for_each_document(script::SOURCE).into(),
        // Workers too, as one that is filtered out is paused all the same, and never resumed.
        attach_to(&[None]).into(),
    ];
    let mut commands = Vec::from(watching.map(|command| (command, "")));
    commands.extend(emulation::commands(&context.settings, tab));
    commands.extend(network::interception(context, state).map(|patterns| (patterns.into(), "")));
    for (command, setting) in commands {
        let reply = send(&context.connection, session, command);
        if context.opening.get().is_none() {
            lock(&context.first_setup).push((setting, reply));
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
    post(&context.connection, session, RunIfWaitingForDebuggerParams {});
}
