//! Each command in plain words.

use super::text::counted;

/// The word, what it would do, and what it did. `#` stands for the messages.
const DEEDS: &[(&str, &str, &str)] = &[
    ("list", "list #", "Listed #"),
    ("count", "count mail", "Counted mail"),
    ("senders", "list the senders", "Listed the senders"),
    ("read", "read #", "Read #"),
    ("thread", "read a thread", "Read a thread"),
    ("attachment", "fetch attachments", "Fetched attachments"),
    ("export", "export #", "Exported #"),
    ("changes", "look for changes", "Looked for changes"),
    ("labels", "list the labels", "Listed the labels"),
    ("drafts", "list the drafts", "Listed the drafts"),
    ("draft-read", "read a draft", "Read a draft"),
    ("profile", "read the profile", "Read the profile"),
    ("modify", "relabel #", "Relabelled #"),
    ("archive", "archive #", "Archived #"),
    ("mark-read", "mark # as read", "Marked # as read"),
    ("mark-unread", "mark # as unread", "Marked # as unread"),
    ("untrash", "take # out of Trash", "Took # out of Trash"),
    ("label-create", "create a label", "Created a label"),
    ("label-rename", "rename a label", "Renamed a label"),
    ("draft", "save a draft", "Saved a draft"),
    ("draft-update", "rewrite a draft", "Rewrote a draft"),
    ("send", "send a mail", "Sent a mail"),
    ("reply", "send a reply", "Sent a reply"),
    ("forward", "forward a mail", "Forwarded a mail"),
    ("draft-send", "send a draft", "Sent a draft"),
    ("trash", "move # to Trash", "Moved # to Trash"),
    ("spam", "move # to Spam", "Moved # to Spam"),
    ("delete", "delete # for good", "Deleted # for good"),
    ("label-delete", "delete a label for good", "Deleted a label"),
    ("draft-delete", "delete a draft for good", "Deleted a draft"),
    ("whoami", "look at its own grant", "Looked at its own grant"),
    ("request", "ask for approval", "Asked for approval"),
    ("request-status", "look up a request", "Looked up a request"),
    ("agent-notify", "notify another agent", "Notified another agent"),
    ("agent-consult", "ask another agent", "Asked another agent"),
    ("agent-delegate", "give another agent a task", "Gave another agent a task"),
    ("agent-inbox", "look in its inbox", "Looked in its inbox"),
    ("agent-accept", "accept a task", "Accepted a task"),
    ("agent-answer", "answer another agent", "Answered another agent"),
    ("agent-decline", "decline a task", "Declined a task"),
    ("grant", "give a grant", "Gave a grant"),
    ("revoke", "revoke a grant", "Revoked a grant"),
    ("run", "start a run", "Started a run"),
    ("connect", "reach a host", "Reached a host"),
    ("watch", "take up a new message", "Took up a new message"),
    ("undo", "undo changes", "Undid changes"),
    ("approve", "approve a request", "Approved a request"),
    ("deny", "deny a request", "Denied a request"),
];

fn words_for(command: &str) -> Option<(&'static str, &'static str)> {
    DEEDS.iter().find(|(word, ..)| *word == command).map(|(_, to_do, did)| (*to_do, *did))
}

/// Such as "archive 3 messages".
pub(super) fn to_do(command: &str, messages: Option<usize>) -> String {
    let what = messages.map_or("mail".to_owned(), |count| counted(count, "message"));
    words_for(command)
        .map_or_else(|| format!("run {command}"), |(to_do, _)| to_do.replace('#', &what))
}

pub(super) fn did(command: &str, messages: usize) -> String {
    let what = counted(messages, "message");
    words_for(command).map_or_else(|| format!("Ran {command}"), |(_, did)| did.replace('#', &what))
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::Word;

    use super::*;

    #[test]
    fn every_command_that_a_grant_can_run_has_its_words() {
        for word in Word::ALL.iter().filter(|word| word.action().is_some() || word.needs_grant()) {
            assert!(words_for(word.name()).is_some(), "{word}");
        }
    }
}
