//! Which certificates are trusted. Reading them takes milliseconds, so it waits for the first
//! HTTPS connection.

use std::sync::{Arc, LazyLock};

use gmail_roles_core::Environment;
use rustls::{ClientConfig, RootCertStore};

static NAMED: LazyLock<Result<ClientConfig, String>> = LazyLock::new(|| load(Roots::Named));
static PLATFORM: LazyLock<Result<ClientConfig, String>> = LazyLock::new(|| load(Roots::Platform));

/// Whose certificates are trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Roots {
    /// Those in `SSL_CERT_FILE`.
    Named,
    Platform,
}

impl Roots {
    pub(crate) fn named_in(environment: &Environment) -> Self {
        environment.get("SSL_CERT_FILE").map_or(Self::Platform, |_| Self::Named)
    }

    /// A configuration that offers `protocols` by ALPN.
    pub(crate) fn config(self, protocols: &[&[u8]]) -> Result<ClientConfig, String> {
        let mut config = if self == Self::Named { NAMED.clone() } else { PLATFORM.clone() }?;
        config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
        Ok(config)
    }
}

fn load(roots: Roots) -> Result<ClientConfig, String> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?;
    let builder = if roots == Roots::Named {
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
