//! The layout of the state folder.

use std::io;
use std::path::{Path, PathBuf};

use gmail_roles_core::{Environment, Failure, Name, Result, Role};

/// The folder that holds credentials, the journal, the ledger and the caches.
#[derive(Clone, Debug)]
pub struct StateFolder(PathBuf);

impl StateFolder {
    /// `$GMAIL_ROLES_HOME`, else `gmail-roles` in the platform's configuration folder.
    pub fn locate(environment: &Environment) -> Result<Self> {
        let path = (environment.get("GMAIL_ROLES_HOME").map(PathBuf::from))
            .or_else(|| Some(Self::platform_default(environment)?.0))
            .and_then(|path| std::path::absolute(path).ok());
        path.map(Self).ok_or_else(|| {
            Failure::credential(
                "There is no home directory for the state folder. Set GMAIL_ROLES_HOME.",
            )
        })
    }

    /// Where it is unless `GMAIL_ROLES_HOME` says otherwise.
    pub fn platform_default(environment: &Environment) -> Option<Self> {
        Some(Self(configuration_folder(environment)?.join("gmail-roles")))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The folder with a folder of credentials for each account.
    pub fn accounts(&self) -> PathBuf {
        self.0.join("accounts")
    }

    pub fn credential(&self, account: &Name, role: Role) -> PathBuf {
        self.accounts().join(account.as_str()).join(format!("{role}.json"))
    }

    /// The lasting choices that the owner has given to Google's forms.
    pub fn saved_choices(&self, account: &Name) -> PathBuf {
        self.accounts().join(account.as_str()).join("saved-choices")
    }

    /// An empty file, there if the account's last login was on the route mcp.
    pub fn mcp_marker(&self, account: &Name) -> PathBuf {
        self.accounts().join(account.as_str()).join("on-mcp")
    }

    /// The narrowest role from `needed` to `widest` that has a credential. Without any it is
    /// `needed`, whose absence is the one to report.
    pub fn narrowest_credential(&self, account: &Name, needed: Role, widest: Role) -> Role {
        let mut serving = Role::ALL.into_iter().filter(|role| (needed..=widest).contains(role));
        serving.find(|role| self.credential(account, *role).exists()).unwrap_or(needed)
    }

    /// All that is kept for an account and can be fetched again: access tokens, mail, pacing.
    pub fn cache(&self, account: &Name) -> PathBuf {
        self.0.join("cache").join(account.as_str())
    }

    pub fn mail_cache(&self, account: &Name) -> PathBuf {
        self.cache(account).join("mail")
    }

    /// Removes the mail that is cached for every role of the account.
    pub fn purge_mail_cache(&self, account: &Name) -> io::Result<()> {
        crate::mail_cache::purge(&self.mail_cache(account))
    }

    /// The accounts that have a cache, logged in or not.
    pub fn cached_accounts(&self) -> io::Result<Vec<Name>> {
        let name = |entry: std::fs::DirEntry| entry.file_name().to_str()?.parse().ok();
        match std::fs::read_dir(self.0.join("cache")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => Ok(entries?.flatten().filter_map(name).collect()),
        }
    }

    pub fn journal(&self) -> PathBuf {
        self.0.join("journal.sqlite")
    }

    pub fn ledger(&self) -> PathBuf {
        self.0.join("ledger.sqlite")
    }

    /// The broker's diagnostic log.
    pub fn broker_log(&self) -> PathBuf {
        self.0.join("broker.log")
    }

    /// Writes are paused while this file exists.
    pub fn pause_marker(&self) -> PathBuf {
        self.0.join("paused")
    }

    /// What the broker knows the owner by.
    pub fn owner_secret(&self) -> PathBuf {
        self.0.join("owner.secret")
    }

    /// A file that is only ever locked.
    pub fn lock(&self, name: &str) -> PathBuf {
        self.0.join("locks").join(name)
    }
}

fn configuration_folder(environment: &Environment) -> Option<PathBuf> {
    if cfg!(target_os = "macos") {
        return Some(environment.home()?.join("Library/Application Support"));
    }
    let chosen = environment.get("XDG_CONFIG_HOME").map(PathBuf::from);
    chosen.filter(|path| path.is_absolute()).or_else(|| Some(environment.home()?.join(".config")))
}
