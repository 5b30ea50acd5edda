//! What each command needs. The match has no catch-all, so a new command does not compile until
//! someone has decided.

use gmail_roles_core::grant::Cap;
use gmail_roles_core::{Role, Word};

pub(crate) struct Needs {
    credential: Role,
    /// The budgets that it can spend.
    pub(crate) caps: &'static [Cap],
}

/// `None` for a command that does not touch the mailbox.
pub(crate) fn needs(word: Word) -> Option<Needs> {
    use Word as W;
    let (credential, caps): (_, &[Cap]) = match word {
        W::List | W::Read | W::Thread | W::Attachment | W::Export | W::Drafts | W::DraftRead => {
            (Role::Readonly, &[Cap::Read])
        }
        W::Count | W::Changes | W::Labels | W::Profile => (Role::Readonly, &[]),
        W::Modify
        | W::Archive
        | W::MarkRead
        | W::MarkUnread
        | W::Untrash
        | W::LabelCreate
        | W::LabelRename
        | W::LabelDelete
        | W::DraftUpdate
        | W::DraftDelete => (Role::ModifyNoDelete, &[Cap::Modify]),
        W::Draft => (Role::ModifyNoDelete, &[Cap::Modify, Cap::Read]),
        W::Send | W::Reply | W::DraftSend => (Role::ModifyNoDelete, &[Cap::Send, Cap::Recipients]),
        W::Forward => (Role::ModifyNoDelete, &[Cap::Send, Cap::Recipients, Cap::Read]),
        W::Trash | W::Spam => (Role::ModifyNoDelete, &[Cap::Delete]),
        W::Delete => (Role::Admin, &[Cap::Delete]),
        W::Whoami
        | W::Schema
        | W::Skill
        | W::Mcp
        | W::Completions
        | W::Request
        | W::RequestStatus
        | W::AgentNotify
        | W::AgentConsult
        | W::AgentDelegate
        | W::AgentInbox
        | W::AgentAccept
        | W::AgentAnswer
        | W::AgentDecline => return None,
    };
    Some(Needs { credential, caps })
}

/// The narrowest credential with which Google allows a command; `None` if it is no mail command.
pub fn narrowest_credential(word: Word) -> Option<Role> {
    needs(word).map(|needs| needs.credential)
}
