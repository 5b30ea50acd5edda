//! The list of limits. Each line gives a policy a field, and names the options that set it; all
//! that a policy does is made from the list, so no limit can be left out of any of it.

mod all_drafts;
mod approver;
mod commands;
mod conversation;
mod depth;
mod hide_address;
mod hide_label;
mod link_host;
mod mask_secrets;
mod max_age;
mod per_conversation;
mod recipient;
mod reply_only;
mod role;
mod route_label;
mod show_label;
mod write_label;

// The first limit that a child exceeds is the one that its refusal names. A new limit goes last,
// with `#[serde(default)]`, so that it is off for stored grants.
crate::policy::policy! {
    depth: depth::Depth = [depth],
    role: role::WidestRole = [],
    commands: commands::Commands = [commands],
    show: show_label::ShowLabel = [show_label],
    hide: hide_label::HideLabel = [hide_label],
    write: write_label::WriteLabel = [write_label],
    recipients: recipient::Recipient = [recipient],
    reply_only: reply_only::ReplyOnly = [reply_only],
    all_drafts: all_drafts::AllDrafts = [all_drafts],
    owner_approves: approver::OwnerApproves = [approver],
    #[serde(default)]
    route: route_label::RouteLabel = [route_label],
    #[serde(default)]
    links: link_host::LinkHost = [link_host],
    #[serde(default)]
    hide_address: hide_address::HideAddress = [hide_address],
    #[serde(default)]
    max_age: max_age::MaxAge = [max_age],
    #[serde(default)]
    masks: mask_secrets::MaskSecrets = [mask_secrets],
    #[serde(default)]
    conversation: conversation::Conversation = [conversation],
    #[serde(default)]
    per_conversation: per_conversation::PerConversation = [per_conversation],
}
