//! Starts Chromium on this machine.

use std::{io, path::Path, sync::Arc};

use tokio::process::Command;

use crate::browser::{
    Contexts, Settings,
    connection::{Connection, Listener},
    launch::{self, Process, Scratch},
};

/// One argument a line; `#` starts a comment.
const FLAGS: &str = include_str!("flags.txt");

pub(in crate::browser) fn arguments(settings: &Settings) -> Vec<String> {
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
    scratch: &Scratch,
    contexts: Arc<Contexts>,
) -> io::Result<(Connection, Process)> {
    let mut command = launch::command(program, scratch)?;
    command
        .arg(format!("--user-data-dir={}", scratch.path().join("profile").display()))
        .arg("--no-startup-window")
        .args(arguments(&contexts.settings));
    connect(command, scratch, contexts).await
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
    command.arg("--remote-debugging-pipe").fd_mappings(ends).map_err(io::Error::other)?;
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

#[cfg(not(unix))]
async fn connect(
    mut command: Command,
    scratch: &Scratch,
    listener: Arc<dyn Listener>,
) -> io::Result<(Connection, Process)> {
    let mut process = Process(command.arg("--remote-debugging-port=0").spawn()?);
    let address = |written: &str| {
        written.split_once('\n').map(|(port, path)| format!("ws://127.0.0.1:{}{}", port.trim(), path.trim()))
    };
    let file = "profile/DevToolsActivePort";
    Ok((launch::connect_by_port(&mut process, scratch, file, address, listener).await?, process))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_features_join_ours() {
        let arguments = arguments(&Settings { args: vec!["--disable-features=Mine".into()], ..Settings::default() });
        let lists: Vec<_> = arguments.iter().filter(|one| one.starts_with("--disable-features=")).collect();
        assert!(matches!(lists[..], [list] if list.contains("BackForwardCache,") && list.ends_with(",Mine")));
    }
}
