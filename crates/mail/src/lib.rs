//! MIME in and out for gmail-roles.
