//! Signs chains of tokens for the tests and the fuzzer.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ring::{digest, hmac};
use serde_json::{Value, json};

pub(crate) const HEADER: &str = r#"{"alg":"HS256"}"#;

/// A chain file at the time 60. `claims` has a payload on each line that opens with `{`, in which
/// `PARENT` stands for the hash of the token before.
pub(crate) fn chain_file(header: &str, claims: &str) -> Value {
    let secret: [u8; 32] = std::array::from_fn(|_| fastrand::u8(..));
    let key = hmac::Key::new(hmac::HMAC_SHA256, &secret);
    let mut parent_hash = String::new();
    let mut tokens = Vec::new();
    for line in claims.lines().map(str::trim_start).filter(|line| line.starts_with('{')) {
        let payload = line.trim_end_matches(',').replace("PARENT", &parent_hash);
        let signed = format!("{}.{}", BASE64.encode(header), BASE64.encode(payload));
        parent_hash = BASE64.encode(digest::digest(&digest::SHA256, signed.as_bytes()));
        tokens.push(format!("{signed}.{}", BASE64.encode(hmac::sign(&key, signed.as_bytes()))));
    }
    let secret_hex = secret.map(|byte| format!("{byte:02x}")).concat();
    json!({"tokens": tokens, "signer": {"alg": "HS256", "secret_hex": secret_hex}, "now": 60})
}
