//! Finds a model's files, and downloads them from Hugging Face the first time.

use std::fmt;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use sha2::{Digest, Sha256};

use super::{Cause, blocking};
use crate::decide::Error;
use crate::decide::error::causes;

#[cfg(test)]
mod tests;

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// How often a download is tried that gets no further.
const TRIES: u32 = 4;

/// A model, the commit that it is taken from, and the SHA-256 of each of `FILES`.
const PINS: [(&str, &str, [&str; 3]); 1] = [(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    [
        "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ],
)];

/// `owner/name` or `owner/name@revision`, safe to put in a path or an address.
#[derive(Clone, Debug)]
pub(super) struct ModelName {
    repository: String,
    revision: Option<String>,
}

impl ModelName {
    pub(super) fn parse(setting: &str, text: &str) -> Result<Self, Error> {
        let (repository, revision) = text.split_once('@').map_or((text, None), |(left, right)| (left, Some(right)));
        let plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if repository.split_once('/').is_some_and(|(owner, name)| plain(owner) && plain(name))
            && revision.is_none_or(plain)
        {
            return Ok(Self { repository: repository.to_owned(), revision: revision.map(str::to_owned) });
        }
        Err(Error::Setting {
            key: format!("embedded.{setting}"),
            problem: format!(
                "is {text:?}, and must be owner/name or owner/name@revision; for files on disk, set `folder`"
            ),
        })
    }

    /// The model's place in a folder that the user filled.
    pub(super) fn within(&self, folder: &Path) -> Result<PathBuf, Error> {
        let path = folder.join(&self.repository);
        match missing(&path) {
            None => Ok(path),
            Some(file) => {
                Err(Error::Model { path, cause: format!("{file} is missing; the folder needs {}", FILES.join(", ")) })
            }
        }
    }

    fn revision(&self) -> &str {
        self.revision.as_deref().unwrap_or("main")
    }

    fn pins(&self) -> Option<(&'static str, [&'static str; 3])> {
        let pinned = PINS.iter().find(|(name, ..)| *name == self.repository && self.revision.is_none());
        pinned.map(|&(_, commit, digests)| (commit, digests))
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.repository)?;
        self.revision.iter().try_for_each(|revision| write!(f, "@{revision}"))
    }
}

fn missing(folder: &Path) -> Option<&'static str> {
    FILES.into_iter().find(|file| !folder.join(file).is_file())
}

pub(super) struct Hub {
    endpoint: String,
    cache: PathBuf,
    token: Option<String>,
    offline: bool,
    /// How long the download may stall.
    patience: Duration,
    /// How long to wait before the first retry.
    pause: Duration,
}

/// As much of a file as has come.
struct Partial {
    file: File,
    hasher: Sha256,
    length: u64,
    bar: ProgressBar,
}

