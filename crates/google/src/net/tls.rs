//! Which certificates are trusted. Reading them takes milliseconds, so it waits for the first
//! HTTPS connection.

use std::env;
use std::sync::{Arc, LazyLock};

use rustls::{ClientConfig, RootCertStore};

static CONFIG: LazyLock<Result<ClientConfig, String>> = LazyLock::new(load);

/// A configuration that offers `protocols` by ALPN.
pub(crate) fn config(protocols: &[&[u8]]) -> Result<ClientConfig, String> {
    let mut config = CONFIG.clone()?;
    config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
    Ok(config)
}

fn load() -> Result<ClientConfig, String> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?;
    let builder = if env::var_os("SSL_CERT_FILE").is_some_and(|path| !path.is_empty()) {
        builder.with_root_certificates(named_roots()?)
    } else if let Ok(platform) = rustls_platform_verifier::Verifier::new(provider) {
        builder.dangerous().with_custom_certificate_verifier(Arc::new(platform))
    } else {
        let roots = webpki_roots::TLS_SERVER_ROOTS.to_vec();
        builder.with_root_certificates(RootCertStore { roots })
    };
    Ok(builder.with_no_client_auth())
}

/// Whoever names their roots wants no others, so there is no fallback here.
fn named_roots() -> Result<RootCertStore, String> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() {
        return Err("SSL_CERT_FILE names no readable PEM certificate; correct or unset it".into());
    }
    Ok(roots)
}
