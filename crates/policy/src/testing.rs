//! Grants, plans and a mailbox's labels for the tests, written as briefly as on a command line.

use clap::Parser;
use gmail_roles_core::grant::{FullName, LimitArgs};
use gmail_roles_core::plan::{
    DeletePlan, ModifyPlan, Origin, Outgoing, Plan, Relabel, Selection, SendPlan, Target,
};
use gmail_roles_core::{Address, Blob, Label, LimitKind, Name, Result, Role};
use jiff::Timestamp;

use crate::{Asked, Facts, Grant, GrantState, Objection, Rate, Terms, Window, narrow};

pub(crate) const USER_LABELS: [&str; 7] = [
    "Support",
    "Support/Open",
    "Support/Open/Late",
    "Private",
    "private/Medical",
    "Privateer",
    "Bills",
];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Options {
    /// Unnamed, it is the parent's.
    #[arg(long)]
    role: Option<Role>,
    #[command(flatten)]
    limits: LimitArgs,
}

pub(crate) fn label(name: &str) -> Label {
    let position = USER_LABELS.iter().position(|known| *known == name);
    let id = position.map_or(name.to_owned(), |position| format!("Label_{position}"));
    Label { id: id.parse().unwrap(), name: name.to_owned() }
}

pub(crate) fn mailbox_labels() -> Vec<Label> {
    ["INBOX", "TRASH"].into_iter().chain(USER_LABELS).map(label).collect()
}

/// The mailbox's labels after some have got new names.
pub(crate) fn renamed(changes: &[(&str, &str)]) -> Vec<Label> {
    let rename = |label: Label| match changes.iter().find(|(old, _)| *old == label.name) {
        Some((_, new)) => Label { name: (*new).to_owned(), ..label },
        None => label,
    };
    mailbox_labels().into_iter().map(rename).collect()
}

pub(crate) fn options(line: &str) -> (Option<Role>, LimitArgs) {
    let Options { role, limits } = Options::parse_from(line.split_whitespace());
    (role, limits)
}

/// Without a parent, the owner's grant `top`.
pub(crate) fn make(parent: Option<&Grant>, role: Option<Role>, args: &LimitArgs) -> Result<Grant> {
    let labels = mailbox_labels();
    let find = |given: &str| {
        let label =
            labels.iter().find(|label| label.name == given || label.id.as_str() == given)?;
        Some((given.to_owned(), label.clone()))
    };
    let asked = Asked {
        role: role.or(parent.map(|parent| parent.policy.role())).unwrap_or(Role::Admin),
        args,
        found: Asked::labels_named(args).filter_map(find).collect(),
        mailbox_labels: &labels,
        is_run: false,
    };
    let now = Timestamp::UNIX_EPOCH;
    let (name, Terms { policy, budgets, rates, expires_at, .. }) = match parent {
        None => ("top", Terms::from_owner(&asked, now)?),
        Some(parent) => ("child", narrow(parent, &[], &asked, now)?),
    };
    let full_name = FullName::new(parent.map(|parent| &parent.name), &name.parse().unwrap());
    let window = |rate: &Rate| Window {
        rate: *rate,
        grant: name.to_owned(),
        name: full_name.clone(),
        used: 0,
    };
    let above = parent.into_iter().flat_map(|parent| parent.windows.clone());
    Ok(Grant {
        windows: above.chain(rates.iter().map(window)).collect(),
        id: name.to_owned(),
        parent: parent.map(|parent| parent.id.clone()),
        giver: parent.map(|parent| parent.id.clone()),
        name: full_name,
        lineage: format!("{}{name}/", parent.map_or("", |parent| &parent.lineage)),
        account: Name::default_account(),
        state: GrantState::Live,
        issued_at: now,
        expires_at,
        policy,
        budgets,
        rates,
        in_standing_tree: false,
        paused: false,
        revision: 0,
        rotations: 0,
        run: None,
    })
}

pub(crate) fn try_grant(parent: Option<&Grant>, line: &str) -> Result<Grant> {
    let (role, args) = options(line);
    make(parent, role, &args)
}

