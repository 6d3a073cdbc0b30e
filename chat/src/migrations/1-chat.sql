-- Each value is JSON. Keys that begin with "wbc." are our own, and are neither exported nor replaced by an import.
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- An owner is the name under which a process is known to be alive.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    json TEXT NOT NULL,
    first_message TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    owner TEXT NOT NULL
);

CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX traces_by_conversation ON traces (conversation);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    json TEXT NOT NULL,
    state TEXT NOT NULL,
    due INTEGER NOT NULL,
    owner TEXT NOT NULL,
    -- The run that is under way, or was cut off, has got as far as a write.
    has_written INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX open_jobs ON jobs (due) WHERE state IN ('pending', 'running');
