//! A request and a reply, apart from how they travel: alone, in a batch or in an upload.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;
use serde_json::Value;

pub(crate) type Pairs = Vec<(String, String)>;

/// A result whose error is the reply to give.
pub(crate) type Answer<T> = Result<T, Reply>;

#[derive(Clone, Default)]
pub(crate) struct Call {
    pub(crate) verb: String,
    pub(crate) path: String,
    pub(crate) query: Pairs,
    pub(crate) headers: Pairs,
    pub(crate) body: Bytes,
    pub(crate) batched: bool,
    /// The resumable upload that this call completes, and its bytes.
    pub(crate) resumed: Option<(String, Bytes)>,
}

impl Call {
    pub(crate) fn new(verb: &str, target: &str, headers: Pairs, body: Bytes) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let query = form(query.as_bytes());
        Self { verb: verb.into(), path: path.into(), query, headers, body, ..Self::default() }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        lookup(&self.query, name)
    }

    pub(crate) fn params<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.query.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn access_token(&self) -> Option<&str> {
        match self.header("authorization") {
            Some(value) => Some(match value.split_once(' ') {
                Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
                _ => "",
            }),
            None => self.param("access_token").or_else(|| self.param("oauth_token")),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Bytes,
}

impl Reply {
    pub(crate) fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Bytes::new() }
    }

    pub(crate) fn typed(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self { status, headers: vec![("Content-Type", content_type.into())], body: body.into() }
    }

    pub(crate) fn json(status: u16, value: &Value) -> Self {
        Self::json_styled(status, value, true)
    }

    pub(crate) fn json_styled(status: u16, value: &Value, pretty: bool) -> Self {
        let written =
            if pretty { serde_json::to_vec_pretty(value) } else { serde_json::to_vec(value) };
        let mut body = written.unwrap_or_default();
        body.extend(pretty.then_some(b'\n'));
        Self::typed(status, "application/json; charset=UTF-8", body)
    }

    /// An error page of Google's front end. `text` is ours, never a caller's.
    pub(crate) fn html(status: u16, text: &'static str) -> Self {
        let page = format!(
            "<!DOCTYPE html>\n<html lang=en><title>Error {status}</title><p><b>{status}.</b> {text}\n"
        );
        Self::typed(status, "text/html; charset=UTF-8", page)
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// A refusal as an error of the library.
    pub(crate) fn into_error(self) -> anyhow::Error {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        anyhow::anyhow!("{}", body["error"]["message"].as_str().unwrap_or("The mailbox refused."))
    }
}

/// What becomes of a request.
pub(crate) enum Outcome {
    Reply(Reply),
    /// Half of the body is sent, then the stream breaks.
    CutOff(Reply),
    Drop,
    Silence,
}

pub(crate) fn form(bytes: &[u8]) -> Pairs {
    form_urlencoded::parse(bytes).into_owned().collect()
}

pub(crate) fn lookup<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// URL-safe and padded, as Gmail writes it.
pub(crate) fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Reads either alphabet, padded or not.
pub(crate) fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace('+', "-").replace('/', "_")).ok()
}
