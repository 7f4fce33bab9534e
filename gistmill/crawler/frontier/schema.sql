-- A commit survives a kill immediately. Only a checkpoint waits for the disk.
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;

CREATE TABLE IF NOT EXISTS run (id TEXT, scope TEXT);
CREATE TABLE IF NOT EXISTS seed_scopes (seed TEXT PRIMARY KEY, scope BLOB);
CREATE TABLE IF NOT EXISTS items (
    key TEXT UNIQUE,
    seed TEXT,
    origin TEXT,
    tier INTEGER,
    item BLOB,
    state TEXT DEFAULT 'queued',  -- then 'claimed', then 'complete'
    is_counted INTEGER DEFAULT 0  -- whether it has consumed the page quota
);
CREATE INDEX IF NOT EXISTS queued_items ON items (seed, origin, tier) WHERE state = 'queued';

-- The process that claimed these items is no longer running.
UPDATE items SET state = 'queued' WHERE state = 'claimed';
