//! Requests. Only one caller can move a request out of `pending`, so a plan runs at most once.

use gmail_roles_core::{Result, Word};
use gmail_roles_storage::database::{Json, Text};
use jiff::{SignedDuration, Timestamp};
use rusqlite::params;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Ledger, time};
use crate::grant::Grant;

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
    pub(crate) grant: String,
    pub(crate) asker: String,
    pub(crate) lineage: String,
    pub(crate) owner_only: bool,
    pub(crate) made_at: Timestamp,
    pub(crate) state: RequestState,
    pub(crate) word: Word,
    pub(crate) reason: String,
    pub(crate) result: Value,
}

impl Request {
    pub(crate) fn expires_at(&self) -> Timestamp {
        self.made_at.checked_add(LIFETIME).unwrap_or(self.made_at)
    }
}

const CANCEL: &str = "UPDATE requests SET state = 'expired', shown = 'null', work = 'null'";

impl Ledger {
    fn requests(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Request>> {
        self.expire_requests()?;
        let sql = format!(
            "SELECT id, grant_id, asker, lineage, owner_only, made_at, json_quote(state) AS state, word, reason, result
             FROM requests WHERE {condition} ORDER BY made_at, rowid"
        );
        self.0.rows(&sql, values, |row| {
            Ok(Request {
                id: row.get("id")?,
                grant: row.get("grant_id")?,
                asker: row.get("asker")?,
                lineage: row.get("lineage")?,
                owner_only: row.get("owner_only")?,
                made_at: time(row, "made_at")?,
                state: row.get::<_, Json<_>>("state")?.0,
                word: row.get::<_, Text<_>>("word")?.0,
                reason: row.get("reason")?,
                result: row.get::<_, Json<_>>("result")?.0,
            })
        })
    }

    fn expire_requests(&self) -> Result<()> {
        let before =
            |age: SignedDuration| [Timestamp::now().as_millisecond() - age.as_secs() * 1_000];
        self.0.execute(
            &format!("{CANCEL} WHERE state = 'pending' AND made_at <= ?"),
            before(LIFETIME),
        )?;
        let old = "DELETE FROM requests WHERE state IN ('approved', 'denied', 'stale', 'expired') AND made_at <= ?";
        self.0.execute(old, before(RESULT_LIFETIME)).map(drop)
    }

    pub(crate) fn request(&self, id: &str) -> Result<Option<Request>> {
        Ok(self.requests("id = ?", [id])?.pop())
    }

    pub(crate) fn requests_in(&self, state: RequestState) -> Result<Vec<Request>> {
        self.requests("requests.state = ? ->> '$'", [Json(state)])
    }

    /// One whose id starts so, and which has run or still may.
    pub(crate) fn open_or_approved(&self, prefix: &str) -> Result<Option<Request>> {
        let condition =
            "id > ?1 AND id < ?1 || '~' AND requests.state IN ('pending', 'running', 'approved')";
        Ok(self.requests(condition, [prefix])?.pop())
    }

    pub(crate) fn bytes_of_open_requests(&self, lineage: &str) -> Result<usize> {
        let sql = "SELECT coalesce(sum(octet_length(shown) + octet_length(work)), 0) FROM requests
                   WHERE state = 'pending' AND lineage >= ?1 AND lineage < ?1 || '~'";
        Ok(self.0.value(sql, [lineage])?.unwrap_or(0))
    }

    pub(crate) fn add_request(
        &self,
        request: &Request,
        shown: &Value,
        work: &impl Serialize,
    ) -> Result<()> {
        let Request { id, grant, asker, lineage, owner_only, made_at, word, reason, .. } = request;
        let values = params![
            id,
            grant,
            asker,
            lineage,
            owner_only,
            made_at.as_millisecond(),
            word.name(),
            reason,
            Json(shown),
            Json(work)
        ];
        self.0
            .execute(
                "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, 'pending', ?, ?, 'null', ?, ?)",
                values,
            )
            .map(drop)
    }

    pub(crate) fn shown(&self, id: &str) -> Result<Value> {
        Ok(self
            .0
            .value("SELECT shown FROM requests WHERE id = ?", [id])?
            .map(|Json(shown)| shown)
            .unwrap_or_default())
    }

    pub(crate) fn set_shown(&self, id: &str, shown: &Value) -> Result<()> {
        let sql = "UPDATE requests SET shown = ? WHERE id = ?";
        self.0.execute(sql, params![Json(shown), id]).map(drop)
    }

    /// `None` once it is settled.
    pub(crate) fn work<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>> {
        Ok(self
            .0
            .value("SELECT work FROM requests WHERE id = ?", [id])?
            .and_then(|Json(work)| work))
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
        Ok(self.0.execute(sql, params![id, Json(from), Json(to), Json(result), open])? == 1)
    }

    /// Those made under the grant or below it, and those that its holder made under a task.
    pub(super) fn cancel_requests(&self, grant: &Grant) -> Result<()> {
        let sql = format!(
            "{CANCEL} WHERE state IN ('pending', 'running') AND (substr(lineage, 1, length(?1)) = ?1
                 OR substr((SELECT lineage FROM grants WHERE id = asker), 1, length(?1)) = ?1)"
        );
        self.0.execute(&sql, [&grant.lineage]).map(drop)
    }
}
