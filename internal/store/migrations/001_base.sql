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

-- "project" is empty outside the project scope. "fingerprint" is equal for
-- texts that differ only in case or a final full stop.
CREATE TABLE facts (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  scope       TEXT NOT NULL,
  project     TEXT NOT NULL,
  fingerprint BLOB NOT NULL,
  caller      TEXT NOT NULL,
  turn        TEXT NOT NULL,
  created     INTEGER NOT NULL,
  text        TEXT NOT NULL,
  UNIQUE (scope, project, fingerprint)
) STRICT;
CREATE INDEX facts_by_place ON facts (scope, project);

-- "recency" orders conversations by last use, whatever the clock does.
CREATE TABLE conversations (
  id      TEXT PRIMARY KEY,
  title   TEXT NOT NULL,
  state   TEXT NOT NULL,
  created INTEGER NOT NULL,
  used    INTEGER NOT NULL,
  recency INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX conversations_by_recency ON conversations (recency);
CREATE TRIGGER conversation_deleted AFTER DELETE ON conversations BEGIN
  DELETE FROM grants WHERE within = old.id;
END;

-- "summary" and "problem" describe a tool's step. A message whose role is
-- summary stands for those of its conversation up to the id "up_to".
CREATE TABLE messages (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  role         TEXT NOT NULL,
  turn         TEXT NOT NULL,
  partial      INTEGER NOT NULL,
  up_to        INTEGER NOT NULL,
  created      INTEGER NOT NULL,
  summary      TEXT NOT NULL,
  problem      TEXT NOT NULL,
  text         TEXT NOT NULL,
  data         BLOB
) STRICT;
CREATE INDEX messages_by_conversation ON messages (conversation);
CREATE INDEX summaries ON messages (conversation) WHERE role = 'summary';
CREATE TRIGGER conversation_used AFTER INSERT ON messages BEGIN
  UPDATE conversations SET used = new.created, recency = (SELECT max(recency) + 1 FROM conversations)
  WHERE id = new.conversation;
END;

-- The full-text indexes: store.Index explains the parts of each.

CREATE VIEW fact_source AS SELECT id, text, scope || ':' || project AS place FROM facts;
CREATE TABLE fact_queue (id INTEGER PRIMARY KEY) STRICT;
CREATE VIRTUAL TABLE fact_terms USING fts5 (terms, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE fact_words USING fts5vocab (fact_terms, instance);
INSERT INTO fact_terms (fact_terms, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
  INSERT OR IGNORE INTO fact_queue VALUES (new.id);
END;
CREATE TRIGGER fact_deleted AFTER DELETE ON facts BEGIN
  INSERT OR IGNORE INTO fact_queue VALUES (old.id);
END;

CREATE VIEW message_source AS SELECT id, text, '' AS place FROM messages WHERE role IN ('user', 'assistant');
CREATE TABLE message_queue (id INTEGER PRIMARY KEY) STRICT;
CREATE VIRTUAL TABLE message_terms USING fts5 (terms, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE message_words USING fts5vocab (message_terms, instance);
INSERT INTO message_terms (message_terms, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER message_added AFTER INSERT ON messages WHEN new.role IN ('user', 'assistant') BEGIN
  INSERT OR IGNORE INTO message_queue VALUES (new.id);
END;
CREATE TRIGGER message_changed AFTER UPDATE OF text ON messages WHEN new.role IN ('user', 'assistant') BEGIN
  INSERT OR IGNORE INTO message_queue VALUES (new.id);
END;
-- A foreign key's cascade would turn OR IGNORE into ABORT.
CREATE TRIGGER message_deleted AFTER DELETE ON messages WHEN old.role IN ('user', 'assistant') BEGIN
  INSERT INTO message_queue VALUES (old.id) ON CONFLICT DO NOTHING;
END;
