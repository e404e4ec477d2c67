-- roll is set while a roll has turns to come. It holds the hosts that are left, and those that have failed.
ALTER TABLE plans ADD COLUMN roll json, ADD COLUMN pause json;
CREATE INDEX plans_rolling ON plans (id) WHERE roll IS NOT NULL;
CREATE INDEX plans_paused ON plans (id) WHERE pause IS NOT NULL;

-- Every lease asks by kind, and would otherwise parse each open step.
ALTER TABLE steps ADD COLUMN kind text GENERATED ALWAYS AS (action ->> 'kind') STORED;

-- It outlasts the plan that it tells of.
CREATE TABLE maintenances (
  host_uuid uuid PRIMARY KEY REFERENCES providers (uuid) ON DELETE CASCADE,
  at timestamptz NOT NULL,
  account json NOT NULL
);
