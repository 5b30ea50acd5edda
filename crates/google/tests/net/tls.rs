//! TLS and the proxy. Both are set by the environment, so the client runs in a child process.
//! The proxy answers inside the tunnel itself, and every URL names a port of this test.

use std::convert::Infallible;
use std::future::ready;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use bytes::Bytes;
use gmail_roles_core::Environment;
use gmail_roles_google::net::{Endpoints, client, fetch};
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio_rustls::TlsAcceptor;

use crate::{PATIENT, read_head};

/// `user:p@ss`
const PROXY_LOGIN: &str = "Basic dXNlcjpwQHNz";

struct Site {
    ca: NamedTempFile,
    url: String,
    proxy: String,
    tls_proxy: String,
    connects: Arc<Mutex<Vec<String>>>,
}

impl Site {
    async fn start() -> Self {
        let (ca, tls) = throwaway_ca();
        let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (server, proxy, tls_proxy) = (bind().await, bind().await, bind().await);
        let address = |listener: &TcpListener| listener.local_addr().unwrap().to_string();
        let site = Self {
            ca,
            url: format!("https://{}/", address(&server)),
            proxy: address(&proxy),
            tls_proxy: address(&tls_proxy),
            connects: Arc::default(),
        };
        let connects = site.connects.clone();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    Ok((stream, _)) = server.accept() => answer(&tls, stream).await,
                    Ok((stream, _)) = proxy.accept() => tunnel(&tls, stream, &connects).await,
                    Ok((stream, _)) = tls_proxy.accept() => {
                        tunnel(&tls, tls.accept(stream).await.unwrap(), &connects).await;
                    }
                }
            }
        });
        site
    }

    /// What a client with this environment printed. It trusts our CA unless told otherwise.
    async fn fetched_with(&self, variables: &[(&str, &str)]) -> String {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", "tls::a_trusted_server_is_reached_over_http2", "--nocapture"]);
        child.env_clear().env("FETCH", &self.url).env("SSL_CERT_FILE", self.ca.path());
        let output = child.envs(variables.iter().copied()).output().await.unwrap();
        String::from_utf8(output.stderr).unwrap()
    }

    fn connects(&self) -> Vec<String> {
        self.connects.lock().unwrap().clone()
    }
}

#[allow(deprecated, reason = "the provider that the client uses")]
fn throwaway_ca() -> (NamedTempFile, TlsAcceptor) {
    let mut ca = CertificateParams::default();
    ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate().unwrap()).unwrap();
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, ca.pem()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &ca).unwrap();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    let mut config =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![leaf.der().clone()], key.into())
            .unwrap();
    config.alpn_protocols = vec![b"h2".to_vec()];
    (file, Arc::new(config).into())
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

async fn answer(tls: &TlsAcceptor, stream: impl Stream) {
    let Ok(stream) = tls.accept(stream).await else { return };
    let describe = service_fn(|request: Request<_>| {
        let leak = request.headers().contains_key("proxy-authorization");
        let text = if leak { "leak".to_owned() } else { format!("{:?}", request.version()) };
        ready(Ok::<_, Infallible>(Response::new(text)))
    });
    let server = auto::Builder::new(TokioExecutor::new());
    let _ = server.serve_connection(TokioIo::new(stream), describe).await;
}

async fn tunnel(tls: &TlsAcceptor, mut stream: impl Stream, connects: &Mutex<Vec<String>>) {
    let head = read_head(&mut stream).await;
    connects.lock().unwrap().push(head.lines().next().unwrap().to_owned());
    let status = if head.contains(PROXY_LOGIN) { 200 } else { 407 };
    stream.write_all(format!("HTTP/1.1 {status} -\r\n\r\n").as_bytes()).await.unwrap();
    stream.flush().await.unwrap();
    answer(tls, stream).await;
}

async fn act_as_child(url: &str) {
    let endpoints = match env::var_os("AS_EMULATOR") {
        Some(_) => Endpoints::emulator(url, url).unwrap(),
        None => Endpoints::google(),
    };
    let request = Request::get(url).body(Bytes::new()).unwrap();
    match fetch(&client(&endpoints, &Environment::of_process()).unwrap(), request, PATIENT, 1000)
        .await
    {
        Ok(reply) => eprint!("{}", String::from_utf8_lossy(reply.body())),
        Err(fault) => eprint!("{fault}"),
    }
}

#[tokio::test]
async fn a_trusted_server_is_reached_over_http2() {
    match env::var("FETCH") {
        Ok(url) => act_as_child(&url).await,
        Err(_) => assert_eq!(Site::start().await.fetched_with(&[]).await, "HTTP/2.0"),
    }
}

#[tokio::test]
async fn an_untrusted_certificate_is_refused() {
    let site = Site::start().await;
    let no_store = tempfile::tempdir().unwrap();
    for folder in ["", no_store.path().to_str().unwrap()] {
        let said = site.fetched_with(&[("SSL_CERT_FILE", ""), ("SSL_CERT_DIR", folder)]).await;
        assert!(said.starts_with("could not connect: invalid peer certificate"), "{said}");
    }
    let said = site.fetched_with(&[("SSL_CERT_FILE", "/dev/null")]).await;
    assert!(said.contains("SSL_CERT_FILE names no"), "{said}");
}

#[tokio::test]
async fn a_proxy_is_tunnelled_through_with_its_login() {
    let site = Site::start().await;
    let plain = format!("http://user:p%40ss@{}", site.proxy);
    let secure = format!("https://user:p%40ss@{}", site.tls_proxy);
    assert_eq!(site.fetched_with(&[("HTTPS_PROXY", &plain)]).await, "HTTP/2.0");
    assert_eq!(site.fetched_with(&[("https_proxy", &secure)]).await, "HTTP/2.0");
    let server = site.url.trim_start_matches("https://").trim_end_matches('/');
    assert_eq!(site.connects(), vec![format!("CONNECT {server} HTTP/1.1"); 2]);

    let said = site.fetched_with(&[("HTTPS_PROXY", &plain.replace("p%40ss", "hunter2"))]).await;
    assert!(said.starts_with("could not connect: HTTPS_PROXY"), "{said}");
    assert!(!said.contains("hunter2"), "{said}");
}

#[tokio::test]
async fn exceptions_and_emulators_pass_the_proxy_by() {
    let site = Site::start().await;
    for exception in [("NO_PROXY", "127.0.0.1"), ("AS_EMULATOR", "1")] {
        assert_eq!(site.fetched_with(&[("HTTPS_PROXY", &site.proxy), exception]).await, "HTTP/2.0");
    }
    assert!(site.connects().is_empty());
}
