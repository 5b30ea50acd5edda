//! Agents talking to each other. Being able to talk to an agent is not being able to give it work:
//! notices, questions and tasks need three separate rights, and a task runs on its giver's grant.

mod receiving;
mod sending;

pub(crate) use self::receiving::{accept, close, inbox, task_grant, whoami};
pub(crate) use self::sending::{Footing, approach, check_text, deliver, letter};
