//! What the journal says of a call that has not done anything yet, and may be refused.
//!
//! It holds no subject that comes from mail: a manager reads the log for free, and a child's refusals
//! would be a way to read past a budget.

use gmail_roles_core::Address;
use gmail_roles_core::command::{
    Compose, DeleteCommand, ListCommand, MailCommand, ModifyCommand, Query, SendCommand, Targets,
};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::Detail;
use gmail_roles_mime::parse_addresses;

use crate::operation::describe;

/// A refused call costs its grant nothing, so it must not be able to fill the disk with a few.
const MAX_ENTRIES: usize = 100;
const MAX_CHARS: usize = 254;
const MAX_QUERY_CHARS: usize = 4_096;

/// What the command's own arguments tell.
pub fn attempt(command: &MailCommand) -> Detail {
    use DeleteCommand as D;
    use ListCommand as L;
    use MailCommand::{Delete, List, Modify, Send};
    use ModifyCommand as M;
    use SendCommand as S;
    match command {
        List(L::List(args)) => searching(&args.search),
        List(L::Count(search)) => searching(search),
        List(L::Senders(args)) => searching(&args.search),
        List(L::Export(args)) => searching(&args.search),
        List(L::Attachment(args)) => Detail { query: query(&args.query), ..naming(&args.id) },
        List(L::Read(args)) => naming(&args.ids),
        List(L::Thread(args)) => naming(&args.ids),
        List(L::Changes(_) | L::Labels { .. } | L::Drafts { .. } | L::Profile) => Detail::default(),
        List(L::DraftRead { draft, .. })
        | Send(S::DraftSend { draft })
        | Delete(D::DraftDelete { draft }) => naming([draft]),
        Modify(M::Modify { targets, add_label, remove_label }) => Detail {
            add_labels: few(add_label),
            remove_labels: few(remove_label),
            ..changing(targets)
        },
        Modify(
            M::Archive(targets)
            | M::MarkRead(targets)
            | M::MarkUnread(targets)
            | M::Untrash(targets),
        )
        | Delete(D::Trash(targets) | D::Spam(targets) | D::Delete(targets)) => changing(targets),
        Modify(M::LabelCreate { name }) => {
            Detail { new_name: Some(short(name)), ..Detail::default() }
        }
        Modify(M::LabelRename { old, new }) => {
            Detail { new_name: Some(short(new)), ..naming([old]) }
        }
        Delete(D::LabelDelete { name }) => naming([name]),
        Modify(M::Draft { reply, forward, compose, .. }) => {
            writing(compose, naming(reply.iter().chain(forward)))
        }
        Modify(M::DraftUpdate { draft, compose, .. }) => writing(compose, naming([draft])),
        Send(S::Send(compose)) => writing(compose, Detail::default()),
        Send(S::Reply { id, compose, .. } | S::Forward { id, compose }) => {
            writing(compose, naming([id]))
        }
    }
}

/// Adds what only the plan tells, and a dry run would: whom a reply reaches, and which labels change.
pub(crate) fn add_planned(plan: &Plan, detail: &mut Detail) {
    let (_, Detail { to, cc, bcc, add_labels, remove_labels, .. }) = describe(plan);
    (detail.to, detail.cc, detail.bcc) = (bare(to), bare(cc), bare(bcc));
    (detail.add_labels, detail.remove_labels) = (add_labels, remove_labels);
}

fn searching(search: &Query) -> Detail {
    Detail { query: query(&search.query), ..Detail::default() }
}

fn changing(targets: &Targets) -> Detail {
    Detail { query: query(&targets.query), ..naming(&targets.ids) }
}

fn naming(ids: impl IntoIterator<Item = impl ToString>) -> Detail {
    Detail { tried: few(ids), ..Detail::default() }
}

fn writing(compose: &Compose, detail: Detail) -> Detail {
    let as_typed = |list: &String| vec![Address { name: None, email: list.clone() }];
    let parsed = |list| parse_addresses(list as &String).unwrap_or_else(|_| as_typed(list));
    let [to, cc, bcc] =
        [&compose.to, &compose.cc, &compose.bcc].map(|it| bare(it.iter().flat_map(parsed)));
    Detail { to, cc, bcc, subject: compose.subject.as_deref().map(short), ..detail }
}

fn bare(addresses: impl IntoIterator<Item = Address>) -> Vec<Address> {
    let emails = few(addresses.into_iter().map(|address| address.email));
    emails.into_iter().map(|email| Address { name: None, email }).collect()
}

fn query(query: &Option<String>) -> Option<String> {
    query.as_ref().map(|query| format!("{query:.MAX_QUERY_CHARS$}"))
}

fn few(texts: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    texts.into_iter().take(MAX_ENTRIES).map(|text| short(&text.to_string())).collect()
}

fn short(text: &str) -> String {
    format!("{text:.MAX_CHARS$}")
}
