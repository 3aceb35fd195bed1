//! An HTTP server for tests, on a free local port.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde_json::Value;

use super::meter::lock;

#[derive(Clone)]
pub(super) struct Request {
    pub(super) path: String,
    pub(super) headers: HeaderMap,
    /// Null when there is no JSON body.
    pub(super) body: Value,
}

/// Serves until the test's runtime ends.
pub(super) struct Mock {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `respond` is told how many requests came before.
    pub(super) async fn start(respond: impl Fn(usize, &Request) -> Response + Clone + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = mock.requests.clone();
        let router = axum::Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request =
                Request { path: uri.path().into(), headers, body: serde_json::from_slice(&body).unwrap_or_default() };
            let mut requests = lock(&requests);
            requests.push(request.clone());
            respond(requests.len() - 1, &request)
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        mock
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}
