//! Wipes a context for the next scenario, which then needs no new renderer and finds the app's code compiled.
//!
//! Only a context whose every trace can be removed is wiped. Any other is thrown away.

use std::{collections::HashSet, mem::take, time::Duration};

use chromiumoxide_cdp::cdp::browser_protocol::{
    emulation::SetScriptExecutionDisabledParams,
    fetch,
    network::ClearBrowserCacheParams,
    page::ResetNavigationHistoryParams,
    storage::{ClearCookiesParams, ClearDataForOriginParams},
};
use indexmap::IndexMap;
use serde_json::json;

use super::{
    command::{call, call_all},
    inputs::mouse_event,
    network::is_asset,
    workers,
};
use crate::browser::{
    connection::BROWSER,
    context::{Context, Stop},
    navigation,
    pointer::Point,
    state::{State, TO_ANSWER},
};

/// A page that takes longer to leave is stuck, and a new context is quicker.
const TO_WIPE: Duration = Duration::from_secs(2);

/// With more stale answers than this, the whole cache is emptied.
const MOST_STALE: usize = 200;

/// What a scenario has left in its context.
#[derive(Default)]
pub(in crate::browser) struct Traces {
    /// The origins of its documents, each of which may have stored something.
    pub origins: HashSet<String>,
    /// The URLs of answers that can depend on the app's data, and may lie in the HTTP cache.
    cached: HashSet<String>,
    /// A worker has run, which may have put anything in that cache.
    pub worker: bool,
    /// A worker has run that can outlive its page, or whose write can.
    pub lasting_worker: bool,
    /// The browser has been given a name and password, which it keeps and cannot be told to forget.
    pub http_auth: bool,
    /// Another DevTools client has been let in, which may have changed anything.
    pub guest: bool,
}

impl Traces {
    pub fn are_lasting(&self) -> bool {
        self.lasting_worker || self.http_auth || self.guest || self.origins.len() > 1
    }

    /// Notes a response to a request of this DevTools resource type.
    pub fn answered(&mut self, kind: &str, url: &str, status: u16, headers: &IndexMap<String, String>) {
        if !is_asset(kind, status) && url.starts_with("http") && may_go_stale(status, headers) {
            self.cached.insert(without_fragment(url).to_owned());
        }
    }
}

fn without_fragment(url: &str) -> &str {
    url.split_once('#').map_or(url, |(resource, _)| resource)
}

/// Whether the browser could use a response again though the app's answer has changed.
pub(super) fn may_go_stale(status: u16, headers: &IndexMap<String, String>) -> bool {
    let control = headers.get("cache-control").map(|value| value.to_lowercase()).unwrap_or_default();
    let directives = || control.split(',').map(str::trim);
    if directives().any(|directive| directive == "no-store") {
        return false;
    }
    // A reset can turn dates and revision numbers back, so asking the app again is no protection.
    let validated = ["last-modified", "etag"].iter().any(|name| headers.contains_key(*name));
    let lives = |directive: &str| match directive.split_once('=') {
        Some(("max-age" | "stale-while-revalidate", seconds)) => seconds != "0",
        _ => false,
    };
    let says_its_age = directives().any(|directive| directive == "no-cache" || directive.starts_with("max-age="));
    let lasts_unsaid = headers.contains_key("expires") || matches!(status, 300 | 301 | 308 | 410);
    validated || directives().any(lives) || (lasts_unsaid && !says_its_age)
}

impl State {
    fn can_be_wiped(&self) -> bool {
        let only_first_tab = matches!(&self.tabs[..], [tab] if tab.first);
        let at_rest = self.dialog.is_none() && self.busy().is_none() && !self.traffic.is_sending(&self.activity);
        let unaltered = self.preludes.is_empty() && self.screencast.is_none();
        self.lost.is_none() && only_first_tab && at_rest && unaltered && !self.traces.are_lasting()
    }

