CREATE TABLE entries (
    url TEXT NOT NULL,
    part INTEGER NOT NULL,
    lang TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT,
    digest TEXT NOT NULL,
    preference TEXT NOT NULL,
    is_private INTEGER NOT NULL,
    entry BLOB NOT NULL,  -- see index/serialization.py
    UNIQUE (url, part)
);

CREATE TABLE records (url TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE staged_updates (url TEXT PRIMARY KEY, staged_update BLOB NOT NULL);
CREATE TABLE anchor_texts (url TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE metadata (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- The section vectors of `[search] model`, by the digest of an entry's title and text.
CREATE TABLE vectors (digest TEXT PRIMARY KEY, section_hashes BLOB NOT NULL, vectors BLOB NOT NULL);

-- The URLs that `gistmill remove` deleted, and the last run whose updates to them are ignored.
CREATE TABLE deletions (url TEXT PRIMARY KEY, run_number INTEGER NOT NULL);

CREATE TABLE change_log (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A restored backup reuses sequence numbers, but not tokens.
    token INTEGER NOT NULL DEFAULT (random()),
    url TEXT NOT NULL,
    time REAL NOT NULL,
    -- NULL if only the search index is affected.
    previous_visibility TEXT
);
CREATE INDEX changes_by_url ON change_log (url);
INSERT INTO change_log (url, time) VALUES ('', 0);
