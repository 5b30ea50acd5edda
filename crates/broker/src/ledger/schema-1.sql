-- Times are epoch milliseconds. A lineage is the ids of a grant's ancestors and its own, each
-- followed by a slash.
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
CREATE UNIQUE INDEX live_grants_by_name ON grants (name) WHERE state = 'live';
CREATE INDEX live_grants_by_lineage ON grants (lineage) WHERE state = 'live';
CREATE INDEX live_grants_by_end ON grants (expires_at) WHERE state = 'live';

-- The labels that live grants show or hide.
CREATE TABLE watched_labels (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    hidden INTEGER NOT NULL,
    grant_id TEXT NOT NULL REFERENCES grants,
    PRIMARY KEY (account, label, hidden, grant_id)
) WITHOUT ROWID;
CREATE INDEX watched_labels_by_grant ON watched_labels (grant_id);

-- The drafts that grants made and the messages that they sent.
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
CREATE INDEX unbound_rights ON rights (toward) WHERE bound IS NULL;
CREATE INDEX rights_by_bound ON rights (bound) WHERE bound IS NOT NULL;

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
CREATE INDEX requests_by_state ON requests (state, made_at);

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
CREATE INDEX items_by_receiver ON items (receiver);
CREATE INDEX items_by_sender ON items (sender);
CREATE INDEX items_by_task ON items (task_grant) WHERE task_grant IS NOT NULL;
