//! The check of each plan against a grant.

use async_trait::async_trait;
use gmail_roles_core::Result;
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::Reply;

#[async_trait(?Send)]
pub trait Guard {
    /// Whether the plan is within the limits and could be paid for. Spends nothing.
    async fn check(&self, plan: &Plan) -> Result<()>;

    /// Pays for the plan, durably, or refuses it.
    fn debit(&self, plan: &Plan) -> Result<()>;

    /// Asked before each call that writes.
    fn proceed(&self) -> Result<()>;

    /// Follows each debit. Gmail may have acted on `touched` messages, and surely on no more.
    fn settle(&self, plan: &Plan, touched: usize, reply: Option<&Reply>);
}

/// For a caller that holds the credential itself.
pub struct Unguarded;

#[async_trait(?Send)]
impl Guard for Unguarded {
    async fn check(&self, _: &Plan) -> Result<()> {
        Ok(())
    }

    fn debit(&self, _: &Plan) -> Result<()> {
        Ok(())
    }

    fn proceed(&self) -> Result<()> {
        Ok(())
    }

    fn settle(&self, _: &Plan, _: usize, _: Option<&Reply>) {}
}
