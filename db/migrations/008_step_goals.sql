-- Null means the plan's goal. A move that makes room for a recovery must not tell its executor that its source is dead.
ALTER TABLE steps ADD COLUMN goal text;
