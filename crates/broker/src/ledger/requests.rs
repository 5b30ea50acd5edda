//! Requests. Only one caller can move a request out of `pending`, so a plan runs at most once.

use gmail_roles_core::{Failure, Form, Result, Word};
use gmail_roles_engine::SealedProposal;
use gmail_roles_policy::GrantState;
use gmail_roles_storage::database::Json;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Ledger, time};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
/// A result can hold mail, so it is not kept for ever.
const RESULT_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RequestState {
    Pending,
    /// An approver has taken it up.
    Running,
    Approved,
    Denied,
    Stale,
    Expired,
}

impl RequestState {
    /// As users see it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pending | Self::Running => "pending",
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Stale => "stale",
            Self::Expired => "expired",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) id: String,
    /// The grant that lacked the command, and the agent that asked; they differ under a task.
    pub(crate) grant: String,
    pub(crate) asker: String,
    /// The lineages of those two.
    pub(crate) lineage: String,
    pub(crate) asker_lineage: String,
    pub(crate) owner_only: bool,
    pub(crate) made_at: Timestamp,
    pub(crate) state: RequestState,
    /// Its name in the journal.
    pub(crate) command: String,
    pub(crate) reason: String,
    pub(crate) result: Value,
}

impl Request {
    /// `None` for a command of `gmail-roles`.
    pub(crate) fn word(&self) -> Option<Word> {
        self.command.parse().ok()
    }

    pub(crate) fn expires_at(&self) -> Timestamp {
        self.made_at.checked_add(LIFETIME).unwrap_or(self.made_at)
    }
}

const CANCEL: &str = "UPDATE requests SET state = 'expired', shown = 'null', work = 'null'";

