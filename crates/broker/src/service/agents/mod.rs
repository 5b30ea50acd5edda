//! Agents talking to each other. Being able to talk to an agent is not being able to give it work:
//! notices, questions and tasks need three separate rights, and a task runs on its giver's grant.

mod receiving;
mod sending;

pub(super) use self::receiving::{accept, close, inbox, task_grant};
pub(super) use self::sending::{Dispatch, approach, check_text, deliver, letter};
