//! The tree of live grants, below what `status` warns of.

use gmail_roles_cli::output::block_on;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::grant::NEVER;
use gmail_roles_core::result::{GrantInfo, GrantTree, Overview};
use gmail_roles_core::{Failure, Result, whole_seconds};
use maud::{Markup, html};

use super::chart::Fortnight;
use super::limits::{budgets, limits};
use super::text::{counted, sentence, time};
use super::{confirmation, empty, no_account};
use crate::console::backend::{Addresses, Backend};
use crate::console::fields::{Fields, address};
use crate::oversee::overview;

const MAX_SHOWN: usize = 300;

pub(in crate::console) fn agents(backend: &Backend) -> Result<Markup> {
    let GrantTree { grants, .. } = backend.ask_broker(ManageCommand::Grants)?.parse()?;
    let (_, Overview { grants: today, warnings: notes, .. }) =
        block_on(overview(&backend.context, &backend.stop))?;
    // Where the journal cannot be read, `status` has said so.
    let fortnight = Fortnight { past: backend.past_days().unwrap_or_default(), today };
    let (shown, further) = grants.split_at(grants.len().min(MAX_SHOWN));
    let addresses = backend.addresses_of(shown.iter().map(|grant| &grant.account));
    Ok(html! {
        div.heading { h1 { "Agents" } }
        @if !notes.is_empty() {
            section.attention aria-label="Needs your attention" { @for note in &notes { (warning(note)) } }
        }
        (branch(&addresses, None, shown, &fortnight))
        @if backend.accounts().is_empty() { (no_account()) } @else if grants.is_empty() {
            (empty("No agent has a grant", "`gmail-roles grant --preset reader --to NAME` makes one."))
        }
        @if !further.is_empty() {
            p.notice { "This leaves out " (counted(further.len(), "grant")) ". " code { "gmail-roles grants" } " lists all." }
        }
    })
}

fn warning(text: &str) -> Markup {
    let of_requests = text.strip_suffix("Run `gmail-roles requests --review`.");
    html! {
        p.notice.warn { (sentence(of_requests.unwrap_or(text))) @if of_requests.is_some() { a href="#/waiting" { "See them" } } }
    }
}

fn branch(
    addresses: &Addresses<'_>,
    parent: Option<&GrantInfo>,
    all: &[GrantInfo],
    fortnight: &Fortnight,
) -> Markup {
    // By name, since a parent's id can be that of a run.
    let is_child = |grant: &&GrantInfo| {
        let above = grant.name.as_str().rsplit_once('/').map(|(above, _)| above);
        let above = above.filter(|above| all.iter().any(|it| it.name.as_str() == *above));
        above == parent.map(|parent| parent.name.as_str())
    };
    let children: Vec<_> = all.iter().filter(is_child).collect();
    html! {
        @if !children.is_empty() {
            ul.tree {
                @for grant in children {
                    li { (card(addresses, grant, parent, fortnight)) (branch(addresses, Some(grant), all, fortnight)) }
                }
            }
        }
    }
}

fn card(
    addresses: &Addresses<'_>,
    grant: &GrantInfo,
    parent: Option<&GrantInfo>,
    fortnight: &Fortnight,
) -> Markup {
    let GrantInfo { id, name, account, expires_at, paused, .. } = grant;
    let (verb, action) = if *paused { ("Resume", "resume") } else { ("Pause", "pause") };
    html! {
        article.card.agent aria-label=(name) {
            header {
                div {
                    h2 { (name) @if *paused { " " span.tag.warn { "paused" } } }
                    p.quiet {
                        "On " (addresses.get(account).map_or(account.as_str(), String::as_str)) ", until "
                        @if *expires_at == whole_seconds(NEVER) { "you revoke it" } @else { (time(expires_at)) }
                    }
                }
                div.controls {
                    a.button #{ "activity-" (id) } href=(address("#/activity", "agent", name.as_str())) { "Activity" }
                    @if !parent.is_some_and(|parent| parent.paused) {
                        button #{ "pause-" (id) } type="button" data-post=(address(action, "grant", id)) { (verb) }
                    }
                    button.danger #{ "revoke-" (id) } type="button" data-dialog=(address("revoke", "grant", id)) { "Revoke" }
                }
            }
            div.columns {
                div { h3 { "Limits" } (limits(grant)) }
                div { h3 { "Left to spend" } (budgets(grant)) }
                div { h3 { "Last two weeks" } (fortnight.of(grant)) }
            }
        }
    }
}

pub(in crate::console) fn ask_to_revoke(backend: &Backend, fields: &Fields) -> Result<Markup> {
    let GrantTree { grants, .. } = backend.ask_broker(ManageCommand::Grants)?.parse()?;
    let grant = grants.iter().find(|grant| Some(grant.id.as_str()) == fields.text("grant"));
    let GrantInfo { id, name, .. } =
        grant.ok_or_else(|| Failure::not_found("That grant has ended already."))?;
    let below =
        grants.iter().filter(|it| it.name.as_str().starts_with(&format!("{name}/"))).count();
    Ok(html! {
        h2 { "Revoke " (name) "?" }
        p {
            "It loses its access for good"
            @if below > 0 { ", along with " (counted(below, "agent")) " below it" }
            ". What it has done stays. To stop it only for a while, pause it."
        }
        (confirmation(&address("revoke", "grant", id), &html! { button.danger { "Revoke" } }))
    })
}
