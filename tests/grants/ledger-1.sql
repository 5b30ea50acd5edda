-- A ledger of format 1. Every later release must open it whole, so never change this file.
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
INSERT INTO grants VALUES('g-7f190e999129',NULL,'manager','g-7f190e999129/','default','live',1798205154094,1798291554094,'{"role":"admin","commands":["list","count","read","thread","attachment","export","changes","labels","drafts","draft-read","profile","modify","archive","mark-read","mark-unread","untrash","label-create","label-rename","draft","draft-update","send","reply","forward","draft-send","trash","spam"],"show":[],"hide":[],"write":[],"write_from_owner":false,"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false,"depth":2}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":10},"modify":{"granted":500,"spent":0,"spent_by_ended_children":0,"reserved":20},"delete":{"granted":50,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":10,"spent":0,"spent_by_ended_children":1,"reserved":4},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":1,"reserved":0}}','6ee4a469cd4e91053847f5d3fcb61dbcc91e8f0ef10be7748da4c4a1ba382d17',0);
INSERT INTO grants VALUES('g-8b7cf0efff9d',NULL,'peer','g-8b7cf0efff9d/','default','live',1798205154152,1798291554152,'{"role":"readonly","commands":["list","count","read","thread","attachment","export","changes","labels","drafts","draft-read","profile"],"show":[],"hide":[],"write":[],"write_from_owner":false,"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false,"depth":0}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":500,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":50,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":10,"spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0',0);
INSERT INTO grants VALUES('g-38338024e215','g-7f190e999129','manager/helper','g-7f190e999129/g-38338024e215/','default','live',1798205154216,1798291554094,'{"role":"modify_no_delete","commands":["list","read","modify","draft","reply"],"show":[{"id":"INBOX","name":"INBOX"}],"hide":[{"id":"STARRED","name":"STARRED"}],"write":["Support/*"],"write_from_owner":false,"recipients":["*@example.org"],"reply_only":true,"all_drafts":false,"owner_approves":false,"depth":0}','{"read":{"granted":10,"spent":1,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":20,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":4,"spent":1,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":1,"spent_by_ended_children":0,"reserved":0}}','9e407dcc0aa06ca9dfc9e07721dcb36f4feab066aee397302d08b1858adae8f4',0);
INSERT INTO grants VALUES('g-f3dea9cc48a4','g-7f190e999129','manager/gone','g-7f190e999129/g-f3dea9cc48a4/','default','revoked',1798205154252,1798291554094,'{"role":"admin","commands":["list","count","read","thread","attachment","export","changes","labels","drafts","draft-read","profile","modify","archive","mark-read","mark-unread","untrash","label-create","label-rename","draft","draft-update","send","reply","forward","draft-send","trash","spam"],"show":[],"hide":[],"write":[],"write_from_owner":false,"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false,"depth":0}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":240,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":25,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":2,"spent":1,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":1,"spent_by_ended_children":0,"reserved":0}}','0a329c4395cdfb92bdbcb403535240f998d3dc71cc19be95eb296714dc89711f',0);
INSERT INTO grants VALUES('g-6753c95ca363','g-7f190e999129','manager/task-f0f97bb025d9','g-7f190e999129/g-6753c95ca363/','default','live',1798205154716,1798291554094,'{"role":"readonly","commands":["list","count","read","thread","attachment","export","changes","labels","drafts","draft-read","profile"],"show":[],"hide":[],"write":[],"write_from_owner":false,"recipients":[],"reply_only":false,"all_drafts":false,"owner_approves":false,"depth":0}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":0,"spent":0,"spent_by_ended_children":0,"reserved":0}}',NULL,0);
INSERT INTO grants VALUES('g-198fdd293b8f',NULL,'asker','g-198fdd293b8f/','default','live',1798205154740,1798291554740,'{"role":"readonly","commands":["list","count","read","thread","attachment","export","changes","labels","drafts","draft-read","profile"],"show":[],"hide":[],"write":[],"write_from_owner":false,"recipients":[],"reply_only":false,"all_drafts":true,"owner_approves":true,"depth":0}','{"read":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0},"modify":{"granted":500,"spent":0,"spent_by_ended_children":0,"reserved":0},"delete":{"granted":50,"spent":0,"spent_by_ended_children":0,"reserved":0},"send":{"granted":10,"spent":0,"spent_by_ended_children":0,"reserved":0},"recipients":{"granted":"unlimited","spent":0,"spent_by_ended_children":0,"reserved":0}}','af46aa07307a473302d5991ffd3ac37344a9238cfe0404bfff6c92a5fcb772c1',0);
CREATE TABLE watched_labels (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    hidden INTEGER NOT NULL,
    grant_id TEXT NOT NULL REFERENCES grants,
    PRIMARY KEY (account, label, hidden, grant_id)
) WITHOUT ROWID;
INSERT INTO watched_labels VALUES('default','INBOX',0,'g-38338024e215');
INSERT INTO watched_labels VALUES('default','STARRED',1,'g-38338024e215');
CREATE TABLE authored (
    lineage TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (lineage, id)
) WITHOUT ROWID;
INSERT INTO authored VALUES('g-7f190e999129/g-38338024e215/','1a2ad6124c427d59');
INSERT INTO authored VALUES('g-7f190e999129/g-f3dea9cc48a4/','1a2ad6125049f70a');
CREATE TABLE rights (
    grant_id TEXT NOT NULL REFERENCES grants,
    kind TEXT NOT NULL,
    toward TEXT NOT NULL,
    bound TEXT REFERENCES grants,
    PRIMARY KEY (grant_id, kind, toward)
) WITHOUT ROWID;
INSERT INTO rights VALUES('g-38338024e215','may_notify','manager','g-7f190e999129');
INSERT INTO rights VALUES('g-7f190e999129','may_consult','peer','g-8b7cf0efff9d');
INSERT INTO rights VALUES('g-7f190e999129','may_delegate','peer','g-8b7cf0efff9d');
INSERT INTO rights VALUES('g-7f190e999129','may_notify','peer','g-8b7cf0efff9d');
INSERT INTO rights VALUES('g-8b7cf0efff9d','accept_tasks_from','asker','g-198fdd293b8f');
INSERT INTO rights VALUES('g-8b7cf0efff9d','accept_tasks_from','manager','g-7f190e999129');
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
INSERT INTO requests VALUES('req-043909ccbbc4','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155119,'pending','archive','stale','null','{"command":"archive","count":1,"add_labels":[],"remove_labels":["INBOX"],"sample":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","date":"2026-12-25T11:41:54Z","from":{"name":"Lena Park","email":"lena@example.org"},"to":[{"email":"me@example.com"}],"cc":[],"subject":"Lunch tomorrow? 🍜","snippet":"There''s a new noodle place by the station. Half past twelve?","labels":["CATEGORY_PERSONAL","INBOX","UNREAD"]}],"exceptions":[],"quotes_mail":false}','{"write":{"modify":{"relabel":{"selection":{"targets":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","held":["INBOX"]}],"missing":[],"cursor":1110},"add":[],"remove":[{"id":"INBOX","name":"INBOX"}],"displaced":[]}}}}');
INSERT INTO requests VALUES('req-af16761ee424','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155143,'pending','label-create','sound','null','{"command":"label-create","name":"Fresh","quotes_mail":false}','{"write":{"modify":{"create_label":{"name":"Fresh"}}}}');
INSERT INTO requests VALUES('req-fd03cfea0c91','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155172,'pending','label-rename','stale','null','{"command":"label-rename","label":{"id":"Label_13","name":"Old7"},"name":"Older","quotes_mail":false}','{"write":{"modify":{"rename_label":{"label":{"id":"Label_13","name":"Old7"},"name":"Older"}}}}');
INSERT INTO requests VALUES('req-330173c1e39d','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155198,'pending','draft','sound','null','{"command":"draft","from":{"email":"me@example.com"},"to":[],"cc":[],"bcc":[],"subject":"Later","thread_id":null,"attachments":[],"size":236,"reply_to":[],"body":"","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false,"quotes_mail":false}','{"write":{"modify":{"create_draft":{"mail":{"raw":"U3ViamVjdDogTGF0ZXINCk1lc3NhZ2UtSUQ6IDxkNzgyYTE0N2UwOTZjMzY2NjE4ZjZlNzQ3MDk3MWY5YkBleGFtcGxlLmNvbT4NCkZyb206IDxtZUBleGFtcGxlLmNvbT4NCkRhdGU6IEZyaSwgMjUgRGVjIDIwMjYgMTM6MjU6NTUgKzAwMDANCk1JTUUtVmVyc2lvbjogMS4wDQpDb250ZW50LVR5cGU6IHRleHQvcGxhaW47IGNoYXJzZXQ9InV0Zi04Ig0KQ29udGVudC1UcmFuc2Zlci1FbmNvZGluZzogN2JpdA0KDQo=","thread_id":null,"from":{"email":"me@example.com"},"to":[],"cc":[],"bcc":[],"subject":"Later","in_reply_to":null,"origin":"new"}}}}}');
INSERT INTO requests VALUES('req-c4d57281f221','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155229,'pending','draft-update','stale','null','{"command":"draft-update","from":{"email":"me@example.com"},"to":[{"email":"a@example.org"}],"cc":[],"bcc":[],"subject":"New","thread_id":"1a2ad6125f4170bb","attachments":[],"size":255,"draft_id":"r6330513788895320376","reply_to":[],"body":"","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false,"quotes_mail":true}','{"write":{"modify":{"update_draft":{"draft":{"id":"r6330513788895320376","message_id":"1a2ad6125f4170bb"},"replaced":"UmVjZWl2ZWQ6IGZyb20gMTAwMDAwMDAwMDAxIG5hbWVkIHVua25vd24gYnkgZ21haWxhcGkuZ29vZ2xlLmNvbSB3aXRoIEhUVFBSRVNUOyBGcmksIDI1IERlYyAyMDI2IDEzOjI1OjU0ICswMDAwDQpTdWJqZWN0OiBPbGQNCkZyb206IDxtZUBleGFtcGxlLmNvbT4NClRvOiA8YUBleGFtcGxlLm9yZz4NCk1JTUUtVmVyc2lvbjogMS4wDQpDb250ZW50LVR5cGU6IHRleHQvcGxhaW47IGNoYXJzZXQ9InV0Zi04Ig0KQ29udGVudC1UcmFuc2Zlci1FbmNvZGluZzogN2JpdA0KRGF0ZTogRnJpLCAyNSBEZWMgMjAyNiAxMzoyNTo1NCArMDAwMA0KTWVzc2FnZS1JZDogPENBK2c4QVZmREE3QkJma0lneFJ0R2ZBaTNNY3h2OG9nSFh5eHRlbkswdmh5NmNicTc5OUBtYWlsLmdtYWlsLmNvbT4NCg0K","mail":{"raw":"U3ViamVjdDogTmV3DQpNZXNzYWdlLUlEOiA8NGU5MTk1NWE1NjdmMjI0YWRjMjQ3Mzc0ODUzYjFhMDRAZXhhbXBsZS5jb20-DQpGcm9tOiA8bWVAZXhhbXBsZS5jb20-DQpUbzogPGFAZXhhbXBsZS5vcmc-DQpEYXRlOiBGcmksIDI1IERlYyAyMDI2IDEzOjI1OjU1ICswMDAwDQpNSU1FLVZlcnNpb246IDEuMA0KQ29udGVudC1UeXBlOiB0ZXh0L3BsYWluOyBjaGFyc2V0PSJ1dGYtOCINCkNvbnRlbnQtVHJhbnNmZXItRW5jb2Rpbmc6IDdiaXQNCg0K","thread_id":"1a2ad6125f4170bb","from":{"email":"me@example.com"},"to":[{"email":"a@example.org"}],"cc":[],"bcc":[],"subject":"New","in_reply_to":null,"origin":"draft"}}}}}');
INSERT INTO requests VALUES('req-d8ab524c65a6','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155253,'pending','send','sound','null','{"command":"send","from":{"email":"me@example.com"},"to":[{"email":"outsider@example.net"}],"cc":[],"bcc":[],"subject":"Hello","thread_id":null,"attachments":[],"size":264,"reply_to":[],"body":"","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false,"quotes_mail":false}','{"write":{"send":{"mail":{"raw":"U3ViamVjdDogSGVsbG8NCk1lc3NhZ2UtSUQ6IDw3YTFlZWVkZmMzZTFlNDIwYjYwZjQyZjZhZGFjYTE3OUBleGFtcGxlLmNvbT4NCkZyb206IDxtZUBleGFtcGxlLmNvbT4NClRvOiA8b3V0c2lkZXJAZXhhbXBsZS5uZXQ-DQpEYXRlOiBGcmksIDI1IERlYyAyMDI2IDEzOjI1OjU1ICswMDAwDQpNSU1FLVZlcnNpb246IDEuMA0KQ29udGVudC1UeXBlOiB0ZXh0L3BsYWluOyBjaGFyc2V0PSJ1dGYtOCINCkNvbnRlbnQtVHJhbnNmZXItRW5jb2Rpbmc6IDdiaXQNCg0K","thread_id":null,"from":{"email":"me@example.com"},"to":[{"email":"outsider@example.net"}],"cc":[],"bcc":[],"subject":"Hello","in_reply_to":null,"origin":"new"},"draft":null}}}');
INSERT INTO requests VALUES('req-0f6a58c30ef2','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155278,'pending','draft-send','stale','null','{"command":"draft-send","from":{"email":"me@example.com"},"to":[{"email":"a@example.org"}],"cc":[],"bcc":[],"subject":"Old","thread_id":"1a2ad6125f4170bb","attachments":[],"size":390,"draft_id":"r6330513788895320376","reply_to":[],"body":"","html_body":null,"html_source":null,"hidden_chars":0,"truncated":false,"quotes_mail":true}','{"write":{"send":{"mail":{"raw":"UmVjZWl2ZWQ6IGZyb20gMTAwMDAwMDAwMDAxIG5hbWVkIHVua25vd24gYnkgZ21haWxhcGkuZ29vZ2xlLmNvbSB3aXRoIEhUVFBSRVNUOyBGcmksIDI1IERlYyAyMDI2IDEzOjI1OjU0ICswMDAwDQpTdWJqZWN0OiBPbGQNCkZyb206IDxtZUBleGFtcGxlLmNvbT4NClRvOiA8YUBleGFtcGxlLm9yZz4NCk1JTUUtVmVyc2lvbjogMS4wDQpDb250ZW50LVR5cGU6IHRleHQvcGxhaW47IGNoYXJzZXQ9InV0Zi04Ig0KQ29udGVudC1UcmFuc2Zlci1FbmNvZGluZzogN2JpdA0KRGF0ZTogRnJpLCAyNSBEZWMgMjAyNiAxMzoyNTo1NCArMDAwMA0KTWVzc2FnZS1JZDogPENBK2c4QVZmREE3QkJma0lneFJ0R2ZBaTNNY3h2OG9nSFh5eHRlbkswdmh5NmNicTc5OUBtYWlsLmdtYWlsLmNvbT4NCg0K","thread_id":"1a2ad6125f4170bb","from":{"email":"me@example.com"},"to":[{"email":"a@example.org"}],"cc":[],"bcc":[],"subject":"Old","in_reply_to":null,"origin":"draft"},"draft":{"id":"r6330513788895320376","message_id":"1a2ad6125f4170bb"}}}}');
INSERT INTO requests VALUES('req-64bc8ed73568','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155315,'pending','trash','stale','null','{"command":"trash","count":1,"add_labels":["TRASH"],"remove_labels":["INBOX"],"sample":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","date":"2026-12-25T11:41:54Z","from":{"name":"Lena Park","email":"lena@example.org"},"to":[{"email":"me@example.com"}],"cc":[],"subject":"Lunch tomorrow? 🍜","snippet":"There''s a new noodle place by the station. Half past twelve?","labels":["CATEGORY_PERSONAL","INBOX","UNREAD"]}],"exceptions":[],"quotes_mail":false}','{"write":{"delete":{"bin":{"selection":{"targets":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","held":["INBOX"]}],"missing":[],"cursor":1110},"add":[{"id":"TRASH","name":"TRASH"}],"remove":[],"displaced":[{"id":"INBOX","name":"INBOX"}]}}}}');
INSERT INTO requests VALUES('req-a95c5d7847b2','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155355,'pending','delete','stale','null','{"command":"delete","count":1,"add_labels":[],"remove_labels":[],"sample":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","date":"2026-12-25T11:41:54Z","from":{"name":"Lena Park","email":"lena@example.org"},"to":[{"email":"me@example.com"}],"cc":[],"subject":"Lunch tomorrow? 🍜","snippet":"There''s a new noodle place by the station. Half past twelve?","labels":["CATEGORY_PERSONAL","INBOX","UNREAD"]}],"exceptions":[],"quotes_mail":false}','{"write":{"delete":{"messages":{"targets":[{"id":"1a2ad01ebfeb03a8","thread_id":"1a2ad01ebfeb03a8","held":[]}],"missing":[],"cursor":1110}}}}');
INSERT INTO requests VALUES('req-69710d4e3cbf','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155388,'pending','label-delete','stale','null','{"command":"label-delete","label":{"id":"Label_13","name":"Old7"},"quotes_mail":false}','{"write":{"delete":{"label":{"id":"Label_13","name":"Old7"}}}}');
INSERT INTO requests VALUES('req-421bce21df13','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155446,'pending','draft-delete','stale','null','{"command":"draft-delete","draft_id":"r6330513788895320376","subject":"Old","quotes_mail":false}','{"write":{"delete":{"draft":{"draft":{"id":"r6330513788895320376","message_id":"1a2ad6125f4170bb"},"subject":"Old"}}}}');
INSERT INTO requests VALUES('req-770937636c94','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155484,'pending','list','sound','null','{"command":"list","arguments":["is:unread","--max","2"]}','{"read":{"list":{"search":{"query":"is:unread","filters":{"label":[],"after":null,"before":null,"include_spam_trash":false}},"max":2,"all":false,"page":null,"threads":false,"ids_only":false}}}');
INSERT INTO requests VALUES('req-25065688915a','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155513,'pending','agent-notify','sound','null','{"command":"agent-notify","agent":"peer","text":"Hello"}','{"talk":{"agent-notify":{"name":"peer","text":"Hello"}}}');
INSERT INTO requests VALUES('req-3e9ca15c3561','g-198fdd293b8f','g-198fdd293b8f','g-198fdd293b8f/',1,1798205155556,'pending','agent-delegate','sound','null','{"command":"agent-delegate","agent":"peer","text":"Count","role":"readonly","limits":{}}','{"talk":{"agent-delegate":{"letter":{"name":"peer","text":"Count"},"role":"readonly","limits":{"commands":[],"show_label":[],"hide_label":[],"write_label":[],"recipient":[],"reply_only":false,"cap":[],"expires":[],"depth":[],"all_drafts":false,"approver":null,"may_notify":[],"may_consult":[],"may_delegate":[],"accept_tasks_from":[]}}}}');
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
INSERT INTO items VALUES('msg-44d13d1835f7','consult','g-7f190e999129','g-8b7cf0efff9d','answered',0,NULL,NULL,'');
INSERT INTO items VALUES('msg-5ce36d8aaa71','answer','g-8b7cf0efff9d','g-7f190e999129','answered',0,'msg-44d13d1835f7',NULL,'Earlier answer');
INSERT INTO items VALUES('msg-f0dd8bb2d3ab','notify','g-7f190e999129','g-8b7cf0efff9d','told',0,NULL,NULL,'A notice');
INSERT INTO items VALUES('msg-217be90d396a','consult','g-7f190e999129','g-8b7cf0efff9d','open',0,NULL,NULL,'A question');
INSERT INTO items VALUES('task-f0f97bb025d9','task','g-7f190e999129','g-8b7cf0efff9d','open',0,NULL,'g-6753c95ca363','A task');
CREATE UNIQUE INDEX live_grants_by_name ON grants (name) WHERE state = 'live';
CREATE INDEX live_grants_by_lineage ON grants (lineage) WHERE state = 'live';
CREATE INDEX live_grants_by_end ON grants (expires_at) WHERE state = 'live';
CREATE INDEX watched_labels_by_grant ON watched_labels (grant_id);
CREATE INDEX unbound_rights ON rights (toward) WHERE bound IS NULL;
CREATE INDEX rights_by_bound ON rights (bound) WHERE bound IS NOT NULL;
CREATE INDEX requests_by_state ON requests (state, made_at);
CREATE INDEX items_by_receiver ON items (receiver);
CREATE INDEX items_by_sender ON items (sender);
CREATE INDEX items_by_task ON items (task_grant) WHERE task_grant IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
