//! The files by which a run in the background and a coding agent take turns. Neither needs a socket.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::{
    agent::{Answer, Asker, Query},
    plumbing::files,
};

pub(super) const POLL: Duration = Duration::from_millis(25);
/// A run that nobody answers gives its browser up after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);

#[derive(Clone)]
pub(crate) struct Mailbox(PathBuf);

impl Mailbox {
    pub fn of(root: &Path) -> io::Result<Self> {
        let folder = files::scratch(root)?.join("agent");
        fs::create_dir_all(&folder).map(|()| Self(folder))
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub(super) fn read(&self, name: &str) -> Option<Value> {
        serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()
    }

    pub(super) fn write(&self, name: &str, value: &Value) -> io::Result<()> {
        files::write_atomically(&self.path(name), value.to_string().as_bytes())
    }

    pub(super) fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.path(name));
    }

    /// A run holds this for as long as it lives. `None` if one does.
    pub fn lock(&self) -> io::Result<Option<File>> {
        let file = File::create(self.path("lock"))?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    /// Returns when the run is told to stop.
    pub async fn stopped(&self) {
        while !self.path("stop").exists() {
            tokio::time::sleep(POLL).await;
        }
    }
}

#[async_trait(?Send)]
impl Asker for Mailbox {
    async fn ask(&self, query: &Query) -> Answer {
        let deadline = Instant::now() + LONGEST_WAIT;
        if self.write("turn.json", &json!(query.turn)).is_ok() {
            while Instant::now() < deadline {
                if let Some(reply) = self.read("reply.json") {
                    self.remove("reply.json");
                    return Answer::Written(reply);
                }
                tokio::time::sleep(POLL).await;
            }
        }
        let _ = self.write("stop", &Value::Null);
        Answer::Pass
    }

    fn is_a_person(&self) -> bool {
        false
    }
}
