//! The rolling windows of rates.
//!
//! No clock that goes back frees any budget. A spend whose time is still to come counts. One that
//! was made while the clock was behind counts, once the clock has caught up, as made at the latest
//! time known then. It is not dated so from the start, since a clock that had once run years ahead
//! would then stop every window for years.

use gmail_roles_core::Result;
use gmail_roles_core::grant::{Cap, Per};
use gmail_roles_engine::Receipt;
use gmail_roles_policy::{Grant, Window};
use gmail_roles_storage::database::Database;
use jiff::Timestamp;
use rusqlite::params;

use super::Ledger;
use super::grants::Ancestor;

/// The spends of the grant `?1` on the cap `?2` in the `?4` seconds up to `?3`, each with its time.
const IN_WINDOW: &str = "SELECT iif(latest <= ?3 + 1, latest, second) AS time, amount FROM spends
                         WHERE grant_id = ?1 AND cap = ?2 AND latest > ?3 - ?4 AND time > ?3 - ?4";

/// So many are kept whatever their age, as the clock that calls them old may be wrong.
const SPENDS_ALWAYS_KEPT: usize = 10_000;

pub(super) fn latest_time(database: &Database) -> Result<i64> {
    let sql = "SELECT max((SELECT coalesce(max(latest), 0) FROM spends),
                          (SELECT coalesce(max(issued_at), 0) / 1000 FROM grants))";
    Ok(database.value(sql, [])?.unwrap_or(0))
}

impl Ledger {
    /// In epoch seconds, rounded down.
    pub(super) fn read_clock(&self) -> i64 {
        let now = Timestamp::now().as_second();
        self.latest.set(self.latest.get().max(now));
        now
    }

    pub(super) fn windows(&self, chain: &[Ancestor]) -> Result<Vec<Window>> {
        let (sql, mut windows) =
            (format!("SELECT coalesce(sum(amount), 0) FROM ({IN_WINDOW})"), Vec::new());
        for Ancestor { id, name, rates, .. } in chain {
            for rate in rates {
                let values = params![id, rate.cap.name(), self.read_clock(), rate.per.seconds()];
                let used = self.database.value(&sql, values)?.unwrap_or(0);
                windows.push(Window { rate: *rate, grant: id.clone(), name: name.clone(), used });
            }
        }
        Ok(windows)
    }

    /// Until that much has left the window.
    pub(super) fn seconds_until_free(&self, window: &Window, amount: u64) -> Result<u64> {
        let (now, length) = (self.read_clock(), window.rate.per.seconds());
        let sql = format!(
            "SELECT min(time) FROM (SELECT time, sum(amount) OVER (ORDER BY time) AS freed FROM ({IN_WINDOW}))
             WHERE freed >= ?5"
        );
        let values = params![window.grant, window.rate.cap.name(), now, length, amount];
        let time = self.database.value::<Option<i64>>(&sql, values)?.flatten();
        Ok(time.map_or(1, |time| (time + length - now).unsigned_abs()))
    }

    /// For the grant and each ancestor that has a rate of that kind, or may be given one.
    pub(super) fn add_spends(&self, grant: &Grant, cost: &[(Cap, u64)]) -> Result<Receipt> {
        // Rounded up, so that no spend leaves its window early.
        let second = self.read_clock() + 1;
        let latest = self.latest.get().max(second);
        let sql = "INSERT INTO spends VALUES (?, ?, ?, ?, ?5) ON CONFLICT DO UPDATE SET amount = amount + ?5";
        for payer in self.chain(grant)? {
            let is_kept = |cap| payer.standing || payer.rates.iter().any(|rate| rate.cap == cap);
            for (cap, amount) in cost.iter().filter(|(cap, _)| is_kept(*cap)) {
                self.execute(sql, params![payer.id, cap.name(), latest, second, amount])?;
            }
        }
        Ok(Receipt::Counted { second, latest })
    }

    /// From the very second that they were made in: taken from a later one, they would let that
    /// one leave its window early.
    pub(super) fn take_back_spends(
        &self,
        grant: &Grant,
        (latest, second): (i64, i64),
        cost: &[(Cap, u64)],
    ) -> Result<()> {
        let sql = "UPDATE spends SET amount = max(amount - ?5, 0)
                   WHERE grant_id = ?1 AND cap = ?2 AND latest = ?3 AND second = ?4";
        for id in grant.lineage.split_terminator('/') {
            for (cap, amount) in cost {
                self.execute(sql, params![id, cap.name(), latest, second, amount])?;
            }
        }
        Ok(())
    }

    pub(crate) fn clear_old_spends(&self) -> Result<()> {
        let sql = "DELETE FROM spends WHERE second <
                       min(?, (SELECT second FROM spends ORDER BY second DESC LIMIT 1 OFFSET ?))";
        self.execute(sql, params![self.read_clock() - Per::Week.seconds(), SPENDS_ALWAYS_KEPT])
    }
}
