//! The four calls of a coding agent. The run is another process, so no call keeps anything in memory.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::mailbox::{Mailbox, POLL};
use crate::{
    decide::HELP,
    event::Mode,
    front::cli::{Result, args::Project},
    project::suite::{self, Selection},
    recording::Store,
    runner,
};

/// How long one call waits. Clients give up on a tool after a minute.
const PATIENCE: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub(super) struct Session {
    project: Project,
    root: PathBuf,
}

impl Session {
    pub fn new(project: &Project) -> Result<Self> {
        Ok(Self { project: project.clone(), root: std::env::current_dir()? })
    }

    pub fn list(&self) -> Result<Value> {
        let config = self.project.load_offline()?;
        let (store, all) = (Store::new(&config), suite::load(&config, &Selection::default())?);
        let mut failed = all.clone();
        runner::last_failed::keep_only(&config, &mut failed);
        let mut needy = Vec::new();
        for scenario in all.iter().filter(|it| !runner::tagged(it, runner::SKIP)) {
            let (needs, why) =
                match store.load(scenario).map(|found| found.map(|recording| recording.staleness(scenario))) {
                    Err(error) => ("record", error.to_string()),
                    Ok(None) => ("record", "it has no recording".into()),
                    Ok(Some(Some((_, why)))) => ("record", why),
                    _ if store.waiting(scenario).is_some() => ("review", "a proposal is waiting for a person".into()),
                    _ if failed.iter().any(|it| it.location() == scenario.location()) => {
                        ("heal", "it failed in the last run".into())
                    }
                    _ => continue,
                };
            needy.push(json!({ "path": scenario.location(), "name": scenario.name, "needs": needs, "why": why }));
        }
        Ok(config.secrets.redact_json(json!({ "scenarios": needy })))
    }

    /// Ends any run that is still waiting.
    pub async fn start(&self, path: &str, mode: Mode) -> Result<Value> {
        self.project.load()?;
        let (mailbox, deadline) = (Mailbox::of(&self.root)?, Instant::now() + PATIENCE);
        while mailbox.lock()?.is_none() {
            mailbox.write("stop", &Value::Null)?;
            if Instant::now() > deadline {
                return Err("an earlier run has not ended yet; try again".into());
            }
            tokio::time::sleep(POLL).await;
        }
        ["turn.json", "reply.json", "result.json", "stop"].into_iter().for_each(|name| mailbox.remove(name));
        // The run inherits the lock as its standard input, so it is held from now until the run ends.
        let lock = mailbox.lock()?.ok_or("another run has just been started")?;
        let log = File::create(mailbox.path("log"))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(if mode == Mode::Heal { "heal" } else { "record" }).args(self.project.arguments());
        command.args(["--for-agent", "--json"]).arg(mailbox.path("result.json")).args(["--", path]);
        command.current_dir(&self.root).stdin(Stdio::from(lock)).stdout(log.try_clone()?).stderr(log);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        drop(command);
        std::thread::spawn(move || child.wait());
        let mut first = self.result().await?;
        if first.get("page").is_some() {
            first["help"] = HELP.into();
        }
        Ok(first)
    }

    pub async fn reply(&self, reply: Value) -> Result<Value> {
        let mailbox = Mailbox::of(&self.root)?;
        if mailbox.lock()?.is_some() || fs::remove_file(mailbox.path("turn.json")).is_err() {
            return Err("no turn is waiting; start a scenario, or read the result".into());
        }
        mailbox.write("reply.json", &reply)?;
        self.result().await
    }

    pub async fn result(&self) -> Result<Value> {
        let (mailbox, deadline) = (Mailbox::of(&self.root)?, Instant::now() + PATIENCE);
        while mailbox.lock()?.is_none() {
            match mailbox.read("turn.json") {
                Some(turn) => return Ok(turn),
                None if Instant::now() > deadline => return Ok(json!({ "running": "ask for the result again" })),
                None => tokio::time::sleep(POLL).await,
            }
        }
        let Some(result) = mailbox.read("result.json") else {
            let log = fs::read_to_string(mailbox.path("log")).unwrap_or_default();
            return Err(if log.trim().is_empty() { "nothing has been started".into() } else { log.into() });
        };
        let brief = |scenario: &Value| {
            let checks: Vec<&Value> = scenario["steps"]
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(|step| step["checks"].as_array())
                .flatten()
                .collect();
            json!({ "name": scenario["name"], "status": scenario["status"], "message": scenario["message"], "wrote": scenario["wrote"], "checks": checks })
        };
        let scenarios: Vec<Value> = result["scenarios"].as_array().into_iter().flatten().map(brief).collect();
        Ok(json!({ "finished": true, "error": result["error"], "scenarios": scenarios }))
    }
}
