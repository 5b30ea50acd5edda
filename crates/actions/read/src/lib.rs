//! Action `list`: every command that only reads.

mod arrivals;
mod changes;
mod files;
mod full_row;
mod gaps;
mod listing;
mod part;
mod reading;
mod senders;

use async_trait::async_trait;
use futures_util::try_join;
use gmail_roles_core::command::ListCommand;
use gmail_roles_core::result::{Alias, Item, Outcome, Profile, ReadResult, ReadSummary};
use gmail_roles_core::{Result, Route};
use gmail_roles_engine::{Output, Reader};
use gmail_roles_mailbox::View;

/// The handler of action `list`.
pub struct Read;

#[async_trait(?Send)]
impl Reader for Read {
    async fn read(
        &self,
        command: &ListCommand,
        view: &dyn View,
        output: &Output<'_>,
    ) -> Result<Outcome<ReadResult>> {
        match command {
            ListCommand::List(args) => listing::list(args, view, output).await,
            ListCommand::Count(query) => listing::count(query, view).await,
            ListCommand::Senders(args) => senders::senders(args, view, output).await,
            ListCommand::Drafts { max } => listing::drafts(max.get(), view, output).await,
            ListCommand::Read(args) => reading::read(args, view, output).await,
            ListCommand::Thread(args) => reading::thread(args, view, output).await,
            ListCommand::DraftRead { draft, window } => {
                reading::draft(draft, window, view, output).await
            }
            ListCommand::Attachment(args) => files::attachments(args, view, output).await,
            ListCommand::Export(args) => files::export(args, view, output).await,
            ListCommand::Changes(args) => match view.route() {
                Route::Rest => changes::changes(args, view, output).await,
                Route::Mcp => arrivals::changes(args, view, output).await,
            },
            ListCommand::Labels { counts } => labels(*counts, view, output).await,
            ListCommand::Profile => profile(view).await,
        }
    }
}

async fn labels(counts: bool, view: &dyn View, output: &Output<'_>) -> Result<Outcome<ReadResult>> {
    output.items(view.label_rows(counts).await?.into_iter().map(Item::Label)).await?;
    Ok(ReadSummary::ItemsOnly {}.into())
}

async fn profile(view: &dyn View) -> Result<Outcome<ReadResult>> {
    let (profile, senders) = try_join!(view.profile(), view.senders())?;
    let aliases = senders
        .iter()
        .map(|sender| Alias { address: sender.address(), default: sender.is_default });
    Ok(ReadSummary::Profile(Profile { email: profile.email_address, send_as: aliases.collect() })
        .into())
}
