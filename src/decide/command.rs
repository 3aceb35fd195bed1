//! A program that is given each turn as a line of JSON, and answers with one.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use async_trait::async_trait;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout},
    sync::Mutex,
};

use super::{Error, Turn, Writer, Written, error::CommandProblem};
use crate::page::text;

/// In bytes.
const LONGEST_REPLY: u64 = 1 << 20;

pub(super) struct Command {
    name: String,
    run: Vec<String>,
    folder: PathBuf,
    timeout: Duration,
    /// The variables that it is not given.
    withheld: Vec<String>,
    running: Mutex<Option<Running>>,
}

struct Running {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Command {
    pub fn new(run: &[String], folder: &Path, timeout: Duration, withheld: &[String]) -> Self {
        let name = format!("`{}`", text::shorten(&run.join(" "), 60));
        Self {
            name,
            run: run.into(),
            folder: folder.into(),
            timeout,
            withheld: withheld.into(),
            running: Mutex::default(),
        }
    }

    fn start(&self) -> Result<Running, CommandProblem> {
        let program = Path::new(&self.run[0]);
        let is_a_path = program.components().count() > 1;
        let mut command =
            tokio::process::Command::new(if is_a_path { self.folder.join(program) } else { program.into() });
        command
            .args(&self.run[1..])
            .current_dir(&self.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        for secret in &self.withheld {
            command.env_remove(secret);
        }
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Running { child, input, output: BufReader::new(output) })
    }
}

impl Running {
    async fn exchange(&mut self, turn: &Turn) -> Result<Value, CommandProblem> {
        let mut line = Vec::new();
        let talk = async {
            self.input.write_all(format!("{}\n", turn.with_help()).as_bytes()).await?;
            self.input.flush().await?;
            while line.trim_ascii().is_empty()
                && (&mut self.output).take(LONGEST_REPLY).read_until(b'\n', &mut line).await? > 0
            {}
            std::io::Result::Ok(())
        };
        if talk.await.is_err() || line.trim_ascii().is_empty() {
            return Err(CommandProblem::Ended(self.child.wait().await?));
        }
        let line = String::from_utf8_lossy(&line);
        let reply = serde_json::from_str(line.trim_start_matches('\u{feff}')).ok().filter(Value::is_object);
        reply.ok_or_else(|| CommandProblem::NotAnObject(text::shorten(&line, 120)))
    }
}

#[async_trait]
impl Writer for Command {
    fn name(&self) -> &str {
        &self.name
    }

    async fn write(&self, turn: &Turn, _picture: Option<&[u8]>) -> Result<Written, Error> {
        let failed = |problem| Error::Command { command: self.name.clone(), problem };
        let mut slot = self.running.lock().await;
        // A program that is cut off in a turn is ended, so that its late answer is not taken for the next.
        let mut running = slot.take().map_or_else(|| self.start(), Ok).map_err(failed)?;
        let late = |_| Err(CommandProblem::Late(self.timeout));
        let reply =
            tokio::time::timeout(self.timeout, running.exchange(turn)).await.unwrap_or_else(late).map_err(failed)?;
        *slot = Some(running);
        Ok(Written { reply, input_tokens: 0, output_tokens: 0 })
    }
}
