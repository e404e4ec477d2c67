// What is known of a deleted provider. Its deletion comes after its other changes, so it is pruned after them too.
import type { Queryable } from '../connection/session.ts';

const DELETIONS = "journal WHERE kind = 'provider.deleted'";

/** By UUID. One that was deleted twice has its later name. */
export async function readLastNames(source: Queryable, uuids: readonly string[]): Promise<Map<string, string>> {
  if (uuids.length === 0) return new Map();
  const rows = await source.query<{ uuid: string; name: string }>(
    `SELECT provider_uuids[1] AS uuid, before ->> 'name' AS name
     FROM ${DELETIONS} AND provider_uuids[1] = ANY ($1::uuid[]) ORDER BY id`,
    [uuids],
  );
  return new Map(rows.map(({ uuid, name }) => [uuid, name]));
}

/** The UUIDs of the deleted providers that had a name or a UUID, and of their descendants. */
export async function readDeletedSubtree(
  snapshot: Queryable,
  name: string,
  uuid: string | undefined,
): Promise<string[]> {
  const rows = await snapshot.query<{ uuid: string }>(
    `WITH RECURSIVE deleted AS MATERIALIZED (
       SELECT provider_uuids[1] AS uuid, before ->> 'name' AS name, (before ->> 'parent_provider_uuid')::uuid AS parent
       FROM ${DELETIONS}),
     subtree AS (
       SELECT uuid FROM deleted WHERE name = $1 OR uuid = $2::uuid
       UNION SELECT deleted.uuid FROM subtree JOIN deleted ON parent = subtree.uuid)
     SELECT uuid FROM subtree`,
    [name, uuid],
  );
  return rows.map((row) => row.uuid);
}
