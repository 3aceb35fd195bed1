//! Starts a browser on this machine, and leaves nothing of it behind.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::connection::{Connection, Listener};

/// How long a browser may take to start.
pub(super) const STARTUP: Duration = Duration::from_secs(60);

const PREFIX: &str = "retake-browser-";

/// A temporary folder for a profile and downloads. A lock shows that its owner is alive.
pub(super) struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new(program: &Path) -> io::Result<Self> {
        // The browser makes a socket in here, and a socket's path may have only about a hundred bytes.
        let usual =
            Some(std::env::temp_dir()).filter(|temp| !cfg!(target_os = "linux") || temp.as_os_str().len() <= 38);
        // A snap has a temporary folder of its own, and cannot see ours.
        let shared = snap_of(program).and_then(|snap| Some(dirs::home_dir()?.join("snap").join(snap).join("common")));
        let temp = shared.or(usual).unwrap_or_else(|| "/tmp".into());
        fs::create_dir_all(&temp)?;
        sweep(&temp);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(temp)?;
        // Locked before it has its name, so that a sweep never finds it free.
        let lock = File::create(folder.path().join("locking"))?;
        lock.lock()?;
        fs::rename(folder.path().join("locking"), folder.path().join("lock"))?;
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The snap that a program is, or that it starts, as Ubuntu's `chromium-browser` and `firefox` do.
fn snap_of(program: &Path) -> Option<String> {
    let mut text = program.to_string_lossy().into_owned();
    if let Ok(file) = File::open(program) {
        // A binary is not text, and adds nothing.
        let _ = file.take(8192).read_to_string(&mut text);
    }
    let (_, rest) = text.split_once("/snap/bin/")?;
    Some(rest.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '-').collect())
}

/// Removes the folders of runs that were killed.
fn sweep(temp: &Path) {
    let entries = fs::read_dir(temp).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(entry.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// A browser that ends when this is dropped.
pub(super) struct Process(pub Child);

impl Process {
    pub async fn stop(mut self) {
        self.kill();
        let _ = tokio::time::timeout(Duration::from_secs(5), self.0.wait()).await;
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.0.id().and_then(|id| i32::try_from(id).ok()) {
            // SAFETY: `killpg` touches no memory, and the child leads this group and is not yet reaped.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
        let _ = self.0.start_kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A command for a browser whose temporary files go when `scratch` does, and whose complaints are kept there.
pub(super) fn command(program: &Path, scratch: &Scratch) -> io::Result<Command> {
    let mut command = Command::new(program);
    let log = File::create(scratch.path().join("log"))?;
    command.env("TMPDIR", scratch.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    // In a group of its own, it outlives Ctrl-C for long enough to be closed in good order.
    #[cfg(unix)]
    command.process_group(0);
    Ok(command)
}

/// Waits for a browser to write the address of its debugging port in a file, and connects to it.
pub(super) async fn connect_by_port(
    process: &mut Process,
    scratch: &Scratch,
    file: &str,
    address: fn(&str) -> Option<String>,
    listener: Arc<dyn Listener>,
) -> io::Result<Connection> {
    let deadline = Instant::now() + STARTUP;
    while Instant::now() < deadline && process.0.try_wait()?.is_none() {
        if let Some(address) = address(&fs::read_to_string(scratch.path().join(file)).unwrap_or_default()) {
            return super::remote::socket(&address, listener).await.map_err(io::Error::other);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Err(io::Error::other(format!("it opened no debugging port{}", last_words(scratch))))
}

/// The last thing that a browser said, which tells why it did not start.
pub(super) fn last_words(scratch: &Scratch) -> String {
    let log = fs::read_to_string(scratch.path().join("log")).unwrap_or_default();
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(5)..].iter().map(|line| format!("\n  {line}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_folders_whose_owner_has_gone() {
        let temp = tempfile::tempdir().unwrap();
        let lock_in = |name: &str| {
            fs::create_dir(temp.path().join(name)).unwrap();
            File::create(temp.path().join(name).join("lock")).unwrap()
        };
        let held = lock_in("retake-browser-live");
        held.lock().unwrap();
        lock_in("retake-browser-dead");
        lock_in("other");
        sweep(temp.path());
        let left = ["retake-browser-live", "retake-browser-dead", "other"].map(|name| temp.path().join(name).exists());
        assert_eq!(left, [true, false, true]);
    }

    #[test]
    fn a_snap_is_known_by_its_path_or_by_the_script_that_starts_it() {
        let folder = tempfile::tempdir().unwrap();
        let script = |text: &str| {
            fs::write(folder.path().join("browser"), text).unwrap();
            snap_of(&folder.path().join("browser"))
        };
        assert_eq!(snap_of("/snap/bin/chromium".as_ref()).as_deref(), Some("chromium"));
        assert_eq!(script("#!/bin/sh\nexec /snap/bin/firefox \"$@\"\n").as_deref(), Some("firefox"));
        assert_eq!(script("#!/bin/sh\nexec /usr/lib/chromium/chromium\n"), None);
    }
}
