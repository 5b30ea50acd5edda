-- A ledger of format 2. Every later release must open it whole, so never change this file.
-- Each grant's handle is its full name.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    parent TEXT REFERENCES grants,
    name TEXT NOT NULL,
    lineage TEXT NOT NULL,
    account TEXT NOT NULL,
    state TEXT NOT NULL,
    issued_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    limits TEXT NOT NULL,
    budgets TEXT NOT NULL,
    -- Null for a task, which has no handle.
    handle_digest TEXT UNIQUE,
    -- Whether it ends with a `run`.
    leased INTEGER NOT NULL
);
INSERT INTO grants VALUES('g-6fc9de6dc6dd',NULL,'manager','g-6fc9de6dc6dd/','default','live',1798676940405,1798763340405,'{"version":1,"depth":1,"role":"admin","commands":["list","count","senders","read","thread","attachment","export","changes","labels","drafts","draft-read","profile","modify","archive","mark-read","mark-unread","untrash","label-create","label-rename","draft","draft-update","send","reply","forward","draft-send","trash","spam"],"show":[{"id":"Label_1","name":"Support","subtree":true,"within":[]}],"hide":[{"id":"Label_4","name":"HR"}],"write":{"patterns":["Notes/*"],"from_owner":true},"recipients":["*@example.org"],"reply_only":false,"all_drafts":false,"owner_approves":false}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":500,"spent":2,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":50,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":5,"spent":0,"spent_by_ended_children":0,"reserved":2},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','6ee4a469cd4e91053847f5d3fcb61dbcc91e8f0ef10be7748da4c4a1ba382d17',0);
INSERT INTO grants VALUES('g-0c911d2e50f5','g-6fc9de6dc6dd','manager/helper','g-6fc9de6dc6dd/g-0c911d2e50f5/','default','live',1798676940417,1798763340405,'{"version":1,"depth":0,"role":"admin","commands":["list","send"],"show":[{"id":"Label_1","name":"Support","subtree":true,"within":[]}],"hide":[{"id":"Label_4","name":"HR"}],"write":{"patterns":["Notes/*"],"from_owner":true},"recipients":["*@example.org"],"reply_only":false,"all_drafts":false,"owner_approves":false}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":2,"spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','9e407dcc0aa06ca9dfc9e07721dcb36f4feab066aee397302d08b1858adae8f4',0);
CREATE TABLE authored (
    lineage TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (lineage, id)
) WITHOUT ROWID;
CREATE TABLE rights (
    grant_id TEXT NOT NULL REFERENCES grants,
    kind TEXT NOT NULL,
    toward TEXT NOT NULL,
    bound TEXT REFERENCES grants,
    PRIMARY KEY (grant_id, kind, toward)
) WITHOUT ROWID;
CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    -- The grant that lacked the command, and the agent that asked; they differ under a task.
    grant_id TEXT NOT NULL REFERENCES grants,
    asker TEXT NOT NULL REFERENCES grants,
    lineage TEXT NOT NULL,
    owner_only INTEGER NOT NULL,
    made_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    word TEXT NOT NULL,
    reason TEXT NOT NULL,
    result TEXT NOT NULL,
    -- What the approver sees, and what is run. Both are cleared once it is settled.
    shown TEXT NOT NULL,
    work TEXT NOT NULL
);
INSERT INTO requests VALUES('req-de68a2e7a2a83eb3b21da9ea','g-0c911d2e50f5','g-0c911d2e50f5','g-6fc9de6dc6dd/g-0c911d2e50f5/',1,1798676940475,'pending','send','Google wants your approval for this call.','null','{"quotes_mail":false,"sources":[],"paid_by":[],"command":"send","from":{"email":"me@example.com"},"to":[{"email":"lena@example.org"}],"cc":[],"bcc":[],"subject":"Hello","thread_id":null,"attachments":[],"size":262,"reply_to":[],"body":"Hi","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false}','{"google":{"question":{"form":{"message":"This agent wants to send **\"Hello\"** to lena@example.org. Do you want to allow this?","question":"Allow gmail-roles to use send_message for these recipients?","choices":["ALLOW_ONCE","ALLOW_AUDIENCE_ALWAYS","ALLOW_TOOL_ALWAYS","DENY_ONCE"],"choice_names":["Allow once","Always allow for these recipients","Always allow this tool","Don''t allow"]},"call":"a4a8789cab790ca9eab713ca0c63fc883f21f115ccaa6f7774a10238ac7ea218"},"kept":{"by_call":{},"since":"1970-01-01T00:00:00Z","activity":""},"work":{"write":{"send":{"mail":{"raw":"U3ViamVjdDogSGVsbG8NCk1lc3NhZ2UtSUQ6IDw1NzBiZjEwZjI0NTAzNThjZWI2OTNhMTAyZjQ4NDBlN0BleGFtcGxlLmNvbT4NCkZyb206IDxtZUBleGFtcGxlLmNvbT4NClRvOiA8bGVuYUBleGFtcGxlLm9yZz4NCkRhdGU6IFRodSwgMzEgRGVjIDIwMjYgMDA6Mjk6MDAgKzAwMDANCk1JTUUtVmVyc2lvbjogMS4wDQpDb250ZW50LVR5cGU6IHRleHQvcGxhaW47IGNoYXJzZXQ9InV0Zi04Ig0KQ29udGVudC1UcmFuc2Zlci1FbmNvZGluZzogN2JpdA0KDQpIaQ==","thread_id":null,"from":{"email":"me@example.com"},"to":[{"email":"lena@example.org"}],"cc":[],"bcc":[],"subject":"Hello","in_reply_to":null,"origin":"new","handover":{"text":"Hi","html":null,"signature":false},"mailbox":"me@example.com"},"draft":null}}},"key":null,"payer":"g-0c911d2e50f5","done":0}}');
CREATE TABLE items (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    sender TEXT NOT NULL REFERENCES grants,
    receiver TEXT NOT NULL REFERENCES grants,
    state TEXT NOT NULL,
    seen INTEGER NOT NULL,
    answers TEXT REFERENCES items,
    task_grant TEXT REFERENCES grants,
    text TEXT NOT NULL
);
CREATE TABLE label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, kind, name)
) WITHOUT ROWID;
INSERT INTO label_uses VALUES('default','Label_1','shown_subtree','Support');
INSERT INTO label_uses VALUES('default','Label_3','hidden','HR/Pay');
INSERT INTO label_uses VALUES('default','Label_4','hidden','HR');
CREATE TABLE live_label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    grant_id TEXT NOT NULL REFERENCES grants,
    PRIMARY KEY (account, label, kind, grant_id)
) WITHOUT ROWID;
INSERT INTO live_label_uses VALUES('default','Label_1','shown_subtree','g-0c911d2e50f5');
INSERT INTO live_label_uses VALUES('default','Label_3','hidden','g-0c911d2e50f5');
INSERT INTO live_label_uses VALUES('default','Label_4','hidden','g-0c911d2e50f5');
INSERT INTO live_label_uses VALUES('default','Label_1','shown_subtree','g-6fc9de6dc6dd');
INSERT INTO live_label_uses VALUES('default','Label_3','hidden','g-6fc9de6dc6dd');
INSERT INTO live_label_uses VALUES('default','Label_4','hidden','g-6fc9de6dc6dd');
CREATE TABLE hidden_sublabels (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (grant_id, label)
) WITHOUT ROWID;
INSERT INTO hidden_sublabels VALUES('g-0c911d2e50f5','Label_3','HR/Pay');
INSERT INTO hidden_sublabels VALUES('g-6fc9de6dc6dd','Label_3','HR/Pay');
CREATE TABLE labels_by_grants (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (account, label)
) WITHOUT ROWID;
INSERT INTO labels_by_grants VALUES('default','Label_5');
CREATE TABLE former_names (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, name)
) WITHOUT ROWID;
INSERT INTO former_names VALUES('default','Label_5','Notes/Old');
CREATE TABLE unconfirmed_mail (
    thread TEXT NOT NULL,
    label TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (thread, label)
) WITHOUT ROWID;
CREATE UNIQUE INDEX live_grants_by_name ON grants (name) WHERE state = 'live';
CREATE INDEX live_grants_by_lineage ON grants (lineage) WHERE state = 'live';
CREATE INDEX live_grants_by_end ON grants (expires_at) WHERE state = 'live';
CREATE INDEX unbound_rights ON rights (toward) WHERE bound IS NULL;
CREATE INDEX rights_by_bound ON rights (bound) WHERE bound IS NOT NULL;
CREATE INDEX requests_by_state ON requests (state, made_at);
CREATE INDEX items_by_receiver ON items (receiver);
CREATE INDEX items_by_sender ON items (sender);
CREATE INDEX items_by_task ON items (task_grant) WHERE task_grant IS NOT NULL;
CREATE INDEX live_label_uses_by_grant ON live_label_uses (grant_id);
COMMIT;
PRAGMA user_version = 2;
