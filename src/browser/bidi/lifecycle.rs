//! Opens a BiDi session, and makes a user context for each scenario.

use std::{io, path::Path, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Bidi, events, launch, send};
use crate::{
    browser::{
        Contexts, Settings,
        connection::{BROWSER, Connection, Error, Fields, Message, Reply},
        context::{Context, Stop},
        launch::{Process, Scratch},
        network::LARGEST_RESPONSE,
        protocol::{Lifecycle, Sent},
        script,
        settings::Device,
        state::TO_ANSWER,
    },
    page::{DriverError, driver::DevTools},
};

const EVENTS: [&str; 5] = ["browsingContext", "input", "log", "network", "script.message"];

/// Dialogs are left for the scenario to answer. A file chooser is closed, and its input is then given the files.
fn prompts() -> Value {
    json!({ "default": "ignore", "beforeUnload": "ignore", "file": "dismiss" })
}

#[async_trait]
impl Lifecycle for Bidi {
    /// Only one of Firefox's tabs has the focus, and a page without it gets no focus or change events.
    fn shares_a_browser(&self) -> bool {
        false
    }

    fn check(&self, settings: &Settings) -> Result<(), DriverError> {
        let reason = if settings.cdp_url.is_some() {
            "Firefox has no DevTools address for browser.cdp_url. Use browser.webdriver_url"
        } else if matches!(settings.device, Some(Device::Ipad | Device::Iphone | Device::Android)) {
            "Firefox cannot act as a phone or a tablet. Set browser.viewport in place of browser.device, or use Chromium"
        } else {
            return Ok(());
        };
        Err(DriverError::Launch(reason.into()))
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
        let mut options = json!({ "args": launch::arguments(settings), "prefs": launch::preferences() });
        if let Some(path) = &settings.path {
            options["binary"] = json!(path);
        }
        json!({
            "browserName": "firefox", "webSocketUrl": true, "unhandledPromptBehavior": prompts(),
            "moz:firefoxOptions": options,
        })
    }

    async fn greet(&self, connection: &Connection, settings: &Settings) -> Result<(), Error> {
        let call = |method, params| connection.call(BROWSER, method, params);
        if settings.webdriver_url.is_none() {
            let wanted = json!({ "unhandledPromptBehavior": prompts() });
            call("session.new", json!({ "capabilities": { "alwaysMatch": wanted } })).await?;
        }
        call("session.subscribe", json!({ "events": EVENTS })).await?;
        let bodies = json!({ "dataTypes": ["request", "response"], "maxEncodedDataSize": LARGEST_RESPONSE });
        call("network.addDataCollector", bodies).await?;
        // Every request waits for us, so it is in the log before the page can have its answer.
        call("network.addIntercept", json!({ "phases": ["beforeRequestSent", "authRequired"] })).await.map(drop)
    }

    fn route(&self, contexts: &Contexts, connection: &Connection, event: &Message) {
        events::route(contexts, connection, event);
    }

    async fn create_context(&self, connection: &Connection, settings: &Settings) -> Result<String, Error> {
        let mut options = json!({ "acceptInsecureCerts": settings.accept_self_signed });
        if let Some(proxy) = &settings.proxy {
            options["proxy"] = match proxy.socks {
                true => json!({ "proxyType": "manual", "socksProxy": proxy.address, "socksVersion": 5 }),
                false => json!({ "proxyType": "manual", "httpProxy": proxy.address, "sslProxy": proxy.address }),
            };
        }
        Ok(connection.call(BROWSER, "browser.createUserContext", options).await?.text("userContext").into())
    }

    async fn open_tab(&self, context: &Context) -> Result<Vec<(&'static str, Sent<Value>)>, Error> {
        let apply = |method, mut params: Value| {
            params["userContexts"] = json!([context.id]);
            send(context, method, params)
        };
        let scripts = json!({
            "functionDeclaration": format!("(tell) => {{ globalThis.__retakeTell = tell; (() => {{{}}})(); }}", script::SOURCE),
            "arguments": [{ "type": "channel", "value": { "channel": "retake" } }],
        });
        apply("script.addPreloadScript", scripts).await?;
        let saving = json!({ "type": "allowed", "destinationFolder": context.downloads });
        apply("browser.setDownloadBehavior", json!({ "downloadBehavior": saving })).await?;

        let Settings { locale, time_zone, .. } = &*context.settings;
        let (width, height, scale) = context.settings.screen();
        let size = json!({ "width": width, "height": height });
        let settings = [
            Some(("viewport", "browsingContext.setViewport", json!({ "viewport": size, "devicePixelRatio": scale }))),
            Some(("viewport", "emulation.setScreenSettingsOverride", json!({ "screenArea": size }))),
            locale.as_ref().map(|locale| ("locale", "emulation.setLocaleOverride", json!({ "locale": locale }))),
            time_zone.as_ref().map(|zone| ("time_zone", "emulation.setTimezoneOverride", json!({ "timezone": zone }))),
        ];
        let mut replies: Vec<(_, Sent<Value>)> = Vec::new();
        for (setting, method, params) in settings.into_iter().flatten() {
            replies.push((setting, Box::pin(std::future::ready(apply(method, params).await))));
        }
        send(context, "browsingContext.create", json!({ "type": "tab", "userContext": context.id })).await?;
        context.within(TO_ANSWER, |state| !state.tabs.is_empty()).await;
        Ok(replies)
    }

    async fn intercept(&self, _: &Context) -> Result<(), Stop> {
        Ok(())
    }

    fn retire(&self, context: &Context) {
        context.dispose();
    }

    fn remove(&self, context: &Context) {
        drop(send(context, "browser.removeUserContext", json!({ "userContext": context.id })));
    }

    async fn flush(&self, connection: &Connection) -> Reply {
        connection.call(BROWSER, "session.status", json!({})).await
    }

    async fn lend(&self, _: Arc<Context>) -> Result<DevTools, DriverError> {
        Err(DriverError::Failed(
            "this step drives the page over DevTools, which Firefox lacks. Run it in Chromium".into(),
        ))
    }
}
