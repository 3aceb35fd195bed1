//! Reads and steers Firefox's pages.

use std::time::Duration;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{
    FutureExt, TryFutureExt,
    future::{BoxFuture, join_all},
};
use serde_json::{Value, json};

use super::{Bidi, call, is_cancelled, refusal, send, value};
use crate::browser::{
    connection::Fields,
    context::{Context, Stop},
    dialog::Dialog,
    picture::{Area, MASK},
    protocol::{Evaluated, Pages, Sent},
    state::{Frame, State},
};

const BETWEEN_FRAMES: Duration = Duration::from_millis(300);

fn evaluation(frame: &str, expression: &str) -> Value {
    json!({ "expression": expression, "target": { "context": frame }, "awaitPromise": true })
}

fn partition(context: &Context) -> Value {
    json!({ "type": "storageKey", "userContext": context.id })
}

#[async_trait]
impl Pages for Bidi {
    fn evaluate(&self, context: &Context, frame: &Frame, expression: &str, as_user: bool) -> Sent<Evaluated> {
        let mut params = evaluation(&frame.id, expression);
        params["userActivation"] = json!(as_user);
        send(context, "script.evaluate", params).map_ok(value::evaluated).boxed()
    }

    /// Firefox tells of an exception a task or two after it was thrown.
    async fn catch_up(&self, context: &Context) {
        let Ok(frame) = context.main_frame() else { return };
        for _ in 0..2 {
            let _ = context.run::<()>(&frame, "nextTask", json!([])).await;
        }
    }

    async fn frame_in(&self, context: &Context, parent: &Frame, element: &str) -> Result<String, Stop> {
        let window = evaluation(&parent.id, &format!("{element}?.contentWindow"));
        Ok(call(context, "script.evaluate", window).await?["result"]["value"].text("context").into())
    }

    fn install(&self, context: &Context, source: &str) -> Vec<BoxFuture<'static, (String, String)>> {
        let script = json!({ "functionDeclaration": format!("() => {{{source}}}"), "userContexts": [context.id] });
        let later = send(context, "script.addPreloadScript", script);
        let run = |frame: &String| send(context, "script.evaluate", evaluation(frame, source));
        let now = join_all(context.read(|state| state.frames.keys().map(run).collect::<Vec<_>>()));
        let installed = async {
            now.await;
            (String::new(), later.await.unwrap_or_default().text("script").to_owned())
        };
        vec![installed.boxed()]
    }

    fn uninstall(&self, context: &Context, _: &str, identifier: &str) {
        drop(send(context, "script.removePreloadScript", json!({ "script": identifier })));
    }

    fn navigate(&self, context: &Context, frame: &Frame, url: &str) -> Sent<Option<String>> {
        let reply =
            send(context, "browsingContext.navigate", json!({ "context": frame.id, "url": url, "wait": "none" }));
        // An answer with no content is cancelled, and a page may go on to another at once: both reached the app.
        let failed = |reason: &String| !is_cancelled(reason) && !reason.contains("interrupted");
        let short = |reason: String| reason.trim_start_matches("unknown error: ").trim_start_matches("Error: ").into();
        reply.map(refusal).map_ok(move |reason| reason.filter(failed).map(short)).boxed()
    }

    fn stop_loading(&self, context: &Context, frame: &Frame) {
        drop(self.evaluate(context, frame, "stop()", false));
    }

    async fn travel(&self, context: &Context, frame: &Frame, by: i64) -> Result<bool, Stop> {
        context.update(|state| state.frames.get_mut(&frame.id).map(Frame::ask));
        if by == 0 {
            // Any other reload puts back what was typed, and so an app that saved nothing would look right.
            return context.evaluate_in(frame, "location.reload(true)").await.map(|_| true);
        }
        match call(context, "browsingContext.traverseHistory", json!({ "context": frame.id, "delta": by })).await {
            Err(Stop::Gone(reason)) if reason.starts_with("no such history entry") => Ok(false),
            other => other.map(|_| true),
        }
    }

    fn close_tab(&self, context: &Context, tab: &str) -> Sent<Value> {
        send(context, "browsingContext.close", json!({ "context": tab }))
    }

    async fn bring_to_front(&self, context: &Context) -> Result<(), Stop> {
        call(context, "browsingContext.activate", json!({ "context": context.tab()?.id })).await.map(drop)
    }

    fn close_dialog(&self, context: &Context, dialog: &Dialog, accept: bool) -> Sent<Value> {
        let mut answer = json!({ "context": dialog.session, "accept": accept });
        if let Some(text) = &dialog.answer {
            answer["userText"] = json!(text);
        }
        send(context, "browsingContext.handleUserPrompt", answer)
    }

    async fn capture(&self, context: &Context, part: Option<Area>) -> Result<String, Stop> {
        let mut params = json!({ "context": context.tab()?.id });
        if let Some(Area { x, y, width, height }) = part {
            params["clip"] = json!({ "type": "box", "x": x.floor(), "y": y.floor(), "width": width, "height": height });
        }
        Ok(call(context, "browsingContext.captureScreenshot", params).await?.text("data").into())
    }

    /// Firefox has no screencast, so screenshots stand in.
    fn start_screencast(&self, context: &Context, state: &State) {
        // One could be taken between a secret's showing and its masking.
        if state.preludes.contains_key(MASK) {
            return;
        }
        let context = context.this.clone();
        tokio::spawn(async move {
            while let Some(context) = context.upgrade()
                && let Some(show) = context.read(|state| state.screencast.clone())
                && let Ok(tab) = context.tab()
            {
                let params = json!({ "context": tab.id, "format": { "type": "image/jpeg", "quality": 0.7 } });
                let shot = send(&context, "browsingContext.captureScreenshot", params);
                drop(context);
                if let Ok(shot) = shot.await {
                    show(BASE64_STANDARD.decode(shot.text("data")).unwrap_or_default());
                }
                tokio::time::sleep(BETWEEN_FRAMES).await;
            }
        });
    }

    async fn cookies(&self, context: &Context) -> Result<Value, Stop> {
        Ok(call(context, "storage.getCookies", json!({ "partition": partition(context) })).await?["cookies"].take())
    }

    async fn set_cookies(&self, context: &Context, cookies: &[Value]) -> Result<(), Stop> {
        for cookie in cookies {
            call(context, "storage.setCookie", json!({ "cookie": cookie, "partition": partition(context) })).await?;
        }
        Ok(())
    }
}
