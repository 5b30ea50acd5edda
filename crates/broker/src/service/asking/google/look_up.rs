//! The reads of a command that cannot run without its caller, since it gives files, a handle or an
//! id: `export`, and the look-ups for a grant or a request. Approval makes only the read that Google
//! asked about. The reply waits in memory until the caller runs the command again.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Mutex;

use gmail_roles_core::result::{Outcome, Reply, failure_of, map_failure};
use gmail_roles_core::{Failure, Result};
use gmail_roles_engine::{HeldUp, Session};
use gmail_roles_google::mcp::{KeptReplies, StoppedCall};
use serde::Serialize;
use serde_json::json;

use super::filing::Filing;
use super::{Waiting, Work};
use crate::lock;
use crate::service::Caller;
use crate::service::asking::running::{Approving, Ran};
use crate::service::caller::Agent;
use crate::service::context::Context;

/// Boxed, since each layer that holds such a future by value doubles its size on the stack.
type Reads<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// By the asker, the grant that it acted under, and the command.
#[derive(Default)]
pub(in crate::service) struct AllowedReads(Mutex<HashMap<[String; 3], KeptReplies>>);

impl AllowedReads {
    pub(in crate::service) fn forget_expired(&self) {
        lock(&self.0).retain(|_, kept| kept.is_young());
    }
}

pub(in crate::service) struct LookUp<'a> {
    context: &'a Context<'a>,
    session: &'a Session<'a>,
    /// `None` for the owner, who has `allow`.
    agent: Option<Agent>,
}

impl<'a> LookUp<'a> {
    /// `session` is that of `authority`.
    pub(in crate::service) fn new(
        context: &'a Context<'a>,
        authority: &Caller,
        session: &'a Session<'a>,
    ) -> Self {
        let grants = context.caller.as_parent().cloned().zip(authority.as_parent().cloned());
        Self { context, session, agent: grants.map(|(holder, acting)| Agent { holder, acting }) }
    }

    /// `options` are what the owner is shown of the command.
    pub(in crate::service) async fn run<T>(
        &self,
        options: &impl Serialize,
        reads: Reads<'_, Result<T>>,
    ) -> Result<T> {
        let reads = Box::pin(async { reads.await.map(Outcome::whole) });
        Ok(self.run_in_part(options, reads).await?.result)
    }

    pub(super) async fn run_in_part<T>(
        &self,
        options: &impl Serialize,
        reads: Reads<'_, Result<Outcome<T>>>,
    ) -> Result<Outcome<T>> {
        let (Self { context, session, .. }, Some(agent)) = (self, &self.agent) else {
            return reads.await;
        };
        let key = [&agent.holder.id, &agent.acting.id, context.command].map(str::to_owned);
        let allowed = || lock(&context.service.allowed_reads.0);
        let kept = allowed().get(&key).cloned();
        let outcome = async {
            if let Some(kept) = kept {
                session.start_from(kept).await?;
            }
            reads.await
        };
        let outcome = outcome.await;
        let Some(HeldUp { question, call, kept, .. }) = session.held_up(failure_of(&outcome))
        else {
            // The owner has allowed them once.
            if failure_of(&outcome).is_none() {
                allowed().remove(&key);
            }
            return outcome;
        };
        let filing = Filing::of(context, agent, &json!([context.command, call.digest()]));
        let (work, payer) = (Work::LookUp(call), Some(agent.acting.id.clone()));
        let waiting = Waiting { question, kept, work, key: None, payer, done: 0 };
        map_failure(outcome, filing.file(&filing.as_typed(options), waiting, to_be_repeated))
    }
}

fn to_be_repeated(id: &str, failure: Failure) -> Failure {
    let next = format!(
        "It waits for the owner as {id}. Once `request-status {id} --wait 600` says that it is approved, \
         run the same command again. Do not work round this."
    );
    failure.and(&next).waiting_in(id)
}

impl Approving<'_> {
    pub(super) async fn look_up(&self, session: &Session<'_>, call: &StoppedCall) -> Result<Ran> {
        self.take_up()?;
        let read = session.read_again(call).await.map(|()| {
            let request = &self.request;
            let key = [&request.asker, &request.grant, &request.command].map(String::clone);
            lock(&self.context.service.allowed_reads.0).insert(key, session.kept_replies());
            let next = format!("Run the same `{}` again, within 15 minutes.", request.command);
            Reply::default().with("next", next)
        });
        Ok(self.judge(read, None))
    }
}
