import { createHash } from 'node:crypto';
import type { Subject } from '../../../core/usage/grouping.ts';
import type { Needs, StoredSegment } from '../../../core/usage/report.ts';
import { extended, FOREVER, type Segment, summaryOf } from '../../../core/usage/segments.ts';
import type { ChangedSeries, Series } from '../../../core/usage/series.ts';
import { chunksOf } from '../../../support/collections.ts';
import { pagesOf, type Queryable, type Transaction } from '../connection/session.ts';

const BATCH_SERIES = 500;

/** A project's id and a label together can be too long for an index. */
function keyOf({ scope, projectId, name, resourceClass }: Series): string {
  return createHash('sha256').update([scope, projectId, name, resourceClass].join('\0')).digest('hex').slice(0, 32);
}

/** Adds changes to the end of each series or, with `isEarlier`, before its start. */
export async function saveChanges(
  transaction: Transaction,
  changed: readonly ChangedSeries[],
  { isEarlier = false } = {},
): Promise<void> {
  for (const batch of chunksOf(changed, BATCH_SERIES)) {
    const keys = batch.map(keyOf);
    const last = isEarlier ? new Map<number, Segment>() : await readLastSegments(transaction, keys);
    const rows = batch.flatMap(({ changes, ...series }, index) =>
      extended(last.get(index), changes).map((each) => ({ key: keys[index], ...series, ...each, ...summaryOf(each) })),
    );
    await transaction.query(
      `INSERT INTO usage_segments
         (series, first_ms, last_ms, ended_ms, last_amount, peak, unit_ms, scope, project_id, name, resource_class, changes)
       SELECT * FROM json_to_recordset($1) AS given (
         key uuid, "firstMs" bigint, "lastMs" bigint, "endedMs" bigint, "lastAmount" bigint, peak bigint, "unitMs" float8,
         scope text, "projectId" text, name text, "resourceClass" text, changes json)
       ON CONFLICT (series, first_ms) DO UPDATE
       SET (last_ms, ended_ms, last_amount, peak, unit_ms, changes) =
         (excluded.last_ms, excluded.ended_ms, excluded.last_amount, excluded.peak, excluded.unit_ms, excluded.changes)`,
      [JSON.stringify(rows)],
    );
  }
}

async function readLastSegments(source: Queryable, keys: readonly string[]): Promise<Map<number, Segment>> {
  const rows = await source.query<Segment & { index: number }>(
    `SELECT place - 1 AS index, last.* FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (key, place), LATERAL (
       SELECT first_ms AS "firstMs", ended_ms AS "endedMs", changes FROM usage_segments
       WHERE series = key ORDER BY first_ms DESC LIMIT 1) AS last`,
    [keys],
  );
  return new Map(rows.map((row) => [row.index, row]));
}

/** Brings every series to zero. */
export function endSegments(transaction: Transaction, atMs: number): void {
  transaction.send('UPDATE usage_segments SET ended_ms = $1 WHERE ended_ms = $2', [atMs, FOREVER]);
}

export function pruneSegments(transaction: Transaction, beforeMs: number): void {
  transaction.send('DELETE FROM usage_segments WHERE ended_ms <= $1', [beforeMs]);
}

/** Those that overlap the steps, in the order of their starts. */
export function scanSegments(
  snapshot: Queryable,
  { projectId, resourceClass }: Subject,
  { scopes, takesSummaries }: Needs,
  bounds: readonly number[],
): AsyncGenerator<StoredSegment[]> {
  return pagesOf(
    snapshot,
    'segments',
    `SELECT scope, project_id AS "projectId", name, resource_class AS "resourceClass", first_ms AS "firstMs",
       ended_ms AS "endedMs", last_ms AS "lastMs", last_amount AS "lastAmount", peak, unit_ms AS "unitMs",
       CASE WHEN NOT $4 OR width_bucket(first_ms, $5::bigint[]) <> width_bucket(ended_ms - 1, $5::bigint[]) THEN changes END AS changes
     FROM usage_segments
     WHERE scope = ANY ($1) AND ended_ms > $6 AND first_ms < $7
       AND ($2::text IS NULL OR project_id = $2) AND ($3::text IS NULL OR resource_class = $3)
     ORDER BY first_ms`,
    [scopes, projectId, resourceClass, takesSummaries, bounds, bounds[0], bounds.at(-1)],
  );
}
