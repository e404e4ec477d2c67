import type { ProviderVersion } from '../../../core/usage/provider-versions.ts';
import { FOREVER, type Span } from '../../../core/usage/segments.ts';
import { collect } from '../../../support/collections.ts';
import { pagesOf, type Queryable, queryOne, type Transaction } from '../connection/session.ts';

const SELECT_VERSIONS = 'SELECT uuid, first_ms AS "firstMs", ended_ms AS "endedMs", state FROM usage_providers';

export function readOpenVersions(source: Queryable, uuids: readonly string[]): Promise<ProviderVersion[]> {
  return source.query(`${SELECT_VERSIONS} WHERE uuid = ANY ($1::uuid[]) AND ended_ms = $2`, [uuids, FOREVER]);
}

export async function readVersionsIn(snapshot: Queryable, { firstMs, endedMs }: Span): Promise<ProviderVersion[]> {
  const sql = `${SELECT_VERSIONS} WHERE ended_ms > $1 AND first_ms < $2`;
  return (await collect(pagesOf<ProviderVersion>(snapshot, 'versions', sql, [firstMs, endedMs]))).flat();
}

/** Those that exist, and those that history takes to exist. */
export async function readProviderUuids(source: Queryable): Promise<string[]> {
  const sql = 'SELECT uuid FROM providers UNION SELECT uuid FROM usage_providers WHERE ended_ms = $1';
  return (await source.query<{ uuid: string }>(sql, [FOREVER])).map(({ uuid }) => uuid);
}

/** Nothing is held before there is a provider, so this is where all that has been recorded starts. */
export async function readFirstMs(source: Queryable): Promise<number | null> {
  return (await queryOne<{ ms: number | null }>(source, 'SELECT min(first_ms) AS ms FROM usage_providers')).ms;
}

export async function saveVersions(transaction: Transaction, versions: readonly ProviderVersion[]): Promise<void> {
  await transaction.query(
    `INSERT INTO usage_providers (uuid, first_ms, ended_ms, state)
     SELECT * FROM json_to_recordset($1) AS given (uuid uuid, "firstMs" bigint, "endedMs" bigint, state json)
     ON CONFLICT (uuid, first_ms) DO UPDATE SET ended_ms = excluded.ended_ms, state = excluded.state`,
    [JSON.stringify(versions)],
  );
}

/** Takes each provider to have been as it is now, from a time until its first version. */
export function antedateVersions(transaction: Transaction, firstMs: number): void {
  transaction.send(
    `INSERT INTO usage_providers (uuid, first_ms, ended_ms, state)
     SELECT uuid, $1, (SELECT min(first_ms) FROM usage_providers WHERE uuid = open.uuid), state
     FROM usage_providers AS open WHERE ended_ms = $2`,
    [firstMs, FOREVER],
  );
}

export function pruneVersions(transaction: Transaction, beforeMs: number): void {
  transaction.send('DELETE FROM usage_providers WHERE ended_ms <= $1', [beforeMs]);
}
