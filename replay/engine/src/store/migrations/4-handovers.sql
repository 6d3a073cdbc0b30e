-- How often a batch's row has gone to another machine, and, while no result has come back, where to and when.
ALTER TABLE runs ADD handovers INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD away_on TEXT;
ALTER TABLE runs ADD away_as TEXT;
ALTER TABLE runs ADD away_since INTEGER;
