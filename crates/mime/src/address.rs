//! The rules for an address that we write into a header.

use gmail_roles_core::{Address, Failure, Result};

use crate::address_list;
use crate::clean::{clean_line, short_line, shown};

/// Reads an address list as a user types it.
pub fn parse_addresses(list: &str) -> Result<Vec<Address>> {
    strict(list, str::to_owned)
}

pub(crate) fn strict(list: &str, read_name: fn(&str) -> String) -> Result<Vec<Address>> {
    if list.contains(|c: char| c.is_control() && c != '\t') {
        return Err(bad_address(list, "it holds a line break or another control character"));
    }
    let check = |entry: address_list::Entry<'_>| {
        if !entry.well_formed {
            return Err(bad_address(entry.source, "it is not exactly one plain address"));
        }
        check_address(&Address { name: Some(read_name(&entry.name)), email: entry.email })
    };
    address_list::entries(list).into_iter().map(check).collect()
}

/// The address as it may enter a header: a clean name, and one plain `local@domain` with the
/// domain in lower-case ASCII.
pub fn check_address(address: &Address) -> Result<Address> {
    let email = plain_email(&address.email).map_err(|why| bad_address(&address.email, why))?;
    let name = address.name.as_deref().map(short_line).filter(|name| !name.is_empty());
    Ok(Address { name, email })
}

fn plain_email(email: &str) -> Result<String, &'static str> {
    if email.contains(char::is_whitespace) || clean_line(email) != email {
        return Err("it holds a space or an invisible character");
    }
    let (local, domain) = email.split_once('@').ok_or("it has no @")?;
    // Servers may pass such mail on, or decode the address, and so deliver past an allow-list.
    if domain.contains('@') || local.contains(['%', '!']) || local.contains("=?") {
        return Err("it could be routed to another domain");
    }
    let in_atom = |c: char| c.is_ascii_alphanumeric() || "#$&'*+-/=?^_`{|}~".contains(c);
    if !local.split('.').all(|atom| !atom.is_empty() && atom.chars().all(in_atom)) {
        return Err("the part before the @ must be ASCII, without quotes, brackets or stray dots");
    }
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let too_long = "it is longer than 254 characters";
    if email.len() > 1024 {
        return Err(too_long);
    }
    let domain = idna::domain_to_ascii(domain)
        .ok()
        .filter(|domain| domain.contains('.') && domain.split('.').all(is_label))
        .ok_or("the part after the @ is not a domain name")?;
    Some(format!("{local}@{domain}")).filter(|email| email.len() <= 254).ok_or(too_long)
}

fn bad_address(text: &str, why: &str) -> Failure {
    Failure::usage(format!(
        "{} is not a usable address: {why}. Write jane@example.com or \
         \"Doe, Jane\" <jane@example.com>, with commas between addresses.",
        shown(text)
    ))
}
