//! The one way to make an HTTP client.

/// A client builder whose TLS is ready to use.
pub(crate) fn client() -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already, and any provider serves.
    let _ = cryptography().install_default();
    reqwest::Client::builder().user_agent(concat!("retake/", env!("CARGO_PKG_VERSION")))
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub(crate) fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
