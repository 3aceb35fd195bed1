//! Keeps other sites out. Any page in the user's browser can send requests to 127.0.0.1.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = if is_own(request.headers(), port) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, format!("The dashboard answers only its own pages, at http://127.0.0.1:{port}/\n"))
            .into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A foreign `Host` is another site's name made to resolve here. A foreign `Origin` is another site's page.
fn is_own(headers: &HeaderMap, port: u16) -> bool {
    let port = if port == 80 { String::new() } else { format!(":{port}") };
    let own = ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"));
    let all = |name, scheme: &str| {
        let is_own = |value: &HeaderValue| {
            own.iter().any(|own| value.as_bytes().eq_ignore_ascii_case(format!("{scheme}{own}").as_bytes()))
        };
        headers.get_all(name).iter().all(is_own)
    };
    headers.contains_key(header::HOST) && all(header::HOST, "") && all(header::ORIGIN, "http://")
}
