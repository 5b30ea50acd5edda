//! Action `send`. These are the only two calls in gmail-roles that deliver mail.

use async_trait::async_trait;
use gmail_roles_compose as compose;
use gmail_roles_core::command::{Compose, SendCommand};
use gmail_roles_core::plan::{Origin, SendPlan};
use gmail_roles_core::result::{Reply, Written};
use gmail_roles_core::{Failure, Result};
use gmail_roles_engine::{Permit, Writer};
use gmail_roles_google::rest::{Hub, ME, Recorder, api, price, upload};
use gmail_roles_mailbox::View;

const HOW_TO_TELL: &str = "To find out, look for it with `list in:sent --after 1h`, and send again only if it is not there.";

pub struct Send;

#[async_trait(?Send)]
impl Writer<SendCommand, SendPlan> for Send {
    async fn plan(&self, command: &SendCommand, view: &dyn View) -> Result<SendPlan> {
        let (mail, draft) = match command {
            SendCommand::Send(options) => {
                require(
                    options.subject.is_some() || has_content(options),
                    "a --subject, --body or --attach",
                )?;
                (compose::new_message(options, view).await?, None)
            }
            SendCommand::Reply { id, all, compose: options } => {
                require(has_content(options), "a --body or --attach")?;
                (compose::reply(id, *all, options, view).await?, None)
            }
            SendCommand::Forward { id, compose: options } => {
                (compose::forward(id, options, view).await?, None)
            }
            SendCommand::DraftSend { draft } => {
                let (draft, message) = compose::stored(draft, view).await?;
                (
                    compose::outgoing(message.raw, Some(message.thread_id), Origin::Draft)?,
                    Some(draft),
                )
            }
        };
        require(
            mail.recipients().next().is_some(),
            "a recipient (--to, --cc or --bcc; for a draft, with draft-update)",
        )?;
        Ok(SendPlan { mail, draft })
    }

    async fn commit(
        &self,
        SendPlan { mail, draft }: &SendPlan,
        permit: &Permit<'_>,
    ) -> Result<Reply> {
        let call = async |hub: &Hub, recorder: &mut Recorder| {
            let message = api::Message {
                thread_id: mail.thread_id.as_ref().map(ToString::to_string),
                ..Default::default()
            };
            let Some(draft) = draft else {
                return upload!(
                    hub.users().messages_send(message, ME).delegate(recorder),
                    &mail.raw
                );
            };
            // Sent by its id alone, a draft could be edited between the check and the send.
            let draft = api::Draft { id: Some(draft.id.to_string()), message: Some(message) };
            upload!(hub.users().drafts_send(draft, ME).delegate(recorder), &mail.raw)
        };
        let sent = permit.write_once(price::SEND, mail.raw.len(), HOW_TO_TELL, call).await?;
        Ok(Reply::of(Written {
            draft_id: None,
            id: sent.id,
            thread_id: sent.thread_id,
            heading: mail.into(),
        }))
    }
}

fn has_content(options: &Compose) -> bool {
    options.body.is_some() || options.html.is_some() || !options.files.is_empty()
}

fn require(present: bool, what: &str) -> Result<()> {
    if present {
        Ok(())
    } else {
        Err(Failure::usage(format!("Nothing was sent: the message needs {what}.")))
    }
}