    /// Gives up the tab, with nothing of what happened in it.
    fn take_tab(&mut self) -> Self {
        Self {
            tabs: take(&mut self.tabs),
            visits: take(&mut self.visits),
            sessions: take(&mut self.sessions),
            frames: take(&mut self.frames),
            frames_seen: self.frames_seen,
            stale: take(&mut self.stale),
            workers: take(&mut self.workers),
            ..Self::default()
        }
    }
}

/// Ends this context. Its tab goes to an heir, if it can be wiped.
pub(super) fn bequeath(context: &Context) {
    let reuses = context.opening.get().is_some_and(|opening| opening.reuse);
    let Some(contexts) = context.contexts.upgrade().filter(|_| reuses && context.read(State::can_be_wiped)) else {
        return context.dispose();
    };
    // Listed first, so that no event falls between the two.
    let heir = Context::new(context.downloads.clone(), context.id.clone(), context.connection.clone(), &contexts);
    context.update(|state| {
        heir.update(|heirs| *heirs = State { traces: take(&mut state.traces), ..state.take_tab() });
        state.released = true;
    });
    context.dispose();
    let _ = std::fs::remove_dir_all(&context.downloads);
    contexts.keep(tokio::spawn(async move {
        let wiped = tokio::time::timeout(TO_WIPE, wipe(&heir)).await;
        matches!(wiped, Ok(Ok(true))).then_some(heir)
    }));
}

/// False if something may be left.
async fn wipe(context: &Context) -> Result<bool, Stop> {
    let frame = context.main_frame()?;
    let (_, origin) = futures::try_join!(
        // Else the page would save its state, or send it to the app, as it is left.
        call(context, &frame.session, SetScriptExecutionDisabledParams::new(true)),
        context.run::<String>(&frame, "leave", json!([])),
    )?;
    navigation::goto(context, "about:blank").await?;
    // The page says that it has gone before the browser knows, and the history is the browser's.
    context.within(TO_ANSWER, |state| state.current_frames().all(|frame| frame.stopped == frame.navigations)).await;
    let workers_ended = workers::end_all(context).await;
    let (traces, mut stale) = context.update(|state| (take(&mut state.traces), take(&mut state.stale)));
    if !workers_ended || traces.are_lasting() || !traces.origins.contains(&origin) {
        return Ok(false);
    }
    let mut commands = vec![
        ClearDataForOriginParams::new(&origin, "all").into(),
        ResetNavigationHistoryParams {}.into(),
        fetch::DisableParams {}.into(),
        mouse_event(&Point::OUTSIDE.moved(false), 0).into(),
        SetScriptExecutionDisabledParams::new(false).into(),
    ];
    stale.extend(traces.cached);
    // Asking another origin to skip the cache takes a header that it may not allow.
    let own = format!("{origin}/");
    if traces.worker || stale.len() > MOST_STALE || stale.iter().any(|url| !url.starts_with(&own)) {
        stale.clear();
        commands.push(ClearBrowserCacheParams {}.into());
    }
    let cookies = ClearCookiesParams { browser_context_id: Some(context.id.clone().into()) };
    futures::try_join!(call_all(context, commands), call(context, BROWSER, cookies))?;
    context.alive()?;
    context.update(|state| *state = State { stale, ..state.take_tab() });
    Ok(true)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_answer_goes_stale_if_the_browser_may_keep_it() {
        type Headers = &'static [(&'static str, &'static str)];
        let cases: [(u16, Headers, bool); 8] = [
            (200, &[], false),
            (301, &[], true),
            (200, &[("cache-control", "Private, Max-Age=60")], true),
            (200, &[("cache-control", "max-age=0, stale-while-revalidate=60")], true),
            (200, &[("cache-control", "no-cache"), ("etag", "\"2\"")], true),
            (200, &[("cache-control", "no-store"), ("etag", "\"2\"")], false),
            (200, &[("cache-control", "max-age=0"), ("expires", "Fri, 01 Jan 2100 00:00:00 GMT")], false),
            (200, &[("expires", "Fri, 01 Jan 2100 00:00:00 GMT")], true),
        ];
        for (status, headers, stale) in cases {
            let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
            assert_eq!(super::may_go_stale(status, &headers), stale, "{status} {headers:?}");
        }
    }
}
