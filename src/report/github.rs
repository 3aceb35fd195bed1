//! Annotations on the feature file's line, under GitHub Actions.

use std::{env, path::PathBuf};

use super::{Entry, Error, Reporter, Results, Stream, failure, printable};
use crate::event::Status;

pub(crate) struct Github {
    stream: Stream,
    /// The project's folder from the root of the repository, which is where annotations start.
    folder: PathBuf,
}

impl Github {
    pub fn detect(stream: Stream) -> Option<Self> {
        env::var_os("GITHUB_ACTIONS").filter(|value| value == "true")?;
        let inside = || Some(env::current_dir().ok()?.strip_prefix(env::var_os("GITHUB_WORKSPACE")?).ok()?.into());
        Some(Self { stream, folder: inside().unwrap_or_default() })
    }

    fn annotation(&self, entry: &Entry) -> Option<String> {
        let (level, message) = match entry.outcome.status {
            Status::Failed => ("error", entry.message()),
            Status::Proposed => ("warning", entry.message()),
            Status::Passed if entry.outcome.flaky => ("warning", format!("flaky: {}", entry.outcome.notes.join("\n"))),
            Status::Passed | Status::Skipped => return None,
        };
        let file = self.folder.join(&entry.info.feature).to_string_lossy().replace('\\', "/");
        let line = entry.outcome.failure.as_ref().map_or(entry.info.line, |it| failure::line(&entry.info, it));
        let (file, title) = (property(&file), property(&entry.info.name));
        Some(format!("::{level} file={file},line={line},title={title}::{}", data(&message)))
    }
}

impl Reporter for Github {
    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        let ended = results.error.iter().map(|error| format!("::error title=retake::{}", data(error)));
        let annotations = results.scenarios.iter().filter_map(|entry| self.annotation(entry));
        annotations.chain(ended).for_each(|line| self.stream.line(line));
        Ok(())
    }
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
