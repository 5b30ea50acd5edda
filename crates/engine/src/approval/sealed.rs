//! A proposal while it waits in the ledger, and how much of it each approver is shown. Mail in it
//! is read like any other, or a manager could read without limit through a child's requests.

use gmail_roles_core::grant::Cap;
use gmail_roles_core::plan::Target;
use gmail_roles_core::result::{
    BulkProposal, Heading, MailPreview, MailProposal, Proposal, ShownPlan,
};
use gmail_roles_core::{Exit, Reason, Result, Word};
use gmail_roles_policy::Policy;
use gmail_roles_storage::journal::Contact;
use serde::{Deserialize, Serialize};

use crate::Session;
use crate::grant_view::GrantView;

/// What an approver will be shown. Only a session, or the owner, gets the plan out again.
#[derive(Debug, Serialize, Deserialize)]
pub struct SealedProposal {
    /// Whether it shows text that no agent below the approver wrote.
    #[serde(default)]
    quotes_mail: bool,
    /// The messages that it shows something of.
    #[serde(default)]
    sources: Vec<Target>,
    /// The grants that have paid to see them.
    #[serde(default)]
    paid_by: Vec<String>,
    #[serde(flatten)]
    plan: ShownPlan,
}

impl SealedProposal {
    /// For a proposal that holds no mail.
    pub fn of(command: impl ToString, proposal: Proposal) -> Self {
        let plan = ShownPlan { command: command.to_string(), proposal, withheld: false };
        Self { quotes_mail: false, sources: Vec::new(), paid_by: Vec::new(), plan }
    }

    pub(super) fn quoting(self, sources: Vec<Target>) -> Self {
        Self { quotes_mail: !sources.is_empty(), sources, ..self }
    }

    /// All of it.
    pub fn for_owner(self) -> ShownPlan {
        self.plan
    }

    /// Notes that a grant has paid. Returns whether it had not before.
    pub fn mark_paid(&mut self, grant: &str) -> bool {
        let is_new = !self.paid_by.iter().any(|payer| payer == grant);
        self.paid_by.extend(is_new.then(|| grant.to_owned()));
        is_new
    }

    /// If it shows mail: for how many messages that is to be paid, and the command that would show
    /// as much. Any draft may hold a forward, which was paid for when it was made.
    fn mail_shown(&self) -> Option<(usize, Word)> {
        match &self.plan.proposal {
            Proposal::Bulk(bulk) => {
                let rows = bulk.sample.as_ref().map_or(0, Vec::len);
                (rows > 0).then_some((rows, Word::List))
            }
            Proposal::Mail(mail) if mail.preview.draft_id.is_some() => {
                Some((usize::from(self.quotes_mail), Word::DraftRead))
            }
            Proposal::Mail(_) => self.quotes_mail.then_some((1, Word::Read)),
            Proposal::DeletedDraft { .. } => Some((1, Word::DraftRead)),
            Proposal::Typed { unmasks, .. } => {
                (!unmasks.is_empty()).then_some((unmasks.len(), Word::List))
            }
            Proposal::NewLabel { .. }
            | Proposal::RenamedLabel { .. }
            | Proposal::DeletedLabel { .. }
            | Proposal::Talk { .. }
            | Proposal::Unseen {} => None,
        }
    }
}

impl Session<'_> {
    /// As much of a request's plan as this session's principal may read. It pays once for that.
    pub async fn unseal(&self, request: &str, sealed: SealedProposal) -> Result<ShownPlan> {
        let Some(view) = self.grant_view() else { return Ok(sealed.for_owner()) };
        let policy = &view.held.grant.policy;
        let may_see = (policy.may_search() || !tells_of_a_search(&sealed.plan.proposal))
            && self.pay_to_see(request, &sealed, view).await?;
        let ShownPlan { command, mut proposal, .. } = sealed.plan;
        if let Proposal::Talk { limits: Some(task), .. } = &mut proposal {
            // A child cannot be without it.
            task.all_drafts |= !view.visibility().only_own_drafts;
        }
        Ok(match may_see {
            true => ShownPlan { command, proposal, withheld: false },
            false => ShownPlan {
                proposal: as_a_dry_run(proposal, &command, policy),
                command,
                withheld: true,
            },
        })
    }

    async fn pay_to_see(
        &self,
        request: &str,
        sealed: &SealedProposal,
        view: &GrantView,
    ) -> Result<bool> {
        let Some((messages, by)) = sealed.mail_shown() else { return Ok(true) };
        let grant = &view.held.grant;
        if !grant.policy.has_any(&[by, Word::Read, Word::Thread]) {
            return Ok(false);
        }
        if messages == 0 {
            return Ok(true);
        }
        let hidden = self.stop().unless_requested(view.hidden_now(sealed.sources.iter().collect()));
        match hidden.await {
            Ok(hidden) if hidden.is_empty() => {}
            // One of Google's forms must not cost a manager its whole queue.
            Err(failure) if failure.reason != Reason::Approval => return Err(failure),
            Ok(_) | Err(_) => return Ok(false),
        }
        match view.held.store.debit_once(grant, request, &[(Cap::Read, messages as u64)]) {
            Err(failure) if failure.exit == Exit::Refused => return Ok(false),
            paid => paid?,
        }
        if let Some(record) = self.record {
            record.count_returned(messages);
            let ids: Vec<_> = if let Proposal::Bulk(bulk) = &sealed.plan.proposal {
                bulk.sample.iter().flatten().map(|row| &row.id).collect()
            } else {
                sealed.sources.iter().map(|source| &source.id).collect()
            };
            record.add_returned(&ids, Contact::Read)?;
        }
        Ok(true)
    }
}

fn tells_of_a_search(proposal: &Proposal) -> bool {
    matches!(proposal, Proposal::Bulk(_) | Proposal::Typed { fails: Some(_), .. })
}

/// What the approver's own `--dry-run` would tell it without reading anything. It is built from the
/// fields that may stay, so a new field does not compile until someone has decided.
fn as_a_dry_run(proposal: Proposal, command: &str, policy: &Policy) -> Proposal {
    match proposal {
        _ if !command.parse().is_ok_and(|word| policy.has_any(&[word])) => Proposal::Unseen {},
        Proposal::Bulk(BulkProposal { count, add_labels, remove_labels, exceptions, .. }) => {
            let (by_sender, sampled, sample) = (None, None, None);
            Proposal::Bulk(BulkProposal {
                count,
                add_labels,
                remove_labels,
                by_sender,
                sampled,
                sample,
                exceptions,
            })
        }
        Proposal::Mail(mail) => {
            let MailPreview { heading, thread_id, size, draft_id, .. } = mail.preview;
            let Heading { from, to, cc, bcc, .. } = heading;
            let heading = Heading { from, to, cc, bcc, subject: String::new() };
            Proposal::Mail(Box::new(MailProposal {
                preview: MailPreview {
                    heading,
                    thread_id,
                    attachments: Vec::new(),
                    size,
                    draft_id,
                    warnings: Vec::new(),
                },
                reply_to: mail.reply_to,
                body: None,
                html_body: None,
                html_source: None,
                hidden_chars: 0,
                truncated: false,
                replaces: None,
            }))
        }
        Proposal::NewLabel { .. }
        | Proposal::RenamedLabel { .. }
        | Proposal::DeletedLabel { .. }
        | Proposal::DeletedDraft { .. }
        | Proposal::Typed { .. }
        | Proposal::Talk { .. }
        | Proposal::Unseen {} => Proposal::Unseen {},
    }
}
