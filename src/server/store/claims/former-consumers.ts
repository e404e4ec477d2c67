// The labels and requests of consumers that have ended. A row is written and read under its consumer's lock.
import type { Consumer, FormerConsumer } from '../../../core/ledger/consumer.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

/** A server may stay shelved for months. */
const RETENTION_DAYS = 400;
const PRUNE_BATCH_ROWS = 10_000;

/** Those in a statement's parameter, as a JSON object by UUID. */
export const formerConsumersJson = (uuids: string): string => `(
  SELECT json_object_agg(uuid, json_build_object('labels', labels, 'placement', placement, 'source', source))
  FROM former_consumers WHERE uuid = ANY (${uuids}::uuid[]))`;

/** Writes the difference between the rows as they were read and as they have become. */
export function saveFormerConsumers(
  transaction: Transaction,
  before: ReadonlyMap<string, FormerConsumer>,
  after: ReadonlyMap<string, FormerConsumer>,
): void {
  const outdated = [...before].filter(([uuid, former]) => after.get(uuid) !== former).map(([uuid]) => uuid);
  const added = [...after].filter(([uuid, former]) => before.get(uuid) !== former);
  if (outdated.length > 0) transaction.send('DELETE FROM former_consumers WHERE uuid = ANY ($1::uuid[])', [outdated]);
  if (added.length === 0) return;
  transaction.send(
    `INSERT INTO former_consumers (uuid, labels, placement, source)
     SELECT uuid, labels, placement, source FROM json_populate_recordset(NULL::former_consumers, $1)`,
    [JSON.stringify(added.map(([uuid, former]) => ({ uuid, ...former })))],
  );
}

/** Deletes one batch of those past the retention time, and says how many. */
export async function pruneFormerConsumers(source: Queryable): Promise<number> {
  const rows = await source.query(
    `DELETE FROM former_consumers WHERE uuid = ANY (ARRAY(
       SELECT uuid FROM former_consumers WHERE ended_at < now() - $1 * interval '24 hours'
       LIMIT $2 FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [RETENTION_DAYS, PRUNE_BATCH_ROWS],
  );
  return rows.length;
}

/** For those of them that do not exist now. */
export function saveFormerLabels(
  transaction: Transaction,
  consumers: readonly Pick<Consumer, 'uuid' | 'labels'>[],
): void {
  if (consumers.length === 0) return;
  transaction.send(
    `INSERT INTO former_consumers (uuid, labels)
     SELECT uuid, labels FROM json_populate_recordset(NULL::former_consumers, $1) AS given
     WHERE NOT EXISTS (SELECT FROM consumers WHERE uuid = given.uuid)
     ON CONFLICT (uuid) DO UPDATE SET labels = excluded.labels`,
    [JSON.stringify(consumers.map(({ uuid, labels }) => ({ uuid, labels })))],
  );
}
