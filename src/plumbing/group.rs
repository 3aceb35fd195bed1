//! A child process and its descendants, which end when this is dropped. On Unix they also end when retake is killed.

use std::io;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

pub(crate) struct Group {
    child: Box<dyn ChildWrapper>,
    /// Leads the process group, and kills it when the pipe from retake closes.
    #[cfg(unix)]
    watcher: Box<dyn ChildWrapper>,
    is_released: bool,
}

impl Group {
    #[cfg(unix)]
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use std::process::Stdio;
        const WATCH: &str = "trap '' TERM; read _; kill -TERM 0; sleep 2; kill -KILL 0";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCH]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watcher = CommandWrap::from(shell).wrap(process_wrap::tokio::ProcessGroup::leader()).spawn()?;
        let leader = watcher.id().expect("the watcher is never waited for");
        let child = Box::new(command.process_group(leader.cast_signed()).kill_on_drop(true).spawn()?);
        Ok(Self { child, watcher, is_released: false })
    }

    #[cfg(windows)]
    pub fn spawn(command: Command) -> io::Result<Self> {
        let child = CommandWrap::from(command).wrap(process_wrap::tokio::JobObject).spawn()?;
        Ok(Self { child, is_released: false })
    }

    /// The child alone, so that waiting for it does not wait for its descendants.
    pub fn child(&mut self) -> &mut dyn ChildWrapper {
        self.child.inner_mut()
    }

    /// Asks them all to end, where the system has a way to ask.
    pub fn terminate(&mut self) {
        #[cfg(unix)]
        let _ = self.watcher.signal(libc::SIGTERM);
        #[cfg(windows)]
        self.kill();
    }

    pub fn kill(&mut self) {
        #[cfg(unix)]
        let _ = self.watcher.start_kill();
        let _ = self.child.start_kill();
    }

    /// Lets what the child left running live on.
    pub fn release(mut self) {
        self.is_released = true;
        #[cfg(unix)]
        let _ = self.watcher.inner_mut().start_kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_released {
            self.kill();
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn the_group_dies_when_retake_does() {
        let mut sleep = Command::new("sleep");
        sleep.arg("600");
        let mut group = Group::spawn(sleep).unwrap();
        // The system closes this pipe when retake is killed.
        drop(group.watcher.stdin().take());
        let ended = tokio::time::timeout(Duration::from_secs(60), group.child().wait()).await;
        assert!(!ended.unwrap().unwrap().success());
    }
}
