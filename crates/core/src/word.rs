//! The command words, and what can be known from the word alone.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Action;

macro_rules! words {
    ($($variant:ident $name:literal $action:expr, $example:literal;)*) => {
        /// A command of the role executables, without its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Word {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Word {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// `None` for a command that does not touch the mailbox.
            pub fn action(self) -> Option<Action> {
                match self {
                    $(Self::$variant => $action,)*
                }
            }

            /// Arguments that show a typical use.
            pub fn example(self) -> &'static str {
                match self {
                    $(Self::$variant => $example,)*
                }
            }
        }
    };
}

const LIST: Option<Action> = Some(Action::List);
const MODIFY: Option<Action> = Some(Action::Modify);
const SEND: Option<Action> = Some(Action::Send);
const DELETE: Option<Action> = Some(Action::Delete);

words! {
    List "list" LIST, "'is:unread from:jane@example.com' --max 10";
    Count "count" LIST, "is:unread --label INBOX";
    Read "read" LIST, "18c1a0b2d3e4f567 --max-chars 4000";
    Thread "thread" LIST, "18c1a0b2d3e4f567 --last 3";
    Attachment "attachment" LIST, "--query 'subject:receipt' --max 50 --name '*.pdf' --out receipts";
    Export "export" LIST, "--label Bills --after 2026-01-01 --out bills";
    Changes "changes" LIST, "--since 4711 --wait 60 --type added --label INBOX";
    Labels "labels" LIST, "--counts";
    Drafts "drafts" LIST, "--max 10";
    DraftRead "draft-read" LIST, "r-123456789";
    Profile "profile" LIST, "--fields email";
    Modify "modify" MODIFY, "18c1a0b2d3e4f567 --add-label Bills --remove-label INBOX";
    Archive "archive" MODIFY, "--query 'in:inbox older_than:30d' --max 200";
    MarkRead "mark-read" MODIFY, "18c1a0b2d3e4f567 --thread";
    MarkUnread "mark-unread" MODIFY, "18c1a0b2d3e4f567";
    Untrash "untrash" MODIFY, "18c1a0b2d3e4f567";
    LabelCreate "label-create" MODIFY, "Support/Waiting";
    LabelRename "label-rename" MODIFY, "Bills Invoices";
    Draft "draft" MODIFY, "--reply 18c1a0b2d3e4f567 --body 'Thursday suits me.'";
    DraftUpdate "draft-update" MODIFY, "r-123456789 --body 'Friday suits me better.'";
    Send "send" SEND, "--to jane@example.com --subject Report --body 'It is attached.' --attach report.pdf";
    Reply "reply" SEND, "18c1a0b2d3e4f567 --all --body 'Agreed.' --idempotency-key agree-1";
    Forward "forward" SEND, "18c1a0b2d3e4f567 --to books@example.com --body 'For your files.'";
    DraftSend "draft-send" SEND, "r-123456789";
    Trash "trash" DELETE, "--query 'label:newsletters older_than:1y' --max 500 --dry-run";
    Spam "spam" DELETE, "18c1a0b2d3e4f567";
    Delete "delete" DELETE, "18c1a0b2d3e4f567";
    LabelDelete "label-delete" DELETE, "Old/Projects";
    DraftDelete "draft-delete" DELETE, "r-123456789";
    Whoami "whoami" None, "--text";
    Schema "schema" None, "list";
    Skill "skill" None, "> SKILL.md";
    Mcp "mcp" None, "--allow-read ./outbox --allow-write ./downloads";
    Completions "completions" None, "bash";
    Request "request" None, "--reason 'The customer is waiting' -- draft-send r-123456789";
    RequestStatus "request-status" None, "req-5f0c2a9e41d7 --wait 60";
    AgentNotify "agent-notify" None, "manager 'Triage is finished.'";
    AgentConsult "agent-consult" None, "billing 'Has invoice 1042 been paid?'";
    AgentDelegate "agent-delegate" None, "helper 'Summarise the bills' --role readonly --cap read=50";
    AgentInbox "agent-inbox" None, "--wait 60";
    AgentAccept "agent-accept" None, "task-5f0c2a9e41d7";
    AgentAnswer "agent-answer" None, "task-5f0c2a9e41d7 'Three bills are due.'";
    AgentDecline "agent-decline" None, "task-5f0c2a9e41d7";
}

impl Word {
    pub fn is_write(self) -> bool {
        self.action().is_some_and(|action| action != Action::List)
    }

    /// The three commands that nothing can take back.
    pub fn deletes_for_good(self) -> bool {
        matches!(self, Self::Delete | Self::LabelDelete | Self::DraftDelete)
    }

    /// Whether it talks to another agent.
    pub fn is_agent(self) -> bool {
        self.name().starts_with("agent-")
    }

    /// Whether it exists only under a grant.
    pub fn needs_grant(self) -> bool {
        self.is_agent() || matches!(self, Self::Request | Self::RequestStatus)
    }

    /// The field of the result that holds its items, which `--jsonl` streams.
    pub fn items_field(self) -> Option<&'static str> {
        match self {
            Self::List | Self::Read | Self::Thread | Self::DraftRead => Some("messages"),
            Self::Attachment | Self::Export => Some("files"),
            Self::Changes => Some("changes"),
            Self::Labels => Some("labels"),
            Self::Drafts => Some("drafts"),
            Self::AgentInbox => Some("items"),
            _ => None,
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Word {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = match text {
            "search" => "list",
            "get" => "read",
            other => other,
        };
        let known = Self::ALL.iter().find(|word| word.name() == name);
        known.copied().ok_or("not a command word; `gmail-admin --help` lists them all")
    }
}
