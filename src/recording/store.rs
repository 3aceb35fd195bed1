//! The folders of recordings and proposals.

use std::{
    collections::HashMap,
    fs,
    io::ErrorKind,
    num::NonZero,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use walkdir::WalkDir;

use super::{
    Error, Problem, Recording,
    document::{self, Document},
    names::{self, Key},
    proposals::Absence,
};
use crate::{
    plumbing::files,
    project::{config::Config, suite::Scenario},
};

/// Every path that it takes or returns is from the project's folder.
#[derive(Debug)]
pub(crate) struct Store {
    pub(super) root: PathBuf,
    features: PathBuf,
    pub(super) recordings: PathBuf,
    pub(super) proposals: PathBuf,
    /// For a scenario's own key, where its recording still is. `None` when the file there is another's.
    carried: Mutex<HashMap<Key, Option<Key>>>,
    /// Read once for all the proposals of a run, since healing changes no recording.
    pub(super) absences: OnceLock<Vec<Absence>>,
}

impl Store {
    pub fn new(config: &Config) -> Self {
        let root = config.root.clone();
        let inside = |folder: &Path| {
            let whole = root.join(folder);
            whole.strip_prefix(&root).unwrap_or(&whole).components().collect()
        };
        let folders = &config.folders;
        Self {
            features: inside(&folders.features),
            recordings: inside(&folders.recordings),
            proposals: inside(&folders.proposals),
            carried: Mutex::default(),
            absences: OnceLock::new(),
            root,
        }
    }

    /// Where the scenario's recording is, or would be.
    pub fn path(&self, scenario: &Scenario) -> PathBuf {
        self.recordings.join(self.source(scenario).unwrap_or_else(|| self.key(scenario)))
    }

    /// `None` when it has not been recorded. What comes back may be stale.
    pub fn load(&self, scenario: &Scenario) -> Result<Option<Recording>, Error> {
        let Some(source) = self.source(scenario) else { return Ok(None) };
        let path = self.recordings.join(&source);
        let Some(recording) = self.read::<Recording>(&path)? else { return Ok(None) };
        if source == self.key(scenario) && !names::same(&recording.scenario, &scenario.name) {
            return Err(Error { path, problem: Problem::Foreign(recording.scenario) });
        }
        Ok(Some(Recording { scenario: scenario.name.clone(), ..recording }))
    }

    /// Replaces the file that [`Store::load`] reads, unless that already says the same.
    pub fn save(&self, scenario: &Scenario, recording: &Recording) -> Result<PathBuf, Error> {
        let path = self.path(scenario);
        self.write(&path, &Recording { scenario: scenario.name.clone(), ..recording.clone() })?;
        Ok(path)
    }

    /// The recordings that can be read, in the order of their paths.
    pub fn all(&self) -> Vec<(PathBuf, Recording)> {
        let read = |key: &Key| {
            let path = self.recordings.join(key);
            self.read(&path).ok().flatten().map(|recording| (path, recording))
        };
        in_parallel(&self.list(&self.recordings), read).into_iter().flatten().collect()
    }

    pub(super) fn key(&self, scenario: &Scenario) -> Key {
        names::key(&self.features, scenario)
    }

    pub(super) fn source(&self, scenario: &Scenario) -> Option<Key> {
        let key = self.key(scenario);
        self.carried().get(&key).cloned().unwrap_or(Some(key))
    }

    pub(super) fn carried(&self) -> MutexGuard<'_, HashMap<Key, Option<Key>>> {
        self.carried.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The YAML files under `folder`, sorted. Hidden ones belong to editors and unfinished writes.
    pub(super) fn list(&self, folder: &Path) -> Vec<Key> {
        let folder = self.root.join(folder);
        let files = WalkDir::new(&folder).into_iter().flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy();
            !entry.file_type().is_dir() && name.ends_with(".yaml") && !name.starts_with('.')
        });
        let mut keys: Vec<_> =
            files.filter_map(|file| file.path().strip_prefix(&folder).ok().map(names::slashed)).collect();
        keys.sort();
        keys
    }

    pub(super) fn read<T: Document>(&self, path: &Path) -> Result<Option<T>, Error> {
        document::read(&self.root.join(path)).map_err(at(path))
    }

    pub(super) fn write<T: Document + PartialEq>(&self, path: &Path, document: &T) -> Result<(), Error> {
        document::write(&self.root.join(path), document).map_err(at(path))
    }

    pub(super) fn remove(&self, folder: &Path, key: &str) -> Result<(), Error> {
        let path = folder.join(key);
        if folder == self.proposals {
            self.drop_pictures(&path);
        }
        match fs::remove_file(self.root.join(&path)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(at(&path)(Problem::Unwritable(error))),
            _ => self.tidy(folder, key),
        }
        Ok(())
    }

    pub(super) fn rename(&self, folder: &Path, from: &str, to: &str) -> Result<(), Error> {
        let target = self.root.join(folder).join(to);
        let made = target.parent().map_or(Ok(()), fs::create_dir_all);
        let moved = made.and_then(|()| fs::rename(self.root.join(folder).join(from), target));
        moved.map_err(Problem::Unwritable).map_err(at(&folder.join(from)))?;
        if folder == self.proposals {
            self.drop_pictures(&folder.join(from));
        }
        self.tidy(folder, from);
        Ok(())
    }

    /// Removes the folders that a file has left empty.
    fn tidy(&self, folder: &Path, key: &str) {
        let parents = Path::new(key).ancestors().skip(1).filter(|parent| parent.file_name().is_some());
        let _ = parents.map(|parent| self.root.join(folder).join(parent)).try_for_each(fs::remove_dir);
    }

    /// Keeps other processes out of a change that spans files, until it is dropped. One write needs none.
    pub(super) fn lock(&self) -> Result<fs::File, Error> {
        [&self.recordings, &self.proposals].into_iter().for_each(|folder| files::sweep(&self.root.join(folder)));
        let open = || {
            let file = fs::File::create(files::scratch(&self.root)?.join("recordings.lock"))?;
            file.lock().map(|()| file)
        };
        open().map_err(Problem::Unwritable).map_err(at(Path::new(".retake/recordings.lock")))
    }
}

pub(super) fn at(path: &Path) -> impl FnOnce(Problem) -> Error {
    move |problem| Error { path: path.into(), problem }
}

/// Maps on every core, and keeps the order.
pub(super) fn in_parallel<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(cores).max(64));
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().map(&map).collect::<Vec<_>>())).collect();
        let done = workers.into_iter().map(|worker| worker.join());
        done.flat_map(|results| results.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
