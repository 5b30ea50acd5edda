//! `status`, `pause`, `resume` and `forget`.

use gmail_roles_broker::socket_path;
use gmail_roles_cli::broker::Broker;
use gmail_roles_cli::output::block_on;
use gmail_roles_cli::signals::stop_on_signals;
use gmail_roles_core::command::{ForgetArgs, Oversight};
use gmail_roles_core::result::{Overview, Reply};
use gmail_roles_core::wire::Call;
use gmail_roles_core::{Result, Seconds};
use gmail_roles_engine::Discard;
use gmail_roles_google::Stop;
use gmail_roles_storage::journal::pause;
use jiff::ZonedDateTime;

use crate::accounts::{self, Report};
use crate::context::Context;
use crate::link::{broker, is_listening};
use crate::program::Output;
use crate::render;

pub(crate) async fn call(broker: &Broker, command: Oversight, stop: &Stop) -> Result<Reply> {
    broker.call(&Call::Oversee(command), Seconds::DEFAULT_TIMEOUT.duration(), &Discard, stop).await
}

pub(crate) async fn as_owner(command: Oversight, context: &Context, stop: &Stop) -> Result<Reply> {
    context.owners_state()?;
    call(&broker(&context.environment)?, command, stop).await
}

pub(crate) fn status(context: &Context, output: &Output) -> Result<u8> {
    let (accounts, overview) = block_on(overview(context, &stop_on_signals()))?;
    let text = render::status(&accounts.text, &overview);
    let fields = accounts.fields.into_iter().chain(Reply::of(overview).fields).collect();
    output.show(Reply { fields, shortfall: None }, |_| Ok(text))
}

/// The accounts, and all else that `status` shows.
pub(crate) async fn overview(context: &Context, stop: &Stop) -> Result<(Report, Overview)> {
    let (state, now) = (context.owners_state()?, ZonedDateTime::now());
    let was_running = is_listening(&socket_path(&state)?);
    let today_began = now.start_of_day().unwrap_or(now).timestamp();
    let mut overview: Overview =
        as_owner(Oversight::Status { today_began }, context, stop).await?.parse()?;
    if !was_running && !overview.grants.is_empty() {
        overview.warnings.push(
            "No broker was running, so no handle worked until now. `gmail-roles service install` keeps one running."
                .to_owned(),
        );
    }
    Ok((accounts::overview(&state, &context.environment, &mut overview.warnings)?, overview))
}

/// Without a grant, every write. That needs no broker.
pub(crate) fn set_pause(
    grant: Option<String>,
    paused: bool,
    context: &Context,
    output: &Output,
) -> Result<u8> {
    let state = context.owners_state()?;
    let text = match (grant, paused) {
        (Some(grant), _) => {
            let command =
                if paused { Oversight::Pause { grant } } else { Oversight::Resume { grant } };
            let text = |reply: &Reply| reply.parse().map(|now| render::paused(&now, paused));
            return output.show(block_on(as_owner(command, context, &stop_on_signals()))?, text);
        }
        (None, true) => {
            pause::pause(&state)?;
            "Every write is paused. `gmail-roles log` shows what was done, `undo` takes it back, `resume` lifts the pause.\n"
        }
        (None, false) => pause::resume(&state).map(|()| "Writes are allowed again.\n")?,
    };
    output.show(Reply::default().with("paused", paused), |_| Ok(text.to_owned()))
}

pub(crate) fn forget(args: ForgetArgs, context: &Context, output: &Output) -> Result<u8> {
    output
        .show(block_on(as_owner(Oversight::Forget(args), context, &stop_on_signals()))?, |reply| {
            reply.parse().map(render::forgotten)
        })
}
