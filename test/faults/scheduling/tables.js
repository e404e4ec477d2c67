// What PostgreSQL holds of plans, steps and hosts, read with SQL of the test's own.

/** Each hold, and whether a step that may still run names it. One statement sees one moment. */
export const readHolds = (cluster) =>
  cluster.sql(`
    SELECT uuid, uuid::text IN (
      SELECT move ->> 'hold' FROM steps, json_array_elements(action -> 'consumers') AS move
      WHERE state IN ('pending', 'running')) AS "hasStep"
    FROM consumers WHERE consumer_type = 'BERTH_HOLD'`);

export async function readStepCounts(cluster) {
  const [counts] = await cluster.sql(`
    SELECT (SELECT count(*)::int FROM steps WHERE state IN ('waiting', 'pending', 'running')) AS open,
      (SELECT coalesce(max(id), 0)::int FROM steps) AS last`);
  return counts;
}

/** With their steps. */
export const readPlansAfter = (cluster, id) =>
  cluster.sql(
    `SELECT id::int, goal, outline -> 'hosts' AS hosts, cancelled_at IS NULL AND verdict ->> 'is_met' = 'true' AS "isDone",
       to_json(ARRAY(
         SELECT action::jsonb || jsonb_build_object('id', id, 'state', state) FROM steps WHERE plan_id = plans.id)) AS steps
     FROM plans WHERE id > $1 ORDER BY id`,
    [id],
  );

export const readHostStates = (cluster) => cluster.sql('SELECT uuid, state FROM providers');
