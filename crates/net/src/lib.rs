//! The HTTPS client and the endpoints of gmail-roles.
