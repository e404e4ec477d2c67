-- Only a project with a limit has a row, and every write to its consumers locks that row. held is the plain sum of their
-- allocations by class, holds apart. evacuated are those that may hold the same share on two hosts, which counts once.
CREATE TABLE quotas (
  project_id text COLLATE "C" PRIMARY KEY,
  limits jsonb NOT NULL,
  limits_per_host jsonb NOT NULL,
  held jsonb NOT NULL,
  evacuated uuid[] NOT NULL
) WITH (fillfactor = 20);

-- Apart from the consumer, so that a renewal writes a small row and changes no revision. It has no foreign key,
-- since it must outlast the moment in which only the consumer's migration holds anything.
CREATE TABLE expiries (
  consumer_uuid uuid PRIMARY KEY,
  ttl_seconds integer NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX expiries_due ON expiries (expires_at);

-- When some replica last showed that a renewal could have been taken.
CREATE TABLE heartbeat (
  is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
  at timestamptz NOT NULL
);
