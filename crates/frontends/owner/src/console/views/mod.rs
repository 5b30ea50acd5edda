//! The pages, as pieces of HTML. maud escapes all that is put in, and whatever came from mail or from
//! an agent also passes through [`text::Line`] or [`text::block`].

mod activity;
mod agents;
mod chart;
mod deeds;
mod entry;
mod limits;
mod plan;
mod text;
pub(super) mod undo;
mod waiting;

use gmail_roles_core::{Failure, Form, Reason};
use maud::{Markup, Render, html};

pub(super) use self::activity::activity;
pub(super) use self::agents::{agents, ask_to_revoke};
pub(super) use self::entry::entry;
use self::text::{Line, block, sentence};
pub(super) use self::waiting::waiting;

pub(super) fn done(what: impl Render) -> Markup {
    html! { p.notice.good { (what) } }
}

pub(super) fn failure(failure: &Failure) -> Markup {
    let message = match failure.reason {
        // Its own words are for an agent.
        Reason::Paused => {
            "Nothing was done, because of a pause. Turn off “Pause everything”, or resume the agent, and try again."
        }
        _ if failure.is_due_to(&Reason::Paused) => {
            "A pause stopped this when only a part was done."
        }
        _ => &failure.message,
    };
    html! { p.notice.bad role="alert" { (sentence(message)) } }
}

pub(super) fn warnings(warnings: &[String]) -> Markup {
    html! { @for warning in warnings { p.notice.warn { (sentence(warning)) } } }
}

fn no_account() -> Markup {
    empty(
        "No account is set up",
        "`gmail-roles setup` connects your Gmail. `gmail-roles demo --console` shows this page on sample mail.",
    )
}

fn empty(title: &str, explanation: &str) -> Markup {
    html! { div.empty { h2 { (title) } p { (sentence(explanation)) } } }
}

/// The end of a dialog.
fn confirmation(address: &str, content: &Markup) -> Markup {
    html! { form data-submit=(address) { (content) button type="button" data-close { "Cancel" } } }
}

/// A line of a `dl`, unless there is nothing to show.
fn fact(title: &str, values: impl IntoIterator<Item = impl Render>) -> Markup {
    let values: Vec<_> = values.into_iter().collect();
    html! { @if !values.is_empty() { div { dt { (title) } dd { @for value in values { div { (value) } } } } } }
}

/// As at the command line, the choice is to allow it once unless the owner makes another.
fn googles_form(Form { message, question, choices, choice_names }: &Form) -> Markup {
    html! {
        fieldset.google {
            legend { "Google asks" }
            (block("Google's words, which may quote mail", &format!("{message}\n{question}")))
            @for (choice, name) in choices.iter().zip(choice_names) {
                label.choice {
                    input type="radio" name="choice" value=(choice) checked[choice == Form::ALLOW_ONCE];
                    (Line(name))
                }
            }
        }
    }
}
