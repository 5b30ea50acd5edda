-- How far `watch` has come, for one grant and label, as JSON.
CREATE TABLE watches (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (grant_id, label)
) WITHOUT ROWID;

-- Each message that a watch has found, in the order of their turns. Rows stay, so that none runs twice.
CREATE TABLE watched (
    grant_id TEXT NOT NULL REFERENCES grants,
    label TEXT NOT NULL,
    message TEXT NOT NULL,
    thread TEXT NOT NULL,
    -- earlier (than the watch), waiting, running, done, skipped or given_up.
    state TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    -- In epoch seconds: for waiting, when it is due; else when it came into its state, or its run ended.
    time INTEGER NOT NULL,
    -- Of its last turn: whether the run got its handle, how many of its calls have or may have
    -- sent, drafted or asked, and whether it met a cap, a pause or the quota.
    has_begun INTEGER NOT NULL DEFAULT 0,
    acts INTEGER NOT NULL DEFAULT 0,
    was_held_up INTEGER NOT NULL DEFAULT 0,
    UNIQUE (grant_id, label, message)
);
CREATE INDEX watched_open ON watched (grant_id, label, thread) WHERE state IN ('waiting', 'running');
CREATE INDEX watched_running ON watched (message) WHERE state = 'running';
CREATE INDEX watched_given_up ON watched (time) WHERE state = 'given_up';
