// Consumers by their `name` label.
import { MIGRATION_LABEL } from '../../../core/ledger/stand-ins.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import type { Queryable } from '../connection/session.ts';
import { CONSUMER_COLUMNS, type StoredConsumer } from './consumers.ts';
import { NAME } from './selector-sql.ts';

/** A hold is left out. A migration is not, since its consumer may hold nothing meanwhile. */
export function readNamed(source: Queryable, name: string, limit: number): Promise<StoredConsumer[]> {
  return source.query(
    `SELECT ${CONSUMER_COLUMNS} FROM consumers WHERE ${NAME} = $1 AND consumer_type IS DISTINCT FROM '${HOLD_TYPE}'
     ORDER BY labels ? '${MIGRATION_LABEL}', uuid LIMIT $2`,
    [name, limit],
  );
}

/**
 * Oldest first, those that Berth placed under these names and that no source has described. Each name is looked up by
 * itself: its index is a hash, so under `= ANY` every row found is compared with the whole list again.
 */
export function readUndescribed(source: Queryable, names: readonly string[]): Promise<StoredConsumer[]> {
  return source.query(
    `SELECT named.* FROM unnest($1::text[]) AS given (name), LATERAL (
       SELECT ${CONSUMER_COLUMNS} FROM consumers WHERE ${NAME} = given.name
         AND source IS NULL AND placement IS NOT NULL AND placement ->> 'claimedDirectly' IS NULL OFFSET 0) AS named
     ORDER BY "createdAt"`,
    [names],
  );
}

/** Of the consumers that had the name and have ended, the last. */
export async function readLastNamed(source: Queryable, name: string): Promise<string | undefined> {
  const [row] = await source.query<{ uuid: string }>(
    `SELECT uuid FROM former_consumers WHERE ${NAME} = $1 ORDER BY ended_at DESC LIMIT 1`,
    [name],
  );
  return row?.uuid;
}

/** By UUID, for those that have one. */
export async function readNames(source: Queryable, uuids: readonly string[]): Promise<Map<string, string>> {
  const rows = await source.query<{ uuid: string; name: string }>(
    `SELECT uuid, ${NAME} AS name FROM consumers WHERE uuid = ANY ($1::uuid[]) AND ${NAME} IS NOT NULL`,
    [uuids],
  );
  return new Map(rows.map(({ uuid, name }) => [uuid, name]));
}
