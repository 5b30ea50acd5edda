//! The owner's `log` and `undo`, which need no broker.

use gmail_roles_cli::broker::Discard;
use gmail_roles_cli::output::block_on;
use gmail_roles_cli::signals::stop_on_signals;
use gmail_roles_core::command::{LogArgs, UndoArgs};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Result, Role};
use gmail_roles_engine::{Handlers, Unguarded};
use gmail_roles_undo::{Standpoint, Undoer};

use crate::dispatch::owners_state;

pub(crate) fn log(args: &LogArgs) -> Result<Reply> {
    gmail_roles_undo::log(&owners_state()?, args, &Standpoint::default())
}

pub(crate) fn undo(args: &UndoArgs, handlers: Handlers) -> Result<Reply> {
    let undoer = Undoer {
        state: &owners_state()?,
        handlers,
        from: Standpoint::default(),
        widest_role: Role::Admin,
        guard: &Unguarded,
        sink: &Discard,
        stop: stop_on_signals(),
    };
    block_on(gmail_roles_undo::undo(args, &undoer))
}
