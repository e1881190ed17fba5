-- Times are Unix milliseconds.

-- A standing approval. "within" is a conversation's or turn's id, or empty for always.
CREATE TABLE grants (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  caller  TEXT NOT NULL,
  scope   TEXT NOT NULL,
  within  TEXT NOT NULL,
  words   TEXT NOT NULL,
  created INTEGER NOT NULL,
  UNIQUE (caller, scope, within)
) STRICT;

-- How to take back one action. A step leaves when it is undone. "by_name" marks
-- one that runs only when its turn is named: the way back from an undo, or one that failed.
CREATE TABLE undo_steps (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  turn    TEXT NOT NULL,
  caller  TEXT NOT NULL,
  summary TEXT NOT NULL,
  kind    TEXT NOT NULL,
  by_name INTEGER NOT NULL,
  created INTEGER NOT NULL,
  data    BLOB NOT NULL
) STRICT;
CREATE INDEX undo_steps_by_turn ON undo_steps (turn);
