-- Workflows by the SHA-256 of their text. Revisions, approvals and runs all point here.
CREATE TABLE contents (digest TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE workflows (id TEXT PRIMARY KEY, lower_name TEXT NOT NULL UNIQUE);
CREATE TABLE revisions (
    workflow TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
    number INTEGER NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (workflow, number)
) WITHOUT ROWID;

-- A place is a file's path, or the id of a workflow in the library.
CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL UNIQUE REFERENCES contents,
    place TEXT NOT NULL,
    at INTEGER NOT NULL
);

ALTER TABLE runs ADD content TEXT REFERENCES contents;
ALTER TABLE runs ADD profile TEXT;
-- HMACs of the values and of the start page.
ALTER TABLE runs ADD values_mac BLOB;
ALTER TABLE runs ADD start_mac BLOB;
-- The number of a batch's row in its file.
ALTER TABLE runs ADD line INTEGER;
-- The lock file of the process that is at it, until the run ends.
ALTER TABLE runs ADD owner TEXT;
-- 0 once it is known that the run needs no person.
ALTER TABLE runs ADD is_open INTEGER NOT NULL DEFAULT 1;
UPDATE runs SET is_open = 0 WHERE status = 'completed';
CREATE INDEX open_runs ON runs (id) WHERE is_open;

-- A task is what the batches of one workflow, in all its revisions, have sent.
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, key_check BLOB NOT NULL);
CREATE TABLE task_workflows (
    task INTEGER NOT NULL REFERENCES tasks,
    content TEXT NOT NULL,
    place TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (task, content, place)
);
-- The sets of columns that the task's rows were told apart by, as JSON arrays.
CREATE TABLE task_keys (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    columns TEXT NOT NULL,
    UNIQUE (task, columns)
);
CREATE TABLE rows (id INTEGER PRIMARY KEY, run INTEGER REFERENCES runs);
CREATE TABLE row_identities (
    key INTEGER NOT NULL REFERENCES task_keys,
    -- An HMAC of the server that the row is for.
    site BLOB NOT NULL,
    row INTEGER NOT NULL REFERENCES rows,
    identity BLOB NOT NULL,
    PRIMARY KEY (key, site, row, identity)
) WITHOUT ROWID;
