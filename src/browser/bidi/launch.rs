//! Starts Firefox on this machine.

use std::{fs, io, path::Path, sync::Arc};

use serde_json::{Map, Value};
use tokio::process::Command;

use crate::browser::{
    Contexts, Settings,
    connection::{Connection, Fields},
    launch::{self, Process, Scratch},
};

/// One `name=JSON` a line; `#` starts a comment.
const PREFERENCES: &str = include_str!("prefs.txt");

pub(super) fn preferences() -> Map<String, Value> {
    let pairs = PREFERENCES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.parse().expect("prefs.txt holds JSON values"))).collect()
}

pub(super) fn arguments(settings: &Settings) -> Vec<String> {
    (!settings.headed).then(|| "--headless".to_owned()).into_iter().chain(settings.args.iter().cloned()).collect()
}

pub(super) async fn launch(
    program: &Path,
    scratch: &Scratch,
    contexts: Arc<Contexts>,
) -> io::Result<(Connection, Process)> {
    let profile = scratch.path().join("profile");
    fs::create_dir(&profile)?;
    let lines = preferences().into_iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
    fs::write(profile.join("user.js"), lines.collect::<String>())?;
    let mut command = command(program, scratch)?;
    command
        .args(["--no-remote", "--remote-debugging-port", "0", "--profile"])
        .arg(profile)
        .args(arguments(&contexts.settings))
        .env("MOZ_CRASHREPORTER_DISABLE", "1")
        // Without this, a release build ignores `services.settings.server`.
        .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
    let mut process = Process(command.spawn()?);
    let address = |written: &str| {
        let server: Value = written.parse().ok()?;
        Some(format!("ws://{}:{}/session", server.text("ws_host"), server["ws_port"]))
    };
    let file = "profile/WebDriverBiDiServer.json";
    Ok((launch::connect_by_port(&mut process, scratch, file, address, contexts).await?, process))
}

/// Firefox has no pipe whose closing ends it. So a shell holds one, and ends it even if retake is killed.
#[cfg(unix)]
fn command(program: &Path, scratch: &Scratch) -> io::Result<Command> {
    let mut command = launch::command("/bin/sh".as_ref(), scratch)?;
    let watch = r#"("$@"; kill -s KILL 0) & read -r _; kill -s KILL 0"#;
    command.args(["-c", watch, "sh"]).arg(program).stdin(std::process::Stdio::piped());
    Ok(command)
}

#[cfg(not(unix))]
fn command(program: &Path, scratch: &Scratch) -> io::Result<Command> {
    let mut command = launch::command(program, scratch)?;
    // Else the process that we hold starts another and ends.
    command.arg("--wait-for-browser");
    Ok(command)
}
