-- When a step was started, or last started again. One that is open already counts from its plan's start, unless that is
-- a roll, whose steps open batch by batch.
ALTER TABLE steps ADD COLUMN opened_at timestamptz NOT NULL DEFAULT now();
UPDATE steps SET opened_at = started_at FROM plans
WHERE plans.id = plan_id AND state IN ('waiting', 'pending', 'running') AND started_at IS NOT NULL AND roll IS NULL;

-- Each scrape counts the steps by state, and would otherwise read their wide rows.
CREATE INDEX steps_state ON steps (state);

-- A deleted provider's name is left only in the event of its deletion.
CREATE INDEX journal_deleted_providers ON journal ((provider_uuids[1])) WHERE kind = 'provider.deleted';
