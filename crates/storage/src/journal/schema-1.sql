-- Times are epoch milliseconds.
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
    -- A digest of the account, the grant and the key.
    key TEXT PRIMARY KEY,
    inputs TEXT NOT NULL,
    time INTEGER NOT NULL,
    op INTEGER NOT NULL REFERENCES operations,
    -- Null while the outcome is unknown.
    result TEXT
) WITHOUT ROWID;
CREATE INDEX keys_by_time ON keys (time);
