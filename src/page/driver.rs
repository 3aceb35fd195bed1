//! What the rest of retake needs from a browser.

use std::{path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Handle, Modifier, Node, Snapshot, Tab, Way};

/// Opens isolated sessions.
#[async_trait]
pub(crate) trait Browser: Send + Sync {
    /// A fresh context on a blank page, with no cookies or storage but those of `options.session`.
    async fn open(&self, options: &Opening) -> Result<Arc<dyn Driver>, DriverError>;

    async fn close(&self);
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Opening {
    pub session: Option<Session>,
    /// Keep the bodies of responses to scripts, and of documents, in [`Request::response`].
    pub keep_responses: bool,
    /// The origins that the top-level page may go to. Empty allows all. Another is not loaded, and
    /// is listed in [`Activity::blocked`].
    pub origins: Vec<String>,
    /// The context may be one that was used and wiped, and may be wiped for another.
    pub reuse: bool,
    /// How many milliseconds the page's clock is ahead of the real one.
    pub clock: i64,
}

/// Cookies and local storage, in a form that only the driver reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Session(pub serde_json::Value);

/// One person's browser context. It follows a tab that the page opens, and returns when that closes.
#[async_trait]
pub(crate) trait Driver: Send + Sync {
    /// The current tab, with its frames' nodes under their `frame` nodes. An open native confirm,
    /// prompt or question on leaving is shown alone, as a modal `alertdialog` of kind `native` with its text, a textbox for a
    /// prompt, and buttons "OK" and "Cancel". Alerts are accepted at once and listed in the activity.
    async fn observe(&self, look: &SnapshotOptions) -> Result<Snapshot, DriverError>;

    /// One node's value and state, with no names or children. `None` once it has gone.
    async fn read_node(&self, node: Handle) -> Result<Option<Node>, DriverError>;

    /// Says yes if the browser is asking whether to leave the page. That is part of the last input, and no new one.
    async fn leave(&self) -> Result<(), DriverError>;

    /// Tries once to send an input, and never waits for its control. Returns when the page has
    /// handled the events, or for a navigation input, when the document has loaded.
    async fn perform(&self, input: &Input) -> Result<(), DriverError>;

    /// Waits for the work that the inputs so far started, up to a cap that is not an error.
    async fn settle(&self, patience: WaitUntil) -> Result<(), DriverError>;

    /// Returns when the page may have changed since it was last observed, or after `longest`.
    async fn changed(&self, longest: Duration);

    /// What has happened since the context was opened.
    async fn activity(&self) -> Activity;

    /// A PNG of the viewport with these nodes outlined. Text equal to any of `mask` is painted over.
    async fn screenshot(&self, outline: &[Handle], mask: &[String]) -> Result<Vec<u8>, DriverError>;

    /// Scrolls a node into view as a person could, and says whether it then puts pixels on the screen:
    /// not transparent, covered or off screen. Judged from screenshots, not from styles.
    async fn painted(&self, node: Handle) -> Result<bool, DriverError>;

    async fn session(&self) -> Result<Session, DriverError>;

    /// Evaluates a user's own expression in the main frame, awaiting a promise.
    async fn evaluate(&self, expression: &str) -> Result<serde_json::Value, DriverError>;

    /// Sends JPEG frames of the current tab to `frames` until the context closes, masked as screenshots are.
    async fn screencast(&self, mask: &[String], frames: Box<dyn Fn(Vec<u8>) + Send + Sync>) -> Result<(), DriverError>;

    /// Waits for a person to do one thing in the browser window, and holds a click or key back from
    /// the page, so that the caller can observe the page as it was and then perform it.
    async fn gesture(&self) -> Result<Input, DriverError>;

    /// Lets another DevTools client, such as Playwright, drive this context until the result is dropped.
    #[allow(dead_code, reason = "called by the steps that are written in JavaScript")]
    async fn devtools(&self) -> Result<DevTools, DriverError> {
        Err(DriverError::Failed("this browser has no DevTools address: only Chromium has".into()))
    }

