//! Signed chains of delegation tokens (draft-asor-wimse-agent-delegation-chain-01). Each step is
//! finished for the whole chain before the next begins, and the first failure is the answer.

mod canonical;
mod claims;
mod token;

use std::fmt;

use claims::Claims;
use ring::hmac;
use token::Token;

use crate::json::{Document, Json};
use crate::number::Number;
use crate::refusal::{Refusal, Result};

/// Why a chain is rejected. It displays as the draft's word, such as `not_narrower`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChainReason {
    Malformed,
    DuplicateMember,
    NonFinite,
    NonCanonical,
    SignatureInvalid,
    ParHashMismatch,
    DepthInvalid,
    NotNarrower,
    Expired,
}

impl fmt::Display for ChainReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "malformed",
            Self::DuplicateMember => "duplicate_member",
            Self::NonFinite => "non_finite",
            Self::NonCanonical => "non_canonical",
            Self::SignatureInvalid => "signature_invalid",
            Self::ParHashMismatch => "par_hash_mismatch",
            Self::DepthInvalid => "depth_invalid",
            Self::NotNarrower => "not_narrower",
            Self::Expired => "expired",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainFault {
    pub reason: ChainReason,
    /// The index of the token at fault; the root is 0.
    pub token: usize,
    /// One line that is safe for a terminal.
    pub explanation: String,
}

/// Checks the `tokens` of a file with its `signer`, at the time `now`. `None` is a good chain.
pub fn verify_chain(bytes: &[u8]) -> Result<Option<ChainFault>> {
    Ok(Chain::parse(bytes)?.verify().err())
}

/// A reason and its explanation, before it is known which token they belong to.
struct Flaw(ChainReason, String);

impl From<Refusal> for Flaw {
    fn from(refusal: Refusal) -> Self {
        Self(ChainReason::Malformed, refusal.to_string())
    }
}

fn ensure(holds: bool, reason: ChainReason, why: impl FnOnce() -> String) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw(reason, why())) }
}

pub(crate) struct Chain {
    /// Each encoded token and its line in the file.
    tokens: Vec<(String, usize)>,
    key: hmac::Key,
    now: Number,
}

impl Chain {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        document.root().check_tree()?;
        let top = document.root().open_object()?;
        let tokens = top.required("tokens")?.non_empty_array()?;
        let tokens = tokens.into_iter().map(|token| Ok((token.string()?, token.line())));
        let signer = top.required("signer")?.open_object()?;
        signer.required("alg")?.one_of(&[token::ALGORITHM])?;
        Ok(Self {
            tokens: tokens.collect::<Result<_>>()?,
            key: read_key(signer.required("secret_hex")?)?,
            now: top.required("now")?.number()?,
        })
    }

    /// For each token its line, and the holder that it claims if it can be read.
    pub(crate) fn holders(&self) -> impl Iterator<Item = (usize, Option<String>)> {
        self.tokens
            .iter()
            .map(|(token, line)| (*line, Token::parse(token).ok().and_then(|t| t.holder())))
    }

    pub(crate) fn verify(&self) -> Result<(), ChainFault> {
        let tokens = self.step(|index| Token::parse(&self.tokens[index].0))?;
        self.step(|index| tokens[index].check_signature(&self.key))?;
        self.step(|index| tokens[index].check_parent_hash(tokens[..index].last()))?;
        let max_depth = tokens.first().and_then(Token::max_depth);
        self.step(|index| tokens[index].check_depth(index, max_depth))?;
        let claims = self.step(|index| Ok(Claims::read(tokens[index].payload())?))?;
        self.step(|index| {
            claims[..index].last().map_or(Ok(()), |p| claims[index].check_within(p))
        })?;
        self.step(|index| claims[index].check_time(&self.now, claims[..index].last()))?;
        Ok(())
    }

    fn step<T>(&self, step: impl Fn(usize) -> Result<T, Flaw>) -> Result<Vec<T>, ChainFault> {
        let blame =
            |token| move |Flaw(reason, explanation)| ChainFault { reason, token, explanation };
        (0..self.tokens.len()).map(|index| step(index).map_err(blame(index))).collect()
    }
}

/// The refusal never repeats the secret.
fn read_key(json: Json<'_>) -> Result<hmac::Key> {
    let digits: Option<Vec<_>> = json.name()?.chars().map(|digit| digit.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len().is_multiple_of(2));
    let digits = digits.ok_or_else(|| json.refuse("expected pairs of hexadecimal digits"))?;
    let secret: Vec<_> = digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect();
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &secret))
}
