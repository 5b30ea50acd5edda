//! The proxy that `HTTPS_PROXY` and `NO_PROXY` describe.

use gmail_roles_core::{Environment, Failure, Result};
use hyper::Uri;
use hyper_util::client::proxy::matcher::Matcher;

/// It decides for each URL whether the proxy is used.
pub fn named_in(environment: &Environment) -> Result<Matcher> {
    let variable = |name: &str| {
        let values = [name, &name.to_ascii_lowercase()].map(|name| environment.get(name));
        let mut texts =
            values.into_iter().flatten().map(|it| it.to_string_lossy().trim().to_owned());
        texts.find(|value| !value.is_empty()).unwrap_or_default()
    };
    matcher(&variable("HTTPS_PROXY"), &variable("NO_PROXY"))
}

/// hyper-util ignores a proxy that it cannot parse, which would send traffic round it.
fn matcher(proxy: &str, exceptions: &str) -> Result<Matcher> {
    let any_host = Uri::from_static("https://localhost/");
    let parsed = Matcher::builder().https(proxy).build().intercept(&any_host);
    let speaks_connect =
        parsed.is_some_and(|proxy| matches!(proxy.uri().scheme_str(), Some("http" | "https")));
    if !proxy.is_empty() && !speaks_connect {
        // The value is not shown, because it may hold a password.
        return Err(Failure::usage(
            "HTTPS_PROXY is not an HTTP proxy's URL. Set it to http://[USER:PASSWORD@]HOST:PORT, \
             with special characters percent-encoded, or unset it. SOCKS is not supported.",
        ));
    }
    Ok(Matcher::builder().https(proxy).no(exceptions).build())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(proxy: &str, exceptions: &str) -> Option<String> {
        let gmail = Uri::from_static("https://gmail.googleapis.com/");
        matcher(proxy, exceptions).unwrap().intercept(&gmail).map(|proxy| proxy.uri().to_string())
    }

    #[test]
    fn exceptions_and_an_unset_proxy_go_direct() {
        assert_eq!(route("proxy.test:3128", "other.test").unwrap(), "http://proxy.test:3128/");
        for exceptions in ["*", "googleapis.com", "other.test, .googleapis.com"] {
            assert_eq!(route("http://proxy.test:3128", exceptions), None, "{exceptions}");
        }
        assert_eq!(route("", ""), None);
    }

    #[test]
    fn an_unusable_proxy_is_refused_without_showing_its_password() {
        for proxy in ["socks5://u:hunter2@proxy.test", "ftp://proxy.test", "http://u:hunter2 @p"] {
            let message = matcher(proxy, "").unwrap_err().message;
            assert!(message.contains("HTTPS_PROXY") && !message.contains("hunter2"), "{message}");
        }
    }
}
