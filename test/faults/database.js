// What PostgreSQL holds, read with SQL of the test's own.
import { waitFor } from './polling.js';

/** A write whose client has given up on it may still commit. It has a transaction id from its first row lock on. */
export const waitForWriters = (cluster) =>
  waitFor('abandoned transactions to end', async () => {
    return (await cluster.sql('SELECT FROM pg_stat_activity WHERE backend_xid IS NOT NULL')).length === 0;
  });

/** A state, as views.js describes it. */
export async function readState(cluster) {
  const providers = await cluster.sql(`
    SELECT uuid, parent_uuid AS parent, generation::int, (
      SELECT coalesce(jsonb_object_agg(resource_class, to_jsonb(i) - '{provider_uuid,resource_class,used}'::text[]), '{}')
      FROM inventories AS i WHERE provider_uuid = uuid) AS inventories
    FROM providers`);
  const consumers = await cluster.sql(`
    SELECT uuid, project_id AS project, generation::int, (
      SELECT coalesce(json_object_agg(provider_uuid, resources), '{}') FROM (
        SELECT provider_uuid, json_object_agg(resource_class, amount) AS resources
        FROM allocations WHERE consumer_uuid = uuid GROUP BY provider_uuid) AS shares) AS holdings
    FROM consumers`);
  const byUuid = (rows) => new Map(rows.map(({ uuid, ...rest }) => [uuid, rest]));
  return { providers: byUuid(providers), consumers: byUuid(consumers) };
}

export const readWrongCounters = (cluster) =>
  cluster.sql(`
    SELECT provider_uuid, resource_class, used, coalesce(sum(amount), 0) AS held
    FROM inventories LEFT JOIN allocations USING (provider_uuid, resource_class)
    GROUP BY provider_uuid, resource_class, used HAVING used <> coalesce(sum(amount), 0)`);

/**
 * The writes that committed, and how many rows each left. Rows get their ids under the write's locks, so any two
 * writes that share a provider or a consumer are listed in the order in which they took effect.
 */
export const readCommitted = (cluster) =>
  cluster.sql(`
    SELECT actor AS name, count(*)::int AS rows FROM journal WHERE actor LIKE 'write-%' GROUP BY actor ORDER BY min(id)`);
