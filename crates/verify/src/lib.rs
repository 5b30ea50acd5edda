//! Offline verifier for chains of delegations.
