-- For a page of the newest entries of one kind.
CREATE INDEX operations_by_command ON operations (command);
CREATE INDEX operations_refused ON operations (status) WHERE status = 'refused';
