//! The one way to make an HTTP client.

use std::sync::LazyLock;

/// A client builder whose TLS is ready to use.
pub(crate) fn client() -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already, and any provider serves.
    let _ = cryptography().install_default();
    let builder = reqwest::Client::builder().user_agent(concat!("retake/", env!("CARGO_PKG_VERSION")));
    // A slim container has no certificates to trust, which must not stop plain HTTP.
    static HAS_CERTIFICATES: LazyLock<bool> = LazyLock::new(|| reqwest::Client::builder().build().is_ok());
    if *HAS_CERTIFICATES { builder } else { builder.tls_certs_only([]) }
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub(crate) fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
