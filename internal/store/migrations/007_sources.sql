-- What the user chose for a digest source, and how far it has read, as JSON. It holds no secret.
CREATE TABLE digest_sources (name TEXT PRIMARY KEY, setup TEXT NOT NULL) STRICT, WITHOUT ROWID;
