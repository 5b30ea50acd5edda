//! What a command names in the mailbox, as far as that could tell a grant more than it may know.

use gmail_roles_core::command::{
    DeleteCommand as D, ListCommand as L, MailCommand, ModifyCommand as M, SendCommand as S,
};

use super::Limits;

/// The labels that it gives, by id or name.
pub(crate) fn labels_given(command: &MailCommand) -> Vec<&str> {
    let lists: Vec<&[String]> = match command {
        MailCommand::List(L::List(args)) => vec![&args.search.filters.label],
        MailCommand::List(L::Count(search)) => vec![&search.filters.label],
        MailCommand::List(L::Attachment(args)) => vec![&args.filters.label],
        MailCommand::List(L::Export(args)) => vec![&args.search.filters.label],
        MailCommand::List(L::Changes(args)) => vec![&args.label],
        MailCommand::Modify(M::Modify { targets, add_label, remove_label }) => {
            vec![&targets.filters.label, add_label, remove_label]
        }
        MailCommand::Modify(
            M::Archive(targets)
            | M::MarkRead(targets)
            | M::MarkUnread(targets)
            | M::Untrash(targets),
        )
        | MailCommand::Delete(D::Trash(targets) | D::Spam(targets) | D::Delete(targets)) => {
            vec![&targets.filters.label]
        }
        MailCommand::Modify(M::LabelRename { old: name, .. })
        | MailCommand::Delete(D::LabelDelete { name }) => vec![std::slice::from_ref(name)],
        MailCommand::List(
            L::Read(_)
            | L::Thread(_)
            | L::Labels { .. }
            | L::Drafts { .. }
            | L::DraftRead { .. }
            | L::Profile,
        )
        | MailCommand::Modify(M::LabelCreate { .. } | M::Draft { .. } | M::DraftUpdate { .. })
        | MailCommand::Send(_)
        | MailCommand::Delete(D::DraftDelete { .. }) => Vec::new(),
    };
    lists.into_iter().flatten().map(String::as_str).collect()
}

/// Whether its plan takes a subject and attachments from mail that someone else wrote.
pub(crate) fn draws_on_others_mail(command: &MailCommand, limits: &Limits) -> bool {
    match command {
        MailCommand::Send(S::Reply { .. } | S::Forward { .. }) => true,
        MailCommand::Modify(M::Draft { reply, forward, .. }) => {
            reply.is_some() || forward.is_some()
        }
        MailCommand::Modify(M::DraftUpdate { .. })
        | MailCommand::Send(S::DraftSend { .. })
        | MailCommand::Delete(D::DraftDelete { .. }) => limits.all_drafts,
        MailCommand::List(_)
        | MailCommand::Modify(_)
        | MailCommand::Send(S::Send(_))
        | MailCommand::Delete(_) => false,
    }
}
