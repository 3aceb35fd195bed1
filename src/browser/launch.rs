//! Starts a browser on this machine, and leaves nothing of it behind.

use std::{
    fs::{self, File},
    io,
    path::Path,
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{
    Settings,
    cdp::{Connection, Listener},
};
use crate::page::DriverError;

const PREFIX: &str = "retake-browser-";

/// One argument a line; `#` starts a comment.
const FLAGS: &str = include_str!("flags.txt");

/// A temporary folder for a profile and downloads. A lock shows that its owner is alive.
pub(super) struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        // The browser makes a socket in here, and a socket's path may have only about a hundred bytes.
        let usual =
            Some(std::env::temp_dir()).filter(|temp| !cfg!(target_os = "linux") || temp.as_os_str().len() <= 38);
        let temp = usual.unwrap_or_else(|| "/tmp".into());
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

pub(super) fn arguments(settings: &Settings) -> Vec<String> {
    let lines = FLAGS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut arguments: Vec<String> = Vec::new();
    for line in lines.chain(settings.args.iter().map(String::as_str)) {
        // The browser reads only the last list of each kind.
        let list = line.split_once('=').filter(|(name, _)| name.ends_with("able-features"));
        match list.and_then(|(name, more)| Some((arguments.iter_mut().find(|had| had.starts_with(name))?, more))) {
            Some((had, more)) => *had = format!("{had},{more}"),
            None => arguments.push(line.to_owned()),
        }
    }
    if !settings.headed {
        arguments.extend(["--headless", "--hide-scrollbars", "--mute-audio", "--disable-gpu"].map(String::from));
    }
    arguments
}

pub(super) async fn launch(
    program: &Path,
    settings: &Settings,
    scratch: &Scratch,
    listener: Arc<dyn Listener>,
) -> Result<(Connection, Process), DriverError> {
    let started = async {
        let mut command = Command::new(program);
        command
            .arg(format!("--user-data-dir={}", scratch.path().join("profile").display()))
            .arg("--no-startup-window")
            .args(arguments(settings))
            // Its own temporary files then go when the profile does.
            .env("TMPDIR", scratch.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(scratch.path().join("log"))?);
        connect(command, scratch, listener).await
    };
    started.await.map_err(|error| DriverError::Launch(format!("could not start {}: {error}", program.display())))
}

/// The last thing that a browser said, which tells why it did not start.
pub(super) fn last_words(scratch: &Scratch) -> String {
    let log = fs::read_to_string(scratch.path().join("log")).unwrap_or_default();
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(5)..].iter().map(|line| format!("\n  {line}")).collect()
}

/// Connects by a pipe, which opens no port, and whose closing ends the browser even if retake is killed.
#[cfg(unix)]
async fn connect(mut command: Command, _: &Scratch, listener: Arc<dyn Listener>) -> io::Result<(Connection, Process)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::{
        io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
        net::unix::pipe,
    };

    let (its_input, commands) = io::pipe()?;
    let (replies, its_output) = io::pipe()?;
    let ends = vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ];
    // SAFETY: `geteuid` has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        command.arg("--no-sandbox");
    }
    // In a group of its own, it outlives Ctrl-C for long enough to be closed in good order.
    command.arg("--remote-debugging-pipe").process_group(0).fd_mappings(ends).map_err(io::Error::other)?;
    let process = Process(command.spawn()?);

    let commands = pipe::Sender::from_owned_fd(commands.into())?;
    let sink = futures::sink::unfold(commands, |mut pipe, text: String| async move {
        pipe.write_all((text + "\0").as_bytes()).await.map(|()| pipe)
    });
    let replies = BufReader::with_capacity(1 << 16, pipe::Receiver::from_owned_fd(replies.into())?).split(0);
    let stream = futures::stream::unfold(replies, |mut replies| async move {
        let bytes = replies.next_segment().await.ok()??;
        Some((String::from_utf8_lossy(&bytes).into_owned(), replies))
    });
    Ok((Connection::new(sink, stream, listener), process))
}

/// Connects by the port that the browser writes into its profile.
#[cfg(not(unix))]
async fn connect(
    mut command: Command,
    scratch: &Scratch,
    listener: Arc<dyn Listener>,
) -> io::Result<(Connection, Process)> {
    let process = Process(command.arg("--remote-debugging-port=0").spawn()?);
    for _ in 0..1500 {
        let written = fs::read_to_string(scratch.path().join("profile/DevToolsActivePort")).unwrap_or_default();
        if let Some((port, path)) = written.split_once('\n') {
            let address = format!("ws://127.0.0.1:{}{}", port.trim(), path.trim());
            return Ok((super::remote::socket(&address, listener).await.map_err(io::Error::other)?, process));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Err(io::Error::other(format!("it opened no debugging port{}", last_words(scratch))))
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
    fn a_users_features_join_ours() {
        let arguments = arguments(&Settings { args: vec!["--disable-features=Mine".into()], ..Settings::default() });
        let lists: Vec<_> = arguments.iter().filter(|one| one.starts_with("--disable-features=")).collect();
        assert!(matches!(lists[..], [list] if list.contains("BackForwardCache,") && list.ends_with(",Mine")));
    }
}
