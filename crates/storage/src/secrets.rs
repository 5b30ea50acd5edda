//! Random values and digests.

use gmail_roles_core::text::hex;
use gmail_roles_core::{Failure, Result};
use ring::rand::{SecureRandom, SystemRandom};

/// `bytes` bytes from the system's generator, in hex.
pub fn random_hex(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    SystemRandom::new()
        .fill(&mut random)
        .map_err(|_| Failure::internal("The system's random number generator failed."))?;
    Ok(hex(&random))
}

/// SHA-256, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}
