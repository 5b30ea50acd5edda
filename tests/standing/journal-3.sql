-- After journal-2.sql, this makes a journal of format 3. Every later release must open it whole, so
-- never change this file.
CREATE INDEX operations_by_command ON operations (command);
CREATE INDEX operations_refused ON operations (status) WHERE status = 'refused';
PRAGMA user_version = 3;
