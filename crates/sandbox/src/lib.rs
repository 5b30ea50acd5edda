//! Runs a sub-agent of gmail-roles under bubblewrap.
