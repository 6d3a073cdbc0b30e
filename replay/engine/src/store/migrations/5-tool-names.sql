-- What a client calls the approval by, and the digest of its workflow before any origin was replaced.
ALTER TABLE approvals ADD tool TEXT;
ALTER TABLE approvals ADD source TEXT;
UPDATE approvals SET tool = 'workflow_' || id, source = content;
CREATE UNIQUE INDEX approvals_by_tool ON approvals (tool);
CREATE INDEX approvals_by_place ON approvals (place);

-- Without these, deleting one text reads every run.
CREATE INDEX runs_by_content ON runs (content);
CREATE INDEX revisions_by_content ON revisions (content);
