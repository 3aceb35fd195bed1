//! Reads and steers Chromium's pages.

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        dom::DescribeNodeParams,
        network::CookieParam,
        page::{
            AddScriptToEvaluateOnNewDocumentParams, BringToFrontParams, CaptureScreenshotFormat,
            CaptureScreenshotParams, GetLayoutMetricsParams, GetNavigationHistoryParams, HandleJavaScriptDialogParams,
            NavigateParams, NavigateReturns, NavigateToHistoryEntryParams, ReloadParams,
            RemoveScriptToEvaluateOnNewDocumentParams, StartScreencastFormat, StartScreencastParams, StopLoadingParams,
            Viewport,
        },
        storage::{GetCookiesParams, SetCookiesParams},
        target::CloseTargetParams,
    },
    js_protocol::runtime::{EvaluateParams, EvaluateReturns, RemoteObjectType},
};
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Cdp,
    command::{AnyCommand, call, call_all, post, request, send},
    events::thrown,
};
use crate::{
    browser::{
        connection::BROWSER,
        context::{Context, Stop},
        dialog::Dialog,
        picture::Area,
        protocol::{Evaluated, Pages, Sent},
        state::{Frame, State},
    },
    page::DriverError,
};

fn evaluation(frame: &Frame, expression: &str) -> EvaluateParams {
    // For an empty frame this is refused, where leaving it out would reach the frame around.
    let world = frame.world.as_ref().map_or("none", |world| &world.unique);
    let unique_context_id = frame.parent.is_some().then(|| world.into());
    EvaluateParams { await_promise: Some(true), unique_context_id, ..EvaluateParams::new(expression) }
}

pub(super) fn for_each_document(source: &str) -> AddScriptToEvaluateOnNewDocumentParams {
    AddScriptToEvaluateOnNewDocumentParams {
        run_immediately: Some(true),
        ..AddScriptToEvaluateOnNewDocumentParams::new(source)
    }
}

pub(super) fn install_in(context: &Context, session: &str, source: &str) -> BoxFuture<'static, (String, String)> {
    let (reply, session) = (request(&context.connection, session, for_each_document(source)), session.to_owned());
    reply.map(|reply| (session, reply.map(|added| added.identifier.into()).unwrap_or_default())).boxed()
}

pub(super) fn film(context: &Context, session: &str) {
    let format = StartScreencastParams {
        format: Some(StartScreencastFormat::Jpeg),
        quality: Some(70),
        max_width: Some(2560),
        max_height: Some(2560),
        every_nth_frame: None,
    };
    post(&context.connection, session, format);
}

#[async_trait]
impl Pages for Cdp {
    fn evaluate(&self, context: &Context, frame: &Frame, expression: &str, as_user: bool) -> Sent<Evaluated> {
        let command = EvaluateParams {
            return_by_value: Some(true),
            user_gesture: Some(as_user),
            ..evaluation(frame, expression)
        };
        let read = |reply: EvaluateReturns| match reply.exception_details {
            Some(details) => Evaluated::Threw(thrown(&json!(details))),
            None if reply.result.r#type == RemoteObjectType::Undefined => Evaluated::Undefined,
            None => Evaluated::Value(reply.result.value.unwrap_or_default()),
        };
        request(&context.connection, &frame.session, command).map_ok(read).boxed()
    }

    /// They came before the last reply.
    async fn catch_up(&self, _: &Context) {}

    async fn frame_in(&self, context: &Context, parent: &Frame, element: &str) -> Result<String, Stop> {
        let object_id = call(context, &parent.session, evaluation(parent, element)).await?.result.object_id;
        let described = call(context, &parent.session, DescribeNodeParams { object_id, ..Default::default() }).await?;
        Ok(described.node.frame_id.map(String::from).unwrap_or_default())
    }

