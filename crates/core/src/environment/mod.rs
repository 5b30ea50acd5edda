//! The variables that a program was started with. Only `main` reads them from the process, so
//! everything else gets its identity and its settings as an argument.

mod dropped_grant;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::wire::{HANDLE_VARIABLE, SOCKET_VARIABLE};
use crate::{Failure, Name, Result};

/// A copy of a process's environment. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<HashMap<OsString, OsString>>,
    home: Option<PathBuf>,
}

/// It can hold a grant's handle.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Environment")
    }
}

impl Environment {
    /// Where the sandbox of `run` has our executables. Nothing else makes this folder.
    pub const SANDBOX_EXECUTABLES: &str = "/run/gmail-roles/bin";

    /// Clippy refuses a call of this anywhere but in a `main`.
    #[expect(clippy::disallowed_methods, reason = "the one place that reads the variables")]
    pub fn of_process() -> Self {
        let mut variables: HashMap<_, _> = std::env::vars_os().collect();
        let identities = [HANDLE_VARIABLE, SOCKET_VARIABLE, "GMAIL_ROLES_HOME"];
        if !identities.iter().any(|name| variables.contains_key(OsStr::new(name))) {
            variables.extend(dropped_grant::find().into_iter().flatten());
        }
        Self { variables: Arc::new(variables), home: std::env::home_dir() }
    }

    /// One that has these variables and no others.
    pub fn of<'a>(variables: impl IntoIterator<Item = (&'a str, &'a OsStr)>) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { variables: Arc::new(variables.collect()), home: None }
    }

    /// The variable's value. An empty one counts as unset.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str).filter(|it| !it.is_empty())
    }

    /// Whether the variable is there at all, even empty.
    pub fn has(&self, name: &str) -> bool {
        self.variables.contains_key(OsStr::new(name))
    }

    /// The names of all variables.
    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.variables.keys().map(OsString::as_os_str)
    }

    /// The account that `--account` names, else `$GMAIL_ROLES_ACCOUNT`, if either does.
    pub fn named_account(&self, flag: Option<Name>) -> Result<Option<Name>> {
        match (flag, self.get("GMAIL_ROLES_ACCOUNT")) {
            (None, Some(name)) => name.to_string_lossy().parse().map(Some).map_err(|rule| {
                Failure::usage(format!("GMAIL_ROLES_ACCOUNT is not an account name: {rule}."))
            }),
            (flag, _) => Ok(flag),
        }
    }

    /// The named account, else `default`.
    pub fn account(&self, flag: Option<Name>) -> Result<Name> {
        Ok(self.named_account(flag)?.unwrap_or_else(Name::default_account))
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }
}