    async fn close(&self);
}

/// An address that shows one context as a browser's default one. Downloads stay with the [`Driver`].
#[allow(dead_code, reason = "read by the steps that are written in JavaScript")]
pub(crate) struct DevTools {
    /// A loopback WebSocket. Whoever knows it can drive the page, so it is never logged.
    pub url: String,
    /// The target id of the current tab.
    pub target: String,
    /// Dropping it closes the address and detaches its clients.
    pub _open: Box<dyn Send + Sync>,
}

/// What an observation should include.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct SnapshotOptions {
    /// Also hidden nodes, flagged as such.
    pub hidden: bool,
    /// Flags the elements that match this CSS selector as `Picked`.
    pub selector: Option<String>,
    /// Lets a huge page leave out the records that mention none of these lower-case words.
    pub focus: Vec<String>,
    /// Also each node's place on the screen.
    pub rects: bool,
    /// Also these attributes of each node.
    pub attributes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WaitUntil {
    /// Before the next input: navigations, and the requests and zero-delay work that inputs started.
    Brief,
    /// Before a result that will be looked at again: as [`Self::Full`], but for the slow timers that a page set as
    /// it loaded. [`Activity::has_slow_timers`] then says whether any is left.
    Ready,
    /// Before an absence, a count or a position is trusted: also short timers, transitions and all
    /// that they start. Repeating and long-lived work is ignored.
    Full,
    /// As [`Self::Full`], but fires those slow timers in turn, without waiting for them.
    Hurried,
    /// Before a scenario ends on an absence: also fires the longer timers that inputs set, without waiting for them.
    Final,
}

impl WaitUntil {
    /// As the log words it.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::Brief => "wait for loads and answers",
            Self::Ready => "wait until ready",
            Self::Full => "wait for rest",
            Self::Hurried => "run slow timers",
            Self::Final => "run late timers",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Goto(String),
    Back,
    Forward,
    Reload,
    /// On a text node, at the text. On a hidden or covered checkbox or radio, through its label.
    Click {
        node: Handle,
        count: u8,
        right: bool,
        holding: Vec<Modifier>,
    },
    /// Selects a node's text, and copies it.
    Copy(Handle),
    /// Pastes this text, or else what this context last copied.
    Paste {
        node: Handle,
        text: Option<String>,
    },
    /// Puts the page's clock so many milliseconds ahead of the real one, and fires the timers due within `fire`.
    Clock {
        offset: i64,
        fire: Duration,
    },
    Hover(Handle),
    /// Replaces what a text field, editor, date or colour input, or slider holds, as a person would.
    /// Dates and times are in ISO form. The focus stays in the field.
    Fill {
        node: Handle,
        text: String,
    },
    /// Leaves exactly these options of a native select chosen, by index in `Node::options`.
    Select {
        node: Handle,
        options: Vec<usize>,
    },
    /// Focuses `node` if given, then presses a key or chord such as `Enter`, `a` or `Control+Shift+K`.
    Press {
        node: Option<Handle>,
        key: String,
    },
    /// Types at the caret, key by key.
    Type(String),
    /// To a file input, to a control that opens the file chooser, or onto a drop zone.
    Upload {
        node: Handle,
        files: Vec<PathBuf>,
    },
    /// By HTML drag and drop or by pointer events, whichever the page uses.
    Drag {
        node: Handle,
        to: Handle,
    },
    /// Scrolls the node, or the nearest scrolling box in or around it, or else the page.
    Scroll {
        node: Option<Handle>,
        way: Way,
    },
    /// Clicks a spot where there is no control and no pop-up.
    ClickOutside,
    SwitchTab(Tab),
    CloseTab,
}

impl Input {
    pub fn click(node: Handle) -> Self {
        Self::Click { node, count: 1, right: false, holding: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum DriverError {
    /// Nothing was sent, so trying again is safe. Reads after "it": "is covered by …", "is disabled".
    #[error("{0}")]
    NotReady(String),
    /// The input cannot work, or may have reached the page. It must not be tried again.
    #[error("{0}")]
    Failed(String),
    #[error("could not load {url}: {reason}")]
    Unreachable { url: String, reason: String },
    /// The page crashed or hung, or the browser went away. The next context starts afresh.
    #[error("{0}")]
    Lost(String),
    /// No browser could be started.
    #[error("{0}")]
    Launch(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    /// How many inputs have been sent.
    pub inputs: usize,
    /// Documents, fetches, XHRs and beacons in order, each hop of a redirect apart, and any other that failed.
    pub requests: Vec<Request>,
    pub console_errors: Vec<String>,
    /// Uncaught exceptions and rejections.
    pub exceptions: Vec<String>,
    /// How many of them came before the last input, or as a page loaded since.
    pub old_exceptions: usize,
    pub downloads: Vec<Download>,
    /// The number of the input that came before each alert, and its text.
    pub alerts: Vec<(usize, String)>,
    /// Top-level URLs outside [`Opening::origins`].
    pub blocked: Vec<String>,
    pub tabs: usize,
    /// The browser is asking whether to leave the page.
    pub leaving: bool,
    /// Nothing has told of a change since the last observation.
    #[serde(skip)]
    pub is_unchanged: bool,
    /// The last settling left timers that [`WaitUntil::Full`] would wait for.
    #[serde(skip)]
    pub has_slow_timers: bool,
    /// What was last copied in this context.
    pub clipboard: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    /// The value of [`Activity::inputs`] when it started.
    pub input: usize,
    pub method: String,
    pub url: String,
    pub kind: RequestKind,
    /// The address of the document that sent it. For a document, its own.
    pub page: String,
    /// It loads the tab's own document.
    pub top: bool,
    pub content_type: Option<String>,
    pub body: Option<String>,
    /// `None` while it is pending, or if it failed.
    pub status: Option<u16>,
    pub error: Option<String>,
    pub response_type: Option<String>,
    /// Kept when [`Opening::keep_responses`] is set, and always for a script's write that is answered in JSON.
    pub response: Option<String>,
    /// Counts up as responses end, so that a late answer can be told from a newer one.
    pub finished: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RequestKind {
    Document,
    #[default]
    Fetch,
    Beacon,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Download {
    pub name: String,
    pub complete: bool,
    /// Where it is until the context closes, if the browser shares our disk.
    pub path: Option<PathBuf>,
}
