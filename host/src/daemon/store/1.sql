CREATE TABLE tokens (
    name TEXT NOT NULL,
    -- SHA-256 of the secret, which has 256 random bits and so needs no slow hash.
    hash BLOB PRIMARY KEY,
    created_at TEXT NOT NULL,
    revoked_at TEXT
) STRICT;
CREATE UNIQUE INDEX live_tokens ON tokens (name) WHERE revoked_at IS NULL;

CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    sent_at TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    board TEXT NOT NULL,
    user TEXT NOT NULL,
    program TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    submitted_at TEXT NOT NULL,
    started_at TEXT,
    ended_at TEXT,
    error TEXT,
    -- The size of its request, its profile and its console.
    bytes INTEGER NOT NULL,
    -- These three are JSON, as the API gives them.
    result TEXT,
    warnings TEXT NOT NULL DEFAULT '[]',
    request TEXT NOT NULL
) STRICT;
CREATE INDEX queues ON runs (board, state);

CREATE TABLE uses (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    upload TEXT NOT NULL REFERENCES uploads,
    PRIMARY KEY (run, upload)
) STRICT;
CREATE INDEX users_of_uploads ON uses (upload);
