-- Only a root's state, labels and template count: they are its host's.
ALTER TABLE providers
  ADD COLUMN state text COLLATE "C" NOT NULL DEFAULT 'active'
    CHECK (state IN ('active', 'cordoned', 'down', 'provisioning')),
  ADD COLUMN labels jsonb NOT NULL DEFAULT '{}',
  ADD COLUMN template text COLLATE "C";

-- placement is what Berth was asked for and why it chose as it did. It is null for a direct claim.
ALTER TABLE consumers
  ADD COLUMN labels jsonb NOT NULL DEFAULT '{}',
  ADD COLUMN placement json;
CREATE INDEX consumers_project ON consumers (project_id);

-- A project has a row only while it has labels.
CREATE TABLE projects (
  id text COLLATE "C" PRIMARY KEY,
  labels jsonb NOT NULL
);

-- One row, or none before the first write.
CREATE TABLE policy (
  is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
  document json NOT NULL
);

CREATE TABLE templates (
  name text COLLATE "C" PRIMARY KEY,
  document json NOT NULL
);
