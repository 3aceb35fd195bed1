//! A test's own small app.

use tokio::{net::TcpListener, runtime::Runtime};

/// Serves on a free port until dropped.
pub struct Server {
    pub url: String,
    _runtime: Runtime,
}

impl Server {
    pub fn start(router: axum::Router) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, _runtime: runtime }
    }
}