impl Hub {
    pub(super) fn from_env(env: impl Fn(&str) -> Option<String>) -> Self {
        let env = |name| env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let home = env("HF_HOME").map(PathBuf::from).or_else(dirs::cache_dir).unwrap_or_else(|| ".cache".into());
        let seconds = env("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Self {
            endpoint: env("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            cache: home.join("retake").join("models"),
            token: env("HF_TOKEN"),
            offline: env("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase())),
            patience: Duration::from_secs(seconds.unwrap_or(60)),
            pause: Duration::from_secs(1),
        }
    }

    /// The folder that holds the model's files.
    pub(super) async fn fetch(&self, model: &ModelName) -> Result<PathBuf, Error> {
        let pins = model.pins();
        // A new pin gets a new folder, so a file that is present is one that was verified.
        let version = pins.map_or(model.revision(), |(_, [.., weights])| &weights[..12]);
        let folder = self.cache.join(&model.repository).join(version);
        let Some(file) = missing(&folder) else { return Ok(folder) };
        if self.offline {
            let cause = format!("{file} is missing, and HF_HUB_OFFLINE is set; unset it and run `retake doctor`");
            return Err(Error::Model { path: folder, cause });
        }

        let place = folder.clone();
        let _only_downloader = blocking(folder.clone(), move || {
            std::fs::create_dir_all(&place)?;
            let lock = File::create(place.join(".lock"))?;
            lock.lock()?;
            Ok(lock)
        })
        .await?;
        for (index, file) in FILES.into_iter().enumerate().filter(|(_, file)| !folder.join(file).is_file()) {
            let get = async |revision: &str| {
                let url =
                    format!("{}/{}/resolve/{revision}/{file}", self.endpoint.trim_end_matches('/'), model.repository);
                let pin = pins.map(|(_, digests)| digests[index]);
                self.download(&url, &folder.join(file), pin, format!("{model} {file}"))
                    .await
                    .map_err(|cause| (url, cause))
            };
            let mut outcome = get(pins.map_or(model.revision(), |(commit, _)| commit)).await;
            // Some mirrors serve only `main`, which will do while it has the same content.
            if pins.is_some()
                && outcome.as_ref().is_err_and(|(_, cause)| status(cause).is_some_and(|it| it.is_client_error()))
            {
                outcome = get("main").await;
            }
            outcome.map_err(|(url, cause)| Error::Download { url, cause: causes(&*cause) })?;
        }
        Ok(folder)
    }

    /// Gets the rest of a file.
    async fn resume(&self, url: &str, partial: &mut Partial) -> Result<(), Cause> {
        let client = crate::plumbing::http::client()
            .connect_timeout(Duration::from_secs(20))
            .read_timeout(self.patience)
            .build()?;
        let mut request = client.get(url);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        if partial.length > 0 {
            request = request.header("range", format!("bytes={}-", partial.length));
        }
        // After a redirect, the address in an error would be a signed one.
        let response = request.send().await.and_then(reqwest::Response::error_for_status);
        let mut response = response.map_err(reqwest::Error::without_url)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            partial.file.set_len(0)?;
            partial.file.rewind()?;
            (partial.hasher, partial.length) = (Sha256::new(), 0);
        }
        partial.bar.set_length(partial.length + response.content_length().unwrap_or(0));
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            partial.file.write_all(&chunk)?;
            partial.hasher.update(&chunk);
            partial.length += chunk.len() as u64;
            partial.bar.set_position(partial.length);
        }
        Ok(())
    }

    async fn download(&self, url: &str, path: &Path, pin: Option<&str>, label: String) -> Result<(), Cause> {
        let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes}")?;
        let bar = ProgressBar::new(0).with_style(style).with_message(label);
        if bar.is_hidden() {
            eprintln!("Downloading {}", bar.message());
        }
        // One name is enough under the lock, and the next try overwrites what a killed one left.
        let unfinished = tempfile::TempPath::try_from_path(path.with_extension("partial"))?;
        let mut partial = Partial { file: File::create(&unfinished)?, hasher: Sha256::new(), length: 0, bar };
        let (mut failures, mut furthest) = (0, 0);
        while let Err(cause) = self.resume(url, &mut partial).await {
            failures = if partial.length > furthest { 1 } else { failures + 1 };
            furthest = furthest.max(partial.length);
            if failures == TRIES || !may_pass(&cause) {
                return Err(cause);
            }
            tokio::time::sleep(self.pause * (1 << (failures - 1))).await;
        }
        let Partial { file, hasher, bar, .. } = partial;
        bar.finish_and_clear();

        let digest: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        if let Some(pin) = pin.filter(|pin| *pin != digest) {
            return Err(format!("its SHA-256 is {digest}, where {pin} was expected").into());
        }
        file.sync_all()?;
        Ok(unfinished.persist(path)?)
    }
}

fn status(cause: &Cause) -> Option<StatusCode> {
    cause.downcast_ref::<reqwest::Error>()?.status()
}

/// Whether a failure is the network's or a busy server's.
fn may_pass(cause: &Cause) -> bool {
    let busy = |status: StatusCode| status.is_server_error() || matches!(status.as_u16(), 408 | 429);
    cause.downcast_ref::<reqwest::Error>().is_some_and(|error| !error.is_builder()) && status(cause).is_none_or(busy)
}
