//! Set-up, login and diagnosis of gmail-roles accounts.
