//! Credential files, access tokens and the scope check of gmail-roles.
