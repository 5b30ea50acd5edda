//! Whom a message's bytes really address. Gmail takes the recipients from the headers alone.

use gmail_roles_core::{Address, Failure, Result};

use crate::clean::{short_line, shown};
use crate::entity::Head;
use crate::{address, address_list, decode, message_ids};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    pub from: Option<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub subject: String,
    /// Without its angle brackets.
    pub in_reply_to: Option<String>,
}

/// Fails wherever Gmail might find a recipient that this function does not.
pub fn envelope(raw: &[u8]) -> Result<Envelope> {
    let (head, _) = Head::split(raw);
    if head.irregular {
        return Err(unclear("its header block is malformed or too large"));
    }
    let mut found = Envelope {
        subject: short_line(&decode::words(head.get("Subject"))),
        in_reply_to: message_ids(head.get("In-Reply-To")).into_iter().next(),
        ..Envelope::default()
    };
    let (mut from, mut others) = (Vec::new(), Vec::new());
    for field in &head.fields {
        let list = match field.name.to_ascii_lowercase().as_str() {
            "from" => &mut from,
            "to" => &mut found.to,
            "cc" => &mut found.cc,
            "bcc" => &mut found.bcc,
            "reply-to" | "sender" => &mut others,
            name if name.starts_with("resent-") || name == "apparently-to" => {
                return Err(unclear(&format!("it has the header {}", shown(&field.name))));
            }
            _ => continue,
        };
        let place = format!("It stands in the message's {} header.", field.name);
        list.extend(addresses(&field.value).map_err(|failure| failure.and(&place))?);
    }
    if from.len() > 1 {
        return Err(unclear("it has more than one From address"));
    }
    found.from = from.pop();
    Ok(found)
}

fn addresses(value: &str) -> Result<Vec<Address>> {
    let listed = address::strict(value, decode::words)?;
    // Mail software disagrees on how some letters map to an ASCII domain.
    if let Some(entry) = address_list::entries(value).iter().find(|entry| !entry.email.is_ascii()) {
        return Err(unclear(&format!("the domain of {} is not in ASCII", shown(&entry.email))));
    }
    Ok(listed)
}

fn unclear(why: &str) -> Failure {
    Failure::usage(format!(
        "The message's sender and recipients cannot be told for certain: {why}. \
         Write it again as a new draft."
    ))
}
