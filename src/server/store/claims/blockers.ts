import type { Blockers } from '../../../core/ledger/refusals.ts';
import type { Queryable } from '../connection/session.ts';

/** The first few rows of a one-column query, as text, and the count of them all. */
export async function blockersFrom(source: Queryable, sql: string, values: unknown[]): Promise<Blockers> {
  const rows = await source.query<{ name: string; count: number }>(
    `SELECT name::text, count(*) OVER () FROM (${sql}) AS blocker (name) ORDER BY 1 LIMIT 5`,
    values,
  );
  return { first: rows.map(({ name }) => name), count: rows[0]?.count ?? 0 };
}
