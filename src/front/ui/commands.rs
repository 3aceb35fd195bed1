//! What a page may ask for.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    ServerState,
    goal::Goal,
    jobs::{Afresh, Job},
    locked,
    undo::Undo,
};
use crate::{
    agent::Answer,
    browser::Viewport,
    event::Mode,
    front::review,
    project::config::{self, Config},
    recording::Store,
};

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Command {
    Run {
        mode: Mode,
        keys: Vec<String>,
        afresh: Option<Afresh>,
    },
    Pursue {
        goal: Goal,
    },
    Investigate {
        key: String,
        instructions: Vec<String>,
    },
    Instruct {
        text: String,
    },
    Stop,
    /// Takes back the last approval or rejection.
    Undo,
    Approve {
        paths: Vec<PathBuf>,
    },
    Reject {
        paths: Vec<PathBuf>,
    },
    /// `option` is none when no option is right.
    Answer {
        question: u64,
        option: Option<usize>,
    },
    Configure {
        settings: Settings,
    },
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("another run is under way; stop it first")]
    Busy,
    #[error("that question is no longer open, or has no such option")]
    NoQuestion,
    #[error("the investigation has just ended; send the instruction again to start it anew")]
    NoInvestigation,
    #[error("{} is not a waiting proposal", .0.display())]
    NotWaiting(PathBuf),
    #[error("a viewport is from 200 to 4000 pixels each way, and the pixel density is from 0.5 to 4")]
    Screen,
    #[error("that cannot be undone, since its files have changed again")]
    NoUndo,
    #[error(transparent)]
    Config(#[from] config::Error),
    #[error("{}", .0.join("\n"))]
    Review(Vec<String>),
}

/// They last until the dashboard ends. An absent screen setting is that of `retake.yaml`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub viewport: Option<Viewport>,
    pub scale: Option<f64>,
    pub ask: bool,
    pub trace: bool,
    pub rerun_on_save: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { viewport: None, scale: None, ask: true, trace: false, rerun_on_save: false }
    }
}

impl Settings {
    pub fn apply(&self, config: &mut Config) {
        config.browser.viewport = self.viewport.or(config.browser.viewport);
        config.browser.scale = self.scale.or(config.browser.scale);
    }

    fn is_sound(&self) -> bool {
        let mut sides = self.viewport.iter().flat_map(|size| [size.width, size.height]);
        sides.all(|side| (200..=4000).contains(&side)) && self.scale.is_none_or(|scale| (0.5..=4.0).contains(&scale))
    }
}

impl ServerState {
    pub(super) fn obey(&self, command: Command) -> Result<(), Refusal> {
        match command {
            Command::Run { mode, keys, afresh } => self.jobs.start(Job::Scenarios { mode, keys, afresh })?,
            Command::Pursue { goal } => self.jobs.start(Job::Goal { goal })?,
            Command::Investigate { key, instructions } => self.jobs.start(Job::Investigation { key, instructions })?,
            Command::Instruct { text } => {
                if !locked(&self.steering).as_ref().is_some_and(|steering| steering.instruct(&text)) {
                    return Err(Refusal::NoInvestigation);
                }
            }
            Command::Stop => self.jobs.stop(),
            Command::Undo => {
                self.jobs.stop();
                self.board.clear("decided");
                let undone = std::mem::take(&mut *locked(&self.undo))
                    .apply()
                    .map_err(|error| Refusal::Review(vec![error.to_string()]))?;
                self.refresh();
                undone.then_some(()).ok_or(Refusal::NoUndo)?;
            }
            Command::Approve { paths } => self.settle(&paths, true)?,
            Command::Reject { paths } => self.settle(&paths, false)?,
            Command::Answer { question, option } => {
                self.questions.answer(question, option.map_or(Answer::Pass, Answer::Option))?;
            }
            Command::Configure { settings } if settings.is_sound() => {
                *locked(&self.settings) = settings;
                self.board.set("settings", settings);
            }
            Command::Configure { .. } => return Err(Refusal::Screen),
        }
        Ok(())
    }

    /// What was approved is replayed at once, so that green is seen rather than assumed.
    fn settle(&self, paths: &[PathBuf], approve: bool) -> Result<(), Refusal> {
        let config = self.config()?;
        let store = Store::new(&config);
        let waiting = store.proposals();
        if let Some(other) = paths.iter().find(|path| !waiting.contains(path)) {
            return Err(Refusal::NotWaiting(other.clone()));
        }
        let owners: Vec<_> = paths.iter().map(|path| locked(&self.suite).owner_of(path)).collect();
        let files = locked(&self.suite).files(&self.root);
        let (undo, (results, edits)) = Undo::around(files, || {
            let rewordings = if approve { review::rewordings(&store, paths) } else { Vec::new() };
            let results = if approve { review::approve(&store, paths) } else { review::reject(&store, paths) };
            (results, review::reword(&config, &store, &rewordings))
        });
        let decided = results.iter().flatten().count();
        if decided > 0 {
            *locked(&self.undo) = undo;
            self.board.set(
                "decided",
                format!(
                    "{} {}",
                    if approve { "Approved" } else { "Rejected" },
                    crate::report::count(decided, "proposal")
                ),
            );
        }
        let (mut keys, mut errors) =
            (Vec::new(), edits.into_iter().filter_map(|edit| Some(edit.err()?.to_string())).collect::<Vec<_>>());
        for (owner, result) in owners.into_iter().zip(results) {
            match result {
                Ok(_) => keys.extend(owner),
                Err(error) => errors.push(format!("{error}; {}", error.next())),
            }
        }
        self.refresh();
        if approve && !keys.is_empty() {
            self.jobs.add(Job::Scenarios { mode: Mode::Replay, keys, afresh: None });
        }
        if errors.is_empty() { Ok(()) } else { Err(Refusal::Review(errors)) }
    }
}
