-- A token from before there were roles could do everything.
ALTER TABLE tokens ADD COLUMN role TEXT NOT NULL DEFAULT 'admin';

ALTER TABLE runs ADD COLUMN name TEXT;
-- Its options as flags, and those of them that choose clocks. The daemon fills both in for older runs as it starts.
ALTER TABLE runs ADD COLUMN asked TEXT;
ALTER TABLE runs ADD COLUMN clocks TEXT;
CREATE INDEX trends ON runs (program, board);
