//! HTTP, reduced to a plain function from a request to a response.

use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, COOKIE, HeaderName, LOCATION};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const MAX_BODY: usize = 1 << 20;

pub(crate) type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

pub(crate) struct Request {
    pub method: String,
    pub path: String,
    pub cookies: String,
    /// The fields of a JSON or form body.
    pub data: Value,
}

impl Request {
    pub fn route(&self) -> (&str, &str) {
        (&self.method, &self.path)
    }

    /// A text field, trimmed, or nothing if it was not sent.
    pub fn text(&self, field: &str) -> &str {
        self.data[field].as_str().unwrap_or_default().trim()
    }
}

pub(crate) struct Response {
    pub status: u16,
    pub headers: Vec<(HeaderName, String)>,
    pub body: String,
}

impl Response {
    pub fn new(content_type: &str, body: impl Into<String>) -> Self {
        Self { status: 200, headers: vec![(CONTENT_TYPE, format!("{content_type}; charset=utf-8"))], body: body.into() }
    }

    pub fn json(body: &Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(&json!({ "error": message })).status(status)
    }

    pub fn redirect(path: &str) -> Self {
        Self { status: 303, headers: vec![(LOCATION, path.to_owned())], body: String::new() }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }
}

pub(crate) async fn serve(listener: TcpListener, handler: Handler) {
    loop {
        let Ok((stream, _)) = listener.accept().await else { continue };
        let handler = Arc::clone(&handler);
        let service = service_fn(move |request| answer(request, Arc::clone(&handler)));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(
    request: hyper::Request<Incoming>,
    handler: Handler,
) -> hyper::http::Result<hyper::Response<Full<Bytes>>> {
    let response = read(request).await.map_or_else(|refusal| refusal, |request| handler(&request));
    let mut builder = hyper::Response::builder().status(response.status).header(CACHE_CONTROL, "no-store");
    for (name, value) in response.headers {
        builder = builder.header(name, value);
    }
    builder.body(Full::from(response.body))
}

async fn read(request: hyper::Request<Incoming>) -> Result<Request, Response> {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let body = Limited::new(body, MAX_BODY).collect().await;
    let body = body.map_err(|_| Response::error(413, "The request is over 1 MiB or was cut short"))?.to_bytes();
    let data = if header(CONTENT_TYPE).starts_with("application/json") && !body.is_empty() {
        serde_json::from_slice(&body).map_err(|error| Response::error(400, &format!("Invalid JSON: {error}")))?
    } else {
        form_urlencoded::parse(&body).collect()
    };
    let cookies = header(COOKIE).to_owned();
    Ok(Request { method: head.method.to_string(), path: head.uri.path().to_owned(), cookies, data })
}
