//! What an approver is shown of a read, which runs only once it is approved.

use gmail_roles_core::command::ListCommand;
use gmail_roles_core::result::Proposal;
use gmail_roles_core::{Failure, MessageId, Result};
use gmail_roles_mailbox::{Depth, View, no_such_draft, no_such_message, probe};

use super::SealedProposal;
use super::proposal::source;
use crate::Session;
use crate::preview::rows;

impl Session<'_> {
    /// Describes a read that this session's principal asks for with these arguments.
    pub async fn propose_read(
        &self,
        command: &ListCommand,
        arguments: Vec<String>,
    ) -> Result<SealedProposal> {
        self.check_requested_read(command).await?;
        let (mut sources, mut unmasks) = (Vec::new(), Vec::new());
        if let ListCommand::Read(args) = command
            && args.unmask
        {
            let found = probe(self.view(), &args.ids, &[], None).await?;
            sources = args
                .ids
                .iter()
                .filter_map(|id| Some(source(id, &found.get(id)?.thread_id)))
                .collect();
            unmasks = rows(sources.iter(), self.view()).await?;
        }
        let proposal = Proposal::Typed { arguments, fails: None, unmasks };
        Ok(SealedProposal::of(command.word(), proposal).quoting(sources))
    }

    /// Spares the approver a read that could only fail, since nothing that it names by id is there.
    async fn check_requested_read(&self, command: &ListCommand) -> Result<()> {
        let view = self.view();
        view.route().check(command.word())?;
        match command {
            ListCommand::Changes(args) if args.wait.is_some() => {
                Err(Failure::usage("An approver cannot wait for you. Leave out --wait."))
            }
            ListCommand::DraftRead { draft, .. } => view
                .draft(draft, Depth::Labels)
                .await?
                .map(drop)
                .ok_or_else(|| no_such_draft(draft)),
            ListCommand::Read(args) if probe(view, &args.ids, &[], None).await?.is_empty() => {
                args.ids.first().map_or(Ok(()), |id| Err(no_such_message(id)))
            }
            ListCommand::Thread(args) => any_thread(&args.ids, view).await,
            ListCommand::Changes(_)
            | ListCommand::List(_)
            | ListCommand::Count(_)
            | ListCommand::Senders(_)
            | ListCommand::Read(_)
            | ListCommand::Attachment(_)
            | ListCommand::Export(_)
            | ListCommand::Labels { .. }
            | ListCommand::Drafts { .. }
            | ListCommand::Profile => Ok(()),
        }
    }
}

async fn any_thread(ids: &[MessageId], view: &dyn View) -> Result<()> {
    for id in ids {
        if view.message(id, Depth::Labels).await?.is_some()
            || view.thread(&id.as_thread(), Depth::Labels).await?.is_some()
        {
            return Ok(());
        }
    }
    ids.first().map_or(Ok(()), |id| Err(no_such_message(id)))
}
