-- The repository whose files a step brings back. It runs only from there.
ALTER TABLE undo_steps ADD COLUMN repository TEXT NOT NULL DEFAULT '';
