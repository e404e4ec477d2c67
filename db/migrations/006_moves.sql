-- What Berth knew of a consumer that has ended. Nova ends a server's consumer in every migration and when it shelves
-- the server, and later claims under the same UUID.
CREATE TABLE former_consumers (
  uuid uuid PRIMARY KEY,
  labels jsonb NOT NULL,
  placement json,
  ended_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX former_consumers_ended ON former_consumers (ended_at);

CREATE INDEX consumers_migration ON consumers ((labels ->> 'berth/migration-of'))
  WHERE labels ->> 'berth/migration-of' IS NOT NULL;
CREATE INDEX consumers_group ON consumers ((placement ->> 'group')) WHERE placement ->> 'group' IS NOT NULL;

-- The room kept for a consumer whose move is running. The row outlives its hold, which gives way to the consumer's own
-- claim and returns if that is undone. generation and created_at are the consumer's when the step was first leased.
CREATE TABLE reservations (
  consumer_uuid uuid PRIMARY KEY,
  step_id bigint NOT NULL REFERENCES steps ON DELETE CASCADE,
  host_uuid uuid NOT NULL,
  destination_uuids uuid[] NOT NULL,
  allocations json NOT NULL,
  generation bigint NOT NULL,
  created_at timestamptz NOT NULL
);
CREATE INDEX reservations_step ON reservations (step_id);

-- Who is taking the plan's holds, so that other requests and replicas leave that work alone.
ALTER TABLE plans ADD COLUMN holding_worker uuid, ADD COLUMN holding_until timestamptz;

-- How the ledger stood when the plan ended. Hosts are filled again afterwards, so it cannot be derived later.
ALTER TABLE plans ADD COLUMN verdict json;
CREATE INDEX plans_unjudged ON plans (id) WHERE verdict IS NULL AND (started_at IS NOT NULL OR cancelled_at IS NOT NULL);

-- Plans that ended before verdicts were kept keep the state that they have shown.
UPDATE plans SET verdict = json_build_object(
  'is_met', json_array_length(outline -> 'blockers') = 0
    AND NOT EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND state = 'failed'),
  'remaining', 0)
WHERE (started_at IS NOT NULL OR cancelled_at IS NOT NULL)
  AND NOT EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND state IN ('waiting', 'pending', 'running'));