    fn install(&self, context: &Context, source: &str) -> Vec<BoxFuture<'static, (String, String)>> {
        context.read(|state| state.sessions.keys().map(|session| install_in(context, session, source)).collect())
    }

    fn uninstall(&self, context: &Context, session: &str, identifier: &str) {
        post(&context.connection, session, RemoveScriptToEvaluateOnNewDocumentParams::new(identifier.to_owned()));
    }

    fn navigate(&self, context: &Context, frame: &Frame, url: &str) -> Sent<Option<String>> {
        // A download, an answer with no content, and an error status with no body: all reached the app.
        const REACHED: [&str; 4] =
            ["", "net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE", "net::ERR_INVALID_AUTH_CREDENTIALS"];
        let read = |reply: NavigateReturns| reply.error_text.filter(|reason| !REACHED.contains(&reason.as_str()));
        request(&context.connection, &frame.session, NavigateParams::new(url)).map_ok(read).boxed()
    }

    fn stop_loading(&self, context: &Context, frame: &Frame) {
        post(&context.connection, &frame.session, StopLoadingParams {});
    }

    async fn travel(&self, context: &Context, frame: &Frame, by: i64) -> Result<bool, Stop> {
        let command: AnyCommand = if by == 0 {
            ReloadParams::default().into()
        } else {
            let history = call(context, &frame.session, GetNavigationHistoryParams {}).await;
            let history = history.map_err(DriverError::from)?;
            let entry = usize::try_from(history.current_index + by).ok().and_then(|index| history.entries.get(index));
            let Some(entry) = entry.filter(|entry| entry.url != "about:blank") else { return Ok(false) };
            NavigateToHistoryEntryParams::new(entry.id).into()
        };
        context.update(|state| state.frames.get_mut(&frame.id).map(Frame::ask));
        context.bounded(send(&context.connection, &frame.session, command)).await.map(|_| true)
    }

    fn close_tab(&self, context: &Context, tab: &str) -> Sent<Value> {
        send(&context.connection, BROWSER, CloseTargetParams::new(tab.to_owned()))
    }

    async fn bring_to_front(&self, context: &Context) -> Result<(), Stop> {
        call_all(context, vec![BringToFrontParams {}.into()]).await
    }

    fn close_dialog(&self, context: &Context, dialog: &Dialog, accept: bool) -> Sent<Value> {
        let prompt_text = Some(dialog.answer.clone().unwrap_or_default());
        send(&context.connection, &dialog.session, HandleJavaScriptDialogParams { accept, prompt_text })
    }

    async fn capture(&self, context: &Context, part: Option<Area>) -> Result<String, Stop> {
        let session = context.tab()?.session;
        let mut shot = CaptureScreenshotParams {
            format: Some(CaptureScreenshotFormat::Png),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        if let Some(Area { x, y, width, height }) = part {
            let view = call(context, &session, GetLayoutMetricsParams {}).await?.css_visual_viewport;
            shot.clip = Some(Viewport {
                x: (view.page_x + x).floor(),
                y: (view.page_y + y).floor(),
                width: width.min(view.client_width - x).max(1.0),
                height: height.min(view.client_height - y).max(1.0),
                scale: 1.0,
            });
        }
        Ok(call(context, &session, shot).await?.data.into())
    }

    fn start_screencast(&self, context: &Context, state: &State) {
        state.tabs.iter().for_each(|tab| film(context, &tab.session));
    }

    async fn cookies(&self, context: &Context) -> Result<Value, Stop> {
        let own = GetCookiesParams { browser_context_id: Some(context.id.clone().into()) };
        Ok(json!(call(context, BROWSER, own).await?.cookies))
    }

    async fn set_cookies(&self, context: &Context, cookies: &[Value]) -> Result<(), Stop> {
        // The parser's own error could quote a cookie.
        let malformed = |_| DriverError::Failed("a saved cookie is not in Chromium's form".into());
        let cookies = cookies.iter().map(CookieParam::deserialize).collect::<Result<_, _>>().map_err(malformed)?;
        let browser_context_id = Some(context.id.clone().into());
        call(context, BROWSER, SetCookiesParams { cookies, browser_context_id }).await.map(drop)
    }
}
