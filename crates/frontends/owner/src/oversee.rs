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
use gmail_roles_storage::journal::pause;
use jiff::ZonedDateTime;

use crate::accounts;
use crate::context::Context;
use crate::link::{broker, is_listening};
use crate::program::Console;
use crate::render;

pub(crate) fn call(broker: &Broker, command: Oversight) -> Result<Reply> {
    let (call, silence) = (Call::Oversee(command), Seconds::DEFAULT_TIMEOUT.duration());
    block_on(async { broker.call(&call, silence, &Discard, &stop_on_signals()).await })
}

fn as_owner(command: Oversight, context: &Context) -> Result<Reply> {
    context.owners_state()?;
    call(&broker(&context.environment)?, command)
}

pub(crate) fn status(context: &Context, console: &Console) -> Result<u8> {
    let (state, now) = (context.owners_state()?, ZonedDateTime::now());
    let was_running = is_listening(&socket_path(&state)?);
    let today_began = now.start_of_day().unwrap_or(now).timestamp();
    let mut overview: Overview = as_owner(Oversight::Status { today_began }, context)?.parse()?;
    if !was_running && !overview.grants.is_empty() {
        overview.warnings.push(
            "No broker was running, so no handle worked until now. `gmail-roles service install` keeps one running."
                .to_owned(),
        );
    }
    let accounts = accounts::overview(&state, &context.environment, &mut overview.warnings)?;
    let text = render::status(&accounts.text, &overview);
    let fields = accounts.fields.into_iter().chain(Reply::of(overview).fields).collect();
    console.show(Reply { fields, shortfall: None }, |_| Ok(text))
}

/// Without a grant, every write. That needs no broker.
pub(crate) fn set_pause(
    grant: Option<String>,
    paused: bool,
    context: &Context,
    console: &Console,
) -> Result<u8> {
    let state = context.owners_state()?;
    let text = match (grant, paused) {
        (Some(grant), _) => {
            let command =
                if paused { Oversight::Pause { grant } } else { Oversight::Resume { grant } };
            let text = |reply: &Reply| reply.parse().map(|now| render::paused(&now, paused));
            return console.show(as_owner(command, context)?, text);
        }
        (None, true) => {
            pause::pause(&state)?;
            "Every write is paused. `gmail-roles log` shows what was done, `undo` takes it back, `resume` lifts the pause.\n"
        }
        (None, false) => pause::resume(&state).map(|()| "Writes are allowed again.\n")?,
    };
    console.show(Reply::default().with("paused", paused), |_| Ok(text.to_owned()))
}

pub(crate) fn forget(args: ForgetArgs, context: &Context, console: &Console) -> Result<u8> {
    console.show(as_owner(Oversight::Forget(args), context)?, |reply| {
        reply.parse().map(render::forgotten)
    })
}
