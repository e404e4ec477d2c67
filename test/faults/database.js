// What PostgreSQL holds, read with SQL of the test's own.
import { waitFor } from './polling.js';
import { PROJECT } from './scheduling/fleet.js';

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
 * Reads the journal and empties it, so that neither it nor a standby's copy grows with the run. The replicas must have
 * read it already. Returns what each actor did in each transaction: [{ actor, entries }].
 *
 * Rows get their ids under their transaction's locks, so any two transactions that share a lock are listed in the order
 * in which they took effect.
 */
export async function takeJournal(cluster) {
  const commits = await cluster.sql(`
    WITH taken AS (DELETE FROM journal RETURNING *)
    SELECT actor, json_agg(json_build_object(
      'kind', kind, 'atMs', ceil(date_part('epoch', at) * 1000), 'consumer', consumer_uuid, 'provider', provider_uuids[1],
      'after', CASE WHEN consumer_uuid IS NULL OR after ->> 'project_id' = '${PROJECT}' THEN after END) ORDER BY id) AS entries
    FROM taken GROUP BY xid, actor ORDER BY max(max(id)) OVER (PARTITION BY xid), max(id)`);
  // Each crash resets the statistics that would start autovacuum.
  await cluster.sql('VACUUM journal, consumers, allocations, providers, inventories, steps, reservations, expiries');
  return commits;
}
