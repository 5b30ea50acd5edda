//! The scope rule. It is an allow-list, because Google adds scopes that can delete for good.

use gmail_roles_core::Role;

const IDENTITY_SCOPES: [&str; 5] = [
    "openid",
    "email",
    "profile",
    "https://www.googleapis.com/auth/userinfo.email",
    "https://www.googleapis.com/auth/userinfo.profile",
];

#[derive(Debug, PartialEq)]
pub(crate) enum Mismatch {
    /// The scopes that the role may not hold.
    TooWide(String),
    Lacking,
}

/// `granted` is space-separated, as Google sends it.
pub(crate) fn check(role: Role, granted: &str) -> Result<(), Mismatch> {
    let is_allowed = |scope: &&str| {
        IDENTITY_SCOPES.contains(scope)
            || Role::ALL.iter().any(|other| *other <= role && other.scope() == *scope)
    };
    let excess: Vec<_> = granted.split_whitespace().filter(|scope| !is_allowed(scope)).collect();
    if !excess.is_empty() {
        return Err(Mismatch::TooWide(excess.join(" ")));
    }
    if !granted.split_whitespace().any(|scope| scope == role.scope()) {
        return Err(Mismatch::Lacking);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_role_scope_must_be_the_roles_own() {
        for subset in 0..8 {
            let held: Vec<_> =
                (0..3).filter(|bit| subset >> bit & 1 == 1).map(|bit| Role::ALL[bit]).collect();
            let granted: Vec<_> =
                held.iter().map(|role| role.scope()).chain(IDENTITY_SCOPES).collect();
            for role in Role::ALL {
                let passes = check(role, &granted.join(" ")).is_ok();
                assert_eq!(passes, held.last() == Some(&role), "{role} with {held:?}");
            }
        }
    }

    #[test]
    fn any_other_scope_is_refused_even_for_admin() {
        for name in ["gmail.messages", "gmail.send", "gmail.metadata", "gmail.readonly2", "drive"] {
            let other = format!("https://www.googleapis.com/auth/{name}");
            for role in Role::ALL {
                let granted = format!("{} {other}", role.scope());
                assert_eq!(check(role, &granted), Err(Mismatch::TooWide(other.clone())));
            }
        }
    }
}
