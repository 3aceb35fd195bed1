//! The ATM and the shop that retake's own suite runs against.
//!
//! Both report their own state, so that a test can judge a run by what really happened.

mod atm;
mod editions;
mod http;
mod pages;
mod shop;
#[cfg(test)]
mod tests;
mod world;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use serde_json::Value;
use tokio::sync::oneshot;

use crate::world::World;

/// Both sites, served from a thread of this process until dropped.
pub struct Sites {
    address: SocketAddr,
    world: Arc<Mutex<World>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Sites {
    /// Serves the standard editions on a free port.
    ///
    /// # Panics
    /// If no loopback port can be opened.
    pub fn start() -> Self {
        Self::start_on(0).expect("cannot open a loopback port")
    }

    /// Serves the standard editions on `port`.
    pub fn start_on(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let world = Arc::new(Mutex::new(World::default()));
        let shared = Arc::clone(&world);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(http::serve(listener, Arc::new(move |request| lock(&shared).respond(request))));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || runtime.block_on(stopped).unwrap_or_default());
        Ok(Self { address, world, running: Some((stop, thread)) })
    }

    /// The origin, such as `http://127.0.0.1:4173`, with no trailing slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The sites' own account of themselves, as `GET /state` gives it.
    pub fn state(&self) -> Value {
        lock(&self.world).state()
    }

    /// Restores the opening state. The editions stay as they are.
    pub fn reset(&self) {
        lock(&self.world).reset();
    }

    /// Switches `site` (`atm` or `shop`) to an edition, or to several joined by `+`.
    ///
    /// # Panics
    /// If there is no such site or edition.
    pub fn set_edition(&self, site: &str, edition: &str) {
        self.try_set_edition(site, edition).unwrap_or_else(|message| panic!("{message}"));
    }

    /// Like [`Sites::set_edition`], but an unknown name gives a message that lists the known ones.
    pub fn try_set_edition(&self, site: &str, edition: &str) -> Result<(), String> {
        lock(&self.world).set_edition(site, edition)
    }
}

impl Drop for Sites {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn lock(world: &Mutex<World>) -> MutexGuard<'_, World> {
    world.lock().unwrap_or_else(PoisonError::into_inner)
}
