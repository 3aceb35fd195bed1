//! Wipes a context for the next scenario, which then needs no new renderer and finds the app's code compiled.
//!
//! Only a context whose every trace can be removed is wiped. Any other is thrown away.

use std::{collections::HashSet, mem::take, time::Duration};

use indexmap::IndexMap;
use serde_json::json;

use super::inputs::{MOUSE, mouse_event};
use crate::browser::{
    connection::{BROWSER, Fields},
    context::{Context, Stop},
    pointer::Point,
    script::invocation,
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
    /// A service worker or a shared worker has run, which can outlive its page.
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
        let asset = matches!(kind, "Script" | "Stylesheet" | "Font" | "Image" | "Manifest") && status < 400;
        if !asset && url.starts_with("http") && may_go_stale(status, headers) {
            self.cached.insert(without_fragment(url).to_owned());
        }
    }
}

fn without_fragment(url: &str) -> &str {
    url.split_once('#').map_or(url, |(resource, _)| resource)
}

/// Whether the browser could use a response again though the app's answer has changed.
fn may_go_stale(status: u16, headers: &IndexMap<String, String>) -> bool {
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
            ..Self::default()
        }
    }
}

impl Context {
    /// Ends this context. Its tab goes to an heir, if it can be wiped.
    pub(super) fn bequeath(&self) {
        let reuses = self.opening.get().is_some_and(|opening| opening.reuse);
        let Some(contexts) = self.contexts.upgrade().filter(|_| reuses && self.read(State::can_be_wiped)) else {
            return self.dispose();
        };
        // Listed first, so that no event falls between the two.
        let heir = Self::new(self.downloads.clone(), self.id.clone(), self.connection.clone(), &contexts);
        self.update(|state| {
            heir.update(|heirs| *heirs = State { traces: take(&mut state.traces), ..state.take_tab() });
            state.released = true;
        });
        self.dispose();
        let _ = std::fs::remove_dir_all(&self.downloads);
        contexts.keep(tokio::spawn(async move {
            let wiped = tokio::time::timeout(TO_WIPE, heir.wipe()).await;
            matches!(wiped, Ok(Ok(true))).then_some(heir)
        }));
    }

    /// False if something may be left.
    async fn wipe(&self) -> Result<bool, Stop> {
        let session = self.tab()?.session;
        let call = |method, params| self.call(&session, method, params);
        let (_, left) = futures::try_join!(
            // Else the page would save its state, or send it to the app, as it is left.
            call("Emulation.setScriptExecutionDisabled", json!({ "value": true })),
            call(
                "Runtime.evaluate",
                json!({ "expression": invocation("leave", &json!([])), "awaitPromise": true, "returnByValue": true })
            ),
        )?;
        let origin = left["result"]["value"].text("value");
        self.goto("about:blank").await?;
        // The page says that it has gone before the browser knows, and the history is the browser's.
        self.within(TO_ANSWER, |state| state.current_frames().all(|frame| frame.stopped == frame.navigations)).await;
        let (traces, mut stale) = self.update(|state| (take(&mut state.traces), take(&mut state.stale)));
        if traces.are_lasting() || !traces.origins.contains(origin) {
            return Ok(false);
        }
        let mut commands = vec![
            call("Storage.clearDataForOrigin", json!({ "origin": origin, "storageTypes": "all" })),
            self.call(BROWSER, "Storage.clearCookies", json!({ "browserContextId": self.id })),
            call("Page.resetNavigationHistory", json!({})),
            call("Fetch.disable", json!({})),
            call(MOUSE, mouse_event(&Point::OUTSIDE.moved(false), 0)),
            call("Emulation.setScriptExecutionDisabled", json!({ "value": false })),
        ];
        stale.extend(traces.cached);
        // Asking another origin to skip the cache takes a header that it may not allow.
        let own = format!("{origin}/");
        if traces.worker || stale.len() > MOST_STALE || stale.iter().any(|url| !url.starts_with(&own)) {
            stale.clear();
            commands.push(call("Network.clearBrowserCache", json!({})));
        }
        futures::future::try_join_all(commands).await?;
        self.alive()?;
        self.update(|state| *state = State { stale, ..state.take_tab() });
        Ok(true)
    }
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
