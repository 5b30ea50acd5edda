//! The labels that grants depend on, and those that they made.

use gmail_roles_core::{Label, Name, Result};
use gmail_roles_policy::{Grant, GrantState, LabelUse, UseKind};
use gmail_roles_storage::database::{Json, Text};
use rusqlite::{Row, params};

use super::Ledger;

impl Ledger {
    pub(super) fn add_label_uses(&self, grant: &Grant) -> Result<()> {
        let visibility = grant.policy.visibility();
        let mut uses = visibility.label_uses();
        uses.try_for_each(|(label, kind)| self.add_label_use(grant, &label, kind))
    }

    fn add_label_use(&self, grant: &Grant, label: &Label, kind: UseKind) -> Result<()> {
        if grant.state != GrantState::Live {
            return Ok(());
        }
        let (account, id) = (grant.account.as_str(), label.id.as_str());
        self.execute(
            "INSERT OR IGNORE INTO label_uses VALUES (?, ?, ? ->> '$', ?)",
            params![account, id, Json(kind), label.name],
        )?;
        self.execute(
            "INSERT OR IGNORE INTO live_label_uses VALUES (?, ?, ? ->> '$', ?)",
            params![account, id, Json(kind), grant.id],
        )
    }

    pub(super) fn label_uses(&self, account: &Name) -> Result<Vec<LabelUse>> {
        let sql = "SELECT label, name, json_quote(kind) AS quoted_kind, EXISTS (
                       SELECT 1 FROM live_label_uses AS live
                       WHERE (live.account, live.label, live.kind) = (ever.account, ever.label, ever.kind)
                   ) AS live
                   FROM label_uses AS ever WHERE account = ?";
        self.database.rows(sql, [account.as_str()], |row| {
            let Json(kind) = row.get("quoted_kind")?;
            Ok(LabelUse { label: label(row)?, kind, live: row.get("live")? })
        })
    }

    pub(crate) fn hidden_sublabels(&self, grant: &str) -> Result<Vec<Label>> {
        let sql = "SELECT label, name FROM hidden_sublabels WHERE grant_id = ?";
        self.database.rows(sql, [grant], label)
    }

    /// A label that one grant finds below a hidden one stays hidden from all that hide it. A
    /// request is run in its grant's view, even if that has ended.
    pub(super) fn find_all_hidden_sublabels(
        &self,
        account: &Name,
        mailbox_labels: &[Label],
    ) -> Result<()> {
        let hiding = "account = ?1 AND id IN (
                          SELECT grant_id FROM live_label_uses WHERE account = ?1 AND kind = 'hidden'
                          UNION SELECT grant_id FROM requests WHERE state IN ('pending', 'running'))";
        self.transact(|| {
            // A grant that cannot be decoded sees nothing anyway.
            let mut grants = self.grants(hiding, [account.as_str()])?.into_iter().flatten();
            grants.try_for_each(|grant| self.find_hidden_sublabels(&grant, mailbox_labels))
        })
    }

    /// Remembers which of the mailbox's labels lie below those that the grant hides.
    pub(crate) fn find_hidden_sublabels(
        &self,
        grant: &Grant,
        mailbox_labels: &[Label],
    ) -> Result<()> {
        let visibility = grant.policy.visibility();
        let rule = visibility.thread_rule(mailbox_labels, self.hidden_sublabels(&grant.id)?);
        let mut below = rule.hidden.iter().filter(|label| !visibility.was_told_to_hide(&label.id));
        below.try_for_each(|label| self.hide_sublabel(grant, label))
    }

    /// What has been hidden from the grant with the id `from` is hidden from the new one.
    pub(crate) fn inherit_hidden_sublabels(&self, new: &Grant, from: &str) -> Result<()> {
        self.hidden_sublabels(from)?.iter().try_for_each(|label| self.hide_sublabel(new, label))
    }

    pub(crate) fn hide_sublabel(&self, grant: &Grant, label: &Label) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO hidden_sublabels VALUES (?, ?, ?)",
            [&grant.id, label.id.as_str(), &label.name],
        )?;
        self.add_label_use(grant, label, UseKind::Hidden)
    }

    pub(super) fn add_label_by_grant(&self, account: &Name, label: &str) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO labels_by_grants VALUES (?, ?)",
            [account.as_str(), label],
        )
    }

    pub(super) fn add_former_name(&self, account: &Name, label: &Label) -> Result<()> {
        let values = [account.as_str(), label.id.as_str(), &label.name];
        self.execute("INSERT OR IGNORE INTO former_names VALUES (?, ?, ?)", values)
    }

    /// The labels that grants have renamed or deleted, each under a name that it had before.
    pub(crate) fn former_names(&self, account: &Name) -> Result<Vec<Label>> {
        let sql = "SELECT label, name FROM former_names WHERE account = ?";
        self.database.rows(sql, [account.as_str()], label)
    }

    /// Whether a grant made or renamed it.
    pub(crate) fn is_by_grant(&self, account: &Name, label: &Label) -> Result<bool> {
        let sql = "SELECT 1 FROM labels_by_grants WHERE account = ? AND label = ?";
        self.exists(sql, [account.as_str(), label.id.as_str()])
    }
}

fn label(row: &Row<'_>) -> rusqlite::Result<Label> {
    Ok(Label { id: row.get::<_, Text<_>>("label")?.0, name: row.get("name")? })
}
