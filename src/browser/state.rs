//! What the browser has told us about one context.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use indexmap::{IndexMap, IndexSet};
use tokio::time::Instant;

use super::{
    cdp::{reuse::Traces, workers::SharedWorker},
    dialog::Dialog,
    network::Traffic,
};
use crate::page::{Activity, Input};

/// How long a navigation that the page asked for may take to start.
const TO_START: Duration = Duration::from_secs(2);
/// How long a server may take to answer for the page itself.
pub(super) const TO_ANSWER: Duration = Duration::from_secs(30);
/// How long a request, a frame or a document's load event is waited for.
pub(super) const TO_LOAD: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct State {
    /// Oldest first.
    pub tabs: Vec<Tab>,
    /// The ids of the tabs, in the order they were last current.
    pub visits: Vec<String>,
    /// The tab that the caller's handles come from.
    pub observed: String,
    /// The tab that each DevTools session belongs to. In BiDi, a tab's id stands for its session.
    pub sessions: HashMap<String, String>,
    pub frames: HashMap<String, Frame>,
    pub frames_seen: u32,
    /// Until when a tab that the page is opening is waited for.
    pub popup: Option<Instant>,
    pub dialog: Option<Dialog>,
    /// How many other DevTools clients are connected.
    pub guests: usize,
    /// An open alert that is left for them to close.
    pub guests_alert: Option<Dialog>,
    pub lost: Option<String>,
    /// It has been removed from the browser, or another context has taken over its tab.
    pub released: bool,
    pub traces: Traces,
    /// By session.
    pub workers: HashMap<String, SharedWorker>,
    /// What earlier scenarios left in the HTTP cache, and this one has yet to ask the app for.
    pub stale: HashSet<String>,
    /// Whether the page may differ from its last observation.
    pub stirred: bool,

    pub activity: Activity,
    pub traffic: Traffic,
    /// The id of each of the activity's downloads, and until when it is waited for.
    pub downloads: Vec<(String, Option<Instant>)>,
    pub flashes: IndexSet<String>,
    pub withdrawn: IndexSet<String>,
    /// The lines of the last observation, and of the last one before the last input.
    pub lines: Arc<HashSet<String>>,
    pub old_lines: Arc<HashSet<String>>,

    /// Scripts for every new document, by purpose.
    pub preludes: IndexMap<String, Prelude>,
    /// The session or frame, and the node, of a file input whose chooser has opened.
    pub chooser: Option<(String, serde_json::Value)>,
    pub drag: Option<serde_json::Value>,
    pub gestures: VecDeque<Input>,
    pub screencast: Option<Arc<dyn Fn(Vec<u8>) + Send + Sync>>,
}

pub(super) struct Prelude {
    pub source: String,
    /// Each session that has it, and its identifier there.
    pub installed: Vec<(String, String)>,
}

#[derive(Clone, Default)]
pub(super) struct Tab {
    /// Also the id of its main frame.
    pub id: String,
    pub session: String,
    /// Whether the context began with it.
    pub first: bool,
    /// Whether it has ever shown a document.
    pub used: bool,
    /// Identifies the load of the current document.
    pub loader: String,
    /// The status and headers of the latest documents, by loader.
    pub responses: IndexMap<String, (u16, IndexMap<String, String>)>,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub id: String,
    /// What handles call it. A child frame gets a new one for each document.
    pub number: u32,
    pub tab: String,
    pub session: String,
    pub parent: Option<String>,
    /// Its element in the parent, once observed.
    pub owner: Option<u32>,
    pub world: Option<World>,
    /// Until when a navigation that is asked for, and one that is under way, are waited for.
    pub asked: Option<Instant>,
    pub loading: Option<Instant>,
    /// Counts the navigations that it has been asked for or begun.
    pub navigations: u64,
    /// That count when the browser last said that it had stopped loading.
    pub stopped: u64,
    /// In BiDi, the address of its document, and the navigation that has yet to bring another.
    pub url: String,
    pub pending: Option<String>,
}

/// The JavaScript context of a frame's own scripts.
#[derive(Clone, Default)]
pub(super) struct World {
    /// Unique only within its process.
    pub id: serde_json::Value,
    pub unique: String,
}

impl Frame {
    pub fn ask(&mut self) {
        self.asked = Some(Instant::now() + TO_START);
        self.navigations += 1;
    }

    pub fn start(&mut self) {
        self.asked = None;
        self.loading = Some(Instant::now() + if self.parent.is_none() { TO_ANSWER } else { TO_LOAD });
        self.navigations += 1;
    }
}

impl State {
    pub fn tab(&self) -> Option<&Tab> {
        let current = self.visits.last()?;
        self.tabs.iter().find(|tab| tab.id == *current)
    }

    pub fn is_leaving(&self) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| dialog.on_leaving)
    }

    pub fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn visit(&mut self, tab: &str) {
        self.visits.retain(|other| other != tab);
        self.visits.push(tab.to_owned());
        self.stirred = true;
    }

    pub fn forget_tab(&mut self, id: &str) {
        self.tabs.retain(|tab| tab.id != id);
        self.visits.retain(|tab| tab != id);
        self.frames.retain(|_, frame| frame.tab != id);
        self.sessions.retain(|_, tab| tab != id);
        self.dialog.take_if(|dialog| !self.sessions.contains_key(&dialog.session));
        self.traffic.abandon(id);
        self.popup = None;
        self.stirred = true;
    }

    /// Notes that `session` now draws a child frame.
    pub fn adopt(&mut self, id: &str, parent: &str, session: &str) {
        let tab = self.sessions.get(session).cloned().unwrap_or_default();
        self.frames_seen += 1;
        let number = self.frames_seen;
        let frame = self.frames.entry(id.to_owned()).or_insert_with(|| Frame {
            id: id.to_owned(),
            number,
            tab,
            parent: Some(parent.to_owned()),
            ..Frame::default()
        });
        session.clone_into(&mut frame.session);
    }

    pub fn forget_children(&mut self, parent: &str) {
        let children = self.frames.extract_if(|_, frame| frame.parent.as_deref() == Some(parent));
        for child in children.map(|(id, _)| id).collect::<Vec<_>>() {
            self.forget_children(&child);
        }
    }

    /// The frames of the current tab.
    pub fn current_frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.values().filter(|frame| Some(&frame.tab) == self.visits.last())
    }

    /// Until when, at the latest, what the browser is loading for the current tab is waited for.
    pub fn busy(&self) -> Option<Instant> {
        let frames = self.current_frames().flat_map(|frame| [frame.asked, frame.loading]);
        let downloads = self.downloads.iter().map(|(_, until)| *until);
        let code = self.visits.last().and_then(|tab| self.traffic.loading_code(tab));
        frames.chain(downloads).chain([self.popup, code]).flatten().max().filter(|&until| until > Instant::now())
    }

    /// Changes whenever the current tab, or a document in it, is about to.
    pub fn course(&self) -> (Option<String>, u64) {
        (self.visits.last().cloned(), self.current_frames().map(|frame| frame.navigations).sum())
    }
}
