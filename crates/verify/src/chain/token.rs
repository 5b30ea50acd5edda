//! One token's encoding, its signature and its place in the chain.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::{digest, hmac};

use super::ChainReason::{
    DepthInvalid, DuplicateMember, Malformed, NonCanonical, NonFinite, ParHashMismatch,
    SignatureInvalid,
};
use super::{Flaw, canonical, ensure};
use crate::json::{Document, Json, SyntaxFault, TreeFault};
use crate::refusal::Result;

pub(super) const ALGORITHM: &str = "HS256";

pub(super) struct Token<'a> {
    header: Document<'static>,
    payload: Document<'static>,
    /// The encoded `header.payload`.
    signed: &'a str,
    signature: &'a str,
}

impl<'a> Token<'a> {
    pub(super) fn parse(encoded: &'a str) -> Result<Self, Flaw> {
        let is_base64url = |part: &str| {
            part.len() % 4 != 1
                && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
        };
        match encoded.splitn(4, '.').collect::<Vec<_>>()[..] {
            [header, payload, signature] if is_base64url(signature) => Ok(Self {
                header: decode(header).map_err(inside("header"))?,
                payload: decode(payload).map_err(inside("payload"))?,
                signed: &encoded[..header.len() + 1 + payload.len()],
                signature,
            }),
            _ => Err(Flaw(Malformed, "it is not header.payload.signature in base64url".into())),
        }
    }

    pub(super) fn payload(&self) -> Json<'_> {
        self.payload.root()
    }

    pub(super) fn holder(&self) -> Option<String> {
        member(&self.payload, "sub")?.string().ok()
    }

    pub(super) fn max_depth(&self) -> Option<usize> {
        member(&self.payload, "del_max_depth")?.count(0).ok()
    }

    pub(super) fn check_signature(&self, key: &hmac::Key) -> Result<(), Flaw> {
        let same_algorithm =
            member(&self.header, "alg").is_some_and(|alg| alg.one_of(&[ALGORITHM]).is_ok());
        ensure(same_algorithm, SignatureInvalid, || format!("its alg is not {ALGORITHM}"))?;
        let signature = URL_SAFE_NO_PAD.decode(self.signature).unwrap_or_default();
        let genuine = hmac::verify(key, self.signed.as_bytes(), &signature).is_ok();
        ensure(genuine, SignatureInvalid, || "its signature is not the signer's".into())
    }

    pub(super) fn check_parent_hash(&self, parent: Option<&Self>) -> Result<(), Flaw> {
        let claimed = member(&self.payload, "par_hash");
        let Some(parent) = parent else {
            return ensure(claimed.is_none(), Malformed, || "the root has a par_hash".into());
        };
        let hash =
            URL_SAFE_NO_PAD.encode(digest::digest(&digest::SHA256, parent.signed.as_bytes()));
        let matches = claimed.is_some_and(|claimed| claimed.string() == Ok(hash));
        ensure(matches, ParHashMismatch, || {
            "its par_hash is not that of the token before it".into()
        })
    }

    pub(super) fn check_depth(&self, index: usize, max_depth: Option<usize>) -> Result<(), Flaw> {
        let claimed = member(&self.payload, "del_depth").and_then(|depth| depth.count(0).ok());
        ensure(claimed == Some(index), DepthInvalid, || format!("its del_depth must be {index}"))?;
        let max_depth = max_depth
            .ok_or_else(|| Flaw(DepthInvalid, "its del_max_depth must be a whole number".into()))?;
        ensure(index < max_depth, DepthInvalid, || {
            format!("it is token {} under a del_max_depth of {max_depth}", index + 1)
        })
    }
}

fn member<'a>(part: &'a Document<'_>, key: &str) -> Option<Json<'a>> {
    part.root().open_object().ok()?.get(key)
}

fn inside(part: &str) -> impl Fn(Flaw) -> Flaw {
    move |Flaw(reason, why)| Flaw(reason, format!("in its {part}, {why}"))
}

fn decode(part: &str) -> Result<Document<'static>, Flaw> {
    let text = URL_SAFE_NO_PAD.decode(part).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let text =
        text.ok_or_else(|| Flaw(Malformed, "expected UTF-8 in unpadded base64url".into()))?;
    let document = Document::from_text(text.clone().into()).map_err(|fault| match fault {
        SyntaxFault::NonFinite(why) => Flaw(NonFinite, why.to_string()),
        SyntaxFault::Other(why) => why.into(),
    })?;
    document.root().check_tree().map_err(|fault| match fault {
        TreeFault::RepeatedKey(why) => Flaw(DuplicateMember, why.to_string()),
        TreeFault::Unreadable(why) => why.into(),
    })?;
    document.root().open_object()?;
    let is_canonical = canonical::spelling(document.root())? == text;
    ensure(is_canonical, NonCanonical, || "the JSON is not in the form of RFC 8785".into())?;
    Ok(document)
}
