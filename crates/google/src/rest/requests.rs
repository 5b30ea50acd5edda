//! Every read that we make. Only checked ids enter a path; all else goes into the query string.

use gmail_roles_core::{DraftId, LabelId, MessageId, ThreadId};

use crate::{Depth, PAGE_SIZE, Search};

const HEADERS: [&str; 9] = [
    "From",
    "To",
    "Cc",
    "Bcc",
    "Subject",
    "Reply-To",
    "List-Unsubscribe",
    "Message-ID",
    "Authentication-Results",
];
const MESSAGE_FIELDS: &str = "id,threadId,labelIds,internalDate,snippet";

#[derive(Clone, Copy, Debug)]
pub(super) enum Read<'a> {
    Profile,
    SendAs,
    Labels,
    Label(&'a LabelId),
    Ids { search: &'a Search, page: Option<&'a str>, max: usize },
    Message(&'a MessageId, Depth),
    Attachment { message: &'a MessageId, token: &'a str },
    Thread(&'a ThreadId, Depth),
    Drafts { page: Option<&'a str> },
    Draft(&'a DraftId, Depth),
    History { since: u64, page: Option<&'a str>, only_deletions: bool },
}

type Parameters = form_urlencoded::Serializer<'static, String>;

impl Read<'_> {
    /// The path and query string below the API's root.
    pub(super) fn target(&self) -> String {
        let mut query = Parameters::new(String::new());
        let path = self.describe(&mut query);
        query.append_pair("prettyPrint", "false");
        format!("gmail/v1/users/me/{path}?{}", query.finish())
    }

    fn describe(&self, query: &mut Parameters) -> String {
        match *self {
            Self::Profile => "profile".into(),
            Self::SendAs => "settings/sendAs".into(),
            Self::Labels => {
                query.append_pair("fields", "labels(id,name)");
                "labels".into()
            }
            Self::Label(id) => format!("labels/{id}"),
            Self::Ids { search, page, max } => {
                paging(query, page, max);
                searching(query, search).into()
            }
            Self::Message(id, depth) => {
                let content = format(query, depth);
                query.append_pair("fields", &format!("{MESSAGE_FIELDS}{content}"));
                format!("messages/{id}")
            }
            Self::Attachment { message, token } => {
                format!("messages/{message}/attachments/{}", path_segment(token))
            }
            Self::Thread(id, depth) => {
                let content = format(query, depth);
                query.append_pair("fields", &format!("id,messages({MESSAGE_FIELDS}{content})"));
                format!("threads/{id}")
            }
            Self::Drafts { page } => {
                paging(query, page, PAGE_SIZE);
                "drafts".into()
            }
            Self::Draft(id, depth) => {
                // Drafts take no list of headers.
                query.append_pair("format", format_name(depth));
                format!("drafts/{id}")
            }
            Self::History { since, page, only_deletions } => {
                query.extend_pairs(only_deletions.then_some(("historyTypes", "messageDeleted")));
                query.append_pair("startHistoryId", &since.to_string());
                paging(query, page, PAGE_SIZE);
                "history".into()
            }
        }
    }
}

fn paging(query: &mut Parameters, page: Option<&str>, max: usize) {
    query.append_pair("maxResults", &max.clamp(1, PAGE_SIZE).to_string());
    query.extend_pairs(page.map(|token| ("pageToken", token)));
}

/// Returns the collection. The estimate is in the mask so that no match is not an empty body.
fn searching(query: &mut Parameters, search: &Search) -> &'static str {
    if !search.query.is_empty() {
        query.append_pair("q", &search.query);
    }
    query.extend_pairs(search.labels.iter().map(|label| ("labelIds", label.as_str())));
    if search.include_spam_trash {
        query.append_pair("includeSpamTrash", "true");
    }
    if search.threads {
        query.append_pair("fields", "threads(id),nextPageToken,resultSizeEstimate");
        return "threads";
    }
    "messages"
}

fn format_name(depth: Depth) -> &'static str {
    match depth {
        Depth::Labels => "minimal",
        Depth::Headers => "metadata",
        Depth::Full => "full",
        Depth::Raw => "raw",
    }
}

/// Returns what the field mask must add.
fn format(query: &mut Parameters, depth: Depth) -> &'static str {
    query.append_pair("format", format_name(depth));
    match depth {
        Depth::Labels => "",
        Depth::Headers => {
            query.extend_pairs(HEADERS.map(|name| ("metadataHeaders", name)));
            ",payload"
        }
        Depth::Full => ",payload",
        Depth::Raw => ",raw",
    }
}

/// Attachment tokens are too long for an id type, and Gmail promises nothing of their alphabet.
fn path_segment(token: &str) -> String {
    if token.bytes().all(|byte| byte == b'.') {
        return "-".into();
    }
    form_urlencoded::byte_serialize(token.as_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attachment_token_stays_one_path_segment() {
        let message = "abc".parse().unwrap();
        for token in ["", "..", "../../labels", "a/b?x#y", "%2e%2e", "..\\x"] {
            let target = Read::Attachment { message: &message, token }.target();
            let (path, query) = target.split_once('?').unwrap();
            let segment = path.strip_prefix("gmail/v1/users/me/messages/abc/attachments/").unwrap();
            assert!(!segment.contains(['/', '\\', '#']) && !["", ".", ".."].contains(&segment));
            assert_eq!(query, "prettyPrint=false");
        }
    }
}
