-- What the panel keeps between runs, as JSON: its conversation, its quick actions and its first run.
CREATE TABLE panel_state (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
