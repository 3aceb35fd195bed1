//! The process around a run: its runtime, its signals and its exit code.

use std::{io, process::ExitCode, thread, time::Duration};

use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::event::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    /// Everything passed, was skipped or was proposed.
    Passed = 0,
    Failed = 1,
    /// Bad configuration or feature file, no browser, no app, or nothing selected.
    CouldNotRun = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn of(mut statuses: impl Iterator<Item = Status>) -> Self {
        if statuses.any(|status| status == Status::Failed) { Self::Failed } else { Self::Passed }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub(crate) fn runtime() -> io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()
}

/// Starts a thread with as much stack as a main thread has, which the agent's nested futures need.
pub(crate) fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<thread::JoinHandle<T>> {
    thread::Builder::new().name("retake".into()).stack_size(8 << 20).spawn(work)
}

/// Runs `work` on this thread. The first Ctrl-C or SIGTERM cancels its token, so that it can close
/// what it opened. The second drops it, which kills its child processes, and gives `None`.
pub(crate) fn block_on<T>(work: impl AsyncFnOnce(CancellationToken) -> T) -> io::Result<Option<T>> {
    let runtime = runtime()?;
    let (cancel, kill) = (CancellationToken::new(), CancellationToken::new());
    let mut signals = {
        let _context = runtime.enter();
        Signals::listen()?
    };
    let tokens = (cancel.clone(), kill.clone());
    runtime.spawn(async move {
        signals.next().await;
        tokens.0.cancel();
        signals.next().await;
        tokens.1.cancel();
        // Only reached when the work blocks its thread, and so cannot be dropped.
        tokio::time::sleep(Duration::from_secs(1)).await;
        std::process::exit(Exit::Interrupted as i32);
    });
    let result = runtime.block_on(kill.run_until_cancelled(Box::pin(work(cancel))));
    // Tasks are dropped at once; the limit is for a blocking one, such as a model that is loading.
    runtime.shutdown_timeout(Duration::from_millis(200));
    Ok(result)
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
