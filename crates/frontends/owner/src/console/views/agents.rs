//! The tree of live grants, below what `status` warns of.

use gmail_roles_cli::output::block_on;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::grant::{Cap, NEVER};
use gmail_roles_core::result::{BudgetInfo, GrantInfo, GrantTree, Overview};
use gmail_roles_core::{Failure, Result, Role, Word, whole_seconds};
use maud::{Markup, html};

use super::chart::Fortnight;
use super::text::{Line, capitalised, counted, number, time};
use super::{confirmation, empty, warnings};
use crate::console::backend::Backend;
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
    Ok(html! {
        div.heading { h1 { "Agents" } }
        @if !notes.is_empty() {
            section.attention aria-label="Needs your attention" { (warnings(&notes)) }
        }
        (branch(None, shown, &fortnight))
        @if grants.is_empty() {
            (empty("No agent has a grant", "`gmail-roles grant --preset reader --to NAME` makes one."))
        }
        @if !further.is_empty() {
            p.notice { "This leaves out " (counted(further.len(), "grant")) ". " code { "gmail-roles grants" } " lists all." }
        }
    })
}

fn branch(parent: Option<&GrantInfo>, all: &[GrantInfo], fortnight: &Fortnight) -> Markup {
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
                    li { (card(grant, parent, fortnight)) (branch(Some(grant), all, fortnight)) }
                }
            }
        }
    }
}

fn card(grant: &GrantInfo, parent: Option<&GrantInfo>, fortnight: &Fortnight) -> Markup {
    let GrantInfo { id, name, account, role, expires_at, paused, .. } = grant;
    let (verb, action) = if *paused { ("Resume", "resume") } else { ("Pause", "pause") };
    html! {
        article.card.agent aria-label=(name) {
            header {
                div {
                    h2 { (name) @if *paused { " " span.tag.warn { "paused" } } }
                    p.quiet {
                        (role) " on " (account) " · until "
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

fn limits(GrantInfo { commands, limits_in_words, .. }: &GrantInfo) -> Markup {
    let is_write = |command: &&String| command.parse().is_ok_and(Word::is_write);
    let (writes, reads): (Vec<_>, Vec<_>) = commands.iter().partition(is_write);
    let listed = |all: &[&String]| all.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", ");
    html! {
        ul.limits {
            li title=(listed(&reads)) { @if reads.is_empty() { "Reads no mail" } @else { "May read" } }
            li { @if writes.is_empty() { "Changes and sends nothing" } @else { "May " (listed(&writes)) } }
            // The bars show its rates.
            @for limit in limits_in_words.iter().filter(|it| !it.starts_with("spends at most")) { li { (Line(capitalised(limit))) } }
        }
    }
}

fn budgets(grant: &GrantInfo) -> Markup {
    let budgets: Vec<_> = grant
        .budgets
        .iter()
        .filter(|budget| budget.limit > 0 && can_spend(grant, budget))
        .collect();
    html! {
        @for BudgetInfo { cap, limit, per, left, of } in &budgets {
            label.budget {
                span {
                    (capitalised(cap.name()))
                    @if let Some(per) = per { span.quiet { " per " (per.name()) } }
                    @if let Some(of) = of { span.quiet { ", shared with " (of) } }
                }
                span.figure { (number(*left)) " of " (number(*limit)) }
                progress.spent[*left == 0] max=(limit) value=(left) {}
            }
        }
        @if budgets.is_empty() { p.quiet { "No budget limits it." } }
    }
}

/// Every standing grant has rates on all writes, even one that cannot make them.
fn can_spend(grant: &GrantInfo, budget: &BudgetInfo) -> bool {
    match grant.role {
        Role::Readonly => budget.cap == Cap::Read,
        Role::ModifyNoDelete => budget.cap != Cap::Delete,
        Role::Admin => true,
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
            "Its handle stops working for good"
            @if below > 0 { ", and so it does for " (counted(below, "agent")) " below it" }
            ". What it has done stays. To stop it only for a while, pause it."
        }
        (confirmation(&address("revoke", "grant", id), &html! { button.danger { "Revoke" } }))
    })
}
