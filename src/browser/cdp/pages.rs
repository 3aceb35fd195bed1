//! Reads and steers Chromium's pages.

use async_trait::async_trait;
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use serde_json::{Value, json};

use super::{Cdp, events::thrown};
use crate::{
    browser::{
        connection::{BROWSER, Fields},
        context::{Context, Stop},
        dialog::Dialog,
        picture::Area,
        protocol::{Evaluated, Pages, Sent},
        state::{Frame, State},
    },
    page::DriverError,
};

/// The parameters of `Runtime.evaluate`.
fn evaluation(frame: &Frame, expression: &str) -> Value {
    let mut params = json!({ "expression": expression, "awaitPromise": true });
    if frame.parent.is_some() {
        // For an empty frame this is refused, where leaving it out would reach the frame around.
        params["uniqueContextId"] = json!(frame.world.as_ref().map_or("none", |world| &world.unique));
    }
    params
}

pub(super) fn install_in(context: &Context, session: &str, source: &str) -> BoxFuture<'static, (String, String)> {
    let params = json!({ "source": source, "runImmediately": true });
    let (reply, session) =
        (context.connection.call(session, "Page.addScriptToEvaluateOnNewDocument", params), session.to_owned());
    reply.map(|reply| (session, reply.unwrap_or_default().text("identifier").to_owned())).boxed()
}

pub(super) fn film(context: &Context, session: &str) {
    let format = json!({ "format": "jpeg", "quality": 70, "maxWidth": 2560, "maxHeight": 2560 });
    context.connection.send(session, "Page.startScreencast", format);
}

#[async_trait]
impl Pages for Cdp {
    fn evaluate(&self, context: &Context, frame: &Frame, expression: &str, as_user: bool) -> Sent<Evaluated> {
        let mut params = evaluation(frame, expression);
        (params["returnByValue"], params["userGesture"]) = (json!(true), json!(as_user));
        let read = |mut reply: Value| match reply.get("exceptionDetails") {
            Some(details) => Evaluated::Threw(thrown(details)),
            None if reply["result"].text("type") == "undefined" => Evaluated::Undefined,
            None => Evaluated::Value(reply["result"]["value"].take()),
        };
        context.connection.call(&frame.session, "Runtime.evaluate", params).map_ok(read).boxed()
    }

    /// They came before the last reply.
    async fn catch_up(&self, _: &Context) {}

    async fn frame_in(&self, context: &Context, parent: &Frame, element: &str) -> Result<String, Stop> {
        let found = context.call(&parent.session, "Runtime.evaluate", evaluation(parent, element)).await?;
        let object = json!({ "objectId": found["result"]["objectId"] });
        Ok(context.call(&parent.session, "DOM.describeNode", object).await?["node"].text("frameId").into())
    }

    fn install(&self, context: &Context, source: &str) -> Vec<BoxFuture<'static, (String, String)>> {
        context.read(|state| state.sessions.keys().map(|session| install_in(context, session, source)).collect())
    }

    fn uninstall(&self, context: &Context, session: &str, identifier: &str) {
        let script = json!({ "identifier": identifier });
        context.connection.send(session, "Page.removeScriptToEvaluateOnNewDocument", script);
    }

    fn navigate(&self, context: &Context, frame: &Frame, url: &str) -> Sent<Option<String>> {
        let read = |reply: Value| match reply.text("errorText") {
            // A download, an answer with no content, and an error status with no body: all reached the app.
            "" | "net::ERR_ABORTED" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" | "net::ERR_INVALID_AUTH_CREDENTIALS" => {
                None
            }
            reason => Some(reason.to_owned()),
        };
        context.connection.call(&frame.session, "Page.navigate", json!({ "url": url })).map_ok(read).boxed()
    }

    fn stop_loading(&self, context: &Context, frame: &Frame) {
        context.connection.send(&frame.session, "Page.stopLoading", json!({}));
    }

    async fn travel(&self, context: &Context, frame: &Frame, by: i64) -> Result<bool, Stop> {
        let (method, params) = if by == 0 {
            ("Page.reload", json!({}))
        } else {
            let history = context.call(&frame.session, "Page.getNavigationHistory", json!({}));
            let history = history.await.map_err(DriverError::from)?;
            let index = history["currentIndex"].as_i64().and_then(|now| usize::try_from(now + by).ok());
            let entry = index.and_then(|index| history.list("entries").get(index));
            let Some(entry) = entry.filter(|entry| entry.text("url") != "about:blank") else { return Ok(false) };
            ("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }))
        };
        context.update(|state| state.frames.get_mut(&frame.id).map(Frame::ask));
        context.call(&frame.session, method, params).await.map(|_| true)
    }

    fn close_tab(&self, context: &Context, tab: &str) -> Sent<Value> {
        context.connection.call(BROWSER, "Target.closeTarget", json!({ "targetId": tab })).boxed()
    }

    async fn bring_to_front(&self, context: &Context) -> Result<(), Stop> {
        context.call(&context.tab()?.session, "Page.bringToFront", json!({})).await.map(drop)
    }

    fn close_dialog(&self, context: &Context, dialog: &Dialog, accept: bool) -> Sent<Value> {
        let answer = json!({ "accept": accept, "promptText": dialog.answer.as_deref().unwrap_or_default() });
        context.connection.call(&dialog.session, "Page.handleJavaScriptDialog", answer).boxed()
    }

    async fn capture(&self, context: &Context, part: Option<Area>) -> Result<String, Stop> {
        let session = context.tab()?.session;
        let mut params = json!({ "format": "png", "optimizeForSpeed": true });
        if let Some(Area { x, y, width, height }) = part {
            let metrics = context.call(&session, "Page.getLayoutMetrics", json!({})).await?;
            let view = |key: &str| metrics["cssVisualViewport"][key].as_f64().unwrap_or_default();
            params["clip"] = json!({
                "x": (view("pageX") + x).floor(), "y": (view("pageY") + y).floor(), "scale": 1,
                "width": width.min(view("clientWidth") - x).max(1.0),
                "height": height.min(view("clientHeight") - y).max(1.0),
            });
        }
        Ok(context.call(&session, "Page.captureScreenshot", params).await?.text("data").into())
    }

    fn start_screencast(&self, context: &Context, state: &State) {
        state.tabs.iter().for_each(|tab| film(context, &tab.session));
    }

    async fn cookies(&self, context: &Context) -> Result<Value, Stop> {
        let own = json!({ "browserContextId": context.id });
        Ok(context.call(BROWSER, "Storage.getCookies", own).await?["cookies"].take())
    }

    async fn set_cookies(&self, context: &Context, cookies: &[Value]) -> Result<(), Stop> {
        let cookies = json!({ "browserContextId": context.id, "cookies": cookies });
        context.call(BROWSER, "Storage.setCookies", cookies).await.map(drop)
    }
}
