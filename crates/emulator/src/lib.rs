//! A local Gmail and OAuth server that enforces scopes and quota.
