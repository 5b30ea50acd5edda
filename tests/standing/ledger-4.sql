-- After ledger-3.sql, this makes a ledger of format 4. Every later release must open it whole, so
-- never change this file. Each grant's handle is its name.
CREATE TABLE watches (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (grant_id, label)
) WITHOUT ROWID;
CREATE TABLE watched (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    message TEXT NOT NULL,
    thread TEXT NOT NULL,
    state TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    time INTEGER NOT NULL,
    has_begun INTEGER NOT NULL DEFAULT 0,
    acts INTEGER NOT NULL DEFAULT 0,
    was_held_up INTEGER NOT NULL DEFAULT 0,
    UNIQUE (grant_id, label, message)
);
CREATE INDEX watched_open ON watched (grant_id, label, thread) WHERE state IN ('waiting', 'running');
CREATE INDEX watched_running ON watched (message) WHERE state = 'running';
CREATE INDEX watched_given_up ON watched (time) WHERE state = 'given_up';
INSERT INTO grants VALUES('g-62ca7b6c097e',NULL,'desk','g-62ca7b6c097e/','default','live',1798701502234,253370764800000,'{"version":1,"depth":0,"role":"modify_no_delete","commands":["list","count","senders","read","thread","attachment","changes","labels","drafts","draft-read","profile","reply"],"show":[],"hide":[],"write":{"patterns":[],"from_owner":false},"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false,"route":[],"links":["mail.google.com"],"hide_address":[],"max_age":null,"masks":true,"conversation":null,"per_conversation":true}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','49be417ad74080a0031b636b44cfc26fdd0065492d6cd3b033960c4414955cf7',0,'[{"cap":"modify","per":"day","limit":500},{"cap":"delete","per":"day","limit":50},{"cap":"send","per":"day","limit":20}]',1,0,0,'{"role":"modify_no_delete","limits":{"commands":["list","count","senders","read","thread","attachment","changes","labels","drafts","draft-read","profile","reply"],"show_label":[],"hide_label":[],"mask_secrets":true,"per_conversation":true,"write_label":[],"recipient":[],"reply_only":false,"link_host":["mail.google.com"],"cap":[["send",20,"day"]],"expires":[],"depth":[],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]},"labels":{}}',0,0,0);
INSERT INTO grants VALUES('g-96baca2aa0be',NULL,'books','g-96baca2aa0be/','default','live',1798701502240,253370764800000,'{"version":1,"depth":0,"role":"modify_no_delete","commands":["list","count","senders","read","thread","attachment","changes","labels","drafts","draft-read","profile","modify","archive","mark-read","mark-unread","untrash","label-create","label-rename","draft","draft-update","send","reply","forward","draft-send"],"show":[],"hide":[],"write":{"patterns":[],"from_owner":false},"recipients":["me","known"],"reply_only":false,"all_drafts":false,"owner_approves":false,"route":[],"links":["mail.google.com"],"hide_address":["*@bank.example"],"max_age":7776000,"masks":true,"conversation":null,"per_conversation":false}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','6e317bcd6839e8877395411b47b2b89d2bae7ccb05f78cee32bcdf76b5294265',0,'[{"cap":"modify","per":"day","limit":500},{"cap":"delete","per":"day","limit":50},{"cap":"send","per":"day","limit":20}]',1,0,0,'{"role":"modify_no_delete","limits":{"commands":["list","count","senders","read","thread","attachment","changes","labels","drafts","draft-read","profile","modify","archive","mark-read","mark-unread","untrash","label-create","label-rename","draft","draft-update","send","reply","forward","draft-send"],"show_label":[],"hide_label":[],"hide_address":["*@bank.example"],"max_age":[7776000],"mask_secrets":true,"write_label":[],"recipient":["me","known"],"reply_only":false,"link_host":["mail.google.com"],"cap":[["modify",500,"day"],["send",20,"day"]],"expires":[],"depth":[],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]},"labels":{}}',0,0,0);
INSERT INTO watched VALUES('g-62ca7b6c097e','INBOX','1a2caf6cfb71921a','1a2caf6cfb71921a','given_up',3,3,1798701503,1,0,0);
INSERT INTO watched VALUES('g-62ca7b6c097e','INBOX','1a2caf6cfcb90bcb','1a2caf6cfcb90bcb','given_up',3,3,1798701503,1,0,0);
INSERT INTO watched VALUES('g-62ca7b6c097e','INBOX','1a2caf6d57a0857c','1a2caf6d57a0857c','waiting',1,1,1798701514,1,0,0);
INSERT INTO watches VALUES('g-62ca7b6c097e','INBOX','{"began":1798701502276,"view":"accede67b4592974d96115f17606fd1594ae2d9697dd77484ab62c0dc3b1915c","history":[1148,1798701503910],"lookout":null,"labelled":[0,0]}');
PRAGMA user_version = 4;
