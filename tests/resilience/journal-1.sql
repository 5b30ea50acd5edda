-- A journal of format 1. Never edit it. The test puts its mailbox's ids in place of each @NAME@.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE operations (
    op INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    account TEXT NOT NULL,
    role TEXT NOT NULL,
    grant_id TEXT,
    grant_name TEXT,
    lineage TEXT,
    command TEXT NOT NULL,
    status TEXT NOT NULL,
    count INTEGER NOT NULL,
    detail TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX operations_by_time ON operations (time);
CREATE INDEX operations_by_lineage ON operations (lineage) WHERE lineage IS NOT NULL;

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
    key TEXT PRIMARY KEY,
    inputs TEXT NOT NULL,
    time INTEGER NOT NULL,
    op INTEGER NOT NULL REFERENCES operations,
    result TEXT
) WITHOUT ROWID;
CREATE INDEX keys_by_time ON keys (time);

INSERT INTO operations VALUES
(1, 1798203172001, 'default', 'modify_no_delete', 'g2', 'lead/triage', 'g1/g2/', 'archive', 'ok', 1, '{"remove_labels":["INBOX"]}', 0),
(2, 1798203172002, 'default', 'admin', NULL, NULL, NULL, 'trash', 'started', 1, '{"add_labels":["TRASH"],"remove_labels":["INBOX"]}', 0),
(3, 1798203172003, 'default', 'admin', NULL, NULL, NULL, 'label-rename', 'ok', 0, '{"label":{"id":"@LABEL@","name":"Original"},"new_name":"Renamed","id":"@LABEL@"}', 0),
(4, 1798203172004, 'default', 'admin', NULL, NULL, NULL, 'draft-update', 'ok', 1, '{"to":[{"email":"lena@example.org"}],"subject":"","draft_id":"@DRAFT@","replaced_id":"1a2ad42e74927d01","id":"@DRAFT_MESSAGE@"}', 0),
(5, 1798203172005, 'default', 'admin', NULL, NULL, NULL, 'send', 'ok', 1, '{"to":[{"email":"lena@example.org"}],"subject":"Hi","id":"1a2ad42e74927d59"}', 0),
(6, 1798203172006, 'default', 'admin', NULL, NULL, NULL, 'send', 'outcome_unknown', 0, '{"to":[{"email":"lena@example.org"}],"subject":"Hi","reason":"outcome_unknown"}', 0);

INSERT INTO changes VALUES
(1, '@ARCHIVED@', '[]', '["INBOX"]', '["UNREAD"]', 501, 'done'),
(2, '@TRASHED@', '["TRASH"]', '["INBOX"]', 'null', 502, 'planned');

INSERT INTO replaced_drafts VALUES
(4, CAST('To: lena@example.org' || char(13, 10, 13, 10) || 'Original' AS BLOB));

-- The keys "settled" and "lost", dated so that they never expire.
INSERT INTO keys VALUES
('48c9d1775d2dc9ca1901825c0ed2e9c53f5cb94416e98bbfd3aeeff0580eacda', 'c296ff7b78497d9bc5ea1fa069d3e315cf667c4266ac2e3c682dd104cd40f102', 99999999999999, 5,
 '{"id":"1a2ad42e74927d59","thread_id":"1a2ad42e74927d59","from":{"email":"me@example.com"},"to":[{"email":"lena@example.org"}],"cc":[],"bcc":[],"subject":"Hi","op":"op-5"}'),
('7e7caf69b6251196a4af87acebc7d0437f89560fa1eb9b8f1ca8ce9d8b74710d', 'c296ff7b78497d9bc5ea1fa069d3e315cf667c4266ac2e3c682dd104cd40f102', 99999999999999, 6, NULL);
