//! The layout of the state folder.

use std::path::{Path, PathBuf};
use std::{env, io};

use gmail_roles_core::{Failure, Name, Result, Role};

#[derive(Clone, Debug)]
pub struct StateFolder(PathBuf);

impl StateFolder {
    /// `$GMAIL_ROLES_HOME`, else `gmail-roles` in the platform's configuration folder.
    pub fn locate() -> Result<Self> {
        let path = variable("GMAIL_ROLES_HOME")
            .or_else(|| Some(Self::platform_default()?.0))
            .and_then(|path| std::path::absolute(path).ok());
        path.map(Self).ok_or_else(|| {
            Failure::credential(
                "There is no home directory for the state folder. Set GMAIL_ROLES_HOME.",
            )
        })
    }

    pub fn platform_default() -> Option<Self> {
        Some(Self(configuration_folder()?.join("gmail-roles")))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The account that `--account` names, else `$GMAIL_ROLES_ACCOUNT`, if either does.
    pub fn named_account(flag: Option<Name>) -> Result<Option<Name>> {
        match (flag, variable("GMAIL_ROLES_ACCOUNT")) {
            (None, Some(name)) => name.to_string_lossy().parse().map(Some).map_err(|rule| {
                Failure::usage(format!("GMAIL_ROLES_ACCOUNT is not an account name: {rule}."))
            }),
            (flag, _) => Ok(flag),
        }
    }

    /// The named account, else `default`.
    pub fn account(flag: Option<Name>) -> Result<Name> {
        Ok(Self::named_account(flag)?.unwrap_or_else(Name::default_account))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn accounts(&self) -> PathBuf {
        self.0.join("accounts")
    }

    pub fn credential(&self, account: &Name, role: Role) -> PathBuf {
        self.accounts().join(account.as_str()).join(format!("{role}.json"))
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
        match std::fs::remove_dir_all(self.mail_cache(account)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    pub fn journal(&self) -> PathBuf {
        self.0.join("journal.sqlite")
    }

    pub fn ledger(&self) -> PathBuf {
        self.0.join("ledger.sqlite")
    }

    pub fn pause_marker(&self) -> PathBuf {
        self.0.join("paused")
    }

    pub fn owner_secret(&self) -> PathBuf {
        self.0.join("owner.secret")
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.0.join("locks").join(name)
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn configuration_folder() -> Option<PathBuf> {
    if cfg!(target_os = "macos") {
        return Some(env::home_dir()?.join("Library/Application Support"));
    }
    let chosen = variable("XDG_CONFIG_HOME").filter(|path| path.is_absolute());
    chosen.or_else(|| Some(env::home_dir()?.join(".config")))
}
