//! The requests that wait for the owner, oldest first, so that a new one moves no button.

use gmail_roles_broker::fingerprint;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::result::{GrantTree, PendingRequest, PendingRequests};
use gmail_roles_core::{Form, Result};
use maud::{Markup, html};

use super::plan::{Plan, title};
use super::text::{block, sentence, time};
use super::{empty, googles_form, no_account, warnings};
use crate::console::backend::Backend;
use crate::console::fields::address;

pub(in crate::console) fn waiting(backend: &Backend) -> Result<Markup> {
    let PendingRequests { requests, warnings: unreadable, .. } = backend.requests()?;
    let GrantTree { mut grants, .. } = backend.ask_broker(ManageCommand::Grants)?.parse()?;
    grants.retain(|grant| grant.paused);
    let is_paused =
        |request: &PendingRequest| grants.iter().any(|grant| grant.name == request.from);
    let addresses = backend.addresses_of(requests.iter().map(|request| &request.account));
    Ok(html! {
        div.heading.sticky {
            h1 { "Waiting" }
            div.several {
                label.choice { input #select-all type="checkbox"; "Select all" }
                button.primary type="button" data-several="approve" disabled { "Approve selected" }
                button type="button" data-several="deny" disabled { "Deny selected" }
            }
        }
        (warnings(&unreadable))
        div #requests {
            @for request in &requests { (card(request, addresses.get(&request.account).map(String::as_str), is_paused(request))) }
        }
        @if backend.accounts().is_empty() { (no_account()) } @else {
            (empty("Nothing is waiting for you", "When an agent asks for more than its grant allows, or Google wants your approval, it appears here."))
        }
    })
}

fn card(request: &PendingRequest, own_address: Option<&str>, is_paused: bool) -> Markup {
    let PendingRequest { id, from, under, account, reason, plan, google, expires_at, .. } = request;
    html! {
        form.card.request #(id) data-shown=(fingerprint(request)) aria-label={ (title(plan)) ", " (id) } {
            header {
                input type="checkbox" data-select aria-label={ "Select " (id) };
                div {
                    h2 { (title(plan)) }
                    p.quiet {
                        "Asked by " a href=(address("#/activity", "agent", from.as_str())) { (from) }
                        @if is_paused { " " span.tag.warn { "paused" } }
                        @if let Some(task) = under { " under the task " (task) }
                        " " (time(&request.time)) " · " (own_address.unwrap_or(account.as_str()))
                        " · lapses " (time(expires_at))
                    }
                }
            }
            (Plan { plan, own_address })
            @if Form::is_our_reason(reason) {
                p.quiet { (sentence(reason)) }
            } @else {
                (block("Why, in the agent's own words, which nothing has checked", reason))
            }
            @if let Some(form) = google { (googles_form(form)) }
            footer {
                div.controls {
                    button.primary type="button" data-decide="approve" { "Approve" }
                    button type="button" data-decide="deny" { "Deny" }
                    input name="reason" autocomplete="off" placeholder="Why you deny it (optional)" aria-label="Why you deny it (optional)";
                }
                div.outcome role="status" tabindex="-1" {}
            }
        }
    }
}
