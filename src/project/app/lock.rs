//! Locks that hold across processes, and that the system frees when a process dies.

use std::{
    fs::{File, TryLockError},
    path::Path,
    sync::Arc,
    time::Duration,
};

use sha2::{Digest, Sha256};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::Error;
use crate::plumbing::files;

/// Polling, unlike a blocking lock, can be cancelled.
const POLL: Duration = Duration::from_millis(10);

/// The mutex keeps tasks apart, since the system does not tell two users of one handle apart.
pub(super) struct Lock(Arc<Mutex<File>>);

pub(super) struct Held(OwnedMutexGuard<File>);

impl Lock {
    /// `subject` is hashed, so it may be of any length and may hold secrets.
    pub fn open(root: &Path, purpose: &str, subject: &str) -> Result<Self, Error> {
        let hash: String = Sha256::digest(subject).iter().take(4).map(|byte| format!("{byte:02x}")).collect();
        let open = || {
            let path = files::scratch(root)?.join(format!("{purpose}-{hash}.lock"));
            let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock_shared() {
                Ok(()) => file.unlock().map(|()| file),
                Err(TryLockError::WouldBlock) => Ok(file),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        open().map(|file| Self(Arc::new(Mutex::new(file)))).map_err(|error| Error::Lock(error.to_string()))
    }

    pub async fn alone(&self) -> Held {
        self.take(File::try_lock).await
    }

    async fn take(&self, attempt: fn(&File) -> Result<(), TryLockError>) -> Held {
        let file = self.0.clone().lock_owned().await;
        while attempt(&file).is_err() {
            tokio::time::sleep(POLL).await;
        }
        Held(file)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // If this fails, the lock goes when the file is closed.
        let _ = self.0.unlock();
    }
}

/// A lock with a gate before it, so that a busy process cannot starve one that waits.
pub(super) struct Turnstile {
    gate: Lock,
    inner: Lock,
}

impl Turnstile {
    pub fn open(root: &Path, purpose: &str, subject: &str) -> Result<Self, Error> {
        Ok(Self {
            gate: Lock::open(root, &format!("{purpose}-gate"), subject)?,
            inner: Lock::open(root, purpose, subject)?,
        })
    }

    pub async fn alone(&self) -> Held {
        let _gate = self.gate.alone().await;
        self.inner.alone().await
    }

    pub async fn together(&self) -> Held {
        let _gate = self.gate.alone().await;
        self.inner.take(File::try_lock_shared).await
    }

    pub fn is_held_here(&self) -> bool {
        self.inner.0.try_lock().is_err()
    }
}
