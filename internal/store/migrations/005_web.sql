-- The SHA-256 of each address and site that a search returned. "within" is as in grants.
CREATE TABLE found (
  within  TEXT NOT NULL,
  digest  BLOB NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (within, digest)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER conversation_found_deleted AFTER DELETE ON conversations BEGIN
  DELETE FROM found WHERE within = old.id;
END;

-- Recurring research. "spec" is what the user asked for, "state" is when it runs,
-- and "ledger" holds its claims and runs. All three are JSON.
CREATE TABLE research_topics (
  id     INTEGER PRIMARY KEY AUTOINCREMENT,
  spec   TEXT NOT NULL,
  state  TEXT NOT NULL,
  ledger TEXT NOT NULL
) STRICT;

-- Each page as the last complete run read it, which tells news from what was there before.
CREATE TABLE research_pages (
  topic INTEGER NOT NULL REFERENCES research_topics ON DELETE CASCADE,
  url   TEXT NOT NULL,
  read  INTEGER NOT NULL,
  text  TEXT NOT NULL,
  UNIQUE (topic, url)
) STRICT;

-- The last day's runs. They outlast their topics, so that deleting one refunds nothing.
CREATE TABLE research_spent (
  time   INTEGER NOT NULL,
  weight INTEGER NOT NULL
) STRICT;
