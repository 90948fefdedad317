//! What every HTTP client of Stoa's own starts from.

/// A client's builder, with the TLS provider that reqwest wants for the whole process.
pub fn client_builder() -> reqwest::ClientBuilder {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but aws-lc adds minutes to each build"
    )]
    drop(rustls::crypto::ring::default_provider().install_default());
    reqwest::Client::builder()
}
