//! Action `list`: every command that only reads.

mod changes;
mod files;
mod gaps;
mod listing;
mod reading;

use async_trait::async_trait;
use futures_util::try_join;
use gmail_roles_core::Result;
use gmail_roles_core::command::ListCommand;
use gmail_roles_core::result::{Alias, Profile, Reply};
use gmail_roles_engine::{Reader, Sink};
use gmail_roles_mailbox::View;

pub struct Read;

#[async_trait(?Send)]
impl Reader for Read {
    async fn read(&self, command: &ListCommand, view: &dyn View, sink: &dyn Sink) -> Result<Reply> {
        match command {
            ListCommand::List(args) => listing::list(args, view, sink).await,
            ListCommand::Count(query) => listing::count(query, view).await,
            ListCommand::Drafts { max } => listing::drafts(max.get(), view, sink).await,
            ListCommand::Read(args) => reading::read(args, view, sink).await,
            ListCommand::Thread(args) => reading::thread(args, view, sink).await,
            ListCommand::DraftRead { draft, window } => {
                reading::draft(draft, window, view, sink).await
            }
            ListCommand::Attachment(args) => files::attachments(args, view, sink).await,
            ListCommand::Export(args) => files::export(args, view, sink).await,
            ListCommand::Changes(args) => changes::changes(args, view, sink).await,
            ListCommand::Labels { counts } => labels(*counts, view, sink).await,
            ListCommand::Profile => profile(view).await,
        }
    }
}

async fn labels(counts: bool, view: &dyn View, sink: &dyn Sink) -> Result<Reply> {
    for row in view.label_rows(counts).await? {
        sink.emit(row).await?;
    }
    Ok(Reply::default())
}

async fn profile(view: &dyn View) -> Result<Reply> {
    let (profile, senders) = try_join!(view.profile(), view.senders())?;
    let aliases = senders
        .iter()
        .map(|sender| Alias { address: sender.address(), default: sender.is_default });
    Ok(Reply::of(Profile { email: profile.email_address, send_as: aliases.collect() }))
}
