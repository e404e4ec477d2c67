import type { Tree } from '../../../core/fleet/tree.ts';
import type { Queryable } from '../connection/session.ts';

/** The roots of those hosts that nobody holds, and that have seen neither a consumer nor their own start for a while. */
export async function readIdleHosts(
  snapshot: Queryable,
  hosts: readonly Tree[],
  seconds: number,
): Promise<Set<string>> {
  const rows = await snapshot.query<{ root: string }>(
    `SELECT root FROM json_to_recordset($1) AS host (root uuid, members uuid[])
     WHERE NOT EXISTS (SELECT FROM allocations WHERE provider_uuid = ANY (members))
       AND NOT EXISTS (
         SELECT FROM journal WHERE provider_uuids && members AND at > now() - $2 * interval '1 second'
           AND (consumer_uuid IS NOT NULL OR kind = 'step.succeeded'))`,
    [
      JSON.stringify(
        hosts.map(({ root, providers }) => ({ root: root.uuid, members: providers.map(({ uuid }) => uuid) })),
      ),
      seconds,
    ],
  );
  return new Set(rows.map(({ root }) => root));
}