pub(crate) fn owners(line: &str) -> Grant {
    try_grant(None, line).unwrap()
}

pub(crate) fn child(parent: &Grant, line: &str) -> Grant {
    try_grant(Some(parent), line).unwrap()
}

/// The verifier's classes in the refusal of that child.
pub(crate) fn classes(parent: &Grant, line: &str) -> Vec<String> {
    let refusal = try_grant(Some(parent), line).unwrap_err();
    let findings = refusal.details.printed["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["class"].as_str().unwrap().to_owned()).collect()
}

/// Whether it sees a thread with these labels.
pub(crate) fn sees(grant: &Grant, thread: &[&str]) -> bool {
    let rule = grant.policy.visibility().thread_rule(&mailbox_labels(), Vec::new());
    rule.sees(|id| thread.iter().any(|name| label(name).id == *id))
}

/// Every fact, as it is for a message that answers nothing in a mailbox without other grants.
pub(crate) fn facts() -> Facts {
    Facts {
        mailbox_labels: Some(mailbox_labels()),
        default_sender: Some("me@example.com".to_owned()),
        answered: Some(None),
        readers: Some(Vec::new()),
        sees_label: Some(true),
        sees_threads: Some(true),
        ..Facts::new(false, Vec::new())
    }
}

pub(crate) fn refusal_given(grant: &Grant, plan: &Plan, facts: &Facts) -> Option<LimitKind> {
    grant.policy.judge(plan, facts).err().map(|objection| match objection {
        Objection::Refused(limit, _) => limit,
        Objection::Needs(fact) => panic!("{fact:?} is not known"),
    })
}

pub(crate) fn refusal(grant: &Grant, plan: &Plan) -> Option<LimitKind> {
    refusal_given(grant, plan, &facts())
}

pub(crate) fn address(email: &str) -> Address {
    Address { name: None, email: email.to_owned() }
}

pub(crate) fn mail(to: &str) -> Outgoing {
    Outgoing {
        handover: None,
        warnings: Vec::new(),
        names_sender: false,
        mailbox: None,
        links: None,
        raw: Blob::default(),
        thread_id: None,
        from: Some(address("me@example.com")),
        to: vec![address(to)],
        cc: Vec::new(),
        bcc: Vec::new(),
        subject: String::new(),
        in_reply_to: None,
        origin: Origin::New,
    }
}

pub(crate) fn send(to: &str) -> Plan {
    Plan::Send(SendPlan { mail: mail(to), draft: None })
}

pub(crate) fn two_messages() -> Selection {
    let target = |id: &str| Target {
        id: id.parse().unwrap(),
        thread_id: id.parse().unwrap(),
        held: Vec::new(),
    };
    Selection { targets: vec![target("a"), target("b")], ..Selection::default() }
}

fn relabel(add: &[&str], remove: &[&str], displaced: &[&str]) -> Relabel {
    let labels = |names: &[&str]| names.iter().map(|name| label(name)).collect();
    let (add, remove, displaced) = (labels(add), labels(remove), labels(displaced));
    Relabel { selection: two_messages(), add, remove, displaced }
}

pub(crate) fn add(name: &str) -> Plan {
    Plan::Modify(ModifyPlan::Relabel(relabel(&[name], &[], &[])))
}

pub(crate) fn remove(name: &str) -> Plan {
    Plan::Modify(ModifyPlan::Relabel(relabel(&[], &[name], &[])))
}

pub(crate) fn trash() -> Plan {
    Plan::Delete(DeletePlan::Bin(relabel(&["TRASH"], &[], &["INBOX"])))
}

pub(crate) fn rename(old: &str, new: &str) -> Plan {
    Plan::Modify(ModifyPlan::RenameLabel {
        label: label(old),
        name: new.to_owned(),
        sub_labels: Vec::new(),
        warnings: Vec::new(),
    })
}

pub(crate) fn delete_label(name: &str) -> Plan {
    Plan::Delete(DeletePlan::Label(label(name)))
}
