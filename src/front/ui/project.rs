//! The project as it is on disk, and whether its app answers.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio::time::sleep;
use url::Position;
use walkdir::WalkDir;

use super::{
    ServerState,
    jobs::Job,
    locked,
    status::{OnDisk, fingerprint},
};
use crate::{
    event::Mode,
    front::review,
    project::{
        app::App,
        config::{self, Config},
        suite::{self, Scenario},
    },
    recording::{Standing, Store},
    runner::{self, SKIP, last_failed, tagged},
};

const FILE_POLL: Duration = Duration::from_millis(500);
const APP_POLL: Duration = Duration::from_secs(2);

/// What was last read.
#[derive(Default)]
pub(super) struct Suite {
    /// By key, each with its waiting proposal.
    scenarios: IndexMap<String, (Scenario, Option<PathBuf>)>,
    on_disk: HashMap<String, OnDisk>,
    features: PathBuf,
    /// The recordings, the proposals and the list of failures.
    outputs: Vec<PathBuf>,
}

impl Suite {
    /// The files that approving or rejecting may change.
    pub fn files(&self, root: &Path) -> Vec<PathBuf> {
        let own =
            self.outputs.iter().take(2).flat_map(WalkDir::new).flatten().filter(|file| file.file_type().is_file());
        let features: HashSet<PathBuf> =
            self.scenarios.values().map(|(scenario, _)| root.join(&scenario.feature)).collect();
        own.map(walkdir::DirEntry::into_path).chain(features).chain([root.join(config::FILE)]).collect()
    }

    pub fn owner_of(&self, proposal: &Path) -> Option<String> {
        self.scenarios.iter().find(|(_, (_, own))| own.as_deref() == Some(proposal)).map(|(key, _)| key.clone())
    }
}

