-- Times are milliseconds since 1970. What has not ended has ended_ms 2^53 - 1.

-- A stretch of one series: how much of a class the fleet, a project, a provider or a consumers' label was charged.
-- changes is [0, first amount, ms until the next change, that change, ...]. unit_ms and peak sum it up from first_ms to
-- last_ms, and last_amount holds from there to ended_ms. series is a hash of the four columns after it.
CREATE TABLE usage_segments (
  series uuid NOT NULL,
  first_ms bigint NOT NULL,
  last_ms bigint NOT NULL,
  ended_ms bigint NOT NULL,
  last_amount bigint NOT NULL,
  peak bigint NOT NULL,
  unit_ms double precision NOT NULL,
  scope text COLLATE "C" NOT NULL,
  project_id text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  resource_class text COLLATE "C" NOT NULL,
  changes json NOT NULL,
  PRIMARY KEY (series, first_ms)
);
CREATE INDEX usage_segments_period ON usage_segments (scope, ended_ms, first_ms);

-- A provider between two changes: its name, parent, labels and capacities.
CREATE TABLE usage_providers (
  uuid uuid NOT NULL,
  first_ms bigint NOT NULL,
  ended_ms bigint NOT NULL,
  state json NOT NULL,
  PRIMARY KEY (uuid, first_ms)
);

-- How much of the journal the two tables hold. It is written in the same transaction as they are.
CREATE TABLE usage_progress (
  is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
  epoch bigint NOT NULL,
  snapshot pg_snapshot NOT NULL,
  last_id bigint NOT NULL,
  complete_from_ms bigint NOT NULL,
  clock_ms bigint NOT NULL,
  moves json NOT NULL,
  backfill json
);
