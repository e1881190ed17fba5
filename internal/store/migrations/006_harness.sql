-- The sessions in which coding agents hold conversations. "fingerprint" is of
-- the conversation as that session knows it; when the two differ, it is not resumed.
-- One with no conversation is yet to be erased, unless it was handed over to the user.
CREATE TABLE harness_sessions (
  harness      TEXT NOT NULL,
  session      TEXT NOT NULL,
  conversation TEXT REFERENCES conversations ON DELETE SET NULL,
  fingerprint  TEXT NOT NULL,
  handed_over  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (harness, session)
) STRICT;

CREATE INDEX harness_sessions_by_conversation ON harness_sessions (conversation);