/// Names a scenario while its line moves.
pub(super) fn key(scenario: &Scenario) -> String {
    let mut hasher = DefaultHasher::new();
    (&scenario.feature, &scenario.name, scenario.twin).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl ServerState {
    /// Reads the project again. What cannot be read becomes a problem on the view model.
    pub(super) fn refresh(&self) {
        let mut known = locked(&self.suite);
        let problems = match self.config() {
            Ok(config) => self.read(&config, &mut known).iter().map(|text| config.secrets.redact(text)).collect(),
            Err(error) => vec![error.to_string()],
        };
        self.board.set("problems", problems);
        self.show_statuses(&known);
    }

    pub(super) fn show_statuses(&self, suite: &Suite) {
        let statuses = suite.on_disk.iter().map(|(key, files)| (key, files.status(&self.board.result(key))));
        self.board.set("statuses", statuses.collect::<BTreeMap<_, _>>());
    }

    /// Takes down why the last run could not go on, once its cause may have been mended.
    fn forget_error(&self) {
        if self.board.get("ended")["error"].is_string() {
            self.board.clear("ended");
        }
    }

    fn read(&self, config: &Config, known: &mut Suite) -> Vec<String> {
        let (all, problems) = match suite::read(config, &[]) {
            Ok(read) => read,
            Err(error) => return vec![error.to_string()],
        };
        let store = Store::new(config);
        let findings = store.survey(&all, |scenario| !tagged(scenario, SKIP));
        let findings: HashMap<_, _> = findings.iter().map(|finding| (&finding.place, finding)).collect();
        let mut failed = all.clone();
        last_failed::keep_only(config, &mut failed);
        let failed: HashSet<_> = failed.iter().map(key).collect();
        let scenarios: IndexMap<_, _> = all.iter().map(|it| (key(it), (it.clone(), store.waiting(it)))).collect();

        let on_disk = scenarios.iter().map(|(key, (scenario, proposal))| {
            let needs_recording =
                findings.get(&scenario.location()).is_some_and(|finding| finding.standing != Standing::Carried);
            let fingerprint = fingerprint(&self.root, &store, scenario);
            (
                key.clone(),
                OnDisk {
                    needs_recording,
                    has_proposal: proposal.is_some(),
                    failed_last: failed.contains(key),
                    fingerprint,
                },
            )
        });
        let on_disk: HashMap<String, OnDisk> = on_disk.collect();
        for key in known.scenarios.keys() {
            if !on_disk.get(key).is_some_and(|files| files.agrees_with(&self.board.result(key), self.jobs.is_idle())) {
                self.board.forget_result(key);
            }
        }
        let listed = scenarios.iter().map(|(key, (scenario, proposal))| {
            let finding = findings.get(&scenario.location());
            json!({
                "key": key, "info": runner::info(scenario, config), "proposal": proposal,
                 "standing": finding.map(|finding| finding.standing),
                "finding": finding.map(|finding| config.secrets.redact(&finding.message)),
            })
        });
        self.board.set("proposals", review::groups(&store));
        self.board.set("suite", listed.collect::<Value>());
        let name = self.root.file_name().unwrap_or_default().to_string_lossy();
        let host = config.secrets.redact(&config.base_url[Position::BeforeHost..Position::AfterPort]);
        self.board.set("project", json!({ "name": name, "host": host, "screen": config.browser.screen() }));

        let folders = &config.folders;
        let outputs =
            vec![self.root.join(&folders.recordings), self.root.join(&folders.proposals), last_failed::path(config)];
        *known = Suite { scenarios, on_disk, features: self.root.join(&folders.features), outputs };
        problems.iter().map(ToString::to_string).collect()
    }

    fn stamps(&self) -> Stamps {
        let suite = locked(&self.suite);
        let watched = [&suite.outputs[..], &[suite.features.clone(), self.root.join(config::FILE)]].concat();
        drop(suite);

        let files = watched.iter().flat_map(|path| WalkDir::new(path).follow_links(true)).flatten();
        files.filter_map(|file| Some((file.path().to_owned(), file.metadata().ok()?.modified().ok()?))).collect()
    }

    /// Recording replays what is current, and redoes only what is new or edited.
    fn notice_changes(&self, before: &Stamps) -> Stamps {
        let now = self.stamps();
        if now == *before {
            return now;
        }
        self.refresh();
        let config = self.root.join(config::FILE);
        if now.get(&config) != before.get(&config) {
            self.forget_error();
        }
        let saved = |scenario: &Scenario| {
            let path = self.root.join(&scenario.feature);
            now.get(&path) != before.get(&path)
        };
        let suite = locked(&self.suite);
        let scenarios = suite.scenarios.iter().filter(|(_, (scenario, _))| saved(scenario) && !tagged(scenario, SKIP));
        let keys: Vec<_> = scenarios.map(|(key, _)| key.clone()).collect();
        if locked(&self.settings).rerun_on_save && !keys.is_empty() {
            self.jobs.add(Job::Scenarios { mode: Mode::Record, keys, afresh: None });
        }
        now
    }
}

/// When each file was last written.
type Stamps = BTreeMap<PathBuf, SystemTime>;

/// Polls, which works alike with every editor and file system.
pub(super) fn watch_files(server: Arc<ServerState>) -> impl Future<Output = ()> {
    let mut stamps = server.stamps();
    // A file may have been saved since the reading that told which folders to watch.
    server.refresh();
    async move {
        loop {
            sleep(FILE_POLL).await;
            stamps = tokio::task::block_in_place(|| server.notice_changes(&stamps));
        }
    }
}

/// Asks at the start, after each job, and while the app is down. An app that retake serves is started by each job.
pub(super) async fn watch_app(server: Arc<ServerState>) {
    loop {
        let config = server.config().map(Arc::new).ok();
        let unreadable = config.is_none();
        let down = match config.filter(|config| config.serve.is_none()) {
            Some(config) => App::start(config.clone()).await.err().map(|why| config.secrets.redact(&why.to_string())),
            None => None,
        };
        if down.is_none() && server.board.get("app_down").is_string() {
            server.forget_error();
        }
        server.board.set("app_down", &down);
        if unreadable || down.is_some() { sleep(APP_POLL).await } else { server.jobs.ended.notified().await }
    }
}
