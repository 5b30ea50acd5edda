//! What each command needs. Neither match has a catch-all, so a new command or plan does not
//! compile until someone has decided.

use gmail_roles_core::grant::Cap;
use gmail_roles_core::plan::{DeletePlan, ModifyPlan, Origin, Outgoing, Plan, Selection};
use gmail_roles_core::{Role, Word};

use super::Cost;

pub(crate) struct Needs {
    /// The narrowest credential with which Google allows it.
    pub(crate) credential: Role,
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

pub(crate) fn cost(plan: &Plan) -> Cost {
    let each = |cap, selection: &Selection| vec![(cap, selection.targets.len() as u64)];
    let forwarded =
        |mail: &Outgoing| (Cap::Read, u64::from(matches!(mail.origin, Origin::Forward(_))));
    match plan {
        Plan::Modify(ModifyPlan::Relabel(relabel)) => each(Cap::Modify, &relabel.selection),
        Plan::Modify(ModifyPlan::CreateDraft { mail } | ModifyPlan::UpdateDraft { mail, .. }) => {
            vec![(Cap::Modify, 1), forwarded(mail)]
        }
        Plan::Modify(ModifyPlan::CreateLabel { .. } | ModifyPlan::RenameLabel { .. })
        | Plan::Delete(DeletePlan::Label(_) | DeletePlan::Draft { .. }) => vec![(Cap::Modify, 1)],
        Plan::Send(send) => vec![
            (Cap::Send, 1),
            (Cap::Recipients, send.mail.recipients().count() as u64),
            forwarded(&send.mail),
        ],
        Plan::Delete(DeletePlan::Bin(relabel)) => each(Cap::Delete, &relabel.selection),
        Plan::Delete(DeletePlan::Messages(selection)) => each(Cap::Delete, selection),
    }
}
