//! Reaching Google: credentials, HTTPS, retries and pacing, and the reads of each route.

pub mod auth;
pub mod net;
pub mod rest;
