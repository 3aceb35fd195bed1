//! A child process, which dies with all its descendants when it is dropped or retake is killed.

use std::{
    io,
    process::{ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use indexmap::IndexMap;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use crate::project::config::{CommandLine, Config, Secrets};

/// For a command's output, and for the body of a reply.
pub(super) const LARGEST_ANSWER: usize = 32 << 20;
const LOG_BYTES: usize = 64 << 10;
const LOG_LINES: usize = 30;
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Process {
    // First, so that the group is killed while its child is still known.
    group: Option<Group>,
    child: Child,
    output: Arc<Mutex<Output>>,
    readers: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Output {
    /// Standard output, until it is over the limit.
    answer: Vec<u8>,
    /// The end of both streams.
    log: Vec<u8>,
}

impl Process {
    /// With `input`, standard output is kept as the answer. Without, standard input stays open, as servers expect.
    pub fn spawn(
        config: &Config,
        line: &CommandLine,
        env: &IndexMap<String, String>,
        input: Option<Vec<u8>>,
    ) -> Result<Self, String> {
        let mut process = Self::start(config, line, env)?;
        let output = process.output.clone();
        let answer = process.child.stdout.take().map(|stream| tokio::spawn(collect(stream, input.is_some(), output)));
        process.readers.extend(answer);
        if let Some(input) = input
            && let Some(mut stdin) = process.child.stdin.take()
        {
            // A command need not read its input, so a broken pipe is no fault.
            tokio::spawn(async move { stdin.write_all(&input).await });
        }
        Ok(process)
    }

    /// Standard input and output are the caller's, and only standard error is logged.
    pub fn converse(config: &Config, line: &CommandLine) -> Result<(Self, ChildStdin, ChildStdout), String> {
        let mut process = Self::start(config, line, &IndexMap::new())?;
        let (input, output) = process.child.stdin.take().zip(process.child.stdout.take()).expect("both are piped");
        Ok((process, input, output))
    }

    fn start(config: &Config, line: &CommandLine, env: &IndexMap<String, String>) -> Result<Self, String> {
        let path = env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let program = which::which_in(&line.program, path, &config.root).map_err(|_| {
            format!("there is no executable `{}`, on the PATH or from the project's folder", line.program)
        })?;
        let mut command = Command::new(program);
        command.args(&line.arguments).current_dir(&config.root).kill_on_drop(true);
        command
            .env("RETAKE_BASE_URL", config.base_url.as_str())
            .env("RETAKE_WORKER", config.worker.to_string())
            .envs(env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (group, mut child) =
            Group::spawn(&mut command).map_err(|error| format!("cannot start `{line}`: {error}"))?;

        let output = Arc::default();
        let errors = child.stderr.take().map(|stream| tokio::spawn(collect(stream, false, Arc::clone(&output))));
        Ok(Self { group: Some(group), child, output, readers: errors.into_iter().collect() })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for the process, and then briefly for its output, which a descendant may keep open.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        let _ = timeout(Duration::from_secs(1), futures::future::join_all(self.readers.drain(..))).await;
        status
    }

    /// Standard output. What the process left running, such as a database, lives on.
    pub fn into_answer(mut self) -> Result<String, String> {
        self.group.take().into_iter().for_each(Group::release);
        let answer = &self.output.lock().unwrap_or_else(PoisonError::into_inner).answer;
        if answer.len() > LARGEST_ANSWER {
            return Err(format!("its output is over the limit of {} MiB", LARGEST_ANSWER >> 20));
        }
        Ok(String::from_utf8_lossy(answer).into_owned())
    }

    /// The last lines that it printed, to follow a message.
    pub fn log(&self, secrets: &Secrets) -> String {
        let log = &self.output.lock().unwrap_or_else(PoisonError::into_inner).log;
        let text = secrets.redact(&console::strip_ansi_codes(&String::from_utf8_lossy(log)));
        // The first line of a full log may start in the middle of a secret.
        let lines: Vec<_> = text.trim().lines().skip(usize::from(log.len() == LOG_BYTES)).collect();
        let last = &lines[lines.len().saturating_sub(LOG_LINES)..];
        last.iter().map(|line| format!("\n  | {}", console::truncate_str(line, 400, "…"))).collect()
    }

    pub fn clear_log(&self) {
        self.output.lock().unwrap_or_else(PoisonError::into_inner).log.clear();
    }

    /// Ends it at once, and reads the rest of its output.
    pub async fn kill(&mut self) {
        self.group.take();
        let _ = self.child.start_kill();
        let _ = self.wait().await;
    }

    /// Asks it to end, and then makes it.
    pub async fn stop(mut self) {
        self.group.iter().for_each(Group::terminate);
        let _ = timeout(GRACE, self.wait()).await;
        self.group.take();
        let _ = self.child.kill().await;
    }
}

async fn collect(mut stream: impl AsyncRead + Unpin, is_answer: bool, output: Arc<Mutex<Output>>) {
    let mut buffer = vec![0; LOG_BYTES];
    while let Ok(length @ 1..) = stream.read(&mut buffer).await {
        let Output { answer, log } = &mut *output.lock().unwrap_or_else(PoisonError::into_inner);
        if is_answer && answer.len() <= LARGEST_ANSWER {
            answer.extend(&buffer[..length]);
        }
        log.extend(&buffer[..length]);
        log.drain(..log.len().saturating_sub(LOG_BYTES));
    }
}

/// A process group, led by a watcher that kills it when the pipe from retake closes.
#[cfg(unix)]
struct Group {
    watcher: std::process::Child,
    is_released: bool,
}

#[cfg(unix)]
impl Group {
    fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        const WATCH: &str = "trap '' TERM; read _; kill -TERM 0; sleep 2; kill -KILL 0";
        let mut watcher = std::process::Command::new("/bin/sh");
        watcher.args(["-c", WATCH]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let group = Self { watcher: watcher.spawn()?, is_released: false };
        let child = command.process_group(group.watcher.id().cast_signed()).spawn()?;
        Ok((group, child))
    }

    fn terminate(&self) {
        self.signal(libc::SIGTERM);
    }

    fn release(mut self) {
        self.is_released = true;
    }

    fn signal(&self, signal: i32) {
        // SAFETY: no memory is involved, and the id is still ours, because the watcher has not been waited for.
        unsafe { libc::killpg(self.watcher.id().cast_signed(), signal) };
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_released {
            self.signal(libc::SIGKILL);
        }
        let _ = self.watcher.kill().and_then(|()| self.watcher.wait());
    }
}

/// The tree under a process, by that process's id.
#[cfg(not(unix))]
struct Group(Option<u32>);

#[cfg(not(unix))]
impl Group {
    fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        command.spawn().map(|child| (Self(child.id()), child))
    }

    fn terminate(&self) {
        if let Some(id) = self.0 {
            let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
        }
    }

    fn release(mut self) {
        self.0 = None;
    }
}

#[cfg(not(unix))]
impl Drop for Group {
    fn drop(&mut self) {
        self.terminate();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_group_dies_when_retake_does() {
        let (mut group, mut child) = Group::spawn(Command::new("sleep").arg("600")).unwrap();
        // The system closes this pipe when retake is killed.
        drop(group.watcher.stdin.take());
        assert!(!timeout(Duration::from_secs(60), child.wait()).await.unwrap().unwrap().success());
    }
}
