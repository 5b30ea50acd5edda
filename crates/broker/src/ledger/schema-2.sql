-- A policy has a version, and each limit is one field of it. A row that is no JSON stays as it is.
UPDATE grants SET limits = json_remove(
    json_set(
        limits,
        '$.version', 1,
        '$.write', json_object('patterns', limits -> 'write', 'from_owner', limits -> 'write_from_owner')
    ),
    '$.write_from_owner'
) WHERE json_valid(limits);

-- The labels that any grant has ever shown or hidden, under each name that it had then. A kind is
-- shown, shown_subtree or hidden.
CREATE TABLE label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, kind, name)
) WITHOUT ROWID;
INSERT OR IGNORE INTO label_uses
SELECT account, entry.value ->> 'id', list.column2, entry.value ->> 'name'
FROM grants,
    (VALUES ('$.show', 'shown'), ('$.hide', 'hidden')) AS list,
    json_each(iif(json_valid(limits), limits, '{}'), list.column1) AS entry
WHERE entry.type = 'object';

-- Which live grants depend on each of them.
CREATE TABLE live_label_uses (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    grant_id TEXT NOT NULL REFERENCES grants,
    PRIMARY KEY (account, label, kind, grant_id)
) WITHOUT ROWID;
CREATE INDEX live_label_uses_by_grant ON live_label_uses (grant_id);
INSERT INTO live_label_uses
SELECT account, label, iif(hidden, 'hidden', 'shown'), grant_id FROM watched_labels;
DROP TABLE watched_labels;

-- The labels that have been found below a grant's hidden ones. They outlast the grant, as its
-- requests do.
CREATE TABLE hidden_sublabels (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (grant_id, label)
) WITHOUT ROWID;

-- The labels that grants made or renamed.
CREATE TABLE labels_by_grants (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (account, label)
) WITHOUT ROWID;

-- The names that labels had before grants renamed or deleted them.
CREATE TABLE former_names (
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, label, name)
) WITHOUT ROWID;

-- How many messages grants may have in a thread whose ids `authored` lacks, by their label: SENT or
-- DRAFT.
CREATE TABLE unconfirmed_mail (
    thread TEXT NOT NULL,
    label TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (thread, label)
) WITHOUT ROWID;
