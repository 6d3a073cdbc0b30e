-- A workflow as a completed run repaired it, for `wbc heal`.
CREATE TABLE fixes (
    id INTEGER PRIMARY KEY,
    place TEXT NOT NULL,
    base TEXT NOT NULL REFERENCES contents,
    fixed TEXT NOT NULL REFERENCES contents,
    run INTEGER NOT NULL REFERENCES runs,
    -- Once it is accepted: the text that it replaced, byte for byte.
    replaced BLOB
);
CREATE INDEX fixes_by_place ON fixes (place);
