// When claims expire. All times are the database's.
//
// A renewal and an expiry both write the claim's row here, so whichever comes second sees the first. A row is waited for only
// under its consumer's lock, since a release deletes rows in no order.
import type { Consumer as ConsumerView } from '../../../api/schemas.ts';
import { MIGRATION_LABEL } from '../../../core/ledger/stand-ins.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

const TTL = "ttl_seconds * interval '1 second'";
/** With no heartbeat for this long, no replica could have taken a renewal. */
const OUTAGE = "interval '2 seconds'";
/** After an outage a claim lives at least this long, or its whole time if that is shorter. */
const LEAST_GRACE = "interval '30 seconds'";

export interface Expiry {
  readonly uuid: string;
  readonly ttl_seconds: number;
}

export function saveExpiries(transaction: Transaction, expiries: readonly Expiry[]): void {
  if (expiries.length === 0) return;
  transaction.send(
    `INSERT INTO expiries SELECT uuid, ttl_seconds, clock_timestamp() + ${TTL} FROM json_to_recordset($1) AS given (uuid uuid, ttl_seconds integer)
     ON CONFLICT (consumer_uuid) DO UPDATE SET ttl_seconds = excluded.ttl_seconds, expires_at = excluded.expires_at`,
    [JSON.stringify(expiries)],
  );
}

export function deleteExpiries(transaction: Transaction, consumers: readonly string[]): void {
  if (consumers.length > 0)
    transaction.send('DELETE FROM expiries WHERE consumer_uuid = ANY ($1::uuid[])', [consumers]);
}

/** For consumers of which something has ended. One keeps its expiry while it or a migration of it is left. */
export function deleteUnusedExpiries(transaction: Transaction, consumers: readonly string[]): void {
  if (consumers.length === 0) return;
  transaction.send(
    `DELETE FROM expiries WHERE consumer_uuid = ANY ($1::uuid[])
       AND (SELECT true FROM consumers WHERE uuid = consumer_uuid) IS NULL
       AND (SELECT true FROM consumers WHERE labels ->> '${MIGRATION_LABEL}' = consumer_uuid::text LIMIT 1) IS NULL`,
    [consumers],
  );
}

export async function readExpiries(
  source: Queryable,
  consumers: readonly string[],
): Promise<Map<string, Pick<ConsumerView, 'ttl_seconds' | 'expires_at'>>> {
  const rows = await source.query<Expiry & { at: Date }>(
    'SELECT consumer_uuid AS uuid, ttl_seconds, expires_at AS at FROM expiries WHERE consumer_uuid = ANY ($1::uuid[])',
    [consumers],
  );
  return new Map(rows.map(({ uuid, ttl_seconds, at }) => [uuid, { ttl_seconds, expires_at: at.toISOString() }]));
}

/** Gives those that it did not renew: they have no row, or unless it `waits`, somebody else has it locked. */
export async function renewExpiries(
  transaction: Transaction,
  consumers: readonly string[],
  waits: boolean,
): Promise<string[]> {
  const rows = await transaction.query<{ uuid: string }>(
    `WITH renewed AS (
       UPDATE expiries SET expires_at = clock_timestamp() + ${TTL}
       WHERE consumer_uuid = ANY (ARRAY(
         SELECT consumer_uuid FROM expiries WHERE consumer_uuid = ANY ($1::uuid[]) FOR UPDATE ${waits ? '' : 'SKIP LOCKED'}))
       RETURNING consumer_uuid)
     SELECT unnest($1::uuid[]) AS uuid EXCEPT SELECT consumer_uuid FROM renewed`,
    [consumers],
  );
  return rows.map(({ uuid }) => uuid);
}

export async function hasExpiries(source: Queryable): Promise<boolean> {
  return (await source.query('SELECT FROM expiries ORDER BY expires_at LIMIT 1', [])).length > 0;
}

/** Shows that renewals can be taken. If they could not for a while, every claim gets that time back. Gives some that are due. */
export async function beat(transaction: Transaction, limit: number): Promise<string[]> {
  transaction.send("INSERT INTO heartbeat (at) VALUES ('epoch') ON CONFLICT (is_only) DO UPDATE SET at = heartbeat.at");
  transaction.send(
    `UPDATE expiries SET expires_at = least(clock_timestamp() + ${TTL}, greatest(expires_at + gap, clock_timestamp() + ${LEAST_GRACE}))
     FROM (SELECT clock_timestamp() - at AS gap FROM heartbeat WHERE is_only) AS outage
     WHERE gap > ${OUTAGE} AND consumer_uuid = ANY (ARRAY(
       SELECT consumer_uuid FROM expiries WHERE (SELECT clock_timestamp() - at FROM heartbeat WHERE is_only) > ${OUTAGE}
       FOR UPDATE SKIP LOCKED))`,
  );
  transaction.send('UPDATE heartbeat SET at = clock_timestamp() WHERE is_only');
  const rows = await transaction.query<{ uuid: string }>(
    'SELECT consumer_uuid AS uuid FROM expiries WHERE expires_at <= now() ORDER BY expires_at LIMIT $1',
    [limit],
  );
  return rows.map(({ uuid }) => uuid);
}

/** Those of some consumers that are due. One that fell due after the last heartbeat may be owed a grace, so it waits for the next. */
export function takeExpired(transaction: Transaction, consumers: readonly string[]): Promise<Expiry[]> {
  return transaction.query(
    `DELETE FROM expiries WHERE consumer_uuid = ANY ($1::uuid[]) AND expires_at <= (SELECT least(at, now()) FROM heartbeat WHERE is_only)
     RETURNING consumer_uuid AS uuid, ttl_seconds`,
    [consumers],
  );
}
