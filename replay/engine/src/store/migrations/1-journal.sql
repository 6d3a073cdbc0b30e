CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    workflow_id TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    status TEXT,
    reason TEXT
);
CREATE TABLE entries (
    run INTEGER NOT NULL REFERENCES runs,
    seq INTEGER NOT NULL,
    step INTEGER NOT NULL,
    tool TEXT NOT NULL,
    mark TEXT NOT NULL,
    is_write INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (run, seq)
) WITHOUT ROWID;
