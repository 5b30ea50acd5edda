-- After journal-2.sql, this makes a journal of format 3. Every later release must open it whole, so
-- never change this file.
CREATE INDEX operations_by_command ON operations (command);
CREATE INDEX operations_by_name_and_command ON operations (grant_name, command) WHERE grant_name IS NOT NULL;
CREATE INDEX operations_by_asker_and_command ON operations (asker_name, command) WHERE asker_name IS NOT NULL;
CREATE INDEX refused ON operations (status) WHERE status = 'refused';
CREATE INDEX refused_by_name ON operations (grant_name) WHERE status = 'refused';
CREATE INDEX refused_by_asker ON operations (asker_name) WHERE status = 'refused';
PRAGMA user_version = 3;
