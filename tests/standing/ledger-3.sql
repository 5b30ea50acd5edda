-- A ledger of format 3. Every later release must open it whole, so never change this file.
-- Each grant's handle is its name.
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
, rates TEXT NOT NULL DEFAULT '[]', standing INTEGER NOT NULL DEFAULT 0, is_run INTEGER NOT NULL DEFAULT 0, is_narrowed INTEGER NOT NULL DEFAULT 0, asked TEXT NOT NULL DEFAULT 'null', paused INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0, rotations INTEGER NOT NULL DEFAULT 0);
INSERT INTO grants VALUES('g-adbea303b567',NULL,'bot','g-adbea303b567/','default','live',1798690362247,253370764800000,'{"version":1,"depth":1,"role":"admin","commands":["list","read","archive","send"],"show":[],"hide":[{"id":"STARRED","name":"STARRED"}],"write":{"patterns":[],"from_owner":false},"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false}','{"read":{"granted":50,"spent":2,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":"unlimited","spent":1,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":1,"spent_by_ended_children":0,"reserved":0}}','9d74932bdb6f21dc7ab21d6fc5260f474e0d538571fba7a82b74ffe47e6f9a10',0,'[{"cap":"modify","per":"day","limit":500},{"cap":"delete","per":"day","limit":50},{"cap":"send","per":"week","limit":3}]',1,0,0,'{"role":"admin","limits":{"commands":["list","read","send","archive"],"show_label":[],"hide_label":["STARRED"],"write_label":[],"recipient":[],"reply_only":false,"cap":[["send",3,"week"],["read",50]],"expires":[],"depth":[1],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]},"labels":{"starred":{"id":"STARRED","name":"STARRED"}}}',0,1,0);
INSERT INTO grants VALUES('g-4d79f3d5bf57',NULL,'resting','g-4d79f3d5bf57/','default','live',1798690362249,253370764800000,'{"version":1,"depth":0,"role":"readonly","commands":["list","count","senders","read","thread","attachment","export","changes","labels","drafts","draft-read","profile"],"show":[],"hide":[],"write":{"patterns":[],"from_owner":false},"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','b720654010747049561205f4086666e09f95a51529ba3586a5abd24ba4efcddd',0,'[{"cap":"modify","per":"day","limit":500},{"cap":"delete","per":"day","limit":50},{"cap":"send","per":"day","limit":10}]',1,0,0,'{"role":"readonly","limits":{"commands":[],"show_label":[],"hide_label":[],"write_label":[],"recipient":[],"reply_only":false,"cap":[],"expires":[],"depth":[],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]},"labels":{}}',1,2,0);
INSERT INTO grants VALUES('g-4e74d3ad68a9','g-adbea303b567','bot','g-adbea303b567/g-4e74d3ad68a9/','default','ended',1798690362418,253370764800000,'{"version":1,"depth":1,"role":"admin","commands":["list","read","archive","send"],"show":[],"hide":[{"id":"STARRED","name":"STARRED"}],"write":{"patterns":[],"from_owner":false},"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false}','{"read":{"granted":5,"spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','3a2db56c6dc795ff1936333d6cc65d5e99b1e51dbe5543f8bdf49c0b227058a5',1,'[]',0,1,1,'{"role":null,"limits":{"commands":[],"show_label":[],"hide_label":[],"write_label":[],"recipient":[],"reply_only":false,"cap":[["read",5]],"expires":[],"depth":[],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]},"labels":{}}',0,0,0);
CREATE TABLE authored (
    lineage TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (lineage, id)
) WITHOUT ROWID;
INSERT INTO authored VALUES('g-adbea303b567/','1a2ca4cd3de1921a');
INSERT INTO authored VALUES('g-adbea303b567/','r2539758885401126716');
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
INSERT INTO requests VALUES('req-4a0d281df1f1','g-adbea303b567','g-adbea303b567','g-adbea303b567/',0,1798690362361,'approved','draft','Why','{"role":null,"action":"modify","command":"draft","status":"ok","draft_id":"r2539758885401126716","id":"1a2ca4cd42390bcb","thread_id":"1a2ca4cd42390bcb","url":"https://mail.google.com/mail/?authuser=me@example.com#drafts?compose=1a2ca4cd42390bcb","from":{"name":"Sam Taylor","email":"me@example.com"},"to":[],"cc":[],"bcc":[],"subject":"Asked","op":"op-6"}','null','null');
INSERT INTO requests VALUES('req-6a74562e63bda10c1e944b2557815f5e0a19','g-4e74d3ad68a9','g-adbea303b567','g-adbea303b567/g-4e74d3ad68a9/',0,1798690362434,'pending','send','Later','null','{"quotes_mail":false,"sources":[],"paid_by":[],"command":"send","from":{"name":"Sam Taylor","email":"me@example.com"},"to":[{"email":"bob@example.org"}],"cc":[],"bcc":[],"subject":"Later","thread_id":null,"attachments":[],"size":272,"reply_to":[],"body":"","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false}','{"keyed":[{"send":{"mail":{"raw":"U3ViamVjdDogTGF0ZXINCk1lc3NhZ2UtSUQ6IDwxZDdlMTY5ZGQ1ODBlMmMwNzJiYTU4ZWI3ZDAwODY3NkBleGFtcGxlLmNvbT4NCkZyb206ICJTYW0gVGF5bG9yIiA8bWVAZXhhbXBsZS5jb20-DQpUbzogPGJvYkBleGFtcGxlLm9yZz4NCkRhdGU6IFRodSwgMzEgRGVjIDIwMjYgMDQ6MTI6NDIgKzAwMDANCk1JTUUtVmVyc2lvbjogMS4wDQpDb250ZW50LVR5cGU6IHRleHQvcGxhaW47IGNoYXJzZXQ9InV0Zi04Ig0KQ29udGVudC1UcmFuc2Zlci1FbmNvZGluZzogN2JpdA0KDQo=","thread_id":null,"from":{"name":"Sam Taylor","email":"me@example.com"},"to":[{"email":"bob@example.org"}],"cc":[],"bcc":[],"subject":"Later","in_reply_to":null,"origin":"new","mailbox":"me@example.com"},"draft":null}},{"key":"two","inputs":"5d4540a3d3c61409098f319fceefacb9798dfc2d041254df027a0b182d22256b","asker":"g-adbea303b567"}]}');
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
, made_at INTEGER NOT NULL DEFAULT 0);
CREATE TABLE label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, kind, name)
) WITHOUT ROWID;
INSERT INTO label_uses VALUES('default','STARRED','hidden','STARRED');
CREATE TABLE live_label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    grant_id TEXT NOT NULL REFERENCES grants,
    PRIMARY KEY (account, label, kind, grant_id)
) WITHOUT ROWID;
INSERT INTO live_label_uses VALUES('default','STARRED','hidden','g-adbea303b567');
CREATE TABLE hidden_sublabels (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (grant_id, label)
) WITHOUT ROWID;
CREATE TABLE labels_by_grants (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (account, label)
) WITHOUT ROWID;
CREATE TABLE former_names (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, name)
) WITHOUT ROWID;
CREATE TABLE unconfirmed_mail (
    thread TEXT NOT NULL,
    label TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (thread, label)
) WITHOUT ROWID;
CREATE TABLE spends (
    grant_id TEXT NOT NULL REFERENCES grants,
    cap TEXT NOT NULL,
    latest INTEGER NOT NULL,
    second INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (grant_id, cap, latest, second)
) WITHOUT ROWID;
INSERT INTO spends VALUES('g-adbea303b567','read',1798690363,1798690363,2);
INSERT INTO spends VALUES('g-adbea303b567','recipients',1798690363,1798690363,1);
INSERT INTO spends VALUES('g-adbea303b567','send',1798690363,1798690363,1);
CREATE TABLE settings (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    value TEXT NOT NULL
);
INSERT INTO settings VALUES(1,'{"retention":315360000,"on_request":[]}');
CREATE INDEX live_grants_by_lineage ON grants (lineage) WHERE state = 'live';
CREATE INDEX live_grants_by_end ON grants (expires_at) WHERE state = 'live';
CREATE INDEX unbound_rights ON rights (toward) WHERE bound IS NULL;
CREATE INDEX rights_by_bound ON rights (bound) WHERE bound IS NOT NULL;
CREATE INDEX requests_by_state ON requests (state, made_at);
CREATE INDEX items_by_receiver ON items (receiver);
CREATE INDEX items_by_sender ON items (sender);
CREATE INDEX items_by_task ON items (task_grant) WHERE task_grant IS NOT NULL;
CREATE INDEX live_label_uses_by_grant ON live_label_uses (grant_id);
CREATE UNIQUE INDEX live_grants_by_name ON grants (name) WHERE state = 'live' AND NOT is_run;
CREATE INDEX grants_by_name ON grants (name) WHERE NOT is_run;
COMMIT;
PRAGMA user_version = 3;
