ALTER TABLE grants ADD COLUMN rates TEXT NOT NULL DEFAULT '[]';
-- Whether a policy file made it.
ALTER TABLE grants ADD COLUMN standing INTEGER NOT NULL DEFAULT 0;
-- Whether it is a `run --as` of its parent, and whether limits were named for that.
ALTER TABLE grants ADD COLUMN is_run INTEGER NOT NULL DEFAULT 0;
ALTER TABLE grants ADD COLUMN is_narrowed INTEGER NOT NULL DEFAULT 0;
-- What a standing grant or run was asked for with, for the next update.
ALTER TABLE grants ADD COLUMN asked TEXT NOT NULL DEFAULT 'null';
ALTER TABLE grants ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE grants ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE grants ADD COLUMN rotations INTEGER NOT NULL DEFAULT 0;

DROP INDEX live_grants_by_name;
CREATE UNIQUE INDEX live_grants_by_name ON grants (name) WHERE state = 'live' AND NOT is_run;
CREATE INDEX grants_by_name ON grants (name) WHERE NOT is_run;

-- What a grant and its descendants have spent, for its rates. Times here are epoch seconds:
-- `second` is what the clock said, and `latest` the most that it had ever said by then.
CREATE TABLE spends (
    grant_id TEXT NOT NULL REFERENCES grants,
    cap TEXT NOT NULL,
    latest INTEGER NOT NULL,
    second INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (grant_id, cap, latest, second)
) WITHOUT ROWID;

ALTER TABLE items ADD COLUMN made_at INTEGER NOT NULL DEFAULT 0;
UPDATE items SET made_at = unixepoch() * 1000;

-- The keys of the policy file that are no grant, as JSON.
CREATE TABLE settings (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    value TEXT NOT NULL
);
