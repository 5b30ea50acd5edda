//! Identifiers that are safe in a URL path or a file name by construction.
//!
//! google-gmail1 does not escape path parameters, so an unchecked id could turn one Gmail call
//! into another. Deserialising goes through the same check as parsing.

const MAX_ID_LEN: usize = 200;
const MAX_NAME_LEN: usize = 64;

fn check_id(text: &str) -> Result<(), &'static str> {
    let legal = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if (1..=MAX_ID_LEN).contains(&text.len()) && text.bytes().all(legal) {
        Ok(())
    } else {
        Err("an id is 1 to 200 letters, digits, '_' or '-'; copy it from a result")
    }
}

fn check_name(text: &str) -> Result<(), &'static str> {
    let legal = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    let fits = (1..=MAX_NAME_LEN).contains(&text.len());
    if fits && text.bytes().all(legal) && !text.starts_with(['_', '-']) {
        Ok(())
    } else {
        Err(
            "a name is 1 to 64 lower-case letters, digits, '_' or '-', and starts with a letter or digit",
        )
    }
}

macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $check:path) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(inline, description = "")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                $check(&text).map(|()| Self(text))
            }
        }

        impl std::str::FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.to_owned().try_into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

pub(crate) use checked_string;

checked_string!(MessageId, check_id);
checked_string!(ThreadId, check_id);
checked_string!(DraftId, check_id);
checked_string!(LabelId, check_id);
checked_string!(
    /// The name of an account, or one segment of a grant's full name.
    Name,
    check_name
);

impl MessageId {
    /// A thread bears the id of its first message, so users give one for the other.
    pub fn as_thread(&self) -> ThreadId {
        ThreadId(self.0.clone())
    }
}

impl ThreadId {
    /// The reverse of [`MessageId::as_thread`].
    pub fn as_first_message(&self) -> MessageId {
        MessageId(self.0.clone())
    }
}

impl LabelId {
    pub fn inbox() -> Self {
        Self("INBOX".into())
    }

    pub fn unread() -> Self {
        Self("UNREAD".into())
    }

    pub fn trash() -> Self {
        Self("TRASH".into())
    }

    pub fn spam() -> Self {
        Self("SPAM".into())
    }

    pub fn draft() -> Self {
        Self("DRAFT".into())
    }

    pub fn sent() -> Self {
        Self("SENT".into())
    }

    /// Whether Gmail gives it by itself to mail that one drafts, or sends to oneself.
    pub fn comes_by_itself(&self) -> bool {
        matches!(self.as_str(), "INBOX" | "UNREAD" | "IMPORTANT" | "DRAFT") || self.is_category()
    }

    /// Whether it is a tab of the inbox.
    pub fn is_category(&self) -> bool {
        self.0.starts_with("CATEGORY_")
    }

    /// Whether it is the id of one of Gmail's own labels.
    pub fn is_system(&self) -> bool {
        !self.as_str().starts_with("Label_")
    }

    /// Gmail empties Trash and Spam after 30 days, so adding either counts as deleting.
    pub fn is_bin(&self) -> bool {
        matches!(self.as_str(), "TRASH" | "SPAM")
    }
}

impl Name {
    pub fn default_account() -> Self {
        Self("default".into())
    }
}
