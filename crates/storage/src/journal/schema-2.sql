-- For what was done on approval: the grant that had asked for it.
ALTER TABLE operations ADD COLUMN asker_name TEXT;
ALTER TABLE operations ADD COLUMN asker_lineage TEXT;
CREATE INDEX operations_by_asker ON operations (asker_lineage) WHERE asker_lineage IS NOT NULL;
CREATE INDEX operations_by_asker_name ON operations (asker_name) WHERE asker_name IS NOT NULL;
CREATE INDEX operations_by_name ON operations (grant_name) WHERE grant_name IS NOT NULL;

CREATE INDEX changes_by_message ON changes (message);

-- The messages of an operation that changed no labels, in order. `how` is `read` if content of it was
-- returned, `listed` if only its id was, and `written` if it was made, replaced, answered or forwarded.
CREATE TABLE messages (
    op INTEGER NOT NULL REFERENCES operations,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    how TEXT NOT NULL,
    PRIMARY KEY (op, position)
) WITHOUT ROWID;
CREATE INDEX messages_by_id ON messages (message) WHERE how != 'listed';
INSERT INTO messages
SELECT op, 0, detail ->> 'id', 'written' FROM operations
WHERE iif(json_valid(detail), detail ->> 'subject' IS NOT NULL AND detail ->> 'id' IS NOT NULL, 0);
