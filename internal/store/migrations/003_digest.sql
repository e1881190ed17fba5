-- Times are Unix milliseconds, and 0 means none. A "sources" column is a JSON
-- list of every source that the row's text may come from, so that it can be erased.

-- One row of JSON: what the scheduler must know after a restart.
CREATE TABLE digest_state (id INTEGER PRIMARY KEY CHECK (id = 1), state TEXT NOT NULL) STRICT;

-- The modes that the user chose.
CREATE TABLE digest_privacy (source TEXT PRIMARY KEY, mode TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- A next review. "span" is the longest that it may wait, or 0 if it is tied to a time of day.
CREATE TABLE digest_watches (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  subject    TEXT NOT NULL UNIQUE,
  due        INTEGER NOT NULL,
  span       INTEGER NOT NULL,
  on_related INTEGER NOT NULL,
  on_change  INTEGER NOT NULL,
  hidden     INTEGER NOT NULL DEFAULT 0,
  sources    TEXT NOT NULL,
  label      TEXT NOT NULL,
  reason     TEXT NOT NULL
) STRICT;

-- "item" is NULL for a source that is only counted. "seq" is new whenever the
-- item changes. "lane" and "subject" are hashes.
CREATE TABLE digest_evidence (
  seq     INTEGER PRIMARY KEY AUTOINCREMENT,
  id      TEXT NOT NULL UNIQUE,
  source  TEXT NOT NULL,
  name    TEXT NOT NULL,
  fed     INTEGER NOT NULL,
  untold  INTEGER NOT NULL,
  time    INTEGER NOT NULL,
  starts  INTEGER NOT NULL,
  tier    INTEGER NOT NULL,
  lane    TEXT NOT NULL,
  subject TEXT NOT NULL,
  seen    INTEGER NOT NULL DEFAULT 0,
  holds   INTEGER NOT NULL DEFAULT 0,
  watch   INTEGER REFERENCES digest_watches ON DELETE SET NULL,
  item    TEXT
) STRICT;
CREATE INDEX digest_evidence_unseen ON digest_evidence (tier, seq DESC, starts) WHERE seen = 0 AND item NOT NULL;
CREATE INDEX digest_evidence_by_source ON digest_evidence (source, seen, time);
CREATE INDEX digest_evidence_held ON digest_evidence (watch, subject) WHERE watch NOT NULL;

-- Evidence that waits for quiet. "latest" ends the wait if quiet never comes.
CREATE TABLE digest_lanes (
  lane   TEXT PRIMARY KEY,
  cause  TEXT NOT NULL,
  due    INTEGER NOT NULL,
  latest INTEGER NOT NULL,
  span   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- "conversation" is the lane of a digest that may be refreshed.
CREATE TABLE digests (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  created      INTEGER NOT NULL,
  updated      INTEGER NOT NULL,
  read         INTEGER NOT NULL,
  conversation TEXT NOT NULL,
  sources      TEXT NOT NULL,
  head         TEXT NOT NULL
) STRICT;

CREATE TABLE digest_entries (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  digest   INTEGER NOT NULL REFERENCES digests ON DELETE CASCADE,
  done     INTEGER NOT NULL,
  snoozed  INTEGER NOT NULL,
  feedback TEXT NOT NULL,
  content  TEXT NOT NULL
) STRICT;
CREATE INDEX digest_entries_by_digest ON digest_entries (digest);
CREATE INDEX digest_entries_snoozed ON digest_entries (snoozed) WHERE snoozed > 0;

CREATE TABLE digest_rules (id INTEGER PRIMARY KEY AUTOINCREMENT, rule TEXT NOT NULL) STRICT;

-- A turn of the assistant's that was told what a source said.
CREATE TABLE digest_disclosures (
  source       TEXT NOT NULL,
  turn         TEXT NOT NULL,
  approved_for TEXT NOT NULL DEFAULT '', -- the model that the user let read, although digest.use_model does not
  PRIMARY KEY (source, turn)
) STRICT, WITHOUT ROWID;

-- A turn whose answers were erased. If it is still running, it can save no more.
CREATE TABLE unsaid_turns (
  turn         TEXT PRIMARY KEY,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE TRIGGER message_unsaid BEFORE INSERT ON messages WHEN new.turn IN (SELECT turn FROM unsaid_turns) BEGIN
  SELECT RAISE(ABORT, 'a privacy rule changed during this answer; ask again');
END;

-- "offline" keeps an episode from every model. "action" is what the user did, in an outcome.
CREATE TABLE digest_episodes (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  kind    TEXT NOT NULL,
  time    INTEGER NOT NULL,
  offline INTEGER NOT NULL,
  digest  INTEGER NOT NULL,
  entry   INTEGER NOT NULL,
  action  TEXT NOT NULL,
  sources TEXT NOT NULL,
  subject TEXT NOT NULL,
  label   TEXT NOT NULL,
  summary TEXT NOT NULL
) STRICT;
CREATE INDEX digest_episodes_by_subject ON digest_episodes (subject);
CREATE INDEX digest_outcomes ON digest_episodes (action, time) WHERE action != '';

CREATE VIEW episode_source AS SELECT id, label || ' ' || summary AS text, '' AS place FROM digest_episodes;
CREATE TABLE episode_queue (id INTEGER PRIMARY KEY) STRICT;
CREATE VIRTUAL TABLE episode_terms USING fts5 (terms, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE episode_words USING fts5vocab (episode_terms, instance);
INSERT INTO episode_terms (episode_terms, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER episode_added AFTER INSERT ON digest_episodes BEGIN
  INSERT OR IGNORE INTO episode_queue VALUES (new.id);
END;
CREATE TRIGGER episode_deleted AFTER DELETE ON digest_episodes BEGIN
  INSERT OR IGNORE INTO episode_queue VALUES (old.id);
END;
