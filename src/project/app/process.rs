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
    process::{ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use super::{Fault, LARGEST_ANSWER};
use crate::{
    plumbing::group::Group,
    project::config::{CommandLine, Config, Secrets},
};

const LOG_BYTES: usize = 64 << 10;
const LOG_LINES: usize = 30;
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Process {
    group: Group,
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
    ) -> Result<Self, Fault> {
        let mut process = Self::start(config, line, env)?;
        let output = process.output.clone();
        let answer =
            process.group.child().stdout().take().map(|stream| tokio::spawn(collect(stream, input.is_some(), output)));
        process.readers.extend(answer);
        if let Some(input) = input
            && let Some(mut stdin) = process.group.child().stdin().take()
        {
            // A command need not read its input, so a broken pipe is no fault.
            tokio::spawn(async move { stdin.write_all(&input).await });
        }
        Ok(process)
    }

    /// Standard input and output are the caller's, and only standard error is logged.
    pub fn converse(config: &Config, line: &CommandLine) -> Result<(Self, ChildStdin, ChildStdout), Fault> {
        let mut process = Self::start(config, line, &IndexMap::new())?;
        let (input, output) =
            process.group.child().stdin().take().zip(process.group.child().stdout().take()).expect("both are piped");
        Ok((process, input, output))
    }

    fn start(config: &Config, line: &CommandLine, env: &IndexMap<String, String>) -> Result<Self, Fault> {
        let path = env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let program = which::which_in(&line.program, path, &config.root)
            .map_err(|_| Fault::NoProgram { program: line.program.clone() })?;
        let mut command = Command::new(program);
        command.args(&line.arguments).current_dir(&config.root);
        command
            .env("RETAKE_BASE_URL", config.base_url.as_str())
            .env("RETAKE_WORKER", config.worker.to_string())
            .envs(env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::spawn(command).map_err(|cause| Fault::Unstarted { line: line.clone(), cause })?;

        let output = Arc::default();
        let errors =
            group.child().stderr().take().map(|stream| tokio::spawn(collect(stream, false, Arc::clone(&output))));
        Ok(Self { group, output, readers: errors.into_iter().collect() })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.group.child().try_wait(), Ok(None))
    }

    /// Waits for the process, and then briefly for its output, which a descendant may keep open.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.group.child().wait().await;
        let _ = timeout(Duration::from_secs(1), futures::future::join_all(self.readers.drain(..))).await;
        status
    }

    /// Standard output. What the process left running, such as a database, lives on.
    pub fn into_answer(self) -> Result<String, Fault> {
        self.group.release();
        let answer = &self.output.lock().unwrap_or_else(PoisonError::into_inner).answer;
        if answer.len() > LARGEST_ANSWER {
            return Err(Fault::LongOutput);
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
        self.group.kill();
        let _ = self.wait().await;
    }

    /// Asks it to end, and then makes it.
    pub async fn stop(mut self) {
        self.group.terminate();
        let _ = timeout(GRACE, self.wait()).await;
        self.kill().await;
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
