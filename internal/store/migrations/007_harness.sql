-- The session in which a coding agent holds a conversation. "fingerprint" is of
-- the conversation as that session knows it; when the two differ, it is not resumed.
CREATE TABLE harness_sessions (
  conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
  harness      TEXT NOT NULL,
  session      TEXT NOT NULL,
  fingerprint  TEXT NOT NULL
) STRICT;
