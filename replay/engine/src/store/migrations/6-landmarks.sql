-- HMACs, 32 bytes each, one after another. Of each value by itself, until the run has completed:
ALTER TABLE runs ADD value_macs BLOB;
-- and of what named the record that the run was on, for a write that is not its last.
ALTER TABLE entries ADD landmark_macs BLOB;