impl Ledger {
    fn requests(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Result<Request>>> {
        let sql = format!(
            "SELECT id, grant_id, asker, lineage, owner_only, made_at, word, reason, result,
                    json_quote(state) AS quoted_state,
                    (SELECT lineage FROM grants WHERE id = asker) AS asker_lineage
             FROM requests WHERE {condition} ORDER BY made_at, rowid"
        );
        self.database.rows(&sql, values, |row| {
            let id: String = row.get("id")?;
            Ok(decode(row).map(|request| self.unless_lapsed(request)).map_err(|_| unreadable(&id)))
        })
    }

    /// Its time and its grant's revocation count before they are written.
    fn unless_lapsed(&self, mut request: Request) -> Request {
        let is_revoked = [&request.lineage, &request.asker_lineage]
            .into_iter()
            .any(|lineage| self.unwritten_end(lineage) == Some(GrantState::Revoked));
        let has_lapsed = match request.state {
            RequestState::Pending => is_revoked || request.expires_at() <= Timestamp::now(),
            RequestState::Running => is_revoked,
            _ => false,
        };
        if has_lapsed {
            request.state = RequestState::Expired;
        }
        request
    }

    pub(super) fn clear_old_requests(&self) -> Result<()> {
        let settled = "state IN ('approved', 'denied', 'stale', 'expired')";
        for (statement, state, age) in [
            (CANCEL, "state = 'pending'", LIFETIME),
            ("DELETE FROM requests", settled, RESULT_LIFETIME),
        ] {
            let before = [Timestamp::now().as_millisecond() - age.as_secs() * 1_000];
            let old = format!("WHERE {state} AND made_at <= ?");
            if self.exists(&format!("SELECT 1 FROM requests {old}"), before)? {
                self.execute(&format!("{statement} {old}"), before)?;
            }
        }
        Ok(())
    }

    pub(crate) fn request(&self, id: &str) -> Result<Option<Request>> {
        self.requests("id = ?", [id])?.pop().transpose()
    }

    /// Those made under the grant with this lineage or below it. The empty lineage gives all.
    pub(crate) fn requests_in(
        &self,
        state: RequestState,
        lineage: &str,
    ) -> Result<Vec<Result<Request>>> {
        let condition = "state = ?1 ->> '$' AND substr(lineage, 1, length(?2)) = ?2";
        let mut requests = self.requests(condition, params![Json(state), lineage])?;
        requests.retain(|request| !matches!(request, Ok(request) if request.state != state));
        Ok(requests)
    }

    /// One whose id starts so, and which has run or still may.
    pub(crate) fn open_or_approved(&self, prefix: &str) -> Result<Option<Request>> {
        let condition =
            "id > ?1 AND id < ?1 || '~' AND state IN ('pending', 'running', 'approved')";
        let found = self.requests(condition, [prefix])?.pop().transpose()?;
        Ok(found.filter(|request| request.state != RequestState::Expired))
    }

    pub(crate) fn bytes_of_open_requests(&self, lineage: &str) -> Result<usize> {
        let sql = "SELECT coalesce(sum(octet_length(shown) + octet_length(work)), 0) FROM requests
                   WHERE state = 'pending' AND lineage >= ?1 AND lineage < ?1 || '~'";
        Ok(self.database.value(sql, [lineage])?.unwrap_or(0))
    }

    pub(crate) fn add_request(
        &self,
        request: &Request,
        shown: &SealedProposal,
        work: &impl Serialize,
    ) -> Result<()> {
        let Request { id, grant, asker, lineage, owner_only, made_at, command, reason, .. } =
            request;
        let values = params![
            id,
            grant,
            asker,
            lineage,
            owner_only,
            made_at.as_millisecond(),
            command,
            reason,
            Json(shown),
            Json(work)
        ];
        self.execute(
            "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, 'pending', ?, ?, 'null', ?, ?)",
            values,
        )
    }

    /// What an approver is shown. `None` once it is settled.
    pub(crate) fn shown(&self, id: &str) -> Result<Option<SealedProposal>> {
        self.stored("shown", id)
    }

    /// What approval runs. `None` once it is settled.
    pub(crate) fn work<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>> {
        self.stored("work", id)
    }

    fn stored<T: DeserializeOwned>(&self, column: &str, id: &str) -> Result<Option<T>> {
        let sql = format!("SELECT {column} FROM requests WHERE id = ?");
        let mut rows = self.database.rows(&sql, [id], |row| Ok(row.get(0)))?;
        rows.pop().map_or(Ok(None), |value| value.map(|Json(it)| it).map_err(|_| unreadable(id)))
    }

    /// Notes that a grant pays to see the plan. Returns whether it has not paid before.
    pub(super) fn mark_paid(&self, id: &str, grant: &str) -> Result<bool> {
        let Some(mut shown) = self.shown(id)? else { return Ok(true) };
        let is_new = shown.mark_paid(grant);
        if is_new {
            self.execute("UPDATE requests SET shown = ? WHERE id = ?", params![Json(shown), id])?;
        }
        Ok(is_new)
    }

    /// Returns whether it was still in the state `from`.
    pub(crate) fn move_request(
        &self,
        id: &str,
        from: RequestState,
        to: RequestState,
        result: &Value,
    ) -> Result<bool> {
        let open = matches!(to, RequestState::Pending | RequestState::Running);
        let sql = "UPDATE requests SET state = ?3 ->> '$', result = ?4, shown = iif(?5, shown, 'null'), work = iif(?5, work, 'null')
                   WHERE id = ?1 AND state = ?2 ->> '$'";
        Ok(self.database.execute(sql, params![id, Json(from), Json(to), Json(result), open])? == 1)
    }

    /// Makes it wait for the owner with other work. Returns whether it was still in the state `from`.
    pub(crate) fn leave_to_owner(
        &self,
        id: &str,
        from: RequestState,
        shown: Option<&SealedProposal>,
        work: &impl Serialize,
        so_far: &Value,
    ) -> Result<bool> {
        let sql = "UPDATE requests SET state = 'pending', owner_only = 1, shown = coalesce(?3, shown), work = ?4, result = ?5
                   WHERE id = ?1 AND state = ?2 ->> '$'";
        let values = params![id, Json(from), shown.map(Json), Json(work), Json(so_far)];
        Ok(self.database.execute(sql, values)? == 1)
    }

    /// The form in its work, without loading a plan that may hold large files.
    pub(crate) fn form_of(&self, id: &str) -> Result<Option<Form>> {
        self.stored("coalesce(work -> '$.google.question.form', 'null')", id)
    }

    /// Those made under the grant or below it, and those that its holder made under a task.
    pub(super) fn cancel_requests(&self, lineage: &str) -> Result<()> {
        let sql = format!(
            "{CANCEL} WHERE state IN ('pending', 'running') AND (substr(lineage, 1, length(?1)) = ?1
                 OR substr((SELECT lineage FROM grants WHERE id = asker), 1, length(?1)) = ?1)"
        );
        self.execute(&sql, [lineage])
    }
}

fn decode(row: &Row<'_>) -> rusqlite::Result<Request> {
    Ok(Request {
        id: row.get("id")?,
        grant: row.get("grant_id")?,
        asker: row.get("asker")?,
        lineage: row.get("lineage")?,
        asker_lineage: row.get("asker_lineage")?,
        owner_only: row.get("owner_only")?,
        made_at: time(row, "made_at")?,
        state: row.get::<_, Json<_>>("quoted_state")?.0,
        command: row.get("word")?,
        reason: row.get("reason")?,
        result: row.get::<_, Json<_>>("result")?.0,
    })
}

fn unreadable(id: &str) -> Failure {
    tracing::warn!(request = id, "a request cannot be decoded");
    Failure::internal(format!(
        "The request {id} is damaged in the ledger, or comes from a newer release, so nobody can \
         approve it. It lapses within a day; its asker can ask again."
    ))
}
