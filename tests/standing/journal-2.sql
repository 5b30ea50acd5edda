-- The journal of format 2 that goes with ledger-3.sql. Never change this file.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE operations (
    op INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    account TEXT NOT NULL,
    role TEXT NOT NULL,
    grant_id TEXT,
    grant_name TEXT,
    -- The ids of the grant's ancestors and its own, each followed by a slash.
    lineage TEXT,
    command TEXT NOT NULL,
    status TEXT NOT NULL,
    count INTEGER NOT NULL,
    detail TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
, asker_name TEXT, asker_lineage TEXT);
INSERT INTO operations VALUES(1,1798690362282,'default','admin','g-adbea303b567','bot','g-adbea303b567/','list','ok',2,'{"query":"is:unread","spent":{"read":2}}',0,NULL,NULL);
INSERT INTO operations VALUES(2,1798690362332,'default','admin','g-adbea303b567','bot','g-adbea303b567/','send','ok',1,'{"to":[{"email":"ann@example.org"}],"subject":"Digest","id":"1a2ca4cd3de1921a","spent":{"send":1,"recipients":1},"trace":{"began":1798690362315277,"ended":1798690362335950}}',0,NULL,NULL);
INSERT INTO operations VALUES(3,1798690362346,'default','admin','g-adbea303b567','bot','g-adbea303b567/','forward','refused',0,'{"to":[{"email":"eve@example.net"}],"tried":["1"],"nothing_changed":true,"reason":"grant","limit":"command"}',0,NULL,NULL);
INSERT INTO operations VALUES(4,1798690362357,'default','admin','g-adbea303b567','bot','g-adbea303b567/','request','ok',0,'{"id":"req-4a0d281df1f1","peer":"draft"}',0,NULL,NULL);
INSERT INTO operations VALUES(5,1798690362397,'default','admin',NULL,NULL,NULL,'approve','ok',0,'{"id":"req-4a0d281df1f1","peer":"bot"}',0,NULL,NULL);
INSERT INTO operations VALUES(6,1798690362400,'default','modify_no_delete',NULL,NULL,NULL,'draft','ok',1,'{"subject":"Asked","draft_id":"r2539758885401126716","id":"1a2ca4cd42390bcb","spent":{"modify":1},"request":"req-4a0d281df1f1","approved_by":"owner","trace":{"began":1798690362398712,"ended":1798690362404329}}',0,'bot','g-adbea303b567/');
INSERT INTO operations VALUES(7,1798690362430,'default','admin','g-adbea303b567','bot','g-adbea303b567/','request','ok',0,'{"to":[{"email":"bob@example.org"}],"id":"req-6a74562e63bda10c1e944b2557815f5e0a19","peer":"send","run":"g-4e74d3ad68a9"}',0,NULL,NULL);
CREATE TABLE changes (
    op INTEGER NOT NULL REFERENCES operations,
    message TEXT NOT NULL,
    added TEXT NOT NULL,
    removed TEXT NOT NULL,
    labels_after TEXT NOT NULL,
    history_id INTEGER NOT NULL,
    standing TEXT NOT NULL,
    PRIMARY KEY (op, message)
) WITHOUT ROWID;
CREATE TABLE replaced_drafts (
    op INTEGER PRIMARY KEY REFERENCES operations,
    raw BLOB NOT NULL
);
CREATE TABLE keys (
    -- A digest of the account, the grant and the key.
    key TEXT PRIMARY KEY,
    inputs TEXT NOT NULL,
    time INTEGER NOT NULL,
    op INTEGER NOT NULL REFERENCES operations,
    -- Null while the outcome is unknown.
    result TEXT
) WITHOUT ROWID;
INSERT INTO keys VALUES('51dc8002199e0f0f7ea5ce18c1136b97d414d782e2249bf7fb41a19163710e1f','bd559ef082007ff343b1cc2c27c923327ab3d592896820af6b060a36709af09d',1798690362332,2,'{"id":"1a2ca4cd3de1921a","thread_id":"1a2ca4cd3de1921a","from":{"name":"Sam Taylor","email":"me@example.com"},"to":[{"email":"ann@example.org"}],"cc":[],"bcc":[],"subject":"Digest","op":"op-2"}');
CREATE TABLE messages (
    op INTEGER NOT NULL REFERENCES operations,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    how TEXT NOT NULL,
    PRIMARY KEY (op, position)
) WITHOUT ROWID;
INSERT INTO messages VALUES(1,0,'1a2c9ed94a8b03a8','read');
INSERT INTO messages VALUES(1,1,'1a2c99fc2c8389f7','read');
INSERT INTO messages VALUES(2,0,'1a2ca4cd3de1921a','written');
INSERT INTO messages VALUES(6,0,'1a2ca4cd42390bcb','written');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('operations',7);
CREATE INDEX operations_by_time ON operations (time);
CREATE INDEX operations_by_lineage ON operations (lineage) WHERE lineage IS NOT NULL;
CREATE INDEX keys_by_time ON keys (time);
CREATE INDEX operations_by_asker ON operations (asker_lineage) WHERE asker_lineage IS NOT NULL;
CREATE INDEX operations_by_asker_name ON operations (asker_name) WHERE asker_name IS NOT NULL;
CREATE INDEX operations_by_name ON operations (grant_name) WHERE grant_name IS NOT NULL;
CREATE INDEX changes_by_message ON changes (message);
CREATE INDEX messages_by_id ON messages (message) WHERE how != 'listed';
COMMIT;
PRAGMA user_version = 2;
